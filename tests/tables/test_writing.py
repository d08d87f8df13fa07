import csv
import subprocess
import sys
from datetime import date, datetime, timedelta

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from monograde.errors import LimitError, TableError
from monograde.tables import plain_values, read_table, write_table
from tests.tables.helpers import spec_of

SUFFIXES = [".csv", ".tsv", ".xlsx", ".parquet"]
FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", " =1", "'=1", "{=A1}", "<r>x</r>"]


def sheet_columns(path):
    return {column[0].value: column[1:] for column in openpyxl.load_workbook(path).active.columns}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_carried_columns_come_out_as_they_went_in(tmp_path, suffix):
    table = pl.DataFrame(
        {
            "zip": ["00501", "12345", None],
            "account": ["12345678901234567890", "9007199254740993", "1"],
            "town": ["Łódź", "東京", 'a "b",\n\tc'],
            "version": ["1.1", "1.10", "2"],
            "=name": ["NA", "None", "http://example.org"],
        }
    )
    write_table(table.iter_slices(2), tmp_path / f"t{suffix}")
    assert read_table(tmp_path / f"t{suffix}").equals(table)


@given(st.lists(st.text("=+-@'\"1.,a \t\n", min_size=1, max_size=4), min_size=1))
def test_any_text_reads_back_from_a_text_file(tmp_path_factory, cells):
    table = pl.DataFrame({"n": [str(n) for n in range(len(cells))], "text": cells, "end": "x"})
    for name in ("t.csv", "t.tsv"):
        path = tmp_path_factory.mktemp("text") / name
        write_table(table, path)
        assert read_table(path, spec_of(n="up")).equals(table)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_typed_values_read_back_exactly(tmp_path, suffix):
    table = pl.DataFrame(
        {
            "float": [0.1 + 0.2, -1e-20, None],
            "long": [2**62 + 1, -5, 0],
            "day": [date(2024, 2, 1), date(1850, 1, 1), None],
            "moment": [datetime(2024, 2, 1, 3, 4, 5), None, datetime(1999, 1, 1)],
            "span": [timedelta(hours=36, seconds=1), timedelta(), None],
            "flag": [True, False, None],
        }
    )
    spec = spec_of(**dict.fromkeys(table.columns, "up"))
    write_table(table, tmp_path / f"t{suffix}")
    back = read_table(tmp_path / f"t{suffix}", spec)
    assert plain_values(back, spec).rows() == table.rows()


def test_text_that_looks_like_a_formula_stays_text_in_a_workbook(tmp_path):
    write_table(pl.DataFrame({"=a": FORMULAS}), tmp_path / "t.xlsx")
    cells = sheet_columns(tmp_path / "t.xlsx")["=a"]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in FORMULAS]


def test_a_text_file_guards_formulas_and_leaves_numbers_alone(tmp_path):
    numbers = ["-5", "+3", "-1.5e-3", "-1.234,5", "-7%", "-$5", "-"]
    table = pl.DataFrame({"@a": FORMULAS[:7], "b": numbers, "c": -1.5})
    write_table(table.with_columns(d=pl.col("@a").cast(pl.Categorical)), tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as file:
        a, b, c, d = zip(*csv.reader(file), strict=True)
    assert list(a) == ["'" + text for text in ["@a", *FORMULAS[:7]]]
    assert (list(b[1:]), set(c[1:]), d[1:]) == (numbers, {"-1.5"}, a[1:])


def test_a_telephone_number_is_text_and_no_signed_number(tmp_path):
    write_table(pl.DataFrame({"a": ["+49 171 555", "-49 171 555"]}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().splitlines() == ["a", "'+49 171 555", "-49 171 555"]


def test_numbers_that_came_as_text_are_numbers_in_a_workbook(tmp_path):
    def written(**columns):
        write_table(pl.DataFrame(columns), tmp_path / "t.xlsx")
        found = sheet_columns(tmp_path / "t.xlsx")
        return [[cell.value for cell in cells] for cells in found.values()]

    assert written(a=["-5", "2.50", "?"], b=["1.234", "7", None]) == [
        [-5, 2.5, "?"],
        [1.234, 7, None],
    ]
    assert written(a=["-0,5"], b=["1.234"]) == [[-0.5], [1234]]
    assert written(a=["1,234"]) == [["1,234"]]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_columns_that_a_flat_file_cannot_hold_become_text(tmp_path, suffix):
    write_table(pl.DataFrame({"list": [[1, 2]], "bytes": [b"\xff"]}), tmp_path / f"t{suffix}")
    assert read_table(tmp_path / f"t{suffix}").rows() == [("[1, 2]", "ff")]


@pytest.mark.parametrize("table", [{"a": range(2**20)}, {"a": ["x" * 40_000]}])
def test_what_a_workbook_would_cut_off_is_refused(tmp_path, table):
    with pytest.raises(LimitError, match=r"\.csv"):
        write_table(pl.DataFrame(table), tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_failure_midway_leaves_the_old_file(tmp_path, suffix):
    def batches():
        yield pl.DataFrame({"a": [1]})
        raise TableError("a bad cell")

    path = tmp_path / f"t{suffix}"
    path.write_text("old")
    with pytest.raises(TableError, match="a bad cell"):
        write_table(batches(), path)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_full_disk_gives_one_message_and_changes_nothing(tmp_path):
    script = """
import resource, sys, numpy, polars
from monograde.errors import TableError
from monograde.tables import write_table
table = polars.DataFrame({"a": numpy.random.default_rng(0).random(20_000)})
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
for path in sys.argv[1:]:
    for rows in (1_000, 20_000):
        try:
            write_table(table.iter_slices(rows), path)
        except TableError as error:
            print(error)
"""
    paths = [tmp_path / f"t{suffix}" for suffix in SUFFIXES]
    for path in paths:
        path.write_text("old")
    done = subprocess.run([sys.executable, "-c", script, *paths], capture_output=True, text=True)
    assert done.stderr == ""
    assert done.stdout.count("Nothing was changed") == len(done.stdout.splitlines()) == 8
    assert {path: path.read_text() for path in tmp_path.iterdir()} == dict.fromkeys(paths, "old")


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
def test_a_disk_that_fills_at_any_byte_of_a_parquet_file_gives_one_message(tmp_path):
    script = """
import os, resource, sys, polars
from monograde.errors import TableError
from monograde.tables import write_table
table = polars.DataFrame({"a": range(9_000)})
write_table(table, sys.argv[1])
for size in range(os.path.getsize(sys.argv[1]) - 1, 0, -97):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    try:
        write_table(table, sys.argv[1])
        print("written")
    except TableError:
        pass
"""
    command = [sys.executable, "-c", script, tmp_path / "t.parquet"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_a_private_file_stays_private_and_a_link_stays_a_link(tmp_path):
    real, link = tmp_path / "real.csv", tmp_path / "link.csv"
    real.touch(mode=0o600)
    link.symlink_to(real)
    write_table(pl.DataFrame({"a": [1]}), link)
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("a\n1\n", 0o600)


@pytest.mark.parametrize(("name", "cause"), [("t.doc", r"\.xlsx"), ("absent/t.csv", "folder")])
def test_a_wrong_name_gives_one_message(tmp_path, name, cause):
    with pytest.raises(TableError, match=cause):
        write_table(pl.DataFrame({"a": [1]}), tmp_path / name)
