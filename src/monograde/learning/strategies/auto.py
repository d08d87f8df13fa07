"""The default: questions that settle rows while implication holds, and that teach the model.

Two measures of a question's worth (see `worth`) are multiplied. The more the grader has proved
consistent, the more the grades that an answer eliminates count, and the less its lesson for the
model. Once implication is given up, only the lesson counts, and settled rows are asked too.
"""

import numpy as np

from monograde.learning.state import State
from monograde.learning.strategies.spot_checks import check_is_due
from monograde.learning.strategies.worth import eliminations, lesson
from monograde.models.bayes.predictor import one_thread
from monograde.models.grades import grade_chances

SAMPLE = 600  # open rows that are compared with each other
SHORTLIST = 160  # rows whose lesson is worked out
H = dict(beta=2, ent=0.5, tilt=1, pw=0.01)


class Auto:
    """Its time does not grow with the table: it works on a fresh sample for each question."""

    @one_thread()
    def choose(self, state: State, rng: np.random.Generator) -> int | None:
        if not state.ledger.trusted:
            rows = _sample(np.append(np.flatnonzero(state.unasked), state.repeatable), rng)
            return _best(rows, lesson(state, rows, rng)) if len(rows) else None
        if check_is_due(state) and (check := _spot_check(state, rng)) is not None:
            return check
        if len(state.open) == 0:
            return None

        rows = _sample(state.open, rng, SAMPLE)
        worth = eliminations(state, rows, H)
        shortlist = np.argsort(-worth, kind="stable")[:SHORTLIST]
        rows, trust = rows[shortlist], state.predictor.trust
        doubt = H["beta"] * (1 - trust) / max(trust, 0.01)
        return _best(rows, np.log(worth[shortlist]) + doubt * np.log(lesson(state, rows, rng)))


def _spot_check(state: State, rng: np.random.Generator) -> int | None:
    """The implied row that would teach most, were nothing implied.

    While no row is implied, an open row that may well fall outside its bounds tests them too.
    """
    settled = state.lower == state.upper
    rows = np.flatnonzero(settled & state.unasked)
    if state.ledger.evidence.in_clash.any():
        rows = np.append(rows, state.repeatable[settled[state.repeatable]])
    if len(rows):
        rows = _sample(rows, rng)
        return _best(rows, lesson(state, rows, rng, trust=0))
    if len(state.open) == 0 or state.pending:
        return None
    rows = _sample(state.open, rng)
    chances = grade_chances(state.predictor.reach(state.placed(rows), trust=0))
    outside = (chances * ~state.possible(rows)).sum(axis=1)
    return _best(rows, outside * lesson(state, rows, rng, trust=0)) if outside.any() else None


def _sample(rows: np.ndarray, rng: np.random.Generator, size: int = SHORTLIST) -> np.ndarray:
    return rng.choice(rows, min(len(rows), size), replace=False)


def _best(rows: np.ndarray, worth: np.ndarray) -> int:
    return int(rows[worth.argmax()])
