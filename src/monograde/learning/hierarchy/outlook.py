"""Advice for a hierarchy. It speaks of the final grade."""

from collections.abc import Mapping

import numpy as np

from monograde.figures import counted
from monograde.learning.claims.advice import (
    HANDFUL,
    RARE,
    SURVEYED,
    Advice,
    grade_to_work_on,
    how_right,
)
from monograde.learning.claims.forecast import forecast
from monograde.learning.claims.shares import estimate_shares, meant
from monograde.learning.evidence import slips
from monograde.learning.evidence.state import State
from monograde.learning.hierarchy.choice import askable
from monograde.learning.learner import Learner
from monograde.models.frozen import Grading
from monograde.tables.parts import FINAL


def advise(
    parts: Mapping[str, Learner], whole: State, sample: Grading, against_parts: int
) -> Advice:
    """`sample` has the final grades of some random rows.

    A part's few answers each decide many rows, and a slip among them seldom clashes. So the work
    is not done until the answers that nothing confirms have been asked again.
    """
    right, grades = float(sample.confidence.mean()), parts[FINAL].grades
    states = {name: learner.state for name, learner in parts.items()}
    small = [name for name, state in states.items() if state.pool.is_reviewed]
    left = sum(len(askable(state)) for state in states.values())
    answers = sum(len(state.standing.points) for state in states.values())
    later = right + (1 - right) * min(max(10 / (answers + 15), 15 / left), 1) if left else right
    stop = False
    if clashes := sum(learner.n_clashes for learner in parts.values()):
        outlook = f"Resolve the {counted(clashes, 'clash', 'clashes')} within the parts."
    elif round(min(later, 0.99), 2) > round(right, 2):
        outlook = f"Ten more answers would bring that to about {min(later, 0.99):.0%}."
    elif unsettled := sum(int((states[n].lower < states[n].upper).sum()) for n in small):
        outlook = f"The parts' tables still have {counted(unsettled, 'cell')} to settle."
    elif not all(learner.advice().stop for name, learner in parts.items() if name not in small):
        outlook = "More answers would still add to that."
    elif left and (needed := _grade_to_work_on(whole, answers, left, grades)):
        outlook = needed
    elif any(len(slips.unconfirmed(states[name].standing)[0]) for name in small):
        outlook = "Before you stop, have the answers that no other confirms asked again."
    elif against_parts:
        outlook = "The parts are finished."
    else:
        outlook, stop = "The parts are finished: a good place to stop.", True
    if against_parts:
        outlook += f" But the parts rule out {counted(against_parts, 'answer')} to a whole case."
    message = f"{how_right('final grades', right, _rare_recall(whole, sample), grades)} {outlook}"
    if not answers:
        message = "No part has an answer yet, so every grade is only a guess."
    return Advice(right, later, message, stop)


def _grade_to_work_on(whole: State, answers: int, left: int, grades: tuple[str, ...]) -> str | None:
    """The few rows that a part gets wrong may be most of those that have a rare final grade."""
    ahead = forecast(whole)._replace(answers=answers, left=left)
    return grade_to_work_on(whole, ahead, estimate_shares(whole, SURVEYED), grades)


def _rare_recall(whole: State, sample: Grading) -> np.ndarray:
    """Of each rare grade's rows, the share that are given it; 1 for the other grades."""
    chances = meant(whole, sample.chances)
    rows = chances.sum(axis=0)
    found = (chances * (sample.grade[:, None] == np.arange(len(rows)))).sum(axis=0)
    return np.where((rows >= HANDFUL) & (rows < RARE * len(chances)), found / rows.clip(1), 1)
