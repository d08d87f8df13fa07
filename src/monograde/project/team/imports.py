"""Recording what was answered elsewhere: on sheets, or in another project."""

import os
from functools import cache
from pathlib import Path

from monograde.errors import ProjectError
from monograde.learning.evidence.log import Case
from monograde.project.editions.edition import Edition
from monograde.project.log import validation
from monograde.project.log.answers import on_case
from monograde.project.log.casebook import Casebook
from monograde.project.log.project_file import ProjectFile
from monograde.project.shapes import Imported
from monograde.project.store import is_project
from monograde.project.store.entries import Entry, no_row_id
from monograde.project.team.faults import Checked, check
from monograde.project.team.lines import read_sheet, sheets_in
from monograde.project.team.merge import merge
from monograde.project.team.plan import Plan, bring, new_reasons

# Of lines without tickets. More are no batch of questions but grades from elsewhere, perhaps from
# an export: like a column of known grades, they are no spot checks.
LONGEST_BATCH = 200


def record_from(file: ProjectFile, path: Path, by: str | None, validate: bool) -> Imported:
    if not (os.access(path, os.R_OK) and path.is_file() and is_project(path)):
        return _record_sheets(file, path, by, validate)
    if validate:
        raise ProjectError(
            "Another project's answers were not drawn at random for this one, so they cannot "
            "validate it.",
            setting="validate",
        )
    return merge(file, ProjectFile(path.absolute()), by)


def _record_sheets(file: ProjectFile, path: Path, by: str | None, validate: bool) -> Imported:
    """Record every filled line of a sheet, or of a folder of sheets; or none."""

    @cache
    def checked_under(book: Casebook, graders: frozenset[str | None]) -> tuple[list[Checked], int]:
        history, loaded = book.history, cache(book.edition_at)

        def edition_at(revision: int) -> Edition:
            return loaded(history.edition_at(revision).number)

        sheets = [read_sheet(sheet, history.revision, edition_at) for sheet in sheets_in(path)]
        return check(book, sheets, by, edition_at), sum(sheet.blank for sheet in sheets)

    def plan(book: Casebook) -> Plan:
        graders = frozenset(name for own in book.books for name in own.log.graders)
        checked, blank = checked_under(book, graders)
        found = Plan(book.history.revision, blank=blank)
        for lines in checked:
            _add(found, lines, validate)
        return found

    return bring(file, "sheet", plan)


def _add(plan: Plan, checked: Checked, validate: bool) -> None:
    book, history, edition = checked.book, checked.book.history, checked.book.edition
    lines = checked.answers.with_row_index("index")
    lines = lines.unique(["row", "grader"], keep="last", maintain_order=True)
    plan.repeated += len(checked.answers) - len(lines)
    rows = lines["row"].to_list()
    stand_ins = [max(row, 0) for row in rows]
    cases = rows, edition.ids.gather(stand_ins).to_list(), edition.ordered_json(stand_ins)
    unasked = lines["ticket"].is_null() & (lines["ticket"].null_count() > LONGEST_BATCH)
    lines = lines.with_columns(peeked=unasked & (not validate))
    said = (lines[name].to_list() for name in ("low", "high", "grader", "note", "peeked"))
    answers = (Entry(0, "", "answer", *fields) for fields in zip(*cases, *said, strict=True))
    answers = (
        answer if number is None else answer.with_facts(number=number)
        for answer, number in zip(answers, lines["number"].to_list(), strict=True)
    )
    if book.part is not None:
        answers = (answer.in_part(book.part) for answer in answers)
    indices, asked_at = lines["index"].to_list(), lines["revision"].to_list()
    new_ids: dict[int, str] = {}
    for row, answer, index, revision in zip(rows, answers, indices, asked_at, strict=True):
        case, reasons = checked.case(row), checked.reasons.get(index, ())
        answer = answer if row >= 0 else _in_no_row(checked, answer, new_ids, plan.next_number)
        if book.past(case):
            _answered_before(book, plan, case, answer, list(reasons), revision or history.revision)
        else:
            plan.add(answer, reasons)
    drawn = lines if validate else lines.filter(kind="v")
    if len(drawn):  # the rest of a sheet whose validation has grown old is no part of the next
        drawn = drawn.filter(
            drawn["revision"].fill_null(history.revision) >= validation.ended(book)
        )
    if len(drawn):
        _score(book, plan, set(drawn["row", "grader"].rows()))


def _in_no_row(checked: Checked, answer: Entry, new_ids: dict[int, str], number: int) -> Entry:
    """An answer that has outlived its row before it could be recorded, as the entry `number`."""
    row, answer = answer.position or 0, answer._replace(position=None)
    had, name, values, known = checked.absent[row]
    if known is not None:
        return on_case(checked.book, checked.case(row), [answer])[0]
    id = new_ids.setdefault(row, no_row_id(name, number))
    return answer._replace(case_id=id, case_values=values).with_facts(had=had)


def _score(book: Casebook, plan: Plan, drawn: set[tuple[int, str | None]]) -> None:
    """Mark the answers on these rows, by these graders, as a validation's."""
    indices = [
        index
        for index, entry in enumerate(plan.entries)
        if entry.kind == "answer"
        and entry.part == book.part
        and (entry.position, entry.grader) in drawn
    ]
    answers = [plan.entries[index] for index in indices]
    scored = validation.scored(book, [answer.position or 0 for answer in answers], answers)
    for index, answer in zip(indices, scored, strict=True):
        plan.entries[index] = answer
    plan.validating = sum("validation" in answer.facts for answer in scored)


def _answered_before(
    book: Casebook, plan: Plan, case: Case, answer: Entry, reasons: list[Entry], asked_at: int
) -> None:
    """Plan a line whose case has a past.

    If its grader has given its grade since it was asked, as in an earlier import, it is not
    recorded again: that would bring back what has been revised or overruled since. But where the
    line itself has changed between imports, only what it said last counts as given.
    """
    standing = book.answers_on(case).get(answer.grader)
    if standing is not None and standing.grade == answer.said and standing.given_number is not None:
        answer = answer.with_facts(number=standing.given_number)  # the grade alone confirms it
    confirmed = standing if standing is not None and standing.said == answer.said else None
    since = [
        entry
        for entry in book.past(case)
        if entry.grader == answer.grader and entry.number > asked_at
        if entry.number not in book.history.undone
    ]
    imported = max((e.number for e in since if e.facts.get("asked_at") == asked_at), default=0)
    if any(
        answer.said in (entry.said, entry.grade) and entry.number >= imported for entry in since
    ):
        plan.repeated += 1
        if confirmed is not None:
            for reason in new_reasons(book, confirmed, reasons):
                plan.add_reason(answer, confirmed.number, reason)
        return
    if confirmed is not None:  # The sheet showed neither its note nor its reasons, so they stay.
        answer = answer._replace(
            note=answer.note or (None if confirmed.is_automatic else confirmed.note)
        )
        bounds = {reason.bound for reason in reasons}
        reasons += [reason for reason in book.reasons_of(confirmed) if reason.bound not in bounds]
    plan.revised += standing is not None and confirmed is None
    plan.add(answer.with_facts(asked_at=asked_at) if since else answer, reasons)
