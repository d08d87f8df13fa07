"""A frame's plain values: where its cells have two readings, the one that the table means."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, cast

import polars as pl

from monograde.errors import SpecError
from monograde.tables.arithmetic import Calculation
from monograde.tables.cells import (
    AmbiguousCellError,
    CellError,
    Readings,
    first_true,
)
from monograde.tables.column import Column
from monograde.tables.dates import formats_like, read_durations
from monograde.tables.frames import cells_of, to_polars
from monograde.tables.inputs import Formulas
from monograde.tables.levels import read_levels
from monograde.tables.measures import Measure, decoded, measure_of, read_measured, tidy
from monograde.tables.names import quoted, spelling, twins
from monograde.tables.settings import FileSettings
from monograde.tables.spec import Spec

# For each column, the conventions that some cell of it can only be read under.
Evidence = dict[str, frozenset[str]]


_NO_DECISION = frozenset(["two parts"])


class RestNeededError(Exception):
    """A batch has a cell with two readings, and another batch may decide between them."""


@dataclass
class Habits:
    """How a table writes its "up" and "down" columns. New rows are read in its light."""

    shown: Evidence = field(default_factory=dict)
    measures: dict[str, Measure] = field(default_factory=dict)
    percent: set[str] = field(default_factory=set)  # the columns written with %
    largest: dict[str, float] = field(default_factory=dict)  # in size, of the numbers without

    def note(self, name: str, values: pl.Series, percent: bool) -> None:
        """Record what a column holds, given its plain values."""
        if values.null_count() < len(values):
            self.measures[name] = measure_of(values.dtype) or "number"
        if self.measures.get(name) != "number":
            return
        if percent:
            self.percent.add(name)
        else:
            self.largest[name] = cast(float, values.cast(pl.Float64).abs().max())


@dataclass(frozen=True)
class ValueReader:
    """Reads the spec's columns of a frame.

    A cell such as 1,234 or 01/02/2024 has two readings. The first of these that speaks decides:
    `[file]`; the column's other cells; the other columns; the `original` table. `[file]` was
    written for the original, so in new rows it comes after their own cells.
    """

    columns: Mapping[str, Column]
    settings: FileSettings = field(default_factory=FileSettings)
    original: Habits | None = None
    rest_of_file: Evidence = field(default_factory=dict)  # if the frame is one batch of a file
    rest_unread: bool = False  # whether to raise `RestNeededError` where that could matter
    point_by_default: bool = True  # whether 1.234 is a fraction where nothing else speaks
    in_percent: frozenset[str] = frozenset()  # the frame's columns that its workbook shows with %

    @cached_property
    def formulas(self) -> Formulas:
        return Formulas.of(self.columns)

    def read(self, frame: pl.DataFrame, inputs: bool = False) -> tuple[pl.DataFrame, Habits]:
        """The plain values, with declared levels as an Enum, and the habits that they show.

        With `inputs`, the other columns that formulas read come after the spec's.
        """
        cells = self._cells(frame)
        readings = self._read_measured(cells)
        if self.rest_unread and any(
            not found.shown - _NO_DECISION and found.first_ambiguous() is not None
            for found in readings.values()
        ):
            raise RestNeededError
        habits = Habits({name: found.shown for name, found in readings.items()})
        for name, shown in self.rest_of_file.items():
            if name in habits.shown:
                habits.shown[name] |= shown
        plain, amounts = {}, {}
        for name, source in self.formulas.sources.items():
            if column := self._measured.get(name):
                values = self._decide(name, cells[name], readings[name], habits.shown)
                plain[name] = amounts[name] = tidy(values, cells[name], column, self.settings)
                worded = cells[name].dtype == pl.String and not readings[name].bare
                signed = worded and cells[name].str.contains("%").any()
                habits.note(
                    name, plain[name], signed or cells[name].name.strip() in self.in_percent
                )
                self._check_like_original(name, cells[name], plain[name], name in habits.percent)
            if not source.measured:
                plain[name] = read_levels(cells_of(frame, name), source, self.settings)
        plain |= self.work_out(amounts, habits)
        for name, column in self.columns.items():
            if (
                column.measured
                and column.middle
                and habits.measures.get(name, "number") != "number"
            ):
                raise SpecError(
                    f"The column {quoted(name)} holds {habits.measures[name]}s, and only "
                    f"numbers and listed levels can be {column.kind} in the middle.",
                    remedy="Make a number of it with a formula, such as (closed - opened) / 7.",
                    setting="spec",
                )
        names = [*self.columns, *self.formulas.sources] if inputs else self.columns
        return pl.DataFrame({name: plain[name] for name in names}), habits

    def work_out(
        self, amounts: Mapping[str, pl.Series], habits: Habits | None = None
    ) -> dict[str, pl.Series]:
        """Each formula's plain values, from its inputs'. `habits` are their own table's."""
        habits, found = habits or Habits(), {}
        known = habits.measures | (self.original.measures if self.original else {})
        for name, text in self.formulas.texts.items():
            inputs = self.formulas.inputs_of(name)
            # A column of nothing but blanks may well be one of dates that are still to come.
            guess: Measure = (
                "date" if [known.get(each) for each in inputs].count("date") % 2 else "number"
            )
            measures = {each: known.get(each, guess) for each in inputs}
            calculation = Calculation.of(name, text, measures)
            habits.measures |= measures | {
                name: "duration" if calculation.is_duration else "number"
            }
            found[name] = calculation.values(amounts)
            if not self.columns[name].measured:  # A hierarchy takes it both ways.
                found[name] = read_levels(found[name], self.columns[name].for_plain_values())
        return found

    def plain(self, frame: Any, inputs: bool = False) -> pl.DataFrame:
        """The plain values alone, with levels as text."""
        values, _ = self.read(to_polars(frame), inputs)
        return pl.DataFrame([c.cast(pl.String) if c.dtype == pl.Enum else c for c in values])

    def evidence(self, frame: pl.DataFrame) -> Evidence:
        """The conventions that the frame's columns of text show."""
        cells = self._cells(frame)
        readings = self._read_measured(cells)
        return {name: r.shown for name, r in readings.items() if not measure_of(cells[name].dtype)}

    @cached_property
    def _measured(self) -> dict[str, Column]:
        """What is read as numbers, dates or durations. For a formula, even levels are."""
        sources = self.formulas.sources.items()
        return {name: column for name, column in sources if column.measured} | self.formulas.inputs

    def _cells(self, frame: pl.DataFrame) -> dict[str, pl.Series]:
        """Those of the measured columns."""
        self.formulas.check(frame.columns)
        cells = {name: cells_of(frame, name) for name in self.formulas.sources}
        for name in twins(cells):  # One column must not stand for both t and T.
            if cells[name].name.strip() != name:
                cause = f"The table has no column {quoted(name)}, in just these letters."
                raise SpecError(cause, setting="columns")
        return {name: decoded(cells[name], column) for name, column in self._measured.items()}

    def _read_measured(self, cells: Mapping[str, pl.Series]) -> dict[str, Readings]:
        measures = self.original.measures if self.original else {}
        date_format, readings = self.settings.date_format, {}
        for name, column in self._measured.items():
            try:
                readings[name] = read_measured(cells[name], column, date_format, measures.get(name))
            except CellError as error:
                if name in self.formulas.inputs and error.setting == "levels":
                    user = quoted(self.formulas.user_of(name))
                    error.cause += f" The formula of column {user} needs one."
                    error.remedy = "Say in the spec what it counts as, like codes = { few = 2 }."
                    error.setting = "codes"
                raise
        return readings

    def _decide(self, name: str, cells: pl.Series, found: Readings, shown: Evidence) -> pl.Series:
        """Choose between a column's two readings."""
        row = found.first_ambiguous()
        if row is None:
            return found.first
        if found.first.dtype == pl.Duration:
            seen = shown[name].union(self.original.shown.get(name, ()) if self.original else ())
            if "three parts" in seen and not self.settings.duration_format:
                raise _ambiguous(cells, row, found)
            return found.second if self.settings.duration_format == "m:ss" else found.first
        dates = found.first.dtype.is_temporal()
        readings = dict(
            zip(("day", "month") if dates else ".,", (found.first, found.second), strict=True)
        )
        declared = self.settings.conventions.intersection(readings)
        own = _voices(shown, name)
        if self.original:
            voices = [*own, declared, *_voices(self.original.shown, name)]
        elif declared and own[0] and declared.isdisjoint(own[0]):
            problem = "has two readings, and the column's other cells go against the chosen one."
            remedy = "Mend those cells, or [file] in the spec."
            raise CellError.at(cells, row, problem, remedy, "date_format" if dates else "decimal")
        else:
            voices = [declared, *own]
        for voice in voices:
            said = voice.intersection(readings)
            if len(said) == 2 and not declared:
                raise _ambiguous(cells, row, found)
            if said:
                (convention,) = said if len(said) == 1 else declared
                return readings[convention]
        # Programs write 1.234 for a fraction, and those who write 01.02.2024 put the day first.
        doubtful = cells.cast(pl.String).str.contains(r"[0-9][-/][0-9]+[-/]" if dates else ",")
        doubt = first_true(doubtful & (found.first != found.second))
        if doubt is None and (dates or self.point_by_default):
            return found.first
        raise _ambiguous(cells, row if doubt is None else doubt, found)

    def _check_like_original(
        self, name: str, cells: pl.Series, values: pl.Series, percent: bool
    ) -> None:
        """Refuse 15 for a column that has 15%, and the reverse: they are a hundredfold apart."""
        if self.original is None:
            return
        largest, row = max(self.original.largest.get(name, 1), 1), None
        if name in self.original.percent and not percent:
            row = first_true(values.cast(pl.Float64).abs() > largest)
        elif percent and name not in self.original.percent and largest > 1:
            row = first_true(values != 0)
        if row is not None:
            way = "without" if percent else "with"
            problem = f"must be written {way} %, as in the table that was graded."
            remedy = "" if percent else f"Is it {spelling(values[row])}%?"
            raise CellError.at(cells, row, problem, remedy)


def is_decided(shown: Evidence) -> bool:
    """Whether every column shows its convention, so that more rows can add nothing."""
    return all(conventions - _NO_DECISION for conventions in shown.values())


def plain_values(frame: Any, spec: Spec) -> pl.DataFrame:
    """The spec's columns, in its order and spelling: numbers, dates, level names, null blanks."""
    return ValueReader(spec.columns, spec.file).plain(frame)


def with_hours_first(table: pl.DataFrame, spec: Spec) -> Spec:
    """The spec of a table stored in format 1, which took 55:35 beside 1:12:40 for hours."""
    for name, column in spec.sources.items():
        cells = cells_of(table, name)
        if column.measured and cells.dtype == pl.String:
            clocks = cells.filter(cells.str.contains(":", literal=True)).str.strip_chars()
            if len(read_durations(clocks).shown) == 2 and not spec.file.duration_format:
                return replace(spec, file=replace(spec.file, duration_format="h:mm"))
    return spec


def _voices(shown: Evidence, name: str) -> list[frozenset[str]]:
    """What one column shows, and then what the whole table does."""
    return [shown.get(name, frozenset()), frozenset().union(*shown.values())]


def _ambiguous(cells: pl.Series, row: int, found: Readings) -> CellError:
    values = found.first[row], found.second[row]
    if found.first.dtype == pl.Duration:
        setting, choices = "duration_format", ["h:mm", "m:ss"]
        labels = ["hours and minutes", "minutes and seconds"]
    elif found.first.dtype.is_temporal():
        setting, choices = "date_format", formats_like(cells[row].strip())
        labels = [f"{value:%d %B %Y}" for value in values]
    else:
        setting, choices, labels = "decimal", [".", ","], [spelling(value) for value in values]
    remedy = (
        f'Under [file] in the spec, set {setting} = "{choices[0]}" for the first or '
        f'{setting} = "{choices[1]}" for the second.'
    )
    error = AmbiguousCellError.at(cells, row, f"can be {' or '.join(labels)}.", remedy, setting)
    vars(error).update(choices=choices, labels=labels)
    return error
