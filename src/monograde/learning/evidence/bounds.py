"""The bounds of a pool's distinct rows, kept up from one answer to the next."""

from typing import NamedTuple

import numpy as np

from monograde.learning.evidence.pool import Pool, read_only
from monograde.models.points import RULE, Points
from monograde.order.dominance import related

FEW = 16  # new points that are cheaper to apply one by one than to start afresh


class PoolBounds(NamedTuple):
    """What some points leave each distinct row. `names` says which points those were."""

    lower: np.ndarray
    upper: np.ndarray
    names: np.ndarray


def rule_bounds(pool: Pool, rules: Points) -> PoolBounds:
    """What the stated rules alone leave."""
    lower = np.zeros(len(pool.first), np.int16)
    unbounded = PoolBounds(lower, lower + (pool.n_grades - 1), _names(rules[:0]))
    return tightened(unbounded, pool, rules)


def sound_bounds(
    pool: Pool, sound: Points, by_rules: PoolBounds, before: PoolBounds | None
) -> PoolBounds:
    """What all `sound` points leave: `before`, tightened, if points were only added since."""
    points = sound[sound.kind != RULE] if sound.has_corners else sound
    names = _names(points)
    if before is not None and np.array_equal(names[: len(before.names)], before.names):
        return tightened(before, pool, points[len(before.names) :])._replace(names=names)
    return tightened(by_rules, pool, points)._replace(names=names)


def tightened(bounds: PoolBounds, pool: Pool, points: Points) -> PoolBounds:
    """The bounds, narrowed by further points."""
    lower, upper, top = bounds.lower.copy(), bounds.upper.copy(), pool.n_grades - 1
    if len(points) > FEW or (points.has_corners and len(pool.distinct.blank_rows)):
        found = points.bounds_among(
            pool.distinct, np.where(points.row < 0, -1, pool.inverse[points.row])
        )
        lower, upper = np.maximum(lower, found.lower), np.minimum(upper, found.upper)
    else:
        for ranks, low, high in zip(points.cases.ranks, points.low, points.high, strict=True):
            below, above = related(pool.ranks, ranks)
            np.maximum(lower, above * np.int16(low), out=lower)
            np.minimum(upper, top - below * np.int16(top - high), out=upper)
    return PoolBounds(read_only(lower), read_only(upper), bounds.names)


def _names(points: Points) -> np.ndarray:
    """A line for each point, equal only for points that bound rows alike."""
    return np.column_stack([points.low, points.high, points.cases.ranks])
