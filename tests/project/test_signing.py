"""A scorecard that is edited, signed, validated and revised."""

import shutil
from dataclasses import replace
from functools import partial

import polars as pl
import pytest

from monograde import MonogradeError, Project, Scorecard, Spec
from tests.project.lending import COLUMNS, GRADES, HOMES, applicants, by_hand, lender, policy, rule

NEW = applicants(2000, seed=1)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lender")
    lender(folder).sign(by_hand(), by="Committee", note="March")
    return folder / "p.monograde"


@pytest.fixture
def project(saved, tmp_path):
    return Project(shutil.copy(saved, tmp_path))


def graded_by(grader, table=NEW):
    return [grader(case) for case in table.to_dicts()]


def answer_by(grader, project, table):
    for case in table.drop("id").to_dicts():
        project.answer(case, grader(case))


def test_an_edit_takes_effect_and_is_measured_anew(project):
    signed = project.scorecard()
    assert signed.predict(NEW).tolist() == graded_by(policy)
    data = signed.to_dict()
    data["points"][0]["breaks"] = [70_000]
    assert Scorecard.from_dict(data).agreement is None
    assert "has not been measured" in Scorecard.from_dict(data).text()
    assert replace(signed, cutoffs=(10, 40)).agreement is None

    card, table = project.scorecard(card=data), project.graded()
    assert card.predict(NEW).tolist() == graded_by(
        lambda case: policy(case | {"income": case["income"] - 30_000})
    )
    table = table.with_columns(card=pl.Series(card.predict(table).tolist()))
    found, same = card.agreement, table.filter(pl.col.card == pl.col.predicted)
    assert found.answers_agreeing == (table["card"] == table["known"]).sum() < found.answers == 40
    assert found.agreeing == tuple((same["card"] == grade).sum() for grade in GRADES)
    assert found.predicted == tuple((table["predicted"] == grade).sum() for grade in GRADES)
    assert f"accept {found.agreeing[2]} of {found.predicted[2]}" in card.text()
    assert project.scorecard() == signed


def test_an_edit_may_bring_in_a_column_that_the_card_did_not_use(project):
    data = project.scorecard().to_dict()
    data["overrides"].append(rule("at most", "refer", ("Region", "in", ["SOUTH"])))
    for card in (Scorecard.from_dict(data), project.scorecard(card=data)):
        assert set(card.predict(NEW.filter(region="south"))) == {"decline", "refer"}
        assert "accept" in card.predict(NEW.filter(region="north")) and not card.unused


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda d: d["points"][1].update(points=[0, 10]), "points of 'amount' fall.*under 10000"),
        (lambda d: d["overrides"][0].update(bound="at least", grade="refer"), "rule 1 .*'late'"),
        (lambda d: d["points"][0].update(column="wage"), "'wage' is not among"),
        (lambda d: d["points"][0].update(points=[0, "many"]), "points > 'income' > points"),
        (lambda d: d["points"][0].update(brakes=[1]), "'income' > brakes: there is no such key"),
        (lambda d: d.update(grades=["no", "decline", "yes"]), "the project's are"),
        (lambda d: d["overrides"].clear(), "stated rule: decline if late.*It gives accept to"),
        (
            lambda d: d["overrides"].append(rule("at least", "refer", ("income", ">=", 10**7))),
            "stated rule.*income is 10000000 or more",  # No row of the table shows this one.
        ),
    ],
)
def test_a_card_that_breaks_the_order_or_a_stated_rule_is_neither_given_nor_signed(
    project, edit, message
):
    project.add_rule({"late": 4}, at_most="decline")
    edit(data := by_hand())
    before = project.history()
    for use in (project.scorecard, project.sign):
        with pytest.raises(MonogradeError, match=message):
            use(card=data)
    assert project.history() == before


def test_the_signed_card_stays_whatever_comes_and_status_says_what_goes_against_it(project):
    text, signed = project.scorecard().json(), project.status()["scorecard"]
    assert (signed["by"], signed["note"], signed["contradicted"]) == ("Committee", "March", False)
    assert signed["time"] == project.history()[-1]["time"] and signed["terms"] == 4

    project.add_rule({"late": 4}, at_most="decline")  # It obeys this one already.
    cases = project.table[40:].filter(pl.col.late == 0, pl.col.income < 40_000, home="rent")
    project.answer(cases["id"][0], "decline")
    assert not project.signature()["contradicted"]
    project.answer(cases["id"][1], "refer")
    project.add_rule({"amount": 9_000}, at_most="refer")
    signed = project.signature()
    assert [each["id"] for each in signed["against"]] == [cases["id"][1]]
    assert signed["warnings"][-1] == "It disagrees with 1 of 2 newer answers."
    assert [text[:25] for text in signed["broken_rules"]] == ["at most refer if amount i"]
    assert Project(project.path).scorecard().json() == text != project.scorecard(fresh=True).json()


def test_signing_again_adds_nothing_and_undo_brings_back_the_card_before(project):
    first = project.scorecard()
    assert project.sign()["repeated"]
    assert not project.sign(by_hand() | {"cutoffs": [10, 40]})["repeated"]
    assert project.scorecard().cutoffs == (10, 40)
    project.undo()
    assert project.scorecard() == first
    project.undo()
    assert project.signature() is None and project.scorecard() == project.scorecard(fresh=True)
    with pytest.raises(MonogradeError, match="none to revise"):
        project.scorecard(revise=True)


def test_the_signed_card_follows_new_names_and_says_when_the_spec_has_left_it(project):
    columns = {"pay" if name == "income" else name: own for name, own in COLUMNS.items()}
    spec = {"grades": ["no", "refer", "accept"], "id": "id", "columns": columns}
    table = project.table.rename({"income": "pay"})
    renames = {"rename_grades": {"decline": "no"}, "rename_columns": {"income": "pay"}}
    project.update(table, spec=Spec.from_dict(spec), **renames)
    found = project.scorecard().predict(NEW.rename({"income": "pay"})).tolist()
    assert found == [grade.replace("decline", "no") for grade in graded_by(policy)]
    assert project.scorecard().agreement and not project.signature()["contradicted"]
    project.update(spec=Spec.from_dict(spec | {"columns": columns | {"amount": "up"}}))
    assert "'amount' in another way" in project.signature()["misfit"]
    with pytest.raises(MonogradeError, match="no longer fits the spec"):
        project.scorecard(revise=True)


def test_the_signed_card_goes_to_a_colleague_and_survives_recovery(project, tmp_path):
    project.share(tmp_path / "shared.monograde")
    Project.recover(project.path, tmp_path / "saved.monograde")
    for name in ("shared", "saved"):
        other = Project(tmp_path / f"{name}.monograde")
        assert other.scorecard() == project.scorecard()
        assert other.signature()["message"] == project.signature()["message"]


def test_a_validation_measures_the_signed_card_by_later_answers_alone(project, tmp_path):
    def validate(count):
        cases = project.next(count, validate=True)["questions"]
        for case in cases:
            project.answer(case["id"], policy(case["values"]), validate=True)
        return pl.DataFrame([case["values"] for case in cases])

    validate(5)
    assert project.signature()["validation"]["right"] == 5
    project.sign(by_hand() | {"cutoffs": [20, 30]})
    assert project.signature()["validation"] is None
    cases = validate(30)
    right = (project.scorecard().predict(cases) == graded_by(policy, cases)).sum()
    found = project.signature()["validation"]
    assert (found["asked"], found["right"]) == (30, right) and right < 28
    assert found["confusion"]["refer"]["accept"] == 30 - right
    assert found["low"] < right / 30 < found["high"]
    project.report(tmp_path / "r.html")
    report = (tmp_path / "r.html").read_text("utf-8")
    assert found["message"] in report and project.signature()["message"] in report


def test_a_revision_for_a_new_rule_moves_no_row_outside_it(project):
    assert project.scorecard(revise=True).fingerprint == project.scorecard().fingerprint
    entry = project.add_rule({"amount": 15_000}, at_most="decline")["entry"]
    card = project.scorecard(revise=True)
    assert card.predict(NEW).tolist() == graded_by(
        lambda case: "decline" if case["amount"] >= 15_000 else policy(case)
    )
    assert [each["kind"] for each in Project.compare(project, card)["changes"]] == ["rule"]
    assert not project.sign(card)["contradicted"]
    project.undo(entry=entry)
    assert len(project.signature()["withdrawn_rules"]) == 1
    freed = project.scorecard(revise=True)  # The answers that the rule overruled count again.
    assert card.agreement.answers_agreeing < freed.agreement.answers_agreeing == 40
    assert freed.points == card.points and not any(each.stated for each in freed.overrides)


@pytest.mark.parametrize(
    ("changed", "near", "column"),
    [
        (
            lambda case: policy(case | {"income": case["income"] - 5_000}),
            pl.col.income.is_between(38_000, 47_000),
            "income",
        ),
        (lambda case: policy(case | {"late": case["late"] % 3}), pl.col.late == 3, "late"),
    ],
)
def test_a_revision_for_new_answers_changes_the_one_term_that_they_speak_of(
    project, changed, near, column
):
    answer_by(changed, project, applicants(400, seed=2).filter(near)[:20])
    assert project.signature()["answers_against"] >= 5
    card, new = project.scorecard(revise=True), NEW.filter(pl.col.late < 4)
    changes = Project.compare(project, card)["changes"]
    assert changes and all(column in each["text"] for each in changes), changes
    assert (card.predict(new) == graded_by(changed, new)).mean() > 0.99 and card.terms == 4


def test_one_slip_does_not_revise_the_card(project):
    case = {"income": 70_000, "amount": 7_000, "late": 1, "home": "own", "region": "east"}
    project.answer(case, "decline")
    assert project.scorecard(revise=True).fingerprint == project.scorecard().fingerprint


def test_new_rows_and_a_validation_that_is_aimed_leave_the_card_and_its_figure_alone(project):
    signed = project.scorecard()
    project.update(pl.concat([project.table, applicants(200, seed=6)], how="diagonal"))
    for case in project.next(4, validate=True, focus="decline")["questions"]:
        project.answer(case["id"], policy(case["values"]), validate=True)
    assert project.validation()["asked"] == 4 and project.signature()["validation"] is None
    assert project.scorecard() == signed
    assert project.scorecard(revise=True).fingerprint == signed.fingerprint


def test_a_revision_puts_a_stated_rule_last_if_a_later_rule_overrides_it(project):
    data, knocked_out = by_hand(), NEW.filter(pl.col.late >= 3)
    data["overrides"].append(rule("at least", "refer", ("income", ">=", 90_000)))
    project.sign(data)
    project.add_rule({"late": 3}, at_most="decline")
    assert "refer" in project.scorecard().predict(knocked_out)
    for given in (None, data):
        card = project.scorecard(card=given, revise=True)
        assert set(card.predict(knocked_out)) == {"decline"} and card.overrides[-1].stated
    with pytest.raises(MonogradeError, match="`scorecard --revise`"):
        project.sign()
    assert not project.sign(card)["contradicted"]


def test_a_revision_keeps_a_harmless_order_of_rules_and_adds_none_after_a_stated_one(project):
    project.add_rule({"late": 3}, at_most="decline")
    data = by_hand()
    data["overrides"].append(rule("at most", "refer", ("amount", ">=", 90_000)))
    assert project.sign(data)["card"] == project.scorecard(revise=True).fingerprint
    cases = applicants(400, seed=2).filter(pl.col.late < 3, region="east")[:25]
    answer_by(lambda _: "accept", project, cases)
    card = project.scorecard(revise=True)
    assert card.fingerprint != project.scorecard().fingerprint
    assert set(card.predict(NEW.filter(pl.col.late >= 3))) == {"decline"}


def respecified(project, **columns):
    spec = {"grades": GRADES, "id": "id", "columns": COLUMNS | columns}
    project.update(spec=Spec.from_dict(spec))


@pytest.fixture
def with_formula(project):
    """The signed card reads income only through a formula."""
    respecified(project, burden={"order": "down", "formula": "amount / income"})
    points = [{"column": "burden", "breaks": [0.2, 0.4], "points": [40, 20, 0], "blank": 0}]
    project.sign(by_hand() | {"points": points})
    return project


def test_a_card_whose_formula_reads_an_input_otherwise_is_another_card(with_formula):
    project, old = with_formula, with_formula.scorecard()
    codes = project.table.filter(old.predict(project.table) == "accept")["income"][-3:].to_list()
    income = {"order": "up", "missing": codes}
    data = old.to_dict()
    data["fields"][-1]["inputs"][1]["order"] = income
    assert Scorecard.from_dict(data).agreement is None

    respecified(project, burden={"order": "down", "formula": "amount / income"}, income=income)
    assert "'burden' in another way" in project.signature()["misfit"]
    new = project.scorecard(card=old)
    found = Project.compare(old, new, project)
    assert found["old"] != found["new"] and found["changes"][0]["kind"] == "reading"
    assert found["moved"] == 3 and not project.sign(new)["repeated"]


def test_a_card_is_neither_signed_nor_revised_on_a_scale_that_it_was_not_made_for(with_formula):
    project, data = with_formula, with_formula.scorecard().to_dict()
    grades = project.scorecard().predict(NEW).tolist()
    respecified(project, burden={"order": "down", "formula": "100 * amount / income"})
    for given in (None, data):
        for use in (project.sign, partial(project.scorecard, revise=True)):
            with pytest.raises(MonogradeError, match=r"'burden' in another way.*scorecard --card"):
                use(card=given)
    data["points"][0]["breaks"] = [20, 40]
    del data["fields"]
    assert not project.sign(data)["contradicted"]
    assert project.scorecard().predict(NEW).tolist() == grades


def test_a_new_alias_leaves_the_card_standing_unless_the_card_would_read_it_otherwise(project):
    name = project.scorecard().fingerprint
    respecified(project, home={"levels": HOMES, "aliases": {"owner": "own"}})
    assert project.sign(by="Board")["card"] == name and not project.signature()["contradicted"]
    project.sign(by_hand())
    respecified(project, home={"levels": HOMES, "aliases": {"owner": "rent"}})
    assert "'home' in another way" in project.signature()["misfit"]


def test_a_withdrawn_rule_that_the_answers_bear_out_stays_as_the_cards_own(project):
    entry = project.add_rule({"late": 3}, at_most="decline")["entry"]
    name = project.sign(by_hand() | {"cutoffs": [20, 35]})["card"]
    project.undo(entry=entry)
    card = project.scorecard(revise=True)
    assert card.fingerprint == name and [each.stated for each in card.overrides] == [False]
    assert project.signature()["withdrawn_rules"] and not project.sign(card)["contradicted"]


def test_signing_a_card_again_keeps_its_validation(project):
    for case in project.next(6, validate=True)["questions"]:
        project.answer(case["id"], policy(case["values"]), validate=True)
    found = project.signature()["validation"]
    assert found["asked"] == 6 and project.sign(by="Board")["validation"] == found
    assert project.sign(by_hand() | {"cutoffs": [20, 30]})["validation"] is None
    assert project.sign(by_hand())["validation"] == found


def test_new_names_move_no_row_and_the_card_keeps_the_name_that_it_was_signed_by(project):
    old, draft = project.scorecard(), project.scorecard(card=by_hand() | {"cutoffs": [20, 30]})
    moved = Project.compare(draft, project, project)["moved"]
    project.update(rename_grades={"refer": "review"})
    assert Project.compare(old, project.scorecard(), NEW)["moved"] == 0
    project.update(rename_columns={"income": "pay"}, rename_levels={"home": {"own": "owner"}})
    signed = project.signature()
    assert signed["signed_as"] == old.fingerprint != signed["card"] and not signed["misfit"]
    assert old.fingerprint in signed["message"] and signed["card"] in signed["message"]
    found = Project.compare(old, project, project)
    assert (found["old"], found["new"], found["moved"]) == (old.fingerprint, signed["card"], 0)
    assert [each["kind"] for each in found["changes"]] == ["names"]
    assert Project.compare(draft, project, project)["moved"] == moved > 0


def test_a_level_that_no_row_has_is_named(project):
    data = by_hand()
    data["overrides"].append(rule("at most", "refer", ("region", "in", ["Eest", "NORTH", ""])))
    card = project.scorecard(card=data)
    assert "It names 'Eest' in region, which no row of the table has." in card.text()
    assert Scorecard.from_dict(card.to_dict()).text() == card.text()
    assert "no row" not in project.scorecard().text()


@pytest.mark.parametrize("column", ["home", "amount", "region"])
def test_an_empty_level_lets_a_blank_pass(project, column):
    data = by_hand() | {"cutoffs": [0, 0], "overrides": []}
    data["overrides"].append(rule("at most", "decline", (column, "in", [""])))
    rows = NEW[:2].with_columns(pl.when(pl.int_range(2) > 0).then(column).alias(column))
    assert project.scorecard(card=data).predict(rows).tolist() == ["decline", "accept"]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda d: d.update(scorecard="2"), "without quotes"),
        (lambda d: d.update(scorecard=3), "Upgrade"),
        (lambda d: d["agreement"].update(rows=0), "`agreement` do not add up"),
        (lambda d: d["agreement"].update(given=[0, 0, 0]), "`agreement` do not add up"),
        (lambda d: d["profile"][2].update(levels=["a"]), "profile of 'late'"),
        (lambda d: d["profile"][2].update(edges=[], levels=["a"], rows=[1] * 3), "no levels"),
        (lambda d: d["fields"][-1]["inputs"][0].update(is_part=True), "inputs of 'burden'"),
    ],
)
def test_a_fault_in_the_keys_that_the_project_writes_is_named(with_formula, edit, message):
    edit(data := with_formula.scorecard().to_dict())
    with pytest.raises(MonogradeError, match=message):
        Scorecard.from_dict(data)
