"""What a table says about its rows besides their values: ids, known grades, a total, notes."""

import math
from typing import Any

import numpy as np
import polars as pl

from monograde.errors import SpecError
from monograde.tables.cells import BLANK_WORDS, CellError, first_true, without_blanks
from monograde.tables.frames import as_text, find_column, to_polars
from monograde.tables.names import listed, match_key
from monograde.tables.numbers import read_numbers
from monograde.tables.spec import Spec

_TOTAL = (
    r"(?i)^\s*(?:grand )?(?:total[se]?|sum(?:me|ma|a)?|gesamt|totaal|razem|итого|合計|合计)\W*$"
)


def row_ids(frame: Any, spec: Spec) -> pl.Series:
    """Each row's id as text: the spec's id column, or else the row's number from 1."""
    frame = to_polars(frame)
    if spec.id is None:
        return pl.int_range(1, frame.height + 1, eager=True).cast(pl.String).alias("id")
    cells = frame[find_column(frame, spec.id)]
    if cells.dtype.is_float():
        cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    ids = as_text(cells).str.strip_chars().replace("", None)
    remedy = "Give every row an id of its own, or drop `id` from the spec to number the rows."
    if (row := first_true(ids.is_null())) is not None:
        raise CellError.at(ids, row, f"is blank, but holds the row's id. {remedy}")
    if (row := first_true(~ids.is_first_distinct())) is not None:
        earlier = (ids.index_of(ids[row]) or 0) + 1
        raise CellError.at(ids, row, f"repeats the id of data row {earlier}. {remedy}")
    return ids.alias("id")


def known_grades(frame: Any, column: str, spec: Spec) -> tuple[np.ndarray, np.ndarray]:
    """The grades, or ranges "low..high", in `column`, as (low, high); both are -1 for a blank."""
    frame = to_polars(frame)
    text = as_text(frame[find_column(frame, column)]).fill_null("")
    blanks = BLANK_WORDS - set(map(match_key, spec.grades))
    distinct = text.unique(maintain_order=True)
    ranges = np.full((len(distinct), 2), -1, dtype=np.int64)
    for place, cell in enumerate(distinct):
        try:
            if match_key(cell) not in blanks:
                ranges[place] = spec.grade_range(cell)
        except SpecError:
            problem = f"is no grade, nor a range low..high. The grades are {listed(spec.grades)}."
            raise CellError.at(text, text.index_of(cell) or 0, problem) from None
    places = text.cast(pl.Enum(distinct)).to_physical().to_numpy()
    return ranges[places, 0], ranges[places, 1]


def refuse_totals(frame: pl.DataFrame, spec: Spec) -> None:
    """Refuse a last row that is called a total and adds up the others: it is no case."""
    levelled = [find_column(frame, name) for name, column in spec.columns.items() if column.levels]
    texts = [cells for cells in frame if cells.dtype == pl.String and cells.name not in levelled]
    labels = [cells for cells in texts if cells.tail(1).str.contains(_TOTAL).any()]
    if not labels or labels[0].str.contains(_TOTAL).sum() > 1:
        return
    for name, column in spec.columns.items():
        if column.kind in ("up", "down"):
            text = without_blanks(as_text(frame[find_column(frame, name)]))
            found = read_numbers(text)
            for numbers in (found.first.cast(pl.Float64), found.second.cast(pl.Float64)):
                if numbers[-1] and math.isclose(numbers[:-1].sum(), numbers[-1], rel_tol=0.01):
                    problem = "adds up the other rows, and is no case. Remove the row."
                    raise CellError.at(labels[0], frame.height - 1, problem)


def refuse_notes(frame: pl.DataFrame, lines: pl.Series, spec: Spec) -> None:
    """Refuse notes under the table: after an empty row, rows of one cell in a carried column.

    `lines` holds each row's line in its file.
    """
    steps = lines.diff()
    after_gap = (steps > (steps.min() or 1)).arg_true()
    if after_gap.is_empty():
        return
    start, ordered = after_gap[-1], {find_column(frame, name) for name in spec.columns}
    notes = []
    for row in frame[start:].iter_rows(named=True):
        filled = [name for name, cell in row.items() if cell is not None and str(cell).strip()]
        if len(filled) != 1 or filled[0] in ordered:
            return
        notes += filled
    problem = "stands alone under the table, so it is a note and no case. Remove the row."
    raise CellError.at(frame[notes[0]], start, problem)
