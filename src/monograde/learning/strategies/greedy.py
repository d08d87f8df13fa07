"""Ask the row that eliminates the most grades in the worst case.

Soons and Feelders, section 3.2. The answer y to row x eliminates

    N(x, y) = sum of (upper - y)+ over the rows below x + sum of (y - lower)+ over the rows above x

grades, and the question is the x whose least N(x, y), over the y within its bounds, is greatest.
"""

import numpy as np

from monograde.learning.evidence.state import State
from monograde.order.dominance import count_below

FIRST_RECOUNT = 32
NO_LIMIT = np.iinfo(np.int64).max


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
        # An answer within the bounds narrows no settled row.
        among = np.flatnonzero(state.lower < state.upper)
        weights, possible = state.counts[among], state.possible(rows)
        fresh = np.zeros(len(rows), bool)
        if not self._limits_hold(state):
            self._limits = np.full((len(state.ranks), state.n_grades), NO_LIMIT)
            self._limits[rows], fresh[:] = eliminated(state, rows, among, weights), True
        self._counted = state.ranks, state.lower, state.upper

        size = FIRST_RECOUNT
        while True:
            worst_case = self._limits[rows].min(axis=1, where=possible, initial=NO_LIMIT)
            if fresh[best := worst_case.argmax()]:
                return int(rows[best])
            stale = np.flatnonzero(~fresh & (worst_case >= worst_case.max(where=fresh, initial=0)))
            stale = stale[np.argsort(-worst_case[stale], kind="stable")[:size]]
            self._limits[rows[stale]] = eliminated(state, rows[stale], among, weights)
            fresh[stale] = True
            size *= 8

    def _limits_hold(self, state: State) -> bool:
        if self._counted is None:
            return False
        ranks, lower, upper = self._counted
        if ranks is not state.ranks:
            return False
        return bool((lower <= state.lower).all() and (upper >= state.upper).all())


def eliminated(
    state: State, rows: np.ndarray, among: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """N(x, y) over the rows `among`, for each x of `rows` and each y: (rows, k)."""
    ranks, cuts = state.ranks.T.take(among, axis=1).T, np.arange(1, state.n_grades)
    # (upper - y)+ is the number of cuts g with y < g <= upper, and likewise for the other sum.
    may_pass = weights[:, None] * (state.upper[among, None] >= cuts)
    may_fail = weights[:, None] * (state.lower[among, None] < cuts)
    down = count_below(ranks, state.ranks[rows], may_pass)
    up = count_below(-ranks, -state.ranks[rows], may_fail)
    total = np.zeros((len(rows), state.n_grades), np.int64)
    total[:, :-1] += down[:, ::-1].cumsum(axis=1)[:, ::-1]
    total[:, 1:] += up.cumsum(axis=1)
    return total
