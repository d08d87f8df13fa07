"""Resolve: clashes, likely slips, the history, and turning a column round."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Body, Query

from monograde.errors import ProjectError
from monograde.project.results import Clash, Logged
from monograde.tables import Column
from monograde.web import cases
from monograde.web.cases import Json
from monograde.web.routes import Named

router = APIRouter()

CLASHES_SHOWN = 10
SLIPS_SHOWN = 5
HISTORY_PAGE = 10


@router.get("/clashes")
def clashes(access: Named) -> Json:
    with access.viewing() as project:
        spec, ids = project.spec, project.ids
        likely = {(ids[int(answer.row)], answer.by) for answer in project.learner.reconsider()}

        def side(answer: Logged) -> Json:
            return cases.entry(spec, answer) | {"suspect": (answer["id"], answer["by"]) in likely}

        def pair(clash: Clash) -> Json:
            lower, higher = clash["lower"], clash["higher"]
            values = cases.texts(project, lower["id"]), cases.texts(project, higher["id"])
            columns = cases.side_by_side(clash["columns"], *values)
            return {"lower": side(lower), "higher": side(higher), "columns": columns}

        return {
            "total": project.progress()["clashes"],
            "to_change": len(likely),
            "clashes": [pair(clash) for clash in project.clashes(CLASHES_SHOWN)],
        }


@router.get("/review")
def review(access: Named) -> Json:
    with access.viewing() as project:
        ids = list(dict.fromkeys(answer["id"] for answer in project.review()))

        def summary(id: str | None) -> str:
            values = cases.texts(project, id).items()
            return " · ".join(f"{name} {value or 'blank'}" for name, value in values)

        shown = [{"id": id, "summary": summary(id)} for id in ids[:SLIPS_SHOWN]]
        return {"total": len(ids), "cases": shown}


@router.get("/history")
def history(access: Named, page: Annotated[int, Query(ge=0)] = 0) -> Json:
    with access.asking() as project:
        revision, spec = project.revision, project.spec
        entries = project.history(HISTORY_PAGE, before=revision + 1 - page * HISTORY_PAGE)
        return {
            "revision": revision,
            "undoable": cases.can_undo(project),
            "page": page,
            "page_size": HISTORY_PAGE,
            "total": revision,
            "entries": [cases.entry(spec, entry) for entry in reversed(entries)],
        }


@router.post("/reversals")
def reverse(access: Named, column: Annotated[str, Body(embed=True)]) -> Json:
    """An update like any other: the answers stay, and undo takes it back."""
    with access.asking() as project:
        spec = project.spec
        if column not in spec.columns or spec.columns[column].kind == "same":
            raise ProjectError(f"{column} is not an ordered column, so it cannot be reversed.")
        columns = spec.columns | {column: _reversed(spec.columns[column])}
        return {"entry": project.update(spec=replace(spec, columns=columns))["entry"]}


def _reversed(column: Column) -> Column:
    """Blanks stay at their end of the grades, since that is what the user said of them."""
    if column.chains:
        chains = tuple(chain[::-1] for chain in column.chains)
        return replace(column, levels=column.levels[::-1], chains=chains)
    return replace(column, kind="down" if column.kind == "up" else "up")
