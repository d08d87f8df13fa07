"""Random numbers for kernels, from a state that the caller owns."""

import numpy as np

from monograde.models.policy.policies import inner


@inner()
def uniform(state: np.ndarray) -> float:
    """Strictly between 0 and 1, from Knuth's 64-bit congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (np.int64(state[0] >> np.uint64(41)) + 0.5) / 2**23


@inner()
def step(state: np.ndarray) -> float:
    """Symmetric, at most 1, and of any order of size."""
    size = uniform(state)
    return (2 * uniform(state) - 1) * (0.02 + 0.98 * size * size)


@inner()
def pick(state: np.ndarray, chances: np.ndarray) -> int:
    left = uniform(state)
    for index in range(len(chances) - 1):
        left -= chances[index]
        if left < 0:
            return index
    return len(chances) - 1
