"""A text file as blocks of whole rows, and their cells.

The `csv` module splits any block. Polars is three times as fast, but tells no lines and lets short
rows and stray quotes pass, so it gets only the blocks that have none.
"""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from monograde.errors import LimitError, TableError
from monograde.tables.files.encoding import which_encoding
from monograde.tables.files.source import Batch, unpacked
from monograde.tables.limits import MAX_ROW_BYTES

QUOTED = r'(?:"[^"]*")+'

csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))


@dataclass(frozen=True)
class Block:
    """Some whole rows of the file called `name`, from its `line` on."""

    text: str
    name: str
    line: int

    def rows(self, separator: str) -> Iterator[tuple[int, list[str]]]:
        """The line and the cells of each row that is not empty. A stray quote is refused."""
        mark = re.escape(separator)
        padded = rf"(?<![^{mark}\r\n]) *({QUOTED}) *(?![^{mark}\r\n])"
        text = re.sub(padded, r"\1", self.text) if re.search('" | "', self.text) else self.text
        lines = io.StringIO(text, newline="").readlines()
        reader, done = csv.reader(lines, delimiter=separator, strict=True), 0
        try:
            for cells in reader:
                own = lines[done : reader.line_num]
                if "".join(own).count('"') % 2 or _are_joined_rows(own, separator, len(cells)):
                    raise csv.Error
                if "".join(cells).strip():
                    yield self.line + done, cells
                done = reader.line_num
        except csv.Error:
            raise TableError(
                'a stray quote (") would join cells or rows.',
                place=f"{self.name}, line {self.line + done}",
                remedy="Remove it, or put the whole cell in quotes and double the one inside: "
                '"12"" pipe".',
            ) from None

    def regular(self, separator: str, width: int) -> Batch | None:
        """The same quickly, if every row has `width` cells and nothing about it is in doubt."""
        # With a line feed at each end, a blank line is found by a quick search for line feeds.
        lines, mark = self.text.removesuffix("\n"), rf"\x{ord(separator):02x}"
        text = pl.Series([f"\n{lines}\n"])
        cell, has_quotes = rf'(?:{QUOTED}|[^"{mark}\n]*)', '"' in self.text
        if text.str.contains(rf'\n[\s"{mark}]*\n|\r[^\n]').item() or (
            has_quotes and not text.str.contains(rf"^\n(?:{cell}(?:{mark}|\r?\n))*$").item()
        ):
            return None
        schema = {str(j): pl.String for j in range(width)}
        data = f"{separator.join(schema)}\n{self.text}".encode()
        try:
            cells = pl.read_csv(data, separator=separator, schema=schema)
        except pl.exceptions.PolarsError:  # A row is too long.
            return None
        inside = breaks = pl.zeros(len(cells), pl.UInt32, eager=True)
        if has_quotes:
            whole = cells.select(pl.concat_str(pl.all(), ignore_nulls=True)).to_series()
            inside, breaks = (whole.str.count_matches(c, literal=True) for c in (separator, "\n"))
            cells = cells.with_columns(pl.all().replace("", None))
        is_short = self.text.count(separator) - int(inside.sum()) != len(cells) * (width - 1)
        may_be_joined = ((breaks > 0) & (inside >= width - 1)).any()
        if is_short or may_be_joined:
            return None
        return Batch(cells, (breaks + 1).cum_sum() - breaks + (self.line - 1))


def read_blocks(path: Path, encoding: str, size: int, line: int = 1) -> Iterator[Block]:
    """The file from `line` on, in blocks of about `size` characters that end outside quotes."""
    with io.TextIOWrapper(unpacked(path), encoding, "surrogateescape", newline="") as file:
        try:
            for _ in range(line - 1):
                file.readline()
            while text := _next_text(file, size):
                text.encode()  # which fails at a byte that could not be decoded
                _refuse_long_rows(text, path, line)
                text = (text.lstrip("\ufeff") if line == 1 else text).rstrip("\x1a")
                yield Block(text, path.name, line)
                line += text.count("\n") + (
                    len(re.findall("\r(?!\n)", text)) if "\r" in text else 0
                )
        except UnicodeError as error:
            line += text.count("\n", 0, error.start) if isinstance(error, UnicodeEncodeError) else 0
            raise which_encoding(path, f", line {line}", f"the text is not {encoding}.") from None


def _next_text(file: io.TextIOWrapper, size: int) -> str:
    parts, added = [file.read(size) + file.readline(MAX_ROW_BYTES + 1)], 0
    quotes = parts[0].count('"')
    while quotes % 2 and added <= MAX_ROW_BYTES and (more := file.readline(MAX_ROW_BYTES + 1)):
        parts.append(more)
        quotes, added = quotes + more.count('"'), added + len(more)
    return "".join(parts)


def _refuse_long_rows(text: str, path: Path, line: int) -> None:
    start = 0
    while len(text) - start > MAX_ROW_BYTES:
        end = max(text.rfind(mark, start, start + MAX_ROW_BYTES + 1) for mark in "\r\n")
        if end < 0:
            raise LimitError(
                f"a row may have {MAX_ROW_BYTES:,} bytes at most.",
                place=f"{path.name}, line {line + len(text[:start].splitlines())}",
                remedy="Shorten its cells, or check that this file is a table.",
            )
        start = end + 1


def _are_joined_rows(lines: list[str], separator: str, width: int) -> bool:
    """Two stray quotes make one well-formed cell of all between them. Its lines betray it."""
    if len(lines) == 1 or width == 1:
        return False
    rows = [line.split(separator) for line in lines if line.strip("\r\n")]
    if len(rows) == 1 or any(len(row) != width for row in rows):
        return False
    # A narrow row is easily mimicked, so its numbers must line up too.
    shapes = {tuple(cell.strip('" -')[:1].isdigit() for cell in row) for row in rows}
    return width > 3 or (len(shapes) == 1 and (width == 3 or any(shapes.pop())))
