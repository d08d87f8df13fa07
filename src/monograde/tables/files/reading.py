"""Read a table from a file, whole or in batches."""

import codecs
import gzip
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import polars as pl

from monograde.errors import SpecError, TableError
from monograde.tables.cells import CellError
from monograde.tables.coding import Cases, Coding
from monograde.tables.files.delimited import open_delimited
from monograde.tables.files.source import Batch, Guide, Source, empty, no_table, unpacked
from monograde.tables.files.strays import refuse_strays
from monograde.tables.files.typed import open_json_lines, open_parquet
from monograde.tables.files.workbook import open_workbook
from monograde.tables.limits import MAX_CELLS, MAX_ROWS, MAX_TABLE_BYTES, check_bytes, check_size
from monograde.tables.look import Look
from monograde.tables.names import match_key
from monograde.tables.rows import known_grades, row_ids
from monograde.tables.settings import FileSettings
from monograde.tables.spec import Spec
from monograde.tables.values import Evidence, RestNeededError

FilePath = str | os.PathLike[str]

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
    path = Path(path)
    with _refusing_unreadable(path):
        _refuse_special(path)
        check_bytes(path.stat().st_size, path.name)
        with unpacked(path) as file:
            if isinstance(file, gzip.GzipFile):
                check_bytes(file.seek(MAX_TABLE_BYTES + 1), f"{path.name} once it is unpacked")
    source = _open(path, spec, new_rows=False)
    rows = source.count_rows(min(MAX_ROWS, MAX_CELLS // source.width))
    check_size(rows, source.width, path.name)
    batches, size = [], 0
    for batch in _batches(source, path):
        check_bytes(size := size + int(batch.frame.estimated_size()), path.name)
        batches.append(batch)
    table = Batch(pl.concat(b.frame for b in batches), pl.concat(b.lines for b in batches))
    if isinstance(spec, Spec):
        with _placing_faults(source, table, path):
            refuse_strays(table, source, spec)
            source.look.check(table.frame, spec)
            if spec.id is not None:
                row_ids(table.frame, spec)
            if known is not None:
                known_grades(table.frame, known, spec)
    return table.frame, source.look.completed(table.frame, spec)


def look_of_file(path: FilePath, spec: Spec | FileSettings | None = None) -> Look:
    """How a file of new rows looks, going by its first batch."""
    source = _open(Path(path), spec, new_rows=True)
    return source.look.completed(next(_batches(source, Path(path))).frame, spec)


def read_batches(path: FilePath, spec: Spec | FileSettings | None = None) -> Iterator[pl.DataFrame]:
    """The rows of a file of any length, unchecked. Only a workbook is held whole."""
    for batch in _batches(_open(Path(path), spec, new_rows=True), Path(path)):
        yield batch.frame


def coding_for_file(path: FilePath, coding: Coding, spec: Spec | None = None) -> Coding:
    """A coding that reads every batch of this file under the same conventions.

    The cell that shows whether 01/02/2024 is in January may be the file's last.
    """
    return _coding_for(_open(Path(path), spec, new_rows=True), Path(path), coding)


def read_cases(
    path: FilePath, coding: Coding, spec: Spec | None = None
) -> Iterator[tuple[pl.DataFrame, Cases]]:
    """New rows in batches, each as it came and encoded."""
    path = Path(path)
    source = _open(path, spec, new_rows=True)
    coding = replace(coding, reader=source.look.reading(coding.reader))
    current = replace(coding, reader=replace(coding.reader, rest_unread=True))
    for batch in _batches(source, path):
        try:
            with _placing_faults(source, batch, path):
                cases = current.encode(batch.frame)
        except RestNeededError:  # Most files have no such cell, and are read only once.
            current = coding = _coding_for(source, path, coding)
            with _placing_faults(source, batch, path):
                cases = current.encode(batch.frame)
        yield batch.frame, replace(cases, coding=coding)


def _coding_for(source: Source, path: Path, coding: Coding) -> Coding:
    shown: Evidence = {}
    for batch in _batches(source, path):
        with _placing_faults(source, batch, path):
            if not coding.reader.has_measures_as_text(batch.frame):
                break
            found = coding.reader.evidence(batch.frame)
        shown = {name: found[name] | shown.get(name, frozenset()) for name in found}
        if coding.reader.is_decided(shown):
            break
    reader = source.look.reading(replace(coding.reader, rest_of_file=shown))
    return replace(coding, reader=reader)


def _open(path: Path, spec: Spec | FileSettings | None, new_rows: bool) -> Source:
    if isinstance(spec, Spec):
        levels = frozenset(match_key(level) for c in spec.columns.values() for level in c.levels)
        guide = Guide(tuple(spec.columns), spec.file, levels, new_rows)
    else:
        guide = Guide((), spec or FileSettings(), new_rows=new_rows)
    with _refusing_unreadable(path):
        _refuse_special(path)
        with unpacked(path) as file:
            start = file.read(_START_BYTES).removeprefix(codecs.BOM_UTF8)
        for pattern, form in _OTHER_FORMS.items():
            if re.match(pattern, start):
                raise no_table(path, f"is written in {form}, which is not read")
        openers = (opener for pattern, opener in _OPENERS.items() if re.match(pattern, start))
        source = next(openers, open_delimited)(path, guide)
    if source.width == 0:
        raise empty(path.name)
    check_size(0, source.width, path.name)
    return source


def _batches(source: Source, path: Path) -> Iterator[Batch]:
    rows = 0
    with _refusing_unreadable(path):
        for batch in source.batches():
            rows += batch.frame.height
            if batch.frame.height:
                yield batch
    if not rows:
        raise empty(path.name)


def _refuse_special(path: Path) -> None:
    if path.exists() and not path.is_file():
        remedy = "Give the name of a table's file."
        raise TableError(f"{path} is not an ordinary file.", remedy=remedy)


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


@contextmanager
def _placing_faults(source: Source, batch: Batch, path: Path) -> Iterator[None]:
    """Add the file, and the line in it, to a fault found in a frame."""
    try:
        yield
    except CellError as error:
        raise error.placed(f"{source.place} {batch.lines[error.row]}") from None
    except SpecError as error:
        error.place = path.name
        if source.headless and error.setting == "columns":
            error.cause += " It seems to have no header."
            error.remedy = "List its columns as `names` under [file] in the spec."
            error.setting = "names"
        raise
