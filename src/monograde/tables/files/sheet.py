"""A sheet in memory: its cells' values and number formats, with merged cells filled in."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from monograde.tables.files.markup import Markup


class Sheet:
    """`values` and `codes` run by column and then by row, from A1. A blank or an error is None."""

    def __init__(self, sheet: Any, markup: Markup) -> None:
        self.height, width = (end + 1 for end in sheet.end or (-1, -1))
        self.values: list[list[Any]] = [[] for _ in range(width)]
        rows = rows_of(sheet)
        while some := list(islice(rows, 1_000)):
            for column, cells in zip(self.values, zip(*some, strict=True), strict=True):
                column += [None if cell == "" else cell for cell in cells] if "" in cells else cells
        self.codes = [(markup.codes[j] + [""] * self.height)[: self.height] for j in range(width)]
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
