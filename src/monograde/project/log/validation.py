"""Validation: random rows, answered blind, against the grades as they stood before the first.

Each validation has a random order of its own. An answer keeps in its `detail` all that scores it,
so the figure is read off the log and nothing later changes it. One that is aimed at a grade
begins with an entry of its own, since its order depends on the grades as they stand.
"""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from monograde.errors import ProjectError, SpecError
from monograde.figures import counted
from monograde.learning.claims.focus import focused_order
from monograde.learning.claims.validation import (
    fingerprint,
    random_order,
    share_interval,
    still_to_ask,
)
from monograde.learning.evidence.log import Log
from monograde.learning.evidence.standing import Standing
from monograde.project.editions.renames import Renames
from monograde.project.log.casebook import Casebook
from monograde.project.log.focus import focused_figures, focused_message
from monograde.project.log.project_file import ProjectFile
from monograde.project.log.questions import as_questions
from monograde.project.shapes import Questions, Validation
from monograde.project.store.entries import Entry, Place
from monograde.tables.spec import Spec

if TYPE_CHECKING:
    from monograde.models.frozen import FrozenModel, Grading
    from monograde.tables import Cases

# A validation is old after this many other answers, if they are this share of those before it.
MANY, MANY_SHARE = 10, 0.2
BATCH = 50_000  # rows that are graded at a time
SLACK = 5  # drawn rows that may be missing, beyond one for each that is answered


class Mark(NamedTuple):
    """An answer's `detail["validation"]`. Its grades have the names of their time."""

    revision: int  # at which the grades stood: the same for all answers of one validation
    table: int  # the table's fingerprint
    place: int  # in the draw, from 1
    passed: int  # earlier rows of the draw that were skipped, or answered outside the validation
    grade: str  # as it stood
    answer: str  # of a range, the grade that is nearest to `grade`
    draw: int = 0  # which random order: the number of validations before this one
    focus: dict[str, Any] | None = None  # the `grade` aimed at, with `sizes`, `known` and `rows`


class DrawnRow(NamedTuple):
    """What became of one drawn row: its first answer, and the first that is not undone."""

    first: tuple[Entry, Mark]
    kept: tuple[Entry, Mark] | None

    @property
    def is_clear(self) -> bool:
        """Whether it was answered blind, and either agrees with the grade or rules it out."""
        if self.kept is None or self.first[0].peeked or self.kept[0].peeked:
            return False
        entry, mark = self.kept
        return entry.low == entry.high or mark.grade != mark.answer

    @property
    def outcomes(self) -> set[bool]:
        """Whether the grade was right: both, if that is in doubt."""
        if self.kept is None or not self.is_clear:
            return {False, True}
        return {mark.grade == mark.answer for _, mark in (self.first, self.kept)}

    @property
    def has_focus(self) -> set[bool]:
        """Whether it has the grade that is aimed at: both, if that is in doubt."""
        if self.kept is None or not self.is_clear or self.kept[0].low != self.kept[0].high:
            return {False, True}
        marks = self.first[1], self.kept[1]
        return {mark.answer == (mark.focus or {})["grade"] for mark in marks}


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
                file.append(
                    [Entry(kind="focus").with_facts(grade=wanted(book), table=_table(book))]
                )


def focus_of(book: Casebook) -> str | None:
    """The grade at which the validation that is under way is aimed."""
    entry = _aiming(book, _marked(book))
    return entry and book.history.renames_since(entry.number).grade(entry.facts["grade"])


def _aiming(book: Casebook, marked: list[tuple[Entry, Mark]]) -> Entry | None:
    """The entry that began that validation."""
    entry = next((e for e in reversed(book.history.entries) if e.kind == "focus"), None)
    if entry is None or entry.facts["grade"] is None:
        return None
    ended = any(mark.revision > entry.number for _, mark in marked)
    begins = Mark(entry.number, entry.facts["table"], 0, 0, "", "")
    return None if ended or _is_old(book, begins, marked) else entry


def questions(book: Casebook, n: int) -> Questions:
    """The next `n` rows of the draw. Implied rows, and rows skipped before it, are as any other."""
    draw = _draw(book, _marked(book))
    return as_questions(book, [(book, r) for r in still_to_ask(draw.rows, draw.used)[:n].tolist()])


def scored(book: Casebook, rows: Sequence[int], drafts: Sequence[Entry]) -> list[Entry]:
    """Mark answers that are about to be logged. One whose row has an answer is left as it is."""
    edition, marked = book.edition, _marked(book)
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
    marked = _marked(book)
    going_on = _going_on(book, marked)
    over = [entry for entry, mark in marked if not going_on or mark.revision != going_on.revision]
    aimed = (entry for entry in book.history.entries if entry.kind == "focus")
    return max((entry.number for entry in (*over, *aimed)), default=0)


def _going_on(book: Casebook, marked: list[tuple[Entry, Mark]]) -> Mark | None:
    """The last mark, if its validation takes more answers."""
    last, aiming = marked[-1][1] if marked else None, _aiming(book, marked)
    if last is None or last.focus or aiming:
        return last if last and aiming and last.revision == aiming.number else None
    return None if _is_old(book, last, marked) else last


def figure(book: Casebook) -> Validation:
    """The result of the latest validation that has a clear answer."""
    marked = _marked(book)
    replies, drawn, not_drawn = _latest(book, marked)
    clear = [reply.kept for reply in replies if reply.kept and reply.is_clear]
    pairs = [
        tuple(map(book.history.renames_since(entry.number).grade, (mark.answer, mark.grade)))
        for entry, mark in clear
    ]
    names = dict.fromkeys([*book.spec.grades, *(name for pair in pairs for name in pair)])
    confusion = {name: dict.fromkeys(names, 0) for name in names} if pairs else {}
    for answer, grade in pairs:
        confusion[answer][grade] += 1
    right, wrong = (sum(reply.outcomes == {kind} for reply in replies) for kind in (True, False))
    low, high = share_interval(right, drawn - wrong, drawn) if clear else (0.0, 1.0)
    mark = clear[0][1] if clear else None
    found = Validation(
        asked=len(clear),
        right=sum(mark.grade == mark.answer for _, mark in clear),
        low=low,
        high=high,
        confusion=confusion,
        unclear=drawn - right - wrong,
        not_drawn=not_drawn,
        revision=mark.revision if mark else None,
        answers_since=_other_answers(book, mark.revision, marked)[1] if mark else 0,
        old=mark is not None and _is_old(book, mark, marked),
        accuracy=None,
        focus=None,
        message="",
    )
    if mark and mark.focus:
        grade = book.history.renames_since(clear[0][0].number).grade(mark.focus["grade"])
        said = {row.first[1].place: (row.outcomes, row.has_focus) for row in replies}
        accuracy, found["focus"] = focused_figures(mark.focus | {"grade": grade}, said, drawn)
        found["accuracy"], found["low"], found["high"] = accuracy
    elif mark:
        found["accuracy"] = found["right"] / found["asked"]
    found["message"] = _message(found)
    return found


def drawn_since(book: Casebook, revision: int) -> tuple[list[DrawnRow], int]:
    """The replies after a revision, and the rows drawn for them: of every validation that is
    aimed at no grade, on the latest table that had one."""
    marked = [(e, mark) for e, mark in _marked(book) if not e.facts["validation"].get("focus")]
    later = [mark for entry, mark in marked if entry.number > revision]
    found, count = [], 0
    for begun in {mark.revision for mark in later if mark.table == later[-1].table}:
        replies, drawn, _ = _replies(book, marked, begun)
        start = max((r.first[1].place for r in replies if r.first[0].number < revision), default=0)
        found += [reply for reply in replies if reply.first[1].place > start]
        count += drawn - start
    return found, count


def _table(book: Casebook) -> int:
    return fingerprint(book.edition.cases.ranks, len(book.spec.grades))


def _draw(book: Casebook, marked: list[tuple[Entry, Mark]]) -> Draw:
    """A validation begins with its first answer, or with a skip of its first row just before."""
    if book.part is not None:
        raise ProjectError("A validation asks about whole cases, not about one part.")
    table = _table(book)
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
        gradings = (_grading(book, draw.revision, rows) for rows in _in_batches(draw.rows))
        found = [(own.grade == grade, own.chances[:, grade].copy()) for own in gradings]
        given, chances = map(np.concatenate, zip(*found, strict=True))
        _focused[book.log] = draw.revision, *focused_order(given, chances)
    _, order, sizes = _focused[book.log]
    answered = {book.case(entry): entry.grade for entry in before if entry.kind == "answer"}
    known = sum(own == name for case, own in answered.items() if isinstance(case, int))
    focus = {"grade": name, "sizes": sizes, "known": known, "rows": len(book.edition.ids)}
    return draw._replace(rows=draw.rows[order], focus=focus)


def _in_batches(rows: np.ndarray) -> list[np.ndarray]:
    return np.array_split(rows, len(rows) // BATCH + 1)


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


def _marked(book: Casebook) -> list[tuple[Entry, Mark]]:
    """Every validation answer ever given, though it be undone, revised or flagged."""
    facts = ((e, e.facts) for e in book.history.entries if e.detail and e.kind == "answer")
    return [(entry, Mark(**own["validation"])) for entry, own in facts if "validation" in own]


def _other_answers(book: Casebook, revision: int, marked: list[tuple[Entry, Mark]]) -> list[int]:
    """How many came before a validation began, and how many after, apart from its own."""
    own = {entry.number for entry, mark in marked if mark.revision == revision}
    answers = (e for each in book.books for e in each.counted if e.kind == "answer")
    later = [e.number > revision for e in answers if e.number not in own]
    return [len(later) - sum(later), sum(later)]


def _is_old(book: Casebook, mark: Mark, marked: list[tuple[Entry, Mark]]) -> bool:
    """Whether the grades rest on something else than when it began, its own answers apart.

    A few answers on other rows are let pass, so that colleagues can work during a validation.
    """
    before, after = _other_answers(book, mark.revision, marked)
    own = {entry.number for entry, other in marked if other.revision == mark.revision}
    later = (
        e for e in book.history.entries[mark.revision :] if e.number not in book.history.undone
    )
    return (
        after >= max(MANY, MANY_SHARE * before)
        or any(_alters(book.of(entry), entry, mark.revision, own) for entry in later)
        or _is_updated(book, mark)
    )


def _alters(book: Casebook, entry: Entry, revision: int, own: set[int]) -> bool:
    """Whether a later entry changes what stood at a revision, or speaks for more than its row."""
    match entry.kind:
        case "answer":
            earlier = book.as_of(entry, revision)
            return earlier is not None and bool(
                earlier.said != book.history.as_now(entry).said
                or entry.target
                or book.reasons_of(earlier)
            )
        case "undo":
            target = book.history[entry.target or 0]
            says = target.grade is not None or target.kind in ("claim", "undo")
            return says and target.number <= revision
        case "claim":  # it makes one grader of two
            return any(
                earlier.grader == entry.grader for earlier in book.history.entries[:revision]
            )
    return entry.kind == "rule" or (entry.kind == "reason" and entry.target not in own)


def _is_updated(book: Casebook, mark: Mark) -> bool:
    """Whether the rows, the spec or what is set aside differ in more than names."""
    then = book.history.edition_at(mark.revision)
    if then == book.history.editions[-1]:
        return False
    with book.reading() as store:
        old, places = store.spec(then.spec_id or 0), store.places(then.number)
    renames, new = book.history.renames_since(mark.revision), book.spec
    return (
        mark.table != _table(book)
        or tuple(map(renames.grade, old.grades)) != new.grades
        or {renames.column(name): column for name, column in old.columns.items()} != new.columns
        or (old.parts != new.parts and not _is_renamed(old, renames, new))
        or old.number != new.number
        or old.shares_by_index != new.shares_by_index
        or any(
            place.flag != places.get(number, Place(None)).flag
            for number, place in book.history.places.items()
            if number <= mark.revision
        )
    )


def _is_renamed(old: Spec, renames: Renames, new: Spec) -> bool:
    """Whether the parts differ in their names alone."""
    try:
        return renames.spec(old).parts == new.parts
    except SpecError:  # two would have one name
        return False


def _latest(book: Casebook, marked: list[tuple[Entry, Mark]]) -> tuple[list[DrawnRow], int, int]:
    """`_replies` of the last validation that has a clear one, with the very last one's strays."""
    revisions = sorted({mark.revision for _, mark in marked}, reverse=True)
    found = [_replies(book, marked, revision) for revision in revisions] or [([], 0, 0)]
    replies, drawn, _ = next((f for f in found if any(r.is_clear for r in f[0])), found[0])
    return replies, drawn, found[0][2]


def _replies(
    book: Casebook, marked: list[tuple[Entry, Mark]], revision: int
) -> tuple[list[DrawnRow], int, int]:
    """One validation's replies, how many rows it drew, and how many replies lie beyond those.

    Asking records nothing, so the draw is taken to reach as far as about half of it has a reply.
    Rows that were picked by hand lie scattered far beyond that.
    """
    by_turn: dict[int, DrawnRow] = {}
    for entry, mark in marked:
        if mark.revision == revision:
            reply = by_turn.setdefault(mark.place, DrawnRow((entry, mark), None))
            if reply.kept is None and entry.number not in book.history.undone:
                by_turn[mark.place] = DrawnRow(reply.first, (entry, mark))
    replies = [by_turn[turn] for turn in sorted(by_turn)]
    marks = (reply.first[1] for reply in replies)
    reached = max(
        (n for n, mark in enumerate(marks, 1) if mark.place - mark.passed <= 2 * n + SLACK),
        default=0,
    )
    drawn = replies[reached - 1].first[1].place if reached else 0
    return replies[:reached], drawn, sum(reply.kept is not None for reply in replies[reached:])


def _message(found: Validation) -> str:
    asked, right = found["asked"], found["right"]
    parts = ["No validation yet."]
    if found["focus"]:
        parts = [focused_message(found["focus"], asked)]
    elif asked:
        parts = [
            f"Validation: {right:,} of {asked:,} random rows had the right grade "
            f"({right / asked:.0%}; 95% interval {found['low']:.0%} to {found['high']:.0%})."
        ]
    if asked and (unclear := found["unclear"]):
        rows = counted(unclear, "drawn row has", "drawn rows have")
        parts.append(f"{rows} no clear blind answer, which widens the interval.")
    if others := found["not_drawn"]:
        rows = counted(others, "answer is", "answers are")
        parts.append(f"{rows} left out of it, since the draw has not reached that far.")
    if found["old"]:
        since = found["answers_since"]
        cause = f"{since:,} answers came" if since >= MANY else "what the grades rest on changed"
        parts.append(
            f"This figure is old: {cause} since. Validate again to measure today's grades."
        )
    return " ".join(parts)
