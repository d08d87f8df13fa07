"""From answers to draws of the model: find the mode, grow interactions, sample."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from monograde.models.bayes.basis import Basis
from monograde.models.bayes.likelihood import Problem, curvature, log_density, unpack
from monograde.models.bayes.prior import prior
from monograde.models.bayes.sampling import draw

ANSWERS_PER_JOIN = 6
ROUNDS = 6  # of growth; a join of joins takes two
JOINS_PER_ROUND = 6
LEAST_EVIDENCE = 4.5  # for a join, as a chi-square


@dataclass(frozen=True)
class Draws:
    """Models drawn from the posterior. In each, a score is `offset + features @ weights`."""

    basis: Basis
    weights: np.ndarray  # (features, draws), positive
    offset: np.ndarray  # (draws,), which centres the score on the pool
    cuts: np.ndarray  # (grades - 1, draws), rising


def fit(
    basis: Basis,
    pool: np.ndarray,
    values: np.ndarray,
    low: np.ndarray,
    high: np.ndarray,
    n_grades: int,
    rng: np.random.Generator,
    *,
    consistent: bool,
) -> Draws:
    """Draw models, given range answers to the rows `values`, and a sample of the `pool`.

    Among `consistent` answers a misfit is structure, so joins come readily. Among others it may be
    noise, and a join needs evidence that grows with the answers.
    """
    needed = LEAST_EVIDENCE if consistent else max(LEAST_EVIDENCE, 2 * np.log(len(low)))
    mode = np.empty(0)
    for rounds_left in range(ROUNDS, -1, -1):
        in_pool, answered = basis.features(pool), basis.features(values)
        mean = in_pool.mean(axis=1)
        in_pool -= mean[:, None]
        covariance = in_pool @ in_pool.T / len(pool)
        problem = Problem(answered - mean[:, None], covariance, low, high, *prior(basis, n_grades))
        start = problem.prior_mean.copy()  # for the new joins; the rest go on from where they were
        if len(mode):
            start[: len(mode) - n_grades], start[-n_grades:] = mode[:-n_grades], mode[-n_grades:]
        mode = _climb(problem, start)
        room = min(JOINS_PER_ROUND, len(low) // ANSWERS_PER_JOIN - len(basis.joins))
        joins = _best_joins(problem, mode, basis, room, needed) if room > 0 and rounds_left else []
        if not joins:
            break
        basis = basis.joined(np.array(joins))

    weights, cuts = _unpack_all(draw(problem, mode, rng), covariance)
    return Draws(basis, weights, -mean @ weights, cuts)


@njit(cache=True, nogil=True)
def _unpack_all(chain: np.ndarray, covariance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    n = len(covariance)
    weights, cuts = np.empty((n, len(chain))), np.empty((chain.shape[1] - n - 1, len(chain)))
    for turn in range(len(chain)):
        one = unpack(chain[turn], covariance)
        for f in range(n):
            weights[f, turn] = one[0][f]
        for g in range(len(cuts)):
            cuts[g, turn] = one[1][g]
    return weights, cuts


def _climb(problem: Problem, parameters: np.ndarray) -> np.ndarray:
    """Near enough to the posterior's mode, by damped Gauss-Newton steps."""
    value, gradient, _ = log_density(problem, parameters, True)
    for _ in range(25):
        step = np.linalg.solve(curvature(problem, parameters)[0], gradient)
        if step @ gradient < 0.2:
            break
        step /= max(1, np.abs(step).max())
        for _ in range(10):
            new_value, new_gradient, _ = log_density(problem, parameters + step, True)
            if new_value > value:
                break
            step /= 2
        else:
            break
        parameters, value, gradient = parameters + step, new_value, new_gradient
    return parameters


def _best_joins(
    problem: Problem, mode: np.ndarray, basis: Basis, most: int, needed: float
) -> list[tuple[int, int, int]]:
    """The pairs of features whose product best explains the residuals, by a score test.

    A product that should rise becomes their AND, and one that should fall their OR.
    """
    slope, bend = log_density(problem, mode, False)[2], curvature(problem, mode)[1] + 1e-12
    centred = problem.features - (problem.features @ bend / bend.sum())[:, None]
    pull = (centred * slope) @ centred.T
    evidence = pull**2 / ((centred**2 * bend) @ (centred**2).T + 0.05)
    ramps = len(basis.column)
    evidence[:ramps, :ramps][basis.column[:, None] == basis.column] = 0
    evidence = np.triu(evidence, 1)
    evidence[basis.joins[:, 0], basis.joins[:, 1]] = 0
    joins: list[tuple[int, int, int]] = []
    while len(joins) < most and evidence.max() > needed:
        one, other = divmod(int(evidence.argmax()), len(evidence))
        joins.append((one, other, int(pull[one, other] > 0)))
        evidence[[one, other]] = evidence[:, [one, other]] = 0
    return joins
