"""Another project's answers, reasons and stated rules, in this project's rows and names."""

from itertools import product
from typing import NamedTuple

from monograde.errors import MonogradeError
from monograde.project.editions.matches import follow
from monograde.project.editions.renames import Renames
from monograde.project.log import descriptions
from monograde.project.log.answers import Why, case_entries, reason_drafts, with_grade
from monograde.project.log.history import History, renamed
from monograde.project.log.places import corner_flag
from monograde.project.log.project_file import Cache
from monograde.project.store.entries import Entry, Place
from monograde.project.team.results import LeftOut
from monograde.tables import match_key

CAUSES = {
    "changed": "its case has other values here",
    "left": "its case is not in this table",
    "changed or left": "no case here has the same values",
    "grade": "this spec does not have its grade in that place",
    "column": "a column or value that it names is missing here, or ordered otherwise",
    "contradiction": "it contradicts a rule of this project",
}


class Theirs(NamedTuple):
    """An answer or a rule: as the other project has it, and as a draft for this one."""

    entry: Entry
    draft: Entry
    reasons: list[Entry]


class Translation:
    """What stands in `other`. Cases are found as an update finds them."""

    def __init__(self, here: Cache, other: Cache) -> None:
        self._here, self._other = here, other
        self._renames = _renames(other, here)
        self._old = other.edition.renamed(self._renames)
        self.unmatched: list[LeftOut] = []
        log = other.log
        standing = [entry for place, entry in enumerate(log.counted) if log.told.stands(place)]
        self.answers = self._answers([entry for entry in standing if entry.kind == "answer"])
        rules = (self._rule(entry) for entry in standing if entry.kind == "rule")
        self.rules = [rule for rule in rules if rule is not None]

    def left_out(self, entry: Entry, flag: str) -> LeftOut:
        other, row = self._other, self._other.log.row(entry)
        id = None if row is None else other.edition.ids[row]
        what = f"case {id} is {entry.grade}"
        if entry.bound:
            kind = "the rule" if id is None else f"the reason for case {id}"
            what = f"{kind}: {descriptions.rule_text(other, descriptions.logged(other, entry))}"
        what += f" ({entry.grader})" if entry.grader else ""
        return LeftOut(kind=entry.kind, entry=entry.number, id=id, what=what, cause=CAUSES[flag])

    def in_our_names(self, entry: Entry) -> Entry:
        return renamed(entry, self._renames)

    def _answers(self, entries: list[Entry]) -> list[Theirs]:
        if not entries:
            return []
        log, now = self._other.log, self._here.edition
        places = follow([log.row(entry) or 0 for entry in entries], self._old, now)
        ranges = {ends: self._range(*ends) for ends in {(e.low, e.high) for e in entries}}
        found, rows, drafts = [], [], []
        for entry, (row, flag) in zip(entries, places, strict=True):
            if row is None or (ends := ranges[entry.low, entry.high]) is None:
                self.unmatched.append(self.left_out(entry, flag or "grade"))
                continue
            found.append(entry)
            rows.append(row)
            drafts.append(Entry(low=ends.low, high=ends.high, note=entry.note))
        return [
            Theirs(entry, draft, [r for e in log.reasons_of(entry) for r in self._reason(e, draft)])
            for entry, draft in zip(found, case_entries(now, rows, drafts), strict=True)
        ]

    def _range(self, low: str | None, high: str | None) -> Entry | None:
        ends = self._renames.grade(low or ""), self._renames.grade(high or "")
        now = self._here.edition
        return with_grade(Entry(), now, ends) if now.has_range(*ends) else None

    def _reason(self, entry: Entry, answer: Entry) -> list[Entry]:
        reason, row = self.in_our_names(entry), answer.position or 0
        flag = corner_flag(reason, self._old, self._here.edition, Place(row))
        if flag is None:
            columns = reason.facts["columns"]
            try:
                why = Why(raised_by=columns) if reason.low else Why(capped_by=columns)
                return reason_drafts(self._here, answer, row, why)
            except MonogradeError:
                flag = "column"
        self.unmatched.append(self.left_out(entry, flag))
        return []

    def _rule(self, entry: Entry) -> Theirs | None:
        rule, now = self.in_our_names(entry), self._here.edition
        flag = corner_flag(rule, self._old, now, Place(None))
        if flag is None:
            try:
                own = self._here.learner().draft_rule(rule.when, rule.low, rule.high)
            except MonogradeError:
                flag = "column"
            else:
                grade = now.spec.grades[own.low or own.high]
                draft = Entry(kind="rule", note=rule.note).with_when(dict(own.when))
                draft = draft._replace(low=grade) if own.low else draft._replace(high=grade)
                return Theirs(entry, draft, [])
        self.unmatched.append(self.left_out(entry, flag))
        return None


def _renames(other: Cache, here: Cache) -> Renames:
    """From the other project's names to this one's, by way of a time when they had the same."""

    def by_way_of(theirs: int, ours: int) -> Renames:
        return other.log.renames_since(theirs).undone().then(here.log.renames_since(ours))

    if other.settings.uid == here.settings.uid:  # one began as a copy of the other
        pairs = zip(other.log.editions, here.log.editions, strict=False)
        if shared := [ours.number for theirs, ours in pairs if theirs == ours]:
            return by_way_of(shared[-1], shared[-1])
    if edition := _shared_at(here, other):
        return by_way_of(1, edition)
    if edition := _shared_at(other, here):
        return by_way_of(edition, 1)
    latest_first = product(other.log.editions[::-1], here.log.editions[::-1])
    ways = (by_way_of(theirs.number, ours.number) for theirs, ours in latest_first)
    return max(ways, key=lambda way: _names_in_common(other.log, way, here.log))


def _shared_at(source: Cache, made: Cache) -> int | None:
    """The edition of `source` from which `share` started the other project, if it did."""
    uid, edition = made.log[1].facts.get("shared_from", (None, None))
    return edition if uid == source.settings.uid else None


def _names_in_common(other: History, renames: Renames, here: History) -> int:
    grades = {match_key(renames.grade(name)) for name in other.spec.grades}
    columns = {match_key(renames.column(name)) for name in other.spec.columns}
    return len(grades & set(map(match_key, here.spec.grades))) + len(
        columns & set(map(match_key, here.spec.columns))
    )
