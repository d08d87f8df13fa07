"""Inputs and the decision tables that depend on them, and their XML with its diagram."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from xml.etree.ElementTree import Element

from monograde.handover.scorecard.dmn.feel import identifier
from monograde.handover.xml_text import add, as_xml

NAMESPACES = {
    "xmlns": "https://www.omg.org/spec/DMN/20191111/MODEL/",
    "xmlns:dmndi": "https://www.omg.org/spec/DMN/20191111/DMNDI/",
    "xmlns:dc": "http://www.omg.org/spec/DMN/20180521/DC/",
    "xmlns:di": "http://www.omg.org/spec/DMN/20180521/DI/",
}
WIDTH, HEIGHT, ACROSS, DOWN = 180, 60, 210, 160  # of a box in the diagram, and from one to the next

Line = Sequence[str]  # of a table: a test of each column, and last the result


@dataclass(frozen=True, eq=False)
class Variable:
    """An input; or, if it has `lines`, a table whose first matching line gives the result."""

    name: str
    label: str  # the user's own name for it
    type: str
    columns: Sequence["Variable"] = ()
    lines: Sequence[Line] = ()
    uses: Sequence["Variable"] = ()  # those that only its results name

    @property
    def id(self) -> str:
        """Engines call a decision by it. XML allows fewer letters there than FEEL does."""
        return self.name if self.name.isascii() else f"x-{self.name.encode().hex()}"

    @property
    def needs(self) -> list["Variable"]:
        return list(dict.fromkeys([*self.columns, *self.uses]))


class Graph:
    """Each variable follows those that it needs."""

    def __init__(self) -> None:
        self.variables: dict[str, Variable] = {}
        self.reserved: set[str] = set()  # names that nothing may take yet

    def add(
        self,
        label: str,
        type: str,
        columns: Sequence[Variable] = (),
        lines: Sequence[Line] = (),
        uses: Sequence[Variable] = (),
    ) -> Variable:
        """Its name is the label as far as FEEL allows, with a number if that is taken.

        A line with an empty test, which nothing should pass, is left out.
        """
        stem = identifier(label)
        names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        name = next(n for n in names if n not in self.variables and n not in self.reserved)
        self.variables[name] = Variable(name, label, type, columns, [*filter(all, lines)], uses)
        return self.variables[name]

    def text(self, title: str) -> str:
        namespace = f"urn:monograde:{Variable(identifier(title), title, '').id}"
        root = Element("definitions", NAMESPACES, id="the-model", name=title, namespace=namespace)
        for each in self.variables.values():
            tag = "decision" if each.lines else "inputData"
            element = add(root, tag, id=each.id, name=each.name, label=each.label)
            add(element, "variable", id=f"{each.id}-value", name=each.name, typeRef=each.type)
            for number, other in enumerate(each.needs, 1):
                need = add(element, "informationRequirement", id=f"{each.id}-need-{number}")
                kind = "requiredDecision" if other.lines else "requiredInput"
                add(need, kind, href=f"#{other.id}")
            if each.lines:
                _add_table(element, each)
        _add_diagram(root, list(self.variables.values()))
        return as_xml(root)


def _add_table(decision: Element, own: Variable) -> None:
    table = add(decision, "decisionTable", id=f"{own.id}-table", hitPolicy="FIRST")
    for number, column in enumerate(own.columns, 1):
        clause = add(table, "input", id=f"{own.id}-input-{number}", label=column.name)
        add(add(clause, "inputExpression", typeRef=column.type), "text", column.name)
    add(table, "output", id=f"{own.id}-output", name=own.name, label=own.name, typeRef=own.type)
    for number, (*tests, result) in enumerate(own.lines, 1):
        rule = add(table, "rule", id=f"{own.id}-rule-{number}")
        for test in tests:
            add(add(rule, "inputEntry"), "text", test)
        add(add(rule, "outputEntry"), "text", result)


def _add_diagram(root: Element, variables: list[Variable]) -> None:
    """Each box stands in the row below the lowest that needs it."""
    diagram = add(add(root, "dmndi:DMNDI"), "dmndi:DMNDiagram", id="the-diagram")
    rows = dict.fromkeys(variables, 0)
    for each in reversed(variables):
        for other in each.needs:
            rows[other] = max(rows[other], rows[each] + 1)
    widths, filled, tops = Counter(rows.values()), Counter[int](), {}
    for each, row in rows.items():
        left = ACROSS * (2 * filled[row] + max(widths.values()) - widths[row]) // 2
        tops[each], filled[row] = (left + WIDTH // 2, row * DOWN), filled[row] + 1
        shape = add(diagram, "dmndi:DMNShape", id=f"{each.id}-shape", dmnElementRef=each.id)
        add(
            shape, "dc:Bounds", x=str(left), y=str(row * DOWN), width=f"{WIDTH}", height=f"{HEIGHT}"
        )
    for each in variables:
        for number, other in enumerate(each.needs, 1):
            need = f"{each.id}-need-{number}"
            edge = add(diagram, "dmndi:DMNEdge", id=f"{need}-edge", dmnElementRef=need)
            for x, y in (tops[other], (tops[each][0], tops[each][1] + HEIGHT)):
                add(edge, "di:waypoint", x=str(x), y=str(y))
