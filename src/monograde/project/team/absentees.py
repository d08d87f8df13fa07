"""Cases that were answered elsewhere while an update here took their rows away."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from monograde.project.editions.edition import Edition
from monograde.project.editions.seen_values import agree, seen_values
from monograde.project.log.casebook import Casebook
from monograde.project.log.trails import Trails
from monograde.project.store.entries import Entry

Finder = Callable[[Edition, list[int]], list[int | None]]  # the rows of some cases in an edition


class Absentee(NamedTuple):
    """A case with the last row that it `had` here, and its id and values on that row."""

    had: tuple[int, int]  # the edition and the row
    name: str
    values: str  # as today's spec reads them
    answer: Entry | None  # one that the case has here already, and that counts in no row


def absentees(book: Casebook, seen: Mapping[int, str], find: Finder) -> dict[int, Absentee]:
    """Those of some cases in no row that once had one. `seen` has their values.

    `find` compares only what an edition ordered, so the rest of what is ordered now must agree too.
    """
    history, now = book.history, book.edition
    found: dict[int, Absentee] = {}
    trails = Trails(history, book.places_at)
    for start in sorted(trails.latest_first[1:], key=lambda start: start.number in trails.undone):
        if not (pending := [case for case in seen if case not in found]):
            break
        then = book.edition_at(start.number).renamed(history.renames_since(start.number))
        if now.part is not None and (then.part is None or not then.has_inputs_of(now)):
            continue
        pairs = zip(pending, find(then, pending), strict=True)
        if not (rows := {case: row for case, row in pairs if row is not None}):
            continue
        answers = _outlived(book, trails, start.number)
        added = [name for name in now.spec.sources if name not in then.spec.sources]
        read = seen_values(then.shown[list(rows.values())], then, now)
        for (case, row), values in zip(rows.items(), read, strict=True):
            if values is not None and agree(values, seen[case], added):
                found[case] = Absentee((start.number, row), then.ids[row], values, answers.get(row))
    return found


def _outlived(book: Casebook, trails: Trails, edition: int) -> dict[int | None, Entry]:
    """The answers that count in no row, by the rows that their cases had in an edition."""
    return {
        place.row: entry
        for entry in book.counted
        if entry.kind == "answer" and book.history.place(entry).values
        if (place := trails.seen(trails.lineage(book.history[entry.number]), edition))
    }
