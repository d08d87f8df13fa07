"""Changing a started project, and auditing a table, in a real browser."""

import json

import polars as pl
import pytest
from playwright.sync_api import expect

from monograde.project import Project
from monograde.tables import Spec, read_table
from tests.project.test_ssvc import document
from tests.web.driving import button, enter, link, visit
from tests.web.looks import SMALL_PHONE, awkward_spec, awkward_table, check_layout, check_looks
from tests.web.serving import SPEC, answers_in, make_project, square, truth
from tests.web.starting import (
    DOWN,
    LEVELS,
    UP,
    choose,
    direct,
    grades_box,
    meaning,
    open_file,
    refusal,
    review,
    save,
    start,
    started,
)

LOANS = "id,debt,age,history,g\nA,9,30,poor,low\nB,5,-1,good,mid\nC,1,50,good,high\nD,3,40,poor,\n"


def loans(page, served):
    """A project of three answers, started on the page, with its set-up on show."""
    open_file(page, served, LOANS, "loans.csv")
    direct(page, debt=DOWN, history=LEVELS)
    grades_box(page).fill("low, mid, high")
    page.get_by_label("Column with grades").select_option("g")
    page.get_by_label("Column that names").select_option("id")
    project = start(page, served, grades=None)
    link(page, "Set-up").click()
    return project


def test_grades_and_columns_are_mended_with_the_answers_kept_and_undo_takes_it_back(page, served):
    project = loans(page, served)
    before, revision = project.spec, project.revision
    button(page, "See what would change").click()
    expect(page.get_by_text("Nothing is changed yet.")).to_be_visible()
    page.get_by_label("Name of mid").fill("review")
    button(page, "Add a grade").click()
    page.keyboard.type("awful")
    button(page, "Move new grade 4 lower").click()
    for _ in range(2):
        page.keyboard.press("Enter")
    for name, new in {"debt": "owed", "id": "reference"}.items():
        button(page, f"More about {name}").click()
        page.get_by_label(f"New name for {name}").fill(new)
    direct(page, age=UP, history="Leave out")
    button(page, "More about age").click()
    page.get_by_label("A code in age").fill("-1")
    page.keyboard.press("Enter")
    page.get_by_label("A blank in age").select_option("What gives the highest grade")
    page.reload()
    expect(review(page)).to_contain_text("3 answers would stay in force")
    assert project.revision == revision
    save(page)

    mended = Project(project.path)
    assert mended.spec.to_dict() == {
        "grades": ["awful", "low", "review", "high"],
        "id": "reference",
        "columns": {"owed": "down", "age": {"order": "up", "blank": "highest", "missing": ["-1"]}},
    }
    assert mended.explain("B")["grade"] == "review"
    assert mended.progress()["answered"] == 3
    button(page, "Undo it").click()
    expect(page.get_by_text("The change is undone.")).to_be_visible()
    assert (project.spec, project.explain("B")["grade"]) == (before, "mid")


def test_the_review_names_what_is_lost_and_goes_when_the_form_changes(page, served):
    project = loans(page, served)
    project.add_rule({"history": "good"}, at_least="mid")
    direct(page, debt=UP)
    expect(review(page)).to_contain_text("More answers would clash")
    direct(page, debt=DOWN, history="Leave out")
    expect(button(page, "Save the change")).to_have_count(0)
    button(page, "Remove high").click()
    found = review(page)
    expect(found).to_contain_text("1 answer would be set aside")
    expect(found).to_contain_text("case C is high")
    expect(found).to_contain_text("1 stated rule would be set aside")
    page.get_by_label("Name of mid").fill("low")
    button(page, "See what would change").click()
    expect(refusal(page)).to_contain_text("repeats")
    button(page, "Discard the changes").click()
    expect(page.get_by_label("Name of high")).to_be_visible()
    button(page, "Rename the project").click()
    page.keyboard.type("Spring")
    page.keyboard.press("Enter")
    expect(page.locator("#project-name")).to_have_text("Spring")
    assert (project.name, len(answers_in(project))) == ("Spring", 3)


def test_a_newer_table_is_brought_in_with_a_renamed_column_and_a_new_level(page, served):
    project = loans(page, served)
    newer = "ref,owed,history\nE,2,fair\nB,5,good\nA,8,poor\n"
    choose(page, "Bring in a newer table", "april.csv", newer)
    button(page, "Keep the present table").click()
    expect(page.get_by_text("4 rows, 5 columns.")).to_be_visible()
    choose(page, "Bring in a newer table", "april.csv", newer)
    page.get_by_label("What became of debt").select_option("It is called owed here")
    page.get_by_label("Column that names").select_option("ref")
    meaning(page, "fair", "history").select_option("a level, above poor")
    found = review(page)
    expect(found).to_contain_text("3 answers would stay in force")
    expect(found).to_contain_text("2 answers would have no row")
    served.stop()
    served.start()
    page.goto(served.address)
    save(page)
    mended = Project(project.path)
    assert mended.casebook.edition.plain.rows() == [(2, "fair"), (5, "good"), (8, "poor")]
    assert answers_in(mended) == [("A@3", "low"), ("B", "mid"), ("C@5", "high")]
    link(page, "monograde").click()
    expect(page.get_by_text("april.csv · 3 rows")).to_be_visible()


def test_a_grid_gains_a_level_and_a_factor_is_renamed(page, served):
    page.goto(served.address)
    page.get_by_role("button", name="Incident priority").click()
    project = started(page, served)
    (name, column), *_ = project.spec.columns.items()
    rows = len(project.table)
    project.answer(project.ids[0], project.spec.grades[0])
    link(page, "Set-up").click()
    page.get_by_label("Factor", exact=True).first.fill("first")
    page.get_by_label("Levels, starting").first.fill(", ".join([*column.levels, "worse"]))
    expect(review(page)).to_contain_text(f"Renamed “{name}” to “first”")
    save(page)
    assert len(project.table) == rows + rows // len(column.levels)
    assert (project.table.columns[0], project.progress()["answered"]) == ("first", 1)


def test_a_spec_that_spells_a_column_otherwise_renames_nothing(page, served):
    make_project(served.folder, spec=SPEC | {"columns": {"A": "up"}})
    visit(page, served, "setup")
    button(page, "See what would change").click()
    expect(page.get_by_text("Nothing is changed yet.")).to_be_visible()


def test_what_is_intact_in_a_damaged_project_is_saved(page, served, project):
    project.answer("1-1", "low", note="a note to spoil")
    project.answer("5-5", "high")
    damaged = project.path.read_bytes().replace(b"a note to spoil", b"a note to SPOIL")
    project.path.write_bytes(damaged)
    page.goto(served.address)
    link(page, "square").click()
    button(page, "Save what is intact").click()
    expect(page.get_by_text("1 step could not be read.")).to_be_visible()
    assert answers_in(Project(served.folder / "square recovered.monograde")) == [("5-5", "high")]
    assert project.path.read_bytes() == damaged


def open_audit(page, served, content):
    page.goto(served.address)
    page.get_by_role("link", name="Audit a table").click()
    expect(page.get_by_text("Drop your graded table here")).to_be_visible()
    choose(page, "Choose a file", "graded.csv", content)


def test_an_audit_doubts_a_column_first_and_then_repairs_the_one_slip(page, served):
    table = square().with_columns(g=pl.col("id").map_elements(truth, pl.String))
    table[24, "g"] = "low"
    open_audit(page, served, table.with_columns(a=pl.format("{}0%", "a")).write_csv())
    direct(page, a=UP, b=DOWN)
    button(page, "Audit").click()
    expect(refusal(page)).to_contain_text("choose the column with the grades")
    grades_box(page).fill("low, medium, high")
    page.get_by_label("Column with the grades").select_option("g")
    page.get_by_label("Column that names").select_option("id")
    button(page, "Audit").click()
    expect(page.get_by_role("heading", level=2).nth(1)).to_have_text("Doubted columns")
    expect(page.get_by_text("“b” looks reversed.")).to_be_visible()
    button(page, "Reverse it and audit again").click()
    expect(page.get_by_text("Changing 1 grade mends every clash")).to_be_visible()
    page.reload()
    expect(page.locator(".comparison").first).to_contain_text("50%")
    for label in ("Download as Excel", "Download as CSV"):
        with page.expect_download() as download:
            button(page, label).click()
        repaired = read_table(download.value.path())
        assert repaired["repaired"].to_list() == [truth(id) for id in repaired["id"]]
    assert not list(served.folder.iterdir())
    button(page, "Start a project from it").click()
    project = start(page, served, grades=None)
    assert (project.spec.columns["b"].kind, len(answers_in(project))) == ("up", 25)


@pytest.mark.parametrize("afresh", [False, True])
def test_a_decision_table_needs_no_form(page, served, afresh):
    open_file(page, served, json.dumps(document()), "triage.json")
    button(page, "Grade its cases afresh" if afresh else "Take its outcomes as answers").click()
    project = started(page, served)
    assert project.progress()["answered"] == (0 if afresh else len(document()["mapping"]))
    assert (project.name, project.casebook.edition.generated) == ("triage", True)


def test_a_decision_table_fills_the_audits_form(page, served):
    open_audit(page, served, json.dumps(document()))
    button(page, "Audit").click()
    expect(page.get_by_text(f"No clashes in {len(document()['mapping'])} graded")).to_be_visible()
    button(page, "Start a project from it").click()
    assert start(page, served, grades=None).progress()["estimated"] == 0


def test_awkward_tables_fit_every_screen_and_html_stays_text(page, served):
    html = "<img src=x onerror=alert(1)>"
    table = awkward_table()
    spec = awkward_spec(table)
    spec["columns"][html] = [html, "plain"]
    odd = pl.Series([html, "plain", "NA"] * 20)
    known = pl.Series(spec["grades"] * 5)
    table = table.with_columns(odd.alias(html), known.alias("Rating given by the underwriter"))
    table = pl.concat(
        [
            table,
            table.head(1).with_columns(
                pl.lit("twin").alias(spec["id"]), pl.lit("AAA").alias(table.columns[-1])
            ),
        ]
    )
    name = "Applications_received_by_all_branches_in_the_first_quarter_<b>.csv"

    def check():
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        assert page.locator("main img").count() == 0
        check_looks(page)

    page.goto(served.address)
    page.get_by_role("link", name="Define a grid").click()
    grades_box(page).fill(", ".join(spec["grades"]))
    check()
    link(page, "monograde").click()
    expect(page.get_by_role("link", name="Audit a table")).to_be_visible()
    open_audit(page, served, table.write_csv())
    choose(page, "Use a saved spec", "spec.toml", Spec.from_dict(spec).to_toml())
    expect(page.get_by_text("The form is filled in")).to_be_visible()
    page.get_by_label("Column with the grades").select_option(table.columns[-1])
    button(page, "Audit").click()
    expect(page.get_by_text("The least repair")).to_be_visible()
    check()
    button(page, "Start a project from it").click()
    choose(page, "Choose another file", name, table.write_csv())
    expect(page.get_by_role("heading", level=1)).to_have_text(name)
    page.get_by_text("Does it look wrong?").click()
    page.get_by_text("Is a grade rare?").click()
    check()
    start(page, served, grades=None)
    link(page, "Set-up").click()
    button(page, "Remove AAA").click()
    expect(review(page)).to_contain_text("set aside")
    check()
    link(page, "monograde").click()
    expect(page.get_by_role("heading", name="Carry on")).to_be_visible()
    expect(page.get_by_text("61 rows")).to_be_visible()
    check()


def test_formulas_best_ranges_and_aliases_are_shown_and_survive_the_form(page, served, folder):
    columns = {
        "age": {"best": [25, 54]},
        "burden": {"order": "down", "formula": "amount / income", "missing": [-1]},
        "heat": {"levels": ["cold", "mild", "hot"], "worst": "mild", "aliases": {"c": "cold"}},
        "income": "up",
    }
    table = {"age": [19, 60], "amount": [3, 3], "income": [0, 0], "heat": ["c", "hot"]}
    spec = Spec.from_dict({"grades": ["no", "yes"], "columns": columns})
    project = Project.init(folder / "loans.monograde", table, spec)
    project.answer({"age": 30, "amount": 1, "income": 4, "heat": "hot"}, "yes")
    visit(page, served, "grade", "loans.monograde")
    for text in ("amount / income = 3 / 0", "infinite", "Best from 25 to 54", "Worst at mild"):
        expect(page.get_by_text(text, exact=True)).to_be_visible()

    visit(page, served, "see", "loans.monograde")
    page.get_by_label("Across").select_option("burden")
    expect(page.get_by_role("columnheader", name="infinite")).to_be_visible()
    link(page, "Curves").click()
    expect(page.get_by_text("age", exact=True)).to_have_count(1)
    visit(page, served, "finish/new", "loans.monograde")
    button(page, "Grade this case").click()
    expect(page.get_by_text("Understood as")).to_be_visible()

    link(page, "Set-up").click()
    expect(page.get_by_text("amount / income = 3 / 0 = infinite").first).to_be_visible()
    page.get_by_label("More about amount").click()
    page.get_by_label("New name for amount").fill("sum lent")
    review(page)
    save(page)
    renamed = spec.renamed(columns={"amount": "sum lent"})
    assert Project(project.path).spec.to_toml() == renamed.to_toml()


def audit_square(page, served, table, **directions):
    open_audit(page, served, table.write_csv())
    direct(page, **directions)
    grades_box(page).fill("low, medium, high")
    page.get_by_label("Column with the grades").select_option("grade")


def test_back_after_dropping_another_file_audits_that_file(page, served):
    table = square().with_columns(grade=pl.col("id").map_elements(truth, pl.String))
    slipped = table.clone()
    slipped[24, "grade"] = "low"
    audit_square(page, served, slipped, a=UP, b=UP)
    button(page, "Audit").click()
    expect(page.get_by_text("The least repair")).to_be_visible()
    link(page, "Change the set-up").click()
    choose(page, "Choose another file", "clean.csv", table.write_csv())
    expect(page.get_by_role("heading", level=1)).to_have_text("Audit clean.csv")
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("Audit of clean.csv")
    expect(page.get_by_text("No clashes in 25 graded rows")).to_be_visible()


def test_an_audited_export_counts_the_same_rows_in_the_form_and_the_result(page, served, project):
    project.answer("3-3", "medium")
    audit_square(page, served, project.graded(), a=UP, b=UP)
    expect(page.get_by_text("25 rows have a grade.", exact=True)).to_be_visible()
    button(page, "Audit").click()
    expect(page.get_by_text("No clashes in 25 graded rows")).to_be_visible()


def test_an_audit_offers_to_reverse_a_column_that_seems_not_to_count(page, served):
    table = square().with_columns(grade=pl.col("id").map_elements(truth, pl.String))
    audit_square(page, served, table, a=UP, b=UP)

    def doubting(route):
        doubt = {"column": "b", "verdict": "unfounded", "reversible": False}
        route.fulfill(json=route.fetch().json() | {"column_evidence": [doubt]})

    page.route("**/api/audits", doubting, times=1)
    button(page, "Audit").click()
    expect(button(page, "Leave it out and audit again")).to_be_visible()
    button(page, "Reverse it and audit again").click()
    expect(page.get_by_text("“b” looks reversed.")).to_be_visible()


def test_a_grids_answers_stay_when_a_level_is_respelt_and_a_factor_added(page, served):
    spec = {
        "grades": ["no", "yes"],
        "columns": {"harm": ["smal", "big"], "odds": ["rare", "often"]},
    }
    project = Project.init(served.folder / "square.monograde", None, Spec.from_dict(spec))
    project.answer({"harm": "smal", "odds": "often"}, "no")
    page.set_viewport_size(SMALL_PHONE)
    visit(page, served, "setup").get_by_label("Levels, starting").first.fill("small, big, vast")
    expect(page.get_by_label("What became of “smal”")).to_have_value("It is now called small")
    button(page, "Add a factor").click()
    page.keyboard.type("reach")
    page.get_by_label("Levels, starting").last.fill("one, many")
    page.get_by_label("Which level were the answers").select_option("many")
    expect(review(page)).to_contain_text("Renamed “smal” to “small”")
    check_layout(page)
    save(page)
    answered = project.graded().filter(source="answered")
    assert answered["harm", "odds", "reach", "grade"].rows() == [("small", "often", "many", "no")]


def test_a_newer_table_is_offered_an_id_and_brings_its_new_grades(page, served):
    table = pl.DataFrame({"ref": list("ABC"), "a": [1, 2, 3], "seen": "May", "g": ["low", "", ""]})
    spec = {"grades": ["low", "high"], "columns": {"a": "up"}}
    project = make_project(served.folder, table, spec, known="g")
    page.set_viewport_size(SMALL_PHONE)
    visit(page, served, "setup")
    expect(page.get_by_label("Direction of g").locator("option")).to_have_text(
        ["It holds the grades"]
    )
    newer = table.with_columns(seen=pl.lit("June"), g=pl.Series(["low", "", "high"])).write_csv()

    def bring_in_and_match():
        choose(page, "Bring in a newer table", "june.csv", newer)
        expect(page.get_by_label("Column with new grades")).to_have_value("g")
        review(page)
        button(page, "Match the rows by “ref”").wait_for()
        enter(page, button(page, "Match the rows by “ref”"))
        expect(page.get_by_text("1 grade in the table would be taken as answers.")).to_be_visible()

    bring_in_and_match()
    button(page, "Keep the present table").click()
    button(page, "See what would change").click()
    expect(page.get_by_text("Nothing is changed yet.")).to_be_visible()
    bring_in_and_match()
    save(page)
    assert answers_in(project) == [("A", "low"), ("C", "high")]


def test_odd_known_grades_count_as_another_or_none_and_two_grades_are_merged(page, served):
    open_file(page, served, "a,g\n1,reject\n2,TBD\n3,refer\n4,acept\n5,accept\n")
    direct(page, a=UP)
    grades_box(page).fill("reject, refer, accept")
    page.get_by_label("Column with grades").select_option("g")
    button(page, "Start grading").click()
    button(page, "Count it as no grade").click()
    expect(refusal(page)).to_contain_text("acept")
    page.set_viewport_size(SMALL_PHONE)
    button(page, "Count it as “accept”").click()
    project = started(page, served)
    assert [grade for _, grade in answers_in(project)] == ["reject", "refer", "accept", "accept"]
    link(page, "Set-up").click()
    button(page, "Remove refer").click()
    page.get_by_label("The answers that gave “refer”").select_option("Count them as accept")
    page.get_by_label("Name of accept").fill("lend")
    expect(review(page)).to_contain_text("Merged “refer” into “lend”")
    save(page)
    assert [grade for _, grade in answers_in(project)] == ["reject", "lend", "lend", "lend"]
