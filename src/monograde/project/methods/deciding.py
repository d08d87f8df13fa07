"""A project as a decision table, which has a grade for every combination of levels."""

from pathlib import Path

from monograde.project import decisions
from monograde.project.guarding import guarded
from monograde.project.methods.base import Opened
from monograde.project.results import Written
from monograde.tables import FilePath


class Deciding(Opened):
    def definitions(self) -> decisions.Definitions:
        """What the columns, their levels and the grades mean, if an SSVC file said so."""
        return decisions.definitions(self._now)

    @property
    def is_decision_table(self) -> bool:
        """Whether the table has every combination of its columns' levels."""
        return decisions.is_grid(self._now)

    def decision_table_fault(self, *, ssvc: bool = True) -> str | None:
        """Why it cannot be exported as a decision table yet, if it cannot."""
        error = decisions.fault(self._now, ssvc=ssvc)
        return None if error is None else error.cause

    def export_ssvc(self, out: FilePath, *, force: bool = False) -> Written:
        """Write an SSVC decision table. It is refused while a cell clashes or is only estimated."""
        return self._export_decisions(out, force, ssvc=True)

    def export_decision_table(self, out: FilePath, *, force: bool = False) -> Written:
        """The same as plain rows, in the format that the suffix names: the levels and the grade."""
        return self._export_decisions(out, force, ssvc=False)

    def _export_decisions(self, out: FilePath, force: bool, ssvc: bool) -> Written:
        with guarded(out, force=force):
            rows = decisions.write(self._now, Path(out), self.name, ssvc=ssvc)
        return Written(out=str(out), rows=rows, renamed={})
