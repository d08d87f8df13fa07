"""Grade: questions, answers, skips and undo. None of these waits for a plot."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel, Field

from monograde.errors import ProjectError
from monograde.project import Project
from monograde.project.results import Recorded
from monograde.web import Json, cases, pictures
from monograde.web.columns import axes, is_grid
from monograde.web.routes import Named

router = APIRouter()


class Skip(BaseModel):
    id: str
    seen: Annotated[int, Field(ge=0)]  # the revision at which the case was shown
    key: str  # the same in every attempt to save this
    note: str | None = None
    by: str | None = None


class Answer(Skip):
    low: int
    high: int
    peeked: bool = False
    replaces: int | None = None


@router.get("")
def about(access: Named) -> Json:
    with access.asking() as project:
        return {
            "edition": project.edition,
            "path": str(project.path),
            "grades": project.spec.grades,
            "grid": is_grid(project),
            "columns": [axis.describe() for axis in axes(project).values()],
        }


@router.get("/next")
def next_question(access: Named, review: bool = False) -> Json:
    with access.asking() as project:
        asked = project.next(review=review)
        shown = [
            cases.case(project, question["id"]) | {"revision": asked["revision"]}
            for question in asked["questions"]
        ]
        return {
            "revision": asked["revision"],
            "question": shown[0] if shown else None,
            "to_review": asked["to_review"],
            "skipped": len(project.learner.skipped),
            "progress": project.progress(),
            "tiles": pictures.tiles(project),
            "undoable": cases.can_undo(project),
        }


@router.get("/case")
def one_case(access: Named, id: str) -> Json:
    with access.asking() as project:
        return cases.case(project, id)


@router.post("/answers")
def answer(access: Named, given: Answer) -> Json:
    with access.asking() as project:
        grades = project.spec.grades
        if not 0 <= given.low <= given.high < len(grades):
            raise ProjectError(f"Grades are numbered 0 to {len(grades) - 1}, the lower one first.")
        low, high = grades[given.low], grades[given.high]
        details = given.model_dump(exclude={"low", "high"})
        recorded = project.answer(grade=low if low == high else (low, high), **details)
        return _acknowledge(project, recorded)


@router.post("/skips")
def skip(access: Named, given: Skip) -> Json:
    with access.asking() as project:
        return _acknowledge(project, project.skip(**given.model_dump()))


def _acknowledge(project: Project, recorded: Recorded) -> Json:
    return dict(recorded) | cases.span(project.spec, recorded["grade"])


@router.post("/unskips")
def ask_skipped_again(access: Named) -> Json:
    with access.asking() as project:
        return {"undone": project.undo_skips()}


@router.post("/undos")
def undo(access: Named, seen: Annotated[int, Body(embed=True)]) -> Json:
    with access.asking() as project:
        return {"undone": cases.entry(project.spec, project.undo(seen=seen)["undone"])}
