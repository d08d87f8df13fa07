"""The requests of each screen, one module a screen, and how they reach a project."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from fastapi import Body, Depends, Request

from monograde.project import Project, StaleError
from monograde.web.uploads import Upload
from monograde.web.workspace import Lane, Workspace


def _workspace(request: Request) -> Workspace:
    return request.app.state.workspace


Served = Annotated[Workspace, Depends(_workspace)]


def _upload(workspace: Served, upload: Annotated[str, Body(embed=True)]) -> Upload:
    return workspace.uploads[upload]


Uploaded = Annotated[Upload, Depends(_upload)]  # the file whose id is the body's `upload`


class NewEdition(StaleError):
    """The page was drawn for a table or spec that has since been replaced."""


class Access:
    """The project that a request names. `edition` is the one that the page was drawn for."""

    def __init__(self, workspace: Served, name: str, edition: int | None = None) -> None:
        self._lanes = workspace.lanes(name)
        self._edition = edition

    @contextmanager
    def asking(self) -> Iterator[Project]:
        """For questions and answers."""
        yield from self._turn(self._lanes.asking)

    @contextmanager
    def viewing(self) -> Iterator[Project]:
        """For whatever may be slow: plots, explanations and downloads."""
        yield from self._turn(self._lanes.viewing)

    def _turn(self, lane: Lane) -> Iterator[Project]:
        with lane.turn() as project:
            if self._edition not in (None, project.edition):
                raise NewEdition("The table or its columns have changed since this was shown.")
            yield project


Named = Annotated[Access, Depends()]
