"""The scorecard as one SQL expression.

SQL has no variable to raise and lower, so the grades are tried from the highest down. A case
reaches a grade if the last override that speaks about that grade says so, or else by its points.
"""

from dataclasses import replace
from itertools import groupby
from typing import Any

from monograde.handover.conditions import Condition
from monograde.handover.scorecard.structure import LAST, ColumnPoints, Structure
from monograde.handover.sql import Writer, any_of
from monograde.handover.sql.literals import sql_name


def as_sql(card: Structure, dialect: str | None) -> str:
    return _of_parts(card, dialect) if card.parts else _flat(card, dialect)


def _of_parts(card: Structure, dialect: Any) -> str:
    """A subquery, each of whose steps adds the grades of the parts that can be worked out by then.

    Its OFFSET keeps a database from writing a part's expression out at each use of its name.
    """
    headers = [each.header.casefold() for field in card.fields for each in field.sources]
    Writer(card.fields, (), dialect)  # It refuses columns that the database takes for one.
    mark = "part "
    while any(header.startswith(mark) for header in headers):
        mark = f"_{mark}"
    names = {name: f"{mark}{number}: {name}" for number, name in enumerate(card.parts, 1)}
    heights: dict[str, int] = {}
    steps: dict[int, list[str]] = {}
    for name, section in card.parts.items():
        below = [heights[each.column] for each in section.fields if each.is_part]
        heights[name] = max(below, default=0) + 1
        fields = [replace(f, header=names[f.column]) if f.is_part else f for f in section.fields]
        grade = _flat(replace(section, fields=tuple(fields)), dialect)
        steps.setdefault(heights[name], []).append(f"{grade} AS {sql_name(names[name], dialect)}")
    queries = []
    for height, grades in sorted(steps.items()):
        earlier, source = ("*,", f"\nFROM step_{height - 1}") if height > 1 else ("", "")
        added = ",\n".join(grades)
        queries.append(f"step_{height} AS (SELECT {earlier}\n{added}{source} LIMIT 1 OFFSET 0)")
    chain = ",\n".join(queries)
    return f"(WITH {chain}\nSELECT {sql_name(names[LAST], dialect)} FROM step_{max(steps)})"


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
