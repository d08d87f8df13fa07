"""What a table says about its rows besides their values: ids and known grades."""

from typing import Any

import numpy as np
import polars as pl

from monograde.errors import SpecError
from monograde.tables.cells import BLANK_WORDS, CellError, first_true
from monograde.tables.frames import as_text, cells_of, to_polars
from monograde.tables.names import listed, match_key
from monograde.tables.spec import Spec


def row_ids(frame: Any, spec: Spec) -> pl.Series:
    """Each row's id as text: the spec's id column, or else the row's number from 1."""
    frame = to_polars(frame)
    if spec.id is None:
        return pl.int_range(1, frame.height + 1, eager=True).cast(pl.String).alias("id")
    cells = cells_of(frame, spec.id)
    if cells.dtype.is_float():
        cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    ids = as_text(cells).str.strip_chars().replace("", None)
    remedy = "Give every row an id of its own, or drop `id` from the spec to number the rows."
    if (row := first_true(ids.is_null())) is not None:
        raise CellError.at(ids, row, "is blank, but holds the row's id.", remedy, "id")
    if (row := first_true(~ids.is_first_distinct())) is not None:
        earlier = (ids.index_of(ids[row]) or 0) + 1
        raise CellError.at(ids, row, f"repeats the id of data row {earlier}.", remedy, "id")
    return ids.alias("id")


def known_grades(frame: Any, column: str, spec: Spec) -> tuple[np.ndarray, np.ndarray]:
    """The grades, or ranges "low..high", in `column`, as (low, high); both are -1 for a blank."""
    frame = to_polars(frame)
    text = as_text(cells_of(frame, column)).fill_null("")
    blanks = BLANK_WORDS - set(map(match_key, spec.grades))
    distinct = text.unique(maintain_order=True)
    ranges = np.full((len(distinct), 2), -1, dtype=np.int64)
    for place, cell in enumerate(distinct):
        try:
            if match_key(cell) not in blanks:
                ranges[place] = spec.grade_range(cell)
        except SpecError:
            problem = f"is no grade, nor a range low..high. The grades are {listed(spec.grades)}."
            raise CellError.at(text, text.index_of(cell) or 0, problem, setting="grades") from None
    places = text.cast(pl.Enum(distinct)).to_physical().to_numpy()
    return ranges[places, 0], ranges[places, 1]
