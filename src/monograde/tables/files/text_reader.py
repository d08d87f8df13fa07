"""Read text with separators: CSV, TSV and their kin. Every cell stays text."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from statistics import mode

import polars as pl

from monograde.errors import TableError
from monograde.tables.cells import choice_error, first_true
from monograde.tables.files.apostrophes import unguard
from monograde.tables.files.blocks import QUOTED, Block, read_blocks
from monograde.tables.files.encoding import find_encoding
from monograde.tables.files.extra_rows import extra_rows_error, skipped
from monograde.tables.files.header import Layout, count_names, find_layout
from monograde.tables.files.matrix import find_matrix
from monograde.tables.files.source import Batch, Guide, Source, empty
from monograde.tables.limits import MAX_COLUMNS, check_size
from monograde.tables.look import Look

BLOCK_BYTES = 8_000_000

_USUAL = ",;\t|"
_RARE = " :^~"  # taken for a separator only where that brings out the spec's names
_NONE = "\x1f"  # for a file of one column
_HEAD_BYTES = 200_000
_MOST_NOTES = 30


def open_text(path: Path, guide: Guide) -> Source:
    """Work out the encoding, the separator and the header from the start of the file."""
    encoding = find_encoding(path, guide.settings.encoding)
    start = "".join(block.text for block in islice(read_blocks(path, encoding, _HEAD_BYTES), 2))
    separator = _find_separator(start, guide)
    rows = (row for b in read_blocks(path, encoding, _HEAD_BYTES) for row in b.rows(separator))
    head = dict(islice(rows, guide.head_rows))
    check_size(0, max(map(len, head.values()), default=0), path.name)
    head = {line: unguard(pl.Series(cells)).to_list() for line, cells in head.items()}
    place = f"{path.name}, line"
    if matrix := find_matrix(head, guide, place):
        return matrix
    layout = find_layout(head, guide, path.name)
    body = {line: len(row) for line, row in head.items() if line >= layout.start}
    if not body:
        raise empty(path.name)
    layout = replace(layout, start=min(body))  # The header may run over several lines.
    most = max(len(head[layout.header or layout.start]), mode(body.values()))
    table = _TextTable(path, encoding, separator, layout, most, guide.settings.skip_rows)
    look = Look(
        separator=separator if separator in _USUAL else None,
        point_by_default=separator in (",", _NONE),
    )
    return Source(table.batches, len(layout.names), place, look, layout.header is None)


@dataclass(frozen=True)
class _TextTable:
    path: Path
    encoding: str
    separator: str
    layout: Layout
    most_cells: int  # in a row; more than the names where rows end in a separator
    skip_rows: tuple[str, ...] | None

    def batches(self) -> Iterator[Batch]:
        names = self.layout.names
        for block in read_blocks(self.path, self.encoding, BLOCK_BYTES, self.layout.start):
            rows = block.regular(self.separator, self.most_cells) or self._irregular(block)
            if "'" in block.text:
                rows = Batch(pl.DataFrame([unguard(cells) for cells in rows.frame]), rows.lines)
            rows = rows[~skipped(rows.frame, self.skip_rows)]
            for j in set(range(self.most_cells)) - set(names):
                if (row := first_true(rows.frame[:, j].str.contains(r"\S"))) is not None:
                    raise self._unnamed(j, f"{self.path.name}, line {rows.lines[row]}")
            yield Batch(pl.DataFrame({n: rows.frame[:, j] for j, n in names.items()}), rows.lines)

    def _irregular(self, block: Block) -> Batch:
        """The block's rows, of which none may be too short or too long unless it is skipped."""
        found, width = dict(block.rows(self.separator)), max(self.layout.names) + 1
        lines, counts = pl.Series(list(found)), pl.Series(map(len, found.values()), dtype=pl.Int64)
        filled = [row + [""] * (self.most_cells - len(row)) for row in found.values()]
        cells = pl.DataFrame(
            pl.Series(str(j), [row[j] or None for row in filled], pl.String)
            for j in range(self.most_cells)
        )
        ragged = ~counts.is_between(width, self.most_cells) & ~skipped(cells, self.skip_rows)
        if (row := first_true(ragged)) is None:
            return Batch(cells, lines.cast(pl.UInt32))
        place = f"{self.path.name}, line {lines[row]}"
        lone = (ragged & (counts == 1) & cells[:, 0].str.contains(r"[^\W\d]")).arg_true().to_list()
        if row in lone and len(lone) <= _MOST_NOTES:
            raise extra_rows_error(cells, lone, "stands alone on its line", place, self.skip_rows)
        remedy = f"Put quotes around a cell that holds {self.separator!r}."
        if counts[row] < width:
            remedy = "Write a separator for each blank cell too; if this is a note, remove it."
        cause = f"expected {width} cells, but found {counts[row]}."
        raise TableError(cause, place=place, remedy=remedy)

    def _unnamed(self, j: int, place: str) -> TableError:
        names = list(self.layout.names.values())
        if not j == len(names) == self.most_cells - 1:
            remedy = "Name that column in the header, or remove the cell."
            return TableError(f"cell {j + 1} lies under no name.", place=place, remedy=remedy)
        return choice_error(
            f"the rows have {j + 1} cells but the header has {j}: the first column lacks a name, "
            "as in a file from R, or else the last one does.",
            place,
            "names",
            {"The first": ["row_name", *names], "The last": [*names, f"column_{j + 1}"]},
            "Add the name to the header, or list all the `names` under [file] in the spec.",
        )


def _find_separator(text: str, guide: Guide) -> str:
    """The separator that brings out most of the wanted names, or else splits most rows alike.

    `csv.Sniffer` gives up on a file with titles or empty rows.
    """

    def first_lines(text: str, count: int) -> list[str]:
        return [line for line in re.split(r"[\r\n]", text) if line.strip(" \t,;")][:count]

    def names_under(mark: str) -> int:
        lines = (line for line in starts if mark in _USUAL or not re.search(f"[{_USUAL}]", line))
        rows = (line.split(mark, MAX_COLUMNS) for line in lines if mark in line)
        return max((count_names(cells, guide.wanted) for cells in rows), default=0)

    def rows_alike(mark: str) -> int:
        return max(Counter(row.count(mark) for row in bare if mark in row).values(), default=0)

    starts = first_lines(text.replace('"', ""), 30 if guide.wanted else 0)
    alone = len(guide.wanted) == 1 and count_names(starts, guide.wanted)
    if names_under(best := max(_USUAL if alone else _USUAL + _RARE, key=names_under)):
        return best
    if alone:
        return _NONE
    bare = first_lines(re.sub(QUOTED, "x", text), guide.head_rows)
    best = max("\t;|,", key=rows_alike)  # Of equals the comma is last, being a decimal mark too.
    return best if 2 * rows_alike(best) >= len(bare) or rows_alike(best) > 1 else ","
