"""The mark on each answer of a validation, and whether the grades that it scored still stand.

A mark holds all that scores its answer, so nothing later changes a validation's figure.
"""

from typing import Any, NamedTuple

from monograde.errors import SpecError
from monograde.learning.claims.validation import (
    fingerprint,
)
from monograde.project.editions.renames import Renames
from monograde.project.log.casebook import Casebook
from monograde.project.store.entries import Entry, Place
from monograde.tables.spec import Spec

# A validation is old after this many other answers, if they are this share of those before it.
MANY, MANY_SHARE = 10, 0.2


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


Marked = list[tuple[Entry, Mark]]


def marked_answers(book: Casebook) -> Marked:
    """Every validation answer ever given, though it be undone, revised or flagged."""
    facts = ((e, e.facts) for e in book.history.entries if e.detail and e.kind == "answer")
    return [(entry, Mark(**own["validation"])) for entry, own in facts if "validation" in own]


def table_fingerprint(book: Casebook) -> int:
    return fingerprint(book.edition.cases.ranks, len(book.spec.grades))


def other_answers(book: Casebook, revision: int, marked: Marked) -> list[int]:
    """How many came before a validation began, and how many after, apart from its own."""
    own = {entry.number for entry, mark in marked if mark.revision == revision}
    answers = (e for each in book.books for e in each.counted if e.kind == "answer")
    later = [e.number > revision for e in answers if e.number not in own]
    return [len(later) - sum(later), sum(later)]


def is_old(book: Casebook, mark: Mark, marked: Marked) -> bool:
    """Whether the grades rest on something else than when it began, its own answers apart.

    A few answers on other rows are let pass, so that colleagues can work during a validation.
    """
    before, after = other_answers(book, mark.revision, marked)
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
    old, places = book.spec_at(mark.revision), book.places_at(then.number)
    renames, new = book.history.renames_since(mark.revision), book.spec
    return (
        mark.table != table_fingerprint(book)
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
