"""Compile, or load, every kernel that a grading job may need, before it is needed."""

import numpy as np

from monograde.learning.learner import Learner
from monograde.order import dominance


def warm_up() -> None:
    """Do a very small job, in the order in which a real one meets the kernels."""
    X = np.random.default_rng(0).integers(10, size=(40, 3))
    X[:2] = [[3], [6]]
    learner = Learner(X, n_grades=3, random_state=0)
    learner.ask()
    for row, grade in enumerate((2, 0, 1)):  # the first two clash
        learner.tell(row, grade)
    learner.questions(2)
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
