"""A project file's contents in memory, kept in step by reading only the entries that are new."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from monograde.errors import ProjectError
from monograde.learning import Answer, Learner, Skip
from monograde.project.edition import Edition
from monograde.project.entries import Entry, Place
from monograde.project.log import ABOUT_A_CASE, Log
from monograde.project.matching import follow
from monograde.project.store import Store, transaction


class Cache:
    """The log, the edition in force, and the learner that follows from them."""

    edition: Edition

    def __init__(self, path: Path) -> None:
        self.path = path
        self.log = Log()
        self._learner: Learner | None = None
        self._told: list[Entry] = []
        self._told_until = 0  # the revision that the learner reflects
        with transaction(path) as store:
            self.settings = store.settings()
            self._read(store)

    def refresh(self) -> None:
        with transaction(self.path) as store:
            self._read(store)

    @contextmanager
    def writing(self) -> Iterator[Store]:
        """Hold the file against other writers, with the cache up to date.

        What the block appends reaches the cache from the file, after the commit: memory never
        holds an entry that the disk does not.
        """
        with transaction(self.path, write=True) as store:
            self._read(store)
            yield store
        self.refresh()

    def append(self, store: Store, entries: Iterable[Entry]) -> list[Entry]:
        """Add entries within `writing`, once, and return them with their numbers."""
        numbered = stamped(entries, self.log.revision)
        store.append(numbered)
        return numbered

    def _read(self, store: Store) -> None:
        if store.settings().uid != self.settings.uid:
            raise ProjectError(f"{self.path} was replaced by another project. Open it again.")
        # The last known entry is read again, to notice an older copy put in the file's place.
        known = self.log.entries[-1:]
        entries = store.entries_after(self.log.revision - len(known))
        if entries[: len(known)] != known:
            raise ProjectError(f"{self.path} was replaced by another copy. Open it again.")
        entries = entries[len(known) :]
        latest = next((entry for entry in reversed(entries) if entry.table_id is not None), None)
        if latest is not None:
            places = store.places(latest.number)
            self.edition = load_edition(store, latest)
            self._learner = None
            self.log.extend(entries, places)
        elif entries:
            self.log.extend(entries)

    def learner(self, before: Entry | None = None) -> Learner:
        """The learner, told of every entry that counts, or of those older than `before`."""
        if self._learner is not None and before is None and self._told_until == self.log.revision:
            return self._learner
        counted = self.log.counted
        if before is not None:
            counted = [entry for entry in counted if entry.number < before.number]
        # Set aside while it changes, so that an interruption cannot leave it half told.
        learner, self._learner = self._learner, None
        if learner is not None and self._told and counted == self._told[:-1]:
            learner.undo()
        else:
            if learner is None or counted[: len(self._told)] != self._told:
                learner, self._told = self._new_learner(), []
            if news := counted[len(self._told) :]:
                learner.replay([self._for_learner(entry) for entry in news])
        self._learner, self._told = learner, list(counted)
        self._told_until = self.log.revision if before is None else 0
        return learner

    def _new_learner(self) -> Learner:
        return Learner(
            self.edition.cases,
            spec=self.edition.spec,
            strategy=self.settings.strategy,
            random_state=self.settings.seed,
        )

    def tell(self, entry: Entry) -> tuple[int, bool]:
        """Pass on an answer that was just logged: how many rows it settles, and if it clashes."""
        row = self.log.row(entry)
        if row is None or entry not in reversed(self.log.counted):  # taken back by another process
            return 0, False
        learner = self.learner(before=entry)
        self._learner = None
        outcome = learner.tell(
            row, (entry.low, entry.high), by=entry.grader, peeked=bool(entry.peeked)
        )
        self._learner = learner
        self._told.append(entry)
        return int(outcome.settled), bool(outcome.clash)

    def _for_learner(self, entry: Entry) -> Answer | Skip:
        row = self.log.row(entry)
        assert row is not None
        if entry.kind != "answer":
            return Skip(row)
        index = self.edition.grade_index
        return Answer(row, index(entry.low), index(entry.high), entry.grader, bool(entry.peeked))

    def entry_of(self, answer: Answer) -> Entry:
        """The entry behind one of the learner's standing answers."""
        return self.log.standing[answer.row][answer.by]

    def places_in(self, new: Edition, store: Store) -> dict[int, Place]:
        """Where each entry's case is in a new edition.

        Each is followed from the edition in which it was made, so a case that left and comes back
        has its answers again.
        """
        by_edition: dict[Entry, list[Entry]] = defaultdict(list)
        for entry in self.log.entries:
            if entry.kind in ABOUT_A_CASE and entry.number not in self.log.undone:
                by_edition[self.log.edition_at(entry.number)].append(entry)
        places: dict[int, Place] = {}
        for edition, entries in by_edition.items():
            old = self.edition if edition == self.log.editions[-1] else load_edition(store, edition)
            found = follow([entry.position or 0 for entry in entries], old, new)
            places |= {entry.number: place for entry, place in zip(entries, found, strict=True)}
        return places | self._with_lost_grades(places, new)

    def _with_lost_grades(self, places: dict[int, Place], new: Edition) -> dict[int, Place]:
        """Flag the answers whose grade the new spec lacks, and those that they had replaced."""
        lost: set[tuple[int | None, str | None]] = set()
        flagged = {}
        for number in sorted(places, reverse=True):
            entry, row = self.log[number], places[number].row
            if entry.kind != "answer" or row is None:
                continue
            if (row, entry.grader) in lost or not new.has_range(entry.low, entry.high):
                flagged[number] = Place(None, "grade")
                lost |= {(row, entry.grader), (row, self.log[entry.target or number].grader)}
        return flagged


def load_edition(store: Store, entry: Entry) -> Edition:
    assert entry.table_id is not None and entry.spec_id is not None
    return Edition(store.table(entry.table_id), store.spec(entry.spec_id))


def stamped(entries: Iterable[Entry], revision: int) -> list[Entry]:
    """The entries with the present time, and the numbers that follow `revision`."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return [e._replace(number=n, time=now) for n, e in enumerate(entries, revision + 1)]
