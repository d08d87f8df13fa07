"""Which answers to look at again: those in clashes, and those that nothing else confirms."""

import numpy as np

from monograde.learning.answers import Answer
from monograde.learning.state import State
from monograde.models.bayes import chances
from monograde.order import clash_pairs, fewest_to_drop
from monograde.order.dominance import count_below


def worst_clashes(state: State, limit: int) -> list[tuple[Answer, Answer]]:
    """Pairs of answers, worst first: the one on the lower row, which has the higher grade, first."""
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
    doubt = _doubt(state, among)
    # Every answer costs 1; among sets of one size, the doubts decide.
    cost = 1 + (1 - doubt) / (len(among) + 1)
    dropped = fewest_to_drop(state.table.cases.ranks[rows[among]], low[among], high[among], cost)
    return _by_doubt(state, among[dropped], doubt[dropped])


def to_review(state: State) -> list[Answer]:
    """The answers that no others imply and that were given once, likeliest slip first."""
    rows, low, high, in_clash = state.ledger.evidence
    ranks, sound = state.table.cases.ranks[rows], ~in_clash
    implied = sound.copy()
    for side, grades, end in ((ranks, low, 0), (-ranks, -high, 1 - state.n_grades)):
        for grade in np.unique(grades[sound & (grades > end)]):
            these = sound & (grades == grade)
            implied[these] &= count_below(side[sound & (grades >= grade)], side[these]) > 1
    among = np.flatnonzero(~implied & ~np.isin(rows, list(state.ledger.seen_again)))
    return _by_doubt(state, among, _doubt(state, among)) if len(among) else []


def _doubt(state: State, among: np.ndarray) -> np.ndarray:
    """One minus each answer's chance under the model of the *other* answers.

    Leaving one answer out turns the mean of its chance over the draws into the harmonic mean.
    """
    rows, low, high = (part[among] for part in state.ledger.evidence[:3])
    doubt = np.empty(len(among))
    for start in range(0, len(among), chances.CHUNK):
        part = slice(start, start + chances.CHUNK)
        values = state.table.cases.values[rows[part]]
        reach = chances.reach_by_draw(state.predictor.draws, values, low[part], high[part], 0)
        reach = np.pad(reach, [(0, 0), (1, 1), (0, 0)], constant_values=(1, 0))
        each = np.arange(len(values))
        chance = reach[each, low[part]] - reach[each, high[part] + 1]
        doubt[part] = 1 - 1 / (1 / chance).mean(axis=1)
    return doubt


def _by_doubt(state: State, among: np.ndarray, doubt: np.ndarray) -> list[Answer]:
    return [state.ledger.answers[index] for index in among[np.argsort(-doubt, kind="stable")]]
