"""Saving what can be saved of a damaged project."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from monograde.project.log.recovery import Recovered
    from monograde.tables import FilePath, Spec


class Recovering:
    @staticmethod
    def recover(
        path: "FilePath",
        out: "FilePath",
        *,
        table: Any = None,
        spec: "Spec | FilePath | None" = None,
    ) -> "Recovered":
        """Write a new project, `out`, with all that is intact in a damaged one, which is only read.

        `table` and `spec` are needed only if the damage lies in the project's copy of them.
        """
        from monograde.project.log.recovery import recover

        return recover(Path(path), Path(out), table, spec)
