"""Replay strategies against grades that are known already, and compare how fast they learn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from monograde.errors import MonogradeError
from monograde.learning.cluster import map_on_cluster
from monograde.learning.evidence.log import Answer, Number
from monograde.learning.learner import Learner
from monograde.learning.learning_curves import LearningCurve, Simulation
from monograde.tables import Cases, Spec, encode, known_answers, to_polars

STRATEGIES = ("auto", "greedy", "random")
BUDGET = 50
REPEATS = 5
MAX_ROWS = 2000  # a larger table is sampled, since every run grades it at every checkpoint


@dataclass(frozen=True)
class _Trial:
    """What all runs share."""

    cases: Cases
    spec: Spec
    low: np.ndarray
    high: np.ndarray
    number: np.ndarray
    checkpoints: tuple[int, ...]


def simulate(
    table: Any,
    spec: Spec,
    known: str,
    strategies: Sequence[Any] = STRATEGIES,
    *,
    budget: int = BUDGET,
    repeats: int = REPEATS,
    max_rows: int = MAX_ROWS,
    random_state: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Simulation:
    """Let each strategy ask up to `budget` questions, answered from the column `known`.

    Every question counts, spot checks too, and gets the recorded grade even where that clashes
    with earlier answers. Rows with no known grade are left out. Run r of each strategy has the
    seed `random_state + r`, so the result is the same on one process, on `jobs` of them, or on
    the Dask cluster at `scheduler`. `progress(done, total)` is called as runs end.

    Known grades are those of whole cases, so a spec with parts is learned as `flattened`.
    """
    sizes = {"budget": budget, "repeats": repeats, "max_rows": max_rows, "jobs": jobs}
    for name, value in sizes.items():
        if value < 1:
            raise MonogradeError(f"{name} must be at least 1, not {value}.")
    names = [s if isinstance(s, str) else type(s).__name__ for s in strategies]
    if not names or len(set(names)) < len(names):
        raise MonogradeError(f"Name at least one strategy, and each only once; got {names}.")

    frame, spec = to_polars(table), spec.flattened()
    trial = _make_trial(frame, spec, known, budget, max_rows, random_state)
    for strategy in strategies:  # refuse a misspelt name before the work, not midway
        Learner(trial.cases, spec=spec, strategy=strategy)
    runs = [(strategy, random_state + r) for strategy in strategies for r in range(repeats)]
    results = []
    for result in _play_all(trial, runs, jobs, scheduler):
        results.append(result)
        if progress:
            progress(len(results), len(runs))

    curves = tuple(
        LearningCurve(name, *map(np.array, zip(*results[start : start + repeats], strict=True)))
        for name, start in zip(names, range(0, len(runs), repeats), strict=True)
    )
    return Simulation(len(trial.cases), len(frame), trial.checkpoints, curves)


def checkpoints(budget: int) -> tuple[int, ...]:
    """1, 2, 5, 10, 20, 50, ... below the budget, then the budget."""
    steps = (step * 10**power for power in range(len(str(budget))) for step in (1, 2, 5))
    return (*(step for step in steps if step < budget), budget)


def _make_trial(
    frame: Any, spec: Spec, known: str, budget: int, max_rows: int, seed: int
) -> _Trial:
    low, high, number = known_answers(frame, known, spec)
    encode(frame, spec)  # check the whole table first, so that an error names the true row
    rows = np.flatnonzero(low >= 0)
    if not len(rows):
        raise MonogradeError(f"Column {known!r} holds no grade. Name a column of known grades.")
    if len(rows) > max_rows:
        rows = np.sort(np.random.default_rng(seed).choice(rows, max_rows, replace=False))
    cases = encode(frame[rows], spec)
    return _Trial(cases, spec, low[rows], high[rows], number[rows], checkpoints(budget))


_Result = tuple[list[float], list[float], int]


def _play_all(
    trial: _Trial, runs: list[tuple[Any, int]], jobs: int, scheduler: str | None
) -> Iterator[_Result]:
    if scheduler:
        return map_on_cluster(_play, trial, runs, scheduler)
    from joblib import Parallel, delayed

    return Parallel(jobs, return_as="generator")(delayed(_play)(trial, run) for run in runs)


def _play(trial: _Trial, run: tuple[Any, int]) -> _Result:
    """One run: the shares right and settled at each checkpoint, and the questions asked."""
    strategy, seed = run
    learner = Learner(trial.cases, spec=trial.spec, strategy=strategy, random_state=seed)
    right, settled, asked = [], [], 0
    for checkpoint in trial.checkpoints:
        while asked < checkpoint and (row := learner.ask()) is not None:
            number, answer = trial.number[row], Answer(row, trial.low[row], trial.high[row])
            learner.replay([answer if np.isnan(number) else Number(row, number)])
            asked += 1
        grade, counts = learner.grading().grade, learner.progress()
        right.append(float(np.mean((trial.low <= grade) & (grade <= trial.high))))
        settled.append((counts.answered + counts.implied) / counts.rows)
    return right, settled, asked
