"""How an engine works out a formula, by the steps of `tables.arithmetic`, a decision each.

FEEL has neither NaN nor infinity. Null stands for the one, and a huge number for the other.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime

from monograde.handover.fields import Field
from monograde.handover.scorecard.dmn.feel import literal
from monograde.handover.scorecard.dmn.graph import Graph, Variable
from monograde.tables.arithmetic import CANCELLED

FINITE = 1e60  # the largest size that is not taken for infinite
_HUGE, _FINITE = "10 ** 61", "10 ** 60"
_UNITS = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}

Step = Variable | float


class Working:
    """`inputs` hold the plain values of the field's inputs, and `result` its own."""

    def __init__(self, graph: Graph, field: Field, inputs: Mapping[str, Variable]) -> None:
        self.graph, self.field, self.inputs = graph, field, inputs
        self.result = self._step("{0}", field.calculation.worked(self), label=field.column)

    def cell(self, name: str) -> Step:
        holds = next(each.holds for each in self.field.inputs if each.column == name)
        since = f"({{0}} - {literal(datetime(1970, 1, 1))})"  # Not every engine divides durations.
        seconds = " + ".join(f"{since}.{unit} * {size}" for unit, size in _UNITS.items())
        amount = {"date": seconds, "truth": "if {0} then 1 else 0"}.get(holds)
        return self._step(amount, self.inputs[name]) if amount else self.inputs[name]

    def number(self, number: float) -> Step:
        return number

    def sum(self, terms: Sequence[tuple[str, Step]], measures: Sequence[Step]) -> Step:
        signed = [f"{'-' * (sign == '-')}{{{j}}}" for j, (sign, _) in enumerate(terms)]
        total, each = f"({' + '.join(f'({term})' for term in signed)})", f"[{', '.join(signed)}]"
        size = " + ".join(f"abs({{{len(terms) + j}}})" for j in range(len(measures)))
        cancelled = f"if abs{total} < {literal(CANCELLED)} * ({size}) then 0 else " * bool(size)
        opposed = f"max({each}) > {_FINITE} and -min({each}) > {_FINITE}"
        found = f"if {opposed} then null else {cancelled}{total}"
        return self._step(found, *(term for _, term in terms), *measures)

    def times(self, left: Step, right: Step) -> Step:
        finite = f"abs({{0}}) <= {_FINITE} and abs({{1}}) <= {_FINITE}"
        return self._step(
            f"if {finite} then {{0}} * {{1}} else {_beyond('{0} * {1}')}", left, right
        )

    def over(self, left: Step, right: Step, may_be_zero: bool) -> Step:
        ways = [
            f"if {{1}} = 0 then ({_beyond('{0}')})",
            f"if abs({{1}}) > {_FINITE} then (if abs({{0}}) > {_FINITE} then null else 0)",
            f"if abs({{0}}) > {_FINITE} then ({_beyond('{0} * {1}')})",
            "{0} / {1}",
        ]
        return self._step(" else ".join(ways), left, right)

    def _step(self, template: str, *parts: Step, label: str = "") -> Variable:
        """A decision that fills the template with the parts, or gives null if one is null."""
        columns = list(dict.fromkeys(part for part in parts if isinstance(part, Variable)))
        result = template.format(
            *(p.name if isinstance(p, Variable) else literal(p) for p in parts)
        )
        lines = [["not(null)"] * len(columns) + [result], ["-"] * len(columns) + ["null"]]
        return self.graph.add(label or f"{self.field.column} step", "number", columns, lines)


def _beyond(value: str) -> str:
    """The value times infinity."""
    return f"if {value} > 0 then {_HUGE} else if {value} < 0 then -({_HUGE}) else null"
