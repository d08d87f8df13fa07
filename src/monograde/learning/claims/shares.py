"""What share of the table each grade has."""

from typing import NamedTuple

import numpy as np

from monograde.learning.evidence.state import State
from monograde.models.grades import grade_chances

SAMPLE = 4000  # open rows that stand for them all
CELLS = 8000  # rows times grades at a time, which bounds the memory
NORMAL = 1.96  # standard deviations on each side of a 95% interval
CAUTION = 1.5  # widens the model's own spread, since no table is quite of the model's kind


class Shares(NamedTuple):
    """Arrays over the grades, from 0 to 1: least <= low <= share <= high <= most."""

    share: np.ndarray
    low: np.ndarray  # with `high`, a 95% interval
    high: np.ndarray
    least: np.ndarray  # with `most`, what the bounds allow
    most: np.ndarray


def estimate_shares(state: State) -> Shares:
    """The shares that the grades would have if every row were answered.

    Answered and implied rows are counted. The open ones are left to the model.
    """
    lower, upper = state.relied_on
    n, k, is_open = len(lower), state.n_grades, lower < upper
    least = np.bincount(lower[~is_open], minlength=k) / n
    entering, leaving = np.bincount(lower, minlength=k), np.bincount(upper + 1, minlength=k + 1)
    most = (entering - leaving[:k]).cumsum() / n
    rows = np.flatnonzero(is_open)
    if len(rows) == 0:
        return Shares(least, least, least, least, most)

    size = min(len(rows), SAMPLE)
    some = np.random.default_rng(state.pool.seed).choice(rows, size, replace=False)
    by_draw, mean = _chances(state, some, lower[some], upper[some])
    weight = len(rows) / n
    share = least + weight * by_draw.mean(axis=1)
    sampling = mean.var(axis=0) * (1 / size - 1 / len(rows))
    own_luck = (mean * (1 - mean)).mean(axis=0) / len(rows)
    spread = weight * np.sqrt(CAUTION**2 * by_draw.var(axis=1) + sampling + own_luck)

    # On this scale a share's spread hardly depends on its size, so a rare grade gets room above.
    share = np.clip(share, least, most)
    centre = np.arcsin(np.sqrt(share))
    reach = NORMAL * spread / np.sqrt(4 * np.maximum(share * (1 - share), 1 / n))
    low, high = (np.sin(np.clip(centre + side * reach, 0, np.pi / 2)) ** 2 for side in (-1, 1))
    return Shares(
        share, np.clip(low - 1 / n, least, share), np.clip(high + 1 / n, share, most), least, most
    )


def _chances(
    state: State, rows: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each grade's chance, within these bounds: (k, draws) over the rows, (rows, k) over draws."""
    cuts, step = np.arange(1, state.n_grades), max(CELLS // state.n_grades, 1)
    totals, means = [], []
    for part in (slice(start, start + step) for start in range(0, len(rows), step)):
        reach = state.posterior.reach_by_draw(*state.placed(state.pool.inverse[rows[part]]))
        reach[cuts <= lower[part, None]] = 1
        reach[cuts > upper[part, None]] = 0
        totals.append(reach.sum(axis=0))
        means.append(reach.mean(axis=2))
    return grade_chances(np.sum(totals, axis=0).T / len(rows)).T, grade_chances(np.vstack(means))
