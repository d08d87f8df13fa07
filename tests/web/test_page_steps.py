"""Steps are announced first, can be undone, and do not depend on one tab. In a real browser."""

import polars as pl
from playwright.sync_api import expect

from tests.project.small import reasons_on
from tests.web.driving import button, enter, grade, link, question, settled, sign, visit
from tests.web.looks import SMALL_PHONE, check_layout
from tests.web.serving import SPEC, answers_in, make_project, square, truth
from tests.web.test_page_knowledge import build_rule


def doubting_project(folder):
    table = square().with_columns(known=pl.col("id").map_elements(truth, pl.String))
    table[12, "known"] = None
    return make_project(folder, table, SPEC | {"columns": {"a": "up", "b": "down"}}, known="known")


def test_a_validation_carries_on_in_another_browser(page, served, project, browser):
    visit(page, served, "finish/accuracy").get_by_label("Size").select_option("10 questions")
    button(page, "Start the validation").click()
    grade(page, truth(question(page)))
    link(page, "Finish").click(), link(page, "Accuracy").click()
    expect(page.get_by_text("You have answered 1 of its 10 questions.")).to_be_visible()
    for _ in range(8):
        id = project.next(validate=True)["questions"][0]["id"]
        project.answer(id, truth(id), validate=True)

    with browser.new_context() as elsewhere:
        other = visit(elsewhere.new_page(), served, "finish/accuracy")
        enter(other, link(other, "Carry on"))
        expect(other.get_by_text("Validation: 10 of 10")).to_be_visible()
        grade(other, truth(question(other)))
        expect(link(other, "See the result")).to_be_visible()
    page.reload()
    expect(page.get_by_text("of 10 random rows")).to_be_visible()
    assert page.locator("main").inner_text().count("% to ") == 1
    button(page, "Ask more questions").click()
    expect(page.get_by_text("Validation: 11 of 40")).to_be_visible()


def test_a_double_click_withdraws_one_rule_and_undo_brings_it_back(page, served, project):
    for name in "ab":
        project.add_rule({name: 5}, at_least="medium")
    project.answer("1-1", "low")
    visit(page, served, "rules")
    withdraw = page.get_by_role("button", name="Withdraw the rule")
    withdraw.first.hover()
    page.mouse.down(), page.mouse.up()
    expect(withdraw).to_have_count(1)  # the other rule is now under the pointer
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    page.keyboard.press("u")
    expect(page.get_by_text("Brought back.")).to_be_visible()
    assert len(project.stated_rules()) == 2

    link(page, "Resolve").click()
    page.get_by_role("button", name="Take back the rule").first.click()
    expect(page.get_by_role("button", name="Bring back the rule")).to_be_visible()
    link(page, "Grade").click()
    question(page)
    page.keyboard.press("u")
    expect(page.get_by_text("Brought back.")).to_be_visible()
    assert (len(project.stated_rules()), answers_in(project)) == (2, [("1-1", "low")])


def test_the_rule_form_drops_a_stale_refusal_and_its_undo_key_works(page, served, project):
    project.add_rule({"a": 4}, at_least="high")
    build_rule(visit(page, served, "rules"), "at most", "low", b=2)
    button(page, "State this rule").click()
    form = page.get_by_role("form", name="State a rule")
    expect(form.get_by_role("alert")).to_contain_text("high if a is 4 or more")
    expect(form).not_to_contain_text("entry")
    page.get_by_role("button", name="Withdraw the rule").click()
    expect(form).to_contain_text("It covers 10 rows")
    expect(form.get_by_role("alert")).to_have_count(0)
    enter(page, button(page, "State this rule"))
    expect(page.get_by_text("The rule settled 10 rows.")).to_be_visible()
    page.keyboard.press("u")
    expect(page.get_by_text("None yet.")).to_be_visible()


def ask_why(page, served, id, name):
    visit(page, served, "see/table")
    button(page, f"Explain or grade case {id}").click()
    grade(page, name)
    button(page, "Why?").click()
    return page.get_by_role("dialog")


def test_the_reasons_that_an_answer_has_are_ticked_and_can_be_changed(page, served, project):
    project.answer("3-3", "medium", raised_by=["a"], capped_by=["a"])
    dialog = ask_why(page, served, "3-3", "medium")
    expect(page.get_by_label("a makes it at least medium")).to_be_checked()
    expect(button(page, "Save the reasons")).to_be_disabled()
    for key in ("1", "2", "Shift+Digit1"):
        page.keyboard.press(key)
    expect(dialog).to_contain_text("This replaces your earlier reason, which named a.")
    expect(dialog).to_contain_text("This withdraws your earlier reason, which named a.")
    page.keyboard.press("Enter")
    expect(page.get_by_text("A reason for case 3-3 is withdrawn.")).to_be_visible()
    assert [(r["bound"], r["values"]) for r in reasons_on(project, "3-3")] == [
        ("at least", {"b": 3})
    ]


def test_a_reason_that_covers_every_row_is_shown_before_quick_keys_save_it(page, served, project):
    project.answer("2-1", "low")
    page.set_viewport_size(SMALL_PHONE)
    dialog = ask_why(page, served, "1-5", "high")
    expect(page.get_by_label("a makes it at least high")).to_be_visible()
    held = []
    page.route("**/reason-trials*", lambda route: held.append(route))
    page.keyboard.press("1"), page.keyboard.press("Enter")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(dialog).to_contain_text("It covers every row of the table")
    expect(dialog).to_contain_text("It contradicts 1 answer.")
    expect(dialog.get_by_role("listitem")).to_contain_text("Case 2-1")
    check_layout(page)
    assert reasons_on(project, "1-5") == []
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved, but the reasons clash.")).to_be_visible()


def test_reversing_a_column_says_first_what_it_sets_aside(page, served):
    project = doubting_project(served.folder)
    project.add_rule({"a": 5, "b": 1}, at_least="medium")
    revision = project.revision
    page.set_viewport_size(SMALL_PHONE)
    pointer = button(visit(page, served), "Your answers cast doubt on “b”.")
    expect(pointer).to_be_in_viewport(ratio=1)
    enter(page, pointer)
    expect(button(page, "Reverse this column")).to_be_in_viewport()
    page.keyboard.press("Enter")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("1 stated rule would be set aside.")
    assert project.revision == revision
    dialog.get_by_role("button", name="Reverse this column").click()
    expect(page.get_by_text("“b” is reversed.")).to_be_visible()
    link(page, "Resolve").click()
    expect(page.get_by_label("History")).to_contain_text("a is 5 or more and b is 1 or less")


def test_taking_up_anothers_grade_says_that_ones_own_was_replaced(page, served, project):
    project.answer("3-3", "low", by="Ann"), project.answer("3-3", "high", by="Bob")
    sign(visit(page, served, "resolve"), "Ann")
    settled(page)
    button(page, "Change this answer, for case 3-3 by Bob").click()
    grade(page, "high")
    expect(page.get_by_text("high, in place of your own answer, low.")).to_be_visible()
