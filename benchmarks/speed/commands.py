"""The commands, as a user meets them.

`next` is timed as a whole process on a 1,000-row project with 200 answers, in turns with a process
that only imports Numba, Polars and scikit-learn; the figure is the ratio of the best of five each.

`init`, `export` and `apply` run on CSV files of 100,000 and 1,000,000 rows by 8 columns, with 50
answers. Reopening is opening a 100,000-row project and choosing a question, with 1,000 and 10,000
answers. Each runs in a new process, after a rehearsal on 1,000 rows, so that the time leaves out
imports and the loading of kernels, which would flatter the ratio. Memory is the process's peak
resident size, as Linux reports it.
"""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.datasets import SHAPES, make_grades, make_table
from benchmarks.speed.timing import Figure, in_new_process, peak_bytes, seconds
from monograde import Project, Spec

SPEC = Spec.from_flags([f"x{column}" for column in range(8)], [], list("abcde"))


def measure(scale: float = 1.0) -> Iterator[Figure]:
    rows, answers = max(int(100_000 * scale), 500), max(int(1000 * scale), 5)
    for shape in SHAPES:
        with TemporaryDirectory() as scratch:
            make = partial(_make_table, Path(scratch), shape)
            yield _next_against_imports(make(1000, 0), shape)
            rehearsal, sizes = make(1000, 50), [make(rows, 50), make(10 * rows, 50)]
            for work in ("init", "export", "apply"):
                yield _growth(work, f"{rows:,} to {10 * rows:,} rows, {shape}", rehearsal, sizes)
            logs = [make(rows, answers), make(rows, 10 * answers)]
            for table in logs:
                _run("init", table)
            growth = f"{answers:,} to {10 * answers:,} answers, {shape}"
            yield _growth("reopen", growth, rehearsal, logs)


def _make_table(folder: Path, shape: str, rows: int, known: int) -> Path:
    """A CSV file whose column `known` repeats `truth` on its first rows."""
    X = make_table(shape, rows)
    table = pl.DataFrame(X, schema=list(SPEC.columns))
    table = table.with_columns(truth=pl.Series(np.array(SPEC.grades)[make_grades(X)]))
    path = folder / f"{rows}-{known}.csv"
    table.with_columns(known=pl.when(pl.int_range(rows) < known).then("truth")).write_csv(
        path, float_precision=6
    )
    return path


def _next_against_imports(table: Path, shape: str) -> Figure:
    project = Project.init(table.with_suffix(".monograde"), table, SPEC)
    for number in range(1, 201):
        # If the table is settled early, further rows are answered all the same.
        id = next((question["id"] for question in project.next()["questions"]), number)
        project.answer(id, project.values(id)["truth"])
    commands = [
        [sys.executable, "-m", "monograde", "next", str(project.path)],
        [sys.executable, "-c", "import numba, polars, sklearn.base"],
    ]
    runs = [partial(subprocess.run, c, check=True, stdout=subprocess.DEVNULL) for c in commands]
    ours, imports = np.min([[seconds(run, 1) for run in runs] for _ in range(5)], axis=0)
    return Figure(
        f"`next`, whole process, 1,000 rows and 200 answers, {shape}",
        f"{ours / imports:.2f} times the imports ({ours:.2f} s against {imports:.2f} s)",
        "at most 1.5 times",
        bool(ours <= 1.5 * imports),
    )


def _growth(work: str, sizes: str, rehearsal: Path, tables: list[Path]) -> Figure:
    small, large = np.array([in_new_process(_cost, work, rehearsal, table) for table in tables])
    time, memory = large / small
    return Figure(
        f"{'Reopening' if work == 'reopen' else f'`{work}`'}, {sizes}",
        f"{time:.1f} times the time ({large[0]:.2f} s), "
        f"{memory:.1f} times the memory ({large[1]:,.0f} MB)",
        "at most 12 times each",
        bool(max(time, memory) <= 12),
    )


def _cost(work: str, rehearsal: Path, table: Path) -> tuple[float, float]:
    """Seconds, and megabytes at the peak."""
    _run(work, rehearsal)
    time = seconds(partial(_run, work, table), repeats=2)
    return time, peak_bytes() / 1e6


def _run(work: str, table: Path) -> None:
    path, out = table.with_suffix(".monograde"), table.with_name("out.csv")
    match work:
        case "init":
            path.unlink(missing_ok=True)
            Project.init(path, table, SPEC, known="known").progress()
        case "export":
            Project(path).export(out)
        case "apply":
            Project(table.with_name("1000-50.monograde")).apply(table, out)
        case "reopen":
            Project(path).next()
