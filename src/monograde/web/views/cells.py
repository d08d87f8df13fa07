"""One part's whole table, with every cell's grade."""

import numpy as np

from monograde.learning import SOURCES
from monograde.learning.hierarchy.hierarchy import SMALL_GRID
from monograde.project import Casebook
from monograde.project.log.descriptions import each_logged
from monograde.web.views import Json
from monograde.web.views.columns import Axis, axes


def part_table(book: Casebook, part: str) -> Json:
    """The cells from the lowest case to the highest; none if there are too many to read."""
    book = book.of_part(part)
    edition, grades = book.edition, book.spec.grades
    if len(edition.table) > SMALL_GRID:
        return {"total": len(edition.table), "cells": []}
    inputs, grading = list(axes(edition).values()), book.learner.grading()
    rows = np.lexsort([_rising(axis) for axis in reversed(inputs)]).tolist()
    cells = [
        {
            "id": edition.ids[row],
            "values": [axis.text(row) for axis in inputs],
            "grade": grades[grading.grade[row]],
            "source": SOURCES[grading.source[row]],
            "clash": bool(grading.clash[row]),
            "answers": [
                {"entry": answer["entry"], "by": answer["by"], "grade": answer["grade"]}
                for answer in each_logged(book, book.answers_on(row).values())
            ],
        }
        for row in rows
    ]
    return {"total": len(cells), "cells": cells}


def _rising(axis: Axis) -> np.ndarray:
    heights = axis.heights(axis.plain) * (-1 if axis.column.kind == "down" else 1)
    return np.nan_to_num(heights, nan=-np.inf if axis.column.blank == "lowest" else np.inf)
