"""When to stop: how much of the table is right now, and what more answers would bring."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from monograde.figures import percent
from monograde.learning.claims.forecast import Forecast, forecast
from monograde.learning.claims.shares import Shares, estimate_shares
from monograde.learning.evidence.state import State

FEWEST = 35  # answers before the model's own doubt is taken for the whole of it
# Gains from twenty answers that are worth having:
WORTHWHILE = 0.01  # in the share of rows that are right, by what the model learns
WORTHWHILE_IN_ALL = 0.025  # the same, with the twenty rows themselves
WORTHWHILE_F1 = 0.03  # in the mean over the grades of F1
WORTHWHILE_OWN_F1 = 0.05  # in one grade's F1
RARE = 0.15  # of the rows, at most, have a rare grade,
HANDFUL = 10  # and fewer than so many are too few to speak of shares
FOUND = 0.7  # of a rare grade's rows: with less, anything that is left to learn is worthwhile
VAGUE = 2.2  # a share's interval is, if it ends at so many times its start
SURVEYED = 20_000  # rows, at most, for those intervals


class Advice(NamedTuple):
    """The expected share of rows graded right, now and after ten more answers; and whether to stop.

    `stop` is true when twenty more answers should add little, for rare grades too. It is never
    true while a grade is neither seen nor ruled out, its share is vague, a direction is in doubt,
    clashes leave rows open, or the last spot checks are still to come.
    """

    right_now: float
    after_ten: float
    message: str
    stop: bool


def advise(
    state: State, grades: tuple[str, ...], doubted: list[str], checks_left: Callable[[], bool]
) -> Advice:
    """A row answered with one grade counts as right; any other, with its confidence.

    `checks_left` says, once no row is open, whether a spot check is still to be asked.
    """
    advice = _advice(state, grades, doubted, checks_left)
    if not state.standing.disputed_rules:
        return advice
    message = (
        "A stated rule contradicts several answers, so the grades that it sets may be wrong. "
        "Withdraw the rule, or change those answers."
    )
    return advice._replace(message=message, stop=False)


def _advice(
    state: State, grades: tuple[str, ...], doubted: list[str], checks_left: Callable[[], bool]
) -> Advice:
    own, clashing = state.standing.own, state.standing.points.in_clash.any()
    obstacle = _obstacle(state, grades, doubted)
    if np.count_nonzero(own.low == own.high) == len(state.pool.inverse):
        rest = obstacle or ("Some answers clash." if clashing else "")
        return Advice(1.0, 1.0, f"Every row is answered. {rest}".strip(), not obstacle)
    ahead, shares = forecast(state), estimate_shares(state, SURVEYED)
    outlook, stop = _outlook(state, ahead, shares, grades)
    if stop and ahead.left and state.open_by_clashes:
        outlook, stop = "More answers would add little.", False
    if ahead.left == 0 and not obstacle and checks_left():
        outlook, stop = "A few last questions remain.", False
    if obstacle:
        outlook, stop = obstacle if stop else f"{outlook} {obstacle}", False
    recall = np.where(_is_rare(state, shares), ahead.recall, 1)
    message = f"{how_right('rows', ahead.right, recall, grades)} {outlook}"
    if len(state.standing.points) == 0:
        message = "No answers yet, so every grade is only a guess."
    return Advice(float(ahead.right), float(ahead.right + ahead.gain(10)), message, stop)


def how_right(things: str, right: float, recall: np.ndarray, grades: tuple[str, ...]) -> str:
    """A sentence on all of them, and on the grade with the least `recall` if that fares worse."""
    sentence = f"About {min(right, 0.99):.0%} of the {things} are probably right"
    if recall.min() < min(right, 0.99) - 0.05:
        sentence += f", but only {recall.min():.0%} of those of grade {grades[recall.argmin()]}"
    return f"{sentence}."


def _outlook(
    state: State, ahead: Forecast, shares: Shares, grades: tuple[str, ...]
) -> tuple[str, bool]:
    if ahead.left == 0:
        return "No open row is left to ask about.", True
    if ahead.learned(20) >= WORTHWHILE or ahead.gain(20) >= WORTHWHILE_IN_ALL:
        later = min(ahead.right + ahead.gain(10), 0.99)
        if ahead.gain(10) >= 0.01 and round(later, 2) > round(ahead.right, 2):
            return f"Ten more answers would bring that to about {later:.0%}.", False
        return "More answers would still add to that.", False
    if outlook := grade_to_work_on(state, ahead, shares, grades):
        return outlook, False
    if ahead.answers < FEWEST:
        return "That rests on few answers: a few more may show what they missed.", False
    reason = "a good place to stop" if state.trusted else "the answers vary too much to tell more"
    return f"Twenty more answers would add little, for any grade: {reason}.", True


def grade_to_work_on(
    state: State, ahead: Forecast, shares: Shares, grades: tuple[str, ...]
) -> str | None:
    """Why one grade needs more answers, however right the table is as a whole."""
    gains, is_rare = ahead.f1_gains(20), _is_rare(state, shares)
    missed = is_rare & (ahead.recall < FOUND) & (ahead.f1_at_best - ahead.f1 >= WORTHWHILE_F1)
    if missed.any() or gains.mean() >= WORTHWHILE_F1 or gains.max() >= WORTHWHILE_OWN_F1:
        rare = grades[(gains + missed).argmax()]
        return f"More answers would still help to find the rows of grade {rare}."
    in_doubt = (shares.high - shares.low) * len(state.pool.inverse)
    for grade in np.flatnonzero((shares.high > VAGUE * shares.low) & (in_doubt > HANDFUL)):
        span = f"{percent(shares.low[grade])} to {percent(shares.high[grade])}"
        return f"The share of grade {grades[grade]} is still vague: {span}."
    return None


def _is_rare(state: State, shares: Shares) -> np.ndarray:
    return (shares.share < RARE) & (shares.high * len(state.pool.inverse) >= HANDFUL)


def _obstacle(state: State, grades: tuple[str, ...], doubted: list[str]) -> str | None:
    """What speaks against stopping, whatever the forecast."""
    if state.open_by_clashes:
        return "Some rows stay open until the clashes are resolved."
    if doubted:
        return f"The direction of {' and '.join(doubted)} is in doubt."
    if unseen := [grades[grade] for grade in _unseen_grades(state)]:
        named = (
            f"grade {' or '.join(unseen)}" if len(unseen) < 4 else f"{len(unseen)} of the grades"
        )
        return f"No row has had {named} yet, though some may."
    return None


def _unseen_grades(state: State) -> np.ndarray:
    """Those that no row is known to have, and that some row's bounds and own answer allow."""
    k, answers, (lower, upper) = state.n_grades, state.standing.answers, state.relied_on
    entering, leaving = np.bincount(lower, minlength=k), np.bincount(upper + 1, minlength=k + 1)
    seen = np.append(lower[lower == upper], answers.low[answers.low == answers.high])
    allowed = (entering - leaving[:k]).cumsum() > 0
    return np.flatnonzero(allowed & (np.bincount(seen, minlength=k) == 0))
