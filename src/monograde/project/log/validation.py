"""Validation: random rows, answered blind, against the grades as they stood before the first.

This draws the rows and marks their answers. Each validation has a random order of its own. One
that is aimed at a grade begins with an entry, since its order depends on the grades as they stand.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from monograde.errors import ProjectError
from monograde.learning.claims.focus import focused_order
from monograde.learning.claims.validation import (
    random_order,
    still_to_ask,
)
from monograde.learning.evidence.log import Log
from monograde.learning.evidence.standing import Standing
from monograde.project.log.casebook import Casebook
from monograde.project.log.marks import (
    Mark,
    Marked,
    is_old,
    marked_answers,
    table_fingerprint,
)
from monograde.project.log.project_file import ProjectFile
from monograde.project.store.entries import Entry

if TYPE_CHECKING:
    from monograde.models.frozen import FrozenModel, Grading
    from monograde.tables import Cases

BATCH = 50_000  # rows that are graded at a time


class Draw(NamedTuple):
    """The validation that is under way, or else the one that would begin now."""

    revision: int
    table: int
    number: int
    rows: np.ndarray  # all that had no answer when it began, in its random order
    used: np.ndarray  # the rows that were answered or skipped since
    focus: dict[str, Any] | None = None  # as in a `Mark`


# The model that a validation scores, so that it is not fitted again for each answer.
_scoring: WeakKeyDictionary[Log, tuple[object, "FrozenModel", "Cases"]] = WeakKeyDictionary()
_focused: WeakKeyDictionary[Log, tuple[int, np.ndarray, list[int]]] = WeakKeyDictionary()


def aim(file: ProjectFile, grade: object) -> None:
    """Begin a validation that is aimed at this grade, unless one is under way. None ends any."""

    def wanted(book: Casebook) -> str | None:
        return None if grade is None else book.spec.grades[book.spec.grade_index(grade)]

    if wanted(book := file.refreshed()) != focus_of(book):
        with file.writing() as book:
            if wanted(book) != focus_of(book):
                facts = {"grade": wanted(book), "table": table_fingerprint(book)}
                file.append([Entry(kind="focus").with_facts(**facts)])


def focus_of(book: Casebook) -> str | None:
    """The grade at which the validation that is under way is aimed."""
    entry = _aiming(book, marked_answers(book))
    return entry and book.history.renames_since(entry.number).grade(entry.facts["grade"])


def _aiming(book: Casebook, marked: Marked) -> Entry | None:
    """The entry that began that validation."""
    entry = next((e for e in reversed(book.history.entries) if e.kind == "focus"), None)
    if entry is None or entry.facts["grade"] is None:
        return None
    ended = any(mark.revision > entry.number for _, mark in marked)
    begins = Mark(entry.number, entry.facts["table"], 0, 0, "", "")
    return None if ended or is_old(book, begins, marked) else entry


def next_rows(book: Casebook, n: int) -> list[int]:
    """The next `n` rows of the draw. Implied rows, and rows skipped before it, are as any other."""
    draw = _draw(book, marked_answers(book))
    return still_to_ask(draw.rows, draw.used)[:n].tolist()


def scored(book: Casebook, rows: Sequence[int], drafts: Sequence[Entry]) -> list[Entry]:
    """Mark answers that are about to be logged. One whose row has an answer is left as it is."""
    edition, marked = book.edition, marked_answers(book)
    draw = _draw(book, marked)
    turn = np.zeros(len(edition.ids), np.int64)
    turn[draw.rows] = np.arange(1, len(draw.rows) + 1)
    own = [mark.place for _, mark in marked if mark.revision == draw.revision]
    passed = np.setdiff1d(turn[draw.used], [0, *own])

    drafts, names = list(drafts), edition.spec.grades
    fresh = {
        row: line
        for line, row in reversed(list(enumerate(rows)))
        if turn[row] and not book.answers_on(row)
    }
    grades = _grading(book, draw.revision, np.array(list(fresh))).grade.tolist() if fresh else []
    for (row, line), grade in zip(fresh.items(), grades, strict=True):
        draft, at = drafts[line], int(turn[row])
        answer = min(max(grade, edition.grade_index(draft.low)), edition.grade_index(draft.high))
        before = int(passed.searchsorted(at))
        mark = Mark(draw.revision, draw.table, at, before, names[grade], names[answer], draw.number)
        drafts[line] = draft.with_facts(validation=mark._replace(focus=draw.focus)._asdict())
    return drafts


def ended(book: Casebook) -> int:
    """The last entry of the latest validation that takes no more answers, or 0."""
    marked = marked_answers(book)
    going_on = _going_on(book, marked)
    over = [entry for entry, mark in marked if not going_on or mark.revision != going_on.revision]
    aimed = (entry for entry in book.history.entries if entry.kind == "focus")
    return max((entry.number for entry in (*over, *aimed)), default=0)


def _going_on(book: Casebook, marked: Marked) -> Mark | None:
    """The last mark, if its validation takes more answers."""
    last, aiming = marked[-1][1] if marked else None, _aiming(book, marked)
    if last is None or last.focus or aiming:
        return last if last and aiming and last.revision == aiming.number else None
    return None if is_old(book, last, marked) else last


def _draw(book: Casebook, marked: Marked) -> Draw:
    """A validation begins with its first answer, or with a skip of its first row just before."""
    if book.part is not None:
        raise ProjectError("A validation asks about whole cases, not about one part.")
    table = table_fingerprint(book)
    last, aiming = _going_on(book, marked), _aiming(book, marked)
    if last is None:
        begun, number = aiming.number if aiming else None, len({m.revision for _, m in marked})
    else:
        begun, number = last.revision, last.draw
    order = random_order(table, len(book.edition.ids), book.settings.seed, number)
    before = book.counted[: _length(book, begun or book.history.revision)]
    rows = still_to_ask(order, _rows(book, (e for e in before if e.kind == "answer")))
    if begun is None:
        skips = takewhile(lambda e: e.kind in ("skip", "failure"), reversed(book.history.entries))
        begun = min(
            (e.number - 1 for e in skips if e.position in rows[:1].tolist() and e.part is None),
            default=book.history.revision,
        )
    since = (entry for entry in book.counted[_length(book, begun) :] if entry.kind != "rule")
    draw = Draw(begun, table, number, rows, _rows(book, since))
    return _aimed(book, draw, before) if aiming else draw


def _aimed(book: Casebook, draw: Draw, before: list[Entry]) -> Draw:
    """The same rows in the order of a focused validation, which the entries `before` decide."""
    grade = book.spec.grade_index(name := focus_of(book))
    if book.log not in _focused or _focused[book.log][0] != draw.revision:
        batches = np.array_split(draw.rows, len(draw.rows) // BATCH + 1)
        gradings = (_grading(book, draw.revision, rows) for rows in batches)
        found = [(own.grade == grade, own.chances[:, grade].copy()) for own in gradings]
        given, chances = map(np.concatenate, zip(*found, strict=True))
        _focused[book.log] = draw.revision, *focused_order(given, chances)
    _, order, sizes = _focused[book.log]
    answered = {book.case(entry): entry.grade for entry in before if entry.kind == "answer"}
    known = sum(own == name for case, own in answered.items() if isinstance(case, int))
    focus = {"grade": name, "sizes": sizes, "known": known, "rows": len(book.edition.ids)}
    return draw._replace(rows=draw.rows[order], focus=focus)


def _length(book: Casebook, revision: int) -> int:
    """How much of the learner's log was there at a revision."""
    return bisect_right(book.counted, revision, key=lambda entry: entry.number)


def _rows(book: Casebook, entries: Iterable[Entry]) -> np.ndarray:
    return np.array([row for row in map(book.case, entries) if isinstance(row, int)], np.int64)


def _grading(book: Casebook, revision: int, rows: np.ndarray) -> "Grading":
    """That which these unanswered rows had at a revision."""
    told, length = book.log, _length(book, revision)
    of_parts = {name: _length(part, revision) for name, part in book.parts.items()}
    if told not in _scoring or _scoring[told][0] != (length, of_parts):
        standing = book.learner.state.standing
        if of_parts:
            standing = book.hierarchy.state_after(length, of_parts).standing
        elif standing.length != length:
            standing = Standing(standing.pool, standing.log, length)
        _scoring[told] = (length, of_parts), standing.model, standing.pool.cases
    _, model, cases = _scoring[told]
    return model.grading(cases.take(rows))
