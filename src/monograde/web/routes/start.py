"""Start: the list of projects, uploads, a first look at a file, and new projects."""

from collections.abc import Callable
from typing import Annotated, Literal, NamedTuple

import polars as pl
from fastapi import APIRouter, Body, Request
from pydantic import BaseModel

from monograde import examples
from monograde.errors import SpecError
from monograde.project import is_decision_table
from monograde.project.editions.known_grades import FoundGrades, find_grades
from monograde.project.previewing import (
    Preview,
    brought_spec,
    preview_file,
    read_rows,
    skipping,
    title_of,
)
from monograde.tables import Spec
from monograde.web.forms import ColumnForm, GivenSettings, GivenSpec, SpecForm
from monograde.web.routes import Served, Uploaded
from monograde.web.workspace import ListedProject

router = APIRouter()

Text = Annotated[str, Body(embed=True)]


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


class OfferedExample(BaseModel):
    name: str
    title: str
    text: str


class Start(BaseModel):
    folder: str
    projects: list[ListedProject]
    examples: list[OfferedExample]


class Brought(BaseModel):
    rows: int
    spec: SpecForm
    known: str


class Started(BaseModel):
    name: str  # of the project's file


@router.get("/start")
def start(workspace: Served) -> Start:
    offered = [OfferedExample(name=n, title=e.title, text=e.text) for n, e in EXAMPLES.items()]
    return Start(folder=str(workspace.folder), projects=workspace.listing(), examples=offered)


@router.post("/uploads")
async def hold(workspace: Served, request: Request, name: str = "") -> str:
    """The one way in for a file of any purpose. Later requests name it by the id returned."""
    return workspace.uploads.add(name, await request.body())


@router.post("/new/preview")
def preview(upload: Uploaded, settings: GivenSettings) -> Preview:
    with upload.path() as path:
        return preview_file(path, settings)


@router.post("/new/skips")
def skips(upload: Uploaded, settings: GivenSettings, row: Annotated[int, Body()]) -> list[str]:
    with upload.path() as path:
        return skipping(path, settings, row)


@router.post("/new/grades")
def grades(
    upload: Uploaded, settings: GivenSettings, known: Text, columns: list[ColumnForm]
) -> FoundGrades:
    with upload.path() as path:
        table, _ = read_rows(path, settings)
    return find_grades(table, known, {one.name: one.to_column() for one in columns}, settings)


@router.post("/new/table")
def new_table(
    workspace: Served,
    upload: Uploaded,
    spec: GivenSpec,
    known: Annotated[str | None, Body()] = None,
    title: Text = "",
) -> Started:
    with upload.path() as path:
        table = read_rows(path, spec)[0] if is_decision_table(path) else path
        return Started(name=workspace.create(title.strip() or title_of(path), table, spec, known))


@router.post("/new/brought-spec")
def own_spec(upload: Uploaded) -> Brought | None:
    with upload.path() as path:
        found = brought_spec(path)
    return (
        Brought(rows=found.rows, spec=SpecForm.of(found.spec), known=found.known) if found else None
    )


@router.post("/new/decision-table")
def new_decision_table(
    workspace: Served, upload: Uploaded, afresh: Annotated[bool, Body()]
) -> Started:
    with upload.path() as path:
        return Started(name=workspace.create(title_of(path), path, None, grid=afresh))


@router.post("/new/grid")
def new_grid(workspace: Served, spec: GivenSpec, title: Text = "") -> Started:
    return Started(name=workspace.create(title.strip() or "Grid", None, spec))


@router.post("/new/example")
def new_example(
    workspace: Served, name: Annotated[Literal["incidents", "cars"], Body(embed=True)]
) -> Started:
    return Started(name=workspace.create(EXAMPLES[name].title, *EXAMPLES[name].load()))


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
