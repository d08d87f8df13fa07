"""A table or a spec, as a file or in memory."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from monograde.errors import SpecError, TableError
from monograde.project.edition import Edition
from monograde.tables import FilePath, Spec, make_grid, read_table, read_with_look, to_polars

HEAD = 2_000_000  # bytes, within which a decision table names its decision points


def is_decision_table(table: Any) -> bool:
    """Whether it is a file that holds an SSVC decision table, or is meant to."""
    if not isinstance(table, str | os.PathLike) or not Path(table).is_file():
        return False
    if not os.access(table, os.R_OK):
        return False
    with Path(table).open("rb") as file:
        head = file.read(HEAD)
    text = head.decode(json.detect_encoding(head), "ignore")
    return text.lstrip().startswith("{") and '"decision_points"' in text


def read_decisions(
    table: Any, spec: object, known: str | None, *, afresh: bool = False
) -> tuple[Edition, pl.Series]:
    """An SSVC decision table, and its outcome for each row."""
    from monograde.tables.ssvc import read_decision_table

    if spec is not None or known is not None:
        raise SpecError(
            f"{Path(table).name} is a decision table, which brings its own spec and grades.",
            remedy="Give neither a spec nor a column of known grades.",
        )
    read = read_decision_table(Path(table), afresh=afresh)
    about = {"ssvc": read.document}
    edition = Edition(read.table, read.spec, grid=True, source=Path(table).name, about=about)
    return edition, read.outcomes


def as_spec(spec: Spec | FilePath | None) -> Spec:
    if spec is None:
        raise SpecError(
            "The spec is missing: only an SSVC decision table brings its own.",
            remedy="Give one, which names the grades and says how each column is ordered.",
        )
    return spec if isinstance(spec, Spec) else Spec.load(Path(spec))


def as_table(table: Any, spec: Spec, known: str | None = None) -> pl.DataFrame:
    if isinstance(table, str | os.PathLike):
        return read_table(table, spec, known)
    return to_polars(table)


def as_edition(
    table: Any, spec: Spec, known: str | None = None, about: Mapping[str, Any] | None = None
) -> Edition:
    """A file, a frame, or None for the grid of the spec's levels."""
    if table is None:
        return Edition(make_grid(spec), spec, grid=True, about=about)
    if is_decision_table(table):
        raise TableError(
            f"{Path(table).name} is a decision table, which can only start a project.",
            remedy="Start one from it, and bring these answers over with `answer --from`.",
        )
    if isinstance(table, str | os.PathLike):
        frame, look = read_with_look(table, spec, known)
        return Edition(frame, spec, look, source=Path(table).name, about=about)
    edition = Edition(to_polars(table), spec, about=about)
    edition.look.check(edition.table, spec)
    return edition


def as_graded(table: Any, spec: Spec | FilePath | None, known: str | None) -> tuple[Edition, str]:
    """A table that has its grades in a column, and that column's name."""
    if is_decision_table(table):
        edition, outcomes = read_decisions(table, spec, known)
        return Edition(edition.table.with_columns(outcomes), edition.spec), outcomes.name
    spec = as_spec(spec)
    if known is None:
        raise SpecError(
            "The column that holds the grades is not named.",
            remedy="Name it with --known (known= in Python).",
            setting="known",
        )
    return as_edition(table, spec, known), known
