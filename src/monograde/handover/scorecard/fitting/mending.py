"""Rules that put every wrong row right, where the right grades are monotone."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from monograde.handover.scorecard.fitting.building import Box
from monograde.handover.scorecard.fitting.slots import Slots
from monograde.order.dominance import first_below, minimal_rows

AT_ONCE = 4096  # rows that are compared with one another

# For some axes, the least height that passes; for an unordered column, whether each slot does.
Limits = dict[int, int | np.ndarray]


class Mender:
    """Each rule starts as one wrong row's own values, which bound other rows rightly, and is
    widened as far as it stays right. Only the rows at the border of a grade need to be looked at.

    Rows stand on one axis for each order of each column, and on one for an unordered column.
    """

    def __init__(self, columns: Sequence[Slots], slots: np.ndarray, truth: np.ndarray) -> None:
        self.truth = truth
        self.axes: list[tuple[int, np.ndarray]] = []  # a column, and the height of each slot
        self.unordered: list[int] = []
        for j, each in enumerate(columns):
            if each.field.declared.kind == "same":
                self.unordered.append(len(self.axes))
                self.axes.append((j, np.arange(each.heights.shape[1])))
            else:
                self.axes += [(j, heights) for heights in each.heights]
        self.heights = np.column_stack([own[slots[:, j]] for j, own in self.axes]).astype(np.int32)
        self._barred = cache(self._highest_short_of)

    def mend(self, base: np.ndarray, most: float) -> list[Box] | None:
        """Rules under which `base` (rows,) becomes the truth; None if it takes more than `most`."""
        rules: list[Box] = []
        for sign in (1, -1):  # Negated, lowering is raising.
            wanted, given = sign * self.truth, sign * base
            for grade in np.unique(wanted[given < wanted])[::-1].tolist():
                wrong = self._lowest((given < wanted) & (wanted == grade), sign)
                left, barred = wrong, self._barred(grade, sign)
                found: list[Limits] = []
                while left.size:
                    if len(rules) + len(found) >= 2 * most:
                        return None
                    found.append(self._widened(left, barred))
                    left = left.compress(~_reaching(left, found[-1]), axis=1)
                rules += [self._box(limits, grade, sign) for limits in _needed(found, wrong)]
        return rules if len(rules) <= most else None

    def _lowest(self, among: np.ndarray, sign: int) -> np.ndarray:
        """(axes, rows): those of these rows that lie above no other of them, the lowest first."""
        heights = self.heights[among]
        ranks = sign * np.hstack([heights, -heights[:, self.unordered]])
        left, kept = np.argsort(ranks.sum(axis=1), kind="stable"), []
        while len(left):
            some, left = left[:AT_ONCE], left[AT_ONCE:]
            lowest = some[minimal_rows(ranks[some])]
            left = left[first_below(ranks[lowest], ranks[left]) < 0]
            kept += lowest.tolist()
        heights = np.ascontiguousarray(sign * heights[kept].T)
        heights[self.unordered] *= sign
        return heights

    def _highest_short_of(self, grade: int, sign: int) -> np.ndarray:
        """(axes, rows): the rows that a rule for this grade must not reach."""
        heights = -self._lowest(sign * self.truth < grade, -sign)
        heights[self.unordered] *= -1
        return heights

    def _widened(self, wrong: np.ndarray, barred: np.ndarray) -> Limits:
        """The widest limits that the first `wrong` row passes, and no `barred` row.

        The axes on which most wrong rows fall short are widened first.
        """
        short, wanting = (self._short(rows, wrong[:, :1]) for rows in (barred, wrong))
        misses = short.sum(axis=0, dtype=np.int16)
        limits: Limits = {}
        for axis in np.argsort([-np.count_nonzero(row) for row in wanting], kind="stable").tolist():
            only_here = barred[axis, short[axis] & (misses == 1)]
            misses -= short[axis]
            if len(only_here):
                limits[axis] = int(only_here.max()) + 1
                if axis in self.unordered:
                    limits[axis] = np.isin(self.axes[axis][1], only_here, invert=True)
                misses += ~_reaching(barred, {axis: limits[axis]})
        return limits

    def _short(self, rows: np.ndarray, row: np.ndarray) -> np.ndarray:
        short = rows < row
        short[self.unordered] = rows[self.unordered] != row[self.unordered]
        return short

    def _box(self, limits: Limits, grade: int, sign: int) -> Box:
        masks: dict[int, np.ndarray] = {}
        for axis, limit in limits.items():
            j, heights = self.axes[axis]
            if isinstance(
                limit, np.ndarray
            ):  # Blanks go with the longer side, which is not listed.
                masks[j] = np.append(limit[:-1], limit[:-1].mean() > 0.5)
            else:
                masks[j] = masks.get(j, True) & (sign * heights >= limit)
        return Box(sign > 0, sign * grade, masks)


def _reaching(rows: np.ndarray, limits: Limits) -> np.ndarray:
    reaching = np.ones(rows.shape[1], bool)
    for axis, limit in limits.items():
        reaching &= limit[rows[axis]] if isinstance(limit, np.ndarray) else rows[axis] >= limit
    return reaching


def _needed(found: list[Limits], wrong: np.ndarray) -> list[Limits]:
    """Without the limits whose wrong rows the others reach too."""
    reached = [np.flatnonzero(_reaching(wrong, limits)) for limits in found]
    times = np.bincount(np.concatenate(reached))
    kept = []
    for limits, rows in zip(found, reached, strict=True):
        if times[rows].min() > 1:
            times[rows] -= 1
        else:
            kept.append(limits)
    return kept
