"""Editing, signing, revising and comparing the scorecard on the page, and a new file's drift."""

import json
import sqlite3
import zipfile

import numpy as np
import polars as pl
import pytest
from playwright.sync_api import expect

from monograde import Project, Scorecard, Spec
from tests.project import hiring
from tests.web.driving import button, download, enter, go_to, link, settled, tab_to, visit
from tests.web.looks import WINDOWS, awkward_spec, awkward_table, check_looks
from tests.web.serving import SPEC, make_project, truth
from tests.web.starting import review, save

HTML = "<img src=x onerror=alert(1)>"
MORE = "Start from another card, or compare with a file"
SCORECARD = "#/project/square.monograde/finish/scorecard"
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def graded_square(folder):
    """With a signed card: each of `a` and `b` gives 10 points from 3 on."""
    project = make_project(folder)
    for id in ("1-1", "5-5", "1-5"):
        project.answer(id, truth(id))
    points = [{"column": name, "breaks": [3], "points": [0, 10], "blank": 0} for name in "ab"]
    card = {"points": points, "cutoffs": [10, 20], "overrides": []}
    project.sign(card=project.scorecard().to_dict() | card, by="Ann")
    return project


def open_editor(page, served, name="square.monograde"):
    enter(visit(page, served, "finish/scorecard", name), button(page, "Edit, sign or compare"))
    expect(gist(page)).to_contain_text("It is the same as")


def gist(page):
    return page.locator(".card-bar [role=status]")


def box(page, label):
    return page.get_by_label(label, exact=True)


def group(page, name):
    """With the faults that are shown at it."""
    return page.get_by_role("group", name=name, exact=True).locator("..")


def retype(page, label, text):
    tab_to(page, box(page, label))
    page.keyboard.press("Control+a")
    page.keyboard.type(text)


def edited(page):
    return Scorecard.load(download(page, "The scorecard for a system as JSON"))


def test_a_card_is_edited_and_signed_by_keyboard_on_a_phone(page, served):
    project = graded_square(served.folder)
    page.set_viewport_size(WINDOWS["phone"])
    open_editor(page, served)
    retype(page, "Break 1 of a", "4")
    expect(gist(page)).to_have_text(
        "5 of 25 rows (20%) get another grade than from the signed card."
    )
    expect(gist(page)).to_be_in_viewport()
    expect(page.get_by_text("Agreement: low")).to_be_in_viewport()
    moves = page.get_by_role("list", name="Moves").get_by_role("listitem")
    expect(moves).to_have_text(["medium to low 2 rows", "high to medium 3 rows"])
    card = edited(page)
    counts = zip(card.agreement.agreeing, card.agreement.predicted, strict=True)
    meters = page.get_by_role("list", name="Agreement by grade").locator("li > :last-child")
    expect(meters).to_have_text([f"{same} of {rows}" for same, rows in counts][::-1])

    page.reload()
    expect(box(page, "Break 1 of a")).to_have_value("4")
    enter(page, button(page, "Show these rows"))
    ids = [f"3-{b}" for b in range(1, 6)]
    expect(page.get_by_role("rowheader")).to_have_text(ids)
    assert pl.read_csv(download(page, "Download as CSV"))["id"].to_list() == ids
    page.keyboard.press("Escape")

    assert project.signature()["by"] == "Ann"
    enter(page, button(page, "Sign…"))
    retype(page, "Signed by", HTML)
    page.keyboard.press("Enter")
    expect(page.get_by_text(f"Scorecard {card.fingerprint} was signed by {HTML}")).to_be_visible()
    assert project.scorecard().points[0].breaks == (4,)
    enter(page, link(page, "Resolve"))
    enter(page, page.get_by_role("button", name=f"signing of scorecard {card.fingerprint}"))
    expect(page.get_by_text("Taken back.", exact=True)).to_be_visible()
    assert project.signature()["by"] == "Ann"


def test_each_fault_is_shown_at_its_place_and_no_figure_outlives_the_card(page, served):
    project = graded_square(served.folder)
    open_editor(page, served)
    box(page, "Points for b: band 1").fill("15")
    expect(group(page, "The points of b")).to_contain_text("fall as a case gets better")
    box(page, "Break 1 of a").fill("three")
    expect(group(page, "The points of a")).to_contain_text("Type it like 3.")
    box(page, "Cut-off for high").fill("5")
    button(page, "Add a rule").click()
    box(page, "Value of condition 1 of rule 1").fill("2")
    box(page, "Test of condition 1 of rule 1").select_option("is at least")
    expect(group(page, "Rule 1")).to_contain_text("but not for worse ones")
    expect(gist(page)).to_contain_text("it has 4 faults")
    expect(page.get_by_role("list", name="Agreement by grade")).to_have_count(0)
    expect(button(page, "Sign…")).to_be_hidden()
    check_looks(page)
    button(page, "The scorecard as Text").click()
    expect(page.locator("main [role=alert]")).to_contain_text("Nothing was downloaded.")
    button(page, "Go to the fault").click()
    expect(group(page, "The points of a").locator(":focus")).to_have_count(1)
    for _ in range(6):
        button(page, "Undo").click()
    expect(gist(page)).to_have_text("It is the same as the signed card.")
    assert edited(page).fingerprint == project.signature()["card"]


def test_a_contradicted_card_is_revised_and_a_stated_rule_is_kept(page, served):
    project = graded_square(served.folder)
    project.add_rule({"a": 1}, at_most="medium")
    project.add_rule({"b": 1}, at_most="low")
    project.answer("3-3", "medium", by="Bob")
    visit(page, served, "finish/scorecard")
    warning = page.locator(".notice.warn")
    expect(warning).to_contain_text("It breaks a newer stated rule: low if b is at most 1")
    warning.get_by_text("Show the answers against it").click()
    expect(warning.get_by_role("listitem")).to_have_text("Case 3-3: medium by Bob")
    check_looks(page)
    button(page, "Revise it").click()
    expect(page.get_by_role("list", name="Changes")).to_contain_text(
        "New rule: low if b is at most 1"
    )
    assert edited(page).fingerprint == project.scorecard(revise=True).fingerprint

    page.get_by_text(MORE).click()
    button(page, "Start from the signed card").click()
    expect(page.locator(".faulty")).to_contain_text("This breaks a stated rule: low if b is at")
    button(page, "Apply the stated rule last").click()
    expect(group(page, "Rule 1").get_by_text("stated")).to_be_visible()
    button(page, "Add a rule").click()
    box(page, "Bound of rule 2").select_option("at least")
    box(page, "Test of condition 1 of rule 2").select_option("is at least")
    box(page, "Value of condition 1 of rule 2").fill("5")
    expect(group(page, "Rule 2")).to_contain_text("This breaks a stated rule")
    button(page, "Move up rule 2").click()
    expect(gist(page)).to_contain_text("4 of 25 rows")
    button(page, "Sign…").click()
    box(page, "Signed by").fill("Ann")
    button(page, "Sign").click()
    expect(page.get_by_text("Signed.", exact=True)).to_be_visible()
    assert not project.signature()["contradicted"]


def test_a_short_fit_and_a_file_are_compared_and_every_form_is_of_the_edit(page, served, tmp_path):
    project = graded_square(served.folder)
    open_editor(page, served)
    page.get_by_text(MORE).click()
    button(page, "Revise the signed card").click()
    expect(page.get_by_text("No small change does better")).to_be_visible()
    box(page, "Most terms").fill("1")
    page.keyboard.press("Enter")
    expect(page.get_by_text(project.scorecard(terms=1).outline()["name"])).to_be_visible()

    path = tmp_path / "last year.json"
    path.write_text("a,b\n1,2\n")
    page.locator("input[type=file]").set_input_files(path)
    expect(page.locator("main [role=alert]")).to_contain_text("last year.json: This")
    path.write_text(json.dumps(project.scorecard().to_dict() | {"cutoffs": [10, None]}))
    page.evaluate(DROP, [path.name, path.read_text()])
    expect(page.get_by_role("heading", name="Compared with last year.json")).to_be_visible()
    button(page, "Edit that file’s card").click()
    expect(gist(page)).to_have_text(
        "9 of 25 rows (36%) get another grade than from the signed card."
    )

    card = edited(page)
    assert card.cutoffs == (10, None)
    assert download(page, "The scorecard as Text").read_text("utf-8").strip() == card.text()
    assert zipfile.is_zipfile(download(page, "The scorecard as Excel"))
    assert download(page, "The scorecard for a system as DMN").read_text().strip() == card.dmn()
    postgres = download(page, "The scorecard with reasons as PostgreSQL").read_text()
    assert postgres.strip() == card.sql("postgres", reasons=True)
    sql = download(page, "The scorecard for a system as SQLite").read_text()
    query = f"select {sql} from (select 5 as a, 5 as b)"
    assert sqlite3.connect(":memory:").execute(query).fetchone() == ("medium",)

    button(page, "Close the editor").click()
    button(page, "Go on with your unsigned edit").click()
    expect(box(page, "Cut-off for high")).to_have_value("")


def test_an_unsigned_edit_follows_the_set_up_or_is_said_not_to_fit(page, served):
    project = graded_square(served.folder)
    open_editor(page, served)
    retype(page, "Break 1 of a", "4")
    link(page, "Set-up").click()
    button(page, "More about a").click()
    page.get_by_label("New name for a").fill("width")
    expect(review(page)).not_to_contain_text("unsigned")
    save(page)
    project.update(rename_grades={"high": "top"})
    go_to(page, SCORECARD)
    expect(box(page, "Break 1 of width")).to_have_value("4")
    expect(box(page, "Cut-off for top")).to_have_value("20")

    link(page, "Set-up").click()
    page.get_by_label("Direction of b").select_option("Leave out")
    expect(review(page)).to_contain_text("edit of the scorecard would no longer fit")
    save(page)
    go_to(page, SCORECARD)
    expect(page.get_by_text("It uses “b”, which is left out")).to_be_visible()
    project.undo()
    page.reload()
    expect(box(page, "Break 1 of width")).to_have_value("4")


def test_an_edit_follows_renamed_parts_and_grades_and_moved_cuts(served):
    def edit_of(name):
        sections = served.post("scorecard/fits", name).json()["sections"]
        return {"edition": served.get("", name)["edition"], "sections": sections}

    def carried(name, edit):
        return served.post("scorecard/edits", name, **edit).json()

    project = hiring.settled(served.folder)
    project.add_rule({"stability": "weak"}, at_most="poor")
    edit = edit_of(name := project.path.name)
    project.update(rename_grades={"weak": "frail", "strong": "firm"}, part="stability")
    project.update(rename_grades={"poor": "thin"}, part="means")
    project.update(rename_columns={"stability": "footing"})
    text = json.dumps(edit["sections"])
    for old, new in {"weak": "frail", "strong": "firm", "poor": "thin"}.items():
        text = text.replace(old, new)
    assert carried(name, edit) == {"sections": json.loads(text.replace("stability", "footing"))}
    project.update(spec=project.spec.flattened())
    assert carried(name, edit) == {"misfit": "the project has other parts"}

    project = make_project(served.folder, spec=SPEC | {"number": {"cuts": [5, 8]}})
    for id in ("1-1", "5-5", "1-5", "5-1"):
        project.answer(id, number=sum(map(int, id.split("-"))))
    edit = edit_of(name := project.path.name)
    project.update(spec=Spec.from_dict(SPEC | {"number": {"cuts": [4, 8]}}))
    assert carried(name, edit) == {"sections": edit["sections"]}
    project.update(spec=project.spec.reversed("a").reversed("b"))
    assert "whose order" in carried(name, edit)["misfit"]


def test_a_signed_card_that_no_longer_fits_the_spec_gives_way_to_a_new_one(page, served):
    project = graded_square(served.folder)
    project.update(spec=project.spec.without("b"))
    visit(page, served, "finish/scorecard")
    expect(page.locator(".notice.warn")).to_contain_text("the project has no column 'b'")
    button(page, "Fit a new card").click()
    expect(page.get_by_role("list", name="Changes")).to_contain_text("Points dropped for b")
    button(page, "Show these rows").click()
    moved = Project.compare(project, project.scorecard(fresh=True), project)["moved"]
    expect(page.get_by_role("dialog").get_by_role("status")).to_contain_text(f"of {moved}")


def test_columns_are_added_with_values_as_the_table_writes_them(page, served):
    table = awkward_table(7).rename({"Town of the nearest branch": HTML})
    spec = awkward_spec(table)
    spec["columns"][HTML] = spec["columns"].pop("Town of the nearest branch")
    project = make_project(served.folder, table, spec)
    project.sign(project.scorecard(terms=0))
    open_editor(page, served)
    typed = {
        "Gross annual household income": "$1,200,000",
        "Revolving credit utilisation": "12.5%",
        "Customer of the bank since": "03/04/2010",
    }
    for name in (*typed, HTML, "Security offered for the loan"):
        box(page, "The column to add").select_option(name)
        button(page, "Add this column").click()
        page.keyboard.type(typed.get(name, ""))
    box(page, f"The value to add to {HTML}").select_option("Dunby")
    button(page, f"Add this value to {HTML}").click()
    box(page, f"Points for {HTML}: Dunby").fill("−5")
    button(page, "Add a rule").click()
    box(page, "Column of condition 1 of rule 1").select_option("Security offered for the loan")
    box(page, "a guarantor in the family, in condition 1 of rule 1").check()
    expect(page.get_by_role("list", name="Changes")).to_contain_text("none at all or a guarantor")
    check_looks(page)
    points = edited(page).points
    assert [own.breaks for own in points[:3]] == [(1_200_000,), (0.125,), ("2010-04-03",)]
    assert (points[3].levels, points[3].points) == (("Ashby", "Dunby"), (0, -5))


def test_a_hierarchy_is_edited_section_by_section(page, served):
    project = hiring.settled(served.folder)
    open_editor(page, served, project.path.name)
    risk = page.get_by_role("region", name="The part risk")
    box(risk, "Cut-off for high").fill("x")
    expect(risk).to_contain_text("“x” is not a whole number.")
    expect(page.locator(".faulty")).to_have_count(1)
    button(page, "Undo").click()
    button(risk, "Add a rule").click()
    risk.get_by_label("Column of condition 1").last.select_option("defaults")
    risk.get_by_label("yes, in condition 1").last.check()
    expect(page.get_by_role("list", name="Changes")).to_contain_text("In the part risk: New rule")
    rows = hiring.table()
    moved = (rows["defaults"] == "yes").to_numpy()
    assert np.array_equal(edited(page).predict(rows) != project.scorecard().predict(rows), moved)
    expect(gist(page)).to_contain_text(f"{moved.sum()} of 60 rows")
    check_looks(page)


@pytest.mark.parametrize("shift", [0, 40])
def test_a_new_file_has_a_notice_only_if_it_has_drifted(page, served, tmp_path, shift):
    table = pl.DataFrame(np.random.default_rng(0).integers(0, 100, (600, 2)), [HTML, "b"])
    spec = {"grades": ["no", "yes"], "columns": dict.fromkeys(table.columns, "up")}
    make_project(served.folder, table[:300], spec).add_rule({HTML: 50}, at_least="yes")
    table[300:].with_columns(table[HTML][300:] + shift).write_csv(tmp_path / "new.csv")
    settled(visit(page, served, "finish/new"))
    page.locator("input[type=file]").set_input_files(tmp_path / "new.csv")
    expect(page.get_by_text("new.csv: 300 rows graded")).to_be_visible()
    drift = page.get_by_role("region", name="Drift")
    expect(drift).to_have_count(1 if shift else 0)
    if shift:
        expect(drift.get_by_role("listitem")).to_contain_text([f"{HTML}: its values are higher"])
        expect(drift).to_contain_text("From the project's table to these rows")
        check_looks(page)
