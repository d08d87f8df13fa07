"""Files as people save them, through the commands."""

from pathlib import Path

import pytest

from monograde import Project
from tests.cli.terminal import run, run_json
from tests.tables.helpers import saved_workbook

MATRIX = """likelihood,minor,major,severe
rare,low,low,mid
possible,low,mid,high
likely,mid,high,high
"""
MATRIX_SPEC = """grades = ["low", "mid", "high"]
[columns]
likelihood = ["rare", "possible", "likely"]
impact = ["minor", "major", "severe"]
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def loans():
    Path("t.csv").write_text("ref,income,debt,g\nA,20,9,no\nB,35,6,\nC,60,2,yes\nD,80,1,yes\n")
    run("init p t.csv --up income --down debt --grades no,yes --known g --strategy random")


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("E,25,3\nF,30,8\nG,70,7\nTotal,125,18\n", "line 5: 'Total' sums up"),
        (",-,-\nE,25,3\nF,30,8\n", "line 2: '- -' gives the units"),
    ],
)
def test_apply_refuses_the_rows_that_init_does(loans, rows, said):
    Path("new.csv").write_text(f"ref,income,debt\n{rows}")
    assert said in run("init q new.csv --up income --down debt --grades no,yes", status=2)
    assert said in run("apply p new.csv out.csv", status=2)
    assert not Path("out.csv").exists()


def test_answers_are_read_from_the_only_sheet_that_has_them(loans, tmp_path):
    notes, answers = [["Remarks"], ["Done on Monday"]], [["id", "grade", "by"], [2, "yes", "ann"]]
    saved_workbook(tmp_path, Answers=answers, Notes=notes)
    run("answer p --from t.xlsx")
    assert Project("p").graded().select("grade", "source").row(1) == ("yes", "answered")
    saved_workbook(tmp_path, One=answers, Other=answers)
    assert "sheet is unclear" in run("answer p --from t.xlsx", status=2)


@pytest.mark.parametrize("known", ["", "--known risk"])
def test_a_matrix_gives_its_cells_as_answers(known):
    Path("m.csv").write_text(MATRIX)
    Path("m.toml").write_text(MATRIX_SPEC)
    assert run_json(f"init p m.csv --spec m.toml {known}")["answered"] == 9
    assert Project("p").history()[-1]["note"] == (
        "from column risk" if known else "from the file m.csv"
    )
    run("export p out.csv --format decision-table")
    assert "possible,severe,high" in Path("out.csv").read_text()
    Path("m.csv").write_text(MATRIX.replace("mid,high,high", "mid,high,low"))
    assert "Changing 1 grade" in run(f"check m.csv --spec m.toml {known}", status=1)
