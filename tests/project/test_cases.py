"""Answers to cases that are in no row: given by their values, or left behind by an update."""

import json
import re
from datetime import date, timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest

from monograde import Learner, MonogradeError, Project
from tests.cli.terminal import run
from tests.project.damaging import spoil, zeroed
from tests.project.small import GRADES, answered, reasons_on, spec, square, start

BOUNDS = ("lowest", "highest")
MIDDLE = {"a": 2.5, "b": 3.5}


def bounds(project, id):
    found = project.explain(id)
    return found["lowest"], found["highest"]


def states(project):
    return [(e["id"], e["grade"], e["state"]) for e in project.history() if e["kind"] == "answer"]


def test_a_case_is_answered_revised_and_taken_back_by_its_values(tmp_path):
    project = start(tmp_path)
    said = project.answer(MIDDLE, "high", note="by phone", raised_by=["b"])
    assert (said["id"], said["settled"], said["progress"]["answered"]) == ("new@2", 10, 0)
    assert project.values("new@2") == MIDDLE
    assert Project(project.path).history()[1]["note"] == "by phone"

    again = project.answer({"B": "3.50", "a": 2.5, "other": "ignored"}, "low")
    assert (again["id"], again["earlier"], again["reasons_dropped"]) == ("new@2", "high", 1)
    assert (bounds(project, "23"), bounds(project, "14")) == (("low", "low"), ("low", "high"))
    project.undo()
    assert bounds(project, "14") == ("high", "high")
    project.undo()
    assert (project.status()["answers"], project.progress()["implied"]) == (0, 0)
    with pytest.raises(MonogradeError, match="No case has the id"):
        project.answer("new@2", "low")


@pytest.mark.parametrize(
    ("values", "cause"),
    [({"a": 1}, "no value for 'b'"), ({"a": 1, "b": "many"}, "'many' is not a number")],
)
def test_a_faulty_case_is_refused(tmp_path, values, cause):
    project = start(tmp_path)
    with pytest.raises(MonogradeError, match=cause):
        project.answer(values, "low")
    assert project.revision == 1


def test_a_row_out_of_pandas_is_read_as_it_is_in_its_frame(tmp_path):
    frame = pd.DataFrame(
        {
            "n": pd.array([1, None, 3], dtype="Int64"),
            "x": np.array([0.1, np.nan, 0.3], np.float32),
            "day": pd.to_datetime(["2020-01-01", None, "2021-01-01"]).as_unit("ns"),
            "wait": pd.to_timedelta([1, None, 30], unit="h").as_unit("ns"),
            "job": pd.array(["temp", None, "fixed"], dtype="string"),
            "town": ["Ely", np.nan, "Rye"],
        }
    )
    columns = dict.fromkeys(frame, "up") | {"job": ["temp", "fixed"], "town": "same"}
    project = Project.init(tmp_path / "p", frame, spec(columns=columns))
    learner = Learner(frame, spec=project.spec)
    for row in range(3):
        cells = {name: frame[name].to_numpy()[row] for name in frame}
        for case in (frame.iloc[row], cells):
            assert project.values(project.answer(case, "low")["id"]) == project.values(row + 1)
            assert project.grade_case(case)["values"] == project.values(row + 1)
            learner.tell(case, "low")
        assert learner.case(cells) == learner.case(frame.iloc[row])
    assert learner.upper.tolist() == [0, 2, 0]


def test_the_history_writes_a_case_as_the_table_does(tmp_path):
    table = pl.DataFrame({"a": ["15%"], "b": ["25/03/2020"], "c": ["$1,200"]})
    project = Project.init(tmp_path / "p", table, spec(columns=dict.fromkeys("abc", "up")))
    project.answer({"a": "12%", "b": "02/03/2019", "c": 4000}, "low")
    assert "a 12%, b 02/03/2019, c $4,000" in run(f"history {project.path}")


def test_in_a_grid_the_values_name_a_row(tmp_path):
    levels = {"size": ["s", "l"], "risk": ["lo", "hi"]}
    project = Project.init(tmp_path / "p", None, spec(columns=levels))
    assert project.answer({"risk": "LO", "size": "l"}, "medium")["id"] == "3"
    assert answered(project, "size") == {"l": "medium"}


def test_a_clash_is_shown_reviewed_and_resolved_by_id_or_by_entry(tmp_path):
    project = start(tmp_path)
    first = project.answer(MIDDLE, "high", by="ann")["entry"]
    assert project.answer("44", "low", by="bob")["clash"]
    (clash,) = project.status()["worst_clashes"]
    assert (clash["lower"]["id"], clash["columns"][1]["lower"]) == ("new@2", 3.5)
    assert project.graded().filter(name="44")["because"][0] == "clashes with case new@2"
    case = project.explain("new@2")
    assert (case["grade"], case["source"], case["clash"]) == ("high", "answered", True)
    assert ("new@2", MIDDLE) in [
        (q["id"], q["values"]) for q in project.next(5, review=True)["questions"]
    ]
    sheet = project.next(5, review=True, out=tmp_path / "sheet.csv")
    assert [question["id"] for question in sheet["questions"]] == ["44"]
    project.report(tmp_path / "report.html")
    assert "case new@2 is high" in (tmp_path / "report.html").read_text(encoding="utf-8")

    project.skip("new@2")
    assert (project.status()["to_review"], project.status()["skipped"]) == (1, [])
    assert project.answer("11", "low", by="bob", replaces=first)["id"] == "new@2"
    assert (project.clashes(), answered(project)) == ([], {"44": "low"})
    assert {own["by"]: own["overruled"] for own in project.graders()} == {"ann": 1, "bob": 0}


@pytest.mark.parametrize("options", ["--out {}/q.csv", "--for ann --out {}/round"])
def test_a_review_by_sheet_says_what_waits_in_no_row(tmp_path, options):
    project = start(tmp_path)
    project.answer("33", "high", by="ann")
    project.answer("42", "low", by="ann")
    project.update(square(2))
    command = f"next {project.path} --review -n 5 {options.format(tmp_path)}"
    said = run(command)
    assert "2 cases in no row wait" in said and "--review" in said and "Done" not in said
    asked = json.loads(run(f"{command} --json"))
    assert (asked["done"], asked["questions"], asked["in_no_row"]) == (False, [], 2)
    project.answer("22", "medium", by="ann")
    said = run(command)
    assert "2 cases in no row wait" in said and "Wrote 1 question" in said


def test_a_sheet_is_not_done_while_a_clash_in_no_row_is_to_be_put_again(tmp_path):
    project = start(tmp_path)
    project.answer("11", "high")
    project.answer("55", "low")
    project.update(square().filter(name="33"))
    project.skip("33")
    asked = project.next(5, out=tmp_path / "q.csv")
    assert asked["in_no_row"] == len(project.next(5)["questions"]) > 0 and not asked["done"]


def test_what_leaves_the_project_names_the_case_and_holds_its_values(tmp_path):
    project = start(tmp_path)
    project.answer(MIDDLE, "high")
    project.answer({"a": 0.5, "b": 9}, "low")
    assert (
        project.graded(graders=True)
        .filter(name="34")["because"][0]
        .startswith("high, like case new@2")
    )
    assert project.explain("34")["floor"]["answers"][0]["values"] == MIDDLE
    assert (
        "if a is at least 2.5 and b is at least 3.5  (case new@2; 6 rows)" in project.rules().text()
    )
    card = project.scorecard()
    assert (card.agreement.answers, card.agreement.answers_agreeing) == (2, 2)


def test_the_command_takes_values_in_any_place_and_ask_resolves_the_case(tmp_path):
    path = start(tmp_path).path
    assert "Case new@2 is high" in run(f"answer {path} high --case a=2.5 b=3.5")
    assert "now medium" in run(f"answer {path} --case a=2.5 --case b=3.5 medium --raised-by b")
    assert "Give an id with a grade" in run(f"answer {path} 11 low --case a=1 b=1", status=2)
    assert re.search(r"case new@2 is high: a 2\.5, b 3\.5 \(revised\)", run(f"history {path}"))
    run(f"answer {path} 44 low")
    assert "1 more answer is for a case in no row" in run(f"status {path}")
    said = run(f"ask {path} --resolve", input="1\n1\n1\n1\n")
    assert "Case new@2 is now low" in said and "No clash is left" in said


# An answer outlives its row

MIXED = {
    "income": "up",
    "rate": {"order": "down", "missing": [-1], "codes": {"0": 10, "10": 20}},
    "since": "down",
    "wait": {"order": "down", "blank": "lowest"},
    "job": ["none", "temp", "fixed"],
    "town": "same",
}


def mixed(seed, towns, n=150):
    rng = np.random.default_rng(seed)

    def some_blank(values):
        return [None if rng.random() < 0.04 else value for value in values]

    return pl.DataFrame(
        {
            "name": [f"{seed}-{row}" for row in range(n)],
            "income": some_blank((rng.integers(0, 8, n) + seed / 7).tolist()),
            "rate": rng.choice([-1, 0, 10, 15, 30], n, p=[0.04, 0.24, 0.24, 0.24, 0.24]),
            "since": [
                date(2020, 1, 1) + timedelta(400 * int(k) + seed) for k in rng.integers(0, 3, n)
            ],
            "wait": some_blank([timedelta(hours=20 * int(k)) for k in rng.integers(0, 3, n)]),
            "job": some_blank(rng.choice(MIXED["job"], n).tolist()),
            "town": rng.choice(towns, n),
        }
    )


@pytest.mark.parametrize(("seed", "id"), [(1, "name"), (2, None)])
def test_wholly_new_rows_get_the_bounds_that_apply_gave_them(tmp_path, seed, id):
    old, new = mixed(seed, ["Ely", "Rye", "Wem"]), mixed(seed + 2, ["ELY", "Rye", "Usk"], 400)
    project = Project.init(tmp_path / "p", old, spec(columns=MIXED, id=id))
    project.add_rule({"town": "Wem", "income": 6}, at_least="medium")
    project.add_rule({"since": "2022-02-02", "job": "none", "town": "Rye"}, at_most="low")
    for row, case in enumerate(old.head(110).iter_rows(named=True)):
        income, slip = case["income"] or 0, row % 37 == 5
        grade = GRADES[2 * slip or (income > 3) + (income > 5 and case["job"] == "fixed")]
        why = {"capped_by": ["income", "town"]} if 0 < income < 2 else {}
        project.answer(project.ids[row], "low..medium" if row % 11 == 0 else grade, **why)
    applied, before = project.graded(new)[BOUNDS], project.status()
    assert applied.n_unique() > 3 and before["clashes"] and before["reasons"]

    updated = project.update(new)
    assert (updated["kept"], updated["outlived"], updated["rules_kept"]) == (0, 110, 2)
    assert (updated["flagged"], updated["progress"]["clashes"]) == ([], before["clashes"])
    project.update(rename_columns={"since": "start"}, rename_grades={"low": "poor"})
    project.undo()
    project.share(tmp_path / "shared")
    Project.recover(project.path, tmp_path / "saved")
    for path in (project.path, tmp_path / "shared", tmp_path / "saved"):
        assert Project(path).graded()[BOUNDS].equals(applied)
    assert project.scorecard().agreement.answers == 110
    assert json.dumps(project.rules().to_dict()) and project.rules().sql()

    project.update(old.reverse())
    after = project.status()
    assert all(after[key] == before[key] for key in ("answered", "implied", "reasons", "clashes"))


def test_a_settled_table_has_a_card_that_also_holds_the_answers_in_no_row(tmp_path):
    old = pl.DataFrame({"a": [1, 3, 5, 2], "town": ["ely", "ely", "Rye", "Wem"]})
    project = Project.init(tmp_path / "p", old, spec(columns={"a": "up", "town": "same"}))
    for id, grade in enumerate(["low", "high", "medium", "high"], 1):
        project.answer(id, grade)
    project.update(pl.DataFrame({"a": [0, 4], "town": ["Ely", "Ely"]}))
    assert project.scorecard().agreement.answers_agreeing == 4
    town = project.explain(2)["floor"]["columns"][1]
    assert town["lower"] == town["higher"]


def test_equal_rows_stay_two_cases_and_so_keep_their_clash(tmp_path):
    twins = pl.concat([square(), square().filter(name="33").with_columns(name=pl.lit("twin"))])
    project = start(tmp_path, twins)
    project.answer("33", "low")
    project.answer("twin", "high")
    updated = project.update(square().filter(pl.col("name") != "33"))
    assert (updated["outlived"], updated["progress"]["clashes"]) == (2, 1)


def test_a_revision_made_while_the_row_was_away_goes_back_with_it(tmp_path):
    project = start(tmp_path)
    project.answer("33", "low")
    project.update(square().reverse())
    project.answer("33", "medium", raised_by=["a"])
    project.update(square(2))
    assert states(project) == [("33@2", "low", "revised"), ("33@2", "medium", "standing")]
    assert len(reasons_on(project, "33@2")) == 1
    assert project.answer({"a": 3, "b": 3}, "high")["earlier"] == "medium"
    project.update(square(1))
    assert [state for _, _, state in states(project)] == ["revised", "revised", "standing"]
    project.update(square())
    assert (answered(project), project.status()["answers"]) == ({"33": "high"}, 1)


def test_an_answer_whose_grade_was_gone_for_a_while_stays_revised(tmp_path):
    project = start(tmp_path)
    project.answer("33", "high")
    project.update(spec=spec(id="name", grades=GRADES[:2]))
    project.answer("33", "low")
    project.update(square(2), spec(id="name"))
    assert states(project) == [("33@2", "high", "revised"), ("33@2", "low", "standing")]


def test_a_changed_row_is_asked_again_and_its_old_answer_still_bounds(tmp_path):
    project = start(tmp_path)
    project.answer("33", "high")
    said = tmp_path / "new.csv"
    square().with_columns(a=pl.when(name="33").then(1).otherwise("a")).write_csv(said)
    assert "1 has no row there" in run(f"update {project.path} {said}")
    assert (project.explain("33")["source"], bounds(project, "34")[0]) == ("estimated", "high")
    assert project.answer("33", "low")["earlier"] is None
    assert "case 33@2 is high (still counts: its case changed)" in run(f"history {project.path}")


def test_the_old_tables_cells_are_read_under_the_new_spec(tmp_path):
    old = square().with_columns(c=pl.when(name="11").then(pl.lit("soon")).otherwise(pl.lit("1,5")))
    project = start(tmp_path, old)
    project.answer("11", "low")
    project.answer("33", "high")
    new = pl.DataFrame({"name": ["x", "y"], "a": [4, 4], "b": [4, 4], "c": [1.4, 1.6], "d": [1, 2]})
    up = dict.fromkeys("abc", "up")

    def outcome(columns):
        updated = project.update(new, spec(id="name", columns=columns))
        return [(e["id"], e["flag"]) for e in updated["flagged"]], project.graded()[
            "lowest"
        ].to_list()

    assert outcome(up) == ([("11", "value")], ["low", "high"])
    assert outcome(up | {"d": "up"}) == ([("11", "value")], ["low", "low"])
    assert project.values("33@3") == {"a": 3, "b": 3, "c": 1.5, "d": None}
    assert len(outcome(up | {"d": {"order": "up", "blank": "lowest"}})[0]) == 2
    assert outcome({"a": "up"}) == ([], ["high", "high"])


@pytest.mark.parametrize(
    ("cells", "limit"),
    [
        (["25/03/2020", "25/03/2021"], "on or after 25/03/2021"),
        (["1:00:00", "30:00:00"], "at least 30:00:00"),
        (["5%", "15%"], "at least 15%"),
    ],
)
def test_a_column_that_becomes_blank_keeps_its_kind_and_its_rules(tmp_path, cells, limit):
    old = pl.DataFrame({"name": ["x", "y"], "a": cells, "b": [1, 1]})
    project = start(tmp_path, old)
    project.answer("y", "high")
    project.add_rule({"a": cells[0]}, at_least="medium")
    sql = project.rules().sql().rsplit("THEN NULL", 1)[1]
    for name in ("p", "q"):
        (tmp_path / "new.csv").write_text(f"name,a,b\n{name},,2\n", encoding="utf-8")
        assert project.update(tmp_path / "new.csv")["flagged"] == []
    rules = Project(project.path).rules()
    assert f"a is {limit}" in rules.text() and sql in rules.sql()
    assert project.graded(old)["lowest"].to_list() == ["medium", "high"]
    assert project.scorecard().agreement.answers_agreeing == 1
    assert project.explain("q")["values"]["a"] is None


def test_a_date_that_is_typed_into_a_column_of_blanks_stays_a_date(tmp_path):
    project = start(tmp_path, pl.DataFrame({"name": ["x"], "a": [None], "b": [1]}))
    project.answer({"a": "2020-03-25", "b": 1}, "high")
    assert "a is on or after 2020-03-25" in project.rules().text()
    assert project.scorecard().agreement.answers_agreeing == 1


def test_percents_are_not_compared_with_bare_numbers(tmp_path):
    project = start(tmp_path, pl.DataFrame({"name": ["x"], "a": ["15%"], "b": [1]}))
    project.answer("x", "high")
    updated = project.update(pl.DataFrame({"name": ["y"], "a": [12], "b": [1]}))
    assert [entry["flag"] for entry in updated["flagged"]] == ["value"]


def test_a_reason_that_a_reversal_set_aside_comes_back_to_its_case_in_no_row(tmp_path):
    project = start(tmp_path)
    project.answer("44", "high", raised_by=["a"])
    project.answer(MIDDLE, "low", capped_by=["a"])
    project.update(square(3))
    flipped = project.update(spec=spec(id="name", columns={"a": "down", "b": "up"}))
    assert [(e["kind"], e["flag"]) for e in flipped["flagged"]] == [("reason", "column")] * 2
    assert project.update(spec=spec(id="name"))["flagged"] == []
    assert project.status()["reasons"] == 2


def test_a_rule_on_a_value_that_the_table_lacks_counts_again_with_its_column(tmp_path):
    both = spec(columns={"a": "up", "name": "same"})
    project = Project.init(tmp_path / "p", square(), both)
    project.add_rule({"name": "55", "a": 2}, at_least="high")
    assert project.update(square(2), spec())["rules_kept"] == 0
    assert project.update(spec=both)["rules_kept"] == 1


# Other projects


def test_merging_brings_cases_that_are_not_here_and_later_their_revisions(tmp_path):
    ours = Project.init(tmp_path / "ours", square(3), spec(id="name"))
    theirs = Project.init(tmp_path / "theirs", square(), spec(id="name"))
    theirs.answer("42", "low", by="bob", capped_by=["b"])
    theirs.answer("33", "high", by="bob")
    theirs.answer(MIDDLE, "high", by="bob")
    theirs.update(square().filter(pl.col("name") != "33"))
    imported = ours.answer_from(theirs)
    assert (imported["recorded"], imported["in_no_row"], imported["reasons"]) == (3, 2, 1)
    assert (answered(ours), bounds(ours, "32")) == ({"33": "high"}, ("low", "low"))
    assert ours.answer_from(theirs)["repeated"] == 3

    ours.update(square())
    theirs.answer("42", "medium", by="bob")
    assert ours.answer_from(theirs)["revised"] == 1
    assert (ours.status()["answers"], ours.clashes()) == (3, [])
    assert bounds(ours, "42") == ("medium", "medium")


def test_two_projects_that_were_given_the_same_values_have_one_case(tmp_path):
    ours, theirs = (Project.init(tmp_path / name, square(), spec()) for name in ("ours", "theirs"))
    theirs.answer(1, "low")
    theirs.answer(MIDDLE, "low", by="bob")
    ours.answer(MIDDLE, "medium", by="ann")
    ours.answer_from(theirs)
    assert [answer["by"] for answer in ours.explain("new@2")["answers"]] == ["ann", "bob"]


@pytest.mark.parametrize("damage", ["checksums", "places", "first table", "first entry"])
def test_recovery_keeps_cases_in_no_row(tmp_path, damage):
    project = start(tmp_path, square().with_columns(memo=pl.lit("only-in-the-first")))
    project.answer(MIDDLE, "low", note="a first word")
    project.answer("55", "high", raised_by=["a"])
    project.answer(MIDDLE, "medium")
    project.update(square(4))
    project.answer("55@3", "high", by="ann")
    if damage == "first table":
        spoil(project.path, b"only-in-the-first", b"only-in-the-worst")
    elif damage == "first entry":
        spoil(project.path, b"a first word", b"a worst word")
    else:
        zeroed(project.path, damage)
    report = Project.recover(project.path, tmp_path / "saved")
    assert [lost["entry"] for lost in report["lost"]] == [2] * (damage == "first entry")
    saved = Project(tmp_path / "saved")
    saved.update(square(3))
    assert [saved.status()[key] for key in ("answers_in_no_row", "reasons")] == [3, 1]
    assert bounds(saved, "23") == ("low", "medium")
