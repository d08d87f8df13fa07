"""The table's rows in order, highest first."""

from typing import NamedTuple

import numpy as np

from monograde.learning.claims.shares import estimate_shares, meant
from monograde.learning.evidence.grades import grade_rows, own_heights
from monograde.learning.evidence.state import State

CELLS = 250_000  # rows times grades at a time, which bounds the memory


class Ranking(NamedTuple):
    """Arrays over the table's rows."""

    rank: np.ndarray  # from 1, the highest; no two rows have the same
    expected_top: np.ndarray  # how many rows of this rank or higher should have the top grade


def rank_rows(state: State) -> Ranking:
    """By grade, and within a grade by the number, or else by the chance of the top grade.

    Answers and bounds are taken as certain. The model's own chances, and then the rows' values,
    break the ties that this leaves, so a better row is never ranked lower but for a clash.
    """
    n, step = len(state.pool.cases), max(CELLS // state.n_grades, 1)
    keys = np.empty((6, n))
    for start in range(0, n, step):
        keys[:, start : start + step] = _keys(state, np.arange(start, min(start + step, n)))
    order = np.lexsort([-key for key in keys[::-1] if np.ptp(key)] or keys[:1])
    rank, expected = np.empty(n, np.int64), np.empty(n)
    rank[order], expected[order] = np.arange(1, n + 1), meant(state, keys[2, order]).cumsum()
    return Ranking(rank, expected.clip(max=n * estimate_shares(state).share[-1]))


def _keys(state: State, rows: np.ndarray) -> list[np.ndarray]:
    """The weightiest first."""
    cases, grading = state.pool.cases.take(rows), grade_rows(state, rows)
    lower, upper = (end[rows] for end in state.relied_on)
    reach, cuts = grading.chances[:, :0:-1].cumsum(axis=1)[:, ::-1], np.arange(1, state.n_grades)
    held = np.where(cuts <= lower[:, None], 1, np.where(cuts > upper[:, None], 0, reach))
    heights = np.zeros(len(rows))
    if (estimator := state.standing.model.estimator) is not None:
        heights = own_heights(state, rows, estimator.heights(cases, grading.predicted))
    grade, values = grading.grade.clip(lower, upper), cases.ranks.sum(axis=1)
    return [grade, heights, held[:, -1], held.sum(axis=1), reach.sum(axis=1), values]
