"""Another project's answers, reasons and stated rules, in this project's cases and names."""

from collections import defaultdict
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

from monograde.project.editions.edition import Edition
from monograde.project.editions.renames import Renames
from monograde.project.log.answers import on_rows, reason_for, with_grade
from monograde.project.log.casebook import Casebook, stated_rule
from monograde.project.log.descriptions import logged
from monograde.project.log.history import regraded
from monograde.project.log.places import follow_entries
from monograde.project.log.stated_rules import rule_draft
from monograde.project.log.trails import Trails, follow_cases
from monograde.project.log.words import CAUSES, signed
from monograde.project.shapes import LeftOut
from monograde.project.store.entries import Entry
from monograde.project.team.absentees import Absentee, Finder, absentees
from monograde.tables import match_key
from monograde.tables.names import find_name


class Theirs(NamedTuple):
    """An answer or a rule: as the other project has it, and as a draft for this one."""

    entry: Entry
    draft: Entry
    reasons: list[Entry]


class Translation:
    """What stands in `other`, followed into this project's edition as an update would follow it.

    The draft for a case that is in no row here has an id with the other project's number.
    """

    def __init__(self, here: Casebook, other: Casebook) -> None:
        self._here, self._other, self.renames = here, other, _renames(other, here)
        history, standing = other.history, other.standing("answer", "reason", "rule")
        self._since = since = {
            e.number: history.renames_since(e.number).then(self.renames) for e in history.editions
        }
        stored = [history[entry.number] for entry in standing]
        self._trails = trails = Trails(history, other.places_at)
        self._places = places = follow_entries(
            trails, stored, here.edition, other.edition_at, since
        )
        aside = {entry.number for entry in standing if places[entry.number].is_aside}
        self.unmatched = [
            self.left_out(entry, places[entry.number].flag or "")
            for entry in standing
            if entry.number in aside and (entry.kind != "reason" or entry.target not in aside)
        ]
        usable = [entry for entry in standing if entry.number not in aside]
        by_book = defaultdict(list)
        for entry in (entry for entry in usable if entry.kind == "answer"):
            by_book[other.of(entry)].append(entry)
        answers = (item for book, own in by_book.items() for item in self._answers(book, own))
        self.answers = sorted(answers, key=lambda item: item.entry.number)
        self.rules = [self._rule(entry) for entry in usable if entry.kind == "rule"]

    def left_out(self, entry: Entry, flag: str) -> LeftOut:
        said = logged(self._other, entry)
        what = signed(self._other, said)
        return LeftOut(
            kind=entry.kind, entry=entry.number, id=said["id"], what=what, cause=CAUSES[flag]
        )

    @cached_property
    def absentees(self) -> dict[int, Absentee]:
        """The answers whose cases have no row here, but once had one. By their numbers there."""
        seen: dict[tuple[Casebook, Casebook], dict[int, str]] = defaultdict(dict)
        for entry, draft, _ in self.answers:
            if draft.position is None:
                books = self._here.of(draft), self._other.of(entry)
                seen[books][entry.number] = draft.case_values or ""
        found: dict[int, Absentee] = {}
        for (here, other), own in seen.items():
            found |= absentees(here, own, self._finder(other))
        return found

    def _finder(self, other: Casebook) -> Finder:
        old = cache(lambda number: other.edition_at(number).renamed(self._since[number]))

        def find(then: Edition, numbers: list[int]) -> list[int | None]:
            entries = [other.history[number] for number in numbers]
            followed = follow_cases(self._trails, entries, then, old, self._since)
            return [followed[number].place.row for number in numbers]

        return find

    def _answers(self, other: Casebook, entries: list[Entry]) -> list[Theirs]:
        """Those of one casebook there."""
        here = self._here.of_part(other.part and self.renames.column(other.part))
        rename = self.renames.of_part(other.part).grade

        @cache
        def graded(low: str, high: str) -> Entry:
            return with_grade(Entry(), here.spec, (rename(low), rename(high)))

        places = [self._places[entry.number] for entry in entries]
        rows = [place.row for place in places if place.row is not None]
        cases = iter(on_rows(here.edition, rows, [Entry()] * len(rows)))
        found = []
        for entry, (row, _, id, values) in zip(entries, places, strict=True):
            case = (None, id, values) if row is None else next(cases)[3:6]
            draft = Entry(0, "", "answer", *case, note=entry.note).in_part(here.part)
            if carried := {key: v for key, v in entry.facts.items() if key in ("number", "oracle")}:
                draft = regraded(draft.with_facts(**carried), here.spec)
            if draft.grade is None:
                ends = graded(entry.low, entry.high)
                draft = draft._replace(low=ends.low, high=ends.high)
            found.append(Theirs(entry, draft, self._reasons(entry, draft)))
        return found

    def _reasons(self, entry: Entry, answer: Entry) -> list[Entry]:
        """Any that names every column here would say no more than its answer."""
        ours, drafts = list(self._here.of(answer).spec.columns), []
        for reason in self._other.of(entry).reasons_of(entry):
            if not self._places[reason.number].is_aside:
                named = {find_name(ours, self.renames.column(n)) for n in reason.facts["columns"]}
                if len(named) < len(ours):
                    columns = [name for name in ours if name in named]
                    drafts.append(reason_for(answer, columns, raising=bool(reason.low)))
        return drafts

    def _rule(self, entry: Entry) -> Theirs:
        """With its columns in this spec's order, and its levels in this spec's spelling."""
        named = self.renames.entry(entry)
        here = self._here.of(named._replace(number=0))
        spec, rule = here.spec, stated_rule(regraded(named, here.spec), here.spec)
        given, when = dict(rule.when), []
        for name in filter(given.__contains__, spec.columns):
            levels = {match_key(level): level for level in spec.columns[name].levels}
            when.append((name, given[name] and levels.get(match_key(given[name]), given[name])))
        rule = rule._replace(when=tuple(when), by=None)
        draft = Entry(kind="rule", note=entry.note).in_part(here.part)
        return Theirs(entry, rule_draft(draft, rule, spec.grades), [])


def _renames(other: Casebook, here: Casebook) -> Renames:
    """From the other project's names to this one's, by way of a time when they had the same."""

    def by_way_of(theirs: int, ours: int) -> Renames:
        return other.history.renames_since(theirs).undone().then(here.history.renames_since(ours))

    if other.settings.uid == here.settings.uid:  # one began as a copy of the other
        pairs = zip(other.history.editions, here.history.editions, strict=False)
        if shared := [ours.number for theirs, ours in pairs if theirs == ours]:
            return by_way_of(shared[-1], shared[-1])
    if edition := _shared_at(here, other):
        return by_way_of(1, edition)
    if edition := _shared_at(other, here):
        return by_way_of(edition, 1)
    latest_first = product(other.history.editions[::-1], here.history.editions[::-1])
    ways = (by_way_of(theirs.number, ours.number) for theirs, ours in latest_first)
    return max(ways, key=lambda way: _names_in_common(other, way, here))


def _shared_at(source: Casebook, made: Casebook) -> int | None:
    """The edition of `source` from which `share` started the other project, if it did."""
    uid, edition = made.history[1].facts.get("shared_from", (None, None))
    return edition if uid == source.settings.uid else None


def _names_in_common(other: Casebook, renames: Renames, here: Casebook) -> int:
    return len(_names(other, renames) & _names(here, Renames()))


def _names(whole: Casebook, renames: Renames) -> set[tuple[str, ...]]:
    """The columns, and the grades with their parts."""
    return {(match_key(renames.column(name)),) for name in whole.spec.columns} | {
        (
            match_key(renames.column(book.part or "")),
            match_key(renames.of_part(book.part).grade(name)),
        )
        for book in whole.books
        for name in book.spec.grades
    }
