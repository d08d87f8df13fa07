"""Entries and counts as results, with ids and names in place of rows and indices."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from monograde.figures import counted
from monograde.project.log.casebook import Casebook
from monograde.project.shapes import Clash, Difference, Logged, Progress, Values, for_json
from monograde.project.store.entries import Entry
from monograde.tables.names import match_key
from monograde.tables.spec import Spec

if TYPE_CHECKING:
    from monograde.learning.learner import Learner


def logged(book: Casebook, entry: Entry) -> Logged:
    book, history, id = book.of(entry), book.history, entry.case_id
    if entry.number <= history.revision:
        entry = history.as_now(history[entry.number])
    if entry.number < history.editions[-1].number and (case := book.case(entry)) is not None:
        id = book.id_of(case)
    return Logged(
        entry=entry.number,
        time=entry.time,
        kind=entry.kind,
        id=id,
        part=book.part or entry.part or None,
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
        detail=None if entry.bound else _detail(entry),
    )


def _detail(entry: Entry) -> dict[str, Any] | None:
    """A signed scorecard goes by its fingerprint: the whole of it would swamp a history."""
    bulk = ("scorecard", "names") if entry.kind == "sign" else ()
    return {key: value for key, value in entry.facts.items() if key not in bulk} or None


def each_logged(book: Casebook, entries: Iterable[Entry]) -> list[Logged]:
    return [logged(book, entry) for entry in entries]


def book_of(book: Casebook, entry: Logged) -> Casebook:
    """The casebook of a result's entry, which may be a rule that is only tried."""
    if entry["kind"] == "rule":
        return book.of(Entry(kind="rule").in_part(entry["part"]))
    return book.of(book.history[entry["entry"]])


def at_indices(book: Casebook, indices: Iterable[int]) -> list[Logged]:
    """The entries at these indices of the learner's log."""
    return [logged(book, book.counted[index]) for index in indices]


def progress(book: Casebook, learner: "Learner | None" = None) -> Progress:
    """Of the whole, with its parts' clashes. `learner` takes the place of this casebook's own."""
    whole = book.whole
    if whole.parts:
        learner = whole.hierarchy.with_part(book.part, learner)
    counts = (learner or whole.learner).progress()._asdict()
    sample = {"sample": True} if whole.edition.is_sample else {}
    return {"revision": book.history.revision, **counts, **sample}  # type: ignore[typeddict-item]


def count_answers(book: Casebook) -> tuple[int, int]:
    """The standing answers, its parts' too; and how many of those are in no row."""
    rows = [own.learner.state.standing.answers.row for own in book.books]
    return sum(map(len, rows)), sum(int((own < 0).sum()) for own in rows)


def clash(book: Casebook, pair: Iterable[int]) -> Clash:
    """Two indices in the learner's log, side by side in the columns that both speak of."""
    lower, higher = at_indices(book, pair)
    values = values_now(book, lower), values_now(book, higher)
    return Clash(lower=lower, higher=higher, columns=side_by_side(book.spec, *values))


def values_now(book: Casebook, entry: Logged) -> Values:
    """The ordered columns of an entry that counts: for a reason or a rule, those that it names."""
    book = book_of(book, entry)
    case = None if entry["bound"] else book.case(book.history[entry["entry"]])
    if case is None:
        return entry["values"] or {}
    return for_json({n: value for n, value in book.plain(case).items() if n in book.spec.columns})


def side_by_side(spec: Spec, lower: Values, higher: Values) -> list[Difference]:
    """One unordered value may have two spellings, if the cases come from different tables."""
    found = []
    for name in filter(higher.__contains__, lower):
        one, other = lower[name], higher[name]
        same = isinstance(one, str) and match_key(one) == match_key(other)
        found.append(Difference(column=name, lower=one, higher=one if same else other))
        column = spec.columns.get(name)
        if column and one != other and column.in_middle(one) and column.in_middle(other):
            found[-1]["alike"] = True
    return found


def clash_message(book: Casebook, left_open: int, *, done: bool) -> str | None:
    """What to say while clashes leave rows open, or remain when the rest is `done`."""
    pairs = sum(own.learner.n_clashes for own in book.books)
    if not (left_open or (done and pairs)):
        return None
    rows = counted(left_open, "cell" if book.whole.parts else "row")
    state = f"leave{'s' * (pairs == 1)} {rows} open" if left_open else f"remain{'s' * (pairs == 1)}"
    clashes, they = ("1 clash", "it is") if pairs == 1 else (f"{pairs:,} clashes", "they are")
    return f"{clashes} {state}. The table is not finished until {they} resolved."
