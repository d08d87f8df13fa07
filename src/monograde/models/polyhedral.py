"""The two polyhedral models of Strijov and Kuznetsov, as an effect for each level of each column.

Z_j is the order matrix of column j. The full model is the sum of Z_j @ lambda_j. The reduced one
shares one lambda among the columns: it is (the sum of w_j Z_j) @ lambda. Both have an intercept,
and w and every lambda are non-negative.
"""

from collections.abc import Callable, Sequence
from itertools import islice

import numpy as np
from scipy.optimize import nnls

from monograde.models.backfitting import Term, backfit
from monograde.models.levels import Levels
from monograde.models.projection import cone_solver

MAX_REDUCED_ROWS = 5_000
_PAIRS_AT_ONCE = 4_000_000  # entries of order matrices held while counting their overlaps


def fit_full(
    columns: Sequence[Levels], codes: Sequence[np.ndarray], y: np.ndarray, weights: np.ndarray
) -> list[np.ndarray]:
    """The projection of `y` on the sum of the columns' cones, with no rows-by-rows matrix."""
    terms: list[Term] = []
    generators: list[np.ndarray | None] = []
    for levels, own in zip(columns, codes, strict=True):
        if levels.kind == "partial":
            # Each generator is a two-level term: is the row at or above this level?
            every = np.arange(own.max() + 1)
            Z = levels.order(every, every)
            generators.append(steps := Z[:, ~Z.all(axis=0)].T.astype(np.uint8))
            terms += [Term(step[own], rising=2) for step in steps]
        else:
            # Given the intercept, a generator on one level alone lets that level move either way.
            generators.append(None)
            terms.append(Term(own, rising=len(levels.known) if levels.kind == "linear" else 0))

    fitted = iter(backfit(terms, y, weights) if terms else [])
    effects = []
    for own_steps in generators:
        if own_steps is None:
            effects.append(next(fitted))
        else:
            rises = np.array([high - low for low, high in islice(fitted, len(own_steps))])
            effects.append(rises @ own_steps)
    return effects


def fit_column_weights(
    columns: Sequence[Levels],
    codes: Sequence[np.ndarray],
    target_order: Callable[[slice], np.ndarray],
    weights: np.ndarray,
    importance: np.ndarray,
) -> np.ndarray:
    """The w that brings the sum of w_j Z_j nearest to the target's order matrix.

    `target_order` gives some rows of that matrix. w respects the order matrix `importance`.
    """
    roots = np.sqrt(weights / weights.sum())
    overlaps = np.zeros((len(columns) + 1, len(columns) + 1))
    size = max(1, _PAIRS_AT_ONCE // (len(roots) * len(overlaps)))
    for start in range(0, len(roots), size):
        rows = slice(start, start + size)
        parts = [levels.order(own[rows], own) for levels, own in zip(columns, codes, strict=True)]
        pairs = np.array([*parts, target_order(rows)]) * np.outer(roots[rows], roots)
        pairs = pairs.reshape(len(overlaps), -1)
        overlaps += pairs @ pairs.T
    return cone_solver(overlaps[:-1, :-1], importance)(overlaps[:-1, -1])


def fit_reduced(
    columns: Sequence[Levels],
    codes: Sequence[np.ndarray],
    y: np.ndarray,
    weights: np.ndarray,
    column_weights: np.ndarray,
) -> tuple[list[np.ndarray], int]:
    """The least-squares effects given w, and how many entries of lambda are in use."""
    rows, inverse = np.unique(np.column_stack(codes), axis=0, return_inverse=True)
    mass = np.bincount(inverse.ravel(), weights)  # equal rows have equal generators: merge them
    means = np.bincount(inverse.ravel(), weights * (y - np.average(y, weights=weights))) / mass

    design = np.zeros((len(rows), len(rows)))
    for levels, own, weight in zip(columns, rows.T, column_weights, strict=True):
        np.add(design, weight, out=design, where=levels.order(own, own))
    design -= design[0].copy()  # so that a constant generator becomes exactly 0, and goes unused
    design -= mass @ design / mass.sum()
    design *= np.sqrt(mass)[:, None]
    shared, _ = nnls(design, np.sqrt(mass) * means, maxiter=30 * len(rows))

    effects = []
    for levels, own, weight in zip(columns, rows.T, column_weights, strict=True):
        steps = weight * np.bincount(own, shared)
        every = np.arange(len(steps))
        # Summed in one fixed order, so that rounding cannot put a higher level lower.
        effects.append(np.cumsum(levels.order(every, every) * steps, axis=1)[:, -1].copy())
    return effects, int(np.count_nonzero(shared))
