"""Start: the list of projects, uploads, a first look at a file, and new projects."""

from collections.abc import Callable
from typing import Annotated, Literal, NamedTuple

import polars as pl
from fastapi import APIRouter, Body, Request

from monograde import examples
from monograde.errors import SpecError
from monograde.project import is_decision_table
from monograde.project.editions.decisions import read_decisions
from monograde.tables import Spec
from monograde.tables.parts import FINAL
from monograde.web.forms import ColumnForm, ColumnTrial, GivenSettings, GivenSpec, SpecForm
from monograde.web.routes import Served, Text, Uploaded
from monograde.web.views import Json, previews
from monograde.web.views.column_trials import column_trial
from monograde.web.views.grade_order import find_grades

router = APIRouter()


def _ungraded_cars() -> tuple[pl.DataFrame, Spec]:
    table, spec = examples.cars()
    return table.drop("mpg", "economy"), spec  # shown with a case, they would answer for it


class Example(NamedTuple):
    load: Callable[[], tuple[pl.DataFrame | None, Spec]]
    title: str
    text: str


EXAMPLES = {
    "incidents": Example(
        lambda: (None, examples.incidents()[1]),  # a grid, so that its levels can be changed
        "Incident priority",
        "A small policy grid that anyone can answer in a few minutes.",
    ),
    "cars": Example(
        _ungraded_cars,
        "Fuel economy",
        f"Real cars, by weight and power. {examples.CARS_CREDIT}.",
    ),
}


@router.get("/start")
def start(workspace: Served) -> Json:
    offered = [{"name": name, "title": e.title, "text": e.text} for name, e in EXAMPLES.items()]
    return {"folder": str(workspace.folder), "projects": workspace.listing(), "examples": offered}


@router.post("/uploads")
async def hold(workspace: Served, request: Request, name: str = "") -> str:
    """The one way in for a file of any purpose. Later requests name it by the id returned."""
    return workspace.uploads.add(name, await request.body())


@router.post("/new/preview")
def preview(upload: Uploaded, settings: GivenSettings) -> Json:
    with upload.path() as path:
        table, look = previews.read_rows(path, settings)
        return previews.preview(table, settings, look, previews.title_of(path))


@router.post("/new/skips")
def skips(upload: Uploaded, settings: GivenSettings, row: Annotated[int, Body()]) -> list[str]:
    with upload.path() as path:
        return previews.skipping(path, settings, row)


@router.post("/new/grades")
def grades(
    upload: Uploaded,
    settings: GivenSettings,
    known: Text,
    columns: list[ColumnForm],
    aliases: Annotated[list[tuple[str, str]], Body(default_factory=list)],
) -> Json:
    with upload.path() as path:
        table, _ = previews.read_rows(path, settings)
    ordered = {one.name: one.to_column() for one in columns}
    return find_grades(table, known, ordered, settings, dict(aliases))


@router.post("/new/column")
def try_column(upload: Uploaded, settings: GivenSettings, trial: ColumnTrial) -> Json:
    with upload.path() as path:
        return column_trial(*previews.read_rows(path, settings), settings, trial.to_columns())


@router.post("/new/table")
def new_table(
    workspace: Served,
    upload: Uploaded,
    spec: GivenSpec,
    known: Annotated[str | None, Body()] = None,
    title: Text = "",
) -> Json:
    with upload.path() as path:
        title, table = title.strip() or previews.title_of(path), previews.rows_in(path, spec)
        return workspace.create(title, table, spec, known)


@router.post("/new/brought-spec")
def own_spec(upload: Uploaded) -> Json | None:
    with upload.path() as path:
        if not is_decision_table(path):
            return None
        edition, outcomes = read_decisions(path)
    rows, spec = sum(map(len, outcomes.values())), SpecForm.of(edition.spec.flattened())
    found = {"rows": rows, "tables": len(outcomes), "other_trees": edition.other_trees}
    return found | {"spec": spec, "known": outcomes[FINAL].name}


@router.post("/new/decision-table")
def new_decision_table(
    workspace: Served, upload: Uploaded, afresh: Annotated[bool, Body()]
) -> Json:
    with upload.path() as path:
        return workspace.create(previews.title_of(path), path, None, grid=afresh)


@router.post("/new/grid")
def new_grid(workspace: Served, spec: GivenSpec, title: Text = "") -> Json:
    return workspace.create(title.strip() or "Grid", None, spec)


@router.post("/new/example")
def new_example(
    workspace: Served, name: Annotated[Literal["incidents", "cars"], Body(embed=True)]
) -> Json:
    return workspace.create(EXAMPLES[name].title, *EXAMPLES[name].load())


@router.post("/new/spec")
def spec_as_toml(spec: GivenSpec) -> str:
    return spec.to_toml()


@router.post("/new/saved-spec")
def saved_spec(toml: Text) -> SpecForm:
    try:
        return SpecForm.of(Spec.from_toml(toml.removeprefix("\ufeff")))
    except SpecError as error:
        raise SpecError(
            f"It is no saved spec, or was changed after it was saved. {error.cause}",
            remedy="Fill in the form, and save it anew.",
        ) from None
