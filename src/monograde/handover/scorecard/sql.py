"""The scorecard as SQL: one expression for the grade, or one more for each figure behind it.

SQL has no variable to raise and lower, so the grades are tried from the highest down. A case
reaches a grade if the last override that speaks about that grade says so, or else by its points.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from monograde.handover.conditions import Condition
from monograde.handover.fields import Field
from monograde.handover.scorecard.reasons import NAMES, Codes
from monograde.handover.scorecard.structure import LAST, ColumnPoints, Structure
from monograde.handover.sql import Writer, any_of, through_parts
from monograde.handover.sql.literals import sql_name

Write = Callable[[Structure, Writer], str]  # one expression about a section


def as_sql(card: Structure, dialect: str | None) -> str:
    return _expression(card, dialect, _grade)


def as_sql_columns(card: Structure, dialect: Any) -> str:
    """What follows `SELECT *,` to give the grade, the total, the points and the reason codes."""
    columns: dict[str, Write] = {"grade": _grade, "total": partial(_sum, None)}
    columns |= {f"points_{p.column}": partial(_sum, p) for p in card.sections[LAST].points}
    columns |= {name: partial(_reason, place) for place, name in enumerate(NAMES)}
    return ",\n".join(
        f"{_expression(card, dialect, write)} AS {sql_name(name, dialect)}"
        for name, write in columns.items()
    )


def _expression(card: Structure, dialect: str | None, write: Write) -> str:
    def of_section(name: str, fields: tuple[Field, ...]) -> str:
        own = replace(card.sections[name], columns=fields)
        return (write if name == LAST else _grade)(own, Writer(own.fields, own.tests, dialect))

    if not card.parts:
        return of_section(LAST, card.fields)
    return through_parts({n: own.fields for n, own in card.parts.items()}, of_section, dialect)


def _total(card: Structure, writer: Writer) -> str:
    return "\n    + ".join(_points(each, writer) for each in card.points) or "0"


def _sum(only: ColumnPoints | None, card: Structure, writer: Writer) -> str:
    return writer.expression([f"ELSE {_points(only, writer) if only else _total(card, writer)}"])


def _reason(place: int, card: Structure, writer: Writer) -> str:
    sources = [_ruled(place, card, writer)]
    if place < len(card.points):
        sources.append(_lost(place, card, writer))
    if place == 0 and any(unmet := Codes(card).unmet):
        sources.append(_by_grade(card, writer, [*map(writer.text, unmet)]))
    return writer.steps.around(f"NULLIF(COALESCE({', '.join(sources)}, ''), '')")


def _by_grade(card: Structure, writer: Writer, results: list[str]) -> str:
    """The result for the case's grade; '' if it has none."""
    pairs = zip(card.grades, results, strict=True)
    branches = "".join(f"\n  WHEN {writer.text(name)} THEN {own}" for name, own in pairs)
    binary = '"C"' if writer.dialect == "postgres" else '"binary"'
    return f"CASE ({_grade(card, writer)}) COLLATE {binary}{branches}\n  ELSE '' END"


def _ruled(place: int, card: Structure, writer: Writer) -> str:
    """The code of the rule that decided; '' where there is no code, and NULL if points give it."""
    branches, total, codes = [], _total(card, writer), Codes(card).rules
    for number, name in enumerate(card.grades):
        whens = []
        for rule, code in zip(card.overrides, codes, strict=True):
            if rule.grade == name and (number or not rule.raises):
                cutoff = card.cutoffs[number - 1] if rule.raises else None
                short = "" if cutoff is None else f" AND ({total}) < {cutoff}"
                said = writer.text("" if place else code)
                whens.append(f"WHEN {writer.all_of(rule.conditions)}{short} THEN {said}")
        otherwise = "''" if name == card.grades[-1] else "NULL"
        branches.append(f"CASE {' '.join(whens)} ELSE {otherwise} END" if whens else otherwise)
    return _by_grade(card, writer, branches)


def _lost(place: int, card: Structure, writer: Writer) -> str:
    """The column whose loss of points is the greatest but for `place` others."""
    losses = "\n    UNION ALL ".join(
        f'SELECT {writer.text(each.column)} AS "reason name", {number} AS "reason place", '
        f'{max(each.points)} - {_points(each, writer)} AS "reason loss"'
        for number, each in enumerate(card.points)
    )
    ranked = f'ORDER BY "reason loss" DESC, "reason place" LIMIT 1 OFFSET {place}'
    source = f'(\n    {losses}\n  ) AS losses WHERE "reason loss" > 0'
    return f'(SELECT "reason name" FROM {source} {ranked})'


def _grade(card: Structure, writer: Writer) -> str:
    total = _total(card, writer)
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
    reached = f"(\n      {total}\n  ) >= {cutoff}"
    if cutoff is None or cutoff <= card.least:
        reached = "FALSE" if cutoff is None else "TRUE"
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
