"""Graders who work apart: their sheets and their projects."""

from pathlib import Path

from monograde.project import sheets
from monograde.project.methods.base import Opened
from monograde.project.results import (
    Imported,
)
from monograde.tables import FilePath


class Teaming(Opened):
    def answer_from(self, sheet: FilePath, *, by: str | None = None) -> Imported:
        """Record a filled-in sheet, all or nothing. `by` is for lines that name no grader."""
        recorded, blank, repeated = sheets.record_sheet(self._now, Path(sheet), by)
        return Imported(recorded=recorded, blank=blank, repeated=repeated, progress=self.progress())
