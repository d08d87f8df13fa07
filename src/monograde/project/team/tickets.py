"""The ticket on each line of a sheet.

It holds the log's revision when the sheet was written, the row's position then, and a digest of
its id and values. So it finds its case however the sheet was sorted and the table updated, or
shows that the case has changed. It starts with "v" for a validation question, and else "q".
"""

import json
import zlib
from collections.abc import Sequence
from json.encoder import encode_basestring_ascii as as_json

import polars as pl

from monograde.project.editions.edition import Edition

TICKET = (
    "^(?<kind>[qv])(?<revision>[1-9][0-9]{0,11})-(?<position>[0-9]{1,12})-(?<digest>[0-9a-f]{8})$"
)


def tickets(edition: Edition, revision: int, rows: Sequence[int], validate: bool) -> list[str]:
    kind = "v" if validate else "q"
    pairs = zip(rows, digests(edition, rows), strict=True)
    return [f"{kind}{revision}-{row}-{digest:08x}" for row, digest in pairs]


def digests(edition: Edition, rows: Sequence[int]) -> list[int]:
    """The CRC-32 of each row's `[id, ordered values]`, as `json.dumps` writes that."""
    cases = zip(edition.ids.gather(list(rows)).to_list(), edition.ordered_json(rows), strict=True)
    return [zlib.crc32(f"[{as_json(id)}, {_in_ascii(values)}]".encode()) for id, values in cases]


def parts_of(ticket: pl.Series) -> pl.DataFrame:
    """Each ticket's kind, revision, position and digest; all null for text that is no ticket."""
    return (
        ticket.str.extract_groups(TICKET)
        .struct.unnest()
        .with_columns(
            pl.col("revision", "position").cast(pl.Int64),
            pl.col("digest").str.to_integer(base=16),
        )
    )


def _in_ascii(text: str) -> str:
    return text if text.isascii() and "\x7f" not in text else json.dumps(json.loads(text))
