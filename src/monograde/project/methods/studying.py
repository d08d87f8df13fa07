"""Measuring grades: a project's own, or those of a table that is graded already."""

from typing import Any

from monograde.project import audit, shares, validation
from monograde.project.inputs import as_spec, as_table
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
    def check(table: Any, spec: Spec | FilePath, known: str, *, limit: int = 10) -> audit.Audit:
        """Audit the grades in the column `known` of a file or frame. It needs no project."""
        spec = as_spec(spec)
        return audit.check(as_table(table, spec, known), spec, known, limit=limit)
