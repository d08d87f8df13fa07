"""Handing over: the scorecard, the column `because`, `explain` and the report, in CPU seconds.

Each project has 60 random rows answered. A command is timed from opening the project, so it pays
for fitting the model, and after a first run that loads the kernels.
"""

import time
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import polars as pl

from benchmarks.datasets import make_grades, make_table
from benchmarks.learning.rivals import lightgbm
from benchmarks.speed.timing import Figure
from monograde import Project, Scorecard, Spec
from monograde.tables import read_table, write_table


def measure(scale: float = 1.0) -> Iterator[Figure]:
    with TemporaryDirectory() as scratch:
        for part in (_making, _grading, _explaining, _reporting):
            yield from part(Path(scratch), scale)


def _making(folder: Path, scale: float) -> Iterator[Figure]:
    for rows in (2000, max(int(100_000 * scale), 3000)):
        path = _project(folder, make_table("independent", rows))
        Project(path).status(), Project(path).scorecard()
        ours, status = (
            _cpu(lambda f=f, p=path: f(Project(p))) for f in (Project.scorecard, Project.status)
        )
        yield _ratio(f"`scorecard`, {rows:,} rows", ours, status, "`status`", 3)


def _grading(folder: Path, scale: float) -> Iterator[Figure]:
    X, new = (
        make_table("independent", 3000, seed=1),
        make_table("independent", int(1e6 * scale), seed=2),
    )
    project, frame = Project(_project(folder, X)), _frame(new)
    card, trees = project.scorecard(), lightgbm(X.shape[1]).fit(X, make_grades(X))
    ours, theirs = _cpu(lambda: card.predict(frame)), _cpu(lambda: trees.predict(new))
    yield _ratio(
        f"`Scorecard.predict`, {len(new):,} rows", ours, theirs, "LightGBM with 100 trees", 1
    )

    frame.write_csv(folder / "new.csv")
    yield from _scoring(card, folder / "new.csv", folder / "scored.csv")

    project.graded()
    blanks = pl.Series(dtype=pl.String).clear(len(new))

    def apply() -> None:
        Project(project.path).apply(folder / "new.csv", folder / "graded.csv")

    with patch(
        "monograde.handover.because.Because.column", lambda _, cases, *rest: blanks[: len(cases)]
    ):
        bare = _cpu(apply)
    yield _ratio(f"`apply`, {len(new):,} rows", _cpu(apply), bare, "without `because`", 2)


def _scoring(card: Scorecard, source: Path, out: Path) -> Iterator[Figure]:
    """Against reading the same file, and writing the same result with nothing to work out."""
    ours = min(_cpu(lambda: Project.apply_card(card, source, out)) for _ in range(3))
    added = pl.read_csv(out).drop(pl.read_csv(source, n_rows=1).columns)
    peers = {
        "monograde's reader and writer": lambda: write_table(read_table(source).hstack(added), out),
        "Polars alone": lambda: pl.read_csv(source).hstack(added).write_csv(out),
    }
    for peer, copy in peers.items():
        theirs = min(_cpu(copy) for _ in range(3))
        yield _ratio(f"`apply` with a card, {len(added):,} rows", ours, theirs, peer, 2)


def _explaining(folder: Path, scale: float) -> Iterator[Figure]:
    X = np.array(list(product(range(round(10 * scale**0.2)), repeat=5)), float)
    path = _project(folder, X, n_grades=100)
    id = Project(path).next()["questions"][0]["id"]
    values = {name: Project(path).values(id)[name] for name in Project(path).spec.columns}
    new = _cpu(lambda: Project(path).grade_case(values))
    ours = _cpu(lambda: Project(path).explain(id))
    yield _ratio(f"`explain`, {len(X):,} rows and 100 grades", ours, new, "`grade_case`", 2)


def _reporting(folder: Path, scale: float) -> Iterator[Figure]:
    paths = [_project(folder, make_table("correlated", 2000, columns)) for columns in (2, 30, 200)]
    _, narrow, wide = (_cpu(lambda p=p: Project(p).report(folder / "report.html")) for p in paths)
    yield _ratio("`report`, 200 columns", wide, narrow, "with 30", 2)


def _frame(X: np.ndarray) -> pl.DataFrame:
    return pl.DataFrame(X.round(4), schema=[f"x{j}" for j in range(X.shape[1])], orient="row")


def _project(folder: Path, X: np.ndarray, n_grades: int = 5) -> Path:
    table, truth = _frame(X), make_grades(X, n_grades)
    spec = Spec.from_flags(table.columns, [], [f"g{grade}" for grade in range(n_grades)])
    asked = np.random.default_rng(0).choice(len(X), 60, replace=False)
    known = (
        pl.Series([None], dtype=pl.String)
        .clear(len(X))
        .scatter(asked, [f"g{g}" for g in truth[asked]])
    )
    path = folder / f"{len(list(folder.iterdir()))}.monograde"
    return Project.init(path, table.with_columns(known=known), spec, known="known").path


def _cpu(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _ratio(work: str, ours: float, theirs: float, peer: str, most: float) -> Figure:
    measured = f"{ours / theirs:.2f} times {peer} ({ours:.2f} s against {theirs:.2f} s)"
    return Figure(work, measured, f"at most {most:g}", ours <= most * theirs)
