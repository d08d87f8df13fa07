"""Grade: questions, answers, reasons, skips and undo. None of these waits for a plot."""

from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel, Field

from monograde.project.shapes import Claimed, Recorded
from monograde.project.views.cases import ShownCase
from monograde.project.views.history import Guards, Step
from monograde.project.views.screens import Scales, Turn
from monograde.web.routes import Named
from monograde.web.routes.results import AsReturned

router = APIRouter(route_class=AsReturned)


class Skip(BaseModel):
    id: str
    seen: Annotated[int, Field(ge=0)]  # the revision at which the case was shown
    key: str  # the same in every attempt to save this
    note: str | None = None
    by: str | None = None


class Answer(Skip):
    grade: tuple[str, str]  # the two ends of a range, or one grade twice
    peeked: bool = False
    replaces: int | None = None
    validating: bool = False


class Reasons(BaseModel):
    id: str
    key: str
    raised_by: list[str] = []
    capped_by: list[str] = []
    by: str | None = None


class Undo(BaseModel):
    entry: int
    last: bool = False  # only if it still is the grader's last step
    by: str | None = None


@router.get("")
def layout(access: Named) -> Scales:
    with access.asking() as project:
        return project.layout()


@router.get("/next")
def next_question(
    access: Named, review: bool = False, validate: bool = False, by: str | None = None
) -> Turn:
    with access.asking() as project:
        return project.turn(project.next(review=review, validate=validate), by=by, review=review)


@router.get("/case")
def one_case(access: Named, id: str) -> ShownCase:
    with access.asking() as project:
        return project.shown_case(id)


@router.get("/standing")
def standing(access: Named, entry: int | None = None) -> Guards:
    with access.asking() as project:
        return project.standing(entry)


@router.get("/unnamed")
def unnamed(access: Named) -> int:
    with access.asking() as project:
        return project.claimable()


@router.post("/claims")
def claim(access: Named, by: Annotated[str, Body(embed=True)]) -> Claimed:
    with access.asking() as project:
        return project.claim(by)


@router.post("/answers")
def answer(access: Named, given: Answer) -> Recorded:
    with access.asking() as project:
        details = given.model_dump(exclude={"validating"})
        return project.answer(**details, validate=given.validating, keep_reasons=True)


@router.post("/reasons")
def add_reasons(access: Named, given: Reasons) -> Recorded:
    with access.asking() as project:
        return project.add_reasons(**given.model_dump())


@router.post("/skips")
def skip(access: Named, given: Skip) -> Recorded:
    with access.asking() as project:
        return project.skip(**given.model_dump())


@router.post("/unskips")
def ask_skipped_again(access: Named, by: Annotated[str | None, Body(embed=True)] = None) -> int:
    with access.asking() as project:
        return project.undo_skips(by=by)


@router.post("/undos")
def undo(access: Named, given: Undo) -> Step:
    with access.asking() as project:
        if given.last:
            project.check_last_step(given.entry, given.by)
        project.undo(given.entry, by=given.by, whole_step=given.last)
        return project.step(given.entry)
