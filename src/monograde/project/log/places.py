"""What becomes of each entry in another edition: it has a row there, or it is flagged."""

import json
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from monograde.errors import ContradictionError, MonogradeError
from monograde.learning.evidence.log import StatedRule
from monograde.project.editions.edition import Edition
from monograde.project.editions.matches import follow
from monograde.project.editions.renames import Renames
from monograde.project.log.history import History, renamed, stated_rule
from monograde.project.store.entries import ABOUT_A_CASE, Entry, Place
from monograde.tables import Column, column_key, match_key


def places_in(
    log: History, begins: Entry, new: Edition, edition_at: Callable[[int], Edition]
) -> dict[int, Place]:
    """Where each entry is in `new`, the edition that the next entry of the log `begins`.

    Each is followed from the edition in which it was made, so a case that left and comes back has
    its answers again. Skips are followed though undone, since that can be undone in turn.
    """
    renames = {e.number: Renames.between([*log.editions, begins], e) for e in log.editions}
    by_edition = defaultdict(list)
    for entry in log.entries:
        live = entry.number not in log.undone or entry.kind in ("skip", "failure")
        if entry.kind in (*ABOUT_A_CASE, "rule") and live:
            edition = log.edition_at(entry.number).number
            by_edition[edition].append(renamed(entry, renames[edition]))

    places: dict[int, Place] = {}
    for edition, entries in by_edition.items():
        old = edition_at(edition).renamed(renames[edition])
        cases = [entry for entry in entries if entry.kind != "rule"]
        found = follow([entry.position or 0 for entry in cases], old, new) if cases else []
        places |= {entry.number: place for entry, place in zip(cases, found, strict=True)}
        for entry in entries:
            place = places.setdefault(entry.number, Place(None))
            if entry.bound and not place.flag and (flag := corner_flag(entry, old, new, place)):
                places[entry.number] = Place(None, flag)
    entries = sorted(entry for entries in by_edition.values() for entry in entries)
    places |= _lost_grades(log, entries, places, new)
    rules = [entry for entry in entries if entry.kind == "rule" and not places[entry.number].flag]
    return places | unusable_rules(rules, new)


def _lost_grades(
    log: History, entries: list[Entry], places: dict[int, Place], new: Edition
) -> dict[int, Place]:
    """Flag the answers whose grade the new spec lacks, and those that they had replaced."""
    lost: set[tuple[int | None, str | None]] = set()
    flagged = {}
    for entry in reversed(entries):
        if entry.kind != "answer" or (row := places[entry.number].row) is None:
            continue
        if not new.has_range(entry.low, entry.high) or (lost and (row, _by(log, entry)) in lost):
            flagged[entry.number] = Place(None, "grade")
            lost |= {(row, _by(log, entry)), (row, _by(log, log[entry.target or entry.number]))}
    return flagged


def _by(log: History, entry: Entry) -> str | None:
    return log.as_now(log[entry.number]).grader


def corner_flag(entry: Entry, old: Edition, new: Edition, place: Place) -> str | None:
    """Why a reason or a stated rule would no longer mean what it did."""
    first, last = new.spec.grades[0], new.spec.grades[-1]
    says_nothing = match_key(entry.grade) == match_key(last if entry.low is None else first)
    if says_nothing or not new.has_range(entry.grade, entry.grade):
        return "grade"
    if entry.kind == "rule":
        values = entry.when
    else:
        values = json.loads(entry.case_values or "{}")
        values = {name: values[name] for name in entry.facts["columns"]}
    key = column_key(old.spec.columns, new.spec.columns)
    before, after = ({key(name): name for name in e.spec.columns} for e in (old, new))
    for name, value in values.items():
        if (now := after.get(key(name))) is None:
            return "column"
        then = before[key(name)]
        if not _same_side(old.spec.columns[then], new.spec.columns[now], value, bool(entry.low)):
            return "column"
        if old.measure(then) != new.measure(now):
            return "column"
        if place.row is not None and new.plain[place.row, now] is None and value is not None:
            return "column"
    return None


def _same_side(old: Column, new: Column, value: Any, raising: bool) -> bool:
    """Whether "this value or beyond" takes in the same values, of those that both columns have."""
    if value is None and old.blank != new.blank:
        return False
    if not (old.chains and new.chains):
        return old.kind == new.kind
    before, after = ({match_key(n): h for n, h in c.heights.items()} for c in (old, new))
    if value is None or (own := match_key(value)) not in after:
        return value is None

    def beyond(heights: dict[str, tuple[int, ...]]) -> set[str]:
        return {
            level
            for level in before.keys() & after.keys()
            if all(
                other >= height if raising else other <= height
                for other, height in zip(heights[level], heights[own], strict=True)
            )
        }

    return beyond(before) == beyond(after)


def unusable_rules(entries: list[Entry], new: Edition) -> dict[int, Place]:
    """Flag the rules whose unordered value has left, or that now contradict an earlier one."""
    if not entries:
        return {}
    from monograde.learning.learner import Learner

    learner = Learner(new.cases, spec=new.spec)

    def fault(rules: list[StatedRule]) -> str | None:
        try:
            learner.check_rules(rules)
        except MonogradeError as error:
            return "contradiction" if isinstance(error, ContradictionError) else "column"
        return None

    rules = [stated_rule(entry, new.spec) for entry in entries]
    if not fault(rules):
        return {}
    kept: list[StatedRule] = []
    flagged = {}
    for entry, rule in zip(entries, rules, strict=True):
        if flag := fault([*kept, rule]):
            flagged[entry.number] = Place(None, flag)
        else:
            kept.append(rule)
    return flagged
