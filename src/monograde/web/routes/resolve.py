"""Resolve: clashes, likely slips, the history, and mending a doubted column."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel

from monograde.project.views.history import PageOfSteps, Step
from monograde.project.views.screens import SecondLooks, WorstClashes
from monograde.web.routes import Named
from monograde.web.routes.results import AsReturned

router = APIRouter(route_class=AsReturned)


class Doubted(BaseModel):
    column: str
    by: str | None = None


@router.get("/clashes")
def clashes(access: Named) -> WorstClashes:
    with access.viewing() as project:
        return project.worst_clashes()


@router.get("/review")
def review(access: Named) -> SecondLooks:
    with access.viewing() as project:
        return project.second_looks()


@router.get("/history")
def history(
    access: Named, page: Annotated[int, Query(ge=0)] = 0, by: str | None = None
) -> PageOfSteps:
    with access.asking() as project:
        return project.page_of_steps(page, by=by)


@router.post("/reversals")
def reverse(access: Named, given: Doubted) -> Step:
    """An update like any other: the answers stay, and undo takes it back."""
    with access.asking() as project:
        updated = project.update(spec=project.spec.reversed(given.column), by=given.by)
        return project.step(updated["entry"] or 0)


@router.post("/omissions")
def leave_out(access: Named, given: Doubted) -> Step:
    """The column is carried along from now on. A grid keeps its rows too."""
    with access.asking() as project:
        updated = project.update(project.table, project.spec.without(given.column), by=given.by)
        return project.step(updated["entry"] or 0)
