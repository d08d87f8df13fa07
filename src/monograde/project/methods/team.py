"""Graders who work apart: their sheets and their projects."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from monograde.errors import ProjectError
from monograde.project.methods.base import Opened
from monograde.project.store import is_project
from monograde.project.team.results import Imported

if TYPE_CHECKING:
    from monograde.project.habits import Grader
    from monograde.tables import FilePath


class Teaming(Opened):
    def answer_from(
        self, sheet: FilePath | Opened, *, by: str | None = None, validate: bool = False
    ) -> Imported:
        """Record a filled-in sheet, a folder of sheets, or what stands in another project.

        Sheets are recorded whole or not at all. Another project is only read: its answers come
        with their graders, notes and reasons, and so do its stated rules, unless they contradict
        this one's. `by` is for answers that name no grader. A sheet of validation questions
        comes back as such by itself; `validate` says the same of a file without tickets.
        """
        from monograde.project.team.imports import record_sheets
        from monograde.project.team.merge import merge

        path = sheet.path if isinstance(sheet, Opened) else Path(sheet)
        if os.access(path, os.R_OK) and path.is_file() and is_project(path):
            if validate:
                raise ProjectError(
                    "Another project's answers were not drawn at random for this one, so they "
                    "cannot validate it.",
                    setting="validate",
                )
            other = Opened(path)
            return merge(self._now, other._cache, other.name, by)
        return record_sheets(self._now, path, by, validate)

    def share(self, out: FilePath) -> None:
        """Write a new project for a colleague, whose work `answer_from` can bring back.

        It has the present table and spec, and the answers, reasons and stated rules that stand.
        Unlike a copy of the file, it has no earlier table, and nothing undone or set aside.
        """
        from monograde.project.team.sharing import share

        share(self._now, self.name, Path(out))

    def graders(self) -> list[Grader]:
        """Each grader's count, agreement with the others, and lean."""
        from monograde.project.results.graders import graders

        return graders(self._now)
