"""Order matrices and their cones (Strijov and Kuznetsov).

The order matrix Z of m objects has Z[i, k] true when object i is at or above object k. The
order's cone holds the non-negative scores that respect it. Everything here is m by m, so it
serves small sets; the counts in `dominance` serve large ones.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from monograde.errors import LimitError, MonogradeError
from monograde.order.ranks import as_ranks

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_OBJECTS = 10_000


def order_matrix(X: ArrayLike) -> np.ndarray:
    """The order matrix of a vector of scores, or of a table's rows compared in every column.

    >>> order_matrix([10, 30, 10]).astype(int).tolist()
    [[1, 0, 1], [1, 1, 1], [1, 0, 1]]
    """
    ranks = as_ranks(np.reshape(X, (-1, 1)) if np.ndim(X) == 1 else X)
    _check_size(len(ranks))
    Z = np.ones((len(ranks), len(ranks)), dtype=bool)
    for column in ranks.T:
        Z &= column[:, None] >= column
    return Z


def order_from_pairs(n: int, pairs: Iterable[tuple[int, int]]) -> np.ndarray:
    """The order matrix of objects 0 to n-1 that follows from (higher, lower) pairs.

    >>> order_from_pairs(3, [(0, 1), (1, 2)]).astype(int).tolist()
    [[1, 1, 1], [0, 1, 1], [0, 0, 1]]

    Raises `MonogradeError` if the pairs form a cycle.
    """
    _check_size(n)
    Z = np.eye(n, dtype=bool)
    for higher, lower in pairs:
        if not (0 <= higher < n and 0 <= lower < n):
            raise MonogradeError(f"The pair {(higher, lower)} names an object not in 0 to {n - 1}.")
        if Z[lower, higher]:
            raise MonogradeError(
                f"The order is cyclic: the pair {(higher, lower)} puts {higher} above {lower}, "
                "which is at or above it already. Remove a pair of the cycle."
            )
        if not Z[higher, lower]:
            Z[Z[:, higher].copy()] |= Z[lower]
    return Z


def as_order(ranking: ArrayLike) -> np.ndarray:
    """The order matrix of a vector of scores; or a given order matrix, once checked."""
    if np.ndim(ranking) == 1:
        return order_matrix(ranking)
    given = np.asarray(ranking)
    if given.ndim != 2 or given.shape[0] != given.shape[1]:
        raise MonogradeError(
            f"An order matrix is square, but this has shape {given.shape}. "
            "For the order of a table's rows, use order_matrix(X)."
        )
    _check_size(len(given))
    Z = given == 1
    if not (Z | (given == 0)).all() or not Z.diagonal().all():
        raise MonogradeError("An order matrix holds only 0 and 1, with 1 all along its diagonal.")
    if (gaps := _in_two_steps(Z) & ~Z).any():
        high, low = np.unravel_index(gaps.argmax(), gaps.shape)
        middle = (Z[high] & Z[:, low]).argmax()
        raise MonogradeError(
            f"The order is {'cyclic' if Z[low, high] else 'not transitive'}: {high} is above "
            f"{middle} and {middle} above {low}, but Z[{high}, {low}] is 0. "
            "Correct it, or build it with order_from_pairs."
        )
    return Z


def cone_inequalities(order: ArrayLike) -> "csr_array":
    """A sparse matrix A such that the order's cone is the x with A @ x <= 0.

    `order` is a vector of scores or an order matrix. A row has -1 at an object and 1 at one
    below or tied with it, or a lone -1 that keeps a lowest object non-negative. Rows that follow
    from the others are left out.

    >>> cone_inequalities([10, 30, 20]).toarray().astype(int).tolist()
    [[0, -1, 1], [1, 0, -1], [-1, 0, 0]]
    """
    from scipy.sparse import eye_array, vstack

    Z = as_order(order)
    leader = _first_of_ties(Z)
    leads = leader == np.arange(len(Z))
    above = Z & ~Z.T & leads & leads[:, None]
    higher, lower = np.nonzero(above & ~_in_two_steps(above))
    unit = eye_array(len(Z), format="csr")
    ties = unit[np.flatnonzero(~leads)] - unit[leader[~leads]]
    lowest = np.flatnonzero(leads & ~above.any(axis=1))
    return vstack([unit[lower] - unit[higher], ties, -ties, -unit[lowest]], format="csr")


def cone_generators(order: ArrayLike) -> np.ndarray:
    """The distinct columns of the order matrix: each marks the objects at or above one object.

    Their non-negative sums lie in the order's cone, and fill it if the order is linear. For a
    partial order they may not: with a above both b and c, no sum scores all three alike.

    >>> cone_generators([10, 30, 10]).tolist()
    [[1.0, 0.0], [1.0, 1.0], [1.0, 0.0]]
    """
    Z = as_order(order)
    return Z[:, np.unique(_first_of_ties(Z))].astype(np.float64)


def _first_of_ties(Z: np.ndarray) -> np.ndarray:
    return (Z & Z.T).argmax(axis=1)


def _in_two_steps(relation: np.ndarray) -> np.ndarray:
    paths = relation.astype(np.float32)  # floats, to be multiplied by BLAS
    return paths @ paths > 0


def _check_size(n: int) -> None:
    if n == 0:
        raise MonogradeError("An order needs at least one object, but there are none.")
    if n > MAX_OBJECTS:
        raise LimitError(
            f"An order matrix of {n:,} objects is past the limit of {MAX_OBJECTS:,}. Take a sample."
        )
