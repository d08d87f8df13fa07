"""Writing a sheet of questions, to be filled in away from the project."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl

from monograde.handover.export import free_names
from monograde.project.editions.edition import Edition
from monograde.project.log.casebook import Casebook
from monograde.project.log.questions import Asked
from monograde.project.team.tickets import tickets
from monograde.tables import Spec, find_column, match_key, write_table

FIELDS = ("id", "grade", "number", "by", "note", "raised_by", "capped_by", "ticket")
QUESTION = "question"  # on a sheet of parts' cases, and only to be read

_LONGEST_LIST = 255  # characters, for a drop-down whose choices are not cells
_HINTS = {
    "grade": "Choose a grade. If unsure, type a range, as LOW..HIGH, or leave it empty.",
    "raised_by": "Optional: the columns whose values alone make the case at least this grade, "
    "whatever the others hold. Put commas between several.",
    "capped_by": "Optional: the columns whose values alone make the case at most this grade, "
    "whatever the others hold. Put commas between several.",
}


def field_names(edition: Edition) -> dict[str, str]:
    """The heading of each of `FIELDS` on the sheets of a whole edition and of its parts."""
    return free_names([*FIELDS, QUESTION], [*edition.table.columns, *edition.spec.parts])


def write_sheet(
    book: Casebook, cases: Sequence[Asked], path: Path, by: str | None, validate: bool
) -> None:
    """Write these cases as the table showed them, with the columns to fill in.

    The cases of one part stand together, and are blank in the inputs of any others.
    """
    whole, names = book.whole.edition, field_names(book.whole.edition)
    fields = [field for field in FIELDS[1:] if field != "number" or whole.spec.number]
    if match_key(whole.spec.id) == "id":
        names["id"] = "id"
    blocks, shown, to_fill = [], [], []
    for own in book.whole.books:
        if rows := [row for each, row in cases if each is own and isinstance(row, int)]:
            edition = own.edition
            blocks.append((edition.spec, len(rows)))
            shown.append(_shown(edition, rows, names["id"], path))
            said = {names[QUESTION]: _in_words(edition, rows)} if own.part is not None else {}
            said |= {names[f]: [by if f == "by" else None] * len(rows) for f in fields}
            said[names["ticket"]] = list(tickets(edition, book.history.revision, rows, validate))
            to_fill.append(pl.DataFrame(said, dict.fromkeys(said, pl.String)))
    sheet = pl.concat(shown, how="diagonal_relaxed").hstack(pl.concat(to_fill))
    columns_at = {field: sheet.get_column_index(names[field]) for field in fields}
    write_table(sheet, path, whole.look, finish=partial(_guide, blocks, columns_at))


def _shown(edition: Edition, rows: list[int], id: str, path: Path) -> pl.DataFrame:
    sheet = edition.table[rows]
    if path.suffix.lower() in (".csv", ".tsv"):
        sheet = _as_seen(sheet, edition)
    for name, free in free_names(edition.spec.formulas.texts, sheet.columns).items():
        texts = [edition.look.text(name, value) or None for value in edition.plain[name][rows]]
        sheet = sheet.with_columns(pl.Series(free, texts, pl.String))
    return sheet if edition.spec.id else sheet.insert_column(0, edition.ids.gather(rows).alias(id))


def _in_words(edition: Edition, rows: list[int]) -> list[str | None]:
    """Cases of a part: "years 3, job fixed. Is stability weak, fair or strong?"."""
    *lower, highest = edition.spec.grades
    asked = f"Is {edition.part or 'the final grade'} {', '.join(lower)} or {highest}?"
    return [
        ", ".join(f"{n} {edition.look.text(n, v) or 'blank'}" for n, v in case.items())
        + f". {asked}"
        for case in edition.plain[rows].iter_rows(named=True)
    ]


def _as_seen(sheet: pl.DataFrame, edition: Edition) -> pl.DataFrame:
    """A text file has no formats, so a workbook's 0.92 is written as the 92% that it showed."""
    look, id = edition.look, edition.spec.id and find_column(sheet, edition.spec.id)
    return sheet.with_columns(
        pl.Series(cells.name, [look.text(cells.name, cell) or None for cell in cells], pl.String)
        for cells in sheet
        if look.format(cells.name) and cells.name != id
    )


def _guide(
    blocks: list[tuple[Spec, int]], columns_at: Mapping[str, int], workbook: Any, sheet: Any
) -> None:
    """Give a workbook's columns to fill in a tint, a hint and a drop-down. Each of the `blocks` is
    so many lines under one spec."""
    # As text, or a spreadsheet would make a date of the grade "1-2", and run a note that has "=".
    as_text = workbook.add_format({"num_format": "@"})
    tint = workbook.add_format({"bg_color": "#FFF6D6", "border": 1, "border_color": "#D9D9D9"})
    widths = {"grade": max(len(g) for spec, _ in blocks for g in spec.grades) + 4, "note": 30}
    lines, numbers = 0, count()
    for spec, size in blocks:
        first, lines = lines + 1, lines + size
        for field, hint in _HINTS.items():
            names = list(spec.grades if field == "grade" else spec.columns)
            rule = {"validate": "list", "input_message": hint, "show_error": False}
            rule["source"] = _choices(workbook, next(numbers), names)
            sheet.data_validation(first, columns_at[field], lines, columns_at[field], rule)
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
