"""The project files that the page may open and make, and whose turn it is to use each."""

import itertools
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

import polars as pl

from monograde.errors import MonogradeError, ProjectError
from monograde.project import Project
from monograde.project.results.listing import outline
from monograde.tables import Spec
from monograde.web.mistakes import in_page_words
from monograde.web.names import file_name
from monograde.web.uploads import Uploads
from monograde.web.views import Json

SUFFIX = ".monograde"
KEPT_OPEN = 3  # projects held in memory


class Lane:
    """One copy of a project in memory, which threads use in turn."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._project: Project | None = None

    @contextmanager
    def turn(self) -> Iterator[Project]:
        with self._lock:
            project, self._project = self._project or Project(self._path), None
            _ = project.revision  # raises if the file was replaced; the next turn opens it afresh
            self._project = project
            yield project


class Lanes:
    """Two copies of a project, kept in step by its file, so that no question waits for a plot."""

    def __init__(self, path: Path) -> None:
        self.asking = Lane(path)
        self.viewing = Lane(path)


class Workspace:
    """The projects in `folder`, and the one that was `given` on the command line."""

    def __init__(self, folder: Path, given: Path | None = None) -> None:
        self.folder = folder.absolute()
        self._given = {given.name: given.absolute()} if given else {}
        self._lanes = lru_cache(KEPT_OPEN)(Lanes)
        self._creating = threading.Lock()
        self._listed: dict[tuple[Path, int, int], Json] = {}
        self.uploads = Uploads()

    def _paths(self) -> dict[str, Path]:
        found = (path for path in self.folder.glob(f"*{SUFFIX}") if path.is_file())
        return {path.name: path for path in found} | self._given

    def lanes(self, name: str) -> Lanes:
        return self._lanes(self._path(name))

    def _path(self, name: str) -> Path:
        """A name from a request is only ever looked up, and never joined to a path."""
        path = self._paths().get(name)
        if path is None:
            raise ProjectError(
                f"There is no project {name} in {self.folder}.", remedy="Move it into that folder."
            )
        return path

    def listing(self) -> list[Json]:
        """The projects, the one changed last first. Only files that have changed are read."""
        stats = {path: path.stat() for path in self._paths().values() if path.is_file()}
        states = [(path, stat.st_mtime_ns, stat.st_size) for path, stat in stats.items()]
        listed = {state: self._listed.get(state) or _listed(*state[:2]) for state in states}
        self._listed = {state: project for state, project in listed.items() if project["outline"]}
        return sorted(listed.values(), key=lambda project: project["changed"], reverse=True)

    def create(
        self,
        title: str,
        table: Path | pl.DataFrame | None,
        spec: Spec | None,
        known: str | None = None,
        grid: bool = False,
    ) -> Json:
        """Start a project in the first free file like TITLE or TITLE-2, and give that `name`."""
        with self._new_file(title) as (path, number):
            Project.init(path, table, spec, known=known, grid=grid, name=f"{title}{number}")
        return {"name": path.name}

    def recover(self, name: str) -> Json:
        """Copy all that is intact in a damaged project into a new file."""
        damaged = self._path(name)
        with self._new_file(f"{damaged.stem} recovered") as (path, _):
            found = Project.recover(damaged, path)
        return {"name": path.name, "saved": found["entries"], "lost": len(found["lost"])}

    @contextmanager
    def _new_file(self, title: str) -> Iterator[tuple[Path, str]]:
        """A free path in the folder, and the number that it needed, such as " 2"."""
        stem = file_name(title, "project")
        stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        with self._creating:
            paths = (self.folder / f"{stem}{SUFFIX}" for stem in stems)
            path = next(p for p in paths if not os.path.lexists(p) and p.name not in self._given)
            yield path, path.stem.removeprefix(stem).replace("-", " ")
            self._lanes.cache_clear()  # the name may be that of a project deleted since


def _listed(path: Path, changed_ns: int) -> Json:
    """A project's outline, or else the `fault` for which it has none."""
    listed = {"name": path.name, "changed": datetime.fromtimestamp(changed_ns / 1e9, UTC)}
    try:
        return listed | {"outline": outline(path), "fault": ""}
    except MonogradeError as error:
        fault = in_page_words(error).message.replace(str(path), path.name)
        return listed | {"outline": None, "fault": fault}
