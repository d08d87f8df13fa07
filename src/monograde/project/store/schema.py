"""The tables of each format, and the steps from one format to the next.

Every later release must open what this one writes. So a step is never edited: a change to the
tables, or to the meaning of a column, is a new step. A new file takes all the steps in turn, and
is therefore the same as one that was migrated.
"""

import sqlite3
from contextlib import closing
from functools import cache

APPLICATION_ID = int.from_bytes(b"MGRD")

FIRST_TABLES = {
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


def _append_only(name: str, columns: str) -> list[str]:
    return [f"CREATE TABLE {name} {columns}"] + [
        f"CREATE TRIGGER {name}_no_{change} BEFORE {change.upper()} ON {name} "
        "BEGIN SELECT RAISE(ABORT, 'a monograde project is append-only'); END"
        for change in ("update", "delete")
    ]


STEPS = [
    [statement for table in FIRST_TABLES.items() for statement in _append_only(*table)],
    [
        "ALTER TABLE log ADD COLUMN detail TEXT",
        "ALTER TABLE tables ADD COLUMN detail TEXT",
        *_append_only(
            "checksums",
            """(
        name TEXT NOT NULL,
        last INTEGER NOT NULL,
        first INTEGER NOT NULL,
        crc INTEGER NOT NULL,
        PRIMARY KEY (name, last)) WITHOUT ROWID""",
        ),
    ],
    [
        "ALTER TABLE places ADD COLUMN case_id TEXT",
        "ALTER TABLE places ADD COLUMN case_values TEXT",
    ],
]
FORMAT = len(STEPS)


def upgrade(sql: sqlite3.Connection, old: int, new: int = FORMAT) -> None:
    """Bring the tables from one format to a later one. An empty database has format 0."""
    for step in STEPS[old:new]:
        for statement in step:
            sql.execute(statement)
    sql.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    sql.execute(f"PRAGMA user_version = {new}")


def has_format(sql: sqlite3.Connection, version: int) -> bool:
    """Are the tables those of this format? Views and indexes of the user's own may lie beside."""
    return 1 <= version <= FORMAT and _expected(version) <= _definitions(sql)


def _definitions(sql: sqlite3.Connection) -> set[tuple[str, ...]]:
    return set(sql.execute("SELECT type, name, tbl_name, sql FROM sqlite_master"))


@cache
def _expected(version: int) -> set[tuple[str, ...]]:
    with closing(sqlite3.connect(":memory:")) as sql:
        upgrade(sql, 0, version)
        return _definitions(sql)
