"""Tables that are graded already. These need no project file."""

from typing import Any

from monograde.project import audit
from monograde.project.inputs import as_spec, as_table
from monograde.tables import FilePath, Spec


class Studying:
    @staticmethod
    def check(table: Any, spec: Spec | FilePath, known: str, *, limit: int = 10) -> audit.Audit:
        """Audit the grades in the column `known` of a file or frame. It needs no project."""
        spec = as_spec(spec)
        return audit.check(as_table(table, spec, known), spec, known, limit=limit)
