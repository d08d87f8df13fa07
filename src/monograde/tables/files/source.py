"""What every form of file offers to `reading`."""

import gzip
import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from monograde.errors import TableError
from monograde.tables.look import Look
from monograde.tables.settings import FileSettings

BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class Guide:
    """What is known about a file before it is opened."""

    wanted: tuple[str, ...] = ()  # the names of the columns that it should have
    settings: FileSettings = field(default_factory=FileSettings)
    levels: frozenset[str] = frozenset()  # the `match_key` of each level of those columns
    new_rows: bool = False  # whether the settings were written for some other file


@dataclass(frozen=True)
class Batch:
    """Some rows of a table, and for each the line or row of the file where it stands."""

    frame: pl.DataFrame
    lines: pl.Series


@dataclass(frozen=True)
class Source:
    """An open table. `batches` can be called more than once."""

    batches: Callable[[], Iterator[Batch]]
    count_rows: Callable[[int], int]  # quick, and sure only about passing the given limit
    width: int
    place: str  # what comes before a number to name a row: "loans.csv, line"
    headless: bool = False  # whether the columns' names were made up
    look: Look = field(default_factory=Look)  # what the form itself tells
    headings: tuple[int, ...] = ()  # the rows that are one cell, merged across the table


def unpacked(path: Path) -> io.BufferedReader | gzip.GzipFile:
    """The file's bytes, be it gzipped or not."""
    with path.open("rb") as file:
        return gzip.GzipFile(path) if file.read(2) == b"\x1f\x8b" else path.open("rb")


def rows_per_batch(width: int) -> int:
    """As many rows as keep a batch small in memory."""
    return min(200_000, BATCH_CELLS // max(width, 1))


def no_table(path: Path, problem: str) -> TableError:
    """The error for a file in a form that is not read."""
    return TableError(f"{path.name} {problem}.", remedy="Save the table as CSV, xlsx or Parquet.")


def empty(place: str) -> TableError:
    """The error for a file or a sheet without a case."""
    remedy = "It needs a row of names, then a row for each case."
    return TableError(f"{place} is empty: it has no rows.", remedy=remedy)
