"""Turning the log and the learner's arrays into results in the user's words."""

import json
from collections.abc import Iterable

import numpy as np
import polars as pl

from monograde.learning import SOURCES, Answer, Grading
from monograde.project.edition import for_json
from monograde.project.log import Entry
from monograde.project.replica import Replica
from monograde.project.results import (
    Bound,
    Clash,
    Difference,
    Explanation,
    Logged,
    Progress,
    Question,
    Questions,
    Recorded,
    Status,
    Values,
)
from monograde.project.suspects import Suspect, names_with, suspect_columns

WORST_CLASHES = 20


def logged(replica: Replica, entry: Entry) -> Logged:
    row, flag = replica.log.place(entry)
    return Logged(
        entry=entry.number,
        time=entry.time,
        kind=entry.kind,
        id=entry.case_id if row is None else replica.edition.ids[row],
        values=json.loads(entry.case_values or "null"),
        grade=entry.grade,
        by=entry.grader,
        note=entry.note,
        peeked=bool(entry.peeked),
        target=entry.target,
        state=replica.log.state(entry),
        flag=flag,
    )


def answers(replica: Replica, standing: Iterable[Answer]) -> list[Logged]:
    return [logged(replica, replica.entry_of(answer)) for answer in standing]


def progress(replica: Replica) -> Progress:
    counts = replica.learner().progress()
    return Progress(
        revision=replica.log.revision,
        rows=int(counts.rows),
        answered=int(counts.answered),
        implied=int(counts.implied),
        estimated=int(counts.estimated),
        clashes=int(counts.clashes),
    )


def questions(replica: Replica, n: int, review: bool) -> Questions:
    learner, edition = replica.learner(), replica.edition
    chosen = learner.review() if review else learner.questions(n)
    rows = list(dict.fromkeys(item.row for item in chosen))[:n]
    return Questions(
        done=not rows,
        questions=[Question(id=edition.ids[row], values=edition.values(row)) for row in rows],
        revision=replica.log.revision,
        to_review=None if rows else len(learner.review()),
    )


def recorded(replica: Replica, entry: Entry, settled: int, clash: bool, repeated: bool) -> Recorded:
    earlier = replica.log.replaced_by(entry)
    return Recorded(
        entry=entry.number,
        id=entry.case_id or "",
        grade=entry.grade,
        earlier=None if earlier is None else earlier.grade,
        settled=settled,
        clash=clash,
        repeated=repeated,
        progress=progress(replica),
    )


def status(replica: Replica) -> Status:
    learner, edition = replica.learner(), replica.edition
    checks, advice = learner.spot_checks, learner.advice()
    evidence = suspects(replica)
    return Status(
        **progress(replica),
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
        worst_clashes=clashes(replica, WORST_CLASHES),
        reconsider=answers(replica, learner.reconsider()),
        to_review=len(learner.review()),
        suspect_columns=names_with("reversed", evidence),
        unfounded_columns=names_with("unfounded", evidence),
        column_evidence=evidence,
        skipped=[edition.ids[row] for row in _unanswered(replica, "skip")],
        failures=[logged(replica, entry) for entry in _unanswered(replica, "failure").values()],
        flagged=flagged(replica),
    )


def suspects(replica: Replica) -> list[Suspect]:
    standing = [answer[:3] for answer in replica.learner().answers]
    rows, low, high = np.array(standing, np.int64).reshape(-1, 3).T
    return suspect_columns(replica.edition.cases, replica.edition.spec, rows, low, high)


def _unanswered(replica: Replica, kind: str) -> dict[int, Entry]:
    """The rows whose last entry is a skip, or a failure, with that entry."""
    log = replica.log
    last = {log.row(entry) or 0: entry for entry in log.counted}
    return {row: e for row, e in last.items() if e.kind == kind and not log.answers_on(row)}


def flagged(replica: Replica) -> list[Logged]:
    """The answers that an update set aside, without those that their grader had revised."""
    log = replica.log
    entries = (log[number] for number, place in sorted(log.places.items()) if place.flag)
    last = {
        (entry.case_id, entry.case_values, entry.grader): entry
        for entry in entries
        if entry.kind == "answer" and entry.number not in log.undone
    }
    return [logged(replica, entry) for entry in last.values()]


def clashes(replica: Replica, limit: int) -> list[Clash]:
    found = []
    for pair in replica.learner().clashes(limit):
        lower, higher = answers(replica, pair)
        columns = _side_by_side(*replica.edition.ordered_values([answer.row for answer in pair]))
        found.append(Clash(lower=lower, higher=higher, columns=columns))
    return found


def _side_by_side(lower: Values, higher: Values) -> list[Difference]:
    return [Difference(column=name, lower=lower[name], higher=higher[name]) for name in lower]


def explain_row(replica: Replica, row: int) -> Explanation:
    edition = replica.edition
    explanation = _explain(replica, replica.learner().grading(), row, edition.values(row))
    explanation["id"] = edition.ids[row]
    explanation["answers"] = _answers_on(replica, row)
    return explanation


def explain_new(replica: Replica, case: pl.DataFrame) -> Explanation:
    values = for_json(replica.edition.cases.coding.plain(case).row(0, named=True))
    return _explain(replica, replica.learner().grading(case), 0, values)


def _explain(replica: Replica, grading: Grading, at: int, values: Values) -> Explanation:
    edition = replica.edition
    grades = edition.spec.grades
    own = {name: values[name] for name in edition.spec.columns}

    def bound(rows: np.ndarray, bounds: np.ndarray, *, below: bool) -> Bound | None:
        row = int(rows[at])
        if row < 0:
            return None
        (other,) = edition.ordered_values([row])
        return Bound(
            id=edition.ids[row],
            grade=grades[bounds[at]],
            answers=_answers_on(replica, row),
            columns=_side_by_side(other, own) if below else _side_by_side(own, other),
        )

    return Explanation(
        id=None,
        values=values,
        grade=grades[grading.grade[at]],
        source=SOURCES[grading.source[at]],
        predicted=grades[grading.predicted[at]],
        lowest=grades[grading.lowest[at]],
        highest=grades[grading.highest[at]],
        confidence=round(float(grading.confidence[at]), 3),
        clash=bool(grading.clash[at]),
        answers=[],
        floor=bound(grading.floor, grading.lowest, below=True),
        ceiling=bound(grading.ceiling, grading.highest, below=False),
    )


def _answers_on(replica: Replica, row: int) -> list[Logged]:
    return [logged(replica, entry) for entry in replica.log.answers_on(row).values()]
