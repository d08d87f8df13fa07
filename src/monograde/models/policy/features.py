"""The table's columns on the scales that a policy reads, and what a blank might be."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from monograde.models.policy.policies import LOG, RANK, F

KNOTS = 48  # of a column's scales, at most
LEVELS = 200  # of all unordered columns together, the commonest that get a feature
FILLS = 32  # values that a blank may take
FILLS_APART = 6  # so many of them lie within one normal deviation
SPREAD = 0.29  # of a scale: that of a uniform number between 0 and 1


class Scaled(NamedTuple):
    """One feature on its three scales."""

    knots: np.ndarray
    scales: np.ndarray  # (3, knots)
    fills: np.ndarray  # (3, FILLS)
    log_spread: float  # the deviation of its logarithm, or 0 if it has none


class Blanks(NamedTuple):
    """A blank is `fills` at the normal score `loading * (mean + sd * e) + rest * e'`.

    The features share one normal factor, of which a row's known values tell `mean` and `sd`.
    No loading is negative, so a better row never gets a worse fill.
    """

    where: np.ndarray  # (f, rows)
    some: np.ndarray  # (f,): whether any row has a blank there
    mean: np.ndarray  # (rows,)
    sd: np.ndarray
    loading: np.ndarray  # (f,)
    fills: np.ndarray  # (3, f, FILLS)
    telling: np.ndarray  # (stances, rows): where the columns that have a stance are blank


@dataclass(frozen=True)
class Features:
    """A feature is an ordered column, or one level of an unordered column."""

    column: np.ndarray  # (f,)
    level: np.ndarray  # (f,), NaN for an ordered column
    codes: dict[int, np.ndarray]  # of each unordered column's levels
    knots: list[np.ndarray]  # rising values
    scales: list[np.ndarray]  # (3, knots), rising
    fills: np.ndarray  # (3, f, FILLS)
    centre: np.ndarray  # (f,): the mean of the rank scale
    spread: np.ndarray  # and its deviation
    loading: np.ndarray
    gappy: np.ndarray  # the columns whose blanks may mean something; see `stances`

    @classmethod
    def of(cls, pool: np.ndarray, unordered: np.ndarray, gappy: np.ndarray) -> "Features":
        """Cut from a sample of the pool. Columns that never vary get no feature."""
        found: list[tuple[int, float, Scaled]] = []
        for index, values in enumerate(pool.T):
            known = np.sort(values[np.isfinite(values)])
            if len(known) == 0 or known[0] == known[-1]:
                continue
            if not unordered[index]:
                found.append((index, np.nan, _scales(known)))
                continue
            levels, counts = np.unique(known, return_counts=True)
            most = max(LEVELS // unordered.sum(), 2) if len(levels) > 2 else 1
            common = levels[np.argsort(-counts, kind="stable")[:most]]
            found += [(index, one, _marks(known == one)) for one in common]
        if not found:
            found.append((0, np.inf, _marks(np.array([False, True]))))  # a level that no row has
        column, level = (np.array([entry[part] for entry in found]) for part in (0, 1))
        scaled = [entry[2] for entry in found]
        _as_factors([one for one in scaled if one.log_spread > 0])
        knots, scales = [one.knots for one in scaled], [one.scales for one in scaled]
        codes = {index: np.unique(pool[:, index]) for index in column[~np.isnan(level)].tolist()}
        fills = np.stack([one.fills for one in scaled], axis=1)
        parts = column, level, codes, knots, scales, fills
        zeros = np.zeros(len(found))
        ranks = cls(*parts, zeros, zeros, zeros, gappy)._scaled(pool)[RANK]
        if np.isnan(ranks).all():
            ranks[:] = 0
        centre, spread = np.nanmean(ranks, axis=1), np.nanstd(ranks, axis=1) + 1e-6
        loading = _loadings((ranks - centre[:, None]) / spread[:, None], np.isnan(level))
        return cls(*parts, centre, spread, loading, gappy)

    @property
    def ordered(self) -> np.ndarray:
        return np.isnan(self.level)

    def __len__(self) -> int:
        return len(self.column)

    def read(self, values: np.ndarray) -> tuple[np.ndarray, Blanks]:
        """(3, f, rows) for the kernels."""
        scaled = self._scaled(values)
        where = np.isnan(scaled[RANK])
        mean, precision = np.zeros(len(values), F), np.ones(len(values), F)
        if where.any():
            for feature in np.flatnonzero(self.loading):
                loading, known = self.loading[feature], ~where[feature]
                score = (scaled[RANK, feature] - self.centre[feature]) / self.spread[feature]
                mean += np.where(known, score * (loading / (1 - loading**2)), 0)
                precision += known * (loading**2 / (1 - loading**2))
        guide = mean / precision, precision**-0.5, self.loading.astype(F), self.fills
        return scaled, Blanks(where, where.any(axis=1), *guide, self.telling(values))

    def telling(self, values: np.ndarray) -> np.ndarray:
        """(gappy columns, rows): which of those cells are blank."""
        return np.ascontiguousarray(np.isnan(values[:, self.gappy]).T)

    @np.errstate(over="ignore", invalid="ignore")
    def _scaled(self, values: np.ndarray) -> np.ndarray:
        scaled = np.empty((3, len(self), len(values)), F)
        seen = {index: np.isin(values[:, index], codes) for index, codes in self.codes.items()}
        for feature, (knots, scales) in enumerate(zip(self.knots, self.scales, strict=True)):
            cells = values[:, self.column[feature]]
            if not np.isnan(level := self.level[feature]):
                # A level that the table lacks, or a corner's "any level", is read as a blank.
                cells = np.where(seen[self.column[feature]], cells == level, np.nan)
            left = np.searchsorted(knots[1:-1], cells, "right")
            start, stop = knots[left] / 2, knots[left + 1] / 2  # halves cannot overflow
            part = np.clip((cells / 2 - start) / np.maximum(stop - start, 5e-324), 0, 1).astype(F)
            low, high = scales.take(left, axis=1), scales.take(left + 1, axis=1)
            np.minimum(low + part * (high - low), high, out=scaled[:, feature])
        return scaled


def _normal_share(scores: np.ndarray) -> np.ndarray:
    """The logistic stand-in for the normal distribution function."""
    return 1 / (1 + np.exp(-1.7 * scores))


def _scales(known: np.ndarray) -> Scaled:
    """For the sorted values of an ordered column."""

    def at(shares: np.ndarray) -> np.ndarray:
        return known[np.round(shares * (len(known) - 1)).astype(int)]

    knots = np.unique(known)
    if len(knots) > KNOTS:
        shares = (1 - np.cos(np.linspace(0, np.pi, KNOTS * 3 // 4))) / 2  # closer in the tails
        knots = np.union1d(at(shares), knots[:: -(-len(knots) // (KNOTS // 4))])
    first, after = np.searchsorted(known, knots), np.searchsorted(known, knots, "right")
    counts = np.diff((first[1:] + after[:-1]) / 2, prepend=0, append=len(known))

    def deviation(scale: np.ndarray) -> float:
        return float(np.sqrt(np.cov(scale, aweights=counts, ddof=0)))

    def spanning(scale: np.ndarray) -> np.ndarray:
        """From 0 to 1, with outliers drawn in."""
        ends = np.interp(at(np.array([0.005, 0.995])), knots, scale)
        if ends[0] < ends[1]:
            margin = 0.3 * (ends[1] - ends[0])
            scale = np.clip(scale, ends[0] - margin, ends[1] + margin)
        return (scale - scale[0]) / max(scale[-1] - scale[0], 1e-300)

    def weighed(scale: np.ndarray) -> np.ndarray:
        # By its deviation alone, a flag that few rows have would outweigh every other column.
        return scale * (SPREAD / max(deviation(scale), 0.02)) ** 0.6

    plain = knots / np.abs(knots).max()
    value, ranks = spanning(plain), first + after - first[0] - after[0]
    logs, size = value, 0.0
    if knots[0] >= 0 or knots[-1] <= 0:
        least = np.abs(plain[plain != 0]).min() * (plain == 0).any()
        logs = np.log(np.abs(plain) + least) * (1 if knots[0] >= 0 else -1)
        logs, size = spanning(logs), deviation(logs)
    scales = np.array([0.7 * ranks / ranks[-1] + 0.3 * value, weighed(value), weighed(logs)])
    scales = np.maximum.accumulate(scales, axis=1).astype(F)
    fills = at(_normal_share((np.arange(FILLS) - (FILLS - 1) / 2) / FILLS_APART))
    return Scaled(knots, scales, np.array([np.interp(fills, knots, s) for s in scales], F), size)


def _marks(has: np.ndarray) -> Scaled:
    """For a level, which each row `has` or not: 1 or 0 on every scale."""
    marks, fills = np.tile(np.array([0, 1], F), (3, 1)), _scales(np.sort(has) * 1.0).fills
    return Scaled(np.array([0.0, 1.0]), marks, marks[:, (fills[RANK] > 0.5) * 1], 0.0)


def _as_factors(features: list[Scaled]) -> None:
    """In a product or a ratio, a column that varies by a larger factor counts for more."""
    typical = np.exp(sum(np.log(one.log_spread) for one in features) / max(len(features), 1))
    for one in features:
        factor = F(np.sqrt(np.clip(one.log_spread / typical, 0.1, 10)))
        one.scales[LOG] *= factor
        one.fills[LOG] *= factor


def _loadings(scores: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Of one common factor, by principal axes, for standardised `scores` of shape (f, rows)."""
    known = (~np.isnan(scores[:, :2000])).astype(F)
    scores = np.nan_to_num(scores[:, :2000]) * ordered[:, None]
    correlation = scores @ scores.T / np.maximum(known @ known.T, 1)
    loading: np.ndarray = np.full(len(scores), 0.5)
    for _ in range(30):
        np.fill_diagonal(correlation, loading**2)
        pull = np.maximum(correlation @ loading, 0)
        loading = np.minimum(pull / np.sqrt(pull @ loading + 1e-9), 0.97)
    return loading
