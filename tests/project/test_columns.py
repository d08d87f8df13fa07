"""A project whose spec has formulas, and a column that is best in the middle."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from monograde import MonogradeError, Project, Spec
from tests.cli.terminal import run

BURDEN = {"order": "down", "formula": "amount / income"}


def spec_of(**columns):
    return Spec.from_dict({"grades": ["no", "yes"], "id": "id", "columns": columns})


def loans(rows=120):
    rng = np.random.default_rng(0)
    cells = rng.integers([1, 0, 18], [20, 12, 80], (rows, 3)) * [1000, 5000, 1]
    return pl.DataFrame(cells, ["amount", "income", "age"]).with_row_index("id", 1)


def policy(case):
    return "yes" if case["amount"] <= 0.5 * case["income"] and 23 <= case["age"] <= 65 else "no"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_whole_job_speaks_of_the_specs_own_columns():
    table = loans()
    project = Project.init("p.monograde", table, spec_of(burden=BURDEN, age={"best": [30, 50]}))
    (question,) = project.next()["questions"]
    assert {"burden", "amount", "income", "age"} <= set(question["values"])
    for row in table.head(60).rows(named=True):
        project.answer(row["id"], policy(row))
    assert project.status()["clashes"] == 0
    assert [curve.feature.column for curve in project.casebook.learner.curves()] == [
        "burden",
        "age",
    ]

    broke = project.grade_case({"amount": 1, "income": 0, "age": 40})
    assert (broke["grade"], broke["values"]["burden"]) == ("no", "inf")
    assert "burden infinite" in str(broke)
    assert not any(word in project.rules().json() for word in ("Infinity", "NaN"))
    assert "age is from " in project.rules().text()

    card = project.scorecard()
    assert (card.predict(table) == [policy(row) for row in table.rows(named=True)]).mean() > 0.9
    assert [json.loads(card.json())["fields"][0]["column"], *card.by_column] == ["burden"] * 2 + [
        "age"
    ]
    project.report("report.html")
    assert "best at 30 to 50" in Path("report.html").read_text(encoding="utf-8")

    for age in (18, 79):  # A change leads to the middle, and no further than is needed.
        case = {"amount": 1000, "income": 9e9, "age": age}
        up = project.grade_case(case)["change_up"]
        assert up["column"] == "age" and (up["value"] <= 30 if age < 30 else up["value"] >= 50)
        assert project.grade_case(case | {"age": up["value"]})["grade"] == "yes"


def test_no_change_is_offered_in_a_column_that_a_formula_reads():
    table = loans(40)
    project = Project.init("p.monograde", table, spec_of(burden=BURDEN, income="up"))
    for row in table.head(12).rows(named=True):
        project.answer(row["id"], "yes" if row["income"] > 25_000 else "no")
    because = project.graded(changes=True)["because"].drop_nulls()
    assert because.str.contains("by income").any() and not because.str.contains("if income").any()


def test_an_update_that_adds_or_changes_a_formula_keeps_every_answer():
    table, plain = loans(20), spec_of(income="up", amount="down")
    project = Project.init("p.monograde", table, plain)
    project.answer(1, "yes")
    project.answer(20, "no")
    project.answer({"amount": 5, "income": 0}, "no")
    project.update(table.head(19))
    updated = project.update(spec=spec_of(burden=BURDEN))
    assert (updated["kept"], updated["outlived"], updated["flagged"]) == (1, 2, [])
    assert project.values("new@4") == {"burden": "inf", "amount": 5, "income": 0}

    given = project.answer({"amount": "6,000.00", "income": 2000}, "no")["id"]
    project.add_rule({"burden": "50%"}, at_most="no")
    project.update(rename_columns={"income": "net pay", "burden": "load"})
    assert project.spec.columns["load"].formula == "amount / `net pay`"
    assert len(project.status()["stated_rules"]) == 1
    updated = project.update(spec=spec_of(load=BURDEN | {"formula": "amount - `net pay`"}))
    assert (updated["outlived"], [e["kind"] for e in updated["flagged"]]) == (3, ["rule"])
    assert Project("p.monograde").values(given)["load"] == 4000
    with pytest.raises(MonogradeError, match="no value for 'amount', 'net pay'"):
        project.answer({"load": 3}, "no")


def test_a_sheet_shows_the_formula_and_guards_its_inputs():
    project = Project.init("p.monograde", loans(20), spec_of(burden=BURDEN, age="up"))
    project.next(2, out="sheet.csv")
    sheet = pl.read_csv("sheet.csv", infer_schema=False).with_columns(grade=pl.lit("no"))
    assert "burden" in sheet.columns
    sheet.with_columns(amount=pl.lit("1")).write_csv("edited.csv")
    with pytest.raises(MonogradeError, match="Its amount is '1'"):
        project.answer_from("edited.csv")
    sheet.write_csv("filled.csv")
    project.answer_from("filled.csv")
    assert project.status()["answers"] == 2


def test_a_grid_works_out_a_formula_of_its_levels():
    risk = {"order": "up", "formula": "impact * chance"}
    project = Project.init("p.monograde", None, spec_of(impact=[1, 2, 3], chance=[1, 2], risk=risk))
    assert project.answer({"impact": 3, "chance": 2}, "yes")["id"] == "6"
    assert project.add_rule({"risk": 2}, at_most="no")["covers"] == 3


def test_a_rule_on_blanks_is_kept_and_worded():
    table = pl.DataFrame({"id": [1, 2, 3], "ratio": [None, 5, -1]})
    project = Project.init("p.monograde", table, spec_of(ratio={"order": "down", "missing": [-1]}))
    assert project.add_rule({"ratio": "Blank"}, at_most="no")["covers"] == 2
    assert project.update(table.head(2))["rules_kept"] == 1
    assert "no if ratio is blank" in str(Project("p.monograde").explain(1))
    with pytest.raises(MonogradeError, match='or "blank"'):
        project.add_rule({"ratio": ""}, at_least="yes")


def test_a_part_takes_a_formula_and_a_best_range():
    parts = {"means": {"from": ["burden", "age"], "grades": ["weak", "strong"]}}
    entries = spec_of(burden=BURDEN, age={"best": [30, 50]}, amount="down").to_dict()
    project = Project.init("p.monograde", loans(30), Spec.from_dict(entries | {"parts": parts}))
    for _ in range(8):
        (question,) = project.next()["questions"]
        values = question["values"]
        if question["part"]:
            project.answer(question["id"], "weak" if float(values["burden"]) > 0.5 else "strong")
        else:
            project.answer(question["id"], "yes" if values["means"] == "strong" else "no")
    assert project.update(rename_columns={"income": "pay", "burden": "load"})["flagged"] == []
    graded = project.graded({"amount": [1000, 1000], "pay": [0, 50_000], "age": [40, 40]})
    assert graded["grade"].to_list() == ["no", "yes"]


@pytest.mark.parametrize("ratios", [(20, 40), range(20, 44, 2)], ids=["common", "rare"])
def test_blanks_that_were_all_answered_no_fail_in_the_model_and_on_the_card(ratios):
    rows = [(score, ratio) for score in range(10, 100, 10) for ratio in (None, *ratios)]
    table = pl.DataFrame(rows, ["score", "ratio"], orient="row").with_row_index("id")
    passes = (pl.col("score") >= 50) & pl.col("ratio").is_not_null()
    table = table.with_columns(g=pl.when(passes).then(pl.lit("yes")).otherwise(pl.lit("no")))
    project = Project.init("p.monograde", table, spec_of(score="up", ratio="down"), known="g")
    assert project.scorecard().predict(table).tolist() == table["g"].to_list()
    new = project.grade_case({"score": 85, "ratio": None})
    assert (new["grade"], new["held_back_by"][0]["text"]) == ("no", "ratio blank")


def test_blanks_are_averaged_and_never_named_until_answers_speak_of_them():
    table = loans(200).with_columns(pl.when(pl.col("id") % 10 > 0).then("age"))
    project = Project.init("p.monograde", table, spec_of(income="up", age="up"))
    for row in table.drop_nulls().head(30).rows(named=True):
        project.answer(row["id"], "yes" if row["income"] > 25_000 else "no")
    graded = project.graded({"income": [0, 55_000], "age": [None, None]})
    assert graded["grade"].to_list() == ["no", "yes"]
    assert not graded["because"].str.contains("age").any()


def test_a_suggested_formula_is_taken_up_with_every_answer_and_rule():
    rng = np.random.default_rng(0)
    amount, income = rng.lognormal([[9], [10.5]], 0.7, (2, 150)).round()
    table = pl.DataFrame({"amount": amount, "income": income, "age": rng.integers(18, 70, 150)})
    passes = (amount / income < 0.4) & (table["age"].to_numpy() > 30)
    table = table.with_columns(g=np.where(passes, "yes", "no")).with_row_index("id")
    spec = spec_of(amount="down", income="up", age="up")
    project = Project.init("p.monograde", table, spec, known="g")
    project.add_rule({"age": 30}, at_most="no")
    assert project.status()["suggested_formulas"][0]["formula"] == "amount / income"
    updated = project.update(suggested=True)
    assert (updated["kept"], updated["rules_kept"], updated["flagged"]) == (150, 1, [])
    line = '"amount per income" = { order = "down", formula = "amount / income" }'
    assert line in project.spec.to_toml().splitlines()
    with pytest.raises(MonogradeError, match="suggest no formula"):
        project.update(suggested=True)


def test_two_values_in_the_best_range_rank_alike():
    table = pl.DataFrame({"id": [1, 2], "age": [30, 40], "pay": [1, 2]})
    project = Project.init("p", table, spec_of(age={"best": [25, 54]}, pay="up"))
    project.answer(1, "yes")
    ranks = {line.split()[0]: line.split()[-1] for line in run("explain p 2").splitlines() if line}
    assert (ranks["age"], ranks["pay"]) == ("equal", "higher")
    project.answer(2, "no")
    assert "ranks higher: pay 2 against 1\n" in run("status p")


def test_a_rule_on_bent_levels_names_those_that_it_covers():
    heat = {"levels": ["cold", "mild", "warm", "hot"], "best": ["mild", "warm"]}
    Project.init("p", None, spec_of(heat=heat))
    shown = run("add-rule p --when heat=hot --at-least yes")
    assert "heat is mild or warm or hot" in shown and "covers 3 rows" in shown


def test_a_negative_duration_is_shown_as_it_is_meant():
    ends = {"o": ["2024-01-31 06:00", "2024-01-31 00:00"], "c": ["2024-01-30 00:00"] * 2}
    Project.init(
        "p",
        pl.DataFrame({"id": [1, 2], **ends}),
        spec_of(wait={"order": "down", "formula": "c - o"}),
    )
    assert "-30:00:00" in run("explain p 1") and "-1 day " in run("explain p 2")
    assert "wait is -30:00:00 or less" in run("add-rule p --when wait=-30:00:00 --at-least yes")
