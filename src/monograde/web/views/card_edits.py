"""An unsigned edit of the scorecard, carried through the changes of a project's set-up."""

from collections.abc import Mapping

from pydantic import BaseModel, PositiveInt

from monograde.errors import ProjectError
from monograde.handover.scorecard.structure import LAST
from monograde.project import Casebook
from monograde.project.editions.renames import Renames
from monograde.tables import Column, Spec
from monograde.tables.parts import label
from monograde.web.views import Json
from monograde.web.views.card_forms import ConditionForm, PointsForm, SectionForm


class CardEdit(BaseModel):
    edition: PositiveInt  # for which it was made
    sections: list[SectionForm]


def carried(book: Casebook, edit: CardEdit) -> Json:
    """Its `sections` under today's names, or else why it is a `misfit`."""
    return _carried(book, edit, book.spec, Renames())


def lost_by(book: Casebook, edit: CardEdit, spec: Spec, renames: Renames) -> str | None:
    """Why an edit that fits today would not fit after a change."""
    fits = "sections" in carried(book, edit)
    return _carried(book, edit, spec, renames).get("misfit") if fits else None


def _carried(book: Casebook, edit: CardEdit, spec: Spec, later: Renames) -> Json:
    renames = book.history.renames_since(edit.edition).then(later)
    old, new = _sections(book.spec_at(edit.edition)), _sections(spec)
    forms = {form.part: form.model_copy(deep=True) for form in edit.sections}
    now = {part: part if part == LAST else renames.column(part) for part in forms}
    if set(forms) != set(old) or set(now.values()) != set(new):
        return {"misfit": "the project has other parts"}
    try:
        for part, form in forms.items():
            own = renames if part == LAST else renames.of_part(part)
            _rename(form, old[part], new[now[part]], own)
            form.part = now[part]
    except ProjectError as error:
        return {"misfit": error.cause}
    return {"sections": sorted(forms.values(), key=lambda form: list(new).index(form.part))}


Section = tuple[tuple[str, ...], Mapping[str, tuple[Column, Column]]]


def _sections(spec: Spec) -> dict[str, Section]:
    """Each one's grades, and its columns: as it orders them, and as the table gives them."""
    specs = {label(name): spec.of_part(name) for name in spec.parts} or {LAST: spec}
    return {
        part: (own.grades, {n: (one, spec.columns.get(n, one)) for n, one in own.columns.items()})
        for part, own in specs.items()
    }


def _rename(form: SectionForm, old: Section, new: Section, renames: Renames) -> None:
    (old_grades, old_columns), (grades, columns) = old, new
    if tuple(map(renames.grade, old_grades)) != grades:
        raise ProjectError("the grades differ in more than their names")
    pieces: list[PointsForm | ConditionForm] = [*form.points]
    for rule in form.rules:
        rule.grade = renames.grade(rule.grade)
        pieces += rule.conditions
    for piece in pieces:
        name, levels = renames.column(piece.column), renames.levels(piece.column)
        if name not in columns or piece.column not in old_columns:
            raise ProjectError(f"it uses “{name}”, which is left out there")
        was = _meaning(*old_columns[piece.column], renames, levels)
        if was != _meaning(*columns[name], Renames(), {}):
            raise ProjectError(f"it uses “{name}”, whose order, levels or formula differ")
        piece.column, piece.levels = name, [levels.get(level, level) for level in piece.levels]


def _meaning(ordered: Column, read: Column, renames: Renames, levels: Mapping[str, str]) -> object:
    """What the points and breaks of a column rest on."""
    own = ordered.with_levels(levels)
    return own.kind, own.levels, own.chains, own.middle, read.using(renames.column).formula
