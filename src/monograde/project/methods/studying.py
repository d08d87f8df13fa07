"""Measuring grades: a project's own, or those of a table that is graded already."""

from __future__ import annotations

from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

from monograde.project.measures import Share, Validation
from monograde.project.methods.base import Opened
from monograde.project.store.outputs import guarded
from monograde.tables import Spec

if TYPE_CHECKING:
    from monograde.project.results import audit
    from monograde.tables import FilePath


class Studying(Opened):
    def validation(self) -> Validation:
        """The `validation` of `status` alone, which needs no model."""
        from monograde.project.log import validation

        return validation.figure(self._now)

    def shares(self) -> dict[str, Share]:
        """The `shares` of `status` alone."""
        from monograde.project.results import shares

        return shares.shares(self._now)

    @staticmethod
    def check(
        table: Any,
        spec: Spec | FilePath | None = None,
        known: str | None = None,
        *,
        limit: int = 10,
        repair: FilePath | None = None,
        force: bool = False,
    ) -> audit.Audit:
        """Audit the grades in the column `known` of a file or frame. It needs no project.

        An SSVC decision table brings its own spec and grades. The table with its repaired grades
        is written to `repair`, if that is given.
        """
        from monograde.project.editions.inputs import as_graded
        from monograde.project.results import audit
        from monograde.tables import write_table

        guard = (
            nullcontext() if repair is None else guarded(repair, inputs=[table, spec], force=force)
        )
        with guard as draft:
            edition, known = as_graded(table, spec, known)
            found = audit.check(edition.table, edition.spec, known, limit=limit, look=edition.look)
            if draft is not None:
                write_table(found.repaired, draft, found.look)
        return found
