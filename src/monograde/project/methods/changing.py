"""Starting a project, and bringing in another table or spec."""

import os
from pathlib import Path
from typing import Any, Self

from monograde.errors import ProjectError
from monograde.project import describing, recording
from monograde.project.edition import Edition
from monograde.project.inputs import as_spec, as_table
from monograde.project.methods.base import Opened
from monograde.project.results import (
    Updated,
)
from monograde.project.store import already_there, transaction
from monograde.tables import FilePath, Spec, make_grid


class Changing(Opened):
    @classmethod
    def init(
        cls,
        path: FilePath,
        table: Any,
        spec: Spec | FilePath,
        *,
        known: str | None = None,
        by: str | None = None,
        strategy: str = "auto",
        seed: int = 0,
    ) -> Self:
        """Start a project. An existing file is never overwritten.

        `table` is a file, a pandas or Polars frame, or None for the grid of every combination of
        the spec's levels. The grades in the column `known` become answers, given `by` a grader.
        """
        if os.path.lexists(path):
            raise already_there(Path(path))
        spec = as_spec(spec)
        edition = Edition(make_grid(spec) if table is None else as_table(table, spec, known), spec)
        recording.start(
            Path(path),
            edition,
            grid=table is None,
            known=known,
            by=by,
            strategy=strategy,
            seed=seed,
        )
        project = cls(path)
        project._cache.edition = edition  # keep what validation worked out
        return project

    def update(
        self, table: Any = None, spec: Spec | FilePath | None = None, *, by: str | None = None
    ) -> Updated:
        """Bring in a new table, a new spec or both. Answers stay with their cases.

        An answer whose case changed or left is kept and flagged. A grid follows its spec.
        """
        if table is None and spec is None:
            raise ProjectError("There is nothing to update. Give a new table, a new spec or both.")
        now = self._now
        spec = now.edition.spec if spec is None else as_spec(spec)
        with transaction(now.path) as store:
            grid = table is None and store.is_grid(now.log.editions[-1].table_id or 0)
        if table is None:
            table = make_grid(spec) if grid else now.edition.table
        entry = recording.update(now, Edition(as_table(table, spec), spec), grid=grid, by=by)
        return Updated(
            entry=entry.number,
            kept=len(now.learner().answers),
            flagged=describing.flagged(now),
            blank_rows=int(now.edition.cases.blank.sum()),
            progress=describing.progress(now),
        )
