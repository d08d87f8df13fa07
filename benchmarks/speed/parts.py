"""A hierarchy of 39 columns, against a flat project of the same columns and rows.

It is MASC if MONOGRADE_DEX names a folder with masc.dxi, and otherwise made up. Each project has a
table of 2,000 random cases, and has answered 100 of its own questions. All times are processor
time. A question is timed with the answer before it, as the mean of the last 50; a command is a
whole process, the best of three. `apply` grades a CSV file of a million rows, in a new process and
after a rehearsal, and memory is that process's peak resident size.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.speed.timing import Figure, in_new_process, peak_bytes
from benchmarks.trees import Policy, made_up, published
from monograde import Project
from monograde.tables import write_table
from monograde.tables.parts import FINAL

ANSWERS, ROWS, BATCH = 100, 1_000_000, 100_000


def measure(scale: float = 1.0) -> Iterator[Figure]:
    folder, rng = os.environ.get("MONOGRADE_DEX"), np.random.default_rng(0)
    policy = published(Path(folder, "masc.dxi")) if folder else made_up(0, 39)
    name, table = "MASC" if folder else "a made-up tree", policy.cases(2000, rng)
    with TemporaryDirectory() as scratch:
        paths, source = [Path(scratch, "tree"), Path(scratch, "flat")], Path(scratch, "new.csv")
        specs = policy.spec, policy.spec.flattened()
        projects = [Project.init(p, table, spec) for p, spec in zip(paths, specs, strict=True)]
        answers = max(int(ANSWERS * scale), 4)
        yield _ratio(f"The next question, {name}", [_ask(p, policy, answers) for p in projects])
        yield _ratio(f"`next`, {name}", [min(_next(path) for _ in range(3)) for path in paths])
        rows = max(int(ROWS * scale), 1000)
        sizes = (min(BATCH, rows - start) for start in range(0, rows, BATCH))
        write_table((policy.cases(size, rng) for size in sizes), source)
        times, peaks = zip(*(in_new_process(_apply, path, source) for path in paths), strict=True)
        yield _ratio(f"`apply`, {rows:,} rows, {name}", times)
        yield Figure("Its peak memory", f"{peaks[0] / 1e6:,.0f} MB", "under 1 GB", peaks[0] < 1e9)


def _ratio(work: str, times: list[float]) -> Figure:
    tree, flat = times
    measured = f"{tree:.3g} s against {flat:.3g} s: {tree / flat:.2f}"
    return Figure(work, measured, "at most twice a flat project's", tree <= 2 * flat)


def _ask(project: Project, policy: Policy, answers: int) -> float:
    times = []
    for _ in range(answers + 1):
        (question,) = project.next()["questions"]
        times.append(time.process_time())
        if project.spec.parts:
            grade = policy.answer(question["part"] or FINAL, question["values"])
        else:
            grade = str(policy.grades(pl.DataFrame([question["values"]]))[FINAL][0])
        project.answer(question["id"], grade)
    return float(np.diff(times)[answers // 2 :].mean())


def _next(project: Path) -> float:
    before = sum(os.times()[2:4])
    command = [sys.executable, "-m", "monograde", "next", project]
    subprocess.run(command, check=True, capture_output=True)
    return sum(os.times()[2:4]) - before


def _apply(project: Path, source: Path) -> tuple[float, int]:
    Project(project).graded(pl.read_csv(source, n_rows=1000))
    start = time.process_time()
    Project(project).apply(source, project.with_suffix(".csv"))
    return time.process_time() - start, peak_bytes()
