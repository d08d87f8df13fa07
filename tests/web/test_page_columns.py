"""Formulas and best ranges in the set-up form, in a real browser."""

import numpy as np
import polars as pl
from playwright.sync_api import expect

from tests.web.driving import button, enter, link, visit
from tests.web.looks import SMALL_PHONE, check_looks
from tests.web.serving import answers_in, make_project
from tests.web.starting import DOWN, direct, grades_box, open_file, refusal, review, save, start

LOANS = """amount,net income,used,heat
"$9,000","$45,000",10%,cold
"$20,000",TBD,30%,mild
"$3,000",$0,35%,hot
"$4,000","$16,000",90%,mild
"""


def test_a_formula_and_two_best_ranges_are_previewed_as_they_are_typed(page, served):
    page.set_viewport_size(SMALL_PHONE)
    open_file(page, served, LOANS)
    grades_box(page).fill("low, high")
    expect(page.locator("main")).not_to_contain_text("Formula")
    direct(page, amount="Combine with other columns…")
    page.keyboard.type(" / net")
    expect(page.get_by_text("This does not work yet.")).to_be_visible()
    for _ in "net":
        page.keyboard.press("Backspace")
    enter(page, button(page, "Insert net income"))
    enter(page, button(page, "Take “TBD” as a blank"))
    expect(page.get_by_text("= $9,000 / $45,000 = 0.2")).to_be_visible()
    expect(page.get_by_text("It is infinite in 1 row")).to_be_visible()
    button(page, "Start grading").click()
    expect(refusal(page)).to_contain_text("a name")
    page.get_by_label("Name of the result").fill("burden")
    page.get_by_label("Direction of the result").select_option(DOWN)

    direct(page, used="Best in the middle", heat="Worst in the middle")
    page.get_by_label("Best from").fill("20%")
    page.get_by_label("To", exact=True).first.fill("40 %")
    page.get_by_label("Worst from").select_option("mild")
    expect(page.get_by_text("20% to 40%: 2 rows are there, 1 below and 1 above.")).to_be_visible()
    expect(page.get_by_text("Worst at mild: 2 rows are there")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Worst at mild")).to_be_visible()
    check_looks(page)
    project = start(page, served, grades=None)
    assert project.spec.to_dict()["columns"] == {
        "used": {"best": [0.2, 0.4]},
        "heat": {"levels": ["cold", "mild", "hot"], "worst": "mild"},
        "burden": {"order": "down", "formula": "amount / `net income`", "missing": ["TBD"]},
    }

    project.add_rule({"burden": 0.5}, at_most="low")
    link(page, "Set-up").click()
    page.get_by_label("Name of the result").fill("load")
    expect(page.get_by_text("It is blank in 1 row.")).to_be_visible()
    expect(review(page)).to_contain_text("Renamed “burden” to “load”")
    save(page)
    assert project.stated_rules()[0]["values"] == {"load": 0.5}


def test_a_suggested_formula_is_added_with_one_press_and_undone_with_another(page, served):
    amount, income = np.random.default_rng(0).lognormal([[9], [10.5]], 0.7, (2, 150)).round()
    known = np.where(amount / income < 0.3, "yes", "no")
    table = pl.DataFrame({"amount": amount, "income": income, "g": known})
    table[0, "g"] = None
    spec = {"grades": ["no", "yes"], "columns": {"amount": "down", "income": "up"}}
    project = make_project(served.folder, table, spec, known="g")
    page.set_viewport_size(SMALL_PHONE)
    enter(visit(page, served), button(page, "Your answers suggest a formula."))
    expect(button(page, "Add this formula")).to_be_in_viewport()
    page.keyboard.press("Enter")
    expect(page.get_by_text("The column “amount per income” is added.")).to_be_visible()
    assert (len(project.spec.columns), len(answers_in(project))) == (3, 149)
    page.keyboard.press("u")
    expect(page.get_by_text("Undone.")).to_be_visible()
    assert len(project.spec.columns) == 2
