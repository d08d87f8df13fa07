import json
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from typer.testing import CliRunner

from monograde.cli import app
from tests.cli import terminal

ORDER = ["--up", "income", "--down", "debt", "--grades", "reject,accept"]
LOANS = """code,income,debt,decision
007,10,5,accept
008,20,5,reject
009,30,1,reject
010,90,0,accept
011,40,,reject
012,50,1,
"""


@pytest.fixture(autouse=True)
def loans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("loans.csv").write_text(LOANS)


def check(*options, table="loans.csv", known="decision"):
    return CliRunner().invoke(app, ["check", table, *ORDER, "--known", known, *options])


def test_clashes_are_shown_and_give_status_1():
    result = check()
    assert result.exit_code == 1
    for line in (
        "2 clashes, involving 3 of 4 graded rows.",
        "Left out: 1 row with no grade.",
        "Left out: 1 graded row with a blank",
        "case 1 is accept, yet case 2 is reject, and ranks higher: income 20 against 10\n",
        "Changing 1 grade mends them all",
    ):
        assert line in result.stdout


def test_json_counts_all_clashes_whatever_the_limit():
    result = check("--json", "--limit", "1")
    found = json.loads(result.stdout)
    assert result.exit_code == 1
    assert (found["clashes"], found["min_changes"], found["suspect_columns"]) == (2, 1, [])
    assert len(found["worst_clashes"]) == 1


@pytest.mark.parametrize("out", ["mended.csv", "mended.xlsx", "mended.parquet"])
def test_the_repaired_table_passes(out):
    assert check("--repair", out).exit_code == 1
    result = check(table=out, known="repaired")
    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, "No clashes in 4 graded rows.")


def test_the_repair_keeps_the_table_as_it_came():
    check("--repair", "mended.csv")
    given, mended = (pl.read_csv(name, infer_schema=False) for name in ("loans.csv", "mended.csv"))
    assert mended.drop("repaired", "changed", "clashes").equals(given)
    assert mended["repaired"][0] == "reject"


def test_the_repair_replaces_neither_the_table_nor_a_project():
    assert CliRunner().invoke(app, ["init", "project.csv", "loans.csv", *ORDER]).exit_code == 0
    for name, cause in ("loans.csv", "being read"), ("project.csv", "project file"):
        before = Path(name).read_bytes()
        result = check("--repair", name)
        assert result.exit_code == 2
        assert cause in result.stderr
        assert Path(name).read_bytes() == before


def test_an_unknown_grade_gives_status_2_and_its_place():
    Path("loans.csv").write_text(LOANS.replace("30,1,reject", "30,1,rejcet"))
    result = check("--repair", "mended.csv")
    assert result.exit_code == 2
    assert all(part in result.stderr for part in ("rejcet", "loans.csv, line 4", "decision"))
    assert not Path("mended.csv").exists()


def test_check_and_status_name_the_same_reversed_column():
    rows = [(income, debt) for income in range(6) for debt in range(6)]
    lines = [
        f"{income},{debt},{'accept' if income + debt > 5 else 'reject'}" for income, debt in rows
    ]
    Path("loans.csv").write_text("\n".join(["income,debt,decision", *lines]))
    assert json.loads(check("--json").stdout)["suspect_columns"] == ["debt"]
    assert "debt looks reversed" in check().stdout
    CliRunner().invoke(app, ["init", "loans.monograde", "loans.csv", *ORDER, "--known", "decision"])
    assert "debt looks reversed" in CliRunner().invoke(app, ["status", "loans.monograde"]).stdout
    status = json.loads(CliRunner().invoke(app, ["status", "loans.monograde", "--json"]).stdout)
    audit = json.loads(check("--json").stdout)
    for key in ("suspect_columns", "unfounded_columns", "column_evidence"):
        assert status[key] == audit[key]


def test_clashes_and_the_repair_show_values_as_the_workbook_did(tmp_path):
    book = openpyxl.Workbook()
    for row in [("uptime", "verdict"), (0.92, "good"), (0.95, "bad")]:
        book.active.append(row)
        book.active.cell(book.active.max_row, 1).number_format = "0%"
    book.save(table := tmp_path / "in.xlsx")
    out, flags = tmp_path / "out.xlsx", "--up uptime --grades bad,good --known verdict"
    assert "uptime 95% against 92%" in terminal.run(
        f"check {table} {flags} --repair {out}", None, 1
    )
    assert openpyxl.load_workbook(out).active["A2"].number_format == "0%"


def test_numbers_that_break_the_order_are_shown():
    Path("runs.csv").write_text("load,sag\n1,0\n2,11\n3,10\n4,95\n5,60\n6,70\n7,100\n")
    spec = 'grades = ["safe", "unsafe"]\n[columns]\nload = "up"\n[number]\ncuts = [50]'
    Path("runs.toml").write_text(spec)
    shown = terminal.run("check runs.csv --spec runs.toml --known sag --repair out.csv", status=1)
    assert "case 4 is unsafe at 95, yet case 5 is unsafe at 60, and ranks higher" in shown
    assert "Taken as noise: 1 pair breaks the order by 1 or less." in shown
    assert pl.read_csv("out.csv")["repaired"].to_list() == [0, 11, 10, 60, 60, 70, 100]


@pytest.mark.parametrize(
    ("cells", "cut", "shown"),
    [
        (["0,1", "0,35", "0,3", "1.250,75", "60,5", "70", "unsafe", "100"], 50, "by 0,05 or less"),
        (["1%", "6%", "5%", "70%", "20%", "30%", "60%", "90%"], 0.5, "by 1% or less"),
    ],
)
def test_numbers_are_shown_and_repaired_as_the_table_has_them(cells, cut, shown):
    pl.DataFrame({"load": range(8), "sag": cells}).write_csv("runs.csv", separator=";")
    spec = f'grades = ["safe", "unsafe"]\n[columns]\nload = "up"\n[number]\ncuts = [{cut}]'
    Path("runs.toml").write_text(spec)
    said = terminal.run("check runs.csv --spec runs.toml --known sag --repair out.csv", status=1)
    assert shown in said and f"case 4 is unsafe at {cells[3]}, yet case 5" in said
    repaired = pl.read_csv("out.csv", separator=";")["repaired"].to_list()
    assert repaired == [*cells[:3], cells[4], *cells[4:]]


def test_a_workbooks_repaired_numbers_keep_their_format():
    book = openpyxl.Workbook()
    for row in [("load", "p"), *enumerate([0.01, 0.05, 0.7, 0.2, 0.3, 0.9])]:
        book.active.append(row)
        book.active.cell(book.active.max_row, 2).number_format = "0%"
    book.save("runs.xlsx")
    spec = 'grades = ["safe", "unsafe"]\n[columns]\nload = "up"\n[number]\ncuts = [0.5]'
    Path("runs.toml").write_text(spec)
    said = terminal.run("check runs.xlsx --spec runs.toml --known p --repair out.xlsx", status=1)
    cell = openpyxl.load_workbook("out.xlsx").active["C4"]
    assert "unsafe at 70%" in said and (cell.value, cell.number_format) == (0.2, "0%")
