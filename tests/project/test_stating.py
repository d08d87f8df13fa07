"""Stated rules, reasons, claims and renames in a project file."""

from datetime import date

import polars as pl
import pytest

from monograde import MonogradeError, Project, Spec
from monograde.errors import ContradictionError
from monograde.web.views.screens import second_looks
from tests.project.small import GRADES, answered, in_words, reasons_on, spec, square, start, truth


def states(project, kind):
    return [(e["state"], e["flag"]) for e in project.history() if e["kind"] == kind]


def test_a_rule_is_tried_logged_listed_and_undone(tmp_path):
    project = start(tmp_path)
    project.answer("51", "low", by="Ada")
    before = project.graded()
    trial = project.add_rule({"A": 3.5}, at_least="High", dry_run=True)
    assert (trial["entry"], trial["covers"], trial["clashes"]) == (None, 10, 1)
    assert [entry["id"] for entry in trial["contradicts"]] == ["51"]
    assert project.stated_rules() == []

    stated = project.add_rule({"A": 3.5}, at_least="High", by="Ben")
    assert stated["progress"] == project.progress()
    assert project.add_rule({"a": "3.5"}, at_least="high")["repeated"]
    (rule,) = Project(project.path).status()["stated_rules"]
    assert (rule["values"], rule["bound"], rule["by"]) == ({"a": 3.5}, "at least", "Ben")
    assert in_words(project, rule) == "high if a is 3.5 or more"
    assert project.grade_case({"a": 3.6, "b": None})["source"] == "implied"
    (clash,) = project.clashes()
    assert (clash["lower"]["kind"], clash["higher"]["by"]) == ("rule", "Ada")
    assert clash["columns"] == [{"column": "a", "lower": 3.5, "higher": 5}]

    with pytest.raises(ContradictionError, match=rf"a is 3.5 or more \(entry {rule['entry']}\)"):
        project.add_rule({"b": 1}, at_most="low")
    assert project.revision == rule["entry"]
    assert project.undo()["undone"]["kind"] == "rule"
    assert project.graded().equals(before)


def test_dates_and_percents_come_back_from_the_file(tmp_path):
    table = pl.DataFrame({"day": [date(2024, 1, 1), date(2024, 3, 1)], "rate": ["90%", "160%"]})
    ordered = Spec.from_dict({"grades": GRADES, "columns": {"day": "down", "rate": "up"}})
    project = Project.init(tmp_path / "p", table, ordered)
    with pytest.raises(MonogradeError, match="%"):
        project.add_rule({"rate": "150"}, at_least="high")
    project.add_rule({"rate": "150%"}, at_least="medium")
    project.add_rule({"day": "2024-02-01"}, at_most="medium")
    again = Project(project.path)
    assert again.graded().select("lowest", "highest").rows() == [("low", "high"), ("medium",) * 2]
    assert [in_words(again, rule) for rule in again.stated_rules()] == [
        "at least medium if rate is 150% or more",
        "at most medium if day is 2024-02-01 or later",
    ]


def test_reasons_go_with_their_answer(tmp_path):
    project = start(tmp_path)
    recorded = project.answer("43", "high", raised_by=["a"], note="big")
    assert recorded["settled"] == 10
    assert [reason["values"] for reason in recorded["reasons"]] == [{"a": 4}]
    assert project.answer("43", "high", keep_reasons=True)["progress"]["implied"] == 9
    dropped = project.answer("43", "high")
    assert (dropped["reasons_dropped"], dropped["progress"]["implied"]) == (1, 5)
    assert project.history()[-1]["note"] == "big"
    for implied in (9, 9, 0):
        assert project.undo()["undone"]["kind"] == "answer"
        assert Project(project.path).progress()["implied"] == implied
    assert states(project, "reason") == [("undone", None)] * 2


def test_reasons_given_later_are_a_step_of_their_own(tmp_path):
    project = start(tmp_path)
    with pytest.raises(MonogradeError, match="no answer"):
        project.add_reasons("23", capped_by=["a"])
    project.answer("23", "low", by="Ada")
    assert project.add_reasons("23", capped_by=["a"], by="ada")["settled"] == 4
    assert [entry["kind"] for entry in second_looks(project.casebook)["entries"]] == ["reason"]
    assert project.undo(by="Ada")["undone"]["kind"] == "reason"
    assert answered(project) == {"23": "low"} and reasons_on(project, "23") == []


def test_an_oracle_may_give_reasons(tmp_path):
    def expert(case):
        if case["a"] >= 3:
            return {"grade": "high", "raised_by": ["a"]}
        return '{"grade": "low", "capped_by": ["a"]}'

    project = start(tmp_path, strategy="greedy")
    assert project.run(expert, 25)["asked"] <= 5
    assert project.progress()["estimated"] == 0
    other = Project.init(tmp_path / "other", square(), spec())
    (failure,) = other.run(lambda case: {"grade": "low", "because": ["a"]}, 1)["failures"]
    assert "'because'" in failure["failure"]


def test_a_claim_names_a_persons_answers_and_can_be_undone(tmp_path):
    known = square().with_columns(known=pl.when(pl.col("name") == "11").then(pl.lit("low")))
    project = start(tmp_path, known, known="known")
    project.answer("33", "low")
    project.answer("55", "high", raised_by=["a"])
    assert project.answer("33", "medium", by="Ada")["clash"]
    assert project.casebook.count_unnamed() == 2
    claimed = project.claim("ADA")
    assert (claimed["by"], claimed["answers"], claimed["progress"]["clashes"]) == ("Ada", 2, 0)
    project.answer("12", "low")
    steps = [(e["id"], e["by"]) for e in Project(project.path).history() if e["kind"] == "answer"]
    assert steps == [("11", None), ("33", "Ada"), ("55", "Ada"), ("33", "Ada"), ("12", None)]
    assert reasons_on(project, "55")[0]["by"] == "Ada"
    assert project.undo(by="Ada")["progress"]["clashes"] == 1


def test_asking_skipped_cases_again_is_one_step(tmp_path):
    project = start(tmp_path)
    project.skip("11")
    project.skip("22")
    assert project.undo_skips() == 2
    project.update(square().reverse())
    project.undo(project.casebook.history.last_step(None).number - 1)
    assert project.status()["skipped"] == ["11", "22"]


def test_clashes_that_leave_rows_open_are_not_done(tmp_path):
    project = start(tmp_path, square(3), strategy="greedy")
    project.answer("11", "high", by="Ada")
    project.answer("33", "low", by="Ben")
    for id in ("12", "13", "21", "22", "23", "31", "32"):
        project.skip(id)
    asked = project.next()
    assert (asked["done"], asked["open_by_clashes"]) == (False, 7)
    assert asked["questions"][0]["id"] in ("11", "33")
    assert asked["message"] == project.status()["clash_message"]
    assert asked["message"].startswith("1 clash leaves 7 rows open")
    assert project.run(truth, 5)["asked"] == 0
    project.answer("33", "high", replaces=3)
    assert project.next() | {"revision": 0} == {
        "done": True,
        "questions": [],
        "revision": 0,
        "to_review": 1,
        "open_by_clashes": 0,
        "message": None,
    }


def started_with_everything(folder, **options):
    project = start(folder, **options)
    ids = dict(zip(square()["name"], project.ids, strict=True))
    project.answer(ids["22"], "low..medium", by="Ada")
    project.answer(ids["43"], "high", raised_by=["a"])
    project.add_rule({"a": 1, "b": 4}, at_most="low")
    return project


def bounds(project):
    return project.learner.lower.tolist(), project.learner.upper.tolist()


@pytest.mark.parametrize("named", [True, False])
def test_renaming_keeps_answers_reasons_and_rules(tmp_path, named):
    project = started_with_everything(tmp_path, named=named)
    before = bounds(project)
    updated = project.update(
        rename_grades={"LOW": "high", "high": "low"},
        rename_columns={"a": "b", "b": "a", "name": "n"},
    )
    assert (updated["kept"], updated["rules_kept"], updated["flagged"]) == (2, 1, [])
    assert project.spec.grades == ("high", "medium", "low")
    assert bounds(Project(project.path)) == before
    assert in_words(project, project.stated_rules()[0]).startswith("high if b is 1")
    assert project.history()[1]["grade"] == "high..medium"

    project.update(rename_grades={"medium": "fair"})
    project.answer(project.ids[12], "fair")
    project.update(project.table.head(24))
    for entry in reversed([e["entry"] for e in project.history() if e["kind"] == "update"]):
        project.undo(entry)
    assert project.spec.grades == tuple(GRADES)
    assert answered(project) == {"43": "high", "33": "medium"}
    project.undo()
    assert bounds(Project(project.path)) == before


@pytest.mark.parametrize("header", ["a", "size"])
def test_a_new_table_may_have_the_old_name_or_the_new(tmp_path, header):
    project = started_with_everything(tmp_path)
    square().rename({"a": header}).reverse().write_csv(tmp_path / "new.csv")
    updated = project.update(tmp_path / "new.csv", rename_columns={"a": "size"})
    assert (updated["kept"], updated["flagged"]) == (2, [])
    assert project.table.columns == ["name", "size", "b"]


@pytest.mark.parametrize(
    ("renames", "message"),
    [
        ({"rename_grades": {"low": "High"}}, "would both be called"),
        ({"rename_grades": {"lwo": "x"}}, "not a grade"),
        ({"rename_grades": {"low": " "}}, "not empty"),
        ({"rename_columns": {"a": "name"}}, "would both be called"),
        ({"rename_columns": {"c": "d"}}, "no column"),
    ],
)
def test_a_faulty_rename_changes_nothing(tmp_path, renames, message):
    project = start(tmp_path)
    with pytest.raises(MonogradeError, match=message):
        project.update(**renames)
    assert project.revision == 1


@pytest.mark.parametrize(
    ("entries", "rule", "reason"),
    [
        ({"columns": {"a": "up", "b": "up", "name": "same"}}, None, None),
        ({"columns": {"a": "up", "b": "down"}}, "column", None),
        ({"columns": {"a": "down", "b": "up"}}, "column", "column"),
        ({"columns": {"b": "up"}}, "column", "column"),
        ({"grades": ["poor", "medium", "high"]}, "grade", None),
        ({"grades": ["high", "medium", "low"]}, "grade", "grade"),
    ],
)
def test_what_would_change_its_meaning_is_flagged(tmp_path, entries, rule, reason):
    project = started_with_everything(tmp_path)
    trial = project.update(spec=spec(id="name", **entries), dry_run=True)
    assert project.revision == 5
    updated = project.update(spec=spec(id="name", **entries))
    assert trial == updated | {"entry": None}
    flags = {entry["kind"]: entry["flag"] for entry in updated["flagged"]}
    assert (flags.get("rule"), flags.get("reason")) == (rule, reason)
    assert len(project.learner.stated_rules) == (rule is None)
    project.undo()
    assert states(project, "rule") == states(project, "reason") == [("standing", None)]


def test_a_grid_keeps_its_ids_and_only_the_rules_that_mean_the_same(tmp_path):
    def grid(*levels):
        return Spec.from_dict({"grades": GRADES, "columns": {"x": list(levels), "y": [1, 2]}})

    project = Project.init(tmp_path / "p", None, grid("p", "q", "r"))
    project.add_rule({"x": "r"}, at_least="high")
    project.add_rule({"x": "p"}, at_most="medium")
    table = project.table
    updated = project.update(spec=grid("q", "p", "r"))
    assert project.table.equals(table)
    assert [entry["values"] for entry in updated["flagged"]] == [{"x": "p"}]
    assert project.update(spec=grid("p", "new", "q", "r"))["rules_kept"] == 2


def test_rules_that_come_to_contradict_are_flagged(tmp_path):
    project = start(tmp_path)
    project.update(spec=Spec.from_dict({"grades": list("wxyz"), "columns": {"a": "up", "b": "up"}}))
    project.add_rule({"a": 4}, at_least="x")
    project.add_rule({"b": 2}, at_most="y")
    swapped = Spec.from_dict({"grades": list("wyxz"), "columns": {"a": "up", "b": "up"}})
    (flagged,) = project.update(spec=swapped)["flagged"]
    assert (flagged["values"], flagged["flag"]) == ({"b": 2}, "contradiction")


def test_a_project_has_a_name(tmp_path):
    project = start(tmp_path)
    assert project.name == "p"
    project.rename("  Loans,\n2027 ")
    assert Project(project.path).name == "Loans, 2027"
    with pytest.raises(MonogradeError, match="name"):
        project.rename(" ")


def test_two_reasons_given_together_are_one_step_yet_can_be_withdrawn_singly(tmp_path):
    project = start(tmp_path)
    project.answer("24", "medium")
    first = project.add_reasons("24", raised_by=["b"], capped_by=["a"])["entry"]
    assert project.casebook.history.last_step(None).number == first
    project.undo()
    assert reasons_on(project, "24") == [] and answered(project) == {"24": "medium"}
    project.undo(project.add_reasons("24", raised_by=["b"], capped_by=["a"])["entry"])
    assert [project.casebook.history.last_step(None).number] == [
        r["entry"] for r in reasons_on(project, "24")
    ]
