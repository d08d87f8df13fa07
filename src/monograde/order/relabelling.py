"""The monotone grades nearest to given ones: isotonic regression on the order of the rows."""

import numpy as np
from numpy.typing import ArrayLike

from monograde.errors import MonogradeError
from monograde.order.clashes import fewest_to_drop
from monograde.order.cuts import minimum_cut
from monograde.order.dominance import highest_below
from monograde.order.ranks import as_ranks, distinct_rows
from monograde.order.vectors import as_numbers, positive_weights

LOSSES = ("absolute", "zero-one", "squared")


def relabel(
    X: ArrayLike, y: ArrayLike, loss: str = "absolute", weights: ArrayLike | None = None
) -> np.ndarray:
    """New labels, monotone in the rows of `X`, with the least weighted loss against `y`.

    - "absolute": the least sum of changes. Of all best labellings this is the lowest.
    - "zero-one": the fewest rows changed. Those rows then move as little as the others allow.
    - "squared": the least sum of squared changes. The result is unique, and holds fractions.

    The first two use only values that occur in `y`. Equal rows get equal labels. Raises
    `MonogradeError` for NaN, text, a negative weight or an unknown loss.

    >>> relabel([[0, 0], [1, 0], [0, 1], [1, 1]], [1, 0, 2, 3]).tolist()
    [0, 0, 2, 3]
    >>> relabel([[0, 0], [1, 0], [0, 1], [1, 1]], [1, 0, 2, 3], loss="squared").tolist()
    [0.5, 0.5, 2.0, 3.0]
    """
    if loss not in LOSSES:
        raise MonogradeError(f"There is no loss {loss!r}. Choose from {', '.join(LOSSES)}.")
    ranks = as_ranks(X)
    values, grades = np.unique(as_numbers("y", y, len(ranks)), return_inverse=True)
    first, inverse = distinct_rows(np.column_stack([ranks, grades]))
    weights = np.bincount(inverse, positive_weights(weights, len(ranks)))
    ranks, grades = ranks.take(first, axis=0), grades[first]

    if loss == "squared":
        return _least_squares(ranks, values[grades].astype(np.float64), weights)[inverse]
    if loss == "absolute":
        return values[_least_absolute(ranks, grades, weights)][inverse]
    dropped = fewest_to_drop(ranks, grades, grades, weights)
    grades[dropped] = mend(ranks, grades, grades, dropped)
    return values[grades][inverse]


def mend(ranks: np.ndarray, low: np.ndarray, high: np.ndarray, dropped: np.ndarray) -> np.ndarray:
    """A grade for each `dropped` answer, near its old range, that clashes with no other answer.

    The answers that stay must be free of clashes, as `fewest_to_drop` leaves them.
    """
    kept, rows, top = ~dropped, ranks[dropped], high.max(initial=0)
    # By the answers that set the bounds, since numbers take more steps than `Bounds` can hold.
    floor = np.append(low[kept], 0)[highest_below(ranks[kept], low[kept], rows)[1]]
    ceiling = np.append(high[kept], top)[highest_below(-ranks[kept], top - high[kept], -rows)[1]]
    # The dropped answers may clash with one another. Mending that keeps them within those bounds,
    # because the bounds are monotone.
    return _least_absolute(rows, np.clip(low[dropped], floor, ceiling), np.ones(len(rows)))


def _least_absolute(ranks: np.ndarray, grades: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Absolute loss is a sum over thresholds, so halve the range of grades, one cut at a time."""
    result = grades.copy()  # always within the range that the row's part has left
    parts = [np.arange(len(ranks))] if len(ranks) else []
    while parts:
        rows = parts.pop()
        own = result[rows]
        if own.min() == own.max():
            continue
        middle = (own.min() + own.max()) // 2
        up = _best_upper_set(ranks, rows, np.where(own > middle, 1, -1) * weights[rows])
        result[rows] = np.where(up, np.maximum(own, middle + 1), np.minimum(own, middle))
        parts += [part for part in (rows[up], rows[~up]) if len(part) > 1]
    return result


def _least_squares(ranks: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Split each part into the rows that end above its mean and the rest, until none splits."""
    result = y.copy()
    parts = [(np.arange(len(ranks)), -np.inf, np.inf)] if len(ranks) else []
    while parts:
        rows, floor, ceiling = parts.pop()
        own = y[rows]
        # The clip only undoes rounding, which could otherwise break the order in the last digit.
        mean = own[0] + (own - own[0]) @ weights[rows] / weights[rows].sum()
        mean = min(max(mean, floor), ceiling)
        up = _best_upper_set(ranks, rows, (own - mean) * weights[rows])
        if up.all() or not up.any():
            result[rows] = mean
        else:
            parts += [(rows[up], mean, ceiling), (rows[~up], floor, mean)]
    return result


def _best_upper_set(ranks: np.ndarray, rows: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """A mask over `rows` of their smallest upper set with the greatest sum of gains."""
    gaining = gains > 0
    up = np.empty(len(rows), np.bool_)
    up[gaining], up[~gaining] = minimum_cut(
        ranks.take(rows[gaining], axis=0),
        gains[gaining],
        ranks.take(rows[~gaining], axis=0),
        -gains[~gaining],
    )
    return up
