"""A text file as records (its lines, joined where a quoted cell runs over several) and cells.

Polars splits the cells. It tells no lines, and lets short rows and stray quotes pass, so those are
seen to here.
"""

import io
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from monograde.errors import LimitError, TableError
from monograde.tables.cells import first_true
from monograde.tables.files.encoding import which_encoding
from monograde.tables.files.formulas import unguard
from monograde.tables.files.source import unpacked
from monograde.tables.limits import MAX_ROW_BYTES

BLOCK_BYTES = 8_000_000
QUOTED = r'"(?:[^"]|"")*"'

_RECORD = r'(?:[^"\r\n]|"[^"]*(?:"|$))*(?:\r*\n|\r|$)'


def read_records(path: Path, encoding: str, block_bytes: int) -> Iterator[pl.DataFrame]:
    """The file in blocks, each a frame of `line` (the first, from 1) and `record`.

    Quotes are only counted here; a record that breaks their rules is for the caller to refuse.
    """
    line = 1
    with io.TextIOWrapper(unpacked(path), encoding, "surrogateescape", newline="") as file:
        while text := _next_block(file, block_bytes, path, line):
            text = (text.lstrip("\ufeff") if line == 1 else text).rstrip("\x1a")
            records = pl.Series([text.removesuffix("\n")]).str.split("\n").explode()
            breaks = pl.ones(len(records), pl.UInt32, eager=True)
            joined = '"' in text and (records.str.count_matches('"', literal=True) % 2).sum()
            if joined or ("\r" in text and records.str.contains("\r.").any()):
                records = pl.Series([text]).str.extract_all(_RECORD).explode()
                breaks = records.str.count_matches(r"\r*\n|\r")
            lines, line = breaks.cum_sum() - breaks + line, line + int(breaks.sum())
            if (row := first_true(records.str.len_bytes() > MAX_ROW_BYTES)) is not None:
                raise (stray_quote if breaks[row] > 1 else _too_long)(path, lines[row])
            yield pl.DataFrame({"line": lines, "record": records.str.strip_chars_end("\r\n")})


def stray_quote(path: Path, line: int) -> TableError:
    """The error for a quote that does not enclose a cell."""
    return TableError(
        'a stray quote (") would join cells or rows.',
        place=f"{path.name}, line {line}",
        remedy='Remove it, or put the whole cell in quotes and double the one inside: "12"" pipe".',
    )


def _too_long(path: Path, line: int) -> LimitError:
    return LimitError(
        f"a row may have {MAX_ROW_BYTES:,} bytes at most.",
        place=f"{path.name}, line {line}",
        remedy="Shorten its cells, or check that this file is a table.",
    )


def _next_block(file: io.TextIOWrapper, size: int, path: Path, line: int) -> str:
    """Some text, up to the end of a line that lies outside quotes."""
    try:
        parts, added = [file.read(size) + file.readline(MAX_ROW_BYTES + 1)], 0
        quotes = parts[0].count('"')
        while quotes % 2 and added <= MAX_ROW_BYTES and (more := file.readline(MAX_ROW_BYTES + 1)):
            parts.append(more)
            quotes, added = quotes + more.count('"'), added + len(more)
        (text := "".join(parts)).encode()  # which fails at a byte that could not be decoded
    except UnicodeError as error:
        line += text.count("\n", 0, error.start) if isinstance(error, UnicodeEncodeError) else 0
        raise which_encoding(path, f", line {line}", f"the text is not {file.encoding}.") from None
    return text


def without_empty(records: pl.DataFrame, separator: str) -> pl.DataFrame:
    """The records that have a filled cell."""
    empty_row = rf'^(?:\s*(?:""\s*)?(?:{_escaped(separator)}|$))+$'
    found = records["record"].str.contains(empty_row)
    return records.filter(~found) if found.any() else records


def well_quoted(records: pl.DataFrame, separator: str, path: Path) -> pl.Series:
    """The records, without spaces around their quoted cells. A stray quote is refused."""
    text, mark = records["record"], _escaped(separator)
    if not text.str.contains('"', literal=True).any():
        return text
    plain = rf'[^"{mark}\n]'
    # Quotes in the middle of a cell are its own, if they come in pairs: say "when".
    bare = rf'{plain}*| *[^" {mark}\n]{plain}*(?:"{plain}*"{plain}*)+'

    def made_of(cell: str) -> pl.Series:
        return text.str.contains(rf"^(?:{cell})(?:{mark}(?:{cell}))*$")

    if made_of(f"{QUOTED}|{bare}").all():
        return text
    if (row := first_true(~made_of(f" *{QUOTED} *|{bare}"))) is not None:
        raise stray_quote(path, records["line"][row])
    cell = f" *({QUOTED}) *{mark}|([^{mark}]*){mark}"
    return (text + separator).str.replace_all(cell, "${1}${2}" + separator).str.head(-1)


def count_cells(text: pl.Series, separator: str) -> pl.Series:
    """How many cells each record has. Polars would fill a short row with blanks."""
    if text.str.contains('"', literal=True).any():
        text = text.str.replace_all('"[^"]*"', "")
    return text.str.count_matches(separator, literal=True) + 1


def split_cells(text: pl.Series, separator: str, width: int) -> pl.DataFrame:
    """The records as `width` columns of text, null where a cell is empty."""
    schema = {str(j): pl.String for j in range(width)}
    data = f"{separator.join(schema)}\n{text.str.join(chr(10)).item()}\n".encode()
    cells = pl.read_csv(data, separator=separator, schema=schema, truncate_ragged_lines=True)
    cells = cells.head(len(text))
    if b'""' in data:
        cells = cells.with_columns(pl.all().replace("", None))
    return pl.DataFrame([unguard(column) for column in cells]) if b"'" in data else cells


def _escaped(separator: str) -> str:
    return rf"\x{ord(separator):02x}"
