"""Where a case has been, edition by edition, and from there where it is in a new one."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple

import polars as pl

from monograde.project.editions.edition import Edition
from monograde.project.editions.matches import follow
from monograde.project.editions.renames import Renames, standing_updates
from monograde.project.editions.seen_values import agree, seen_values
from monograde.project.log.history import History
from monograde.project.store.entries import NO_NAME, Entry, Place, split_no_row_id, typed_values
from monograde.tables import column_key

Editions = Callable[[int], Edition]  # by the number of the entry that began each
Places = Callable[[int], Mapping[int, Place]]  # likewise


class Sighting(NamedTuple):
    """A case in one edition: on a row, or with its values."""

    edition: int
    place: Place


class Trails:
    """The places that a history's entries have had.

    An update that is undone, or that one is `undoing`, leaves no trace on what is older.
    """

    def __init__(self, history: History, places_at: Places, undoing: int | None = None) -> None:
        self.history, self._stored = history, cache(places_at)
        self.latest_first = history.editions[::-1]
        self.undone = {  # the editions that were taken back, each with that update's number
            edition.number: update.number
            for edition in history.editions
            for update in standing_updates(history.editions, edition)[-1:]
            if update.number in history.undone or update.number == undoing
        }

    def place(self, entry: Entry, edition: int) -> Place | None:
        """Where the entry was in an edition, if anywhere."""
        if entry.number < self.undone.get(edition, 0):
            return None
        if edition == self.latest_first[0].number:
            return self.history.place(entry)
        if entry.number < edition:
            return self._stored(edition).get(entry.number)
        if (had := entry.had) and had[0] == edition:
            return Place(had[1])
        return entry.place if self.history.edition_at(entry.number).number == edition else None

    def last(self, entry: Entry) -> Sighting:
        """Where the entry last was."""
        places = ((e.number, self.place(entry, e.number)) for e in self.latest_first)
        return next(Sighting(number, place) for number, place in places if place is not None)

    def lineage(self, entry: Entry) -> list[Entry]:
        """The entry, then the one that its id in no row is named after, and so on to the first."""
        found = [entry]
        while entry.position is None:
            first = self.history[min(split_no_row_id(entry.case_id or "")[1], entry.number)]
            if first.number == entry.number or first.case_id is None:
                break
            found.append(entry := first)
        return found

    def seen(self, lineage: list[Entry], edition: int) -> Place | None:
        """The case's row in an edition, or else the values with which it was first given there."""
        for entry in lineage:
            if (place := self.place(entry, edition)) is not None and place.row is not None:
                return place
        first = lineage[-1]
        return first.place if self.history.edition_at(first.number).number == edition else None


class Followed(NamedTuple):
    """A case in a new edition: its row or its values there, and the id that it first had."""

    place: Place
    name: str


def follow_cases(
    trails: Trails,
    entries: Iterable[Entry],
    new: Edition,
    old: Editions,
    renames: Mapping[int, Renames],
) -> dict[int, Followed]:
    """By entry number. Entries that were last about one case are followed as one.

    A case in no row keeps the values that it last counted by, unless the spec's columns change.
    """
    firsts: dict[object, int] = {}  # each case goes by the number of its first answer
    case_of, counted = {}, {}
    for entry in sorted(entries, key=lambda entry: entry.kind != "answer"):
        edition, place = trails.last(trails.history[entry.target or 0] if entry.bound else entry)
        id = (place.id or entry.number) if place.row is None else None
        case_of[entry.number] = case = firsts.setdefault((edition, place.row, id), entry.number)
        if place.values and old(edition).spec.columns == new.spec.columns:
            counted[case] = Sighting(edition, place)
    lineages = {case: trails.lineage(trails.history[case]) for case in firsts.values()}
    found, sightings = _find_rows(trails, lineages, new, old)
    sightings = {c: at for c, at in (sightings | counted).items() if found[c].row is None}
    for case, values in _read(sightings, new, old, renames).items():
        found[case] = found[case]._replace(values=values)
    followed = {case: Followed(found[case], _name(own[-1])) for case, own in lineages.items()}
    brought = (case for case, own in lineages.items() if own[-1].position is None)
    followed |= _found_by_id({case: followed[case] for case in brought}, new)
    return {number: followed[case] for number, case in case_of.items()}


def _name(first: Entry) -> str:
    id = first.case_id or ""
    return split_no_row_id(id)[0] if first.position is None else id


def _found_by_id(cases: Mapping[int, Followed], new: Edition) -> dict[int, Followed]:
    """Of cases that came from another project's rows: those whose id and values a row has."""
    named = {c: own for c, own in cases.items() if own.place.values and own.name != NO_NAME}
    if not named or new.spec.id is None:
        return {}
    pairs = zip(named, new.rows([own.name for own in named.values()]), strict=True)
    rows = {case: row for case, row in pairs if row is not None}
    read = seen_values(new.shown[list(rows.values())], new, new) if rows else []
    return {
        case: named[case]._replace(place=Place(row))
        for (case, row), values in zip(rows.items(), read, strict=True)
        if values and agree(values, named[case].place.values or "", new.spec.sources)
    }


def _find_rows(
    trails: Trails, lineages: Mapping[int, list[Entry]], new: Edition, old: Editions
) -> tuple[dict[int, Place], dict[int, Sighting]]:
    """Each case's row in `new`, or a flag; and the sighting that says most about it.

    That is the latest of those that lack fewest of the columns that `new` reads. The row may be
    that of any of those. Of editions that have one table, the latest says how to read it.
    """

    @cache
    def lacking(edition: int, on_a_row: bool) -> int:
        had = old(edition).table.columns if on_a_row else old(edition).spec.sources
        key = column_key(had, new.spec.sources)
        return len(set(map(key, new.spec.sources)) - set(map(key, had)))

    found: dict[int, Place] = {}
    best: dict[int, Sighting] = {}
    fewest: dict[int, int] = {}
    tried: dict[int | None, set[int]] = defaultdict(set)  # the cases, by table
    pending = list(lineages)
    for start in trails.latest_first:
        rows = {}
        for case in pending:
            place = trails.seen(lineages[case], start.number)
            if place is None or case in tried[start.table_id]:
                continue
            lacks = lacking(start.number, place.row is not None)
            if case not in best or lacks < fewest[case]:
                found[case], fewest[case] = Place(None), lacks
                best[case] = Sighting(start.number, place)
            if place.row is not None and lacks == fewest[case] and found[case].row is None:
                rows[case] = place.row
        tried[start.table_id].update(rows)
        places = follow(list(rows.values()), old(start.number), new) if rows else []
        for case, place in zip(rows, places, strict=True):
            if place.row is not None or found[case].flag is None:
                found[case] = place
        pending = [case for case in pending if fewest.get(case, 1) or found[case].row is None]
    return found, best


def _read(
    sightings: Mapping[int, Sighting], new: Edition, old: Editions, renames: Mapping[int, Renames]
) -> dict[int, str | None]:
    """The values of each, as `new` reads them."""
    groups: dict[tuple[int, bool], dict[int, Place]] = defaultdict(dict)
    for case, (edition, place) in sightings.items():
        groups[edition, place.row is None][case] = place
    read: dict[int, str | None] = {}
    for (edition, in_no_row), places in groups.items():
        if in_no_row:
            cases = (Entry(case_values=place.values) for place in places.values())
            values = [typed_values(renames[edition].entry(c).case_values or "") for c in cases]
            columns = {name: [case[name] for case in values] for name in values[0]}
            seen = pl.DataFrame(columns, strict=False)
        else:
            seen = old(edition).shown[[place.row or 0 for place in places.values()]]
        read |= zip(places, seen_values(seen, old(edition), new), strict=True)
    return read
