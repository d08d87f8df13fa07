"""What a scorecard is, and the grade that it gives. Every form is written from this."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from monograde.handover.conditions import COMPARISONS, Condition, Limit, Side
from monograde.handover.fields import Field
from monograde.tables import cells_of, match_key


@dataclass(frozen=True)
class ColumnPoints:
    """One column's points: for each of its `levels`, or else for each band between `breaks`.

    The breaks rise. A value gets `points[i]`, where i counts the breaks that it reaches.
    """

    column: str
    points: tuple[int, ...]
    blank: int
    breaks: tuple[Limit, ...] = ()
    levels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Override:
    """If every condition holds, the grade is raised or lowered to `grade`."""

    bound: Side
    grade: str
    conditions: tuple[Condition, ...]
    stated: bool = False


@dataclass(frozen=True)
class Agreement:
    """How often a scorecard gives the `predicted` grade of a row, and a grade as answered."""

    rows: int = 0  # that were compared
    rows_agreeing: int = 0
    table_rows: int = 0
    answers: int = 0
    answers_agreeing: int = 0


@dataclass(frozen=True)
class Structure:
    """A case's points are added up, and its grade is the highest whose cut-off they reach. Then
    each override in turn may raise or lower that grade.

    Points never fall as a case gets better, "at least" overrides hold for all better cases, and
    "at most" ones for all worse cases. So a better case never gets a lower grade.
    """

    grades: tuple[str, ...]  # lowest first
    fields: tuple[Field, ...]  # the columns that the points and overrides read
    points: tuple[ColumnPoints, ...]
    cutoffs: tuple[int | None, ...]  # for each grade but the lowest; None if no total reaches it
    overrides: tuple[Override, ...]
    agreement: Agreement = Agreement()
    # The value that a blank passes or fails the rules with, but for stated ones. It is for
    # readers: each condition's `or_blank` says the same.
    stand_ins: dict[str, Limit] = field(default_factory=dict)
    unused: tuple[str, ...] = ()  # the ordered columns that play no part
    file: dict[str, Any] = field(default_factory=dict)  # settings for text with two readings
    decimal: str = "."  # the mark with which numbers are shown

    @cached_property
    def by_column(self) -> dict[str, Field]:
        return {each.column: each for each in self.fields}

    @cached_property
    def levels(self) -> dict[str, tuple[str, ...]]:
        """The levels of each column that has some: those declared, or else those named here."""
        named = [(each.column, each.levels) for each in self.points]
        named += [(t.column, t.levels) for rule in self.overrides for t in rule.conditions]
        return {
            each.column: each.declared.levels
            or tuple(dict.fromkeys(v for name, some in named if name == each.column for v in some))
            for each in self.fields
            if each.holds == "level"
        }

    def ranges(self) -> list[tuple[int, int | None]]:
        """The grades that some total gives, highest first, each with the least such total."""
        least = {
            cutoff: grade for grade, cutoff in enumerate(self.cutoffs, 1) if cutoff is not None
        }
        found = [(least[cutoff], cutoff) for cutoff in sorted(least, reverse=True) if cutoff > 0]
        return [*found, (least.get(0, 0), None)]

    def positions(self, plain: pl.DataFrame) -> np.ndarray:
        """(rows,): the grade, 0 to k-1, of each row of plain values."""
        cells = {
            each.column: self._cells(each, cells_of(plain, each.column)) for each in self.fields
        }
        total = np.zeros(len(plain), np.int32)
        for each in self.points:
            total += self._points(each, cells[each.column])
        cutoffs = [cutoff for cutoff in self.cutoffs if cutoff is not None]
        grades = np.searchsorted(cutoffs, total, side="right")
        for rule in self.overrides:
            move = np.maximum if rule.bound == "at least" else np.minimum
            holds = self._hold(rule.conditions, cells, len(plain))
            move(grades, self.grades.index(rule.grade), out=grades, where=holds)
        return grades

    def _cells(self, each: Field, cells: pl.Series) -> pl.Series:
        """Levels become their places, with null for an unlisted one; times get one type."""
        if each.holds == "level":
            if isinstance(cells.dtype, pl.Enum):
                return cells.to_physical()
            places = {match_key(v): place for place, v in enumerate(self.levels[each.column])}
            text = cells.cast(pl.String)
            found = {value: places.get(match_key(value)) for value in text.drop_nulls().unique()}
            return text.replace_strict(found, default=None, return_dtype=pl.Int32)
        if each.holds == "date":
            return cells.cast(pl.Datetime("us"))
        return cells.cast(pl.Duration("us")) if each.holds == "duration" else cells

    def _points(self, each: ColumnPoints, cells: pl.Series) -> np.ndarray:
        if each.levels:
            given = dict(zip(each.levels, each.points, strict=True))
            table = [given.get(level, each.blank) for level in self.levels[each.column]]
            places = cells.cast(pl.Int32).fill_null(-1).to_numpy()
            return np.array([*table, each.blank], np.int32)[places]
        band = np.zeros(len(cells), np.int16)
        for limit in each.breaks:
            band += self._passes(Condition(each.column, ">=", limit), cells)
        if cells.has_nulls():
            band[cells.is_null().to_numpy()] = -1
        return np.array([*each.points, each.blank], np.int32)[band]

    def _hold(
        self, tests: Iterable[Condition], cells: dict[str, pl.Series], rows: int
    ) -> np.ndarray:
        holds = np.ones(rows, bool)
        for test in tests:
            holds &= self._passes(test, cells[test.column])
        return holds

    def _passes(self, test: Condition, cells: pl.Series) -> np.ndarray:
        if test.op == "known":
            return cells.is_not_null().to_numpy()
        if test.op == "in" and not test.levels:
            return cells.is_null().to_numpy()
        if test.levels:
            listed = cells.is_in([self.levels[test.column].index(v) for v in test.levels])
            passes = listed if test.op == "in" else ~listed
        else:
            limit = self.by_column[test.column].plain(test.value)
            passes = COMPARISONS[test.op](cells, _comparable(limit, cells.dtype))
        return passes.fill_null(test.or_blank).to_numpy()


def _comparable(limit: Any, dtype: pl.DataType) -> Any:
    """A number as a series of its own type, lest Polars round it to the cells' type."""
    if not isinstance(limit, int | float):
        return limit
    whole = isinstance(limit, int) and dtype.is_integer()
    return pl.Series(
        [limit], dtype=(pl.Int128 if abs(limit) >= 2**63 else pl.Int64) if whole else pl.Float64
    )
