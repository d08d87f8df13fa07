"""What becomes of each entry in another edition.

It is on a row there. Or its case is in no row, and it counts by the values that its grader saw. Or
it would no longer mean what it did, and is set aside.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cache, partial
from typing import Any

from monograde.errors import ContradictionError, MonogradeError
from monograde.learning.evidence.log import StatedRule
from monograde.project.editions.edition import Edition
from monograde.project.editions.part_ids import find_part, part_id
from monograde.project.editions.renames import Renames
from monograde.project.log.casebook import grade_range, stated_rule
from monograde.project.log.history import History, regraded
from monograde.project.log.project_file import uncollected
from monograde.project.log.trails import Editions, Places, Trails, follow_cases
from monograde.project.store.entries import ABOUT_A_CASE, Entry, Place, no_row_id, typed_values
from monograde.tables import Column, Spec, cells_of, column_key, match_key


def places_in(
    history: History,
    begins: Entry,
    new: Edition,
    editions: Editions,
    places_at: Places,
    before: Mapping[int, Place] | None = None,
) -> dict[int, Place]:
    """Where each entry is in `new`, the edition that the next entry of the log `begins`.

    Skips are followed though undone, since that can be undone in turn. `before` has the places
    that `new` goes on from, by default today's. What an earlier release set aside there has no
    id, not even an empty one. Such an answer counts again only with its row, and such a rule only
    with its unordered values.
    """
    before = history.places if before is None else before
    renames = {e.number: Renames.between([*history.editions, begins], e) for e in history.editions}
    entries = [
        entry
        for entry in history.entries
        if entry.kind in (*ABOUT_A_CASE, "rule")
        and (entry.number not in history.undone or entry.kind in ("skip", "failure"))
    ]
    aside = {number for number, place in before.items() if place.flag and place.id is None}
    trails = Trails(history, places_at, begins.target)
    assumed = begins.facts.get("assumed", {})
    places = follow_entries(trails, entries, new, editions, renames, aside=aside, assumed=assumed)
    rules = (e.number for e in entries if e.kind == "rule" and e.number not in aside)
    return places | {n: places[n]._replace(id="") for n in rules if places[n].flag}


@uncollected()
def follow_entries(
    trails: Trails,
    entries: list[Entry],
    new: Edition,
    editions: Editions,
    renames: Mapping[int, Renames],
    *,
    aside: Collection[int] = (),
    assumed: Mapping[str, str] | None = None,
) -> dict[int, Place]:
    """The places of some stored entries. `renames` lead from each edition's names to the new.

    `assumed` has, for columns that are new, the level that the earlier rows are taken to have had.

    A part's entries are followed from its old table to its new one, unless it has left or takes
    other inputs.
    """
    history = trails.history

    @cache
    def old(part: str | None, number: int) -> Edition:
        if part is not None:
            return old(None, number).of_part(part)
        return editions(number).renamed(renames[number]).assuming(assumed or {}, new)

    @cache
    def fate(part: str | None, number: int, is_rule: bool) -> tuple[str | None, str | None]:
        """Today's name of the part of an entry in some edition; or else a flag."""
        if part is None or (is_rule and not part):
            return find_part(new.spec, part), None
        name = find_part(new.spec, renames[number].column(part))
        if name is None or match_key(renames[number].undone().column(name)) != match_key(part):
            return None, "part"
        is_same = is_rule or old(name, number).has_inputs_of(new.parts[name])
        return name, None if is_same else "inputs"

    places, by_part = {}, defaultdict(list)
    for entry in entries:
        part, flag = fate(entry.part, history.edition_at(entry.number).number, entry.kind == "rule")
        if flag or (entry.kind == "reason" and part is None and new.spec.parts):
            places[entry.number] = Place(None, flag or "whole", "")
        else:
            by_part[part].append(entry)
    for part, own in by_part.items():
        ends = partial(old, part), new.of_part(part)
        places |= _follow_in_part(trails, own, *ends, renames, aside)
    return places


def _follow_in_part(
    trails: Trails,
    entries: list[Entry],
    old: Editions,
    new: Edition,
    renames: Mapping[int, Renames],
    aside: Collection[int],
) -> dict[int, Place]:
    """Or among the whole cases. The `old` editions have the new names already."""
    history = trails.history
    found = follow_cases(trails, (e for e in entries if e.kind != "rule"), new, old, renames)
    places: dict[int, Place] = {}
    ids: dict[object, str] = {}  # of the cases that lose their row, or never had one
    named, moved = [], set()
    for entry in entries:
        edition = history.edition_at(entry.number).number
        named.append(entry := regraded(renames[edition].entry(entry), new.spec))
        place, name = found.get(entry.number) or (Place(None), "")
        if entry.kind != "rule" and place.row is None:
            now = history.place(history[entry.target or 0] if entry.bound else entry)
            case = now.id if now.row is None else now.row, place.values
            if entry.kind == "answer" and entry.number not in aside:
                name = name if new.part is None else part_id(new.part, name.rpartition(":")[2])
                ids.setdefault(case, no_row_id(name, entry.number))
            if case in ids:  # a reason or a skip goes on only with an answer
                place = Place(
                    None, place.flag if place.values else "value", ids[case], place.values
                )
            else:
                place = Place(None, place.flag or "value")
        if entry.bound and not place.is_aside:
            flag = _corner_flag(entry, old(edition), new, place, entry.number in aside)
            place = Place(None, flag) if flag else place
        places[entry.number] = place
        plain = entry.grade and entry.given_number is None and not place.is_aside
        if plain and new.spec.number and cuts_moved(entry, old(edition).spec, new.spec):
            moved.add(entry.number)
            if entry.bound:
                places[entry.number] = Place(None, "cuts")
    places |= _lost_grades(history, named, places, new, moved)
    rules = [entry for entry in named if entry.kind == "rule" and not places[entry.number].flag]
    return places | unusable_rules(rules, new)


def _lost_grades(
    history: History, entries: list[Entry], places: dict[int, Place], new: Edition, moved: set[int]
) -> dict[int, Place]:
    """Flag the answers whose grade the new spec lacks or has `moved`, and those they replaced."""

    def by(number: int) -> str | None:
        return history.as_now(history[number]).grader

    lost: dict[tuple[object, str | None], str] = {}  # an id, by case and grader
    flagged = {}
    for entry in reversed(entries):
        if entry.kind != "answer" or (place := places[entry.number]).is_aside:
            continue
        case = place.id or place.row
        id = lost.get((case, by(entry.number))) if lost else None
        if id or entry.number in moved or not new.has_range(entry.low, entry.high):
            id = id or place.id or no_row_id(new.ids[place.row or 0], entry.number)
            flagged[entry.number] = Place(place.row, "cuts" if moved else "grade", id)
            lost |= {(case, by(number)): id for number in (entry.number, entry.target) if number}
    return flagged


def cuts_moved(entry: Entry, old: Spec, new: Spec) -> bool:
    """Whether a grade that was given under the old cuts may be untrue under the new.

    A reason goes with its answer's grade, so it holds only while its cut stays where it was.
    """
    if old.number is None or new.number is None or old.number == new.number:
        return False
    try:
        then, now = (cuts.span(*grade_range(entry, s)) for s in (old, new) if (cuts := s.number))
    except MonogradeError:  # a spec lacks the grade, which has a flag of its own
        return False
    holds = then == now if entry.kind == "reason" else now[0] <= then[0] and then[1] <= now[1]
    return not holds or old.number.order != new.number.order


def _corner_flag(
    entry: Entry, old: Edition, new: Edition, place: Place, was_aside: bool
) -> str | None:
    """Why a reason or a stated rule would no longer mean what it did."""
    first, last = new.spec.grades[0], new.spec.grades[-1]
    says_nothing = match_key(entry.grade) == match_key(last if entry.low is None else first)
    if says_nothing or not new.has_range(entry.grade, entry.grade):
        return "grade"
    key = column_key(old.spec.columns, new.spec.columns)
    before, after = ({key(name): name for name in e.spec.columns} for e in (old, new))
    case = typed_values(place.values or "{}")
    case = case if place.row is None else new.plain.row(place.row, named=True)
    for name, value in entry.values.items():
        if (now := after.get(key(name))) is None:
            return "whole" if old.part is None and new.part is not None else "column"
        then, column = before[key(name)], new.spec.columns[now]
        if (
            not _same_side(old.spec.columns[then], column, value, bool(entry.low))
            or old.has_other_formula(then, new, now)
            or old.measure(then) != new.measure(now)
            or (value is not None and case.get(now, value) is None)
            or (was_aside and not case and column.kind == "same" and _lacks(new, now, value))
        ):
            return "column"
    return None


def _lacks(edition: Edition, column: str, value: Any) -> bool:
    return match_key(value) not in map(match_key, cells_of(edition.plain, column).unique())


def _same_side(old: Column, new: Column, value: Any, raising: bool) -> bool:
    """Whether "this value or beyond" takes in the same values, of those that both columns have."""
    if value is None and old.blank != new.blank:
        return False
    if value is None and not new.blank:
        return True
    if not (old.chains and new.chains):
        return (old.kind, old.middle) == (new.kind, new.middle)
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
    """Flag the rules with a value that cannot be read, or that contradict an earlier one."""
    by_part = defaultdict(list)
    for entry in entries:
        by_part[new.of_part(entry.part)].append(entry)
    return {
        n: place for own, rules in by_part.items() for n, place in _unusable(rules, own).items()
    }


def _unusable(entries: list[Entry], new: Edition) -> dict[int, Place]:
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
