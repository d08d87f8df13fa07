"""What is left of a damaged project: the rows that can be found, and that their checksums prove."""

import sqlite3
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from monograde.project.entries import Entry, Place
from monograde.project.store import plausible
from monograde.project.store.checksums import BLOCK, KEYS, Row, crc
from monograde.project.store.contents import Settings, Store
from monograde.project.store.pages import find_rows

Rows = dict[int, list[Row]]  # by key, as in `checksums.KEYS`


class Remains(Store):
    """A store that reads from what was found. Whatever was not raises `sqlite3.DatabaseError`."""

    def __init__(self, found: dict[str, Rows], checked: bool) -> None:
        self.found = found
        self.checked = self._has_checksums = checked  # if not, `proved` is only plausible
        self.proved: dict[str, Rows] = {name: {} for name in KEYS}
        self.keys: dict[str, set[int]] = {}  # of which there is any trace

    def entries(self) -> dict[int, Entry]:
        return {number: Entry(*row) for number, (row,) in sorted(self.proved["log"].items())}

    def doubtful(self, number: int) -> Entry:
        """What a lost entry seems to say, if anything."""
        rows = self.found["log"].get(number)
        return Entry(*rows[0]) if rows else Entry(number, kind="")

    def settings(self) -> Settings:
        rows = self.proved["project"].get(1)
        return Settings(*rows[0]) if rows else Settings("", "auto", 0)

    def places(self, edition: int) -> dict[int, Place]:
        return super().places(edition) if edition in self.keys["places"] else {}

    def _rows(self, name: str, key: int) -> list[Row]:
        if key not in self.proved[name]:
            raise sqlite3.DatabaseError(f"a row of its {name} is lost")
        return self.proved[name][key]


def salvage(path: Path) -> Remains:
    found, sums = _sorted_out(path.read_bytes())
    remains = Remains(found, checked=bool(sums))
    if sums:
        _prove(remains, sums)
    else:
        remains.proved = found | {
            "log": {n: r[:1] for n, r in found["log"].items() if plausible.is_entry(Entry(*r[0]))},
            "project": {
                key: rows
                for key, rows in found["project"].items()
                if plausible.is_settings(*rows[0])
            },
        }
    # A key may be damaged too, so one far beyond all that the file could hold is not believed.
    reach = max(len(found["log"]), BLOCK * len(sums)) + BLOCK
    for name in KEYS:
        traces = {last for table, last, _, _ in sums if table == name} | set(found[name])
        remains.keys[name] = {key for key in traces if 0 < key <= reach}
        remains.keys[name] |= remains.proved[name].keys() if sums else set()
    return remains


def _sorted_out(file: bytes) -> tuple[dict[str, Rows], list[Row]]:
    """Tell the tables apart by the types in their rows. Format 1 rows get their NULL `detail`."""
    rows: dict[str, dict[int, set[Row]]] = {name: defaultdict(set) for name in KEYS}
    sums = []
    for rowid, row in find_rows(file):
        match rowid, row:
            case None, (str(), int(), int(), int()):
                sums.append(row)
            case int(), (str(), str(), int()):
                rows["project"][1].add(row)
            case int(key), (None, str(toml)):
                rows["specs"][key].add((key, toml))
            case int(key), (None, int(grid)) | (None, int(grid), str() | None):
                rows["tables"][key].add((key, grid, row[2] if row[2:] else None))
            case int(), (int(key), int(), bytes()):
                rows["parts"][key].add(row)
            case int(), (int(key), int(), int() | None, str() | None):
                rows["places"][key].add(row)
            case int(key), (None, *rest) if len(row) in (15, 16):
                rows["log"][key].add((key, *rest, None)[:16])
    return {
        name: {key: sorted(these, key=lambda row: _order(name, row)) for key, these in by.items()}
        for name, by in rows.items()
    }, sums


def _order(name: str, row: Row) -> int:
    return row[1] if len(KEYS[name]) > 1 else 0


def _prove(remains: Remains, sums: list[Row]) -> None:
    """Keep the rows that have a checksum anywhere, since the damage may be in `checksums` itself.

    Changed rows give a wholly other CRC. So one that differs in a single bit was itself changed.
    """
    stored = {total for _, _, _, total in sums}

    def holds(rows: list[Row], claimed: set[int]) -> bool:
        total = crc(rows)
        return total in stored or any((total ^ other).bit_count() == 1 for other in claimed)

    claims: dict[Row, set[int]] = defaultdict(set)
    for name, last, first, total in sums:
        claims[name, first, last].add(total)
    for name in KEYS.keys() - {"log"}:
        for key in {*remains.found[name], *(last for table, _, last in claims if table == name)}:
            rows = remains.found[name].get(key, [])
            if (rows or name == "places") and holds(rows, claims.get((name, key, key), set())):
                remains.proved[name][key] = rows

    log, proved = remains.found["log"], remains.proved["log"]

    def prove_block(first: int, last: int) -> None:
        if 0 <= last - first < BLOCK and all(number in log for number in range(first, last + 1)):
            for choice in (0, -1):  # a damaged number may have given an entry a rival
                rows = [log[number][choice] for number in range(first, last + 1)]
                if holds(rows, claims.get(("log", first, last), set())):
                    proved.update({row[0]: [row] for row in rows})

    for name, first, last in claims:
        if name == "log":
            prove_block(first, last)
    for before, after in pairwise([0, *sorted(proved), max(log, default=0) + 1]):
        prove_block(before + 1, after - 1)
