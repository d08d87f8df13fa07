"""One "up" or "down" column, read as the numbers, dates or durations that it holds."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any, Literal

import polars as pl

from monograde.tables.cells import CellError, Readings, first_true, without_blanks
from monograde.tables.column import Column
from monograde.tables.dates import read_dates, read_durations
from monograde.tables.levels import single_values, spelt_values
from monograde.tables.names import match_key, spelling
from monograde.tables.numbers import read_numbers, read_plain_numbers, unmistakable
from monograde.tables.settings import FileSettings

Measure = Literal["number", "date", "duration"]

_COMPARED_AS: dict[Measure, tuple[Any, pl.DataType]] = {
    "number": (int | float, pl.Float64()),
    "date": (datetime, pl.Datetime("us")),
    "duration": (timedelta, pl.Duration("us")),
}


def measure_of(dtype: pl.DataType) -> Measure | None:
    """What a column of this type holds, if it has an order of its own."""
    if dtype.is_numeric() or dtype == pl.Boolean:
        return "number"
    if dtype.is_temporal():
        return "date" if dtype in (pl.Date, pl.Datetime) else "duration"
    return None


def measure_readers(date_format: str | None) -> dict[Measure, Callable[[pl.Series], Readings]]:
    """What reads each measure from text, in the order in which they are tried."""
    dates = partial(read_dates, date_format=date_format)
    return {"number": read_numbers, "date": dates, "duration": read_durations}


def read_measured(
    cells: pl.Series, column: Column, date_format: str | None, measure: Measure | None = None
) -> Readings:
    """Read an "up" or "down" column. Unless `measure` is known, its first cells tell."""
    own = measure_of(cells.dtype)
    if own and measure in (own, None):
        return Readings(cells, cells)
    text = single_values(cells)
    if measure in ("number", None) and (plain := read_plain_numbers(text)):
        return replace(plain, bare=True)
    text = without_blanks(text, frozenset(spelling(code).lower() for code in column.missing))
    readers, guessed = measure_readers(date_format), measure is None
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
        raise _unreadable(text, row, measure, unknown)
    return found


def _unreadable(text: pl.Series, row: int, measure: Measure, unknown: bool) -> CellError:
    """The error for a cell that is no `measure`. `unknown`: nothing shows what its column holds."""
    problem = f"is not a {measure}."
    if unknown and not any(character.isdigit() for character in text[row]):
        remedy = "Words have no order of their own: list the column's levels in the spec."
        return CellError.at(text, row, problem, remedy, "levels")
    remedy = (
        "Mend the cell, or list it in the spec: under `codes` with the value that it counts as, "
        "or under `missing` if it stands for a blank."
    )
    if unknown or measure == "date":
        remedy += " For dates, `date_format` under [file] reads other spellings."
    if unknown:
        remedy += " For bands, list the column's levels."
    return CellError.at(text, row, problem, remedy, "levels" if unknown else "missing")


def decoded(cells: pl.Series, column: Column) -> pl.Series:
    """The cells, with each of the column's `codes` replaced by the value that it counts as."""
    if not column.codes:
        return cells
    codes, text = {match_key(cell): value for cell, value in column.codes}, single_values(cells)
    keys = ((cell, match_key(cell)) for cell in text.drop_nulls().unique())
    found = {cell: unmistakable(codes[key]) for cell, key in keys if key in codes}
    return text.replace(found) if found else cells


def tidy(values: pl.Series, cells: pl.Series, column: Column, settings: FileSettings) -> pl.Series:
    """Bring a column to one type for its measure, with null for NaN and the `missing` codes."""
    dtype = values.dtype
    if dtype == pl.Time:
        values = values.cast(pl.Duration("ns"))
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
    if column.missing:
        measure = measure_of(values.dtype) or "number"
        kind, common = _COMPARED_AS[measure]
        meanings = spelt_values([spelling(code) for code in column.missing], settings).values()
        codes = pl.Series(
            [v for meant in meanings for v in meant if isinstance(v, kind)], strict=False
        )
        coded = values.cast(common).is_in(codes.cast(common).implode())
        values = pl.select(pl.when(~coded).then(values)).to_series()
    if values.dtype.is_float():
        values = values.fill_nan(None)
        if not column.worked_out and (row := first_true(values.is_infinite())) is not None:
            raise CellError.at(
                cells, row, "is infinite.", "Give a finite number, or leave it blank."
            )
    return values
