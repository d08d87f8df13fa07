"""Ask the row that eliminates the most grades in the worst case.

Soons and Feelders, section 3.2. The answer y to row x eliminates

    N(x, y) = sum of (upper - y)+ over the rows below x + sum of (y - lower)+ over the rows above x

grades, and the question is the x whose least N(x, y), over the y within its bounds, is greatest.
"""

import numpy as np

from monograde.learning.state import State
from monograde.order.dominance import count_below

FIRST_RECOUNT = 32


class Greedy:
    """Exact; of equally good rows it takes the first.

    While bounds only tighten, N(x, y) never grows. So old counts are upper limits, and only the
    rows whose limit could still win are counted again.
    """

    def __init__(self) -> None:
        self._counted: tuple[np.ndarray, np.ndarray, np.ndarray] | None = None
        self._limits = np.empty((0, 0), np.int64)

    def choose(self, state: State, rng: np.random.Generator) -> int | None:
        rows = state.open
        if len(rows) == 0:
            return None
        fresh = np.zeros(len(rows), bool)
        if not self._limits_hold(state):
            self._limits = np.full((len(state.ranks), state.n_grades), np.iinfo(np.int64).max)
            self._limits[rows], fresh[:] = eliminated(state, rows), True
        self._counted = state.ranks, state.lower, state.upper

        score = worst_case(self._limits[rows], state, rows)
        size = FIRST_RECOUNT
        while not fresh[best := score.argmax()]:
            stale = np.flatnonzero(~fresh & (score >= score.max(where=fresh, initial=0)))
            stale = stale[np.argsort(-score[stale], kind="stable")[:size]]
            self._limits[rows[stale]] = counts = eliminated(state, rows[stale])
            score[stale], fresh[stale] = worst_case(counts, state, rows[stale]), True
            size *= 8
        return int(rows[best])

    def _limits_hold(self, state: State) -> bool:
        if self._counted is None:
            return False
        ranks, lower, upper = self._counted
        return ranks is state.ranks and (lower <= state.lower).all() & (upper >= state.upper).all()


def eliminated(state: State, rows: np.ndarray) -> np.ndarray:
    """N(x, y) for each x of `rows` and each y within its bounds: (rows, k)."""
    unsettled = np.flatnonzero(state.lower < state.upper)  # no such answer narrows a settled row
    ranks, counts = state.ranks.T.take(unsettled, axis=1).T, state.counts[unsettled, None]
    cuts = np.arange(1, state.n_grades)
    # (upper - y)+ is the number of cuts g with y < g <= upper, and likewise for the other sum.
    down = count_below(ranks, state.ranks[rows], counts * (state.upper[unsettled, None] >= cuts))
    up = count_below(-ranks, -state.ranks[rows], counts * (state.lower[unsettled, None] < cuts))
    total = np.zeros((len(rows), state.n_grades), np.int64)
    total[:, :-1] += down[:, ::-1].cumsum(axis=1)[:, ::-1]
    total[:, 1:] += up.cumsum(axis=1)
    return total


def worst_case(counts: np.ndarray, state: State, rows: np.ndarray) -> np.ndarray:
    grades = np.arange(state.n_grades)
    possible = (state.lower[rows, None] <= grades) & (grades <= state.upper[rows, None])
    return counts.min(axis=1, where=possible, initial=np.iinfo(np.int64).max)
