"""How far numbers stray from the order. It takes no model: only rows that compare can show it."""

from dataclasses import replace

import numpy as np

from monograde.models.points import Points
from monograde.order.dominance import highest_below

COMPARED = 400  # numbers, at most
SMALL = 0.02  # of the numbers' range: what a usual breach is taken to be, until two are seen
USUAL = 4  # times the usual breach, beyond which a breach is a slip and no noise
FAR = 3  # times the width of the middle numbers: one so far from them is left out of the range
DISORDER = 1 / 3  # of the rises along the order: falls that add up to more are not from noise,
SLIGHT = 0.125  # unless they are this slight beside the whole range, as under a few high numbers
COMMON = 0.25  # of the numbers that lie near enough to another: how many noise puts in a breach


def noise_margin(points: Points) -> float:
    """By how much any number may be off: the largest breach of the order that passes for noise.

    A *breach* is the amount by which a lesser case's height exceeds a better one's. One that is
    far above the usual breach is a slip. So is a large one among many numbers that lie nearer
    together than that and yet keep the order, which noise of its size would not let them do.
    Where the numbers hardly follow the order at all, only small breaches pass.
    """
    known = np.flatnonzero(~np.isnan(points.height))
    if len(known) < 2:
        return 0.0
    span = _range(points.height[known])
    drawn = np.random.default_rng(0).permutation(len(known))
    excess = _excess(points, known[drawn[:COMPARED]])
    sizes = drawn_sizes = _breaches(excess)
    if len(known) > COMPARED:  # a draw may miss rare breaches: take some, with the worst partners
        numbers = points[known]
        some = drawn[numbers.in_clash[drawn]][: COMPARED // 2]
        sizes = _breaches(_excess(points, known[np.union1d(some, numbers.partners(some))]))
    apart = np.where(excess == 0, np.inf, np.abs(excess))
    nearest = np.minimum(apart.min(axis=0), apart.min(axis=1))
    in_order = excess.clip(0, span).sum() <= DISORDER * -excess.clip(-span, 0).sum()
    largest = np.inf if in_order else SLIGHT * np.ptp(points.height[known])
    for size in sizes[sizes <= largest]:
        usual = np.quantile([SMALL * span, *sizes[sizes <= size]], 0.5, method="lower")
        common = 2 * np.sum(drawn_sizes >= size / USUAL) >= COMMON * np.sum(nearest < size)
        if size <= USUAL * usual and (size <= USUAL * SMALL * span or common):
            return float(size)
    return 0.0


def _range(heights: np.ndarray) -> float:
    """Without those far from the rest: one wild number must not make every breach look small."""
    low, middle, high = np.quantile(heights, [0.15, 0.5, 0.85], method="nearest")
    return float(np.ptp(heights[np.abs(heights - middle) <= (FAR * (high - low) or np.inf)]))


def _excess(points: Points, some: np.ndarray) -> np.ndarray:
    """For each two of some numbers, the lesser case's height less the better one's, or else 0."""
    ranks, heights = np.asfortranarray(points.cases.ranks[some]), points.height[some]
    below = np.ones((len(some),) * 2, bool)
    for column in ranks.T:
        below &= column[:, None] <= column
    return np.where(below, heights[:, None] - heights, 0)


def _breaches(excess: np.ndarray) -> np.ndarray:
    """The largest first. Each number is in one only, so that a slip cannot pass for many."""
    left, sizes = excess.copy(), []
    while (worst := left.max(initial=0)) > 0:
        pair = list(np.unravel_index(left.argmax(), left.shape))
        left[pair] = left[:, pair] = 0
        sizes.append(worst)
    return np.array(sizes)


def largest_excused(points: Points) -> float:
    """The largest breach that the points' margin keeps from being a clash."""
    if not points.margin:
        return 0.0
    numbers = points[~np.isnan(points.height)]
    heights, step = np.unique(numbers.height, return_inverse=True)
    reach = (heights - points.margin).searchsorted(numbers.height + points.margin, "right") - 1
    own, reached = (np.column_stack([numbers.cases.ranks, last]) for last in (step, reach))
    partner = highest_below(own, step + 1, reached)[1]
    return float((numbers.height[partner] - numbers.height).max())


def loosened(points: Points, cuts: np.ndarray, margin: float) -> Points:
    """The points, with each number standing for all the grades within the margin of it."""
    if not margin:
        return points
    plain = np.isnan(points.height)
    low, high = (cuts.searchsorted(points.height + side, "right") for side in (-margin, margin))
    low, high = np.where(plain, points.low, low), np.where(plain, points.high, high)
    return replace(points, low=low, high=high, margin=margin)
