"""A project as a decision table, which has a grade for every combination of levels."""

from __future__ import annotations

from typing import TYPE_CHECKING

from monograde.project.methods.base import Opened

if TYPE_CHECKING:
    from monograde.project import decisions


class Deciding(Opened):
    def definitions(self) -> decisions.Definitions:
        """What the columns, their levels and the grades mean, if an SSVC file said so."""
        from monograde.project import decisions

        return decisions.definitions(self._now)

    @property
    def is_decision_table(self) -> bool:
        """Whether the table has every combination of its columns' levels."""
        from monograde.project import decisions

        return decisions.is_grid(self._now)

    def decision_table_fault(self, *, ssvc: bool = True) -> str | None:
        """Why it cannot be exported as a decision table yet, if it cannot."""
        from monograde.project import decisions

        error = decisions.fault(self._now, ssvc=ssvc)
        return None if error is None else error.cause
