"""Read text with separators: CSV, TSV and their kin. Every cell stays text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import polars as pl

from monograde.errors import TableError
from monograde.tables.cells import choice_error, first_true
from monograde.tables.files import records as text_file
from monograde.tables.files.encoding import find_encoding
from monograde.tables.files.header import HEAD_ROWS, Placement, count_names, find_layout
from monograde.tables.files.records import (
    QUOTED,
    count_cells,
    read_records,
    split_cells,
    stray_quote,
    well_quoted,
    without_empty,
)
from monograde.tables.files.source import Batch, Guide, Source, empty, rows_per_batch, unpacked
from monograde.tables.files.strays import skipped, stray_error
from monograde.tables.limits import MAX_COLUMNS, check_size
from monograde.tables.look import Look

_USUAL = ",;\t|"
_RARE = " :^~"  # taken for a separator only where that brings out the spec's names
_NONE = "\x1f"  # for a file of one column
_HEAD_BYTES = 1_000_000
_MOST_NOTES = 30
_NAMES_CHARACTERS = 100_000  # of a row, searched for the spec's names


def open_delimited(path: Path, guide: Guide) -> Source:
    """Work out the encoding, the separator and the header from the start of the file."""
    encoding = find_encoding(path, guide.settings.encoding)
    first = _first_records(path, encoding, HEAD_ROWS + (guide.settings.header_row or 0))
    separator = _find_separator(first["record"].to_list(), guide.wanted)
    first = without_empty(first, separator)
    counts = count_cells(first["record"], separator)
    check_size(0, widest := max(counts, default=1), path.name)
    cells = split_cells(well_quoted(first, separator, path), separator, widest).fill_null("")
    head = {
        line: list(row[:count])
        for line, row, count in zip(first["line"], cells.rows(), counts, strict=True)
        if any(cell.strip() for cell in row)
    }
    layout = find_layout(head, guide, path.name)
    usual = Counter(len(row) for line, row in head.items() if line >= layout.start)
    most = max(len(head[layout.header or layout.start]), *(n for n, _ in usual.most_common(1)), 1)
    table = _TextTable(path, encoding, separator, layout, most, guide.settings.skip_rows)
    return Source(
        batches=table.batches,
        count_rows=table.count_rows,
        width=len(layout.names),
        place=f"{path.name}, line",
        headless=layout.header is None and not guide.settings.names,
        look=Look(
            separator=separator if separator in _USUAL else None,
            point_by_default=separator in (",", _NONE),
        ),
    )


@dataclass(frozen=True)
class _TextTable:
    path: Path
    encoding: str
    separator: str
    layout: Placement
    most_cells: int  # in a row; more than the names where rows end in a separator
    skip_rows: tuple[str, ...] | None

    def batches(self) -> Iterator[Batch]:
        for block in self._records():
            for records in block.iter_slices(rows_per_batch(self.most_cells)):
                yield self._cells(records)

    def count_rows(self, limit: int) -> int:
        with unpacked(self.path) as file:
            blocks = iter(lambda: file.read(text_file.BLOCK_BYTES), b"")
            lines = 1 + sum(max(block.count(b"\n"), block.count(b"\r")) for block in blocks)
        if lines <= limit:
            return lines
        return next((rows for rows in accumulate(map(len, self._records())) if rows > limit), limit)

    def _records(self) -> Iterator[pl.DataFrame]:
        for block in read_records(self.path, self.encoding, text_file.BLOCK_BYTES):
            yield without_empty(block.filter(pl.col("line") >= self.layout.start), self.separator)

    def _cells(self, records: pl.DataFrame) -> Batch:
        names, text = self.layout.names, well_quoted(records, self.separator, self.path)
        self._refuse_merged_rows(records)
        cells = split_cells(text, self.separator, self.most_cells)
        counts, lines = count_cells(text, self.separator), records["line"]
        if self.skip_rows:
            kept = ~skipped(cells, self.skip_rows)
            cells, counts, lines = cells.filter(kept), counts.filter(kept), lines.filter(kept)
        if (row := first_true(~counts.is_between(max(names) + 1, self.most_cells))) is not None:
            raise self._ragged(cells, counts, row, f"{self.path.name}, line {lines[row]}")
        for j in set(range(self.most_cells)) - set(names):
            if (row := first_true(cells[:, j].str.contains(r"\S"))) is not None:
                raise self._unnamed(j, f"{self.path.name}, line {lines[row]}")
        return Batch(pl.DataFrame({name: cells[:, j] for j, name in names.items()}), lines)

    def _ragged(self, cells: pl.DataFrame, counts: pl.Series, row: int, place: str) -> TableError:
        width, count = max(self.layout.names) + 1, counts[row]
        lone = ((counts == 1) & cells[:, 0].str.contains(r"[^\W\d]")).arg_true()
        if row in lone and len(lone) <= _MOST_NOTES:
            return stray_error(
                cells, lone.to_list(), "stands alone on its line", place, self.skip_rows
            )
        remedy = f"Put quotes around a cell that holds {self.separator!r}."
        if count < width:
            remedy = "Write a separator for each blank cell too; if this is a note, remove it."
        return TableError(f"expected {width} cells, but found {count}.", place=place, remedy=remedy)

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

    def _refuse_merged_rows(self, records: pl.DataFrame) -> None:
        """Two stray quotes make one well-formed cell of all between them. Its lines betray it."""
        width, text = max(self.layout.names) + 1, pl.col("record")
        suspects = records.filter(text.str.contains(r"[\r\n]")).filter(
            text.str.count_matches(self.separator, literal=True) >= 2 * (width - 1)
        )
        for line, record in suspects.iter_rows():
            rows = [part.split(self.separator) for part in re.split(r"[\r\n]+", record)]
            if width > 1 and all(len(row) == width for row in rows):
                # A narrow row is easily mimicked, so its numbers must line up too.
                shapes = {tuple(cell.strip('" -')[:1].isdigit() for cell in row) for row in rows}
                if width > 3 or (len(shapes) == 1 and (width == 3 or any(shapes.pop()))):
                    raise stray_quote(self.path, line)


def _first_records(path: Path, encoding: str, count: int) -> pl.DataFrame:
    """The first `count` records that hold anything, unless a great many empty ones come first."""
    blocks, found, seen = [], 0, 0
    for block in read_records(path, encoding, _HEAD_BYTES):
        blocks.append(block.filter(pl.col("record").str.contains(r"[^\s,;]")))
        found, seen = found + len(blocks[-1]), seen + len(block)
        if found >= count or seen > 100 * count:
            break
    if not blocks:
        raise empty(path.name)
    return pl.concat(blocks).head(count)


def _find_separator(records: Sequence[str], wanted: Sequence[str]) -> str:
    """The separator that brings out most of the wanted names, or else splits most rows alike."""
    starts = [record[:_NAMES_CHARACTERS].replace('"', "") for record in records[:30] if wanted]
    found = {
        mark: max(
            (count_names(s.split(mark, MAX_COLUMNS), wanted) for s in starts if mark in s),
            default=0,
        )
        for mark in _USUAL + _RARE
    }
    alone = count_names(starts, wanted) > 0
    if max(found.values()) > 0 and (len(wanted) > 1 or not alone or any(map(found.get, _USUAL))):
        return max(found, key=found.__getitem__)
    if alone and len(wanted) == 1:
        return _NONE
    bare = [re.sub(QUOTED, "", record[:_NAMES_CHARACTERS]) for record in records]

    def rows_alike(mark: str) -> int:
        return max(Counter(row.count(mark) for row in bare if mark in row).values(), default=0)

    best = max("\t;|,", key=rows_alike)  # Of equals the comma is last, being a decimal mark too.
    return best if 2 * rows_alike(best) >= len(bare) or rows_alike(best) > 1 else ","
