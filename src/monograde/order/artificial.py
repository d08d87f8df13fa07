"""The two generators of artificial data in Soons and Feelders, section 5.1."""

import math
from numbers import Integral

import numpy as np

from monograde.errors import MonogradeError
from monograde.order.sampling import RandomState, sample_monotone


def make_matrix_data(
    size: int, density: float, n_grades: int = 2, random_state: RandomState = None
) -> tuple[np.ndarray, np.ndarray]:
    """`X`, a share `density` of the cells of a square matrix, and a uniform monotone grading `y`.

    A row of `X` is a cell's two coordinates, each from 0 to `size - 1`. Rows come in random order.

    >>> X, y = make_matrix_data(10, 0.3, random_state=0)
    >>> X.shape, y.shape
    ((30, 2), (30,))
    """
    _check_count("size", size)
    _check_share("density", density)
    rng = np.random.default_rng(random_state)
    cells = rng.choice(size * size, round(density * size * size), replace=False)
    X = np.column_stack(np.divmod(cells, size))
    return X, sample_monotone(X, n_grades, rng)


def make_normal_data(
    n_rows: int, comparability: float = 0.5, n_grades: int = 2, random_state: RandomState = None
) -> tuple[np.ndarray, np.ndarray]:
    """`X`, two correlated standard normal columns, and a uniform monotone grading `y`.

    The correlation rho is the one that gives the expected `comparability`, 1/2 + asin(rho) / pi.

    >>> X, y = make_normal_data(200, 0.5, n_grades=7, random_state=0)
    >>> X.shape, y.shape
    ((200, 2), (200,))
    """
    _check_count("n_rows", n_rows)
    _check_share("comparability", comparability)
    rng = np.random.default_rng(random_state)
    angle = math.pi * (comparability - 0.5)
    X = rng.normal(size=(n_rows, 2))
    X[:, 1] = math.sin(angle) * X[:, 0] + math.cos(angle) * X[:, 1]
    return X, sample_monotone(X, n_grades, rng)


def _check_count(name: str, value: int) -> None:
    if not isinstance(value, Integral) or value < 1:
        raise MonogradeError(f"{name} must be a whole number, at least 1, not {value!r}.")


def _check_share(name: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise MonogradeError(f"{name} must lie between 0 and 1, not {value!r}.")
