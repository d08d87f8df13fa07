"""Clashes among answers, each a range of grades `low[i]` to `high[i]` for the row `ranks[i]`.

Answer i clashes with answer j when row i is below row j and yet `low[i] > high[j]`. Then i is *too
high* and j is *too low*. That is dominance with one more column, so the pairs need never be listed.
"""

import numpy as np

from monograde.order.cuts import minimum_cut
from monograde.order.dominance import count_below, highest_below, related
from monograde.order.ranks import distinct_rows
from monograde.order.vectors import positive_weights


def clash_counts(
    ranks: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each answer, the clashes in which it is too high, and those in which it is too low.

    Either sums to the number of clashing pairs.

    >>> grades = np.array([2, 0, 1])
    >>> [part.tolist() for part in clash_counts(np.array([[0], [1], [2]]), grades, grades)]
    [[2, 0, 0], [0, 1, 1]]
    """
    as_high, as_low, inverse = _two_roles(ranks, low, high)
    copies = np.bincount(inverse)
    return (
        count_below(-as_low, -as_high, copies)[inverse],
        count_below(as_high, as_low, copies)[inverse],
    )


def clash_pairs(ranks: np.ndarray, low: np.ndarray, high: np.ndarray, limit: int) -> np.ndarray:
    """The `limit` clashes with the widest gap in grade, widest first, as rows (too high, too low).

    >>> grades = np.array([2, 1, 0])
    >>> clash_pairs(np.array([[0], [1], [2]]), grades, grades, limit=10).tolist()
    [[0, 2], [0, 1], [1, 2]]
    """
    ranks = np.asfortranarray(ranks)
    widest = np.append(low, 0)[highest_below(ranks, low, ranks)[1]] - high
    pairs = np.empty((0, 2), np.int64)
    for row in np.argsort(-widest, kind="stable")[:limit]:
        gap_to_beat = low[pairs[-1, 0]] - high[pairs[-1, 1]] if len(pairs) == limit else 0
        if widest[row] <= gap_to_beat:
            break
        others = np.flatnonzero(related(ranks, ranks[row])[0] & (low > high[row]))
        pairs = np.vstack([pairs, np.column_stack([others, np.full_like(others, row)])])
        pairs = pairs[np.lexsort([*pairs.T[::-1], high[pairs[:, 1]] - low[pairs[:, 0]]])[:limit]]
    return pairs


def fewest_to_drop(
    ranks: np.ndarray, low: np.ndarray, high: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """A mask of the answers of least total weight whose removal leaves no clash.

    "Clashes with" is a partial order, and what stays is its heaviest antichain. By Dilworth's
    theorem that comes from a minimum cut, with every answer as a source and as a sink.

    >>> grades = np.array([2, 0, 1])
    >>> fewest_to_drop(np.array([[0], [1], [2]]), grades, grades).tolist()
    [True, False, False]
    """
    as_high, as_low, inverse = _two_roles(ranks, low, high)
    weights = np.bincount(inverse, positive_weights(weights, len(ranks)))
    # An answer stays if it is reached as a source only. All that it is too high for are then
    # reached as sinks, so they go.
    as_source, as_sink = minimum_cut(as_high, weights, as_low, weights)
    return (as_sink | ~as_source)[inverse]


def _two_roles(
    ranks: np.ndarray, low: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct answers twice, so that i clashes with j when `as_high[i]` is below `as_low[j]`;
    and which of them each answer is."""
    first, inverse = distinct_rows(np.column_stack([ranks, low, high]))
    as_high = np.column_stack([ranks[first], -low[first].astype(np.int32)])
    as_low = np.column_stack([ranks[first], -1 - high[first].astype(np.int32)])
    return as_high, as_low, inverse
