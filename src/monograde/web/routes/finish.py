"""Finish: downloads, and the grade of a new case."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Response

from monograde.project import Project
from monograde.project.results import Explanation
from monograde.web.routes import Named
from monograde.web.routes.results import AsReturned

router = APIRouter(route_class=AsReturned)

File = Literal[
    "graded.xlsx", "graded.csv", "rules.txt", "rules.sql", "rules.json", "report.html", "spec.toml"
]


@router.get("/files/{file}")
def download(access: Named, file: File) -> Response:
    with access.viewing() as project:
        content = _content(project, file)
    headers = {"Content-Disposition": f'attachment; filename="{file}"'}
    return Response(content, headers=headers, media_type="application/octet-stream")


def _content(project: Project, file: File) -> str | bytes:
    match file:
        case "spec.toml":
            return project.spec.to_toml()
        case "rules.txt":
            return project.rules().text()
        case "rules.sql":
            return project.rules().sql()
        case "rules.json":
            return project.rules().json()
    with TemporaryDirectory(prefix="monograde-") as folder:
        path = Path(folder, file)
        if file == "report.html":
            project.report(path)
        else:
            project.export(path)
        return path.read_bytes()


@router.post("/trials")
def trial(access: Named, values: Annotated[dict[str, str | None], Body(embed=True)]) -> Explanation:
    with access.viewing() as project:
        return project.spelt(project.grade_case(project.understood(values)))
