"""The rows that SQLite can still read in a damaged project, and what its checksums say of them."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from monograde.project.store import sanity, schema
from monograde.project.store.checksums import BLOCK, KEYS, Row, as_covered, crc
from monograde.project.store.contents import Store
from monograde.project.store.entries import Entry

_LEAVES = {13: "log", 10: "checksums"}  # by the first byte of a page that may hold their rows
_ROWS_IN_A_PAGE = 300
_NO_ROW_ID = re.compile(".*@[1-9][0-9]*")
_NEWER = ("reason", "rule", "claim", "unskip", "name", "focus", "lost")  # not in format 1


class Remains(Store):
    """A store that reads only the `sound` rows: those whose checksum holds, or that have none."""

    def __init__(self, rows: dict[str, list[Row]], version: int) -> None:
        self._has_checksums, self.is_older = False, version in (1, 2)  # by the file's header
        self.found: dict[str, dict[int, list[Row]]] = {name: defaultdict(list) for name in KEYS}
        self.sound: dict[str, set[int]] = {name: set() for name in KEYS}
        self.known: dict[str, set[int]] = {name: set() for name in KEYS}  # sound or not
        self.unchecked: set[tuple[str, int]] = set()
        self.sums: dict[Row, int] = {}
        for name, found in self.found.items():
            for row in _in_order(name, dict.fromkeys(as_covered(name, rows[name]))):
                found[1 if name == "project" else row[0]].append(row)
        for row in rows["checksums"]:
            match row:
                case str(name), int(last), int(first), int(total) if name in KEYS:
                    keys = range(first, last + 1)
                    if first > 0 and 0 <= last - first < (BLOCK if name == "log" else 1):
                        self.sums[name, last] = total
                        self.known[name].update(keys)
                        covered = [row for key in keys for row in self.found[name].get(key, ())]
                        self.sound[name].update(keys if crc(covered) == total else ())
        self.proved = sum(map(len, self.sound.values()))
        for name, found in self.found.items():
            for key in found.keys() - self.known[name]:
                # Keys are given out one after another, so a lone one is itself damaged.
                if (
                    isinstance(key, int)
                    and key > 0
                    and (key == 1 or found.keys() & {key - 1, key + 1})
                ):
                    self.known[name].add(key)
                    self.unchecked.add((name, key))
                    self.sound[name].update([key] if self._makes_sense(name, key) else [])

    def _makes_sense(self, name: str, key: int) -> bool:
        if name == "project":
            return sanity.is_settings(*self.found[name][key][0])
        if name != "log":
            return True
        entry = self.entry(key)
        if entry.position is None and _NO_ROW_ID.fullmatch(str(entry.case_id)):
            entry = entry._replace(position=0)  # `sanity` knows format 1, where each case has a row
        return entry.kind in _NEWER or sanity.is_entry(entry)

    def proves(self, name: str, key: int | None) -> bool:
        return key in self.sound[name] and (name, key) not in self.unchecked

    def entry(self, number: int) -> Entry:
        """What an entry seems to say, if anything. Unless it is sound, any of that may be wrong."""
        rows = self.found["log"].get(number)
        return Entry(*rows[0][: len(Entry._fields)]) if rows else Entry(number, kind="")

    def _rows(self, name: str, key: int) -> list[Row]:
        if key not in self.sound[name]:
            raise sqlite3.DatabaseError(f"a row of its {name} is lost")
        return self.found[name][key]


def _in_order(name: str, rows: Iterable[Row]) -> list[Row]:
    """Those that share a key come as their checksum took them, and not as they were stored."""
    if len(KEYS[name]) == 1:
        return list(rows)
    return sorted(rows, key=lambda row: row[1] if isinstance(row[1], int) else 0)


def salvage(path: Path) -> Remains:
    """Read a copy as it is, and with a new project's first page, which has header and schema."""
    file = path.read_bytes()
    version = int.from_bytes(file[60:64])
    with TemporaryDirectory(prefix="monograde-") as folder:
        copy = Path(folder, "copy")
        with closing(sqlite3.connect(copy)) as sql:
            sql.execute("PRAGMA synchronous = OFF")
            schema.upgrade(sql, 0)
            ((size,),) = sql.execute("PRAGMA page_size")
        new = copy.read_bytes()
        mended = new[:size] + file[size:].ljust(len(new), b"\0")
        readings = [Remains(_read(copy, content), version) for content in (file, mended)]
    return max(readings, key=lambda r: (r.proved, len(r.sound["log"])))


def _read(copy: Path, file: bytes) -> dict[str, list[Row]]:
    """A damaged page hides those below it. So each is also read in its table's first place."""
    copy.write_bytes(file[:28] + bytes(4) + file[32:])  # It may be short of its stated length.
    rows = {name: _select(copy, name) for name in [*KEYS, "checksums"]}
    roots = _select(copy, "(SELECT name, rootpage, page_size FROM sqlite_master, pragma_page_size)")
    for name, root, size in roots:
        if name in _LEAVES.values() and isinstance(root, int):
            for start in range(size, len(file), size):
                if _LEAVES.get(file[start]) == name and 1 < root <= len(file) // size:
                    with copy.open("r+b") as pages:
                        pages.seek((root - 1) * size)
                        pages.write(file[start : start + size])
                    rows[name] += _select(copy, name)
    rows["log"] = [row for row in rows["log"] if row[10:11] != (None,)]  # not another table's
    return rows


def _select(copy: Path, table: str) -> list[Row]:
    """All its rows; if one cannot be read, those among the first that can."""
    rows: list[Row] = []
    with closing(sqlite3.connect(copy)) as sql, suppress(sqlite3.DatabaseError, UnicodeDecodeError):
        sql.text_factory = lambda text: text.decode(errors="replace")
        query = f"SELECT * FROM {table} LIMIT ? OFFSET ?"
        sql.execute(query, [0, 0])  # it may have no such table
        with suppress(sqlite3.DatabaseError):
            return sql.execute(query, [-1, 0]).fetchall()
        for offset in range(_ROWS_IN_A_PAGE):
            with suppress(sqlite3.DatabaseError):
                rows += sql.execute(query, [1, offset])
    return rows
