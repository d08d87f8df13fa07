"""A table of every combination of the spec's levels."""

import math

import numpy as np
import polars as pl

from monograde.errors import SpecError
from monograde.tables.limits import MAX_GRID_ROWS, check_limit, check_size
from monograde.tables.names import listed, match_key
from monograde.tables.spec import Spec


def make_grid(spec: Spec) -> pl.DataFrame:
    """One row for each combination, the last column changing fastest. An id column counts them."""
    if unlisted := [name for name, column in spec.columns.items() if not column.levels]:
        raise SpecError(
            f"A grid needs the levels of every column, and none are given for {listed(unlisted)}.",
            remedy='List them, like [1, 2, 3] or { order = "same", levels = ["north", "south"] }.',
            setting="spec",
        )
    rows = math.prod(len(column.levels) for column in spec.columns.values())
    check_limit(rows, MAX_GRID_ROWS, "rows in the grid", "Use fewer columns or fewer levels.")
    check_size(rows, len(spec.columns), "the grid")
    numbers, run = np.arange(rows), rows
    grid = {}
    if spec.id is not None and match_key(spec.id) not in map(match_key, spec.columns):
        grid[spec.id] = pl.Series(numbers + 1).cast(pl.String)
    for name, column in spec.columns.items():
        run //= len(column.levels)
        grid[name] = pl.Series(column.levels).gather(numbers // run % len(column.levels))
    return pl.DataFrame(grid)
