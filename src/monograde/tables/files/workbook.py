"""Read a sheet of an xlsx, xls or ods workbook. Cells keep their types and number formats."""

import struct
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import polars as pl

from monograde.errors import MonogradeError, TableError
from monograde.tables.cells import choice_error
from monograde.tables.files.header import HEAD_ROWS, Head, count_names, find_layout
from monograde.tables.files.markup import Corner, read_markup
from monograde.tables.files.sheet_columns import typed_columns
from monograde.tables.files.source import Batch, Guide, Source, rows_per_batch
from monograde.tables.files.strays import without_skipped
from monograde.tables.names import listed, match_key, quoted, spelling

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    SyntaxError,
    EOFError,
    RuntimeError,
    LookupError,
    AssertionError,
    ValueError,
)

Cells = list[list[Any]]  # by column, from A1; None for a blank or an error
Ranges = list[tuple[Corner, Corner]]


def open_workbook(path: Path, guide: Guide) -> Source:
    """Choose the sheet, find its header, and read it whole."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        markups = read_markup(path)
        merges = all(markup.merged is None for markup in markups.values())
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = tuple(name for name in book.sheet_names if name in markups)
            name, sheet = _choose_sheet(book, sheets, guide, path.name, merges)
    except MonogradeError:
        raise
    except (CalamineError, *_DAMAGE):
        cause = f"{path.name} is damaged, has a password, or is no xlsx, xls or ods workbook."
        raise TableError(cause, remedy="Save it again as xlsx or CSV.") from None
    markup, place = markups[name], f"{path.name}, sheet {quoted(name)}"
    merged = sheet.merged_cell_ranges if markup.merged is None else markup.merged
    columns = _columns(sheet)
    del sheet
    _fill_down(columns, merged)
    layout = find_layout(_head(zip(*columns, strict=True), guide), guide, place)
    headings = _fill_across(columns, [r for r in merged if r[0][0] >= layout.start - 1])
    above = layout.start - 1
    codes = markup.codes.filter(pl.col("row") >= above).with_columns(pl.col("row") - above)
    for cells in columns:
        del cells[:above]
    frame, look = typed_columns(dict(enumerate(columns)), layout.names, codes, guide)
    filled = pl.select(pl.any_horizontal(_filled(cells) for cells in frame)).to_series()
    table = Batch(frame.filter(filled), filled.arg_true() + layout.start)
    table = without_skipped(table, guide.settings.skip_rows)

    def batches() -> Iterator[Batch]:
        step = rows_per_batch(frame.width)
        for start in range(0, table.frame.height, step):
            yield Batch(table.frame.slice(start, step), table.lines.slice(start, step))

    return Source(
        batches=batches,
        count_rows=lambda _: table.frame.height,
        width=frame.width,
        place=f"{place}, row",
        headless=layout.header is None and not guide.settings.names,
        look=replace(look, sheet=name, sheets=sheets),
        headings=headings,
    )


def _choose_sheet(
    book: Any, names: tuple[str, ...], guide: Guide, place: str, merges: bool
) -> tuple[str, Any]:
    """The declared sheet, or the only one with the spec's columns, or the only one with rows."""
    declared = guide.settings.sheet
    named = [name for name in names if declared and match_key(name) == match_key(declared)]
    hidden = {s.name for s in book.sheets_metadata if "Hidden" in str(s.visible)}
    merits, chosen = {}, None
    for name in named if named and not guide.new_rows else names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
        head = _head(_rows(sheet), guide)
        found = max((count_names(row, guide.wanted) for row in head.values()), default=0)
        merits[name] = (min(len(head), 2), found, name in named, name not in hidden)
        chosen = sheet if merits[name] == max(merits.values()) else chosen
    best = [name for name in merits if merits[name] == max(merits.values())]
    rows, found, *_ = merits[best[-1]]
    if declared and not named and (len(best) > 1 or not 0 < found == len(guide.wanted)):
        cause, best = f"{place} has no sheet {quoted(declared)}, only {listed(names)}.", [*names]
    elif len(best) > 1 and rows:
        cause = f"{place} has several sheets that could be the table: {listed(best)}."
    else:
        return best[-1], chosen
    remedy = f"Under [file] in the spec, name one: sheet = {quoted(best[0])}."
    raise choice_error(cause, "", "sheet", {name: name for name in best}, remedy)


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """The rows from A1. Calamine begins at the first row, but at the first filled column."""
    if sheet.start is not None:
        margin = [None] * sheet.start[1]
        rows = sheet.iter_rows(empty_as_none=True)
        yield from (margin + row for row in rows) if margin else rows


def _columns(sheet: Any) -> Cells:
    columns: Cells = [[] for _ in range(sheet.end[1] + 1 if sheet.end else 0)]
    rows = _rows(sheet)
    while some := list(islice(rows, 1_000)):
        for column, cells in zip(columns, zip(*some, strict=True), strict=True):
            column += [None if cell == "" else cell for cell in cells] if "" in cells else cells
    return columns


def _head(rows: Iterable[Sequence[Any]], guide: Guide) -> Head:
    """A sheet's first rows as text."""
    count = HEAD_ROWS + (guide.settings.header_row or 0)
    texts = (
        ["" if cell is None else spelling(cell) for cell in row] for row in islice(rows, 10 * count)
    )
    return dict(islice(((n, row) for n, row in enumerate(texts, start=1) if any(row)), count))


def _fill_down(columns: Cells, merged: Ranges) -> None:
    """Give merged cells their first one's value, but for rows that only make another taller."""
    if not columns:
        return
    own = {
        i
        for (top, _), (bottom, _) in merged
        for i in range(top + 1, min(bottom + 1, len(columns[0])))
    }
    own = {i for i in own if any(cells[i] is not None for cells in columns)}
    for (top, left), (bottom, _) in merged:
        for i in (
            own.intersection(range(top + 1, min(bottom + 1, len(columns[0]))))
            if left < len(columns)
            else ()
        ):
            columns[left][i] = columns[left][top]


def _fill_across(columns: Cells, merged: Ranges) -> tuple[int, ...]:
    """Likewise along the rows. Return the numbers of those that are one merged cell: headings."""
    headings = []
    for (top, left), (bottom, right) in merged:
        for i in (
            range(top, min(bottom + 1, len(columns[0]))) if left < min(right, len(columns)) else ()
        ):
            if sum(cells[i] is not None for cells in columns) == 1 and columns[left][i] is not None:
                headings.append(i + 1)
            else:
                for cells in columns[left + 1 : right + 1]:
                    cells[i] = columns[left][i]
    return tuple(headings)


def _filled(cells: pl.Series) -> pl.Series:
    return (
        cells.str.contains(r"\S").fill_null(False)
        if cells.dtype == pl.String
        else cells.is_not_null()
    )
