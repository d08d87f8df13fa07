"""The model of a small table of levels, such as one part of a hierarchy.

Such a table spans its scale: its worst cell nearly always has the lowest grade, and its best the
highest. So a *filling* is a weighted mean of the inputs, cut into about equal bands. Some are
blended with the worst or the best input, and some have vetoes. Many fillings are drawn once, and
each is weighted by the chance that it gives the answers.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from monograde.models.points import Points
from monograde.models.protocol import Table

F = np.float32
MOST_CELLS, MOST_INPUTS = 400, 6  # of a table that this model suits
FILLINGS, KEPT = 6000, 192
LAPSE = 0.004  # the chance of a grade that no filling expects

# The shares of the fillings that
EXACT = 0.3  # have evenly spaced levels and bands, as a tool makes them from weights;
EQUAL = 0.3  # weigh all inputs alike;
ROUNDED = 0.3  # round their mean, so that the first and last band are half as wide;
BLENDED, VETOED = 0.45, 0.12  # and of the inexact ones, that have a blend, and vetoes.


class Fillings(NamedTuple):
    """Ways to fill a table, along the first axis of each array."""

    scores: np.ndarray  # (fillings, inputs, levels), from 0 to 1; a level after the last is blank
    weights: np.ndarray  # (fillings, inputs)
    vetoes: np.ndarray  # (fillings, inputs): whether its worst level forces the lowest grade
    blend: np.ndarray  # the share of the worst input; if negative, of the best
    cuts: np.ndarray  # (fillings, k-1)
    noise: np.ndarray

    def reach(self, cells: np.ndarray) -> np.ndarray:
        """(fillings, cells, k-1), for the levels `cells`: (cells, inputs)."""
        scores = self.scores[:, np.arange(cells.shape[1]), cells]
        blend, mean = self.blend[:, None], np.einsum("fci,fi->fc", scores, self.weights)
        extreme = np.where(blend < 0, scores.max(axis=2), scores.min(axis=2))
        total = (1 - np.abs(blend)) * mean + np.abs(blend) * extreme
        margin = (total[..., None] - self.cuts[:, None]) / self.noise[:, None, None]
        allowed = ~((scores == 0) & self.vetoes[:, None]).any(axis=2, keepdims=True)
        return (0.5 + 0.5 * np.tanh(margin / 2)) * allowed


@dataclass(frozen=True, eq=False)
class CellFit:
    """The fillings that fit the answers best. `levels` has each feature's values, rising."""

    levels: list[np.ndarray]
    unordered: np.ndarray
    fillings: Fillings

    def reach(self, values: np.ndarray) -> np.ndarray:
        return self.reach_by_draw(values).mean(axis=2, dtype=float)

    def reach_by_draw(self, values: np.ndarray) -> np.ndarray:
        reach = self.fillings.reach(_cells(values, self.levels, self.unordered))
        guess = np.linspace(1, 0, reach.shape[2] + 2, dtype=F)[1:-1]
        return (reach * F(1 - 2 * LAPSE) + F(2 * LAPSE) * guess).transpose(1, 2, 0)


class CellModel:
    """It keeps each answer's chances, so that a further answer costs little."""

    def __init__(self) -> None:
        self._chances: dict[tuple[object, ...], np.ndarray] = {}

    @staticmethod
    def suits(table: np.ndarray) -> bool:
        """Whether these values, (rows, features), are every combination of a few levels."""
        if len(table) > MOST_CELLS or table.shape[1] > MOST_INPUTS or np.isnan(table).any():
            return False
        return bool(np.prod([len(np.unique(column)) for column in table.T]) == len(table))

    def fit(self, points: Points, table: Table) -> CellFit:
        levels = [np.unique(column) for column in table.values.T]
        kind = tuple(map(len, levels)), tuple(table.unordered.tolist()), table.n_grades, table.seed
        fillings, cells = _draw(*kind), _cells(points.values, levels, table.unordered)
        log_weights = np.zeros(FILLINGS)
        for cell, low, high in zip(cells, points.low.tolist(), points.high.tolist(), strict=True):
            if (key := (kind, cell.tobytes(), low, high)) not in self._chances:
                reach = fillings.reach(cell[None])[:, 0]
                enters = reach[:, low - 1] if low else 1
                leaves = reach[:, high] if high < reach.shape[1] else 0
                self._chances[key] = np.log(enters - leaves + LAPSE, dtype=F)
            log_weights += self._chances[key]
        edges = np.exp(log_weights - log_weights.max()).cumsum()
        kept = edges.searchsorted((np.arange(KEPT) + 0.5) / KEPT * edges[-1])
        return CellFit(levels, table.unordered, Fillings(*(part[kept] for part in fillings)))


def _cells(values: np.ndarray, levels: list[np.ndarray], unordered: np.ndarray) -> np.ndarray:
    """Each value's level. A blank, or an unordered value that is no level, is -1."""
    cells = np.empty(values.shape, np.int64)
    for feature, (own, column) in enumerate(zip(levels, values.T, strict=True)):
        known = np.isin(column, own) if unordered[feature] else ~np.isnan(column)
        cells[:, feature] = np.where(known, own[1:].searchsorted(column, "right"), -1)
    return cells


@lru_cache(maxsize=64)
def _draw(sizes: tuple[int, ...], unordered: tuple[bool, ...], k: int, seed: int) -> Fillings:
    rng, n, d = np.random.default_rng([seed, k, *sizes]), FILLINGS, len(sizes)

    def some(share: float) -> np.ndarray:
        return rng.random(n) < share

    def steps(count: int, spread: float) -> np.ndarray:
        """From 0 to 1 in so many steps, of about equal size."""
        sizes = np.exp(spread * rough[:, None] * rng.standard_normal((n, count), F))
        return np.pad(sizes.cumsum(axis=1) / sizes.sum(axis=1, keepdims=True), ((0, 0), (1, 0)))

    rough = np.where(some(EXACT), 0, rng.lognormal(0, 0.4, n)).astype(F)
    scores = np.zeros((n, d, max(sizes) + 1), F)
    for feature, size in enumerate(sizes):
        own = steps(size - 1, 0.2)
        scores[:, feature, :size] = rng.permuted(own, axis=1) if unordered[feature] else own
        scores[:, feature, -1] = own[np.arange(n), rng.integers(size, size=n)]
    weights = np.where(some(EQUAL)[:, None], 1, rng.gamma(3, size=(n, d)))
    weights *= np.where(some(0.4)[:, None], np.maximum(np.array(sizes) - 1, 1), 1)  # by the step
    vetoes = (some(VETOED) & (rough > 0))[:, None] & (rng.random((n, d)) < 0.6)
    blend = (some(BLENDED) & (rough > 0)) * rng.beta(1.2, 2.2, n) * np.where(some(0.25), -1, 1)
    cuts = steps(k, 0.17)[:, 1:-1] + rng.normal(0, 0.02, (n, 1))
    cuts = np.where(some(ROUNDED)[:, None], (cuts * k - 0.5) / (k - 1), cuts).clip(0.01, 0.99)
    noise = np.where(rough > 0, 0.022, 0.009) * rng.lognormal(0, 0.4, n)
    weights /= weights.sum(axis=1, keepdims=True)
    return Fillings(scores, weights.astype(F), vetoes, *(a.astype(F) for a in (blend, cuts, noise)))
