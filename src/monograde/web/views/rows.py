"""One page of the graded table, sorted and filtered."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from monograde.figures import rounded
from monograde.learning import SOURCES, Grading, Learner
from monograde.learning.evidence.grades import number_rows
from monograde.project import Casebook
from monograde.project.editions.edition import Edition
from monograde.tables import Look, cells_of, escaped
from monograde.tables.cells import without_blanks
from monograde.tables.dates import read_dates, read_durations
from monograde.tables.numbers import read_numbers
from monograde.web.views import Json
from monograde.web.views.columns import axes, id_heading, shown_text

PAGE_SIZE = 25
TELLING_CELLS = 200  # of a column of text, which tell whether it holds numbers, dates or times
MOST_SPELT = 5_000  # distinct values of a column that a search spells out as they are shown


@dataclass(frozen=True)
class RowQuery:
    page: int = 0
    sort: str | None = None  # "id", "grade", "source", "confidence" or "column:NAME"
    descending: bool = False
    search: str = ""
    grade: str | None = None
    source: Literal["answered", "implied", "estimated", "clash"] | None = None
    top: int | None = None  # keep to so many of the highest ranked rows, in that order


def page_of_rows(book: Casebook, query: RowQuery) -> Json:
    """The page that `query` asks for, or the last one. Blanks sort last in both directions."""
    edition, learner = book.edition, book.learner
    every = cache(learner.grading)  # only a filter or an order by grade needs all rows graded
    rows = np.flatnonzero(_matches(edition, learner, every, query))
    if query.top is not None:
        rows = rows[np.argsort(learner.ranking().rank[rows])][: query.top]
    elif query.sort is not None:
        keys = _sort_key(edition, every, query.sort).gather(rows)
        keyed = pl.DataFrame({"key": keys, "row": rows})
        keyed = keyed.sort("key", descending=query.descending, nulls_last=True, maintain_order=True)
        rows = keyed["row"].to_numpy()
    page = min(max(query.page, 0), max(len(rows) - 1, 0) // PAGE_SIZE)
    columns = [cells for cells in edition.table if cells.name != id_heading(edition)]
    look, shown = edition.look, rows[page * PAGE_SIZE :][:PAGE_SIZE].tolist()
    grading, numbers = learner.grading_of(shown or [0]), []
    if book.spec.number and shown:
        found = number_rows(learner.state, np.array(shown), grading.predicted)
        numbers = list(map(_number_text, *found))
    return {
        "page": page,
        "page_size": PAGE_SIZE,
        "total": len(rows),  # that match
        "columns": [cells.name for cells in columns],
        "rows": [
            {
                "id": edition.ids[row],
                "grade": edition.spec.grades[grading.grade[at]],
                "number": numbers[at] if numbers else None,
                "source": SOURCES[grading.source[at]],
                "confidence": float(grading.confidence[at]),
                "clash": bool(grading.clash[at]),
                "cells": [shown_text(look, cells.name, cells[row]) for cells in columns],
            }
            for at, row in enumerate(shown)
        ],
    }


def _number_text(number: float, low: float, high: float) -> str | None:
    """A row's own number, or its estimate with the interval. None until some case has one."""
    if low == high:
        return f"{number:.12g}"
    return "{} ({} to {})".format(*rounded(number, low, high)) if high - low < np.inf else None


def _matches(
    edition: Edition, learner: Learner, grading: Callable[[], Grading], query: RowQuery
) -> np.ndarray:
    matches = np.ones(len(edition.table), dtype=bool)
    if query.grade is not None:
        matches &= grading().grade == edition.spec.grade_index(query.grade)
    if query.source == "clash":
        matches &= grading().clash
    elif query.source is not None:
        matches &= learner.sources() == SOURCES.index(query.source)
    if wanted := query.search.strip().lower():
        named = np.array([wanted in name.lower() for name in edition.spec.grades])
        found = named[grading().grade] if named.any() else np.zeros_like(matches)
        for cells in [edition.ids.alias(""), *escaped(edition.table)]:
            if not cells.dtype.is_nested() and cells.dtype not in (pl.Binary, pl.Object):
                found |= _holds(edition, cells, wanted).fill_null(False).to_numpy()
        matches &= found
    return matches


_SPELT: WeakKeyDictionary[Edition, dict[str, tuple[pl.Series, pl.Series] | None]]
_SPELT = WeakKeyDictionary()


def _holds(edition: Edition, cells: pl.Series, wanted: str) -> pl.Series:
    """Which cells hold the text, as they are shown or as a program would write them."""
    if cells.dtype == pl.String:
        thousands = f"[{'.' if edition.look.decimal == ',' else ','}'’\\s]?"
        pieces = map(pl.escape_regex, re.split(r"(?<=\d)(?=\d)", wanted))
        return cells.str.contains(f"(?i){thousands.join(pieces)}")
    look, spelt = edition.look, _SPELT.setdefault(edition, {})
    if cells.name not in spelt:
        values = cells.unique()
        few = len(values) <= MOST_SPELT or cells.dtype == pl.Duration
        texts = pl.Series([_both(look, cells.name, v) for v in values]) if few else None
        spelt[cells.name] = None if texts is None else (values, texts)
    found = pl.repeat(False, len(cells), eager=True)
    if shown := spelt[cells.name]:
        found = cells.is_in(shown[0].filter(shown[1].str.contains(wanted, literal=True)).implode())
    if cells.dtype == pl.Duration:
        return found
    if cells.dtype.is_numeric():
        if any(map(str.isalpha, wanted)) or not any(map(str.isdigit, wanted)):
            return found
        number = read_numbers(pl.Series([wanted]))
        value = (number.second if look.decimal == "," else number.first)[0]
        if not shown and value is not None:
            found = cells == value
    return found | cells.cast(pl.String).str.contains(wanted, literal=True)


def _both(look: Look, column: str, value: object) -> str:
    """A value in full, and as its cell shows it."""
    return f"{look.text(column, value)}\n{look.text(column, look.rounded(column, value))}".lower()


def _sort_key(edition: Edition, grading: Callable[[], Grading], sort: str) -> pl.Series:
    """Ordered columns sort by their order, and others by the values that they hold."""
    if sort in ("grade", "source", "confidence"):
        return pl.Series(getattr(grading(), sort))
    cells = edition.ids
    if sort != "id":
        cells = cells_of(edition.table, sort.removeprefix("column:"))
        for axis in axes(edition).values():
            if axis.heading.strip() == cells.name.strip() and axis.column.kind != "same":
                return pl.Series(axis.heights(axis.plain), nan_to_null=True)
    if cells.dtype.is_float():
        return cells.fill_nan(None)
    return _by_value(edition, cells) if cells.dtype == pl.String else cells


def _by_value(edition: Edition, cells: pl.Series) -> pl.Series:
    """Text that is mostly numbers, dates or times as those, with null for the rest; else words."""
    text, look = without_blanks(cells), edition.look
    sample = text.drop_nulls().head(TELLING_CELLS)
    usual = {look.decimal, "month" if look.format(cells.name).startswith("m") else "day"}
    for read, second in ((read_numbers, ","), (read_dates, "month"), (read_durations, "")):
        if 2 * read(sample).first.count() > len(sample):
            found = read(text)
            return found.second if second in (found.shown or usual) else found.first
    return text.str.to_lowercase()
