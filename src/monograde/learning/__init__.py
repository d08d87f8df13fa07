"""Ask the few questions that teach most, and work out what follows from the answers."""

from typing import TYPE_CHECKING

from monograde.lazy import on_first_use
from monograde.learning.log import Answer, Reason, Skip, StatedRule

if TYPE_CHECKING:
    from monograde.learning.advice import Advice as Advice
    from monograde.learning.curves import Curve as Curve
    from monograde.learning.learner import Learner as Learner
    from monograde.learning.learner import Outcome as Outcome
    from monograde.learning.questions import Question as Question
    from monograde.learning.state import State as State
    from monograde.learning.strategies import STRATEGIES as STRATEGIES
    from monograde.learning.strategies import Strategy as Strategy
    from monograde.models.frozen import SOURCES as SOURCES
    from monograde.models.frozen import Grading as Grading

# Loaded on first use, so that reading a log waits for no numeric library.
_HOMES = {
    "Advice": ".advice",
    "Curve": ".curves",
    "Grading": "..models.frozen",
    "Learner": ".learner",
    "Outcome": ".learner",
    "Question": ".questions",
    "SOURCES": "..models.frozen",
    "STRATEGIES": ".strategies",
    "State": ".state",
    "Strategy": ".strategies",
}

__all__ = ["Answer", "Reason", "Skip", "StatedRule", *_HOMES]
__getattr__, __dir__ = on_first_use(__name__, _HOMES)
