"""The fewest rules that give the same bounds as the answers.

An answer says that every row at or above its own has at least its grade, and every row at or
below has at most its grade. It needs a rule only if no other answer says as much for its row.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from monograde.handover.conditions import condition_for
from monograde.handover.fields import make_fields
from monograde.handover.rules.rule import Rule
from monograde.handover.rules.sql import as_sql
from monograde.handover.thresholds import shortened
from monograde.handover.words import Phrasing, counted, word
from monograde.learning import Learner
from monograde.order.dominance import count_below, first_below, minimal_rows
from monograde.tables import Look, Spec, plain_values, row_ids, to_polars


@dataclass(frozen=True)
class Rules:
    """A row's bounds are the highest "at least" and the lowest "at most" that apply to it.

    No rule applies to a row with a blank, unless the spec puts that column's blanks at an end.
    """

    rules: tuple[Rule, ...]
    clashing: int  # answers left out because they are in a clash
    on_blank_rows: int  # answers left out because their row compares with no other
    trusted: bool
    spec: Spec = field(repr=False)
    phrasing: Phrasing = field(repr=False)

    def notes(self) -> list[str]:
        """What a reader must know before relying on the rules. They hold no text of the user's."""
        notes = []
        if not self.trusted:
            notes.append(
                "Do not rely on these rules: spot checks or clashes show that this table's "
                "answers often break the order. The estimated grades are the better guide."
            )
        if self.clashing:
            notes.append(f"The rules leave out {counted(self.clashing, 'clashing answer')}.")
        if self.on_blank_rows:
            notes.append(
                f"The rules leave out {counted(self.on_blank_rows, 'answer')} on rows with a "
                "blank, which compare with no other row."
            )
        return notes

    def groups(self) -> dict[str, list[Rule]]:
        """The rules under headings such as "At least medium"."""
        groups: dict[str, list[Rule]] = {}
        for rule in self.rules:
            groups.setdefault(f"{rule.bound.capitalize()} {word(rule.grade)}", []).append(rule)
        return groups

    def text(self) -> str:
        """The rules in the user's own words, the widest of each group first."""
        say = self.phrasing
        blocks = []
        for heading, rules in self.groups().items():
            lines = (
                f"  if {' and '.join(say.conditions(r.conditions))}  ({r.origin})" for r in rules
            )
            blocks.append("\n".join([heading, *lines]))
        return "\n\n".join([*self.notes(), *(blocks or ["There are no rules yet."])])

    def to_dict(self) -> dict[str, Any]:
        """The rules as plain data."""
        return {
            "grades": list(self.spec.grades),
            "columns": {name: column.to_entry() for name, column in self.spec.columns.items()},
            "trusted": self.trusted,
            "left_out": {"clashing": self.clashing, "on_blank_rows": self.on_blank_rows},
            "notes": self.notes(),
            "rules": [rule.to_dict() for rule in self.rules],
        }

    def json(self) -> str:
        """`to_dict`, as JSON text."""
        return json.dumps(self.to_dict(), indent=2, ensure_ascii=False)

    def sql(self, dialect: str | None = None) -> str:
        """One expression: the implied grade, or NULL where none is.

        `dialect` is "sqlite", "duckdb" or "postgres". With none, SQLite and DuckDB both run it.
        """
        return as_sql(self.rules, self.spec.grades, self.phrasing.fields, self.notes(), dialect)


def make_rules(learner: Learner, table: Any, spec: Spec, look: Look | None = None) -> Rules:
    """The rules of a learner over `table`. Without any one of them, some row's bounds widen."""
    table = to_polars(table)
    answers = np.array([answer[:3] for answer in learner.answers], np.int64).reshape(-1, 3)
    clashing = learner.in_clash
    blank = learner.cases.blank[answers[:, 0]] & ~clashing
    rows, low, high = answers[~clashing & ~blank].T
    plain, ids = plain_values(table, spec), row_ids(table, spec)

    look = look or Look.of(table, spec)
    values_of = cache(lambda name: plain[name].drop_nulls().sort().to_numpy())

    def rule_from(row: int, grade: int, reach: int, above: bool) -> Rule:
        conditions = []
        for (name, column), value in zip(spec.columns.items(), plain.row(row), strict=True):
            if isinstance(value, float):
                value = shortened(value, values_of(name), above == (column.kind == "up"))
            test = condition_for(name, column, value, above)
            if test and (column.blank or not column.chains or test.levels != column.levels):
                conditions.append(test)
        return Rule(
            "at least" if above else "at most",
            spec.grades[grade],
            tuple(conditions),
            ids[row],
            reach,
        )

    rules = []
    # Negated, "at most" is "at least" in the reversed order.
    for sign, floors, lowest in ((1, low, 0), (-1, -high, 1 - len(spec.grades))):
        ranks = sign * learner.cases.ranks
        for floor, needed in _needed(ranks, rows, floors, lowest):
            reach = count_below(-ranks, -ranks[needed])
            rules += [
                rule_from(int(needed[place]), sign * floor, int(reach[place]), above=sign > 0)
                for place in np.lexsort((needed, -reach))
            ]

    return Rules(
        tuple(rules),
        clashing=int(clashing.sum()),
        on_blank_rows=int(blank.sum()),
        trusted=learner.trusted,
        spec=spec,
        phrasing=Phrasing(
            make_fields(table, plain, learner.cases.coding.reader, look), look.decimal
        ),
    )


def _needed(
    ranks: np.ndarray, rows: np.ndarray, floors: np.ndarray, lowest: int
) -> Iterator[tuple[int, np.ndarray]]:
    """For each floor, highest first: its rows that lie above no other row with as high a floor."""
    for floor in np.unique(floors[floors > lowest])[::-1].tolist():
        own = rows[floors == floor]
        own = own[first_below(ranks[rows[floors > floor]], ranks[own]) < 0]
        if len(own):
            yield floor, own[minimal_rows(ranks[own])]
