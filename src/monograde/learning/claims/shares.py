"""What share of the table each grade has."""

from typing import Any, NamedTuple

import numpy as np

from monograde.learning.evidence.state import State
from monograde.models.grades import grade_chances

CELLS = 8000  # rows times grades at a time, which bounds the memory
FEWEST, MOST = 4000, 200_000  # open rows that stand for them all
FINER = 6  # times less than the model's own error, the sample's need not be
NORMAL, TAIL = 1.96, 0.025  # on each side of a 95% interval
CAUTION = 1.25  # widens the model's own spread, since no table is quite of the model's kind
TINY = 0.02  # of any chance: what a model keeps back for a slip


class Shares(NamedTuple):
    """Arrays over the grades, from 0 to 1: least <= low <= share <= high <= most."""

    share: np.ndarray
    low: np.ndarray  # with `high`, a 95% interval
    high: np.ndarray
    least: np.ndarray  # with `most`, what the bounds allow
    most: np.ndarray


def estimate_shares(state: State, most_rows: int = MOST) -> Shares:
    """The shares that the grades would have if every row were answered.

    Answered and implied rows are counted. The open ones are left to the model's draws, which can
    *count* the rows that they give a grade, or *weigh* every row's chance of it. Weighing is right
    for a grader who slips. For one who does not, it makes far too much of a rare grade, since a
    model can take close calls for noise. The estimate goes by what the answers show, and while
    they show no slips the interval allows for both.
    """
    lower, upper = state.relied_on
    n, k, is_open = len(lower), state.n_grades, lower < upper
    least = np.bincount(lower[~is_open], minlength=k) / n
    entering, leaving = np.bincount(lower, minlength=k), np.bincount(upper + 1, minlength=k + 1)
    most = (entering - leaving[:k]).cumsum() / n
    rows = np.flatnonzero(is_open)
    if len(rows) == 0:
        return Shares(least, least, least, least, most)

    weighed, counted, predicted, luck, size = _survey(state, rows, most_rows)
    if state.standing.shows_slips:
        reach, views = weighed.mean(axis=0), [weighed]
    else:
        reach, views = (np.median(counted, axis=0) + predicted) / 2, [weighed, counted]
    weight, own = len(rows) / n, grade_chances(reach[None])[0]
    share = np.clip(least + weight * own, least, most)
    ends = [np.quantile(least + weight * grade_chances(v), [TAIL, 1 - TAIL], axis=0) for v in views]
    variance = own * (1 - own) * (1 / size - 1 / len(rows)) + luck / len(rows)

    # On this scale a share's spread hardly depends on its size, so a rare grade gets room above.
    centre = _angle(share)
    chance = NORMAL * weight * np.sqrt(variance / (4 * np.maximum(share * (1 - share), 1 / n)))
    below, above = centre - _angle(np.min(ends, (0, 1))), _angle(np.max(ends, (0, 1))) - centre
    low, high = (
        np.sin(np.clip(centre + side * np.hypot(CAUTION * gap.clip(0), chance), 0, np.pi / 2)) ** 2
        for side, gap in ((-1, below), (1, above))
    )
    return Shares(
        share, np.clip(low - 1 / n, least, share), np.clip(high + 1 / n, share, most), least, most
    )


def meant(state: State, reach: np.ndarray) -> np.ndarray:
    """Chances without what they allow for slips, unless the answers show some."""
    return reach if state.standing.shows_slips else ((reach - TINY) / (1 - 2 * TINY)).clip(0, 1)


def _angle(shares: np.ndarray) -> np.ndarray:
    return np.arcsin(np.sqrt(shares.clip(0, 1)))


class _Survey(NamedTuple):
    """The shares of some open rows that reach each grade."""

    weighed: np.ndarray  # (draws, k-1)
    counted: np.ndarray
    predicted: np.ndarray  # (k-1,): counted by the draws' mean
    luck: np.ndarray  # (k,): the mean variance of a row's having each grade
    size: int


def _survey(state: State, rows: np.ndarray, most_rows: int) -> _Survey:
    """Of ever more of the rows, until more would hardly narrow any interval."""
    rng, step = np.random.default_rng(state.pool.seed), max(CELLS // state.n_grades, 1)
    some = rng.choice(rows, min(len(rows), most_rows), replace=False)
    totals: list[Any] = [0, 0, 0, 0]
    for start in range(0, len(some), step):
        totals = [
            a + b for a, b in zip(totals, _sums(state, some[start : start + step]), strict=True)
        ]
        size = min(start + step, len(some))
        weighed, counted, predicted, luck = (total / size for total in totals)
        shares = grade_chances(counted)
        mean = shares.mean(axis=0)
        sampling = (mean * (1 - mean) + 1 / size) / size
        if size >= FEWEST and (sampling * FINER**2 <= shares.var(axis=0)).all():
            break
    return _Survey(weighed, counted, predicted, luck, size)


def _sums(state: State, rows: np.ndarray) -> list[np.ndarray]:
    """Over these rows, within their bounds. A blank is a doubt that no draw can count away."""
    (lower, upper), cuts = state.relied_on, np.arange(1, state.n_grades)
    reach = meant(state, state.posterior.reach_by_draw(*state.placed(state.pool.inverse[rows])))
    reach[cuts <= lower[rows, None]] = 1
    reach[cuts > upper[rows, None]] = 0
    mean, blank = reach.mean(axis=2), state.pool.cases.blank[rows]
    counted, predicted = (
        np.count_nonzero(own[~blank] >= 0.5, axis=0) + own[blank].sum(axis=0, dtype=float)
        for own in (reach, mean)
    )
    chances = grade_chances(mean)
    luck = (chances * (1 - chances)).sum(axis=0)
    return [reach.sum(axis=0, dtype=float).T, counted.T, predicted, luck]
