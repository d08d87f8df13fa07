"""The first run's wait for the compiler, and how it is kept from the user."""

import numpy as np

from monograde.learning.learner import Learner
from monograde.models.policy.moves import sweep
from monograde.order import dominance
from monograde.order.kernels import is_compiled
from monograde.project.log.casebook import Casebook
from monograde.project.log.questions import as_questions, learning
from monograde.project.shapes import Questions


def opening_question(book: Casebook) -> Questions | None:
    """A middling open row, for a person to read while the model is compiled.

    None if the model is ready, as it is after the first run, or if it is not needed.
    """
    if is_compiled(sweep) or book.settings.strategy != "auto":
        return None
    for own in learning(book):
        state = own.learner.state
        if len(rows := state.open):
            middle = rows[np.argsort(state.ranks[rows].sum(axis=1))[len(rows) // 2]]
            return as_questions(book, [(own, int(state.pool.first[middle]))])
    return None


def warm_up_questions() -> Learner:
    """Do a very small job. The model comes last, since all else waits while it is compiled."""
    learner = Learner(_small_table(), n_grades=3, random_state=0)
    for row, grade in enumerate((2, 0, 1)):  # the first two clash
        learner.tell(row, grade)
    learner.questions(2)
    return learner


def _small_table() -> np.ndarray:
    X = np.random.default_rng(0).integers(10, size=(40, 3))
    X[:2] = [[3], [6]]
    return X


def warm_up() -> None:
    """Compile, or load, every kernel that a grading job may need."""
    learner, X = warm_up_questions(), _small_table()
    learner.grading()
    learner.reconsider()
    learner.advice()

    many = np.arange(3 * int(dominance.FEW_PAIRS**0.5 + 1), dtype=np.int32).reshape(-1, 3)
    dominance.first_below(many, many)
    dominance.count_below(many, many)
    dominance.count_below(many[:, :2], many[:, :2])
    for columns in (2, 3):  # it counts gradings of two columns, and draws those of more
        Learner(X[:, :columns], n_grades=columns, strategy="gbs").ask()
    learner = Learner(X, cuts=[1])
    learner.tell(0, number=0)
    learner.ask()
