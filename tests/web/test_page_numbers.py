"""Numbers as answers, in a real browser."""

import re

import polars as pl
import pytest
from playwright.sync_api import expect

from monograde.tables import Spec
from tests.web.driving import button, enter, link, press_and_wait, question, settled, tab_to, visit
from tests.web.looks import SMALL_PHONE, awkward_spec, awkward_table, check_layout, check_looks
from tests.web.serving import SPEC, answers_in, make_project, square
from tests.web.starting import UP, direct, grades_box, open_file, refusal, review, save, start

SUMS = SPEC | {"number": {"cuts": [5, 8]}}


def numbers_in(project):
    standing = (entry for entry in project.history() if entry["state"] == "standing")
    return {entry["id"]: entry["number"] for entry in standing if entry["kind"] == "answer"}


def test_falling_cuts_are_typed_as_the_table_has_its_numbers(page, served):
    prices = [f"${900 - 7 * n}.50" if n % 2 else None for n in range(120)]
    page.set_viewport_size(SMALL_PHONE)
    open_file(page, served, pl.DataFrame({"age": range(120), "price": prices}).write_csv())
    direct(page, age=UP)
    grades_box(page).fill("dear, <b>fair, cheap")
    expect(page.get_by_label("How will you answer?")).to_be_hidden()
    enter(page, page.get_by_text("Do the grades follow from a number?"))
    page.get_by_label("How will you answer?").select_option("With a number: less is higher")
    page.get_by_label("<b>fair is at most").fill("$600")
    button(page, "Start grading").click()
    expect(refusal(page)).to_contain_text("at which number “cheap” begins")
    page.get_by_label("cheap is at most").fill("700")
    page.keyboard.press("Enter")
    expect(refusal(page)).to_contain_text("must begin at a smaller number than 600")
    page.get_by_label("cheap is at most").fill("250,5")
    page.get_by_label("Column with numbers or grades").select_option("price")
    page.reload()
    expect(page.get_by_label("cheap is at most")).to_have_value("250,5")
    check_looks(page)
    project = start(page, served, grades=None)
    assert project.spec.number.to_entry() == {"cuts": [250.5, 600], "order": "down"}
    assert numbers_in(project)["2"] == 893.5
    expect(page.get_by_role("button", name="<b>fair")).to_contain_text("up to 600")


def test_digits_type_a_number_and_choose_no_grade(page, served):
    project = make_project(served.folder, spec=SUMS)
    page.set_viewport_size(SMALL_PHONE)
    first = question(visit(page, served))
    settled(page)
    page.keyboard.type("1x\n")
    expect(refusal(page)).to_contain_text("'1x' is no finite number")
    check_looks(page)
    page.keyboard.press("Escape")
    page.keyboard.type("6.")
    page.reload()
    question(page)
    page.keyboard.type("25")
    press_and_wait(page, "Enter")
    expect(page.get_by_text(f"Case {first}: medium at 6.25.")).to_be_visible()
    second = question(page)
    tab_to(page, page.get_by_role("button", name="high"))
    press_and_wait(page, "Enter")
    assert numbers_in(project) == {first: 6.25, second: None}
    for _ in range(2):
        question(page)
        press_and_wait(page, "u")
    expect(page.get_by_text("The answer “medium at 6.25”")).to_be_visible()
    assert not answers_in(project)


def test_twelve_grades_stay_in_reach_under_the_box_on_a_phone(page, served):
    table, cuts = awkward_table(), [100_000.5 * n for n in range(1, 12)]
    make_project(served.folder, table, awkward_spec(table) | {"number": {"cuts": cuts}})
    page.set_viewport_size(SMALL_PHONE)
    question(visit(page, served))
    check_layout(page)
    expect(button(page, "Save")).to_be_in_viewport()


def test_a_case_shows_its_estimate_and_a_cut_moves_after_a_look_at_what_it_regrades(page, served):
    project = make_project(served.folder, spec=SUMS)
    for a, b in [(1, 1), (1, 3), (4, 1), (2, 4), (5, 2), (3, 4), (3, 5), (5, 4), (5, 5)]:
        project.answer(f"{a}-{b}", number=a + b)
    project.answer("3-3", "medium")
    before = project.graded()["grade"]
    page.set_viewport_size(SMALL_PHONE)
    enter(visit(page, served, "see/table"), button(page, "Explain or grade case 1-2"))
    expect(page.get_by_role("dialog")).to_contain_text("Its number is about")
    check_looks(page)
    page.keyboard.press("Escape")

    link(page, "Set-up").click()
    page.get_by_label("high is at least").fill("7")
    foreseen = review(page)
    expect(foreseen).to_contain_text("Moved the cut of “high” from 8 to 7")
    expect(foreseen).to_contain_text("2 answers would go from “medium” to “high”.")
    expect(foreseen).to_contain_text("1 answer would be set aside.")
    said = foreseen.inner_text()
    check_looks(page)
    assert project.spec.number.at == (5, 8)
    save(page)
    moved = ((before == "medium") & (project.graded()["grade"] == "high")).sum()
    assert f"{moved} rows would go from “medium” to “high”." in said
    assert ("5-2", "high") in answers_in(project)


@pytest.mark.parametrize("table", [None, square(4)])
def test_a_new_name_regrades_nothing_and_rows_are_counted_only_in_the_same_table(folder, table):
    project = make_project(folder, spec=SUMS)
    project.answer("2-2", number=4)
    project.answer("1-1", number=2)
    spec = Spec.from_dict(SUMS | {"grades": ["poor", "medium", "high"], "number": {"cuts": [4, 8]}})
    found = project.update(table, spec, rename_grades={"low": "poor"}, dry_run=True)["regraded"]
    assert found["answers"] == [{"old": "poor", "new": "medium", "count": 1}]
    assert (found["rows"] is None) == (table is not None)


def try_case(page, served, value):
    visit(page, served, "finish/new")
    for name in "ab":
        page.get_by_label(name, exact=True).fill(value)
    page.keyboard.press("Enter")


def test_a_tried_case_is_answered_with_a_number_or_a_grade(page, served):
    project = make_project(served.folder, spec=SUMS)
    try_case(page, served, "3.5")
    page.get_by_text("Save this case as an answer").click()
    page.get_by_label("Its number").fill("9x")
    button(page, "Save the answer").click()
    expect(refusal(page)).to_contain_text("9x")
    page.get_by_label("Its number").fill("9.5")
    expect(page.get_by_label("Or only its grade")).to_be_disabled()
    button(page, "Save the answer").click()
    expect(page.get_by_text("high at 9.5").first).to_be_visible()
    assert list(numbers_in(project).values()) == [9.5]


def test_an_explanation_quotes_a_noisy_answer_as_it_was_given(page, served):
    project = make_project(served.folder, spec=SUMS)
    noisy = {"1-1": 3, "1-2": 2, "2-1": 2.2, "2-2": 4.5, "2-3": 3.6, "4-4": 8.1, "5-4": 7.4}
    for id, number in noisy.items():
        project.answer(id, number=number)
    floor = project.grade_case({"a": 4.5, "b": 4.5})["floor"]
    assert (floor["id"], floor["grade"]) == ("4-4", "medium")
    try_case(page, served, "4.5")
    expect(page.locator(".sides", has_text="4-4")).to_contain_text(re.compile(r"high\s*at 8.1"))
