"""An edition, the entries that count in it, and their learner.

This is the one place where a project's entries become the learner's `Log`. It leaves out what is
undone, overruled or set aside; revisions are the business of `Log`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

from monograde.learning.evidence.log import (
    Answer,
    Case,
    Log,
    LogEntry,
    Number,
    Reason,
    Skip,
    StatedRule,
    named_case,
    split_case,
)
from monograde.project.editions.part_ids import find_part, part_of_id
from monograde.project.log.history import History
from monograde.project.shapes import Values, for_json
from monograde.project.store import Settings, Store
from monograde.project.store.entries import ABOUT_A_CASE, Entry, Place, typed_values
from monograde.tables.look import Look
from monograde.tables.names import find_name
from monograde.tables.spec import Spec

if TYPE_CHECKING:
    from monograde.learning.hierarchy.hierarchy import Hierarchy
    from monograde.learning.learner import Learner
    from monograde.project.editions.edition import Edition

Made = TypeVar("Made")


class Casebook:
    """All that is needed to ask, to draft an entry or to give a result. It writes nothing.

    The table is read, and the learner made, only when they are needed. Entries have today's names.

    In a hierarchy this is the `whole` casebook, which counts the entries on whole cases. Each of
    its `parts` is a casebook too, with the part's own table and entries.

    Attributes
    ----------
    part : the name of its part, or None for the whole.
    counted : the entries that reach the learner.
    log : the same, index by index, in the learner's terms.
    rulings : by case and grader, the answers by which others overruled that grader.
    """

    def __init__(
        self,
        history: History,
        spec: Spec,
        settings: Settings,
        reading: Callable[[], AbstractContextManager[Store]],
        edition: Edition | None = None,
        *,
        whole: Casebook | None = None,
        part: str | None = None,
    ) -> None:
        self.history, self.spec, self.settings, self.reading = history, spec, settings, reading
        self._edition, self._grade_index = edition, cache(spec.grade_index)
        self._in_no_row: dict[str, Case] = {}  # by id
        self._whole, self.part = whole, part
        self._books: dict[int, Casebook] = {}  # by entry number
        self._specs: dict[int, Spec] = {}  # by id
        self.parts: dict[str, Casebook] = {
            name: Casebook(history, spec.of_part(name), settings, reading, whole=self, part=name)
            for name in spec.parts
        }
        if whole is None:
            self.count_afresh()

    # Which casebook is meant

    @property
    def whole(self) -> Casebook:
        return self._whole or self

    @property
    def books(self) -> list[Casebook]:
        """This one and its parts."""
        return [self, *self.parts.values()]

    def of_part(self, part: str | None) -> Casebook:
        """The casebook of a part that a user names, or with None this one."""
        return self if part is None else self.whole.parts[self.whole.spec.part_name(part)]

    def of_id(self, id: str | int) -> Casebook:
        """The casebook that has the case with this id, if any has."""
        whole, id = self.whole, str(id).strip()
        own = next((book for book in whole.books if id in book._in_no_row), None)
        return own or whole.of_part(part_of_id(whole.spec, id))

    def of(self, entry: Entry) -> Casebook:
        """The casebook of an entry or a draft. That of a part which has left is the whole's."""
        whole, history, number = self.whole, self.history, entry.number
        if not whole.parts:
            return whole
        if not 0 < number <= history.revision:
            return whole.of_part(find_part(whole.spec, entry.part))
        if number not in whole._books:
            part = history[number].part
            part = part and history.renames_since(number).column(part)
            whole._books[number] = whole.of_part(find_part(whole.spec, part))
        return whole._books[number]

    def _shared_out(self, entries: list[Entry]) -> dict[Casebook, list[Entry]]:
        if not self.parts:
            return {self: entries}
        found: dict[Casebook, list[Entry]] = {book: [] for book in self.books}
        for entry in entries:
            found[self.of(entry)].append(entry)
        return found

    # Which entries count

    def count_afresh(self) -> None:
        history = self.history
        live = [history.as_now(e) for e in history.entries if e.number not in history.undone]
        for book, own in self._shared_out(live).items():
            book._start(own)

    def _start(self, live: list[Entry]) -> None:
        history = self.history
        self.counted: list[Entry] = []
        self.log = Log(cuts=self.spec.number)
        self.rulings: dict[tuple[Case | None, str | None], list[Entry]] = {}
        self._indices: dict[int, int] = {}  # in `counted`, by entry number
        self._aside: dict[object, Entry] = {}
        for entry in live:
            if entry.target and entry.kind == "answer" and (case := self.case(entry)) is not None:
                overruled = history.as_now(history[entry.target]).grader
                self.rulings.setdefault((case, overruled), []).append(entry)
        self._count(live)

    def count(self, entries: list[Entry]) -> None:
        """Take in entries that change nothing about the earlier ones, but by revising them."""
        for book, own in self._shared_out(entries).items():
            if own or book is self:
                book._count(own)

    def _count(self, entries: list[Entry]) -> None:
        self._made: dict[Callable[[Casebook], Any], Any] = {}
        for entry in entries:
            if (told := self._for_learner(entry)) is not None:
                self._indices[entry.number] = len(self.counted)
                self.counted.append(entry)
                self.log.append(told)
            elif entry.grade and (place := self.history.place(entry)).is_aside:
                case = place.id or (entry.case_id, entry.case_values)
                self._aside[entry.number if entry.bound else (case, entry.grader)] = entry

    def _for_learner(self, entry: Entry) -> LogEntry | None:
        if entry.kind == "rule":
            return None if self.history.place(entry).flag else stated_rule(entry, self.spec)
        if entry.kind not in ABOUT_A_CASE or (case := self.case(entry)) is None:
            return None
        rulings = self.rulings and self.rulings.get((case, entry.grader))
        if rulings and entry.number < rulings[-1].number:
            return None
        if entry.kind == "answer":
            if self.spec.number and (number := entry.given_number) is not None:
                return Number(case, number, entry.grader, bool(entry.peeked))
            low, high = self._grade_index(entry.low), self._grade_index(entry.high)
            return Answer(case, low, high, entry.grader, bool(entry.peeked))
        if entry.kind != "reason":
            return Skip(case)
        answer = self.log.answer_by(case, entry.grader)
        if answer is None or self.counted[answer].number != entry.target:
            return None
        columns = tuple(find_name(list(self.spec.columns), name) for name in entry.facts["columns"])
        return Reason(case, *grade_range(entry, self.spec), entry.grader, columns)

    def index(self, entry: Entry) -> int | None:
        """The entry's index in `counted` and `log`, if it has one."""
        return self._indices.get(entry.number)

    def state(self, entry: Entry) -> str:
        if entry.number in self.history.undone:
            return "undone"
        if self.history.place(entry).is_aside:
            return "flagged"
        if entry.kind == "sign":
            return "standing" if entry == self.history.signature else "revised"
        index = (book := self.of(entry)).index(entry)
        if entry.kind in ("answer", "reason") and (index is None or not book.log.stands(index)):
            return "revised"
        return "standing"

    def standing(self, *kinds: str) -> list[Entry]:
        """The entries of these kinds that count, and that no later one has replaced: its
        parts' too."""
        own = [e for i, e in enumerate(self.counted) if e.kind in kinds and self.log.stands(i)]
        return self._with_parts(own, lambda part: part.standing(*kinds))

    def set_aside(self) -> list[Entry]:
        """By an update: rules, each grader's last answer to a case, and standing ones' reasons."""
        own = [
            entry
            for entry in self._aside.values()
            if entry.kind != "reason" or self.state(self.history[entry.target or 0]) == "standing"
        ]
        return self._with_parts(own, Casebook.set_aside)

    def _with_parts(self, own: list[Entry], find: Callable[[Casebook], list[Entry]]) -> list[Entry]:
        others = [entry for part in self.parts.values() for entry in find(part)]
        return sorted(own + others) if others else own

    def count_unnamed(self) -> int:
        """The standing answers that a person gave without a name."""
        return sum(e.grader is None and not e.is_automatic for e in self.standing("answer"))

    def answers_on(self, case: Case | None) -> dict[str | None, Entry]:
        """Each grader's standing answer to a case."""
        answers = [] if case is None else self.log.answers_on(case)
        return {self.counted[index].grader: self.counted[index] for index in answers}

    def reasons_of(self, answer: Entry) -> list[Entry]:
        """The latest reasons that an answer was given."""
        return [self.counted[i] for i in self.log.reasons_of(self._indices.get(answer.number, -1))]

    def replaced_by(self, answer: Entry) -> Entry | None:
        """The answer that this one revised or overruled."""
        if answer.kind == "answer" and answer.target is not None:
            return self.history.as_now(self.history[answer.target])
        earlier = self.log.revises.get(self._indices.get(answer.number, -1))
        return None if earlier is None else self.counted[earlier]

    def as_of(self, answer: Entry | None, revision: int) -> Entry | None:
        """The answer that stood in this one's stead at a revision: itself, if it is so old."""
        while answer is not None and answer.number > revision:
            answer = self.replaced_by(answer)
        return answer

    def past(self, case: Case | None, kind: str = "answer") -> list[Entry]:
        """Every answer, or reason, that a case ever had: undone, revised or overruled too."""
        return list(map(self.history.as_now, self.once(_by_case).get((case, kind), ())))

    # Cases

    def case(self, entry: Entry) -> Case | None:
        """An entry's case as the learner knows it now: a row, or values. None if it is set aside,
        or belongs to another casebook."""
        if (self._whole or self.parts) and self.of(entry) is not self:
            return None
        row, flag, id, values = self.history.place(entry)
        if id is None or values is None:
            return None if flag else row
        if id not in self._in_no_row:
            self._in_no_row[id] = named_case(typed_values(values), id)
        return self._in_no_row[id]

    def find(self, id: str | int) -> Case:
        """The case with this id: an answered one that is in no row, or else a row."""
        case = self._in_no_row.get(str(id).strip())
        return case if case and self.answers_on(case) else self.edition.row(id)

    def id_of(self, case: Case) -> str:
        return self.edition.ids[case] if isinstance(case, int) else split_case(case)[1] or ""

    def plain(self, case: Case) -> dict[str, Any]:
        """A case's ordered columns, and their formulas' other inputs, parsed."""
        if isinstance(case, int):
            return self.edition.parsed.row(case, named=True)
        return split_case(case)[0]

    def values(self, case: Case) -> Values:
        """For a result: those, and for a row also its other columns as they came."""
        if isinstance(case, int):
            return for_json(self.edition.shown.row(case, named=True))
        return for_json(self.plain(case))

    # What follows from them

    @property
    def edition(self) -> Edition:
        if self._edition is None:
            self._edition = self._load(self.history.revision)
        return self._edition

    @cached_property
    def look(self) -> Look:
        """The edition's, without reading its table where the file holds the look."""
        if self.whole._edition is None:
            with self.reading() as store:
                detail = store.table_detail(self.history.editions[-1].table_id or 0)
            if detail:
                return Look.from_dict(detail["look"]).with_formulas(self.whole.spec)
        return self.edition.look

    def edition_at(self, revision: int) -> Edition:
        """The table and spec that were in force at a revision, under the names of that time."""
        is_today = self.history.edition_at(revision) == self.history.editions[-1]
        return self.edition if is_today else self._load(revision)

    def _load(self, revision: int) -> Edition:
        from monograde.project.editions.edition import load_edition

        if self.part is not None:
            return self.within(self.whole.edition_at(revision), revision)
        with self.reading() as store:
            return load_edition(store, self.history.edition_at(revision))

    def spec_at(self, revision: int) -> Spec:
        """The whole spec that was in force at a revision. No table is read."""
        spec_id, specs = self.history.edition_at(revision).spec_id or 0, self.whole._specs
        if spec_id not in specs:
            with self.reading() as store:
                specs[spec_id] = store.spec(spec_id)
        return specs[spec_id]

    def places_at(self, edition: int) -> dict[int, Place]:
        """Of the entries older than an edition, which goes by the number of its own."""
        with self.reading() as store:
            return store.places(edition)

    def within(self, whole: Edition, revision: int) -> Edition:
        """This casebook's own edition, given the whole one that was in force at a revision."""
        renames = self.history.renames_since(revision)
        return whole.of_part(self.part and renames.undone().column(self.part))

    @property
    def learner(self) -> Learner:
        """In a hierarchy, that of the whole casebook is a `Hierarchy` of its parts' learners."""
        for book in self.books:
            book._learner.follow(book.log)
        return self._learner

    @property
    def hierarchy(self) -> Hierarchy:
        """The whole casebook's learner, where it has parts."""
        return cast("Hierarchy", self.whole.learner)

    @cached_property
    def _learner(self) -> Learner:
        from monograde.learning.learner import Learner

        edition, (_, strategy, seed) = self.edition, self.settings
        cases, spec = edition.cases, edition.spec
        if not self.whole.parts:
            return Learner(cases, spec=spec, strategy=strategy, random_state=seed)
        from monograde.learning.hierarchy.hierarchy import Hierarchy, PartLearner

        if not self.parts:
            return PartLearner(edition.table, spec, strategy, seed, cases)
        parts = {name: cast(PartLearner, book._learner) for name, book in self.parts.items()}
        return Hierarchy(cases, spec=spec, strategy=strategy, random_state=seed, parts=parts)

    def once(self, make: Callable[[Casebook], Made]) -> Made:
        """What `make` gives for this casebook, made once for each revision."""
        if make not in self._made:
            self._made[make] = make(self)
        return self._made[make]


def _by_case(book: Casebook) -> dict[tuple[Case | None, str], list[Entry]]:
    found = defaultdict(list)
    for entry in book.history.entries:
        found[book.case(entry), entry.kind].append(entry)
    return found


def stated_rule(entry: Entry, spec: Spec) -> StatedRule:
    """A rule's entry in the learner's terms. Raises `SpecError` if the spec lacks its names."""
    when = tuple((find_name(list(spec.columns), name), value) for name, value in entry.when.items())
    return StatedRule(when, *grade_range(entry, spec), entry.grader)


def grade_range(entry: Entry, spec: Spec) -> tuple[int, int]:
    """The grades, 0 to k-1, that an answer, a reason or a rule allows."""
    low = 0 if entry.low is None else spec.grade_index(entry.low)
    return low, len(spec.grades) - 1 if entry.high is None else spec.grade_index(entry.high)
