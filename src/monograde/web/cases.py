"""Cases and log entries in the shapes that the page draws. Grades go by number."""

from typing import NamedTuple

import numpy as np

from monograde.project import Project
from monograde.project.results import Logged
from monograde.tables import Spec, find_column
from monograde.web import Json
from monograde.web.columns import axes, text


def case(project: Project, id: str) -> Json:
    """A case as it is asked. Nothing here tells its grade, or why it is asked."""
    revision, table, row = project.revision, project.table, project.row(id)
    ordered = axes(project).values()
    taken = {axis.cells.name for axis in ordered}
    if project.spec.id is not None:
        taken.add(find_column(table, project.spec.id))
    carried = ((cells.name, text(cells[row])) for cells in table if cells.name not in taken)
    return {
        "id": project.ids[row],
        "revision": revision,
        "values": [{"text": axis.text(row), "at": axis.position(row)} for axis in ordered],
        "carried": [{"name": name, "text": value} for name, value in carried if value],
    }


def span(spec: Spec, grade: str | None) -> Json:
    """A grade or a range as `low` and `high`; nothing for a skip."""
    if grade is None:
        return {}
    low, high = spec.grade_range(grade)
    return {"low": low, "high": high}


def entry(spec: Spec, logged: Logged) -> Json:
    """Only a standing answer is sure to name grades of the present spec."""
    found: Json = {key: value for key, value in logged.items() if key != "values"}
    return found | (span(spec, logged["grade"]) if logged["state"] == "standing" else {})


class Shown(NamedTuple):
    """A case's ordered columns, as text and as ranks."""

    texts: dict[str, str | None]
    ranks: np.ndarray


def shown(project: Project, row: int) -> Shown:
    texts = {name: axis.text(row) for name, axis in axes(project).items()}
    return Shown(texts, project.learner.cases.ranks[row])


def side_by_side(project: Project, lower: Shown, higher: Shown) -> list[Json]:
    """Two ordered cases, column by column."""
    return [
        {
            "column": name,
            "lower": lower.texts[name],
            "higher": higher.texts[name],
            "differs": bool((lower.ranks[part] != higher.ranks[part]).any()),
        }
        for name, part in project.learner.cases.coding.rank_columns.items()
    ]


def can_undo(project: Project) -> bool:
    """Whether any answer, skip or update is left to take back."""
    before = None
    while entries := project.history(20, before=before):
        for logged in reversed(entries):
            if logged["kind"] not in ("start", "undo") and logged["state"] != "undone":
                return True
        before = entries[0]["entry"]
    return False
