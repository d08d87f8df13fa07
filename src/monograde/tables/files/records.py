"""A text file as records: its lines, joined where a quoted cell runs over several."""

import codecs
import gzip
import io
import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from monograde.errors import LimitError, TableError
from monograde.tables.cells import choice_error
from monograde.tables.limits import MAX_ROW_BYTES

BLOCK_BYTES = 8_000_000

_SAMPLE_BYTES = 200_000
_SURE = 0.2  # chardet's own threshold
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = (
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp874", "cp932", "gb18030", "cp949", "big5hkscs", "mac-roman"),
)


def unpacked(path: Path) -> io.BufferedReader | gzip.GzipFile:
    """The file's bytes, be it gzipped or not."""
    with path.open("rb") as file:
        return gzip.GzipFile(path) if file.read(2) == b"\x1f\x8b" else path.open("rb")


def find_encoding(path: Path, declared: str | None) -> str:
    """The file's encoding. Unicode shows itself; between code pages, `declared` decides."""
    import chardet

    sample = _sample(path)
    guess = chardet.detect(sample, include_encodings=_UNICODE + _CODE_PAGES, compat_names=False)
    found = guess["encoding"]
    if found and found in _UNICODE and (guess["confidence"] > _SURE or not declared):
        return found
    if declared:
        return declared
    if found is None:
        raise no_table(path, "is not a table")
    if guess["confidence"] < _SURE and sample.decode(found, "replace") != sample.decode(
        "cp1252", "replace"
    ):
        raise _which_encoding(path.name, "its accents have several readings.", sample, found)
    return found


def no_table(path: Path, problem: str) -> TableError:
    """The error for a file in a form that is not read."""
    return TableError(f"{path.name} {problem}.", remedy="Save the table as CSV, xlsx or Parquet.")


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
        'a stray quote (") would join cells or rows.',
        place=f"{path.name}, line {line}",
        remedy='Remove it, or put the whole cell in quotes and double the one inside: "12"" pipe".',
    )


def _sample(path: Path) -> bytes:
    """The words of the first lines that are not ASCII, since figures tell nothing of a language."""
    with unpacked(path) as file:
        first = file.read(4_000)
        if (
            first[:1] >= b"\xfe"
            or len(re.findall(rb"[\0-\x08\x0e-\x1f]", first)) > 2 + len(first) / 20
        ):
            return first  # UTF-16, UTF-32, or no text at all
        file.seek(0)
        blocks = iter(lambda: file.read(_SAMPLE_BYTES) + file.readline(_SAMPLE_BYTES), b"")
        block = next((block for block in blocks if not block.isascii()), b"")
    lines = (line for line in block.splitlines() if not line.isascii())
    return re.sub(rb"[\0-\x3f]+", b" ", b" ".join(lines))


def _which_encoding(place: str, cause: str, data: bytes, guess: str = "cp1252") -> TableError:
    """Each choice is labelled with some of the file's words as it would read them."""
    words = b" ".join(
        list(dict.fromkeys(re.findall(rb"[A-z]*[\x80-\xff][A-z\x80-\xff]*", data[:_SAMPLE_BYTES])))[
            :3
        ]
    )
    pages: dict[str, str] = {}
    for page in ("cp1252", guess, *_CODE_PAGES):
        pages.setdefault(words.decode(page, "replace")[:40], page)
    choices = {f"{text} ({page})": page for text, page in pages.items() if "\ufffd" not in text}
    ways = " or ".join(
        f'encoding = "{page}" for {text!r}' for text, page in list(pages.items())[:2]
    )
    remedy = f"Save the file as UTF-8, or set under [file] in the spec: {ways}."
    return choice_error(cause, place, "encoding", choices, remedy)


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
        f"a row may have {MAX_ROW_BYTES:,} bytes at most.",
        place=f"{path.name}, line {line}",
        remedy="Shorten its cells, or check that this file is a table.",
    )


def _decode(path: Path, encoding: str, block_bytes: int) -> Iterator[tuple[str, bool]]:
    """The file's text in blocks, each with whether it is the last."""
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    with unpacked(path) as file:
        while True:
            data = file.read(block_bytes)
            last = not file.peek(1)
            try:
                text = decoder.decode(data, final=last)
            except UnicodeError as error:
                line += data[: getattr(error, "start", 0)].count(b"\n")
                cause = f"the text is not {encoding}."
                raise _which_encoding(f"{path.name}, line {line}", cause, data) from None
            yield text, last
            if last:
                return
            line += text.count("\n")
