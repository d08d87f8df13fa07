"""The top rows, the validation of one grade, and columns that bend, in a real browser."""

import re

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

from tests.web.driving import button, enter, link, press_and_wait, question, settled, tab_to, visit
from tests.web.looks import SMALL_PHONE, check_looks
from tests.web.serving import SPEC, answers_in, make_project
from tests.web.starting import UP, choose, direct, grades_box, refusal

URGENT = "<i>urgent"


def incidents(folder):
    """A project with 30 answers, and every row's true grade. About one in twelve is urgent."""
    table = pl.DataFrame(np.random.default_rng(0).random((300, 2)).round(3), schema=["a", "b"])
    spec = {"grades": ["routine", URGENT], "columns": {"a": "up", "b": "up"}}
    project = make_project(folder, table, spec)
    truth = dict(
        zip(project.ids, np.where(table["a"] + table["b"] > 1.6, URGENT, "routine"), strict=True)
    )
    for id in project.ids[:30]:
        project.answer(id, truth[id])
    return project, truth


def column(page, place):
    return page.locator(f"tbody tr > :nth-child({place})")


def test_the_top_rows_are_those_of_the_export_with_the_count_to_expect(page, served):
    project, _ = incidents(served.folder)
    ranked = project.ids.gather(project.graded()["rank"].arg_sort()).to_list()
    page.set_viewport_size(SMALL_PHONE)
    visit(page, served, "see/table")
    expect(page.get_by_role("navigation", name="Views").get_by_role("link")).to_have_count(3)
    link(page, "Finish").click()
    enter(page, page.get_by_role("link", name="See the top rows"))
    expect(column(page, 2)).to_have_text(ranked[:20])
    tab_to(page, page.get_by_label("How many rows"))
    page.keyboard.type("x")
    expect(page.get_by_text("Type a whole number of rows")).to_be_visible()
    page.get_by_label("How many rows").fill("40")
    expected = project.top(40)[0]["expected"]
    said = f"Expect about {int(expected + 0.5)} of the top 40 rows to be “{URGENT}”."
    expect(page.get_by_text(said)).to_be_visible()
    enter(page, button(page, "Next"))
    expect(column(page, 1)).to_have_text([str(rank) for rank in range(26, 41)])
    expect(column(page, 2)).to_have_text(ranked[25:40])
    check_looks(page)
    page.get_by_label("How many rows").fill("1,000")
    expect(page.get_by_text("of the top 300 rows")).to_be_visible()
    link(page, "Table").click()
    expect(link(page, "Top rows")).to_be_visible()


def test_rows_have_their_own_number_or_an_estimate(served):
    project = make_project(
        served.folder, spec=SPEC | {"number": {"cuts": [-8, -5], "order": "down"}}
    )
    blank = served.get("rows", top=3)
    assert ({row["number"] for row in blank["rows"]}, blank["begun"]) == ({None}, False)
    for a, b in [(1, 1), (1, 3), (4, 1), (2, 4), (5, 2), (3, 5), (5, 5)]:
        project.answer(f"{a}-{b}", number=-a - b - 0.125)
    first, second = served.get("rows", top=2)["rows"]
    assert (first["id"], first["number"]) == ("5-5", "-10.125")
    said = " ".join(project.explain(second["id"])["summary"])
    assert second["number"].replace("(", "(95% interval ") in said
    assert served.get("rows", search="nowhere")["rows"] == []


def test_one_grade_is_validated_and_gets_its_three_figures(page, served):
    project, truth = incidents(served.folder)
    page.set_viewport_size(SMALL_PHONE)
    visit(page, served, "finish/accuracy")
    page.get_by_label("Size").select_option("10 questions")
    enter(page, page.get_by_text("Does one grade matter most?"))
    page.get_by_label("Grade to check").select_option(URGENT)
    enter(page, button(page, "Start the validation"))
    for _ in range(10):
        press_and_wait(page, "2" if truth[question(page)] == URGENT else "1")
    enter(page, link(page, "See the result"))
    focus = project.validation()["focus"]
    assert (focus["grade"], project.validation()["asked"]) == (URGENT, 10)
    for name in ("precision", "recall", "share"):
        shown = page.locator(".figures > div", has=page.get_by_text(name.title(), exact=True))
        figures = re.findall(r"([\d.]+)%", shown.inner_text())
        wanted = [100 * focus[name][key] for key in ("share", "low", "high")]
        assert list(map(float, figures)) == pytest.approx(wanted, abs=1)
    settled(page)
    check_looks(page)

    enter(page, button(page, "Ask more questions"))
    expect(page.get_by_text("Validation: 11 of 40")).to_be_visible()
    page.go_back()
    page.get_by_label("Grade to check").select_option("All grades alike")
    enter(page, button(page, "Start a new validation"))
    expect(page.get_by_text("Validation: 1 of 30")).to_be_visible()


def ages():
    """The grade falls away on both sides of an age of 45."""
    age, income = np.random.default_rng(0).integers([[18], [10]], [[75], [90]], (2, 200))
    grades = np.where(income - 3 * abs(age - 45) > 10, "yes", "no")
    return pl.DataFrame({"<b>age": age, "income": income, "g": grades})


def test_a_column_is_made_best_in_the_middle_with_every_answer_kept(page, served):
    table = ages()
    table[0, "g"] = None
    spec = {"grades": ["no", "yes"], "columns": {"<b>age": "up", "income": "up"}}
    project = make_project(served.folder, table, spec, known="g")
    (doubt,) = project.status()["column_evidence"]
    assert abs(float(doubt["middle"]) - 45) < 6
    page.set_viewport_size(SMALL_PHONE)
    enter(visit(page, served), button(page, "Your answers cast doubt on “<b>age”."))
    check_looks(page)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Best from")).to_have_value(doubt["middle"])
    tab_to(page, page.get_by_label("Best from"))
    page.keyboard.type("forty\n")
    expect(refusal(page)).to_contain_text("'forty' is no finite number")
    check_looks(page)
    page.get_by_label("Best from").fill("44")
    page.keyboard.press("Tab")
    page.keyboard.type("46\n")
    expect(page.get_by_text("Best from 44 to 46. Your answers stay.")).to_be_visible()
    assert project.spec.to_dict()["columns"]["<b>age"] == {"best": [44, 46]}
    assert len(answers_in(project)) == 199
    page.keyboard.press("u")
    expect(page.get_by_text("Undone.")).to_be_visible()
    assert project.spec.columns["<b>age"].kind == "up"


def test_an_audit_is_made_again_with_a_column_best_in_the_middle(page, served):
    page.set_viewport_size(SMALL_PHONE)
    page.goto(served.address)
    page.get_by_role("link", name="Audit").click()
    choose(page, "Choose a file", "ages.csv", ages().write_csv())
    direct(page, **{"<b>age": UP, "income": UP})
    grades_box(page).fill("no, yes")
    page.get_by_label("Column with").select_option("g")
    page.locator("button.primary").click()
    enter(page, button(page, "Make it best in the middle…"))
    page.get_by_label("Best from").fill("forty")
    page.keyboard.press("Enter")
    expect(refusal(page)).to_contain_text("'forty' is no finite number")
    page.get_by_label("Best from").fill("45")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Doubted columns")).to_be_hidden()
    settled(page)
    expect(page.get_by_text("The least repair")).to_be_hidden()
    check_looks(page)
    page.go_back()
    expect(page.get_by_label("Best from")).to_have_value("45")
