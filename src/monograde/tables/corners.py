"""Corners: cases that have values in some columns, and lie beyond every row in the others.

"At least high if income is 60 or more" is the answer "high" to the corner that has an income of 60
and is lowest in all else. So stated rules and reasons need nothing but dominance.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from monograde.tables.bends import BentScale
from monograde.tables.coding import Cases, Coding
from monograde.tables.frames import cells_of
from monograde.tables.measures import measure_of
from monograde.tables.scales import MeasuredScale, SameScale
from monograde.tables.values import Habits, read_levels

OPEN = 2**29 + 2**28  # beyond every rank, yet the gap between two of them fits 32 bits


def as_corners(cases: Cases, named: Sequence[Sequence[str]], raising: np.ndarray) -> Cases:
    """Each case, kept in its `named` columns alone.

    In the others it becomes the lowest, where `raising`, or else the highest: `values` are infinite
    there. A corner that keeps a blank is set apart, and bounds only the rows with that blank.
    """
    names = list(cases.coding.scales)
    kept = np.array([[name in own for name in names] for own in named], bool)
    kept = kept.reshape(len(cases), len(names))
    unknown, side = unknown_cells(cases), np.where(raising, -1, 1)[:, None]
    of_rank, of_value = _owners(cases.coding)
    ranks = np.where((kept & ~unknown)[:, of_rank], cases.cell_ranks(), side * OPEN).astype(
        np.int32
    )
    values = np.where(kept[:, of_value], cases.values, side * np.inf)
    blank = (kept & unknown).any(axis=1)
    apart = np.where(blank[:, None], cases.ranks, ranks)
    return Cases(apart, values, blank, ranks[blank], cases.coding)


def rank_together(table: Cases, points: Sequence[Mapping[str, Any]]) -> tuple[Cases, Cases]:
    """The table and some further points, ranked among the values of both.

    A point gives plain values for some of the columns, and is blank in the rest.
    """
    coding = table.coding
    plain = plain_frame(coding, points)
    ranks, scales = table.cell_ranks(), dict(coding.scales)
    habits = coding.reader.original or Habits()
    measures = dict(habits.measures)  # the points show what a column of blanks holds
    for name, place in coding.rank_columns.items():
        if isinstance(scale := scales[name], MeasuredScale | BentScale) and plain[name].count():
            scales[name] = scale.including(cells_of(plain, name), _own_ranks(ranks, place, coding))
            measures.setdefault(name, measure_of(plain[name].dtype) or "number")
        elif isinstance(scale, SameScale):
            scales[name] = scale.including(cells_of(plain, name))
    if any(scales[name] is not coding.scales[name] for name in scales):
        reader = replace(coding.reader, original=replace(habits, measures=measures))
        table = table.reranked(ranks, replace(coding, reader=reader, scales=scales))
    further = table.coding.cases(plain, new=True)
    # Points with a blank go on from the table's own, so that no new row is ever taken for one.
    further.ranks[further.blank_rows, :2] += np.array([1, -1]) * (2 * len(table.blank_rows) - 1)
    return table, further


def plain_frame(coding: Coding, points: Sequence[Mapping[str, Any]]) -> pl.DataFrame:
    """Plain values by column, as the frame that the coding's reader would give."""
    return pl.DataFrame(
        [_column(coding, name, [point.get(name) for point in points]) for name in coding.scales]
    )


def standalone(points: Cases) -> Cases:
    """The points under a coding that knows their values alone, and so is as small as they are.

    New rows compare with them exactly as they did under the table's.
    """
    coding, ranks = points.coding, points.cell_ranks()
    scales = dict(coding.scales)
    for name, place in coding.rank_columns.items():
        if isinstance(scale := scales[name], MeasuredScale | BentScale):
            scales[name] = scale.reduced(_own_ranks(ranks, place, coding))
    return points.reranked(ranks, replace(coding, scales=scales))


def blank_aware_ranks(cases: Cases) -> np.ndarray:
    """(n, 2r + 2) ranks under which a row with a blank compares with corners, and with no case.

    Each cell comes twice, a blank one as the lowest and as the highest: it then passes only a
    corner that is open or blank there. The last two columns set the row apart.
    """
    ranks = cases.cell_ranks()
    unknown = unknown_cells(cases)[:, _owners(cases.coding)[0]]
    side = np.sign(np.where(np.abs(ranks) == OPEN, ranks, 0).sum(axis=1, keepdims=True))
    apart = np.where(cases.blank[:, None] & (side == 0), cases.ranks[:, :2], side * OPEN)
    views = [np.where(unknown, end, ranks) for end in (1 - OPEN, OPEN - 1)]
    return np.hstack([*views, apart]).astype(np.int32)


def _column(coding: Coding, name: str, values: list[Any]) -> pl.Series:
    column = coding.reader.columns[name]
    if column.measured:
        cells = pl.Series(name, values, strict=False)
        return cells.cast(pl.Float64) if cells.dtype == pl.Null else cells
    if column.kind == "same":
        return pl.Series(name, values, pl.String)
    return read_levels(pl.Series(name, values, pl.String), column).alias(name)


def _own_ranks(ranks: np.ndarray, place: slice, coding: Coding) -> np.ndarray:
    """A view of one measured column's ranks. A table's only column comes twice."""
    return ranks if len(coding.scales) == 1 else ranks[:, place]


def _owners(coding: Coding) -> tuple[np.ndarray, np.ndarray]:
    """The spec's column behind each column of `ranks`, and behind each of `values`."""
    scales, columns = coding.scales.values(), np.arange(len(coding.scales))
    of_rank = columns.repeat([scale.width for scale in scales])
    of_value = columns.repeat([len(scale.features) for scale in scales])
    return np.resize(of_rank, max(len(of_rank), 2)), of_value


def unknown_cells(cases: Cases) -> np.ndarray:
    """(n, the spec's columns): which cells are blanks that the spec puts nowhere."""
    coding, rows = cases.coding, cases.blank_rows
    features = [place.start for place in coding.value_columns.values()]
    ranks = cases.blank_ranks[:, [place.start for place in coding.rank_columns.values()]]
    unseen = coding.unordered[features] & (ranks >= 0) & (ranks < OPEN)
    unknown = np.zeros((len(cases), len(features)), bool)
    unknown[rows] = np.isnan(cases.values[np.ix_(rows, features)]) & ~unseen
    return unknown
