"""One page of the graded table, sorted and filtered."""

from typing import Annotated, Literal

import numpy as np
import polars as pl
from pydantic import BaseModel, Field

from monograde.learning import SOURCES, Grading
from monograde.project import Project
from monograde.tables import find_column
from monograde.web import Json
from monograde.web.columns import axes, text

PAGE_SIZE = 25


class RowQuery(BaseModel):
    page: Annotated[int, Field(ge=0)] = 0
    sort: str | None = None  # "id", "grade", "source", "confidence" or "column:NAME"
    descending: bool = False
    search: str = ""
    grade: int | None = None
    source: Literal["answered", "implied", "estimated", "clash"] | None = None


def page_of_rows(project: Project, query: RowQuery) -> Json:
    grading, ids, table = project.learner.grading(), project.ids, project.table
    rows = np.flatnonzero(_matches(project, grading, query))
    if query.sort is not None:
        keyed = pl.DataFrame(
            {"key": _sort_key(project, grading, query.sort).gather(rows), "row": rows}
        )
        keyed = keyed.sort("key", descending=query.descending, nulls_last=True, maintain_order=True)
        rows = keyed["row"].to_numpy()
    page = min(query.page, max(len(rows) - 1, 0) // PAGE_SIZE)
    id_column = project.spec.id and find_column(table, project.spec.id)
    columns = [cells for cells in table if cells.name != id_column]
    return {
        "page": page,
        "page_size": PAGE_SIZE,
        "total": len(rows),
        "columns": [cells.name for cells in columns],
        "rows": [
            {
                "id": ids[row],
                "grade": int(grading.grade[row]),
                "source": SOURCES[grading.source[row]],
                "confidence": float(grading.confidence[row]),
                "clash": bool(grading.clash[row]),
                "cells": [text(cells[row]) for cells in columns],
            }
            for row in rows[page * PAGE_SIZE :][:PAGE_SIZE].tolist()
        ],
    }


def _matches(project: Project, grading: Grading, query: RowQuery) -> np.ndarray:
    matches = np.ones(len(grading.grade), dtype=bool)
    if query.grade is not None:
        matches &= grading.grade == query.grade
    if query.source == "clash":
        matches &= grading.clash
    elif query.source is not None:
        matches &= grading.source == SOURCES.index(query.source)
    if wanted := query.search.strip().lower():
        found = np.zeros_like(matches)
        for cells in filter(_is_simple, [project.ids, *project.table]):
            lowered = cells.cast(pl.String).str.to_lowercase()
            found |= lowered.str.contains(wanted, literal=True).fill_null(False).to_numpy()
        matches &= found
    return matches


def _is_simple(cells: pl.Series) -> bool:
    """Whether the column can be turned into text."""
    return not cells.dtype.is_nested() and cells.dtype not in (pl.Binary, pl.Object, pl.Duration)


def _sort_key(project: Project, grading: Grading, sort: str) -> pl.Series:
    """Ordered columns sort by their order, and text that is all numbers sorts as numbers."""
    if sort in ("grade", "source", "confidence"):
        return pl.Series(getattr(grading, sort))
    cells = project.ids
    if sort != "id":
        cells = project.table[find_column(project.table, sort.removeprefix("column:"))]
        for axis in axes(project).values():
            if axis.cells.name == cells.name:
                return pl.Series(axis.places(), nan_to_null=True)
    if cells.dtype != pl.String:
        return cells
    numbers = cells.str.strip_chars().cast(pl.Float64, strict=False)
    return numbers if numbers.null_count() == cells.null_count() else cells.str.to_lowercase()
