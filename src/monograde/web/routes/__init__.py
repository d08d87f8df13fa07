"""The page's requests, and how each reaches a project."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Body, Depends, Request, Response

from monograde.errors import StaleError
from monograde.project import Casebook
from monograde.web.uploads import Upload
from monograde.web.workspace import Lanes, Workspace

Work = TypeVar("Work", bound=Callable[..., Any])


def _workspace(request: Request) -> Workspace:
    return request.app.state.workspace


Served = Annotated[Workspace, Depends(_workspace)]
Text = Annotated[str, Body(embed=True)]


def _upload(workspace: Served, upload: Text) -> Upload:
    return workspace.uploads[upload]


Uploaded = Annotated[Upload, Depends(_upload)]  # the file whose id is the body's `upload`


class NewEdition(StaleError):
    """The page was drawn for a table or spec that has since been replaced."""


def _named(workspace: Served, name: str, edition: int | None = None) -> tuple[Lanes, int | None]:
    """The project that a request names, and the edition that the page was drawn for."""
    return workspace.lanes(name), edition


class ProjectRouter(APIRouter):
    def __init__(self) -> None:
        super().__init__(prefix="/projects/{name}")

    def on(self, method: str, path: str, *, slow: bool = False) -> Callable[[Work], Work]:
        """Serve a function whose first parameter is the named `Project`, or its `Casebook`.

        The others come from the request. What may be `slow`, such as a plot, an explanation or a
        download, uses a copy of the project for which no question waits.
        """

        def serve(work: Work) -> Work:
            first, *others = inspect.signature(work).parameters.values()

            def endpoint(named: tuple[Lanes, int | None], **given: Any) -> Any:
                lanes, edition = named
                with (lanes.viewing if slow else lanes.asking).turn() as project:
                    book = project.casebook
                    if edition not in (None, book.history.editions[-1].number):
                        raise NewEdition(
                            "The table or its columns have changed since this was shown."
                        )
                    return work(book if first.annotation is Casebook else project, **given)

            named = first.replace(name="named", annotation=Annotated[Any, Depends(_named)])
            vars(endpoint)["__signature__"] = inspect.Signature([named, *others])
            self.add_api_route(path, endpoint, methods=[method], name=path)
            return work

        return serve


@contextmanager
def private(name: str) -> Iterator[Path]:
    """A path in a folder that is removed afterwards."""
    with TemporaryDirectory(prefix="monograde-") as folder:
        yield Path(folder, name)


def attachment(path: Path) -> Response:
    """The page names the download itself."""
    headers = {"Content-Disposition": "attachment"}
    return Response(path.read_bytes(), headers=headers, media_type="application/octet-stream")
