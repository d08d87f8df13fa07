"""Ask the few questions that teach most, and work out what follows from the answers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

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
    "Advice": "learning.advice",
    "Curve": "learning.curves",
    "Grading": "models.frozen",
    "Learner": "learning.learner",
    "Outcome": "learning.learner",
    "Question": "learning.questions",
    "SOURCES": "models.frozen",
    "STRATEGIES": "learning.strategies",
    "State": "learning.state",
    "Strategy": "learning.strategies",
}

__all__ = ["Answer", "Reason", "Skip", "StatedRule", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'monograde.learning' has no attribute {name!r}")
    return getattr(import_module(f"monograde.{_HOMES[name]}"), name)
