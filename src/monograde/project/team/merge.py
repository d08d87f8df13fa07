"""Bringing in what stands in another project.

Each entry that is brought keeps its *origin*: a mark of the project and entry in which it was first
made. An origin that a log has is never brought again, by whatever way it comes, and whatever became
of it here. Otherwise a grader's later word on a case counts.
"""

import hashlib
import json
from functools import cache as remembered
from functools import cached_property

from monograde.learning.evidence.log import grader_key
from monograde.project.log import descriptions
from monograde.project.log.history import stated_rule
from monograde.project.log.places import unusable_rules
from monograde.project.log.project_file import Cache
from monograde.project.store.entries import Entry
from monograde.project.team.plan import Past, Plan, bring, reason_key
from monograde.project.team.results import Imported
from monograde.project.team.translation import Theirs, Translation


def merge(cache: Cache, other: Cache, name: str, by: str | None) -> Imported:
    """Record what the `other` project adds. Its unnamed answers go under `by`, or its `name`."""
    theirs = _Side(other)

    @remembered
    def translated_for(edition: int) -> Translation:
        return Translation(cache, other)

    def plan() -> Plan:
        translation = translated_for(cache.log.editions[-1].number)
        return _Merge(_Side(cache), theirs, translation, name, by).plan()

    return bring(cache, "project", plan)


class _Side:
    """One of the two projects, with its answers and rules by their origins."""

    def __init__(self, cache: Cache) -> None:
        self.cache, self.log, self.past = cache, cache.log, Past(cache.log)
        entries = [entry for entry in self.log.entries if entry.kind in ("answer", "rule")]
        self.origins = {entry.number: self._origin(entry) for entry in entries}
        self.by_origin = {self.origins[entry.number]: entry for entry in entries}

    def _origin(self, entry: Entry) -> str:
        if entry.detail and (origin := entry.facts.get("origin")):
            return origin
        # Copies of a file share its uid, and go on to use the same numbers for other entries.
        made = json.dumps([self.cache.settings.uid, *entry[:10], entry.detail])
        return hashlib.sha256(made.encode()).hexdigest()[:16]

    def twin_of(self, entry: Entry, side: "_Side") -> Entry | None:
        """This project's entry with the same origin as that of another `side`."""
        twin = self.by_origin.get(side.origins[entry.number])
        return None if twin is None else self.log.as_now(twin)

    @cached_property
    def undone_at(self) -> dict[int | None, str]:
        return {entry.target: entry.time for entry in self.log.entries if entry.kind == "undo"}

    def has_replaced(self, earlier: Entry, grader: str | None) -> bool:
        """Whether this grader has revised or overruled an answer."""
        log = self.log
        return log.state(earlier) == "revised" and (
            earlier.grader == grader
            or any(
                entry.grader == grader and log.as_now(log[entry.target]).grader == earlier.grader
                for entry in self.past.answers_on(log.row(earlier))
                if entry.target and entry.number not in log.undone
            )
        )

    def last_word(self, row: int, grader: str | None, grade: str | None) -> str:
        """When this grader's answer was last given or overruled, or this grade of theirs undone."""
        log, times = self.log, [""]
        for entry in self.past.answers_on(row):
            if entry.number in log.undone:
                if (entry.grader, entry.grade) == (grader, grade):
                    times.append(self.undone_at[entry.number])
            elif entry.grader == grader or (
                entry.target and log.as_now(log[entry.target]).grader == grader
            ):
                times.append(_given(entry))
        return max(times)


class _Merge:
    def __init__(
        self, here: _Side, there: _Side, translation: Translation, name: str, by: str | None
    ) -> None:
        self.here, self.there, self._translation = here, there, translation
        self._name, self._by = name, by
        self._plan = Plan(here.log.revision)

    def plan(self) -> Plan:
        plan, here, there, translation = self._plan, self.here, self.there, self._translation
        plan.unmatched = list(translation.unmatched)
        self._rules(translation)
        for answer in translation.answers:
            self._answer(answer)
        for number in sorted(there.log.undone & there.origins.keys()):
            twin = here.twin_of(there.log[number], there)
            if twin is not None and here.log.state(twin) == "standing" and self._stays(twin):
                plan.undone_there.append(descriptions.logged(here.cache, twin))
        return plan

    def _stays(self, entry: Entry) -> bool:
        case = self.here.log.row(entry), entry.grader
        return entry.kind == "rule" or case not in self._planned_cases

    @cached_property
    def _planned_cases(self) -> set[tuple[int | None, str | None]]:
        return {(entry.position, entry.grader) for entry in self._plan.entries}

    @cached_property
    def _for_unnamed(self) -> str | None:
        """Unnamed answers need a name, or they would revise another person's unnamed ones.

        It is the name that they had in an earlier merge, or else one that nobody has.
        """
        here, there = self.here, self.there
        if name := here.log.grader(self._by):
            return name
        theirs: dict[str | None, bool] = {}
        for entry in map(here.log.as_now, here.by_origin.values()):
            twin = there.twin_of(entry, here)
            is_theirs = twin is not None and twin.grader is None and "origin" in entry.facts
            theirs[entry.grader] = theirs.get(entry.grader, True) and is_theirs
        if earlier := [name for name, all_theirs in theirs.items() if name and all_theirs]:
            return earlier[-1]
        taken = set(map(grader_key, [*theirs, *there.log.told.graders]))
        name, number = self._name, 1
        while grader_key(name) in taken:
            name = f"{self._name} {(number := number + 1)}"
        return name

    def _grader(self, entry: Entry) -> str | None:
        return self._for_unnamed if entry.grader is None else self.here.log.grader(entry.grader)

    def _draft(self, item: Theirs) -> Entry:
        entry, origin = item.entry, self.there.origins[item.entry.number]
        if entry.grader is None:
            self._plan.unnamed_as = self._for_unnamed
        draft = item.draft._replace(grader=self._grader(entry))
        return draft.with_facts(origin=origin, given=_given(entry))

    def _answer(self, item: Theirs) -> None:
        here, plan, row = self.here, self._plan, item.draft.position or 0
        if (twin := here.twin_of(item.entry, self.there)) is not None:
            self._known(twin, item)
            return
        target = None
        if row in here.past:
            standing = here.log.answers_on(row)
            same = standing.get(item.entry.grader, Entry())
            if item.entry.is_automatic and same.is_automatic and same.grade == item.draft.grade:
                self._known(same, item)  # both projects started from the same known grades
                return
            grader = self._grader(item.entry)
            own = standing.get(grader)
            replaced = [e for e in standing.values() if self._replaced_there(e, item.entry)]
            target = next((entry for entry in replaced if entry is not own), None)
            if own is not None and own.grade == item.draft.grade and target is None:
                self._known(own, item)
                return
            if own not in replaced and self._is_outdated(item, grader):
                plan.outdated += 1
                return
            plan.revised += any(e.grade != item.draft.grade for e in (own, target) if e)
        draft = self._draft(item)
        peeked = not self._was_blind(item.entry)
        plan.add(draft._replace(peeked=peeked, target=target and target.number), item.reasons)

    def _known(self, twin: Entry, item: Theirs) -> None:
        """The answer is here already, but reasons may have been added or withdrawn there."""
        if self.here.log.state(twin) != "standing":
            self._plan.outdated += 1
            return
        self._plan.repeated += 1
        new = self.here.past.new_reasons(twin, item.reasons)
        for reason in new:
            self._plan.add_reason(item.draft._replace(grader=twin.grader), twin.number, reason)
        for reason in self.here.log.reasons_of(twin):
            replaced = any(other.bound == reason.bound for other in new)
            if not replaced and reason_key(reason) in self._withdrawn(item.entry):
                self._plan.undone_there.append(descriptions.logged(self.here.cache, reason))

    def _withdrawn(self, answer: Entry) -> set[object]:
        """The keys of the reasons that its grader once gave there for its case, but no longer."""
        log, past = self.there.log, self.there.past
        own = (e for e in past.answers_on(log.row(answer)) if e.grader == answer.grader)
        given = [reason for entry in own for reason in past.reasons_for(entry)]

        def keys(reasons: list[Entry]) -> set[object]:
            return {reason_key(self._translation.in_our_names(reason)) for reason in reasons}

        return keys(given) - keys(log.reasons_of(answer))

    def _replaced_there(self, ours: Entry, theirs: Entry) -> bool:
        """Whether `theirs` took the place of ours there. No unnamed answer does so to another."""
        twin = self.there.twin_of(ours, self.here)
        if twin is None or (ours.grader is None and twin.grader is None is theirs.grader):
            return False
        return self.there.has_replaced(twin, theirs.grader)

    def _is_outdated(self, item: Theirs, grader: str | None) -> bool:
        """Within one second the order is unknown: a grade once dropped here then stays dropped."""
        row, given = item.draft.position or 0, _given(item.entry)
        last = self.here.last_word(row, grader, item.draft.grade)
        return last > given or (
            last == given
            and any(
                (entry.grader, entry.grade) == (grader, item.draft.grade)
                for entry in self.here.past.answers_on(row)
            )
        )

    def _was_blind(self, answer: Entry) -> bool:
        """Whether it may count as a spot check: the first on its case, with no bounds in view.

        Only standing answers come. So where a grader has changed one, those that are left would
        flatter the checks, and none of them counts.
        """
        row = self.there.log.row(answer)
        first = self.there.past.answers_on(row)[0].number == answer.number
        return first and not answer.peeked and answer.grader not in self._changed_their_minds

    @cached_property
    def _changed_their_minds(self) -> set[str | None]:
        log = self.there.log
        answers = [log.as_now(e) for e in log.entries if e.kind == "answer" and not e.peeked]
        dropped = [entry for entry in answers if log.state(entry) == "revised"]
        return {
            entry.grader
            for entry in dropped
            if log.answers_on(log.row(entry)).get(entry.grader, Entry()).grade != entry.grade
        }

    def _rules(self, translation: Translation) -> None:
        here, plan, log = self.here, self._plan, self.here.log
        standing = [entry for entry in log.counted if entry.kind == "rule"]
        said = {stated_rule(entry, log.spec)[:3] for entry in standing}
        undone = [log.as_now(log[n]) for n in log.undone if log[n].kind == "rule"]
        new: dict[int, Theirs] = {}
        for item in translation.rules:
            gist = item.draft.low, item.draft.high, item.draft.when
            if stated_rule(item.draft, log.spec)[:3] in said:
                plan.repeated += 1
            elif here.twin_of(item.entry, self.there) is not None or any(
                (e.low, e.high, e.when) == gist and here.undone_at[e.number] >= _given(item.entry)
                for e in undone
            ):
                plan.outdated += 1
            else:
                new[log.revision + 1 + len(new)] = item
        drafts = [item.draft._replace(number=number) for number, item in new.items()]
        refused = unusable_rules([*standing, *drafts], here.cache.edition) if new else {}
        for number, item in new.items():
            if number in refused:
                plan.unmatched.append(translation.left_out(item.entry, refused[number].flag or ""))
            else:
                plan.entries.append(self._draft(item))


def _given(entry: Entry) -> str:
    """When the entry was first made, in whichever project."""
    return entry.facts.get("given", entry.time)
