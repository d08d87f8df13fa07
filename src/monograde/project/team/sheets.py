"""Writing a sheet of questions, to be filled in away from the project."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from monograde.handover.export import free_names
from monograde.project.editions.edition import Edition
from monograde.project.log.casebook import Casebook
from monograde.project.team.tickets import tickets
from monograde.tables import find_column, write_table

FIELDS = ("id", "grade", "number", "by", "note", "raised_by", "capped_by", "ticket")

_LONGEST_LIST = 255  # characters, for a drop-down whose choices are not cells
_HINTS = {
    "grade": "Choose a grade. If unsure, type a range, as LOW..HIGH, or leave it empty.",
    "raised_by": "Optional: the columns whose values alone make the case at least this grade, "
    "whatever the others hold. Put commas between several.",
    "capped_by": "Optional: the columns whose values alone make the case at most this grade, "
    "whatever the others hold. Put commas between several.",
}


def write_sheet(
    book: Casebook, ids: Sequence[str], path: Path, by: str | None, validate: bool
) -> None:
    """Write these cases as the table showed them, with the columns to fill in."""
    edition = book.edition
    rows = [row for row in edition.rows(ids) if row is not None]
    sheet = edition.table[rows]
    if path.suffix.lower() in (".csv", ".tsv"):
        sheet = _as_seen(sheet, edition)
    names = free_names(FIELDS, sheet.columns)
    if edition.spec.id is None:
        sheet = sheet.insert_column(0, edition.ids.gather(rows).alias(names["id"]))
    fields = [field for field in FIELDS[1:] if field != "number" or edition.spec.number]
    sheet = sheet.with_columns(
        *(pl.lit(by if f == "by" else None, pl.String).alias(names[f]) for f in fields[:-1]),
        pl.Series(
            names["ticket"], tickets(edition, book.history.revision, rows, validate), pl.String
        ),
    )
    columns_at = {field: sheet.get_column_index(names[field]) for field in fields}
    write_table(sheet, path, edition.look, finish=partial(_guide, edition, columns_at, len(sheet)))


def _as_seen(sheet: pl.DataFrame, edition: Edition) -> pl.DataFrame:
    """A text file has no formats, so a workbook's 0.92 is written as the 92% that it showed."""
    look, id = edition.look, edition.spec.id and find_column(sheet, edition.spec.id)
    return sheet.with_columns(
        pl.Series(cells.name, [look.text(cells.name, cell) or None for cell in cells], pl.String)
        for cells in sheet
        if look.format(cells.name) and cells.name != id
    )


def _guide(
    edition: Edition, columns_at: Mapping[str, int], lines: int, workbook: Any, sheet: Any
) -> None:
    """Give a workbook's columns to fill in a tint, a hint and a drop-down."""
    grades, columns = list(edition.spec.grades), list(edition.spec.columns)
    # As text, or a spreadsheet would make a date of the grade "1-2", and run a note that has "=".
    as_text = workbook.add_format({"num_format": "@"})
    tint = workbook.add_format({"bg_color": "#FFF6D6", "border": 1, "border_color": "#D9D9D9"})
    widths = {"grade": max(map(len, grades)) + 4, "note": 30}
    for number, (field, hint) in enumerate(_HINTS.items()):
        source = _choices(workbook, number, grades if field == "grade" else columns)
        rule = {"validate": "list", "source": source, "input_message": hint, "show_error": False}
        sheet.data_validation(1, columns_at[field], lines, columns_at[field], rule)
    for field in ("grade", "note", "raised_by", "capped_by"):
        width = min(max(widths.get(field, 20), 18), 50)
        sheet.set_column(columns_at[field], columns_at[field], width, as_text)
    always = {"type": "formula", "criteria": "=TRUE", "format": tint}
    last = columns_at.get("number", columns_at["grade"])
    sheet.conditional_format(1, columns_at["grade"], lines, last, always)


def _choices(workbook: Any, column: int, names: list[str]) -> list[str] | str:
    """The names themselves, or where a list cannot hold them, their cells in a hidden sheet."""
    from xlsxwriter.utility import xl_range_abs

    plain = all(name[0].isalpha() and not set(name) & set(',;"') for name in names)
    if plain and len(",".join(names)) <= _LONGEST_LIST:
        return names
    hidden = workbook.add_worksheet(f"choices{column}")
    hidden.hide()
    for row, name in enumerate(names):
        hidden.write_string(row, 0, name)
    return f"={hidden.name}!{xl_range_abs(0, 0, len(names) - 1, 0)}"
