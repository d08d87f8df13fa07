"""Sharing out questions among graders who answer at the same time."""

from collections.abc import Collection
from typing import Any

import numpy as np

from monograde.learning.hierarchy.hierarchy import Hierarchy
from monograde.learning.learner import Learner
from monograde.learning.strategies.batches import Question, choose_questions

SHARED_PART = 4  # one line in so many is on every sheet
MOST_SHARED = 12


def deal(
    learner: Learner, graders: int, n: int, parts: Collection[str] | None = None
) -> tuple[list[list[Any]], int]:
    """Up to `n` rows for each grader, and how many of them all graders have in common.

    The shared rows are the most telling new questions. Each hand is shuffled, so that nothing marks
    them or a spot check. There are no hands if nothing is left to ask.

    A hierarchy deals a `PartCell` in place of a row: of any part, or of these `parts`.
    """
    shared = min(max(n // SHARED_PART, 1), MOST_SHARED) if graders > 1 and n > 1 else 0
    rng = np.random.default_rng([learner.state.pool.seed, learner.state.standing.length])
    wanted = shared + graders * (n - shared)
    if isinstance(learner, Hierarchy):
        questions = learner.questions(wanted, parts, apart=False)
    else:
        questions = _questions(learner, wanted, rng)
    if not questions:
        return [], 0
    shared = -(-shared * len(questions) // wanted)
    rows = [question.row for question in sorted(questions, key=lambda q: q.kind != "new")]
    hands = [rows[:shared] + rows[shared + turn :: graders] for turn in range(graders)]
    return [[hand[at] for at in rng.permutation(len(hand))] for hand in hands], shared


def _questions(learner: Learner, n: int, rng: np.random.Generator) -> list[Question]:
    """Batch after batch. One answer may then settle another, which costs less than a round does."""
    state = learner.state
    chosen: list[Question] = []
    while batch := choose_questions(state, learner.strategy, n - len(chosen), rng):
        chosen += batch
        if len(chosen) == n:
            break
        pending = state.pool.inverse[[question.row for question in chosen]]
        barred = np.zeros(len(state.ranks), bool)
        barred[pending] = True
        state = state.without(barred, pending.tolist())
        if state.trusted and not len(state.open):
            break
    return chosen
