"""Read a table from a file, whole or in batches."""

import codecs
import gzip
import os
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import polars as pl

from monograde.errors import SpecError, TableError
from monograde.tables.cells import CellError
from monograde.tables.coding import Cases, Coding
from monograde.tables.files.extra_rows import only_cases
from monograde.tables.files.sheet_reader import open_workbook
from monograde.tables.files.source import (
    Batch,
    Guide,
    Source,
    empty,
    no_table,
    rows_per_batch,
    unpacked,
)
from monograde.tables.files.text_reader import open_text
from monograde.tables.files.typed_files import open_json_lines, open_parquet
from monograde.tables.limits import MAX_TABLE_BYTES, check_bytes, check_size
from monograde.tables.look import Look
from monograde.tables.rows import known_grades, row_ids
from monograde.tables.settings import FileSettings
from monograde.tables.spec import Spec
from monograde.tables.values import Evidence, RestNeededError, ValueReader, is_decided

FilePath = str | os.PathLike[str]
Read = TypeVar("Read")

# By a file's first bytes, since its suffix may be anything.
_OPENERS = {
    rb"PAR1": open_parquet,
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": open_workbook,
    rb'\s*\{ *"': open_json_lines,
}
_OTHER_FORMS = {
    rb"%PDF": "PDF",
    rb"SQLite format": "SQLite's format",
    rb"\$FL[23]": "SPSS's format",
    rb"(?i)(?:\s*+%.*+)*+\s*@relation\s": "ARFF",
    rb"\s*(?:\[\s*\{|[\[{] *[\r\n])": "JSON",
    rb"(?i)\s*<(?:\?xml|!doctype|html|table)": "HTML or XML",
}
_START_BYTES = 100_000  # ARFF can begin with long comments.


class TableFile:
    """An open table. Whichever way its rows are taken, they pass the same checks.

    A spec's names, or else `wanted`, help to find the sheet and the header. `known` names the
    column of grades, and `new_rows` says that the spec was written for some other file.
    """

    def __init__(
        self,
        path: FilePath,
        spec: Spec | FileSettings | None = None,
        known: str | None = None,
        *,
        wanted: Sequence[str] = (),
        new_rows: bool = False,
    ) -> None:
        self.path, self.spec = Path(path), spec
        if isinstance(spec, Spec):
            guide = Guide(spec.file, tuple(spec.sources), spec.sources, spec.id, known, new_rows)
        else:
            guide = Guide(spec or FileSettings(), tuple(wanted), {}, None, known, new_rows)
        self.source = _open(self.path, guide.as_headed())
        if headings := guide.settings.headings:
            self.source = self.source.renamed({heading: name for name, heading in headings})
        self.known = known or self.source.grades

    def whole(self) -> tuple[pl.DataFrame, Look]:
        """The table and its look. Its values, ids and known grades are checked."""
        batches, rows, size = [], 0, 0
        for batch in self._batches():
            check_size(rows := rows + batch.frame.height, self.source.width, self.path.name)
            check_bytes(size := size + int(batch.frame.estimated_size()), self.path.name)
            batches.append(batch)
        table = Batch.joined(batches)
        if isinstance(self.spec, Spec):
            with self._placing_faults(table):
                self.source.look.check(table.frame, self.spec)
                if self.spec.id is not None:
                    row_ids(table.frame, self.spec)
                if self.known is not None:
                    known_grades(table.frame, self.known, self.spec, self.source.look)
        return table.frame, self.source.look.completed(table.frame, self.spec)

    def look(self) -> Look:
        """How the table looks, going by its first batch."""
        return self.source.look.completed(next(self._unchecked()).frame, self.spec)

    def frames(self) -> Iterator[pl.DataFrame]:
        """The rows of a file of any length, in batches. Only a workbook is held whole."""
        return (batch.frame for batch in self._batches())

    def cases(self, coding: Coding) -> Iterator[tuple[pl.DataFrame, Cases]]:
        """The same batches, each as it came and encoded."""

        def encode(reader: ValueReader, frame: pl.DataFrame) -> Cases:
            cases = replace(coding, reader=reader).encode(frame)
            return replace(cases, coding=replace(coding, reader=replace(reader, rest_unread=False)))

        return self._read(coding.reader, encode)

    def values(self, reader: ValueReader) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """The same batches, each as it came and as plain values."""
        return self._read(reader, lambda reader, frame: reader.read(frame)[0])

    def _read(
        self, reader: ValueReader, read: Callable[[ValueReader, pl.DataFrame], Read]
    ) -> Iterator[tuple[pl.DataFrame, Read]]:
        reader = self.source.look.reading(reader)
        current = replace(reader, rest_unread=True)
        for batch in self._batches():
            try:
                with self._placing_faults(batch):
                    found = read(current, batch.frame)
            except RestNeededError:  # Most files have no such cell, and are read only once.
                current = self._decided(reader)
                with self._placing_faults(batch):
                    found = read(current, batch.frame)
            yield batch.frame, found

    def coding(self, coding: Coding) -> Coding:
        return replace(coding, reader=self._decided(coding.reader))

    def _decided(self, reader: ValueReader) -> ValueReader:
        """A reader that takes every batch under the same conventions.

        The cell that shows whether 01/02/2024 is in January may be the file's last.
        """
        shown: Evidence = {}
        for batch in self._batches():
            with self._placing_faults(batch):
                found = reader.evidence(batch.frame)
            shown = {name: found[name] | shown.get(name, frozenset()) for name in found}
            if is_decided(shown):
                break
        return self.source.look.reading(replace(reader, rest_of_file=shown))

    def _batches(self) -> Iterator[Batch]:
        if not isinstance(self.spec, Spec):
            yield from self._unchecked()
            return
        try:
            yield from only_cases(self._unchecked(), self.source, self.spec)
        except SpecError as error:
            error.place = self.path.name
            if self.source.headless and not self.spec.file.names and error.setting == "columns":
                error.cause += " It seems to have no header."
                error.remedy = "List its columns as `names` under [file] in the spec."
                error.setting = "names"
            raise

    def _unchecked(self) -> Iterator[Batch]:
        step, is_empty = rows_per_batch(self.source.width), True
        with _refusing_unreadable(self.path):
            for rows in self.source.batches():
                for start in range(0, rows.frame.height, step):
                    is_empty = False
                    yield rows[start : start + step]
        if is_empty:
            raise empty(self.path.name)

    @contextmanager
    def _placing_faults(self, batch: Batch) -> Iterator[None]:
        """Add the file, and the line in it, to a fault found in a frame."""
        try:
            yield
        except CellError as error:
            raise error.placed(f"{self.source.place} {batch.lines[error.row]}") from None
        except SpecError as error:
            error.place = self.path.name
            raise


def read_table(
    path: FilePath, spec: Spec | FileSettings | None = None, known: str | None = None
) -> pl.DataFrame:
    """The table as it came, without titles and empty rows. The cells of a text file stay text.

    A spec's names help to find the sheet and the header. Its columns and ids, and the grades in
    the column `known`, are then checked, so that a fault is reported with its line in the file.
    """
    return read_with_look(path, spec, known)[0]


def read_with_look(
    path: FilePath, spec: Spec | FileSettings | None = None, known: str | None = None
) -> tuple[pl.DataFrame, Look]:
    """What `read_table` gives, and how the table looked to its user."""
    return TableFile(path, spec, known).whole()


def read_batches(path: FilePath, spec: Spec | FileSettings | None = None) -> Iterator[pl.DataFrame]:
    """New rows in batches, from a file of any length."""
    return TableFile(path, spec, new_rows=True).frames()


def read_cases(
    path: FilePath, coding: Coding, spec: Spec | None = None
) -> Iterator[tuple[pl.DataFrame, Cases]]:
    """New rows in batches, each as it came and encoded."""
    return TableFile(path, spec, new_rows=True).cases(coding)


def _open(path: Path, guide: Guide) -> Source:
    with _refusing_unreadable(path):
        if path.exists() and not path.is_file():
            remedy = "Give the name of a table's file."
            raise TableError(f"{path} is not an ordinary file.", remedy=remedy)
        with unpacked(path) as file:
            start = file.read(_START_BYTES).removeprefix(codecs.BOM_UTF8)
            if not guide.new_rows:  # Those are streamed.
                check_bytes(path.stat().st_size, path.name)
            if not guide.new_rows and isinstance(file, gzip.GzipFile):
                check_bytes(file.seek(MAX_TABLE_BYTES + 1), f"{path.name} once it is unpacked")
        for pattern, form in _OTHER_FORMS.items():
            if re.match(pattern, start):
                raise no_table(path, f"is written in {form}, which is not read")
        openers = (opener for pattern, opener in _OPENERS.items() if re.match(pattern, start))
        source = next(openers, open_text)(path, guide)
    if source.width == 0:
        raise empty(path.name)
    check_size(0, source.width, path.name)
    return source


@contextmanager
def _refusing_unreadable(path: Path) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise TableError(f"{path.name} is a damaged gzip file.", remedy="Copy it again.") from None
    except OSError as error:
        raise TableError(
            f"Cannot read {path}: {error.strerror or error}.",
            remedy="Check the file's name and folder.",
        ) from None
