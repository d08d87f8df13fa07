"""Which answers and reasons to look at again: those in clashes, and those that nothing confirms."""

import numpy as np

from monograde.learning.evidence.log import Answer, Reason, StatedRule
from monograde.learning.evidence.standing import OUTVOTED, Standing
from monograde.models.points import ANSWER, REASON, RULE, Points
from monograde.order.clashes import clash_pairs, fewest_to_drop
from monograde.order.dominance import count_below, related

CHUNK = 1024  # points at a time, which bounds the memory

Statement = Answer | Reason | StatedRule


def worst_clashes(standing: Standing, limit: int) -> np.ndarray:
    """Pairs that clash, worst first, as places in the log. The first grades the lesser higher."""
    points = standing.points
    among = np.flatnonzero(points.in_clash)
    low, high = points.ends
    pairs = clash_pairs(points.ranks[among], low[among], high[among], limit)
    return points.entry[among[pairs]]


def clashes_of(standing: Standing, places: list[int], limit: int) -> np.ndarray:
    """The same, for the pairs that take in one of these entries."""
    points, pairs = standing.points, {}
    low, high = points.ends
    for own in np.flatnonzero(np.isin(points.entry, places) & points.in_clash).tolist():
        below, above = related(points.ranks, points.ranks[own])
        for other in np.flatnonzero(above & (high < low[own])).tolist():
            pairs[own, other] = high[other] - low[own]
        for other in np.flatnonzero(below & (low > high[own])).tolist():
            pairs[other, own] = high[own] - low[other]
    worst = sorted(pairs, key=pairs.__getitem__)[:limit]
    return points.entry[np.array(worst, np.int64).reshape(-1, 2)]


def to_reconsider(standing: Standing) -> np.ndarray:
    """The fewest answers and reasons without which nothing clashes, likeliest slip first.

    A stated rule is named in their place, and comes first, if that spares `OUTVOTED` of them.
    """
    points = standing.points
    among = np.flatnonzero(points.in_clash)
    if len(among) == 0:
        return among
    odds, kind = _odds_of_a_slip(standing, points[among]).sum(axis=0), points.kind[among]
    # Each costs 1. Among sets of one size, reasons go before answers, and then the odds decide.
    cost = 1 + 1 / (1 + odds) / (4 * len(among))
    cost[kind == REASON] = 1
    cost[kind == RULE] = OUTVOTED - 0.25
    odds[kind == RULE] = np.inf
    low, high = points.ends
    dropped = fewest_to_drop(points.ranks[among], low[among], high[among], cost)
    return points.entry[among[dropped]][np.argsort(-odds[dropped], kind="stable")]


def unconfirmed(standing: Standing) -> tuple[np.ndarray, np.ndarray]:
    """The points that were given once and that no others imply, as indices of `standing.points`;
    and (2, those): whether the others allow each a lower grade, and a higher one.

    Only answers and rules confirm a reason, since a grader may well be too bold twice.
    """
    points = standing.points
    ranks, sound, reason = points.ranks, points.is_sound, points.kind == REASON
    loose = np.array([~sound, ~sound])
    sides = (ranks, points.low), (-ranks, points.n_grades - 1 - points.high)
    for allowed, (side, grades) in zip(loose, sides, strict=True):
        for grade in np.unique(grades[sound & (grades > 0)]):
            these, others = sound & (grades == grade), sound & (grades >= grade)
            allowed[these] = count_below(side[others], side[these]) == 1
            if (these := these & reason).any():
                allowed[these] = count_below(side[others & ~reason], side[these]) == 0
    once = (points.kind != RULE) & ~np.isin(points.case, standing.seen_again)
    among = np.flatnonzero(loose.any(axis=0) & once)
    return among, loose[:, among]


def to_review(standing: Standing) -> np.ndarray:
    """The `unconfirmed` answers and reasons, likeliest slip first, as places in the log."""
    return review_odds(standing)[0]


def review_odds(standing: Standing) -> tuple[np.ndarray, np.ndarray]:
    """The same, and the odds that each is a slip."""
    among, loose = unconfirmed(standing)
    if len(among) == 0:
        return among, among
    odds = (_odds_of_a_slip(standing, standing.points[among]) * loose).sum(axis=0)
    order = np.argsort(-odds, kind="stable")
    return standing.points.entry[among[order]], odds[order]


def _odds_of_a_slip(standing: Standing, points: Points) -> np.ndarray:
    """(2, points): how much better a lower grade, and a higher one, would fit the other answers.

    Over draws fitted to all the answers, the mean ratio of the chances is that Bayes factor.
    """
    values = points.values
    if (points.kind != ANSWER).any():
        values = points.finite_values(standing.pool.cases.values)
    odds = []
    for part in np.array_split(np.arange(len(points)), -(-len(points) // CHUNK)):
        reach = standing.model.posterior.fit.reach_by_draw(values[part])
        reach = np.pad(reach, ((0, 0), (1, 1), (0, 0)), constant_values=((0, 0), (1, 0), (0, 0)))
        each = np.arange(len(part))
        enters, leaves = reach[each, points.low[part]], reach[each, points.high[part] + 1]
        given = np.maximum(enters - leaves, 1e-9)
        odds.append([((1 - enters) / given).mean(axis=1), (leaves / given).mean(axis=1)])
    return np.hstack(odds)
