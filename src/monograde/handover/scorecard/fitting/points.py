"""Points and cut-offs, for the decisions that the override rules leave open.

A decision is whether one row passes one cut between grades. `gains` (rows, k-1) holds what passing
is worth: negative where the row should not pass, and 0 where a rule decides.

Steps are chosen for a cumulative logistic model with weights of at least 0 (McCullagh, 1980), by
adding the step of highest score statistic on each axis and dropping those of low Wald statistic.
The weights are then rounded to whole points, and adjusted for the gains themselves.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls
from scipy.special import expit

from monograde.handover.scorecard.fitting.slots import Grid

ROUNDS = 9
NEW_STEPS = 16  # in one round
COLUMN_PRICE = 3  # what it costs to bring in a column, in steps
RIDGE = 2e-6
USUAL_SPAN = 20  # of the log odds, from the worst case to the best
# The most points that a case can get. The fewest that serve are taken.
TOTALS = (*range(4, 40), *range(40, 101, 4), 150, 200, 400)

Step = tuple[int, int]


@dataclass(frozen=True)
class Score:
    """Whole points for each slot of some columns, and what follows for the grid's rows."""

    by_slot: dict[int, np.ndarray]
    cutoffs: np.ndarray  # (k-1,), rising; `never` or more if no total reaches one
    grades: np.ndarray  # (rows,)

    @property
    def never(self) -> int:
        return 1 + sum(int(points.max()) for points in self.by_slot.values())


def no_score(rows: int, grade: int, n_grades: int) -> Score:
    """The score that gives every row one grade."""
    return Score({}, (np.arange(1, n_grades) > grade).astype(int), np.full(rows, grade))


def open_cuts(floor: np.ndarray, ceiling: np.ndarray, n_grades: int) -> np.ndarray:
    """(rows, k-1): whether each cut lies within each row's bounds."""
    cuts = np.arange(1, n_grades)
    return (floor[:, None] < cuts) & (cuts <= ceiling[:, None])


def fit_steps(
    grid: Grid, gains: np.ndarray, price: float, most: int, start: dict[Step, float] | None = None
) -> dict[Step, float]:
    """At most `most` steps with their weights. Each lowers the logistic loss by `price` or more."""
    if not gains.any():
        return {}
    model = _Logistic(grid, gains, start or {})
    for turn in range(ROUNDS // 2 if start else ROUNDS):
        model.improve()
        added = model.add(price)
        model.improve()
        model.drop(price, most)
        if not added and turn:
            break
    model.improve()
    return {step: w for step, w in zip(model.steps, model.weights, strict=True) if w > 0}


def refit_steps(grid: Grid, gains: np.ndarray, points: Mapping[Step, float]) -> dict[Step, float]:
    """New weights for the same steps, starting from these points."""
    if not (points and gains.any()):
        return {}
    scale = USUAL_SPAN / sum(points.values())
    model = _Logistic(grid, gains, {step: own * scale for step, own in points.items()})
    for _ in range(3):
        model.improve()
    return dict(zip(model.steps, model.weights.tolist(), strict=True))


class _Logistic:
    def __init__(self, grid: Grid, gains: np.ndarray, start: dict[Step, float]) -> None:
        self.grid = grid
        gains = gains[:, np.abs(gains).sum(axis=0) > 0]
        self.sign, self.mass = np.sign(gains), np.abs(gains)
        self.steps, self.weights = list(start), np.array(list(start.values()))
        self.design = self._columns(self.steps)
        self.curvature = np.eye(len(start))
        # Each cut starts where it leaves as much mass above it as should pass.
        score = self.design @ self.weights
        share = np.clip(gains.clip(0).sum(axis=0) / self.mass.sum(axis=0), 1e-4, 1 - 1e-4)
        self.cuts = np.log(1 / share - 1)
        for cut, mass in enumerate(self.mass.T if start else []):
            self.cuts[cut] = np.quantile(score, 1 - share[cut], weights=mass, method="inverted_cdf")

    def _columns(self, steps: list[Step]) -> np.ndarray:
        return np.array([self.grid.passing(*step) for step in steps]).reshape(-1, len(self.grid)).T

    def _margins(self, weights: np.ndarray, cuts: np.ndarray) -> np.ndarray:
        return self.sign * ((self.design @ weights)[:, None] - cuts)

    def _loss(self, margins: np.ndarray, weights: np.ndarray) -> float:
        losses = np.log1p(np.exp(-np.abs(margins))) - margins.clip(max=0)
        return float(np.vdot(self.mass, losses) + RIDGE / 2 * weights @ weights)

    def _slopes(self, margins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        wrong = expit(-margins)
        return self.mass * self.sign * wrong, self.mass * (wrong * (1 - wrong) + 1e-6)

    def improve(self) -> None:
        """One Newton step that keeps the weights at 0 or more, with the cuts eliminated."""
        margins = self._margins(self.weights, self.cuts)
        pull, bend = self._slopes(margins)
        cross, own = self.design.T @ bend, bend.sum(axis=0)
        target = self.weights
        if self.steps:
            scaled = self.design * np.sqrt(bend.sum(axis=1))[:, None]
            self.curvature = scaled.T @ scaled - (cross / own) @ cross.T
            self.curvature[np.diag_indices(len(self.steps))] += RIDGE
            slope = self.design.T @ pull.sum(axis=1) - cross @ (pull.sum(axis=0) / own)
            aim = self.curvature @ self.weights + slope - RIDGE * self.weights
            root = np.linalg.cholesky(self.curvature)
            with suppress(RuntimeError):  # If it does not converge, only the cuts move.
                target = nnls(root.T, solve_triangular(root, aim, lower=True))[0]
        move = target - self.weights
        shift = (move @ cross - pull.sum(axis=0)) / own
        before = self._loss(margins, self.weights)
        for length in 0.5 ** np.arange(12):
            weights, cuts = self.weights + length * move, self.cuts + length * shift
            if self._loss(self._margins(weights, cuts), weights) <= before:
                self.weights, self.cuts = weights, cuts
                return

    def add(self, price: float) -> int:
        """Split, on each axis, the band in which a rise would help most."""
        slopes = self._slopes(self._margins(self.weights, self.cuts))
        pull, bend = (np.pad(self.grid.sums(part.sum(axis=1)), ((0, 0), (0, 1))) for part in slopes)
        size, places = self.grid.size, np.arange(self.grid.size + 1)
        edges = np.zeros(pull.shape, bool)
        edges[:, [0, size]] = True
        for step in self.steps:
            edges[step] = True
        low = np.maximum.accumulate(np.where(edges, places, 0), axis=1)
        high = np.minimum.accumulate(np.where(edges, places, size)[:, ::-1], axis=1)[:, ::-1]
        axes = np.arange(len(pull))[:, None]
        (pull_up, pull_down), (bend_up, bend_down) = (
            (part - part[axes, high], part[axes, low] - part) for part in (pull, bend)
        )
        share = bend_up / (bend_up + bend_down + 1e-30)
        rise = (pull_up * (1 - share) - pull_down * share).clip(0)
        worth = rise**2 / (bend_down * share + RIDGE) / 2
        best = np.argsort(-worth.max(axis=1), kind="stable")[:NEW_STEPS]
        bar = max(price, worth.max() / 30)  # Small gains wait until the large ones are in.
        new = [(int(a), int(worth[a].argmax())) for a in best if worth[a].max() > bar]
        self.steps += new
        self.weights = np.append(self.weights, np.zeros(len(new)))
        self.design = np.hstack([self.design, self._columns(new)])
        return len(new)

    def drop(self, price: float, most: int) -> None:
        """Drop the least useful steps in turn, handing their weight to those that remain."""
        kept = np.flatnonzero(self.weights > 0)
        weights, spread = self.weights[kept], np.linalg.inv(self.curvature[np.ix_(kept, kept)])
        while len(kept):
            worth = weights.clip(0) ** 2 / spread.diagonal() / 2
            least = int(worth.argmin())
            if worth[least] >= price and len(kept) <= most:
                break
            others, ratio = np.arange(len(kept)) != least, spread[least] / spread[least, least]
            weights, kept = (weights - weights[least] * ratio)[others], kept[others]
            spread = (spread - np.outer(ratio, spread[least]))[others][:, others]
        before = self.design @ self.weights
        _, bend = self._slopes(self._margins(self.weights, self.cuts))
        self.steps = [self.steps[place] for place in kept]
        self.design, self.weights = self.design[:, kept], weights.clip(0)
        self.cuts = self.cuts + (self.design @ self.weights - before) @ bend / bend.sum(axis=0)


def whole_points(
    grid: Grid, gains: np.ndarray, weights: Mapping[Step, float], price: float
) -> Score:
    """Round the weights on the coarsest scale that loses little, then try each step with a point
    more, less or none, and a little to each side. A step must gain `price`."""
    steps, real = list(weights), np.array(list(weights.values()))
    design = np.array([grid.passing(*step) for step in steps]).reshape(-1, len(grid))
    gains = np.asfortranarray(gains)

    columns = np.array([grid.axes[axis][0] for axis, _ in steps], int)

    def worth(points: np.ndarray, totals: np.ndarray) -> float:
        gained = best_gain(np.rint(totals).astype(int), gains)
        used = columns[points > 0].tolist()
        return float(gained - price * (len(used) + COLUMN_PRICE * len(set(used))))

    scales = [np.rint(real * total / (real.sum() or 1)) for total in TOTALS]
    worths = np.array([worth(points, points @ design) for points in scales])
    points = scales[np.argmax(worths >= worths.max() - 3 * price)]
    totals = points @ design
    best = worth(points, totals)
    for place in np.flatnonzero(points)[np.argsort(points[points > 0], kind="stable")]:
        (axis, height), now = steps[place], points[place]
        rest = totals - now * design[place]
        trials = [(amount, height) for amount in dict.fromkeys([0, now + 1, now - 1])]
        trials += [(now, height + shift) for shift in (-1, 1, -2, 2) if height + shift > 0]
        for amount, at in trials:
            other, passing = (
                points.copy(),
                design[place] if at == height else grid.passing(axis, at),
            )
            other[place] = amount
            if (found := worth(other, rest + amount * passing)) > best + 1e-12:
                points, totals, best = other, rest + amount * passing, found
                steps[place] = axis, at

    found_points: dict[Step, int] = {}
    for step, amount in zip(steps, points.tolist(), strict=True):
        found_points[step] = found_points.get(step, 0) + amount
    return scored(grid, gains, found_points)


def scored(grid: Grid, gains: np.ndarray, points: Mapping[Step, int]) -> Score:
    """Steps with whole points, and the best cut-offs for them."""
    sums: dict[int, np.ndarray] = {}
    for (axis, height), amount in points.items():
        j, order = grid.axes[axis]
        sums[j] = sums.get(j, 0) + amount * grid.columns[j].passing(order, height)
    by_slot = {
        j: np.rint(s - s.min()).astype(int) for j, s in sorted(sums.items()) if np.ptp(s) > 0.5
    }
    totals = add_up(grid.slots, by_slot)
    cutoffs = _best_cutoffs(totals, gains, 1 + sum(int(p.max()) for p in by_slot.values()))
    return Score(by_slot, cutoffs, np.searchsorted(cutoffs, totals, "right"))


def best_gain(totals: np.ndarray, gains: np.ndarray) -> float:
    """What these whole totals gain under the best cut-offs."""
    return float(_passing_gains(totals, gains).max(axis=1).sum())


def add_up(slots: np.ndarray, by_slot: dict[int, np.ndarray]) -> np.ndarray:
    """(rows,): each row's total, given its `slots` (rows, columns)."""
    return sum((p[slots[:, j]] for j, p in by_slot.items()), np.zeros(len(slots), int))


def _passing_gains(totals: np.ndarray, gains: np.ndarray, never: int = 0) -> np.ndarray:
    """(k-1, cut-offs): what each cut gains with each cut-off, the last of which no row reaches."""
    size = max(never, int(totals.max()) + 1) + 1
    each = np.array([np.bincount(totals, gain, size) for gain in gains.T])
    return each[:, ::-1].cumsum(axis=1)[:, ::-1]


def _best_cutoffs(totals: np.ndarray, gains: np.ndarray, never: int) -> np.ndarray:
    """Of equally good cut-offs, an end if one is among them, and else the middle one."""
    cutoffs = []
    for gained in _passing_gains(totals, gains, never):
        best = np.flatnonzero(gained >= gained.max() - 1e-12)
        cutoffs.append(0 if best[0] == 0 else never if best[-1] == never else best[len(best) // 2])
    return np.maximum.accumulate(cutoffs)
