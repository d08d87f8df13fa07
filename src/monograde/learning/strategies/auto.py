"""The default: questions that serve accuracy first, and then settle the table.

Three measures of a question's worth (see `worth`) are multiplied. The doubt that an answer removes
counts for the first few questions, and then gives way to the grades that it eliminates. Its lesson
for the model counts the more, the less the grader has proved consistent. Once implication is given
up, only the lesson counts, and settled rows are asked too.
"""

import numpy as np

from monograde.learning.state import State
from monograde.learning.strategies.spot_checks import check_falls_now, check_is_due
from monograde.learning.strategies.worth import doubt_removed, eliminations, lesson
from monograde.models.bayes.predictor import one_thread
from monograde.models.grades import grade_chances

SAMPLE = 600  # open rows that are compared with each other
SHORTLIST = 160  # rows whose lesson is worked out
EARLY = 6  # answers after which doubt and eliminations count alike


class Auto:
    """Its time does not grow with the table: it works on a fresh sample for each question."""

    @one_thread()
    def choose(self, state: State, rng: np.random.Generator) -> int | None:
        if check_is_due(state) and (check := _spot_check(state, rng)) is not None:
            return check
        if not state.trusted:
            rows = _sample(
                np.append(np.flatnonzero(state.unasked & state.unruled), state.repeatable), rng
            )
            return _best(rows, lesson(state, rows, rng)) if len(rows) else None
        state = state.overruled()
        if len(state.open) == 0:
            return None

        rows = _sample(state.open, rng, SAMPLE)
        reach = state.posterior.reach(*state.placed(rows), adherence=1)
        early = 1 / (1 + (len(state.standing.used) / EARLY) ** 2)
        worth = early * np.log(doubt_removed(state, rows, reach))
        worth += (1 - early) * np.log(eliminations(state, rows, reach))
        shortlist = np.argsort(-worth, kind="stable")[:SHORTLIST]
        rows, adherence = rows[shortlist], state.posterior.adherence
        distrust = (1 - adherence) / max(adherence, 0.01)
        return _best(rows, worth[shortlist] + distrust / 2 * np.log(lesson(state, rows, rng)))


def _spot_check(state: State, rng: np.random.Generator) -> int | None:
    """The implied row that would teach most, were nothing implied.

    While no row is implied, an open row that may well fall outside its bounds tests them instead,
    once for each check.
    """
    settled = state.lower == state.upper
    rows = np.flatnonzero(settled & state.unasked & state.unruled)
    if state.standing.points.in_clash.any():
        rows = np.append(rows, state.repeatable[settled[state.repeatable]])
    if len(rows):
        rows = _sample(rows, rng)
        return _best(rows, lesson(state, rows, rng, adherence=0))
    if len(state.open) == 0 or state.pending or not check_falls_now(state):
        return None
    rows = _sample(state.open, rng)
    chances = grade_chances(state.posterior.reach(*state.placed(rows), adherence=0))
    outside = (chances * ~state.possible(rows)).sum(axis=1)
    return _best(rows, outside * lesson(state, rows, rng, adherence=0)) if outside.any() else None


def _sample(rows: np.ndarray, rng: np.random.Generator, size: int = SHORTLIST) -> np.ndarray:
    return rng.choice(rows, min(len(rows), size), replace=False)


def _best(rows: np.ndarray, worth: np.ndarray) -> int:
    return int(rows[worth.argmax()])
