"""Importing a large sheet, beside the audit of the same graded table.

The table has 100,000 rows and 8 columns of measurements, and the sheet a line for each. One sheet
holds only ids and grades; the other is as `next` writes it, with values and tickets to check. Times
are CPU seconds, after a rehearsal on a small table, and include opening the project.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.datasets import make_grades, make_table
from benchmarks.speed.commands import SPEC
from benchmarks.speed.timing import Figure
from monograde import Project

ASTRAY = {"consistent": 0, "1% astray": 0.01}  # the share of grades that are drawn at random


def measure(scale: float = 1.0) -> Iterator[Figure]:
    rows = max(int(100_000 * scale), 500)
    _times(3000, 0.01)
    for grades, astray in ASTRAY.items():
        check, imports = _times(rows, astray)
        for kind, seconds in imports.items():
            yield Figure(
                f"`answer --from`, {rows:,} lines {kind}, {grades}",
                f"{seconds / check:.1f} times `check` ({seconds:.2f} s against {check:.2f} s)",
                "at most 2 times",
                seconds <= 2 * check,
            )


def _times(rows: int, astray: float) -> tuple[float, dict[str, float]]:
    X, rng = make_table("independent", rows), np.random.default_rng(0)
    grades = np.where(rng.random(rows) < astray, rng.integers(5, size=rows), make_grades(X))
    given = pl.Series(np.array(SPEC.grades)[grades])
    with TemporaryDirectory() as scratch:
        table, sheet = Path(scratch, "table.csv"), Path(scratch, "sheet.csv")
        pl.DataFrame(X, list(SPEC.columns)).with_columns(truth=given).write_csv(
            table, float_precision=6
        )
        check, imports = _cpu(lambda: Project.check(table, SPEC, "truth")), {}
        for kind in ("of ids and grades", "with tickets"):
            project = Project.init(Path(scratch, kind), table, SPEC)
            lines = pl.DataFrame({"id": project.ids})
            if kind == "with tickets":
                project.next(rows, validate=True, out=sheet, force=True)  # every row, at once
                lines = pl.read_csv(sheet, infer_schema=False).sort(pl.col("id").cast(int))
                lines = lines.with_columns(pl.col("ticket").str.replace("v", "q"))
            lines.with_columns(grade=given).write_csv(sheet)
            imports[kind] = _cpu(lambda path=project.path: Project(path).answer_from(sheet))
    return check, imports


def _cpu(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start
