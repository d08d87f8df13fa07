"""Turning entries of the log into results in the user's words."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING

from monograde.figures import counted
from monograde.project.log.project_file import Cache
from monograde.project.shapes import Clash, Difference, Logged, Progress, Recorded, Values
from monograde.project.store.entries import Entry

if TYPE_CHECKING:
    from monograde.learning.learner import Learner


def logged(cache: Cache, entry: Entry) -> Logged:
    log = cache.log
    if entry.number <= log.revision:
        entry = log.as_now(log[entry.number])
    row, flag = log.place(entry)
    values, facts = json.loads(entry.case_values or "null"), entry.facts
    if entry.kind == "rule":
        from monograde.project.editions.edition import for_json

        values, facts = for_json(entry.when), {}
    elif entry.kind == "reason":
        values, facts = {name: values[name] for name in facts["columns"]}, {}
    moved = row is not None and entry.number < log.editions[-1].number
    return Logged(
        entry=entry.number,
        time=entry.time,
        kind=entry.kind,
        id=cache.edition.ids[row or 0] if moved else entry.case_id,
        values=values,
        grade=entry.grade,
        bound=entry.bound,
        by=entry.grader,
        note=entry.note,
        peeked=bool(entry.peeked),
        target=entry.target,
        state=log.state(entry),
        flag=flag,
        detail=facts or None,
    )


def told(cache: Cache, places: Iterable[int]) -> list[Logged]:
    """The entries at these places of the learner's log, such as `Grading.floor_entry`."""
    return [logged(cache, cache.log.counted[place]) for place in places]


def progress(cache: Cache, learner: "Learner | None" = None) -> Progress:
    rows, answered, implied, estimated, clashes = (learner or cache.learner()).progress()
    return Progress(
        revision=cache.log.revision,
        rows=rows,
        answered=answered,
        implied=implied,
        estimated=estimated,
        clashes=clashes,
    )


def recorded(cache: Cache, entries: list[Entry], repeated: bool) -> Recorded:
    """The acknowledgement of an answer with its reasons, of reasons alone, or of a skip."""
    first, log = entries[0], cache.log
    settled, clash = (0, False) if repeated or first.grade is None else cache.outcome(entries)
    earlier = log.replaced_by(first)
    reasons = [entry for entry in entries if entry.kind == "reason"]
    return Recorded(
        entry=first.number,
        id=first.case_id or "",
        grade=log[first.target or 0].grade if first.kind == "reason" else first.grade,
        earlier=None if earlier is None else earlier.grade,
        reasons=[logged(cache, reason) for reason in reasons],
        reasons_dropped=0 if earlier is None or reasons else len(log.reasons_of(earlier)),
        settled=settled,
        clash=clash,
        repeated=repeated,
        progress=progress(cache),
    )


def flagged(cache: Cache) -> list[Logged]:
    """The answers, reasons and rules that an update set aside.

    It leaves out answers that their grader had revised, and reasons that went with their answer.
    """
    log, last = cache.log, {}
    for number, place in sorted(log.places.items()):
        entry = log[number]
        if not place.flag or number in log.undone:
            continue
        if entry.kind == "answer":
            entry = log.as_now(entry)
            last[entry.case_id, entry.case_values, entry.grader] = entry
        elif entry.kind == "rule" or (
            entry.kind == "reason" and log.state(log[entry.target or 0]) == "standing"
        ):
            last[str(number), None, None] = entry
    return [logged(cache, entry) for entry in last.values()]


def clashes(cache: Cache, pairs: Iterable[Iterable[int]]) -> list[Clash]:
    """Pairs of places in the learner's log, side by side in the columns that both speak of."""
    found = []
    for pair in pairs:
        lower, higher = told(cache, pair)
        columns = side_by_side(values_now(cache, lower), values_now(cache, higher))
        found.append(Clash(lower=lower, higher=higher, columns=columns))
    return found


def values_now(cache: Cache, entry: Logged) -> Values:
    """The ordered columns of an entry that counts: for a reason or a rule, those that it names."""
    if entry["kind"] != "answer":
        return entry["values"] or {}
    return cache.edition.ordered_values([cache.log.row(cache.log[entry["entry"]]) or 0])[0]


def side_by_side(lower: Values, higher: Values) -> list[Difference]:
    shared = (name for name in lower if name in higher)
    return [Difference(column=name, lower=lower[name], higher=higher[name]) for name in shared]


def rule_text(cache: Cache, entry: Logged) -> str:
    """A stated rule or a reason in words: "at least high if income is 60 or more"."""
    columns, raising = cache.log.spec.columns, entry["bound"] == "at least"
    conditions = []
    for name, value in (entry["values"] or {}).items():
        text = "blank" if value is None else cache.edition.look.spell(name, value)
        column, beyond = columns.get(name), ""
        if column is not None and entry["state"] != "flagged" and value is not None:
            if text in ("TRUE", "FALSE") and column.kind in ("up", "down"):
                beyond = "" if (text == "TRUE") == (raising == (column.kind == "up")) else " or not"
            elif column.kind in ("up", "down"):
                words = (
                    ("earlier", "later")
                    if cache.edition.measure(name) == "date"
                    else ("less", "more")
                )
                beyond = f" or {words[raising == (column.kind == 'up')]}"
            elif column.chains and not all(
                c[-raising] == value for c in column.chains if value in c
            ):
                beyond = " or above" if raising else " or below"
        conditions.append(f"{name} is {text}{beyond}")
    return f"{entry['bound']} {entry['grade']} if {' and '.join(conditions)}"


def clash_message(cache: Cache, left_open: int, *, done: bool) -> str | None:
    """What to say while clashes leave rows open, or remain when the rest is `done`."""
    pairs = cache.learner().n_clashes
    if not (left_open or (done and pairs)):
        return None
    rows = counted(left_open, "row")
    state = f"leave{'s' * (pairs == 1)} {rows} open" if left_open else f"remain{'s' * (pairs == 1)}"
    clashes, they = ("1 clash", "it is") if pairs == 1 else (f"{pairs:,} clashes", "they are")
    return f"{clashes} {state}. The table is not finished until {they} resolved."
