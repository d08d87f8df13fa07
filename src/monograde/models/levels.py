"""A column as the cone models see it: its levels, their order, and a curve over them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np

from monograde.models.overlaps import Ordering
from monograde.order.threads import in_threads
from monograde.tables import Column, Feature

Kind = Literal["linear", "partial", "unordered"]


@dataclass(frozen=True, eq=False)
class Levels:
    """The distinct known values of one column in the training rows.

    Unknown values make one more level, after those, that is neither above nor below any other.
    """

    features: tuple[Feature, ...]  # one, or one for each chain of a partial order
    place: slice  # of those features in the model's values
    known: np.ndarray  # (levels, features), sorted
    names: Mapping[tuple[int, ...], str]  # of declared levels, by their values

    @property
    def name(self) -> str:
        return self.features[0].column

    @property
    def kind(self) -> Kind:
        if self.features[0].unordered:
            return "unordered"
        return "linear" if len(self.features) == 1 else "partial"

    def table(self, size: int) -> np.ndarray:
        """The order matrix of a partial order's first `size` levels."""
        table, known = np.eye(size, dtype=bool), len(self.known)
        table[:known, :known] = (self.known[:, None] >= self.known).all(axis=2)
        return table

    def ordering(self, codes: np.ndarray) -> Ordering:
        """The order of the training rows, which have these levels."""
        size = int(codes.max()) + 1
        if self.kind == "partial":
            return Ordering(codes, size, table=self.table(size))
        return Ordering(codes, size, len(self.known) if self.kind == "linear" else 0)


def find_levels(
    values: np.ndarray, features: Sequence[Feature], declared: Mapping[str, Column]
) -> tuple[list[Levels], list[np.ndarray]]:
    """Each column's levels, and the level of every row in that column."""

    def find(places: list[int]) -> tuple[Levels, np.ndarray]:
        place = slice(places[0], places[-1] + 1)
        present = ~np.isnan(values[:, place.start])
        if len(places) == 1:  # several times as fast as finding distinct rows
            known, inverse = np.unique(values[:, place.start][present], return_inverse=True)
        else:
            known, inverse = np.unique(values[present, place], axis=0, return_inverse=True)
        codes = np.full(len(values), len(known))
        codes[present] = inverse.ravel()
        column = declared.get(features[place.start].column, Column())
        names = {at: name for name, at in column.heights.items()} if column.chains else {}
        names = {} if column.middle else names
        return Levels(tuple(features[place]), place, known.reshape(-1, len(places)), names), codes

    groups = [list(run) for _, run in groupby(range(len(features)), lambda j: features[j].column)]
    found = in_threads(find, groups, 20 * values.size)
    return [levels for levels, _ in found], [codes for _, codes in found]


@dataclass(frozen=True, eq=False)
class ColumnCurve:
    """What one column adds to the score. It averages 0 over the training rows.

    `effect` goes with `values` and `labels`. `unknown` is for a blank or an unseen "same" level.
    """

    levels: Levels
    effect: np.ndarray
    unknown: float

    @classmethod
    def of(cls, levels: Levels, effect: np.ndarray) -> "ColumnCurve":
        """From an effect for each known level and, if the training rows had it, the unknown."""
        known = len(levels.known)
        return cls(levels, effect[:known], float(effect[known]) if len(effect) > known else 0.0)

    @property
    def values(self) -> np.ndarray:
        """The levels as the model sees them: larger is higher, so a "down" column is negated."""
        known = self.levels.known
        return known if self.levels.kind == "partial" else known[:, 0]

    @property
    def labels(self) -> list[str]:
        """The levels in the user's words."""
        if self.levels.names:
            return [self.levels.names.get(tuple(level), "blank") for level in self.levels.known]
        first, last = self.levels.features[0], self.levels.features[-1]
        if last.flat is not None:  # a column that is best or worst in the middle
            return [first.label(a) if b == last.flat else last.label(b) for a, b in self.values]
        return [self.levels.features[0].label(value) for value in self.values]

    def __call__(self, values: np.ndarray) -> np.ndarray:
        """The effect on each row of the model's `values`.

        An ordered value gets the largest effect of any level at or below it, which keeps the
        curve rising between and beyond the training values.
        """
        cells, known = values[:, self.levels.place], self.levels.known
        if not len(known):
            return np.full(len(cells), self.unknown)
        unknown = np.isnan(cells[:, 0])
        if self.levels.kind == "partial":
            effect = np.full(len(cells), self.effect.min())
            for level in np.argsort(self.effect):
                effect[(cells >= known[level]).all(axis=1)] = self.effect[level]
        else:
            below = np.maximum(np.searchsorted(known[:, 0], cells[:, 0], side="right") - 1, 0)
            effect = self.effect[below]
            if self.levels.kind == "unordered":
                unknown |= known[below, 0] != cells[:, 0]
        return np.where(unknown, self.unknown, effect)
