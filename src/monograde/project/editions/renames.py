"""New names for grades and columns. The log keeps the names of its time; these lead to today's."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from monograde.project.store.entries import ABOUT_A_CASE, Entry
from monograde.tables.names import column_key, match_key
from monograde.tables.spec import Spec

Key = Callable[[str], str]


@dataclass(frozen=True)
class Renames:
    """Each maps old names to new ones. No two share a new name, so they can be undone."""

    grades: Mapping[str, str] = field(default_factory=dict)
    columns: Mapping[str, str] = field(default_factory=dict)
    twins: tuple[str, ...] = ()  # the columns that only their letter case told apart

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
        return cls(facts.get("grades", {}), facts.get("columns", {}), tuple(facts.get("twins", ())))

    def __bool__(self) -> bool:
        return bool(self.grades or self.columns)

    def grade(self, name: str) -> str:
        return _renamed(self.grades, name)

    def column(self, name: str) -> str:
        return _renamed(self.columns, name, column_key(self.twins))

    def spec(self, spec: Spec) -> Spec:
        grades = {grade: self.grade(grade) for grade in spec.grades}
        return spec.renamed(grades, {name: self.column(name) for name in named_columns(spec)})

    def values(self, text: str) -> str:
        """A JSON object, by column."""
        values = {self.column(name): value for name, value in json.loads(text).items()}
        return json.dumps(values, ensure_ascii=False)

    def entry(self, entry: Entry) -> Entry:
        if not self or entry.kind not in (*ABOUT_A_CASE, "rule"):
            return entry
        low, high = (end and self.grade(end) for end in (entry.low, entry.high))
        entry = entry._replace(low=low, high=high)
        if not self.columns:
            return entry
        if entry.kind == "rule":
            return entry.with_when({self.column(name): v for name, v in entry.when.items()})
        if entry.kind == "reason":
            entry = entry.with_facts(columns=list(map(self.column, entry.facts["columns"])))
        return entry._replace(case_values=self.values(entry.case_values or "{}"))

    def undone(self) -> "Renames":
        grades, columns = (
            {new: old for old, new in n.items()} for n in (self.grades, self.columns)
        )
        return Renames(grades, columns, self.twins)

    def then(self, later: "Renames") -> "Renames":
        """These, followed by `later`."""
        twins = (*self.twins, *later.twins)
        columns = _chained(self.columns, later.columns, column_key(twins))
        return Renames(_chained(self.grades, later.grades), columns, twins)


def named_columns(spec: Spec) -> list[str]:
    """The ordered columns, and the column of ids."""
    return [*spec.columns, *filter(None, [spec.id])]


def standing_updates(editions: Sequence[Entry], last: Entry) -> list[Entry]:
    """Those that were not undone when the edition `last` began, oldest first."""
    updates: list[Entry] = []
    for edition in editions[1 : editions.index(last) + 1]:
        updates = [*updates, edition] if edition.kind == "update" else updates[:-1]
    return updates


def _renamed(names: Mapping[str, str], name: str, key: Key = match_key) -> str:
    return next((new for old, new in names.items() if key(old) == key(name)), name)


def _chained(
    first: Mapping[str, str], second: Mapping[str, str], key: Key = match_key
) -> dict[str, str]:
    touched = set(map(key, first))
    rest = {old: new for old, new in second.items() if key(old) not in touched}
    return rest | {old: _renamed(second, new, key) for old, new in first.items()}
