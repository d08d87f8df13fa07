"""What leaves the project: grades with their explanations, rules and the report."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from monograde.errors import ProjectError
from monograde.handover.export import COLUMNS, free_names, with_grades
from monograde.handover.report import write_report
from monograde.handover.rules import Rules, make_rules
from monograde.handover.scorecard import Scorecard, form_for
from monograde.handover.scorecard.fitting import make_scorecard
from monograde.project import decisions, explaining
from monograde.project.applying import apply_grades
from monograde.project.guarding import guarded
from monograde.project.inputs import as_table
from monograde.project.methods.base import Opened
from monograde.project.results import (
    Explanation,
    Written,
)
from monograde.tables import FilePath, atomic_write, to_polars, write_table


class Handing(Opened):
    _made: tuple[int, Scorecard] | None = None  # the last scorecard, with its revision

    def explain(self, id: str | int) -> Explanation:
        """A case's grade, and the answers that bound it, column by column."""
        now = self._now
        return explaining.explain_row(now, now.edition.row(id))

    def grade_case(self, values: Mapping[str, object]) -> Explanation:
        """The same for one case outside the table, given its ordered columns."""
        return explaining.explain_new(self._now, to_polars([values]))

    def graded(self, table: Any = None) -> pl.DataFrame:
        """The table, or a frame of new rows, with the columns that `export` adds."""
        now = self._now
        edition = now.edition
        rows = None if table is None else as_table(table, edition.spec)
        grading = now.learner().grading(rows)
        return with_grades(
            edition.table if rows is None else rows, edition.spec, grading, edition.ids
        )

    def export(self, out: FilePath, *, format: str | None = None, force: bool = False) -> Written:
        """Write the graded table, atomically, in the format that its suffix names.

        A finished grid can go as a "decision-table", with only its levels and grades, or as "ssvc".
        Both are refused while a cell clashes or is only estimated.
        """
        with guarded(out, force=force):
            if format is not None:
                rows = decisions.write(self._now, Path(out), self.name, format)
                return Written(out=str(out), rows=rows, renamed={})
            graded = self.graded()
            write_table(graded, Path(out))
        names = free_names(COLUMNS, self._cache.edition.table.columns)
        renamed = {usual: name for usual, name in names.items() if name != usual}
        return Written(out=str(out), rows=len(graded), renamed=renamed)

    def apply(
        self,
        table: FilePath,
        out: FilePath,
        *,
        scheduler: str | None = None,
        progress: Callable[[int], None] | None = None,
        force: bool = False,
    ) -> Written:
        """Grade a file of new rows, in bounded memory; on a Dask `scheduler` if one is given."""
        now = self._now
        spec, ids = now.edition.spec, now.edition.ids
        with guarded(out, inputs=[table], force=force):
            return apply_grades(now.learner(), spec, table, out, scheduler, progress, ids=ids)

    def rules(self) -> Rules:
        """What the answers imply, as minimal if-then rules: `.text()`, `.sql()` or `.json()`."""
        now = self._now
        return make_rules(now.learner(), now.edition.table, now.edition.spec, now.edition.look)

    def scorecard(
        self,
        out: FilePath | None = None,
        *,
        form: str | None = None,
        dialect: str | None = None,
        force: bool = False,
    ) -> Scorecard:
        """The grading as points, cut-offs and override rules, which grade every case.

        It has `.text()`, `.sql()`, `.json()`, `.xlsx()` and `.predict(frame)`. Given `out`, one
        form is written there too: `form`, or else the one that the suffix names.
        """
        if out is None:
            return self._scorecard()
        form = form_for(out, form)
        with guarded(out, force=force), atomic_write(out) as draft:
            card = self._scorecard()
            draft.write_bytes(card.file_bytes(form, dialect))
        return card

    def _scorecard(self) -> Scorecard:
        now = self._now
        if self._made is None or self._made[0] != now.log.revision:
            edition = now.edition
            card = make_scorecard(
                now.learner(), edition.table, edition.spec, edition.look, edition.plain
            )
            self._made = now.log.revision, card
        return self._made[1]

    def report(self, out: FilePath, *, title: str | None = None, force: bool = False) -> None:
        """Write one self-contained HTML page."""
        with guarded(out, force=force):
            if Path(out).suffix.lower() not in (".html", ".htm"):
                raise ProjectError(f"Cannot write the report as {out}: end its name in .html.")
            now = self._now
            edition, title = now.edition, title or self.name
            write_report(now.learner(), edition.table, edition.spec, edition.ids, out, title)
