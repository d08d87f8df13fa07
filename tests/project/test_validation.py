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
    source = project.graded()["source"]
    sample = source.gather([project.casebook.find(id) for id in first])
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


CHANGES = {
    "rule": lambda p: p.add_rule({"a": 6}, at_most="low"),
    "table": lambda p: p.update(square(20).vstack(square(21).tail(1))),
    "undo": lambda p: p.undo(2),
    "revision": lambda p: p.answer(first(p)["id"], another(first(p)["grade"])),
    "ruling": lambda p: p.answer(first(p)["id"], first(p)["grade"], by="Bo", replaces=2),
    "reason": lambda p: p.add_reasons(first(p)["id"], raised_by=["a"], capped_by=["a"]),
    "grades": lambda p: p.update(spec=spec(grades=GRADES[::-1])),
    "shares": lambda p: p.update(spec=spec(shares={"high": 0.4})),
    "blanks": lambda p: p.update(
        spec=spec(columns={"a": {"order": "up", "blank": "lowest"}, "b": "up"})
    ),
    "set aside": lambda p: p.update(square(20).with_columns(name=pl.lit("another"))),
}


def first(project):
    return project.history()[1]


@pytest.mark.parametrize("change", CHANGES)
def test_an_old_figure_says_so_and_the_next_starts_afresh(project, change):
    before = validate(project, drawn(project, 3))
    CHANGES[change](project)
    found = project.validation()
    assert found["old"] and "old" in found["message"]
    assert (found["asked"], found["right"]) == (3, before["right"])
    found = validate(project, drawn(project, 2))
    assert (found["asked"], found["old"], found["unclear"]) == (2, False, 0)


@pytest.mark.parametrize("kind", ["rule", "reason", "reason's answer"])
def test_withdrawing_a_rule_or_a_reason_makes_it_old(project, kind):
    entry = CHANGES[kind.removesuffix("'s answer")](project)["entry"]
    validate(project, drawn(project, 1))
    if kind in CHANGES:
        project.undo(entry)
    else:
        project.answer(first(project)["id"], first(project)["grade"])
    assert project.validation()["old"]


def test_an_answer_counts_after_many_skips_but_not_after_another_answer(project):
    *skipped, blind, seen = drawn(project, 12)
    for id in skipped:
        project.skip(id)
    validate(project, {blind: "low"})
    project.answer(seen, "low", by="Bo")
    found = validate(project, {seen: "low"})
    assert (found["asked"], found["unclear"], found["not_drawn"]) == (1, 10, 0)


def test_a_claim_that_makes_two_graders_one_makes_it_old(project):
    project.answer(first(project)["id"], another(first(project)["grade"]), by="Bo")
    validate(project, drawn(project, 1))
    project.claim("Bo")
    assert project.validation()["old"]


def test_what_changes_no_grade_leaves_it_as_it_is(project):
    (id, grade), (other, _) = drawn(project, 2).items()
    project.answer(id, grade, validate=True, raised_by=["a"], capped_by=["a"])
    project.answer(first(project)["id"], first(project)["grade"])
    project.skip(other)
    project.claim("Bo")
    for change in ("rule", "table"):
        CHANGES[change](project)
        project.undo()
    assert not project.validation()["old"]


@pytest.mark.parametrize(("before", "enough"), [(4, 10), (60, 12)])
def test_ten_other_answers_or_a_fifth_more_make_it_old(project, tmp_path, before, enough):
    def answer_others(n):
        rows = project.graded().with_row_index("id", 1).filter(pl.col("source") != "answered")
        lines = [f"{row['id']},{truth(row)}" for row in rows.head(n).iter_rows(named=True)]
        (tmp_path / "others.csv").write_text("\n".join(["id,grade", *lines]))
        project.answer_from(tmp_path / "others.csv")
        return project.validation()

    if before > 4:
        answer_others(before - 4)
    validate(project, drawn(project, 2))
    assert not answer_others(enough - 1)["old"]
    found = answer_others(1)
    assert (found["old"], found["answers_since"]) == (True, enough)


def test_a_second_validation_is_a_fresh_draw_of_all_unanswered_rows(project):
    answers = drawn(project, 30)
    blank, skipped = list(answers)[:10], list(answers)[10:20]
    for id in skipped:
        project.skip(id)
    validate(project, dict(list(answers.items())[20:]))
    assert list(drawn(project, 10)) == blank  # it is still the first
    CHANGES["rule"](project)
    again = list(drawn(project, 400))
    assert len(again) == 400 - 14 and {*blank, *skipped} <= set(again)
    assert len({*blank, *skipped} & set(again[:20])) < 5
    assert validate(project, drawn(project, 2))["unclear"] == 0
    assert list(drawn(project, 5)) == again[2:7]


def test_only_a_skip_in_the_validation_keeps_a_row_from_being_asked(project):
    ids = list(drawn(project, 4))
    project.skip(ids[2])
    assert list(drawn(project, 4)) == ids
    project.skip(ids[0])
    assert list(drawn(project, 3)) == ids[1:]


def test_a_learner_draws_afresh_and_among_skipped_rows_too():
    learner = Learner(np.random.default_rng(0).random((200, 2)), n_grades=2)
    rows = learner.random_rows(20).tolist()
    assert learner.random_rows(20).tolist() == rows
    learner.skip(rows[0])
    learner.tell(rows[1], 0)
    again = learner.random_rows(200).tolist()
    assert sorted(again) == [row for row in range(200) if row != rows[1]]
    assert len(set(again[:20]) & set(rows)) < 8


def test_a_validation_sheet_needs_no_flag(project, tmp_path):
    project.next(3, validate=True, out=tmp_path / "v.csv")
    pl.read_csv(tmp_path / "v.csv").with_columns(grade=pl.lit("low")).write_csv(tmp_path / "v.csv")
    assert project.answer_from(tmp_path / "v.csv")["validating"] == 3
    assert project.validation()["asked"] == 3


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


def test_the_late_lines_of_a_sheet_begin_no_new_validation(project, tmp_path):
    first = 13
    project.next(first + 60, validate=True, out=(sheet := tmp_path / "v.csv"))
    lines = pl.read_csv(sheet, infer_schema=False)
    answers = [truth(project.values(id)) for id in lines["id"]]
    lines = lines.with_columns(grade=pl.Series(answers))
    lines[:first].write_csv(early := tmp_path / "early.csv")
    lines[first:].write_csv(late := tmp_path / "late.csv")
    project.answer_from(early)
    project.add_rule({"a": 3}, at_most=GRADES[0])
    assert project.answer_from(late)["validating"] == 0
    assert (project.validation()["asked"], project.validation()["old"]) == (first, True)
