"""Rising features between 0 and 1, cut from the columns of the unlabelled pool."""

from dataclasses import dataclass, replace

import numpy as np

from monograde.order.kernels import kernel

RAMPS = 8  # for each column, at most
ALL_RAMPS = 400  # about the most for a wide table, since a fit costs their cube
LEVELS = 200  # of an unordered column, the commonest that get a feature
USUAL_RISE = 3.5  # of a curve from end to end, in its standard deviations


@dataclass(frozen=True)
class Basis:
    """Features that never fall when an ordered column rises.

    A *ramp* climbs from 0 at `start` to 1 at `stop` of its column. Where the two are equal, it
    marks one level of an unordered column. Answers can call for two more kinds: a *step* is a steep
    ramp between two answered rows, and a *join* is the soft AND or OR of two earlier features.
    """

    column: np.ndarray  # (ramps,), with the steps last
    start: np.ndarray
    stop: np.ndarray
    unknown: np.ndarray  # a ramp's value for a blank: its mean over the pool
    weight: np.ndarray  # of the pool's own ramps, before any answer
    joins: np.ndarray  # (joins, 3): two features, and 1 for AND or 0 for OR

    @classmethod
    def of_pool(cls, pool: np.ndarray, unordered: np.ndarray) -> "Basis":
        parts, most = [], min(RAMPS, max(ALL_RAMPS // pool.shape[1], 1))
        for column, values in enumerate(pool.T):
            known = np.sort(values[~np.isnan(values)])
            if len(known) and known[0] < known[-1]:
                part = _levels(known) if unordered[column] else _ramps(known, most)
                parts.append(np.vstack([np.full(part.shape[1], column), part]))
        # A pool of equal rows gets one feature that is always 0.
        table = np.hstack(parts) if parts else np.array([[0, np.inf, np.inf, 0, 1]]).T
        columns, start, stop, unknown, weight = table
        no_joins = np.empty((0, 3), np.int64)
        return cls(columns.astype(np.int64), start, stop, unknown, weight, no_joins)

    def joined(self, joins: np.ndarray) -> "Basis":
        return replace(self, joins=np.vstack([self.joins, joins]))

    def stepped(self, column: int, start: float, stop: float, pool: np.ndarray) -> "Basis":
        """With one more step. It comes before the joins, whose numbers move up."""
        joins = self.joins.copy()
        joins[:, :2] += joins[:, :2] >= len(self.column)
        known = pool[~np.isnan(pool[:, column]), column]
        return replace(
            self,
            column=np.append(self.column, column),
            start=np.append(self.start, start),
            stop=np.append(self.stop, stop),
            unknown=np.append(self.unknown, np.count_nonzero(known >= stop) / max(len(known), 1)),
            joins=joins,
        )

    @property
    def n_grown(self) -> int:
        """The number of steps and joins."""
        return len(self.column) - len(self.weight) + len(self.joins)

    def features(self, values: np.ndarray) -> np.ndarray:
        """(features, rows), for `values` of shape (rows, columns)."""
        columns = np.ascontiguousarray(values.T, np.float64)
        return _features(columns, self.column, self.start, self.stop, self.unknown, self.joins)


@np.errstate(over="ignore")  # a huge value on a tiny ramp is clipped anyway
def _ramps(known: np.ndarray, most: int) -> np.ndarray:
    """Ramps between quantiles, weighted so that they add up to a curve of about unit spread.

    That curve lies halfway between the values themselves and their ranks.
    """
    knots = np.unique(known)
    if len(knots) > most + 1:
        # Quantiles of the rows and of the distinct values, mixed: a heap of zeros wastes no ramp.
        by_row = np.searchsorted(known, knots) / np.searchsorted(known, knots[-1])
        place = (by_row + np.linspace(0, 1, len(knots))) / 2
        knots = np.unique(knots[np.searchsorted(place, np.linspace(0, 1, most + 1))])
    widths = np.diff(knots)
    ramps = np.clip((known - knots[:-1, None]) / widths[:, None], 0, 1)
    rank = np.searchsorted(known, knots) + np.searchsorted(known, knots, "right")
    by_value, by_rank = widths / widths.max(), np.diff(rank)
    weight = by_value / (by_value @ ramps).std() + by_rank / (by_rank @ ramps).std()
    # By spread alone, a flag that few rows have would outweigh every other column.
    weight /= np.sqrt((weight @ ramps).std() * weight.sum() / USUAL_RISE)
    return np.array([knots[:-1], knots[1:], ramps.mean(axis=1), weight])


def _levels(known: np.ndarray) -> np.ndarray:
    """One mark for each common level. Only the differences between their weights matter."""
    levels, counts = np.unique(known, return_counts=True)
    common = np.argsort(-counts, kind="stable")[:LEVELS]
    share = counts[common] / len(known)
    return np.array([levels[common], levels[common], share, np.ones(len(common))])


@kernel()
def _features(
    columns: np.ndarray,
    column: np.ndarray,
    start: np.ndarray,
    stop: np.ndarray,
    unknown: np.ndarray,
    joins: np.ndarray,
) -> np.ndarray:
    rows = columns.shape[1]
    features = np.empty((len(column) + len(joins), rows))
    for ramp in range(len(column)):
        values, out = columns[column[ramp]], features[ramp]
        left, right = start[ramp], stop[ramp]
        for row in range(rows):
            if np.isnan(values[row]):
                out[row] = unknown[ramp]
            elif left == right:
                out[row] = values[row] == left
            else:
                out[row] = min(max((values[row] - left) / (right - left), 0.0), 1.0)
    for join in range(len(joins)):
        one, other, both = features[joins[join, 0]], features[joins[join, 1]], joins[join, 2]
        out = features[len(column) + join]
        for row in range(rows):
            out[row] = one[row] * other[row] if both else 1 - (1 - one[row]) * (1 - other[row])
    return features
