"""Checksums over every row of the file.

SQLite has none of its own. Each row of `checksums` covers the rows of one table whose key lies from
`first` to `last`. Rows and checksums lie on different pages, so each shows what the other has lost.
"""

import json
import sqlite3
import zlib
from collections.abc import Sequence
from typing import Any

Row = tuple[Any, ...]

# Each table's key, then whatever else puts its rows in order.
KEYS = {
    "project": ["rowid"],
    "specs": ["spec_id"],
    "tables": ["table_id"],
    "parts": ["table_id", "part"],
    "log": ["number"],
    "places": ["edition", "entry"],
}
# A damaged bit costs all the entries under its checksum. So each has its own, unless many come at
# once: those share about so many checksums, for speed, in blocks of at most so many.
SHARED, BLOCK = 1000, 50
END = 2**63 - 1

_as_json = json.JSONEncoder(separators=(",", ":"), check_circular=False, default=zlib.crc32).encode


def crc(rows: Sequence[Row]) -> int:
    """The CRC-32 of the rows as compact JSON in ASCII, in which a blob stands as its own CRC-32."""
    return zlib.crc32(_as_json(rows).encode())


def unchecked(sql: sqlite3.Connection, name: str, first: int, last: int) -> list[Row]:
    keys = KEYS[name]
    query = f"SELECT * FROM {name} WHERE {keys[0]} BETWEEN ? AND ? ORDER BY {', '.join(keys)}"
    return as_covered(name, sql.execute(query, [first, last]).fetchall())


def as_covered(name: str, rows: list[Row]) -> list[Row]:
    """A place without a `case_id` has the four columns of format 2, whose checksums so hold."""
    if name != "places":
        return rows
    return [row[:4] if row[4:] == (None, None) else row for row in rows]


def add(sql: sqlite3.Connection, name: str, first: int, last: int) -> None:
    """Cover new rows. They are read back, since SQLite may store a value as another type."""
    step = min(BLOCK, 1 + (last - first) // SHARED)
    for start in range(first, last + 1, step):
        end = min(start + step - 1, last)
        covered = [name, end, start, crc(unchecked(sql, name, start, end))]
        sql.execute("INSERT INTO checksums VALUES (?, ?, ?, ?)", covered)


def add_all(sql: sqlite3.Connection) -> None:
    """Cover the rows of a file that had no checksums."""
    for name, (key, *_) in KEYS.items():
        if name == "log":
            add(sql, name, 1, sql.execute("SELECT count(*) FROM log").fetchone()[0])
        else:
            for (value,) in sql.execute(f"SELECT DISTINCT {key} FROM {name}").fetchall():
                add(sql, name, value, value)


def rows_of(sql: sqlite3.Connection, name: str, key: int) -> list[Row]:
    """The checked rows that have one key, in any table but the log."""
    rows = unchecked(sql, name, key, key)
    query = "SELECT crc FROM checksums WHERE name = ? AND last = ?"
    (stored,) = sql.execute(query, [name, key]).fetchone() or [crc([])]
    if crc(rows) != stored:
        raise sqlite3.DatabaseError(f"a checksum of its {name} is wrong")
    return rows


def log_after(sql: sqlite3.Connection, number: int) -> list[Row]:
    """The checked entries that follow a number, to the very end."""
    query = "SELECT first, last, crc FROM checksums WHERE name = 'log' AND last > ? ORDER BY last"
    blocks = sql.execute(query, [number]).fetchall()
    if not all(isinstance(value, int) for block in blocks for value in block):
        raise sqlite3.DatabaseError("its checksums cannot be read")
    start = min(blocks[0][0], number + 1) if blocks else number + 1
    rows, at = unchecked(sql, "log", start, END), start
    for first, last, stored in blocks:
        if first != at or crc(rows[first - start : last + 1 - start]) != stored:
            raise sqlite3.DatabaseError(f"the checksum of entry {at} of its log is wrong")
        at = last + 1
    if at != start + len(rows):
        raise sqlite3.DatabaseError(f"entry {at} of its log has no checksum")
    return rows[number + 1 - start :]
