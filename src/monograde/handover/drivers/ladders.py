"""The values that each column is tried at, and cases with one cell changed to such a value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from monograde.handover.thresholds import TYPED_DIGITS
from monograde.tables import Cases, Coding, cells_of

FEW = 200  # A column with no more values than this is tried at each of them.


@dataclass(frozen=True)
class Ladder:
    """A column's *rungs*, worst first. For a partial order, no rung is below an earlier one."""

    column: str
    ordered: bool
    plain: pl.Series
    ranks: np.ndarray  # (rungs, its columns of `Cases.ranks`)
    values: np.ndarray  # (rungs, its columns of `Cases.values`)
    rank_place: slice
    value_place: slice
    keys: np.ndarray  # (rungs,): rising
    shares: np.ndarray  # (rungs,): the share of the table's rows below each, rising

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def linear(self) -> bool:
        """Whether each rung is above the one before it."""
        return self.ordered and self.values.shape[1] == 1

    def nearest(self, cases: Cases) -> np.ndarray:
        """(rows,): the rung nearest to each case's cell, or one past the last for a blank."""
        keys = self.keys_of(cases)
        rungs = (self.keys[1:] / 2 + self.keys[:-1] / 2).searchsorted(keys)
        return np.where(np.isnan(keys), len(self), rungs)

    def keys_of(self, cases: Cases) -> np.ndarray:
        """(rows,): where each case stands among `keys`; NaN for a blank."""
        return _keys(cases.values[:, self.value_place])

    def middle(self, cases: Cases, weights: np.ndarray) -> np.ndarray:
        """The median rung, or for an unordered column the commonest, under each column of
        `weights` (rows, m)."""
        keys = self.keys_of(cases)
        known = ~np.isnan(keys)
        mass = np.zeros((len(self), weights.shape[1]))
        np.add.at(mass, self.keys.searchsorted(keys[known]).clip(max=len(self) - 1), weights[known])
        if self.ordered:
            return np.asarray((mass.cumsum(axis=0) >= mass.sum(axis=0) / 2).argmax(axis=0))
        return np.asarray(mass.argmax(axis=0))


def make_ladders(coding: Coding, sample: pl.DataFrame, cases: Cases) -> list[Ladder]:
    """A ladder for each column, from a `sample` of plain values and its `cases`. That of a column
    with nothing but blanks has no rungs."""
    ladders, start = [], 0
    for (name, scale), rank_place in zip(
        coding.scales.items(), coding.rank_columns.values(), strict=True
    ):
        column = coding.reader.columns[name]
        if column.levels:
            plain = pl.Series(column.levels, dtype=pl.Enum(column.levels))
        else:
            plain = _round_values(cells_of(sample, name).drop_nulls())
        if column.blank:  # It has a place in the order, like any value.
            plain = plain.extend_constant(None, 1)
        ranks = np.empty((len(plain), scale.width), np.int32, order="F")
        values = np.empty((len(plain), len(scale.features)), order="F")
        scale.fill(plain, ranks, values)
        place, start = slice(start, start + values.shape[1]), start + values.shape[1]
        keys, order = np.unique(_keys(values), return_index=True)
        own = np.sort(_keys(cases.values[:, place]))
        below = own.searchsorted(keys, "left") + own.searchsorted(keys, "right")
        shares = (below / 2 + np.arange(len(keys)) / (len(keys) + 1)) / (1 + np.isfinite(own).sum())
        ladders.append(
            Ladder(
                name,
                column.kind != "same",
                plain[order],
                ranks[order],
                values[order],
                rank_place if len(coding.scales) > 1 else slice(None),  # An only column is doubled.
                place,
                keys,
                shares,
            )
        )
    return ladders


def changed(
    cases: Cases, ladders: Sequence[Ladder], rows: np.ndarray, which: np.ndarray, rungs: np.ndarray
) -> Cases:
    """These rows, each with its cell in ladder `which` set to a rung. No such cell is blank."""
    copies = cases.take(rows)
    ranks = copies.cell_ranks()
    for number, ladder in enumerate(ladders):
        at = np.flatnonzero(which == number)
        ranks[at, ladder.rank_place] = ladder.ranks[rungs[at]]
        copies.values[at, ladder.value_place] = ladder.values[rungs[at]]
    return copies.reranked(ranks, copies.coding)


def _keys(values: np.ndarray) -> np.ndarray:
    """One number for each row of a column's features, which rises with each and tells all apart."""
    keys = values[:, 0]
    for number in range(1, values.shape[1]):
        keys = keys + values[:, number] * np.log(number + np.pi)
    return keys


def _round_values(cells: pl.Series) -> pl.Series:
    """The distinct values; many or long numbers are rounded to a fiftieth of their spread."""
    distinct = cells.unique().sort()
    if not (cells.dtype.is_float() or cells.dtype == pl.Int64) or len(distinct) < 2:
        return distinct
    numbers = distinct.cast(pl.Float64).to_numpy()
    if len(distinct) <= FEW and all(float(f"{n:.{TYPED_DIGITS}g}") == n for n in numbers):
        return distinct
    spread = np.subtract(*np.quantile(numbers, [0.75, 0.25]))
    if not spread:  # They are integers that floats do not tell apart.
        return distinct
    units = np.minimum(spread / 50, np.where(numbers == 0, np.inf, np.abs(numbers) / 10))
    places = (-np.floor(np.log10(units))).astype(int).tolist()
    rounded = [round(value, digits) for value, digits in zip(distinct, places, strict=True)]
    return pl.Series(cells.name, rounded, dtype=cells.dtype).unique().sort()
