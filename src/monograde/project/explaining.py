"""Why a case has its grade."""

import numpy as np
import polars as pl

from monograde.learning import SOURCES, Grading
from monograde.project.cache import Cache
from monograde.project.describing import logged, side_by_side
from monograde.project.edition import for_json
from monograde.project.results import (
    Bound,
    Explanation,
    Logged,
    Values,
)


def explain_row(cache: Cache, row: int) -> Explanation:
    edition = cache.edition
    explanation = _explain(cache, cache.learner().grading(), row, edition.values(row))
    explanation["id"] = edition.ids[row]
    explanation["answers"] = _answers_on(cache, row)
    return explanation


def explain_new(cache: Cache, case: pl.DataFrame) -> Explanation:
    values = for_json(cache.edition.cases.coding.plain(case).row(0, named=True))
    return _explain(cache, cache.learner().grading(case), 0, values)


def _explain(cache: Cache, grading: Grading, at: int, values: Values) -> Explanation:
    edition = cache.edition
    grades = edition.spec.grades
    own = {name: values[name] for name in edition.spec.columns}

    def bound(rows: np.ndarray, bounds: np.ndarray, *, below: bool) -> Bound | None:
        row = int(rows[at])
        if row < 0:
            return None
        (other,) = edition.ordered_values([row])
        return Bound(
            id=edition.ids[row],
            grade=grades[bounds[at]],
            answers=_answers_on(cache, row),
            columns=side_by_side(other, own) if below else side_by_side(own, other),
        )

    return Explanation(
        id=None,
        values=values,
        grade=grades[grading.grade[at]],
        source=SOURCES[grading.source[at]],
        predicted=grades[grading.predicted[at]],
        lowest=grades[grading.lowest[at]],
        highest=grades[grading.highest[at]],
        confidence=round(float(grading.confidence[at]), 3),
        clash=bool(grading.clash[at]),
        answers=[],
        floor=bound(grading.floor, grading.lowest, below=True),
        ceiling=bound(grading.ceiling, grading.highest, below=False),
    )


def _answers_on(cache: Cache, row: int) -> list[Logged]:
    return [logged(cache, entry) for entry in cache.log.answers_on(row).values()]
