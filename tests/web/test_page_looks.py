"""Every screen with awkward tables, wide and narrow, light and dark."""

import polars as pl
import pytest
from playwright.sync_api import expect

from tests.web.driving import button, go_to, press_and_wait, question, settled, visit
from tests.web.looks import (
    BROKEN,
    COVER,
    OUT_OF_REACH,
    RATINGS,
    SMALL_PHONE,
    WINDOWS,
    awkward_spec,
    awkward_table,
    check_layout,
    check_looks,
)
from tests.web.serving import make_project

FINISH = [f"finish/{view}" for view in ("results", "scorecard", "accuracy", "new", "team")]
SCREENS = ["rules", "see/map", "see/curves", "resolve", *FINISH, "see/table"]
STEPS = [("a", 1), ("b", 31)]
WORDED = [
    f"{degree} {side} expectations"
    for side in ("below", "around", "above")
    for degree in ("Far", "Clearly", "Somewhat", "Just")
]


def awkward_project(folder, columns):
    table = awkward_table(columns)
    project = make_project(folder, table, awkward_spec(table))
    for id, grade in zip(project.ids, RATINGS, strict=False):
        project.answer(id, grade, by="Ann")
    project.answer(project.ids[0], "AA", by="Bob", note="A long-standing customer")
    project.add_reasons(project.ids[5], raised_by=[table.columns[2]], by="Ann")
    project.add_rule({table.columns[1]: 900_000, table.columns[4]: COVER[1]}, at_most="CC")
    for grade in RATINGS[::3]:
        project.answer(project.next(validate=True)["questions"][0]["id"], grade, validate=True)
    return project


def test_every_screen_with_25_columns_and_12_grades(page, served):
    project = awkward_project(served.folder, 25)
    question(visit(page, served))
    for screen in SCREENS:
        settled(page)
        check_looks(page)
        go_to(page, f"#/project/square.monograde/{screen}")
    settled(page)
    check_looks(page)
    button(page, f"Explain or grade case {project.ids[0]}").click()
    question(page)
    check_looks(page)


def test_the_forms_with_long_names_and_values(page, served):
    project = awkward_project(served.folder, 25)
    question(visit(page, served))
    press_and_wait(page, "4")
    button(page, "Why?").click()
    expect(button(page, "Save the reasons")).to_be_in_viewport()
    check_looks(page)
    visit(page, served, "rules")
    for number, column in enumerate(list(project.spec.columns)[3:6:2], 1):
        button(page, "Add a condition").click()
        page.get_by_label(f"Column {number}").select_option(column)
    page.get_by_label("Bound").select_option("at most")
    expect(page.get_by_role("form").locator(".notice").first).to_be_visible()
    settled(page)
    check_looks(page)
    visit(page, served, "finish/new")
    button(page, "Grade this case").click()
    expect(page.locator(".verdict")).to_be_visible()
    check_looks(page)


@pytest.mark.parametrize("columns", [6, 7])
def test_a_case_of_a_few_long_names(page, served, columns):
    awkward_project(served.folder, columns)
    question(visit(page, served))
    for window in (*WINDOWS.values(), {"width": 640, "height": 740}, {"width": 920, "height": 600}):
        page.set_viewport_size(window)
        check_layout(page)
    expect(page.locator(".rungs .here .whole")).to_have_css("background-color", "rgba(0, 0, 0, 0)")


def test_the_checks_notice_a_broken_number_and_a_button_out_of_reach(page, served):
    awkward_project(served.folder, 25)
    question(visit(page, served))
    spoil = "(element, style) => (element.style = style)"
    page.locator(".value-text .whole").first.evaluate(
        spoil, "display: block; width: 3ch; white-space: normal"
    )
    page.locator(".answer-bar").evaluate(spoil, "position: static")
    assert (len(page.evaluate(BROKEN)), len(page.evaluate(OUT_OF_REACH))) == (1, 12)


def test_the_map_cuts_no_label(page, served):
    table = pl.DataFrame(
        {n: [f"{60 + (k * i % 97) / 5:.1f}%" for i in range(97)] for n, k in STEPS}
    )
    make_project(served.folder, table, {"grades": RATINGS[:3], "columns": {"a": "up", "b": "up"}})
    cut = "spans => spans.filter(s => s.scrollWidth > s.clientWidth).map(s => s.innerText)"
    visit(page, served, "see/map")
    for window in (WINDOWS["desktop"], {"width": 900, "height": 700}, SMALL_PHONE):
        page.set_viewport_size(window), page.reload()
        expect(page.get_by_role("rowheader", name="60.0%+")).to_be_visible()
        assert page.locator(".map th span").evaluate_all(cut) == []


def test_a_small_phone_shows_the_case_above_twelve_worded_grades(page, served):
    table = awkward_table(12)
    columns = dict.fromkeys(table.columns[1:4] + table.columns[7:-1], "up")
    make_project(served.folder, table[list(columns)], {"grades": WORDED, "columns": columns})
    page.set_viewport_size(SMALL_PHONE)
    question(visit(page, served))
    check_layout(page)
    third, bar = page.locator(".value-text").nth(2), page.locator(".answer-bar")
    assert third.bounding_box()["y"] + third.bounding_box()["height"] <= bar.bounding_box()["y"]
    press_and_wait(page, "4"), question(page)
    button(page, "Why?").click()
    page.get_by_role("checkbox").last.check()
    page.get_by_role("dialog").evaluate("dialog => dialog.scrollTo(0, dialog.scrollHeight)")
    expect(page.get_by_text("It covers")).to_be_visible()
    expect(page.get_by_role("columnheader", name="at most")).to_be_in_viewport(ratio=0.9)
