"""Projects as the third release wrote them. Never regenerate the samples."""

import pytest

from monograde import Project
from tests.project.test_store import HERE, run_sql


@pytest.fixture
def opened(tmp_path):
    def opened(sample):
        run_sql(tmp_path / sample, (HERE / f"{sample}.sql").read_text(encoding="utf-8"))
        return Project(tmp_path / sample)

    return opened


def told(project):
    assert {entry["state"] for entry in project.history()} == {"standing"}
    return [(entry["kind"], entry["id"], entry["grade"]) for entry in project.history()]


def test_numbers_formulas_cases_in_no_row_and_a_signed_card_open_whole(opened):
    project = opened("format-3")
    assert told(project) == [
        ("start", None, None),
        ("answer", "B@2", "holds"),  # it has outlived its row
        ("answer", "F", "fails"),
        ("reason", "F", "fails"),
        ("answer", "new@5", "holds"),
        ("rule", None, "fails"),
        ("update", None, None),
        ("sign", None, None),
        ("focus", None, None),
        ("answer", "D", "fails"),
    ]
    assert [e["number"] for e in project.history() if e["kind"] == "answer"] == [0.5, None, 1.6, 2]
    graded = project.graded()
    assert graded["lowest"].to_list() == ["holds", "holds", "fails", "holds", "fails"]
    assert graded["highest"].to_list() == ["holds", "holds", "fails", "fails", "fails"]
    signed = project.signature()
    assert (signed["by"], signed["note"], signed["card"]) == ("Board", "First card", "4c6b9966")
    assert project.scorecard().predict(project.table).tolist() == 2 * ["holds"] + 3 * ["fails"]
    assert project.validation()["focus"]["grade"] == "fails"


def test_a_hierarchy_opens_with_each_answer_on_its_cell(opened):
    project = opened("format-3-parts")
    assert told(project) == [
        ("start", None, None),
        ("answer", "stability:A0", "fair"),
        ("answer", "stability:A1", "fair"),
        ("rule", None, "high"),
        ("answer", "final:4", "refer"),
        ("answer", "A3", "accept"),
        ("update", None, None),
    ]
    assert [project.values(id) for id in ("stability:A0", "stability:A1", "final:4")] == [
        {"years": 1, "job": "fixed"},
        {"years": 8, "job": "freelance"},
        {"means": "good", "risk": "high"},
    ]
    assert project.spec.parts["stability"].grades == ("shaky", "fair", "strong")
    assert project.status()["against_parts"] == 1
