"""How good the grades are by the model's own lights, and how much better they can get."""

from typing import NamedTuple

import numpy as np

from monograde.learning.evidence.state import State
from monograde.models.grades import grade_chances, median_grade

SAMPLE = 1000  # rows that stand for the table,
SAMPLE_GRADES = 10_000  # and the most of those times the grades


class Forecast(NamedTuple):
    """The share of rows that are right, and each grade's F1: now, and were the model sure."""

    right: float
    right_at_best: float
    f1: np.ndarray
    f1_at_best: np.ndarray
    per_answer: float  # what an answer adds by putting its own row right
    answers: int
    left: int  # questions

    def gain(self, more: int) -> float:
        """In the share of rows that are right, from so many more answers."""
        return min(self.learned(more) + min(more, self.left) * self.per_answer, 1 - self.right)

    def learned(self, more: int) -> float:
        """The same, on the other rows alone."""
        return (self.right_at_best - self.right) * self._closed(more)

    def f1_gains(self, more: int) -> np.ndarray:
        return (self.f1_at_best - self.f1) * self._closed(more)

    def _closed(self, more: int) -> float:
        """The part of the model's doubt that they remove.

        It shrinks like one over the answers, and is gone when no question is left.
        """
        if self.left == 0:
            return 0.0
        return max(more / (self.answers + more + 5), min(more / self.left, 1))


def forecast(state: State) -> Forecast:
    """For a table in which some row is not answered with one grade."""
    pool, own, k = state.pool, state.standing.own, state.n_grades
    exact = own.low == own.high
    rest = np.delete(np.arange(len(pool.inverse)), own.row[exact])
    given, size = (
        np.bincount(own.low[exact], minlength=k),
        min(len(rest), SAMPLE, SAMPLE_GRADES // k),
    )
    rows = pool.inverse[np.random.default_rng(pool.seed).choice(rest, size, replace=False)]
    reach = state.posterior.reach_by_draw(*state.placed(rows))
    mean = reach.mean(axis=2, keepdims=True, dtype=float)

    def scores(reach: np.ndarray) -> tuple[float, np.ndarray]:
        """The expected share right and F1 of each grade, if each draw grades as it believes."""
        chances, chosen = grade_chances(reach), median_grade(reach)[:, None] == np.c_[:k]
        hits, true, said = (
            part.sum(axis=0, dtype=float).mean(axis=1) * len(rest) / size + given
            for part in (chances * chosen, chances, chosen)
        )
        return hits.sum() / len(pool.inverse), 2 * hits / np.maximum(true + said, 1e-9)

    # Knowing which draw is true is the most that the model can learn.
    (right, f1), (right_at_best, f1_at_best) = scores(mean), scores(reach)
    wrong = 1 - grade_chances(mean[..., 0])[np.arange(size), median_grade(mean[..., 0])]
    return Forecast(
        right=right,
        right_at_best=max(right_at_best, right),
        f1=f1,
        f1_at_best=np.maximum(f1_at_best, f1),
        per_answer=float(np.quantile(wrong, 0.75)) / len(pool.inverse),
        answers=len(own),
        left=len(state.open) if state.trusted else len(rest),
    )
