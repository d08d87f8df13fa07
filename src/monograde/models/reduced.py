"""The reduced polyhedral model of Strijov and Kuznetsov, with no rows-by-rows matrix.

Z_j is the order matrix of column j. The model is an intercept plus (the sum of w_j Z_j) @ lambda,
with w and lambda non-negative. Each row thus has one *generator*: a step at its own level in every
column, of height w_j.
"""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg import solve_triangular
from scipy.linalg.lapack import dpstrf
from scipy.optimize import nnls

from monograde.models.overlaps import Ordering, overlap
from monograde.models.projection import cone_solver

BATCH = 100, 200  # generators that a round tries: as many as are in use, within these
MANY = 400  # generators, beyond which a round has to be worth its while
WORTHWHILE = 1e-4  # of the target's variance

Terms = Sequence[tuple[float, Ordering]]  # the columns of positive weight


def fit_column_weights(
    columns: Sequence[Ordering], target: Ordering, weights: np.ndarray, importance: np.ndarray
) -> np.ndarray:
    """The w that brings the sum of w_j Z_j nearest to the target's order matrix.

    w respects the order matrix `importance`.
    """
    weights = weights / weights.sum()
    gram = np.zeros((len(columns), len(columns)))
    for one, other in combinations_with_replacement(range(len(columns)), 2):
        gram[one, other] = gram[other, one] = overlap(columns[one], columns[other], weights)
    moments = np.array([overlap(column, target, weights) for column in columns])
    return cone_solver(gram, importance)(moments)


def fit_reduced(
    columns: Sequence[Ordering], y: np.ndarray, weights: np.ndarray, column_weights: np.ndarray
) -> tuple[list[np.ndarray], int]:
    """The least-squares effect of each level given w, and how many generators are in use.

    The optimum uses few generators. Each round adds some that lean towards the residual, and
    solves for those in hand; when none leans, the fit is optimal (column generation).
    """
    weights, scale = weights / weights.sum(), column_weights.sum()
    y = y - weights @ y
    every = list(zip(column_weights / (scale or 1), columns, strict=True))
    terms = [(w, column) for w, column in every if w > 0]
    means, moments = _products(terms, weights), _products(terms, weights * y)
    rows, leaning = np.empty(0, np.int64), moments.copy()
    effects = [np.zeros(column.size) for column in columns]
    variance = error = weights @ y**2
    while len(wanted := np.flatnonzero(leaning > 1e-11 * np.sqrt(variance))):
        rows = np.concatenate([rows, _choose(wanted, leaning, int(np.clip(len(rows), *BATCH)))])
        gram = _gram(terms, rows, weights) - np.outer(means[rows], means[rows])
        amounts = _solve(gram, moments[rows])
        rows, amounts = rows[amounts > 0], amounts[amounts > 0]
        effects = [c.up(w * np.bincount(c.codes[rows], amounts, c.size)) for w, c in every]
        fitted = sum(effect[c.codes] for effect, c in zip(effects, columns, strict=True))
        residual = y - fitted + weights @ fitted
        before, error = error, weights @ residual**2
        if min(before - error, error) <= (WORTHWHILE * variance if len(rows) > MANY else 0):
            break
        leaning = _products(terms, weights * residual)
        leaning[rows] = 0
    return effects, len(rows)


def _products(terms: Terms, values: np.ndarray) -> np.ndarray:
    """The inner product of every row's generator with `values`."""
    return sum((w * column.at_or_above(values) for w, column in terms), np.zeros(len(values)))


def _choose(rows: np.ndarray, leaning: np.ndarray, size: int) -> np.ndarray:
    """Those that lean most are much alike, so half are taken evenly from the rest."""
    if len(rows) <= size:
        return rows
    rows, half = rows[np.argsort(-leaning[rows])], size // 2
    return rows[np.r_[:half, np.linspace(half, len(rows) - 1, half).astype(int)]]


def _gram(terms: Terms, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted inner products of these rows' generators, from each pair of columns' table."""
    seen = [(w, column.as_seen_by(rows)) for w, column in terms]
    half = np.zeros((len(rows), len(rows)))
    for j, (w, one) in enumerate(seen):
        by_level = np.zeros((len(rows), one.size))
        for other_w, other in [(w / 2, one), *seen[j + 1 :]]:
            cells = np.bincount(other.codes * one.size + one.codes, weights, other.size * one.size)
            by_level += other_w * other.down(cells.reshape(other.size, -1))[other.codes[rows]]
        half += w * one.down(by_level.T)[one.codes[rows]]
    return half + half.T


def _solve(gram: np.ndarray, moments: np.ndarray) -> np.ndarray:
    """Non-negative least squares from its normal equations, which may be singular."""
    factor, pivots, rank, _ = dpstrf(gram, tol=1e-14)
    order, factor, amounts = pivots - 1, np.triu(factor[:rank]), np.zeros(len(gram))
    if rank:
        target = solve_triangular(factor[:, :rank], moments[order[:rank]], trans="T")
        amounts[order] = nnls(factor, target, maxiter=30 * len(gram))[0]
    return amounts
