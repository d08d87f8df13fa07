"""Write a table to a file."""

import os
from collections.abc import Iterable

import polars as pl

from monograde.tables.atomic import atomic_write


def write_table(table: pl.DataFrame | Iterable[pl.DataFrame], path: str | os.PathLike[str]) -> None:
    """Write a frame, or its batches, in the form that the suffix names."""
    frame = table if isinstance(table, pl.DataFrame) else pl.concat(table)
    with atomic_write(path) as draft:
        if draft.suffix == ".parquet":
            frame.write_parquet(draft)
        elif draft.suffix == ".xlsx":
            frame.write_excel(draft)
        else:
            frame.write_csv(draft, separator="\t" if draft.suffix == ".tsv" else ",")
