"""Cases, log entries and explanations in the shapes that the page draws. Grades go by number."""

from collections.abc import Mapping
from typing import Any

from monograde.project import Project
from monograde.project.results import Bound, Difference, Explanation, Logged
from monograde.tables import Spec, find_column
from monograde.web.columns import axes, text

Json = dict[str, Any]


def case(project: Project, id: str) -> Json:
    """A case as it is asked. Nothing here tells its grade, or why it is asked."""
    revision, table, row = project.revision, project.table, project.row(id)
    ordered = axes(project).values()
    shown = {axis.cells.name for axis in ordered}
    if project.spec.id is not None:
        shown.add(find_column(table, project.spec.id))
    carried = ((cells.name, text(cells[row])) for cells in table if cells.name not in shown)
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


def texts(project: Project, id: str | None) -> dict[str, str | None]:
    row = project.row(id or "")
    return {name: axis.text(row) for name, axis in axes(project).items()}


def side_by_side(
    columns: list[Difference], lower: Mapping[str, str | None], higher: Mapping[str, str | None]
) -> list[Json]:
    return [
        {
            "column": pair["column"],
            "lower": lower[pair["column"]],
            "higher": higher[pair["column"]],
            "differs": pair["lower"] != pair["higher"],
        }
        for pair in columns
    ]


def explanation(project: Project, why: Explanation, own: Mapping[str, str | None]) -> Json:
    """`own` holds the explained case's values as text."""
    spec = project.spec

    def bound(other: Bound | None, *, below: bool) -> Json | None:
        if other is None or other["id"] == why["id"]:
            return None
        theirs = texts(project, other["id"])
        columns = side_by_side(other["columns"], *((theirs, own) if below else (own, theirs)))
        return {"id": other["id"], "grade": spec.grade_index(other["grade"]), "columns": columns}

    return {
        "grade": spec.grade_index(why["grade"]),
        "lowest": spec.grade_index(why["lowest"]),
        "highest": spec.grade_index(why["highest"]),
        "source": why["source"],
        "confidence": why["confidence"],
        "clash": why["clash"],
        "answers": [entry(spec, answer) for answer in why["answers"]],
        "floor": bound(why["floor"], below=True),
        "ceiling": bound(why["ceiling"], below=False),
    }


def can_undo(project: Project) -> bool:
    """Whether any answer, skip or update is left to take back."""
    before = None
    while entries := project.history(20, before=before):
        for logged in reversed(entries):
            if logged["kind"] not in ("start", "undo") and logged["state"] != "undone":
                return True
        before = entries[0]["entry"]
    return False
