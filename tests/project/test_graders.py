import json

from tests.project.small import GRADES, square, start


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
