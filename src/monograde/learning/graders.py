"""How far each grader agrees with the others, and whether one leans to lower or higher grades.

All the other answers give each answer's case a chance of each grade: by the model, and by the
clashes that each grade would cause. A grader then says that grade, or slips by one. `leans` weighs
a team whose members all slip alike against one in which a single member slips further one way.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from monograde.learning.leans import Lean, find_leans
from monograde.learning.log import Answer, grader_key
from monograde.learning.standing import Standing
from monograde.models.points import ANSWER, Points
from monograde.order.dominance import count_below
from monograde.order.ranks import distinct_rows

MOST_ANSWERS = 1500  # that are weighed: each grader's latest, in equal numbers
CLASH_ODDS = 0.2  # against a grade, for each answer that it would clash with
MOST_CLASHES = 2  # that count against a grade


class Habits(NamedTuple):
    """One grader's answers, set against the other graders'."""

    by: str | None
    compared: int  # answers that could have clashed with another grader's
    agreed: int  # those that do not
    shared: int  # answers to a case that another grader answered too, or to its equal
    shared_agreed: int  # those that no other grader's answer to it rules out
    lean: Lean | None  # None for a grader who is alone


def habits(standing: Standing, answers: Sequence[Answer] | None = None) -> list[Habits]:
    """Each grader's, in the order of their first `answers`: by default, those that stand."""
    if answers is None:
        answers = standing.entries(standing.answers.entry)
    by_grader: dict[str, list[Answer]] = {}
    for answer in answers:
        by_grader.setdefault(grader_key(answer.by), []).append(answer)
    if len(by_grader) < 2:
        return [Habits(own[0].by, 0, 0, 0, 0, None) for own in by_grader.values()]

    each = max(MOST_ANSWERS // len(by_grader), 20)
    latest = [own[-each:] for own in by_grader.values()]
    points = _as_points(standing, latest)
    own, others = _clashes_by_grade(points)
    tested = others.any(axis=1)
    counts = [tested, tested & ~_clashes_with_others(points)]
    counts += _on_equal_cases(points)
    sums = [np.bincount(points.grader, flags).astype(int).tolist() for flags in counts]

    chances = _by_the_model(standing, points) * CLASH_ODDS ** np.minimum(own + others, MOST_CLASHES)
    chances /= chances.sum(axis=1, keepdims=True)
    leans = find_leans(chances, points.low, points.high, points.grader)
    return [Habits(own[0].by, *rest) for own, *rest in zip(latest, *sums, leans, strict=True)]


def _as_points(standing: Standing, by_grader: list[list[Answer]]) -> Points:
    """Their `entry` is -1 unless they stand."""
    log, rows = standing.log, []
    for grader, answers in enumerate(by_grader):
        for answer in answers:
            place = log.answer_by(answer.row, answer.by)
            stands = place is not None and log.entries[place][:3] == answer[:3]
            rows.append((*answer[:3], grader, place if stands else -1))
    row, low, high, graders, entry = np.array(rows, np.int64).T
    cases, kind = standing.pool.cases.take(row), np.full(len(row), ANSWER)
    return Points(cases, standing.pool.n_grades, low, high, kind, graders, entry, row)


def _given(points: Points) -> np.ndarray:
    """(answers, k): whether each answer allows each grade."""
    grades = np.arange(points.n_grades)
    return (points.low[:, None] <= grades) & (grades <= points.high[:, None])


def _clashes_by_grade(points: Points) -> tuple[np.ndarray, np.ndarray]:
    """(answers, k) twice: the clashes that each grade would cause with the same grader's other
    answers, and with the other graders'."""
    grades = np.arange(points.n_grades)
    too_low, too_high = grades < points.low[:, None], grades > points.high[:, None]

    def among(chosen: np.ndarray) -> np.ndarray:
        ranks, lows, highs = points.ranks[chosen], too_low[chosen], too_high[chosen]
        return count_below(ranks, ranks, lows) + count_below(-ranks, -ranks, highs) - (lows | highs)

    everyone, own = among(np.arange(len(points))), np.zeros(too_low.shape, np.int64)
    for grader in np.unique(points.grader):
        own[points.grader == grader] = among(points.grader == grader)
    return own, everyone - own


def _clashes_with_others(points: Points) -> np.ndarray:
    """Whether each answer clashes with another grader's."""
    counts = points.clash_counts.copy()
    for grader in np.unique(points.grader):
        counts[points.grader == grader] -= points[points.grader == grader].clash_counts
    return counts > 0


def _on_equal_cases(points: Points) -> list[np.ndarray]:
    """Whether another grader answered each answer's case, and whether all those agree with it."""
    _, case = distinct_rows(points.ranks)
    pairs = (case[:, None] == case) & (points.grader[:, None] != points.grader)
    apart = (points.low[:, None] > points.high) | (points.high[:, None] < points.low)
    return [pairs.any(axis=1), pairs.any(axis=1) & ~(pairs & apart).any(axis=1)]


def _by_the_model(standing: Standing, points: Points) -> np.ndarray:
    """(answers, k): the chance of each grade, had the model not been told that one answer.

    Each draw is weighted by the inverse of the chance that it gives the answer (Gelfand, 1996).
    """
    free = np.zeros(len(points), np.int64)
    top = free + points.n_grades - 1
    reach = standing.model.posterior.reach_by_draw(points.values, free, top, adherence=0)
    chances = -np.diff(reach, axis=1, prepend=1, append=0).clip(max=-1e-6)
    weights = 1 / (chances * _given(points)[..., None]).sum(axis=1)
    weights[points.entry < 0] = 1
    return np.einsum("akd,ad->ak", chances, weights) / weights.sum(axis=1, keepdims=True)
