"""The values that each column is tried at, and cases with one cell changed to such a value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from monograde.handover.thresholds import TYPED_DIGITS
from monograde.tables import Cases, Coding, cells_of
from monograde.tables.bends import BentScale

FEW = 200  # A column with no more values than this is tried at each of them.


@dataclass(frozen=True)
class Ladder:
    """A column's *rungs*, worst first. For a partial order, no rung is below an earlier one.

    Those of a column that is best or worst in the middle run from small values to large.
    """

    column: str
    ordered: bool
    bend: BentScale | None
    free: bool  # whether its cell can change alone; that of a formula's input cannot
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
        values = cases.values[:, self.value_place]
        return self.bend.along(values) if self.bend else _keys(values)

    def ways(self, keys: np.ndarray, sign: int) -> Iterator[tuple[np.ndarray, np.ndarray, int]]:
        """How cells move up, if `sign` is 1, or down: first rung, last rung and step.

        Where the first lies past the last, that way is closed.
        """
        after, before = self.keys.searchsorted(keys, "right"), self.keys.searchsorted(keys) - 1
        first, last = 0 * after, 0 * after + len(self) - 1
        if self.bend is None:
            yield (after, last, 1) if sign > 0 else (before, first, -1)
            return
        low, high = self.keys.searchsorted(self.bend.middle)
        if (sign > 0) == self.bend.best:
            yield after, first + low, 1
            yield before, first + high, -1
        else:
            yield np.where(keys <= self.keys[low], before, -1), first, -1
            yield np.where(keys >= self.keys[low], np.maximum(after, high + 1), last + 1), last, 1

    def middle(self, cases: Cases, weights: np.ndarray) -> np.ndarray:
        """The median rung, or for an unordered column the commonest, under each column of
        `weights` (rows, m)."""
        keys = self.keys_of(cases)
        known = ~np.isnan(keys)
        mass = np.zeros((len(self), weights.shape[1]))
        np.add.at(mass, self.keys.searchsorted(keys[known]).clip(max=len(self) - 1), weights[known])
        if self.ordered:
            order = self.ranks.sum(axis=1).argsort() if self.bend else np.arange(len(self))
            return order[(mass[order].cumsum(axis=0) >= mass.sum(axis=0) / 2).argmax(axis=0)]
        return np.asarray(mass.argmax(axis=0))


def make_ladders(coding: Coding, sample: pl.DataFrame, cases: Cases) -> list[Ladder]:
    """A ladder for each column, from a `sample` of plain values and its `cases`. That of a column
    with nothing but blanks has no rungs."""
    ladders, rank_places, places = [], coding.rank_columns, coding.value_columns
    for name, scale in coding.scales.items():
        column, bend = coding.reader.columns[name], scale if isinstance(scale, BentScale) else None
        if column.levels:
            plain = pl.Series(column.levels, dtype=pl.Enum(column.levels))
        else:
            plain = _round_values(cells_of(sample, name).drop_nulls())
        if bend and not column.levels:
            plain = plain.cast(pl.Float64).append(
                pl.Series(bend.middle, dtype=pl.Float64, strict=False)
            )
        if column.blank and not bend:  # It has a place in the order, like any value.
            plain = plain.extend_constant(None, 1)
        ranks = np.empty((len(plain), scale.width), np.int32, order="F")
        values = np.empty((len(plain), len(scale.features)), order="F")
        scale.fill(plain, ranks, values)
        keys, own = _keys(values), _keys(cases.values[:, places[name]])
        if bend:
            keys = plain.to_physical().cast(pl.Float64).to_numpy()
            keys = np.where(np.isinf(keys), bend.along(values), keys)
            own = bend.along(cases.values[:, places[name]])
        (keys, order), own = np.unique(keys, return_index=True), np.sort(own)
        below = own.searchsorted(keys, "left") + own.searchsorted(keys, "right")
        shares = (below / 2 + np.arange(len(keys)) / (len(keys) + 1)) / (1 + np.isfinite(own).sum())
        ladders.append(
            Ladder(
                name,
                column.kind != "same",
                bend,
                name not in coding.reader.formulas.inputs,
                plain[order],
                ranks[order],
                values[order],
                rank_places[name] if len(places) > 1 else slice(None),  # An only column is doubled.
                places[name],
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
    if cells.dtype.is_float() and (infinite := distinct.is_infinite()).any():
        return pl.concat([_round_values(distinct.filter(~infinite)), distinct.filter(infinite)])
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
