"""A first look at a table, before a spec says how it is ordered."""

import re
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from monograde.errors import TableError
from monograde.project.editions.inputs import is_decision_table, read_decisions
from monograde.tables import FileSettings, Look, Profile, Spec, profile, read_with_look
from monograde.tables.files.extra_rows import row_texts

FIRST_ROWS = 4
LAST_ROWS = 3  # where totals and notes stand
LONGEST_CELL = 200  # characters


@dataclass(frozen=True)
class PreviewRow:
    number: int  # from 1
    cells: list[str]  # as the user saw them


@dataclass(frozen=True)
class Preview:
    title: str  # a name for a project of this table
    rows: int
    columns: list[Profile]
    shown: list[PreviewRow]
    sheet: str | None  # the one that was read
    sheets: tuple[str, ...]


@dataclass(frozen=True)
class BroughtSpec:
    """What an SSVC decision table says of itself."""

    rows: int
    spec: Spec
    known: str  # the column in which `read_rows` puts its outcomes


def read_rows(
    path: Path, guide: Spec | FileSettings, known: str | None = None
) -> tuple[pl.DataFrame, Look]:
    """Like `read_with_look`, but a decision table is rows too, with its outcomes as a column."""
    if not is_decision_table(path):
        return read_with_look(path, guide, known)
    edition, outcomes = read_decisions(path, None, None)
    return edition.table.with_columns(outcomes), edition.look


def brought_spec(path: Path) -> BroughtSpec | None:
    """None for any file but a decision table."""
    if not is_decision_table(path):
        return None
    edition, outcomes = read_decisions(path, None, None)
    return BroughtSpec(len(edition.table), edition.spec, outcomes.name)


def preview_file(path: Path, settings: FileSettings) -> Preview:
    table, look = read_rows(path, settings)
    return preview(table, settings, look, title_of(path))


def preview(table: pl.DataFrame, settings: FileSettings, look: Look, title: str) -> Preview:
    rows = range(len(table))
    shown = [
        PreviewRow(row + 1, [cell_text(table, look, name, row) for name in table.columns])
        for row in sorted({*rows[:FIRST_ROWS], *rows[-LAST_ROWS:]})
    ]
    columns = profile(table, settings, look)
    return Preview(title, len(table), columns, shown, look.sheet, look.sheets)


def cell_text(table: pl.DataFrame, look: Look, name: str, row: int) -> str:
    cell = table[name][row]
    text = look.text(name, cell.to_list() if isinstance(cell, pl.Series) else cell)
    return text if len(text) <= LONGEST_CELL else f"{text[:LONGEST_CELL]}…"


def title_of(path: Path) -> str:
    """A project's name, from that of its table's file.

    >>> title_of(Path("loans_2024.csv.gz"))
    'loans 2024'
    """
    stem = re.sub(r"(\.[A-Za-z]{1,7})?(\.gz)?$", "", path.name)
    return " ".join(stem.replace("_", " ").split()) or "Table"


def skipping(path: Path, settings: FileSettings, number: int) -> list[str]:
    """The `skip_rows` that also leaves out the row with this number in the preview."""
    table, _ = read_rows(path, settings)
    if not 1 <= number <= len(table) or len(table) == 1:
        raise TableError(f"Row {number} cannot be left out: the table has {len(table):,}.")
    return [*(settings.skip_rows or ()), *row_texts(table, [number - 1])]
