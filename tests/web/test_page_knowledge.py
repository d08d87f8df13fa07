"""Stated rules, reasons, names and undo, in a real browser."""

import polars as pl
from playwright.sync_api import expect

from tests.project.small import reasons_on
from tests.web.driving import (
    button,
    expect_rows,
    grade,
    link,
    press_and_wait,
    question,
    settled,
    sign,
    visit,
)
from tests.web.serving import GRADES, SPEC, answers_in, make_project

APART = pl.DataFrame({"id": list("xyz"), "a": [1, 2, 3], "b": [3, 2, 1]})  # none settles another


def build_rule(page, bound, grade, **when):
    page.get_by_label("Bound").select_option(bound)
    page.get_by_label("Grade", exact=True).select_option(grade)
    for number, (column, value) in enumerate(when.items(), 1):
        button(page, "Add a condition").click()
        page.get_by_label(f"Column {number}").select_option(column)
        page.get_by_label(f"Value of {column}").select_option(str(value))


def test_a_rule_shows_its_effect_before_it_is_stated_and_can_be_withdrawn(page, served, project):
    project.answer("5-4", "medium")
    visit(page, served, "rules")
    expect(button(page, "State this rule")).to_be_disabled()
    build_rule(page, "at least", "high", a=4, b=3)
    form = page.get_by_role("form", name="State a rule")
    expect(form).to_contain_text("High if a is 4 or more and b is 3 or more.")
    expect(form).to_contain_text("It covers 6 rows, and would newly settle 5.")
    expect(form).to_contain_text("It contradicts 1 answer.")
    expect(form.get_by_role("listitem")).to_contain_text("Case 5-4")
    assert project.revision == 2
    page.reload()
    button(page, "State this rule").click()
    expect(page.get_by_text("The rule settled 5 rows.")).to_be_visible()
    assert [rule["values"] for rule in project.stated_rules()] == [{"a": 4, "b": 3}]

    build_rule(page, "at most", "low", a=5)
    expect(form).to_contain_text("This rule contradicts an earlier one: high")
    link(page, "Resolve").first.click()
    expect(page.locator(".clashes")).to_contain_text("A stated rule")
    page.get_by_role("button", name="Withdraw this rule").click()
    expect(page.get_by_text("No clashes")).to_be_visible()
    expect(page.get_by_label("History")).to_contain_text("Undid the rule “high if")
    assert project.stated_rules() == []


def test_a_typed_threshold_is_shown_as_understood(page, served):
    table = pl.DataFrame({"used": [f"{n}%" for n in range(1, 41)]})
    project = make_project(served.folder, table, {"grades": GRADES, "columns": {"used": "down"}})
    visit(page, served, "rules")
    button(page, "Add a condition").click()
    page.get_by_label("Value of used").fill("12")
    expect(page.get_by_text("This cannot be a rule.")).to_be_visible()
    page.get_by_label("Value of used").fill("12 %")
    expect(page.get_by_text("High if used is 12% or less.")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_text("The rule settled 12 rows.")).to_be_visible()
    page.get_by_role("button", name="Withdraw the rule").click()
    expect(page.get_by_text("None yet.")).to_be_visible()
    assert project.progress()["implied"] == 0


def test_reasons_are_offered_after_an_answer_and_given_by_keys(page, served, project):
    id = grade(visit(page, served), "medium")
    a, b = map(int, id.split("-"))
    question(page)
    page.keyboard.press("w")
    expect(page.get_by_label("a makes it at least medium")).to_be_visible()
    page.keyboard.press("1")
    page.keyboard.press("Shift+Digit2")
    expect(page.get_by_role("dialog")).to_contain_text("a is the same, or further towards “high”")
    press_and_wait(page, "Enter")
    given = [(reason["bound"], reason["values"]) for reason in reasons_on(project, id)]
    assert given == [("at least", {"a": a}), ("at most", {"b": b})]
    implied = (6 - a) * b - 1
    expect_rows(page, 1, implied, 24 - implied)
    assert answers_in(project) == [(id, "medium")]  # the digits graded nothing behind the dialog
    press_and_wait(page, "u")
    assert (reasons_on(project, id), answers_in(project)) == ([], [(id, "medium")])


def test_a_wrong_reason_is_withdrawn_without_its_answer(page, served, project):
    project.answer("3-3", "high", raised_by=["a"]), project.answer("4-1", "low")
    visit(page, served, "resolve")
    expect(page.locator(".clashes")).to_contain_text("A reason for case 3-3")
    page.get_by_role("button", name="Withdraw this reason").click()
    expect(page.get_by_text("No clashes")).to_be_visible()
    assert (reasons_on(project, "3-3"), len(answers_in(project))) == ([], 2)


def test_a_confirmed_answer_keeps_its_note_and_its_reasons(page, served, project):
    project.answer("3-3", "high", note="checked", raised_by=["a"])
    visit(page, served, "resolve")
    button(page, "Change case 3-3").click()
    grade(page, "high")
    expect(page.get_by_text("Confirmed.")).to_be_visible()
    assert (project.explain("3-3")["answers"][0]["note"], len(reasons_on(project, "3-3"))) == (
        "checked",
        1,
    )


def test_undo_takes_back_ones_own_last_step_and_names_it(page, served):
    project = make_project(served.folder, APART)
    sign(visit(page, served), "Ann")
    first = grade(page, "low")
    other = next(id for id in "xyz" if id not in (first, question(page)))
    project.answer(other, "high", by="Bob")
    press_and_wait(page, "u")
    expect(page.get_by_text(f"The answer “low” for case {first}.")).to_be_visible()
    expect(button(page, "Undo")).to_be_disabled()
    assert answers_in(project) == [(other, "high")]


def test_undo_after_asking_the_skipped_cases_again_skips_them_again(page, served):
    project = make_project(served.folder, APART)
    project.skip("x"), project.skip("y"), project.answer("z", "low")
    visit(page, served)
    button(page, "Ask the 2 skipped cases again").click()
    question(page)
    page.keyboard.press("u")
    expect(page.get_by_text("Nothing left to ask")).to_be_visible()
    assert (project.status()["skipped"], answers_in(project)) == (["x", "y"], [("z", "low")])


def test_a_name_typed_midway_can_claim_the_unnamed_answers(page, served, project):
    project.answer("3-3", "high"), project.answer("1-1", "low")
    sign(visit(page, served), "Ann")
    expect(page.get_by_text("2 answers without a name.")).to_be_visible()
    button(page, "They are mine").click()
    expect(page.get_by_text("2 answers now bear the name Ann.")).to_be_visible()
    visit(page, served, "see/table")
    button(page, "Explain or grade case 3-3").click()
    grade(page, "medium")
    expect(page.get_by_text("medium, in place of high")).to_be_visible()
    assert project.progress()["clashes"] == 0


def test_open_clashes_are_not_done(page, served):
    table = pl.DataFrame({"id": list("xyz"), "a": [1, 2, 3], "b": 1})
    project = make_project(served.folder, table, SPEC)
    project.answer("x", "high"), project.answer("z", "low"), project.skip("y")
    visit(page, served)
    expect(page.get_by_role("heading", level=1)).to_have_text("Not done yet")
    expect(page.get_by_text("1 clash leaves 1 row open.")).to_be_visible()
    link(page, "Resolve the clashes").click()
    settled(page)
    button(page, "Change this answer, for case z").click()
    grade(page, "high")
    link(page, "Grade").click()
    expect(page.get_by_text("2 rows answered, and all 3 rows graded.")).to_be_visible()
