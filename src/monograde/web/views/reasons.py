"""The reasons that an answer has, and what other ones would do."""

from monograde.errors import ProjectError
from monograde.learning.evidence.intake import reasons_for
from monograde.learning.evidence.log import Answer
from monograde.project import Casebook
from monograde.project.log.casebook import grade_range
from monograde.project.log.stated_rules import tried
from monograde.project.store.entries import Entry
from monograde.web.views import Json
from monograde.web.views.cases import spelt

SIDES = {"at least": "raised_by", "at most": "capped_by"}


def own_answer(book: Casebook, id: str, by: str | None) -> Entry | None:
    """This grader's standing answer to a case."""
    book = book.of_id(id)
    return book.answers_on(book.find(id)).get(book.history.grader(by))


def own_reasons(book: Casebook, id: str, by: str | None) -> dict[str, Entry]:
    """Its reasons, by their side."""
    answer = own_answer(book, id, by)
    reasons = [] if answer is None else book.of_id(id).reasons_of(answer)
    return {SIDES[reason.bound or ""]: reason for reason in reasons}


def ticks(book: Casebook, id: str, by: str | None = None) -> dict[str, list[str]]:
    """The columns that those name."""
    return {side: reason.facts["columns"] for side, reason in own_reasons(book, id, by).items()}


def effect(
    book: Casebook, id: str, by: str | None, raised_by: list[str], capped_by: list[str]
) -> Json:
    """As for a stated rule: the rows that they would cover and settle, and what they contradict."""
    if (answer := own_answer(book, id, by)) is None:
        raise ProjectError(f"You have no answer to case {id} any more.", remedy="Answer it first.")
    own = book.of_id(id)
    told = Answer(own.find(id), *grade_range(answer, own.spec), answer.grader)
    reasons = reasons_for(told, raised_by, capped_by, own.edition.cases, len(own.spec.grades))
    if not reasons:
        raise ProjectError(
            "With every column ticked, a reason says no more than the answer does.",
            remedy="Tick only the columns that decide it.",
        )
    return {**spelt(book, tried(own, reasons, answer)), "rows": len(own.edition.table)}
