"""Answers, reasons, skips and claims: each is checked and committed in one transaction."""

from collections.abc import Sequence
from typing import NamedTuple

from monograde.errors import ProjectError, SpecError, StaleError
from monograde.learning.evidence.intake import Columns, reasons_for
from monograde.learning.evidence.log import Answer
from monograde.project.editions.edition import Edition
from monograde.project.log import validation
from monograde.project.log.history import History
from monograde.project.log.project_file import Cache
from monograde.project.store.entries import Entry


class Why(NamedTuple):
    """The reasons that come with an answer. With `keep`, a confirmed answer keeps its own."""

    raised_by: Columns = None
    capped_by: Columns = None
    keep: bool = False


def case_entries(edition: Edition, rows: list[int], drafts: Sequence[Entry]) -> list[Entry]:
    """The drafts, each with its row's position, id and ordered values filled in."""
    cases = zip(rows, edition.ids.gather(rows), edition.ordered_json(rows), strict=True)
    return [Entry._make(d[:3] + case + d[6:]) for d, case in zip(drafts, cases, strict=True)]


def record(
    cache: Cache,
    id: str | int,
    draft: Entry,
    grade: object = None,
    seen: int | None = None,
    why: Why | None = None,
    validate: bool = False,
) -> tuple[list[Entry], bool]:
    """Log an answer with its reasons, a skip or a failure.

    Returns the entries, and whether the request was there already.
    """
    log = cache.log
    with cache.writing() as store:
        if draft.request_key in log.by_key:
            return [repeated(log, draft, str(id).strip())], True
        edition = cache.edition
        check_same_edition(log, seen)
        row = edition.row(id)
        draft = draft._replace(grader=log.grader(draft.grader))
        if seen is not None and any(
            (entry.position, entry.grader) == (row, draft.grader)
            and entry.number not in log.undone
            and entry.kind != "reason"
            for entry in log.entries[seen:]
        ):
            raise StaleError(
                f"Case {id} was answered or skipped after this question was asked, so nothing was "
                "recorded.",
                remedy="Look at the case again.",
            )
        reasons = []
        if draft.kind == "answer":
            draft, why = _confirming(log, with_grade(draft, edition, grade), row, why or Why())
            if validate:
                (draft,) = validation.scored(cache, [row], [draft])
            answer = draft._replace(number=log.revision + 1)
            reasons = [r.with_facts(joint=True) for r in reason_drafts(cache, answer, row, why)]
        if draft.target is not None:
            draft = _overruling(log, draft, row)
        drafts = [draft, *reasons]
        return cache.append(store, case_entries(edition, [row] * len(drafts), drafts)), False


def record_reasons(cache: Cache, id: str | int, draft: Entry, why: Why) -> tuple[list[Entry], bool]:
    """Log reasons for the grader's standing answer. Returns the same as `record`."""
    log = cache.log
    with cache.writing() as store:
        if draft.request_key in log.by_key:
            return [repeated(log, draft, str(id).strip())], True
        row, grader = cache.edition.row(id), log.grader(draft.grader)
        answer = log.answers_on(row).get(grader)
        if answer is None:
            whose = "without a name" if grader is None else f"by {grader}"
            raise ProjectError(
                f"Case {id} has no answer {whose} to give reasons for.", remedy="Answer it first."
            )
        drafts = reason_drafts(cache, answer, row, why)
        if not drafts:
            raise SpecError(
                f"These columns say no more than the answer to case {id} does.",
                remedy="Name some of the columns, not all.",
            )
        drafts[0] = drafts[0]._replace(request_key=draft.request_key)
        drafts[1:] = [other.with_facts(joint=True) for other in drafts[1:]]
        return cache.append(store, case_entries(cache.edition, [row] * len(drafts), drafts)), False


def reason_drafts(cache: Cache, answer: Entry, row: int, why: Why) -> list[Entry]:
    """The entries for the reasons of an answer, which has its number but may not be logged yet."""
    if why.raised_by is None and why.capped_by is None:
        return []
    edition = cache.edition
    told = Answer(row, edition.grade_index(answer.low), edition.grade_index(answer.high))
    reasons = reasons_for(
        told, why.raised_by, why.capped_by, edition.cases, len(edition.spec.grades)
    )
    draft = Entry(kind="reason", grader=answer.grader, target=answer.number)
    return [
        (draft._replace(low=answer.low) if r.low else draft._replace(high=answer.high)).with_facts(
            columns=r.columns
        )
        for r in reasons
    ]


def with_grade(draft: Entry, edition: Edition, grade: object) -> Entry:
    """The draft with a grade, a "low..high" or a (low, high), in the spec's own spelling."""
    spec = edition.spec
    if isinstance(grade, tuple | list):
        grade = "..".join(map(str, grade))
    low, high = spec.grade_range(grade)
    return draft._replace(low=spec.grades[low], high=spec.grades[high])


def unnamed_answers(log: History) -> list[Entry]:
    """The standing answers that a person gave without a name."""
    return [
        entry
        for place, entry in enumerate(log.counted)
        if entry.kind == "answer"
        and entry.grader is None
        and not entry.is_automatic
        and log.told.stands(place)
    ]


def claim(cache: Cache, draft: Entry) -> tuple[Entry, int]:
    """Log that what was done without a name was this grader's. Returns how many answers too."""
    log = cache.log
    with cache.writing() as store:
        if draft.request_key in log.by_key:
            entry = repeated(log, draft)
            return entry, entry.facts["answers"]
        if (grader := log.grader(draft.grader)) is None:
            raise ProjectError("A claim needs the grader's name.", setting="by")
        if not (answers := len(unnamed_answers(log))):
            raise ProjectError("There is nothing to claim: no person's answer lacks a name.")
        draft = draft._replace(grader=grader).with_facts(answers=answers)
        return cache.append(store, [draft])[0], answers


def check_same_edition(log: History, seen: int | None) -> None:
    if seen is not None and log.editions[-1].number > seen:
        raise StaleError(
            "The table was updated after this question was asked, so nothing was recorded.",
            remedy="Look at the case again.",
        )


def repeated(log: History, draft: Entry, id: str | None = None) -> Entry:
    """The entry that this request made when it first came."""
    entry = log.by_key[draft.request_key or ""]
    if (entry.kind, entry.case_id) != (draft.kind, id):
        raise ProjectError(
            f"The key {draft.request_key!r} belongs to entry {entry.number}, which is another "
            "request.",
            remedy="Give each request a key of its own.",
        )
    return entry


def _confirming(log: History, draft: Entry, row: int, why: Why) -> tuple[Entry, Why]:
    """The same grade again keeps its note unless another is given, and its reasons if asked."""
    earlier = log.answers_on(row).get(draft.grader)
    if earlier is None or (earlier.low, earlier.high) != (draft.low, draft.high):
        return draft, why
    if draft.note is None and not earlier.is_automatic:
        draft = draft._replace(note=earlier.note)
    if why.keep:
        kept = {reason.bound: reason.facts["columns"] for reason in log.reasons_of(earlier)}
        why = Why(why.raised_by or kept.get("at least"), why.capped_by or kept.get("at most"))
    return draft, why


def _overruling(log: History, draft: Entry, row: int) -> Entry:
    target = next((e for e in log.answers_on(row).values() if e.number == draft.target), None)
    if target is None:
        raise StaleError(
            f"Entry {draft.target} is not a standing answer on this case, so nothing was recorded.",
            remedy="`monograde history` lists the entries.",
        )
    return draft._replace(target=None) if target.grader == draft.grader else draft
