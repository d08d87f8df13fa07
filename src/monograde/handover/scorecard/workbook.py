"""The scorecard as a workbook whose formulas grade the cases that are typed or pasted into it.

No formula holds text of the user's: names, levels and grades stand in cells of their own, as
text, and are looked up there. Each cell of a case is first read into a hidden column, as a
number or a level's place; there "" is a blank, and an error is a cell that cannot be read.
"""

import io
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from itertools import groupby
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from monograde.handover.conditions import Condition
from monograde.handover.fields import Field
from monograde.handover.scorecard.structure import ColumnPoints, Override, Structure
from monograde.handover.scorecard.text import as_text
from monograde.tables.files.sheet_writer import write_cell

ROWS = 2000  # that come with formulas; copying the last one down gives more
LONGEST_FORMULA = 7000  # Excel takes 8,192 characters
MOST_ARGUMENTS = 100

_ROW = "@"  # in a formula, stands for the number of its row
_DAY_ZERO = datetime(1899, 12, 30)
_HELP = (
    "Type or paste cases under the headers of the sheet Cases; each gets its grade at once.",
    f"The first {ROWS:,} rows have formulas. For more, copy the whole last row down.",
    "A row that is blank in every column is graded only once it is named under 'case'.",
)


def as_workbook(card: Structure) -> bytes:
    packed = io.BytesIO()
    with Workbook(packed, {"in_memory": True}) as book:
        cases, words = book.add_worksheet("Cases", _AsWritten), book.add_worksheet("Scorecard")
        _write_cases(book, cases, card, _Formulas(card, _Tables(book)))
        words.hide_gridlines(2)
        words.set_column(0, 0, 125)
        even = book.add_format({"font_name": "Consolas"})
        for row, line in enumerate([*as_text(card).split("\n"), "", *_HELP]):
            write_cell(words, row, 0, line, even)
    return packed.getvalue()


class _AsWritten(Worksheet):
    """Skips XlsxWriter's search of each formula for recent functions. These use none."""

    def _prepare_formula(self, formula: str, expand_future_functions: bool = False) -> str:
        return formula


class _Tables:
    """The sheet of lists that the formulas look things up in, side by side."""

    def __init__(self, book: Any) -> None:
        self.sheet = book.add_worksheet("Tables")
        self.head = book.add_format({"bold": True, "text_wrap": True, "valign": "top"})
        self.plain, self.used = book.add_format(), 0

    def add(self, title: str, values: Sequence[Any]) -> str:
        """Write a list, and give its address."""
        write_cell(self.sheet, 0, self.used, title, self.head)
        self.sheet.set_column(self.used, self.used, 16)
        for row, value in enumerate(values, 1):
            write_cell(self.sheet, row, self.used, value, self.plain)
        letter = xl_col_to_name(self.used)
        self.used += 1
        return f"Tables!${letter}$2:${letter}${len(values) + 1}"


class _Formulas:
    """The formulas of one row, each with its header: those `shown`, and then those `hidden`."""

    def __init__(self, card: Structure, tables: _Tables) -> None:
        self.card, self.tables = card, tables
        self.first = 1 + len(card.fields)
        start = self.first + 1 + bool(card.points) + len(card.points)
        self.read = {each.column: _at(start + 1 + j) for j, each in enumerate(card.fields)}
        fault = _at(start)
        readings = [self._reading(each, _at(1 + j)) for j, each in enumerate(card.fields)]

        # -1 for an empty row, 0 for a sound one, or else the place of a cell that cannot be read
        faults = [f"{j}*ISERROR({cell})" for j, cell in enumerate(self.read.values(), 1)]
        state = f"IF(COUNTA({_at(0)}:{_at(self.first - 1)})=0,-1,MAX({','.join(['0', *faults])}))"
        self.hidden = [("state", state)]
        self.hidden += [(f"read {e.header}", r) for e, r in zip(card.fields, readings, strict=True)]

        def if_sound(formula: str) -> str:
            return f'IF({fault}=0,{formula},"")'

        total = _at(self.first + 1)
        cutoffs = [cutoff for cutoff in card.cutoffs if cutoff is not None]
        grade = str(len(cutoffs))
        if card.points and cutoffs:
            grade = f"SUMPRODUCT(--({total}>={tables.add('cut-offs', cutoffs)}))"
        for function, terms in self._steps(card.overrides):
            self.hidden.append(("rules", if_sound(f"{function}({grade},{terms})")))
            grade = _at(start + len(self.hidden) - 1)

        names = tables.add("grades", card.grades)
        headers = f"$B$1:${xl_col_to_name(max(self.first - 1, 1))}$1"
        unread = f'IF({fault}<0,"","Cannot read "&INDEX({headers},1,{fault}))'
        self.shown = [("grade", f"IF({fault}=0,INDEX({names},{grade}+1),{unread})")]
        if card.points:
            parts = f"{_at(self.first + 2)}:{_at(start - 1)}"
            self.shown.append(("points", if_sound(f"SUM({parts})")))
        self.shown += [(f"points for {e.column}", if_sound(self._points(e))) for e in card.points]

    def _reading(self, each: Field, cell: str) -> str:
        """Words are compared by EXACT, since MATCH would take * and ? for wildcards."""
        levels = self.card.levels.get(each.column, ())
        places = {form: -1 for form in _words(each.blank_forms()) if form}
        for place, level in enumerate(levels, 1):
            places |= dict.fromkeys(_words(each.forms(level)), place)
        if each.holds == "truth":
            places |= {"false": 1, "true": 2}
        forms = self.tables.add(f"{each.column}: words", list(places))
        meanings = self.tables.add(f"{each.column}: meanings", list(places.values()))
        word = f"LOWER(TRIM({cell}))"
        found = f"SUMPRODUCT(EXACT({word},{forms})*{meanings})"
        unknown = '""' if each.holds == "level" and not each.declared.levels else "NA()"
        meant = f"{found}-1" if each.holds == "truth" else found
        looked_up = f'IF({word}="","",CHOOSE(2+SIGN({found}),"",{unknown},{meant}))'
        if each.holds == "level":
            return looked_up
        # A duration goes from days to seconds, without what a day's fraction lost.
        value = f"ROUND({cell}*86400,6)" if each.holds == "duration" else cell
        if tests := ",".join(f"{value}={_number(each, code)}" for code in each.blanks):
            value = f'IF(OR({tests}),"",{value})'
        reading = f"IF(ISNUMBER({cell}),{value},{looked_up})"
        if each.codes:
            codes = self.tables.add(f"{each.column}: codes", _words(each.codes))
            counts = [_number(each, limit) for limit in each.codes.values()]
            values, coded = self.tables.add("count as", counts), f"EXACT({word},{codes})"
            return f"IF(SUMPRODUCT(--{coded}),SUMPRODUCT({coded}*{values}),{reading})"
        return reading

    def _points(self, each: ColumnPoints) -> str:
        cell, field = self.read[each.column], self.card.by_column[each.column]
        if each.levels:
            levels = self.card.levels[each.column]
            given = dict(zip(each.levels, each.points, strict=True))
            self.tables.add(f"{each.column}: levels", [*levels, "blank"])
            points, place = [given.get(level, each.blank) for level in levels], cell
        else:
            limits = [_number(field, limit) for limit in each.breaks]
            points, place = list(each.points), "1"
            if limits:
                place = (
                    f"1+SUMPRODUCT(--({cell}>={self.tables.add(f'{each.column}: breaks', limits)}))"
                )
        table = self.tables.add(f"{each.column}: points, blank last", [*points, each.blank])
        return f"INDEX({table},IF(ISNUMBER({cell}),{place},{len(points) + 1}))"

    def _steps(self, overrides: Iterable[Override]) -> Iterable[tuple[str, str]]:
        """Runs of overrides in one direction, each short enough for one formula."""
        for bound, rules in groupby(overrides, key=lambda rule: rule.bound):
            function, idle = ("MAX", 0) if bound == "at least" else ("MIN", len(self.card.grades))
            terms: list[str] = []
            for rule in rules:
                tests = ",".join(map(self._holds, rule.conditions)) or "TRUE"
                term = f"IF(AND({tests}),{self.card.grades.index(rule.grade)},{idle})"
                longer = ",".join([*terms, term]).replace(_ROW, "1048576")
                if terms and (len(longer) > LONGEST_FORMULA or len(terms) == MOST_ARGUMENTS):
                    yield function, ",".join(terms)
                    terms = []
                terms.append(term)
            yield function, ",".join(terms)

    def _holds(self, test: Condition) -> str:
        cell, field = self.read[test.column], self.card.by_column[test.column]
        if test.op in ("in", "not in"):
            places = sorted(self.card.levels[test.column].index(v) + 1 for v in test.levels)
            passes = f"OR({','.join(f'{cell}={place}' for place in places)})" if places else "FALSE"
            if len(places) > 2 and places[-1] - places[0] == len(places) - 1:
                passes = f"AND({cell}>={places[0]},{cell}<={places[-1]})"
            passes = passes if test.op == "in" else f"NOT({passes})"
        else:
            passes = (
                "TRUE" if test.op == "known" else f"{cell}{test.op}{_number(field, test.value)}"
            )
        return f"IF(ISNUMBER({cell}),{passes},{str(test.or_blank).upper()})"


def _write_cases(book: Any, sheet: Any, card: Structure, formulas: _Formulas) -> None:
    style = {"bold": True, "text_wrap": True, "valign": "top", "bottom": 1}
    asked = book.add_format(style | {"bg_color": "#FDF3DC"})
    worked = book.add_format(style | {"bg_color": "#EBEEFA"})
    write_cell(sheet, 0, 0, "case", asked)
    for j, each in enumerate(card.fields, 1):
        write_cell(sheet, 0, j, each.header, asked)
        usual = {"date": "yyyy-mm-dd", "duration": "[h]:mm:ss", "level": "@"}
        code = "@" if each.holds == "level" else each.format or usual.get(each.holds, "General")
        sheet.set_column(j, j, 14, book.add_format({"num_format": code}))
        if each.declared.levels:
            source = formulas.tables.add(f"{each.column}: choices", each.declared.levels)
            choices = {"validate": "list", "source": f"={source}", "show_error": False}
            sheet.data_validation(1, j, ROWS, j, choices)
    taken = {each.header.casefold() for each in card.fields}
    for j, (header, formula) in enumerate([*formulas.shown, *formulas.hidden], formulas.first):
        write_cell(sheet, 0, j, f"scorecard {header}" if header in taken else header, worked)
        hidden = j >= formulas.first + len(formulas.shown)
        look = book.add_format({"bold": j == formulas.first})
        sheet.set_column(j, j, 22 if j == formulas.first else 12, look, {"hidden": hidden})
        for row in range(1, ROWS + 1):
            sheet.write_formula(row, j, formula.replace(_ROW, str(row + 1)), look, "")
    sheet.set_row(0, 48)
    sheet.freeze_panes(1, 1)


def _at(column: int) -> str:
    return f"{xl_col_to_name(column)}{_ROW}"


def _words(forms: Iterable[str]) -> list[str]:
    """The forms as LOWER(TRIM()) leaves them."""
    return [" ".join(filter(None, form.split(" "))).lower() for form in forms]


def _number(field: Field, limit: Any) -> Any:
    """A limit as the hidden columns hold it: a date in days, and a duration in seconds."""
    return (field.plain(limit) - _DAY_ZERO) / timedelta(days=1) if field.holds == "date" else limit
