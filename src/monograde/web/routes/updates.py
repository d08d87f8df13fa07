"""The requests that change a started project's name, grades, columns or table."""

from contextlib import nullcontext

from pydantic import BaseModel

from monograde.project import Casebook, Project
from monograde.project.editions.renames import Renames
from monograde.project.log.known_answers import known_columns
from monograde.project.shapes import Updated
from monograde.tables import Spec
from monograde.web.forms import ColumnTrial, SpecForm
from monograde.web.routes import ProjectRouter, Served, Text
from monograde.web.views import Json, previews, steps
from monograde.web.views.card_edits import CardEdit, lost_by
from monograde.web.views.column_trials import column_trial

router = ProjectRouter()


class Change(BaseModel):
    spec: SpecForm
    upload: str | None = None  # a newer table
    grades: list[tuple[str, str]] = []  # renames, as (old, new)
    columns: list[tuple[str, str]] = []
    parts: list[tuple[str, str]] = []
    part_grades: list[tuple[str, list[tuple[str, str]]]] = []  # by each part's old name
    levels: list[tuple[str, list[tuple[str, str]]]] = []  # by the column's old name
    assume: list[tuple[str, str]] = []  # a new factor, and the level of the answers so far
    known: str | None = None
    card_edit: CardEdit | None = None  # an unsigned one, which the tab keeps
    dry_run: bool = True
    by: str | None = None


class Suggested(BaseModel):
    name: str
    formula: str
    order: str
    by: str | None = None


class Doubted(BaseModel):
    column: str
    dry_run: bool = False
    by: str | None = None


@router.on("GET", "/setup", slow=True)
def set_up(project: Project) -> Json:
    """A table that was made from the spec's levels has no preview."""
    spec, edition = project.spec, project.casebook.edition
    shown = edition.table, spec.file, edition.look, project.name
    return {
        "spec": SpecForm.of(spec, edition.look),
        "known": known_columns(project.casebook),
        "preview": None if edition.generated else previews.preview(*shown),
    }


@router.on("POST", "/column-trials", slow=True)
def try_column(book: Casebook, trial: ColumnTrial) -> Json:
    return column_trial(book.edition.table, book.edition.look, book.spec.file, trial.to_columns())


@router.on("POST", "/setup", slow=True)
def update(project: Project, workspace: Served, given: Change) -> Json:
    """With its `changes` in words."""
    levels = {column: dict(pairs) for column, pairs in given.levels + given.part_grades}
    renames = Renames(dict(given.grades), dict(given.columns + given.parts), (), levels)
    book, spec = project.casebook, given.spec.to_spec(renames.column)
    whole_cases = len(book.standing("answer")) if spec.parts and not book.parts else 0
    earlier = {entry.number for entry in book.set_aside()}
    card_lost = given.card_edit and lost_by(book, given.card_edit, spec, renames)
    newer = nullcontext() if given.upload is None else workspace.uploads[given.upload].path()
    with newer as table:
        updated = project.update(
            table,
            spec,
            rename_grades=renames.grades,
            rename_columns=renames.columns,
            rename_levels=levels,
            assume=dict(given.assume),
            known=given.known,
            by=given.by,
            seen=book.history.revision,
            dry_run=given.dry_run,
        )
    return _foreseen(book, updated, earlier) | {
        "whole_cases": whole_cases,  # answers that would cease to imply anything
        "card_lost": card_lost,
        "changes": steps.spec_changes(book.spec, spec, renames),
    }


def _foreseen(book: Casebook, updated: Updated, earlier: set[int]) -> Json:
    """With only what it newly sets aside, and how many of the `earlier` ones have `returned`."""
    flagged = {entry["entry"]: entry for entry in updated["flagged"]}
    return {
        **updated,
        "flagged": steps.by_cause(book, [flagged[n] for n in flagged if n not in earlier]),
        "returned": len(earlier - set(flagged)),
    }


def _mend(project: Project, table: object, spec: Spec, given: Doubted) -> Json:
    book = project.casebook
    earlier = {entry.number for entry in book.set_aside()}
    return _foreseen(book, project.update(table, spec, by=given.by, dry_run=given.dry_run), earlier)


@router.on("POST", "/reversals")
def reverse(project: Project, given: Doubted) -> Json:
    """An update like any other: the answers stay, and undo takes it back."""
    return _mend(project, None, project.spec.reversed(given.column), given)


@router.on("POST", "/omissions")
def leave_out(project: Project, given: Doubted) -> Json:
    """The column is carried along from now on. A grid keeps its rows too."""
    return _mend(project, project.table, project.spec.without(given.column), given)


@router.on("POST", "/formulas")
def add_formula(project: Project, given: Suggested) -> Updated:
    """The one that the page showed, though the answers may suggest another by now."""
    entry = {"order": given.order, "formula": given.formula}
    return project.update(spec=project.spec.with_column(given.name, entry), by=given.by)


@router.on("POST", "/title")
def rename(project: Project, title: Text) -> str:
    project.rename(title)
    return project.name


@router.post("/recovery")
def recover(workspace: Served, name: str) -> Json:
    return workspace.recover(name)
