"""What a project file holds, read and written within one transaction."""

import io
import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from monograde.project.store import checksums
from monograde.project.store.entries import Entry, Place
from monograde.project.store.schema import FORMAT

if TYPE_CHECKING:
    import polars as pl

    from monograde.tables import Spec

PART_BYTES = 64 << 20  # SQLite holds at most 1 GB in a value, so a table is stored in parts
_ONE_AT_A_TIME = threading.Lock()
_BAD_BYTES = OSError, TypeError, ValueError
_NOT_UNDONE = "number NOT IN (SELECT target FROM log WHERE kind = 'undo' AND target IS NOT NULL)"


class Settings(NamedTuple):
    uid: str
    strategy: str
    seed: int


class Store:
    """The reads and writes of one transaction. Damage raises `sqlite3.DatabaseError`."""

    def __init__(self, connection: sqlite3.Connection, version: int = FORMAT) -> None:
        self._sql = connection
        self._has_checksums = version > 1

    def settings(self) -> Settings:
        return Settings(*self._row("project", 1))

    def add_settings(self, settings: Settings) -> None:
        self._add("project", settings)

    def entries_after(self, number: int) -> list[Entry]:
        if self._has_checksums:
            return list(map(Entry._make, checksums.log_after(self._sql, number)))
        rows = checksums.unchecked(self._sql, "log", number + 1, checksums.END)
        return [Entry(*row) for row in rows]

    def latest(self, kind: str | None = None) -> Entry | None:
        """The last entry of a kind that is not undone; by default, the edition in force.

        This and `count_answered` serve lists of projects, and do not read the whole log.
        """
        wanted = "table_id IS NOT NULL" if kind is None else f"kind = :kind AND {_NOT_UNDONE}"
        query = f"SELECT * FROM log WHERE {wanted} ORDER BY number DESC LIMIT 1"
        row = self._sql.execute(query, {"kind": kind}).fetchone()
        return None if row is None else Entry(*row)

    def count_answered(self, edition: int) -> int:
        """How many rows of the last edition have an answer that is neither undone nor set aside."""
        part = "json_extract(detail, '$.part')" if self._has_checksums else "NULL"  # in format 1
        query = f"""SELECT count(*) FROM (
            SELECT DISTINCT {part},
                CASE WHEN number > :edition THEN log.position ELSE places.position END AS row
            FROM log LEFT JOIN places ON entry = number AND edition = :edition
            WHERE kind = 'answer' AND {_NOT_UNDONE} AND flag IS NULL AND row IS NOT NULL)"""
        return self._sql.execute(query, {"edition": edition}).fetchone()[0]

    def append(self, entries: Iterable[Entry]) -> None:
        """Add entries whose numbers carry on from the log's last."""
        if new := list(entries):
            marks = ", ".join("?" * len(Entry._fields))
            self._sql.executemany(f"INSERT INTO log VALUES ({marks})", new)
            checksums.add(self._sql, "log", new[0].number, new[-1].number)

    def places(self, edition: int) -> dict[int, Place]:
        return {row[1]: Place(*row[2:]) for row in self._rows("places", edition)}

    def add_places(self, edition: int, places: dict[int, Place]) -> None:
        rows = ((edition, entry, *place) for entry, place in places.items())
        self._sql.executemany("INSERT INTO places VALUES (?, ?, ?, ?, ?, ?)", rows)
        checksums.add(self._sql, "places", edition, edition)

    def spec(self, spec_id: int) -> "Spec":
        from monograde.tables import Spec

        return Spec.from_toml(self._row("specs", spec_id)[1])

    def add_spec(self, spec: "Spec") -> int:
        return self._add("specs", (None, spec.to_toml()))

    def table(self, table_id: int) -> "pl.DataFrame":
        import polars as pl

        try:
            parts = [io.BytesIO(parquet) for _, _, parquet in self._rows("parts", table_id)]
            with nullcontext() if self._has_checksums else _without_standard_error():
                return pl.concat([pl.read_parquet(part) for part in parts], rechunk=True)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, *_BAD_BYTES) as error:
            raise sqlite3.DatabaseError("its table cannot be read") from error

    def is_generated(self, table_id: int) -> bool:
        return bool(self._row("tables", table_id)[1])

    def table_detail(self, table_id: int) -> Any:
        """What `add_table` was given as `detail`, or None."""
        _, _, *detail = self._row("tables", table_id)
        return json.loads(detail[0]) if any(detail) else None

    def add_table(self, table: "pl.DataFrame", generated: bool, detail: Any) -> int:
        """Store a table. `detail` is anything that JSON can hold, such as how the table looked."""
        table_id = self._add("tables", (None, generated, json.dumps(detail)))
        n_parts = int(table.estimated_size()) // PART_BYTES + 1
        for part, rows in enumerate(table.iter_slices(-(-len(table) // n_parts))):
            parquet = io.BytesIO()
            rows.write_parquet(parquet)
            query = "INSERT INTO parts VALUES (?, ?, ?)"
            self._sql.execute(query, [table_id, part, parquet.getvalue()])
        checksums.add(self._sql, "parts", table_id, table_id)
        return table_id

    def _add(self, name: str, row: checksums.Row) -> int:
        query = f"INSERT INTO {name} VALUES ({', '.join('?' * len(row))})"
        key = self._sql.execute(query, row).lastrowid or 0
        checksums.add(self._sql, name, key, key)
        return key

    def _rows(self, name: str, key: int) -> list[checksums.Row]:
        if self._has_checksums:
            return checksums.rows_of(self._sql, name, key)
        return checksums.unchecked(self._sql, name, key, key)

    def _row(self, name: str, key: int) -> checksums.Row:
        rows = self._rows(name, key)
        if len(rows) != 1:
            raise sqlite3.DatabaseError(f"a row of its {name} is missing")
        return rows[0]


@contextmanager
def _without_standard_error() -> Iterator[None]:
    """On damaged Parquet, Polars prints the traces of its threads before it raises."""
    with _ONE_AT_A_TIME, ExitStack() as restore, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        with suppress(OSError):  # there may be none
            kept = os.dup(2)
            restore.callback(os.close, kept)
            restore.callback(os.dup2, kept, 2)
            os.dup2(nowhere.fileno(), 2)
        yield
