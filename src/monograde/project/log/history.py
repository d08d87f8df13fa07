"""A project's entries, and the log that they make for its learner.

The table and spec in force are an *edition*, named by the entry that brought them in. An entry
about a case holds its row's position in the edition of its time. Each later edition gives it a new
*place*: a row, or a flag that says why it has none.

This leaves out what is undone, overruled or flagged. Revisions are the business of `Log`.
"""

import json
from bisect import bisect_right
from collections.abc import Iterable
from functools import cache

from monograde.learning.evidence.log import (
    Answer,
    Log,
    LogEntry,
    Reason,
    Skip,
    StatedRule,
    grader_key,
)
from monograde.project.editions.renames import Renames
from monograde.project.store.entries import ABOUT_A_CASE, Entry, Place
from monograde.tables.names import find_name
from monograde.tables.spec import Spec


class History:
    """The entries so far, numbered from 1 without gaps.

    `counted` holds those that reach the learner, each `as_now`; `told` holds the same, place by
    place, in the learner's terms.
    """

    spec: Spec

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.editions: list[Entry] = []
        self.places: dict[int, Place] = {}  # of the entries older than the last edition
        self.undone: set[int] = set()
        self.by_key: dict[str, Entry] = {}
        self.counted: list[Entry] = []
        self.told = Log()
        self._place_told: dict[int, int] = {}  # by entry number
        self._claims: list[Entry] = []
        self._renames: dict[int, Renames] = {}  # to today's names, by edition; none if none differ
        self._graders: dict[str, str] = {}

    @property
    def revision(self) -> int:
        return len(self.entries)

    def __getitem__(self, number: int) -> Entry:
        return self.entries[number - 1]

    def extend(
        self, entries: list[Entry], edition: tuple[Spec, dict[int, Place]] | None = None
    ) -> None:
        """Take in new entries; if they bring a new edition, with its spec and places."""
        self.entries += entries
        afresh = edition is not None
        for entry in entries:
            if entry.table_id is not None:
                self.editions.append(entry)
            if entry.request_key is not None:
                self.by_key[entry.request_key] = entry
            if entry.grader is not None:
                self._graders.setdefault(grader_key(entry.grader), entry.grader)
            if entry.kind in ("claim", "unskip") or (entry.target and entry.kind != "reason"):
                afresh = True
        if edition is not None:
            self.spec, self.places = edition
            self._grade_index = cache(self.spec.grade_index)
            renames = {e.number: Renames.between(self.editions, e) for e in self.editions}
            self._renames = renames if any(renames.values()) else {}
        if afresh:
            self.counted, self.told, self._place_told = [], Log(), {}
            self._count(self._not_taken_back())
        else:
            self._count(entries)

    def _not_taken_back(self) -> list[Entry]:
        """Leave out undone entries, and a grader's answers on a row that another overruled."""
        steps = [entry for entry in self.entries if entry.kind != "answer" or entry.target]
        self.undone = {entry.target or 0 for entry in steps if entry.kind == "undo"}
        for entry in steps:
            if entry.kind == "unskip" and entry.number not in self.undone:
                self.undone.update(entry.facts["entries"])
            if entry.kind == "undo" and entry.detail and entry.number > self.editions[-1].number:
                self.places = self.places | dict.fromkeys(entry.facts["restores"], Place(None))
        self.undone |= {e.number for e in steps if e.kind == "reason" and e.target in self.undone}
        steps = [entry for entry in steps if entry.number not in self.undone]
        self._claims = [entry for entry in steps if entry.kind == "claim"]

        live = [entry for entry in self.entries if entry.number not in self.undone]
        if self._claims or self._renames:
            live = list(map(self.as_now, live))
        overruled = {
            (self.row(entry), self.as_now(self[entry.target]).grader): entry.number
            for entry in steps
            if entry.kind == "answer" and entry.target and self.row(entry) is not None
        }
        if not overruled:
            return live
        return [e for e in live if e.number >= overruled.get((self.row(e), e.grader), 0)]

    def _count(self, entries: Iterable[Entry]) -> None:
        edition, index = self.editions[-1].number, self._grade_index
        told: LogEntry | None
        for entry in entries:
            number, _, kind, row, _, _, low, high, grader, _, peeked = entry[:11]
            if kind == "answer":
                row = row if number > edition else self.row(entry)
                told = (
                    None
                    if row is None
                    else Answer(row, index(low), index(high), grader, bool(peeked))
                )
            else:
                told = self._for_learner(entry)
            if told is not None:
                self._place_told[number] = len(self.counted)
                self.counted.append(entry)
                self.told.append(told)

    def _for_learner(self, entry: Entry) -> LogEntry | None:
        """Any entry but an answer, if it counts."""
        row, flag = self.place(entry)
        if entry.kind == "rule" and not flag:
            return stated_rule(entry, self.spec)
        if row is None or entry.kind not in ABOUT_A_CASE:
            return None
        if entry.kind != "reason":
            return Skip(row)
        answer = self.told.answer_by(row, entry.grader)
        if answer is None or self.counted[answer].number != entry.target:
            return None
        columns = tuple(find_name(list(self.spec.columns), name) for name in entry.facts["columns"])
        return Reason(row, *_grade_range(entry, self.spec), entry.grader, columns)

    def as_now(self, entry: Entry) -> Entry:
        """A stored entry under today's names: of its grades, its columns and its grader."""
        if (
            entry.grader is None
            and entry.kind in (*ABOUT_A_CASE, "rule")
            and not entry.is_automatic
        ):
            claim = next((claim for claim in self._claims if claim.number > entry.number), None)
            entry = entry if claim is None else entry._replace(grader=claim.grader)
        return renamed(entry, self.renames_since(entry.number))

    def renames_since(self, revision: int) -> Renames:
        """From the names that were in force at a revision to today's."""
        return self._renames[self.edition_at(revision).number] if self._renames else Renames()

    def place(self, entry: Entry) -> Place:
        if entry.number > self.editions[-1].number:
            return Place(entry.position)
        return self.places.get(entry.number, Place(None))

    def row(self, entry: Entry) -> int | None:
        """Where the entry's case is now."""
        return self.place(entry).row

    def place_told(self, entry: Entry) -> int | None:
        """The entry's place in `counted` and `told`, if it has one."""
        return self._place_told.get(entry.number)

    def answers_on(self, row: int | None) -> dict[str | None, Entry]:
        """Each grader's standing answer on a row."""
        answers = [] if row is None else self.told.answers_on(row)
        return {self.counted[place].grader: self.counted[place] for place in answers}

    def reasons_of(self, answer: Entry) -> list[Entry]:
        """The latest reasons that an answer was given."""
        place = self._place_told.get(answer.number, -1)
        return [self.counted[reason] for reason in self.told.reasons_of(place)]

    def replaced_by(self, answer: Entry) -> Entry | None:
        """The answer whose place this one took."""
        if answer.kind == "answer" and answer.target is not None:
            return self.as_now(self[answer.target])
        earlier = self.told.revises.get(self._place_told.get(answer.number, -1))
        return None if earlier is None else self.counted[earlier]

    def state(self, entry: Entry) -> str:
        if entry.number in self.undone:
            return "undone"
        if self.place(entry).flag:
            return "flagged"
        place = self.place_told(entry)
        if entry.kind in ("answer", "reason") and (place is None or not self.told.stands(place)):
            return "revised"
        return "standing"

    def edition_at(self, revision: int) -> Entry:
        """The edition that was in force when the log had `revision` entries."""
        return self.editions[bisect_right(self.editions, revision, key=lambda e: e.number) - 1]

    def grader(self, name: str | None) -> str | None:
        """A grader's name as it was first spelt, so that letter case makes no second grader."""
        key = grader_key(name)
        return self._graders.get(key, (name or "").strip()) if key else None


def renamed(entry: Entry, renames: Renames) -> Entry:
    """The entry under other names for its grades and columns."""
    if not renames or entry.kind not in (*ABOUT_A_CASE, "rule"):
        return entry
    low, high = (end and renames.grade(end) for end in (entry.low, entry.high))
    entry = entry._replace(low=low, high=high)
    if not renames.columns:
        return entry
    if entry.kind == "rule":
        return entry.with_when({renames.column(name): v for name, v in entry.when.items()})
    if entry.kind == "reason":
        entry = entry.with_facts(columns=list(map(renames.column, entry.facts["columns"])))
    values = json.loads(entry.case_values or "{}")
    values = {renames.column(name): value for name, value in values.items()}
    return entry._replace(case_values=json.dumps(values, ensure_ascii=False))


def stated_rule(entry: Entry, spec: Spec) -> StatedRule:
    """A rule's entry in the learner's terms. Raises `SpecError` if the spec lacks its names."""
    when = tuple((find_name(list(spec.columns), name), value) for name, value in entry.when.items())
    return StatedRule(when, *_grade_range(entry, spec), entry.grader)


def _grade_range(entry: Entry, spec: Spec) -> tuple[int, int]:
    low = 0 if entry.low is None else spec.grade_index(entry.low)
    return low, len(spec.grades) - 1 if entry.high is None else spec.grade_index(entry.high)
