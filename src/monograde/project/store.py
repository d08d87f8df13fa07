"""The project file: one SQLite database, to which rows are only ever added.

docs/project-file.md describes the format. Every later release must open what this one writes, so
a change to `SCHEMA`, or to the meaning of a column, needs a new `FORMAT`.
"""

import io
import sqlite3
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import polars as pl

from monograde.errors import ProjectError
from monograde.project.entries import Entry, Place
from monograde.tables import Spec

APPLICATION_ID = int.from_bytes(b"MGRD")
FORMAT = 1
PART_BYTES = 64 << 20  # SQLite holds at most 1 GB in a value, so a table is stored in parts
WAIT_SECONDS = 60  # for another process to finish writing

SCHEMA = {
    "project": "(uid TEXT NOT NULL, strategy TEXT NOT NULL, seed INTEGER NOT NULL)",
    "specs": "(spec_id INTEGER PRIMARY KEY, toml TEXT NOT NULL)",
    "tables": "(table_id INTEGER PRIMARY KEY, grid INTEGER NOT NULL)",
    "parts": """(
        table_id INTEGER NOT NULL REFERENCES tables,
        part INTEGER NOT NULL,
        parquet BLOB NOT NULL,
        PRIMARY KEY (table_id, part))""",
    "log": """(
        number INTEGER PRIMARY KEY,
        time TEXT NOT NULL,
        kind TEXT NOT NULL,
        position INTEGER,
        case_id TEXT,
        case_values TEXT,
        low TEXT,
        high TEXT,
        grader TEXT,
        note TEXT,
        peeked INTEGER NOT NULL,
        target INTEGER REFERENCES log,
        table_id INTEGER REFERENCES tables,
        spec_id INTEGER REFERENCES specs,
        request_key TEXT UNIQUE)""",
    "places": """(
        edition INTEGER NOT NULL REFERENCES log,
        entry INTEGER NOT NULL REFERENCES log,
        position INTEGER,
        flag TEXT,
        PRIMARY KEY (edition, entry))""",
}


class Settings(NamedTuple):
    uid: str
    strategy: str
    seed: int


class Store:
    """The reads and writes of one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection

    def settings(self) -> Settings:
        return Settings(*self._sql.execute("SELECT uid, strategy, seed FROM project").fetchone())

    def entries_after(self, number: int) -> list[Entry]:
        query = f"SELECT {', '.join(Entry._fields)} FROM log WHERE number > ? ORDER BY number"
        return [Entry(*row) for row in self._sql.execute(query, [number])]

    def append(self, entries: Iterable[Entry]) -> None:
        marks = ", ".join("?" * len(Entry._fields))
        query = f"INSERT INTO log ({', '.join(Entry._fields)}) VALUES ({marks})"
        self._sql.executemany(query, entries)

    def places(self, edition: int) -> dict[int, Place]:
        query = "SELECT entry, position, flag FROM places WHERE edition = ?"
        return {entry: Place(row, flag) for entry, row, flag in self._sql.execute(query, [edition])}

    def add_places(self, edition: int, places: dict[int, Place]) -> None:
        rows = ((edition, entry, *place) for entry, place in places.items())
        self._sql.executemany("INSERT INTO places VALUES (?, ?, ?, ?)", rows)

    def spec(self, spec_id: int) -> Spec:
        query = "SELECT toml FROM specs WHERE spec_id = ?"
        return Spec.from_toml(self._sql.execute(query, [spec_id]).fetchone()[0])

    def add_spec(self, spec: Spec) -> int:
        query = "INSERT INTO specs (toml) VALUES (?)"
        return self._sql.execute(query, [spec.to_toml()]).lastrowid or 0

    def table(self, table_id: int) -> pl.DataFrame:
        query = "SELECT parquet FROM parts WHERE table_id = ? ORDER BY part"
        parts = self._sql.execute(query, [table_id])
        try:
            return pl.concat([pl.read_parquet(io.BytesIO(part)) for (part,) in parts], rechunk=True)
        except pl.exceptions.PolarsError as error:
            raise sqlite3.DatabaseError("its table cannot be read") from error

    def is_grid(self, table_id: int) -> bool:
        query = "SELECT grid FROM tables WHERE table_id = ?"
        return bool(self._sql.execute(query, [table_id]).fetchone()[0])

    def add_table(self, table: pl.DataFrame, grid: bool) -> int:
        table_id = self._sql.execute("INSERT INTO tables (grid) VALUES (?)", [grid]).lastrowid or 0
        n_parts = int(table.estimated_size()) // PART_BYTES + 1
        for part, rows in enumerate(table.iter_slices(-(-len(table) // n_parts))):
            parquet = io.BytesIO()
            rows.write_parquet(parquet)
            query = "INSERT INTO parts VALUES (?, ?, ?)"
            self._sql.execute(query, [table_id, part, parquet.getvalue()])
        return table_id


@contextmanager
def create(path: Path, strategy: str, seed: int) -> Iterator[Store]:
    """The transaction that makes a new project file. If it fails, no file is left."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        raise already_there(path) from None
    except OSError as error:
        raise ProjectError(
            f"Cannot create {path}: {error.strerror}. Choose a folder that exists and is writable."
        ) from None
    try:
        with _transaction(path, "IMMEDIATE") as sql:
            sql.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            sql.execute(f"PRAGMA user_version = {FORMAT}")
            for name, columns in SCHEMA.items():
                sql.execute(f"CREATE TABLE {name} {columns}")
                for change in ("update", "delete"):
                    sql.execute(
                        f"CREATE TRIGGER {name}_no_{change} BEFORE {change.upper()} ON {name} "
                        "BEGIN SELECT RAISE(ABORT, 'a monograde project is append-only'); END"
                    )
            sql.execute("INSERT INTO project VALUES (?, ?, ?)", [uuid.uuid4().hex, strategy, seed])
            yield Store(sql)
    except BaseException:
        path.unlink()
        raise


@contextmanager
def transaction(path: Path, *, write: bool = False) -> Iterator[Store]:
    """A consistent view of a project file. What is written is on disk when the block ends."""
    if not path.is_file():
        raise ProjectError(f"There is no project file {path}. Start one with `monograde init`.")
    with _transaction(path, "IMMEDIATE" if write else "DEFERRED") as sql:
        if sql.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise _no_project(path)
        (version,) = sql.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise ProjectError(
                f"{path} has format {version}, from a newer monograde; this one reads up to "
                f"format {FORMAT}. Upgrade monograde to open it. The file is unchanged."
            )
        yield Store(sql)


@contextmanager
def _transaction(path: Path, mode: str) -> Iterator[sqlite3.Connection]:
    # One connection for each transaction: it costs little, and any thread may make it.
    uri = f"{path.absolute().as_uri()}?mode=rw"
    try:
        with closing(sqlite3.connect(uri, WAIT_SECONDS, isolation_level=None, uri=True)) as sql:
            sql.execute("PRAGMA synchronous = EXTRA")  # a commit outlasts a power cut
            sql.execute(f"BEGIN {mode}")
            yield sql
            sql.execute("COMMIT")  # closing without it rolls back
    except sqlite3.DatabaseError as error:
        raise _in_plain_words(error, path) from error
    except UnicodeEncodeError as error:
        raise ProjectError(
            f"{error.object!r} is not valid text, so nothing was saved. Type it again."
        ) from error


def _in_plain_words(error: sqlite3.DatabaseError, path: Path) -> ProjectError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_NOTADB:
        return _no_project(path)
    remedy = {
        sqlite3.SQLITE_FULL: "Free some space on the disk, then try again.",
        sqlite3.SQLITE_IOERR: "The disk may be full or unplugged: see to that, then try again.",
        sqlite3.SQLITE_BUSY: "Another program is holding the file: close it, then try again.",
        sqlite3.SQLITE_READONLY: "Make the file and its folder writable, or work on a copy.",
        sqlite3.SQLITE_CANTOPEN: "Check the permissions of the file and its folder.",
    }.get(code, "The file is damaged: go back to a copy of it.")
    return ProjectError(f"Cannot use {path}: {error}. Nothing was changed. {remedy}")


def _no_project(path: Path) -> ProjectError:
    return ProjectError(
        f"{path} is not a monograde project. The project file comes first in every command; "
        "start one with `monograde init PROJECT TABLE`."
    )


def already_there(path: Path) -> ProjectError:
    return ProjectError(
        f"{path} exists already, and a new project never overwrites a file. Choose another name "
        "(the project file comes first), or change a project with `monograde update`."
    )


def refuse_project_file(out: Path) -> None:
    """Raise if writing `out` would replace a project: any project, under any name or link."""
    if not out.is_file():
        return
    with out.open("rb") as file:
        header = file.read(72)
    if header.startswith(b"SQLite format 3\0") and int.from_bytes(header[68:]) == APPLICATION_ID:
        raise ProjectError(f"{out} is a project file, which is never overwritten. Name another.")
