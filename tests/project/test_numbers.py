"""Numbers in place of grades, on every way into and through a project."""

import json
import sys

import numpy as np
import polars as pl
import pytest

from monograde import MonogradeError, Project, Spec
from monograde.tables import read_table
from tests.cli.terminal import run, run_json
from tests.project.small import answered, spec, square


def with_cuts(cuts=(4.5, 7.5), **entries):
    return spec(id="name", number={"cuts": list(cuts)}, **entries)


def numbers(project):
    standing = (e for e in project.history() if (e["kind"], e["state"]) == ("answer", "standing"))
    return {entry["id"]: entry["number"] for entry in standing}


@pytest.fixture
def project(tmp_path):
    return Project.init(tmp_path / "p.monograde", square(), with_cuts())


@pytest.mark.parametrize(
    ("entry", "grades"),
    [
        ({"cuts": [1, 2]}, [0, 1, 1, 2, 2]),
        ({"cuts": [1, 2], "order": "down"}, [2, 2, 1, 1, 0]),
        ({"cuts": [2, 1], "order": "down"}, [2, 2, 1, 1, 0]),
    ],
)
def test_a_number_at_or_beyond_a_cut_has_the_higher_grade(entry, grades):
    made = spec(number=entry)
    assert Spec.from_toml(made.to_toml()) == made
    assert [made.number.grade(number) for number in (0.5, 1, 1.5, 2, 3)] == grades


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"cuts": [1]}, "1 cut for 3 grades"),
        ({"cuts": [2, 1]}, "do not rise"),
        ({"cuts": [1, 1]}, "do not rise"),
        ({"cuts": [1, float("inf")]}, "not finite"),
        ({"cuts": [1, "2"]}, "is no number"),
        ({"cuts": [1, 2], "order": "same"}, "order cannot be"),
        ({"cuts": [1, 2], "oder": "up"}, "Unknown setting"),
        ({}, "no cuts"),
        (0.7, "no cuts"),
    ],
)
def test_faulty_cuts_are_refused(entry, words):
    with pytest.raises(MonogradeError, match=words):
        spec(number=entry)


def test_a_number_is_kept_with_its_grade_and_can_be_revised_and_undone(project):
    saved = project.answer("33", number=6)
    assert (saved["grade"], saved["number"]) == ("medium", 6)
    project.answer("33", "medium")
    assert numbers(project) == {"33": 6}, "the grade alone only confirms it"
    project.answer("33", "8,25")
    project.answer("11", "low")
    project.answer({"a": 9, "b": 9}, number=0.0 + 18)
    again = Project(project.path)
    assert list(numbers(again).values()) == [8.25, None, 18]
    assert answered(again) == {"11": "low", "33": "high"}
    again.undo(4)
    assert numbers(again)["33"] == 6


@pytest.mark.parametrize("number", [float("nan"), float("inf"), "inf", "much", True, 10**400, ""])
def test_what_is_no_finite_number_is_refused(project, number):
    with pytest.raises(MonogradeError, match="number"):
        project.answer("33", number=number)
    assert project.revision == 1


def test_a_number_needs_cuts_and_excludes_a_grade(project, tmp_path):
    with pytest.raises(MonogradeError, match="a grade or a number"):
        project.answer("33", "low", number=1)
    with pytest.raises(MonogradeError, match="no cuts"):
        Project.init(tmp_path / "q.monograde", square(), spec()).answer(1, number=1)


def test_a_bare_numeral_is_a_grade_where_grades_are_named_so(tmp_path):
    project = Project.init(tmp_path / "p.monograde", square(), with_cuts(grades=[1, 2, 3]))
    assert project.answer("33", 2)["number"] is None
    assert project.answer("11", number=2)["grade"] == "1"
    with pytest.raises(MonogradeError, match="not a grade"):
        project.answer("22", 2.5)


def test_new_cuts_regrade_every_number_and_undo_brings_the_old_back(project):
    for id in ("22", "33", "44"):
        project.answer(id, number=2 * int(id[0]))
    updated = project.update(square().filter(pl.col("name") != "44"), with_cuts([3, 5]))
    assert (updated["kept"], updated["outlived"], updated["flagged"]) == (2, 1, [])
    assert answered(Project(project.path)) == {"22": "medium", "33": "high"}
    assert [entry["grade"] for entry in project.history()[1:4]] == ["medium", "high", "high"]
    project.update(spec=with_cuts([7], grades=["pass", "fail"]))
    assert answered(project) == {"22": "pass", "33": "pass"}
    assert project.graded().filter(name="55")["source"].item() == "implied"
    project.undo(), project.undo()
    assert answered(project) == {"22": "low", "33": "medium", "44": "high"}


def test_new_cuts_set_aside_just_the_plain_grades_that_they_may_make_untrue(project):
    project.answer("11", "low"), project.answer("33", "medium"), project.answer("55", "high")
    project.add_rule({"a": 5, "b": 4}, at_least="high")
    project.add_rule({"a": 1, "b": 2}, at_most="low")
    flagged = project.update(spec=with_cuts([4.5, 8.5]))["flagged"]
    assert [(entry["entry"], entry["flag"]) for entry in flagged] == [(4, "cuts"), (5, "cuts")]
    assert answered(project) == {"11": "low", "33": "medium"}
    assert len(project.undo()["restored"]) == 2


def test_a_column_of_known_numbers_may_hold_grades_and_blanks_too(tmp_path):
    path = tmp_path / "runs.csv"
    path.write_text("name;a;b;load\nx;1;1;2,5\ny;2;2;\nz;3;3;medium\nw;5;5;1.000,5\nv;4;4;n/a\n")
    project = Project.init(tmp_path / "p.monograde", path, with_cuts(), known="load")
    assert numbers(project) == {"x": 2.5, "z": None, "w": 1000.5}
    assert answered(project) == {"x": "low", "z": "medium", "w": "high"}
    path.write_text("name,a,b,load\nx,1,1,2.5\ny,2,2,inf\n")
    with pytest.raises(MonogradeError, match="line 3"):
        Project.init(tmp_path / "q.monograde", path, with_cuts(), known="load")


@pytest.mark.parametrize(("known", "suffix"), [("grade", "csv"), ("number", "xlsx")])
def test_an_export_gives_back_its_answered_numbers_and_no_estimate(
    project, tmp_path, known, suffix
):
    first, second, last = project.graded()["name"].gather([0, 1, -1])
    project.answer(first, number=1.25)
    project.answer(second, number=4)
    project.answer(last, "high")
    project.export(out := tmp_path / f"out.{suffix}")
    again = Project.init(tmp_path / "q.monograde", out, with_cuts([3, 7.5]), known=known)
    assert numbers(again) == {first: 1.25, second: 4, last: None}
    assert [entry["grade"] for entry in again.history(3)] == ["low", "medium", "high"]


def test_a_grade_that_was_changed_in_an_export_takes_the_place_of_its_number(project, tmp_path):
    first = project.graded()["name"][0]
    project.answer(first, number=1.25)
    edited = project.graded().with_columns(grade=pl.lit("medium"))
    again = Project.init(tmp_path / "q.monograde", edited, with_cuts(), known="grade")
    assert (numbers(again), again.history(1)[0]["grade"]) == ({first: None}, "medium")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [np.float16, np.float32, np.int8])
def test_a_number_may_be_of_any_of_numpys_types(project, kind):
    assert project.answer(project.graded()["name"][0], number=kind(2))["number"] == 2


def test_a_clash_within_a_grade_is_shown_with_its_numbers(project):
    first, last = project.graded()["name"].gather([0, -1])
    project.answer(first, number=4)
    project.answer(last, number=1)
    (clash,) = project.clashes()
    assert (clash["lower"]["number"], clash["higher"]["number"]) == (4, 1)
    assert f"clashes with case {last}" in project.graded()["because"][0]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_sheet_takes_numbers_in_either_column(project, tmp_path, suffix):
    project.next(3, out=tmp_path / f"ask.{suffix}")
    sheet, back = read_table(tmp_path / f"ask.{suffix}"), tmp_path / "back.csv"
    ids = [str(id) for id in sheet["name"]]

    def record(grades, typed):
        sheet.with_columns(grade=pl.Series(grades), number=pl.Series(typed)).write_csv(back)
        return project.answer_from(back)

    with pytest.raises(MonogradeError, match="Its number has the grade high"):
        record(["low", None, None], ["9", None, None])
    with pytest.raises(MonogradeError, match=r"data row 2.*Its number"):
        record(["low", None, None], [None, "lots", None])
    assert record([None, "5,5", "low"], ["0", None, None])["recorded"] == 3
    assert numbers(project) == dict(zip(ids, [0, 5.5, None], strict=True))
    again = record([None, "5,75", "low"], ["0", None, None])
    assert (again["repeated"], again["revised"], numbers(project)[ids[1]]) == (2, 1, 5.75)
    project.update(spec=with_cuts([2, 7.5]))
    with pytest.raises(MonogradeError, match="cuts have changed"):
        record([None, None, "low"], ["0", None, None])


def test_a_file_of_ids_and_numbers_is_a_sheet(project, tmp_path):
    (tmp_path / "runs.csv").write_text("name,number\n11,2\n55,1e1\n33,\n")
    assert project.answer_from(tmp_path / "runs.csv")["blank"] == 1
    assert numbers(project) == {"11": 2, "55": 10}


def test_sharing_merging_and_recovery_carry_numbers(project, tmp_path):
    project.answer("33", number=6, by="Ann")
    project.share(tmp_path / "bob.monograde")
    theirs = Project(tmp_path / "bob.monograde")
    assert numbers(theirs) == {"33": 6}
    theirs.answer("33", number=6.5, by="Ann"), theirs.answer("44", number=8, by="Bob")
    project.update(spec=with_cuts([7, 9]))
    assert project.answer_from(theirs)["recorded"] == 2
    Project.recover(project.path, tmp_path / "saved.monograde")
    for own in (project, Project(tmp_path / "saved.monograde")):
        assert numbers(own) == {"33": 6.5, "44": 8}
        assert answered(own) == {"33": "low", "44": "medium"}
    assert project.graded(graders=True)["number_Bob"].drop_nulls().to_list() == [8]


def test_an_oracle_gives_numbers_and_notes_and_fails_on_what_is_not_finite(project):
    replies = iter([6.25, {"number": 6.5, "note": "mesh 3"}, float("nan"), {"number": "inf"}])
    done = project.run(lambda case: next(replies), 4)
    assert ["not finite" in reply["failure"] for reply in done["failures"]] == [True, True]
    assert list(numbers(project).values()) == [6.25, 6.5]
    assert project.history()[2]["note"] == "mesh 3"
    assert project.casebook.count_unnamed() == 0


def test_the_commands_take_and_show_numbers(project, tmp_path):
    path = project.path.as_posix()
    assert "Case 11 is low at -0.5" in run(f"answer {path} 11 --number -0.5")
    assert run_json(f"answer {path} --case a=7 b=7 --number 14")["grade"] == "high"
    assert "or a number" in run(f"ask {path}", input="6\n=7\nq\n")
    program = tmp_path / "oracle.py"
    program.write_text(f"print({json.dumps({'number': 6.5})!r})")
    oracle = f"'{sys.executable}' '{program.as_posix()}'"
    assert "medium at 6.5" in run(f'run {path} --oracle "{oracle}" --budget 1')
    assert list(numbers(project).values()) == [-0.5, 14, 6, 7, 6.5]
    assert "case 11 is low at -0.5" in run(f"history {path}")
