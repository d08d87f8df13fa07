"""Which answers to look at again: those in clashes, and those that nothing else confirms."""

import numpy as np

from monograde.learning.answers import Answer
from monograde.learning.state import State
from monograde.models.bayes.chances import CHUNK, within
from monograde.order import clash_pairs, fewest_to_drop
from monograde.order.dominance import count_below


def worst_clashes(state: State, limit: int) -> list[tuple[Answer, Answer]]:
    """Pairs that clash, worst first. The first of a pair grades the lesser row higher."""
    rows, low, high, in_clash = state.ledger.evidence
    among = np.flatnonzero(in_clash)
    pairs = clash_pairs(state.table.cases.ranks[rows[among]], low[among], high[among], limit)
    return [(state.ledger.answers[one], state.ledger.answers[other]) for one, other in among[pairs]]


def to_reconsider(state: State) -> list[Answer]:
    """The fewest answers without which nothing clashes, likeliest slip first."""
    rows, low, high, in_clash = state.ledger.evidence
    among = np.flatnonzero(in_clash)
    if len(among) == 0:
        return []
    odds = _odds_of_a_slip(state, among).sum(axis=0)
    # Every answer costs 1; among sets of one size, the odds decide.
    cost = 1 + 1 / (1 + odds) / (len(among) + 1)
    dropped = fewest_to_drop(state.table.cases.ranks[rows[among]], low[among], high[among], cost)
    return _likeliest_first(state, among[dropped], odds[dropped])


def to_review(state: State) -> list[Answer]:
    """The answers that no others imply and that were given once, likeliest slip first."""
    rows, low, high, in_clash = state.ledger.evidence
    ranks, sound = state.table.cases.ranks[rows], ~in_clash
    loose = np.array([in_clash, in_clash])  # whether the others allow a lower grade, or a higher
    sides = (ranks, low), (-ranks, state.n_grades - 1 - high)
    for allowed, (side, grades) in zip(loose, sides, strict=True):
        for grade in np.unique(grades[sound & (grades > 0)]):
            these = sound & (grades == grade)
            allowed[these] = count_below(side[sound & (grades >= grade)], side[these]) == 1
    among = np.flatnonzero(loose.any(axis=0) & ~np.isin(rows, list(state.ledger.seen_again)))
    if len(among) == 0:
        return []
    odds = (_odds_of_a_slip(state, among) * loose[:, among]).sum(axis=0)
    return _likeliest_first(state, among, odds)


def _odds_of_a_slip(state: State, among: np.ndarray) -> np.ndarray:
    """(2, answers): how much better a lower grade, and a higher one, would fit the other answers.

    Over draws fitted to all the answers, the mean ratio of the chances is that Bayes factor.
    """
    draws, top = state.predictor.draws, state.n_grades - 1
    odds = []
    for part in np.array_split(among, -(-len(among) // CHUNK)):
        rows, low, high, _ = (array[part] for array in state.ledger.evidence)
        values = state.table.cases.values[rows]
        given = within(draws, values, low, high)
        others = (0 * low, low - 1), (high + 1, 0 * high + top)
        odds.append([(within(draws, values, *ends) / given).mean(axis=1) for ends in others])
    return np.hstack(odds)


def _likeliest_first(state: State, among: np.ndarray, odds: np.ndarray) -> list[Answer]:
    return [state.ledger.answers[index] for index in among[np.argsort(-odds, kind="stable")]]
