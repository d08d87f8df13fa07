"""`apply` on a file far larger than its memory.

A project of 3,000 rows by 8 columns with 50 answers grades 20 million new rows, from CSV to CSV
and from Parquet to Parquet. The table and the new rows are a third each of the three shapes. Each
`apply` runs in a new process, and the figure is that process's peak resident size as Linux reports
it, imports included. The CSV pair needs about 5 GB in the temporary folder.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.datasets import SHAPES, make_grades, make_table
from benchmarks.speed.timing import Figure, in_new_process, peak_bytes
from monograde import Project, Spec
from monograde.tables import write_table

ROWS = 20_000_000
PART = 100_000
SPEC = Spec.from_flags([f"x{column}" for column in range(8)], [], list("abcde"))


def measure(scale: float = 1.0) -> Iterator[Figure]:
    rows = max(int(ROWS * scale), 1000)
    for suffix in ("csv", "parquet"):
        with TemporaryDirectory() as scratch:
            project, source = _make_project(Path(scratch)), Path(scratch) / f"new.{suffix}"
            write_table(_parts(rows, min(PART, -(-rows // len(SHAPES)))), source)
            written, peak = in_new_process(_apply, project, source)
        yield Figure(
            work=f"`apply`, {written:,} rows of {suffix}",
            measured=f"peak memory {peak / 1e6:,.0f} MB",
            target="under 1 GB",
            met=written == rows and peak < 1e9,
        )


def _parts(rows: int, size: int) -> Iterator[pl.DataFrame]:
    for seed, start in enumerate(range(0, rows, size)):
        X = make_table(SHAPES[seed % len(SHAPES)], min(size, rows - start), seed=seed + size)
        yield pl.DataFrame(X.round(4), schema=list(SPEC.columns), orient="row")


def _make_project(folder: Path) -> Path:
    table = pl.concat(_parts(3000, 1000))
    truth = make_grades(table.to_numpy())
    project = Project.init(folder / "streaming.monograde", table, SPEC)
    for _ in range(50):
        (question,) = project.next()["questions"]
        project.answer(question["id"], SPEC.grades[truth[project.casebook.find(question["id"])]])
    return project.path


def _apply(project: Path, source: Path) -> tuple[int, int]:
    """The rows written, and this process's peak resident size in bytes."""
    written = Project(project).apply(source, source.with_stem("graded"))
    return written["rows"], peak_bytes()
