"""What a scorecard is, and the grade that it gives. Every form is written from this."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from monograde.handover.conditions import Condition, Limit, Side
from monograde.handover.fields import Field
from monograde.handover.scorecard.bands import Bands
from monograde.tables import cells_of
from monograde.tables.parts import FINAL, label

LAST = label(FINAL)  # the name of the section that gives the final grade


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

    def tests(self) -> list[Condition]:
        """One for each level or break."""
        tests = [Condition(self.column, "in", (level,)) for level in self.levels]
        return tests + [Condition(self.column, ">=", limit) for limit in self.breaks]

    def by_band(self, bands: Bands) -> np.ndarray:
        """(bands,): the points of each."""
        if bands.field.holds != "level":
            return np.append(np.take(self.points, bands.spread(self.breaks)), self.blank)
        given = dict(zip(self.levels, self.points, strict=False))
        return np.array([*(given.get(level, self.blank) for level in bands.levels), self.blank])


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

    A hierarchy's has only `parts`, which are worked out in turn. The last gives the final grade.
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
    parts: dict[str, "Structure"] = field(default_factory=dict)

    @property
    def sections(self) -> dict[str, "Structure"]:
        """Its parts. A flat scorecard is the case of one."""
        return self.parts or {LAST: self}

    @cached_property
    def by_column(self) -> dict[str, Field]:
        return {each.column: each for each in self.fields}

    @cached_property
    def tests(self) -> list[Condition]:
        """All that the points and the overrides ask of a case."""
        tests = [test for each in self.points for test in each.tests()]
        return tests + [test for rule in self.overrides for test in rule.conditions]

    @cached_property
    def bands(self) -> dict[str, Bands]:
        return {
            name: Bands.told_by(each, [test for test in self.tests if test.column == name])
            for name, each in self.by_column.items()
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
        if self.parts:
            for name, card in self.parts.items():
                grades = card.positions(plain)
                named = pl.Series(name, card.grades, pl.Enum(card.grades)).gather(grades)
                plain = plain.with_columns(named)
            return grades
        rows = {name: bands.of(cells_of(plain, name)) for name, bands in self.bands.items()}
        return self.of_bands(rows, len(plain))

    def of_bands(self, rows: dict[str, np.ndarray], count: int) -> np.ndarray:
        """The same, given the band of each of `count` rows in each column."""
        total = np.zeros(count, int)
        for each in self.points:
            total += each.by_band(self.bands[each.column]).take(rows[each.column])
        cutoffs = [cutoff for cutoff in self.cutoffs if cutoff is not None]
        grades = np.searchsorted(cutoffs, total, side="right")
        for rule in self.overrides:
            grade = self.grades.index(rule.grade)
            moved = np.flatnonzero(grades < grade if rule.bound == "at least" else grades > grade)
            for test in rule.conditions:
                passing = self.bands[test.column].passing(test)
                moved = moved.compress(passing.take(rows[test.column].take(moved)))
            grades[moved] = grade
        return grades
