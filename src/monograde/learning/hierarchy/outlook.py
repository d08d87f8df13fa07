"""Advice for a hierarchy. It speaks of the final grade."""

from collections.abc import Mapping

from monograde.figures import counted
from monograde.learning.claims.advice import Advice
from monograde.learning.evidence import slips
from monograde.learning.hierarchy.choice import askable
from monograde.learning.learner import Learner


def advise(parts: Mapping[str, Learner], right: float, against_parts: int) -> Advice:
    """`right` is the expected share of right final grades.

    A part's few answers each decide many rows, and a slip among them seldom clashes. So the work
    is not done until the answers that nothing confirms have been asked again.
    """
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
    elif any(len(slips.unconfirmed(states[name].standing)[0]) for name in small):
        outlook = "Before you stop, have the answers that no other confirms asked again."
    elif against_parts:
        outlook = "The parts are finished."
    else:
        outlook, stop = "The parts are finished: a good place to stop.", True
    if against_parts:
        outlook += f" But the parts rule out {counted(against_parts, 'answer')} to a whole case."
    message = f"About {min(right, 0.99):.0%} of the final grades are probably right. {outlook}"
    if not answers:
        message = "No part has an answer yet, so every grade is only a guess."
    return Advice(right, later, message, stop)
