"""The other screens in a real browser, and the whole job from end to end."""

import io

import polars as pl
import pytest
import xlsxwriter
from playwright.sync_api import expect

from monograde.project import Project
from monograde.tables import Spec
from monograde.web.routes import start
from tests.web.driving import (
    button,
    choose_file,
    enter,
    go_to,
    grade,
    link,
    press_and_wait,
    question,
    tab_to,
    visit,
)
from tests.web.serving import SPEC, answers_in, make_project, square, truth

STEPS = ["grade", "see/map", "see/curves", "see/table", "resolve", "finish"]


def only_project(served):
    (path,) = served.folder.iterdir()
    return Project(path)


def settled(page):
    expect(page.locator("main h1")).to_be_visible()
    expect(page.locator("[aria-busy=true]")).to_have_count(0)
    expect(page.locator("main [role=alert]")).to_have_count(0)


def test_from_upload_to_download_by_keyboard(page, served, tmp_path):
    rows = [(debt, history) for debt in (100, 500, 900) for history in ("good", "poor", "fair")]
    wanted = [
        ["low", "medium", "high"][
            (debt < 900 and history != "poor") + (debt == 100 and history == "good")
        ]
        for debt, history in rows
    ]
    table = tmp_path / "my loans.csv"
    table.write_text("debt;history\n" + "".join(f"{debt};{history}\n" for debt, history in rows))

    page.goto(served.address)
    with page.expect_file_chooser() as chooser:
        enter(page, button(page, "Choose a file"))
    chooser.value.set_files(table)
    expect(page.get_by_text("9 rows, 2 columns.")).to_be_visible()
    tab_to(page, page.get_by_label("Direction of debt"))
    page.keyboard.type("More l")
    tab_to(page, page.get_by_label("Direction of history"))
    page.keyboard.type("P")
    enter(page, button(page, "Move good higher"))
    page.keyboard.press("Enter")
    tab_to(page, page.get_by_label("Grades, lowest first"))
    page.keyboard.type("low, medium, high")
    with page.expect_download() as spec:
        enter(page, button(page, "Save the spec"))
    columns = {"debt": "down", "history": ["poor", "fair", "good"]}
    assert Spec.load(spec.value.path()).to_dict()["columns"] == columns
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")

    expect(page.get_by_label("Question")).to_be_visible()
    while not page.get_by_text("Nothing left to ask").is_visible():
        grade(page, wanted[int(question(page)) - 1])
    enter(page, link(page, "Get the results"))
    with page.expect_download() as download:
        enter(page, button(page, "The graded table as CSV"))
    graded = pl.read_csv(download.value.path())
    assert graded["debt", "history"].rows() == rows
    assert graded["grade"].to_list() == wanted
    assert only_project(served).progress()["estimated"] == 0


def test_a_grid_is_defined_and_fills_its_map(page, served):
    page.goto(served.address)
    page.get_by_role("link", name="Define a grid").click()
    button(page, "Start grading").click()
    expect(page.locator("main [role=alert]")).to_contain_text("Name at least one factor")
    button(page, "Add a factor").click()
    factors = {"cost": "under 1,000, over 1,000", "2": "sure,rare,likely", "1": "no, yes"}
    for place, (name, levels) in enumerate(factors.items()):
        page.get_by_label("Factor", exact=True).nth(place).fill(name)
        page.get_by_label("Levels, starting").nth(place).fill(levels)
    expect(page.get_by_text("2 × 3 × 2 = 12 cases")).to_be_visible()
    page.get_by_text("sure", exact=True).drag_to(page.get_by_text("likely", exact=True))
    page.get_by_label("Grades, lowest first").fill("low, medium, high")
    button(page, "Start grading").click()
    grade(page, "high")
    project = only_project(served)
    assert list(project.spec.to_dict()["columns"].items()) == [
        ("cost", ["under 1,000", "over 1,000"]),
        ("2", ["rare", "likely", "sure"]),
        ("1", ["no", "yes"]),
    ]
    link(page, "See").click()
    page.get_by_label("Up", exact=True).select_option("cost")
    expect(page.locator(".facets figcaption")).to_have_text(["1: no", "1: yes"])
    expect(page.get_by_label("high, answered")).to_have_count(1)
    expect(page.get_by_label("high, implied")).to_have_count(project.progress()["implied"])


def test_an_ambiguous_file_offers_its_choices(page, served):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as workbook:
        workbook.add_worksheet("Old").write_column("A1", ["due", "01/01/2020", "02/02/2020"])
        workbook.add_worksheet("New").write_column("A1", ["due", "01/02/2024", "02/01/2024"])
    choose_file(page, served, "book.xlsx", content.getvalue())
    button(page, "New").click()
    page.get_by_label("Direction of due").select_option("Later raises the grade")
    page.get_by_label("Grades, lowest first").fill("low, high")
    button(page, "Start grading").click()
    expect(page.locator(".notice")).to_contain_text("'01/02/2024' can be")
    expect(page.locator(".notice")).not_to_contain_text("[file]")
    button(page, "Dates like 31/12/2024").click()
    question(page)
    assert only_project(served).values(1) == {"due": "2024-02-01"}


def test_a_saved_spec_and_a_wrong_guess_about_the_header(page, served):
    choose_file(page, served, "plain.csv", b"fair,north\npoor,south\ngood,north\n")
    page.get_by_text("Does it look wrong?").click()
    page.get_by_label("Column names").select_option("There are none")
    expect(page.get_by_text("3 rows, 2 columns.")).to_be_visible()
    column = page.get_by_role("columnheader").first.inner_text()
    spec = Spec.from_dict({"grades": ["no", "yes"], "columns": {column: ["poor", "fair", "good"]}})
    file = {"name": "spec.toml", "mimeType": "text/plain", "buffer": spec.to_toml().encode()}
    page.locator("input[accept='.toml']").set_input_files(file)
    question(page)
    assert only_project(served).plain[column].to_list() == ["fair", "poor", "good"]


def test_a_reading_that_fails_can_be_left(page, served):
    choose_file(page, served, "short.csv", b"a,b\n1,2\n3,4\n")
    page.get_by_text("Does it look wrong?").click()
    page.get_by_label("Column names").select_option("In row 20")
    button(page, "Try again").click()
    expect(page.get_by_text("2 rows, 2 columns.")).to_be_visible()


@pytest.mark.parametrize("typed_first", [True, False])
def test_typed_grades_outrank_the_order_in_a_graded_column(page, served, typed_first):
    choose_file(page, served, "graded.csv", b"a,given\n3,high\n1,low\n2,medium\n4,\n")
    page.get_by_label("Direction of a").select_option("More raises the grade")
    steps = [
        lambda: page.get_by_label("Grades, lowest first").fill("low, medium, high"),
        lambda: page.get_by_label("Column with grades").select_option("given"),
    ]
    for step in steps if typed_first else reversed(steps):
        step()
    button(page, "Start grading").click()
    expect(page.get_by_label("Question")).to_be_visible()
    assert only_project(served).spec.grades == ("low", "medium", "high")


def test_the_box_of_grades_holds_what_will_be_used(page, served):
    choose_file(page, served, "graded.csv", b'a,old,new\n1,x,"yes, but"\n2,y,no\n')
    page.get_by_label("Direction of a").select_option("More raises the grade")
    box = page.get_by_label("Grades, lowest first")
    page.get_by_label("Column with grades").select_option("old")
    page.get_by_label("Column with grades").select_option("new")
    button(page, "Move no lower").click()
    expect(box).to_have_value("no; yes, but")
    box.fill("no yes")
    button(page, "Start grading").click()
    expect(page.get_by_text("Name at least two grades")).to_be_visible()
    box.fill("no; yes, but; yes")
    button(page, "Start grading").click()
    expect(page.get_by_label("Question")).to_be_visible()
    assert only_project(served).spec.grades == ("no", "yes, but", "yes")


def test_a_word_among_numbers_is_declared_a_blank(page, served):
    choose_file(page, served, "pay.csv", b"who,pay\nx,10\ny,unknown\nz,30\n")
    page.get_by_label("Direction of pay").select_option("More raises the grade")
    expect(page.get_by_text("taken as blanks: unknown")).to_be_visible()
    page.get_by_label("A blank in pay").select_option("The value that gives the lowest grade")
    page.get_by_label("Column that names").select_option("who")
    page.get_by_label("Grades, lowest first").fill("low, high")
    button(page, "Start grading").click()
    assert question(page) in ("x", "y", "z")
    entry = {"order": "up", "blank": "lowest", "missing": ["unknown"]}
    assert only_project(served).spec.to_dict()["columns"] == {"pay": entry}


def test_a_dropped_file_is_taken_unless_it_is_too_large(page, served, monkeypatch):
    drop = """(text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "../../dropped.csv"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    monkeypatch.setattr(start, "UPLOAD_LIMIT", 100)
    page.goto(served.address)
    expect(page.get_by_text("Drop your table here")).to_be_visible()
    page.evaluate(drop, "a,b\n" + "1,2\n" * 100)
    expect(page.get_by_text("The page takes files up to")).to_be_visible()
    page.evaluate(drop, "a,b\n1,2\n3,4\n")
    expect(page.get_by_text("2 rows, 2 columns.")).to_be_visible()


def test_a_clash_shows_both_names_and_either_answer_can_be_changed(page, served, project):
    project.answer("2-2", "high", by="first grader")
    project.answer("3-3", "low", by="second grader")
    visit(page, served)
    link(page, "1 clash to resolve").click()
    pair = page.locator(".clashes > li")
    expect(pair.locator("thead th")).to_contain_text(["by first grader", "by second grader"])
    expect(pair.locator("tr.differs")).to_have_text(["2a →3", "2b →3"])
    enter(page, button(page, "Change this answer, for case 2-2"))
    grade(page, "low")
    expect(page.get_by_text("No clashes")).to_be_visible()
    assert answers_in(project) == [("3-3", "low"), ("2-2", "low")]
    settled(page)
    button(page, "Undo the last step").click()
    expect(pair).to_have_count(1)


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
    expect(page.get_by_text("it clashes with another answer")).to_be_visible()
    assert project.history()[-1]["peeked"]


def test_a_new_case_is_graded_and_not_saved(page, served, project):
    project.answer("3-3", "high")
    visit(page, served, "finish")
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

    choose_file(page, served, "<b>.csv", table.write_csv().encode())
    page.get_by_label("Direction of <img").first.select_option("Put its levels in order")
    check()
    link(page, "monograde").click()
    expect(link(page, project.path.name)).to_be_visible()
    check()
    for step in STEPS:
        go_to(page, f"#/project/{project.path.name}/{step}")
        check()


def test_every_screen_works_before_the_first_answer(page, served):
    page.goto(served.address)
    page.get_by_role("button", name="Fuel economy").click()
    question(page)
    press_and_wait(page, "s")
    for step, words in zip(
        STEPS[1:],
        ["this is a guess", "No curves yet", "1–25 of 392", "No clashes", "only a guess"],
        strict=True,
    ):
        go_to(page, f"#/project/{only_project(served).path.name}/{step}")
        expect(page.get_by_text(words)).to_be_visible()
        settled(page)
