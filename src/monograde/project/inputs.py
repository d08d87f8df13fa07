"""A table or a spec, as a file or in memory."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl

from monograde.project.edition import Edition
from monograde.tables import FilePath, Spec, make_grid, read_table, read_with_look, to_polars


def as_spec(spec: Spec | FilePath) -> Spec:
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
    if isinstance(table, str | os.PathLike):
        frame, look = read_with_look(table, spec, known)
        return Edition(frame, spec, look, source=Path(table).name, about=about)
    edition = Edition(to_polars(table), spec, about=about)
    edition.look.check(edition.table, spec)
    return edition
