"""The requests by which results leave a project, and new cases and sheets come to it."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal, cast

from fastapi import Body, Response
from pydantic import BaseModel, Field

from monograde.errors import ProjectError
from monograde.project import Project
from monograde.project.shapes import Dealt, Explanation, Imported, Written
from monograde.web.routes import ProjectRouter, Uploaded, attachment
from monograde.web.views.cases import spelt, understood

router = ProjectRouter()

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
    "scorecard.dmn": Project.export,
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


@router.on("GET", "/files/{file}", slow=True)
def download(project: Project, file: str) -> Response:
    if file not in FILES:
        raise ProjectError(f"There is no download {file!r}.")
    with _private(file) as path:
        FILES[file](project, path)
        return attachment(path)


@router.on("POST", "/trials", slow=True)
def trial(
    project: Project, values: Annotated[dict[str, str | None], Body(embed=True)]
) -> Explanation:
    book = project.casebook
    return spelt(book, project.grade_case(understood(book.edition, values)))


@router.on("POST", "/gradings", slow=True)
def grade_file(project: Project, upload: Uploaded, file: Settings, missing: Missing) -> Written:
    """The counts alone. No graded copy is kept."""
    with upload.path() as table, _private("graded.parquet") as out:
        return project.apply(table, out, file=file, missing=missing)


@router.on("POST", "/gradings/{format}", slow=True)
def graded_file(
    project: Project, upload: Uploaded, file: Settings, missing: Missing, format: Format
) -> Response:
    with upload.path() as table, _private(f"graded.{format}") as out:
        project.apply(table, out, file=file, missing=missing)
        return attachment(out)


@router.on("POST", "/deals", slow=True)
def write_sheets(project: Project, deal: Deal) -> Response:
    """One grader's sheet, or an archive with a sheet for each of several."""
    with _private("sheets") as folder:
        dealt = project.next(deal.n, graders=deal.graders, out=folder, format=deal.format)
        if not (sheets := cast(Dealt, dealt)["sheets"]):
            raise ProjectError("No row is left to ask about.")
        if len(deal.graders) == 1:
            return attachment(Path(sheets[0]["path"]))
        return attachment(Path(shutil.make_archive(str(folder), "zip", folder)))


@router.on("POST", "/sheets")
def read_sheet(
    project: Project, upload: Uploaded, by: Annotated[str | None, Body()] = None
) -> Imported:
    with upload.path() as path:
        return project.answer_from(path, by=by)
