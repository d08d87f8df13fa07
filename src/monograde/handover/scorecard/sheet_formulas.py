"""How a workbook works out a formula, by the steps of `tables.arithmetic`, a hidden column each.

A spreadsheet has neither NaN nor infinity. An error stands for the one, and `HUGE` for the other.
"""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from monograde.handover.fields import Field
from monograde.handover.scorecard.bands import Bands
from monograde.handover.scorecard.sheet_reading import Add, CellReader, Put
from monograde.handover.vocabulary import Meaning, Unread
from monograde.tables.arithmetic import CANCELLED, DAY

HUGE = 1e300
_EPOCH = 25_569  # the number of the day 1970-01-01


class InputReader(CellReader):
    """Its bands are: any value, a blank, and then each value that a code counts as."""

    def __init__(self, field: Field, decimal: str, add: Add, put: Put) -> None:
        super().__init__(Bands(field, (), ()), decimal, add, put)
        meanings = dict.fromkeys([*self.known.words.values(), *self.known.values.values()])
        self.coded = [meaning for meaning in meanings if not isinstance(meaning, Unread)]

    def read(self, cell: str, largest: float) -> tuple[str, str]:
        """The cell that holds its amount, and what is an error if it cannot be read."""
        band, value = self.band(cell), self.value
        if self.field.holds == "date":
            value = f"ROUND(({value}-{_EPOCH})*{DAY:g},3)"
        elif self.field.holds == "duration":
            value = f"ROUND({value}*{DAY:g},6)"
        coded = "NA()"
        if self.coded:
            amounts = self.add("what codes count as", [self.field.amount(c) for c in self.coded])
            coded = f"IF({band}=2,NA(),INDEX({amounts},{band}-2))"
        amount = self.put("amount", f"IF({band}=1,{value},{coded})")
        wild = f"OR(ABS({amount})>{largest:G},AND({amount}<>0,ABS({amount})<{1 / largest:G}))"
        return amount, band if self.field.holds == "date" else f"IF({band}=2,0,IF({wild},NA(),0))"

    def _band_of(self, meaning: Meaning) -> int:
        if isinstance(meaning, Unread):
            return super()._band_of(meaning)
        return 3 + self.coded.index(meaning)


class FormulaReader:
    """`amounts` are the cells that hold its inputs."""

    def __init__(self, bands: Bands, amounts: Mapping[str, str], add: Add, put: Put) -> None:
        name, self.calculation = bands.field.column, bands.field.calculation
        self.bands, self.amounts = bands, amounts
        self.add: Add = lambda title, values: add(f"{name}: {title}", values)
        self.put: Put = lambda title, formula: put(f"{name}: {title}", formula)
        self.result = self.calculation.worked(self)

    def band(self) -> str:
        band = "1"
        for op, title in ((">=", "bands begin at"), (">", "bands begin above")):
            edges = [self._edge(*edge) for edge in self.bands.edges if edge[1] == (op == ">")]
            band += f"+SUMPRODUCT(--({self.result}{op}{self.add(title, edges)}))" if edges else ""
        return self.put("band", f"IF(ISERROR({self.result}),{self.bands.blank + 1},{band})")

    def shown(self) -> str:
        """For people: a duration in days."""
        value = self.result + f"/{DAY:g}" * self.calculation.is_duration
        infinite = f'IF({self.result}>0,"infinite","-infinite")'
        return f'IF(ISERROR({self.result}),"",IF(ABS({self.result})<{HUGE:G},{value},{infinite}))'

    def _edge(self, limit: float | timedelta, upper: bool) -> float:
        return min(max(self.calculation.edge(limit, upper), -HUGE), HUGE)

    def cell(self, name: str) -> str:
        return self.amounts[name]

    def number(self, number: float) -> str:
        return repr(number).upper()

    def sum(self, terms: Sequence[tuple[str, str]], measures: Sequence[str]) -> str:
        signed = [sign + term for sign, term in terms]
        total, each = f"({''.join(signed)})", ",".join(signed)
        found = f"MAX(-{HUGE:G},MIN({HUGE:G},{total}))"
        if measures:
            size = "+".join(f"ABS({term})" for term in measures)
            found = f"IF(ABS{total}<{CANCELLED:G}*({size}),0,{found})"
        opposed = f"AND(MAX({each})>={HUGE:G},MIN({each})<=-{HUGE:G})"
        return self.put("sum", f"IF({opposed},NA(),{found})")

    def times(self, left: str, right: str) -> str:
        finite = f"MAX(ABS({left}),ABS({right}))<{HUGE:G}"
        beyond = f"{HUGE:G}/SIGN({left})/SIGN({right})"
        return self.put("product", f"IF({finite},{left}*{right},{beyond})")

    def over(self, left: str, right: str, may_be_zero: bool) -> str:
        finite = f"IF(ABS({right})<{HUGE:G},{left}/{right},0)"
        beyond = f"IF(ABS({right})<{HUGE:G},{left}*SIGN({right}),NA())"
        found = f"IF({right}=0,{HUGE:G}/SIGN({left}),IF(ABS({left})<{HUGE:G},{finite},{beyond}))"
        return self.put("quotient", found)
