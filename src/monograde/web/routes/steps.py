"""The requests that add to a project's log: answers, reasons, rules, skips, claims and undo."""

from typing import Annotated

from fastapi import Body
from pydantic import BaseModel, Field

from monograde.errors import StaleError
from monograde.project import Project
from monograde.project.shapes import Claimed, Recorded, Stated
from monograde.web.routes import ProjectRouter, Text
from monograde.web.views import Json, steps
from monograde.web.views.cases import spelt, understood

router = ProjectRouter()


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


class Rule(BaseModel):
    when: list[tuple[str, str]]  # pairs, since JavaScript reorders an object's numeric keys
    at_least: str | None = None
    at_most: str | None = None
    part: str | None = None
    note: str | None = None
    by: str | None = None
    key: str | None = None

    def state(self, project: Project, *, dry_run: bool) -> Stated:
        options = self.model_dump(exclude={"when"})
        when = understood(project.casebook.of_part(self.part).edition, dict(self.when))
        return spelt(project.casebook, project.add_rule(when, **options, dry_run=dry_run))


class Undo(BaseModel):
    entry: int
    last: bool = False  # only if it still is the grader's last step
    by: str | None = None


@router.on("POST", "/answers")
def answer(project: Project, given: Answer) -> Recorded:
    details = given.model_dump(exclude={"validating"})
    return project.answer(**details, validate=given.validating, keep_reasons=True)


@router.on("POST", "/reasons")
def add_reasons(project: Project, given: Reasons) -> Recorded:
    return project.add_reasons(**given.model_dump())


@router.on("POST", "/skips")
def skip(project: Project, given: Skip) -> Recorded:
    return project.skip(**given.model_dump())


@router.on("POST", "/unskips")
def ask_skipped_again(project: Project, by: Annotated[str | None, Body(embed=True)] = None) -> int:
    return project.undo_skips(by=by)


@router.on("POST", "/rule-trials", slow=True)
def try_rule(project: Project, rule: Rule) -> Stated:
    return rule.state(project, dry_run=True)


@router.on("POST", "/rules")
def state_rule(project: Project, rule: Rule) -> Stated:
    return rule.state(project, dry_run=False)


@router.on("POST", "/claims")
def claim(project: Project, by: Text) -> Claimed:
    return project.claim(by)


@router.on("POST", "/undos")
def undo(project: Project, given: Undo) -> Json:
    last = project.casebook.history.last_step(given.by)
    if given.last and (last is None or last.number != given.entry):
        raise StaleError("Your last step is another one by now.", remedy="Look again.")
    project.undo(given.entry, by=given.by, whole_step=given.last)
    return steps.step(project.casebook, given.entry)
