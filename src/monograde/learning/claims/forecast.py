"""How good the grades are by the model's own lights, and how much better they can get."""

from typing import NamedTuple

import numpy as np

from monograde.learning.claims.shares import meant
from monograde.learning.evidence.state import State
from monograde.models.grades import grade_chances, median_grade

SAMPLE = 1000  # rows that stand for the table,
SAMPLE_GRADES = 10_000  # and the most of those times the grades
SCREENED = 10  # times as many are looked through for them


class Forecast(NamedTuple):
    """The share of rows that are right, and each grade's F1: now, and were the model sure."""

    right: float
    right_at_best: float
    f1: np.ndarray
    f1_at_best: np.ndarray
    recall: np.ndarray  # of each grade's rows, the share that are given it now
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
    given = np.bincount(own.low[exact], minlength=k)
    rows, weights = _sample(state, rest)
    reach = state.posterior.reach_by_draw(*state.placed(rows))
    shown, ruled = state.standing.model.reach(pool.distinct.take(rows)), ~state.unruled[rows]
    shown = shown[..., None]
    reach[ruled] = shown[ruled]
    mean = reach.mean(axis=2, keepdims=True, dtype=float)

    def tallies(reach: np.ndarray) -> tuple[np.ndarray, ...]:
        """Each grade's rows that are found, that have it, and that are given it.

        They are expected numbers, if each draw grades as it believes.
        """
        chances, chosen = grade_chances(reach), median_grade(reach)[:, None] == np.c_[:k]
        parts = chances * chosen, chances, chosen
        return tuple(weights @ part.mean(axis=2) + given for part in parts)

    def f1(found: np.ndarray, true: np.ndarray, said: np.ndarray) -> np.ndarray:
        return 2 * found / np.maximum(true + said, 1e-9)

    # Knowing which draw is true is the most that the model can learn.
    right, unsure, sure = (
        tallies(own)[0].sum() / len(pool.inverse) for own in (shown, mean, reach)
    )
    reach = meant(state, reach)
    now, at_best = tallies(reach.mean(axis=2, keepdims=True, dtype=float)), tallies(reach)
    wrong = 1 - grade_chances(mean[..., 0])[np.arange(len(rows)), median_grade(mean[..., 0])]
    often_wrong = np.quantile(wrong, 0.75, weights=weights, method="inverted_cdf")
    return Forecast(
        right=right,
        right_at_best=right + max(sure - unsure, 0),
        f1=f1(*now),
        f1_at_best=np.maximum(f1(*at_best), f1(*now)),
        recall=now[0] / np.maximum(now[1], 1e-9),
        per_answer=float(often_wrong) / len(pool.inverse),
        answers=len(own),
        left=len(state.open) if state.trusted else len(rest),
    )


def _sample(state: State, rest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Distinct rows, and how many of the `rest` each stands for. Rare grades get their part."""
    size, rng = min(SAMPLE, SAMPLE_GRADES // state.n_grades), np.random.default_rng(state.pool.seed)
    rows = state.pool.inverse[rng.choice(rest, min(len(rest), SCREENED * size), replace=False)]
    times = np.ones(len(rows))
    if len(rows) > size:
        chances = grade_chances(state.posterior.reach(*state.placed(rows)))
        stake = (chances / chances.mean(axis=0).clip(1e-9)).mean(axis=1)
        order = stake.argsort(kind="stable")
        picked = stake[order].cumsum().searchsorted((np.arange(size) + 0.5) / size * stake.sum())
        picked, counts = np.unique(order[picked], return_counts=True)
        rows, times = rows[picked], counts / stake[picked]
    return rows, times * len(rest) / times.sum()
