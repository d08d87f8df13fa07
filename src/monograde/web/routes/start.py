"""Start: previews of uploaded files, and new projects."""

import io
from collections.abc import AsyncIterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal, NamedTuple

import polars as pl
from fastapi import APIRouter, Body, Depends, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError

from monograde import examples
from monograde.errors import MonogradeError, TableError
from monograde.tables import FileSettings, Profile, Spec, profile, read_table
from monograde.web.cases import Json
from monograde.web.columns import text
from monograde.web.guard import REQUEST_LIMIT, UPLOAD_LIMIT

router = APIRouter()

SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".xlsx", ".parquet")
PREVIEW_ROWS = 5


def _ungraded_cars() -> tuple[pl.DataFrame, Spec]:
    table, spec = examples.cars()
    return table.drop("mpg", "economy"), spec  # shown with a case, they would answer for it


EXAMPLES = {
    "incidents": (
        examples.incidents,
        "Incident priority",
        "A small policy grid that anyone can answer in a few minutes.",
    ),
    "cars": (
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

    suffix: str
    file: dict[str, Any] = {}
    spec: SpecForm | None = None
    known: str | None = None


class Upload(NamedTuple):
    settings: Settings
    path: Path


async def receive(request: Request) -> AsyncIterator[Upload]:
    """Hold an upload in a private folder for one request. Its name is never even sent."""
    body = io.BytesIO(await request.body())
    try:
        settings = Settings.model_validate_json(body.readline(REQUEST_LIMIT))
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
    suffix = next((known for known in SUFFIXES if known == settings.suffix), None)
    if suffix is None:
        raise TableError("This kind of file cannot be read. Save it as .xlsx, .csv or .parquet.")
    with TemporaryDirectory(prefix="monograde-") as folder:
        path = Path(folder, f"table{suffix}")
        path.write_bytes(body.getbuffer()[body.tell() :])
        try:
            yield Upload(settings, path)
        except MonogradeError as error:
            error.args = (str(error).replace(str(path), path.name).replace(path.name, "the file"),)
            raise


Uploaded = Annotated[Upload, Depends(receive)]


@router.get("/start")
def start(request: Request) -> Json:
    workspace = request.app.state.workspace
    return {
        "folder": str(workspace.folder),
        "projects": workspace.listing(),
        "examples": [{"name": n, "title": e[1], "text": e[2]} for n, e in EXAMPLES.items()],
        "suffixes": SUFFIXES,
        "upload_limit": UPLOAD_LIMIT,
    }


@router.post("/new/preview")
def preview(upload: Uploaded) -> Json:
    settings = FileSettings.from_dict(upload.settings.file)
    table = read_table(upload.path, settings)
    return {
        "rows": len(table),
        "columns": [_describe(column) for column in profile(table, settings)],
        "head": [list(map(text, row)) for row in table.head(PREVIEW_ROWS).iter_rows()],
    }


def _describe(column: Profile) -> Json:
    if column["kind"] != "words":
        summary = f"{column['kind'].capitalize()}s from {column['min']} to {column['max']}"
    elif column["values"] is None:
        summary = f"{column['distinct']:,} different texts"
    else:
        summary = ", ".join(column["values"]) or "Empty"
    return {**column, "summary": text(summary), "levels": column["values"] or []}


@router.post("/new/table")
def new_table(request: Request, upload: Uploaded) -> Json:
    if upload.settings.spec is None:
        raise TableError("A new project needs a spec beside its table.")
    spec = upload.settings.spec.to_spec()
    table = read_table(upload.path, spec)
    workspace = request.app.state.workspace
    return {"name": workspace.create("table", table, spec, known=upload.settings.known)}


@router.post("/new/grid")
def new_grid(request: Request, spec: Annotated[SpecForm, Body(embed=True)]) -> Json:
    return {"name": request.app.state.workspace.create("grid", None, spec.to_spec())}


@router.post("/new/example")
def new_example(
    request: Request, name: Annotated[Literal["incidents", "cars"], Body(embed=True)]
) -> Json:
    return {"name": request.app.state.workspace.create(name, *EXAMPLES[name][0]())}


@router.post("/new/spec")
def spec_as_toml(spec: Annotated[SpecForm, Body(embed=True)]) -> Json:
    return {"toml": spec.to_spec().to_toml()}
