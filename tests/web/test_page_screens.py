"""See, Resolve and the trial of a new case, in a real browser."""

import polars as pl
from playwright.sync_api import expect

from monograde import Spec, examples
from monograde.project import Project
from tests.web.driving import (
    button,
    enter,
    go_to,
    grade,
    link,
    press_and_wait,
    question,
    settled,
    visit,
)
from tests.web.serving import GRADES, SPEC, answers_in, make_project, square, truth

STEPS = ["grade", "see/map", "see/curves", "see/table", "resolve", "finish"]


def test_a_clash_shows_both_names_and_either_answer_can_be_changed(page, served, project):
    project.answer("2-2", "high", by="first grader")
    project.answer("3-3", "low", by="second grader")
    visit(page, served)
    link(page, "1 clash to resolve").click()
    pair = page.locator(".clashes > li")
    expect(pair.locator(".sides > *")).to_contain_text(["by first grader", "by second grader"])
    expect(pair.locator(".differs")).to_have_text(["2a →3", "2b →3"])
    enter(page, button(page, "Change this answer, for case 2-2"))
    grade(page, "low")
    expect(page.get_by_text("No clashes")).to_be_visible()
    assert answers_in(project) == [("3-3", "low"), ("2-2", "low")]
    settled(page)
    button(page, "Undo my last step").click()
    expect(pair).to_have_count(1)


def test_a_clash_with_a_case_in_no_row_is_explained_and_resolved(page, served, project):
    project.answer({"a": 2.5, "b": 0}, "high", by="first grader")
    project.answer("3-3", "low")
    visit(page, served, "resolve")
    expect(page.locator(".clashes .differs")).to_have_text(["2.5a →3", "0b →3"])
    enter(page, button(page, "Change this answer, for case new@2"))
    expect(page.get_by_role("dialog").locator(".value-text")).to_have_text(["2.5", "0"])
    grade(page, "low")
    expect(page.get_by_text("No clashes")).to_be_visible()
    assert answers_in(project) == [("3-3", "low"), ("new@2", "low")]


def test_undoing_an_update_says_first_what_relies_on_it(page, served, project):
    project.update(square(6), Spec.from_dict(SPEC | {"grades": ["low", "medium", "high", "top"]}))
    project.answer("6-6", "top")
    project.answer("6-1", "low")
    visit(page, served, "resolve")
    take_back = page.get_by_role("button", name="Take back the change")
    take_back.click()
    dialog = page.get_by_role("dialog", name="Undo this change?")
    expect(dialog).to_contain_text("case 6-6 is top")
    expect(dialog).to_contain_text("1 answer would have no row")
    button(page, "Keep it").click()
    expect(page.get_by_text("The change stays.")).to_be_visible()
    assert len(project.table) == 36
    take_back.click()
    button(page, "Undo the change").click()
    expect(page.get_by_text("It still counts, though its case left.")).to_be_visible()
    assert len(project.table) == 25


def test_a_second_look_hides_the_first_answer_and_history_can_be_edited(page, served, project):
    project.answer("3-3", "high")
    visit(page, served, "resolve")
    button(page, "Look again at case 3-3").click()
    question(page)
    expect(page.get_by_role("dialog").locator(".chip")).to_have_count(0)
    grade(page, "high")
    expect(page.get_by_text("Nothing to look at again.")).to_be_visible()
    settled(page)
    button(page, "Change case 3-3").click()
    grade(page, "medium")
    expect(page.get_by_text("medium, in place of high")).to_be_visible()
    assert answers_in(project) == [("3-3", "medium")]


def test_a_column_that_looks_reversed_is_raised_and_can_be_turned_round(page, served):
    table = square().with_columns(known=pl.col("id").map_elements(truth, pl.String))
    wrong = SPEC | {"columns": {"a": "up", "b": "down"}}
    project = make_project(served.folder, table, wrong, known="known")
    page.set_viewport_size({"width": 1280, "height": 400})
    visit(page, served)
    expect(page.get_by_text("Check “b”.")).to_be_in_viewport()
    button(page, "Reverse this column").click()
    expect(page.get_by_text("Check “b”.")).to_be_hidden()
    assert project.spec.columns["b"].kind == "up"
    assert (project.progress()["clashes"], len(answers_in(project))) == (0, 25)


def test_the_table_pages_sorts_filters_explains_and_grades(page, served):
    project = make_project(served.folder, square(7))
    project.answer("4-4", "high")
    visit(page, served, "see/table")
    button(page, "Next").click()
    expect(page.get_by_text("26–49 of 49")).to_be_visible()
    page.get_by_label("Source").select_option("Implied")
    expect(page.get_by_text("1–15 of 15")).to_be_visible()
    enter(page, button(page, "a"))
    expect(page.locator("th[aria-sort=ascending]")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_role("rowheader").first).to_have_text("7-4")
    page.get_by_label("Search").fill("6-5")
    expect(page.get_by_text("1–1 of 1")).to_be_visible()
    button(page, "Explain or grade case 6-5").click()
    expect(page.get_by_role("dialog")).to_contain_text("Case 4-4")
    grade(page, "low")
    expect(page.get_by_text("it clashes")).to_be_visible()
    assert project.history()[-1]["peeked"]


def test_a_new_case_is_graded_and_not_saved(page, served, project):
    project.answer("3-3", "high")
    visit(page, served, "finish/new")
    page.get_by_label("a", exact=True).fill("plenty")
    page.keyboard.press("Enter")
    expect(page.get_by_text("is not a number")).to_be_visible()
    page.get_by_label("a", exact=True).fill("3.5")
    page.get_by_label("b", exact=True).fill("40")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict")).to_contain_text("highimplied")
    assert project.revision == 2


def test_html_stays_text_and_every_screen_is_labelled_and_fits_a_phone(page, served):
    def html(word):
        return f"<img src=x onerror=alert('{word}')><script>{word}</script>"

    levels, grades = [html("poor"), html("good")], [html("low"), html("high")]
    table = pl.DataFrame(
        {
            "id": [html(n) for n in "1234"],
            html("column"): levels * 2,
            "b": [1, 2, 3, 4],
            html("more"): html("cell"),
        }
    )
    spec = {"grades": grades, "id": "id", "columns": {html("column"): levels, "b": "up"}}
    project = make_project(served.folder, table, spec)
    project.answer(html("1"), grades[1], note=html("note"), by=html("name"))
    project.answer(html("2"), grades[0])
    page.set_viewport_size({"width": 360, "height": 740})
    unlabelled = """() => [...document.querySelectorAll("input:not([hidden]), select, button, a")]
        .filter((e) => !(e.ariaLabel || e.labels?.length || (!e.options && e.innerText.trim())))"""

    def check():
        settled(page)
        expect(page.locator("main")).to_contain_text("<img src=x")
        assert page.locator("main img, main script").count() == 0
        assert page.evaluate(unlabelled) == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url

    project.add_rule({html("column"): levels[1], "b": 4}, at_least=grades[1], note=html("note"))
    visit(page, served, "finish")
    for step in [*STEPS[:-1], "rules", "finish/scorecard", "finish/new", "finish"]:
        go_to(page, f"#/project/{project.path.name}/{step}")
        check()


def test_every_screen_works_before_the_first_answer(page, served):
    Project.init(served.folder / "square.monograde", *examples.cars())
    question(visit(page, served))
    press_and_wait(page, "s")
    for step, words in zip(
        STEPS[1:],
        ["this is a guess", "No curves yet", "1–25 of 392", "No clashes", "only a guess"],
        strict=True,
    ):
        go_to(page, f"#/project/square.monograde/{step}")
        expect(page.get_by_text(words)).to_be_visible()
        settled(page)


def test_an_answer_that_was_revised_elsewhere_can_still_be_changed(page, served, project):
    first = project.answer("3-3", "high", by="Ann")
    visit(page, served, "resolve")
    button(page, "Change case 3-3").click()
    question(page)
    project.answer("3-3", "medium", by="Bob", replaces=first["entry"])
    page.keyboard.press("1")
    button(page, "Save mine anyway").click()
    expect(page.get_by_text("low, in place of medium")).to_be_visible()
    assert answers_in(project) == [("3-3", "low")]


def test_two_graders_on_one_case_are_not_called_two_cases(page, served, project):
    project.answer("3-3", "high", by="Ann"), project.answer("3-3", "low", by="Bob")
    visit(page, served, "resolve")
    expect(page.locator(".clashes")).to_contain_text("Two graders gave this one case")
    expect(page.locator("main")).not_to_contain_text("on the left")


def test_a_doubted_column_comes_before_its_clashes_and_history_names_the_change(page, served):
    table = square().with_columns(known=pl.col("id").map_elements(truth, pl.String))
    make_project(served.folder, table, SPEC | {"columns": {"a": "up", "b": "down"}}, known="known")
    visit(page, served, "resolve")
    settled(page)
    doubt, clashes = page.get_by_text("Check “b”."), page.locator(".clashes")
    assert doubt.bounding_box()["y"] < clashes.bounding_box()["y"]
    expect(clashes).not_to_contain_text("likely slip")
    button(page, "Reverse this column").click()
    steps = page.get_by_label("History").locator(".what")
    expect(steps.first).to_have_text("Reversed “b”")
    button(page, "Undo").click()
    expect(steps.first).to_have_text("Undid the change: Reversed “b”")


def test_the_table_keeps_its_search_and_shows_a_clash_with_undo(page, served):
    project = make_project(served.folder, square(7))
    project.answer("1-1", "high")
    page.set_viewport_size({"width": 360, "height": 740})
    visit(page, served, "see/table").get_by_label("Search").fill("7")
    expect(page.get_by_text("1–13 of 13")).to_be_visible()
    link(page, "Finish").click()
    page.go_back()
    expect(page.get_by_label("Search")).to_have_value("7")
    button(page, "Explain or grade case 7-7").click()
    grade(page, "low")
    expect(page.get_by_text("Saved, but it clashes.")).to_be_in_viewport(ratio=1)
    page.keyboard.press("u")
    expect(page.get_by_text("The answer “low” for case 7-7.")).to_be_in_viewport()
    assert answers_in(project) == [("1-1", "high")]


def test_a_trial_shows_what_it_understood_and_never_a_stale_verdict(page, served):
    table = pl.DataFrame({"pay": ["$90,000", "$1,250,000"], "region": ["north", "south"]})
    spec = {"grades": ["no", "yes"], "columns": {"pay": "up", "region": "same"}}
    make_project(served.folder, table, spec).answer(1, "yes")
    visit(page, served, "finish/new")
    page.get_by_label("region").select_option("north")
    for typed, understood in (("90,600", "$90,600"), ("90.600", "$90.60")):
        page.get_by_label("pay").fill(typed)
        page.keyboard.press("Enter")
        expect(page.locator("dd")).to_have_text([understood, "north"])
    held = []
    page.route("**/trials?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/trials?*"):
        page.keyboard.press("Enter")
    page.get_by_label("pay").fill("5")
    with page.expect_response("**/trials?*") as response:
        held[0].continue_()
    response.value.finished()
    page.evaluate("new Promise(requestAnimationFrame)")
    expect(page.locator(".verdict")).to_have_count(0)


def test_the_map_opens_on_the_columns_that_matter(page, served):
    rows = [(n, n * 7 % 60, n % 2, n // 2 % 2) for n in range(60)]
    table = pl.DataFrame(rows, schema=["idle", "spare", "a", "b"], orient="row")
    spec = {"grades": GRADES, "columns": dict.fromkeys(table.columns, "up")}
    known = pl.Series(GRADES).gather(table["a"] + table["b"])
    make_project(served.folder, table.with_columns(known=known), spec, known="known")
    settled(visit(page, served, "see/map"))
    assert {page.get_by_label(axis, exact=True).input_value() for axis in ("Across", "Up")} == {
        "a",
        "b",
    }
