"""New names for grades and columns. The log keeps the names of its time; these lead to today's."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from monograde.project.store.entries import ABOUT_A_CASE, Entry
from monograde.tables.names import column_key, match_key
from monograde.tables.spec import Spec

Key = Callable[[str], str]


@dataclass(frozen=True)
class Renames:
    """Each maps old names to new ones. No two share a new name, so they can be undone.

    A part counts as a column, and its grades as that column's levels. So `part_grades` holds the
    new names of any column's levels.
    """

    grades: Mapping[str, str] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)
    twins: tuple[str, ...] = ()  # the columns that only their letter case told apart
    part_grades: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by its old name

    @classmethod
    def between(cls, editions: Sequence[Entry], start: Entry) -> "Renames":
        """From the names of the edition `start` to those of the last of `editions`.

        An update that was undone since counts only for what was entered while it stood.
        """
        then, now = standing_updates(editions, start), standing_updates(editions, editions[-1])
        renames = cls()
        for update in reversed([update for update in then if update not in now]):
            renames = renames.then(cls.of(update).undone())
        for update in (update for update in now if update not in then):
            renames = renames.then(cls.of(update))
        return renames

    @classmethod
    def of(cls, update: Entry) -> "Renames":
        facts = update.facts
        grades, columns, parts = (facts.get(k, {}) for k in ("grades", "columns", "part_grades"))
        return cls(grades, columns, tuple(facts.get("twins", ())), parts)

    def kept_in(self, update: Entry) -> Entry:
        """The entry from which `of` reads these."""
        rare = {key: value for key in ("twins", "part_grades") if (value := getattr(self, key))}
        return (
            update.with_facts(grades=self.grades, columns=self.columns, **rare) if self else update
        )

    def __bool__(self) -> bool:
        return bool(self.grades or self.columns or self.part_grades)

    def of_part(self, part: str | None) -> "Renames":
        """Those for one part's own table, given its old name."""
        return replace(self, grades=self.levels(part)) if part else self

    def levels(self, column: str) -> Mapping[str, str]:
        found = (
            own for part, own in self.part_grades.items() if match_key(part) == match_key(column)
        )
        return next(found, {})

    def grade(self, name: str) -> str:
        return _renamed(self.grades, name)

    def column(self, name: str) -> str:
        return _renamed(self.columns, name, column_key(self.twins))

    def spec(self, spec: Spec) -> Spec:
        grades = {grade: self.grade(grade) for grade in spec.grades}
        part_grades = {
            name: {grade: self.of_part(name).grade(grade) for grade in part.grades}
            for name, part in spec.parts.items()
            if name
        }
        spec = replace(
            spec, columns={n: c.with_levels(self.levels(n)) for n, c in spec.columns.items()}
        )
        return spec.renamed(grades, {n: self.column(n) for n in named_columns(spec)}, part_grades)

    def case(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Plain values, by column."""
        return {self.column(n): _renamed(self.levels(n), value) for n, value in values.items()}

    def values(self, text: str) -> str:
        """The same as a JSON object."""
        return json.dumps(self.case(json.loads(text)), ensure_ascii=False)

    def entry(self, entry: Entry) -> Entry:
        if not self or entry.kind not in (*ABOUT_A_CASE, "rule"):
            return entry
        part = entry.part
        low, high = (end and self.of_part(part).grade(end) for end in (entry.low, entry.high))
        entry = entry._replace(low=low, high=high).in_part(part and self.column(part))
        if not self.columns and not self.part_grades:
            return entry
        if entry.kind == "rule":
            return entry.with_when(self.case(entry.when))
        if entry.kind == "reason":
            entry = entry.with_facts(columns=list(map(self.column, entry.facts["columns"])))
        return entry._replace(case_values=self.values(entry.case_values or "{}"))

    def undone(self) -> "Renames":
        parts = {self.column(part): _inverted(own) for part, own in self.part_grades.items()}
        return Renames(_inverted(self.grades), _inverted(self.columns), self.twins, parts)

    def then(self, later: "Renames") -> "Renames":
        """These, followed by `later`."""
        twins = (*self.twins, *later.twins)
        columns = _chained(self.columns, later.columns, column_key(twins))
        parts = {
            part: _chained(self.levels(part), later.levels(self.column(part)))
            for part in [*self.part_grades, *map(self.undone().column, later.part_grades)]
        }
        return Renames(_chained(self.grades, later.grades), columns, twins, parts)


def named_columns(spec: Spec) -> list[str]:
    """The ordered columns, their formulas' inputs, the column of ids, and the parts."""
    return [*(spec.columns | spec.sources), *filter(None, [spec.id, *spec.parts])]


def standing_updates(editions: Sequence[Entry], last: Entry) -> list[Entry]:
    """Those that were not undone when the edition `last` began, oldest first."""
    updates: list[Entry] = []
    for edition in editions[1 : editions.index(last) + 1]:
        updates = [*updates, edition] if edition.kind == "update" else updates[:-1]
    return updates


def _renamed(names: Mapping[str, str], name: str, key: Key = match_key) -> str:
    return next((new for old, new in names.items() if key(old) == key(name)), name)


def _inverted(names: Mapping[str, str]) -> dict[str, str]:
    return {new: old for old, new in names.items()}


def _chained(
    first: Mapping[str, str], second: Mapping[str, str], key: Key = match_key
) -> dict[str, str]:
    touched = set(map(key, first))
    rest = {old: new for old, new in second.items() if key(old) not in touched}
    return rest | {old: _renamed(second, new, key) for old, new in first.items()}
