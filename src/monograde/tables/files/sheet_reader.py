"""Read a sheet of an xlsx, xls or ods workbook. Cells keep their types and number formats."""

import struct
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

import polars as pl

from monograde.errors import MonogradeError, TableError
from monograde.tables.cells import choice_error
from monograde.tables.files.extra_rows import skipped
from monograde.tables.files.header import Head, count_names, find_layout
from monograde.tables.files.markup import read_markup
from monograde.tables.files.matrix import find_matrix
from monograde.tables.files.sheet import Sheet, rows_of
from monograde.tables.files.source import Batch, Guide, Source
from monograde.tables.frames import escaped
from monograde.tables.names import listed, match_key, quoted, spelling

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    SyntaxError,
    ExpatError,
    EOFError,
    RuntimeError,
    LookupError,
    AssertionError,
    ValueError,
)


def open_workbook(path: Path, guide: Guide) -> Source:
    """Choose the sheet, find its header, and read it whole."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        markups = read_markup(path)
        merges = not any(markup.is_ods for markup in markups.values())
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = tuple(name for name in book.sheet_names if name in markups)
            name, chosen = _choose_sheet(book, sheets, guide, path.name, merges)
    except MonogradeError:
        raise
    except (CalamineError, *_DAMAGE):
        cause = f"{path.name} is damaged, has a password, or is no xlsx, xls or ods workbook."
        raise TableError(cause, remedy="Save it again as xlsx or CSV.") from None
    place, sheet = f"{path.name}, sheet {quoted(name)}", Sheet(chosen, markups[name])
    del chosen, markups
    sheet.fill_down()
    head = _head(zip(*sheet.values, strict=True), guide)
    if matrix := find_matrix(head, guide, f"{place}, row"):
        return matrix
    layout = find_layout(head, guide, place)
    headings = sheet.fill_across(layout.start - 1)
    frame, look = sheet.typed_columns(layout, guide)
    table = Batch(frame, pl.int_range(layout.start, layout.start + frame.height, eager=True))
    table = table[~skipped(frame, guide.settings.skip_rows)]
    used = [*guide.wanted, *filter(None, [guide.id, guide.known])]
    for j, column in layout.names.items():
        lines = table.lines.filter(table.lines.is_in(sheet.uncalculated.get(j, [])))
        if len(lines) and count_names([column], used):
            raise TableError(
                "the formula has never been calculated, so the file does not hold its result.",
                place=f"{place}, row {lines[0]}, column {quoted(column)}",
                remedy="Open the workbook in a spreadsheet program, recalculate all, and save it.",
            )
    table = table[pl.select(pl.any_horizontal(map(_filled, escaped(table.frame)))).to_series()]
    look, headless = replace(look, sheet=name, sheets=sheets), layout.header is None
    return Source(lambda: iter([table]), frame.width, f"{place}, row", look, headless, headings)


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
        head = _head(rows_of(sheet), guide)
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


def _head(rows: Iterable[Sequence[Any]], guide: Guide) -> Head:
    """A sheet's first rows as text."""
    head: Head = {}
    for number, row in enumerate(islice(rows, 10 * guide.head_rows), start=1):
        if any(texts := ["" if cell is None else spelling(cell) for cell in row]):
            head[number] = texts
        if len(head) == guide.head_rows:
            break
    return head


def _filled(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.String:
        return cells.str.contains(r"\S").fill_null(False)
    return cells.is_not_null()
