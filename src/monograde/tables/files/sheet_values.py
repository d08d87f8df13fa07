"""The value and the number format that each cell of a frame gets in a sheet."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import repeat
from typing import Any

import polars as pl

from monograde.errors import MonogradeError
from monograde.tables.cells import Readings, without_blanks
from monograde.tables.dates import read_dates, read_durations
from monograde.tables.formats import TEXT, TRUTH, NumberFormat, conventions_of, number_format
from monograde.tables.look import Look
from monograde.tables.numbers import read_numbers

_TRUTHS = {"true": True, "false": False}
_USUAL = {
    pl.Date: "yyyy-mm-dd",
    pl.Datetime: "yyyy-mm-dd hh:mm:ss",
    pl.Time: "hh:mm:ss",
    pl.Duration: "[h]:mm:ss",
}
_LOST_AS_NUMBER = r"^(?:[+0][0-9][0-9 ]*|-?[0-9]{16,}|[0-9]+[eE][0-9]+)$"  # codes and telephones
_MAYBE_LABEL = r"^(?:\([0-9]+\)|[0-9]+-)$"  # (1) and 5- need not be negative.
_STORED_MOMENT = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}(?: [0-9:.]+)?$"

Written = Iterator[tuple[Any, str | None]]


def sheet_values(frame: pl.DataFrame, look: Look) -> list[Written]:
    """Text that spells a number or a date becomes one, in a format that shows the same."""
    texts = [
        without_blanks(c) for c in frame.select(pl.col(pl.String)) if look.format(c.name) != TEXT
    ]
    numbers = {text.name: found for text in texts if (found := _numbers(text))}
    marks = frozenset().union(*(found.shown for found in numbers.values()))
    marks = frozenset(look.decimal) if look.decided else marks
    columns: list[Written] = []
    for cells in frame:
        code = look.format(cells.name)
        if cells.dtype != pl.String or code == TEXT:
            own = "" if code == TEXT else code
            columns.append(zip(cells, repeat(own or _USUAL.get(cells.dtype.base_type()))))
        else:
            ways = [_as_numbers(cells, numbers.get(cells.name), marks, code, look)]
            ways += [*_as_others(cells, code, look), zip(cells, repeat(None))]
            columns.append(_first_of(ways))
    return columns


def _first_of(ways: list[Written]) -> Written:
    for cells in zip(*ways, strict=False):
        yield next((cell for cell in cells if cell[0] is not None), cells[-1])


def _numbers(text: pl.Series) -> Readings | None:
    """None if a number would lose a leading zero, some digits, or what tells 1.1 from 1.10."""
    text = text.set(~text.str.contains("[0-9]") | text.str.contains(_MAYBE_LABEL), None)
    if text.null_count() == len(text) or text.str.contains(_LOST_AS_NUMBER).any():
        return None
    found = read_numbers(text, one_unit=False)
    plain = text.str.contains(r"^[0-9]+\.[0-9]*[1-9]0*$")
    versions = text.filter(plain).n_unique() > found.first.filter(plain).n_unique()
    return None if versions or found.first.null_count() == len(text) else found


def _as_numbers(
    cells: pl.Series, found: Readings | None, marks: frozenset[str], code: str, look: Look
) -> Written:
    marks = found.shown or marks if found else marks
    if look.sheet and look.point_by_default:
        marks = frozenset(".")
    if found is None or (found.first_ambiguous() is not None and len(marks) != 1):
        return repeat((None, None))
    values, decimal = (found.second, ",") if marks == {","} else (found.first, ".")
    shapes = cells.set(values.is_null(), None).str.replace_all("[0-9]", "0")
    codes = {shape: _code(shape, decimal, code, look) for shape in shapes.drop_nulls().unique()}
    return zip(values, shapes.replace_strict(codes, default=None), strict=True)


def _code(shape: str, decimal: str, column_code: str, look: Look) -> str:
    """A workbook's numbers among words take the column's format; all others that of their text."""
    if re.search("0[eE]", shape):
        return ""
    own, usual = NumberFormat.like(shape, decimal), number_format(column_code)
    if look.sheet and own.percent == usual.percent and own.unit in ("", usual.unit):
        return "" if usual == NumberFormat() else column_code
    return "" if own == NumberFormat() else own.code


def _as_others(cells: pl.Series, code: str, look: Look) -> Iterator[Written]:
    """Dates, spans and truths, where the look shows that the column holds them."""
    text = cells.str.strip_chars()
    if code == TRUTH:
        yield zip(text.str.to_lowercase().replace_strict(_TRUTHS, default=None), repeat(None))
    dated = "yy" in code.lower()
    days = text if dated and not look.sheet else text.set(~text.str.contains(_STORED_MOMENT), None)
    if (dated or look.sheet) and days.null_count() < len(days):
        with suppress(MonogradeError):
            found = read_dates(days)
            moments = found.second if "month" in conventions_of(code) else found.first
            timed = (moments != moments.dt.truncate("1d")).any()
            usual = _USUAL[pl.Datetime if timed else pl.Date]
            yield zip(moments, repeat(code if dated and (look.sheet or not timed) else usual))
    if look.sheet and ":" in code and not dated:
        yield zip(read_durations(text.set(~text.str.contains(":.*:"), None)).first, repeat(code))
