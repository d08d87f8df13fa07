"""A table or a spec, as a file or in memory."""

import os
from pathlib import Path
from typing import Any

import polars as pl

from monograde.tables import FilePath, Spec, read_table, to_polars


def as_spec(spec: Spec | FilePath) -> Spec:
    return spec if isinstance(spec, Spec) else Spec.load(Path(spec))


def as_table(table: Any, spec: Spec, known: str | None = None) -> pl.DataFrame:
    if isinstance(table, str | os.PathLike):
        return read_table(table, spec, known)
    return to_polars(table)
