"""Project: one method for each command. The rooms beside this file do the work."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from monograde.errors import ProjectError
from monograde.errors import StaleError as StaleError
from monograde.project import log, results, shapes, team
from monograde.project.log.casebook import Casebook
from monograde.project.log.project_file import ProjectFile
from monograde.project.store import is_project
from monograde.project.store.entries import Entry

if TYPE_CHECKING:
    import polars as pl

    from monograde.handover.rules import PartRules, Rules
    from monograde.handover.scorecard import Scorecard
    from monograde.learning.learner import Learner
    from monograde.learning.learning_curves import Simulation
    from monograde.project.editions.edition import Edition
    from monograde.project.oracle.runs import Oracle
    from monograde.project.results.audit import Audit
    from monograde.project.results.scorecards import Given
    from monograde.project.team.deals import Graders
    from monograde.tables import FilePath, Spec


class Project:
    """A table, its spec and every answer given, in one file.

    A method that records something returns only once it is on disk. Several processes may use one
    file at once: each call first reads what the others have added. Threads may share one Project
    if they take turns.

    Some that record take optional guards, for fronts that may send a request twice:

    - `key`, any text unique to the request. If it is in the log already, nothing is added.
    - `seen`, the `revision` at which the user looked. If the request would now mean something
      else than it did then, `StaleError` is raised.
    """

    def __init__(self, path: FilePath, *, _first: Edition | None = None) -> None:
        self.path = Path(path)
        self._file = ProjectFile(self.path.absolute(), _first)

    def __repr__(self) -> str:
        return f"Project({str(self.path)!r})"

    # To read only

    @property
    def casebook(self) -> Casebook:
        """The table, the entries that count and their learner, as they are now."""
        return self._file.refreshed()

    @property
    def revision(self) -> int:
        """The number of the log's last entry. It grows with every change, by any process."""
        return self.casebook.history.revision

    @property
    def name(self) -> str:
        """The name that it was given, or else its file's."""
        self._file.refreshed()
        return self._file.name

    @property
    def table(self) -> pl.DataFrame:
        """The table as it came."""
        return self.casebook.edition.table

    @property
    def spec(self) -> Spec:
        return self.casebook.spec

    @property
    def ids(self) -> pl.Series:
        return self.casebook.edition.ids

    @property
    def learner(self) -> Learner:
        """The learner that follows from the log. Only read it: answers go through `answer`."""
        return self.casebook.learner

    def values(self, id: str | int) -> shapes.Values:
        """Every column of a case: the ordered ones parsed, the others as they came."""
        book = self.casebook.of_id(id)
        return book.values(book.find(id))

    def definitions(self) -> shapes.Definitions:
        """What the columns, parts, levels and grades mean, if a file of SSVC or DEXi said so."""
        return results.origins.definitions(self.casebook)

    # Starting and changing

    @classmethod
    def init(
        cls,
        path: FilePath,
        table: Any,
        spec: Spec | FilePath | None = None,
        *,
        grid: bool = False,
        known: str | None = None,
        by: str | None = None,
        strategy: str = "auto",
        seed: int = 0,
        name: str | None = None,
    ) -> Self:
        """Start a project. An existing file is never overwritten.

        `table` is a file, a pandas or Polars frame, or None for the grid of every combination of
        the spec's levels. The grades in the column `known` become answers, given `by` a grader.

        A file of SSVC or DEXi brings its own spec, and its tables become answers; with `grid`,
        they are left out. The cells of a matrix become answers too.
        """
        first = log.start.start(Path(path), table, spec, grid, known, by, strategy, seed, name)
        return cls(path, _first=first)

    def rename(self, name: str) -> None:
        """Give the project another `name`. Its file stays where it is."""
        with self._file.writing():
            self._file.append([log.start.naming(name)])

    def update(
        self,
        table: Any = None,
        spec: Spec | FilePath | None = None,
        *,
        rename_grades: Mapping[str, str] | None = None,
        rename_columns: Mapping[str, str] | None = None,
        rename_levels: Mapping[str, Mapping[str, str]] | None = None,
        assume: Mapping[str, str] | None = None,
        known: str | None = None,
        part: str | None = None,
        by: str | None = None,
        seen: int | None = None,
        dry_run: bool = False,
        suggested: bool = False,
    ) -> shapes.Updated:
        """Bring in a new table, a new spec, or new names, each given as old: new.

        Answers stay with their cases, whatever is renamed. One whose row changed or left counts on
        by the values that its grader saw. Whatever would no longer mean the same is flagged and
        set aside. A grid follows its spec. A `dry_run` only says what would happen.

        A part is renamed like a column. With `part`, the grades to rename are that part's.
        `rename_levels` goes by column or part. `assume` gives, for each new column of a grid, the
        level that the answers so far were given for. New grades in the column `known` become
        answers. With `suggested`, the spec gains the formula that `status` suggests.
        """
        changes = rename_grades, rename_columns, part, rename_levels, assume, known
        return log.updates.update(self._file, table, spec, *changes, by, seen, dry_run, suggested)

    @staticmethod
    def recover(
        path: FilePath, out: FilePath, *, table: Any = None, spec: Spec | FilePath | None = None
    ) -> shapes.Recovered:
        """Write a new project, `out`, with all that is intact in a damaged one, which is only read.

        `table` and `spec` are needed only if the damage lies in the project's copy of them.
        """
        return log.recovery.recover(Path(path), Path(out), table, spec)

    # Asking and answering

    def next(
        self,
        n: int = 1,
        *,
        review: bool = False,
        validate: bool = False,
        focus: object = None,
        part: str | None = None,
        out: FilePath | None = None,
        by: str | None = None,
        graders: Graders | None = None,
        format: str | None = None,
        force: bool = False,
    ) -> shapes.Questions:
        """Up to `n` questions that do not settle one another. Asking changes nothing.

        With `review`, they are the answers that no others imply, likeliest slip first. With
        `validate`, they are drawn at random, to measure how often the grades are right. With `out`,
        they are also written as a sheet for `answer_from`, to be filled in `by` a grader.

        A validation can `focus` on one grade. To begin or end such a one is noted in the log.

        With `graders`, `out` is a folder, and each of them gets a sheet of up to `n` questions in
        it, in the `format` xlsx (the default), csv or tsv. The result is then a `Dealt`.

        In a hierarchy, `part` keeps the questions to one part; "final" is the final grade's.
        `graders` may map each name to the part, or the parts, that this grader is to get.
        """
        if focus is not None and not validate:
            raise ProjectError(
                "Only a validation has a focus.",
                remedy="Add --validate (validate=True in Python).",
                setting="validate",
            )
        if validate and n > 0 and not review and part is None:
            log.validation.aim(self._file, focus)
        sheets = out, by, graders, format, force
        return team.deals.next_questions(self.casebook.of_part(part), n, review, validate, *sheets)

    def answer(
        self,
        id: str | int | Mapping[str, Any],
        grade: object = None,
        *,
        number: object = None,
        part: str | None = None,
        note: str | None = None,
        by: str | None = None,
        raised_by: Sequence[str] | None = None,
        capped_by: Sequence[str] | None = None,
        keep_reasons: bool = False,
        peeked: bool = False,
        validate: bool = False,
        goal: int | None = None,
        replaces: int | None = None,
        key: str | None = None,
        seen: int | None = None,
    ) -> shapes.Recorded:
        """Record a grade, or a range as "low..high" or (low, high), by the grades' names.

        If the spec has cuts, a `number` may be given instead, and its grade follows from those.

        In place of an `id`, a mapping of the spec's columns to values gives a case that is in no
        row; or in a grid, the row with those values. A mapping of just one part's inputs gives a
        case of that part; where several have the same inputs, name its `part`.

        It revises the same grader's earlier answer. To take the place of another grader's, give
        that answer's entry number as `replaces`. `peeked` says that the grader saw the bounds,
        and `validate` that the question came from `next(validate=True)`. A validation's `goal`,
        the number of answers that it is to have, is kept so that it can be carried on elsewhere.

        `raised_by` names the columns whose values alone make the case at least this grade, and
        `capped_by` those that alone make it at most this grade. A revision drops the earlier
        reasons, unless it gives the same grade and asks to `keep_reasons`.
        """
        draft = Entry(grader=by, note=note or None, peeked=peeked, target=replaces, request_key=key)
        draft = draft.with_facts(goal=goal) if goal else draft
        why = log.answers.Why(raised_by, capped_by, keep_reasons)
        return log.answers.record(
            self._file,
            id,
            draft,
            grade,
            why,
            number=number,
            seen=seen,
            validate=validate,
            part=part,
        )

    def add_reasons(
        self,
        id: str | int | Mapping[str, Any],
        *,
        raised_by: Sequence[str] | None = None,
        capped_by: Sequence[str] | None = None,
        by: str | None = None,
        key: str | None = None,
    ) -> shapes.Recorded:
        """Give reasons for the answer that this grader has given already, as `answer` does."""
        draft = Entry(kind="reason", grader=by, request_key=key)
        return log.answers.record(self._file, id, draft, why=log.answers.Why(raised_by, capped_by))

    def skip(
        self,
        id: str | int,
        *,
        note: str | None = None,
        by: str | None = None,
        key: str | None = None,
        seen: int | None = None,
    ) -> shapes.Recorded:
        """Ask no more about a case. It can still be answered, implied or estimated."""
        draft = Entry(kind="skip", grader=by, note=note or None, request_key=key)
        return log.answers.record(self._file, id, draft, seen=seen)

    def add_rule(
        self,
        when: Mapping[str, Any],
        *,
        at_least: object = None,
        at_most: object = None,
        part: str | None = None,
        note: str | None = None,
        by: str | None = None,
        key: str | None = None,
        dry_run: bool = False,
    ) -> shapes.Stated:
        """State that every case at or beyond the values `when` is at least, or at most, a grade.

        With `at_least`, a condition means that value or any that raises the grade; with `at_most`,
        the reverse. The rule binds, whatever the answers say. One that contradicts another raises
        `ContradictionError`. A `dry_run` only says what would happen.

        In a hierarchy it belongs to the named `part`, or to the one that takes all its columns.
        """
        draft = Entry(kind="rule", grader=by, note=note or None, request_key=key)
        return log.stated_rules.state(self._file, when, (at_least, at_most), draft, dry_run, part)

    def claim(self, by: str) -> shapes.Claimed:
        """Put what was done without a name under this one: but for an oracle's and known grades."""
        return log.answers.claim(self._file, by)

    def undo(
        self,
        entry: int | None = None,
        *,
        by: str | None = None,
        key: str | None = None,
        seen: int | None = None,
        whole_step: bool = False,
        undoable: bool = False,
        dry_run: bool = False,
    ) -> shapes.Undone:
        """Take back an answer, a rule or any other step: the numbered one, or else the last.

        A grader who is named `by` takes back their own last, never another's. With `whole_step`,
        a numbered reason takes with it the one that was given at the same time. A `dry_run`
        only says what would happen, such as what would be set aside with an update.

        An `undoable` undo is a step of its own, so the next undo brings back what it took.
        """
        draft = Entry(kind="undo", target=entry, grader=by, request_key=key)
        draft = draft.with_facts(undoable=True) if undoable else draft
        return log.undo.undo(self._file, draft, seen, whole_step, dry_run)

    def undo_skips(self, *, by: str | None = None) -> int:
        """Let skipped and failed cases be asked again. Returns how many entries were undone."""
        return log.undo.unskip(self._file, by, "failure", "skip")

    def run(self, oracle: Oracle, budget: int, **options: Any) -> shapes.Run:
        """Let a command or a function answer. The options are those of `run_oracle`."""
        from monograde.project.oracle.runs import run_oracle

        return run_oracle(self._file, oracle, budget, **options)

    def answer_from(
        self, sheet: FilePath | Project, *, by: str | None = None, validate: bool = False
    ) -> shapes.Imported:
        """Record a filled-in sheet, a folder of sheets, or what stands in another project.

        Sheets are recorded whole or not at all. Another project is only read: its answers come
        with their graders, notes and reasons, and so do its stated rules, unless they contradict
        this one's. `by` is for answers that name no grader. A sheet of validation questions
        comes back as such by itself; `validate` says the same of a file without tickets.
        """
        path = sheet.path if isinstance(sheet, Project) else Path(sheet)
        return team.imports.record_from(self._file, path, by, validate)

    def share(self, out: FilePath) -> None:
        """Write a new project for a colleague, whose work `answer_from` can bring back.

        It has the present table and spec, and the answers, reasons and stated rules that stand.
        Unlike a copy of the file, it has no earlier table, and nothing undone or set aside.
        """
        team.merge.share(self._file, Path(out))

    # Where the work stands

    def history(self, last: int | None = None, *, before: int | None = None) -> list[shapes.Logged]:
        """The log, oldest first: all of it, or the `last` entries `before` an entry number."""
        book = self.casebook
        entries = book.history.entries[: None if before is None else max(before - 1, 0)]
        start = 0 if last is None else max(len(entries) - last, 0)
        return log.descriptions.each_logged(book, entries[start:])

    def status(self) -> shapes.Status:
        return results.status.status(self.casebook)

    def progress(self) -> shapes.Progress:
        """The counts of `status` alone, which need no model."""
        return log.descriptions.progress(self.casebook)

    def advice(self) -> shapes.Advice:
        return results.status.advice(self.casebook)

    def validation(self) -> shapes.Validation:
        return log.accuracy.figure(self.casebook)

    def shares(self) -> dict[str, shapes.Share]:
        return results.status.shares(self.casebook)

    def top(self, *sizes: int) -> list[shapes.Top]:
        """How many of so many rows, from the top of the ranking, should have the top grade."""
        return results.ranks.top(self.casebook, *sizes)

    def graders(self) -> list[shapes.Grader]:
        """Each grader's count, agreement with the others, and lean."""
        return results.graders.graders(self.casebook)

    def clashes(self, limit: int = 100, *, part: str | None = None) -> list[shapes.Clash]:
        """Pairs that break the order, worst first."""
        return results.status.worst_clashes(self.casebook.of_part(part), limit)

    def reconsider(self) -> list[shapes.Logged]:
        """The fewest answers and reasons that account for every clash, likeliest slip first."""
        return results.status.to_reconsider(self.casebook)

    def stated_rules(self) -> list[shapes.Logged]:
        """The stated rules that are in force, oldest first."""
        book = self.casebook
        return log.descriptions.each_logged(book, book.standing("rule"))

    # What leaves the project

    def explain(self, id: str | int) -> shapes.Explanation:
        """Why a case has its grade: what bounds it, what drives it, and what would change it."""
        return results.explanations.explain(self.casebook.of_id(id), id)

    def grade_case(
        self, values: Mapping[str, object], *, part: str | None = None
    ) -> shapes.Explanation:
        """The same for one case outside the table, given its ordered columns or a part's inputs."""
        book = log.part_choice.for_case(self.casebook, dict(values), part)
        return results.explanations.explain_values(book, values)

    def graded(
        self, table: Any = None, *, graders: bool = False, changes: bool = False
    ) -> pl.DataFrame:
        """The table, or a frame of new rows, with the columns that `export` adds."""
        return results.grades.graded(self.casebook, table, graders, changes)

    def export(
        self,
        out: FilePath,
        *,
        format: str | None = None,
        part: str | None = None,
        graders: bool = False,
        changes: bool = False,
        force: bool = False,
    ) -> shapes.Written:
        """Write the graded table, atomically, in the format that its suffix names.

        With `graders`, each grader's own grade and note follow the added columns. With `changes`,
        `because` gives the smallest change that would alter an estimated grade, which is slow.
        A finished grid can go as a "decision-table", with only its levels and grades, or as "ssvc".
        Both are refused while a cell clashes or is only estimated. The format "dxi" writes each
        part's table for DEXi, with ranges where it is unsettled, and "dmn" writes the scorecard.
        With `part`, it is that part's own table that is written.
        """
        book = self.casebook.of_part(part)
        return results.grades.export(book, out, self.name, format, graders, changes, force)

    def apply(
        self,
        table: FilePath,
        out: FilePath,
        *,
        file: Mapping[str, Any] | None = None,
        missing: Mapping[str, Sequence[str]] | None = None,
        aliases: Mapping[str, Mapping[str, str]] | None = None,
        changes: bool = False,
        scheduler: str | None = None,
        progress: Callable[[int], None] | None = None,
        force: bool = False,
    ) -> shapes.Written:
        """Grade a file of new rows, in bounded memory; on a Dask `scheduler` if one is given.

        `file` holds settings for this one file, which are laid over the spec's `[file]`, and
        `missing` adds, by column, cells that stand for a blank in it. `aliases` gives, by column,
        the value that a cell of it stands for. `changes` is as for `export`.
        """
        job = results.grades.Batches.of(book := self.casebook, changes, file, missing, aliases)
        return results.grades.apply(book, job, table, out, scheduler, progress, force)

    def rules(self) -> Rules | PartRules:
        """What the answers imply, as minimal if-then rules: `.text()`, `.sql()` or `.json()`.

        Those of a hierarchy have a section for each part.
        """
        return results.handover.rules(self.casebook)

    def scorecard(
        self,
        out: FilePath | None = None,
        *,
        terms: int | None = None,
        card: Given | None = None,
        revise: bool = False,
        fresh: bool = False,
        format: str | None = None,
        dialect: str | None = None,
        reasons: bool = False,
        force: bool = False,
    ) -> Scorecard:
        """The grading as points, cut-offs and override rules: the signed card, if there is one.

        `fresh` fits a new one, and so does a limit of `terms`. An edited `card`, given as itself,
        as its data or as its file, is checked and measured anew. `revise` changes that card, or
        the signed one, as little as the newer rules and answers allow. Nothing is stored.

        Given `out`, one form is written there too: `format`, or else the one that the suffix names.
        """
        make = partial(results.scorecards.chosen, self.casebook, card, terms, revise, fresh)
        if out is None:
            return make()
        return results.scorecards.write(make, out, format, dialect, reasons, force)

    def sign(
        self,
        card: Given | None = None,
        *,
        by: str | None = None,
        note: str | None = None,
        key: str | None = None,
    ) -> shapes.Signing:
        """Store this card, or else the one that `scorecard` gives. `undo` takes that back."""
        draft = Entry(kind="sign", grader=by, note=note or None, request_key=key)
        return results.signing.sign(self._file, card, draft)

    def signature(self) -> shapes.Signed | None:
        """Who signed the scorecard, its validation, and what has come against it since."""
        return results.status.signature(self.casebook)

    def report(self, out: FilePath, *, title: str | None = None, force: bool = False) -> None:
        """Write one self-contained HTML page."""
        results.report.write_report(self.casebook, out, title or self.name, force)

    # For scorecards. These need no project.

    @staticmethod
    def apply_card(
        card: Given,
        table: FilePath,
        out: FilePath,
        *,
        file: Mapping[str, Any] | None = None,
        missing: Mapping[str, Sequence[str]] | None = None,
        aliases: Mapping[str, Mapping[str, str]] | None = None,
        progress: Callable[[int], None] | None = None,
        force: bool = False,
    ) -> shapes.Scored:
        """Grade a file by a scorecard alone, with each row's points and reason codes.

        `file`, `missing` and `aliases` are as for `apply`, for the columns that the card uses.
        """
        return results.scoring.apply(card, table, out, progress, force, file, missing, aliases)

    @staticmethod
    def compare(
        old: Given | Project,
        new: Given | Project,
        on: Any = None,
        *,
        out: FilePath | None = None,
        force: bool = False,
    ) -> shapes.Compared:
        """How two scorecards differ, and the rows of the file or frame `on` whose grade moves.

        Those rows are written to `out`. A project, or its file, stands for its card or its table.
        """

        def as_book(given: Any) -> Any:
            is_file = isinstance(given, str | PathLike) and is_project(Path(given))
            given = Project(given) if is_file else given
            return given.casebook if isinstance(given, Project) else given

        return results.scoring.compare(as_book(old), as_book(new), as_book(on), out, force)

    # For a table that is graded already. These need no project.

    @staticmethod
    def check(
        table: Any,
        spec: Spec | FilePath | None = None,
        known: str | None = None,
        *,
        limit: int = 10,
        repair: FilePath | None = None,
        force: bool = False,
    ) -> Audit:
        """Audit the grades in the column `known` of a file or frame.

        A file of SSVC or DEXi brings its own spec and grades. The table with its repaired grades
        is written to `repair`, if that is given.
        """
        return results.audit.check_file(table, spec, known, limit, repair, force)

    @staticmethod
    def simulate(
        table: Any,
        spec: Spec | FilePath,
        known: str,
        *,
        plot: FilePath | None = None,
        force: bool = False,
        **options: Any,
    ) -> Simulation:
        """Replay strategies against known grades, with the options of `simulation.simulate`.

        `plot` names a PNG, SVG or PDF file for the learning curves.
        """
        picture = None if plot is None else Path(plot)
        return results.simulation.simulate_file(table, spec, known, picture, force, **options)
