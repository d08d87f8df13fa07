"""Bringing in another table or spec, or new names. The earlier ones stay in the file."""

from collections.abc import Mapping
from typing import Any

from monograde.errors import ProjectError, StaleError
from monograde.project.editions.inputs import as_spec
from monograde.project.editions.successor import GradeRenames, next_edition, read_renames
from monograde.project.log.casebook import Casebook
from monograde.project.log.descriptions import count_answers, each_logged, progress
from monograde.project.log.places import places_in
from monograde.project.log.project_file import ProjectFile
from monograde.project.shapes import Updated
from monograde.project.store.entries import Entry
from monograde.tables import FilePath, Spec


def update(
    file: ProjectFile,
    table: Any,
    spec: Spec | FilePath | None,
    grades: GradeRenames,
    columns: Mapping[str, str] | None,
    by: str | None,
    seen: int | None,
    dry_run: bool,
    suggested: bool,
) -> Updated:
    """Make another edition the one in force, or only say what that would do."""
    if (
        table is None
        and spec is None
        and not (any(own for _, own in grades) or columns or suggested)
    ):
        raise ProjectError(
            "There is nothing to update.", remedy="Give a new table, a new spec or new names."
        )
    book = file.refreshed()
    old, current, before = book.edition, book.history.editions[-1], progress(book)
    renames = read_renames(old, grades, columns)
    spec = None if spec is None else as_spec(spec)
    spec = _with_suggestion(book, spec) if suggested else spec
    new = next_edition(old, table, spec, renames).validated()
    new = new.after(old.renamed(renames))
    table_id = current.table_id if dry_run or new.is_stored_like(old) else None
    draft = renames.kept_in(Entry(kind="update", grader=book.history.grader(by), table_id=table_id))

    with file.writing(dry_run=dry_run) as book:
        if book.history.editions[-1] != current or (seen is not None and current.number > seen):
            raise StaleError(
                "Another update came first, so nothing was changed.", remedy="Try again."
            )
        places = places_in(book.history, draft, new, book.edition_at, book.places_at)
        entry = None if dry_run else file.begin(new, draft, places).number
    book = file.supposing([draft], new, places) if dry_run else file.book
    answers, outlived = count_answers(book)
    return Updated(
        entry=entry,
        kept=answers - outlived,
        outlived=outlived,
        rules_kept=len(book.standing("rule")),
        flagged=each_logged(book, book.set_aside()),
        blank_rows=len(book.edition.cases.blank_rows),
        before=before,
        progress=progress(book),
    )


def _with_suggestion(book: Casebook, spec: Spec | None) -> Spec:
    for found in book.learner.suggested_formulas():
        entry = {"order": found["order"], "formula": found["formula"]}
        return (spec or book.spec).with_column(found["name"], entry)
    raise ProjectError(
        "The answers suggest no formula now, so nothing was changed.",
        remedy="To add one of your own, write it in the spec and update with that.",
    )
