"""Questions, answers, reasons, stated rules, skips and undo."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from monograde.errors import ProjectError
from monograde.project.log import descriptions
from monograde.project.methods.base import Opened
from monograde.project.shapes import (
    Claimed,
    Logged,
    Questions,
    Recorded,
    Stated,
    Undone,
)
from monograde.project.store.entries import Entry
from monograde.project.store.outputs import guarded

if TYPE_CHECKING:
    from monograde.tables import FilePath


class Answering(Opened):
    def next(
        self,
        n: int = 1,
        *,
        review: bool = False,
        validate: bool = False,
        out: FilePath | None = None,
        by: str | None = None,
        graders: Sequence[str] | None = None,
        format: str | None = None,
        force: bool = False,
    ) -> Questions:
        """Up to `n` questions that do not settle one another. Asking changes nothing.

        With `review`, they are the answers that no others imply, likeliest slip first. With
        `validate`, they are drawn at random, to measure how often the grades are right. With `out`,
        they are also written as a sheet for `answer_from`, to be filled in `by` a grader.

        With `graders`, `out` is a folder, and each of them gets a sheet of up to `n` questions in
        it, in the `format` xlsx (the default), csv or tsv. The result is then a `Dealt`.
        """
        from monograde.project.log import questions, validation
        from monograde.project.team.sheets import write_sheet

        if n < 1:
            raise ProjectError(f"Cannot ask {n} questions. Ask for one or more.")
        if review and validate:
            raise ProjectError("Questions are for a review or for a validation, not both.")
        now = self._now
        if graders is not None:
            from monograde.project.team.deals import deal

            if out is None or by is not None:
                raise ProjectError(
                    "Sheets for several graders need a folder, and carry those graders' names.",
                    remedy="Give --out FOLDER, and leave out --by.",
                    setting="out" if out is None else "by",
                )
            return deal(
                now,
                graders,
                n,
                Path(out),
                format=format,
                review=review,
                validate=validate,
                force=force,
            )
        if format is not None:
            raise ProjectError(
                "A format is only for the sheets of several graders.",
                remedy="End the name of a single sheet in .xlsx or .csv.",
                setting="format",
            )
        asked = validation.questions(now, n) if validate else questions.questions(now, n, review)
        if out is not None and not asked["done"]:
            with guarded(out, force=force, to_fill_in=True) as draft:
                write_sheet(now, [q["id"] for q in asked["questions"]], draft, by, validate)
        return asked

    def answer(
        self,
        id: str | int,
        grade: object,
        *,
        note: str | None = None,
        by: str | None = None,
        raised_by: Sequence[str] | None = None,
        capped_by: Sequence[str] | None = None,
        keep_reasons: bool = False,
        peeked: bool = False,
        validate: bool = False,
        replaces: int | None = None,
        key: str | None = None,
        seen: int | None = None,
    ) -> Recorded:
        """Record a grade, or a range as "low..high" or (low, high), by the grades' names.

        It revises the same grader's earlier answer. To take the place of another grader's, give
        that answer's entry number as `replaces`. `peeked` says that the grader saw the bounds,
        and `validate` that the question came from `next(validate=True)`.

        `raised_by` names the columns whose values alone make the case at least this grade, and
        `capped_by` those that alone make it at most this grade. A revision drops the earlier
        reasons, unless it gives the same grade and asks to `keep_reasons`.
        """
        from monograde.project.log import answers

        cache = self._cache
        draft = Entry(grader=by, note=note or None, peeked=peeked, target=replaces, request_key=key)
        why = answers.Why(raised_by, capped_by, keep_reasons)
        entries = answers.record(cache, id, draft, grade, seen, why, validate)
        return descriptions.recorded(cache, *entries)

    def add_reasons(
        self,
        id: str | int,
        *,
        raised_by: Sequence[str] | None = None,
        capped_by: Sequence[str] | None = None,
        by: str | None = None,
        key: str | None = None,
    ) -> Recorded:
        """Give reasons for the answer that this grader has given already, as `answer` does."""
        from monograde.project.log import answers

        draft, why = (
            Entry(kind="reason", grader=by, request_key=key),
            answers.Why(raised_by, capped_by),
        )
        return descriptions.recorded(
            self._cache, *answers.record_reasons(self._cache, id, draft, why)
        )

    def add_rule(
        self,
        when: Mapping[str, Any],
        *,
        at_least: object = None,
        at_most: object = None,
        note: str | None = None,
        by: str | None = None,
        key: str | None = None,
        seen: int | None = None,
        dry_run: bool = False,
    ) -> Stated:
        """State that every case at or beyond the values `when` is at least, or at most, a grade.

        With `at_least`, a condition means that value or any that raises the grade; with `at_most`,
        the reverse. The rule binds, whatever the answers say. One that contradicts another raises
        `ContradictionError`. A `dry_run` only says what would happen.
        """
        from monograde.project.log import rules

        draft = Entry(kind="rule", grader=by, note=note or None, request_key=key)
        return rules.state_rule(
            self._cache, when, (at_least, at_most), draft, seen=seen, dry_run=dry_run
        )

    def claim(self, by: str, *, key: str | None = None) -> Claimed:
        """Put what was done without a name under this one: but for an oracle's and known grades."""
        from monograde.project.log import answers

        draft = Entry(kind="claim", grader=by, request_key=key)
        entry, count = answers.claim(self._cache, draft)
        progress = descriptions.progress(self._cache)
        return Claimed(entry=entry.number, by=entry.grader or "", answers=count, progress=progress)

    def claimable(self) -> int:
        """How many standing answers `claim` would take."""
        from monograde.project.log import answers

        return len(answers.unnamed_answers(self._now.log))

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
        from monograde.project.log import answers

        draft = Entry(kind="skip", grader=by, note=note or None, request_key=key)
        return descriptions.recorded(
            self._cache, *answers.record(self._cache, id, draft, seen=seen)
        )

    def record_failure(
        self, id: str | int, message: str, by: str | None = None, *, seen: int | None = None
    ) -> Logged:
        """Record that an oracle gave no usable reply. The case is passed over as after a skip."""
        from monograde.project.log import answers

        draft = Entry(kind="failure", grader=by, note=message)
        (entry,), _ = answers.record(self._cache, id, draft, seen=seen)
        return descriptions.logged(self._cache, entry)

    def undo(
        self,
        entry: int | None = None,
        *,
        by: str | None = None,
        key: str | None = None,
        seen: int | None = None,
        whole_step: bool = False,
        dry_run: bool = False,
    ) -> Undone:
        """Take back an answer, a rule or any other step: the numbered one, or else the last.

        A grader who is named `by` takes back their own last, never another's. With `whole_step`,
        a numbered reason takes with it the one that was given at the same time. A `dry_run`
        only says what would happen, such as what would be set aside with an update.
        """
        from monograde.project.log import undo

        draft = Entry(kind="undo", target=entry, grader=by, request_key=key)
        return undo.undo(self._cache, draft, seen, whole_step, dry_run)

    def last_step(self, by: str | None = None) -> Logged | None:
        """This grader's last step that can be undone; with no name, the last that has none."""
        from monograde.project.log import undo

        now = self._now
        entry = undo.last_step(now.log, [now.log.grader(by)])
        return None if entry is None else descriptions.logged(now, entry)

    def undo_skips(self, *, failures_only: bool = False, by: str | None = None) -> int:
        """Let skipped and failed cases be asked again. Returns how many entries were undone."""
        from monograde.project.log import undo

        kinds = ["failure"] if failures_only else ["failure", "skip"]
        return undo.unskip(self._cache, kinds, by)
