"""The scorecard's commands, from a draft to its revision, on a flat project and on a hierarchy."""

import json
from itertools import product
from pathlib import Path

import polars as pl
import pytest

from monograde import Project, Scorecard, Spec
from tests.cli.terminal import run, run_json
from tests.handover.judges import DATABASES
from tests.project.lending import applicants, lender, rule

TREE = {
    "grades": ["no", "maybe", "yes"],
    "columns": {"years": "up", "job": ["temp", "fixed"], "debt": "down"},
    "parts": {"stability": {"from": ["years", "job"], "grades": ["weak", "strong"]}},
}
GRID = pl.DataFrame(
    [*product(range(5), ["temp", "fixed"], range(4))], ["years", "job", "debt"], orient="row"
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_card_is_edited_signed_revised_compared_and_applied():
    lender(Path())
    applicants(500, seed=5).with_columns(pl.col.income // 2).write_csv("new.csv")
    run("scorecard p.monograde --terms 2 --out card.json")
    data = json.loads(Path("card.json").read_text())
    assert Scorecard.load("card.json").terms <= 2 and data["agreement"]["other_lengths"]
    data["overrides"].append(rule("at most", "refer", ("income", "<", 12_345)))
    Path("card.json").write_text(json.dumps(data), "utf-16")
    assert "at most refer if income is under 12345" in run("scorecard p.monograde --card card.json")
    assert "signed by Ann on 20" in run("sign p.monograde --card card.json --by Ann")
    assert "Nothing has changed" in run("sign p.monograde")
    assert "Validation of the signed scorecard" in run("ask p.monograde --validate 2", "1\n1\n")

    run("add-rule p.monograde --when region=south --at-most decline")
    assert "It breaks a newer stated rule: decline if region is south" in run("status p.monograde")
    assert "card.json" in run("scorecard p.monograde --card card.json", status=2)
    assert "either fitted afresh" in run("scorecard p.monograde --revise --fresh", status=2)
    run("scorecard p.monograde --revise --out revised.json")
    said = run("compare card.json revised.json --on new.csv --out moved.csv")
    assert "New rule: decline if region is south." in said
    assert set(pl.read_csv("moved.csv")["region"]) == {"south"}
    assert "income: its values are lower" in run("apply revised.json new.csv out.csv")
    run("sign p.monograde --card revised.json")
    assert not run_json("status p.monograde")["scorecard"]["contradicted"]


def tree():
    def policy(case):
        if "years" in case:
            return "strong" if case["years"] >= (1 if case["job"] == "fixed" else 3) else "weak"
        return TREE["grades"][(case["stability"] == "strong") + (case["debt"] < 2)]

    project = Project.init("p.monograde", GRID, Spec.from_dict(TREE))
    project.run(policy, 40)
    GRID.write_csv("grid.csv")
    return project


def test_a_hierarchys_card_goes_through_every_command():
    project = tree()
    grades = project.graded()["grade"].to_list()
    assert all(own.terms <= 1 for own in project.scorecard(terms=1).parts.values())
    run("sign p.monograde")
    run("scorecard p.monograde --out signed.json")
    run("apply signed.json grid.csv out.csv")
    out = pl.read_csv("out.csv")
    assert out["grade"].to_list() == grades
    assert "stability" in out.filter(years=0, debt=0)["reason_1"][0]
    for judge, dialect in DATABASES.values():
        card = project.scorecard()
        assert judge(card.sql(dialect, reasons=True), GRID) == card.score(GRID).rows()

    run("add-rule p.monograde --part stability --when job=temp --at-most weak")
    assert "in the part 'stability'" in run_json("status p.monograde")["scorecard"]["warnings"][0]
    assert "in the part 'stability'" in run("sign p.monograde --card signed.json", status=2)
    run("scorecard p.monograde --revise --out revised.json")
    found = run_json("compare signed.json revised.json --on grid.csv --out moved.csv")
    assert [each["text"] for each in found["changes"]] == [
        "In the part stability: New rule: weak if job is temp"
    ]
    moved = pl.read_csv("moved.csv").select(GRID.columns)
    assert moved.equals(GRID.filter(pl.col.years >= 3, job="temp"))

    data = json.loads(Path("revised.json").read_text())
    data["parts"][-1]["overrides"].append(rule("at most", "no", ("debt", ">=", 3)))
    assert Scorecard.from_dict(data).agreement is None
    assert not project.sign(data)["contradicted"]
    assert set(project.scorecard().predict(GRID.filter(debt=3))) == {"no"}
    assert project.scorecard().agreement.rows_agreeing < len(GRID)


def test_newer_answers_to_a_part_revise_its_section_and_a_validation_measures_the_whole():
    project = tree()
    project.sign()
    for case in project.next(6, validate=True)["questions"]:
        values = GRID.row(int(case["id"]) - 1, named=True)
        project.answer(case["id"], project.grade_case(values)["grade"], validate=True)
    assert project.signature()["validation"]["right"] == 6
    before = project.scorecard()
    project.answer({"years": 2, "job": "temp"}, "strong", part="stability")
    assert project.signature()["answers_against"] == 1
    moved = GRID.filter(
        pl.Series(project.scorecard(revise=True).predict(GRID) != before.predict(GRID))
    )
    assert moved.equals(GRID.filter(years=2, job="temp"))
