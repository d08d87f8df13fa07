"""Read and write Parquet, a batch at a time."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from monograde.errors import TableError
from monograde.tables.files.source import Batch, Guide, Source, rows_per_batch
from monograde.tables.names import refuse_patterns

_BATCHES_PER_READ = 5  # A read unpacks whole row groups, which often have a million rows.


def open_parquet(path: Path, guide: Guide) -> Source:
    """Read the file's size and columns. It needs no guide."""
    table = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
    with _refusing_damage(path):
        names, rows = table.collect_schema().names(), table.select(pl.len()).collect().item()
    refuse_patterns(names, path.name)

    def batches() -> Iterator[Batch]:
        step, line = rows_per_batch(len(names)), 1
        for start in range(0, rows, step * _BATCHES_PER_READ):
            with _refusing_damage(path):
                part = table.slice(start, step * _BATCHES_PER_READ).collect()
            for frame in part.iter_slices(step):
                yield Batch(frame, pl.int_range(line, line + frame.height, eager=True))
                line += frame.height

    return Source(batches, lambda _: rows, len(names), f"{path.name}, row")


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


@contextmanager
def _refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise TableError(
            f"{path.name} is a damaged Parquet file. Write or copy it again."
        ) from None
