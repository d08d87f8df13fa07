"""Read a table from a file."""

import os
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from monograde.tables.spec import Spec


def read_table(path: str | os.PathLike[str], spec: Spec | None = None) -> pl.DataFrame:
    """The table as it came. The cells of a text file stay text."""
    path = Path(path)
    if path.suffix == ".parquet":
        return pl.read_parquet(path)
    if path.suffix == ".xlsx":
        return pl.read_excel(path)
    return pl.read_csv(path, infer_schema=False, separator="\t" if path.suffix == ".tsv" else ",")


def read_batches(path: str | os.PathLike[str], spec: Spec | None = None) -> Iterator[pl.DataFrame]:
    """The table in parts."""
    yield from read_table(path, spec).iter_slices(100_000)
