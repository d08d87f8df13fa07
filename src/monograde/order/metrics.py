"""How well two orders agree, from their order matrices (Strijov and Kuznetsov).

Each argument is a vector of scores or an order matrix, so partial orders compare too.
"""

import numpy as np
from numpy.typing import ArrayLike

from monograde.errors import MonogradeError
from monograde.order.matrices import as_order


def spearman(first: ArrayLike, second: ArrayLike) -> float:
    """Spearman's rho: the correlation of each object's wins less its losses.

    Without ties this is 1 - 6 S / (m (m^2 - 1)), where S sums the squared row sums of Z1 - Z2.

    >>> spearman([1, 2, 3], [1, 3, 2])
    0.5
    """
    a, b = (signs.sum(axis=1, dtype=np.float64) for signs in _signs(first, second))
    return _cosine(a @ b, a @ a, b @ b)


def kendall(first: ArrayLike, second: ArrayLike) -> float:
    """Kendall's tau-b. A pair that an order leaves incomparable counts as a tie.

    Without ties this is 1 - 2 K / (m (m - 1)), where K sums the squares of Z1 - Z2.

    >>> kendall([1, 2, 3, 4, 5], [2, 1, 3, 4, 5])
    0.8
    """
    a, b = _signs(first, second)
    return _cosine((a * b).sum(), (a * a).sum(), (b * b).sum())


def multiclass_auc(truth: ArrayLike, scores: ArrayLike, *, tie_credit: float = 0.5) -> float:
    """Of the pairs that `truth` orders strictly, the share that `scores` orders the same way.

    A pair that `scores` ties earns `tie_credit`: 0.5 as in the ROC curve, 0 as in the slides.

    >>> multiclass_auc([0, 1, 2], [0.1, 0.7, 0.7], tie_credit=0.25)
    0.75
    """
    if not 0 <= tie_credit <= 1:
        raise MonogradeError(f"tie_credit must lie between 0 and 1, but is {tie_credit}.")
    a, b = _signs(truth, scores)
    verdicts = b[a > 0]
    if not len(verdicts):
        raise MonogradeError("The truth has only one grade, so there is no pair to put in order.")
    return float(((verdicts > 0).sum() + tie_credit * (verdicts == 0).sum()) / len(verdicts))


def _signs(first: ArrayLike, second: ArrayLike) -> list[np.ndarray]:
    """For each order: 1 where object i is strictly above k, -1 where below, and otherwise 0."""
    orders = as_order(first), as_order(second)
    if len(orders[0]) != len(orders[1]):
        raise MonogradeError(
            f"Both orders must be of the same objects, but one has {len(orders[0])} "
            f"and the other {len(orders[1])}."
        )
    return [Z.astype(np.int8) - Z.T for Z in orders]


def _cosine(product: float, first_square: float, second_square: float) -> float:
    if not first_square or not second_square:
        raise MonogradeError("One order puts no object above another, so it has no correlation.")
    return float(product / np.sqrt(float(first_square) * float(second_square)))
