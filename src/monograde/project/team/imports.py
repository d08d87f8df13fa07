"""Recording filled-in sheets."""

from functools import cache as remembered
from pathlib import Path

from monograde.project.editions.edition import Edition
from monograde.project.log import validation
from monograde.project.log.project_file import Cache
from monograde.project.store import transaction
from monograde.project.store.entries import Entry
from monograde.project.team.faults import Checked
from monograde.project.team.lines import read_sheet, sheets_in
from monograde.project.team.plan import Past, Plan, bring
from monograde.project.team.results import Imported

# Of lines without tickets. More are no batch of questions but grades from elsewhere, perhaps from
# an export: like a column of known grades, they are no spot checks.
LONGEST_BATCH = 200


def record_sheets(cache: Cache, path: Path, by: str | None, validate: bool) -> Imported:
    """Record every filled line of a sheet, or of a folder of sheets; or none."""
    log = cache.log

    @remembered
    def loaded(edition: int) -> Edition:
        with transaction(cache.path) as store:
            return cache.edition_at(edition, store)

    def edition_at(revision: int) -> Edition:
        then = log.edition_at(revision)
        return cache.edition if then == log.editions[-1] else loaded(then.number)

    @remembered
    def checked_under(edition: int, graders: frozenset[str | None]) -> tuple[Checked, int]:
        sheets = [read_sheet(file, log.revision, edition_at) for file in sheets_in(path)]
        return Checked(cache, sheets, by, edition_at), sum(sheet.blank for sheet in sheets)

    def plan() -> Plan:
        return _plan(
            cache, validate, *checked_under(log.editions[-1].number, frozenset(log.told.graders))
        )

    return bring(cache, "sheet", plan)


def _plan(cache: Cache, validate: bool, checked: Checked, blank: int) -> Plan:
    log, edition, past = cache.log, cache.edition, Past(cache.log)
    lines = checked.answers.with_row_index("place")
    lines = lines.unique(["row", "grader"], keep="last", maintain_order=True)
    plan = Plan(log.revision, blank=blank, repeated=len(checked.answers) - len(lines))
    rows = lines["row"].to_list()
    cases = rows, edition.ids.gather(rows).to_list(), edition.ordered_json(rows)
    unasked = lines["ticket"].is_null() & (lines["ticket"].null_count() > LONGEST_BATCH)
    lines = lines.with_columns(peeked=unasked & (not validate))
    said = (lines[name].to_list() for name in ("low", "high", "grader", "note", "peeked"))
    answers = (Entry(0, "", "answer", *fields) for fields in zip(*cases, *said, strict=True))
    places, asked_at = lines["place"].to_list(), lines["revision"].to_list()
    for row, answer, place, revision in zip(rows, answers, places, asked_at, strict=True):
        reasons = checked.reasons.get(place, ())
        if row in past:
            _answered_before(cache, past, plan, answer, list(reasons), revision or log.revision)
        else:
            plan.add(answer, reasons)
    drawn = lines if validate else lines.filter(kind="v")
    if len(drawn):
        _score(cache, plan, set(drawn["row", "grader"].rows()))
    return plan


def _score(cache: Cache, plan: Plan, drawn: set[tuple[int, str | None]]) -> None:
    """Mark the answers on these rows, by these graders, as a validation's."""
    places = [
        place
        for place, entry in enumerate(plan.entries)
        if entry.kind == "answer" and (entry.position, entry.grader) in drawn
    ]
    answers = [plan.entries[place] for place in places]
    scored = validation.scored(cache, [answer.position or 0 for answer in answers], answers)
    for place, answer in zip(places, scored, strict=True):
        plan.entries[place] = answer
    plan.validating = sum("validation" in answer.facts for answer in scored)


def _answered_before(
    cache: Cache, past: Past, plan: Plan, answer: Entry, reasons: list[Entry], asked_at: int
) -> None:
    """Plan a line whose case has a past.

    If its grader has given its grade since it was asked, as in an earlier import, it is not
    recorded again: that would bring back what has been revised or overruled since. But where the
    line itself has changed between imports, only what it said last counts as given.
    """
    log = cache.log
    standing = log.answers_on(answer.position).get(answer.grader)
    confirmed = standing if standing is not None and standing.grade == answer.grade else None
    since = [
        entry
        for entry in past.answers_on(answer.position)
        if entry.grader == answer.grader and entry.number > asked_at
        if entry.number not in log.undone
    ]
    imported = max((e.number for e in since if e.facts.get("asked_at") == asked_at), default=0)
    if any(entry.grade == answer.grade and entry.number >= imported for entry in since):
        plan.repeated += 1
        if confirmed is not None:
            for reason in past.new_reasons(confirmed, reasons):
                plan.add_reason(answer, confirmed.number, reason)
        return
    if confirmed is not None:  # The sheet showed neither its note nor its reasons, so they stay.
        answer = answer._replace(
            note=answer.note or (None if confirmed.is_automatic else confirmed.note)
        )
        bounds = {reason.bound for reason in reasons}
        reasons += [reason for reason in log.reasons_of(confirmed) if reason.bound not in bounds]
    plan.revised += standing is not None and confirmed is None
    plan.add(answer.with_facts(asked_at=asked_at) if since else answer, reasons)
