"""What range answers imply, and which of them clash.

Answers come as three arrays: their rows' `ranks`, and the `low` and `high` ends of their grades.
Two answers clash when one's row is below the other's, yet its range lies wholly above.
"""

from typing import NamedTuple

import numpy as np

from monograde.order._bits.scans import flag_related
from monograde.order.clashes import clash_counts
from monograde.order.dominance import first_below
from monograde.order.kernels import kernel


class Bounds(NamedTuple):
    lower: np.ndarray
    upper: np.ndarray
    floor: np.ndarray  # the answer that sets `lower`, or -1
    ceiling: np.ndarray  # the answer that sets `upper`, or -1


def implied_bounds(
    ranks: np.ndarray, low: np.ndarray, high: np.ndarray, n_grades: int, queries: np.ndarray
) -> Bounds:
    """The lowest and highest grade that answers without clashes leave each query."""
    lower, floor = _floor(ranks, low, queries)
    from_top, ceiling = _floor(-ranks, n_grades - 1 - high, -queries)
    return Bounds(lower, n_grades - 1 - from_top, floor, ceiling)


def _floor(
    ranks: np.ndarray, grades: np.ndarray, queries: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The highest grade below each query, and the answer that gives it."""
    # Of answers with one grade, the highest row comes first: it is the nearest to the query.
    order = np.lexsort((-ranks.sum(axis=1), -grades))[: np.count_nonzero(grades)]
    answer = np.append(order, -1)[first_below(ranks[order], queries)]
    return np.append(grades, 0).astype(np.int16)[answer], answer


def bounds_when_answered(
    ranks: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    n_grades: int,
    replaces: np.ndarray,
    start: int,
) -> tuple[np.ndarray, np.ndarray]:
    """For each answer from `start` on, the bounds that the answers before it left its row.

    `replaces` holds the earlier answer that each one revises, or -1.
    """
    standing = np.arange(len(low)) < start
    standing[replaces[:start][replaces[:start] >= 0]] = False
    clashes = np.zeros(len(low), np.int64)
    if start:
        clashes[standing] = sum(clash_counts(ranks[standing], low[standing], high[standing]))
    columns = np.ascontiguousarray(ranks.T, np.int32)
    low, high = low.astype(np.int64), high.astype(np.int64)
    return _replay(columns, low, high, n_grades, replaces, start, standing, clashes)


@kernel()
def _replay(
    columns: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    n_grades: int,
    replaces: np.ndarray,
    start: int,
    standing: np.ndarray,
    clashes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    n = len(low)
    lower, upper = np.zeros(n, np.int64), np.full(n, n_grades - 1)
    below, above = np.empty(n, np.bool_), np.empty(n, np.bool_)
    for new in range(start, n):
        flag_related(columns, columns[:, new].copy(), below[:new], above[:new])
        old = replaces[new]  # an answer to the same row, so the same flags hold for it
        if old >= 0:
            standing[old] = False
        for i in range(new):
            if not (standing[i] and (below[i] or above[i])):
                continue
            if old >= 0:
                clashes[i] -= (below[i] and low[i] > high[old]) or (above[i] and high[i] < low[old])
            if clashes[i] == 0 and below[i]:
                lower[new] = max(lower[new], low[i])
            if clashes[i] == 0 and above[i]:
                upper[new] = min(upper[new], high[i])
            if (below[i] and low[i] > high[new]) or (above[i] and high[i] < low[new]):
                clashes[i] += 1
                clashes[new] += 1
        standing[new] = True
    return lower[start:], upper[start:]


def count_separate_clashes(ranks: np.ndarray, low: np.ndarray, high: np.ndarray) -> int:
    """The size of a maximal set of clashes that share no answer: at least so many are slips."""
    columns = np.ascontiguousarray(ranks.T, np.int32)
    return _match_clashes(columns, low.astype(np.int64), high.astype(np.int64))


@kernel()
def _match_clashes(columns: np.ndarray, low: np.ndarray, high: np.ndarray) -> int:
    n = len(low)
    matched = np.zeros(n, np.bool_)
    below, above = np.empty(n, np.bool_), np.empty(n, np.bool_)
    for new in range(n):
        flag_related(columns, columns[:, new].copy(), below[:new], above[:new])
        for i in range(new):
            clash = (below[i] and low[i] > high[new]) or (above[i] and high[i] < low[new])
            if clash and not matched[i]:
                matched[i] = matched[new] = True
                break
    return matched.sum() // 2
