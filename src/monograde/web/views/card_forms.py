"""A scorecard as its editor holds it: as typed text, with a place for each fault."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from typing import Literal, Self

from pydantic import BaseModel

from monograde.errors import MonogradeError, ProjectError
from monograde.handover.conditions import COMPARISONS, Condition, Limit, Side, as_limit
from monograde.handover.fields import Field
from monograde.handover.scorecard import Scorecard
from monograde.handover.scorecard.breaches import breach
from monograde.handover.scorecard.document import ENDS, VERSION
from monograde.handover.scorecard.structure import LAST, ColumnPoints, Override, Structure
from monograde.handover.scorecard.text import phrasing
from monograde.project import Casebook
from monograde.project.results.scorecards import sections, yardstick
from monograde.web.mistakes import in_page_words
from monograde.web.views import Json
from monograde.web.views.cases import understood


class LimitForm(BaseModel):
    text: str = ""
    exact: str | None = None  # its JSON, until it is typed anew: the text may be rounded

    @classmethod
    def of(cls, card: Structure, column: str, limit: object) -> Self:
        return cls(text=phrasing(card).value(column, limit), exact=json.dumps(limit))

    def read(self, book: Casebook, column: str) -> Limit:
        if self.exact is not None:
            return json.loads(self.exact)
        value = understood(book.edition, {column: self.text})[column] if self.text.strip() else None
        if value is None or isinstance(value, str):
            raise ProjectError(f"Type a value of “{column}” in each of its boxes.")
        if isinstance(value, bool | Decimal):
            return int(value) if value == int(value) else float(value)
        return as_limit(value)


class PointsForm(BaseModel):
    column: str
    levels: list[str] = []
    breaks: list[LimitForm] = []
    points: list[str]
    blank: str = ""  # if empty, a blank follows the band at its column's end

    @classmethod
    def of(cls, card: Structure, own: ColumnPoints) -> Self:
        field = card.by_column[own.column]
        follows = field.declared.blank or field.is_part
        return cls(
            column=own.column,
            levels=list(own.levels),
            breaks=[LimitForm.of(card, own.column, limit) for limit in own.breaks],
            points=list(map(str, own.points)),
            blank="" if follows and own.blank == ENDS[end(field)](own.points) else str(own.blank),
        )

    def read(self, book: Casebook, field: Field) -> Json:
        breaks = [limit.read(book, self.column) for limit in self.breaks]
        for (low, one), (high, other) in pairwise(zip(breaks, self.breaks, strict=True)):
            if field.plain(low) >= field.plain(high):
                raise ProjectError(
                    f"The breaks must rise down the list, but {other.text} comes after {one.text}."
                )
        return {
            "column": self.column,
            "levels": self.levels,
            "breaks": breaks,
            "points": list(map(_whole, self.points)),
            "blank": _whole(self.blank) if self.blank.strip() else end(field),
        }


class ConditionForm(BaseModel):
    column: str
    op: Literal[">=", "<=", "<", "in", "not in", "known"]
    limit: LimitForm = LimitForm()
    levels: list[str] = []
    or_blank: bool = False

    @classmethod
    def of(cls, card: Structure, test: Condition) -> Self:
        own = cls(column=test.column, op=test.op, levels=list(test.levels), or_blank=test.or_blank)
        if test.op in COMPARISONS:
            own.limit = LimitForm.of(card, test.column, test.value)
        return own

    def read(self, book: Casebook) -> Json:
        value: Limit | list[str] | None = None if self.op == "known" else self.levels
        if self.op in COMPARISONS:
            value = self.limit.read(book, self.column)
        elif value == [] and not (self.op == "in" and self.or_blank):
            raise ProjectError(f"Choose at least one value of “{self.column}”.")
        return {"column": self.column, "op": self.op, "value": value, "or_blank": self.or_blank}


class RuleForm(BaseModel):
    bound: Side
    grade: str
    conditions: list[ConditionForm]

    @classmethod
    def of(cls, card: Structure, rule: Override) -> Self:
        card = replace(card, overrides=(rule,), agreement=None)
        conditions = [ConditionForm.of(card, test) for test in rule.conditions]
        return cls(bound=rule.bound, grade=rule.grade, conditions=conditions)

    def read(self, book: Casebook) -> Json:
        conditions = [test.read(book) for test in self.conditions]
        return {"bound": self.bound, "grade": self.grade, "conditions": conditions}


class SectionForm(BaseModel):
    part: str
    points: list[PointsForm]
    cutoffs: list[str]  # empty where no total gives the grade
    rules: list[RuleForm]

    @classmethod
    def of(cls, part: str, card: Structure) -> Self:
        return cls(
            part=part,
            points=[PointsForm.of(card, own) for own in card.points],
            cutoffs=["" if cutoff is None else str(cutoff) for cutoff in card.cutoffs],
            rules=[RuleForm.of(card, rule) for rule in card.overrides],
        )


class Fault(BaseModel):
    part: str
    place: str  # "points/0", "cutoffs", "rules/2", or "rules" for them all
    message: str
    stated: RuleForm | None = None  # the rule that is broken


class FaultyCardError(ProjectError):
    def __init__(self, faults: list[Fault]) -> None:
        super().__init__(faults[0].message)
        self.faults = faults


def end(field: Field) -> str:
    """The band whose points a blank gets, unless it has its own."""
    return field.declared.blank or "lowest"


def card_from(book: Casebook, forms: Sequence[SectionForm]) -> Scorecard:
    """The card, not yet measured. A `FaultyCardError` has all that is wrong with it."""
    books = sections(book)
    if [form.part for form in forms] != list(books):
        raise ProjectError("This scorecard has other parts than the project.")
    readings = [_Reading(book, form, yardstick(books[form.part]).empty) for form in forms]
    parts = [{"part": own.part} | own.data for own in readings]
    data = {"scorecard": VERSION} | ({"parts": parts} if book.parts else readings[0].data)
    try:
        card = Scorecard.from_dict(data, {own.part: own.empty.columns for own in readings})
    except MonogradeError:
        if faults := [fault for own in readings for fault in own.faults_of_pieces()]:
            raise FaultyCardError(faults) from None
        raise
    if faults := [f for own in readings for f in own.faults or own.breaches(card)]:
        raise FaultyCardError(faults)
    return card


class _Reading:
    """One section's `data`, without the pieces whose text has `faults`."""

    def __init__(self, book: Casebook, form: SectionForm, empty: Structure) -> None:
        self.part, self.empty = form.part, empty
        self.faults: list[Fault] = []
        self.pieces: dict[str, Json] = {}  # by place: what a card of that piece alone has
        self.data = self._bare()
        fields = {field.column: field for field in empty.columns}
        for at, own in enumerate(form.points):
            with self._at(place := f"points/{at}"):
                if own.column not in fields:
                    raise ProjectError(f"There is no column “{own.column}” here.")
                self.data["points"].append(points := own.read(book, fields[own.column]))
                self.pieces[place] = {"points": [points]}
        with self._at("cutoffs"):
            self.data["cutoffs"] = _cutoffs(form.cutoffs)
            self.pieces["cutoffs"] = {"cutoffs": self.data["cutoffs"]}
        idle = {"bound": "at least", "grade": empty.grades[0], "conditions": []}
        for at, rule in enumerate(form.rules):
            with self._at(place := f"rules/{at}"):
                self.data["overrides"].append(read := rule.read(book))
                self.pieces[place] = {"overrides": [*[idle] * at, read]}  # It keeps its number.

    def faults_of_pieces(self) -> list[Fault]:
        """Each piece is checked as a card of its own, which tells where a fault lies."""
        columns = {LAST: [replace(field, is_part=False) for field in self.empty.columns]}
        for place, piece in self.pieces.items():
            with self._at(place, remedy=False):
                Scorecard.from_dict({"scorecard": VERSION} | self._bare() | piece, columns)
        return self.faults

    def breaches(self, card: Structure) -> Iterator[Fault]:
        """A broken stated rule is placed at the rule without which it would hold, if any."""
        section = card.sections[self.part]
        rules = section.overrides
        for stated in self.empty.overrides:
            if found := breach(section, stated):
                others = (rules[:at] + rules[at + 1 :] for at in range(len(rules)))
                holds = [not breach(replace(section, overrides=own), stated) for own in others]
                yield Fault(
                    part=self.part,
                    place=f"rules/{holds.index(True)}" if any(holds) else "rules",
                    message=f"This breaks a stated rule: {found}.",
                    stated=RuleForm.of(self.empty, stated),
                )

    def _bare(self) -> Json:
        grades, cutoffs = self.empty.grades, self.empty.cutoffs
        return {"grades": grades, "points": [], "cutoffs": cutoffs, "overrides": []}

    @contextmanager
    def _at(self, place: str, remedy: bool = True) -> Iterator[None]:
        try:
            yield
        except MonogradeError as error:
            said = in_page_words(error)
            message = said.message if remedy else said.cause
            self.faults.append(Fault(part=self.part, place=place, message=message))


def _cutoffs(typed: Sequence[str]) -> list[int | None]:
    given = [_whole(text) for text in typed if text.strip()]
    cutoffs = [_whole(text) if text.strip() else None for text in typed]
    if cutoffs[: len(given)] != sorted(given):
        raise ProjectError(
            "A higher grade needs at least as high a total as the grade below it.",
            remedy="Only the highest grades may be left empty, and then no total gives them.",
        )
    return cutoffs


def _whole(typed: str) -> int:
    if not re.fullmatch(r"[-+]?[0-9]{1,30}", text := typed.strip().replace("−", "-")):
        cause = f"“{text}” is not a whole number." if text else "A box for points is empty."
        raise ProjectError(cause, remedy="Type a whole number, such as 10.")
    return int(text)
