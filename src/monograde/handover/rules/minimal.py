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
import polars as pl

from monograde.figures import counted
from monograde.handover.cases import case_ids, case_values
from monograde.handover.conditions import Condition, Side, conditions_for
from monograde.handover.fields import make_fields
from monograde.handover.rules.rule import SOURCES, Rule
from monograde.handover.rules.sql import as_sql
from monograde.handover.thresholds import shortened
from monograde.handover.words import Phrasing, word
from monograde.learning import Learner
from monograde.learning.evidence.log import Reason, StatedRule
from monograde.models.points import RULE
from monograde.order.dominance import count_below, first_below, minimal_rows
from monograde.tables import (
    Coding,
    Column,
    Look,
    Spec,
    cells_of,
    match_key,
    plain_values,
    row_ids,
    to_polars,
)

UNRELIABLE = (
    "spot checks or clashes show that this table's answers often break the order. The estimated "
    "grades are the better guide."
)


@dataclass(frozen=True)
class Rules:
    """A row's bounds are the highest "at least" and the lowest "at most" that apply to it.

    A rule from an answer applies to no row with a blank, unless the spec puts that column's blanks
    at an end. Stated rules and reasons mind only the columns that they name.
    """

    rules: tuple[Rule, ...]
    clashing: int  # answers and reasons left out because they are in a clash
    on_blank_rows: int  # answers left out because their row compares with no other
    trusted: bool
    spec: Spec = field(repr=False)
    phrasing: Phrasing = field(repr=False)

    def notes(self) -> list[str]:
        """What a reader must know before relying on the rules. They hold no text of the user's."""
        notes = []
        if not self.trusted:
            notes.append(f"Do not rely on these rules, but for stated ones: {UNRELIABLE}")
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

        Once implication has proved unreliable, only stated rules imply a grade. `dialect` is
        "sqlite", "duckdb" or "postgres". With none, SQLite and DuckDB both run it.
        """
        relied_on = [rule for rule in self.rules if self.trusted or rule.source == "stated"]
        notes = self.notes() if self.trusted else [f"Only stated rules are used here: {UNRELIABLE}"]
        return as_sql(relied_on, self.spec.grades, self.phrasing.fields, notes, dialect)


def make_rules(
    learner: Learner, table: Any, spec: Spec, look: Look | None = None, ids: pl.Series | None = None
) -> Rules:
    """The rules of a learner over `table`: every stated one, and those others without which some
    row's bounds would widen. `ids` are the rows', if the spec does not give them."""
    table = to_polars(table)
    look = look or Look.of(table, spec)
    plain, log = plain_values(table, spec), learner.log
    points = learner.points
    usable = points[points.is_sound & (~points.cases.blank | (points.kind == RULE))]
    usable = usable[np.argsort(-usable.kind, kind="stable")]  # Of equals, a stated rule stays.
    ids = case_ids(learner, row_ids(table, spec) if ids is None else ids, usable.case)
    values_of = cache(lambda name: cells_of(plain, name).drop_nulls().sort().to_numpy())

    def rule_from(point: int, grade: int, reach: int, above: bool) -> Rule:
        entry, kind = log[usable.entry[point]], usable.kind[point]
        if isinstance(entry, StatedRule):
            case, conditions = None, stated_conditions(entry, learner.cases.coding)
        else:
            case, conditions = ids[point], ()
            values = case_values(learner, plain, usable.case[point : point + 1])
            for name, value in values.row(0, named=True).items():
                column = spec.columns[name]
                if isinstance(value, float):
                    value = shortened(value, values_of(name), above == column.rises_at(value))
                tests = conditions_for(name, column, value, above)
                if isinstance(entry, Reason):
                    conditions += tests if name in entry.columns else ()
                elif column.blank or not _any_value(tests[0], column):
                    conditions += tests
        bound: Side = "at least" if above else "at most"
        return Rule(bound, spec.grades[grade], conditions, case, reach, SOURCES[kind])

    rules = []
    own, rows = usable.ranked_with(learner.cases)
    # Negated, "at most" is "at least" in the reversed order.
    for sign, floors, lowest in ((1, usable.low, 0), (-1, -usable.high, 1 - len(spec.grades))):
        for floor, needed in _needed(sign * own, floors, lowest, usable.kind == RULE):
            reach = count_below(-sign * rows, -sign * own[needed])
            rules += [
                rule_from(int(needed[place]), sign * floor, int(reach[place]), above=sign > 0)
                for place in np.lexsort((usable.row[needed], -reach))
            ]

    return Rules(
        tuple(rules),
        clashing=int((~points.is_sound).sum()),
        on_blank_rows=int(points.is_sound.sum() - len(usable)),
        trusted=learner.trusted,
        spec=spec,
        phrasing=Phrasing(
            make_fields(table, plain, learner.cases.coding.reader, look), look.decimal
        ),
    )


def stated_conditions(rule: StatedRule, coding: Coding) -> tuple[Condition, ...]:
    """The tests of a stated rule, with each unordered value as the table spells it."""
    tests: tuple[Condition, ...] = ()
    for name, value in rule.when:
        column = coding.reader.columns[name]
        if column.kind == "same" and value is not None:
            levels = coding.scales[name].features[0].words.values()
            value = next((level for level in levels if match_key(level) == match_key(value)), value)
        tests += conditions_for(name, column, value, above=rule.low > 0)
    return tests


def _any_value(test: Condition, column: Column) -> bool:
    return test.op == "known" or (bool(column.chains) and test.levels == column.levels)


def _needed(
    ranks: np.ndarray, floors: np.ndarray, lowest: int, kept: np.ndarray
) -> Iterator[tuple[int, np.ndarray]]:
    """For each floor, highest first: its points that lie above no other with as high a floor, and
    those to be `kept` in any case."""
    for floor in np.unique(floors[floors > lowest])[::-1].tolist():
        own = np.flatnonzero(floors == floor)
        free = own[first_below(ranks[floors > floor], ranks[own]) < 0]
        needed = np.union1d(free[minimal_rows(ranks[free])] if len(free) else free, own[kept[own]])
        if len(needed):
            yield floor, needed
