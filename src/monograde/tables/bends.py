"""The scale of a column that is best, or worst, in the middle.

It has two sides, each an ordinary scale that is flat from the middle on. So values on the same side
compare, and those within the middle are equal.
"""

from copy import copy
from dataclasses import replace

import numpy as np
import polars as pl

from monograde.tables.column import Column
from monograde.tables.scales import Feature, MeasuredScale


class BentScale:
    """Numbers, or levels by their place in the list. `line` is the feature of the whole column."""

    width = 2

    def __init__(self, name: str, column: Column, measure: str) -> None:
        self.line = Feature(name, words=dict(enumerate(column.levels)), measure=measure)
        self.middle, self.best = column.middle_places, column.kind == "best"
        inward = 1 if self.best else -1
        self.sides = [
            _Side(column, replace(self.line, sign=sign, flat=sign * end), self.best)
            for sign, end in zip((inward, -inward), self.middle, strict=True)
        ]

    @property
    def features(self) -> tuple[Feature, ...]:
        return tuple(side.features[0] for side in self.sides)

    def fit(self, cells: pl.Series, ranks: np.ndarray, values: np.ndarray) -> None:
        for j, side in enumerate(self.sides):
            side.fit(cells, ranks[:, j : j + 1], values[:, j : j + 1])

    def fill(self, cells: pl.Series, ranks: np.ndarray, values: np.ndarray) -> None:
        for j, side in enumerate(self.sides):
            side.fill(cells, ranks[:, j : j + 1], values[:, j : j + 1])

    def including(self, cells: pl.Series, ranks: np.ndarray) -> "BentScale":
        """As for a `MeasuredScale`."""
        sides = [side.including(cells, ranks[:, j]) for j, side in enumerate(self.sides)]
        return self if sides == self.sides else self._with(sides)

    def reduced(self, ranks: np.ndarray) -> "BentScale":
        """As for a `MeasuredScale`."""
        return self._with([side.reduced(ranks[:, j]) for j, side in enumerate(self.sides)])

    def along(self, values: np.ndarray) -> np.ndarray:
        """(rows,): the plain numbers behind its `values`, or NaN. The middle gives its start."""
        left, right = self.features
        found = np.where(values[:, 1] == right.flat, *(values * [left.sign, right.sign]).T)
        return np.where(values[:, 0] == left.blank_value, np.nan, found)

    def values_at(self, numbers: np.ndarray) -> np.ndarray:
        """(rows, 2): the reverse."""
        values = np.empty((len(numbers), 2))
        self.fill(pl.Series(numbers), np.empty(values.shape, np.int32), values)
        return values

    def _with(self, sides: list["_Side"]) -> "BentScale":
        scale = copy(self)
        scale.sides = sides
        return scale


class _Side(MeasuredScale):
    def __init__(self, column: Column, feature: Feature, best: bool) -> None:
        super().__init__(column, feature)
        self.limit = np.minimum if best else np.maximum

    def _keys(self, cells: pl.Series | np.ndarray, values: np.ndarray) -> np.ndarray:
        if isinstance(cells, pl.Series) and isinstance(cells.dtype, pl.Enum):
            cells = cells.to_physical()
        keys, flat = super()._keys(cells, values), self.features[0].flat or 0.0
        self.limit(values, flat, out=values)
        return np.asarray(self.limit(keys, flat))
