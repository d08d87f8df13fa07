"""Write an xlsx workbook in which text stays text and numbers are numbers."""

import io
import math
import tempfile
from collections.abc import Iterable
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import polars as pl

from monograde.tables.cells import Readings, without_blanks
from monograde.tables.frames import flattened
from monograde.tables.limits import check_limit
from monograde.tables.look import Look
from monograde.tables.numbers import read_numbers

# What a sheet can hold.
_SHEET_ROWS = 1_048_575
_SHEET_COLUMNS = 16_384
_CELL_CHARACTERS = 32_767
_EXACT_BELOW = 10**15
_FIRST_DAY = date(1900, 3, 1)

_REMEDY = "Write a .csv or .parquet file instead."
_NUMBER = r"^-?(?:0|[1-9][0-9]{0,14})(?:[.,][0-9]+)*(?:[eE][+-][0-9]{2})?$"
_TIME_FORMATS = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}


def write_sheet(frames: Iterable[pl.DataFrame], path: Path, look: Look) -> None:
    """Write the batches as one sheet, with a bold header that stays in view."""
    import xlsxwriter

    frame = _whole(frames)
    numbers = _numbers_in_text(frame)
    packed = io.BytesIO()
    with tempfile.TemporaryDirectory() as folder:
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": folder})
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        styles = {kind: book.add_format({"num_format": f}) for kind, f in _TIME_FORMATS.items()}
        styles[str] = book.add_format()
        sheet.freeze_panes(1, 0)
        for j, cells in enumerate(frame):
            longest = max(map(len, [cells.name, *map(str, cells.head(200))]))
            sheet.set_column(
                j,
                j,
                min(longest + 2, 50),
                book.add_format({"num_format": look.formats.get(cells.name, "General")}),
            )
            _write_text(sheet, 0, j, cells.name, bold)
        rows = zip(frame.iter_rows(), numbers.iter_rows(), strict=True)
        for i, (values, figures) in enumerate(rows, start=1):
            for j, (value, figure) in enumerate(zip(values, figures, strict=True)):
                if value is not None:
                    _write_cell(sheet, i, j, value if figure is None else figure, styles)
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
        parts.append(pl.DataFrame([flattened(cells) for cells in frame]))
    whole = pl.concat(parts, how="vertical_relaxed")
    for cells in whole.select(pl.col(pl.String).str.len_chars().max()):
        what = f"characters in a cell of {cells.name!r} for a workbook"
        check_limit(cells.item() or 0, _CELL_CHARACTERS, what, _REMEDY)
    return whole.with_columns(pl.col(pl.Float32).cast(pl.String).cast(pl.Float64))


def _numbers_in_text(frame: pl.DataFrame) -> pl.DataFrame:
    """The numbers in each column of text that holds nothing else; null elsewhere.

    A column stays text if a number would lose something: a leading zero, the digits of a long
    integer, the difference between 1.1 and 1.10, or a choice between two readings.
    """
    found: dict[str, Readings] = {}
    for cells in frame.select(pl.col(pl.String)):
        text = without_blanks(cells)
        if text.str.contains(_NUMBER).all():
            readings = read_numbers(text)
            versions = text.str.replace(r"[.,]0+$", "").n_unique() > readings.first.n_unique()
            if readings.first.null_count() == text.null_count() and not versions:
                found[cells.name] = readings
    shown = frozenset().union(*(readings.shown for readings in found.values()))
    numbers = {name: pl.Series([None]).clear(frame.height) for name in frame.columns}
    for name, readings in found.items():
        marks = readings.shown or shown
        if readings.first_ambiguous() is None or len(marks) == 1:
            numbers[name] = readings.second if marks == {","} else readings.first
    return pl.DataFrame(numbers)


class _InFull(float):
    """XlsxWriter formats a number to 16 digits, which would change some floats."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).removesuffix(".0")


def _write_cell(sheet: Any, i: int, j: int, value: Any, styles: dict[type, Any]) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(i, j, value)
    elif isinstance(value, float) and math.isfinite(value):
        sheet.write_number(i, j, _InFull(value))
    elif isinstance(value, int | Decimal) and abs(int(value)) < _EXACT_BELOW:
        sheet.write_number(i, j, value)
    elif isinstance(value, date | time) and _fits_a_cell(value):
        sheet.write_datetime(i, j, value, styles[type(value)])
    elif value == value:  # NaN is a blank.
        _write_text(sheet, i, j, str(value), styles[str])


def _fits_a_cell(moment: date | time) -> bool:
    day = moment.date() if isinstance(moment, datetime) else moment
    return getattr(moment, "tzinfo", None) is None and (isinstance(day, time) or day >= _FIRST_DAY)


def _write_text(sheet: Any, i: int, j: int, text: str, style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for markup.
        sheet.write_rich_string(i, j, text[0], style, text[1:])
    elif text:
        sheet.write_string(i, j, text, style)
