"""All of a project's entries: which are undone, what they are called now, and where they are.

The table and spec in force are an *edition*, named by the entry that brought them in. An entry
about a case holds the case as it was in the edition of its time. Each later edition gives it a new
`Place`.
"""

from bisect import bisect_right

from monograde.learning.evidence.log import grader_key
from monograde.project.editions.renames import Renames
from monograde.project.store.entries import ABOUT_A_CASE, Entry, Place, undone_among
from monograde.tables.spec import Spec


def regraded(entry: Entry, spec: Spec) -> Entry:
    """The entry with the grade of its number, or else with the one that its own was merged into."""
    if spec.number is None or (number := entry.given_number) is None:
        if not spec.aliases or entry.part:
            return entry
        low, high = (end and (spec.unaliased(end) or end) for end in (entry.low, entry.high))
        return entry._replace(low=low, high=high)
    grade = spec.grades[spec.number.grade(number)]
    return entry._replace(low=grade, high=grade)


class History:
    """The entries so far, as they are stored, numbered from 1 without gaps."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.editions: list[Entry] = []
        self.places: dict[int, Place] = {}  # of the entries older than the last edition
        self.spec: Spec | None = None  # of the last edition, whose cuts grade every number
        self.undone: set[int] = set()
        self.by_key: dict[str | None, Entry] = {}
        self._claims: list[Entry] = []
        self._signatures: list[Entry] = []
        self._renames: dict[int, Renames] = {}  # to today's names, by edition; none if none differ
        self._graders: dict[str, str] = {}

    @property
    def revision(self) -> int:
        return len(self.entries)

    @property
    def signatures(self) -> list[Entry]:
        """The signings that were not taken back, oldest first."""
        return [entry for entry in self._signatures if entry.number not in self.undone]

    @property
    def signature(self) -> Entry | None:
        """The entry of the scorecard that was signed last."""
        return next(reversed(self.signatures), None)

    def __getitem__(self, number: int) -> Entry:
        return self.entries[number - 1]

    def extend(
        self, entries: list[Entry], places: dict[int, Place] | None = None, spec: Spec | None = None
    ) -> bool:
        """Take in new entries, with the `places` and `spec` of the edition that they bring, if any.

        Returns whether they bear on earlier entries otherwise than by revising them.
        """
        self.entries += entries
        self.spec = spec or self.spec
        afresh = places is not None
        for entry in entries:
            if entry.table_id is not None:
                self.editions.append(entry)
            if entry.kind == "sign":
                self._signatures.append(entry)
            if entry.request_key is not None:
                self.by_key[entry.request_key] = entry
            if entry.grader is not None:
                self._graders.setdefault(grader_key(entry.grader), entry.grader)
            if entry.kind in ("claim", "unskip") or (entry.target and entry.kind != "reason"):
                afresh = True
        if places is not None:
            renames = {e.number: Renames.between(self.editions, e) for e in self.editions}
            self.places, self._renames = places, renames if any(renames.values()) else {}
        if afresh:
            self._find_undone()
        return afresh

    def _find_undone(self) -> None:
        steps = [entry for entry in self.entries if entry.kind != "answer"]
        self.undone = undone_among(steps)
        for entry in steps:
            if entry.kind == "undo" and entry.detail and entry.number > self.editions[-1].number:
                rival_is_back = entry.number in self.undone
                place = Place(None, "contradiction", "") if rival_is_back else Place(None)
                self.places = self.places | dict.fromkeys(entry.facts.get("restores", ()), place)
        self.undone |= {e.number for e in steps if e.kind == "reason" and e.target in self.undone}
        self._claims = [e for e in steps if e.kind == "claim" and e.number not in self.undone]

    def as_now(self, entry: Entry) -> Entry:
        """A stored entry under today's names: of its grades, its columns and its grader.

        A number has the grade that today's cuts give it.
        """
        unnamed = self._claims and entry.grader is None and entry.kind in (*ABOUT_A_CASE, "rule")
        if unnamed and not entry.is_automatic:
            claim = next((claim for claim in self._claims if claim.number > entry.number), None)
            entry = entry if claim is None else entry._replace(grader=claim.grader)
        if self._renames:
            entry = self.renames_since(entry.number).entry(entry)
        if self.spec and entry.number < self.editions[-1].number:
            return regraded(entry, self.spec)
        return entry

    def renames_since(self, revision: int) -> Renames:
        """From the names that were in force at a revision to today's."""
        return self._renames[self.edition_at(revision).number] if self._renames else Renames()

    def place(self, entry: Entry) -> Place:
        """Where the entry's case is now."""
        if entry.number <= self.editions[-1].number:
            return self.places.get(entry.number) or Place(None)
        return entry.place

    def edition_at(self, revision: int) -> Entry:
        """The edition that was in force when the log had `revision` entries."""
        return self.editions[bisect_right(self.editions, revision, key=lambda e: e.number) - 1]

    def grader(self, name: str | None) -> str | None:
        """A grader's name as it was first spelt, so that letter case makes no second grader."""
        key = grader_key(name)
        return self._graders.get(key, (name or "").strip()) if key else None

    def can_undo(self, entry: Entry) -> bool:
        """What was withdrawn has no place in a later edition, so it cannot come back there."""
        is_late = entry.kind == "undo" and entry.number < self.editions[-1].number
        return entry.is_step and entry.number not in self.undone and not is_late

    def last_step(self, by: str | None, *, of_anyone: bool = False) -> Entry | None:
        """This grader's last step that can be undone. An answer's reasons are part of it."""
        grader = self.grader(by)
        for entry in filter(self.can_undo, reversed(self.entries)):
            joint = entry.is_joint and entry.number - 1 not in self.undone
            if not joint and (of_anyone or self.as_now(entry).grader == grader):
                return entry
        return None
