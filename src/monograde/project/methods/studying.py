"""Measuring grades: a project's own, or those of a table that is graded already."""

from typing import Any

from monograde.errors import SpecError
from monograde.project import audit, shares, validation
from monograde.project.inputs import as_spec, as_table, is_decision_table, read_decisions
from monograde.project.measures import Share, Validation
from monograde.project.methods.base import Opened
from monograde.tables import FilePath, Spec


class Studying(Opened):
    def validation(self) -> Validation:
        """The `validation` of `status` alone, which needs no model."""
        return validation.figure(self._now)

    def shares(self) -> dict[str, Share]:
        """The `shares` of `status` alone."""
        return shares.shares(self._now)

    @staticmethod
    def check(
        table: Any,
        spec: Spec | FilePath | None = None,
        known: str | None = None,
        *,
        limit: int = 10,
    ) -> audit.Audit:
        """Audit the grades in the column `known` of a file or frame. It needs no project.

        An SSVC decision table brings its own spec and grades.
        """
        if is_decision_table(table):
            edition, outcomes = read_decisions(table, spec, known)
            graded = edition.table.with_columns(outcomes)
            return audit.check(graded, edition.spec, outcomes.name, limit=limit)
        spec = as_spec(spec)
        if known is None:
            raise SpecError(
                "The column that holds the grades is not named.",
                remedy="Name it with --known (known= in Python).",
                setting="known",
            )
        return audit.check(as_table(table, spec, known), spec, known, limit=limit)
