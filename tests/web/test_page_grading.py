"""The Grade screen in a real browser: keys, and all that can come between a key and the file."""

import re
import sqlite3

import polars as pl
import pytest
from playwright.sync_api import expect

from monograde.project.results import status
from monograde.project.store import files
from monograde.tables import Spec
from tests.web.driving import (
    button,
    expect_rows,
    grade,
    link,
    press_and_wait,
    question,
    sign,
    visit,
)
from tests.web.looks import RATINGS
from tests.web.serving import SPEC, answers_in, make_project, square


def test_undo_opens_again_what_an_answer_settled(page, served):
    project = make_project(served.folder, square(13))
    visit(page, served)
    expect(button(page, "Undo")).to_be_disabled()
    id = grade(page, "high")
    a, b = map(int, id.split("-"))
    settled = (14 - a) * (14 - b)
    expect(page.get_by_text(f"That settled {settled} rows.")).to_be_visible()
    expect_rows(page, 1, settled - 1, 169 - settled)
    expect(page.locator(".mosaic .tinted")).to_have_count(settled)
    question(page)
    press_and_wait(page, "u")
    expect_rows(page, 0, 0, 169)
    assert (question(page), answers_in(project)) == (id, [])


def test_a_range_a_skip_and_a_note_with_digits(page, served, project):
    first = question(visit(page, served))
    page.keyboard.type("n12 or 3, surely")
    page.keyboard.press("Enter")
    assert project.revision == 1
    page.keyboard.type("r3")
    press_and_wait(page, "2")
    second = question(page)
    press_and_wait(page, "s")
    assert question(page) != second
    logged = [(e["kind"], e["id"], e["grade"], e["note"]) for e in project.history()[1:]]
    assert logged == [
        ("answer", first, "medium..high", "12 or 3, surely"),
        ("skip", second, None, None),
    ]


def test_a_double_press_and_a_held_key_grade_one_case(page, served, project):
    page.clock.install()
    id = question(visit(page, served))
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 60)
    held = []
    page.route("**/answers?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/answers?*"):
        page.keyboard.press("3")
    page.keyboard.press("3")  # while the first is being saved
    held[0].continue_()
    expect(page.get_by_role("heading", name=f"Case {id}")).to_be_hidden()
    page.keyboard.down("3")  # just after the next case has appeared
    page.clock.run_for(1000)
    question(page)
    page.keyboard.down("3")  # still held
    page.keyboard.up("3")
    press_and_wait(page, "s")
    assert answers_in(project) == [(id, "high")]


def test_a_digit_never_chooses_another_grade_than_it_names(page, served):
    project = make_project(served.folder, spec=SPEC | {"grades": ["P3", "P2", "P1"]})
    id = question(visit(page, served))
    press_and_wait(page, "1")
    assert answers_in(project) == [(id, "P1")]


def test_a_grade_that_is_its_own_key_is_shown_once(page, served):
    project = make_project(served.folder, spec=SPEC | {"grades": [3, 4, 5]})
    id = question(visit(page, served))
    expect(page.locator(".grades button")).to_have_text(["3", "4", "5"])
    press_and_wait(page, "3")
    assert answers_in(project) == [(id, "3")]


@pytest.mark.parametrize(
    ("grades", "typed", "saved"),
    [
        (list(range(1, 13)), ["12", "1\n", "7", "r1\n10"], ["12", "1", "7", "1..10"]),
        (RATINGS, ["11", "3"], ["AAA", "CC"]),
        ([0, 5, 10, 15], ["10", "5", "0"], ["10", "5", "0"]),
        ([-1, 0, 0.5, 1], ["-1", "0,5", "1", "0\n"], ["-1", "0.5", "1", "0"]),
        (["1", "2", "2b", "3"], ["3", "4"], ["3", "2b"]),
    ],
)
def test_every_grade_has_a_key_that_chooses_no_other(page, served, grades, typed, saved):
    table = pl.DataFrame({"id": list("vwxyz"), "a": range(5), "b": range(5, 0, -1)})
    project = make_project(served.folder, table, SPEC | {"grades": grades})
    visit(page, served)
    for keys in typed:
        question(page)
        page.keyboard.type(keys[:-1])
        press_and_wait(page, keys[-1])
    assert [grade for _, grade in answers_in(project)] == saved


def test_a_key_that_is_begun_waits_and_can_be_cancelled(page, served):
    project = make_project(served.folder, spec=SPEC | {"grades": list(range(1, 13))})
    id = question(visit(page, served))
    expect(page.locator(".grades kbd")).to_have_text(["1↵"])
    page.keyboard.press("1")
    expect(page.get_by_text("Press Enter for “1”")).to_be_visible()
    page.keyboard.press("3")
    expect(page.get_by_text("No grade has the key 13.")).to_be_visible()
    for begun in ("1", "r4"):
        page.keyboard.type(begun)
        page.keyboard.press("Escape")
    press_and_wait(page, "2")
    assert answers_in(project) == [(id, "2")]


def test_each_tab_answers_under_the_name_that_it_shows(context, page, served, project):
    sign(visit(page, served), "Ann")
    other = visit(context.new_page(), served)
    expect(other.get_by_text("Grading as Ann")).to_be_visible()
    sign(other, "Bob")
    id = grade(page, "medium")  # Enter has left the name's field
    link(page, "Resolve").click()
    button(page, f"Change case {id}").click()
    expect(page.get_by_role("dialog")).to_contain_text("Grading as Ann")
    grade(page, "high")
    grade(other, "high")
    assert [entry["by"] for entry in project.history()[1:]] == ["Ann", "Ann", "Bob"]


def test_news_of_a_clash_is_in_sight_on_a_phone(page, served, checking_project):
    checking_project.answer("3-3", "high")
    page.set_viewport_size({"width": 360, "height": 420})
    question(visit(page, served))
    page.mouse.wheel(0, 300)
    grade(page, "low")
    expect(page.get_by_text("Saved, but it clashes.")).to_be_in_viewport(ratio=1)


def test_a_reload_keeps_the_place_and_the_unsent_note(page, served, project):
    grade(visit(page, served), "medium")
    id = question(page)
    page.keyboard.type("nhalf a thought")
    page.reload()
    assert question(page) == id
    expect(page.get_by_label("Note, saved")).to_have_value("half a thought")
    assert "token" not in page.url


def test_a_failed_save_is_shown_and_can_be_tried_again(page, served, project, monkeypatch):
    monkeypatch.setattr(files, "WAIT_SECONDS", 0.05)
    id = question(visit(page, served))
    other_program = sqlite3.connect(project.path, isolation_level=None)
    other_program.execute("BEGIN IMMEDIATE")
    page.keyboard.press("2")
    alert = page.locator(".answer-bar").get_by_role("alert")
    expect(alert).to_contain_text("Your answer “medium” was not saved.")
    expect(alert).to_contain_text("Another program is holding the file")
    other_program.close()
    assert (question(page), answers_in(project)) == (id, [])
    button(page, "Try again").click()
    expect(alert).to_be_hidden()
    assert answers_in(project) == [(id, "medium")]


@pytest.mark.parametrize("leave", ["screen", "dialog"])
def test_a_save_that_fails_after_its_case_was_left_is_still_shown(page, served, project, leave):
    visit(page, served, "grade" if leave == "screen" else "see/table")
    if leave == "dialog":
        button(page, "Explain or grade case 2-2").click()
    id, held = question(page), []
    page.route("**/answers?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/answers?*"):
        page.keyboard.press("2")
    (link(page, "Finish") if leave == "screen" else button(page, "Close")).click()
    expect(page.locator(".answer-bar")).to_have_count(0)
    held[0].fulfill(status=500, json={"message": "The disk is full."})
    alert = page.get_by_text(f"Case {id}: Your answer “medium” was not saved.")
    expect(alert).to_be_in_viewport()
    button(page, "Try again").click()
    expect(alert).to_be_hidden()
    assert answers_in(project) == [(id, "medium")]


def test_an_answer_whose_reply_was_lost_is_not_saved_twice(page, served, project):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    id = question(visit(page, served))
    page.route("**/answers?*", lose_the_reply, times=1)
    page.keyboard.press("3")
    button(page, "Try again").click()
    expect(page.get_by_text(f"Case {id}: high.")).to_be_visible()
    assert project.revision == 2


def test_a_restart_says_what_to_do_and_loses_nothing(context, page, served, project):
    first = grade(visit(page, served), "medium")
    second = question(page)
    page.keyboard.type("nkeep this\n")
    served.stop()
    page.keyboard.press("2")
    banner = page.locator("#connection")
    expect(banner).to_contain_text("monograde is not running")
    served.start()
    button(page, "Try again").click()
    expect(banner).to_contain_text("This tab needs the current address")
    context.new_page().goto(served.address)
    expect(banner).to_be_empty()
    button(page, "Try again").click()
    expect(page.get_by_text(f"Case {second}: medium")).to_be_visible()
    assert answers_in(project) == [(first, "medium"), (second, "medium")]
    assert project.history()[-1]["note"] == "keep this"


def test_without_the_token_the_page_shows_nothing_until_it_is_given(page, served, project):
    page.goto(served.origin)
    expect(page.locator("#connection")).to_contain_text("This tab needs the current address")
    expect(page.locator("body")).not_to_contain_text("square")
    page.goto(served.address)
    expect(page.locator("main").get_by_role("link", name="square")).to_be_visible()


def test_a_second_tab_overwrites_and_undoes_nothing_unseen(context, page, served, project):
    project.answer("1-1", "low")
    other = context.new_page()
    id = question(visit(page, served))
    assert question(visit(other, served)) == id
    grade(page, "medium")
    other.keyboard.press("3")
    expect(other.get_by_text("perhaps in another tab")).to_be_visible()
    assert answers_in(project)[1:] == [(id, "medium")]
    button(other, "Save mine anyway").click()
    expect(other.get_by_text("high, in place of medium")).to_be_visible()
    question(page)
    page.keyboard.press("u")
    expect(page.get_by_text("Nothing was undone.")).to_be_visible()
    assert answers_in(project)[1:] == [(id, "high")]


def test_an_answer_to_a_question_from_before_an_update_is_not_saved(page, served, project):
    question(visit(page, served))
    project.update(spec=Spec.from_dict(SPEC | {"grades": ["bad", "good"]}))
    page.keyboard.press("1")
    expect(page.get_by_text("was not saved")).to_be_visible()
    button(page, "Move on").click()
    expect(button(page, "good")).to_be_visible()
    assert answers_in(project) == []


@pytest.mark.parametrize("look", [None, "bounds", "table"])
def test_a_spot_check_counts_unless_its_grade_was_seen(page, served, checking_project, look):
    project = checking_project
    project.answer("3-3", "high")
    question(visit(page, served))
    expect(page.get_by_label("Question").locator(".chip")).to_have_count(0)
    if look == "bounds":
        page.keyboard.press("b")
        expect(page.get_by_text("The answers so far leave it")).to_contain_text("high")
        expect(page.get_by_text("Case 3-3").first).to_be_visible()
        page.reload()
    if look == "table":
        expect(visit(page, served, "see/table").get_by_text("1–25 of 25")).to_be_visible()
        link(page, "Grade").click()
    grade(page, "high")
    assert project.history()[-1]["peeked"] == bool(look)
    assert project.status()["spot_checks"]["asked"] == (0 if look else 1)


def test_a_note_begun_while_the_next_case_loads_goes_with_that_case(page, served, project):
    first = question(visit(page, served))
    held = []
    page.route("**/next?*", lambda route: held.append(route), times=1)
    with page.expect_request("**/next?*"):
        page.keyboard.press("2")
    page.keyboard.type("nsee ")
    held[0].continue_()
    expect(page.get_by_role("heading", name=f"Case {first}")).to_be_hidden()
    second = question(page)
    page.keyboard.type("page 3\n")
    press_and_wait(page, "s")
    logged = [(entry["id"], entry["note"]) for entry in project.history()[1:]]
    assert logged == [(first, None), (second, "see page 3")]


def test_when_all_is_asked_the_skips_and_a_review_are_offered(page, served):
    table = pl.DataFrame({"id": ["x", "y"], "a": [1, 2], "b": [2, 1]})
    project = make_project(served.folder, table)
    project.answer("x", "low"), project.skip("y")
    visit(page, served)
    link(page, "Review them").click()
    expect(page.get_by_text("A second look, without")).to_be_visible()
    assert grade(page, "medium") == "x"
    expect(page.get_by_text("Nothing left to look at again")).to_be_visible()
    link(page, "Back to grading").click()
    expect(page.get_by_text("Nothing left to ask")).to_be_visible()
    button(page, "Ask the 1 skipped case again").click()
    assert question(page) == "y"
    assert answers_in(project) == [("x", "medium")]


def test_the_results_are_offered_only_once_stopping_is_advised(page, served, project, monkeypatch):
    advice = {"right_now": 0.9, "after_ten": 0.9, "message": "Go on.", "stop": False}
    monkeypatch.setattr(status, "advice", lambda _: advice)
    project.answer("1-1", "low")
    expect(visit(page, served).get_by_text("Go on.")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text(re.compile("stop|Get the results"))
    advice |= {"message": "A good place to stop.", "stop": True}
    grade(page, "medium")
    expect(link(page, "Get the results")).to_be_visible()
