"""How a workbook's formulas read a cell: first as a number or tidy text, and then as its band.

Here bands count from 1, and a cell that cannot be read gives an error. Nothing depends on the
language or the locale of the spreadsheet.
"""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from decimal import Context, Decimal
from itertools import pairwise
from typing import Any

import polars as pl

from monograde.handover.scorecard.bands import Bands
from monograde.handover.vocabulary import DOTTED_I, NO_BREAK, Meaning, Unread, Vocabulary, tidied

Add = Callable[[str, Sequence[Any]], str]  # writes a list under a title, and gives its address
Put = Callable[[str, str], str]  # makes a hidden column under a title, and gives its cell

DIGITS = 15  # that a spreadsheet keeps of a number

_SWAPS = [NO_BREAK, DOTTED_I, ("I", "i"), ("\t", " "), ("\n", " "), ("\r", " ")]
_DOUBTFUL = -(10**6)  # in place of a band; any sum that holds it is below 0
_DAY_ZERO = datetime(1899, 12, 30)
_FIRST_SURE_DAY, _LAST_DAY = 61, 2_958_465  # Spreadsheets number the days before March 1900 apart.
_MILLISECOND = 1 / 86_400_000


class CellReader:
    """The formulas that read one column. `decimal` is the mark of numbers that are held as text."""

    def __init__(self, bands: Bands, decimal: str, add: Add, put: Put) -> None:
        self.bands, self.field, self.decimal = bands, bands.field, decimal
        self.known = Vocabulary(bands.field, bands.levels)
        self.add: Add = lambda title, values: add(f"{self.field.column}: {title}", values)
        self.put: Put = lambda title, formula: put(f"{self.field.header}: {title}", formula)

    def band(self, cell: str) -> str:
        """Make the hidden columns that read `cell`, and give the one that holds its band."""
        text = cell
        for old, new in _SWAPS:
            text = f"SUBSTITUTE({text},{_literal(old)},{_literal(new)})"
        other = f"IF(ISNUMBER({cell}),{cell}+0,LOWER(TRIM({text})))"
        counted = self.field.holds in ("number", "truth")
        truth = f"{cell}+0" if counted else f'IF({cell},"true","false")'
        tidy = self.put("tidied", f"IF(ISLOGICAL({cell}),{truth},{other})")
        value, word = tidy, self._word(tidy)
        if self.field.holds == "number":
            value = f"IF(ISNUMBER({tidy}),{tidy},IF({word}>0,{tidy},{self._parsed(tidy)}))"
            value = self.put("number", value)
        self.value = value  # the cell that holds it as a number, if it is one
        by_number = self._or_else(self._number(value), self._measured(value, tidy))
        by_word = self._or_else(word, self._unlisted(tidy))
        return self.put("band", f"IF(ISNUMBER({value}),{by_number},{by_word})")

    def _or_else(self, found: str, otherwise: str) -> str:
        return f"CHOOSE(2+SIGN({found}),NA(),{otherwise},{found})" if found else otherwise

    def _band_of(self, meaning: Meaning) -> int:
        if isinstance(meaning, Unread):
            return self.bands.blank + 1 if meaning == Unread.BLANK else _DOUBTFUL
        if self.field.holds == "level":
            return self.bands.levels.index(str(meaning)) + 1
        return int(self.bands.of(pl.Series([self.field.plain(meaning)]))[0]) + 1

    def _word(self, text: str) -> str:
        """The band of a known text, or 0. MATCH would take * and ? for wildcards."""
        bands = {meaning: self._band_of(meaning) for meaning in set(self.known.words.values())}
        words = {
            word: bands[meaning]
            for form, meaning in self.known.words.items()
            for word in tidied(form, _SWAPS, " ")
            if word
        }
        listed, meant = self.add("words", list(words)), self.add("their bands", [*words.values()])
        blank = self._band_of(self.known.blank)
        return f"IF(LEN({text}),SUMPRODUCT(EXACT({text},{listed})*{meant}),{blank})"

    def _unlisted(self, text: str) -> str:
        if not self.field.is_open:
            return "NA()"
        marks = self.add("marks of another spelling", [*self.known.characters, *self.known.marks])
        marked = f'SUMPRODUCT(--ISNUMBER(FIND({marks}," "&{text}&" ")))'
        return f"IF({marked},NA(),{self.bands.blank + 1})"

    def _parsed(self, text: str) -> str:
        """The number that a text of plain digits spells."""
        digits = f'SUBSTITUTE({text},"%","",1)' if self.field.percent else text
        places = ",".join(map(str, range(2, DIGITS + 2)))
        strays = f'FIND(MID({digits}&REPT("0",{DIGITS}),{{{places}}},1),"0123456789{self.decimal}")'
        first = f'ISNUMBER(FIND(LEFT({text}),"-0123456789"))'
        plain = f"AND(LEN({digits})<={DIGITS + 1},{first},SUMPRODUCT(--ISERROR({strays}))=0)"
        return f'IF({plain},_xlfn.NUMBERVALUE({text},"{self.decimal}","\'"),NA())'

    def _number(self, number: str) -> str:
        """The band of a known number, or 0. One that is too like an edge to tell is doubtful."""
        edges = [(edge, _DOUBTFUL) for edge, _ in self.bands.edges if not _is_kept(edge)]
        known = [
            (value, self._band_of(meaning if _is_kept(value) else Unread.DOUBTFUL))
            for value, meaning in (self.known.values | self.known.truths).items()
        ]
        spans = {_span(value): band for value, band in [*known, *edges]}
        if not spans:
            return ""
        for before, after in pairwise(sorted(spans)):
            if after[0] <= before[1]:
                spans[before] = spans[after] = _DOUBTFUL
        low, high = self.add("from", [s[0] for s in spans]), self.add("to", [s[1] for s in spans])
        meant = self.add("their bands", list(spans.values()))
        return f"SUMPRODUCT(({number}>={low})*({number}<={high})*{meant})"

    def _measured(self, number: str, tidy: str) -> str:
        """The band of any other number."""
        field, band = self.field, "1"
        if field.holds == "level":
            return str(self.bands.blank + 1) if field.is_open else "NA()"
        # A duration goes from days to seconds, without what a day's fraction lost.
        value = f"ROUND({number}*86400,6)" if field.holds == "duration" else number
        for op, title in ((">=", "bands begin at"), (">", "bands begin above")):
            edges = [edge for edge, below in self.bands.edges if below == (op == ">")]
            limits = [e.total_seconds() if isinstance(e, timedelta) else _serial(e) for e in edges]
            band += f"+SUMPRODUCT(--({value}{op}{self.add(title, limits)}))" if edges else ""
        if field.largest_share:  # 15 for 15% is refused, unless it is text that has the sign.
            return f'IF(AND(ABS({number})>{field.largest_share},RIGHT({tidy})<>"%"),NA(),{band})'
        if field.holds == "date":
            return f"IF(OR({number}<{_FIRST_SURE_DAY},{number}>{_LAST_DAY}),NA(),{band})"
        return band


def _literal(text: str) -> str:
    return f'"{text}"' if text >= " " else f"CHAR({ord(text)})"


def _serial(value: Any) -> float:
    """A plain value as a spreadsheet holds it: dates and durations in days."""
    if isinstance(value, datetime):
        value -= _DAY_ZERO
    return value / timedelta(days=1) if isinstance(value, timedelta) else float(value)


def _is_kept(value: Any) -> bool:
    """Whether every spreadsheet holds this value exactly."""
    if isinstance(value, datetime):
        return value.microsecond % 1000 == 0
    if isinstance(value, timedelta):
        return value.microseconds % 1000 == 0
    return len(Decimal(repr(value)).normalize(Context(prec=99)).as_tuple().digits) <= DIGITS


def _span(value: Any) -> tuple[float, float]:
    """The numbers that a spreadsheet may hold for a plain value."""
    number = _serial(value)
    if isinstance(value, datetime | timedelta):
        early = isinstance(value, datetime) and number < _FIRST_SURE_DAY
        return number - early - _MILLISECOND / 2.5, number + _MILLISECOND / 2.5
    slack = 0 if _is_kept(value) else abs(number) * 10 ** (1 - DIGITS)
    return number - slack, number + slack
