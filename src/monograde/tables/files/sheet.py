"""A sheet in memory: its cells' values and number formats, with merged cells filled in."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import compress, islice
from statistics import multimode
from typing import Any

import polars as pl

from monograde.tables.files.header import Layout
from monograde.tables.files.markup import Markup
from monograde.tables.files.source import Guide
from monograde.tables.formats import TEXT, clock_text, number_format
from monograde.tables.look import Look
from monograde.tables.names import spelling
from monograde.tables.numbers import unmistakable

_DOUBTFUL = r"^\W*[0-9][0-9. ]*(?:,[0-9]+|\.[0-9]{3})\W*$"  # text like 0,5 or 1.234
_LONG_SPAN = re.compile(r"PT([0-9]+)H([0-9]+)M([0-9.]+)S")  # Calamine leaves those of ods as text.
_DAYS_ZERO = {1900: datetime(1899, 12, 31), 1904: datetime(1904, 1, 1)}


class Sheet:
    """`values` and `codes` run by column and then by row, from A1. A blank or an error is None.

    So is a formula that was never calculated. `uncalculated` has their rows, from 1, by column.
    """

    def __init__(self, sheet: Any, markup: Markup) -> None:
        self.height, width = (end + 1 for end in sheet.end or (-1, -1))
        self.values: list[list[Any]] = [[] for _ in range(width)]
        rows = rows_of(sheet)
        while some := list(islice(rows, 1_000)):
            for column, cells in zip(self.values, zip(*some, strict=True), strict=True):
                column += [None if cell == "" else cell for cell in cells] if "" in cells else cells
        self.codes = [(markup.codes[j] + [""] * self.height)[: self.height] for j in range(width)]
        self.uncalculated: dict[int, list[int]] = {}
        for j, formulas in markup.formulas.items():
            stored = [i for i in formulas if i < self.height and j < width]
            if not any(self.values[j][i] for i in stored):
                self.uncalculated[j] = [i + 1 for i in formulas]
                for i in stored:
                    self.values[j][i] = None
        merged = markup.merged if markup.is_ods else sheet.merged_cell_ranges
        self._merged = [
            (range(top, min(bottom + 1, self.height)), range(left, right + 1))
            for (top, left), (bottom, right) in merged
            if top < self.height and left < width and self.values[left][top] is not None
        ]

    def fill_down(self) -> None:
        """Give merged cells their first one's value, but for rows that only make another taller."""
        covered = {i for rows, _ in self._merged for i in rows[1:]}
        own = {i for i in covered if self._count_filled(i)}
        for rows, columns in self._merged:
            for i in own.intersection(rows[1:]):
                self._copy(rows[0], columns[0], i, columns[0])

    def fill_across(self, start: int) -> tuple[int, ...]:
        """Likewise along the rows from `start`, but for headings: rows that are one merged cell.

        Return the numbers of those, from 1.
        """
        headings = []
        for rows, columns in self._merged:
            for i in rows if rows[0] >= start and len(columns) > 1 else ():
                if self._count_filled(i) == 1 and self.values[columns[0]][i] is not None:
                    headings.append(i + 1)
                    continue
                for j in columns[1 : len(self.values) - columns[0]]:
                    self._copy(i, columns[0], i, j)
        return tuple(headings)

    def typed_columns(self, layout: Layout, guide: Guide) -> tuple[pl.DataFrame, Look]:
        """The rows under the header as a frame, and each column's commonest format.

        A column has its own type, or is text if its cells differ in kind.
        """
        above = layout.start - 1
        texts = {cell for cells in self.values for cell in cells[above:] if type(cell) is str}
        doubt = pl.Series(list(texts), dtype=pl.String).str.contains(_DOUBTFUL).any()
        careful = doubt or guide.new_rows or guide.settings.decimal == ","
        columns, formats = {}, {}
        for j, (cells, codes) in enumerate(zip(self.values, self.codes, strict=True)):
            cells, codes = cells[above:], codes[above:]
            kinds = _kinds(cells)
            if kinds or j in layout.names:
                name = layout.names.get(j, f"unnamed_{j + 1}")
                columns[name] = _column(cells, codes, kinds, careful)
                if kinds == {str} and columns[name].dtype == pl.String:
                    formats[name] = TEXT
                elif any(codes):
                    formats[name] = min(multimode(filter(None, codes)))
        return pl.DataFrame(columns), Look(formats, point_by_default=not doubt)

    def _count_filled(self, row: int) -> int:
        return sum(cells[row] is not None for cells in self.values)

    def _copy(self, row: int, column: int, to_row: int, to_column: int) -> None:
        self.values[to_column][to_row] = self.values[column][row]
        self.codes[to_column][to_row] = self.codes[column][row]


def rows_of(sheet: Any) -> Iterator[list[Any]]:
    """The rows from A1. Calamine begins at the first row, but at the first filled column."""
    if sheet.start is not None:
        margin = [None] * sheet.start[1]
        for row in sheet.iter_rows(empty_as_none=True):
            yield margin + row


def _column(cells: list[Any], codes: list[str], kinds: set[type], careful: bool) -> pl.Series:
    """Numbers in several units become text that shows them."""
    if kinds <= {str} and not any(_LONG_SPAN.fullmatch(cell or "") for cell in cells[:100]):
        return pl.Series(cells, dtype=pl.String)
    if kinds <= {int, float}:
        if not _has_several_units(compress(codes, cells)):  # Zero fits any unit.
            numbers = pl.Series(cells, dtype=pl.Float64, strict=False)
            whole = ((numbers % 1 == 0) & (numbers.abs() < 2**63)).all()
            return numbers.cast(pl.Int64) if whole else numbers
    else:
        cells = list(map(_as_span, cells, codes))
        kinds = _kinds(cells)
        cells = [_widened(cell, kinds) for cell in cells]
        if len(_kinds(cells)) == 1:
            return pl.Series(cells)
    signed = _has_several_units(filter(None, codes))
    texts = [_text(cell, code, signed, careful) for cell, code in zip(cells, codes, strict=True)]
    return pl.Series(texts, dtype=pl.String)


def _kinds(cells: list[Any]) -> set[type]:
    return set(map(type, cells)) - {type(None)}


def _has_several_units(codes: Iterable[str]) -> bool:
    """Whether some cells are percents and others not, or there are two currencies."""
    styles = [number_format(code) for code in set(codes)]
    currencies = {style.unit for style in styles} - {""}
    return len({style.percent for style in styles}) > 1 or len(currencies) > 1


def _as_span(cell: Any, code: str) -> Any:
    """A day or more, under the format of a time of day, comes as a date in 1900 or 1904."""
    if isinstance(cell, str) and (parts := _LONG_SPAN.fullmatch(cell)):
        return timedelta(hours=int(parts[1]), minutes=int(parts[2]), seconds=float(parts[3]))
    if isinstance(cell, date) and cell.year in _DAYS_ZERO and re.match("h+:|m+:", code.lower()):
        return _widened(cell, {datetime}) - _DAYS_ZERO[cell.year]
    return cell


def _widened(cell: Any, kinds: set[type]) -> Any:
    """A date among moments is one too, and a time of day among spans."""
    if type(cell) is date and datetime in kinds:
        return datetime.combine(cell, time())
    if type(cell) is time and timedelta in kinds:
        return datetime.combine(date.min, cell) - datetime.min
    return cell


def _text(cell: Any, code: str, signed: bool, careful: bool) -> str | None:
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, timedelta):
        return clock_text(cell)
    if not isinstance(cell, int | float):
        return spelling(cell)
    style = number_format(code)
    number = float(Decimal(repr(cell)).scaleb(2 * style.percent))
    text = unmistakable(number) if careful else spelling(number)
    if style.percent:
        return f"{text}%"
    return f"{style.before}{text}{style.after}" if signed else text
