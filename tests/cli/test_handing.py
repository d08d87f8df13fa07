"""The commands that hand over: scorecard, rules, export and explain."""

import json
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from monograde import Project, Scorecard
from tests.cli.terminal import run, run_json
from tests.handover.judges import in_sqlite
from tests.project.small import square, start, truth


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    known = [truth(values) for values in square().to_dicts()]
    return start(tmp_path, square().with_columns(known=pl.Series(known)), known="known")


def test_each_form_is_printed_or_written_and_grades_alike(project):
    known = project.table["known"].to_list()
    assert "on all 25 rows, and agrees with 25 of 25 answers" in run("scorecard p.monograde")
    for command in ("scorecard", "rules"):
        for options in ("--format sql", "--dialect sqlite"):
            assert in_sqlite(run(f"{command} p.monograde {options}"), square()) == known
    assert run_json("scorecard p.monograde --out card.json")["agreement"]["rows_agreeing"] == 25
    assert json.loads(Path("card.json").read_text()) == run_json("scorecard p.monograde")
    assert Scorecard.load("card.json").predict(square()).tolist() == known
    run("scorecard p.monograde --format xlsx --out card.xlsx")
    assert openpyxl.load_workbook("card.xlsx").sheetnames == ["Cases", "Scorecard", "Tables"]


@pytest.mark.parametrize(
    "options, message",
    [
        ("--format xlsx", "Add --out"),
        ("--out card", "does not say which form"),
        ("--format sql --out card.xlsx", "cannot hold the form 'sql'"),
        ("--out p.monograde --format text --force", "is a project file"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(project, options, message):
    before = sorted(Path().iterdir())
    assert message in run(f"scorecard p.monograde {options}", status=2)
    assert sorted(Path().iterdir()) == before


def test_the_scorecard_follows_another_process_and_an_export_counts_clashes(project):
    assert project.scorecard() is project.scorecard()
    Project("p.monograde").answer("11", "high", by="Ann")
    assert project.scorecard().agreement.answers == 26
    clashing = project.graded()["clash"].sum()
    assert f"{clashing} grades are answers in a clash" in run("export p.monograde out.csv")
    assert "clashes with case" in run("explain p.monograde 12")


def test_python_takes_the_commands_options_under_their_own_names(project):
    card = project.scorecard(out="card.query", format="sql", dialect="duckdb")
    assert Path("card.query").read_text().strip() == card.sql("duckdb")


def test_an_export_to_json_is_led_to_ssvc(project):
    assert "--format ssvc" in run("export p.monograde out.json", status=2)


def test_added_columns_that_the_table_has_already_take_one_sentence(project):
    run("export p.monograde out.csv")
    shown = run("apply p.monograde out.csv again.csv")
    assert shown.count("of its own") == 1 and "monograde_grade. So it is with source," in shown


def test_a_case_that_sets_both_bounds_is_shown_once(tmp_path):
    twins = pl.concat([square(2), square(2).head(1).with_columns(name=pl.lit("twin"))])
    project = start(tmp_path, twins)
    project.answer("11", "medium")
    shown = run(f"explain {project.path} twin")
    assert "is at least medium" in shown and "is at most medium" in shown
    assert shown.count("this case  case 11") == 1
