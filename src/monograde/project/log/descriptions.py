"""Entries and counts as results, with ids and names in place of rows and indices."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from monograde.figures import counted
from monograde.project.log.casebook import Casebook
from monograde.project.shapes import Clash, Difference, Logged, Progress, Values, for_json
from monograde.project.store.entries import Entry
from monograde.tables.names import match_key

if TYPE_CHECKING:
    from monograde.learning.learner import Learner


def logged(book: Casebook, entry: Entry) -> Logged:
    history, id = book.history, entry.case_id
    if entry.number <= history.revision:
        entry = history.as_now(history[entry.number])
    if entry.number < history.editions[-1].number and (case := book.case(entry)) is not None:
        id = book.id_of(case)
    return Logged(
        entry=entry.number,
        time=entry.time,
        kind=entry.kind,
        id=id,
        values=for_json(entry.values) if entry.case_values or entry.bound else None,
        grade=entry.grade,
        number=entry.given_number,
        bound=entry.bound,
        by=entry.grader,
        note=entry.note,
        peeked=bool(entry.peeked),
        target=entry.target,
        state=book.state(entry),
        flag=history.place(entry).flag,
        detail=None if entry.bound else entry.facts or None,
    )


def each_logged(book: Casebook, entries: Iterable[Entry]) -> list[Logged]:
    return [logged(book, entry) for entry in entries]


def at_indices(book: Casebook, indices: Iterable[int]) -> list[Logged]:
    """The entries at these indices of the learner's log, such as `Grading.floor_entry`."""
    return [logged(book, book.counted[index]) for index in indices]


def progress(book: Casebook, learner: "Learner | None" = None) -> Progress:
    counts = (learner or book.learner).progress()._asdict()
    return {"revision": book.history.revision, **counts}  # type: ignore[typeddict-item]


def answers_in_no_row(book: Casebook) -> int:
    return int((book.learner.state.standing.answers.row < 0).sum())


def clashes(book: Casebook, pairs: Iterable[Iterable[int]]) -> list[Clash]:
    """Pairs of indices in the learner's log, side by side in the columns that both speak of."""
    found = []
    for pair in pairs:
        lower, higher = at_indices(book, pair)
        columns = side_by_side(values_now(book, lower), values_now(book, higher))
        found.append(Clash(lower=lower, higher=higher, columns=columns))
    return found


def values_now(book: Casebook, entry: Logged) -> Values:
    """The ordered columns of an entry that counts: for a reason or a rule, those that it names."""
    case = None if entry["bound"] else book.case(book.history[entry["entry"]])
    return (entry["values"] or {}) if case is None else for_json(book.plain(case))


def side_by_side(lower: Values, higher: Values) -> list[Difference]:
    """One unordered value may have two spellings, if the cases come from different tables."""
    found = []
    for name in filter(higher.__contains__, lower):
        one, other = lower[name], higher[name]
        same = isinstance(one, str) and match_key(one) == match_key(other)
        found.append(Difference(column=name, lower=one, higher=one if same else other))
    return found


def clash_message(book: Casebook, left_open: int, *, done: bool) -> str | None:
    """What to say while clashes leave rows open, or remain when the rest is `done`."""
    pairs = book.learner.n_clashes
    if not (left_open or (done and pairs)):
        return None
    rows = counted(left_open, "row")
    state = f"leave{'s' * (pairs == 1)} {rows} open" if left_open else f"remain{'s' * (pairs == 1)}"
    clashes, they = ("1 clash", "it is") if pairs == 1 else (f"{pairs:,} clashes", "they are")
    return f"{clashes} {state}. The table is not finished until {they} resolved."
