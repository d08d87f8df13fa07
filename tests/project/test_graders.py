import json

import pytest

from monograde.errors import ProjectError
from monograde.tables import read_table
from monograde.web.views.mosaic import tiles
from tests.project.small import GRADES, answered, square, start


def test_status_names_a_stricter_grader_even_after_the_clashes_are_resolved(tmp_path):
    project, path = start(tmp_path, square(7)), tmp_path / "q.csv"
    lines = ["id,grade,by"]
    for number, (name, a, b) in enumerate(square(7).rows()):
        grade = (a + b > 5) + (a + b > 9)
        for by in ("ann", "bob", "cy"):
            lines.append(f"{name},{GRADES[max(grade - (by == 'cy' and number % 3 == 0), 0)]},{by}")
    path.write_text("\n".join(lines))
    project.answer_from(path)
    ann, bob, cy = before = project.status()["graders"]
    assert json.loads(json.dumps(before)) == project.graders()
    assert (ann["lean"], bob["lean"], cy["lean"]) == (None, None, "lower")
    assert cy["lean_share"]["low"] < 1 / 3 < cy["lean_share"]["high"]
    assert cy["message"].startswith("One grade lower than the others on about 3")
    assert ann["message"].startswith("No lean shows")
    assert {slip["by"] for slip in project.reconsider()} == {"cy"}

    for slip in project.reconsider():
        grade = GRADES[GRADES.index(slip["grade"]) + 1]
        project.answer(slip["id"], grade, by="ann", replaces=slip["entry"])
    after = project.graders()[2]
    assert (project.progress()["clashes"], after["lean"]) == (0, "lower")
    assert after["agreement"] == cy["agreement"]
    assert after["answers"] < cy["answers"] == 49


def test_a_few_answers_tell_nothing(tmp_path):
    project = start(tmp_path)
    assert project.graders() == []
    project.answer("33", "low")
    assert [(own["by"], own["answers"], own["agreement"]) for own in project.graders()] == [
        (None, 1, None)
    ]
    project.answer("33", "medium", by="bob")
    for own in project.graders():
        assert (own["shared"], own["agreed"], own["lean"]) == (1, 0, None)
        assert own["message"].startswith("Too few")


def test_an_overruled_answer_counts_against_its_grader_though_it_clashed_with_nothing(tmp_path):
    project = start(tmp_path)

    def figures():
        return [(own["agreed"], own["compared"], own["overruled"]) for own in project.graders()]

    project.answer("22", "medium", by="ann")
    slip, other_slip, right = (
        project.answer(id, "medium", by="bob")["entry"] for id in ("55", "15", "33")
    )
    assert figures() == [(1, 1, 0), (2, 2, 0)]
    project.answer("33", "medium", by="ann", replaces=right)
    project.answer("15", "low", by="ann", replaces=other_slip)
    ruling = project.answer("55", "high", by="ann", replaces=slip)["entry"]
    assert figures() == [(1, 1, 0), (1, 3, 2)]
    project.answer("15", "low", by="bob")
    assert figures() == [(1, 1, 0), (1, 3, 2)]
    project.undo(ruling)
    assert figures() == [(1, 1, 0), (2, 3, 1)]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1)])
def test_a_row_has_its_graders_median_wherever_it_is_shown(tmp_path, order):
    project, votes = start(tmp_path), [("ann", "high"), ("bob", "high"), ("cy", "low")]
    for place in order:
        project.answer("33", votes[place][1], by=votes[place][0])
    assert answered(project) == {"33": "high"}
    assert "The median of its graders' answers is high." in project.explain("33")["summary"]
    assert [tile["grade"] for tile in tiles(project.learner) if tile] == [2]


def test_each_graders_grade_and_note_are_exported_on_request(tmp_path):
    project, out = start(tmp_path, square().with_columns(note_bob=7)), tmp_path / "out.csv"
    assert project.graded(graders=True).equals(project.graded())
    project.answer("33", "high", by="bob", note="at first")
    project.answer("33", "low..medium", by="Bob", note="=thin")
    project.answer("33", "medium", by="ann")
    project.answer("55", "high", note="plain")
    project.export(out, graders=True)
    graded = read_table(out)
    own = graded.drop(project.graded().columns)
    assert own.columns == [
        *("unnamed_grade", "unnamed_note", "grade_ann", "note_ann"),
        *("grade_bob", "monograde_note_bob"),
    ]
    assert own.row(project.casebook.find("33")) == (
        None,
        None,
        "medium",
        None,
        "low..medium",
        "=thin",
    )
    assert own.row(project.casebook.find("55"))[:3] == ("high", "plain", None)
    assert sum(column.count() for column in own) == 5
    with pytest.raises(ProjectError, match="no place for each grader"):
        project.export(tmp_path / "table.csv", format="decision-table", graders=True)
    with pytest.raises(ProjectError, match="New rows have no graders"):
        project.graded(square(), graders=True)
