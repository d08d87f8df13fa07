"""Ask the few questions that teach most, and work out what follows from the answers."""

from monograde.learning.advice import Advice
from monograde.learning.answers import Answer, Skip, SpotChecks
from monograde.learning.curves import Curve
from monograde.learning.grading import SOURCES, Grader, Grading, Progress
from monograde.learning.learner import Learner, Outcome
from monograde.learning.questions import Question
from monograde.learning.state import State
from monograde.learning.strategies import STRATEGIES, Strategy

__all__ = [
    "SOURCES",
    "STRATEGIES",
    "Advice",
    "Answer",
    "Curve",
    "Grader",
    "Grading",
    "Learner",
    "Outcome",
    "Progress",
    "Question",
    "Skip",
    "SpotChecks",
    "State",
    "Strategy",
]
