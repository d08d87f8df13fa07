"""Hierarchies through a project: asking, stating, updating, sheets and merging, part by part."""

import json
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest

from benchmarks.trees import made_up
from monograde import MonogradeError, Project, Spec
from monograde.learning import Hierarchy, PartCell
from monograde.models import MonotoneClassifier
from monograde.project.log.words import CAUSES, conditions
from tests.handover.judges import DATABASES
from tests.project.damaging import spoil
from tests.project.hiring import expert, is_right, settled, spec, start, table, truth


def cells(project):
    """By part: the answers, and the cells that are not settled."""
    return {p["part"]: (p["answered"], p["estimated"]) for p in project.status()["parts"]}


def test_each_question_shows_one_part_and_the_end_is_exact(tmp_path):
    project, seen = start(tmp_path), set()
    while not (asked := project.next())["done"]:
        (question,) = asked["questions"]
        part = spec().parts[question["part"] or ""]
        assert (tuple(question["values"]), tuple(question["grades"])) == (part.inputs, part.grades)
        assert project.values(question["id"]) == question["values"]
        recorded = project.answer(
            question["id"], expert(question["values"]), seen=asked["revision"]
        )
        assert recorded["part"] == question["part"] and not recorded["clash"]
        seen.add(question["id"].partition(":")[0])
    assert seen == {"stability", "means", "risk", "final"}
    again = Project(project.path)
    assert is_right(again) and again.progress()["implied"] == 60
    new = table(30, seed=1)
    new.write_csv(tmp_path / "new.csv")
    again.apply(tmp_path / "new.csv", tmp_path / "out.csv")
    found = pl.read_csv(tmp_path / "out.csv").select("stability", "means", "risk", "grade")
    assert found.rows(named=True) == list(map(truth, new.iter_rows(named=True)))


@pytest.mark.parametrize("seed", range(2))
def test_with_slips_resolving_and_the_review_end_right_and_nothing_says_done_before(tmp_path, seed):
    known, rng = made_up(seed, 6), np.random.default_rng(seed)
    project = Project.init(tmp_path / "p.monograde", None, known.spec)
    slips = 0
    while not project.advice()["stop"]:
        for clash in project.clashes(1):
            for side in clash["lower"], clash["higher"]:
                project.answer(side["id"], known.answer(side["part"] or "", side["values"]))
        new = project.next(3)
        new = [] if new["open_by_clashes"] else new["questions"]
        for question in new or project.next(3, review=True)["questions"]:
            grade = int(known.answer(question["part"] or "", question["values"]))
            if new and rng.random() < 0.1:
                grade, slips = grade - 1 if grade else 1, slips + 1
            project.answer(question["id"], str(grade))
    cases = known.cases(500, rng)
    graded = project.graded(cases)
    assert slips and (graded["source"] == "implied").all()
    for name, grades in known.grades(cases).items():
        assert graded[name or "grade"].cast(int).to_list() == grades.tolist()


def test_a_huge_grid_is_sampled_and_says_so(tmp_path):
    known = made_up(0, 24)
    project = Project.init(tmp_path / "p.monograde", None, known.spec)
    assert project.progress()["sample"] and len(project.table) == 2000
    assert "sample" not in start(tmp_path, "own").progress()


def test_one_part_can_be_asked_and_a_program_is_told_which(tmp_path):
    project, put = start(tmp_path), []
    assert {q["part"] for q in project.next(5, part="Means")["questions"]} == {"means"}
    project.run(lambda case: put.append((case.part, *case.grades)) or expert(case), 9, part="risk")
    assert set(put) == {("risk", "low", "high")} and project.next(part="risk")["done"]
    first = "import json, os; print(json.loads(os.environ['MONOGRADE_GRADES'])[0])"
    project.run([sys.executable, "-c", first], 1, part="final")
    assert project.history(1)[0]["grade"] == "decline" and not project.next()["done"]
    with pytest.raises(MonogradeError, match="Did you mean 'means'"):
        project.next(part="mean")
    with pytest.raises(MonogradeError, match="whole cases"):
        project.next(part="risk", validate=True)
    with pytest.raises(MonogradeError, match="risk:1 to risk:4"):
        project.answer("risk:5", "low")


def test_values_rules_and_reasons_find_their_part(tmp_path):
    project = start(tmp_path)
    assert project.answer({"Debt": "large", "defaults": "no"}, "low")["id"] == "risk:2"
    outside = project.answer({"years": 2, "job": "fixed"}, "fair", raised_by=["job"])
    assert (outside["id"], outside["settled"]) == ("stability:new@3", 2)
    assert project.answer(outside["id"], "strong")["earlier"] == "fair"
    rule = project.add_rule({"defaults": "yes"}, at_least="high")
    assert conditions(project.casebook, rule["rule"]) == "high in risk if defaults is yes"
    assert (rule["covers"], cells(project)["risk"]) == (2, (1, 0))
    final = project.add_rule({"risk": "high"}, at_most="refer")
    assert [entry["part"] for entry in project.stated_rules()] == ["risk", None]
    assert final["progress"] == project.progress()
    assert project.grade_case({"debt": "small", "defaults": "yes"})["grade"] == "high"
    with pytest.raises(MonogradeError, match="none takes all of 'years', 'debt'"):
        project.add_rule({"years": 1, "debt": "large"}, at_most="refer")
    with pytest.raises(MonogradeError, match="In the part 'risk': 'refer' is not a grade"):
        project.add_rule({"debt": "large"}, at_most="refer")
    with pytest.raises(MonogradeError, match="reason belongs to one part"):
        project.answer("A1", "refer", capped_by=["job"])
    shared = spec('["defaults", "debt"]', '["defaults", "debt", "savings"]')
    project.update(spec=shared)
    with pytest.raises(MonogradeError, match="several parts: 'means', 'risk'"):
        project.add_rule({"savings": "much"}, at_least="good")
    assert project.add_rule({"savings": "much"}, at_least="good", part="means")["covers"] == 3


def test_equal_rows_of_two_parts_are_two_cases(tmp_path):
    project = start(tmp_path)
    seen = project.revision
    project.answer("risk:1", "high", by="Ann")
    project.answer("final:1", "refer", by="Bob", seen=seen)
    project.skip("means:1", seen=seen)
    project.answer("risk:1", "low", by="Bob")
    (clash,) = project.clashes()
    assert clash["lower"]["part"] == "risk" and project.progress()["clashes"] == 1
    assert not project.clashes(part="final") and project.status()["skipped"] == ["means:1"]
    project.answer("risk:1", "low", by="Bob", replaces=clash["lower"]["entry"])
    assert [e["state"] for e in project.history() if e["by"]] == [
        *("revised", "standing", "revised", "standing")
    ]
    assert [(own["by"], own["answers"]) for own in project.graders()] == [("Ann", 0), ("Bob", 2)]
    assert project.undo()["progress"]["clashes"] == 1 and project.undo_skips() == 1


def test_an_id_of_the_table_may_not_be_that_of_a_part(tmp_path):
    rows = table(3).with_columns(name=pl.Series(["a:1", "risk:x", "final:2"]))
    with pytest.raises(MonogradeError, match="'final:2' is also that of a case of the final"):
        Project.init(tmp_path / "p.monograde", rows, spec())
    with pytest.raises(MonogradeError, match="No part can be called 'final'"):
        spec("parts.means", "parts.Final")


def test_a_whole_case_that_the_parts_rule_out_shows_the_answers_that_do_so(tmp_path):
    project = settled(tmp_path)
    row = {"years": 0, "job": "freelance", "savings": "much", "defaults": "yes", "debt": "large"}
    assert project.answer(row, "accept")["clash"]
    status = project.status()
    (found,) = status["worst_against_parts"]
    assert status["against_parts"] == 1 and not status["advice"]["stop"]
    assert [(g["part"], g["bound"], g["grade"]) for g in found["path"]] == [
        (None, "at most", "decline"),
        ("means", "at most", "poor"),
        ("stability", "at most", "weak"),
        ("risk", "at least", "high"),
    ]
    assert project.explain(found["answer"]["id"])["against_parts"] == [found]
    alone = start(tmp_path, "alone")
    for ground in found["path"]:
        alone.answer(ground["entry"]["values"], ground["entry"]["grade"])
    assert alone.grade_case(row)["highest"] == "decline"


def test_the_path_leads_to_what_held_a_case_back(tmp_path):
    project = settled(tmp_path)
    good = {"years": 8, "job": "fixed", "savings": "much", "defaults": "no", "debt": "large"}
    cases = [good, good | {"defaults": "yes"}, good | {"years": 0, "savings": "none"}]
    assert project.graded(pl.DataFrame(cases))["because"].to_list() == [
        "nothing holds it back",
        "held back by risk (high) > defaults",
        "held back by means (poor) > stability (fair) > years",
    ]
    found = project.grade_case(cases[1])
    assert [driver["column"] for driver in found["held_back_by"]] == ["risk", "defaults"]
    assert found["change_up"]["text"] == "It would be accept if risk were low in place of high."
    assert [(p["id"], p["grade"]) for p in found["parts"]][2] == ("risk:4", "high")


def test_a_validation_scores_the_parts_as_they_stood(tmp_path):
    project = start(tmp_path)
    project.run(expert, 3)
    before, right = dict(project.graded().select("name", "grade").rows()), 0
    for turn in range(12):
        (question,) = project.next(validate=True)["questions"]
        grade = truth(question["values"])["grade"]
        Project(project.path).answer(question["id"], grade, validate=True)
        right += grade == before[question["id"]]
        if turn == 0:
            project.run(expert, 9)
    found = project.validation()
    assert (found["asked"], found["right"], found["answers_since"]) == (12, right, 9)
    project.update(rename_columns={"risk": "danger"})
    assert not project.validation()["old"]
    project.add_rule({"defaults": "yes"}, at_least="high")
    assert project.validation()["old"]


@pytest.mark.parametrize("database", DATABASES)
def test_the_rules_of_the_parts_run_as_one_expression(tmp_path, database):
    rows = table().with_columns(pl.col("job").replace("fixed", "Perm "), risk=pl.lit("low"))
    aliased = '{ levels = ["temporary", "freelance", "fixed"], aliases = { perm = "fixed" } }'
    project = Project.init(
        tmp_path / "p.monograde", rows, spec('["temporary", "freelance", "fixed"]', aliased)
    )
    judge, dialect = DATABASES[database]
    project.add_rule({"job": "perm"}, at_least="fair")
    for budget in 12, 100:
        project.run(expert, budget)
        found, graded = judge(project.rules().sql(dialect), rows), project.graded()
        for grade, own, source in zip(found, graded["grade"], graded["source"], strict=True):
            assert grade is None or (grade, source) == (own, "implied")
    assert found == graded["grade"].to_list() and "monograde_risk" in graded.columns


def test_rules_and_the_report_have_a_section_for_each_part(tmp_path):
    project = settled(tmp_path)
    project.answer("A2", "accept")
    text = project.rules().text()
    assert (
        "Part risk\n=========\n\nAt least high\n  if defaults is yes  (case risk:3; 2 rows)" in text
    )
    parts = json.loads(project.rules().json())["parts"]
    assert [own["part"] for own in parts] == ["stability", "means", "risk", None]
    project.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<h2>Part means</h2>" in page and "<td>no</td><td>large</td><td>low</td>" in page
    assert "case A2 is accept" in page and "risk is high, since case risk:3" in page


def test_whole_cases_are_checked_and_fitted_by_each_columns_net_direction():
    known = pl.Series(truth(row)["grade"] for row in table().iter_rows(named=True))
    rows = table().with_columns(known=known)
    assert Project.check(rows, spec(), "known").clashes == 0
    assert Project.check(rows, replace(spec(), parts={}), "known").clashes > 0
    assert MonotoneClassifier(spec=spec()).fit(rows, known).score(rows, known.to_list()) == 1
    found = Project.simulate(rows, spec(), "known", strategies=["greedy"], budget=10, repeats=1)
    assert (
        found.to_dict()
        == Project.simulate(
            rows, spec().flattened(), "known", strategies=["greedy"], budget=10, repeats=1
        ).to_dict()
    )


def test_the_advice_does_not_wait_for_a_part_of_many_measurements_to_be_settled(tmp_path):
    noise = np.random.default_rng(0).random((2, 600))
    rows = table(600).with_columns(years=pl.Series(noise[0] * 8), debt=pl.Series(noise[1]))
    measured = spec('["small", "large"]', '"up"', '"years", "job"', '"years", "job", "debt"')
    parts = Project.init(tmp_path / "p.monograde", rows, measured).learner.parts
    assert [name for name, own in parts.items() if own.state.pool.is_reviewed] == ["means", ""]


def test_a_settled_hierarchy_says_that_it_is_right(tmp_path):
    known = made_up(3, 12)
    project = Project.init(tmp_path / "p.monograde", None, known.spec)
    project.run(lambda case: known.answer(case.part or "", case), 500, jobs=20)
    assert project.progress()["estimated"] == 0 and project.advice()["right_now"] > 0.9


# Updates


def test_another_formula_sets_its_parts_entries_aside(tmp_path):
    def with_formula(text):
        return spec('years = "up"', f'years = {{ order = "up", formula = "{text}" }}')

    rows = table().with_columns(months=pl.col("years") * 12).drop("years")
    project = Project.init(tmp_path / "p.monograde", rows, with_formula("months / 12"))
    project.add_rule({"years": 3}, at_least="fair")
    project.add_rule({"job": "fixed"}, at_least="fair")
    project.answer(project.next(part="stability")["questions"][0]["id"], "weak")
    assert not project.update(rename_columns={"months": "tenure"})["flagged"]
    flagged = project.update(spec=with_formula("tenure / 6"))["flagged"]
    assert [(entry["entry"], entry["flag"]) for entry in flagged] == [(2, "column"), (4, "inputs")]


def test_a_damaged_answer_costs_no_other_part_its_own(tmp_path):
    project = start(tmp_path)
    project.answer("risk:1", "low")
    project.answer({"years": 2, "job": "fixed"}, "fair", raised_by=["job"])
    project.update(rename_columns={"risk": "danger"})
    project.answer("final:1", "refer", note="spoilt")
    spoil(project.path, b"spoilt", b"spoilx")
    found = Project.recover(project.path, tmp_path / "new.monograde")
    assert [lost["id"] for lost in found["lost"]] == ["final:1"]
    assert cells(Project(found["out"]))["danger"][0] == 1


def test_regrouping_a_part_keeps_the_answers_of_the_others(tmp_path):
    project = settled(tmp_path)
    before = cells(project)
    deeper = '["record", "debt"]\ngrades = ["low", "high"]\n[parts.record]\nfrom = ["defaults"]'
    updated = project.update(spec=spec('["defaults", "debt"]', deeper))
    assert {(e["part"], e["flag"]) for e in updated["flagged"]} == {("risk", "inputs")}
    assert cells(project) == before | {"risk": (0, 4), "record": (0, 2)}
    project.answer("record:1", "low")
    undone = project.undo(updated["entry"])
    assert [(e["part"], CAUSES[e["flag"]]) for e in undone["flagged"]] == [
        ("record", "its part left")
    ]
    assert cells(project) == before and is_right(project)


def test_a_column_can_become_a_part_with_its_levels_as_grades(tmp_path):
    project = settled(tmp_path)
    before = cells(project)
    finer = spec(
        'savings = ["none", "some", "much"]',
        'cash = "up"',
        "[parts.risk]",
        '[parts.savings]\nfrom = ["cash"]\ngrades = ["none", "some", "much"]\n[parts.risk]',
    )
    updated = project.update(table().drop("savings").with_row_index("cash"), finer)
    assert not updated["flagged"] and cells(project) == before | {"savings": (0, 60)}


def test_answers_outlive_the_rows_of_a_measured_input(tmp_path):
    project = settled(tmp_path)
    answers = cells(project)["stability"][0]
    assert project.update(table().with_columns(pl.col("years") + 0.5))["outlived"] == answers
    assert project.grade_case({"years": 8.5, "job": "fixed"})["source"] == "implied"
    assert project.update(table().reverse())["outlived"] == 0


def test_a_flat_project_that_gains_parts_keeps_its_answers_as_whole_cases(tmp_path):
    direct = spec('["defaults", "debt"]', '["debt"]', '["risk"]', '["risk", "defaults"]')
    project = Project.init(tmp_path / "p.monograde", table(), direct.flattened())
    project.answer("A2", "decline", capped_by=["job", "years"])
    project.add_rule({"defaults": "yes"}, at_most="refer")
    project.add_rule({"years": 0}, at_most="refer")
    updated = project.update(spec=direct)
    assert (updated["kept"], updated["rules_kept"]) == (1, 1)
    assert [(e["kind"], e["flag"]) for e in updated["flagged"]] == [
        ("reason", "whole"),
        ("rule", "whole"),
    ]
    assert set(project.graded().filter(defaults="yes")["highest"]) == {"refer"}
    project.answer("final:1", "refer")
    back = project.update(spec=direct.flattened())
    assert (back["rules_kept"], [e["flag"] for e in back["flagged"]]) == (2, ["part"])


def test_parts_and_their_grades_can_be_renamed_even_for_one_another(tmp_path):
    project = settled(tmp_path)
    project.add_rule({"stability": "weak"}, at_most="poor")
    project.update(rename_columns={"means": "risk", "risk": "means"})
    project.update(
        rename_grades={"weak": "fair", "fair": "ok"},
        rename_columns={"stability": "hold"},
        part="stability",
    )
    project = Project(project.path)
    assert not project.status()["flagged"] and not project.progress()["clashes"]
    assert conditions(project.casebook, project.stated_rules()[0]) == "poor in risk if hold is fair"
    graded = project.graded().with_columns(pl.col("hold").replace({"fair": "weak", "ok": "fair"}))
    wanted = [tuple(truth(row).values()) for row in table().iter_rows(named=True)]
    assert graded.select("hold", "risk", "means", "grade").rows() == wanted
    project.answer({"hold": "ok", "savings": "much"}, "good", by="Ann")
    for entry in reversed(project.history()):
        if entry["kind"] == "update":
            assert not project.undo(entry["entry"])["flagged"]
    (own,) = (e for e in project.history() if e["by"])
    assert (own["part"], own["values"]["stability"]) == ("means", "fair") and is_right(project)


# Teams


def fill_in(path):
    sheet = pl.read_csv(path, infer_schema_length=None)
    inputs = [name for name in sheet.columns if name in (*spec().columns, *spec().parts)]
    cases = (
        {k: v for k, v in row.items() if v is not None} for row in sheet[inputs].rows(named=True)
    )
    sheet.with_columns(grade=pl.Series(map(expert, cases))).write_csv(path)
    return sheet


def test_a_sheet_of_several_parts_comes_back_under_new_names(tmp_path):
    project, path = start(tmp_path), tmp_path / "q.csv"
    asked = project.next(8, out=path)["questions"]
    sheet = fill_in(path)
    assert len({question["part"] for question in asked}) > 2
    assert any(text.endswith(". Is risk low or high?") for text in sheet["question"])
    project.update(rename_columns={"risk": "danger"}, rename_grades={"low": "nil"}, part="risk")
    assert project.answer_from(path)["recorded"] == 8 and project.answer_from(path)["repeated"] == 8
    project.undo(2)
    answers = [e for e in project.history() if e["kind"] == "answer"]
    assert {e["id"]: e["grade"] for e in answers} == {q["id"]: expert(q["values"]) for q in asked}


def test_a_sheet_names_the_lines_whose_part_has_changed(tmp_path):
    project, path = start(tmp_path), tmp_path / "q.csv"
    project.next(2, part="risk", out=path)
    fill_in(path)
    project.update(spec=spec('["defaults", "debt"]', '["defaults", "debt", "job"]'))
    with pytest.raises(MonogradeError, match=r"\(id risk:.\): Its part has other inputs"):
        project.answer_from(path)
    project.update(spec=spec("risk", "danger"))
    with pytest.raises(MonogradeError, match="Its part has left"):
        project.answer_from(path)


def test_each_part_is_dealt_to_its_own_expert(tmp_path):
    project = start(tmp_path)
    team = {"Ann": "stability", "Bob": ["risk", "final"], "Cy": "means"}
    dealt = project.next(20, graders=team, out=tmp_path / "round", format="csv")
    for sheet in dealt["sheets"]:
        fill_in(sheet["path"])
    assert project.answer_from(tmp_path / "round")["recorded"] == 29 and is_right(project)
    assert {(e["by"], e["part"]) for e in project.history()[1:]} == {
        *(("Ann", "stability"), ("Bob", "risk"), ("Bob", None), ("Cy", "means"))
    }


def test_shared_projects_come_back_part_by_part(tmp_path):
    project = start(tmp_path)
    project.run(expert, 20, part="risk")
    project.share(tmp_path / "ann.monograde")
    theirs = Project(tmp_path / "ann.monograde")
    theirs.answer({"years": 2, "job": "fixed"}, "fair", raised_by=["job"], by="Ann")
    theirs.add_rule({"stability": "weak"}, at_most="poor", by="Ann")
    theirs.run(expert, 100, by="Ann")
    theirs.update(
        rename_columns={"stability": "hold"}, rename_grades={"weak": "x"}, part="stability"
    )
    found = project.answer_from(theirs)
    assert (found["in_no_row"], found["reasons"], found["rules"], found["unmatched"]) == (
        1,
        1,
        1,
        [],
    )
    assert is_right(project) and not project.answer_from(theirs)["recorded"]
    flat = Project.init(tmp_path / "flat.monograde", table(), spec().flattened())
    assert {each["cause"] for each in flat.answer_from(theirs)["unmatched"]} == {"its part left"}


def test_a_measured_cell_keeps_its_id_when_the_table_grows(tmp_path):
    project = start(tmp_path)
    (question,) = project.next(part="stability")["questions"]
    assert project.values(question["id"].partition(":")[2])["years"] == question["values"]["years"]
    earliest = table(1).with_columns(name=pl.lit("new"), years=pl.lit(-1, pl.Int64))
    project.update(pl.concat([table(), earliest]))
    assert project.values(question["id"]) == question["values"]
    project.update(earliest)
    with pytest.raises(MonogradeError, match="named after rows"):
        project.answer(question["id"], "weak")


def test_a_row_takes_the_answer_to_its_cell_though_that_has_a_blank(tmp_path):
    rows = table().with_columns(job=pl.when(pl.int_range(60) % 4 > 0).then("job"))
    project = Project.init(tmp_path / "p", rows, spec())

    def by_years(case):
        odd = "job" in case and case["job"] is None
        return ["weak", "strong"][case["years"] >= 8] if odd else expert(case)

    assert project.run(by_years, 200)["stopped"] == "done"
    blank = project.graded().filter(pl.col("job").is_null())
    assert blank["years"].n_unique() == 4
    assert blank["stability"].to_list() == [by_years(row) for row in blank.iter_rows(named=True)]


def test_a_parts_own_table_has_the_grades_that_the_tree_passes_on(tmp_path):
    """Answers that a smooth model does not expect, with a clash to lower their adherence."""
    policy = made_up(3, 4)
    learner = Hierarchy(None, spec=policy.spec)
    rng = np.random.default_rng(0)
    for name, part in learner.parts.items():
        for row in rng.permutation(len(part.cases))[:3].tolist():
            learner.tell(PartCell(name, row), str(rng.integers(part.n_grades)))
    grades, cases = learner.grading().parts, learner.cases.plain
    for name, part in learner.parts.items():
        inputs = {
            one: cases[one].cast(pl.String) if one in cases else grades[one].astype(str)
            for one in policy.spec.parts[name].inputs
        }
        assert part.grading(pl.DataFrame(inputs)).predicted.tolist() == grades[name].tolist()


def test_a_renamed_project_still_notices_another_formula(tmp_path):
    def worked(formula):
        return spec(
            'years = "up"',
            f'tenure = {{ order = "up", formula = "{formula}" }}',
            '["years"',
            '["tenure"',
        )

    project = Project.init(tmp_path / "p", table(), worked("years * 12"))
    project.answer(project.next(part="stability")["questions"][0]["id"], "fair")
    project.update(rename_columns={"debt": "owed"})
    changed = Spec.from_toml(project.spec.to_toml().replace("* 12", "* 6"))
    project.update(spec=changed)
    assert [entry["flag"] for entry in project.status()["flagged"]] == ["inputs"]


@pytest.mark.parametrize("taken", ["risk", "debt"])
def test_the_dmn_decision_called_grade_is_the_final_one(tmp_path, taken):
    rows = table().rename({taken: "grade"}, strict=False)
    project = Project.init(tmp_path / "p", rows, spec(taken, "grade"))
    project.export(tmp_path / "p.dmn", format="dmn")
    decisions = ElementTree.parse(tmp_path / "p.dmn").findall("{*}decision")
    assert decisions[-1].get("name") == "grade"


def test_a_reversed_part_keeps_its_order_in_dexi(tmp_path):
    project = Project.init(tmp_path / "p", None, spec('years = "up"', "years = [0, 1, 3, 8]"))
    project.answer({"defaults": "no", "debt": "small"}, "high")
    project.answer({"defaults": "yes", "debt": "small"}, "low")
    project.export(tmp_path / "p.dxi", format="dxi")
    again = Project.init(tmp_path / "again", tmp_path / "p.dxi")
    assert again.spec.parts["risk"].grades == ("high", "low")
    assert again.spec.columns["defaults"].levels == ("yes", "no")
    assert again.progress()["clashes"] == project.progress()["clashes"] == 1
