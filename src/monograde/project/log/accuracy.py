"""How often the grades were right, as read off the marks on a validation's answers."""

from typing import NamedTuple

from monograde.figures import counted
from monograde.learning.claims.validation import (
    share_interval,
)
from monograde.project.log.casebook import Casebook
from monograde.project.log.focus import focused_figures, focused_message
from monograde.project.log.marks import MANY, Mark, Marked, is_old, marked_answers, other_answers
from monograde.project.shapes import Validation
from monograde.project.store.entries import Entry

SLACK = 5  # drawn rows that may be missing, beyond one for each that is answered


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


def figure(book: Casebook) -> Validation:
    """The result of the latest validation that has a clear answer."""
    marked = marked_answers(book)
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
        answers_since=other_answers(book, mark.revision, marked)[1] if mark else 0,
        old=mark is not None and is_old(book, mark, marked),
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
    marked = [
        (e, mark) for e, mark in marked_answers(book) if not e.facts["validation"].get("focus")
    ]
    later = [mark for entry, mark in marked if entry.number > revision]
    found, count = [], 0
    for begun in {mark.revision for mark in later if mark.table == later[-1].table}:
        replies, drawn, _ = _replies(book, marked, begun)
        start = max((r.first[1].place for r in replies if r.first[0].number < revision), default=0)
        found += [reply for reply in replies if reply.first[1].place > start]
        count += drawn - start
    return found, count


def _latest(book: Casebook, marked: Marked) -> tuple[list[DrawnRow], int, int]:
    """`_replies` of the last validation that has a clear one, with the very last one's strays."""
    revisions = sorted({mark.revision for _, mark in marked}, reverse=True)
    found = [_replies(book, marked, revision) for revision in revisions] or [([], 0, 0)]
    replies, drawn, _ = next((f for f in found if any(r.is_clear for r in f[0])), found[0])
    return replies, drawn, found[0][2]


def _replies(book: Casebook, marked: Marked, revision: int) -> tuple[list[DrawnRow], int, int]:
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
