"""An ordinal logistic regression whose slopes may take either sign."""

from typing import NamedTuple

import numpy as np

SLIPS = 0.02  # the share of answers that may be any grade at all
PRIOR = 20.0  # the deviation of a slope, and ten times this that of a cut
ROUNDS = 60


class Slopes(NamedTuple):
    """`log_chance` is that of the answers and the slopes together."""

    slopes: np.ndarray
    errors: np.ndarray  # their standard errors
    cuts: np.ndarray
    edges: np.ndarray  # the grade above each cut
    log_chance: float

    def passing(self, X: np.ndarray, *which: np.ndarray) -> np.ndarray:
        """Each row's chance of passing its own cut, for each of `which`. Cuts count from 1."""
        return _passing(X @ self.slopes, self.cuts, *which)


def _passing(score: np.ndarray, cuts: np.ndarray, *which: np.ndarray) -> np.ndarray:
    return 0.5 + np.tanh((score - np.r_[-np.inf, cuts, np.inf][np.array(which)]) / 2) / 2


def fit_slopes(
    X: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    start: Slopes | None = None,
    prior: float = PRIOR,
) -> Slopes:
    """The likeliest slopes, for standardised columns `X` and answers from `low` to `high`.

    It climbs by Fisher's scoring (the method of Berndt, Hall, Hall and Hausman, 1974).
    """
    # A grade that no answer gives exactly needs no cut of its own.
    exact = np.unique(low[low == high])
    edges = (exact if len(exact) > 1 else np.unique(low))[1:]
    under, over = edges.searchsorted(low, "right"), edges.searchsorted(high, "right") + 1
    n, f, k = *X.shape, len(edges) + 1
    pull = np.repeat([prior**-2, (10 * PRIOR) ** -2], [f, k - 1])
    guess = SLIPS * (over - under) / k

    def at_point(point: np.ndarray) -> tuple[float, np.ndarray]:
        """The log chance, and each answer's gradient."""
        enters, leaves = _passing(X @ point[:f], point[f:], under, over)
        chance = (1 - SLIPS) * np.maximum(enters - leaves, 0) + guess
        rise, fall = ((1 - SLIPS) * p * (1 - p) / chance for p in (enters, leaves))
        by_cut = np.zeros((n, k + 1))
        by_cut[np.arange(n), under], by_cut[np.arange(n), over] = -rise, fall
        gradients = np.hstack([X * (rise - fall)[:, None], by_cut[:, 1:-1]])
        value = np.log(chance).sum() - pull @ point**2 / 2
        return float(value) if (np.diff(point[f:]) > 0).all() else -np.inf, gradients

    if start is None:
        below = (np.bincount(under, minlength=k).cumsum()[:-1] + np.arange(1, k)) / (n + k)
        point = np.append(np.zeros(f), np.log(below / (1 - below)))
    else:
        point = np.append(start.slopes, start.cuts)
    value, gradients = at_point(point)
    for _ in range(ROUNDS):
        curvature = gradients.T @ gradients + np.diag(pull)
        step = np.linalg.solve(curvature, gradients.sum(axis=0) - pull * point)
        while (tried := at_point(point + step))[0] < value and np.abs(step).max() > 1e-6:
            step /= 2
        if tried[0] < value:
            break
        gain, point, (value, gradients) = tried[0] - value, point + step, tried
        if gain < 1e-3:
            break
    return Slopes(
        point[:f], np.sqrt(np.linalg.inv(curvature).diagonal()[:f]), point[f:], edges, value
    )
