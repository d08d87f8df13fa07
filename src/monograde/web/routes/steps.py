"""The requests that add to a project's log: answers, reasons, rules, skips, claims and undo."""

from typing import Annotated

from fastapi import Body
from pydantic import BaseModel, Field

from monograde.errors import StaleError
from monograde.project import Casebook, Project
from monograde.project.shapes import Claimed, Recorded, Stated
from monograde.web.routes import ProjectRouter, Text
from monograde.web.views import Json, reasons, rounds, steps
from monograde.web.views.cases import spelt, understood

router = ProjectRouter()


class Skip(BaseModel):
    id: str
    seen: Annotated[int, Field(ge=0)]  # the revision at which the case was shown
    key: str  # the same in every attempt to save this
    note: str | None = None
    by: str | None = None


class Answer(Skip):
    grade: tuple[str, str] | None = None  # the two ends of a range, or one grade twice
    number: str | None = None  # in its place, as it was typed
    peeked: bool = False
    replaces: int | None = None
    validating: bool = False
    goal: Annotated[int | None, Field(ge=1)] = None  # of that validation


class TriedAnswer(BaseModel):
    values: dict[str, str | None]  # as they were typed
    grade: str | None = None
    number: str | None = None  # in its place, as it was typed
    key: str
    note: str | None = None
    by: str | None = None


class Reasons(BaseModel):
    id: str
    key: str | None = None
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
def answer(project: Project, given: Answer) -> Json:
    """With `own`, the grade that this grader had given. `earlier` may be another grader's."""
    own = (
        None if given.replaces is None else reasons.own_answer(project.casebook, given.id, given.by)
    )
    details = given.model_dump(exclude={"validating"})
    recorded = project.answer(**details, validate=given.validating, keep_reasons=True)
    return {**recorded, "own": own and own.grade}


@router.on("POST", "/reason-trials", slow=True)
def try_reasons(book: Casebook, given: Reasons) -> Json:
    return reasons.effect(book, **given.model_dump(exclude={"key"}))


@router.on("POST", "/reasons")
def set_reasons(project: Project, given: Reasons) -> Json:
    """The ticks become the answer's reasons, so a side that has none loses its reason."""
    ticked = given.model_dump(include={"raised_by", "capped_by"})
    saved: Json = {"id": given.id, "entry": None}
    if any(ticked.values()):
        saved |= project.add_reasons(**given.model_dump())
    for side in (side for side, columns in ticked.items() if not columns):
        while reason := reasons.own_reasons(project.casebook, given.id, given.by).get(side):
            withdrawn = project.undo(reason.number, by=given.by, undoable=True)
            saved |= {"entry": withdrawn["entry"], "withdrawn": True}
    return saved


@router.on("POST", "/tried-answers")
def answer_tried(project: Project, given: TriedAnswer) -> Recorded:
    """It is no blind answer, since its grader has seen the grade that the case got."""
    case = understood(project.casebook.edition, given.values)
    return project.answer(case, **given.model_dump(exclude={"values"}), peeked=True)


@router.on("POST", "/focus")
def aim(project: Project, grade: Annotated[str | None, Body(embed=True)] = None) -> Json:
    """Aim the validation at one grade, or at none. Another aim than before begins a new one."""
    project.next(validate=True, focus=grade)
    return rounds.validation_round(project.casebook)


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
    """The step that was taken back. Unless it was the `last`, that is a step too: `withdrawal`."""
    last = project.casebook.history.last_step(given.by)
    if given.last and (last is None or last.number != given.entry):
        raise StaleError(
            "You have taken another step since, perhaps in another tab.",
            remedy="The history on the Resolve screen lists them all.",
        )
    undone = project.undo(given.entry, by=given.by, whole_step=given.last, undoable=not given.last)
    step = steps.step(project.casebook, given.entry)
    return step | {"withdrawal": None if given.last or step["takes_back"] else undone["entry"]}
