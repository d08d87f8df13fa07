"""What can be checked in format 1, which has no checksums: that its rows make sense."""

import json
import sqlite3
from datetime import datetime
from types import NoneType
from typing import Any

from monograde.errors import MonogradeError
from monograde.project.store.contents import Store
from monograde.project.store.entries import Entry, Place

_CASE = (int, str, str)
_NO_CASE, _NO_GRADES = (NoneType,) * 3, (NoneType,) * 2
_SHAPES = {  # the types from `position` to `high`
    "answer": (*_CASE, str, str),
    **dict.fromkeys(["skip", "failure"], _CASE + _NO_GRADES),
    **dict.fromkeys(["start", "update", "undo"], _NO_CASE + _NO_GRADES),
}
_FLAGGED = [Place(None, flag) for flag in ("changed", "left", "changed or left", "grade")]
_STRATEGIES = ("auto", "greedy", "gbs", "random", "random-no-inference")


def is_settings(uid: Any, strategy: Any, seed: Any) -> bool:
    return isinstance(uid, str) and strategy in _STRATEGIES and _is_within(seed, 2**32)


def is_entry(entry: Entry) -> bool:
    """Whether the entry makes sense by itself."""
    if tuple(map(type, entry[3:8])) != _SHAPES.get(entry.kind):
        return False
    try:
        datetime.fromisoformat(entry.time)
        values = json.loads(entry.case_values or "{}")
    except (TypeError, ValueError):
        return False
    begins = isinstance(entry.table_id, int) and isinstance(entry.spec_id, int)
    aimed = _is_within(entry.target, entry.number) and entry.target != 0
    return (
        isinstance(values, dict)
        and entry.peeked in (0, 1)
        and all(isinstance(t, str | None) for t in (entry.grader, entry.note, entry.request_key))
        and (aimed or (entry.target is None and entry.kind != "undo"))
        and (entry.kind == "start") == (entry.number == 1)
        and (
            entry.kind in ("start", "update", "undo")
            if begins
            else entry.kind not in ("start", "update") and entry[12:14] == (None, None)
        )
    )


def check(store: Store, entries: list[Entry]) -> None:
    """Raise `sqlite3.DatabaseError` unless the whole log fits its tables, specs and places."""
    _require(bool(entries) and is_settings(*store.settings()))
    named = {entry.case_id for entry in entries}
    rows, grades, row_of, cases = 0, set[str](), dict[str | None, int](), set[int | None]()
    for number, entry in enumerate(entries, 1):
        _require(entry.number == number and is_entry(entry))
        if entry.kind == "undo":
            cases.discard(entry.target)
        if entry.table_id is not None:
            rows, grades, row_of = _edition(store, entry, named)
            places = store.places(number)
            _require(cases <= places.keys() and all(_is_place(p, rows) for p in places.values()))
        elif entry.position is not None:
            cases.add(number)
            _require(_is_within(entry.position, rows))
            _require(row_of.get(entry.case_id, entry.position) == entry.position)
            _require(entry.kind != "answer" or {entry.low, entry.high} <= grades)


def _edition(
    store: Store, entry: Entry, named: set[str | None]
) -> tuple[int, set[str], dict[str | None, int]]:
    """The number of its rows, its grades, and the rows of the `named` ids."""
    from monograde.tables import row_ids

    try:
        spec = store.spec(entry.spec_id or 0)
        ids = row_ids(store.table(entry.table_id or 0), spec)
    except (MonogradeError, TypeError, AttributeError) as error:
        raise sqlite3.DatabaseError("its spec does not fit its table") from error
    rows = ids.is_in([id for id in named if isinstance(id, str)]).arg_true()
    return len(ids), set(spec.grades), dict(zip(ids.gather(rows), rows, strict=True))


def _is_place(place: Place, rows: int) -> bool:
    return _is_within(place.row, rows) if place.flag is None else place in _FLAGGED


def _is_within(value: Any, end: int) -> bool:
    return isinstance(value, int) and 0 <= value < end


def _require(holds: bool) -> None:
    if not holds:
        raise sqlite3.DatabaseError("its log does not fit together")
