"""Answers, reasons, skips and claims: each is checked and committed in one transaction."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from monograde.errors import ProjectError, SpecError, StaleError
from monograde.learning.evidence.intake import Columns, reasons_for
from monograde.learning.evidence.log import Answer, Case, named_case, split_case
from monograde.project.editions.edition import Edition
from monograde.project.editions.part_ids import part_id
from monograde.project.log import validation
from monograde.project.log.casebook import Casebook
from monograde.project.log.descriptions import each_logged, progress
from monograde.project.log.history import regraded
from monograde.project.log.part_choice import for_case, naming_part
from monograde.project.log.project_file import ProjectFile
from monograde.project.shapes import Claimed, Recorded
from monograde.project.store.entries import NO_NAME, Entry, for_storage, no_row_id
from monograde.tables import Spec, match_key
from monograde.tables.frames import is_record
from monograde.tables.rows import number_in, refuse_two_readings, typed_number

Wanted = str | int | Mapping[str, Any]  # a case, by its id or by its values


class Why(NamedTuple):
    """The reasons that come with an answer. With `keep`, a confirmed answer keeps its own."""

    raised_by: Columns = None
    capped_by: Columns = None
    keep: bool = False


def record(
    file: ProjectFile,
    wanted: Wanted,
    draft: Entry,
    grade: object = None,
    why: Why | None = None,
    *,
    number: object = None,
    seen: int | None = None,
    validate: bool = False,
    part: str | None = None,
) -> Recorded:
    """Log the `draft`: an answer with its reasons, reasons alone, a skip or a failure."""
    if not isinstance(wanted, str | int) and is_record(wanted):
        wanted = dict(wanted)
    with file.writing() as book:
        by_id = not isinstance(wanted, Mapping) and draft.target is None
        if earlier := file.repeated(draft, str(wanted).strip() if by_id else None):
            return _recorded(book, [earlier], repeated=True)
        if seen is not None and book.history.editions[-1].number > seen:
            raise StaleError(
                "The table was updated after this question was asked, so nothing was recorded.",
                remedy="Look at the case again.",
            )
        book = _book(book, wanted, part)
        draft = draft._replace(grader=book.history.grader(draft.grader))
        with naming_part(book):
            case, drafts = _case(book, wanted, draft), [draft]
            _check_not_overtaken(book, case, draft, seen)
            if draft.kind == "answer":
                if book.spec.number and not draft.is_automatic and book.look.decimal == ",":
                    refuse_two_readings(grade if number is None else number)
                draft = with_answer(draft, book.spec, grade, number)
                drafts = _answer_drafts(book, case, draft, why or Why(), validate)
            elif draft.kind == "reason":
                drafts = _later_reasons(book, case, draft, why or Why())
        entries = file.append(on_case(book, case, drafts))
    return _recorded(file.book, entries, repeated=False)


def _book(book: Casebook, wanted: Wanted, part: str | None) -> Casebook:
    if isinstance(wanted, Mapping):
        return for_case(book, wanted, part)
    own = book.of_id(wanted)
    if part is not None and own is not (named := book.of_part(part)):
        raise ProjectError(named.edition.unknown_id(str(wanted)))
    return own


def _case(book: Casebook, wanted: Wanted, draft: Entry) -> Case:
    """An answer that replaces one in no row is for that one's case, whatever else is named."""
    if 0 < (draft.target or 0) <= book.history.revision:
        replaced = book.case(book.history[draft.target or 0])
        if isinstance(replaced, tuple):
            return replaced
    if not isinstance(wanted, Mapping):
        return book.find(wanted)
    edition = book.edition
    values = dict(book.learner.case(wanted, edition.look))
    if (row := edition.cell(values)) is not None:
        return row
    equal = _with_values(book, values)
    own = [case for case in equal if draft.grader in book.answers_on(case)]
    if own or equal:
        return (own or equal)[-1]
    return named_case(values, no_row_id(part_id(book.part, NO_NAME), book.history.revision + 1))


def _with_values(book: Casebook, values: dict[str, Any]) -> list[Case]:
    """The answered cases in no row that have these values, in any spelling."""
    key = cache(lambda value: match_key(value) if isinstance(value, str) else value)
    wanted = list(map(key, values.values()))
    return [
        case
        for case in book.log.outside
        if all(own == key(value) for own, (_, value) in zip(wanted, case, strict=False))
    ]


def _check_not_overtaken(book: Casebook, case: Case, draft: Entry, seen: int | None) -> None:
    for entry in [] if seen is None else book.history.entries[seen:]:
        live = entry.kind != "reason" and entry.number not in book.history.undone
        if live and (book.case(entry), entry.grader) == (case, draft.grader):
            raise StaleError(
                f"Case {entry.case_id} was answered or skipped after this question was asked, so "
                "nothing was recorded.",
                remedy="Look at the case again.",
            )


def _answer_drafts(
    book: Casebook, case: Case, draft: Entry, why: Why, validate: bool
) -> list[Entry]:
    """The same grade again keeps its note and number unless given others; its reasons if asked."""
    standing = book.answers_on(case)
    earlier = standing.get(draft.grader)
    if earlier is not None and earlier.grade == draft.grade:
        if draft.note is None and not earlier.is_automatic:
            draft = draft._replace(note=earlier.note)
        if draft.given_number is None and earlier.given_number is not None:
            draft = draft.with_facts(number=earlier.given_number)
        if why.keep:
            kept = {reason.bound: reason.facts["columns"] for reason in book.reasons_of(earlier)}
            why = Why(why.raised_by or kept.get("at least"), why.capped_by or kept.get("at most"))
    if draft.target not in (None, *(entry.number for entry in standing.values())):
        raise StaleError(
            f"Entry {draft.target} is not a standing answer on this case, so nothing was recorded.",
            remedy="`monograde history` lists the entries.",
            setting="replaces",
        )
    if earlier is not None and earlier.number == draft.target:  # a revision overrules nobody
        draft = draft._replace(target=None)
    if validate and isinstance(case, int):
        (draft,) = validation.scored(book, [case], [draft])
    reasons = reason_drafts(book, draft._replace(number=book.history.revision + 1), case, why)
    return [draft, *(reason.with_facts(joint=True) for reason in reasons)]


def _later_reasons(book: Casebook, case: Case, draft: Entry, why: Why) -> list[Entry]:
    """For the answer that the grader has given already."""
    answer, id = book.answers_on(case).get(draft.grader), book.id_of(case)
    if answer is None:
        whose = "without a name" if draft.grader is None else f"by {draft.grader}"
        raise ProjectError(
            f"Case {id} has no answer {whose} to give reasons for.", remedy="Answer it first."
        )
    if not (reasons := reason_drafts(book, answer, case, why)):
        raise SpecError(
            f"These columns say no more than the answer to case {id} does.",
            remedy="Name some of the columns, not all.",
        )
    first = reasons[0]._replace(request_key=draft.request_key)
    return [first, *(other.with_facts(joint=True) for other in reasons[1:])]


def reason_drafts(book: Casebook, answer: Entry, case: Case, why: Why) -> list[Entry]:
    """The entries for the reasons of an answer, which has its number but may not be logged yet."""
    if why.raised_by is None and why.capped_by is None:
        return []
    edition = book.edition
    told = Answer(case, edition.grade_index(answer.low), edition.grade_index(answer.high))
    if book.parts and (why.raised_by or why.capped_by):
        raise SpecError(
            "In a hierarchy, a reason belongs to one part, not to a whole case.",
            remedy="Give it with an answer to a case of that part.",
        )
    reasons = reasons_for(told, why.raised_by, why.capped_by, edition.cases, len(book.spec.grades))
    return [reason_for(answer, reason.columns, raising=reason.low > 0) for reason in reasons]


def reason_for(answer: Entry, columns: Sequence[str], *, raising: bool) -> Entry:
    low, high = (answer.low, None) if raising else (None, answer.high)
    draft = Entry(kind="reason", low=low, high=high, grader=answer.grader, target=answer.number)
    return draft.with_facts(columns=columns)


def with_answer(draft: Entry, spec: Spec, grade: object, number: object = None) -> Entry:
    """The draft with a grade or with a number. A number may come in the grade's place too."""
    if (grade is None) == (number is None):
        raise SpecError("An answer is a grade or a number.", remedy="Give one of them.")
    number = number_in(grade, spec) if number is None else typed_number(number, spec)
    if number is None:
        return with_grade(draft, spec, grade)
    return regraded(draft.with_facts(number=number), spec)


def with_grade(draft: Entry, spec: Spec, grade: object) -> Entry:
    """The draft with a grade, a "low..high" or a (low, high), in the spec's own spelling."""
    if isinstance(grade, tuple | list):
        grade = tuple(map(str, grade)) if len(grade) == 2 else "..".join(map(str, grade))
    low, high = spec.grade_range(grade)
    return draft._replace(low=spec.grades[low], high=spec.grades[high])


def on_rows(edition: Edition, rows: list[int], drafts: Sequence[Entry]) -> list[Entry]:
    """The drafts, each with its row's position, id and ordered values filled in."""
    cases = zip(rows, edition.ids.gather(rows), edition.ordered_json(rows), strict=True)
    placed = [Entry._make(d[:3] + case + d[6:]) for d, case in zip(drafts, cases, strict=True)]
    return placed if edition.part is None else [draft.in_part(edition.part) for draft in placed]


def on_case(book: Casebook, case: Case, drafts: list[Entry]) -> list[Entry]:
    """The same for any one case."""
    if isinstance(case, int):
        return on_rows(book.edition, [case] * len(drafts), drafts)
    values, id = split_case(case)
    text = json.dumps({name: for_storage(v) for name, v in values.items()}, ensure_ascii=False)
    return [draft._replace(case_id=id, case_values=text).in_part(book.part) for draft in drafts]


def _recorded(book: Casebook, entries: list[Entry], *, repeated: bool) -> Recorded:
    """The acknowledgement. Another process may have taken the entries back already."""
    book = book.of(entries[0])
    first, indices = entries[0], [i for e in entries if (i := book.index(e)) is not None]
    settled, clash = 0, False
    if indices and first.grade is not None and not repeated:
        settled, clash = book.learner.outcome(indices[0], indices[-1] + 1)
    earlier = book.replaced_by(first)
    reasons = [entry for entry in entries if entry.kind == "reason"]
    return Recorded(
        entry=first.number,
        id=first.case_id or "",
        part=book.part or None,
        grade=book.history[first.target or 0].grade if first.kind == "reason" else first.grade,
        number=first.given_number,
        earlier=None if earlier is None else earlier.grade,
        reasons=each_logged(book, reasons),
        reasons_dropped=0 if earlier is None or reasons else len(book.reasons_of(earlier)),
        settled=settled,
        clash=clash,
        repeated=repeated,
        progress=progress(book),
    )


def claim(file: ProjectFile, by: str) -> Claimed:
    """Log that what was done without a name was this grader's."""
    with file.writing() as book:
        if (grader := book.history.grader(by)) is None:
            raise ProjectError("A claim needs the grader's name.", setting="by")
        if not (answers := book.count_unnamed()):
            raise ProjectError("There is nothing to claim: no person's answer lacks a name.")
        (entry,) = file.append([Entry(kind="claim", grader=grader).with_facts(answers=answers)])
    return Claimed(entry=entry.number, by=grader, answers=answers, progress=progress(file.book))
