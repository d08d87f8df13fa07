"""Start: previews of uploaded files, and new projects."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal, NamedTuple

import polars as pl
from fastapi import APIRouter, Body, Depends, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError

from monograde import examples
from monograde.errors import MonogradeError
from monograde.tables import FileSettings, Spec, read_table
from monograde.web import Json
from monograde.web.guard import REQUEST_LIMIT, UPLOAD_LIMIT
from monograde.web.previews import describe_table
from monograde.web.routes import Served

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
        examples.incidents,
        "Incident priority",
        "A small policy grid that anyone can answer in a few minutes.",
    ),
    "cars": Example(
        _ungraded_cars,
        "Fuel economy",
        f"Real cars, by weight and power. {examples.CARS_CREDIT}.",
    ),
}


class SpecForm(BaseModel):
    """A spec whose columns are pairs, since JavaScript reorders an object's numeric keys."""

    grades: list[str]
    columns: list[tuple[str, Any]]
    id: str | None = None
    file: dict[str, Any] = {}

    def to_spec(self) -> Spec:
        return Spec.from_dict(self.model_dump() | {"columns": dict(self.columns)})


class Settings(BaseModel):
    """The line of JSON that comes before an uploaded file's bytes."""

    file: dict[str, Any] = {}
    spec: SpecForm | None = None
    saved_spec: str = ""  # TOML, in place of `spec`
    known: str | None = None


class Upload(NamedTuple):
    settings: Settings
    content: memoryview

    def read(self, guide: Spec | FileSettings) -> pl.DataFrame:
        """The table, by way of a private copy. The file's own name is never even sent."""
        with TemporaryDirectory(prefix="monograde-") as folder:
            path = Path(folder, "Your file")  # as messages will call it
            path.write_bytes(self.content)
            try:
                return read_table(path, guide)
            except MonogradeError as error:
                error.place = error.place.replace(str(path), path.name)
                error.cause = error.cause.replace(str(path), path.name)
                raise


async def receive(request: Request) -> Upload:
    body = await request.body()
    end = body.find(b"\n", 0, REQUEST_LIMIT) + 1
    try:
        return Upload(Settings.model_validate_json(body[:end]), memoryview(body)[end:])
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None


Uploaded = Annotated[Upload, Depends(receive)]


@router.post("/uploads")
async def hold(workspace: Served, request: Request, name: str = "") -> str:
    """The one way in for a file of any purpose. Later requests name it by the id returned."""
    return workspace.uploads.add(name, await request.body())


@router.get("/start")
def start(workspace: Served) -> Json:
    return {
        "folder": str(workspace.folder),
        "projects": workspace.listing(),
        "examples": [
            {"name": name, "title": example.title, "text": example.text}
            for name, example in EXAMPLES.items()
        ],
        "upload_limit": UPLOAD_LIMIT,
    }


@router.post("/new/preview")
def preview(upload: Uploaded) -> Json:
    settings = FileSettings.from_dict(upload.settings.file)
    return describe_table(upload.read(settings), settings)


@router.post("/new/table")
def new_table(workspace: Served, upload: Uploaded) -> Json:
    settings = upload.settings
    spec = settings.spec.to_spec() if settings.spec else Spec.from_toml(settings.saved_spec)
    spec = replace(spec, file=FileSettings.from_dict(spec.file.to_dict() | settings.file))
    table = upload.read(spec)
    return {"name": workspace.create("table", table, spec, known=settings.known)}


@router.post("/new/grid")
def new_grid(workspace: Served, spec: Annotated[SpecForm, Body(embed=True)]) -> Json:
    return {"name": workspace.create("grid", None, spec.to_spec())}


@router.post("/new/example")
def new_example(
    workspace: Served, name: Annotated[Literal["incidents", "cars"], Body(embed=True)]
) -> Json:
    return {"name": workspace.create(name, *EXAMPLES[name].load())}


@router.post("/new/spec")
def spec_as_toml(spec: Annotated[SpecForm, Body(embed=True)]) -> Json:
    return {"toml": spec.to_spec().to_toml()}
