"""A text file as records: its lines, joined where a quoted cell runs over several."""

import codecs
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from monograde.errors import AmbiguousFileError, LimitError, TableError
from monograde.tables.limits import MAX_ROW_BYTES

BLOCK_BYTES = 8_000_000

_SAMPLE_BYTES = 200_000
_CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257")
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *_CODE_PAGES,
    *("cp874", "cp932", "gb18030", "cp949", "big5hkscs", "mac-roman"),
)


def find_encoding(path: Path, declared: str | None) -> str:
    """The file's encoding. Unicode shows itself; between code pages, `declared` decides."""
    import chardet

    with path.open("rb") as file:
        first = file.read(_SAMPLE_BYTES)
        file.seek(0)
        blocks = iter(lambda: file.read(_SAMPLE_BYTES), b"")
        sample = next((block for block in blocks if not block.isascii()), first)
    guesses = chardet.detect_all(sample, include_encodings=_ENCODINGS, compat_names=False)
    # A few accents fit several code pages about equally, and cp1252 is by far the commonest.
    best = max(guesses, key=lambda g: g["confidence"] * (2 if g["encoding"] == "cp1252" else 1))
    found = best["encoding"]
    if found is None and declared is None:
        raise TableError(f"{path.name} is not a table. Give a CSV, TSV, xlsx or Parquet file.")
    return found if found and found.startswith("utf") else declared or str(found)


def read_records(path: Path, encoding: str, block_bytes: int) -> Iterator[pl.DataFrame]:
    """The file in blocks, each a frame of `line` (the first, from 1) and `record`.

    Quotes are only counted here; a record that breaks their rules is for the caller to refuse.
    """
    rest, line, ending = "", 1, ""
    for block, last in _decode(path, encoding, block_bytes):
        text = rest + block if rest or line > 1 else block.lstrip("\ufeff")
        if not ending and ("\n" in text or "\r" in text[:-1] or last):
            ending = "\r" if text.count("\r") > 10 * text.count("\n") or "\n" not in text else "\n"
        if last:
            text = text.rstrip("\x1a") + ending
        lines = pl.Series("record", [text]).str.split(ending or "\n").explode()
        records = lines.to_frame().with_row_index("line", offset=line)
        if '"' in text:
            records = _join_quoted(records, ending)
        line, rest = records.row(-1)
        if last and rest:
            raise stray_quote(path, line)
        if (
            max(len(rest), records.select(pl.col("record").str.len_bytes().max()).item())
            > MAX_ROW_BYTES
        ):
            raise _too_long(path, records)
        yield records[:-1].with_columns(pl.col("record").str.strip_chars_end("\r"))


def stray_quote(path: Path, line: int) -> TableError:
    """The error for a quote that does not enclose a cell."""
    return TableError(
        f'{path.name}, line {line}: a stray quote (") would join cells or rows. Remove it, or put '
        'the whole cell in quotes and double the quote inside: "12"" pipe".'
    )


def _join_quoted(lines: pl.DataFrame, ending: str) -> pl.DataFrame:
    quotes = lines["record"].str.count_matches('"', literal=True)
    starts = (quotes.cum_sum() % 2 == 0).shift(1, fill_value=True)
    if starts.all():
        return lines
    groups = lines.group_by(starts.cum_sum().alias("group"), maintain_order=True)
    return groups.agg(pl.col("line").first(), pl.col("record").str.join(ending)).drop("group")


def _too_long(path: Path, records: pl.DataFrame) -> Exception:
    line, record = records.row(records["record"].str.len_bytes().arg_max() or 0)
    if "\n" in record:
        return stray_quote(path, line)
    return LimitError(
        f"{path.name}, line {line}: a row may have {MAX_ROW_BYTES:,} bytes at most. "
        "Shorten its cells, or check that this file is a table."
    )


def _decode(path: Path, encoding: str, block_bytes: int) -> Iterator[tuple[str, bool]]:
    """The file's text in blocks, each with whether it is the last."""
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    with path.open("rb") as file:
        while True:
            data = file.read(block_bytes)
            last = not file.peek(1)
            try:
                text = decoder.decode(data, final=last)
            except UnicodeError as error:
                line += data[: getattr(error, "start", 0)].count(b"\n")
                raise AmbiguousFileError(
                    f"{path.name}, line {line}: the text is not {encoding}. Save the file as "
                    'UTF-8, or name its encoding under [file] in the spec: encoding = "cp1252".',
                    "encoding",
                    _CODE_PAGES,
                ) from None
            yield text, last
            if last:
                return
            line += text.count("\n")
