"""How far each grader agrees with the others, and whether one leans to lower or higher grades.

All the other answers give each answer's case a chance of each grade: by the model, and by the
clashes that each grade would cause. A grader then says that grade, or slips by one. `leans` weighs
a team whose members all slip alike against one in which a single member slips further one way.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from monograde.learning.claims.leans import Lean, find_leans, slip_fit
from monograde.learning.evidence.log import Answer, grader_key
from monograde.learning.evidence.standing import Standing
from monograde.models.points import ANSWER, Points

MOST_ANSWERS = 1500  # that are weighed: each grader's latest, in equal numbers
MOST_GRADERS = 75  # that are compared: those with the most answers
CLASH_ODDS = 0.07  # against a grade, for each answer that it would clash with
MOST_CLASHES = 2  # that count against a grade


class Comparison(NamedTuple):
    """One grader's answers, set against the other graders'."""

    by: str | None
    compared: int  # answers that could have clashed with another grader's, or were overruled
    agreed: int  # those that were not overruled, and that no such clash counts against
    shared: int  # answers to a case that another grader answered too, or to its equal
    shared_agreed: int  # the same, among those
    lean: Lean | None  # None for a grader who is alone


class Tally(NamedTuple):
    """One grader's answers in one table: the counts of a `Comparison`, and their `slip_fit`."""

    by: str | None
    counts: np.ndarray
    fit: np.ndarray | None  # None for a grader who is alone


def compare_graders(tallies: Iterable[Tally]) -> list[Comparison]:
    """Each grader's, from the tallies of one table, or of all the parts of a hierarchy."""
    by_grader: dict[str, list[Tally]] = {}
    for tally in tallies:
        by_grader.setdefault(grader_key(tally.by), []).append(tally)
    fits = {key: [t.fit for t in own if t.fit is not None] for key, own in by_grader.items()}
    team = {key: np.sum(own, axis=0) for key, own in fits.items() if own}
    leans = dict(zip(team, find_leans(np.array([*team.values()])) if team else [], strict=True))
    return [
        Comparison._make([own[0].by, *np.sum([t.counts for t in own], 0).tolist(), leans.get(key)])
        for key, own in by_grader.items()
    ]


def tally_graders(
    standing: Standing, answers: Sequence[Answer] | None = None, overruled: Collection[Answer] = ()
) -> list[Tally]:
    """Each grader's, in the order of their first `answers`: by default, those that stand.

    An answer among the `overruled` counts against its grader, whether or not it clashes.
    """
    if answers is None:
        answers = standing.entries(standing.answers.entry)
    by_grader: dict[str, list[Answer]] = {}
    for answer in answers:
        by_grader.setdefault(grader_key(answer.by), []).append(answer)
    if len(by_grader) < 2:
        return [Tally(own[0].by, np.zeros(4, int), None) for own in by_grader.values()]

    busiest = sorted(by_grader, key=lambda key: -len(by_grader[key]))[:MOST_GRADERS]
    latest = [
        by_grader[key][-(MOST_ANSWERS // len(busiest)) :] for key in by_grader if key in busiest
    ]
    points = _as_points(standing, latest)
    below = ~np.eye(len(points), dtype=bool)
    for column in points.ranks.T:
        below &= column[:, None] <= column
    across = below & (points.grader[:, None] != points.grader)
    equal = across & across.T
    tested, shared = _clashes_by_grade(points, across).any(axis=1), equal.any(axis=1)
    upheld = np.array([answer not in overruled for own in latest for answer in own])
    agreed, shared_agreed = (upheld & ~_at_fault(points, pairs) for pairs in (across, equal))
    flags = tested | ~upheld, tested & agreed, shared, shared & shared_agreed
    sums = np.array([np.bincount(points.grader, flag) for flag in flags], int).T

    clashes = np.minimum(_clashes_by_grade(points, below), MOST_CLASHES)
    chances = _by_the_model(standing, points) * CLASH_ODDS**clashes
    chances /= chances.sum(axis=1, keepdims=True)
    masks = points.grader == np.arange(len(latest))[:, None]
    fits = (slip_fit(chances[own], points.low[own], points.high[own]) for own in masks)
    return [Tally(own[0].by, *rest) for own, *rest in zip(latest, sums, fits, strict=True)]


def _as_points(standing: Standing, by_grader: list[list[Answer]]) -> Points:
    """Their `entry` is -1 unless they stand."""
    log, rows = standing.log, []
    for grader, answers in enumerate(by_grader):
        for answer in answers:
            place = log.answer_by(answer.row, answer.by)
            stands = place is not None and log.entries[place][:3] == answer[:3]
            rows.append((log.number(answer.row), *answer[1:3], grader, place if stands else -1))
    row, low, high, graders, entry = np.array(rows, np.int64).T
    cases, kind = standing.pool.take(row), np.full(len(row), ANSWER)
    return Points(cases, standing.pool.n_grades, low, high, kind, graders, entry, row, np.nan * row)


def _given(points: Points) -> np.ndarray:
    """(answers, k): whether each answer allows each grade."""
    grades = np.arange(points.n_grades)
    return (points.low[:, None] <= grades) & (grades <= points.high[:, None])


def _clashes_by_grade(points: Points, below: np.ndarray) -> np.ndarray:
    """(answers, k): how many clashes each grade would cause, counting the pairs in `below`."""
    grades, pairs = np.arange(points.n_grades), below.astype(np.float32)
    return pairs.T @ (grades < points.low[:, None]) + pairs @ (grades > points.high[:, None])


def _at_fault(points: Points, below: np.ndarray) -> np.ndarray:
    """A clash counts against the answer that is in more clashes, or against both.

    Were it always both, one slip would cost the others more agreement than it costs its maker.
    """
    clash = below & (points.low[:, None] > points.high)
    clash |= clash.T
    counts = clash.sum(axis=1)
    return (clash & (counts[:, None] >= counts)).any(axis=1)


def _by_the_model(standing: Standing, points: Points) -> np.ndarray:
    """(answers, k): the chance of each grade, had the model not been told that one answer.

    Each draw is weighted by the inverse of the chance that it gives the answer (Gelfand, 1996).
    """
    reach = standing.model.posterior.fit.reach_by_draw(points.values)
    chances = -np.diff(reach, axis=1, prepend=1, append=0).clip(max=-1e-6)
    weights = 1 / (chances * _given(points)[..., None]).sum(axis=1)
    weights[points.entry < 0] = 1
    return np.einsum("akd,ad->ak", chances, weights) / weights.sum(axis=1, keepdims=True)
