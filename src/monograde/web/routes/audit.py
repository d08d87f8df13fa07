"""Audit: what is amiss in a graded table. It needs no project."""

from typing import Literal

from fastapi import APIRouter, Response

from monograde.project import Project
from monograde.web.forms import GivenSpec, SpecForm
from monograde.web.routes import Text, Uploaded, attachment
from monograde.web.views import Json
from monograde.web.views.audits import shown_audit, shown_model
from monograde.web.views.previews import rows_in

router = APIRouter(prefix="/audits")


@router.post("")
def audit(upload: Uploaded, spec: GivenSpec, known: Text) -> Json:
    with upload.path() as path:
        return shown_audit(Project.check(rows_in(path, spec), spec, known), spec)


@router.post("/repaired.{form}")
def repaired(
    upload: Uploaded, spec: GivenSpec, known: Text, form: Literal["xlsx", "csv"]
) -> Response:
    with upload.path() as path:
        out = path.with_name(f"{path.stem}-repaired.{form}")
        Project.check(rows_in(path, spec), spec, known, limit=0, repair=out)
        return attachment(out)


@router.post("/model")
def audit_model(upload: Uploaded) -> Json:
    with upload.path() as path:
        return shown_model(path)


@router.post("/model.{form}")
def repaired_model(upload: Uploaded, form: Literal["dxi", "xlsx"]) -> Response:
    with upload.path() as path:
        out = path.with_name(f"{path.stem}-repaired.{form}")
        Project.check(path, limit=0, repair=out)
        return attachment(out)


@router.post("/reversed")
def with_column_reversed(spec: GivenSpec, column: Text) -> SpecForm:
    return SpecForm.of(spec.reversed(column))


@router.post("/without")
def without_column(spec: GivenSpec, column: Text) -> SpecForm:
    return SpecForm.of(spec.without(column))
