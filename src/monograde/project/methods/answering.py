"""Questions, answers, skips and undo."""

from pathlib import Path

from monograde.errors import ProjectError
from monograde.project import describing, recording, sheets
from monograde.project.entries import Entry
from monograde.project.methods.base import Opened
from monograde.project.results import (
    Logged,
    Questions,
    Recorded,
    Undone,
)
from monograde.tables import FilePath


class Answering(Opened):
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
        cache = self._cache
        draft = Entry(grader=by, note=note or None, peeked=peeked, target=replaces, request_key=key)
        entry, repeated = recording.record(cache, id, draft, grade, seen)
        settled, clash = (0, False) if repeated else cache.tell(entry)
        return describing.recorded(cache, entry, settled, clash, repeated)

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
        entry, repeated = recording.record(self._cache, id, draft, seen=seen)
        return describing.recorded(self._cache, entry, 0, False, repeated)

    def record_failure(
        self, id: str | int, message: str, by: str | None = None, *, seen: int | None = None
    ) -> Logged:
        """Record that an oracle gave no usable reply. The case is passed over as after a skip."""
        draft = Entry(kind="failure", grader=by, note=message)
        entry, _ = recording.record(self._cache, id, draft, seen=seen)
        return describing.logged(self._cache, entry)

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
        cache = self._cache
        draft = Entry(kind="undo", target=entry, grader=by, request_key=key)
        undo = recording.undo(cache, draft, seen)
        undone = describing.logged(cache, cache.log[undo.target or 0])
        return Undone(entry=undo.number, undone=undone, progress=describing.progress(cache))

    def undo_skips(self, *, failures_only: bool = False, by: str | None = None) -> int:
        """Let skipped and failed cases be asked again. Returns how many entries were undone."""
        kinds = ["failure"] if failures_only else ["failure", "skip"]
        return recording.undo_all(self._cache, kinds, by)
