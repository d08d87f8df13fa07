"""A hierarchy in the terminal."""

import pytest

from monograde import Project
from tests.cli.terminal import run, run_json
from tests.project import hiring


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return hiring.start(tmp_path)


def test_ask_takes_one_parts_grades_and_resolves_within_it(project):
    shown = run("ask p.monograde --part risk", input="2\nw\n1\nq\n")
    assert "grade its risk" in shown and "[1] low [2] high" in " ".join(shown.split())
    assert [(e["part"], e["grade"]) for e in project.history()[1:]] == [("risk", "high")] * 2
    project.undo()
    run("answer p.monograde risk:1 high")
    assert "clashes" in run("answer p.monograde low --case defaults=no debt=large")
    assert "No clash is left in this part" in run("ask p.monograde --resolve --part means")
    assert "No clash is left." in run("ask p.monograde --resolve", input="1\n1\n")
    assert "no part 'rsk'" in run("ask p.monograde --part rsk", status=2)


def test_status_and_explain_show_the_parts_and_what_rules_a_whole_case_out(project):
    project.run(hiring.expert, 100)
    run("answer p.monograde A2 accept")
    status, why = (
        " ".join(run(c).split()) for c in ("status p.monograde", "explain p.monograde A2")
    )
    assert "part cells answered implied estimated clashes stability 12" in status
    assert "by means (poor) > stability (weak)" in why and "risk high high risk:4" in why
    assert all("yet the final grade is decline, since case final:2" in t for t in (status, why))


def test_parts_are_dealt_renamed_and_exported_by_name(project):
    dealt = run_json("next p.monograde -n 9 --for ann=risk,ann=final,bob=means -o round")
    parts = {own["by"]: {id.partition(":")[0] for id in own["ids"]} for own in dealt["sheets"]}
    assert parts == {"ann": {"risk", "final"}, "bob": {"means"}}
    run("update p.monograde --part risk --rename-grade high=grave --rename-column risk=danger")
    assert Project("p.monograde").spec.parts["danger"].grades == ("low", "grave")
    assert run_json("export p.monograde danger.csv --part danger")["rows"] == 4
    assert "Give --spec" in run("update p.monograde --up years --grades a,b", status=2)
