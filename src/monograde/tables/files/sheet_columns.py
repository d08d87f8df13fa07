"""From a sheet's cells to columns: each in its own type, or as text if its cells differ in kind."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import compress
from statistics import multimode
from typing import Any

import polars as pl

from monograde.tables.files.header import Placement
from monograde.tables.files.sheet import Sheet
from monograde.tables.files.source import Guide
from monograde.tables.formats import TEXT, clock_text, number_format
from monograde.tables.look import Look
from monograde.tables.names import spelling
from monograde.tables.numbers import unmistakable

_DOUBTFUL = r"^\W*[0-9][0-9. ]*(?:,[0-9]+|\.[0-9]{3})\W*$"  # text like 0,5 or 1.234
_LONG_SPAN = re.compile(r"PT([0-9]+)H([0-9]+)M([0-9.]+)S")  # Calamine leaves those of ods as text.
_DAYS_ZERO = {1900: datetime(1899, 12, 31), 1904: datetime(1904, 1, 1)}


def typed_columns(sheet: Sheet, layout: Placement, guide: Guide) -> tuple[pl.DataFrame, Look]:
    """The rows under the header as a frame, and each column's commonest format."""
    above = layout.start - 1
    texts = {cell for cells in sheet.values for cell in cells[above:] if type(cell) is str}
    doubt = pl.Series(list(texts), dtype=pl.String).str.contains(_DOUBTFUL).any()
    careful = doubt or guide.new_rows or guide.settings.decimal == ","
    columns, formats = {}, {}
    for j, (cells, codes) in enumerate(zip(sheet.values, sheet.codes, strict=True)):
        cells, codes = cells[above:], codes[above:]
        kinds = _kinds(cells)
        if kinds or j in layout.names:
            name = layout.names.get(j, f"unnamed_{j + 1}")
            columns[name] = _column(cells, codes, kinds, careful)
            if kinds == {str} and columns[name].dtype == pl.String:
                formats[name] = TEXT
            elif any(codes):
                formats[name] = min(multimode(filter(None, codes)))
    return pl.DataFrame(columns), Look(formats, point_by_default=not doubt)


def _column(cells: list[Any], codes: list[str], kinds: set[type], careful: bool) -> pl.Series:
    """Numbers in several units become text that shows them."""
    if kinds <= {str} and not any(_LONG_SPAN.fullmatch(cell or "") for cell in cells[:100]):
        return pl.Series(cells, dtype=pl.String)
    if kinds <= {int, float}:
        if not _has_several_units(compress(codes, cells)):  # Zero fits any unit.
            numbers = pl.Series(cells, dtype=pl.Float64, strict=False)
            whole = ((numbers % 1 == 0) & (numbers.abs() < 2**63)).all()
            return numbers.cast(pl.Int64) if whole else numbers
    else:
        cells = list(map(_as_span, cells, codes))
        kinds = _kinds(cells)
        cells = [_widened(cell, kinds) for cell in cells]
        if len(_kinds(cells)) == 1:
            return pl.Series(cells)
    signed = _has_several_units(filter(None, codes))
    texts = [_text(cell, code, signed, careful) for cell, code in zip(cells, codes, strict=True)]
    return pl.Series(texts, dtype=pl.String)


def _kinds(cells: list[Any]) -> set[type]:
    return set(map(type, cells)) - {type(None)}


def _has_several_units(codes: Iterable[str]) -> bool:
    """Whether some cells are percents and others not, or there are two currencies."""
    styles = [number_format(code) for code in set(codes)]
    currencies = {style.unit for style in styles} - {""}
    return len({style.percent for style in styles}) > 1 or len(currencies) > 1


def _as_span(cell: Any, code: str) -> Any:
    """A day or more, under the format of a time of day, comes as a date in 1900 or 1904."""
    if isinstance(cell, str) and (parts := _LONG_SPAN.fullmatch(cell)):
        return timedelta(hours=int(parts[1]), minutes=int(parts[2]), seconds=float(parts[3]))
    if isinstance(cell, date) and cell.year in _DAYS_ZERO and re.match("h+:|m+:", code.lower()):
        return _widened(cell, {datetime}) - _DAYS_ZERO[cell.year]
    return cell


def _widened(cell: Any, kinds: set[type]) -> Any:
    """A date among moments is one too, and a time of day among spans."""
    if type(cell) is date and datetime in kinds:
        return datetime.combine(cell, time())
    if type(cell) is time and timedelta in kinds:
        return datetime.combine(date.min, cell) - datetime.min
    return cell


def _text(cell: Any, code: str, signed: bool, careful: bool) -> str | None:
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, timedelta):
        return clock_text(cell)
    if not isinstance(cell, int | float):
        return spelling(cell)
    style = number_format(code)
    number = float(Decimal(repr(cell)).scaleb(2 * style.percent))
    text = unmistakable(number) if careful else spelling(number)
    if style.percent:
        return f"{text}%"
    return f"{style.before}{text}{style.after}" if signed else text
