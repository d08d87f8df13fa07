"""Finish: the scorecard, downloads, new cases, and question sheets."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal, cast

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel, Field

from monograde.errors import ProjectError
from monograde.project import Project
from monograde.project.habits import Grader
from monograde.project.measures import Validation
from monograde.project.shapes import Explanation, Written
from monograde.project.team.results import Dealt, Imported
from monograde.project.views.screens import Outline
from monograde.web.routes import Named, Uploaded
from monograde.web.routes.results import AsReturned, attachment

router = APIRouter(route_class=AsReturned)

MOST_SHEET_QUESTIONS = 1_000

Format = Literal["xlsx", "csv"]
# For one file, as in a spec: how it is read, and each column's cells that stand for a blank.
Settings = Annotated[dict[str, Any], Body(default_factory=dict)]
Missing = Annotated[dict[str, list[str]], Body(default_factory=dict)]

# Each download, and how a project writes it to a path.
FILES: dict[str, Callable[[Project, Path], object]] = {
    "graded.xlsx": Project.export,
    "graded.csv": Project.export,
    "decisions.xlsx": partial(Project.export, format="decision-table"),
    "decisions.csv": partial(Project.export, format="decision-table"),
    "ssvc.json": partial(Project.export, format="ssvc"),
    "report.html": Project.report,
    "scorecard.xlsx": Project.scorecard,
    "scorecard.txt": Project.scorecard,
    "scorecard.json": Project.scorecard,
    "scorecard-sqlite.sql": partial(Project.scorecard, dialect="sqlite"),
    "scorecard-duckdb.sql": partial(Project.scorecard, dialect="duckdb"),
    "scorecard-postgres.sql": partial(Project.scorecard, dialect="postgres"),
    "rules.txt": lambda project, path: path.write_text(project.rules().text(), "utf-8"),
    "rules.sql": lambda project, path: path.write_text(project.rules().sql(), "utf-8"),
    "rules.json": lambda project, path: path.write_text(project.rules().json(), "utf-8"),
    "spec.toml": lambda project, path: path.write_text(project.spec.to_toml(), "utf-8"),
}


class Deal(BaseModel):
    graders: Annotated[list[str], Field(min_length=1)]
    n: Annotated[int, Field(ge=1, le=MOST_SHEET_QUESTIONS)]
    format: Format = "xlsx"


@contextmanager
def _private(name: str) -> Iterator[Path]:
    """A path in a folder that is removed afterwards."""
    with TemporaryDirectory(prefix="monograde-") as folder:
        yield Path(folder, name)


@router.get("/files/{file}")
def download(access: Named, file: str) -> Response:
    if file not in FILES:
        raise ProjectError(f"There is no download {file!r}.")
    with access.viewing() as project, _private(file) as path:
        FILES[file](project, path)
        return attachment(path)


@router.get("/scorecard")
def scorecard(access: Named) -> Outline:
    with access.viewing() as project:
        return project.scorecard().outline()


@router.get("/validation")
def validation(access: Named) -> Validation:
    with access.viewing() as project:
        return project.validation()


@router.get("/graders")
def graders(access: Named) -> list[Grader]:
    with access.viewing() as project:
        return project.graders()


@router.post("/trials")
def trial(access: Named, values: Annotated[dict[str, str | None], Body(embed=True)]) -> Explanation:
    with access.viewing() as project:
        return project.spelt(project.grade_case(project.understood(values)))


@router.post("/gradings")
def grade_file(access: Named, upload: Uploaded, file: Settings, missing: Missing) -> Written:
    """The counts alone. No graded copy is kept."""
    with access.viewing() as project, upload.path() as table, _private("graded.parquet") as out:
        return project.apply(table, out, file=file, missing=missing)


@router.post("/gradings/{format}")
def graded_file(
    access: Named, upload: Uploaded, file: Settings, missing: Missing, format: Format
) -> Response:
    with access.viewing() as project, upload.path() as table, _private(f"graded.{format}") as out:
        project.apply(table, out, file=file, missing=missing)
        return attachment(out)


@router.post("/deals")
def write_sheets(access: Named, deal: Deal) -> Response:
    """One grader's sheet, or an archive with a sheet for each of several."""
    with access.viewing() as project, _private("sheets") as folder:
        dealt = project.next(deal.n, graders=deal.graders, out=folder, format=deal.format)
        sheets = cast(Dealt, dealt)["sheets"]
        if not sheets:
            raise ProjectError("No question is left to ask.")
        if len(deal.graders) == 1:
            return attachment(Path(sheets[0]["path"]))
        return attachment(Path(shutil.make_archive(str(folder), "zip", folder)))


@router.post("/sheets")
def read_sheet(
    access: Named, upload: Uploaded, by: Annotated[str | None, Body()] = None
) -> Imported:
    with access.asking() as project, upload.path() as path:
        return project.answer_from(path, by=by)
