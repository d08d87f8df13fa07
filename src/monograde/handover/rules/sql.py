"""Rules as one SQL expression that means the same in SQLite and in DuckDB.

The answers behind the rules do not clash, so no row's lower bound passes its upper one. A grade is
therefore implied exactly when one of its "at least" rules and one of its "at most" rules apply.
"""

from collections.abc import Sequence

import polars as pl

from monograde.handover.rules.rule import Rule
from monograde.handover.rules.sql_columns import SqlColumn, sql_column, sql_text
from monograde.tables import Spec, find_column, plain_values

LONGEST_CHAIN = 50  # SQLite refuses an expression 1,000 deep, and each OR in a chain is one level
FORMS = "/* Expects plain numbers (1234.5; 15% is 0.15), ISO dates, and durations in seconds. */"


def as_sql(rules: Sequence[Rule], table: pl.DataFrame, spec: Spec) -> str:
    """The expression, over the columns as `table` names them."""
    plain = plain_values(table, spec)
    columns = {
        name: sql_column(table[find_column(table, name)], plain[name], column)
        for name, column in spec.columns.items()
    }
    branches = []
    for grade in spec.grades:
        ends = (("at least", spec.grades[0]), ("at most", spec.grades[-1]))
        sides = [
            [_all_of(rule, columns) for rule in rules if (rule.bound, rule.grade) == (bound, grade)]
            for bound, end in ends
            if grade != end
        ]
        if all(sides):
            branches.append(f"WHEN {' AND '.join(map(_any_of, sides))} THEN {sql_text(grade)}")
    if not branches:
        return "CAST(NULL AS TEXT)"
    guards = [f"WHEN {test} THEN NULL" for column in columns.values() for test in column.unusable]
    measured = any(column.kind in ("up", "down") for column in spec.columns.values())
    return "\n  ".join([f"CASE {FORMS}" if measured else "CASE", *guards, *branches]) + "\nEND"


def _all_of(rule: Rule, columns: dict[str, SqlColumn]) -> str:
    return " AND ".join(columns[test.column].test(test) for test in rule.conditions) or "TRUE"


def _any_of(tests: list[str]) -> str:
    if len(tests) > LONGEST_CHAIN:
        starts = range(0, len(tests), LONGEST_CHAIN)
        return _any_of([_any_of(tests[start : start + LONGEST_CHAIN]) for start in starts])
    return "(\n       " + "\n    OR ".join(tests) + "\n  )"
