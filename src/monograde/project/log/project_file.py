"""An open project file, kept in step by reading only the entries that are new."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from monograde.errors import ProjectError
from monograde.project.log.casebook import Casebook
from monograde.project.log.history import History
from monograde.project.store import Store, transaction
from monograde.project.store.entries import Entry, Place, stamped

if TYPE_CHECKING:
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


class ProjectFile:
    """The one way by which entries are added. `book` is the casebook as it was last read.

    `first` is the project's first edition, if the caller has it in memory.
    """

    book: Casebook

    def __init__(self, path: Path, first: Edition | None = None) -> None:
        self.path, self.history = path, History()
        self._open: Store | None = None  # the transaction of `writing`
        with transaction(path, opening=True) as store:
            self.settings = store.settings()
            self._read(store, first)

    @property
    def name(self) -> str:
        """The name that the project was given, or else its file's."""
        named = (entry for entry in reversed(self.history.entries) if entry.kind == "name")
        return next((entry.facts["name"] for entry in named), self.path.stem)

    def refreshed(self) -> Casebook:
        """The casebook, with all that any process has added."""
        with self.reading() as store:
            self._read(store)
        return self.book

    @contextmanager
    def reading(self) -> Iterator[Store]:
        if self._open is not None:
            yield self._open
        else:
            with transaction(self.path) as store:
                yield self._of_this_project(store)

    @contextmanager
    def writing(self, *, dry_run: bool = False) -> Iterator[Casebook]:
        """Hold the file against other writers, unless it is a `dry_run`, and give the casebook.

        What the block appends reaches the casebook from the file, after the commit: memory never
        holds an entry that the disk does not.
        """
        if dry_run:
            yield self.refreshed()
            return
        with transaction(self.path, write=True) as store:
            self._open = self._of_this_project(store)
            try:
                yield self.refreshed()
            finally:
                self._open = None
        self.refreshed()

    def append(self, entries: Iterable[Entry]) -> list[Entry]:
        """Add entries within `writing`, once, and return them with their numbers."""
        assert self._open is not None
        numbered = stamped(entries, self.history.revision)
        self._open.append(numbered)
        return numbered

    def begin(self, edition: Edition, drafts: list[Entry], places: dict[int, Place]) -> Entry:
        """Likewise, if the first begins an edition. What it does not name is stored too."""
        assert self._open is not None
        first, *later = drafts
        first = first if first.spec_id else edition.store_in(self._open, first)
        entry, *_ = self.append([first, *later])
        self._open.add_places(entry.number, places)
        return entry

    def supposing(
        self, drafts: list[Entry], edition: Edition, places: dict[int, Place]
    ) -> Casebook:
        """The casebook as it would be after these entries."""
        history = History()
        entries = [*self.history.entries, *stamped(drafts, self.history.revision)]
        history.extend(entries, places, edition.spec)
        return Casebook(history, edition.spec, self.settings, self.reading, edition)

    def repeated(self, draft: Entry, id: str | None = None) -> Entry | None:
        """The entry that this request made, if it has come before."""
        entry = self.history.by_key.get(draft.request_key)
        if entry is not None and (entry.kind != draft.kind or id not in (None, entry.case_id)):
            raise ProjectError(
                f"The key {draft.request_key!r} belongs to entry {entry.number}, which is another "
                "request.",
                remedy="Give each request a key of its own.",
            )
        return entry

    def _of_this_project(self, store: Store) -> Store:
        if store.settings().uid != self.settings.uid:
            raise ProjectError(
                f"{self.path} was replaced by another project.", remedy="Open it again."
            )
        return store

    @uncollected()
    def _read(self, store: Store, first: Edition | None = None) -> None:
        # The last known entry is read again, to notice an older copy put in the file's place.
        history, known = self.history, self.history.entries[-1:]
        entries = store.entries_after(history.revision - len(known))
        if entries[: len(known)] != known:
            raise ProjectError(
                f"{self.path} was replaced by another copy.", remedy="Open it again."
            )
        entries = entries[len(known) :]
        latest = next((entry for entry in reversed(entries) if entry.table_id is not None), None)
        if latest is not None:
            spec, places = store.spec(latest.spec_id or 0), store.places(latest.number)
            history.extend(entries, places, spec)
            edition = first if latest.number == 1 else None
            self.book = Casebook(history, spec, self.settings, self.reading, edition)
        elif history.extend(entries):
            self.book.count_afresh()
        elif entries:
            self.book.count(entries)
