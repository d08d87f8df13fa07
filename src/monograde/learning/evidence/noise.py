"""How far numbers stray from the order. It takes no model: only rows that compare can show it."""

from dataclasses import replace

import numpy as np

from monograde.models.points import Points

COMPARED = 400  # numbers, at most
SMALL = 0.02  # of the numbers' range: what a usual breach is taken to be, until two are seen
USUAL = 4  # times the usual breach, beyond which a breach is a slip and no noise


def noise_margin(points: Points) -> float:
    """By how much any number may be off: the largest breach of the order that passes for noise.

    A *breach* is the amount by which a lesser case's height exceeds a better one's. Each number
    takes part in one only, so that a single slip cannot pass for many.
    """
    known = np.flatnonzero(~np.isnan(points.height))
    if len(known) < 2:
        return 0.0
    small = SMALL * np.ptp(points.height[known])
    if len(known) > COMPARED:  # a sample of those in a breach, each with its worst partner
        numbers = points[known]
        some = np.random.default_rng(0).permutation(np.flatnonzero(numbers.in_clash))
        some = some[: COMPARED // 2]
        known = known[np.union1d(some, numbers.partners(some))]
    ranks, heights = np.asfortranarray(points.cases.ranks[known]), points.height[known]
    below = np.ones((len(known),) * 2, bool)
    for column in ranks.T:
        below &= column[:, None] <= column
    breaches, sizes = np.where(below, heights[:, None] - heights, 0), []
    while (worst := breaches.max(initial=0)) > 0:
        pair = list(np.unravel_index(breaches.argmax(), breaches.shape))
        breaches[pair] = breaches[:, pair] = 0
        sizes.append(worst)
    usual = np.quantile([small, *sizes], 0.5, method="lower")
    return float(max((size for size in sizes if size <= USUAL * usual), default=0))


def loosened(points: Points, cuts: np.ndarray, margin: float) -> Points:
    """The points, with each number standing for all the grades within the margin of it."""
    if not margin:
        return points
    plain = np.isnan(points.height)
    low, high = (cuts.searchsorted(points.height + side, "right") for side in (-margin, margin))
    low, high = np.where(plain, points.low, low), np.where(plain, points.high, high)
    return replace(points, low=low, high=high, margin=margin)
