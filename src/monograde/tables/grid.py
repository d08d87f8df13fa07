"""Tables of every combination of some levels: a spec's grid, and a part's own table."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from monograde.errors import SpecError
from monograde.tables.column import Column
from monograde.tables.frames import cells_of
from monograde.tables.limits import MAX_GRID_ROWS, check_limit, check_size
from monograde.tables.names import listed, match_key
from monograde.tables.spec import MOST_CELLS, Spec

STAND_INS = 2_000  # rows of the sample of a hierarchy's grid


def make_grid(spec: Spec) -> pl.DataFrame:
    """One row for each combination, the last column changing fastest. An id column counts them.

    A hierarchy's grid may be far too large, so a random sample of it stands in.
    """
    if unlisted := [name for name, column in spec.sources.items() if not column.levels]:
        raise SpecError(
            f"A grid needs the levels of every column, and none are given for {listed(unlisted)}.",
            remedy='List them, like [1, 2, 3] or { order = "same", levels = ["north", "south"] }.',
            setting="spec",
        )
    sizes = [len(column.levels) for column in spec.sources.values()]
    if not spec.parts:
        rows = math.prod(sizes)
        check_limit(rows, MAX_GRID_ROWS, "rows in the grid", "Use fewer columns or fewer levels.")
        check_size(rows, len(spec.sources), "the grid")
    codes, grid = _codes(sizes, STAND_INS if spec.parts else MAX_GRID_ROWS), {}
    if spec.id is not None and match_key(spec.id) not in map(match_key, spec.sources):
        grid[spec.id] = pl.Series(np.arange(codes.shape[1]) + 1).cast(pl.String)
    for (name, column), own in zip(spec.sources.items(), codes, strict=True):
        grid[name] = pl.Series(column.levels).gather(own)
    return pl.DataFrame(grid)


def part_table(spec: Spec, name: str, plain: pl.DataFrame) -> pl.DataFrame:
    """The cases that a part can be asked about, given the `plain` values of the user's table.

    They are every combination of its inputs. Where that is too many, or a column has no levels,
    the columns take only the values that occur together in some row.
    """
    return table_of_rows(spec, name, plain, source_rows(spec, name, plain))


def table_of_rows(
    spec: Spec, name: str, plain: pl.DataFrame, rows: np.ndarray | None
) -> pl.DataFrame:
    """The same, for a caller that has the part's `source_rows` already."""
    columns = _columns(spec, name)
    if rows is not None:
        return crossed(spec, name, {column: cells_of(plain, column)[rows] for column in columns})
    levels = {n: [None] * bool(c.blank) + list(c.levels) for n, c in columns.items()}
    cells = zip(levels.items(), _codes(list(map(len, levels.values())), MOST_CELLS), strict=True)
    return crossed(spec, name, {n: pl.Series(own, dtype=pl.String)[at] for (n, own), at in cells})


def source_rows(spec: Spec, name: str, plain: pl.DataFrame) -> np.ndarray | None:
    """The rows whose values a part's table takes; None if it has every combination of levels."""
    if spec.lists_cells(name):
        return None
    columns, each = _columns(spec, name), math.prod(grade_counts(spec, name))
    rows = distinct_cases([cells_of(plain, column) for column in columns])[0]
    if each > 1 and len(rows) * each > MOST_CELLS:
        # Stored answers name their cell by its position, so no library's random draw may set it.
        count = min(max(MOST_CELLS // each, 20), len(rows))
        rows = rows[np.arange(count) * len(rows) // count]
    return rows


def _columns(spec: Spec, name: str) -> dict[str, Column]:
    return {n: spec.columns[n] for n in spec.parts[name].inputs if n in spec.columns}


def grade_counts(spec: Spec, name: str) -> list[int]:
    """Of the parts that this part takes."""
    return [len(spec.parts[one].grades) for one in spec.parts[name].inputs if one in spec.parts]


def crossed(spec: Spec, name: str, columns: Mapping[str, pl.Series]) -> pl.DataFrame:
    """A part's inputs: each row of `columns`, with every combination of its parts' grades."""
    rows = len(next(iter(columns.values()))) if columns else 1
    row, *grades = _codes([rows, *grade_counts(spec, name)], math.inf)
    found, codes = {}, iter(grades)
    for one in spec.parts[name].inputs:
        if one in columns:
            cells = columns[one].gather(row)
        else:
            cells = pl.Series(spec.parts[one].grades).gather(next(codes))
        found[one] = cells.cast(pl.String) if cells.dtype == pl.Enum else cells
    return pl.DataFrame(found)


def distinct_cases(columns: Sequence[pl.Series]) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each distinct case in these columns, and which of them each row is."""
    key, size = np.zeros(len(columns[0]), np.int64), 1
    for cells in columns:
        codes = (
            cells.to_physical().cast(pl.Int64) + 1
            if cells.dtype == pl.Enum
            else cells.rank("dense")
        )
        codes = codes.fill_null(0).cast(pl.Int64)
        count = int(np.max(codes.to_numpy(), initial=0)) + 1
        key, size = key * count + codes.to_numpy(), size * count
        if size > len(key):
            key = np.unique(key, return_inverse=True)[1]
            size = int(key.max(initial=0)) + 1
    row = np.full(size, -1)
    row[key[::-1]] = np.arange(len(key))[::-1]
    return row[row >= 0], (np.cumsum(row >= 0) - 1)[key]


def _codes(sizes: Sequence[int], most: float) -> np.ndarray:
    """(columns, rows): every combination, the last changing fastest; or `most` random ones."""
    if math.prod(sizes) <= most:
        rows, runs = np.arange(math.prod(sizes)), np.cumprod([1, *sizes[:0:-1]])[::-1]
        return np.array([rows // run % size for run, size in zip(runs, sizes, strict=False)])
    return np.unique(
        np.random.default_rng(0).integers(sizes, size=(int(most), len(sizes))), axis=0
    ).T
