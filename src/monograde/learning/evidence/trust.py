"""Whether implication can be relied on for this table, by spot checks and by clashes."""

import math
from typing import NamedTuple

import numpy as np

from monograde.models.points import ANSWER, REASON, RULE, Points
from monograde.order.bounds import bounds_when_answered, count_separate_clashes

LATEST = 2000  # points that are looked at
RECENT_CHECKS = 30  # that the trust rests on
FORGIVEN = 2  # failed checks that pass for typing mistakes, if they were corrected at once

# Implication is given up after two or more mishaps, if they reach this share. One may be a slip.
FAILED_CHECKS = 0.2  # of the recent spot checks
SLIPS = 0.05  # of the answers


class SpotChecks(NamedTuple):
    """How many implied rows were answered unseen, and how many of those answers agreed."""

    asked: int
    held: int


class Trust(NamedTuple):
    """The spot checks, and what it would take for implication to count again."""

    spot_checks: SpotChecks
    checks_needed: int  # further spot checks that must hold
    clashes_to_resolve: int  # the least, of those that share no answer

    @property
    def trusted(self) -> bool:
        return not (self.checks_needed or self.clashes_to_resolve)


def assess(given: Points, ends: np.ndarray, unseen: np.ndarray, standing: Points) -> Trust:
    """Judge by every point ever `given`, and by those that are `standing`.

    `ends` has the later point that took each one's place. `unseen` marks the first answers to their
    rows that were given without seeing the bounds.
    """
    failed, blame = _spot_checks(given, ends, unseen)
    recent, needed = blame[-RECENT_CHECKS:].tolist(), 0
    while sum(recent) >= max(2, FAILED_CHECKS * len(recent)):
        recent, needed = [*recent, 0][-RECENT_CHECKS:], needed + 1
    checks = SpotChecks(len(failed), int((~failed).sum()))
    return Trust(checks, needed, _clashes_too_many(standing))


def _spot_checks(
    given: Points, ends: np.ndarray, unseen: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each check in turn: whether it failed, and how far that speaks against implication.

    An answer that goes against other answers counts in full. One that goes against a reason alone
    counts half, since the reason is the likelier fault; against a stated rule, not at all.
    """
    asked = np.flatnonzero(unseen & (np.arange(len(given)) >= len(given) - LATEST))
    lower, upper = _bounds_then(given, ends, np.ones(len(given), bool), asked)
    asked, grade = asked[lower == upper], lower[lower == upper]
    low, high = given.low[asked], given.high[asked]
    failed = (grade < low) | (grade > high)
    blame = failed.astype(float)
    if given.has_corners and failed.any():
        blame[:] = 0
        for kinds in ([ANSWER], [ANSWER, REASON]):
            lower, upper = _bounds_then(given, ends, np.isin(given.kind, kinds), asked)
            blame += (failed & ((upper < low) | (lower > high))) / 2

    # A later revision mends nothing: the grader has seen the clash by then, and may be giving in.
    kept = np.ones(len(asked), bool)
    answers = np.flatnonzero(given.kind == ANSWER)
    for check in np.flatnonzero(failed & (ends[asked] < len(given))):
        own = answers[given.grader[answers] == given.grader[asked[check]]]
        then = own[own.searchsorted(asked[check]) + 1]
        agrees = given.low[then] <= grade[check] <= given.high[then]
        if then == ends[asked[check]] and agrees and (~kept).sum() < FORGIVEN:
            kept[check] = False
    return failed[kept], blame[kept]


def _bounds_then(
    given: Points, ends: np.ndarray, among: np.ndarray, asked: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The bounds that the points `among` left each of the answers `asked`, when it was given."""
    if len(asked) == 0:
        return asked, asked
    index = np.flatnonzero(among)
    asked = index.searchsorted(asked)
    lower, upper = bounds_when_answered(
        given.ranks[index],
        given.low[index],
        given.high[index],
        given.n_grades,
        ends=index.searchsorted(ends[index]),
        binding=given.kind[index] == RULE,
        start=int(asked[0]),
    )
    return lower[asked - asked[0]], upper[asked - asked[0]]


def _clashes_too_many(standing: Points) -> int:
    """Among answers alone: a bold reason, or a disputed rule, says nothing of the order."""
    answers = standing[standing.kind == ANSWER] if standing.has_corners else standing
    clashing = np.flatnonzero(answers.grade_clashes)
    if len(clashing) == 0:
        return 0
    some = clashing[:: -(-len(clashing) // LATEST)]
    separate = count_separate_clashes(answers.ranks[some], answers.low[some], answers.high[some])
    slips = separate * len(clashing) / len(some)
    return max(math.floor(slips - max(2, SLIPS * len(answers))) + 1, 0)
