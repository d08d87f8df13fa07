"""Project: one method for each command."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

import polars as pl

from monograde.errors import ProjectError
from monograde.learning import Learner
from monograde.learning.simulation import Simulation, simulate
from monograde.project import audit, describing, recording, sheets
from monograde.project.applying import apply_grades
from monograde.project.edition import Edition
from monograde.project.export import COLUMNS, free_names, with_grades
from monograde.project.log import Entry
from monograde.project.oracle import Oracle, Run, run_oracle
from monograde.project.replica import Replica
from monograde.project.report import write_report
from monograde.project.results import (
    Clash,
    Explanation,
    Imported,
    Logged,
    Progress,
    Questions,
    Recorded,
    Status,
    Undone,
    Updated,
    Values,
    Written,
)
from monograde.project.rules import Rules, make_rules
from monograde.project.store import already_there, refuse_project_file, transaction
from monograde.tables import FilePath, Spec, make_grid, read_table, to_polars, write_table


class Project:
    """A table, its spec and every answer given, in one file.

    A method that records something returns only once it is on disk. Several processes may use one
    file at once: each call first reads what the others have added. Threads may share one Project
    if they take turns.

    Methods that record take two optional guards, for fronts that may send a request twice:

    - `key`, any text unique to the request. If it is in the log already, nothing is added.
    - `seen`, the `revision` at which the user looked. If the request would now mean something
      else than it did then, `StaleError` is raised.
    """

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path)
        self._replica = Replica(self.path.absolute())

    @classmethod
    def init(
        cls,
        path: FilePath,
        table: Any,
        spec: Spec | FilePath,
        *,
        known: str | None = None,
        by: str | None = None,
        strategy: str = "auto",
        seed: int = 0,
    ) -> Self:
        """Start a project. An existing file is never overwritten.

        `table` is a file, a pandas or Polars frame, or None for the grid of every combination of
        the spec's levels. The grades in the column `known` become answers, given `by` a grader.
        """
        if os.path.lexists(path):
            raise already_there(Path(path))
        spec = _as_spec(spec)
        edition = Edition(make_grid(spec) if table is None else _as_table(table, spec, known), spec)
        recording.start(
            Path(path),
            edition,
            grid=table is None,
            known=known,
            by=by,
            strategy=strategy,
            seed=seed,
        )
        project = cls(path)
        project._replica.edition = edition  # keep what validation worked out
        return project

    def __repr__(self) -> str:
        return f"Project({str(self.path)!r})"

    @property
    def _now(self) -> Replica:
        self._replica.refresh()
        return self._replica

    @property
    def revision(self) -> int:
        """The number of the log's last entry. It grows with every change, by any process."""
        return self._now.log.revision

    @property
    def edition(self) -> int:
        """The entry that brought in the present table and spec."""
        return self._now.log.editions[-1].number

    @property
    def table(self) -> pl.DataFrame:
        """The table as it came."""
        return self._now.edition.table

    @property
    def plain(self) -> pl.DataFrame:
        """The ordered columns, parsed."""
        return self._now.edition.plain

    @property
    def spec(self) -> Spec:
        return self._now.edition.spec

    @property
    def ids(self) -> pl.Series:
        return self._now.edition.ids

    @property
    def learner(self) -> Learner:
        """The learner that follows from the log. Only read it: answers go through `answer`."""
        return self._now.learner()

    def row(self, id: str | int) -> int:
        """A case's position in `table` and in the learner's arrays."""
        return self._now.edition.row(id)

    def values(self, id: str | int) -> Values:
        """Every column of a case: the ordered ones parsed, the others as they came."""
        edition = self._now.edition
        return edition.values(edition.row(id))

    def next(
        self,
        n: int = 1,
        *,
        review: bool = False,
        out: FilePath | None = None,
        by: str | None = None,
    ) -> Questions:
        """Up to `n` questions that do not settle one another. Asking changes nothing.

        With `review`, they are the answers that no others imply, likeliest slip first. With `out`,
        they are also written as a sheet for `answer_from`, to be filled in `by` a grader.
        """
        if n < 1:
            raise ProjectError(f"Cannot ask {n} questions. Ask for one or more.")
        now = self._now
        asked = describing.questions(now, n, review)
        if out is not None and not asked["done"]:
            sheets.write_sheet(now, [q["id"] for q in asked["questions"]], Path(out), by)
        return asked

    def answer(
        self,
        id: str | int,
        grade: object,
        *,
        note: str | None = None,
        by: str | None = None,
        peeked: bool = False,
        replaces: int | None = None,
        key: str | None = None,
        seen: int | None = None,
    ) -> Recorded:
        """Record a grade, or a range as "low..high" or (low, high), by the grades' names.

        It revises the same grader's earlier answer. To take the place of another grader's, give
        that answer's entry number as `replaces`. `peeked` says that the grader saw the bounds.
        """
        replica = self._replica
        draft = Entry(grader=by, note=note or None, peeked=peeked, target=replaces, request_key=key)
        entry, repeated = recording.record(replica, id, draft, grade, seen)
        settled, clash = (0, False) if repeated else replica.tell(entry)
        return describing.recorded(replica, entry, settled, clash, repeated)

    def skip(
        self,
        id: str | int,
        *,
        note: str | None = None,
        by: str | None = None,
        key: str | None = None,
        seen: int | None = None,
    ) -> Recorded:
        """Ask no more about a case. It can still be answered, implied or estimated."""
        draft = Entry(kind="skip", grader=by, note=note or None, request_key=key)
        entry, repeated = recording.record(self._replica, id, draft, seen=seen)
        return describing.recorded(self._replica, entry, 0, False, repeated)

    def record_failure(
        self, id: str | int, message: str, by: str | None = None, *, seen: int | None = None
    ) -> Logged:
        """Record that an oracle gave no usable reply. The case is passed over as after a skip."""
        draft = Entry(kind="failure", grader=by, note=message)
        entry, _ = recording.record(self._replica, id, draft, seen=seen)
        return describing.logged(self._replica, entry)

    def answer_from(self, sheet: FilePath, *, by: str | None = None) -> Imported:
        """Record a filled-in sheet, all or nothing. `by` is for lines that name no grader."""
        recorded, blank, repeated = sheets.record_sheet(self._now, Path(sheet), by)
        return Imported(recorded=recorded, blank=blank, repeated=repeated, progress=self.progress())

    def undo(
        self,
        entry: int | None = None,
        *,
        by: str | None = None,
        key: str | None = None,
        seen: int | None = None,
    ) -> Undone:
        """Take back an answer, skip, failure or update: the numbered one, or else the last.

        A grader who is named `by` takes back their own last, never another's.
        """
        replica = self._replica
        draft = Entry(kind="undo", target=entry, grader=by, request_key=key)
        undo = recording.undo(replica, draft, seen)
        undone = describing.logged(replica, replica.log[undo.target or 0])
        return Undone(entry=undo.number, undone=undone, progress=describing.progress(replica))

    def undo_skips(self, *, failures_only: bool = False, by: str | None = None) -> int:
        """Let skipped and failed cases be asked again. Returns how many entries were undone."""
        kinds = ["failure"] if failures_only else ["failure", "skip"]
        return recording.undo_all(self._replica, kinds, by)

    def history(self, last: int | None = None, *, before: int | None = None) -> list[Logged]:
        """The log, oldest first: all of it, or the `last` entries `before` an entry number."""
        now = self._now
        end = now.log.revision if before is None else min(max(before - 1, 0), now.log.revision)
        start = 0 if last is None else max(end - last, 0)
        return [describing.logged(now, entry) for entry in now.log.entries[start:end]]

    def progress(self) -> Progress:
        """The counts of `status` alone, which need no model."""
        return describing.progress(self._now)

    def status(self) -> Status:
        return describing.status(self._now)

    def clashes(self, limit: int = 100) -> list[Clash]:
        """Pairs of answers that break the order, worst first."""
        return describing.clashes(self._now, limit)

    def explain(self, id: str | int) -> Explanation:
        """A case's grade, and the answers that bound it, column by column."""
        now = self._now
        return describing.explain_row(now, now.edition.row(id))

    def grade_case(self, values: Mapping[str, object]) -> Explanation:
        """The same for one case outside the table, given its ordered columns."""
        return describing.explain_new(self._now, to_polars([values]))

    def graded(self, table: Any = None) -> pl.DataFrame:
        """The table, or a frame of new rows, with the columns that `export` adds."""
        now = self._now
        edition = now.edition
        rows = None if table is None else _as_table(table, edition.spec)
        grading = now.learner().grading(rows)
        return with_grades(
            edition.table if rows is None else rows, edition.spec, grading, edition.ids
        )

    def export(self, out: FilePath) -> Written:
        """Write the graded table, atomically, in the format that its suffix names."""
        refuse_project_file(Path(out))
        graded = self.graded()
        write_table(graded, Path(out))
        names = free_names(COLUMNS, self._replica.edition.table.columns)
        renamed = {usual: name for usual, name in names.items() if name != usual}
        return Written(out=str(out), rows=len(graded), renamed=renamed)

    def update(
        self, table: Any = None, spec: Spec | FilePath | None = None, *, by: str | None = None
    ) -> Updated:
        """Bring in a new table, a new spec or both. Answers stay with their cases.

        An answer whose case changed or left is kept and flagged. A grid follows its spec.
        """
        if table is None and spec is None:
            raise ProjectError("There is nothing to update. Give a new table, a new spec or both.")
        now = self._now
        spec = now.edition.spec if spec is None else _as_spec(spec)
        with transaction(now.path) as store:
            grid = table is None and store.is_grid(now.log.editions[-1].table_id or 0)
        if table is None:
            table = make_grid(spec) if grid else now.edition.table
        entry = recording.update(now, Edition(_as_table(table, spec), spec), grid=grid, by=by)
        return Updated(
            entry=entry.number,
            kept=len(now.learner().answers),
            flagged=describing.flagged(now),
            blank_rows=int(now.edition.cases.blank.sum()),
            progress=describing.progress(now),
        )

    def run(self, oracle: Oracle, budget: int, **options: Any) -> Run:
        """Let a command or a function answer. The options are those of `oracle.run_oracle`."""
        return run_oracle(self, oracle, budget, **options)

    def apply(
        self,
        table: FilePath,
        out: FilePath,
        *,
        scheduler: str | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> Written:
        """Grade a file of new rows, in bounded memory; on a Dask `scheduler` if one is given."""
        refuse_project_file(Path(out))
        now = self._now
        spec, ids = now.edition.spec, now.edition.ids
        return apply_grades(now.learner(), spec, table, out, scheduler, progress, ids=ids)

    def rules(self) -> Rules:
        """What the answers imply, as minimal if-then rules: `.text()`, `.sql()` or `.json()`."""
        now = self._now
        return make_rules(now.learner(), now.edition.table, now.edition.spec)

    def report(self, out: FilePath, *, title: str | None = None) -> None:
        """Write one self-contained HTML page."""
        refuse_project_file(Path(out))
        if Path(out).suffix.lower() not in (".html", ".htm"):
            raise ProjectError(f"Cannot write the report as {out}: end its name in .html.")
        now = self._now
        edition, title = now.edition, title or self.path.stem
        write_report(now.learner(), edition.table, edition.spec, edition.ids, out, title)

    @staticmethod
    def check(table: Any, spec: Spec | FilePath, known: str, *, limit: int = 10) -> audit.Audit:
        """Audit the grades in the column `known` of a file or frame. It needs no project."""
        spec = _as_spec(spec)
        return audit.check(_as_table(table, spec, known), spec, known, limit=limit)

    @staticmethod
    def simulate(table: Any, spec: Spec | FilePath, known: str, **options: Any) -> Simulation:
        """Replay strategies against known grades, with the options of `simulation.simulate`."""
        spec = _as_spec(spec)
        return simulate(_as_table(table, spec, known), spec, known, **options)


def _as_spec(spec: Spec | FilePath) -> Spec:
    return spec if isinstance(spec, Spec) else Spec.load(Path(spec))


def _as_table(table: Any, spec: Spec, known: str | None = None) -> pl.DataFrame:
    if isinstance(table, str | os.PathLike):
        return read_table(table, spec, known)
    return to_polars(table)
