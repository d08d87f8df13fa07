"""How SQL works out a formula from the table's own columns, by the steps of `tables.arithmetic`."""

import math
from collections.abc import Mapping, Sequence

from monograde.handover.conditions import COMPARISONS, Condition
from monograde.handover.sql.cells import Cell
from monograde.handover.sql.literals import Dialect, sql_float
from monograde.handover.vocabulary import Vocabulary
from monograde.tables.arithmetic import CANCELLED


class FormulaCell(Cell):
    """An input so large or small that a step could overflow cannot be read."""

    def __init__(self, known: Vocabulary, dialect: Dialect, inputs: Mapping[str, Cell]) -> None:
        super().__init__(known, dialect)
        self.inputs, self.calculation, self.divides = inputs, self.field.calculation, False
        self.result = self.calculation.worked(self)
        blanks = [cell.blank for cell in inputs.values()]
        if self.divides:  # SQLite makes NULL of NaN, and the others put it above infinity.
            blanks.append(f"COALESCE({self.result} > {self.number(math.inf)}, TRUE)")
        self.blank = " OR ".join(blanks)
        largest, self.unreadable = self.calculation.largest, []
        for cell in inputs.values():
            self.unreadable += cell.unreadable
            if cell.field.holds != "date":
                size, ends = f"NULLIF(ABS({cell.amount()}), 0)", f"{1 / largest:g} AND {largest:g}"
                self.unreadable.append(f"NOT ({cell.blank}) AND {size} NOT BETWEEN {ends}")
            if cell.field.holds != "date" and dialect == "postgres":
                self.unreadable.append(f"NOT ({cell.blank}) AND {cell.loses_digits()}")

    def passes(self, test: Condition) -> str:
        if test.op not in COMPARISONS:
            return "FALSE" if test.op == "in" else "TRUE"
        edge = self.calculation.edge(self.field.plain(test.value), test.op == "<=")
        return f"{self.result} {test.op} {self.number(edge)}"

    def amount(self) -> str:
        return self.result

    def cell(self, name: str) -> str:
        return self.inputs[name].amount()

    def number(self, number: float) -> str:
        return sql_float(number, self.dialect)

    def sum(self, terms: Sequence[tuple[str, str]], measures: Sequence[str]) -> str:
        total = f"({' '.join(f'{sign} {term}' for sign, term in terms).removeprefix('+ ')})"
        if not measures:
            return total
        size = " + ".join(f"ABS({term})" for term in measures)
        return f"CASE WHEN ABS{total} < {self.number(CANCELLED)} * ({size}) THEN 0 ELSE {total} END"

    def times(self, left: str, right: str) -> str:
        return f"({left} * {right})"

    def over(self, left: str, right: str, may_be_zero: bool) -> str:
        if not may_be_zero:
            return f"({left} / {right})"
        # SQL has no variables, so each form repeats a side. The shortest serves.
        self.divides, endless, zero = True, self.number(math.inf), f"CASE WHEN {right} = 0 THEN"
        forms = [
            f"{zero} {left} * {endless} ELSE {left} / {right} END",
            f"({left} * {zero} {endless} ELSE 1 END / {zero} 1 ELSE {right} END)",
        ]
        if endless not in right:  # or else it could be NaN, which in SQLite is NULL
            forms.append(f"COALESCE({left} / NULLIF({right}, 0), {left} * {endless})")
        return min(forms, key=len)
