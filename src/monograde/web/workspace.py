"""The project files that the page may open and make, and whose turn it is to use each."""

import itertools
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import polars as pl

from monograde.errors import ProjectError
from monograde.project import Project
from monograde.project.store import transaction
from monograde.tables import Spec
from monograde.web.uploads import Uploads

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
        self.uploads = Uploads()

    def _paths(self) -> dict[str, Path]:
        found = (path for path in self.folder.glob(f"*{SUFFIX}") if path.is_file())
        return {path.name: path for path in found} | self._given

    def lanes(self, name: str) -> Lanes:
        """A name from a request is only ever looked up, and never joined to a path."""
        path = self._paths().get(name)
        if path is None:
            raise ProjectError(
                f"There is no project {name} in {self.folder}.", remedy="Move it into that folder."
            )
        return self._lanes(path)

    def listing(self) -> list[dict[str, str]]:
        """The projects, the one changed last first."""
        projects = [
            {
                "name": name,
                "changed": datetime.fromtimestamp(path.stat().st_mtime, UTC).isoformat(),
                "summary": _summary(path),
            }
            for name, path in self._paths().items()
            if path.is_file()
        ]
        return sorted(projects, key=lambda project: project["changed"], reverse=True)

    def create(self, kind: str, table: pl.DataFrame | None, spec: Spec, **options: Any) -> str:
        """Start a project under the first free name like KIND-2025-03-14, and return that name."""
        stem = f"{kind}-{date.today()}"
        stems = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        with self._creating:
            paths = (self.folder / f"{stem}{SUFFIX}" for stem in stems)
            path = next(p for p in paths if not os.path.lexists(p) and p.name not in self._given)
            Project.init(path, table, spec, **options)
            self._lanes.cache_clear()  # the name may be that of a project deleted since
        return path.name


def _summary(path: Path) -> str:
    """The grades and the columns, read without loading the table."""
    try:
        with transaction(path) as store:
            spec_ids = [entry.spec_id for entry in store.entries_after(0) if entry.spec_id]
            spec = store.spec(spec_ids[-1])
    except ProjectError as error:
        return str(error)
    return f"{' < '.join(spec.grades)}, from {', '.join(spec.columns)}"
