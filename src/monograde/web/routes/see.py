"""See: the advice, the map, the curves, the table and explanations. These need the model."""

from typing import Annotated

from fastapi import APIRouter, Query

from monograde.errors import ProjectError
from monograde.web import Json, pictures
from monograde.web.columns import axes
from monograde.web.explanations import explain_row
from monograde.web.paging import RowQuery, page_of_rows
from monograde.web.routes import Named

router = APIRouter()


@router.get("/outlook")
def outlook(access: Named) -> Json:
    with access.viewing() as project:
        status = project.status()
        return {
            "progress": project.progress(),
            "advice": status["advice"]["message"] if status["answers"] else None,
            "spot_checks": status["spot_checks"],
            "trusted": status["trusted"],
            "suspects": status["column_evidence"],
            "blank_rows": status["blank_rows"],
        }


@router.get("/map")
def heat_map(access: Named, x: str, y: str, narrow: bool = False) -> Json:
    with access.viewing() as project:
        columns = axes(project)
        if x not in columns or y not in columns:
            raise ProjectError(f"A map takes two of the columns {', '.join(columns)}.")
        return pictures.heat_map(project, columns[x], columns[y], narrow)


@router.get("/curves")
def curves(access: Named) -> Json:
    with access.viewing() as project:
        return {"curves": pictures.curves(project)}


@router.get("/rows")
def rows(access: Named, query: Annotated[RowQuery, Query()]) -> Json:
    with access.viewing() as project:
        return page_of_rows(project, query)


@router.get("/explanation")
def explanation(access: Named, id: str) -> Json:
    with access.viewing() as project:
        return explain_row(project, id)
