"""Audit: what is amiss in a graded table. It needs no project."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Response

from monograde.project.findings import FileAudit, findings, write_repair
from monograde.web.forms import GivenSpec, SpecForm
from monograde.web.routes import Uploaded
from monograde.web.routes.results import attachment

router = APIRouter(prefix="/audits")

ColumnName = Annotated[str, Body()]


@router.post("")
def audit(upload: Uploaded, spec: GivenSpec, known: ColumnName) -> FileAudit:
    with upload.path() as path:
        return findings(path, spec, known)


@router.post("/repaired.{form}")
def repaired(
    upload: Uploaded, spec: GivenSpec, known: ColumnName, form: Literal["xlsx", "csv"]
) -> Response:
    with upload.path() as path:
        out = path.with_name(f"{path.stem}-repaired.{form}")
        write_repair(path, spec, known, out)
        return attachment(out)


@router.post("/reversed")
def with_column_reversed(spec: GivenSpec, column: ColumnName) -> SpecForm:
    return SpecForm.of(spec.reversed(column))


@router.post("/without")
def without_column(spec: GivenSpec, column: ColumnName) -> SpecForm:
    return SpecForm.of(spec.without(column))
