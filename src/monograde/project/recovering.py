"""Make a new project of what is still intact in a damaged one.

Entries keep their numbers, so that targets and question sheets still hold. One that is lost leaves
an entry of the kind `lost`. If the damage spared every table and spec, the whole history is kept.
Otherwise the new project has only the last of each, and the answers that can be found in that.
"""

import json
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from monograde.errors import MonogradeError, ProjectError
from monograde.project.edition import Edition, load_edition
from monograde.project.entries import Entry, Place, stamped
from monograde.project.history import renamed, stated_rule
from monograde.project.inputs import as_edition, as_spec
from monograde.project.renames import Renames
from monograde.project.store import Settings, create, is_project, plausible, roll_back
from monograde.project.store.salvage import Remains, salvage
from monograde.tables import FilePath, Spec


class Lost(TypedDict):
    """An entry that was not saved. Its words are what it seems to say, and may be wrong."""

    entry: int
    kind: str | None
    id: str | None
    grade: str | None


class Recovered(TypedDict):
    out: str
    entries: int  # that were saved
    lost: list[Lost]
    checked: bool  # whether checksums prove what was saved
    updates_kept: bool


@dataclass
class _Contents:
    entries: dict[int, Entry]
    editions: dict[int, Edition]  # by the number of the entry that begins it
    places: dict[int, dict[int, Place]]


def recover(path: Path, out: Path, table: Any, spec: Spec | FilePath | None) -> Recovered:
    roll_back(path)
    remains = salvage(path)
    if not (is_project(path) or remains.proved["log"]):
        raise ProjectError(
            f"{path} is not a monograde project.", remedy="Name the damaged one first."
        )
    whole = _whole(remains) if table is None and spec is None else None
    contents = whole or _last_edition_only(path, remains, table, spec)
    last = max(remains.keys["log"] | contents.entries.keys())
    _write(out, remains.settings(), contents, last)
    known = remains.entries()
    undone = {entry.target for entry in known.values() if entry.kind == "undo"}
    missing = [
        known.get(number) or remains.doubtful(number)
        for number in range(2, last + 1)
        if number not in contents.entries and number not in undone
    ]
    return Recovered(
        out=str(out),
        entries=len(contents.entries),
        lost=[_as_lost(entry) for entry in missing if entry.table_id is None],
        checked=remains.checked,
        updates_kept=whole is not None or len(remains.keys["specs"]) <= 1,
    )


def _start() -> Entry:
    """The first entry is the same in every project, but for its time."""
    return stamped([Entry(kind="start", table_id=1, spec_id=1)], 0)[0]


def _whole(remains: Remains) -> _Contents | None:
    entries = {1: _start()} | remains.entries()
    starts = [entry for entry in entries.values() if entry.table_id is not None]
    numbers = {entry.number for entry in starts}
    if not numbers >= remains.keys["places"]:
        return None
    try:
        if not remains.checked:
            plausible.check(remains, list(entries.values()))
        editions = {entry.number: load_edition(remains, entry) for entry in starts}
        editions[max(numbers)].validate()
        return _Contents(entries, editions, {n: remains.places(n) for n in numbers - {1}})
    except (sqlite3.DatabaseError, MonogradeError):
        return None


def _last_edition_only(
    path: Path, remains: Remains, table: Any, spec: Spec | FilePath | None
) -> _Contents:
    entries = remains.entries()
    starts = [entry for entry in entries.values() if entry.table_id is not None]
    newest = {name: max(remains.keys[name], default=1) for name in ("specs", "parts")}
    last = Entry(table_id=newest["parts"], spec_id=newest["specs"])
    if newest["specs"] in {entry.spec_id for entry in starts}:
        last = starts[-1]
    edition = _edition(path, remains, last, table, spec)
    places: dict[int, Place] = {}
    with suppress(sqlite3.DatabaseError):
        places = remains.places(last.number or max(remains.keys["places"], default=0))

    others = [entry for entry in entries.values() if entry.table_id is None]
    if len(starts) > 1:
        since = {start.number: Renames.between(starts, start) for start in starts}
        others = [
            renamed(e, since[max((n for n in since if n < e.number), default=starts[0].number)])
            for e in others
        ]
    first = entries.get(1) or _start()
    kept = {entry.number: entry for entry in [first, *_fitting(others, edition, places)]}
    return _Contents(kept, {1: edition}, {})


def _edition(
    path: Path, remains: Remains, last: Entry, table: Any, spec: Spec | FilePath | None
) -> Edition:
    if spec is None:
        try:
            spec = remains.spec(last.spec_id or 0)
        except (sqlite3.DatabaseError, MonogradeError):
            raise _cannot_do_without(path, remains, "spec") from None
    spec = as_spec(spec)
    if table is not None:
        edition = as_edition(table, spec)
        edition.validate()
        return edition
    table_id, grid, detail = last.table_id or 0, False, dict[str, Any]()
    with suppress(sqlite3.DatabaseError):
        grid, detail = remains.is_grid(table_id), remains.table_detail(table_id) or {}
    try:
        edition = as_edition(None if grid else remains.table(table_id), spec)
        edition.source, edition.about = detail.get("source", ""), detail.get("about") or {}
        edition.validate()
    except (sqlite3.DatabaseError, MonogradeError):
        raise _cannot_do_without(path, remains, "table") from None
    return edition


def _cannot_do_without(path: Path, remains: Remains, part: str) -> ProjectError:
    answers = sum(entry.kind == "answer" for entry in remains.entries().values())
    return ProjectError(
        f"The {part} in {path} is damaged. Answers that are intact: {answers:,}.",
        remedy=f"To save them, give the {part} once more, as a file: add --{part} FILE.",
        setting=part,
    )


def _fitting(entries: list[Entry], edition: Edition, places: dict[int, Place]) -> list[Entry]:
    """The entries that mean the same in this edition, each moved to its case's row."""
    about_cases = [entry for entry in entries if entry.position is not None]
    if edition.spec.id is None:
        rows = [places.get(entry.number, Place(entry.position)).row for entry in about_cases]
    else:
        rows = edition.rows([entry.case_id or "" for entry in about_cases])
    size = len(edition.table)
    found = {
        e: r for e, r in zip(about_cases, rows, strict=True) if r is not None and 0 <= r < size
    }
    kept = [
        entry._replace(position=row, case_id=edition.ids[row])
        for (entry, row), values in zip(
            found.items(), edition.ordered_values(list(found.values())), strict=True
        )
        if json.loads(entry.case_values or "{}") == values
        and (entry.grade is None or edition.has_range(*_ends(entry)))
    ]
    for entry in entries:
        if entry.position is None and not places.get(entry.number, Place(None)).flag:
            with suppress(MonogradeError):
                if entry.kind == "rule":
                    stated_rule(entry, edition.spec)
                kept.append(entry)
    return kept


def _ends(entry: Entry) -> tuple[str | None, str | None]:
    return entry.low or entry.high, entry.high or entry.low


def _write(out: Path, settings: Settings, contents: _Contents, last: int) -> None:
    entries = stamped([Entry(kind="lost")] * last, 0)
    with create(out, settings.strategy, settings.seed, settings.uid) as store:
        table_ids: dict[int | None, int] = {}
        for number, entry in contents.entries.items():
            if edition := contents.editions.get(number):
                if entry.table_id not in table_ids:
                    added = store.add_table(edition.table, edition.grid, edition.detail)
                    table_ids[entry.table_id] = added
                spec_id = store.add_spec(edition.spec)
                entry = entry._replace(table_id=table_ids[entry.table_id], spec_id=spec_id)
            if entry.kind == "answer" and entry.target not in contents.entries:
                entry = entry._replace(target=None)
            entries[number - 1] = entry
        store.append(entries)
        for number, places in contents.places.items():
            store.add_places(number, places)


def _as_lost(entry: Entry) -> Lost:
    kind, id, grade = (
        t if isinstance(t, str) and t else None for t in (entry.kind, entry.case_id, entry.grade)
    )
    return Lost(entry=entry.number, kind=kind, id=id, grade=grade)
