"""When to stop: how much of the table is right now, and what more answers would bring."""

from typing import NamedTuple

import numpy as np

from monograde.learning.doubted import doubted_columns, names_with
from monograde.learning.state import State
from monograde.models.grades import grade_chances, median_grade
from monograde.tables.names import listed

SAMPLE = 1000  # rows that stand for the table,
SAMPLE_GRADES = 10_000  # and the most of those times the grades
FEWEST = 20  # answers before the model's own doubt is taken for the whole of it
WORTHWHILE = 0.015  # a gain from twenty answers, in the share of rows that are right
WORTHWHILE_F1 = 0.04  # and in the mean over the grades of F1
DOUBTFUL = 0.25  # a chance that a column is reversed


class Advice(NamedTuple):
    """The expected share of rows graded right, now and after ten more answers; and whether to stop.

    `stop` is true when twenty more answers should add little, for rare grades too. It is never true
    while a grade is neither seen nor ruled out, a direction is in doubt, or clashes leave rows open.
    """

    right_now: float
    after_ten: float
    message: str
    stop: bool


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
        learned = (self.right_at_best - self.right) * self._learned(more)
        return min(learned + min(more, self.left) * self.per_answer, 1 - self.right)

    def f1_gains(self, more: int) -> np.ndarray:
        return (self.f1_at_best - self.f1) * self._learned(more)

    def _learned(self, more: int) -> float:
        """The part of the model's doubt that they remove: it shrinks like one over the answers."""
        more = min(more, self.left)
        return more / (self.answers + more + 5)


def advise(state: State, grades: tuple[str, ...]) -> Advice:
    """A row answered with one grade counts as right; any other, with its confidence."""
    own = state.standing.own
    every = np.count_nonzero(own.low == own.high) == len(state.pool.inverse)
    if every:
        now, later, outlook, stop = 1.0, 1.0, "Every row is answered.", True
    else:
        ahead = forecast(state)
        now, later = ahead.right, ahead.right + ahead.gain(10)
        outlook, stop = _outlook(state, ahead, grades)
    if obstacle := _obstacle(state, grades):
        outlook, stop = f"{outlook} {obstacle}" if every or not stop else obstacle, False
    standing = "" if every else f"About {min(now, 0.99):.0%} of the rows are probably right. "
    return Advice(float(now), float(later), standing + outlook, stop)


def forecast(state: State) -> Forecast:
    """For a table in which some row is not answered with one grade."""
    pool, own, k = state.pool, state.standing.own, state.n_grades
    exact = own.low == own.high
    rest, given = np.delete(np.arange(len(pool.inverse)), own.row[exact]), np.bincount(own.low[exact], minlength=k)
    size = min(len(rest), SAMPLE, SAMPLE_GRADES // k)
    rows = pool.inverse[np.random.default_rng(pool.seed).choice(rest, size, replace=False)]
    reach = state.posterior.reach_by_draw(*state.placed(rows))
    mean = reach.mean(axis=2, keepdims=True, dtype=float)

    def scores(reach: np.ndarray) -> tuple[float, np.ndarray]:
        """The expected share right and F1 of each grade, if each draw grades as it believes."""
        chances, chosen = grade_chances(reach), median_grade(reach)[:, None] == np.arange(k)[:, None]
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


def _outlook(state: State, ahead: Forecast, grades: tuple[str, ...]) -> tuple[str, bool]:
    if ahead.left == 0:
        return "No open row is left to ask about.", True
    if ahead.gain(20) >= WORTHWHILE and ahead.gain(10) >= 0.01:
        later = min(ahead.right + ahead.gain(10), 0.99)
        if round(later, 2) > round(min(ahead.right, 0.99), 2):
            return f"Ten more answers would bring that to about {later:.0%}.", False
    if ahead.gain(20) >= WORTHWHILE:
        return "More answers would still add to that.", False
    if (gains := ahead.f1_gains(20)).mean() >= WORTHWHILE_F1:
        return f"More answers would still help to find the rows of grade {grades[gains.argmax()]}.", False
    if ahead.answers < FEWEST:
        return "That rests on few answers: a few more may show what they missed.", False
    reason = "a good place to stop" if state.trusted else "the answers vary too much to tell more"
    return f"Twenty more answers would add little, for any grade: {reason}.", True


def _obstacle(state: State, grades: tuple[str, ...]) -> str | None:
    """What speaks against stopping, whatever the forecast."""
    if state.open_by_clashes:
        return "Some rows stay open until the clashes are resolved."
    doubted = names_with("reversed", doubted_columns(state, DOUBTFUL))
    if doubted:
        return f"The direction of {listed(doubted)} is in doubt."
    if unseen := [grades[grade] for grade in _unseen_grades(state)]:
        return f"No row has had grade {listed(unseen)} yet, though some may."
    return None


def _unseen_grades(state: State) -> np.ndarray:
    """Those that no row is known to have, and that some row's bounds and own answer allow."""
    k, own = state.n_grades, state.standing.own
    bounds = state.bounds if state.trusted else state.by_rules
    lower, upper = (state.pool.by_row(end).copy() for end in (bounds.lower, bounds.upper))
    lower[own.row], upper[own.row] = own.low, own.high
    allowed = (np.bincount(lower, minlength=k) - np.bincount(upper + 1, minlength=k + 1)[:k]).cumsum()
    answers = state.standing.answers
    seen = np.append(lower[lower == upper], answers.low[answers.low == answers.high])
    return np.flatnonzero((allowed > 0) & (np.bincount(seen, minlength=k) == 0))
