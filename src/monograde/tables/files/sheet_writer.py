"""Write an xlsx workbook in which text stays text, and numbers and dates look as they came."""

import io
import math
import tempfile
from collections.abc import Callable, Iterable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from monograde.tables.files.sheet_values import sheet_values
from monograde.tables.frames import escaped, flattened
from monograde.tables.limits import check_limit
from monograde.tables.look import Look

Finish = Callable[[Any, Any], None]

# What a sheet can hold.
_SHEET_ROWS = 1_048_575
_SHEET_COLUMNS = 16_384
_CELL_CHARACTERS = 32_767
_EXACT_BELOW = 10**15
_FIRST_DAY = date(1900, 3, 1)

_REMEDY = "Write a .csv or .parquet file instead."


def write_sheet(
    frames: Iterable[pl.DataFrame], path: Path, look: Look, finish: Finish | None = None
) -> None:
    """Write the batches as one sheet, with a bold header that stays in view."""
    import xlsxwriter

    frame, packed = _whole(map(escaped, frames)), io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": folder})
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        style = cache(lambda code: book.add_format({"num_format": code or "General"}))
        sheet.freeze_panes(1, 0)
        for j, cells in enumerate(frame):
            shown = (look.text(cells.name, value) for value in cells.head(200))
            sheet.set_column(j, j, min(max(map(len, [cells.name, *shown])) + 2, 50))
            write_cell(sheet, 0, j, cells.name.strip(), bold)
        for i, row in enumerate(zip(*sheet_values(frame, look), strict=True), start=1):
            for j, (value, code) in enumerate(row):
                if value is not None:
                    write_cell(sheet, i, j, value, style(code))
        if finish:
            finish(book, sheet)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    path.write_bytes(packed.getbuffer())


def _whole(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    parts, rows = [], 0
    for frame in frames:
        check_limit(rows := rows + frame.height, _SHEET_ROWS, "rows for a workbook", _REMEDY)
        check_limit(frame.width, _SHEET_COLUMNS, "columns for a workbook", _REMEDY)
        parts.append(pl.DataFrame([c if c.dtype == pl.Duration else flattened(c) for c in frame]))
    whole = pl.concat(parts, how="vertical_relaxed")
    for cells in whole.select(pl.col(pl.String).str.len_chars().max()):
        what = f"characters in a cell of {cells.name!r} for a workbook"
        check_limit(cells.item() or 0, _CELL_CHARACTERS, what, _REMEDY)
    return whole.with_columns(pl.col(pl.Float32).cast(pl.String).cast(pl.Float64))


class _InFull(float):
    """XlsxWriter formats a number to 16 digits, which would change some floats."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).removesuffix(".0")


def write_cell(sheet: Any, i: int, j: int, value: Any, style: Any) -> None:
    """Write a value in its own type. What a sheet cannot hold exactly becomes text."""
    if isinstance(value, bool):
        sheet.write_boolean(i, j, value)
    elif isinstance(value, float) and math.isfinite(value):
        sheet.write_number(i, j, _InFull(value), style)
    elif isinstance(value, int | Decimal) and abs(int(value)) < _EXACT_BELOW:
        sheet.write_number(i, j, value, style)
    elif isinstance(value, timedelta):
        sheet.write_number(i, j, _InFull(value / timedelta(days=1)), style)
    elif isinstance(value, date | time) and _fits_a_cell(value):
        sheet.write_datetime(i, j, value, style)
    elif (text := str(value)).startswith("<r>") and text.endswith("</r>"):  # It is not markup.
        sheet.write_rich_string(i, j, text[0], style, text[1:])
    elif text and value == value:  # NaN is a blank.
        sheet.write_string(i, j, text, style)


def _fits_a_cell(moment: date | time) -> bool:
    day = moment.date() if isinstance(moment, datetime) else moment
    return getattr(moment, "tzinfo", None) is None and (isinstance(day, time) or day >= _FIRST_DAY)
