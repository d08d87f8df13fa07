"""The scorecard as a workbook whose formulas grade the cases that are typed or pasted into it.

No formula holds text of the user's: names, levels and grades stand in cells of their own, as
text, and are looked up there. Hidden columns find the band of each cell of a case. Points and rules
are lists by band, so no formula grows with their number.
"""

import io
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from monograde.handover.fields import Field
from monograde.handover.scorecard.bands import Bands
from monograde.handover.scorecard.reasons import NAMES, REASONS, Codes
from monograde.handover.scorecard.sheet_formulas import FormulaReader, InputReader
from monograde.handover.scorecard.sheet_reading import CellReader
from monograde.handover.scorecard.structure import LAST, ColumnPoints, Override, Structure
from monograde.handover.scorecard.text import as_text
from monograde.tables.files.sheet_writer import write_cell
from monograde.tables.formats import TEXT

ROWS = 2000  # that come with formulas; copying the last one down gives more
MOST_FORMULAS = 200_000  # for a hierarchy, which has fewer rows if need be

_ROW = "@"  # in a formula, stands for the number of its row
_HELP = (
    "Type or paste cases under the headers of the sheet Cases; each gets its grade and reasons.",
    "The first {:,} rows have formulas. For more, copy the whole last row down.",
    "A row that is blank in every column is graded only once it is named under 'case'.",
)


def as_workbook(card: Structure) -> bytes:
    packed = io.BytesIO()
    with Workbook(packed, {"in_memory": True}) as book:
        cases, words = book.add_worksheet("Cases", _AsWritten), book.add_worksheet("Scorecard")
        formulas = _Formulas(card, _Tables(book))
        _write_cases(book, cases, card, formulas)
        words.hide_gridlines(2)
        words.set_column(0, 0, 125)
        even = book.add_format({"font_name": "Consolas"})
        tips = [line.format(formulas.rows) for line in _HELP]
        for row, line in enumerate([*as_text(card).split("\n"), "", *tips]):
            write_cell(words, row, 0, line, even)
    return packed.getvalue()


class _AsWritten(Worksheet):
    """Skips XlsxWriter's search of each formula for recent functions. These bear their prefix."""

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
        read = [each for field in card.fields for each in field.sources]
        read.sort(key=lambda each: each.holds != "level")  # Such a column gets its choices.
        headers = dict.fromkeys(each.header for field in card.fields for each in field.sources)
        self.asked = [next(each for each in read if each.header == header) for header in headers]
        self.first = 1 + len(self.asked)
        last = card.sections[LAST]
        summed = self.first + 1 + bool(last.points) + len(last.points)
        earlier = list(card.parts.items())[:-1]
        self.start = (
            summed + REASONS + len(earlier) + sum(bool(each.inputs) for each in card.fields)
        )
        self.hidden: list[tuple[str, str]] = []
        self.band: dict[object, str] = {}  # by `_key`
        self.readings: list[tuple[int, str]] = []  # a cell's place, and what is then an error
        told = {_key(b): b for section in card.sections.values() for b in section.bands.values()}
        columns = (bands for bands in told.values() if not bands.field.is_part)
        worked = {bands.field.column: shown for bands in columns if (shown := self._read(bands))}

        # -1 for an empty row, 0 for a sound one, or else the place of a cell that cannot be read
        faults = [f"{j}*ISERROR({cell})" for j, cell in self.readings]
        state = f"IF(COUNTA({_at(0)}:{_at(self.first - 1)})=0,-1,MAX({','.join(['0', *faults])}))"
        fault = self.fault = self._hide("state", state)

        places: dict[str, str] = {}
        for name, section in earlier:
            places[name] = self._hide(f"{name}: place", self._if_sound(self._grades(section)[1]))
            for key, bands in told.items():
                if bands.field.is_part and bands.field.column == name:
                    own = [bands.levels.index(grade) + 1 for grade in section.grades]
                    self.band[key] = f"INDEX({tables.add(f'{name}: bands', own)},{places[name]}+1)"
        base, grade = self._grades(last, _at(self.first + 1) if last.points else "")

        names = tables.add("grades", card.grades)
        titles = f"$B$1:${xl_col_to_name(max(self.first - 1, 1))}$1"
        unread = f'IF({fault}<0,"","Cannot read "&INDEX({titles},1,{fault}))'
        self.shown = [("grade", f"IF({fault}=0,INDEX({names},{grade}+1),{unread})")]
        if last.points:
            parts = f"{_at(self.first + 2)}:{_at(summed - 1)}"
            self.shown.append(("points", self._if_sound(f"SUM({parts})")))
        others = [(f"points for {each.column}", self._points(last, each)) for each in last.points]
        others += zip(NAMES, self._reasons(last, base, grade), strict=True)
        for name, section in earlier:
            listed = tables.add(f"{name}: grades", section.grades)
            others.append((name, f"INDEX({listed},{places[name]}+1)"))
        self.shown += [(name, self._if_sound(own)) for name, own in [*others, *worked.items()]]
        most = MOST_FORMULAS // len([*self.shown, *self.hidden])
        self.rows = min(ROWS, max(most // 100, 1) * 100) if card.parts else ROWS

    def _if_sound(self, formula: str) -> str:
        return f'IF({self.fault}=0,{formula},"")'

    def _grades(self, card: Structure, total: str = "") -> tuple[str, str]:
        """A section's grade, from 0, before and after its rules. `total` may hold its points."""
        cutoffs = [cutoff for cutoff in card.cutoffs if cutoff is not None]
        grade = str(card.by_total(0))
        if card.points and cutoffs:
            total = total or "+".join(self._points(card, each) for each in card.points)
            grade = f"SUMPRODUCT(--({total}>={self.tables.add('cut-offs', cutoffs)}))"
        base = grade = self._hide("by the total", self._if_sound(grade)) if total else grade
        for _, rules in groupby(card.overrides, key=lambda rule: rule.bound):
            grade = self._hide("rules", self._if_sound(self._overridden(card, grade, list(rules))))
        return base, grade

    def _read(self, bands: Bands) -> str | None:
        """Find the band of one column. For a formula, give what shows its value."""
        field, sheet = bands.field, (self.tables.add, self._hide)
        places = {each.header: j for j, each in enumerate(self.asked, 1)}
        if not field.inputs:
            j = places[field.header]
            self.band[_key(bands)] = CellReader(bands, self._decimal(field), *sheet).band(_at(j))
            self.readings.append((j, self.band[_key(bands)]))
            return None
        amounts = {}
        for each in field.inputs:
            j, reader = places[each.header], InputReader(each, self._decimal(each), *sheet)
            amounts[each.column], reading = reader.read(_at(j), field.calculation.largest)
            self.readings.append((j, reading))
        formula = FormulaReader(bands, amounts, *sheet)
        self.band[_key(bands)] = formula.band()
        return formula.shown()

    def _hide(self, header: str, formula: str) -> str:
        self.hidden.append((header, formula))
        return _at(self.start + len(self.hidden) - 1)

    def _decimal(self, field: Field) -> str:
        """The mark under which the project takes 1.250 or 1,250 for a fraction."""
        marks = (self.card.file.get("decimal"), *field.conventions, self.card.decimal)
        return next((mark for mark in marks if mark in (".", ",")), ".")

    def _points(self, card: Structure, each: ColumnPoints) -> str:
        return self._by_band("points", card.bands[each.column], card.by_band[each.column])

    def _by_band(self, title: str, bands: Bands, numbers: np.ndarray) -> str:
        listed = self.tables.add(f"{bands.field.column}: {title} by band", numbers.tolist())
        return f"INDEX({listed},{self.band[_key(bands)]})"

    def _overridden(self, card: Structure, grade: str, rules: Sequence[Override]) -> str:
        """The grade after some rules that all raise it, or all lower it."""
        bound = rules[0].bound
        end = 0 if bound == "at least" else len(card.grades) - 1
        moves = [abs(card.grades.index(rule.grade) - end) for rule in rules]
        furthest = self._most(
            card, bound, rules, self.tables.add(f"{bound}: grades from the end", moves)
        )
        return f"MIN({grade},{end}-{furthest})" if end else f"MAX({grade},{furthest})"

    def _most(self, card: Structure, title: str, rules: Sequence[Override], numbers: str) -> str:
        """The largest of the `numbers` whose rule the case meets, or 0.

        For each rule and column, a text has a letter for each band: y if it passes, and else n.
        """
        masks, factors = [card.masks(rule) for rule in rules], [numbers]
        for name in dict.fromkeys(name for own in masks for name in own):
            anything = np.ones(card.bands[name].blank + 1, bool)
            letters = ["".join(np.where(own.get(name, anything), "y", "n")) for own in masks]
            listed = self.tables.add(f"{title}: bands of {name}", letters)
            factors.append(f'(MID({listed},{self.band[_key(card.bands[name])]},1)="y")')
        return f"SUMPRODUCT(MAX({'*'.join(factors)}))"

    def _reasons(self, card: Structure, base: str, grade: str) -> Iterator[str]:
        """Each reason code, given the cells of the grade before and after the rules."""
        codes, add, rules, if_sound = Codes(card), self.tables.add, card.overrides, self._if_sound
        ranks = [
            self._hide(f"{name}: loss", if_sound(self._by_band("ranks", card.bands[name], own)))
            for name, own in codes.ranks.items()
        ]
        decided = "0"
        if rules:  # They are numbered from the last, so that the first is the largest.
            numbers = add("rules: from the last", range(len(rules), 0, -1))
            grades = add("rules: grades", [card.grades.index(rule.grade) for rule in rules])
            lowers = add("rules: lower", [int(not rule.raises) for rule in rules])
            deciding = f"{numbers}*({grades}={grade})*({lowers}+({base}<{grade})>0)"
            decided = self._hide(
                "deciding rule", if_sound(self._most(card, "rules", rules, deciding))
            )
        listed = [*(name for name, _ in codes.ranked), *codes.rules[::-1]]
        names, first_unmet = add("reasons", listed + codes.unmet), len(listed) + 1
        for place in range(REASONS):
            rank = f"LARGE({ranks[0]}:{ranks[-1]},{place + 1})" if place < len(ranks) else "0"
            unmet = '""' if place else f'INDEX({names},{first_unmet}+{grade})&""'
            code = f"IF({rank}>0,INDEX({names},{rank}),{unmet})"
            by_rule = '""' if place else f"INDEX({names},{len(codes.ranked)}+{decided})"
            yield f'IF({decided}>0,{by_rule},IF({grade}={len(card.grades) - 1},"",{code}))'


def _write_cases(book: Any, sheet: Any, card: Structure, formulas: _Formulas) -> None:
    style = {"bold": True, "text_wrap": True, "valign": "top", "bottom": 1}
    asked = book.add_format(style | {"bg_color": "#FDF3DC"})
    worked = book.add_format(style | {"bg_color": "#EBEEFA"})
    write_cell(sheet, 0, 0, "case", asked)
    for j, each in enumerate(formulas.asked, 1):
        write_cell(sheet, 0, j, each.header, asked)
        usual = {"date": "yyyy-mm-dd", "duration": "[h]:mm:ss"}.get(each.holds, "General")
        code = (
            TEXT if each.holds == "level" else usual if each.format in ("", TEXT) else each.format
        )
        sheet.set_column(j, j, 14, book.add_format({"num_format": code}))
        if each.declared.levels:
            source = formulas.tables.add(f"{each.column}: choices", each.declared.levels)
            choices = {"validate": "list", "source": f"={source}", "show_error": False}
            sheet.data_validation(1, j, formulas.rows, j, choices)
    taken = {each.header.casefold() for each in formulas.asked}
    for j, (header, formula) in enumerate([*formulas.shown, *formulas.hidden], formulas.first):
        write_cell(sheet, 0, j, f"scorecard {header}" if header in taken else header, worked)
        hidden = j >= formulas.first + len(formulas.shown)
        look = book.add_format({"bold": j == formulas.first})
        sheet.set_column(j, j, 22 if j == formulas.first else 12, look, {"hidden": hidden})
        for row in range(1, formulas.rows + 1):
            sheet.write_formula(row, j, formula.replace(_ROW, str(row + 1)), look, "")
    sheet.set_row(0, 48)
    sheet.freeze_panes(1, 1)


def _key(bands: Bands) -> object:
    """Sections that tell the same bands of a column apart share the cell that finds them."""
    return bands.field.column, bands.levels, bands.edges


def _at(column: int) -> str:
    return f"{xl_col_to_name(column)}{_ROW}"
