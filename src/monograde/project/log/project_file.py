"""A project file's contents in memory, kept in step by reading only the entries that are new."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING

from monograde.errors import ProjectError
from monograde.project.log.history import History
from monograde.project.store import Store, transaction
from monograde.project.store.entries import Entry, Place, stamped

if TYPE_CHECKING:
    from monograde.learning.learner import Learner
    from monograde.project.editions.edition import Edition


@contextmanager
def uncollected() -> Iterator[None]:
    """Hold off the garbage collector, which would walk a long log again and again as it grows."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class Cache:
    """The log, the edition in force, and the learner that follows from them.

    The table is read, and the learner made, only when they are needed.
    """

    def __init__(self, path: Path, edition: Edition | None = None) -> None:
        self.path = path
        self.log = History()
        self._learner: Learner | None = None
        with transaction(path, opening=True) as store:
            self.settings = store.settings()
            self._read(store)
        self._edition = edition if len(self.log.editions) == 1 else None

    @property
    def edition(self) -> Edition:
        if self._edition is None:
            with transaction(self.path) as store:
                self._edition = self.edition_at(self.log.revision, store)
        return self._edition

    def edition_at(self, revision: int, store: Store) -> Edition:
        """The table and spec that were in force at a revision, under the names of that time."""
        from monograde.project.editions.edition import load_edition

        self._check_same_project(store)
        entry = self.log.edition_at(revision)
        if entry == self.log.editions[-1] and self._edition is not None:
            return self._edition
        return load_edition(store, entry)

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
            self._edition = self.edition_at(self.log.revision, store)
            yield store
        self.refresh()

    def append(self, store: Store, entries: Iterable[Entry]) -> list[Entry]:
        """Add entries within `writing`, once, and return them with their numbers."""
        numbered = stamped(entries, self.log.revision)
        store.append(numbered)
        return numbered

    def _check_same_project(self, store: Store) -> None:
        if store.settings().uid != self.settings.uid:
            raise ProjectError(
                f"{self.path} was replaced by another project.", remedy="Open it again."
            )

    @uncollected()
    def _read(self, store: Store) -> None:
        self._check_same_project(store)
        # The last known entry is read again, to notice an older copy put in the file's place.
        known = self.log.entries[-1:]
        entries = store.entries_after(self.log.revision - len(known))
        if entries[: len(known)] != known:
            raise ProjectError(
                f"{self.path} was replaced by another copy.", remedy="Open it again."
            )
        entries = entries[len(known) :]
        latest = next((entry for entry in reversed(entries) if entry.table_id is not None), None)
        if latest is not None:
            edition = store.spec(latest.spec_id or 0), store.places(latest.number)
            self._edition = self._learner = None
            self.log.extend(entries, edition)
        elif entries:
            self.log.extend(entries)

    def learner(self) -> Learner:
        """The learner, which follows the entries that count."""
        if self._learner is None:
            from monograde.learning.learner import Learner

            self._learner = Learner(
                self.edition.cases,
                spec=self.edition.spec,
                strategy=self.settings.strategy,
                random_state=self.settings.seed,
            )
        self._learner.follow(self.log.told)
        return self._learner

    def outcome(self, entries: list[Entry]) -> tuple[int, bool]:
        """Of entries that were just logged: how many rows they settle, and whether they clash."""
        places = [place for e in entries if (place := self.log.place_told(e)) is not None]
        if not places:  # they were taken back by another process
            return 0, False
        return self.learner().outcome(places[0], places[-1] + 1)

    def supposing(self, drafts: list[Entry], edition: Edition, places: dict[int, Place]) -> Cache:
        """The cache as it would be after these entries. It is only to be read."""
        other = copy(self)
        other.log, other._edition, other._learner = History(), edition, None
        entries = [*self.log.entries, *stamped(drafts, self.log.revision)]
        other.log.extend(entries, (edition.spec, places))
        return other
