"""Every change to a project: each is checked and committed in one transaction."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from monograde.errors import ProjectError, StaleError
from monograde.learning import STRATEGIES
from monograde.project import store as files
from monograde.project.cache import Cache, load_edition, stamped
from monograde.project.edition import Edition
from monograde.project.entries import Entry
from monograde.project.log import ABOUT_A_CASE, Log
from monograde.project.store import Store
from monograde.tables import known_grades


def case_entries(edition: Edition, rows: list[int], drafts: Sequence[Entry]) -> list[Entry]:
    """The drafts, each with its row's position, id and ordered values filled in."""
    cases = zip(rows, edition.ids.gather(rows), edition.ordered_values(rows), strict=True)
    return [
        draft._replace(position=row, case_id=id, case_values=json.dumps(values, ensure_ascii=False))
        for draft, (row, id, values) in zip(drafts, cases, strict=True)
    ]


def start(
    path: Path,
    edition: Edition,
    *,
    grid: bool,
    known: str | None,
    by: str | None,
    strategy: str,
    seed: int,
) -> None:
    """Make a project file, once everything that goes into it has proved usable."""
    edition.validate()
    if not 0 <= seed < 2**32:
        raise ProjectError(f"The seed {seed} is out of range. Give one from 0 to {2**32 - 1}.")
    if strategy not in STRATEGIES:
        raise ProjectError(f"There is no strategy {strategy!r}. Use {', '.join(STRATEGIES)}.")
    answers = []
    if known is not None:
        grades, grader = edition.spec.grades, Log().grader(by)
        low, high = known_grades(edition.table, known, edition.spec)
        rows = np.flatnonzero(low >= 0).tolist()
        # Marked as peeked: nobody knows that these were given blind, so none is a spot check.
        draft = Entry(grader=grader, note=f"from column {known}", peeked=True)
        drafts = [draft._replace(low=grades[low[row]], high=grades[high[row]]) for row in rows]
        answers = case_entries(edition, rows, drafts)
    with files.create(path, strategy, seed) as store:
        table_id, spec_id = store.add_table(edition.table, grid), store.add_spec(edition.spec)
        first = Entry(kind="start", table_id=table_id, spec_id=spec_id)
        store.append(stamped([first, *answers], 0))


def record(
    cache: Cache, id: str | int, draft: Entry, grade: object = None, seen: int | None = None
) -> tuple[Entry, bool]:
    """Log an answer, skip or failure. Returns its entry, and whether it was there already."""
    log = cache.log
    with cache.writing() as store:
        if draft.request_key in log.by_key:
            return _repeated(log, draft, str(id).strip()), True
        edition = cache.edition
        if seen is not None and log.editions[-1].number > seen:
            raise StaleError(
                "The table was updated after this question was asked, so nothing was recorded. "
                "Look at the case again."
            )
        row = edition.row(id)
        draft = draft._replace(grader=log.grader(draft.grader))
        if seen is not None and any(
            (entry.position, entry.grader) == (row, draft.grader) and entry.number not in log.undone
            for entry in log.entries[seen:]
        ):
            raise StaleError(
                f"Case {id} was answered or skipped after this question was asked, so nothing was "
                "recorded. Look at the case again."
            )
        if draft.kind == "answer":
            draft = with_grade(draft, edition, grade)
        if draft.target is not None:
            draft = _overruling(log, draft, row)
        (entry,) = cache.append(store, case_entries(edition, [row], [draft]))
    return entry, False


def with_grade(draft: Entry, edition: Edition, grade: object) -> Entry:
    """The draft with a grade, a "low..high" or a (low, high), in the spec's own spelling."""
    spec = edition.spec
    if isinstance(grade, tuple | list):
        grade = "..".join(map(str, grade))
    low, high = spec.grade_range(grade)
    return draft._replace(low=spec.grades[low], high=spec.grades[high])


def _repeated(log: Log, draft: Entry, id: str | None = None) -> Entry:
    entry = log.by_key[draft.request_key or ""]
    if (entry.kind, entry.case_id) != (draft.kind, id):
        raise ProjectError(
            f"The key {draft.request_key!r} belongs to entry {entry.number}, which is another "
            "request. Give each request a key of its own."
        )
    return entry


def _overruling(log: Log, draft: Entry, row: int) -> Entry:
    target = next((e for e in log.answers_on(row).values() if e.number == draft.target), None)
    if target is None:
        raise StaleError(
            f"Entry {draft.target} is not a standing answer on this case, so nothing was recorded. "
            "`monograde history` lists the entries."
        )
    return draft._replace(target=None) if target.grader == draft.grader else draft


def undo(cache: Cache, draft: Entry, seen: int | None) -> Entry:
    """Log that `draft.target` is taken back, or without one the last thing done."""
    log = cache.log
    with cache.writing() as store:
        if draft.request_key in log.by_key:
            return _repeated(log, draft)
        if draft.target is None and seen not in (None, log.revision):
            raise StaleError(
                "The project has changed meanwhile, so nothing was undone. Look again."
            )
        grader = log.grader(draft.grader)
        target = _last(log, grader) if draft.target is None else _numbered(log, draft.target)
        draft = draft._replace(target=target.number, grader=grader)
        if target.kind != "update":
            return cache.append(store, [draft])[0]
        *_, previous, latest = (e for e in log.editions if _can_undo(log, e) or e.kind == "start")
        if target != latest:
            raise ProjectError(f"Undo the later update, entry {latest.number}, before this one.")
        draft = draft._replace(table_id=previous.table_id, spec_id=previous.spec_id)
        return _bring_in(cache, store, load_edition(store, previous), draft)


def _can_undo(log: Log, entry: Entry) -> bool:
    return entry.kind in (*ABOUT_A_CASE, "update") and entry.number not in log.undone


def _last(log: Log, grader: str | None) -> Entry:
    for entry in reversed(log.entries):
        if _can_undo(log, entry) and grader in (None, entry.grader):
            return entry
    whose = "" if grader is None else f" by {grader!r}"
    raise ProjectError(f"There is nothing to undo: no answer, skip or update{whose} stands.")


def _numbered(log: Log, number: int) -> Entry:
    if number in log.undone:
        raise StaleError(f"Entry {number} is undone already.")
    if not (1 <= number <= log.revision and _can_undo(log, log[number])):
        raise ProjectError(
            f"Entry {number} is no answer, skip, failure or update, so it cannot be undone. "
            "`monograde history` lists the entries."
        )
    return log[number]


def undo_all(cache: Cache, kinds: Sequence[str], by: str | None) -> int:
    """Take back every entry of these kinds that counts, and say how many there were."""
    with cache.writing() as store:
        targets = [entry.number for entry in cache.log.counted if entry.kind in kinds]
        draft = Entry(kind="undo", grader=cache.log.grader(by))
        cache.append(store, [draft._replace(target=number) for number in targets])
    return len(targets)


def update(cache: Cache, new: Edition, *, grid: bool, by: str | None) -> Entry:
    """Bring in a new edition. The earlier tables and specs stay in the file."""
    new.validate()
    current, old = cache.log.editions[-1], cache.edition
    with cache.writing() as store:
        if cache.log.editions[-1] != current:
            raise StaleError("Another update came first, so nothing was changed. Try again.")
        same_table = new.table.schema == old.table.schema and new.table.equals(old.table)
        draft = Entry(
            kind="update",
            grader=cache.log.grader(by),
            table_id=current.table_id if same_table else store.add_table(new.table, grid),
            spec_id=store.add_spec(new.spec),
        )
        return _bring_in(cache, store, new, draft)


def _bring_in(cache: Cache, store: Store, edition: Edition, draft: Entry) -> Entry:
    places = cache.places_in(edition, store)
    (entry,) = cache.append(store, [draft])
    store.add_places(entry.number, places)
    return entry
