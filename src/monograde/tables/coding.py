"""A table as two matrices: integer ranks for dominance, and values for models."""

import os
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from monograde.errors import TableError
from monograde.tables.bends import BentScale
from monograde.tables.column import Column
from monograde.tables.frames import escaped, is_frame, to_polars, to_series
from monograde.tables.scales import CodeScale, Feature, LevelScale, MeasuredScale, SameScale, Scale
from monograde.tables.spec import Spec
from monograde.tables.values import Habits, ValueReader

_ROWS_WORTH_THREADS = 50_000

# The plain values of each column, or a float matrix that needs no reading.
_Plain = pl.DataFrame | np.ndarray


@dataclass(frozen=True, eq=False)
class Cases:
    """The rows of a table, ready for `order` and for models. Both matrices are column-major.

    ranks: int32 (n, r). One row is at most another exactly when its ranks are, in every column.
        A new row compares exactly with the original ones; two new values that fall between the
        same two known ones share a rank, unless they are ranked with the table (see `corners`).
    values: float64 (n, f). Larger is higher, and NaN is unknown.
    blank: bool (n,). The rows that a blank makes incomparable to every other row.
    blank_ranks: int32 (those rows, r). The ranks that their cells had before they were set apart.
    plain: the plain values, if the coding `keeps_plain`.
    """

    ranks: np.ndarray
    values: np.ndarray
    blank: np.ndarray
    blank_ranks: np.ndarray
    coding: "Coding"
    plain: pl.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.ranks)

    @cached_property
    def blank_rows(self) -> np.ndarray:
        """The positions of the rows that a blank sets apart."""
        return np.flatnonzero(self.blank)

    def take(self, rows: np.ndarray) -> "Cases":
        """The rows at these positions."""
        blank = self.blank[rows]
        return Cases(
            self.ranks.T.take(rows, axis=1).T,
            self.values.T.take(rows, axis=1).T,
            blank,
            self.blank_ranks[np.searchsorted(self.blank_rows, rows[blank])],
            self.coding,
            None if self.plain is None else self.plain[rows],
        )

    def followed_by(self, other: "Cases") -> "Cases":
        """These rows, and then those of `other`, which has the same coding."""
        plain = [cases.plain for cases in (self, other) if cases.plain is not None]
        return Cases(
            np.concatenate([self.ranks, other.ranks]),
            np.concatenate([self.values, other.values]),
            np.concatenate([self.blank, other.blank]),
            np.concatenate([self.blank_ranks, other.blank_ranks]),
            self.coding,
            pl.concat(plain, how="vertical_relaxed") if plain else None,
        )

    def cell_ranks(self) -> np.ndarray:
        """A copy of `ranks` in which no row is set apart. A blank cell's rank means nothing."""
        ranks = self.ranks.copy(order="F")
        ranks[self.blank_rows] = self.blank_ranks
        return ranks

    def reranked(self, cell_ranks: np.ndarray, coding: "Coding") -> "Cases":
        """The same rows under another coding, which gives their cells these ranks."""
        blank_ranks = cell_ranks[self.blank_rows]
        cell_ranks[self.blank_rows] = self.ranks[self.blank_rows]
        return Cases(cell_ranks, self.values, self.blank, blank_ranks, coding, self.plain)


@dataclass(frozen=True, eq=False)
class Coding:
    """How one table was encoded, so that new rows can be compared with its rows."""

    reader: ValueReader
    scales: Mapping[str, Scale]
    named: bool  # whether the columns have names, and not only places
    keeps_plain: bool = False  # since each part of a hierarchy ranks its inputs anew

    @property
    def features(self) -> tuple[Feature, ...]:
        """What each column of `Cases.values` stands for."""
        return tuple(feature for scale in self.scales.values() for feature in scale.features)

    @property
    def unordered(self) -> np.ndarray:
        """bool (f,): which features are codes of "same" levels."""
        return np.array([feature.unordered for feature in self.features])

    @property
    def rank_columns(self) -> dict[str, slice]:
        """Where in `Cases.ranks` each column lies. Only rows without a blank have ranks there."""
        return dict(zip(self.scales, _slices([s.width for s in self.scales.values()]), strict=True))

    @property
    def value_columns(self) -> dict[str, slice]:
        """Where in `Cases.values` each column lies."""
        widths = [len(scale.features) for scale in self.scales.values()]
        return dict(zip(self.scales, _slices(widths), strict=True))

    @property
    def lines(self) -> list["Line"]:
        """What a picture has an axis for: each feature, or a whole column that bends."""
        lines = []
        for scale, place in zip(self.scales.values(), self.value_columns.values(), strict=True):
            if isinstance(scale, BentScale):
                lines.append(Line(scale.line, place.start, scale))
            else:
                lines += [Line(one, j) for j, one in enumerate(scale.features, place.start)]
        return lines

    def encode(self, X: Any) -> Cases:
        """Encode new rows: a frame with the same columns, or an array with them in order."""
        if isinstance(X, Cases):
            if X.coding.scales is not self.scales:
                raise TableError(
                    "These rows were ranked among the values of another table.",
                    remedy="Give the frame or array itself.",
                )
            return X
        return self.cases(_read(_table(X), self.reader, self.named)[0], new=True)

    def plain(self, frame: Any) -> pl.DataFrame:
        """Like `plain_values`, for new rows: what is ambiguous is read as in the original."""
        return self.reader.plain(frame)

    def cases(self, plain: _Plain, new: bool) -> Cases:
        """Encode plain values: those of `new` rows, or else of the table, which fit the scales."""
        plain = escaped(plain) if isinstance(plain, pl.DataFrame) else plain
        scales = list(self.scales.values())
        rank_places, value_places = [*self.rank_columns.values()], [*self.value_columns.values()]
        rows, width = len(plain), rank_places[-1].stop
        ranks = np.empty((rows, max(width, 2)), dtype=np.int32, order="F")
        values = np.empty((rows, value_places[-1].stop), order="F")

        def fill(j: int) -> None:
            cells: Any = plain[:, j]
            method = scales[j].fill if new else scales[j].fit
            method(cells, ranks[:, rank_places[j]], values[:, value_places[j]])

        _for_each(fill, len(scales), threads=rows >= _ROWS_WORTH_THREADS)
        if width == 1:  # Two columns are needed to set a row apart.
            ranks[:, 1] = ranks[:, 0]
        blank = self._blank_rows(plain)
        blank_ranks = ranks[np.flatnonzero(blank)]
        _set_apart(ranks, blank, new)
        kept = pl.DataFrame(plain, nan_to_null=True) if self.keeps_plain else None
        if kept is not None:
            kept.columns = list(self.scales)
        return Cases(ranks, values, blank, blank_ranks, self, kept)

    def _blank_rows(self, plain: _Plain) -> np.ndarray:
        if isinstance(plain, np.ndarray):
            return np.asarray(np.isnan(plain).any(axis=1))
        blank = np.zeros(len(plain), dtype=bool)
        for cells, column in zip(plain, self.reader.columns.values(), strict=True):
            if not column.blank and cells.has_nulls():
                blank |= cells.is_null().to_numpy()
        return blank


class Line(NamedTuple):
    """One number for each row, which `feature` puts into words."""

    feature: Feature
    start: int  # in `Cases.values`
    bend: BentScale | None = None

    def read(self, values: np.ndarray) -> np.ndarray:
        own = values[:, self.start : self.start + 2]
        return self.bend.along(own) if self.bend else own[:, 0]

    def write(self, values: np.ndarray, numbers: np.ndarray) -> None:
        own = self.bend.values_at(numbers) if self.bend else numbers[:, None]
        values[:, self.start : self.start + own.shape[1]] = own


def encode(X: Any, spec: Spec | None = None) -> Cases:
    """Encode a frame or a 2-D array. With no spec, every column is "up" and NaN is a blank.

    An array's columns are the spec's `sources`, in order.

    >>> encode([[1.5, 10], [0.5, 30]]).ranks.tolist()
    [[4, 2], [2, 4]]
    """
    if isinstance(X, Cases):
        return X
    table = _table(X)
    named = spec is not None or isinstance(table, pl.DataFrame)
    if spec is not None:
        reader = ValueReader(spec.columns, spec.file)
    else:
        names = getattr(table, "columns", None) or [f"x{j}" for j in range(table.shape[1])]
        reader = ValueReader(dict.fromkeys(names, Column("up")))
    if not reader.columns:
        raise TableError("The table has no columns.")
    plain, habits = _read(table, reader, named)
    scales = {
        name: _make_scale(
            name, column, "percent" if name in habits.percent else habits.measures.get(name, "")
        )
        for name, column in reader.columns.items()
    }
    coding = Coding(
        replace(reader, original=habits), scales, named, keeps_plain=bool(spec and spec.parts)
    )
    return coding.cases(plain, new=False)


def encode_values(values: np.ndarray, unordered: np.ndarray) -> Cases:
    """Rank a model's own values, (n, f), of which the `unordered` features are codes."""
    columns = {f"x{j}": Column("up") for j in range(len(unordered))}
    scales = {
        name: CodeScale(name) if coded else _make_scale(name, column)
        for (name, column), coded in zip(columns.items(), unordered, strict=True)
    }
    return Coding(ValueReader(columns), scales, named=False).cases(values, new=False)


def _make_scale(name: str, column: Column, measure: str = "number") -> Scale:
    if column.kind == "same":
        return SameScale(name, column)
    if column.middle:
        return BentScale(name, column, measure)
    if column.chains:
        return LevelScale(name, column)
    sign = -1 if column.kind == "down" else 1
    return MeasuredScale(column, Feature(name, measure=measure, sign=sign))


def _table(X: Any) -> pl.DataFrame | np.ndarray:
    if is_frame(X):
        return to_polars(X)
    try:
        array = np.asarray(X)
    except ValueError:
        raise TableError("The rows differ in length. Give each a value for every column.") from None
    if array.ndim != 2:
        raise TableError(
            f"Expected a frame or a 2-D array with a row for each case, not shape {array.shape}. "
            "Write one row as [[1, 2]], and one column as [[1], [2]]."
        )
    if isinstance(X, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(X), np.array(None), array)
    return array


def _read(
    table: pl.DataFrame | np.ndarray, reader: ValueReader, named: bool
) -> tuple[_Plain, Habits]:
    names = list(reader.formulas.sources)
    if isinstance(table, pl.DataFrame) and named:
        return reader.read(table)
    if table.shape[1] != len(names):
        raise TableError(f"Expected {len(names)} columns, but the rows have {table.shape[1]}.")
    if isinstance(table, np.ndarray) and _needs_no_reading(table, reader, named):
        return table, Habits(measures=dict.fromkeys(names, "number"))
    return reader.read(pl.DataFrame([to_series(name, table[:, j]) for j, name in enumerate(names)]))


def _needs_no_reading(array: np.ndarray, reader: ValueReader, named: bool) -> bool:
    """Whether the array is plain numbers already, which a float holds exactly."""
    if any(column not in (Column("up"), Column("down")) for column in set(reader.columns.values())):
        return False
    if reader.original and set(reader.original.measures.values()) - {"number"}:
        return False
    if named and array.dtype == np.float32:  # It must agree with a frame's, read by its digits.
        return False
    if array.dtype.kind in "iu":
        return array.size == 0 or (array.min() > -(2**53) and array.max() < 2**53)
    return array.dtype.kind in "bf" and not np.isinf(array).any()


def _set_apart(ranks: np.ndarray, blank: np.ndarray, new: bool) -> None:
    """Make each blank row incomparable: above all others in one column, below all in the next.

    The further up, the further down, so these rows do not compare with one another either.
    Original rows take the even steps and new rows the odd ones.
    """
    rows = np.flatnonzero(blank)
    if len(rows):
        steps = 2**29 + 2 * np.arange(len(rows)) + new
        ranks[rows] = 0
        ranks[rows, 0], ranks[rows, 1] = steps, -steps


def _slices(widths: list[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(widths, initial=0))]


def _for_each(work: Callable[[int], None], count: int, threads: bool) -> None:
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        list((pool.map if threads else map)(work, range(count)))
