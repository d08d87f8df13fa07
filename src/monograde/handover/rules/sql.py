"""Rules as one SQL expression.

The answers behind the rules do not clash, so no row's lower bound passes its upper one. A grade is
therefore implied exactly when one of its "at least" rules and one of its "at most" rules apply.
"""

from collections.abc import Mapping, Sequence

from monograde.handover.fields import Field
from monograde.handover.rules.rule import Rule
from monograde.handover.sql import Writer, any_of


def as_sql(
    rules: Sequence[Rule],
    grades: Sequence[str],
    fields: Mapping[str, Field],
    notes: Sequence[str],
    dialect: str | None,
) -> str:
    writer = Writer(fields.values(), [test for rule in rules for test in rule.conditions], dialect)
    filled = [name for name, field in fields.items() if not field.declared.blank]
    blanks = [writer.cells[name].blank for name in filled]
    corners = any(rule.source != "answer" for rule in rules)  # Only they hold for some blank rows.

    def some_applies(bound: str, grade: str) -> str | None:
        own = [rule for rule in rules if (rule.bound, rule.grade) == (bound, grade)]
        tests = [writer.all_of(rule.conditions, filled) for rule in own if rule.source == "answer"]
        if corners and tests and blanks:
            tests = [f"NOT ({' OR '.join(blanks)}) AND {any_of(tests)}"]
        tests += [writer.all_of(rule.conditions) for rule in own if rule.source != "answer"]
        return any_of(tests) if tests else None

    branches = []
    for grade in grades:
        ends = ("at least", grades[0]), ("at most", grades[-1])
        sides = [some_applies(bound, grade) for bound, end in ends if grade != end]
        if all(sides):
            branches.append(f"WHEN {' AND '.join(map(str, sides))} THEN {writer.text(grade)}")
    guards = [] if corners else [f"WHEN {blank} THEN NULL" for blank in blanks]
    return writer.expression(branches and guards + branches, notes)
