"""Draws from the posterior, by Hamiltonian Monte Carlo."""

import numpy as np

from monograde.models.bayes.likelihood import FAST, Problem, curvature, log_density, multiply
from monograde.order.kernels import kernel

DRAWS = 128
WARM_UP = 24
LENGTH = 1.5  # of a trajectory, in posterior standard deviations
MOST_STEPS = 8
ACCEPTANCE = 0.75


def draw(problem: Problem, start: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(DRAWS, parameters). The curvature at `start`, near the mode, serves as the mass matrix."""
    mass = curvature(problem, start)
    n = WARM_UP + DRAWS
    momenta = rng.standard_normal((n, len(start))) @ np.linalg.cholesky(mass).T
    return _run_chain(problem, start, np.linalg.inv(mass), momenta, rng.random((n, 2)))


@kernel(fastmath=FAST)
def _run_chain(
    problem: Problem,
    start: np.ndarray,
    inverse_mass: np.ndarray,
    momenta: np.ndarray,
    luck: np.ndarray,
) -> np.ndarray:
    def kinetic(momentum: np.ndarray) -> float:
        return (momentum * multiply(inverse_mass, momentum)).sum() / 2

    chain = np.empty_like(momenta)
    here = start.copy()
    value, gradient, _ = log_density(problem, here, True)
    stride = 0.35
    for turn in range(len(momenta)):
        steps = min(int(LENGTH / stride) + 1, MOST_STEPS)
        step = stride * (0.6 + 0.8 * luck[turn, 0])
        there, momentum = here.copy(), momenta[turn].copy()
        new_value, new_gradient = value, gradient
        for leap in range(steps):
            for j in range(len(there)):
                momentum[j] += step / 2 * new_gradient[j]
            velocity = multiply(inverse_mass, momentum)
            for j in range(len(there)):
                there[j] += step * velocity[j]
            new_value, new_gradient, _ = log_density(problem, there, leap == steps - 1)
            for j in range(len(there)):
                momentum[j] += step / 2 * new_gradient[j]
        gain = new_value - kinetic(momentum) - value + kinetic(momenta[turn])
        acceptance = 0.0 if np.isnan(gain) else np.exp(min(gain, 0.0))
        if luck[turn, 1] < acceptance:
            here, value, gradient = there, new_value, new_gradient
        # The stride settles during the warm-up; later it only drifts, to get out of a tight spot.
        stride *= np.exp((acceptance - ACCEPTANCE) * (0.5 if turn < WARM_UP else 0.05))
        for j in range(len(here)):
            chain[turn, j] = here[j]
    return chain[WARM_UP:]
