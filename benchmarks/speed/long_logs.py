"""Projects with very many answers, or many stated rules.

A table of 100,000 graded rows, one in twenty off by a grade, is audited by `check`; then its grades
become a project's answers. Each figure is CPU time, after a rehearsal on 3,000 rows, and `status`,
`next` and `export` open the project afresh.

The 200 stated rules have two or three conditions each, and hold for the table's grades. The figure
is the median of 20 turns from an answer to the next question, taken by turns with and without them.
"""

import pickle
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.datasets import make_grades, make_table
from benchmarks.speed.commands import SPEC
from benchmarks.speed.questions import turns
from benchmarks.speed.timing import Figure
from monograde import Learner, Project
from monograde.learning import Answer, StatedRule


def measure(scale: float = 1.0) -> Iterator[Figure]:
    rows = max(int(100_000 * scale), 500)
    _known_grades(3000)
    costs = _known_grades(rows)
    check = costs.pop("`check`")
    for work, cost in costs.items():
        yield Figure(
            f"{work}, {rows:,} graded rows",
            f"{cost / check:.1f} times `check` ({cost:.1f} s against {check:.1f} s)",
            "at most 2 times",
            cost <= 2 * check,
        )
    yield from _stated_rules(10 * rows)


def _cpu(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _known_grades(rows: int) -> dict[str, float]:
    X, rng = make_table("independent", rows), np.random.default_rng(0)
    y = np.clip(make_grades(X) + (rng.random(rows) < 0.05) * rng.choice([-1, 1], rows), 0, 4)
    with TemporaryDirectory() as scratch:
        table, path, out = (Path(scratch) / name for name in ("t.csv", "p.monograde", "out.csv"))
        frame = pl.DataFrame(X, schema=list(SPEC.columns))
        frame.with_columns(known=np.array(SPEC.grades)[y]).write_csv(table, float_precision=4)
        works = {
            "`check`": lambda: Project.check(table, SPEC, "known"),
            "`init --known`": lambda: Project.init(path, table, SPEC, known="known").progress(),
            "`status`": lambda: Project(path).status(),
            "`next`": lambda: Project(path).next(),
            "`export`": lambda: Project(path).export(out),
        }
        return {name: _cpu(work) for name, work in works.items()}


def _stated_rules(rows: int) -> Iterator[Figure]:
    X, rng = make_table("independent", rows), np.random.default_rng(0)
    y, rules = make_grades(X), []
    for _ in range(200):
        columns = rng.choice(8, rng.integers(2, 4), replace=False)
        limits = rng.uniform(1, 2, len(columns))
        covered = (X[:, columns] >= limits).all(axis=1)
        y[covered] = np.maximum(y[covered], 3)
        when = tuple((f"x{j}", float(limit)) for j, limit in zip(columns, limits, strict=True))
        rules.append(StatedRule(when, 3, 4))
    plain, ruled = Learner(X, 5), Learner(X, 5)
    ruled.replay(rules)
    in_turns = zip(turns(plain, y), turns(ruled, y), strict=False)
    without, with_rules = np.median(list(islice(in_turns, 20)), axis=0)
    yield Figure(
        f"Answer to next question with 200 stated rules, {rows:,} rows",
        f"{with_rules / without:.2f} times that without ({1000 * with_rules:.0f} ms)",
        "at most 1.5 times",
        bool(with_rules <= 1.5 * without),
    )
    plain.replay(Answer(row, y[row], y[row]) for row in range(200 - len(plain.log)))
    size = len(pickle.dumps(plain.freeze()))
    yield Figure(
        f"The frozen model, {rows:,} rows and 200 answers",
        f"{size / 1000:,.0f} kB",
        "under 1 MB",
        size < 1e6,
    )
