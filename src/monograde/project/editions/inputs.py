"""A table or a spec, as a file or in memory."""

import os
from pathlib import Path
from typing import Any

import polars as pl

from monograde.errors import SpecError, TableError
from monograde.project.editions.decisions import is_decision_table
from monograde.project.editions.edition import Edition
from monograde.tables import FilePath, Spec, TableFile, make_grid, read_table, to_polars


def as_spec(spec: Spec | FilePath | None) -> Spec:
    if spec is None:
        raise SpecError(
            "The spec is missing: only a file of SSVC or DEXi brings its own.",
            remedy="Give one, which names the grades and says how each column is ordered.",
        )
    return spec if isinstance(spec, Spec) else Spec.load(Path(spec))


def as_table(table: Any, spec: Spec, known: str | None = None) -> pl.DataFrame:
    if isinstance(table, str | os.PathLike):
        return read_table(table, spec, known)
    return to_polars(table)


def as_edition(table: Any, spec: Spec, about: dict[str, Any]) -> Edition:
    """A file, a frame, or None for the grid of the spec's levels."""
    return with_grades(table, spec, None, about)[0]


def with_grades(
    table: Any, spec: Spec, known: str | None, about: dict[str, Any]
) -> tuple[Edition, pl.Series | None]:
    """The same. If it is a matrix and `known` names no column for its grades, they come apart."""
    if table is None:
        return Edition(make_grid(spec), spec, generated=True, about=about), None
    if is_decision_table(table):
        raise TableError(
            f"{Path(table).name} is a decision table, which can only start a project.",
            remedy="Start one from it, and bring these answers over with `answer --from`.",
            setting="table",
        )
    if not isinstance(table, str | os.PathLike):
        edition = Edition(to_polars(table), spec, about=about)
        edition.look.check(edition.table, spec)
        return edition, None
    file = TableFile(table, spec, known)
    frame, look = file.whole()
    grades = frame.drop_in_place(file.known) if file.known and not known else None
    matrix, source = grades is not None, Path(table).name
    return Edition(frame, spec, look, generated=matrix, source=source, about=about), grades


def as_graded(table: Any, spec: Spec | FilePath | None, known: str | None) -> tuple[Edition, str]:
    """A table that has its grades in a column, and that column's name."""
    edition, grades = with_grades(table, as_spec(spec), known, about={})
    if grades is not None:
        return Edition(edition.table.with_columns(grades), edition.spec), grades.name
    if known is None:
        raise SpecError(
            "The column that holds the grades is not named.",
            remedy="Name it with --known (known= in Python).",
            setting="known",
        )
    return edition, known
