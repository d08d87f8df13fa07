"""Each column as a few slots, and the rising steps among them that points and rules may use."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, pairwise
from typing import Any

import numpy as np
import polars as pl

from monograde.handover.conditions import Condition, Limit, as_limit
from monograde.handover.fields import Field
from monograde.handover.scorecard.structure import ColumnPoints
from monograde.handover.thresholds import roundest

WINDOWS = 96  # A column with more values is cut into so many bands of about equal rows.
TAILS = (0.001, 0.003, 0.006)  # further cuts near each end, where rare grades lie
COMMONEST = 12  # levels of an unordered column that may have points of their own
MOST_NAMED = 200  # Rarer ones count as blanks.


@dataclass(frozen=True)
class Slots:
    """A column's bands of values, or its `levels`, and then one slot for blanks.

    Each row of `heights` orders the slots from worst to best. A linear order has one. A partial
    order has one for each chain, and an unordered column two for each level: for and against it.
    A column that is best or worst in the middle has one for each side. A blank with no declared end
    stands at the median height, or is none of the unordered levels. If there are such blanks, the
    last two orders are for and against them.
    """

    field: Field
    cells: pl.Series
    marks: pl.Series  # one value from each band
    levels: tuple[str, ...]
    heights: np.ndarray  # (orders, slots)
    rows: np.ndarray  # (rows,): the slot of each row
    lossless: bool  # whether each band holds one value
    orders: int  # those that are not about blanks

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of rows in each slot but the blanks'."""
        return np.bincount(self.rows, minlength=self.heights.shape[1])[:-1]

    def start(self, band: int) -> Limit:
        """The round value at which a band begins."""
        return as_limit(roundest(self.marks[band - 1], self.marks[band]))

    def passing(self, order: int, height: int) -> np.ndarray:
        """(slots,): 1 from this height up. A blank with no end gets the share of rows that pass."""
        passes = (self.heights[order] >= height).astype(float)
        if not self.field.declared.blank and order < self.orders:
            passes[-1] = self.counts @ passes[:-1] / max(self.counts.sum(), 1)
        return passes

    def conditions(self, passes: np.ndarray) -> list[Condition]:
        """The tests for a set of slots, whose bands must follow one another."""
        name, known = self.field.column, passes[:-1]
        blank = bool(passes[-1]) and not self.field.is_part  # A part is never blank.
        if self.field.declared.kind == "same" and blank:
            return [Condition(name, "not in", tuple(compress(self.levels, ~known)), blank)]
        if self.levels or not known.any():
            return [Condition(name, "in", tuple(compress(self.levels, known)), blank)]
        starts = (1 + np.flatnonzero(np.diff(known))).tolist()
        tests = [
            Condition(name, ">=" if known[at] else "<", self.start(at), blank) for at in starts
        ]
        return tests or [Condition(name, "known")]

    def points(self, by_slot: np.ndarray) -> ColumnPoints:
        """The points of each slot, with neighbouring bands merged where they are equal."""
        name, known, blank = self.field.column, by_slot[:-1], int(by_slot[-1])
        if self.levels:
            return ColumnPoints(name, tuple(known.tolist()), blank, levels=self.levels)
        steps = np.flatnonzero(np.diff(known))
        breaks = tuple(self.start(step + 1) for step in steps.tolist())
        return ColumnPoints(name, tuple(known[np.append(0, steps + 1)].tolist()), blank, breaks)


def make_slots(field: Field, cells: pl.Series, every_value: bool = False) -> Slots:
    """The slots for a column of plain values, with one for `every_value` if asked."""
    column, lossless = field.declared, True
    levels = column.levels
    marks = cells.clear()
    if field.holds != "level":
        marks, rows, lossless = _bands(cells, every_value, column.middle)
        heights = np.arange(max(len(marks), 1))[None, :: -1 if column.kind == "down" else 1]
        if column.middle:
            middle = (marks.search_sorted(end) for end in column.middle)
            heights = np.array(column.side_heights(len(marks), *middle)).T
    else:
        text = cells.cast(pl.String).alias("level")
        if column.kind == "same":
            counts = (
                text.drop_nulls().value_counts().sort("count", "level", descending=[True, False])
            )
            own = counts["level"].head(WINDOWS if every_value else COMMONEST).to_list()
            seen = tuple(dict.fromkeys([*counts["level"], *field.spellings]))
            levels = levels or seen[: None if every_value else MOST_NAMED]
            is_level = np.array([[level == one for level in levels] for one in own], int)
            heights = (
                np.vstack([is_level, 1 - is_level]) if own else np.zeros((1, len(levels) or 1), int)
            )
        else:
            heights = np.array(list(column.heights.values())).T
            heights -= heights.min(axis=1, keepdims=True)
        places = {level: place for place, level in enumerate(levels)}
        rows = text.replace_strict(places, default=len(levels), return_dtype=pl.Int32).to_numpy()

    if column.blank == "lowest":
        heights, blank = heights + 1, np.zeros(len(heights), int)
    elif column.kind == "same":
        blank = np.arange(len(heights)) * 2 // len(heights)
    elif column.blank == "highest":
        blank = heights.max(axis=1) + 1
    else:
        known = rows[rows < heights.shape[1]]
        known = known[:: 1 + len(known) // 10_000] if len(known) else np.zeros(1, int)
        blank = np.sort(heights[:, known], axis=1)[:, len(known) // 2]
    heights, orders = np.column_stack([heights, blank]), len(heights)
    if cells.has_nulls() and not column.blank:
        is_blank = np.arange(heights.shape[1]) == heights.shape[1] - 1
        heights = np.vstack([heights, is_blank, ~is_blank])
    return Slots(field, cells, marks, levels, heights, rows, lossless, orders)


def _bands(
    cells: pl.Series, every_value: bool, middle: tuple[float, ...]
) -> tuple[pl.Series, np.ndarray, bool]:
    """A value from each band, the band of each row, and whether all values are apart.

    The ends of the column's `middle` are among those values, so that no band lies across one.
    """
    if any(isinstance(end, float) for end in middle):
        cells = cells.cast(pl.Float64)
    if cells.dtype.is_temporal():
        cells = cells.cast(pl.Duration("us") if cells.dtype == pl.Duration else pl.Datetime("us"))
    ordered = cells.drop_nulls().sort()
    ends = pl.Series(cells.name, middle, cells.dtype, strict=False)
    marks = pl.concat([ordered.unique(maintain_order=True), ends]).unique().sort()
    limits, lossless = marks[1:], every_value or len(marks) <= WINDOWS
    if not lossless:
        shares = np.unique([*np.linspace(0, 1, WINDOWS + 1), *TAILS, *np.subtract(1, TAILS)])
        marks = ordered.gather((shares * (len(ordered) - 1)).astype(int))
        marks = pl.concat([marks, ends]).unique().sort()
        breaks = [roundest(low, high) for low, high in pairwise(marks.to_list())]
        limits = pl.Series(
            map(float, breaks) if cells.dtype.is_float() else breaks, dtype=cells.dtype
        )
    rows = limits.search_sorted(cells, side="right").to_numpy().astype(np.int32)
    rows[cells.is_null().to_numpy()] = len(limits) + 1
    return marks, rows, lossless


class Grid:
    """Rows as heights on every order of every column: the axes along which steps are sought.

    A *step* (axis, height) is passed by the rows at that height or above.
    """

    def __init__(self, columns: list[Slots], slots: np.ndarray) -> None:
        """`slots` is (rows, columns)."""
        self.columns, self.slots = columns, slots
        self.axes = [(j, k) for j, each in enumerate(columns) for k in range(len(each.heights))]
        self.heights = np.column_stack([columns[j].heights[k][slots[:, j]] for j, k in self.axes])
        self.heights = self.heights.astype(np.int32)
        self.size = max(int(each.heights.max()) for each in columns) + 1
        self._cells = self.heights + self.size * np.arange(len(self.axes))

    def __len__(self) -> int:
        return len(self.slots)

    def sums(self, weights: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(axes, size): the weight of these `rows` that passes each step."""
        cells = self._cells[rows]
        each = np.bincount(
            cells.ravel(), weights.repeat(len(self.axes)), len(self.axes) * self.size
        )
        return each.reshape(-1, self.size)[:, ::-1].cumsum(axis=1, dtype=float)[:, ::-1]

    def passing(self, axis: int, height: int) -> np.ndarray:
        """(rows,): `Slots.passing` for each row."""
        j, order = self.axes[axis]
        return self.columns[j].passing(order, height)[self.slots[:, j]]

    def masks(self, steps: Iterable[tuple[int, int]], passed: bool) -> dict[int, np.ndarray]:
        """For each column of these steps, the slots that have `passed` them all, or else none."""
        masks: dict[int, Any] = {}
        for axis, height in sorted(steps):
            j, order = self.axes[axis]
            masks[j] = masks.get(j, True) & ((self.columns[j].heights[order] >= height) == passed)
        return masks
