"""A case's grade and bounds, with the nearest answered cases below and above it."""

import numpy as np
import polars as pl

from monograde.project import Project
from monograde.project.results import Explanation
from monograde.web import Json
from monograde.web.cases import Shown, entry, shown, side_by_side


def explain_row(project: Project, id: str) -> Json:
    row = project.row(id)
    return _explain(project, project.explain(id), shown(project, row), row)


def explain_new(project: Project, values: dict[str, str | None]) -> Json:
    """The same for a case outside the table, with its chance of each grade."""
    why, learner = project.grade_case(values), project.learner
    case = learner.cases.coding.encode(pl.DataFrame([values]))
    own = Shown({name: values.get(name) for name in project.spec.columns}, case.ranks[0])
    found, chances = _explain(project, why, own), learner.predict_proba(case)[0].tolist()
    return found | {"chances": chances, "confidence": chances[found["grade"]]}  # rounded alike


def _explain(project: Project, why: Explanation, own: Shown, row: int | None = None) -> Json:
    spec = project.spec
    return {
        "grade": spec.grade_index(why["grade"]),
        "lowest": spec.grade_index(why["lowest"]),
        "highest": spec.grade_index(why["highest"]),
        "source": why["source"],
        "confidence": why["confidence"],
        "clash": why["clash"],
        "answers": [entry(spec, answer) for answer in why["answers"]],
        "below": _nearest(project, own, row, side=1),
        "above": _nearest(project, own, row, side=-1),
    }


def _nearest(project: Project, own: Shown, row: int | None, side: int) -> Json | None:
    """Of the answered cases below (`side` 1) or above (-1), the closest with the tightest bound.

    An answer in a clash bounds nothing, so it is passed over.
    """
    learner = project.learner
    sound = zip(learner.answers, learner.in_clash, strict=True)
    answers = [answer for answer, in_clash in sound if not in_clash and answer.row != row]
    gaps = side * (own.ranks - learner.cases.ranks[[answer.row for answer in answers]])
    beside = np.flatnonzero((gaps >= 0).all(axis=1))
    if len(beside) == 0:
        return None
    distance = (gaps[beside] / gaps[beside].max(axis=0).clip(1)).sum(axis=1)
    slack = [-answers[index].low if side == 1 else answers[index].high for index in beside]
    answer = answers[beside[np.lexsort((distance, slack))[0]]]
    return {
        "id": project.ids[answer.row],
        "low": answer.low,
        "high": answer.high,
        "columns": side_by_side(project, *(shown(project, answer.row), own)[::side]),
    }
