"""See: the status, the map, the curves, the table and explanations. These need the model."""

from typing import Annotated

from fastapi import APIRouter, Depends

from monograde.project.shapes import Explanation, Status
from monograde.project.views.curves import ShownCurve
from monograde.project.views.maps import Map
from monograde.project.views.paging import PageOfRows, RowQuery
from monograde.web.routes import Named
from monograde.web.routes.results import AsReturned

router = APIRouter(route_class=AsReturned)


@router.get("/status")
def status(access: Named) -> Status:
    with access.viewing() as project:
        return project.status()


@router.get("/map")
def heat_map(access: Named, x: str, y: str, narrow: bool = False) -> Map:
    with access.viewing() as project:
        return project.map(x, y, narrow=narrow)


@router.get("/curves")
def curves(access: Named) -> list[ShownCurve]:
    with access.viewing() as project:
        return project.curves()


@router.get("/rows")
def rows(access: Named, query: Annotated[RowQuery, Depends()]) -> PageOfRows:
    with access.viewing() as project:
        return project.page_of_rows(query)


@router.get("/explanation")
def explanation(access: Named, id: str) -> Explanation:
    with access.viewing() as project:
        return project.spelt(project.explain(id))
