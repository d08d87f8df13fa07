"""The default: questions that serve accuracy first, and then settle the table.

The measures of a question's worth (see `worth`) are multiplied. What it teaches the model counts at
first. The doubt that it removes through the bounds counts where the model leaves much unexplained,
and the grades that it eliminates take over as the answers grow or the open rows dwindle. Once
implication is given up, only the lesson counts, and settled rows are asked too. Where the
answers are numbers, a question is chosen for what its number would teach (see `numbers`).
"""

import numpy as np
from threadpoolctl import ThreadpoolController

from monograde.learning.evidence.state import State
from monograde.learning.strategies.numbers import expects_a_number, most_telling_number
from monograde.learning.strategies.spot_checks import check_can_wait, check_falls_now, check_is_due
from monograde.learning.strategies.worth import (
    by_band,
    doubt_removed,
    eliminations,
    information,
    lesson,
)
from monograde.models.grades import grade_chances

SAMPLE = 800  # rows that are compared with each other,
SAMPLE_GRADES = 3200  # and the most of those times the grades
TARGETS = 300  # of them, that stand for the table
SHORTLIST = 200  # of them, whose lesson is worked out
SETTLING = 80  # answers after which the lesson and the eliminations count alike
NEGLIGIBLE = 0.02  # a measure's weight, below which it is not worked out
CAREFUL = 64  # questions of a batch; later ones teach much alike, and are picked from a few rows
FEW = 16
WORTH_A_CHECK = 0.04  # the share of rows at stake, below which a spot check may wait
NOISY = 0.15  # no check waits if this share of the draws expect this share of the rows to stray
UNEXPLAINED = (0.3, 0.5)  # the shares of doubt between which one measure gives way to another

_LIBRARIES = ThreadpoolController()


class Auto:
    """Its time does not grow with the table: it works on a fresh sample for each question."""

    def choose(self, state: State, rng: np.random.Generator) -> int | None:
        # The matrices here are small: more threads would only wait for each other.
        with _LIBRARIES.limit(limits=1, user_api="blas"):
            ahead = state.overruled() if state.trusted else state
            done = len(ahead.open) == 0
            if check_is_due(state, done) and (check := _spot_check(state, rng)) is not None:
                return check
            if not state.trusted:
                rows = np.append(np.flatnonzero(state.unasked & state.unruled), state.repeatable)
                return _most_telling(state, rows, rng) if len(rows) else None
            return None if done else _open_row(ahead, rng)


def _open_row(state: State, rng: np.random.Generator) -> int:
    if expects_a_number(state):
        return most_telling_number(state, state.open, rng)
    rows = _sample(state, state.open, rng)
    if len(state.pending) >= CAREFUL:
        return _least_sure(state, rows)
    adherence = None if state.standing.points.in_clash.any() else 1
    turn = min(SETTLING, len(state.open) / 2)
    settling = 1 / (1 + (turn / (len(state.standing.answers) + 1)) ** 4)
    if (weight := (1 - settling) / 2) < NEGLIGIBLE:
        mean = state.posterior.reach(*state.placed(rows), adherence)
        return int(rows[eliminations(state, rows, mean).argmax()])
    reach = state.posterior.reach_by_draw(*state.placed(rows), adherence)
    chances, mean = by_band(reach), reach.mean(axis=2)

    # Where the draws leave much unexplained, telling them apart gains less than bounds do.
    unexplained = 1 - reach.var(axis=2).sum() / (mean * (1 - mean)).sum()
    rough, told = np.interp(unexplained, UNEXPLAINED, (0, 1)), np.log(information(chances))
    worth = weight * (1 - rough) * told
    if rough and adherence:
        worth += weight * rough * np.log(doubt_removed(state, rows, mean))
    if settling > NEGLIGIBLE:
        worth += settling * np.log(eliminations(state, rows, mean))
    # The lesson costs most, so it is worked out for those rows that promise most.
    best = np.argsort(-worth - weight * told, kind="stable")[:SHORTLIST]
    targets = chances[..., :TARGETS], state.counts[rows[:TARGETS]]
    worth = worth[best] + weight * np.log(lesson(chances[..., best], *targets, _pending(state)))
    return int(rows[best[worth.argmax()]])


def _spot_check(state: State, rng: np.random.Generator) -> int | None:
    """The implied row that would teach most, were nothing implied.

    While no row is implied, an open row that may well fall outside its bounds tests them instead,
    once for each check.
    """
    if check_can_wait(state) and (expects_a_number(state) or not _check_pays(state, rng)):
        return None
    settled = state.lower == state.upper
    rows = np.flatnonzero(settled & state.unasked & state.unruled)
    if state.standing.points.in_clash.any():
        rows = np.append(rows, state.repeatable[settled[state.repeatable]])
    if len(rows):
        return _most_telling(state, rows, rng, adherence=0)
    if (
        len(state.open) == 0
        or state.pending
        or not check_falls_now(state)
        or expects_a_number(state)
    ):
        return None
    rows = _sample(state, state.open, rng)
    outside = _outside(state, rows, state.posterior.reach(*state.placed(rows), adherence=0))
    if not outside.any():
        return None
    return int(rows[(outside * _lessons(state, rows, rng, adherence=0)).argmax()])


def _check_pays(state: State, rng: np.random.Generator) -> bool:
    """Whether the model alone expects many rows outside their bounds, or the grades may be noisy.

    Questions at a border are close calls under any policy. Only a clear case can show that the
    grades stray far from it, and so that the model is too sure.
    """
    rows = state.pool.inverse[rng.integers(len(state.pool.inverse), size=TARGETS)]
    reach = state.posterior.reach_by_draw(*state.placed(rows), adherence=0)
    astray = np.minimum(reach, 1 - reach).mean(axis=0).max(axis=0)
    noisy = np.mean(astray > NOISY) > NOISY
    return bool(noisy or _outside(state, rows, reach.mean(axis=2)).mean() >= WORTH_A_CHECK)


def _outside(state: State, rows: np.ndarray, reach: np.ndarray) -> np.ndarray:
    return (grade_chances(reach) * ~state.possible(rows)).sum(axis=1)


def _most_telling(
    state: State, rows: np.ndarray, rng: np.random.Generator, adherence: float | None = None
) -> int:
    if expects_a_number(state):
        return most_telling_number(state, rows, rng)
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
    return by_band(state.posterior.reach_by_draw(*state.placed(rows), adherence))


def _pending(state: State) -> np.ndarray | None:
    return _chances(state, np.array(state.pending), 0) if state.pending else None


def _size(state: State) -> int:
    """Of a sample. A batch has many questions to choose, and takes less care over each."""
    if len(state.pending) >= CAREFUL:
        return FEW
    return min(SAMPLE, max(SAMPLE_GRADES // state.n_grades, 100)) // (2 if state.pending else 1)


def _sample(state: State, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(rows, min(len(rows), _size(state)), replace=False)
