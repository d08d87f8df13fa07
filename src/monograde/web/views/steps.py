"""The log a page at a time, with what each update changed and each undo took back."""

from collections import defaultdict
from dataclasses import replace

from pydantic import NonNegativeInt, PositiveInt

from monograde.figures import counted
from monograde.project import Casebook, Project
from monograde.project.editions.renames import Renames
from monograde.project.log.descriptions import logged
from monograde.project.log.words import CAUSES, statement
from monograde.project.shapes import Logged
from monograde.project.store.entries import Entry
from monograde.tables import Column, Spec
from monograde.web.views import Json
from monograde.web.views.cases import spelt

PAGE_SIZE = 10
EXAMPLES = 5


def page_of_steps(book: Casebook, page: NonNegativeInt = 0, by: str | None = None) -> Json:
    total = book.history.revision
    steps = [step(book, n) for n in range(total, 0, -1)[page * PAGE_SIZE :][:PAGE_SIZE]]
    last = last_step(book, by)
    return {"page": page, "page_size": PAGE_SIZE, "total": total, "steps": steps, "last_step": last}


def last_step(book: Casebook, by: str | None) -> Json | None:
    """The step that this grader's undo would take back."""
    entry = book.history.last_step(by)
    return None if entry is None else step(book, entry.number)


def step(book: Casebook, number: int) -> Json:
    """An entry, with what it changed as an update, or took back as an undo."""
    entry = book.history[number]
    return {
        **spelt(book, logged(book, entry)),
        "changes": _changes(book, entry) if entry.kind == "update" else [],
        "takes_back": step(book, entry.target) if entry.kind == "undo" and entry.target else None,
        "can_undo": book.history.can_undo(entry),
    }


def guards(book: Casebook, entry: int | None = None) -> Json:
    """The guards with which an answer replaces `entry`, or whatever has replaced that since."""
    seen = book.history.revision
    if entry is not None and 1 <= entry <= seen:
        book = book.of(book.history[entry])
        for answer in book.answers_on(book.case(book.history[entry])).values():
            earlier = book.as_of(answer, entry)
            if earlier is not None and earlier.number == entry:
                return {"seen": seen, "replaces": answer.number}
    return {"seen": seen, "replaces": None}


def undo_trial(project: Project, entry: int) -> Json | None:
    """What undoing an update would cost. No other step costs more than itself."""
    book = project.casebook
    if not any(e.number == entry and e.is_step for e in book.history.editions):
        return None
    trial = project.undo(entry, dry_run=True)
    return {"flagged": by_cause(book, trial["flagged"]), "outlived": trial["outlived"]}


def by_cause(book: Casebook, flagged: list[Logged]) -> list[Json]:
    """Entries that a change would set aside, in groups of one kind and cause."""
    groups = defaultdict(list)
    for entry in flagged:
        groups[entry["kind"], CAUSES[entry["flag"] or ""]].append(entry)
    return [
        {
            "kind": kind,
            "cause": cause,
            "count": len(entries),
            "examples": [statement(book, entry) for entry in entries[:EXAMPLES]],
        }
        for (kind, cause), entries in groups.items()
    ]


def changes_since(book: Casebook, since: PositiveInt) -> Json:
    """What differs from an earlier edition, in words, and the new names as (old, new)."""
    renames = book.history.renames_since(since)
    updates = [update for update in book.history.editions if update.number > since]
    tables = dict.fromkeys(phrase for update in updates for phrase in _new_table(book, update))
    return {
        "changes": [*tables, *spec_changes(book.spec_at(since), book.spec, renames)],
        "grades": list(renames.grades.items()),
        "columns": list(renames.columns.items()),
        "levels": [(name, list(own.items())) for name, own in renames.part_grades.items()],
    }


def _changes(book: Casebook, update: Entry) -> list[str]:
    old, new = book.spec_at(update.number - 1), book.spec_at(update.number)
    known = [f"Took {counted(len(update.brought), 'known grade')} as answers"] * bool(
        update.brought
    )
    return _new_table(book, update) + spec_changes(old, new, Renames.of(update)) + known


def _new_table(book: Casebook, update: Entry) -> list[str]:
    """A phrase for the table that an update brought in, if it did."""
    before = book.history.edition_at(update.number - 1)
    with book.reading() as store:
        tables = [store.table_detail(e.table_id or 0) or {} for e in (before, update)]
        stored = before.table_id != update.table_id and not store.is_generated(update.table_id or 0)
    sizes = [(table.get("source"), table.get("rows")) for table in tables]
    names = [book.history.renames_since(e.number).columns for e in (before, update)]
    replaced = stored and not (names[0] != names[1] and sizes[0] == sizes[1])
    return [f"Brought in {sizes[1][0] or 'another table'}"] if replaced else []


def spec_changes(old: Spec, new: Spec, renames: Renames) -> list[str]:
    """The `renames`, and what else differs between two specs: a phrase for each change.

    >>> spec = Spec.from_dict({"grades": ["no", "yes"], "columns": {"a": "up", "b": "up"}})
    >>> spec_changes(spec, spec.reversed("a").without("b"), Renames())
    ['Left out “b”', 'Reversed “a”']
    """
    columns = {
        renames.column(name): column.using(renames.column).with_levels(renames.levels(name))
        for name, column in old.columns.items()
    }
    shares = {renames.grade(name): share for name, share in old.shares.items()}
    grades, id = tuple(map(renames.grade, old.grades)), old.id and renames.column(old.id)
    old = replace(old, grades=grades, columns=columns, shares=shares, id=id)
    kinds = renames.grades, *renames.part_grades.values(), renames.columns
    renamed = [pair for names in kinds for pair in names.items()]
    changes = [f"Renamed “{was}” to “{now}”" for was, now in renamed]
    changes += [f"Left out “{name}”" for name in old.columns if name not in new.columns]
    for name, column in new.columns.items():
        if name not in old.columns:
            changes.append(f"Added “{name}”")
        elif column != old.columns[name]:
            changes.append(f"{_column_change(old.columns[name], column)} “{name}”")
    merged = [grade for grade in old.grades if new.unaliased(grade) not in (grade, "")]
    changes += [f"Merged “{grade}” into “{new.unaliased(grade)}”" for grade in merged]
    changes += [
        f"Counted “{word}” as {f'“{grade}”' if grade else 'no grade'}"
        for word, grade in new.aliases.items()
        if word not in merged and word not in old.aliases
    ]
    if tuple(grade for grade in old.grades if grade not in merged) != new.grades:
        changes.append(f"Made the grades {', '.join(new.grades)}")
    if old.id != new.id:
        changes.append(f"Named the cases by “{new.id}”" if new.id else "Numbered the cases")
    changes += _part_changes(old, new, renames)
    changes += _cut_changes(old, new)
    if old.shares != new.shares:
        changes.append("Changed the expected shares")
    return changes + ["Changed how the file is read"] * (old.file != new.file)


def _cut_changes(old: Spec, new: Spec) -> list[str]:
    if old.number == new.number:
        return []
    if old.number is None or new.number is None:
        return ["Added cuts, for numbers as answers" if new.number else "Left out the cuts"]
    if old.grades != new.grades or old.number.order != new.number.order:
        return ["Changed the cuts"]
    return [
        f"Moved the cut of “{grade}” from {was:.12g} to {now:.12g}"
        for grade, was, now in zip(new.grades[1:], old.number.at, new.number.at, strict=True)
        if was != now
    ]


def _part_changes(old: Spec, new: Spec, renames: Renames) -> list[str]:
    parts = {
        renames.column(name): replace(
            part.renamed(renames.column),
            grades=tuple(map(renames.of_part(name).grade, part.grades)),
        )
        for name, part in old.parts.items()
    }
    changes = [f"Left out the part “{name}”" for name in parts if name and name not in new.parts]
    for name, part in new.parts.items():
        if name and part != parts.get(name):
            changes.append(f"{'Changed' if name in parts else 'Added'} the part “{name}”")
        elif name in parts and part.to_entry() != parts[name].to_entry():
            changes.append("Changed the inputs of the final grade")
    return changes


def _column_change(old: Column, new: Column) -> str:
    if old.kind != "same" and new == old.reversed():
        return "Reversed"
    if old.formula != new.formula:
        return "Changed the formula of"
    if (old.kind, old.levels, old.chains, old.middle) == (
        new.kind,
        new.levels,
        new.chains,
        new.middle,
    ):
        return "Changed what a blank or a code means in"
    return (
        "Changed the levels of" if old.kind == new.kind and old.levels else "Changed the order of"
    )
