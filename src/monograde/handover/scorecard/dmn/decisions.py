"""A scorecard's decision tables.

A section is one table of rules, where a few will do. Otherwise its steps are tables: each column's
points, their total, the cut-offs, and each run of overrides.
"""

import math
from collections.abc import Mapping
from itertools import groupby, islice

import numpy as np

from monograde.handover.scorecard.dmn.cover import cover
from monograde.handover.scorecard.dmn.feel import literal
from monograde.handover.scorecard.dmn.formulas import Working
from monograde.handover.scorecard.dmn.graph import Graph, Line, Variable
from monograde.handover.scorecard.dmn.readings import add_input, entry_for, plain_value
from monograde.handover.scorecard.structure import LAST, Override, Structure

MOST_CELLS, MOST_RULES = 200_000, 300  # of a section that is written as one table


def as_dmn(card: Structure, title: str) -> str:
    """The final grade is the last decision. No column or part takes its name, `grade`."""
    graph = Graph()
    graph.reserved.add("grade")
    fields = card.by_column
    used = {each.column: each for field in fields.values() for each in field.inputs}
    read = {name: field for name, field in (used | fields).items() if not field.inputs}
    inputs = {name: add_input(graph, field) for name, field in read.items()}
    values = {name: plain_value(graph, field, inputs[name]) for name, field in read.items()}
    amounts = values | {
        name: plain_value(graph, used[name], inputs[name], levels)
        for name in used
        if (levels := read[name].declared.levels)
    }
    values |= {n: Working(graph, f, amounts).result for n, f in fields.items() if f.inputs}
    for name, section in card.sections.items():
        if name == LAST:
            graph.reserved.clear()
        values[name] = _Section(graph, section, values).added("grade" if name == LAST else name)
    return graph.text(title)


class _Section:
    """`sizes` counts each column's bands. A part has none for a blank: null is a fault."""

    def __init__(self, graph: Graph, card: Structure, values: Mapping[str, Variable]) -> None:
        self.graph, self.card, self.values = graph, card, values
        self.sizes = {n: bands.blank + (not bands.field.is_part) for n, bands in card.bands.items()}

    def added(self, label: str) -> Variable:
        if lines := self._rules():
            return self.graph.add(label, "string", [self.values[n] for n in self.sizes], lines)
        runs = [[*run] for _, run in groupby(self.card.overrides, lambda rule: rule.bound)]
        labels = [*(f"{label} step {number + 1}" for number in range(len(runs))), label]
        grade = self._by_points(label, labels[0])
        for own, run in zip(labels[1:], runs, strict=True):
            grade = self._overridden(own, grade, run)
        return grade

    def _test(self, column: str, mask: np.ndarray) -> str:
        return entry_for(self.card.bands[column], mask[: self.sizes[column]])

    def _rules(self) -> list[Line] | None:
        shape = list(self.sizes.values())
        if (cells := math.prod(shape)) > MOST_CELLS:
            return None
        bands = dict(zip(self.sizes, np.indices(shape).reshape(-1, cells), strict=True))
        rules = [*islice(cover(self.card.of_bands(bands, cells).reshape(shape)), MOST_RULES + 1)]
        lines: list[Line] = [
            [*map(self._test, self.sizes, masks), literal(self.card.grades[grade])]
            for masks, grade in rules
        ]
        return lines if len(lines) <= MOST_RULES else None

    def _by_points(self, section: str, label: str) -> Variable:
        terms = []
        for each in self.card.points:
            points = each.by_band(self.card.bands[each.column])[: self.sizes[each.column]]
            lines = [[self._test(each.column, points == p), str(p)] for p in np.unique(points)]
            column = self.values[each.column]
            terms.append(self.graph.add(f"{each.column} points", "number", [column], lines))
        added = [["-"] * len(terms) + [" + ".join(term.name for term in terms) or "0"]]
        total = self.graph.add(f"{section} total", "number", terms, added)
        grades = self.card.grades
        starts = ((g, self.card.least if at is None else at) for g, at in self.card.ranges())
        lines = [[f">= {least}", literal(grades[grade])] for grade, least in starts]
        return self.graph.add(label, "string", [total], lines)

    def _overridden(self, label: str, before: Variable, rules: list[Override]) -> Variable:
        """The rule that moves the grade furthest comes first."""
        grades = self.card.grades[:: -1 if rules[0].bound == "at least" else 1]
        named = list(dict.fromkeys(test.column for rule in rules for test in rule.conditions))
        anything = {name: np.ones(self.card.bands[name].blank + 1, bool) for name in named}
        lines = []
        for rule in sorted(rules, key=lambda rule: grades.index(rule.grade)):
            masks = anything | self.card.masks(rule)
            moved = ",".join(map(literal, grades[grades.index(rule.grade) + 1 :]))
            lines.append([moved, *map(self._test, named, masks.values()), literal(rule.grade)])
        unmoved = list(map(self._test, named, anything.values()))
        lines += [[grade, *unmoved, grade] for grade in map(literal, grades)]
        return self.graph.add(label, "string", [before, *(self.values[n] for n in named)], lines)
