"""What a scorecard is, and the grade that it gives. Every form is written from this."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from monograde.handover.conditions import Condition, Limit, Side, as_limit
from monograde.handover.drift import Spread
from monograde.handover.fields import Field
from monograde.handover.scorecard.bands import Bands
from monograde.handover.vocabulary import Vocabulary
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

    @classmethod
    def of(cls, bands: Bands, by_band: np.ndarray) -> Self:
        """The reverse of `by_band`, with a break only where the points change."""
        name, known, blank = bands.field.column, by_band[:-1], int(by_band[-1])
        if bands.field.holds == "level":
            return cls(name, tuple(known.tolist()), blank, levels=bands.levels)
        steps = np.flatnonzero(np.diff(known))
        breaks = tuple(as_limit(bands.edges[step][0]) for step in steps)
        return cls(name, tuple(known[np.append(0, steps + 1)].tolist()), blank, breaks)

    @property
    def terms(self) -> int:
        """Its steps. A blank is one if it lies beyond every value."""
        steps = len(set(self.points)) - 1 if self.levels else len(self.breaks)
        return steps + (not min(self.points) <= self.blank <= max(self.points))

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

    @property
    def raises(self) -> bool:
        return self.bound == "at least"

    @property
    def gist(self) -> object:
        """What is equal in two rules that say the same."""
        tests = (
            (t.column, t.op, frozenset(t.levels) or t.value, t.or_blank) for t in self.conditions
        )
        return self.bound, self.grade, frozenset(tests)


@dataclass(frozen=True)
class Length:
    """What a card of so many terms would cost, as in `Agreement`."""

    terms: int
    cost: float


@dataclass(frozen=True)
class Agreement:
    """How often one scorecard gives the `predicted` grade of a row, and a grade as answered."""

    card: str  # its fingerprint
    rows: int  # that were compared
    rows_agreeing: int
    table_rows: int
    answers: int
    answers_agreeing: int
    predicted: tuple[int, ...]  # the rows by their predicted grade
    agreeing: tuple[int, ...]  # of those, the ones that the card gives it too
    given: tuple[int, ...]  # the rows by the card's grade
    cost: float  # the expected accuracy that it loses to the model, in percentage points
    other_lengths: tuple[Length, ...] = ()
    unseen: dict[str, tuple[str, ...]] = field(default_factory=dict)  # its levels that no row has


@dataclass(frozen=True)
class Structure:
    """A case's points are added up, and its grade is the highest whose cut-off they reach. Then
    each override in turn may raise or lower that grade.

    Points never fall as a case gets better, "at least" overrides hold for all better cases, and
    "at most" ones for all worse cases. So a better case never gets a lower grade.

    A hierarchy's has only `parts`, which are worked out in turn. The last gives the final grade.
    """

    grades: tuple[str, ...]  # lowest first
    columns: tuple[Field, ...]  # all that the points and overrides may read
    points: tuple[ColumnPoints, ...]
    cutoffs: tuple[int | None, ...]  # for each grade but the lowest; None if no total reaches it
    overrides: tuple[Override, ...]
    agreement: Agreement | None = None  # None once it no longer describes this card
    profile: tuple[Spread, ...] = ()  # of the project's table
    file: dict[str, Any] = field(default_factory=dict)  # settings for text with two readings
    decimal: str = "."  # the mark with which numbers are shown
    parts: dict[str, "Structure"] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.agreement and self.agreement.card != self.fingerprint:
            object.__setattr__(self, "agreement", None)

    @cached_property
    def fingerprint(self) -> str:
        """A short name for all that decides the grades. Any edit changes it."""
        rules = [(r.bound, r.grade, [*map(astuple, r.conditions)]) for r in self.overrides]
        reading = [each.reading for each in self.fields]
        own = self.grades, [*map(astuple, self.points)], self.cutoffs, rules, reading
        parts = [(name, card.fingerprint) for name, card in self.parts.items()]
        return hashlib.sha256(json.dumps(parts or own, sort_keys=True).encode()).hexdigest()[:8]

    @property
    def sections(self) -> dict[str, "Structure"]:
        """Its parts. A flat scorecard is the case of one."""
        return self.parts or {LAST: self}

    @cached_property
    def fields(self) -> tuple[Field, ...]:
        """The columns that it does read."""
        read = {each.column for each in self.points} | {test.column for test in self.tests}
        return tuple(each for each in self.columns if self.parts or each.column in read)

    @cached_property
    def by_column(self) -> dict[str, Field]:
        return {each.column: each for each in self.fields}

    @property
    def unused(self) -> tuple[str, ...]:
        return tuple(each.column for each in self.columns if each.column not in self.by_column)

    @property
    def terms(self) -> int:
        """The steps in its points, and the conditions of the rules that are not stated."""
        conditions = sum(len(rule.conditions) for rule in self.overrides if not rule.stated)
        steps = sum(each.terms for each in self.points)
        return steps + conditions + sum(part.terms for part in self.parts.values())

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

    @cached_property
    def by_band(self) -> dict[str, np.ndarray]:
        """The points of each band, for the columns that have points."""
        return {each.column: each.by_band(self.bands[each.column]) for each in self.points}

    @property
    def least(self) -> int:
        """The least total that a case can have."""
        return sum(min(*each.points, each.blank) for each in self.points)

    def ranges(self) -> list[tuple[int, int | None]]:
        """The grades that the total can give, highest first, each with the least such total."""
        starts = {c: grade for grade, c in enumerate(self.cutoffs, 1) if c is not None}
        found = [(starts[c], c) for c in sorted(starts, reverse=True) if c > self.least]
        return [*found, (int(self.by_total(self.least)), None)]

    def by_total(self, total: Any) -> np.ndarray:
        """The grade, 0 to k-1, of each total, before the overrides."""
        cutoffs = [cutoff for cutoff in self.cutoffs if cutoff is not None]
        return np.searchsorted(cutoffs, total, side="right")

    def place(self, plain: pl.DataFrame) -> dict[str, np.ndarray]:
        """The band of each row of plain values, in each column."""
        return {name: bands.of(cells_of(plain, name)) for name, bands in self.bands.items()}

    def positions(self, plain: pl.DataFrame) -> np.ndarray:
        """(rows,): the grade, 0 to k-1, of each row of plain values."""
        last = self.sections[LAST]
        return last.of_bands(last.place(self.with_parts(plain)), len(plain))

    def with_parts(self, plain: pl.DataFrame) -> pl.DataFrame:
        """The rows with a column for the grade of each part but the last."""
        for name, card in list(self.parts.items())[:-1]:
            grades = pl.Series(name, card.grades, pl.Enum(card.grades))
            plain = plain.with_columns(grades.gather(card.positions(plain)))
        return plain

    def of_bands(self, rows: dict[str, np.ndarray], count: int) -> np.ndarray:
        """The same, given the band of each of `count` rows in each column."""
        points = (by_band.take(rows[name]) for name, by_band in self.by_band.items())
        return self.overridden(self.by_total(sum(points, np.zeros(count, int))), rows)

    def overridden(self, grades: np.ndarray, rows: dict[str, np.ndarray]) -> np.ndarray:
        """What the rules make of these rows' grades."""
        grades = grades.copy()
        for rule in self.overrides:
            grade = self.grades.index(rule.grade)
            grades[self.meeting(rule, rows, grades < grade if rule.raises else grades > grade)] = (
                grade
            )
        return grades

    def meeting(self, rule: Override, rows: dict[str, np.ndarray], among: np.ndarray) -> np.ndarray:
        """The positions of those rows `among` some that meet a rule's conditions."""
        found = np.flatnonzero(among)
        for name, passing in self.masks(rule).items():
            found = found.compress(passing.take(rows[name].take(found)))
        return found

    def masks(self, rule: Override) -> dict[str, np.ndarray]:
        """For each column that a rule names, whether each band meets it."""
        masks: dict[str, Any] = {}
        for test in rule.conditions:
            masks[test.column] = masks.get(test.column, True) & self.bands[test.column].passing(
                test
            )
        return masks

    def with_points(self, new: ColumnPoints) -> Self:
        """With these in place of that column's. Points that are all 0 go."""
        own = {each.column: each for each in self.points} | {new.column: new}
        return replace(self, points=tuple(p for p in own.values() if any([*p.points, p.blank])))

    def reading(self, columns: Iterable[Field]) -> Self:
        """With these columns, and only those of their table's values that its forms must know."""

        def pruned(each: Field) -> Field:
            levels = each.levels_in(self.tests)
            kept = [level for level in levels if each.spellings.get(level)]
            kept += Vocabulary(each, levels).others
            return replace(each, spellings={level: each.spellings[level] for level in kept})

        return replace(self, columns=tuple(map(pruned, columns)))
