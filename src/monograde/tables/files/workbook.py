"""Read a sheet of an xlsx workbook. Cells keep their types."""

import logging
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

import polars as pl

from monograde.errors import AmbiguousFileError, TableError
from monograde.tables.files.header import (
    HEAD_ROWS,
    Head,
    count_names,
    filled_rows,
    find_layout,
)
from monograde.tables.files.source import Batch, Guide, Source, rows_per_batch
from monograde.tables.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_limit, check_size
from monograde.tables.look import Look
from monograde.tables.names import listed, match_key, quoted
from monograde.tables.numbers import TWO_WAYS

_FILLED_CELL = r"""\sr=["'][A-Z]{1,3}[0-9]{1,9}["'](?:[^<>]*[^/<>])?>"""
_DAY_ZERO = date(1899, 12, 31)  # the date that the reader gives a time of day

# They warn of every blank column and chart sheet, which would otherwise reach the terminal.
for _library in ("fastexcel", "calamine"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


def open_workbook(path: Path, guide: Guide) -> Source:
    """Choose the sheet, find its header, and read it whole."""
    import fastexcel

    try:
        _check_unpacked_size(path)
        book = fastexcel.read_excel(path.read_bytes())
        sheet, head = _choose_sheet(book, guide, path.name)
        place = f"{path.name}, sheet {quoted(sheet)}"
        layout = find_layout(head, guide, place)
        cells = _read_cells(book, sheet, layout.start - 1)
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise TableError(
            f"{path.name} is not an xlsx workbook, or is damaged. Save it again as xlsx or CSV."
        ) from None
    columns = [
        column.alias(layout.names.get(j, f"unnamed_{j + 1}"))
        for j, column in enumerate(cells)
        if j in layout.names or column.null_count() < len(column)
    ]
    frame = pl.DataFrame(columns)
    filled = filled_rows(frame) if frame.height else pl.Series(dtype=pl.Boolean)
    frame, lines = frame.filter(filled), filled.arg_true() + layout.start

    def batches() -> Iterator[Batch]:
        step = rows_per_batch(frame.width)
        for start in range(0, frame.height, step):
            yield Batch(frame.slice(start, step), lines.slice(start, step))

    headless = layout.header is None and not guide.settings.names
    return Source(
        batches=batches,
        count_rows=lambda _: frame.height,
        width=frame.width,
        place=f"{place}, row",
        point_by_default=False,
        headless=headless,
        look=Look(sheet=sheet, sheets=tuple(book.sheet_names)),
    )


def _load(book: Any, sheet: str, **options: Any) -> Any:
    return book.load_sheet(sheet, header_row=None, **options)


def _choose_sheet(book: Any, guide: Guide, place: str) -> tuple[str, Head]:
    """The declared sheet, or the only one with the spec's columns, or the only one with rows."""
    declared, names = guide.settings.sheet, book.sheet_names
    if declared is not None and not (guide.new_rows and len(names) == 1):
        matches = [name for name in names if match_key(name) == match_key(declared)]
        if not matches:
            raise AmbiguousFileError(
                f"{place} has no sheet {quoted(declared)}. Under [file] in the spec, set `sheet` "
                f"to one of {listed(names)}.",
                "sheet",
                names,
            )
        return matches[0], _head(book, matches[0], guide)[0]
    heads, merits = {}, {}
    for name in names:
        heads[name], visible = _head(book, name, guide)
        found = max((count_names(row, guide.wanted) for row in heads[name].values()), default=0)
        merits[name] = (min(len(heads[name]), 2), found, visible)
    best = [name for name in names if merits[name] == max(merits.values())]
    if len(best) > 1 and heads[best[0]]:
        raise AmbiguousFileError(
            f"{place} has several sheets that could be the table: {listed(best)}. Under [file] in "
            f"the spec, name one: sheet = {quoted(best[0])}.",
            "sheet",
            best,
        )
    return best[0], heads[best[0]]


def _head(book: Any, name: str, guide: Guide) -> tuple[Head, bool]:
    """A sheet's first rows as text, and whether the sheet is visible."""
    count = HEAD_ROWS + (guide.settings.header_row or 0)
    sheet = _load(book, name, skip_rows=0, n_rows=10 * count, dtypes="string")
    rows = enumerate(sheet.to_polars().fill_null("").iter_rows(), start=1)
    filled = [(number, list(row)) for number, row in rows if any(cell.strip() for cell in row)]
    return dict(filled[:count]), sheet.visible == "visible"


def _read_cells(book: Any, sheet: str, skip: int) -> list[pl.Series]:
    """Each column in its own type, or as text if its cells differ in type.

    Left to itself, fastexcel blanks words such as "None" among numbers, and rounds numbers among
    words to nine decimals. Reading the sheet as text, or as floats, shows what was lost. The
    number 1.234 among words becomes "1.2340", which cannot be taken for over a thousand.
    """

    @cache
    def read(dtypes: str | None) -> pl.DataFrame:
        return _load(
            book, sheet, skip_rows=skip, schema_sample_rows=None, dtypes=dtypes
        ).to_polars()

    columns = []
    for j, cells in enumerate(map(_narrowed, read(None))):
        if cells.dtype == pl.String and cells.null_count() < len(cells):
            rounded = cells.cast(pl.Float64, strict=False)
            if rounded.null_count() < len(cells):
                exact = read("float")[:, j]
                lost = (exact != rounded).fill_null(False)
                cells = exact.cast(pl.String).zip_with(lost, cells)
                if (two_ways := cells.str.contains(TWO_WAYS)).any():
                    stored = read("boolean")[:, j].is_not_null()  # as a number, and not as text
                    cells = (cells + "0").zip_with(two_ways & stored, cells)
        elif cells.has_nulls() and read("string")[:, j].null_count() < cells.null_count():
            text = cells.cast(pl.String).str.strip_suffix(".0")
            cells = text.fill_null(read("string")[:, j])
        columns.append(cells)
    return columns


def _narrowed(cells: pl.Series) -> pl.Series:
    """A workbook stores whole numbers as floats, and dates and times of day as moments."""
    if cells.dtype == pl.Float64 and ((cells % 1 == 0) & (cells.abs() < 2**63)).all():
        return cells.cast(pl.Int64)
    if cells.dtype == pl.Datetime and (cells.dt.date() == _DAY_ZERO).all():
        return cells.dt.time()
    if cells.dtype == pl.Datetime and (cells.dt.truncate("1d") == cells).all():
        return cells.dt.date()
    return cells.cast(pl.String) if cells.dtype == pl.Null else cells


def _check_unpacked_size(path: Path) -> None:
    """Refuse a workbook that would fill the memory: a sheet is held as a full rectangle."""
    with zipfile.ZipFile(path) as archive:
        parts = archive.infolist()
        size = sum(part.file_size for part in parts)
        what = f"bytes in {path.name} once it is unpacked"
        check_limit(size, MAX_WORKBOOK_BYTES, what, "Save the table as CSV or Parquet.")
        for part in parts:
            rows = columns = 0
            with archive.open(part) as file:
                while block := file.read(4_000_000):
                    last_row, last_column = _furthest_cell(block + file.readline(200))
                    rows, columns = max(rows, last_row), max(columns, last_column)
                    check_size(0, columns, path.name)
                    what = f"cells in a sheet of {path.name}, from A1 to the furthest"
                    remedy = "Clear stray cells, or save the table as CSV or Parquet."
                    check_limit(rows * columns, MAX_SHEET_CELLS, what, remedy)


def _furthest_cell(xml: bytes) -> tuple[int, int]:
    """The last row and the last column that hold anything in a piece of a sheet."""
    tags = pl.Series([xml.decode("latin-1")]).str.extract_all(_FILLED_CELL).explode().drop_nulls()
    if tags.is_empty():
        return 0, 0
    places = tags.str.slice(4).str.replace("[\"'].*", "")
    letters = max(places.str.strip_chars_end("0123456789").unique(), key=lambda s: (len(s), s))
    rows = places.str.strip_chars_start("ABCDEFGHIJKLMNOPQRSTUVWXYZ").cast(pl.Int64, strict=False)
    column = sum((ord(letter) - 64) * 26**power for power, letter in enumerate(letters[::-1]))
    return rows.to_frame().max().item() or 0, column
