"""Reconcile a ranking of objects with a ranking of the columns that describe them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression

from monograde.errors import MonogradeError
from monograde.models.projection import cone_solver
from monograde.order.matrices import as_order, cone_generators
from monograde.order.ranks import as_ranks
from monograde.tables.limits import check_limit

MAX_COLUMNS = 200
MAX_PARTLY_ORDERED_OBJECTS = 200

_Step = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Concordance:
    """What `concord` found."""

    scores: np.ndarray  # one for each object, in the objects' order, with length 1
    weights: np.ndarray  # one for each column, in the columns' order; X @ weights is near scores
    agreement: float  # the cosine between scores and X @ weights: 1 if both rankings can hold
    rounds: int
    converged: bool


def concord(
    X: ArrayLike,
    objects: ArrayLike,
    columns: ArrayLike,
    *,
    tolerance: float = 1e-9,
    max_rounds: int = 10_000,
) -> Concordance:
    """Non-negative scores and weights that respect both rankings, with scores near X @ weights.

    `X` holds measurements on comparable scales. `objects` ranks its rows and `columns` its
    columns, each as a vector (larger is better, or more important) or as an order matrix.

    As in Strijov and Kuznetsov, scores and weights are fitted to each other in turn. The scores
    are rescaled at every round, or both would shrink to 0. That finds a local optimum, so it
    starts once from each generator of the weights' cone, and keeps the best.

    >>> found = concord([[3, 0], [0, 2], [1, 0]], objects=[3, 2, 1], columns=[2, 1])
    >>> round(found.agreement, 6), bool(found.weights[0] >= found.weights[1])
    (1.0, True)

    Raises `MonogradeError` if no start leads to a positive agreement.
    """
    shape = as_ranks(X).shape  # refuses text and NaN
    table = np.asarray(X, dtype=np.float64)
    if np.isinf(table).any() or not table.any():
        raise MonogradeError("X must be finite, and not all 0.")
    if (ranked := np.shape(objects)[:1] + np.shape(columns)[:1]) != shape:
        raise MonogradeError(f"X has shape {shape}, but the rankings have lengths {ranked}.")
    if max_rounds < 1:
        raise MonogradeError(f"max_rounds must be 1 or more, but is {max_rounds}.")
    check_limit(shape[1], MAX_COLUMNS, "columns to reconcile", "Keep those that matter most.")

    nearest_scores = _projection(objects)
    nearest_weights = cone_solver(table.T @ table, as_order(columns))

    def alternate(scores: np.ndarray) -> Concordance:
        rounds, moved = 0, np.inf
        while rounds < max_rounds and moved > tolerance:
            weights = nearest_weights(table.T @ scores)
            previous, scores = scores, _unit(nearest_scores(table @ weights))
            rounds, moved = rounds + 1, float(np.linalg.norm(scores - previous))
        agreement = min(float(scores @ _unit(table @ weights)), 1.0)
        return Concordance(scores, weights, agreement, rounds, bool(moved <= tolerance))

    runs = []
    for weights in [*cone_generators(columns).T, np.ones(shape[1])]:
        scores = nearest_scores(table @ weights)
        if np.linalg.norm(scores) > 1e-7 * np.linalg.norm(table @ weights):
            runs.append(alternate(_unit(scores)))
    if not runs:
        raise MonogradeError(
            "The rankings have no positive agreement: weights in the columns' order give scores "
            "that point away from the objects' order. Check that larger is better everywhere."
        )
    return max(runs, key=lambda run: run.agreement)


def _projection(ranking: ArrayLike) -> _Step:
    """A function that gives the nearest non-negative scores in the ranking's order."""
    if np.ndim(ranking) != 1:
        size, remedy = np.shape(ranking)[0], "Give their ranking as a vector, which has no limit."
        check_limit(size, MAX_PARTLY_ORDERED_OBJECTS, "objects in an order matrix", remedy)
        return cone_solver(np.eye(size), as_order(ranking))
    ranks = as_ranks(np.reshape(ranking, (-1, 1)))[:, 0]
    ties = np.bincount(ranks)

    def project(scores: np.ndarray) -> np.ndarray:
        rising = isotonic_regression(np.bincount(ranks, scores) / ties, weights=ties).x
        return np.maximum(rising, 0.0)[ranks]

    return project


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / np.linalg.norm(vector)
