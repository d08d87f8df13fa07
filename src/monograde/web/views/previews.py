"""A first look at a table, before a spec says how it is ordered."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import polars as pl

from monograde.errors import TableError
from monograde.project.editions.decisions import is_decision_table, read_decisions
from monograde.tables import FileSettings, Look, Spec, TableFile, match_key, profile, read_with_look
from monograde.tables.cells import choice_error
from monograde.tables.files.extra_rows import row_texts
from monograde.tables.parts import FINAL
from monograde.web.views import Json
from monograde.web.views.columns import shown_text

FIRST_ROWS = 4
LAST_ROWS = 3  # where totals and notes stand
LONGEST_CELL = 200  # characters


def read_rows(path: Path, guide: Spec | FileSettings) -> tuple[pl.DataFrame, Look]:
    """Like `read_with_look`, but a decision table is rows too, with its outcomes as a column."""
    if not is_decision_table(path):
        return read_with_look(path, guide)
    edition, outcomes = read_decisions(path)
    return edition.table.with_columns([] if edition.parts else outcomes[FINAL]), edition.look


def rows_in(path: Path, spec: Spec) -> Path | pl.DataFrame:
    """The table in a file, for a spec from the form. That holds for a decision table too."""
    if is_decision_table(path) and read_decisions(path).edition.parts:
        raise TableError(
            f"{path.name} holds several tables, not one.",
            remedy="Drop it on the first screen, where you can audit it or start a project.",
        )
    return read_rows(path, spec)[0] if is_decision_table(path) else path


def preview(table: pl.DataFrame, settings: FileSettings, look: Look, title: str) -> Json:
    rows = range(len(table))
    shown = [
        {
            "number": row + 1,
            "cells": [shown_text(look, c.name, c[row], LONGEST_CELL) or "" for c in table],
        }
        for row in sorted({*rows[:FIRST_ROWS], *rows[-LAST_ROWS:]})
    ]
    return {
        "title": title,  # a name for a project of this table
        "rows": len(table),
        "columns": profile(table, settings, look),
        "shown": shown,
        "sheet": look.sheet,
        "sheets": look.sheets,
    }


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


def heading_question(path: Path, spec: Spec, file: Mapping[str, Any]) -> TableError | None:
    """Which of a file's other columns is the first one of the spec that it lacks, if it has any."""
    settings = FileSettings.from_dict({**spec.file.to_dict(), **file})
    names = next(
        TableFile(path, settings, wanted=list(spec.sources), new_rows=True).frames()
    ).columns
    needed, had = set(map(match_key, [*spec.sources, spec.id or ""])), set(map(match_key, names))
    lacking = next((name for name in spec.sources if match_key(name) not in had), None)
    others = [name for name in names if match_key(name) not in needed]
    if lacking is None or not others:
        return None
    others.sort(
        key=lambda name: -SequenceMatcher(None, match_key(name), match_key(lacking)).ratio()
    )
    choices = {name: {**dict(settings.headings or ()), lacking: name} for name in others}
    cause = f"{path.name} has no column “{lacking}”. If it is none of these, add it to the file."
    return choice_error(cause, "", "headings", choices, "")
