"""The scorecard as one SQL expression.

SQL has no variable to raise and lower, so the grades are tried from the highest down. A case
reaches a grade if the last override that speaks about that grade says so, or else by its points.
"""

from dataclasses import replace
from itertools import groupby

from monograde.handover.conditions import Condition
from monograde.handover.scorecard.structure import ColumnPoints, Structure
from monograde.handover.sql import Writer, any_of, through_parts


def as_sql(card: Structure, dialect: str | None) -> str:
    if not card.parts:
        return _flat(card, dialect)
    return through_parts(
        {name: section.fields for name, section in card.parts.items()},
        lambda name, fields: _flat(replace(card.parts[name], fields=fields), dialect),
        dialect,
    )


def _flat(card: Structure, dialect: str | None) -> str:
    writer = Writer(card.fields, card.tests, dialect)
    total = "\n    + ".join(_points(each, writer) for each in card.points)
    branches: list[str] = []
    above = "FALSE"
    for grade in reversed(range(1, len(card.grades))):
        reached = _reached(card, grade, total, writer)
        if reached == "TRUE":
            return writer.expression([*branches, f"ELSE {writer.text(card.grades[grade])}"])
        if reached != above:
            branches.append(f"WHEN {reached} THEN {writer.text(card.grades[grade])}")
        above = reached
    return writer.expression([*branches, f"ELSE {writer.text(card.grades[0])}"])


def _reached(card: Structure, grade: int, total: str, writer: Writer) -> str:
    """Whether a case gets this grade or a higher one."""
    cutoff = card.cutoffs[grade - 1]
    reached = {None: "FALSE", 0: "TRUE"}.get(cutoff, f"(\n      {total}\n  ) >= {cutoff}")
    speaking = (
        rule
        for rule in card.overrides
        if (card.grades.index(rule.grade) >= grade) == (rule.bound == "at least")
    )
    for bound, rules in groupby(speaking, key=lambda rule: rule.bound):
        some = any_of([writer.all_of(rule.conditions) for rule in rules])
        if bound == "at least" and reached != "TRUE":
            reached = some if reached == "FALSE" else f"({reached} OR {some})"
        elif bound == "at most" and reached != "FALSE":
            reached = f"NOT {some}" if reached == "TRUE" else f"{reached} AND NOT {some}"
    return reached


def _points(each: ColumnPoints, writer: Writer) -> str:
    cell = writer.cells[each.column]
    if each.levels:
        groups: dict[int, tuple[str, ...]] = {}
        for level, points in zip(each.levels, each.points, strict=True):
            groups[points] = (*groups.get(points, ()), level)
        tests = [(cell.passes(Condition(each.column, "in", v)), p) for p, v in groups.items()]
        otherwise = each.blank
    else:
        limits = [cell.passes(Condition(each.column, ">=", limit)) for limit in each.breaks]
        tests = [(cell.blank, each.blank), *zip(limits[::-1], each.points[:0:-1], strict=True)]
        otherwise = each.points[0]
    whens = "\n           ".join(f"WHEN {test} THEN {points}" for test, points in tests)
    return f"CASE {whens} ELSE {otherwise} END"
