"""Explanations are true of the model, and never contradict their own grade."""

import numpy as np
import polars as pl
import pytest

from monograde import Project, Spec
from monograde.handover.drivers import explainer
from tests.handover.kinds import KINDS, tables
from tests.project.small import start

GRADES = ["low", "medium", "high"]
LEVELS = ["poor", "fair", "good"]
SPEC = Spec.from_dict(
    {"grades": GRADES, "columns": {"income": "up", "debt": "down", "history": LEVELS, "age": "up"}}
)


@pytest.fixture(scope="module")
def loans(tmp_path_factory):
    """Income and debt decide, a poor history caps, and age plays no part."""
    rng = np.random.default_rng(0)
    income, debt, age = rng.integers(0, 100, (3, 400))
    history = rng.choice(LEVELS, 400)
    truth = np.minimum(np.digitize(income - debt, [-20, 25]), 2 * (history != "poor"))
    known = [GRADES[grade] if row < 80 else None for row, grade in enumerate(truth)]
    table = pl.DataFrame(
        {"income": income, "debt": debt, "history": history, "age": age, "known": known}
    )
    table[list(range(100, 110)), "debt"] = None
    return Project.init(
        tmp_path_factory.mktemp("loans") / "p.monograde", table, SPEC, known="known"
    )


def estimated(project):
    return [project.ids[row] for row in (project.graded()["source"] == "estimated").arg_true()]


def test_a_change_does_what_it_says_and_no_smaller_one_would(loans):
    """The slow twin tries every value of every column."""
    changes, table = 0, loans.table.drop("known")
    for id in [*estimated(loans)[:12], "101"]:
        case, row = loans.explain(id), table[loans.row(id)]
        for sign, change in ((1, case["change_up"]), (-1, case["change_down"])):
            passed = {}
            for cells in table.drop(
                name for name, cell in case["values"].items() if cell is None and name != "known"
            ):
                order = cells.replace_strict(LEVELS, range(3)) if cells.name == "history" else cells
                place = dict(zip(cells, order.rank() / order.count(), strict=True))
                values = cells.drop_nulls().unique()
                tried = row.drop(cells.name).join(values.to_frame(), how="cross")
                for value, grade in zip(
                    tried[cells.name], loans.learner.grading(tried).grade, strict=True
                ):
                    if sign * (grade - GRADES.index(case["grade"])) > 0:
                        passed[cells.name, value, GRADES[grade]] = abs(
                            place[value] - place[row[0, cells.name]]
                        )
            assert bool(change) == bool(passed)
            if change:
                changes += 1
                found = passed[change["column"], change["value"], change["grade"]]
                assert found <= min(passed.values()) + 0.015
    assert changes >= 10


def test_drivers_are_the_columns_that_decide_and_fit_the_grade(loans):
    graded = loans.graded().filter(source="estimated")
    lines = graded["because"].str.replace(r"; \w+ if .*", "")
    assert lines.str.contains("by age").mean() < 0.05 and not lines.has_nulls()
    capped = graded.filter(pl.col.income - pl.col.debt > 30, history="poor", grade="low")
    assert len(capped) > 3 and capped["because"].str.contains("held back by history").all()
    assert not graded.filter(grade="low")["because"].str.contains("raised").any()
    assert not graded.filter(grade="high")["because"].str.contains("held back").any()


def test_the_export_and_the_explanation_say_the_same(loans):
    graded = loans.graded()
    for id in estimated(loans)[:15]:
        case, row = loans.explain(id), graded.row(loans.row(id), named=True)
        assert case["chances"] == {grade: row[f"chance_{grade}"] for grade in GRADES}
        assert case["confidence"] == row["confidence"] == case["chances"][case["grade"]]
        for lead, key in (("raised by ", "raised_by"), ("held back by ", "held_back_by")):
            names = ", ".join(driver["column"] for driver in case[key])
            assert (lead + names in row["because"]) == bool(names)
        for bound in filter(None, (case["floor"], case["ceiling"])):
            assert f"{bound['grade']}, like case {bound['id']}" in row["because"]


def test_for_many_rows_every_change_that_is_given_is_true(loans, monkeypatch):
    thorough = loans.graded().filter(source="estimated")["because"]
    monkeypatch.setattr(explainer, "THOROUGH", 0)
    graded = loans.graded().filter(source="estimated")
    said = graded["because"].str.extract_groups(r"(\w+) if (\w+) were (\w+)$").struct.unnest()
    rows = zip(
        graded.select(list(SPEC.columns)).cast(pl.String).to_dicts(), said.rows(), strict=True
    )
    tried = [(row | {column: value}, grade) for row, (grade, column, value) in rows if grade]
    assert len(tried) >= 0.6 * thorough.str.contains(" if ").sum()
    assert loans.graded([row for row, _ in tried])["grade"].to_list() == [g for _, g in tried]
    first = [
        lines.str.extract(r"(?:raised|held back) by (\w+)")
        for lines in (thorough, graded["because"])
    ]
    assert (first[0] == first[1]).mean() > 0.7


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_column_is_explained(kind, tmp_path, monkeypatch):
    table, spec, new = tables(kind)
    project = Project.init(tmp_path / "p.monograde", table, spec)
    project.answer(1, spec.grades[0])
    project.answer(4, spec.grades[2])
    for most in (10**6, 0):
        monkeypatch.setattr(explainer, "THOROUGH", most)
        assert not project.graded(new)["because"].has_nulls()
    monkeypatch.undo()
    assert project.explain(6)["summary"]


def test_a_range_does_not_cite_its_own_case(tmp_path):
    project = start(tmp_path)
    project.answer("22", "medium..high")
    case = project.explain("22")
    assert case["floor"] is case["ceiling"] is None
    assert "answered as medium..high" in case["summary"][0]
    because = project.graded()["because"]
    assert because[project.row("22")].startswith("answered medium..high")
    assert "case 22" not in because[project.row("22")]
    assert "at least medium, like case 22" in because[project.row("33")]


def test_a_clash_names_its_partner_and_two_graders_their_disagreement(tmp_path):
    project = start(tmp_path)
    project.answer("14", "high", by="Ann")
    project.answer("15", "low", by="Bob")
    project.answer("51", "low", by="Ann")
    project.answer("51", "medium", by="Bob")
    own = project.explain("14")["summary"][-1]
    assert "from Ann clashes with case 15, which is low (Bob) though it ranks no lower" in own
    assert (
        "case 14, which is high (Ann) though it ranks no higher"
        in project.explain("15")["summary"][-1]
    )
    assert (
        "Its graders disagree: Bob says medium, and Ann says low."
        in project.explain("51")["summary"]
    )
    assert project.graded()["because"][project.row("51")] == "the median of graders who disagree"


def test_stated_rules_and_reasons_are_cited(tmp_path):
    project = start(tmp_path)
    project.add_rule({"a": 4}, at_least="high")
    project.answer("11", "low", capped_by=["a"])
    project.answer("41", "low")
    because = dict(project.graded().select("name", "because").rows())
    assert because["42"] == "at least high, by the stated rule that a is at least 4"
    assert because["14"] == "at most low, by the reason for case 11"
    assert because["41"] == "clashes with a stated rule"
    floor, ceiling = project.explain("42")["floor"], project.explain("14")["ceiling"]
    assert (floor["id"], floor["source"], ceiling["id"], ceiling["source"]) == (
        None,
        "stated",
        "11",
        "reason",
    )
    assert "a is 4 or more" in floor["text"] and project.explain("41")["floor"] is None


def test_no_bound_is_cited_against_the_grade_once_implication_is_distrusted(tmp_path):
    project, rng = start(tmp_path), np.random.default_rng(1)
    for id in rng.permutation(project.ids)[:14]:
        project.answer(id, GRADES[rng.integers(3)])
    assert not project.learner.trusted
    for id, because in project.graded().select("name", "because").rows():
        case = project.explain(id)
        place = GRADES.index(case["grade"])
        assert not any(f"at least {grade}" in (because or "") for grade in GRADES[place + 1 :])
        assert not any(f"at most {grade}" in (because or "") for grade in GRADES[:place])
        assert not case["floor"] or GRADES.index(case["floor"]["grade"]) <= place
        assert not case["ceiling"] or GRADES.index(case["ceiling"]["grade"]) >= place
        assert "The answers leave it" not in " ".join(case["summary"])
