"""`dominance_counts` and exact `greedy` against threaded all-pairs loops, on 100,000 rows by 8.

The loops get integer ranks, and visit each pair once for both directions. Their results must equal
ours. `greedy` is the median, over its first 50 questions, of answer to next question; the loop
recounts N(x, y) over the unsettled rows only, and is timed before question 25.
"""

from collections.abc import Iterator
from functools import partial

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
    _count_all_pairs(_ranks(make_table("tied", 10)))
    for shape in SHAPES:
        X = make_table(shape, rows)
        ours = seconds(partial(dominance_counts, X))
        counts, loop = timed(partial(_count_all_pairs, _ranks(X)))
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
    times = turns(learner, y, QUESTIONS // 2)
    rows = np.flatnonzero(learner.lower < learner.upper)
    lower, upper = (bound[rows].astype(np.int32) for bound in (learner.lower, learner.upper))
    _worst_cases(_ranks(X[:10]), lower[:10], upper[:10])
    worst, loop = timed(partial(_worst_cases, _ranks(X[rows]), lower, upper))
    assert worst[rows == learner.ask()] == worst.max()
    return float(np.median(times + turns(learner, y, QUESTIONS // 2))), loop


def _ranks(X: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(as_ranks(X))


@njit(inline="always")
def _compare(ranks: np.ndarray, other: int, row: int) -> tuple[bool, bool]:
    below = above = True
    for column in range(ranks.shape[1]):
        below &= ranks[other, column] <= ranks[row, column]
        above &= ranks[other, column] >= ranks[row, column]
    return below, above


@njit(parallel=True)
def _count_all_pairs(ranks: np.ndarray) -> np.ndarray:
    counts = np.zeros((2, len(ranks)), np.int64)
    for row in prange(len(ranks)):
        down = up = 0
        for other in range(len(ranks)):
            below, above = _compare(ranks, other, row)
            down += below
            up += above
        counts[0, row], counts[1, row] = down, up
    return counts


@njit(parallel=True)
def _worst_cases(ranks: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    worst = np.zeros(len(ranks), np.int64)
    for row in prange(len(ranks)):
        eliminated = np.zeros(N_GRADES, np.int64)
        for other in range(len(ranks)):
            below, above = _compare(ranks, other, row)
            if below or above:
                for y in range(N_GRADES):
                    eliminated[y] += below * max(upper[other] - y, 0)
                    eliminated[y] += above * max(y - lower[other], 0)
        worst[row] = eliminated[lower[row] : upper[row] + 1].min()
    return worst
