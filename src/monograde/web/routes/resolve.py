"""Resolve: clashes, likely slips, the history, and mending a doubted column."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Body, Query

from monograde.errors import ProjectError
from monograde.project.results import Clash, Logged
from monograde.tables import Column, Spec
from monograde.web import Json, cases
from monograde.web.routes import Named

router = APIRouter()

CLASHES_SHOWN = 4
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
            both = (cases.shown(project, project.row(one["id"] or "")) for one in (lower, higher))
            columns = cases.side_by_side(project, *both)
            return {"lower": side(lower), "higher": side(higher), "columns": columns}

        return {
            "total": project.progress()["clashes"],
            "to_change": len(likely),
            "clashes": [pair(clash) for clash in project.clashes(CLASHES_SHOWN)],
        }


@router.get("/review")
def review(access: Named) -> Json:
    with access.viewing() as project:
        rows = list(dict.fromkeys(answer.row for answer in project.learner.review()))

        def summary(row: int) -> Json:
            values = cases.shown(project, row).texts.items()
            words = " · ".join(f"{name}: {value or 'blank'}" for name, value in values)
            return {"id": project.ids[row], "summary": words}

        return {"total": len(rows), "cases": [summary(row) for row in rows[:SLIPS_SHOWN]]}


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


@router.post("/omissions")
def leave_out(access: Named, column: Annotated[str, Body(embed=True)]) -> Json:
    """The column is carried along from now on. A grid keeps its rows too."""
    with access.asking() as project:
        entries = project.spec.to_dict()
        if entries["columns"].pop(column, None) is None:
            raise ProjectError(f"{column} is not among the ordered columns.")
        return {"entry": project.update(project.table, Spec.from_dict(entries))["entry"]}


def _reversed(column: Column) -> Column:
    """Blanks stay at their end of the grades, since that is what the user said of them."""
    if column.chains:
        chains = tuple(chain[::-1] for chain in column.chains)
        return replace(column, levels=column.levels[::-1], chains=chains)
    return replace(column, kind="down" if column.kind == "up" else "up")
