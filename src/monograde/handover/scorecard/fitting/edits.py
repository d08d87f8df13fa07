"""The small edits of a scorecard that would bring one answered case nearer to its answer."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from monograde.handover.conditions import Condition, as_limit, conditions_for
from monograde.handover.fields import Field
from monograde.handover.scorecard.bands import Bands
from monograde.handover.scorecard.fitting.rounding import distinct_values
from monograde.handover.scorecard.structure import ColumnPoints, Override, Structure
from monograde.handover.scorecard.yardstick import Yardstick
from monograde.handover.thresholds import roundest

MOST_CONDITIONS = 8  # of a new rule


class Edits:
    """For one of the yardstick's `sound` answers, by its place. An edit may break the order."""

    def __init__(self, card: Structure, yardstick: Yardstick, answer: int) -> None:
        self.card, self.yardstick = card, yardstick
        self.case = yardstick.tried.slice(len(yardstick.sample) + int(answer), 1)
        own, given = yardstick.sound[answer], int(card.positions(self.case)[0])
        self.grade = int(np.clip(given, yardstick.answers.low[own], yardstick.answers.high[own]))
        self.raises, self.rows = self.grade > given, card.place(self.case)
        values = self.case.row(0, named=True)
        # By column, the tests for this case's value and all that lie further the same way.
        self.beyond = {f.column: self._beyond(f, values[f.column]) for f in card.columns}

    def each(self, merit: Callable[[Structure], float]) -> Iterator[Structure]:
        return chain(self._of_points(), self._of_rules(), self._new_rules(merit))

    def _beyond(self, field: Field, value: object) -> tuple[Condition, ...]:
        """Each limit lies between two of the table's values, as a break does."""
        tests = conditions_for(field.column, field.declared, value, self.raises)
        if field.holds == "level" or value is None:
            return tests
        values, found = distinct_values(self.yardstick, field.column), []
        for test in (test for test in tests if test.op != "known"):
            own = field.plain(test.value)
            place = int((values < own).sum() if test.op == ">=" else (values <= own).sum())
            if 0 < place < len(values):
                low, high = values[place - 1], values[place]
                op, ends = (">=", (low, own)) if test.op == ">=" else ("<", (own, high))
                found.append(Condition(field.column, op, as_limit(roundest(*ends)), test.or_blank))  # type: ignore[arg-type]
        return tuple(found)

    def _split(self, column: str, tests: list[Condition]) -> tuple[Bands, np.ndarray]:
        """The bands of these tests and of the case, and which of them lie at or beyond it."""
        field = next(each for each in self.card.columns if each.column == column)
        bands = Bands.told_by(field, [*tests, *self.beyond[column]])
        return bands, _passing(bands, self.beyond[column])

    def _of_points(self) -> Iterator[Structure]:
        """A cut-off moved, a break moved, or a step made larger or new."""
        card, sign = self.card, 1 if self.raises else -1
        points = {name: int(own[self.rows[name][0]]) for name, own in card.by_band.items()}
        total, cut = sum(points.values()), self.grade - self.raises
        if not points or sign * (int(card.by_total(total)) - self.grade) >= 0:
            return
        to, ends = total + (not self.raises), [np.inf if c is None else c for c in card.cutoffs]
        moved = [
            min(c, to) if n < cut else max(c, to) if n > cut else to for n, c in enumerate(ends)
        ]
        yield replace(card, cutoffs=tuple(None if c == np.inf else int(c) for c in moved))
        for each in card.points if card.cutoffs[cut] is not None else ():
            bands, beyond = self._split(each.column, each.tests())
            now, gap = sign * each.by_band(bands), abs(int(ends[cut]) - to)
            own = sign * points[each.column]
            for least in sorted({own + gap, *np.unique(now[now >= own + gap])[:1].tolist()}):
                new = sign * np.where(beyond, np.maximum(now, least), now)
                yield card.with_points(ColumnPoints.of(bands, new))
            band = np.where(now >= own, np.maximum(now, own + gap), now)
            yield card.with_points(ColumnPoints.of(bands, sign * band))

    def _of_rules(self) -> Iterator[Structure]:
        """A rule against the case dropped or narrowed, or one in its favour widened."""
        card = self.card
        for number, rule in enumerate(card.overrides):
            masks = {} if rule.stated else card.masks(rule)
            missed = [name for name, mask in masks.items() if not mask[self.rows[name][0]]]
            against = rule.raises != self.raises and not missed
            before, after = card.overrides[:number], card.overrides[number + 1 :]
            if against and masks:
                yield replace(card, overrides=before + after)
            for name in masks if against else missed * (rule.raises == self.raises):
                own = tuple(test for test in rule.conditions if test.column == name)
                bands, beyond = self._split(name, list(own))
                passing = _passing(bands, own)
                passing = passing & ~beyond if against else passing | beyond
                runs = bands.conditions(passing) if passing.any() else []
                at, rest = rule.conditions.index(own[0]), rule.conditions
                rest = tuple(test for test in rest if test.column != name)
                new = (replace(rule, conditions=rest[:at] + run + rest[at:]) for run in runs)
                yield replace(card, overrides=(*before, *new, *after))

    def _new_rules(self, merit: Callable[[Structure], float]) -> Iterator[Structure]:
        """Grown from the case's own values, one column at a time."""
        card, tests = self.card, {name: own for name, own in self.beyond.items() if own}
        at = max((n for n, rule in enumerate(card.overrides, 1) if not rule.stated), default=0)
        chosen: list[str] = []

        def with_rule(names: list[str]) -> Structure:
            conditions = tuple(test for name in tests if name in names for test in tests[name])
            bound = "at least" if self.raises else "at most"
            rule = Override(bound, card.grades[self.grade], conditions)  # type: ignore[arg-type]
            return replace(card, overrides=(*card.overrides[:at], rule, *card.overrides[at:]))

        while len(chosen) < min(len(tests), MOST_CONDITIONS):
            others = (name for name in tests if name not in chosen)
            chosen.append(max(others, key=lambda name: merit(with_rule([*chosen, name]))))
            yield with_rule(chosen)
            if len(chosen) > 1 and merit(with_rule(chosen)) < merit(with_rule(chosen[:-1])):
                return


def _passing(bands: Bands, tests: tuple[Condition, ...]) -> np.ndarray:
    return np.all([np.ones(bands.blank + 1, bool), *map(bands.passing, tests)], axis=0)
