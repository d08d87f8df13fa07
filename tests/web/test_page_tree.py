"""Making, seeing and filling in a hierarchy on the page."""

import re

import polars as pl
import pytest
from playwright.sync_api import expect

from monograde import Project, Spec
from tests.project import hiring
from tests.web.driving import (
    button,
    download,
    enter,
    go_to,
    link,
    press_and_wait,
    question,
    settled,
    tab_to,
    visit,
)
from tests.web.looks import WINDOWS, check_looks
from tests.web.serving import answers_in, make_project
from tests.web.starting import (
    LEVELS,
    UP,
    choose,
    direct,
    open_file,
    refusal,
    review,
    save,
    start,
    started,
)

HTML = "<img src=x onerror=alert(1)> a/b?c#d"
OFFER = "Many columns to weigh at once? Group them into parts"
TABLE = "a,b,c,d\n1,2,3,x\n2,1,1,y\n3,3,2,x\n"


def group(page, name):
    return page.get_by_role("group", name=name, exact=True)


def type_part(page, number, name, inputs, grades):
    """With the keyboard alone, from the box for its name."""
    part = group(page, f"Part {number}")
    page.keyboard.type(name)
    for one in inputs:
        tab_to(page, part.get_by_role("checkbox", name=one, exact=True))
        page.keyboard.press("Space")
    tab_to(page, part.get_by_label("Its grades, from the lowest"))
    page.keyboard.type(grades)
    return part


def test_formulas_and_best_ranges_are_inputs_of_parts(page, served):
    def formula(column, rest, name):
        direct(page, **{column: "Combine with other columns…"})
        page.keyboard.type(rest)
        page.get_by_label("Name of the result").last.fill(name)
        page.get_by_label("Direction of the result").last.select_option(UP)

    open_file(page, served, TABLE)
    direct(page, a=UP, b=UP, c="Best in the middle", d=LEVELS)
    page.get_by_label("Best from").fill("2")
    formula("a", " / b", "ratio")
    button(page, OFFER).click()
    part = type_part(page, 1, "inner", ["c", "ratio"], "weak, strong")
    part.get_by_label("How c counts here").select_option("Pushes the other way")
    project = start(page, served)
    assert project.spec.parts["inner"].inputs == ("c", "ratio")
    project.answer("inner:1", "strong")

    link(page, "Set-up").click()
    page.get_by_label("Name of the result").fill("share")
    expect(review(page)).to_contain_text("1 answer would stay in force")
    save(page)
    page.reload()
    page.get_by_label("Formula, with").fill("a / (a + b)")
    page.get_by_label("Best from").fill("1")
    formula("b", " * c", "product")
    group(page, "Part 1").get_by_role("checkbox", name="product").check()
    review(page)
    save(page)
    assert project.spec.parts["inner"].inputs == ("c", "share", "product")
    assert project.spec.columns["share"].formula == "a / (a + b)"
    link(page, "Go on grading").click()
    question(page)
    for screen in "parts", "parts?part=inner", "see/map", "see/curves", "rules", "finish/scorecard":
        go_to(page, f"#/project/{project.path.name}/{screen}")
        settled(page)


def test_columns_are_grouped_at_the_start(page, served):
    open_file(page, served, TABLE)
    direct(page, a=UP, b=UP, c=UP)
    expect(button(page, OFFER)).to_have_count(0)
    direct(page, d=LEVELS)
    enter(page, button(page, OFFER))
    first = type_part(page, 1, HTML, "ab", "weak")
    first.get_by_label("How b counts here").select_option("Pushes the other way")
    page.get_by_label("Grades, lowest first").fill("low, high")
    button(page, "Start grading").click()
    expect(refusal(page)).to_contain_text(f"Name at least two grades for the part “{HTML}”.")
    first.get_by_label("Its grades, from the lowest").fill("weak, strong")
    button(page, "Add a part").click()
    second = type_part(page, 2, "outer", ["d", HTML], "bad, good")
    second.get_by_label("How d counts here").select_option("Has no order here")
    expect(first.get_by_role("checkbox", name="outer")).to_have_count(0)  # that would be a circle
    group(page, "The final grade").get_by_label("How outer counts").select_option(index=1)
    check_looks(page)
    page.reload()
    entries = start(page, served, grades=None).spec.to_dict()
    assert entries["reversed"] == ["outer"] and "from" not in entries
    assert entries["parts"] == {
        HTML: {"from": ["a", "b"], "reversed": ["b"], "grades": ["weak", "strong"]},
        "outer": {"from": ["d", HTML], "unordered": ["d"], "grades": ["bad", "good"]},
    }
    link(page, "Parts").click()
    link(page, f"Table of “{HTML}”").click()
    expect(page.get_by_role("heading", name=HTML)).to_be_visible()
    link(page, "Answer its questions").click()
    assert question(page).startswith(f"{HTML}:")


def test_a_flat_project_is_told_what_parts_would_cost_and_can_undo_them(page, served):
    project = make_project(served.folder)
    project.answer("3-3", "high")
    project.add_rule({"a": 5}, at_least="medium")
    visit(page, served, "setup")
    button(page, OFFER).click()
    expect(link(page, "Parts")).to_have_count(0)
    type_part(page, 1, "size", "a", "small, large")
    found = review(page)
    expect(found).to_contain_text("1 stated rule would be set aside.")
    expect(found).to_contain_text("1 answer would only test the parts")
    assert not project.spec.parts
    save(page)
    expect(link(page, "Parts")).to_be_visible()
    assert project.spec.parts[""].inputs == ("b", "size")
    button(page, "Undo it").click()
    expect(link(page, "Parts")).to_have_count(0)
    assert len(project.stated_rules()) == 1


def test_new_names_cost_nothing_and_a_regrouping_only_its_own_parts(page, served):
    project = hiring.settled(served.folder)
    visit(page, served, "setup", project.path.name)
    button(page, "See what would change").click()
    expect(page.get_by_text("Nothing is changed yet.")).to_be_visible()
    for name in ("stability", "risk"):
        page.locator("summary strong").get_by_text(name, exact=True).click()
    group(page, "Part 3").get_by_label("Name of the part").fill("danger")
    group(page, "Part 3").get_by_label("Name of low").fill("slight")
    group(page, "Part 1").get_by_label("Name of weak").fill("shaky")
    page.get_by_label("Name of refer").fill("ask")
    expect(review(page).locator(".changed li")).to_have_count(4)
    save(page)
    status = project.status()
    assert (status["flagged"], status["estimated"]) == ([], 0)
    assert project.spec.parts[""].reversed == ("danger",)
    assert project.spec.parts["danger"].grades == ("slight", "high")

    go_to(page, f"#/project/{project.path.name}/setup/parts?part=stability")
    expect(page.locator("summary", has_text="stability from years")).to_be_focused()
    button(page, "Remove this part").click()
    expect(review(page)).to_contain_text("Its part has other inputs now")
    save(page)
    assert project.spec.parts["means"].inputs == ("years", "job", "savings")
    assert {entry["part"] for entry in project.status()["flagged"]} == {"stability", "means"}


def test_one_part_is_answered_and_the_tree_shows_its_progress(page, served):
    project = hiring.start(served.folder, "square")
    visit(page, served, "parts")
    expect(page.get_by_text("0 of 4 tables settled")).to_be_visible()
    enter(page, link(page, "Answer for “risk”"))
    while asked := project.next(part="risk")["questions"]:
        assert question(page) == asked[0]["id"]
        press_and_wait(page, "12"[hiring.expert(asked[0]["values"]) == "high"])
    expect(page.get_by_text("Nothing left to ask for “risk”")).to_be_visible()
    link(page, "See the parts").click()
    expect(page.get_by_text("1 of 4 tables settled")).to_be_visible()
    expect(page.locator(".twig", has_text="From defaults")).to_contain_text("4 of 4 cells")
    check_looks(page)


def test_a_rule_is_stated_in_any_part(page, served):
    project = hiring.start(served.folder, "square")
    visit(page, served, "rules")
    page.get_by_label("The part that it is for").select_option("risk")
    button(page, "Add a condition").click()
    page.reload()
    expect(page.get_by_text("It covers 2 cells")).to_be_visible()
    button(page, "State this rule").click()
    expect(page.get_by_text("The rule settled 2 cells.")).to_be_visible()
    (rule,) = project.stated_rules()
    assert (rule["part"], rule["values"], rule["grade"]) == ("risk", {"defaults": "yes"}, "high")


@pytest.mark.parametrize("window", WINDOWS)
def test_any_cell_is_set_by_keyboard_and_undone(page, served, window):
    project = hiring.start(served.folder, "square")
    project.answer({"stability": "fair", "savings": "none"}, "poor", by="Ann")
    page.set_viewport_size(WINDOWS[window])
    visit(page, served, "parts?part=means")
    expect(page.locator(".cells button")).to_have_count(9)
    tab_to(page, button(page, "stability weak, savings none: poor, implied"))
    for _ in range(1 if window == "desktop" else 3):
        page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    question(page)
    page.keyboard.press("2")
    expect(button(page, "stability fair, savings none: good, answered")).to_be_focused()
    expect(button(page, "stability strong, savings much: good, implied")).to_be_visible()
    assert answers_in(project) == [("means:2", "good")]
    settled(page)
    check_looks(page)
    page.keyboard.press("u")
    expect(button(page, "stability fair, savings none: poor, answered")).to_be_focused()
    assert pl.read_csv(download(page, "Download as CSV")).height == 9


def test_a_tried_case_is_saved_as_an_answer_in_no_row(page, served):
    project = make_project(served.folder)
    visit(page, served, "finish/new")
    for name in "ab":
        page.get_by_label(name, exact=True).fill("3.5")
    page.keyboard.press("Enter")
    enter(page, page.get_by_text("Save this case as an answer"))
    page.get_by_label("The grade that it deserves").select_option("high")
    check_looks(page)
    enter(page, button(page, "Save the answer"))
    expect(page.get_by_text("That settled 4 rows.")).to_be_visible()
    expect(page.locator(".verdict")).to_contain_text("high")
    assert project.history(1)[0]["values"] == {"a": 3.5, "b": 3.5}
    page.keyboard.press("u")
    expect(page.get_by_text("Undone.")).to_be_visible()
    assert answers_in(project) == []


def test_a_whole_case_that_the_parts_rule_out_is_shown_with_its_path(page, served):
    project = hiring.settled(served.folder)
    best = {"years": 9, "job": "fixed", "savings": "much", "defaults": "no", "debt": "small"}
    id = project.answer(best, "decline")["id"]
    visit(page, served, "resolve", project.path.name)
    expect(page.get_by_text("The final grade is accept, since")).to_be_visible()
    expect(page.get_by_text("No clashes")).to_have_count(0)
    expect(page.locator("main")).not_to_contain_text(re.compile(r"entry \d"))
    button(page, f"Change this answer, for case {id}").click()
    question(page)
    page.keyboard.press("3")
    expect(page.get_by_text("No clashes")).to_be_visible()


def test_a_model_is_downloaded_for_dexi_and_audited(page, served, tmp_path):
    spec = hiring.spec('years = "up"', "years = [0, 1, 3, 8]")
    project = Project.init(served.folder / "square.monograde", None, spec)
    project.answer({"stability": "weak", "savings": "none"}, "good")
    project.answer({"stability": "fair", "savings": "none"}, "poor")
    visit(page, served, "finish")
    assert "<decisionTable" in download(page, "The scorecard as DMN").read_text("utf-8")
    model = download(page, "The model as DEXi").read_bytes()
    go_to(page, "#/audit")
    choose(page, "Choose a file", "hiring.dxi", model)
    expect(page.get_by_text("1 clash, in 1 of 4 tables")).to_be_visible()
    expect(page.get_by_role("heading", name="means: 1 clash")).to_be_visible()
    check_looks(page)
    assert Project.check(download(page, "Download the repaired model")).clashes == 0
    project.path.unlink()
    button(page, "Start a project from it").click()
    assert started(page, served).progress()["clashes"] == 1


def test_a_plain_table_is_shown_nothing_of_this(page, served, project):
    question(visit(page, served))
    expect(page.locator("#steps a:visible")).to_have_count(5)
    for screen in ("grade", "rules", "finish"):
        if screen != "grade":
            go_to(page, f"#/project/square.monograde/{screen}")
        settled(page)
        expect(
            page.get_by_text(re.compile(r"\bparts?\b|DEXi|DMN")).filter(visible=True)
        ).to_have_count(0)


def test_a_sampled_grid_says_so_and_is_no_guess_once_its_parts_settle_it(page, served):
    columns = {name: list(range(7)) for name in "abcde"}
    parts = {"first": {"from": ["a", "b"], "grades": ["no", "yes"]}}
    spec = Spec.from_dict({"grades": ["no", "yes"], "columns": columns, "parts": parts})
    project = Project.init(served.folder / "square.monograde", None, spec)
    visit(page, served, "see/map")
    expect(page.get_by_text("so this is a guess")).to_be_visible()
    project.answer({"first": "no", "c": 0, "d": 0, "e": 0}, "yes")
    page.reload()
    expect(page.locator(".map")).to_be_visible()
    expect(page.get_by_text("so this is a guess")).to_have_count(0)
    go_to(page, "#/project/square.monograde/see/top")
    expect(page.get_by_text("Only they are ranked")).to_be_visible()


def test_a_flat_grid_goes_to_dexi_and_a_large_part_is_not_listed(served, tmp_path):
    levels = {name: list(range(13)) for name in "abcd"}
    flat = {"grades": ["no", "yes"], "columns": {"a": levels["a"]}}
    Project.init(served.folder / "flat.monograde", None, Spec.from_dict(flat)).answer(5, "yes")
    file = served.client.get("/api/projects/flat.monograde/files/model.dxi")
    (tmp_path / "flat.dxi").write_bytes(file.content)
    assert Project.check(tmp_path / "flat.dxi").graded == 9

    parts = {"wide": {"from": ["a", "b", "c"], "grades": ["no", "yes"]}}
    spec = Spec.from_dict(flat | {"columns": levels, "parts": parts})
    Project.init(served.folder / "square.monograde", None, spec)
    assert served.get("cells", part="wide") == {"total": 13**3, "cells": []}
