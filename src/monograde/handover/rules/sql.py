"""Rules as one SQL expression.

The answers behind the rules do not clash, so no row's lower bound passes its upper one. A grade is
therefore implied exactly when one of its "at least" rules and one of its "at most" rules apply.
"""

from collections.abc import Mapping, Sequence

from monograde.handover.fields import Field
from monograde.handover.rules.rule import Rule
from monograde.handover.sql import Writer


def as_sql(
    rules: Sequence[Rule],
    grades: Sequence[str],
    fields: Mapping[str, Field],
    notes: Sequence[str],
    dialect: str | None,
) -> str:
    writer = Writer(fields.values(), dialect)
    filled = [name for name, field in fields.items() if not field.declared.blank]
    branches = []
    for grade in grades:
        sides = [
            [
                writer.all_of(rule.conditions, filled)
                for rule in rules
                if (rule.bound, rule.grade) == (bound, grade)
            ]
            for bound, end in (("at least", grades[0]), ("at most", grades[-1]))
            if grade != end
        ]
        if all(sides):
            branches.append(
                f"WHEN {' AND '.join(map(writer.any_of, sides))} THEN {writer.text(grade)}"
            )
    blanks = [f"WHEN {writer.cells[name].blank} THEN NULL" for name in filled]
    return writer.expression(branches and blanks + branches, notes)
