"""Explanations are true of the model, and never contradict their own grade."""

import re

import numpy as np
import polars as pl
import pytest

from monograde import Project, Spec
from monograde.handover.drivers.curves import STEP, Background
from monograde.handover.drivers.ladders import make_ladders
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
        case, row = loans.explain(id), table[loans.casebook.find(id)]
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
    lines = graded["because"]
    assert lines.str.contains("by age").mean() < 0.05 and not lines.has_nulls()
    capped = graded.filter(pl.col.income - pl.col.debt > 30, history="poor", grade="low")
    assert len(capped) > 3 and capped["because"].str.contains("held back by history").all()
    assert not graded.filter(grade="low")["because"].str.contains("raised").any()
    assert not graded.filter(grade="high")["because"].str.contains("held back").any()


def named(line, lead):
    found = re.search(f"{lead} by ([^;]*)", line)
    return found[1].split(", ") if found else []


def test_the_export_and_the_explanation_say_the_same(loans):
    graded = loans.graded(changes=True)
    assert set(graded["source"][80:110]) == {"implied", "estimated"}
    for id in loans.ids[80:110]:
        case, row = loans.explain(id), graded.row(loans.casebook.find(id), named=True)
        assert case["chances"] == {grade: row[f"chance_{grade}"] for grade in GRADES}
        assert case["confidence"] == row["confidence"] == case["chances"][case["grade"]]
        for lead, key in (("raised", "raised_by"), ("held back", "held_back_by")):
            assert named(row["because"], lead) == [driver["column"] for driver in case[key]]
        for bound in filter(None, (case["floor"], case["ceiling"])):
            assert f"{bound['grade']}, like case {bound['id']}" in row["because"]
        changes = filter(None, (case["change_up"], case["change_down"]))
        texts = [f"{c['grade']} if {c['column']} were {c['value']}" for c in changes]
        assert row["because"].split("; ")[-1] in texts if texts else " if " not in row["because"]


@pytest.mark.parametrize("changes", [False, True])
def test_a_rows_reasons_depend_on_that_row_alone(loans, tmp_path, changes):
    table, own = loans.table[80:], loans.graded(changes=changes)["because"][80:].to_list()
    copies = 3 if changes else 100
    pl.concat([table] * copies).write_parquet(tmp_path / "long.parquet")
    loans.apply(tmp_path / "long.parquet", tmp_path / "out.parquet", changes=changes)
    assert pl.read_parquet(tmp_path / "out.parquet")["because"].to_list() == own * copies
    for row in range(18, 24):
        assert loans.graded(table[row], changes=changes)["because"][0] == own[row]


def test_an_export_in_batches_equals_the_whole(tmp_path, monkeypatch):
    project = start(tmp_path)
    project.add_rule({"a": 5}, at_least="medium")
    for id, grade in (("12", "low"), ("33", "medium..high"), ("24", "high"), ("45", "medium")):
        project.answer(id, grade, by="ann", note=id)
    whole, written = project.graded(graders=True), project.export(tmp_path / "out.csv")
    monkeypatch.setattr("monograde.tables.files.source.BATCH_CELLS", 20)
    assert project.graded(graders=True).equals(whole)
    assert project.export(tmp_path / "out.csv") == written


def test_the_first_column_that_is_named_moves_that_rows_own_chances(loans):
    graded = loans.graded().filter(source="estimated")
    ends = {"income": (0, 99), "debt": (99, 0), "history": ("poor", "good"), "age": (0, 99)}
    for lead, better in (("raised", False), ("held back", True)):
        rows = graded.filter(pl.col.because.str.contains(lead)).to_dicts()
        first = [named(row["because"], lead)[0] for row in rows]
        moved = [row | {name: ends[name][better]} for row, name in zip(rows, first, strict=True)]
        before, after = (
            loans.learner.predict_proba(pl.DataFrame(some)) @ np.arange(3) for some in (rows, moved)
        )
        assert len(rows) > 50 and ((after > before) if better else (after < before)).all()


def test_curves_are_near_those_measured_at_every_rung(loans):
    model = loans.learner.freeze()
    plain = model.coding.reader.read(loans.table)[0]
    cases = model.coding.cases(plain, new=True)
    background, ladders = (
        Background(model, cases, model.reach(cases)),
        make_ladders(model.coding, plain, cases),
    )
    for quick, full in zip(background.curves(ladders), background.curves(ladders, -1), strict=True):
        assert np.abs(quick - full).max() <= STEP


def test_no_column_both_raises_a_grade_and_holds_it_back(tmp_path):
    table = pl.DataFrame({"ratio": range(30), "known": [GRADES[n // 10] for n in range(30)]})
    spec = Spec.from_dict({"grades": GRADES, "columns": {"ratio": "up"}})
    project = Project.init(tmp_path / "p.monograde", table, spec, known="known")
    assert project.graded({"ratio": [5, 15, 25]})["because"].to_list() == [
        "low, like case 6; held back by ratio",
        "medium, like case 16; held back by ratio",
        "high, like case 26; raised by ratio",
    ]


def test_an_implied_grade_names_its_columns(tmp_path):
    table = pl.DataFrame({"income": [20, 35, 60, 80], "debt": [9, 6, 2, 1]})
    spec = Spec.from_flags(["income"], ["debt"], ["no", "yes"])
    known = table.with_columns(g=pl.Series(["no", "no", "yes", "yes"]))
    project = Project.init(tmp_path / "p.monograde", known, spec, known="g")
    values = {"income": 10, "debt": 9}
    (row,), case = project.graded([values]).to_dicts(), project.grade_case(values)
    assert row["source"] == "implied" and row["because"].startswith("no, like case 1; held")
    assert sorted(named(row["because"], "held back")) == ["debt", "income"]
    assert case["ceiling"]["text"].startswith("It is no, since case 1 is no")
    assert case["summary"][-1].startswith("Held back from yes by")


def test_a_blank_that_has_a_place_in_the_order_is_named(tmp_path):
    columns = {"score": {"order": "up", "blank": "lowest"}, "b": "up"}
    spec = Spec.from_dict({"grades": ["bad", "good"], "columns": columns})
    rows = [(s, b, "good" if s else "bad") for s in (None, 1, 2, 3) for b in range(4)]
    table = pl.DataFrame(rows, schema=["score", "b", "g"], orient="row")
    project = Project.init(tmp_path / "p.monograde", table, spec, known="g")
    assert project.graded(table[0])["because"][0].endswith("; held back by score")


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_column_is_explained(kind, tmp_path):
    table, spec, new = tables(kind)
    project = Project.init(tmp_path / "p.monograde", table, spec)
    project.answer(1, spec.grades[0])
    project.answer(4, spec.grades[2])
    assert not project.graded(new, changes=True)["because"].has_nulls()
    assert project.explain(6)["summary"]


def test_a_range_does_not_cite_its_own_case(tmp_path):
    project = start(tmp_path)
    project.answer("22", "medium..high")
    case = project.explain("22")
    assert case["floor"] is case["ceiling"] is None
    assert "answered as medium..high" in case["summary"][0]
    because = project.graded()["because"]
    assert because[project.casebook.find("22")].startswith("answered medium..high")
    assert "case 22" not in because[project.casebook.find("22")]
    assert "at least medium, like case 22" in because[project.casebook.find("33")]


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
    assert (
        project.graded()["because"][project.casebook.find("51")]
        == "the median of graders who disagree"
    )


def test_stated_rules_and_reasons_are_cited(tmp_path):
    project = start(tmp_path)
    project.add_rule({"a": 4}, at_least="high")
    project.answer("11", "low", capped_by=["a"])
    project.answer("41", "low")
    because = dict(project.graded().select("name", "because").rows())
    assert because["42"] == "high, by the stated rule that a is at least 4; raised by a"
    assert because["14"] == "low, by the reason for case 11; held back by a"
    assert because["41"] == "clashes with a stated rule"
    floor, ceiling = project.explain("42")["floor"], project.explain("14")["ceiling"]
    assert (floor["id"], floor["source"], ceiling["id"], ceiling["source"]) == (
        None,
        "stated",
        "11",
        "reason",
    )
    assert floor["text"] == "It is high, by the rule: high if a is 4 or more."
    assert project.explain("41")["floor"] is None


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
