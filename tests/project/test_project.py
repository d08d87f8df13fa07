import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest

from monograde import MonogradeError, Project, Spec, examples
from monograde.errors import ProjectError, StaleError
from monograde.project.editions import edition
from monograde.project.log.undo import unskip
from tests.project.small import GRADES, answered, spec, square, start, truth


@pytest.fixture
def project(tmp_path):
    return start(tmp_path)


def counts(project):
    progress = project.progress()
    assert progress["answered"] + progress["implied"] + progress["estimated"] == progress["rows"]
    return progress["answered"], progress["implied"]


@pytest.mark.parametrize("strategy", ["auto", "greedy"])
def test_answering_every_question_grades_the_table_exactly(tmp_path, strategy):
    project = start(tmp_path, strategy=strategy)
    for _ in range(60):
        for question in project.next()["questions"]:
            project.answer(question["id"], truth(question["values"]))
    assert (project.next()["done"], project.next()["questions"]) == (True, [])
    assert project.next()["to_review"] == len(project.next(25, review=True)["questions"]) > 0
    assert project.graded()["grade"].to_list() == list(map(truth, square().to_dicts()))
    assert sum(counts(project)) == 25


def test_an_answer_settles_forty_rows_and_undo_opens_them_again(tmp_path):
    project = start(tmp_path, square(8))
    before = project.next()["questions"]
    assert project.answer("58", "low")["settled"] == 40
    assert project.undo()["undone"]["state"] == "undone"
    assert counts(project) == counts(Project(project.path)) == (0, 0)
    assert project.next()["questions"] == before


def test_a_skip_outlasts_a_restart_and_can_be_taken_back(project):
    (first,) = project.next()["questions"]
    project.skip(first["id"], note="no papers")
    again = Project(project.path)
    assert again.next()["questions"][0]["id"] != first["id"]
    assert again.status()["skipped"] == [first["id"]]
    assert again.undo_skips() == 1
    assert project.next()["questions"] == [first]


def test_a_failure_is_shown_and_is_never_a_grade(project):
    project.skip("11")
    (first,) = project.run(lambda case: None, 1, by="robot")["failures"]
    assert counts(project) == (0, 0)
    assert project.next()["questions"][0]["id"] != first["id"]
    assert [entry["note"] for entry in project.status()["failures"]] == ["It gave no grade."]
    assert unskip(project._file, None, "failure") == 1
    assert (project.status()["failures"], project.status()["skipped"]) == ([], ["11"])


def test_the_same_grader_revises_and_undo_brings_the_first_answer_back(project):
    project.answer("33", "low", by="Ada")
    revised = project.answer("33", " HIGH ", by=" ada")
    assert (revised["grade"], revised["earlier"], revised["clash"]) == ("high", "low", False)
    assert [entry["state"] for entry in project.history()[1:]] == ["revised", "standing"]
    project.undo()
    assert answered(project) == {"33": "low"}


def test_two_graders_clash_by_name_and_imply_nothing(project):
    project.answer("22", "high", by="Ada")
    assert project.answer("33", "low", by="Ben")["clash"]
    status = project.status()
    (clash,) = status["worst_clashes"]
    assert (clash["lower"]["by"], clash["higher"]["by"]) == ("Ada", "Ben")
    assert clash["columns"][0] == {"column": "a", "lower": 2, "higher": 3}
    assert (status["clashes"], status["implied"], len(status["reconsider"])) == (1, 0, 1)


def test_replacing_another_graders_answer_is_signed_and_one_undo_reverts_it(project):
    project.answer("22", "medium", by="Ada")
    entry = project.answer("22", "high", by="Ada")["entry"]
    project.answer("33", "low", by="Ben")
    mended = project.answer("22", "low", by="Ben", replaces=entry)
    assert (mended["earlier"], mended["progress"]["clashes"]) == ("high", 0)
    assert [answer["by"] for answer in Project(project.path).explain("22")["answers"]] == ["Ben"]
    with pytest.raises(StaleError, match="not a standing answer"):
        project.answer("22", "low", by="Cy", replaces=entry)
    assert project.undo()["progress"]["clashes"] == 1
    assert answered(project) == {"22": "high", "33": "low"}


def test_a_range_narrows_the_bounds(project):
    assert project.answer("33", ("low", "medium"))["grade"] == "low..medium"
    below = project.explain("22")
    assert (below["lowest"], below["highest"], below["source"]) == ("low", "medium", "estimated")


def test_numbers_as_grades_are_names_and_never_places(tmp_path):
    project = Project.init(tmp_path / "p", square(), spec(id="name", grades=[3, 2, 1]))
    project.answer("33", 1)
    assert answered(project) == answered(Project(project.path)) == {"33": "1"}
    assert project.explain("44")["source"] == "implied"


def test_undo_of_a_chosen_entry_leaves_the_others(project):
    first = project.answer("22", "low")["entry"]
    project.answer("44", "high")
    project.undo(first)
    assert answered(project) == {"44": "high"}
    for entry, cause in [(first, "undone already"), (1, "cannot be"), (0, "cannot be")]:
        with pytest.raises(ProjectError, match=cause):
            project.undo(entry)
    project.undo()
    with pytest.raises(ProjectError, match="nothing to undo"):
        project.undo()


def test_a_named_grader_undoes_their_own_last_answer(project):
    project.answer("22", "low", by="Ada")
    project.answer("44", "high", by="Ben")
    project.undo(by="ada")
    with pytest.raises(ProjectError, match="by 'Ada'"):
        project.undo(by="Ada")
    assert answered(project) == {"44": "high"}


def test_a_request_sent_twice_is_recorded_once(project):
    project.answer("11", "low")
    first = project.answer("22", "low", key="k", seen=2)
    second = Project(project.path).answer("22", "low", key="k", seen=2)
    assert (second["entry"], second["repeated"]) == (first["entry"], True)
    assert project.undo(key="u")["entry"] == project.undo(key="u")["entry"]
    assert answered(project) == {"11": "low"}
    with pytest.raises(ProjectError, match="another request"):
        project.answer("33", "low", key="k")


def test_a_second_tab_neither_overwrites_nor_undoes_what_it_has_not_seen(project):
    seen = project.revision
    Project(project.path).answer("33", "high")
    with pytest.raises(StaleError):
        project.answer("33", "low", seen=seen)
    with pytest.raises(StaleError):
        project.undo(seen=seen)
    project.answer("11", "low", seen=seen)  # another case is no conflict
    assert answered(project) == {"11": "low", "33": "high"}


def test_a_long_lived_project_equals_a_reopened_one_without_encoding_again(project, monkeypatch):
    other, rng = Project(project.path), np.random.default_rng(0)
    other.progress()
    with monkeypatch.context() as patch:
        patch.setattr(edition, "encode", None)
        for _ in range(60):
            user, id = [project, other][rng.integers(2)], rng.choice(square()["name"])
            live = [e for e in user.history()[1:] if e["kind"] != "undo" and e["state"] != "undone"]
            match rng.integers(6):
                case 0:
                    user.skip(id)
                case 1 if live:
                    user.undo()
                case 2 if live:
                    user.undo(live[rng.integers(len(live))]["entry"])
                case _:
                    user.answer(id, rng.choice(GRADES), by=rng.choice(["Ada", "Ben"]))
    fresh = Project(project.path)
    for kept in (project, other):
        assert kept.learner.log == fresh.learner.log
        assert (kept.status(), kept.next(3)) == (fresh.status(), fresh.next(3))


def test_threads_may_take_turns(project):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(project.answer, "33", "low").result()
    assert answered(project) == {"33": "low"}


def test_a_batch_has_distinct_cases_and_no_sign_of_spot_checks(project):
    questions = project.next(3)["questions"]
    assert len({question["id"] for question in questions}) == 3
    assert {tuple(question) for question in questions} == {("id", "values", "part", "grades")}


def test_the_review_asks_only_what_no_other_answer_implies(project):
    project.answer("11", "low")
    project.answer("22", "low")
    (question,) = project.next(5, review=True)["questions"]
    assert question["id"] == "22"
    project.answer("22", "low")
    assert project.next(review=True)["done"]


def test_known_grades_become_answers(tmp_path):
    known = {"22": "Low", "44": "medium..high", "55": "?"}
    table = square().with_columns(old=pl.col("name").replace_strict(known, default=None))
    project = start(tmp_path, table, known="old", by="Ada")
    assert [(entry["id"], entry["grade"], entry["by"]) for entry in project.history()[1:]] == [
        ("22", "low", "Ada"),
        ("44", "medium..high", "Ada"),
    ]


def test_status_suspects_a_reversed_column(tmp_path):
    table = square(7).with_columns(old=pl.Series(map(truth, square(7).to_dicts())), b=-pl.col("b"))
    suspects = start(tmp_path, table, known="old").status()["column_evidence"]
    assert suspects[0]["column"] == "b"


def test_explain_names_the_answers_on_both_sides(project):
    project.answer("22", "medium", by="Ada")
    project.answer("45", "medium")
    case = project.explain("34")
    assert (case["grade"], case["source"]) == ("medium", "implied")
    assert (case["floor"]["answers"][0]["by"], case["ceiling"]["id"]) == ("Ada", "45")
    assert case["ceiling"]["columns"][1] == {"column": "b", "lower": 4, "higher": 5}
    new = project.grade_case({"a": "2.5", "b": 4.5})
    assert (new["id"], new["source"], new["floor"]["id"]) == (None, "implied", "22")


def test_a_new_case_is_read_as_the_table_was(tmp_path):
    project = start(tmp_path, pl.DataFrame({"a": ["1,5", "2,25"], "b": ["1", "2"]}), named=False)
    assert project.grade_case({"a": "1,250", "b": None})["values"] == {"a": 1.25, "b": None}


def test_a_pandas_index_plays_no_part(tmp_path):
    frame = pd.DataFrame({"a": [1, 2, 3], "b": [1, 2, 3]}, index=[10, 10, 7])
    project = start(tmp_path, frame, named=False)
    project.answer(2, "high")
    assert answered(project, "a") == {2: "high"}


def test_questions_are_json_whatever_the_columns_hold(tmp_path):
    table = pl.DataFrame(
        {
            "A": ["1,5"],
            "b": [date(2024, 2, 1)],
            "code": ["007"],
            "odd": [float("inf")],
            "raw": [b"\xff"],
            "list": [[1.0, float("nan")]],
        }
    )
    (question,) = start(tmp_path, table, named=False).next()["questions"]
    values = json.loads(json.dumps(question["values"], allow_nan=False))
    assert (values["a"], values["b"], values["code"]) == (1.5, "2024-02-01", "007")


@pytest.mark.parametrize(
    ("id", "grade", "cause"),
    [
        ("99", "low", "No case has the id '99'"),
        ("\udcff", "low", "No case has the id"),
        ("11", "hihg", "Did you mean 'high'"),
        ("11", "high..low", "backwards"),
    ],
)
def test_a_refused_answer_changes_nothing(project, id, grade, cause):
    before = project.path.read_bytes()
    with pytest.raises(MonogradeError, match=cause):
        project.answer(id, grade)
    assert project.path.read_bytes() == before


@pytest.mark.parametrize(
    "options",
    [
        {"table": square().clear()},
        {"table": square().drop("b")},
        {"table": pl.concat([square(), square()])},
        {"table": square().with_columns(pl.Series("x", [object()] * 25, pl.Object))},
        {"known": "name"},
        {"strategy": "clever"},
        {"seed": -1},
    ],
)
def test_a_refused_start_leaves_no_file(tmp_path, options):
    with pytest.raises(MonogradeError):
        start(tmp_path, **options)
    assert not list(tmp_path.iterdir())


def test_the_examples_fit_their_specs(tmp_path):
    for example, rows in [(examples.cars, 392), (examples.incidents, 96)]:
        table, ordered = example()
        assert isinstance(ordered, Spec)
        assert Project.init(tmp_path / example.__name__, table, ordered).progress()["rows"] == rows
    cars, _ = examples.cars()
    bands = np.array(GRADES)[np.digitize(cars["mpg"], [20, 30])]
    assert cars["economy"].to_list() == bands.tolist()
