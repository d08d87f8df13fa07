"""The requests that only read a project."""

from typing import Annotated

from fastapi import Depends

from monograde.project import Project
from monograde.web.routes import ProjectRouter
from monograde.web.views import (
    Json,
    cases,
    cells,
    curves,
    maps,
    reasons,
    rounds,
    rows,
    screens,
    steps,
)

router = ProjectRouter()

router.on("GET", "")(screens.layout)
router.on("GET", "/next")(screens.turn)
router.on("GET", "/case")(cases.shown_case)
router.on("GET", "/standing")(steps.guards)
router.on("GET", "/history")(steps.page_of_steps)
router.on("GET", "/changes")(steps.changes_since)
router.on("GET", "/undo-trial")(steps.undo_trial)
router.on("GET", "/round")(rounds.validation_round)
router.on("GET", "/reasons")(reasons.ticks)
router.on("GET", "/rules")(screens.rulebook)
router.on("GET", "/clashes", slow=True)(screens.worst_clashes)
router.on("GET", "/review", slow=True)(screens.second_looks)
router.on("GET", "/cells", slow=True)(cells.part_table)
router.on("GET", "/map", slow=True)(maps.heat_map)
router.on("GET", "/curves", slow=True)(curves.shown_curves)
router.on("GET", "/status", slow=True)(screens.status)
router.on("GET", "/validation", slow=True)(lambda project: project.validation())
router.on("GET", "/graders", slow=True)(lambda project: project.graders())
router.on("GET", "/unnamed")(lambda project: project.casebook.count_unnamed())


@router.on("GET", "/rows", slow=True)
def page_of_rows(project: Project, query: Annotated[rows.RowQuery, Depends()]) -> Json:
    book, top = project.casebook, {}
    if query.top is not None:
        top = {"top": project.top(query.top)[0], "begun": bool(book.standing("answer", "rule"))}
    return rows.page_of_rows(book, query) | top


@router.on("GET", "/explanation", slow=True)
def explanation(project: Project, id: str) -> object:
    return cases.spelt(project.casebook, project.explain(id))
