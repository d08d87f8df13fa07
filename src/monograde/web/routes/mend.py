"""Set-up of a started project: its name, and changes to its grades, columns and table."""

from contextlib import nullcontext
from typing import Annotated

from fastapi import APIRouter, Body
from pydantic import BaseModel

from monograde.project.methods.mending import Mended
from monograde.project.previewing import Preview
from monograde.web.forms import SpecForm
from monograde.web.routes import Named, Served
from monograde.web.workspace import Recovery

router = APIRouter()


class SetUp(BaseModel):
    spec: SpecForm
    preview: Preview | None  # None for a grid


class Mend(BaseModel):
    spec: SpecForm
    upload: str | None = None  # a newer table
    grades: list[tuple[str, str]] = []  # renames, as (old, new)
    columns: list[tuple[str, str]] = []
    dry_run: bool = True
    by: str | None = None


@router.get("/setup")
def set_up(access: Named) -> SetUp:
    with access.viewing() as project:
        preview = None if project.is_grid else project.preview()
        return SetUp(spec=SpecForm.of(project.spec), preview=preview)


@router.post("/setup")
def mend(workspace: Served, access: Named, given: Mend) -> Mended:
    newer = nullcontext() if given.upload is None else workspace.uploads[given.upload].path()
    with newer as table, access.viewing() as project:
        return project.mend(
            table,
            given.spec.to_spec(),
            dict(given.grades),
            dict(given.columns),
            by=given.by,
            seen=project.edition,
            dry_run=given.dry_run,
        )


@router.post("/title")
def rename(access: Named, title: Annotated[str, Body(embed=True)]) -> str:
    with access.asking() as project:
        project.rename(title)
        return project.name


@router.post("/recovery")
def recover(workspace: Served, name: str) -> Recovery:
    return workspace.recover(name)
