"""The real programs that judge what is exported: databases, a spreadsheet and DMN engines."""

import atexit
import importlib
import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import duckdb
import openpyxl
import pg8000.native
import polars as pl
import pytest

ENGINES = Path(__file__).parent / "engines"
POSTGRES_TYPES = {
    pl.Int64: "BIGINT",
    pl.Float64: "DOUBLE PRECISION",
    pl.Float32: "REAL",
    pl.Boolean: "BOOLEAN",
    pl.String: "TEXT",
    pl.Date: "DATE",
    pl.Datetime("us"): "TIMESTAMP",
    pl.Datetime("us", "UTC"): "TIMESTAMPTZ",
    pl.Decimal(5, 2): "NUMERIC(5, 2)",
    pl.Decimal(38, 18): "NUMERIC(38, 18)",
}

# Each judge can be set to be `contrary`: with another zone, locale, collation and way of writing.
CONTRARY_POSTGRES = [
    "SET extra_float_digits = 0",
    "SET DateStyle = 'SQL, DMY'",
    "SET TimeZone = 'Asia/Kolkata'",
    "SET standard_conforming_strings = off",
]
CONTRARY_DUCKDB = ["SET TimeZone = 'Asia/Kolkata'", "SET default_collation = 'nocase.noaccent'"]
CONTRARY_LIBREOFFICE = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Setup/L10N">
<prop oor:name="ooSetupSystemLocale"><value>tr-TR</value></prop></item></oor:items>"""


def absent(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


def name_of(column):
    return '"' + column.replace('"', '""') + '"'


def in_seconds(table):
    return table.with_columns(pl.col(pl.Duration).dt.total_microseconds() / 1e6)


def results(rows):
    """Each row's one value, or a tuple of several."""
    return [tuple(row) if len(row) > 1 else row[0] for row in rows]


def in_sqlite(expression, table, contrary=False):
    def stored(cell):
        cell = float(cell) if isinstance(cell, Decimal) else cell
        return str(cell) if isinstance(cell, date) else cell

    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"PRAGMA case_sensitive_like = {contrary}")
        columns = (name_of(name) + " COLLATE NOCASE" * contrary for name in table.columns)
        db.execute(f"CREATE TABLE t ({', '.join(columns)})")
        rows = ([*map(stored, row)] for row in in_seconds(table).rows())
        db.executemany(f"INSERT INTO t VALUES ({', '.join('?' * table.width)})", rows)
        return results(db.execute(f"SELECT {expression} FROM t"))


@cache
def duckdb_session(contrary):
    db = duckdb.connect(config={"threads": 1})
    atexit.register(db.close)
    return db.execute(";".join(CONTRARY_DUCKDB) if contrary else "SET TimeZone = 'UTC'")


def in_duckdb(expression, table, contrary=False):
    db = duckdb_session(contrary)
    with TemporaryDirectory() as folder:
        in_seconds(table).write_parquet(f"{folder}/t.parquet")
        db.execute("CREATE OR REPLACE TABLE t AS FROM read_parquet(?)", [f"{folder}/t.parquet"])
    return results(db.execute(f"SELECT {expression} FROM t").fetchall())


@cache
def postgres_session(contrary):
    address = urlsplit(os.environ.get("MONOGRADE_POSTGRES", ""))
    if not address.hostname:
        absent("set MONOGRADE_POSTGRES to a server's address: postgresql://USER@HOST:PORT/DATABASE")
    db = pg8000.native.Connection(
        address.username,
        address.hostname,
        address.path.lstrip("/") or None,
        address.port or 5432,
        address.password,
    )
    atexit.register(db.close)
    db.run(";".join(CONTRARY_POSTGRES) if contrary else "SET TimeZone = 'UTC'")
    return db


def in_postgres(expression, table, contrary=False):
    db, table = postgres_session(contrary), in_seconds(table)
    types = POSTGRES_TYPES | ({pl.String: 'TEXT COLLATE "tr-x-icu"'} if contrary else {})
    columns = (f"{name_of(name)} {types[kind]}" for name, kind in table.schema.items())
    db.run("DROP TABLE IF EXISTS pg_temp.t")
    db.run(f"CREATE TEMPORARY TABLE t (place INTEGER, {', '.join(columns)})")
    lines = table.with_row_index("place").write_csv(include_header=False)
    db.run("COPY t FROM STDIN WITH (FORMAT CSV)", stream=[lines])
    return results(db.run(f"SELECT {expression} FROM t ORDER BY place"))


# Each database, with the dialect that it is given.
DATABASES = {
    "sqlite": (in_sqlite, "sqlite"),
    "duckdb": (in_duckdb, "duckdb"),
    "postgres": (in_postgres, "postgres"),
    "sqlite, no dialect": (in_sqlite, None),
    "duckdb, no dialect": (in_duckdb, None),
}


def in_libreoffice(jobs, folder, contrary=False, shown=("grade",)):
    """Paste some rows into each workbook, and recalculate them all at once: {name: grades}."""
    if not shutil.which("soffice"):
        absent("install LibreOffice, with soffice on the PATH")
    paths = {name: folder / f"{number}.xlsx" for number, name in enumerate(jobs)}
    for name, (workbook, rows) in jobs.items():
        paths[name].write_bytes(workbook)
        book = openpyxl.load_workbook(paths[name])
        sheet = book["Cases"]
        sheet.delete_rows(len(rows) + 2, sheet.max_row)
        headers = [cell.value for cell in sheet[1]]
        for row, values in enumerate(rows, 2):
            sheet.cell(row, 1, row)
            for column, value in values.items():
                if column in headers and value == value:
                    cell = sheet.cell(row, headers.index(column) + 1, value)
                    if isinstance(value, str):
                        cell.data_type = "s"
                    elif isinstance(value, timedelta):
                        cell.number_format = "[h]:mm:ss"
        book.save(paths[name])
    if contrary:
        (folder / "profile/user").mkdir(parents=True)
        (folder / "profile/user/registrymodifications.xcu").write_text(CONTRARY_LIBREOFFICE)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", folder / "out", *paths.values()]
    subprocess.run(["soffice", profile, *convert], check=True, capture_output=True, timeout=300)
    grades = {}
    for name, path in paths.items():
        headers, *rows = openpyxl.load_workbook(folder / "out" / path.name, data_only=True)[
            "Cases"
        ].values
        grades[name] = results([row[headers.index(title)] for title in shown] for row in rows)
    return grades


@cache
def dmn_schema():
    """OMG's own, which comes with one of the engines."""
    path = ENGINES / "node_modules/dmn-moddle/resources/dmn/xsd/DMN13.xsd"
    if not path.exists():
        absent("install the DMN engines: npm ci --prefix tests/handover/engines")
    return judge("xmlschema").XMLSchema(path, allow="local")


def judge(module):
    try:
        return importlib.import_module(module)
    except ImportError:
        absent(f"install {module}, which is in the dev extra")


def in_dmn(jobs, engine="feelin"):
    """Validate each document, and run it on some rows: for each job and row, every decision."""

    def given(cell):
        if isinstance(cell, date):
            return {"moment": datetime.fromisoformat(str(cell)).isoformat()}
        return None if cell != cell else cell

    work = []
    for xml, table in jobs:
        dmn_schema().validate(xml)
        rows = in_seconds(table).rows(named=True)
        cases = [{name: given(cell) for name, cell in row.items()} for row in rows]
        work.append({"xml": xml, "cases": cases, "engine": engine})
    command, zone = ["node", ENGINES / "run.js"], os.environ | {"TZ": "UTC"}
    done = subprocess.run(command, input=json.dumps(work).encode(), capture_output=True, env=zone)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)
