"""Bringing in another table or spec, or new names. The earlier ones stay in the file."""

from collections.abc import Mapping
from typing import Any

from monograde.errors import ProjectError, SpecError, StaleError
from monograde.project.editions.edition import Edition
from monograde.project.editions.inputs import as_spec
from monograde.project.editions.known_grades import refuse_if_ordered
from monograde.project.editions.successor import next_edition, read_renames
from monograde.project.log.casebook import Casebook
from monograde.project.log.descriptions import count_answers, each_logged, progress
from monograde.project.log.known_answers import known_columns, new_known
from monograde.project.log.places import places_in
from monograde.project.log.project_file import ProjectFile
from monograde.project.log.regrading import regraded
from monograde.project.shapes import Updated
from monograde.project.store.entries import Entry, Place
from monograde.tables import FilePath, Spec, match_key
from monograde.tables.names import find_name, quoted


def update(
    file: ProjectFile,
    table: Any,
    spec: Spec | FilePath | None,
    grades: Mapping[str, str] | None,
    columns: Mapping[str, str] | None,
    part: str | None,
    levels: Mapping[str, Mapping[str, str]] | None,
    assumed: Mapping[str, str] | None,
    known: str | None,
    by: str | None,
    seen: int | None,
    dry_run: bool,
    suggested: bool,
) -> Updated:
    """Make another edition the one in force, or only say what that would do."""
    if table is None and spec is None and not (grades or columns or levels or known or suggested):
        raise ProjectError(
            "There is nothing to update.", remedy="Give a new table, a new spec or new names."
        )
    book = file.refreshed()
    old, current, before = book.edition, book.history.editions[-1], progress(book)
    renames = read_renames(old, grades, columns, part, levels)
    spec = None if spec is None else as_spec(spec)
    spec = _with_suggestion(book, spec) if suggested else spec
    new = next_edition(old, table, spec, renames).validated()
    new = new.after(old.renamed(renames))
    ordered = {match_key(renames.column(name)) for name in old.spec.sources}
    for name in map(renames.column, known_columns(book)):
        if match_key(name) in set(map(match_key, new.spec.sources)) - ordered:
            refuse_if_ordered(new.table, name, new.spec)
    table_id = current.table_id if not dry_run and new.is_stored_like(old) else None
    draft = renames.kept_in(Entry(kind="update", grader=book.history.grader(by), table_id=table_id))
    if assumed:
        draft = draft.with_facts(assumed=_read_assumed(assumed, new.spec))

    with file.writing(dry_run=dry_run) as book:
        if book.history.editions[-1] != current or (seen is not None and current.number > seen):
            raise StaleError(
                "Another update came first, so nothing was changed.", remedy="Try again."
            )
        places = places_in(book.history, draft, new, book.edition_at, book.places_at)
        added = new_known(_supposed(file, [draft], new, places), known) if known else []
        drafts = [draft.with_facts(answers=len(added)), *added] if added else [draft]
        entry = None if dry_run else file.begin(new, drafts, places).number
    book = _supposed(file, drafts, new, places) if dry_run else file.book
    answers, outlived = count_answers(book)
    brought = book.history.editions[-1].brought
    updated = Updated(
        entry=entry,
        kept=answers - outlived - sum(not book.replaced_by(book.history[n]) for n in brought),
        added=len(added),
        outlived=outlived,
        rules_kept=len(book.standing("rule")),
        flagged=each_logged(book, book.set_aside()),
        blank_rows=len(book.edition.cases.blank_rows),
        before=before,
        progress=progress(book),
    )
    if dry_run and old.spec.number and old.spec.number != new.spec.number:
        updated["regraded"] = regraded(file.book, book, renames)
    return updated


def _with_suggestion(book: Casebook, spec: Spec | None) -> Spec:
    for found in book.learner.suggested_formulas():
        entry = {"order": found["order"], "formula": found["formula"]}
        return (spec or book.spec).with_column(found["name"], entry)
    raise ProjectError(
        "The answers suggest no formula now, so nothing was changed.",
        remedy="To add one of your own, write it in the spec and update with that.",
    )


def _supposed(
    file: ProjectFile, drafts: list[Entry], new: Edition, places: dict[int, Place]
) -> Casebook:
    """As it would be. An entry begins an edition by naming a table, which may not be stored yet."""
    first = drafts[0]._replace(table_id=file.history.editions[-1].table_id)
    return file.supposing([first, *drafts[1:]], new, places)


def _read_assumed(assumed: Mapping[str, str], spec: Spec) -> dict[str, str]:
    found = {find_name(list(spec.columns), name, "spec"): level for name, level in assumed.items()}
    for name, level in found.items():
        if match_key(level) not in map(match_key, spec.columns[name].levels):
            raise SpecError(f"The column {quoted(name)} has no level {quoted(level)}.")
    return found
