"""Reading a filled-in sheet: which column is which, and the text of each line."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import polars as pl

from monograde.errors import AmbiguousFileError, ProjectError
from monograde.project.editions.edition import Edition
from monograde.project.team.sheets import FIELDS, field_names
from monograde.project.team.tickets import parts_of
from monograde.tables import TableFile, cells_of, column_key, match_key
from monograde.tables.names import spelling
from monograde.tables.numbers import unmistakable

SUFFIXES = (".xlsx", ".xls", ".ods", ".csv", ".tsv")  # of the files in a folder that are read
GRADER = re.compile(  # what labelling tools and people call the column `by`
    "(grader|annotator|rater|reviewer|labell?er|assessor|evaluator|coder)([ _-]?(id|name))?"
    "|(graded|annotated|rated|reviewed|labell?ed|assessed|evaluated|coded)[ _-]?by"
)


@dataclass(frozen=True)
class Filled:
    """The lines of one file that have a grade or a number.

    `lines` has their number among the data rows, the text of each of `FIELDS`, and the parts of
    their tickets. `cells` has the same lines as they came, by the `column_key` of each.
    """

    path: Path
    revision: int  # when the sheet was written, which decides what its names mean
    lines: pl.DataFrame
    cells: pl.DataFrame
    blank: int

    def only(self, kept: pl.Series) -> "Filled":
        return replace(self, lines=self.lines.filter(kept), cells=self.cells.filter(kept))


def sheets_in(path: Path) -> list[Path]:
    """The file itself, or a folder's sheets, without a spreadsheet program's lock files."""
    if not path.is_dir():
        return [path]
    found = [
        file
        for file in sorted(path.iterdir())
        if file.suffix.lower() in SUFFIXES and not file.name.startswith((".", "~$"))
    ]
    if not found:
        raise ProjectError(f"The folder {path} holds no sheet.", remedy="Name a filled-in sheet.")
    return found


def read_sheet(path: Path, now: int, edition_at: Callable[[int], Edition]) -> Filled:
    """`now` is the project's revision, and `edition_at` gives the table and spec at any."""
    try:
        wanted = dict.fromkeys(["id", edition_at(now).spec.id or "id", "grade", "ticket"])
        sheet, _ = TableFile(path, wanted=list(wanted)).whole()
    except AmbiguousFileError as error:  # its own remedy is a spec, which a sheet does not have
        raise ProjectError(
            f"{path} can be read in several ways (its {error.setting} is unclear), so nothing was "
            "recorded.",
            remedy="Save the questions alone as a workbook, with the header in the first row.",
        ) from error
    key = column_key(sheet.columns)
    sheet = pl.DataFrame({key(cells.name): cells for cells in sheet})
    revision = min(_written_at(sheet) or now, now)
    names = _field_names(sheet.columns, edition_at(revision), path)
    lines = pl.DataFrame(
        {
            field: as_spelt(cells_of(sheet, names[field]), field in ("grade", "number"))
            for field in FIELDS
            if names.get(field) in sheet.columns
        }
    )
    missing = [pl.lit(None, pl.String).alias(f) for f in FIELDS if f not in lines.columns]
    lines = lines.with_columns(missing).with_row_index("line", 1)
    filled = lines["grade"].is_not_null() | lines["number"].is_not_null()
    lines = lines.filter(filled)
    lines = lines.hstack(parts_of(lines["ticket"]))
    return Filled(path, revision, lines, sheet.filter(filled), len(sheet) - len(lines))


def as_spelt(cells: pl.Series, numbers: bool = False) -> pl.Series:
    """The `spelling` of each cell, and null for a blank."""
    if cells.dtype != pl.String and not cells.dtype.is_integer():
        spell = unmistakable if numbers else spelling
        cells = pl.Series([None if c is None else spell(c) for c in cells], dtype=pl.String)
    return cells.cast(pl.String).str.strip_chars().replace("", None)


def _written_at(sheet: pl.DataFrame) -> int | None:
    for cells in sheet.select(pl.col(pl.String)):
        if cells.name.endswith("ticket"):
            for revision in parts_of(as_spelt(cells))["revision"].drop_nulls().head(1):
                return revision
    return None


def _field_names(columns: list[str], edition: Edition, path: Path) -> dict[str, str]:
    own = {match_key(name) for name in edition.table.columns}
    names = field_names(edition)
    if names["ticket"] not in columns:  # it was made by hand
        if {"source", "predicted"} <= set(columns):
            raise ProjectError(
                f"{path} is an export, so its estimates would be taken for answers.",
                remedy="Fill in a sheet from `monograde next --out`, or give a file with only the "
                "columns id and grade.",
                setting="source",
            )
        names |= {f: f for f in ("id", "grade", "by", "note") if names[f] not in columns}
        if names["by"] not in columns:
            names["by"] = _grader_column([c for c in columns if c not in own], path) or names["by"]
    if edition.spec.id is not None and (id := column_key(columns)(edition.spec.id)) in columns:
        names["id"] = id
    if edition.spec.number is None:
        del names["number"]
    for field in ("id", "number" if names.get("number") in columns else "grade"):
        if names[field] not in columns:
            raise ProjectError(
                f"{path} has no column {names[field]!r}, so nothing was recorded.",
                remedy="A sheet needs the columns id and grade; `monograde next --out` writes one.",
                setting="source",
            )
    return names


def _grader_column(columns: list[str], path: Path) -> str | None:
    found = ["grader"] if "grader" in columns else list(filter(GRADER.fullmatch, columns))
    if len(found) > 1:
        raise ProjectError(
            f"In {path}, the columns {' and '.join(map(repr, found))} could each name the grader, "
            "so nothing was recorded.",
            remedy='Give the right one the heading "by".',
        )
    return found[0] if found else None
