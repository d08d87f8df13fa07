"""Starting a project, and bringing in another table or spec."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from monograde.errors import ProjectError
from monograde.project.methods.base import Opened
from monograde.project.shapes import (
    Updated,
)
from monograde.project.store import already_there
from monograde.tables import Spec

if TYPE_CHECKING:
    from monograde.tables import FilePath


class Changing(Opened):
    @classmethod
    def init(
        cls,
        path: FilePath,
        table: Any,
        spec: Spec | FilePath | None = None,
        *,
        grid: bool = False,
        known: str | None = None,
        by: str | None = None,
        strategy: str = "auto",
        seed: int = 0,
        name: str | None = None,
    ) -> Self:
        """Start a project. An existing file is never overwritten.

        `table` is a file, a pandas or Polars frame, or None for the grid of every combination of
        the spec's levels. The grades in the column `known` become answers, given `by` a grader.

        An SSVC decision table brings its own spec, and its outcomes become answers; with `grid`,
        they are left out. The cells of a matrix become answers too.
        """
        from monograde.project.editions.inputs import (
            as_spec,
            is_decision_table,
            read_decisions,
            with_grades,
        )
        from monograde.project.log import start

        if os.path.lexists(path):
            raise already_there(Path(path))
        outcomes: Any
        if is_decision_table(table):
            edition, outcomes = read_decisions(table, spec, known, afresh=grid)
        elif grid and table is not None:
            raise ProjectError("A grid is made from a spec or a decision table, not from rows.")
        else:
            edition, outcomes = with_grades(table, as_spec(spec), known)
        start.start(
            Path(path),
            edition,
            known=known,
            by=by,
            strategy=strategy,
            seed=seed,
            name=name,
            outcomes=outcomes,
        )
        return cls(path, _edition=edition)

    def rename(self, name: str) -> None:
        """Give the project another `name`. Its file stays where it is."""
        from monograde.project.log import start

        with self._cache.writing() as store:
            self._cache.append(store, [start.naming(name)])

    def update(
        self,
        table: Any = None,
        spec: Spec | FilePath | None = None,
        *,
        rename_grades: Mapping[str, str] | None = None,
        rename_columns: Mapping[str, str] | None = None,
        by: str | None = None,
        seen: int | None = None,
        dry_run: bool = False,
    ) -> Updated:
        """Bring in a new table, a new spec, or new names, each given as old: new.

        Answers stay with their cases, whatever is renamed. One whose case changed or left is kept
        and flagged, and so is a reason or a stated rule that would no longer mean the same. A grid
        follows its spec. A `dry_run` only says what would happen.
        """
        from monograde.project.editions.inputs import as_spec
        from monograde.project.log import updates

        if table is None and spec is None and not rename_grades and not rename_columns:
            raise ProjectError(
                "There is nothing to update.", remedy="Give a new table, a new spec or new names."
            )
        now = self._now
        renames = updates.read_renames(now.edition, rename_grades, rename_columns)
        new = updates.next_edition(
            now.edition, table, None if spec is None else as_spec(spec), renames
        )
        return updates.update(now, new, renames, by, seen, dry_run)
