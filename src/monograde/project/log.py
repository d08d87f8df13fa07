"""The log's entries, and which of them count now.

The table and spec in force are an *edition*, named by the entry that brought them in. An entry
about a case holds its row's position in the edition of its time. Each later edition gives it a new
*place*: a row, or a flag that says why it has none.
"""

from collections import defaultdict
from collections.abc import Iterable

from monograde.project.entries import Entry, Place

ABOUT_A_CASE = ("answer", "skip", "failure")


class Log:
    """The entries so far, numbered from 1 without gaps."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.editions: list[Entry] = []
        self.places: dict[int, Place] = {}  # of the entries older than the last edition
        self.undone: set[int] = set()
        self.by_key: dict[str, Entry] = {}
        self.counted: list[Entry] = []  # what the learner is told, in order
        self.standing: dict[int, dict[str | None, Entry]] = defaultdict(dict)  # row, grader
        self._revised: dict[int, Entry] = {}  # by the number of the answer that revised it
        self._graders: dict[str, str] = {}

    @property
    def revision(self) -> int:
        return len(self.entries)

    def __getitem__(self, number: int) -> Entry:
        return self.entries[number - 1]

    def extend(self, entries: list[Entry], places: dict[int, Place] | None = None) -> None:
        """Take in new entries; if they bring a new edition, with the places that it gives."""
        self.entries += entries
        for entry in entries:
            if entry.table_id is not None:
                self.editions.append(entry)
            if entry.kind == "undo" and entry.target is not None:
                self.undone.add(entry.target)
            if entry.request_key is not None:
                self.by_key[entry.request_key] = entry
            if entry.grader is not None:
                self._graders.setdefault(entry.grader.casefold(), entry.grader)
        if places is not None:
            self.places = places
        if places is None and all(entry.target is None for entry in entries):
            self._count(entries)
        else:
            self.counted, self.standing, self._revised = [], defaultdict(dict), {}
            self._count(self._not_taken_back())

    def _count(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            row = self.row(entry)
            if row is not None and entry.kind in ABOUT_A_CASE:
                self.counted.append(entry)
                if entry.kind == "answer":
                    if earlier := self.standing[row].get(entry.grader):
                        self._revised[entry.number] = earlier
                    self.standing[row][entry.grader] = entry

    def _not_taken_back(self) -> list[Entry]:
        """Leave out undone entries, and a grader's answers on a row that another overruled."""
        live = [entry for entry in self.entries if entry.number not in self.undone]
        overruled = {
            (self.row(entry), self[entry.target].grader): entry.number
            for entry in live
            if entry.kind == "answer" and entry.target is not None
        }
        return [e for e in live if e.number >= overruled.get((self.row(e), e.grader), 0)]

    def place(self, entry: Entry) -> Place:
        if entry.number > self.editions[-1].number:
            return Place(entry.position)
        return self.places.get(entry.number, Place(None))

    def row(self, entry: Entry) -> int | None:
        """Where the entry's case is now."""
        return self.place(entry).row

    def answers_on(self, row: int | None) -> dict[str | None, Entry]:
        """Each grader's standing answer on a row."""
        return {} if row is None else self.standing.get(row, {})

    def replaced_by(self, answer: Entry) -> Entry | None:
        """The answer whose place this one took."""
        return self._revised.get(answer.number) if answer.target is None else self[answer.target]

    def state(self, entry: Entry) -> str:
        if entry.number in self.undone:
            return "undone"
        row, flag = self.place(entry)
        if flag:
            return "flagged"
        if entry.kind == "answer" and self.answers_on(row).get(entry.grader) != entry:
            return "revised"
        return "standing"

    def edition_at(self, revision: int) -> Entry:
        """The edition that was in force when the log had `revision` entries."""
        return next(entry for entry in reversed(self.editions) if entry.number <= revision)

    def grader(self, name: str | None) -> str | None:
        """A grader's name as it was first spelt, so that letter case makes no second grader."""
        name = (name or "").strip()
        return self._graders.get(name.casefold(), name) or None
