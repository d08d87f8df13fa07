"""The validation's figure is what a fair, blind sample says, whatever else the grader does."""

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest

from monograde import Learner, Project
from monograde.errors import ProjectError
from tests.cli.terminal import run, run_json
from tests.project.small import GRADES, spec, square, start


def truth(values):
    return GRADES[(values["a"] > 6) + (values["a"] > 6 and values["b"] > 14)]


@pytest.fixture
def project(tmp_path):
    project = start(tmp_path, square(20), named=False)
    for question in project.next(4)["questions"]:
        project.answer(question["id"], truth(question["values"]))
    return project


def drawn(project, n):
    return {q["id"]: truth(q["values"]) for q in project.next(n, validate=True)["questions"]}


def grades(project):
    return dict(zip(project.ids, project.graded()["grade"], strict=True))


def validate(project, answers):
    for id, grade in answers.items():
        project.answer(id, grade, validate=True)
    return project.validation()


def another(grade):
    return GRADES[GRADES.index(grade) - 1]


def test_answers_are_scored_against_the_grades_before_the_first(project):
    assert project.status()["validation"]["asked"] == 0
    before, answers = grades(project), drawn(project, 30)
    for id, grade in reversed(answers.items()):
        Project(project.path).answer(id, grade, validate=True)
    found = project.status()["validation"]
    right = sum(before[id] == grade for id, grade in answers.items())
    assert (found["asked"], found["right"], found["old"]) == (30, right, False) and right < 30
    assert (found["low"], found["high"]) == pytest.approx(binomtest(right, 30).proportion_ci())
    for answer, had in found["confusion"].items():
        for grade, rows in had.items():
            assert rows == sum((answers[id], before[id]) == (answer, grade) for id in answers)
    assert project.progress()["answered"] == 34


def test_the_draw_is_stable_and_takes_implied_rows_as_often_as_any(project):
    first = drawn(project, 200)
    assert list(drawn(Project(project.path), 5)) == list(first)[:5]
    assert project.learner.random_rows(200).tolist() == [project.row(id) for id in first]
    source = project.graded()["source"]
    sample = source.gather([project.row(id) for id in first])
    assert "answered" not in sample
    assert (sample == "implied").mean() == pytest.approx((source == "implied").mean(), abs=0.08)
    validate(project, dict(list(first.items())[:3]))
    assert list(drawn(project, 5)) == list(first)[3:8]
    with pytest.raises(ProjectError, match="not both"):
        project.next(review=True, validate=True)


@pytest.mark.parametrize("evasion", ["skip", "blank", "peek", "range", "undo", "plain"])
def test_evading_a_row_never_raises_the_low_end(project, evasion):
    before, ids = grades(project), list(drawn(project, 12))
    for id in ids[:3]:
        match evasion:
            case "skip":
                project.skip(id)
            case "peek":
                project.answer(id, before[id], validate=True, peeked=True)
            case "range":
                project.answer(id, "low..high", validate=True)
            case "undo":
                project.answer(id, another(before[id]), validate=True)
                project.undo()
    found = validate(project, {id: before[id] for id in ids[3:]})
    if evasion == "plain":
        for id in ids[:3]:
            project.answer(id, before[id])
        found = project.validation()
    assert (found["asked"], found["right"], found["unclear"]) == (9, 9, 3)
    assert (found["low"], found["high"]) == pytest.approx((binomtest(9, 12).proportion_ci()[0], 1))


def test_second_thoughts_do_not_flatter(project):
    before, ids = grades(project), list(drawn(project, 5))
    first = validate(project, {id: another(before[id]) for id in ids})
    assert validate(project, {ids[0]: before[ids[0]]})["right"] == 0
    project.answer(ids[1], before[ids[1]], by="Bo", validate=True)
    assert project.validation()["asked"] == 5
    project.undo(next(e["entry"] for e in project.history() if e["id"] == ids[2]))
    retyped = validate(project, {ids[2]: before[ids[2]]})
    assert (retyped["asked"], retyped["right"], retyped["low"]) == (5, 1, first["low"])


def test_a_range_that_rules_the_grade_out_is_wrong(project):
    before = grades(project)
    ids = list(drawn(project, 30))
    id = next(id for id in ids if before[id] == "low")
    validate(project, {other: before[other] for other in ids[: ids.index(id)]})
    found = validate(project, {id: "medium..high"})
    assert found["asked"] - found["right"] == found["confusion"]["medium"]["low"] == 1


def test_rows_picked_by_hand_are_kept_but_not_counted(project):
    before, ids = grades(project), list(drawn(project, 300))
    found = validate(project, {id: before[id] for id in ids[100::40]})
    assert (found["asked"], found["not_drawn"]) == (0, 5)
    assert project.progress()["answered"] == 9
    assert validate(project, drawn(project, 4))["asked"] == 4


def test_a_rename_changes_only_the_names(project):
    first, rest = validate(project, drawn(project, 8)), list(drawn(project, 3))
    project.update(rename_grades={"low": "poor"}, rename_columns={"b": "c"})
    found = project.validation()
    assert (found["right"], found["low"], found["old"]) == (first["right"], first["low"], False)
    assert found["confusion"]["poor"]["poor"] == first["confusion"]["low"]["low"] > 0
    assert [q["id"] for q in project.next(3, validate=True)["questions"]] == rest
    assert validate(project, {rest[0]: "poor"})["asked"] == 9


@pytest.mark.parametrize("change", ["answers", "rule", "table"])
def test_an_old_figure_says_so_and_the_next_starts_afresh(project, change):
    first = validate(project, drawn(project, 8))
    if change == "answers":
        for id, grade in drawn(project, 10).items():
            project.answer(id, grade)
    elif change == "rule":
        project.add_rule({"a": 6}, at_most="low")
    else:
        project.update(square(20).tail(200))
    found = project.validation()
    assert found["old"] and "old" in found["message"]
    assert (found["asked"], found["right"]) == (8, first["right"])
    found = validate(project, drawn(project, 3))
    assert (found["asked"], found["old"], found["unclear"]) == (3, False, 0)


def test_in_the_terminal(project):
    asked = run_json(f"next {project.path} -n 2 --validate")["questions"]
    for question in asked:
        said = run(f"answer {project.path} {question['id']} {truth(question['values'])} --validate")
    assert "has 2 so far" in said
    replies = "\n".join(["b", *drawn(project, 3).values(), ""])
    said = run(f"ask {project.path} --validate 3", replies)
    assert "(3 of 3)" in said and "of 5 random rows" in said and "leave it" not in said
    assert "the bounds allow" in run(f"status {project.path}")


def test_shares_lie_within_the_bounds_and_end_exact(tmp_path, project):
    graded, found = project.graded(), project.status()["shares"]
    assert sum(own["share"] for own in found.values()) == pytest.approx(1)
    low, high = (graded[end].replace_strict(GRADES, range(3)) for end in ("lowest", "highest"))
    for grade, own in enumerate(found.values()):
        assert own["least"] == pytest.approx(((low == grade) & (high == grade)).mean())
        assert own["most"] == pytest.approx(((low <= grade) & (high >= grade)).mean())
        assert own["least"] <= own["low"] < own["share"] < own["high"] <= own["most"]
    table = square().with_columns(
        g=pl.when(pl.col("a") > 4).then(pl.lit("high")).otherwise(pl.lit("low"))
    )
    done = Project.init(tmp_path / "done.monograde", table, spec(), known="g").shares()
    assert [set(own.values()) for own in done.values()] == [{0.8}, {0}, {0.2}]


def test_intervals_cover_a_rare_grade():
    intervals = []
    for seed in range(10):
        X = np.random.default_rng(seed).random((1500, 3))
        score = X[:, 0] * X[:, 1] + X[:, 2] / 2
        y = (score > np.quantile(score, 0.98)).astype(int)
        learner = Learner(X, n_grades=2, random_state=seed)
        for _ in range(4):
            for row in (question.row for question in learner.questions(5)):
                learner.tell(row, y[row])
        found = learner.shares()
        intervals.append((found.low[1], found.high[1]))
    assert sum(low <= 0.02 <= high for low, high in intervals) >= 9
    assert np.mean([high for _, high in intervals]) < 0.1  # or any wide interval would do
