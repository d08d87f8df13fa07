"""The real programs that judge what is exported: three databases and a spreadsheet."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import date, timedelta
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import duckdb
import openpyxl
import pg8000.native
import polars as pl
import pytest

POSTGRES_TYPES = {
    pl.Int64: "BIGINT",
    pl.Float64: "DOUBLE PRECISION",
    pl.Float32: "REAL",
    pl.Boolean: "BOOLEAN",
    pl.String: "TEXT",
    pl.Date: "DATE",
    pl.Datetime("us"): "TIMESTAMP",
    pl.Datetime("us", "UTC"): "TIMESTAMPTZ",
}


def absent(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


def name_of(column):
    return '"' + column.replace('"', '""') + '"'


def in_seconds(table):
    return table.with_columns(pl.col(pl.Duration).dt.total_microseconds() / 1e6)


def in_sqlite(expression, table):
    def stored(cell):
        return str(cell) if isinstance(cell, date) else cell

    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(f"CREATE TABLE t ({', '.join(map(name_of, table.columns))})")
        rows = ([*map(stored, row)] for row in in_seconds(table).rows())
        db.executemany(f"INSERT INTO t VALUES ({', '.join('?' * table.width)})", rows)
        return [grade for (grade,) in db.execute(f"SELECT {expression} FROM t")]


def in_duckdb(expression, table, zone="UTC"):
    with TemporaryDirectory() as folder, duckdb.connect(config={"threads": 1}) as db:
        db.execute(f"SET TimeZone = '{zone}'")
        in_seconds(table).write_parquet(f"{folder}/t.parquet")
        db.read_parquet(f"{folder}/t.parquet").create("t")
        return [grade for (grade,) in db.execute(f"SELECT {expression} FROM t").fetchall()]


def in_postgres(expression, table, zone="UTC"):
    address = urlsplit(os.environ.get("MONOGRADE_POSTGRES", ""))
    if not address.hostname:
        absent("set MONOGRADE_POSTGRES to a server's address: postgresql://USER@HOST:PORT/DATABASE")
    table = in_seconds(table)
    with pg8000.native.Connection(
        address.username,
        address.hostname,
        address.path.lstrip("/") or None,
        address.port or 5432,
        address.password,
    ) as db:
        db.run(f"SET TimeZone = '{zone}'")
        columns = (f"{name_of(name)} {POSTGRES_TYPES[kind]}" for name, kind in table.schema.items())
        db.run(f"CREATE TEMPORARY TABLE t (place INTEGER, {', '.join(columns)})")
        lines = table.with_row_index("place").write_csv(include_header=False)
        db.run("COPY t FROM STDIN WITH (FORMAT CSV)", stream=[lines])
        return [grade for (grade,) in db.run(f"SELECT {expression} FROM t ORDER BY place")]


# Each database, with the dialect that it is given.
DATABASES = {
    "sqlite": (in_sqlite, "sqlite"),
    "duckdb": (in_duckdb, "duckdb"),
    "postgres": (in_postgres, "postgres"),
    "sqlite, no dialect": (in_sqlite, None),
    "duckdb, no dialect": (in_duckdb, None),
}


def in_libreoffice(jobs, folder):
    """Paste each table into its workbook, and recalculate them all at once: {name: grades}."""
    if not shutil.which("soffice"):
        absent("install LibreOffice, with soffice on the PATH")
    paths = {name: folder / f"{number}.xlsx" for number, name in enumerate(jobs)}
    for name, (workbook, table) in jobs.items():
        paths[name].write_bytes(workbook)
        book = openpyxl.load_workbook(paths[name])
        sheet = book["Cases"]
        sheet.delete_rows(len(table) + 2, sheet.max_row)
        headers = [cell.value for cell in sheet[1]]
        for row, values in enumerate(table.rows(named=True), 2):
            sheet.cell(row, 1, row)
            for column, value in values.items():
                if column in headers and value == value:
                    cell = sheet.cell(row, headers.index(column) + 1, value)
                    if isinstance(value, str):
                        cell.data_type = "s"
                    elif isinstance(value, timedelta):
                        cell.number_format = "[h]:mm:ss"
        book.save(paths[name])
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["--headless", "--convert-to", "xlsx", "--outdir", folder / "out", *paths.values()]
    subprocess.run(["soffice", profile, *convert], check=True, capture_output=True, timeout=300)
    grades = {}
    for name, path in paths.items():
        headers, *rows = openpyxl.load_workbook(folder / "out" / path.name, data_only=True)[
            "Cases"
        ].values
        grades[name] = [row[headers.index("grade")] for row in rows]
    return grades
