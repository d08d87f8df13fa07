"""Turning the log and the learner's arrays into results in the user's words."""

import json
from collections.abc import Iterable

import numpy as np

from monograde.learning import Answer
from monograde.learning.doubted import Suspect, names_with, suspect_columns
from monograde.project.cache import Cache
from monograde.project.entries import Entry
from monograde.project.results import (
    Clash,
    Difference,
    Logged,
    Progress,
    Question,
    Questions,
    Recorded,
    Status,
    Values,
)

WORST_CLASHES = 20


def logged(cache: Cache, entry: Entry) -> Logged:
    row, flag = cache.log.place(entry)
    return Logged(
        entry=entry.number,
        time=entry.time,
        kind=entry.kind,
        id=entry.case_id if row is None else cache.edition.ids[row],
        values=json.loads(entry.case_values or "null"),
        grade=entry.grade,
        by=entry.grader,
        note=entry.note,
        peeked=bool(entry.peeked),
        target=entry.target,
        state=cache.log.state(entry),
        flag=flag,
    )


def answers(cache: Cache, standing: Iterable[Answer]) -> list[Logged]:
    return [logged(cache, cache.entry_of(answer)) for answer in standing]


def progress(cache: Cache) -> Progress:
    counts = cache.learner().progress()
    return Progress(
        revision=cache.log.revision,
        rows=int(counts.rows),
        answered=int(counts.answered),
        implied=int(counts.implied),
        estimated=int(counts.estimated),
        clashes=int(counts.clashes),
    )


def questions(cache: Cache, n: int, review: bool) -> Questions:
    learner, edition = cache.learner(), cache.edition
    chosen = learner.review() if review else learner.questions(n)
    rows = list(dict.fromkeys(item.row for item in chosen))[:n]
    return Questions(
        done=not rows,
        questions=[Question(id=edition.ids[row], values=edition.values(row)) for row in rows],
        revision=cache.log.revision,
        to_review=None if rows else len(learner.review()),
    )


def recorded(cache: Cache, entry: Entry, settled: int, clash: bool, repeated: bool) -> Recorded:
    earlier = cache.log.replaced_by(entry)
    return Recorded(
        entry=entry.number,
        id=entry.case_id or "",
        grade=entry.grade,
        earlier=None if earlier is None else earlier.grade,
        settled=settled,
        clash=clash,
        repeated=repeated,
        progress=progress(cache),
    )


def status(cache: Cache) -> Status:
    learner, edition = cache.learner(), cache.edition
    checks, advice = learner.spot_checks, learner.advice()
    evidence = suspects(cache)
    return Status(
        **progress(cache),
        grades=list(edition.spec.grades),
        answers=len(learner.answers),
        blank_rows=int(edition.cases.blank.sum()),
        spot_checks={"asked": int(checks.asked), "held": int(checks.held)},
        trusted=bool(learner.trusted),
        advice={
            "right_now": round(float(advice.right_now), 4),
            "after_ten": round(float(advice.after_ten), 4),
            "message": advice.message,
        },
        worst_clashes=clashes(cache, WORST_CLASHES),
        reconsider=answers(cache, learner.reconsider()),
        to_review=len(learner.review()),
        suspect_columns=names_with("reversed", evidence),
        unfounded_columns=names_with("unfounded", evidence),
        column_evidence=evidence,
        skipped=[edition.ids[row] for row in _unanswered(cache, "skip")],
        failures=[logged(cache, entry) for entry in _unanswered(cache, "failure").values()],
        flagged=flagged(cache),
    )


def suspects(cache: Cache) -> list[Suspect]:
    standing = [answer[:3] for answer in cache.learner().answers]
    rows, low, high = np.array(standing, np.int64).reshape(-1, 3).T
    return suspect_columns(cache.edition.cases, cache.edition.spec, rows, low, high)


def _unanswered(cache: Cache, kind: str) -> dict[int, Entry]:
    """The rows whose last entry is a skip, or a failure, with that entry."""
    log = cache.log
    last = {log.row(entry) or 0: entry for entry in log.counted}
    return {row: e for row, e in last.items() if e.kind == kind and not log.answers_on(row)}


def flagged(cache: Cache) -> list[Logged]:
    """The answers that an update set aside, without those that their grader had revised."""
    log = cache.log
    entries = (log[number] for number, place in sorted(log.places.items()) if place.flag)
    last = {
        (entry.case_id, entry.case_values, entry.grader): entry
        for entry in entries
        if entry.kind == "answer" and entry.number not in log.undone
    }
    return [logged(cache, entry) for entry in last.values()]


def clashes(cache: Cache, limit: int) -> list[Clash]:
    found = []
    for pair in cache.learner().clashes(limit):
        lower, higher = answers(cache, pair)
        columns = side_by_side(*cache.edition.ordered_values([answer.row for answer in pair]))
        found.append(Clash(lower=lower, higher=higher, columns=columns))
    return found


def side_by_side(lower: Values, higher: Values) -> list[Difference]:
    return [Difference(column=name, lower=lower[name], higher=higher[name]) for name in lower]
