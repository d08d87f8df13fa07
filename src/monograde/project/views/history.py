"""The log a page at a time, with what each update changed and each undo took back."""

from dataclasses import replace
from typing import TypedDict

from monograde.project.editions.renames import Renames
from monograde.project.log import undo
from monograde.project.log.descriptions import logged
from monograde.project.log.project_file import Cache
from monograde.project.shapes import Logged
from monograde.project.store import transaction
from monograde.project.store.entries import Entry
from monograde.project.views.cases import spelt
from monograde.tables import Column, Spec

PAGE_SIZE = 10


class Step(Logged):
    changes: list[str]  # of an update, in words
    takes_back: "Step | None"  # of an undo


class PageOfSteps(TypedDict):
    page: int
    page_size: int
    total: int
    steps: list[Step]  # newest first
    last_step: Step | None


class Guards(TypedDict):
    """Arguments of `Project.answer`."""

    seen: int
    replaces: int | None


def page_of_steps(cache: Cache, page: int, by: str | None) -> PageOfSteps:
    total = cache.log.revision
    end = max(total - page * PAGE_SIZE, 0)
    entries = cache.log.entries[max(end - PAGE_SIZE, 0) : end]
    steps = [step(cache, entry) for entry in reversed(entries)]
    last = last_step(cache, by)
    return PageOfSteps(page=page, page_size=PAGE_SIZE, total=total, steps=steps, last_step=last)


def last_step(cache: Cache, by: str | None) -> Step | None:
    """The step that this grader's undo would take back."""
    entry = undo.last_step(cache.log, [cache.log.grader(by)])
    return entry and step(cache, entry)


def step(cache: Cache, entry: Entry) -> Step:
    undone = cache.log[entry.target] if entry.kind == "undo" and entry.target else None
    return Step(
        **spelt(cache, logged(cache, entry)),
        changes=_changes(cache, entry) if entry.kind == "update" else [],
        takes_back=undone and step(cache, undone),
    )


def standing(cache: Cache, number: int | None) -> Guards:
    return Guards(seen=cache.log.revision, replaces=number and _successor(cache, number))


def _successor(cache: Cache, number: int) -> int | None:
    """The standing answer that has taken the place of entry `number`; itself, if it stands."""
    log = cache.log
    if not 1 <= number <= log.revision:
        return None
    for answer in log.answers_on(log.row(log[number])).values():
        earlier: Entry | None = answer
        while earlier is not None and earlier.number > number:
            earlier = log.replaced_by(earlier)
        if earlier is not None and earlier.number == number:
            return answer.number
    return None


def _changes(cache: Cache, update: Entry) -> list[str]:
    before = cache.log.edition_at(update.number - 1)
    with transaction(cache.path) as store:
        old, new = store.spec(before.spec_id or 0), store.spec(update.spec_id or 0)
        tables = [store.table_detail(e.table_id or 0) or {} for e in (before, update)]
        stored = before.table_id != update.table_id and not store.is_grid(update.table_id or 0)
    renames = Renames.of(update)
    sizes = [(table.get("source"), table.get("rows")) for table in tables]
    replaced = stored and not (renames.columns and sizes[0] == sizes[1])
    named = [
        f"Renamed “{a}” to “{b}”" for a, b in [*renames.grades.items(), *renames.columns.items()]
    ]
    return (
        [f"Brought in {sizes[1][0] or 'another table'}"] * replaced
        + named
        + spec_changes(old, new, renames)
    )


def spec_changes(old: Spec, new: Spec, renames: Renames | None = None) -> list[str]:
    """What differs between two specs besides `renames`, a phrase for each change.

    >>> spec = Spec.from_dict({"grades": ["no", "yes"], "columns": {"a": "up", "b": "up"}})
    >>> spec_changes(spec, spec.reversed("a").without("b"))
    ['Left out “b”', 'Reversed “a”']
    """
    if renames:
        columns = {renames.column(name): column for name, column in old.columns.items()}
        shares = {renames.grade(name): share for name, share in old.shares.items()}
        grades, id = tuple(map(renames.grade, old.grades)), old.id and renames.column(old.id)
        old = replace(old, grades=grades, columns=columns, shares=shares, id=id)
    changes = [f"Left out “{name}”" for name in old.columns if name not in new.columns]
    for name, column in new.columns.items():
        if name not in old.columns:
            changes.append(f"Added “{name}”")
        elif column != old.columns[name]:
            changes.append(f"{_column_change(old.columns[name], column)} “{name}”")
    if old.grades != new.grades:
        changes.append(f"Made the grades {', '.join(new.grades)}")
    if old.id != new.id:
        changes.append(f"Named the cases by “{new.id}”" if new.id else "Numbered the cases")
    if old.shares != new.shares:
        changes.append("Changed the expected shares")
    return changes + ["Changed how the file is read"] * (old.file != new.file)


def _column_change(old: Column, new: Column) -> str:
    if old.kind != "same" and new == old.reversed():
        return "Reversed"
    if (old.kind, old.levels, old.chains) == (new.kind, new.levels, new.chains):
        return "Changed what a blank or a code means in"
    return "Changed the levels of" if old.kind == new.kind else "Changed the order of"
