"""What every form of file offers to `reader`."""

import gzip
import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import polars as pl

from monograde.errors import TableError
from monograde.tables.column import Column
from monograde.tables.look import Look
from monograde.tables.names import match_key
from monograde.tables.settings import FileSettings

BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class Guide:
    """What is known about a file before it is opened."""

    settings: FileSettings
    wanted: tuple[str, ...]  # the names of the columns that it should have
    columns: Mapping[str, Column]  # those of them that are ordered
    id: str | None
    known: str | None  # the column of grades
    new_rows: bool  # whether the settings were written for some other file

    @property
    def head_rows(self) -> int:
        """How many filled rows are searched for the header."""
        return 100 + (self.settings.header_row or 0)

    def as_headed(self) -> "Guide":
        """The same under the names that the file has, where `headings` gives others."""
        own = dict(self.settings.headings or ())
        wanted = tuple(own.get(name, name) for name in self.wanted)
        columns = {own.get(name, name): column for name, column in self.columns.items()}
        return replace(self, wanted=wanted, columns=columns)

    @cached_property
    def levels(self) -> set[str]:
        """The `match_key` of each level of the columns, and of its aliases."""
        return {match_key(level) for column in self.columns.values() for level in column.words}


@dataclass(frozen=True)
class Batch:
    """Some rows of a table, and for each the line or row of the file where it stands."""

    frame: pl.DataFrame
    lines: pl.Series

    @classmethod
    def joined(cls, parts: Sequence["Batch"]) -> "Batch":
        return cls(pl.concat(p.frame for p in parts), pl.concat(p.lines for p in parts))

    def __getitem__(self, rows: slice | pl.Series) -> "Batch":
        """A slice of the rows, or those at which a mask holds."""
        if isinstance(rows, slice):
            return Batch(self.frame[rows], self.lines[rows])
        return self if rows.all() else Batch(self.frame.filter(rows), self.lines.filter(rows))


@dataclass(frozen=True)
class Source:
    """An open table. `batches` can be called more than once, and they may have any size."""

    batches: Callable[[], Iterator[Batch]]
    width: int
    place: str  # what comes before a number to name a row: "loans.csv, line"
    look: Look = field(default_factory=Look)  # what the form itself tells
    headless: bool = False
    headings: tuple[int, ...] = ()  # the rows that are one cell, merged across the table
    grades: str | None = None  # the column into which a matrix's cells went

    def renamed(self, names: Mapping[str, str]) -> "Source":
        """The same with new names, as old: new, for columns whose new name it does not have."""

        def rename(rows: Batch) -> Batch:
            had = set(map(match_key, rows.frame.columns))
            free = {match_key(old): new for old, new in names.items() if match_key(new) not in had}
            return Batch(rows.frame.rename(lambda n: free.get(match_key(n), n)), rows.lines)

        look = self.look.renamed(names)
        return replace(self, batches=lambda: map(rename, self.batches()), look=look)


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
