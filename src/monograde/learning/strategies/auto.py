"""The default strategy."""

import numpy as np

from monograde.learning.state import State
from monograde.models.bayes.predictor import one_thread
from monograde.models.grades import grade_chances

CANDIDATES = 256
TARGETS = 400


class Auto:
    @one_thread()
    def choose(self, state: State, rng: np.random.Generator) -> int | None:
        rows = state.open if state.ledger.trusted else np.flatnonzero(state.unasked)
        if len(rows) == 0:
            return None
        rows = rng.choice(rows, min(len(rows), CANDIDATES), replace=False)
        inverse = state.table.inverse
        targets = inverse[rng.choice(len(inverse), min(len(inverse), TARGETS), replace=False)]
        reach = _reach(state, targets).reshape(-1, state.predictor.draws.cuts.shape[1])
        reach -= reach.mean(axis=1, keepdims=True)
        chances = grade_chances(_reach(state, rows))
        gain = ((chances @ (reach.T @ reach)) * chances).sum(axis=2) / (chances.sum(axis=2) + 1e-9)
        return int(rows[gain.sum(axis=1).argmax()])


def _reach(state: State, rows: np.ndarray) -> np.ndarray:
    return state.predictor.reach_by_draw(state.values(rows), state.lower[rows], state.upper[rows])
