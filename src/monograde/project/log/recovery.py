"""Make a new project of what is certain in a damaged one, and list the rest.

Entries keep their numbers, so that targets and question sheets still hold. One that is not saved
leaves an entry of the kind `lost`.
"""

import json
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import polars as pl

from monograde.errors import MonogradeError, ProjectError
from monograde.handover.scorecard import Scorecard
from monograde.project.editions.edition import Edition, load_edition
from monograde.project.editions.inputs import as_edition, as_spec
from monograde.project.editions.renames import Renames
from monograde.project.editions.seen_values import seen_values
from monograde.project.log.history import History
from monograde.project.log.places import places_in
from monograde.project.shapes import Lost, Recovered, for_json
from monograde.project.store import Settings, create, roll_back
from monograde.project.store.checksums import crc
from monograde.project.store.entries import (
    Entry,
    Place,
    split_no_row_id,
    stamped,
    typed_values,
    undone_among,
)
from monograde.project.store.remains import salvage
from monograde.tables import FilePath, Spec

DAMAGED = "damaged"
RENAMED = "its grade or column may have another name in the new project"
UNFIT = "it may not fit the present table and spec"
OVERTAKEN = "it rests on, or gave way to, an entry that was not saved"
_UNREADABLE = sqlite3.DatabaseError, MonogradeError, ValueError, LookupError, TypeError


def recover(path: Path, out: Path, table: Any, spec: Spec | FilePath | None) -> Recovered:
    roll_back(path)
    recovery = _Recovery(path)
    recovery.find_editions(table, None if spec is None else as_spec(spec))
    return recovery.save(out)


class _Recovery:
    def __init__(self, path: Path) -> None:
        self.path, self.remains = path, salvage(path)
        sound, known = self.remains.sound["log"], self.remains.known
        if not known["log"]:
            raise ProjectError(
                f"{path} is not a monograde project, or nothing of its log is left.",
                remedy="Name the damaged project first, or go back to a copy of it.",
            )
        self.log = {n: self.remains.entry(n) for n in range(1, max(known["log"], default=1) + 1)}
        self.lost = dict(enumerate(stamped([Entry(kind="lost")] * len(self.log), 0), 1))
        self.causes = {n: DAMAGED for n in self.log if n > 1 and n not in sound}
        if 1 not in sound:  # it is the same in every project, but for its time
            self.log[1] = self.lost[1]._replace(kind="start", table_id=1, spec_id=1)
        self.starts = [e for n, e in self.log.items() if e.table_id and n not in self.causes]
        self.names_known_after = 0  # the number of an entry
        self.stand_ins: set[int] = set()  # the editions that are not the project's own
        self.own_spec = True

        # Each update brought the next spec, and perhaps the next table. An undo brought neither.
        gaps = [n for n in self.causes if n in known["places"] or self.log[n].table_id]
        specs = sorted(known["specs"] - {e.spec_id or 0 for e in self.starts})
        for number, spec_id in zip(gaps, specs, strict=False):
            before = [e.table_id or 0 for e in self.starts if e.number < number]
            new = known["parts"] - {e.table_id or 0 for e in self.starts if e.kind != "undo"}
            table_id = max(before) + 1 if max(before) + 1 in new else before[-1]
            update = self.lost[number]._replace(kind="update", table_id=table_id, spec_id=spec_id)
            self.starts = sorted([*self.starts, update])
        self.has_gaps = bool(gaps or specs)
        if self.has_gaps:
            plain = len(gaps) == len(specs) == 1 and all(e.kind != "undo" for e in self.starts)
            self.names_known_after = gaps[0] if plain else len(self.log) + 1
        self.renames = {e.number: Renames.between(self.starts, e) for e in self.starts}

    def find_editions(self, table: Any, spec: Spec | None) -> None:
        """The last one stands in for any earlier one that is lost."""
        last = self.starts[-1]
        now = self._last_edition(last, table, self._last_spec(last.spec_id or 0, spec))
        self.editions = {last.number: now}
        for start in self.starts[:-1]:
            try:
                self.editions[start.number] = load_edition(self.remains, start).validated()
            except _UNREADABLE:
                self.editions[start.number] = now.renamed(self.renames[start.number].undone())
                self.stand_ins.add(start.number)

    def _last_spec(self, spec_id: int, given: Spec | None) -> Spec:
        """A checksum shows whether a given spec, under any edition's names, is the lost one."""
        if given is None or self.remains.proves("specs", spec_id):
            try:
                return self.remains.spec(spec_id)
            except _UNREADABLE:
                raise self._cannot_do_without("spec") from None
        for renames in self.renames.values():
            with suppress(MonogradeError):
                spec = renames.spec(given)
                if crc([(spec_id, spec.to_toml())]) == self.remains.sums.get(("specs", spec_id)):
                    return spec
        self.own_spec, self.names_known_after = False, len(self.log) + 1
        return given

    def _last_edition(self, last: Entry, table: Any, spec: Spec) -> Edition:
        """A given table may have the names of any edition."""
        grid, errors = False, []
        if table is None or self.remains.proves("parts", last.table_id):
            with suppress(*_UNREADABLE):
                grid = self.remains.is_generated(last.table_id or 0)
                return load_edition(self.remains, last, spec).validated()
            try:
                table = None if grid else self.remains.table(last.table_id or 0)
            except _UNREADABLE:
                raise self._cannot_do_without("table") from None
        self.stand_ins.add(last.number)
        for renames in reversed(self.renames.values()):
            try:
                edition = as_edition(table, renames.undone().spec(spec), about={})
                return replace(edition.renamed(renames), spec=spec).validated()
            except MonogradeError as error:
                errors.append(error)
        raise errors[0]

    def _cannot_do_without(self, part: str) -> ProjectError:
        answers = sum(e.kind == "answer" for n, e in self.log.items() if n not in self.causes)
        return ProjectError(
            f"The {part} in {self.path} is damaged. Answers that are intact: {answers:,}.",
            remedy=f"To save them, give the {part} once more, as a file: add --{part} FILE.",
            setting=part,
        )

    def save(self, out: Path) -> Recovered:
        remains, causes = self.remains, self.causes
        log = self.lost | self._certain_entries() | {start.number: start for start in self.starts}
        places = self._places(list(log.values()))
        undone = undone_among(log[number] for number in sorted(log))
        missing = [self.log[number] for number in sorted(causes.keys() - undone)]
        for number in _overtaken(log, missing, places, self._part_today):
            causes[number], log[number] = causes.get(number, OVERTAKEN), self.lost[number]
        exact = not self.names_known_after and self.stand_ins <= {self.starts[-1].number}
        settings = remains.settings() if 1 in remains.sound["project"] else Settings("", "auto", 0)
        with create(out, settings.strategy, settings.seed, settings.uid) as store:
            tables: dict[int | None, int | None] = {}
            for start in self.starts:
                new = self.editions[start.number]
                key = -start.number if start.number in self.stand_ins else start.table_id
                entry = new.store_in(store, start._replace(table_id=tables.get(key)))
                tables[key] = entry.table_id
                log[start.number] = entry if exact else entry.with_facts(final=True)
                if start.number > 1:
                    store.add_places(start.number, places[start.number])
            store.append(
                e._replace(target=None) if e.kind == "answer" and e.target in causes else e
                for e in log.values()
            )
        return Recovered(
            out=str(out),
            entries=len(log) - len(causes),
            lost=[self._as_lost(number) for number in sorted(causes.keys() - undone)],
            checked=not remains.unchecked,
            updates_kept=exact or len(self.starts) == 1,
            settings_kept=bool(settings.uid),
        )

    def _part_today(self, entry: Entry) -> str | None:
        part = _part(entry)
        return part and self.renames[max(n for n in self.renames if n <= entry.number)].column(part)

    def _certain_entries(self) -> dict[int, Entry]:
        """Any that no checksum proves, or that is to be in a stand-in, must fit its edition."""
        last, steady, found, start = self.starts[-1].number, self._steady_names(), {}, 1
        now = self.remains.places(last) if self.remains.proves("places", last) else {}
        rows = cache(lambda edition: {id: row for row, id in enumerate(edition.ids)})
        for number, entry in self.log.items():
            start = number if number in self.editions else start
            if number in self.causes or number == start:
                continue
            edition = self.editions[start].of_part(_part(entry))
            place = now.get(number, Place(entry.position))
            if entry.had and entry.had[0] in self.stand_ins:  # the row is another table's
                entry = entry.with_facts(had=None)
            if start in self.stand_ins and place.values:  # it has outlived its lost row
                values = self.renames[start].undone().values(place.values)
                entry = entry._replace(position=None, case_id=place.id, case_values=values)
            elif start in self.stand_ins and entry.position is not None:
                row = rows(edition).get(entry.case_id) if edition.spec.id else place.row
                id = entry.case_id if edition.spec.id else edition.ids[row or 0]
                entry = entry._replace(position=-1 if row is None else row, case_id=id)
            checked = start not in self.stand_ins and self.remains.proves("log", number)
            # A rule or a reason takes its direction from the spec of its time.
            guessed = start in self.stand_ins - {last} and (number not in now or place.is_aside)
            if (
                number < self.names_known_after
                and not {*_names(entry), *filter(None, [_part(entry)])} <= steady
            ):
                self.causes[number] = RENAMED
            elif (entry.bound and (guessed or not self.own_spec)) or not (
                checked or _fits(entry, edition)
            ):
                self.causes[number] = UNFIT
            else:
                found[number] = entry
        return found

    def _steady_names(self) -> set[str]:
        """The grades and columns that no update names, and that no lost one can have moved."""
        specs = [edition.spec for edition in self.editions.values()]
        try:
            specs += map(self.remains.spec, self.remains.known["specs"] if self.has_gaps else ())
        except _UNREADABLE:
            return set()
        kept = set.intersection(*map(_names_in_place, specs))
        updates = " ".join(str(entry.detail) for entry in self.log.values() if entry.table_id)
        return {name for _, name in kept if json.dumps(name, ensure_ascii=False) not in updates}

    def _places(self, log: list[Entry]) -> dict[int, dict[int, Place]]:
        """Those that are lost, or that are for another table, are worked out again."""
        places: dict[int, dict[int, Place]] = {1: {}}
        for before, number in pairwise(sorted(self.editions)):
            if self.remains.proves("places", number) and number not in self.stand_ins:
                places[number] = self.remains.places(number)
            else:
                history, new = History(), (log[number - 1], self.editions[number])
                history.extend(log[: number - 1], places[before])
                earlier = places[before] | self._set_aside_before_format_3(number)
                places[number] = places_in(
                    history, *new, self.editions.__getitem__, places.__getitem__, earlier
                )
        if (last := max(places)) in self.stand_ins:
            self.causes |= {number: UNFIT for number, at in places[last].items() if at.is_aside}
        return places

    def _set_aside_before_format_3(self, edition: int) -> dict[int, Place]:
        """As far as the rows of a damaged edition show. In an older file, any entry may be."""
        if self.remains.is_older:
            return dict.fromkeys(self.log, Place(None, "left"))
        rows = self.remains.found["places"].get(edition, [])
        return {row[1]: Place(None, row[3]) for row in rows if len(row) == 4 and row[3]}

    def _as_lost(self, number: int) -> Lost:
        entry = self.log[number]
        with suppress(*_UNREADABLE, AttributeError):
            entry = self.renames[max(n for n in self.renames if n < number)].entry(entry)
        fields = entry.kind, entry.case_id, entry.grade, entry.grader, entry.note
        kind, id, grade, by, note = (t if t and isinstance(t, str) else None for t in fields)
        words = [kind or "unreadable", id and f"case {id}", entry.bound, grade, entry.case_values]
        words += [
            entry.detail,
            f"on entry {entry.target}" if entry.target else None,
            by and f"by {by}",
        ]
        said = ", ".join(map(str, filter(None, [*words, note and f"note {note!r}"])))
        return Lost(
            entry=number, kind=kind, id=id, grade=grade, words=said, cause=self.causes[number]
        )


def _part(entry: Entry) -> str | None:
    """As far as an entry that may be damaged shows."""
    with suppress(*_UNREADABLE, AttributeError):
        return entry.part if isinstance(entry.part, str) else None
    return None


def _names_in_place(spec: Spec) -> set[tuple[object, str]]:
    """Each name of a grade, a column or a part, with its place."""
    lists = [spec.grades, spec.columns, spec.parts, *(part.grades for part in spec.parts.values())]
    return {((n, at), name) for n, names in enumerate(lists) for at, name in enumerate(names)}


def _names(entry: Entry) -> set[str]:
    """Its grades, and the columns that it names as a reason, a rule or a scorecard."""
    if entry.kind == "sign":
        return set(entry.facts["names"])
    columns = entry.facts["when" if entry.kind == "rule" else "columns"] if entry.bound else []
    return set(filter(None, [entry.low, entry.high, *columns]))


def _fits(entry: Entry, edition: Edition) -> bool:
    """Whether the edition has its names, and on its row a case with its id and its values."""
    try:
        if entry.kind == "sign":  # It holds all that it needs.
            return Scorecard.from_dict(entry.facts["scorecard"]).fingerprint == entry.facts["card"]
        if not _names(entry) <= {*edition.spec.grades, *edition.spec.columns}:
            return False
        if entry.case_values is None:
            return True
        in_order = not (entry.low and entry.high) or edition.has_range(entry.low, entry.high)
        if entry.position is None:
            split_no_row_id(entry.case_id or "")
            values = typed_values(entry.case_values)
            read = seen_values(pl.DataFrame([values]), edition, edition)
            names = list(edition.spec.columns | edition.spec.sources)
            return in_order and list(values) == names and read != [None]
        if entry.position < 0:
            return False
        now = for_json(edition.plain.row(entry.position, named=True))
        same = now | json.loads(entry.case_values) == json.loads(entry.case_values) | now
        return same and in_order and edition.ids[entry.position] == entry.case_id
    except (*_UNREADABLE, pl.exceptions.PolarsError):
        return False


def _overtaken(
    log: dict[int, Entry],
    missing: list[Entry],
    places: dict[int, dict[int, Place]],
    part: Callable[[Entry], str | None],
) -> set[int]:
    """What would count again for want of its undo or revision, and reasons without an answer."""
    last: dict[object, int] = {}  # answer, by a case's id, and by its edition, part and row
    for entry in (entry for entry in missing if entry.low and entry.high):
        edition = max(number for number in places if number < entry.number)
        last[entry.case_id] = last[edition, part(entry), entry.position] = entry.number
    undone, found = {entry.target for entry in missing if entry.case_id is None}, set()
    signed = max((entry.number for entry in missing if entry.kind == "sign"), default=0)
    for number, entry in log.items():
        own = {n: at.get(number, Place(entry.position)) for n, at in places.items()}
        cases = [at.id if at.row is None else (n, part(entry), at.row) for n, at in own.items()]
        revised = any(last.get(case, 0) > number for case in [entry.case_id, *cases] if case)
        if (entry.grade and number in undone) or (entry.kind == "answer" and revised):
            found.add(number)
        if entry.kind == "sign" and (number in undone or number < signed):
            found.add(number)
    gone = found | {entry.number for entry in missing}
    return found | {
        n for n, entry in log.items() if entry.kind == "reason" and entry.target in gone
    }
