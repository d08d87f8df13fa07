"""The default: questions that serve accuracy first, and then settle the table.

Two measures of a question's worth (see `worth`) are multiplied. Its lesson for the model counts at
first, and gives way to the grades that it eliminates as the answers grow or the open rows dwindle.
Once implication is given up, or while a column may be reversed, only the lesson counts, and settled
rows are asked too.
"""

import numpy as np
from threadpoolctl import ThreadpoolController

from monograde.learning.state import State
from monograde.learning.strategies.spot_checks import check_falls_now, check_is_due
from monograde.learning.strategies.worth import by_band, doubt_removed, eliminations, lesson
from monograde.models.grades import grade_chances

SAMPLE = 800  # rows that are compared with each other,
SAMPLE_GRADES = 6000  # and the most of those times the grades
TARGETS = 300  # of them, that stand for the table
SETTLING = 80  # answers after which the lesson and the eliminations count alike
SUSPECT = 0.25  # the chance of a reversed column that is worth questions
CAREFUL = 64  # questions of a batch; later ones teach much alike, and are picked from a few rows
FEW = 16
INFO = 0
GATE = 0.25
ADD = 2.5
TOP = 0.7

_LIBRARIES = ThreadpoolController()


class Auto:
    """Its time does not grow with the table: it works on a fresh sample for each question."""

    def choose(self, state: State, rng: np.random.Generator) -> int | None:
        # The matrices here are small: more threads would only wait for each other.
        with _LIBRARIES.limit(limits=1, user_api="blas"):
            if check_is_due(state) and (check := _spot_check(state, rng)) is not None:
                return check
            if not state.trusted:
                rows = np.append(np.flatnonzero(state.unasked & state.unruled), state.repeatable)
                return _most_telling(state, rows, rng) if len(rows) else None
            state = state.overruled()
            if len(state.open) == 0:
                return None
            if not state.pending and max(state.posterior.reversed.values(), default=0) > SUSPECT:
                return _most_telling(state, np.flatnonzero(state.unasked & state.unruled), rng, 0)
            return _open_row(state, rng)


def _open_row(state: State, rng: np.random.Generator) -> int:
    rows = _sample(state, state.open, rng)
    if len(state.pending) >= CAREFUL:
        return _least_sure(state, rows)
    adherence = None if state.standing.points.in_clash.any() else 1
    reach = state.posterior.reach_by_draw(*state.placed(rows), adherence, reversible=True)
    chances = by_band(reach)
    taught = lesson(chances, chances[..., :TARGETS], state.counts[rows[:TARGETS]], _pending(state))
    mean = reach.mean(axis=2)
    worth = np.log(taught)
    if INFO:
        c = chances + np.float32(1e-6)
        m = c.mean(axis=0)
        worth += INFO * np.log(np.maximum((c * np.log(c)).sum(axis=1).mean(axis=0) - (m * np.log(m)).sum(axis=0), 1e-6))
    if adherence:
        # The share of the doubt that no draw explains. Among consistent answers it is no noise.
        unexplained = 1 - reach.var(axis=2).sum() / (mean * (1 - mean)).sum()
        weight = np.clip((unexplained - GATE) * ADD, 0, TOP)
        worth = (1 - weight) * worth + weight * np.log(doubt_removed(state, rows, mean))
    settling = 1 / (1 + (min(SETTLING, len(state.open)) / (len(state.standing.used) + 1)) ** 4)
    worth = (1 - settling) * worth + settling * np.log(eliminations(state, rows, mean))
    return int(rows[worth.argmax()])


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
        return _most_telling(state, rows, rng, adherence=0)
    if len(state.open) == 0 or state.pending or not check_falls_now(state):
        return None
    rows = _sample(state, state.open, rng)
    chances = grade_chances(state.posterior.reach(*state.placed(rows), adherence=0))
    outside = (chances * ~state.possible(rows)).sum(axis=1)
    if not outside.any():
        return None
    return int(rows[(outside * _lessons(state, rows, rng, adherence=0)).argmax()])


def _most_telling(
    state: State, rows: np.ndarray, rng: np.random.Generator, adherence: float | None = None
) -> int:
    rows = _sample(state, rows, rng)
    if len(state.pending) >= CAREFUL:
        return _least_sure(state, rows)
    return int(rows[_lessons(state, rows, rng, adherence).argmax()])


def _lessons(
    state: State, rows: np.ndarray, rng: np.random.Generator, adherence: float | None
) -> np.ndarray:
    """Of these rows, for the whole table."""
    inverse = state.pool.inverse
    some = rng.choice(len(inverse), min(len(inverse), TARGETS, _size(state)), replace=False)
    targets, counts = np.unique(inverse[some], return_counts=True)
    asked, aimed = (_chances(state, part, adherence) for part in (rows, targets))
    return lesson(asked, aimed, counts, _pending(state))


def _least_sure(state: State, rows: np.ndarray) -> int:
    reach = state.posterior.reach(*state.placed(rows))
    return int(rows[(reach * (1 - reach)).sum(axis=1).argmax()])


def _chances(state: State, rows: np.ndarray, adherence: float | None) -> np.ndarray:
    return by_band(state.posterior.reach_by_draw(*state.placed(rows), adherence, reversible=True))


def _pending(state: State) -> np.ndarray | None:
    return _chances(state, np.array(state.pending), 0) if state.pending else None


def _size(state: State) -> int:
    """Of a sample. A batch has many questions to choose, and takes less care over each."""
    if len(state.pending) >= CAREFUL:
        return FEW
    return min(SAMPLE, SAMPLE_GRADES // state.n_grades) // (2 if state.pending else 1)


def _sample(state: State, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(rows, min(len(rows), _size(state)), replace=False)
