"""What leaves the project: grades with their explanations, rules and the report."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from monograde.errors import ProjectError
from monograde.project.log.project_file import Cache
from monograde.project.methods.base import Opened
from monograde.project.shapes import (
    Explanation,
    Written,
)
from monograde.project.store.outputs import guarded, refuse_to_destroy

if TYPE_CHECKING:
    import polars as pl

    from monograde.handover.rules import Rules
    from monograde.handover.scorecard import Scorecard
    from monograde.project.results.grades import Batches
    from monograde.tables import FilePath

Made = TypeVar("Made")


class Handing(Opened):
    _made: tuple[int, dict[Callable[[Cache], Any], Any]] | None = None  # for one revision

    def _once(self, make: Callable[[Cache], Made]) -> Made:
        """What `make` gives for the cache as it is, made once for each revision."""
        revision = self._cache.log.revision
        if self._made is None or self._made[0] != revision:
            self._made = revision, {}
        if make not in self._made[1]:
            self._made[1][make] = make(self._cache)
        return self._made[1][make]

    def explain(self, id: str | int) -> Explanation:
        """Why a case has its grade: what bounds it, what drives it, and what would change it."""
        from monograde.project.results.explanations import explain_row, make_because

        now = self._now
        row = now.edition.row(id)
        return explain_row(now, self._once(make_because).explainer, row)

    def grade_case(self, values: Mapping[str, object]) -> Explanation:
        """The same for one case outside the table, given its ordered columns."""
        from monograde.project.results.explanations import explain_new, make_because
        from monograde.tables import to_polars

        return explain_new(self._now, self._once(make_because).explainer, to_polars([values]))

    def graded(
        self, table: Any = None, *, graders: bool = False, changes: bool = False
    ) -> pl.DataFrame:
        """The table, or a frame of new rows, with the columns that `export` adds."""
        import polars as pl

        from monograde.project.editions.inputs import as_table
        from monograde.project.results.explanations import make_because
        from monograde.project.results.grades import graded_table

        if table is None:
            batches = graded_table(self._now, self._once(make_because), graders, changes)
            return pl.concat(batch for batch, _ in batches)
        if graders:
            raise ProjectError(
                "New rows have no graders.", remedy="Leave out either the table or graders=True."
            )
        job = self._batches(changes)
        return job.graded(as_table(table, job.spec))[0]

    def export(
        self,
        out: FilePath,
        *,
        format: str | None = None,
        graders: bool = False,
        changes: bool = False,
        force: bool = False,
    ) -> Written:
        """Write the graded table, atomically, in the format that its suffix names.

        With `graders`, each grader's own grade and note follow the added columns. With `changes`,
        `because` gives the smallest change that would alter an estimated grade, which is slow.
        A finished grid can go as a "decision-table", with only its levels and grades, or as "ssvc".
        Both are refused while a cell clashes or is only estimated.
        """
        from monograde.project.results import decision_tables
        from monograde.project.results.explanations import make_because
        from monograde.project.results.grades import added, graded_table, write_graded

        with guarded(out, force=force) as draft:
            now = self._now
            if format is None and Path(out).suffix.lower() == ".json":
                raise ProjectError(
                    f"Cannot write {out}: the graded table does not go as JSON.",
                    remedy="For an SSVC decision table, add --format ssvc (format= in Python).",
                    setting="format",
                )
            if format and graders:
                raise ProjectError(
                    f"The format {format} has no place for each grader's grade.",
                    remedy="Leave out --format or --graders (format= or graders= in Python).",
                )
            batches = graded_table(now, self._once(make_because), graders, changes)
            if format is None:
                written = write_graded(batches, draft, now.edition.look)
            else:
                rows, left_out = decision_tables.write(now, draft, self.name, format)
                written = reduce(added, (counts for _, counts in batches))
                written |= {"rows": rows, "renamed": {}, "left_out": left_out}
        return written | {"out": str(out)}

    def apply(
        self,
        table: FilePath,
        out: FilePath,
        *,
        file: Mapping[str, Any] | None = None,
        missing: Mapping[str, Sequence[str]] | None = None,
        changes: bool = False,
        scheduler: str | None = None,
        progress: Callable[[int], None] | None = None,
        force: bool = False,
    ) -> Written:
        """Grade a file of new rows, in bounded memory; on a Dask `scheduler` if one is given.

        `file` holds settings for this one file, which are laid over the spec's `[file]`, and
        `missing` adds, by column, cells that stand for a blank in it. `changes` is as for `export`.
        """
        from monograde.project.results.grades import apply_grades

        with guarded(out, inputs=[table], force=force) as draft:
            job = self._batches(changes, file, missing)
            written = apply_grades(job, table, draft, scheduler, progress)
        return written | {"out": str(out)}

    def _batches(
        self,
        changes: bool,
        file: Mapping[str, Any] | None = None,
        missing: Mapping[str, Sequence[str]] | None = None,
    ) -> Batches:
        from monograde.project.results.explanations import make_because
        from monograde.project.results.grades import Batches
        from monograde.tables import FileSettings
        from monograde.tables.names import find_name

        spec, because = self._now.edition.spec, self._once(make_because)
        settings = FileSettings.from_dict({**spec.file.to_dict(), **(file or {})})
        columns, coding = dict(spec.columns), because.explainer.model.coding
        for given, cells in (missing or {}).items():
            name = find_name(list(columns), given, "spec")
            columns[name] = replace(columns[name], missing=(*columns[name].missing, *cells))
        reader = replace(coding.reader, settings=settings, columns=columns)
        spec = replace(spec, file=settings, columns=columns)
        return Batches(because, spec, replace(coding, reader=reader), changes)

    def rules(self) -> Rules:
        """What the answers imply, as minimal if-then rules: `.text()`, `.sql()` or `.json()`."""
        from monograde.handover.rules import make_rules

        now = self._now
        return make_rules(now.learner(), now.edition.table, now.edition.spec, now.edition.look)

    def scorecard(
        self,
        out: FilePath | None = None,
        *,
        format: str | None = None,
        dialect: str | None = None,
        force: bool = False,
    ) -> Scorecard:
        """The grading as points, cut-offs and override rules, which grade every case.

        It has `.text()`, `.sql()`, `.json()`, `.xlsx()` and `.predict(frame)`. Given `out`, one
        form is written there too: `format`, or else the one that the suffix names.
        """
        from monograde.handover.scorecard import form_for

        self._cache.refresh()
        if out is None:
            return self._once(_scorecard)
        form = form_for(out, format)
        with guarded(out, force=force) as draft:
            card = self._once(_scorecard)
            draft.write_bytes(card.file_bytes(form, dialect))
        return card

    def report(self, out: FilePath, *, title: str | None = None, force: bool = False) -> None:
        """Write one self-contained HTML page."""

        if Path(out).suffix.lower() not in (".html", ".htm"):
            refuse_to_destroy(out, force=True)
            raise ProjectError(f"Cannot write the report as {out}: end its name in .html.")
        from monograde.project.results import report  # It loads Matplotlib.

        with guarded(out, force=force) as draft:
            page = report.report(self._now, title or self.name, self.scorecard(), self.rules())
            draft.write_text(page, encoding="utf-8", errors="replace")


def _scorecard(cache: Cache) -> Scorecard:
    from monograde.handover.scorecard.fitting import make_scorecard  # It loads SciPy's solvers.

    edition = cache.edition
    return make_scorecard(cache.learner(), edition.table, edition.spec, edition.look, edition.plain)
