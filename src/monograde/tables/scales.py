"""One column's plain values as ranks, for dominance, and as features, for models.

A scale fills `ranks` (n, its width) and `values` (n, its features). Known values get even ranks,
so that an unseen one falls strictly between them.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Protocol, Self

import numpy as np
import polars as pl

from monograde.tables.column import Column
from monograde.tables.formats import infinite_text
from monograde.tables.names import match_key, spelling
from monograde.tables.ranks import fill_ranks, sort_keys

_NANOSECONDS = {"ns": 1, "us": 10**3, "ms": 10**6, "day": 86_400 * 10**9}


@dataclass(frozen=True)
class Feature:
    """One column of `Cases.values`, and the way back to the user's words."""

    column: str
    unordered: bool = False
    words: dict[int, str] = field(default_factory=dict)  # for levels
    measure: str = "number"  # or "percent", "date" or "duration"
    sign: int = 1  # -1 if the column is "down"
    blank_value: float | None = None  # where blanks are put, if at an end
    ends: tuple[float, float] = (-np.inf, np.inf)  # where a formula's infinite values are put
    flat: float | None = None  # of one side of a bent column: its value from the middle on

    def plain(self, value: float) -> float:
        """The number, or the place of the level, that a value of this feature stands for."""
        beyond = np.inf if value >= self.ends[1] else -np.inf if value <= self.ends[0] else value
        return self.sign * float(beyond) + 0.0

    def label(self, value: float) -> str:
        """A value of this feature as the user would write it."""
        if np.isnan(value) or value == self.blank_value:
            return "blank"
        value = self.plain(value)
        if np.isinf(value):
            return infinite_text(value)
        if self.words:
            return self.words[min(max(round(value), min(self.words)), max(self.words))]
        if self.measure == "date":
            return spelling(datetime(1970, 1, 1) + timedelta(seconds=round(value * 86_400)))
        if self.measure == "duration":
            return str(timedelta(seconds=round(value * 86_400)))
        return f"{100 * value:.12g}%" if self.measure == "percent" else f"{value:.15g}"


class Scale(Protocol):
    width: int

    @property
    def features(self) -> tuple[Feature, ...]: ...

    def fit(self, cells: pl.Series, ranks: np.ndarray, values: np.ndarray) -> None:
        """Fill in the original table, and remember its values."""

    def fill(self, cells: pl.Series, ranks: np.ndarray, values: np.ndarray) -> None:
        """Fill in new rows."""


class MeasuredScale:
    """Numbers or dates. The m known values have ranks 2 to 2m; 0 and 2m + 2 are for blanks."""

    width = 1

    def __init__(self, column: Column, feature: Feature) -> None:
        self.blank, self.worked_out = column.blank, column.worked_out
        self.sign, self.features = feature.sign, (feature,)
        self.known = np.empty(0)

    def fit(self, cells: pl.Series | np.ndarray, ranks: np.ndarray, values: np.ndarray) -> None:
        keys = self._keys(cells, values)
        self.known = fill_ranks(keys, ranks[:, 0])
        if not (self.blank or self.worked_out):
            return
        present, feature = values[np.isfinite(values)], self.features[0]
        low, high = (present.min(), present.max()) if len(present) else (0.0, 0.0)
        if feature.flat is not None:
            low, high = min(low, feature.flat), max(high, feature.flat)
        size = max(abs(low), abs(high)) if self.worked_out else abs(high)
        step = max((high - low) / max(len(self.known) - 1, 1), 1e-9 * size) or 1.0
        if self.worked_out:  # For a model, an infinite value is a corner's.
            low, high = float(low - step), float(high + step)
            feature = replace(feature, ends=(low, high))
        if self.blank:
            end = float(low - step if self.blank == "lowest" else high + step)
            feature = replace(feature, blank_value=end)
        self.features = (feature,)
        self._place_ends(ranks, values)

    def fill(self, cells: pl.Series | np.ndarray, ranks: np.ndarray, values: np.ndarray) -> None:
        keys = self._keys(cells, values)
        order, keys = sort_keys(keys)  # Sorted, the searches stay in the processor's cache.
        below = np.searchsorted(self.known, keys)
        seen = self.known.take(below, mode="clip") == keys if len(self.known) else 0
        ranks[:, 0][order] = (2 * below + 1 + seen).astype(np.int32)
        self._place_ends(ranks, values)

    def including(self, cells: pl.Series, ranks: np.ndarray) -> Self:
        """This scale, knowing the values of `cells` too. `ranks` are brought up to date."""
        keys = self._keys(cells.drop_nulls(), np.empty((cells.count(), 1)))
        places = np.searchsorted(self.known, keys := np.unique(keys))
        unseen = places == np.searchsorted(self.known, keys, "right")
        if not unseen.any():
            return self
        ranks += 2 * np.searchsorted(2 * places[unseen] + 1, ranks).astype(np.int32)
        known = self.known.astype(np.result_type(self.known, keys))
        return self._knowing(np.insert(known, places[unseen], keys[unseen]))

    def reduced(self, ranks: np.ndarray) -> Self:
        """This scale, knowing only the values that have these `ranks`, which are renumbered."""
        top = 2 * len(self.known) + 2
        kept = np.unique(ranks[(ranks > 0) & (ranks < top)])
        own = (ranks > 0) & (ranks <= top)
        ranks[own] = 2 * np.searchsorted(kept, ranks[own]) + 2
        return self._knowing(self.known[kept // 2 - 1])

    def _knowing(self, known: np.ndarray) -> Self:
        scale = copy(self)
        scale.known = known
        return scale

    def _keys(self, cells: pl.Series | np.ndarray, values: np.ndarray) -> np.ndarray:
        """Fill `values`, and return numbers that sort exactly as the cells do."""
        if isinstance(cells, np.ndarray) or cells.dtype.is_float():
            np.multiply(np.asarray(cells), self.sign, out=values[:, 0], dtype=np.float64)
            return values[:, 0]
        unit = 1
        if cells.dtype.is_temporal():
            unit = _NANOSECONDS["day"]
            scale = _NANOSECONDS[getattr(cells.dtype, "time_unit", "day")]
            cells = cells.to_physical().cast(pl.Int128) * pl.Series([scale], dtype=pl.Int128)
        # A float and what its rounding lost make a complex number, which NumPy sorts by the real
        # part first. That keeps the order of integers beyond 2**53, and compares them with floats.
        nearest = cells.cast(pl.Float64)
        keys = self.sign * nearest.to_numpy()
        values[:, 0] = keys / unit
        if not (np.abs(keys) >= 2**53).any():
            return keys
        lost = cells.cast(pl.Int128) - nearest.cast(pl.Int128, strict=False)
        rest = self.sign * lost.cast(pl.Float64).fill_null(0).to_numpy()
        return keys + 1j * rest if rest.any() else keys

    def _place_ends(self, ranks: np.ndarray, values: np.ndarray) -> None:
        """Place infinite values and blanks. No value may pass them, or a model would err."""
        if self.worked_out:
            np.clip(values, *self.features[0].ends, out=values)
        if not self.blank:
            return
        lowest, end = self.blank == "lowest", self.features[0].blank_value or 0.0
        ranks[np.isnan(values)] = 0 if lowest else 2 * len(self.known) + 2
        (np.fmax if lowest else np.fmin)(values, end, out=values)


class LevelScale:
    """Declared levels, in a linear or a partial order: a rank and a feature for each chain."""

    def __init__(self, name: str, column: Column) -> None:
        self.width = len(column.chains)
        ends = [-1 if column.blank == "lowest" else len(chain) for chain in column.chains]
        self.heights = np.array([*column.heights.values(), ends], dtype=np.float64)
        features = []
        for chain, heights in zip(column.chains, self.heights.T, strict=True):
            words = dict(enumerate(chain))
            if heights[:-1].min() < 0:
                words[-1] = f"not {chain[0]}"
                heights[-1] -= heights[-1] < 0
            blank_value = float(heights[-1]) if column.blank else None
            features.append(Feature(name, words=words, blank_value=blank_value))
        self.features = tuple(features)
        self.ranks = (2 * (self.heights - self.heights.min(axis=0))).astype(np.int32)
        if not column.blank:
            self.heights[-1] = np.nan

    def fill(self, cells: pl.Series, ranks: np.ndarray, values: np.ndarray) -> None:
        levels = cells.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()  # -1: the last row
        ranks[:] = self.ranks[levels]
        values[:] = self.heights[levels]

    fit = fill


class SameScale:
    """Unordered values: a rank and its reverse, so that rows compare only when equal here.

    Only a blank has a negative rank.
    """

    width = 2

    def __init__(self, name: str, column: Column) -> None:
        self.name, self.levels = name, column.levels
        self.codes: dict[str, int] = {}
        self.features: tuple[Feature, ...] = (Feature(name, unordered=True),)

    def fit(self, cells: pl.Series, ranks: np.ndarray, values: np.ndarray) -> None:
        self._know(self.levels or sorted(cells.drop_nulls().unique(), key=match_key))
        self.fill(cells, ranks, values)

    def fill(self, cells: pl.Series, ranks: np.ndarray, values: np.ndarray) -> None:
        text, known = cells.cast(pl.String), len(self.codes)
        codes = {
            level: self.codes.get(match_key(level), known + place)
            for place, level in enumerate(text.drop_nulls().unique().sort())
        }
        found = text.replace_strict(codes, default=-1, return_dtype=pl.Int32).to_numpy()
        ranks[:, 0] = 2 * found + (found >= known)
        ranks[:, 1] = -ranks[:, 0]
        values[:, 0] = np.where((found >= 0) & (found < known), found, np.nan)

    def including(self, cells: pl.Series) -> "SameScale":
        """This scale, knowing the values of `cells` too. No rank changes."""
        levels = {match_key(level): level for level in cells.drop_nulls().unique().sort()}
        if not (new := [level for key, level in levels.items() if key not in self.codes]):
            return self
        scale = copy(self)
        scale._know([*self.features[0].words.values(), *new])
        return scale

    def _know(self, levels: Sequence[str]) -> None:
        self.codes = {match_key(level): code for code, level in enumerate(levels)}
        self.features = (Feature(self.name, unordered=True, words=dict(enumerate(levels))),)


class CodeScale:
    """Unordered values that a `SameScale` has turned into codes already."""

    width = 2

    def __init__(self, name: str) -> None:
        self.features: tuple[Feature, ...] = (Feature(name, unordered=True),)

    def fill(self, cells: pl.Series | np.ndarray, ranks: np.ndarray, values: np.ndarray) -> None:
        values[:, 0] = cells
        ranks[:, 0] = np.nan_to_num(values[:, 0])
        ranks[:, 1] = -ranks[:, 0]

    fit = fill
