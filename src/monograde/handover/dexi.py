"""A project's tables as a model for the program DEXi."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from monograde.errors import ProjectError
from monograde.handover.origins import Json, Origin
from monograde.handover.xml_text import add, as_xml
from monograde.models.points import Points
from monograde.order.ranks import distinct_rows
from monograde.tables import Spec, make_grid, match_key
from monograde.tables.dexi.functions import ZERO, Function
from monograde.tables.names import listed
from monograde.tables.parts import FINAL, Part

NO_ORIGIN = Origin("", {}, "", {})


def check_levels(spec: Spec) -> None:
    if unlisted := [name for name, column in spec.columns.items() if not column.levels]:
        raise ProjectError(
            "A table in DEXi has a row for every combination of its inputs' levels, and no levels "
            f"are listed for {listed(unlisted)}. So measurements cannot be written.",
            remedy="List the levels in the spec, or use --format dmn, which takes measurements.",
            setting="format",
        )


def function_of(spec: Spec, answers: Points, relied_on: Points) -> Function:
    """The bounds of each cell of a flat spec's grid. A cell's own answers hold even in a clash."""
    cases = answers.cases.coding.encode(make_grid(replace(spec, id=None)))
    lower, upper, _, _ = relied_on.bounds(cases)
    same = distinct_rows(np.vstack([cases.ranks, answers.cases.ranks]))[1]
    low, high = np.full(len(same), len(spec.grades)), np.full(len(same), -1)
    np.minimum.at(low, same[len(cases) :], answers.low)
    np.maximum.at(high, same[len(cases) :], answers.high)
    low, high = low[same[: len(cases)]], high[same[: len(cases)]]
    entered = high >= 0
    overruled = entered & ((low > upper) | (high < lower))
    low = np.where(overruled, low, np.maximum(lower, np.where(entered, low, 0)))
    high = np.where(overruled, high, np.minimum(upper, np.where(entered, high, upper)))
    shape = [len(column.levels) for column in spec.columns.values()]
    return Function(*(cells.reshape(shape) for cells in (low, high, entered)))


class DexiWriter:
    """`functions` and `origins` go by part, or by column. What came from a file, its `head` and
    the `origins`, goes back as it came."""

    def __init__(
        self,
        spec: Spec,
        functions: Mapping[str, Function],
        origins: Mapping[str, Origin],
        head: Json,
    ) -> None:
        self.spec, self.functions, self.origins, self.head = spec, functions, origins, head
        self.parts = spec.parts or {FINAL: Part(tuple(spec.columns), spec.grades)}
        uses = Counter(one for part in self.parts.values() for one in part.inputs)
        self.linking = head.get("linking") or max(uses.values()) > 1
        self.signs: dict[str, int] = {}
        for name in [*reversed(self.parts), *spec.columns]:
            self.signs[name] = self._sign(name)

    def file(self, title: str) -> bytes:
        file = Element("DEXi")
        add(file, "NAME", self.head.get("name") or title)
        if definition := self.head.get("definition"):
            lines = add(file, "DESCRIPTION")
            for line in definition.split("\n"):
                add(lines, "LINE", line)
        add(add(file, "SETTINGS"), "LINKING", str(bool(self.linking)))
        again = {origin.id: name for name, origin in self.origins.items()}
        names, unwritten = self._names(), set(self.parts)
        for name in [FINAL, *(again[id] for id in self.head.get("listed", []) if id in again)]:
            self._add_attribute(file, name, names, unwritten)
        file.extend(ElementTree.fromstring(root["xml"]) for root in self.head.get("left_out", []))
        return f"{as_xml(file)}\n".encode()

    def _sign(self, name: str) -> int:
        """DEXi gives an attribute one order for all its uses: as declared, reversed, or none.

        It runs from bad to good, so the inputs of a reversed part are reversed with it.
        """
        users = ((part, self.signs.get(own, 0)) for own, part in self.parts.items())
        signs = {part.sign(name) * sign for part, sign in users if sign and name in part.inputs}
        had_order = self.origins.get(name, NO_ORIGIN).point.get("order") != "NONE"
        columns = self.spec.columns
        if name in self.parts:
            part = self.parts[name]
            pushed = (part.sign(i) and (i in self.parts or columns[i].chains) for i in part.inputs)
            return min(signs, default=1) if len(signs) < 2 and (had_order or any(pushed)) else 0
        if not signs and name in self.origins:
            return int(had_order)
        return min(signs, default=1) if len(signs) <= len(columns[name].chains) == 1 else 0

    def _names(self) -> dict[str, str]:
        """Those of the file, unless linking would then make one attribute of two."""
        names = {n: self.origins[n].name if n in self.origins else n for n in self.signs}
        while FINAL not in self.origins and names[FINAL] in self.signs:
            names[FINAL] = f"final {names[FINAL]}" if names[FINAL] else "grade"
        uses = Counter(names.values())
        return {
            name: name if name and self.linking and uses[given] > 1 else given
            for name, given in names.items()
        }

    def _levels(self, name: str) -> tuple[str, ...]:
        """As the file lists them."""
        levels = self.parts[name].grades if name in self.parts else self.spec.columns[name].levels
        return levels[:: self._listing(name)]

    def _listing(self, name: str) -> int:
        return -1 if self.origins.get(name, NO_ORIGIN).point.get("order") == "DESC" else 1

    def _add_attribute(
        self, parent: Element, name: str, names: Mapping[str, str], unwritten: set[str]
    ) -> None:
        """A part has its table where it first stands. Elsewhere it is a link to that place."""
        attribute, origin = add(parent, "ATTRIBUTE"), self.origins.get(name, NO_ORIGIN)
        add(attribute, "NAME", names[name])
        if definition := origin.point.get("definition"):
            add(attribute, "DESCRIPTION", definition)
        self._add_scale(attribute, name, origin)
        if name in unwritten:
            unwritten.remove(name)
            self._add_function(attribute, name)
            for one in self.parts[name].inputs:
                self._add_attribute(attribute, one, names, unwritten)

    def _add_scale(self, attribute: Element, name: str, origin: Origin) -> None:
        scale, levels = add(attribute, "SCALE"), self._levels(name)
        order = self.signs[name] * self._listing(name)
        if order != 1:
            add(scale, "ORDER", "DESC" if order else "NONE")
        ends = dict(zip([levels[0], levels[-1]][:: order or 1], ["BAD", "GOOD"], strict=True))
        is_same = order == {"ASC": 1, "DESC": -1, "NONE": 0}.get(origin.point.get("order", ""))
        is_same &= [*map(match_key, levels)] == list(origin.values)
        for level in levels:
            value, known = add(scale, "SCALEVALUE"), origin.values.get(match_key(level), {})
            add(value, "NAME", known.get("name", level))
            if known.get("definition"):
                add(value, "DESCRIPTION", known["definition"])
            if group := known["group"] if is_same else order and ends.get(level):
                add(value, "GROUP", group)

    def _add_function(self, attribute: Element, name: str) -> None:
        """DEXi works out anew each cell that is not entered, so that is only one which it can."""
        inputs, n_grades = self.parts[name].inputs, len(self.parts[name].grades)
        ordered = [axis for axis, one in enumerate(inputs) if self.signs[one] and self.signs[name]]
        function = self.functions[name].completed(ordered, n_grades)
        columns = (self.spec.of_part(name) if self.spec.parts else self.spec).columns
        places = np.ix_(*([*map(columns[one].levels.index, self._levels(one))] for one in inputs))
        low, high, entered = (cells[places].ravel() for cells in function)
        if self._listing(name) < 0:
            low, high = n_grades - 1 - high, n_grades - 1 - low
        element = add(attribute, "FUNCTION")
        add(element, "LOW", "".join(map(chr, low + ZERO)))
        if (low != high).any():
            add(element, "HIGH", "".join(map(chr, high + ZERO)))
        if not entered.all():
            add(element, "ENTERED", "".join(np.where(entered, "+", "-")))
        if not function.is_monotone(ordered):
            add(element, "CONSIST", "False")
