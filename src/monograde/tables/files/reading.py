"""Read a table from a file, whole or in batches."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import polars as pl

from monograde.errors import SpecError, TableError
from monograde.tables.cells import CellError
from monograde.tables.coding import Cases, Coding
from monograde.tables.files.delimited import open_delimited
from monograde.tables.files.parquet import open_parquet
from monograde.tables.files.source import Batch, Guide, Source
from monograde.tables.files.workbook import open_workbook
from monograde.tables.limits import MAX_CELLS, MAX_ROWS, check_bytes, check_size
from monograde.tables.look import Look
from monograde.tables.rows import known_grades, refuse_notes, refuse_totals, row_ids
from monograde.tables.spec import FileSettings, Spec
from monograde.tables.values import Evidence, ValueReader

FilePath = str | os.PathLike[str]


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
        check_bytes(path.stat().st_size, path.name)
    source = _open(path, spec, new_rows=False)
    rows = source.count_rows(min(MAX_ROWS, MAX_CELLS // source.width))
    check_size(rows, source.width, path.name)
    batches, size = [], 0
    for batch in _batches(source, path):
        check_bytes(size := size + int(batch.frame.estimated_size()), path.name)
        batches.append(batch)
    table = Batch(pl.concat(b.frame for b in batches), pl.concat(b.lines for b in batches))
    if isinstance(spec, Spec):
        reader = ValueReader(spec.columns, spec.file, point_by_default=source.point_by_default)
        with _placing_faults(source, table, path):
            refuse_notes(table.frame, table.lines, spec)
            refuse_totals(table.frame, spec)
            reader.read(table.frame)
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
    coding = _coding_for(source, path, coding)
    for batch in _batches(source, path):
        with _placing_faults(source, batch, path):
            cases = coding.encode(batch.frame)
        yield batch.frame, cases


def _coding_for(source: Source, path: Path, coding: Coding) -> Coding:
    shown: Evidence = {}
    for batch in _batches(source, path):
        with _placing_faults(source, batch, path):
            if not coding.reader.has_measures_as_text(batch.frame):
                break
            found = coding.reader.evidence(batch.frame)
        shown = {name: found[name] | shown.get(name, frozenset()) for name in found}
        if all(shown.values()):
            break
    reader = replace(coding.reader, rest_of_file=shown, point_by_default=source.point_by_default)
    return replace(coding, reader=reader)


def _open(path: Path, spec: Spec | FileSettings | None, new_rows: bool) -> Source:
    """Tell the form of a file by its first bytes, since its suffix may be anything."""
    if isinstance(spec, Spec):
        guide = Guide(tuple(spec.columns), spec.file, new_rows)
    else:
        guide = Guide((), spec or FileSettings(), new_rows)
    with _refusing_unreadable(path):
        if path.exists() and not path.is_file():
            raise TableError(f"{path} is not an ordinary file. Give the name of a table's file.")
        with path.open("rb") as file:
            start = file.read(4)
        if start == b"\xd0\xcf\x11\xe0":
            raise TableError(
                f"{path.name} is an old (.xls) or password-protected workbook. "
                "Save it as xlsx without a password, or as CSV."
            )
        opener = {b"PAR1": open_parquet, b"PK\x03\x04": open_workbook}.get(start, open_delimited)
        source = opener(path, guide)
    if source.width == 0:
        raise _no_rows(path)
    check_size(0, source.width, path.name)
    return source


def _batches(source: Source, path: Path) -> Iterator[Batch]:
    batch = None
    with _refusing_unreadable(path):
        for batch in source.batches():
            yield batch
    if batch is None:
        raise _no_rows(path)


def _no_rows(path: Path) -> TableError:
    return TableError(f"{path.name} is empty: it has no rows. Add a row for each case.")


@contextmanager
def _refusing_unreadable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TableError(
            f"Cannot read {path}: {error.strerror or error}. Check the file's name and folder."
        ) from None


@contextmanager
def _placing_faults(source: Source, batch: Batch, path: Path) -> Iterator[None]:
    """Add the file, and the line in it, to a fault found in a frame."""
    try:
        yield
    except CellError as error:
        raise error.placed(f"{source.place} {batch.lines[error.row]}") from None
    except SpecError as error:
        hint = " It seems to have no header: list its columns as `names` under [file] in the spec."
        raise SpecError(f"{path.name}: {error}{hint if source.headless else ''}") from None
