"""One column's plain values as ranks, for dominance, and as features, for models.

A scale fills `ranks` (n, its width) and `values` (n, its features). Known values get even ranks,
so that an unseen one falls strictly between them.
"""

from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Protocol

import numpy as np
import polars as pl

from monograde.tables.column import Column
from monograde.tables.names import match_key, spelling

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

    def label(self, value: float) -> str:
        """A value of this feature as the user would write it."""
        if np.isnan(value) or value == self.blank_value:
            return "blank"
        if self.words:
            return self.words[min(max(round(value), min(self.words)), max(self.words))]
        value = self.sign * float(value) + 0.0
        if self.measure == "date":
            return spelling(datetime(1970, 1, 1) + timedelta(seconds=round(value * 86_400)))
        if self.measure == "duration":
            return str(timedelta(seconds=round(value * 86_400)))
        return f"{100 * value:.12g}%" if self.measure == "percent" else f"{value:.15g}"


class Scale(Protocol):
    features: tuple[Feature, ...]
    width: int

    def fit(self, cells: pl.Series, ranks: np.ndarray, values: np.ndarray) -> None:
        """Fill in the original table, and remember its values."""

    def fill(self, cells: pl.Series, ranks: np.ndarray, values: np.ndarray) -> None:
        """Fill in new rows."""


def make_scale(name: str, column: Column, measure: str = "number") -> Scale:
    """The scale for a column of the spec."""
    if column.kind == "same":
        return SameScale(name, column)
    return LevelScale(name, column) if column.chains else MeasuredScale(name, column, measure)


class MeasuredScale:
    """Numbers or dates. The m known values have ranks 2 to 2m; 0 and 2m + 2 are for blanks."""

    width = 1

    def __init__(self, name: str, column: Column, measure: str) -> None:
        self.blank = column.blank
        self.sign = -1 if column.kind == "down" else 1
        self.features: tuple[Feature, ...] = (Feature(name, measure=measure, sign=self.sign),)
        self.known = np.empty(0)

    def fit(self, cells: pl.Series | np.ndarray, ranks: np.ndarray, values: np.ndarray) -> None:
        keys = self._keys(cells, values)
        self.known = _rank(keys, ranks[:, 0])
        if self.blank:
            present = values[~np.isnan(values)]
            low, high = (present.min(), present.max()) if len(present) else (0.0, 0.0)
            step = max((high - low) / max(len(self.known) - 1, 1), 1e-9 * abs(high)) or 1.0
            end = float(low - step if self.blank == "lowest" else high + step)
            self.features = (replace(self.features[0], blank_value=end),)
            self._place_blanks(ranks, values)

    def fill(self, cells: pl.Series | np.ndarray, ranks: np.ndarray, values: np.ndarray) -> None:
        keys = self._keys(cells, values)
        order, keys = _sort(keys)  # Sorted, the searches stay in the processor's cache.
        below = np.searchsorted(self.known, keys)
        seen = self.known.take(below, mode="clip") == keys if len(self.known) else 0
        ranks[:, 0][order] = (2 * below + 1 + seen).astype(np.int32)
        if self.blank:
            self._place_blanks(ranks, values)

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

    def _place_blanks(self, ranks: np.ndarray, values: np.ndarray) -> None:
        """Put blanks at their end. No value may pass it, or a model would rank the two wrongly."""
        lowest, end = self.blank == "lowest", self.features[0].blank_value or 0.0
        ranks[np.isnan(values)] = 0 if lowest else 2 * len(self.known) + 2
        (np.fmax if lowest else np.fmin)(values, end, out=values)


def _rank(keys: np.ndarray, ranks: np.ndarray) -> np.ndarray:
    """Fill `ranks` with 2, 4, 6 ... in the order of `keys`, and return the distinct keys."""
    order, ordered = _sort(keys)
    rises = np.ones(len(keys), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=rises[1:])
    rises &= ordered == ordered  # NaN is no value
    steps = np.cumsum(rises, dtype=np.int32)
    ranks[order] = np.add(steps, steps, out=steps)
    return ordered if rises.all() else ordered[rises]


def _sort(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order of the keys, and the keys in it. NaN may come at either end.

    NumPy sorts integers several times as fast as it finds their order. So turn each float into an
    integer that sorts alike, and overwrite its last bits with its position. Keys that differ only
    in those bits may come out of order, and are sorted again.
    """
    if len(keys) < 2_000 or keys.dtype != np.float64:
        order = np.argsort(keys)
        return order, keys[order]
    last_bits = (1 << len(keys).bit_length()) - 1
    packed = keys.view(np.int64) >> 63
    packed &= 2**63 - 1
    packed ^= keys.view(np.int64)
    packed &= ~last_bits
    packed |= np.arange(len(keys), dtype=np.int32)
    packed.sort()
    order = packed & last_bits
    ordered = keys.take(order)
    if (ordered[1:] < ordered[:-1]).any():
        packed ^= order
        alike = packed[1:] == packed[:-1]
        close = np.flatnonzero(np.append(alike, False) | np.append(False, alike))
        again = close[np.argsort(ordered[close])]
        order[close], ordered[close] = order[again], ordered[again]
    return order, ordered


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
    """Unordered values: a rank and its reverse, so that rows compare only when equal here."""

    width = 2

    def __init__(self, name: str, column: Column) -> None:
        self.name, self.levels = name, column.levels
        self.codes: dict[str, int] = {}
        self.features: tuple[Feature, ...] = (Feature(name, unordered=True),)

    def fit(self, cells: pl.Series, ranks: np.ndarray, values: np.ndarray) -> None:
        levels = self.levels or sorted(cells.drop_nulls().unique(), key=match_key)
        self.codes = {match_key(level): code for code, level in enumerate(levels)}
        self.features = (Feature(self.name, unordered=True, words=dict(enumerate(levels))),)
        self.fill(cells, ranks, values)

    def fill(self, cells: pl.Series, ranks: np.ndarray, values: np.ndarray) -> None:
        text, known = cells.cast(pl.String), len(self.codes)
        codes = {
            level: self.codes.get(match_key(level), known + place)
            for place, level in enumerate(text.drop_nulls().unique().sort())
        }
        found = text.replace_strict(codes, default=known, return_dtype=pl.Int32).to_numpy()
        ranks[:, 0] = 2 * found + (found >= known)
        ranks[:, 1] = 2 * known - ranks[:, 0]
        values[:, 0] = np.where(found < known, found, np.nan)
