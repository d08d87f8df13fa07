"""The forms whose columns have names and types of their own: Parquet and JSON Lines."""

import codecs
import glob
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from monograde.errors import TableError
from monograde.tables.cells import first_true
from monograde.tables.files.extra_rows import skipped
from monograde.tables.files.source import Batch, Guide, Source, rows_per_batch
from monograde.tables.frames import escaped
from monograde.tables.names import quoted

_BATCHES_PER_READ = 5  # A read unpacks whole row groups, which often have a million rows.
_SCHEMA_BYTES = 1_000_000
_DAYS = (-719_162, 2_932_896)  # from 1970 to the years 1 and 9999
_PER_DAY = {"ms": 86_400e3, "us": 86_400e6, "ns": 86_400e9}
# Polars panics at an interval. In the footer's Thrift it is 12 fixed bytes of converted type 21.
_INTERVAL = re.compile(rb"\x15\x0e\x15\x18\x15[\0\2\4]\x18[\1-\x7f]([^\0-\x1f]+)\x25\x2a")


def open_parquet(path: Path, guide: Guide) -> Source:
    """Read the file's size and columns."""
    with path.open("rb") as file:
        end = file.seek(max(path.stat().st_size - 8, 0))
        file.seek(max(end - int.from_bytes(file.read(4), "little"), 0))
        if found := _INTERVAL.search(file.read(_SCHEMA_BYTES)):
            name = quoted(found[1].decode(errors="replace"))
            cause = f"{path.name} has a column of intervals, {name}, which cannot be read."
            raise TableError(cause, remedy="Write it as a number of days or seconds.")
    table = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
    return _open(table, path, guide, "Parquet")


def open_json_lines(path: Path, guide: Guide) -> Source:
    """Read a file with an object on each line. A key that has several types becomes text."""
    with _refusing_damage(path, "JSON Lines"), path.open("rb") as file:
        data = file.read() if file.read(3) == codecs.BOM_UTF8 else glob.escape(str(path.absolute()))
        schema = pl.scan_ndjson(data, infer_schema_length=None).collect_schema()
    return _open(pl.scan_ndjson(data, schema=schema), path, guide, "JSON Lines")


def write_parquet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """Polars cannot append to a file, so write each batch by itself and then join them."""
    with tempfile.TemporaryDirectory(prefix=".monograde-", dir=path.parent) as folder:
        parts = []
        for number, frame in enumerate(frames):
            parts.append(Path(folder) / f"{number}.parquet")
            frame.write_parquet(parts[-1], compression="lz4" if number else "zstd")
        if len(parts) == 1:
            parts[0].replace(path)
        else:
            pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(path)


def _open(table: pl.LazyFrame, path: Path, guide: Guide, form: str) -> Source:
    with _refusing_damage(path, form):
        schema, rows = table.collect_schema(), table.select(pl.len()).collect().item()

    def batches() -> Iterator[Batch]:
        step = rows_per_batch(len(schema)) * _BATCHES_PER_READ
        for start in range(0, rows, step):
            with _refusing_damage(path, form):
                part = table.slice(start, step).collect()
            _refuse_endless_dates(part, path, start + 1)
            batch = Batch(part, pl.int_range(start + 1, start + 1 + part.height, eager=True))
            yield batch[~skipped(part, guide.settings.skip_rows)]

    return Source(batches, len(schema), f"{path.name}, row")


def _refuse_endless_dates(frame: pl.DataFrame, path: Path, line: int) -> None:
    for cells in escaped(frame).select(pl.col(pl.Date, pl.Datetime)):
        days = cells.to_physical() // _PER_DAY.get(getattr(cells.dtype, "time_unit", ""), 1)
        if (row := first_true(~days.is_between(*_DAYS))) is not None:
            raise TableError(
                "the date is infinite, or lies outside the years 1 to 9999.",
                place=f"{path.name}, row {line + row}, column {quoted(cells.name)}",
                remedy="Give a real date, or leave it blank.",
            )


@contextmanager
def _refusing_damage(path: Path, form: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        cause = f"{path.name} is a damaged {form} file."
        raise TableError(cause, remedy="Write or copy it again.") from None
