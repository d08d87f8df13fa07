"""From answers to draws of the model: find the mode, grow features, sample."""

from dataclasses import dataclass

import numpy as np

from monograde.models.bayes.basis import Basis
from monograde.models.bayes.growth import Residuals, best_joins, best_steps
from monograde.models.bayes.likelihood import Problem, curvature, log_density, unpack
from monograde.models.bayes.prior import GROWN_LOG_WEIGHT, prior
from monograde.models.bayes.sampling import draw
from monograde.order.kernels import kernel

ANSWERS_PER_FEATURE = 6  # that is grown
ROUNDS = 6  # of growth; a join of joins takes two
MOST_PER_ROUND = 6
LEAST_EVIDENCE = 4.5  # for a new feature, as a chi-square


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

    Among `consistent` answers a misfit is structure, so features grow readily. Among others it may
    be noise, and a feature needs evidence that grows with the answers.
    """
    needed = LEAST_EVIDENCE if consistent else max(LEAST_EVIDENCE, 2 * np.log(len(low)))
    belief = prior(basis, n_grades)
    mode = belief[0]
    for rounds_left in range(ROUNDS, -1, -1):
        in_pool, answered = basis.features(pool), basis.features(values)
        mean = in_pool.mean(axis=1)
        in_pool -= mean[:, None]
        covariance = in_pool @ in_pool.T / len(pool)
        problem = Problem(answered - mean[:, None], covariance, low, high, *belief)
        mode = _climb(problem, mode)
        room = min(MOST_PER_ROUND, len(low) // ANSWERS_PER_FEATURE - basis.n_grown)
        if room <= 0 or not rounds_left:
            break
        residuals = Residuals.at(problem, mode)
        steps = best_steps(values, residuals, basis, room, needed)
        joins = best_joins(problem.features, residuals, basis, room - len(steps), needed)
        if len(steps) + len(joins) == 0:
            break
        places = [len(basis.column)] * len(steps) + [len(mean)] * len(joins)
        mode, basis = np.insert(mode, places, GROWN_LOG_WEIGHT), basis.joined(joins)
        for step in steps:
            basis = basis.stepped(*step, pool)
        belief = prior(basis, n_grades)

    weights, cuts = _unpack_all(draw(problem, mode, rng), covariance)
    return Draws(basis, weights, -mean @ weights, cuts)


@kernel()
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
        step = np.linalg.solve(curvature(problem, parameters), gradient)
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
