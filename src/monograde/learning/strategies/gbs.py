"""Generalized binary search: ask the row whose grade is most in doubt (Soons and Feelders, 3.1)."""

import numpy as np

from monograde.learning.evidence.state import State
from monograde.order.lower_sets import lower_set_shares
from monograde.order.sampling import grade_shares

SAMPLE_ROWS = 1_000


class GeneralizedBinarySearch:
    """With all monotone gradings within the bounds equally likely, ask the row of highest entropy.

    For two columns and two grades the chances are exact: they are shares of lower sets. Otherwise
    they are estimated from sampled gradings, of at most `SAMPLE_ROWS` unsettled rows.
    """

    def choose(self, state: State, rng: np.random.Generator) -> int | None:
        if len(state.open) == 0:
            return None
        # Settled rows act only through the bounds. Skipped rows count, but are not asked.
        unsettled = state.lower < state.upper
        unsettled[state.open] = False
        rows = np.concatenate([rng.permutation(state.open), np.flatnonzero(unsettled)])

        if state.n_grades == 2 and state.ranks.shape[1] <= 2:
            low = lower_set_shares(state.ranks[rows])
            shares = np.column_stack([low, 1 - low])
        else:
            rows = rows[:SAMPLE_ROWS]
            shares = grade_shares(state.ranks[rows], state.lower[rows], state.upper[rows], rng)

        shares = shares[: len(state.open)]
        entropy = -(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=1)
        return int(rows[np.argmax(entropy.round(9))])  # the shuffle breaks ties, not rounding error
