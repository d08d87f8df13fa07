"""When to stop: how much of the table is right now, and what ten more answers would bring."""

from typing import NamedTuple

import numpy as np

from monograde.learning.state import State
from monograde.models.grades import grade_chances, median_grade

SAMPLE = 1000
WORTHWHILE = 0.01  # a gain from ten answers


class Advice(NamedTuple):
    """The expected share of rows graded right, now and after ten more answers."""

    right_now: float
    after_ten: float
    message: str


def advise(state: State) -> Advice:
    """A row answered with one grade counts as right; any other, with its confidence."""
    pool, n = state.pool, len(state.pool.inverse)
    given = state.standing.own
    answered = given.row[given.low == given.high]
    rest = np.delete(np.arange(n), answered)
    if len(rest) == 0:
        return Advice(1.0, 1.0, "Every row is answered.")
    sample = np.random.default_rng(pool.seed).choice(rest, min(len(rest), SAMPLE), replace=False)
    rows = pool.inverse[sample]
    reach = state.posterior.reach_by_draw(*state.placed(rows))
    mean = reach.mean(axis=2)
    right = grade_chances(mean)[np.arange(len(rows)), median_grade(mean)]

    # Knowing which draw is true is the most that the model can learn. What separates it from that
    # shrinks like one over the root of the answers. Besides, each answer puts its own row right.
    best = np.take_along_axis(grade_chances(reach), median_grade(reach)[:, None], axis=1).mean()
    learned = max(best - right.mean(), 0) * (
        1 - np.sqrt((len(answered) + 1) / (len(answered) + 11))
    )
    left = len(state.open) if state.trusted else len(rest)
    own = min(left, 10) * np.quantile(1 - right, 0.75) / len(rest)
    wrong = 1 - right.mean()
    now = 1 - wrong * len(rest) / n
    later = 1 - max(wrong - learned - own, 0) * len(rest) / n if left else now
    return Advice(float(now), float(later), _message(now, later, left, state.trusted))


def _message(now: float, later: float, left: int, trusted: bool) -> str:
    standing = f"About {min(now, 0.99):.0%} of the rows are probably right."
    if left == 0:
        return f"{standing} No open row is left to ask about."
    if later - now < WORTHWHILE:
        reason = "a good place to stop" if trusted else "the answers vary too much to tell more"
        return f"{standing} Ten more answers would add less than a point: {reason}."
    return f"{standing} Ten more answers would bring that to about {min(later, 0.99):.0%}."
