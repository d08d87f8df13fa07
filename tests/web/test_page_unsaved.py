"""What was typed and not saved, when the set-up is changed elsewhere."""

import polars as pl
from playwright.sync_api import expect

from monograde.project import Project
from monograde.tables import Spec
from tests.project import hiring
from tests.web.driving import button, go_to, question, visit
from tests.web.serving import GRADES, SPEC, make_project, square
from tests.web.starting import DOWN, direct
from tests.web.test_page_knowledge import build_rule
from tests.web.test_page_mending import review, save

WIDE = SPEC | {"columns": {"a": "up", "b": "up", "c": ["no", "yes"]}}


def wide_project(served):
    return make_project(served.folder, square().with_columns(c=pl.lit("yes")), WIDE)


def banner(page):
    return page.locator("#unsaved .notice").last


def test_a_rule_and_a_tried_case_follow_new_names_and_say_what_they_lose(page, served):
    project = wide_project(served)
    visit(page, served, "finish/new")
    page.get_by_label("a", exact=True).fill("4.5")
    page.get_by_label("b", exact=True).fill("2")
    go_to(page, "#/project/square.monograde/rules")
    build_rule(page, "at least", "medium", a=4, b=3, c="yes")
    page.get_by_label("Note").fill("from the handbook")
    project.update(spec=project.spec.without("b"))
    project.update(rename_columns={"a": "width"}, rename_grades={"medium": "fair"})
    button(page, "State this rule").click()
    button(page, "Catch up").last.click()
    expect(banner(page)).to_contain_text("Renamed “a” to “width”. Left out “b”.")
    expect(banner(page)).to_contain_text("Your unfinished rule is kept, without “b is 3”.")
    expect(banner(page)).to_contain_text("you tried is kept, without “b is 2”.")
    button(page, "State this rule").click()
    expect(page.get_by_text("The rule is saved.")).to_be_visible()
    (rule,) = project.stated_rules()
    assert (rule["values"], rule["grade"]) == ({"width": 4, "c": "yes"}, "fair")
    assert rule["note"] == "from the handbook"
    go_to(page, "#/project/square.monograde/finish/new")
    expect(page.get_by_label("width", exact=True)).to_have_value("4.5")


def test_a_set_up_form_keeps_its_changes_unless_the_same_piece_was_changed(page, served):
    project = wide_project(served)
    visit(page, served, "setup")
    expect(button(page, "Add a grade")).to_be_visible()
    project.update(rename_columns={"b": "height"})
    page.reload()
    direct(page, a=DOWN, height=DOWN)
    expect(banner(page)).to_have_count(0)  # nothing had been typed

    page.get_by_label("Name of high").fill("top")
    project.update(spec=project.spec.without("height").reversed("c"))
    project.update(rename_columns={"a": "width"})
    review(page)
    button(page, "Catch up").click()
    expect(banner(page)).to_contain_text("keeps your unsaved changes to the grades and “width”.")
    expect(banner(page)).to_contain_text("Your changes to “height” gave way to the saved ones.")
    review(page)
    save(page)
    columns = {"width": "down", "c": ["yes", "no"]}
    assert project.spec == Spec.from_dict(
        SPEC | {"grades": [*GRADES[:2], "top"], "columns": columns}
    )


def test_a_grid_keeps_a_factor_that_was_being_added(page, served):
    spec = {"grades": GRADES, "columns": {"a": ["x", "y"], "b": ["p", "q"]}}
    project = Project.init(served.folder / "square.monograde", None, Spec.from_dict(spec))
    visit(page, served, "setup")
    button(page, "Add a factor").click()
    page.keyboard.type("size")
    project.update(rename_columns={"a": "kind"})
    page.reload()
    expect(banner(page)).to_contain_text("keeps your unsaved changes to “size”.")
    names = page.get_by_label("Factor", exact=False).and_(page.locator("input"))
    assert [box.input_value() for box in names.all()] == ["kind", "b", "size"]


def test_a_note_stays_with_its_case_and_never_passes_to_another(page, served):
    table, spec = pl.DataFrame({"a": [1]}), {"grades": GRADES, "columns": {"a": "up"}}
    project = make_project(served.folder, table, spec)
    question(visit(page, served))
    page.keyboard.press("n")
    page.keyboard.type("ask Ada")
    project.update(rename_columns={"a": "width"})
    page.reload()
    expect(banner(page)).to_contain_text("for case 1 stays with that case: “ask Ada”.")
    expect(page.get_by_label("Note, saved")).to_have_value("ask Ada")
    project.update(pl.DataFrame({"width": [7]}))
    page.reload()
    expect(banner(page)).to_contain_text("is dropped, since that case has changed: “ask Ada”.")
    expect(page.get_by_label("Note, saved")).to_have_value("")


def test_a_note_outlasts_an_added_column_but_not_a_swap_of_its_values(page, served):
    spec = {"grades": GRADES, "columns": {"a": "up", "b": "up"}}
    project = make_project(served.folder, pl.DataFrame({"a": [1], "b": [9]}), spec)
    question(visit(page, served))
    page.keyboard.press("n")
    page.keyboard.type("ask Ada")
    project.update(pl.DataFrame({"region": ["north"], "b": [9], "a": [1]}))
    page.reload()
    expect(banner(page)).to_contain_text("another table. What you typed for case 1 stays")
    project.update(pl.DataFrame({"region": ["north"], "b": [1], "a": [9]}))
    page.reload()
    expect(banner(page)).to_contain_text("another table. What you typed for case 1 is dropped")


def test_catching_up_quotes_the_ticks_of_an_open_dialog(page, served):
    project = make_project(served.folder)
    visit(page, served, "see/table")
    button(page, "Explain or grade case 3-3").click()
    question(page)
    page.keyboard.press("2")
    button(page, "Why?").click()
    tick = page.get_by_label("a makes it at least medium")
    expect(tick).to_be_visible()
    project.update(rename_columns={"b": "height"})
    tick.check()
    button(page, "Catch up").click()
    expect(banner(page)).to_contain_text("3-3 was not saved: “a makes it at least medium”.")


def test_catching_up_quotes_the_number_of_a_tried_case(page, served):
    project = make_project(served.folder, spec=SPEC | {"number": {"cuts": [5, 8]}})
    project.answer("3-3", number=6)
    visit(page, served, "finish/new")
    page.get_by_label("a", exact=True).press("Enter")
    page.get_by_text("Save this case as an answer").click()
    page.get_by_label("Its number").fill("9.5")
    project.update(rename_columns={"b": "height"})
    button(page, "Save the answer").click()
    button(page, "Catch up").click()
    expect(banner(page)).to_contain_text("the case that you tried was not saved: “9.5”.")


def test_a_parts_rule_follows_the_part_and_is_quoted_once_that_is_gone(page, served):
    project = hiring.settled(served.folder)
    visit(page, served, "setup", project.path.name)
    expect(button(page, "See what would change")).to_be_visible()
    go_to(page, f"#/project/{project.path.name}/rules?part=stability")
    page.get_by_label("Grade", exact=True).select_option("fair")
    button(page, "Add a condition").click()
    project.update(rename_grades={"fair": "middling"}, part="stability")
    project.update(rename_columns={"stability": "footing"})
    go_to(page, f"#/project/{project.path.name}/setup")
    expect(button(page, "See what would change")).to_be_visible()
    expect(page.locator("#unsaved .notice")).to_have_count(1)  # nothing was typed in this form
    go_to(page, f"#/project/{project.path.name}/rules?part=footing")
    expect(page.get_by_label("Grade", exact=True)).to_have_value("middling")
    project.update(spec=project.spec.flattened())
    page.reload()
    expect(banner(page)).to_contain_text("fits no part now. It said “middling if ")


def test_undoing_a_rename_is_not_taken_for_another_table(page, served):
    project = wide_project(served)
    renamed = project.update(rename_columns={"a": "width"})
    question(visit(page, served))
    page.keyboard.press("n")
    page.keyboard.type("ask Ada")
    project.undo(renamed["entry"])
    page.reload()
    expect(banner(page)).to_contain_text("Renamed “width” to “a”.")
    expect(banner(page)).not_to_contain_text("Brought in")
