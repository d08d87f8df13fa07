"""The two baselines of Soons and Feelders, section 5.1."""

import numpy as np

from monograde.learning.evidence.state import State


class Random:
    """Any row that is not settled yet."""

    def choose(self, state: State, rng: np.random.Generator) -> int | None:
        return _any_of(state.open, state, rng)


class RandomNoInference:
    """Any row that was not asked yet, whatever the answers imply about it."""

    def choose(self, state: State, rng: np.random.Generator) -> int | None:
        return _any_of(np.flatnonzero(state.unasked), state, rng)


def _any_of(rows: np.ndarray, state: State, rng: np.random.Generator) -> int | None:
    """Each row of the table is as likely as any other, so equal rows add their chances."""
    if len(rows) == 0:
        return None
    return int(rng.choice(rows, p=state.counts[rows] / state.counts[rows].sum()))
