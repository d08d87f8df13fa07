"""How SQL works out a formula from the table's own columns, by the steps of `tables.arithmetic`."""

import math
from collections.abc import Mapping, Sequence

from monograde.handover.conditions import COMPARISONS, Condition
from monograde.handover.sql.cells import Cell
from monograde.handover.sql.literals import Dialect, sql_float
from monograde.handover.sql.steps import Steps
from monograde.handover.vocabulary import Vocabulary
from monograde.tables.arithmetic import CANCELLED


class FormulaCell(Cell):
    """Whatever is used twice is named among the `steps`, so the SQL grows only as the formula does.

    An input so large or small that a step could overflow cannot be read.
    """

    def __init__(
        self, known: Vocabulary, dialect: Dialect, inputs: Mapping[str, Cell], steps: Steps
    ) -> None:
        super().__init__(known, dialect)
        self.calculation, self.named = self.field.calculation, steps.named
        self.amounts, self.unreadable = {}, []
        for name, cell in inputs.items():
            faults = " ".join(f"WHEN {test} THEN TRUE" for test in self._faults(cell))
            unread = f"CASE {faults} ELSE FALSE END"
            self.unreadable.append(self.named(unread))
            unusable = f"WHEN {self.unreadable[-1]} THEN NULL WHEN {cell.blank} THEN NULL"
            self.amounts[name] = self.named(f"CASE {unusable} ELSE {cell.amount()} END")
        self.result = self.named(self.calculation.worked(self))
        # SQLite makes NULL of NaN, and the others put it above infinity.
        self.blank = f"COALESCE({self.result} > {self.number(math.inf)}, TRUE)"

    def _faults(self, cell: Cell) -> list[str]:
        faults, largest = list(cell.unreadable), self.calculation.largest
        if cell.field.holds != "date":
            size, ends = f"NULLIF(ABS({cell.amount()}), 0)", f"{1 / largest:g} AND {largest:g}"
            faults.append(f"NOT ({cell.blank}) AND {size} NOT BETWEEN {ends}")
            if self.dialect == "postgres":
                faults.append(f"NOT ({cell.blank}) AND {cell.loses_digits()}")
        return faults

    def passes(self, test: Condition) -> str:
        if test.op not in COMPARISONS:
            return "FALSE" if test.op == "in" else "TRUE"
        edge = self.calculation.edge(self.field.plain(test.value), test.op == "<=")
        return f"{self.result} {test.op} {self.number(edge)}"

    def amount(self) -> str:
        return self.result

    def cell(self, name: str) -> str:
        return self.amounts[name]

    def number(self, number: float) -> str:
        return sql_float(number, self.dialect)

    def sum(self, terms: Sequence[tuple[str, str]], measures: Sequence[str]) -> str:
        terms = [(sign, self.named(term) if measures else term) for sign, term in terms]
        total = f"({' '.join(f'{sign} {term}' for sign, term in terms).removeprefix('+ ')})"
        if not measures:
            return total
        size = " + ".join(f"ABS({self.named(term)})" for term in measures)
        return f"CASE WHEN ABS{total} < {self.number(CANCELLED)} * ({size}) THEN 0 ELSE {total} END"

    def times(self, left: str, right: str) -> str:
        return f"({left} * {right})"

    def over(self, left: str, right: str, may_be_zero: bool) -> str:
        if not may_be_zero:
            return f"({left} / {right})"
        right = self.named(right)
        zero, endless = f"CASE WHEN {right} = 0 THEN", self.number(math.inf)
        return f"({left} * {zero} {endless} ELSE 1 END / {zero} 1 ELSE {right} END)"
