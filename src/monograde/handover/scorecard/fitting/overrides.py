"""Rules that mend what the points get wrong.

A rule is grown one condition at a time for the largest sqrt(gain) - sqrt(loss) (Cohen and Singer,
1999), and each condition is then moved or dropped for the largest gain less loss.
"""

from dataclasses import dataclass

import numpy as np

from monograde.handover.scorecard.fitting.points import COLUMN_PRICE, Score
from monograde.handover.scorecard.fitting.slots import Grid

MOST_CONDITIONS = 5


@dataclass(frozen=True, eq=False)
class Corner:
    """Raises the rows that pass all its steps to `grade`, or lowers those that pass none."""

    raises: bool
    grade: int
    steps: dict[int, int]  # the height on each axis that it mentions

    def covers(self, grid: Grid) -> np.ndarray:
        """(rows,): whether it applies."""
        covered = np.ones(len(grid), bool)
        for axis, height in self.steps.items():
            covered &= (grid.heights[:, axis] >= height) == self.raises
        return covered

    @property
    def size(self) -> int:
        """What it adds to the scorecard, counted in steps."""
        return 1 + len(self.steps)


class Overrides:
    """Rules over a grid's rows. `values` (rows, k) is the worth of giving each row each grade.

    Raising rules apply first, then lowering ones; `values` already allows for stated rules.
    """

    def __init__(self, grid: Grid, values: np.ndarray, price: float) -> None:
        self.grid, self.values, self.price = grid, values, price
        self.scored: set[int] = set()  # the columns that have points
        self.covered: dict[Corner, np.ndarray] = {}

    @property
    def found(self) -> tuple[Corner, ...]:
        """Those with a condition. One without would say what a cut-off can."""
        return tuple(rule for rule in self.covered if rule.steps)

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's floor and ceiling under the rules."""
        floor = np.zeros(len(self.grid), int)
        ceiling = floor + self.values.shape[1] - 1
        for rule, covered in self.covered.items():
            move, bound = (np.maximum, floor) if rule.raises else (np.minimum, ceiling)
            move(bound, rule.grade, out=bound, where=covered)
        return floor, ceiling

    def refit(self, score: Score, most: int) -> None:
        """Adjust or drop each rule for these points, and add rules up to `most`."""
        base, self.scored = score.grades, set(score.by_slot)
        self._revise(base)
        k = self.values.shape[1]
        kinds = [(True, grade) for grade in range(1, k)] + [(False, g) for g in range(k - 1)]
        hopes = dict.fromkeys(kinds, np.inf)
        fresh: dict[tuple[bool, int], dict[int, int]] = {}
        had, bounds = len(self.covered), self.bounds()
        # A kind of rule is searched again only when its last find was the best of all.
        while len(self.covered) < most and hopes[kind := max(hopes, key=hopes.__getitem__)] > 0:
            if kind in fresh:
                rule = Corner(*kind, fresh[kind])
                self.covered[rule] = rule.covers(self.grid)
                fresh, bounds = {}, self.bounds()
            else:
                fresh[kind], hopes[kind] = self._search(self._changes(base, bounds, *kind), kind[0])
        if len(self.covered) > had:
            self._revise(base)

    def _revise(self, base: np.ndarray) -> None:
        for old in list(self.covered):
            del self.covered[old]
            changes = self._changes(base, self.bounds(), old.raises, old.grade)
            steps, gain = self._polish(changes, old.raises, dict(old.steps))
            if gain > 0:
                rule = Corner(old.raises, old.grade, steps)
                self.covered[rule] = rule.covers(self.grid)

    def _of(self, grades: np.ndarray) -> np.ndarray:
        return self.values.ravel()[np.arange(len(grades)) * self.values.shape[1] + grades]

    def _changes(
        self, base: np.ndarray, bounds: tuple[np.ndarray, np.ndarray], raises: bool, grade: int
    ) -> np.ndarray:
        """(rows,): what each row would gain if such a rule covered it."""
        now = np.clip(base, *bounds)
        then = np.minimum(np.maximum(now, grade), bounds[1]) if raises else np.minimum(now, grade)
        return self._of(then) - self._of(now)

    def _inside(self, weights: np.ndarray, rows: np.ndarray, raises: bool) -> np.ndarray:
        """(axes, size): the weight that each further condition would keep."""
        above = self.grid.sums(weights, rows)
        return above if raises else above[:, :1] - above

    def _search(self, changes: np.ndarray, raises: bool) -> tuple[dict[int, int], float]:
        good, bad = np.flatnonzero(changes > 0), np.flatnonzero(changes < 0)
        if changes[good].sum() <= 2 * self.price:
            return {}, 0.0
        steps: dict[int, int] = {}
        merit = -np.inf
        while len(steps) < MOST_CONDITIONS and len(bad):
            gain = self._inside(changes[good], good, raises).clip(0)
            loss = self._inside(-changes[bad], bad, raises).clip(0)
            # While losses prevail, the root's difference would favour covering nothing.
            fair = gain.max() / max(loss.max(), gain.max())
            merits = np.sqrt(gain) - np.sqrt(fair * loss)
            merits[:, 0] = -np.inf
            axis, height = map(int, np.unravel_index(merits.argmax(), merits.shape))
            if loss[axis, height] >= loss.max() * (1 - 1e-9) or gain[axis, height] <= self.price:
                break
            if fair == 1 and np.sqrt(gain[axis, height]) - np.sqrt(loss[axis, height]) <= merit:
                break
            merit = np.sqrt(gain[axis, height]) - np.sqrt(loss[axis, height])
            steps[axis] = height
            good, bad = (r[(self.grid.heights[r, axis] >= height) == raises] for r in (good, bad))
        return self._polish(changes, raises, steps)

    def _polish(
        self, changes: np.ndarray, raises: bool, steps: dict[int, int]
    ) -> tuple[dict[int, int], float]:
        """Put the best condition, or none, in the place of each in turn. Give the net gain."""
        moved = np.flatnonzero(changes)
        used = self.scored | {self.grid.axes[axis][0] for r in self.covered for axis in r.steps}
        fees = np.array([COLUMN_PRICE * self.price * (j not in used) for j, _ in self.grid.axes])
        for place in [*steps, *reversed(steps)]:
            if steps.pop(place, None) is None:
                continue
            rows = moved
            for axis, height in steps.items():
                rows = rows[(self.grid.heights[rows, axis] >= height) == raises]
            gains = self._inside(changes[rows], rows, raises) - fees[:, None]
            gains[list(steps)], gains[:, 0] = -np.inf, -np.inf
            axis = int(gains.max(axis=1).argmax())
            best = np.flatnonzero(gains[axis] >= gains[axis].max() - 1e-12)
            if gains[axis].max() > changes[rows].sum() + self.price:
                steps[axis] = int(best[len(best) // 2])
        rule = Corner(raises, 0, steps)
        cost = self.price * rule.size + fees[list(steps)].sum()
        return steps, float(changes[rule.covers(self.grid)].sum() - cost)
