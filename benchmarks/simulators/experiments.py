"""One run of each experiment, on one simulator. Each gives rows of figures."""

import time
from collections.abc import Iterator
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl

from benchmarks.simulators.kriging import Kriging
from benchmarks.simulators.problems import Simulator, runs
from monograde import Learner, Project, Spec
from monograde.learning.claims.validation import share_interval

Rows = Iterator[dict[str, Any]]

POOL, FRESH = 5000, 20_000  # points that may be run, and points that are graded
SCORED = (10, 15, 25, 40)
NOISE = 0.05  # of the number's deviation


def accuracy(simulator: Simulator, seed: int, noise: float = 0.0) -> Rows:
    """The worst 2% fail. The score is the misgraded fresh points, in percent of those that fail."""
    (X, y), (fresh, truth) = runs(simulator, POOL, seed), runs(simulator, FRESH, 10**6)
    y = y + np.random.default_rng([seed, 1]).normal(0, noise * truth.std(), POOL)
    limit = np.quantile(truth, 0.98)
    fails = truth >= limit
    ours, theirs = Learner(X, cuts=[limit], random_state=seed), Kriging(X, limit, seed, noise > 0)
    for method, learner in (("monograde", ours), ("kriging", theirs)):
        for before, after in zip((0, *SCORED), SCORED, strict=False):
            _run(learner, y, after - before)
            wrong = (learner.predict(fresh) != fails).sum()
            yield {"method": method, "runs": after, "score": 100 * wrong / fails.sum()}


def noisy(simulator: Simulator, seed: int) -> Rows:
    """The same with noise, which both methods learn."""
    return accuracy(simulator, seed, NOISE)


def intervals(simulator: Simulator, seed: int) -> Rows:
    """Of the numbers of fresh points. At last the limit is moved, so that 70% fail."""
    (X, y), (fresh, truth) = runs(simulator, POOL, seed), runs(simulator, 2000, 10**6)
    learner, moved = (Learner(X, cuts=[np.quantile(y, q)], random_state=seed) for q in (0.98, 0.3))

    def figures(learner: Learner, when: str) -> dict[str, Any]:
        _, low, high = learner.predict_numbers(fresh)
        held, width = 100 * np.mean((low <= truth) & (truth <= high)), np.median(high - low)
        return {"after": when, "held": held, "held at worst": held, "width": width / truth.std()}

    for before, after in ((0, 15), (15, 25), (25, 40)):
        _run(learner, y, after - before)
        yield figures(learner, f"{after} runs")
    moved.replay(learner.log)
    yield figures(moved, "40 runs and a move")


def shares(simulator: Simulator, seed: int) -> Rows:
    """Of a grade that 1.5% of 20,000 rows have."""
    X, y = runs(simulator, FRESH, seed)
    limit, kriging = np.quantile(y, 0.985), Kriging(X[:POOL], np.quantile(y, 0.985), seed)
    _run(kriging, y, 60)
    for kind, count in (("grades", 60), ("numbers", 40)):
        for chooser, rows in {"us": None, "kriging": kriging.rows, "chance": range(60)}.items():
            learner = Learner(X, cuts=[limit], random_state=seed)
            for turn in range(count):
                row = learner.ask() if rows is None else rows[turn]
                said = {"number": y[row]} if kind == "numbers" else {"grade": int(y[row] >= limit)}
                learner.tell(row, **said)
            share, low, high = (part[1] for part in learner.shares()[:3])
            yield {
                "answers": f"{count} {kind}, chosen by {chooser}",
                "error": 100 * abs(share / 0.015 - 1),
                "held": 100.0 * (low <= 0.015 <= high),
                "width": 100 * (high - low),
            }


def focus(simulator: Simulator, seed: int) -> Rows:
    """After 25 grades, a validation of 100 rows for a grade that 2% have."""
    X, y = runs(simulator, POOL, seed)
    fails, table = y >= np.quantile(y, 0.98), pl.DataFrame(X)
    spec = Spec.from_flags(up=table.columns, grades="pass,fail")
    with TemporaryDirectory() as folder:
        project = Project.init(
            f"{folder}/p.monograde", table.with_row_index("row"), spec, seed=seed
        )
        project.run(lambda case: spec.grades[int(fails[case["row"]])], 25)
        graded = project.graded().filter(pl.col("source") != "answered")
        given, true = (graded["grade"] == "fail").to_numpy(), fails[graded["row"]]
        for question in project.next(100, validate=True, focus="fail")["questions"]:
            grade = spec.grades[int(fails[question["values"]["row"]])]
            project.answer(question["id"], grade, validate=True)
        found = project.validation()["focus"]
    hits, some = (given & true).sum(), np.random.default_rng(seed).permutation(len(given))[:100]
    truths = {"precision": hits / max(given.sum(), 1), "recall": hits / true.sum(), "share": 0.02}
    right, flagged = (given & true)[some].sum(), (given[some].sum(), true[some].sum())
    at_random = dict(
        zip(truths, [(right, flagged[0]), (right, flagged[1]), (flagged[1], 100)], strict=True)
    )
    for figure, truth in truths.items():
        own, (count, among) = found[figure] or {"low": 0, "high": 1}, at_random[figure]
        low, high = share_interval(count, count, among)
        yield {
            "figure": figure,
            "held": 100.0 * (own["low"] - 1e-9 <= truth <= own["high"] + 1e-9),
            "width": 100 * (own["high"] - own["low"]),
            "width from random rows": 100 * (high - low),
        }


def speed(simulator: Simulator, seed: int) -> Rows:
    """Processor time from a number to the next question, at runs 36 to 45."""
    for method, rows in (("kriging", POOL), ("monograde", POOL), ("monograde", 1_000_000)):
        X, y = runs(simulator, rows, seed)
        limit = np.quantile(y, 0.98)
        learner = Kriging(X, limit, seed) if method == "kriging" else Learner(X, cuts=[limit])
        _run(learner, y, 35)
        start = time.process_time()
        _run(learner, y, 10)
        yield {"method": method, "rows": rows, "ms": 100 * (time.process_time() - start)}


def _run(learner: Any, numbers: np.ndarray, count: int) -> None:
    for _ in range(count):
        row = learner.ask()
        learner.tell(row, number=numbers[row])
