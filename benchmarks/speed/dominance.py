"""`dominance_counts` and exact `greedy` against threaded all-pairs loops, on 100,000 rows by 8.

The loops get integer ranks, visit each pair once for both directions, and run along columns, which
lets them use vector instructions and is twice as fast as row by row. Their results must equal
ours. `greedy` is the median, over its first 50 questions, of answer to next question; the loop
recounts N(x, y) over the unsettled rows only, and is timed before question 25.
"""

from collections.abc import Iterator
from functools import partial
from itertools import islice

import numpy as np
from numba import njit, prange

from benchmarks.datasets import SHAPES, make_grades, make_table
from benchmarks.speed.questions import N_GRADES, QUESTIONS, turns
from benchmarks.speed.timing import Figure, seconds, timed
from monograde import Learner
from monograde.order import dominance_counts
from monograde.order.ranks import as_ranks


def measure(scale: float = 1.0) -> Iterator[Figure]:
    rows = max(round(100_000 * scale), 1000)
    _count_all_pairs(_columns(make_table("tied", 10)))
    for shape in SHAPES:
        X = make_table(shape, rows)
        ours = seconds(partial(dominance_counts, X))
        counts, loop = timed(partial(_count_all_pairs, _columns(X)))
        assert np.array_equal(counts, dominance_counts(X))
        yield _figure(f"`dominance_counts`, {rows:,} rows, {shape}", ours, loop, 8)
    for shape in SHAPES:
        ours, loop = _greedy(make_table(shape, rows))
        yield _figure(f"Answer to next question, `greedy`, {rows:,} rows, {shape}", ours, loop, 20)


def _figure(work: str, ours: float, loop: float, target: int) -> Figure:
    measured = f"{loop / ours:.0f} times as fast ({ours:.3f} s against {loop:.1f} s)"
    return Figure(work, measured, f"at least {target} times", loop >= target * ours)


def _greedy(X: np.ndarray) -> tuple[float, float]:
    learner, y = Learner(X, N_GRADES, strategy="greedy"), make_grades(X)
    playing = turns(learner, y)
    times = list(islice(playing, QUESTIONS // 2))
    rows = np.flatnonzero(learner.lower < learner.upper)
    lower, upper = (bound[rows].astype(np.int32) for bound in (learner.lower, learner.upper))
    _worst_cases(_columns(X[:10]), lower[:10], upper[:10])
    worst, loop = timed(partial(_worst_cases, _columns(X[rows]), lower, upper))
    assert worst[rows == learner.ask()] == worst.max()
    return float(np.median(times + list(islice(playing, QUESTIONS // 2)))), loop


def _columns(X: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(as_ranks(X).T)


@njit
def _compare(columns: np.ndarray, row: int) -> tuple[np.ndarray, np.ndarray]:
    below, above = np.ones(columns.shape[1], np.bool_), np.ones(columns.shape[1], np.bool_)
    for column in range(len(columns)):
        values, value = columns[column], columns[column, row]
        for other in range(len(values)):
            below[other] &= values[other] <= value
            above[other] &= values[other] >= value
    return below, above


@njit(parallel=True)
def _count_all_pairs(columns: np.ndarray) -> np.ndarray:
    counts = np.zeros((2, columns.shape[1]), np.int64)
    for row in prange(columns.shape[1]):
        below, above = _compare(columns, row)
        counts[0, row], counts[1, row] = below.sum(), above.sum()
    return counts


@njit(parallel=True)
def _worst_cases(columns: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    worst = np.full(len(lower), np.iinfo(np.int64).max)
    for row in prange(len(lower)):
        below, above = _compare(columns, row)
        related = np.flatnonzero(below | above)
        for y in range(lower[row], upper[row] + 1):
            eliminated = 0
            for other in related:
                eliminated += below[other] * max(upper[other] - y, 0)
                eliminated += above[other] * max(y - lower[other], 0)
            worst[row] = min(worst[row], eliminated)
    return worst
