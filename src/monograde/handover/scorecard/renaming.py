"""A scorecard under new names, with its figures."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from monograde.handover.conditions import Condition
from monograde.handover.fields import Field
from monograde.handover.scorecard.sections import joined
from monograde.handover.scorecard.structure import LAST, Structure


@dataclass(frozen=True)
class Renaming:
    """Each gives the new name for an old one. A part counts as a column."""

    column: Callable[[str], str]
    grade: Callable[[str | None, str], str]  # of the named part; or with None, the final one

    def card(self, card: Structure, part: str | None = None) -> Structure:
        if card.parts:
            *earlier, (_, last) = card.parts.items()
            sections = {self.column(name): self.card(own, name) for name, own in earlier}
            new = joined(sections | {LAST: self.card(last)})
        else:
            new = self._section(card, part)
        profile = tuple(replace(each, column=self.column(each.column)) for each in card.profile)
        if figures := card.agreement:
            unseen = {self.column(name): levels for name, levels in figures.unseen.items()}
            figures = replace(figures, card=new.fingerprint, unseen=unseen)
        return replace(new, agreement=figures, profile=profile)

    def _section(self, card: Structure, part: str | None) -> Structure:
        points = (
            replace(p, column=self.column(p.column), levels=self._levels(p.column, p.levels))
            for p in card.points
        )
        overrides = (
            replace(
                r, grade=self.grade(part, r.grade), conditions=(*map(self._test, r.conditions),)
            )
            for r in card.overrides
        )
        return replace(
            card,
            grades=tuple(self.grade(part, grade) for grade in card.grades),
            columns=tuple(map(self._field, card.columns)),
            points=tuple(points),
            overrides=tuple(overrides),
        )

    def _levels(self, column: str, levels: Iterable[str]) -> tuple[str, ...]:
        return tuple(self.grade(column, level) for level in levels)

    def _test(self, test: Condition) -> Condition:
        value: Any = self._levels(test.column, test.levels) or test.value
        return replace(test, column=self.column(test.column), value=value)

    def _field(self, each: Field) -> Field:
        name, order = self.column(each.column), each.declared.using(self.column)
        order = order.with_levels({level: self.grade(each.column, level) for level in order.levels})
        return replace(
            each,
            column=name,
            header=each.header if name == each.column else name,
            order=each.order if order == each.declared else order.to_entry(),
            inputs=tuple(map(self._field, each.inputs)),
        )
