"""The weighted-copies training set of Soons and Feelders, section 3.2."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import _safe_indexing, check_consistent_length

from monograde.errors import MonogradeError


def weighted_copies(
    X: Any, low: ArrayLike, high: ArrayLike, n_grades: int, ambiguity: float = 0.5
) -> tuple[Any, np.ndarray, np.ndarray]:
    """`X`, `y` and `sample_weight` that let any estimator learn from ranges of grades.

    A row whose range `low` to `high` (0 to `n_grades` - 1) holds s grades appears once with each,
    at weight 1/s. Only rows that are `narrow_enough` are used. `X` is an array or a frame.

    >>> X, y, weight = weighted_copies([[1], [2], [3]], [0, 0, 2], [0, 3, 3], n_grades=4)
    >>> X, y.tolist(), weight.tolist()
    ([[1], [3], [3]], [0, 2, 3], [1.0, 0.5, 0.5])
    """
    check_consistent_length(X, low, high)
    low, high = np.asarray(low), np.asarray(high)
    if low.ndim != 1 or high.ndim != 1 or {low.dtype.kind, high.dtype.kind} - set("iu"):
        raise MonogradeError("low and high must each hold one whole number for each row.")
    low, high = low.astype(np.int64), high.astype(np.int64)
    if (wrong := (low < 0) | (low > high) | (high >= n_grades)).any():
        row = wrong.argmax()
        raise MonogradeError(
            f"Row {row} has the range {low[row]} to {high[row]}. "
            f"A range must rise, and lie within 0 to {n_grades - 1}."
        )
    sizes = high - low + 1
    copies = np.where(narrow_enough(sizes, n_grades, ambiguity), sizes, 0)
    rows = np.repeat(np.arange(len(low)), copies)
    nth_copy = np.arange(len(rows)) - (np.cumsum(copies) - copies)[rows]
    return _safe_indexing(X, rows), low[rows] + nth_copy, 1 / sizes[rows]


def narrow_enough(sizes: np.ndarray, n_grades: int, ambiguity: float) -> np.ndarray:
    """Which ranges hold one grade, or at most the share `ambiguity` (the paper's a) of them all."""
    if not 0 <= ambiguity <= 1:
        raise MonogradeError(f"ambiguity must lie between 0 and 1, but is {ambiguity}.")
    narrow = (sizes == 1) | (sizes / n_grades <= ambiguity)
    if not narrow.any():
        raise MonogradeError(
            f"No range is narrow enough for ambiguity={ambiguity}. Raise it, or grade more rows."
        )
    return narrow
