"""From a sheet's cells to columns: each in its own type, or as text if its cells differ in kind."""

import re
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import polars as pl

from monograde.tables.files.source import Guide
from monograde.tables.formats import TEXT, clock_text, number_format
from monograde.tables.look import Look
from monograde.tables.names import spelling
from monograde.tables.numbers import unmistakable

_DOUBTFUL = r"^\W*[0-9][0-9. ]*(?:,[0-9]+|\.[0-9]{3})\W*$"  # text like 0,5 or 1.234
_LONG_SPAN = re.compile(r"PT([0-9]+)H([0-9]+)M([0-9.]+)S")  # Calamine leaves those of ods as text.
_DAYS_ZERO = {1900: datetime(1899, 12, 31), 1904: datetime(1904, 1, 1)}


def typed_columns(
    columns: Mapping[int, list[Any]], names: Mapping[int, str], codes: pl.DataFrame, guide: Guide
) -> tuple[pl.DataFrame, Look]:
    """The frame and its formats. `codes` has the `row`, `column` and `code` of formatted cells."""
    kinds_of = {j: set(map(type, cells)) - {type(None)} for j, cells in columns.items()}
    texts = ([c for c in columns[j] if type(c) is str] for j in columns if str in kinds_of[j])
    doubt = any(pl.Series(cells).str.contains(_DOUBTFUL).any() for cells in texts)
    careful = doubt or guide.new_rows or guide.settings.decimal == ","
    by_column = codes.partition_by("column", as_dict=True)
    frame, formats = {}, {}
    for j, cells in columns.items():
        if j in names or kinds_of[j]:
            name, own = names.get(j, f"unnamed_{j + 1}"), by_column.get((j,), codes.clear())
            frame[name], formats[name] = _column(cells, kinds_of[j], own, careful)
    formats = {name: code for name, code in formats.items() if code}
    return pl.DataFrame(frame), Look(formats, point_by_default=not doubt)


def _column(
    cells: list[Any], kinds: set[type], codes: pl.DataFrame, careful: bool
) -> tuple[pl.Series, str]:
    """A column and its commonest format. Numbers in several units become text that shows them."""
    if kinds <= {str} and not any(_LONG_SPAN.fullmatch(cell or "") for cell in cells[:100]):
        return pl.Series(cells, dtype=pl.String), TEXT if kinds else ""
    formats = pl.Series(dtype=pl.String).extend_constant(None, len(cells))
    codes = codes.filter(pl.col("row") < len(cells), ~pl.col("code").is_in(["General", TEXT]))
    formats = formats.scatter(codes["row"], codes["code"]) if len(codes) else formats
    code: str = min(codes["code"].mode(), default="")
    if kinds <= {int, float}:
        numbers = pl.Series(cells, dtype=pl.Float64, strict=False)
        if not _has_several_units(formats.filter(numbers != 0)):
            whole = ((numbers % 1 == 0) & (numbers.abs() < 2**63)).all()
            return numbers.cast(pl.Int64) if whole else numbers, code
    elif len(kinds) > 1 or kinds & {str, datetime}:
        cells = [_as_span(cell, own or "") for cell, own in zip(cells, formats, strict=True)]
        kinds = set(map(type, cells)) - {type(None)}
        cells = [_widened(cell, kinds) for cell in cells]
        kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) == 1 and not kinds <= {int, float}:
        return pl.Series(cells), code
    signed = _has_several_units(formats.drop_nulls())
    texts = [
        _text(cell, own or "", signed, careful) for cell, own in zip(cells, formats, strict=True)
    ]
    return pl.Series(texts, dtype=pl.String), code


def _has_several_units(formats: pl.Series) -> bool:
    """Whether some cells are percents and others not, or there are two currencies."""
    styles = [number_format(code or "") for code in formats.unique()]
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
    return text + ("%" if style.percent else style.unit if signed else "")
