"""From cells as they came to plain values: numbers, dates, declared levels and nulls."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import polars as pl

from monograde.tables.cells import (
    BLANK_WORDS,
    AmbiguousCellError,
    CellError,
    Readings,
    first_true,
    without_blanks,
)
from monograde.tables.column import Column
from monograde.tables.dates import formats_like, read_dates, read_durations
from monograde.tables.frames import as_text, find_column, to_polars
from monograde.tables.names import listed, match_key, spelling, suggestion
from monograde.tables.numbers import read_numbers, read_plain_numbers
from monograde.tables.spec import FileSettings, Spec

Measure = Literal["number", "date", "duration"]

# For each column, the conventions that some cell of it can only be read under.
Evidence = dict[str, frozenset[str]]


@dataclass
class Habits:
    """How a table writes its "up" and "down" columns. New rows are read in its light."""

    shown: Evidence = field(default_factory=dict)
    measures: dict[str, Measure] = field(default_factory=dict)
    percent: set[str] = field(default_factory=set)  # the columns written with %
    above_one: set[str] = field(default_factory=set)  # those without, whose numbers are no shares

    def note(self, name: str, cells: pl.Series, values: pl.Series) -> None:
        """Record what a column holds, given its cells and their plain values."""
        if values.null_count() < len(values):
            self.measures[name] = measure_of(values.dtype) or "number"
        if self.measures.get(name) != "number":
            return
        if cells.dtype == pl.String and cells.str.contains("%", literal=True).any():
            self.percent.add(name)
        elif (values.cast(pl.Float64).abs() > 1).any():
            self.above_one.add(name)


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
    point_by_default: bool = True  # whether 1.234 is a fraction where nothing else speaks

    def read(self, frame: pl.DataFrame) -> tuple[pl.DataFrame, Habits]:
        """The plain values, with declared levels as an Enum, and the habits that they show."""
        cells = self._cells(frame)
        readings = self._read_measured(cells)
        habits = Habits({name: found.shown for name, found in readings.items()})
        for name, shown in self.rest_of_file.items():
            if name in habits.shown:
                habits.shown[name] |= shown
        plain = {}
        for name, column in self.columns.items():
            if name in readings:
                values = self._decide(name, cells[name], readings[name], habits.shown)
                plain[name] = _tidy(values, cells[name], column)
                habits.note(name, cells[name], plain[name])
                self._check_like_original(name, cells[name], plain[name], name in habits.percent)
            else:
                plain[name] = read_levels(cells[name], column)
        return pl.DataFrame(plain), habits

    def evidence(self, frame: pl.DataFrame) -> Evidence:
        """The conventions that the frame's cells show."""
        readings = self._read_measured(self._cells(frame))
        return {name: found.shown for name, found in readings.items()}

    def has_measures_as_text(self, frame: pl.DataFrame) -> bool:
        """Whether any "up" or "down" column is text, so that conventions can matter."""
        measured = (name for name, column in self.columns.items() if column.kind in ("up", "down"))
        return any(measure_of(frame[find_column(frame, name)].dtype) is None for name in measured)

    def _cells(self, frame: pl.DataFrame) -> dict[str, pl.Series]:
        return {name: frame[find_column(frame, name)] for name in self.columns}

    def _read_measured(self, cells: Mapping[str, pl.Series]) -> dict[str, Readings]:
        measures = self.original.measures if self.original else {}
        return {
            name: read_measured(cells[name], column, self.settings.date_format, measures.get(name))
            for name, column in self.columns.items()
            if column.kind in ("up", "down")
        }

    def _decide(self, name: str, cells: pl.Series, found: Readings, shown: Evidence) -> pl.Series:
        """Choose between a column's two readings."""
        row = found.first_ambiguous()
        if row is None:
            return found.first
        dates = found.first.dtype.is_temporal()
        readings = dict(
            zip(("day", "month") if dates else ".,", (found.first, found.second), strict=True)
        )
        declared = self.settings.conventions.intersection(readings)
        own = _voices(shown, name)
        if self.original:
            voices = [*own, declared, *_voices(self.original.shown, name)]
        elif declared and own[0] and declared.isdisjoint(own[0]):
            problem = "has two readings, and the column's other cells go against [file]."
            raise CellError.at(cells, row, f"{problem} Mend those cells, or the spec.")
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
        row = None
        if percent and name in self.original.above_one:
            row = first_true(cells.str.contains("%", literal=True))
        elif not percent and name in self.original.percent:
            row = first_true(values.cast(pl.Float64).abs() > 1)
        if row is not None:
            way = "without" if percent else "with"
            raise CellError.at(cells, row, f"must be written {way} %, as in the first table.")


def plain_values(frame: Any, spec: Spec) -> pl.DataFrame:
    """The spec's columns, in its order and spelling: numbers, dates, level names, null blanks."""
    plain, _ = ValueReader(spec.columns, spec.file).read(to_polars(frame))
    return plain.cast({pl.Enum: pl.String})


def measure_of(dtype: pl.DataType) -> Measure | None:
    """What a column of this type holds, if it has an order of its own."""
    if dtype.is_numeric() or dtype == pl.Boolean:
        return "number"
    if dtype.is_temporal():
        return "date" if dtype in (pl.Date, pl.Datetime) else "duration"
    return None


def read_measured(
    cells: pl.Series, column: Column, date_format: str | None, measure: Measure | None = None
) -> Readings:
    """Read an "up" or "down" column. Unless `measure` is known, its first cells tell."""
    own = measure_of(cells.dtype)
    if own and measure in (own, None):
        return Readings(cells, cells)
    text = _single_values(cells)
    if measure in ("number", None) and (plain := read_plain_numbers(text)):
        return plain
    text = without_blanks(text, frozenset(spelling(code).lower() for code in column.missing))
    readers: dict[Measure, Callable[[pl.Series], Readings]] = {
        "number": read_numbers,
        "date": lambda text: read_dates(text, date_format),
        "duration": read_durations,
    }
    guessed = measure is None
    if measure is None:
        head = text.head(int(text.is_not_null().arg_max() or 0) + 200)
        failures = {}
        for guess, read in readers.items():
            failures[guess] = read(head).first.null_count() - head.null_count()
            if not failures[guess]:
                break
        measure = min(failures, key=failures.__getitem__)
    found = readers[measure](text)
    row = first_true(found.first.is_null() & text.is_not_null())
    if row is not None:
        unknown = guessed and found.first.null_count() == len(text)
        raise CellError.at(text, row, f"is not a {measure}. {_remedy(text[row], measure, unknown)}")
    return found


def _remedy(cell: str, measure: Measure, unknown: bool) -> str:
    """What to do about an unreadable cell. `unknown`: nothing shows what its column holds."""
    if unknown and not any(character.isdigit() for character in cell):
        return "Words have no order of their own: list the column's levels in the spec."
    remedy = "Mend the cell, or list it under `missing` in the spec if it stands for a blank."
    if unknown or measure == "date":
        remedy += " For dates, `date_format` under [file] reads other spellings."
    return remedy + (" For bands, list the column's levels." if unknown else "")


def read_levels(cells: pl.Series, column: Column) -> pl.Series:
    """Each cell as its declared level. With none declared, all spellings of a value become one."""
    text = _single_values(cells)
    levels = {match_key(level): level for level in column.levels}
    blanks = (BLANK_WORDS | set(map(match_key, column.missing))) - set(levels)
    spelt: dict[str, str | None] = {}
    for cell in text.drop_nulls().unique(maintain_order=True):
        key = match_key(cell)
        if column.levels and key not in levels and key not in blanks:
            raise CellError.at(
                text,
                text.index_of(cell) or 0,
                f"is not one of the levels {listed(column.levels)}."
                f"{suggestion(cell, column.levels)}"
                " Mend the cell, or add it to the spec's levels or to `missing`.",
            )
        spelt[cell] = None if key in blanks else levels.setdefault(key, cell.strip())
    dtype = pl.Enum(column.levels) if column.levels else pl.String()
    return text.replace_strict(spelt, default=None, return_dtype=pl.String).cast(dtype)


def _single_values(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
        raise CellError.at(
            as_text(cells), 0, "is not a single value. Give numbers, dates or words."
        )
    return as_text(cells)


def _tidy(values: pl.Series, cells: pl.Series, column: Column) -> pl.Series:
    """Bring a column to one type for its measure, with null for NaN and the `missing` codes."""
    dtype = values.dtype
    codes = pl.Series([spelling(code) for code in column.missing], dtype=pl.String)
    if dtype == pl.Time:
        return values.cast(pl.Duration("ns"))
    if isinstance(dtype, pl.Datetime):
        if dtype.time_zone:
            values = values.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        if (values.dt.truncate("1d") == values).all():
            values = values.dt.date()
    elif dtype == pl.Float32:  # by its digits, so that 0.1 equals the 0.1 of a text file
        values = values.cast(pl.String).cast(pl.Float64)
    elif dtype.is_float() or (isinstance(dtype, pl.Decimal) and dtype.scale):
        values = values.cast(pl.Float64)
    elif not dtype.is_temporal():
        small = values.cast(pl.Int64, strict=False)
        values = small if small.null_count() == values.null_count() else values.cast(pl.Int128)
    if len(codes) and values.dtype.is_numeric():
        numbers = codes.cast(pl.Float64, strict=False).drop_nulls().to_list()
        values = values.set(values.cast(pl.Float64).is_in(numbers).fill_null(False), None)
    elif len(codes):
        coded = _single_values(values).is_in(codes.to_list())
        values = pl.select(pl.when(~coded).then(values)).to_series()
    if values.dtype.is_float():
        values = values.fill_nan(None)
        if (row := first_true(values.is_infinite())) is not None:
            raise CellError.at(cells, row, "is infinite. Give a finite number, or leave it blank.")
    return values


def _voices(shown: Evidence, name: str) -> list[frozenset[str]]:
    """What one column shows, and then what the whole table does."""
    return [shown.get(name, frozenset()), frozenset().union(*shown.values())]


def _ambiguous(cells: pl.Series, row: int, found: Readings) -> CellError:
    if found.first.dtype.is_temporal():
        setting, choices = "date_format", formats_like(cells[row].strip())
        one, other = (f"{values[row]:%d %B %Y}" for values in (found.first, found.second))
    else:
        setting, choices = "decimal", [".", ","]
        one, other = spelling(found.first[row]), spelling(found.second[row])
    error = AmbiguousCellError.at(
        cells,
        row,
        f"can be {one} or {other}. Under [file] in the spec, set "
        f'{setting} = "{choices[0]}" for the first or {setting} = "{choices[1]}" for the second.',
    )
    assert isinstance(error, AmbiguousCellError)
    error.setting, error.choices = setting, list(choices)
    return error
