"""Bringing in what stands in another project.

Each entry that is brought keeps its *origin*: a mark of the project and entry in which it was first
made. An origin that a log has is never brought again, by whatever way it comes, and whatever became
of it here. Otherwise a grader's later word on a case counts.
"""

import hashlib
import json
from functools import cache, cached_property
from pathlib import Path

from monograde.learning.evidence.log import Case, grader_key
from monograde.project.editions.part_ids import part_id
from monograde.project.log.answers import on_case
from monograde.project.log.casebook import Casebook, stated_rule
from monograde.project.log.descriptions import logged
from monograde.project.log.places import unusable_rules
from monograde.project.log.project_file import ProjectFile
from monograde.project.shapes import Imported
from monograde.project.store import create
from monograde.project.store.entries import (
    NO_NAME,
    Entry,
    no_row_id,
    split_no_row_id,
    stamped,
    typed_values,
)
from monograde.project.team.plan import Plan, bring, new_reasons, reason_key
from monograde.project.team.translation import Theirs, Translation


def merge(
    file: ProjectFile, other: ProjectFile, by: str | None, *, shared: bool = False
) -> Imported:
    """Record what the `other` project adds. Its unnamed answers go under `by`, or its name.

    A project that is to be `shared` does not learn the ids that cases had in earlier tables.
    """
    there = _Side(other.book)
    translated_for = cache(lambda book: Translation(book, other.book))

    def plan(book: Casebook) -> Plan:
        return _Merge(_Side(book), there, translated_for(book), other.name, by, shared).plan()

    return bring(file, "project", plan)


def share(file: ProjectFile, out: Path) -> None:
    """Start `out` from the present table and spec, and merge what stands here into it."""
    edition, (uid, strategy, seed) = file.refreshed().edition, file.settings
    first = Entry(kind="start").with_facts(shared_from=[uid, file.history.editions[-1].number])
    with create(out, strategy, seed) as store:
        store.append(stamped([edition.store_in(store, first)], 0))
    merge(ProjectFile(out, edition), file, None, shared=True)


class _Side:
    """One of the two projects, with its answers and rules by their origins."""

    def __init__(self, book: Casebook) -> None:
        self.book, self.history = book, book.history
        entries = [entry for entry in self.history.entries if entry.kind in ("answer", "rule")]
        self.origins = {entry.number: self._origin(entry) for entry in entries}
        self.by_origin = {self.origins[entry.number]: entry for entry in entries}

    def _origin(self, entry: Entry) -> str:
        if entry.detail and (origin := entry.facts.get("origin")):
            return origin
        # Copies of a file share its uid, and go on to use the same numbers for other entries.
        made = json.dumps([self.book.settings.uid, *entry[:10], entry.detail])
        return hashlib.sha256(made.encode()).hexdigest()[:16]

    def twin_of(self, entry: Entry, side: "_Side") -> Entry | None:
        """This project's entry with the same origin as that of another `side`."""
        twin = self.by_origin.get(side.origins[entry.number])
        return None if twin is None else self.history.as_now(twin)

    @cached_property
    def undone_at(self) -> dict[int | None, str]:
        return {entry.target: entry.time for entry in self.history.entries if entry.kind == "undo"}

    def has_replaced(self, earlier: Entry, grader: str | None) -> bool:
        """Whether this grader has revised or overruled an answer."""
        book = self.book.of(earlier)
        rulings = book.rulings.get((book.case(earlier), earlier.grader), [])
        replacers = [entry.grader for entry in (earlier, *rulings)]
        return self.book.state(earlier) == "revised" and grader in replacers

    def last_word(self, book: Casebook, case: Case, grader: str | None, said: object) -> str:
        """When this grader's answer was last given or overruled, or what they `said` undone."""
        times = [ruling.first_made for ruling in book.rulings.get((case, grader), [])]
        for entry in (entry for entry in book.past(case) if entry.grader == grader):
            if entry.number not in self.history.undone:
                times.append(entry.first_made)
            elif entry.said == said:
                times.append(self.undone_at[entry.number])
        return max(times, default="")


class _Merge:
    def __init__(
        self,
        here: _Side,
        there: _Side,
        translation: Translation,
        name: str,
        by: str | None,
        shared: bool,
    ) -> None:
        self.here, self.there, self._translation = here, there, translation
        self._name, self._by, self._shared = name, by, shared
        self._plan = Plan(here.history.revision)
        self._new_ids: dict[str | None, str] = {}  # of cases in no row, by their drafts' ids
        self._planned: set[tuple[Casebook, Case | None, str | None]] = set()  # with their graders

    def plan(self) -> Plan:
        plan, here, there = self._plan, self.here, self.there
        plan.unmatched = list(self._translation.unmatched)
        self._rules()
        signature = there.history.signature  # It keeps its place, so that newer answers stay so.
        for answer in self._translation.answers:
            if signature and signature.number < answer.entry.number:
                self._sign(signature)
                signature = None
            self._answer(*self._located(answer))
        if signature:
            self._sign(signature)
        for number in sorted(there.history.undone & there.origins.keys()):
            twin = here.twin_of(there.history[number], there)
            if twin is None or here.book.state(twin) != "standing":
                continue
            book = here.book.of(twin)
            if twin.kind == "rule" or (book, book.case(twin), twin.grader) not in self._planned:
                plan.undone_there.append(logged(here.book, twin))
        return plan

    def _sign(self, theirs: Entry) -> None:
        from monograde.project.team.signatures import plan_card

        plan_card(self._plan, self.here.book, self.there.book, theirs, self._translation.renames)

    def _located(self, item: Theirs) -> tuple[Theirs, Case | None]:
        """The answer with its case here, or with None if that is a new one in no row.

        Unless it is on a row in both projects, its case is one that either project had from the
        other, or that had the same row here, or that has the same name and values.
        """
        draft = item.draft
        book, theirs = self.here.book.of(draft), self.there.book.of(item.entry)
        if draft.position is not None and not book.log.outside:
            return item, draft.position
        past = theirs.past(theirs.case(item.entry))
        twins = filter(None, (self.here.twin_of(entry, self.there) for entry in past))
        kinds = tuple if draft.position is not None else tuple | int
        entry = next((twin for twin in twins if isinstance(book.case(twin), kinds)), None)
        if entry is None and draft.position is None:
            if absentee := self._translation.absentees.get(item.entry.number):
                entry = absentee.answer
                draft = draft._replace(case_values=absentee.values).with_facts(had=absentee.had)
            likeness = _likeness(draft.case_id, draft.case_values)
            entry = entry or self._in_no_row.get((book, likeness))
        if entry is None:
            return item._replace(draft=draft), draft.position
        case = book.case(entry) or 0
        (draft,) = on_case(book, case, [item.draft._replace(position=None)])
        return item._replace(draft=draft), case

    @cached_property
    def _in_no_row(self) -> dict[object, Entry]:
        places = ((self.here.history.place(e), e) for e in self.here.book.standing("answer"))
        return {
            (self.here.book.of(e), _likeness(at.id, at.values)): e for at, e in places if at.values
        }

    @cached_property
    def _for_unnamed(self) -> str | None:
        """Unnamed answers need a name, or they would revise another person's unnamed ones.

        It is the name that they had in an earlier merge, or else one that nobody has.
        """
        here, there = self.here, self.there
        if name := here.history.grader(self._by):
            return name
        theirs: dict[str | None, bool] = {}
        for entry in map(here.history.as_now, here.by_origin.values()):
            twin = there.twin_of(entry, here)
            is_theirs = twin is not None and twin.grader is None and "origin" in entry.facts
            theirs[entry.grader] = theirs.get(entry.grader, True) and is_theirs
        if earlier := [name for name, all_theirs in theirs.items() if name and all_theirs]:
            return earlier[-1]
        taken = set(
            map(grader_key, [*theirs, *(n for b in there.book.books for n in b.log.graders)])
        )
        name, number = self._name, 1
        while grader_key(name) in taken:
            name = f"{self._name} {(number := number + 1)}"
        return name

    def _grader(self, entry: Entry) -> str | None:
        return self._for_unnamed if entry.grader is None else self.here.history.grader(entry.grader)

    def _draft(self, item: Theirs) -> Entry:
        entry, origin = item.entry, self.there.origins[item.entry.number]
        if entry.grader is None:
            self._plan.unnamed_as = self._for_unnamed
        draft = item.draft._replace(grader=self._grader(entry))
        return draft.with_facts(origin=origin, given=entry.first_made)

    def _answer(self, item: Theirs, case: Case | None) -> None:
        here, book, plan = self.here, self.here.book.of(item.draft), self._plan
        if (twin := here.twin_of(item.entry, self.there)) is not None:
            self._known(twin, item)
            return
        target = None
        if case is not None and book.past(case):
            standing = book.answers_on(case)
            same = standing.get(item.entry.grader, Entry())
            if item.entry.is_automatic and same.is_automatic and same.said == item.draft.said:
                self._known(same, item)  # both projects started from the same known grades
                return
            grader = self._grader(item.entry)
            own = standing.get(grader)
            replaced = [e for e in standing.values() if self._replaced_there(e, item.entry)]
            target = next((entry for entry in replaced if entry is not own), None)
            if own is not None and own.said == item.draft.said and target is None:
                self._known(own, item)
                return
            if own not in replaced and self._is_outdated(item, case, grader):
                plan.outdated += 1
                return
            plan.revised += any(e.said != item.draft.said for e in (own, target) if e)
        draft = self._draft(item)
        if case is None:
            name, _ = split_no_row_id(draft.case_id or "")
            id = no_row_id(part_id(book.part, NO_NAME) if self._shared else name, plan.next_number)
            draft = draft._replace(case_id=self._new_ids.setdefault(draft.case_id, id))
        self._planned.add((book, case, draft.grader))
        peeked = not self._was_blind(item.entry)
        plan.add(draft._replace(peeked=peeked, target=target and target.number), item.reasons)

    def _known(self, twin: Entry, item: Theirs) -> None:
        """The answer is here already, but reasons may have been added or withdrawn there."""
        if self.here.book.state(twin) != "standing":
            self._plan.outdated += 1
            return
        self._plan.repeated += 1
        book = self.here.book.of(twin)
        new = new_reasons(book, twin, item.reasons)
        for reason in new:
            self._plan.add_reason(item.draft._replace(grader=twin.grader), twin.number, reason)
        for reason in book.reasons_of(twin):
            replaced = any(other.bound == reason.bound for other in new)
            if not replaced and reason_key(reason) in self._withdrawn(item.entry):
                self._plan.undone_there.append(logged(self.here.book, reason))

    def _withdrawn(self, answer: Entry) -> set[object]:
        """The keys of the reasons that its grader once gave there for its case, but no longer."""
        book, renames = self.there.book.of(answer), self._translation.renames
        given = [e for e in book.past(book.case(answer), "reason") if e.grader == answer.grader]

        def keys(reasons: list[Entry]) -> set[object]:
            return {reason_key(renames.entry(reason)) for reason in reasons}

        return keys(given) - keys(book.reasons_of(answer))

    def _replaced_there(self, ours: Entry, theirs: Entry) -> bool:
        """Whether `theirs` took the place of ours there. No unnamed answer does so to another."""
        twin = self.there.twin_of(ours, self.here)
        if twin is None or (ours.grader is None and twin.grader is None is theirs.grader):
            return False
        return self.there.has_replaced(twin, theirs.grader)

    def _is_outdated(self, item: Theirs, case: Case, grader: str | None) -> bool:
        """Within one second the order is unknown: a grade once dropped here then stays dropped."""
        book, given, said = self.here.book.of(item.draft), item.entry.first_made, item.draft.said
        last = self.here.last_word(book, case, grader, said)
        once_had = any((e.grader, e.said) == (grader, said) for e in book.past(case))
        return last > given or (last == given and once_had)

    def _was_blind(self, answer: Entry) -> bool:
        """Whether it may count as a spot check: the first on its case, with no bounds in view.

        Only standing answers come. So where a grader has changed one, those that are left would
        flatter the checks, and none of them counts.
        """
        book = self.there.book.of(answer)
        first = book.past(book.case(answer))[0].number == answer.number
        return first and not answer.peeked and answer.grader not in self._changed_their_minds

    @cached_property
    def _changed_their_minds(self) -> set[str | None]:
        history = self.there.history
        blind = [history.as_now(e) for e in history.entries if e.kind == "answer" and not e.peeked]
        return {
            entry.grader
            for entry in blind
            if (book := self.there.book.of(entry)).state(entry) == "revised"
            and book.answers_on(book.case(entry)).get(entry.grader, Entry()).grade != entry.grade
        }

    def _rules(self) -> None:
        here, plan, translation = self.here, self._plan, self._translation
        history, standing = here.history, here.book.standing("rule")

        def meaning(entry: Entry) -> object:
            book = here.book.of(entry)
            return book, *stated_rule(entry, book.spec)[:3]

        said = set(map(meaning, standing))
        undone = [history.as_now(history[n]) for n in history.undone if history[n].kind == "rule"]
        new: dict[int, Theirs] = {}
        for item in translation.rules:
            gist = item.draft.part, item.draft.low, item.draft.high, item.draft.when
            if meaning(item.draft) in said:
                plan.repeated += 1
            elif here.twin_of(item.entry, self.there) is not None or any(
                (e.part, e.low, e.high, e.when) == gist
                and here.undone_at[e.number] >= item.entry.first_made
                for e in undone
            ):
                plan.outdated += 1
            else:
                new[history.revision + 1 + len(new)] = item
        drafts = [item.draft._replace(number=number) for number, item in new.items()]
        refused = unusable_rules([*standing, *drafts], here.book.edition) if new else {}
        for number, item in new.items():
            if number in refused:
                plan.unmatched.append(translation.left_out(item.entry, refused[number].flag or ""))
            else:
                plan.entries.append(self._draft(item))


def _likeness(id: str | None, values: str | None) -> object:
    """What two projects' cases in no row have in common, if they are one."""
    return split_no_row_id(id or "")[0], *typed_values(values or "").items()
