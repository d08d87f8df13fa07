"""The requests by which results leave a project, and new cases and sheets come to it."""

import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal, cast

from fastapi import Body, Response
from pydantic import BaseModel, Field

from monograde.errors import MonogradeError, ProjectError, SpecError
from monograde.project import Project
from monograde.project.shapes import Dealt, Explanation, Written
from monograde.web.mistakes import in_page_words, unnumbered
from monograde.web.routes import ProjectRouter, Served, Text, Uploaded, attachment, private
from monograde.web.views import Json
from monograde.web.views.cases import spelt, understood
from monograde.web.views.previews import heading_question
from monograde.web.workspace import Workspace

router = ProjectRouter()

MOST_SHEET_QUESTIONS = 1_000

Format = Literal["xlsx", "csv"]

# Each download, and how a project writes it to a path.
FILES: dict[str, Callable[[Project, Path], object]] = {
    "graded.xlsx": Project.export,
    "graded.csv": Project.export,
    "decisions.xlsx": partial(Project.export, format="decision-table"),
    "decisions.csv": partial(Project.export, format="decision-table"),
    "ssvc.json": partial(Project.export, format="ssvc"),
    "model.dxi": Project.export,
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


class NewCases(BaseModel):
    """An upload, and as in a spec: how it is read, and what some cells of each column stand for."""

    upload: str
    file: dict[str, Any] = {}
    missing: dict[str, list[str]] = {}
    aliases: dict[str, dict[str, str]] = {}

    def grade(self, project: Project, workspace: Workspace, out: Path) -> Written:
        with workspace.uploads[self.upload].path() as table:
            try:
                return project.apply(table, out, **self.model_dump(exclude={"upload"}))
            except SpecError as error:
                if error.setting != "columns":
                    raise
                raise heading_question(table, project.spec, self.file) or error from None


class Deal(BaseModel):
    graders: Annotated[list[str], Field(min_length=1)]
    n: Annotated[int, Field(ge=1, le=MOST_SHEET_QUESTIONS)]
    format: Format = "xlsx"


@router.on("GET", "/files/{file}", slow=True)
def download(project: Project, file: str) -> Response:
    if file not in FILES:
        raise ProjectError(f"There is no download {file!r}.")
    with private(file) as path:
        FILES[file](project, path)
        return attachment(path)


@router.on("POST", "/part-table.{format}", slow=True)
def part_table(project: Project, part: Text, format: Format) -> Response:
    with private(f"part.{format}") as path:
        project.export(path, part=part)
        return attachment(path)


@router.on("POST", "/trials", slow=True)
def trial(
    project: Project, values: Annotated[dict[str, str | None], Body(embed=True)]
) -> Explanation:
    book = project.casebook
    return spelt(book, project.grade_case(understood(book.edition, values)))


@router.on("POST", "/gradings", slow=True)
def grade_file(project: Project, workspace: Served, given: NewCases) -> Written:
    """The counts alone. No graded copy is kept."""
    with private("graded.parquet") as out:
        return given.grade(project, workspace, out)


@router.on("POST", "/gradings/{format}", slow=True)
def graded_file(project: Project, workspace: Served, given: NewCases, format: Format) -> Response:
    with private(f"graded.{format}") as out:
        given.grade(project, workspace, out)
        return attachment(out)


@router.on("POST", "/deals", slow=True)
def write_sheets(project: Project, deal: Deal) -> Response:
    """One grader's sheet, or an archive with a sheet for each of several."""
    with private("sheets") as folder:
        dealt = project.next(deal.n, graders=deal.graders, out=folder, format=deal.format)
        if not (sheets := cast(Dealt, dealt)["sheets"]):
            raise ProjectError("No row is left to ask about.")
        if len(deal.graders) == 1:
            return attachment(Path(sheets[0]["path"]))
        return attachment(Path(shutil.make_archive(str(folder), "zip", folder)))


@router.on("POST", "/sheets")
def read_sheets(
    project: Project, upload: Uploaded, by: Annotated[str | None, Body()] = None
) -> list[Json]:
    """For the file, or for each file in an archive: what was `read`, or else its `fault`."""
    found: list[Json] = []
    for sheet in upload.unpacked():
        try:
            with sheet.path() as path:
                read = project.answer_from(path, by=by)
            for one in read["unmatched"]:
                one["what"] = unnumbered(one["what"])
            found.append({"name": sheet.name, "read": read})
        except MonogradeError as error:
            found.append({"name": sheet.name, "fault": in_page_words(error).message})
    return found
