"""Files as people really drop them: several at once, zipped, or unlike the project's table."""

import io
import zipfile

import polars as pl
import pytest
from playwright.sync_api import expect

from monograde import Spec
from tests.web.driving import button, download, enter, press_and_wait, question, visit
from tests.web.looks import SMALL_PHONE, check_layout
from tests.web.serving import SPEC, answers_in, make_project, square
from tests.web.starting import DROP, UP, choose, direct, open_file, refusal, start

SHEETS = {"ann.csv": "id,grade,by\n1-1,low,Ann\n", "bob.csv": "id,grade,by\n5-5,high,Bob\n"}


def test_several_sheets_are_all_read_and_a_faulty_one_is_named(page, served, project):
    expect(visit(page, served, "finish/team").get_by_text("Drop the filled-in")).to_be_visible()
    sheets = {"cy.csv": "id,grade\n2-2,lwo\n", **SHEETS}
    page.evaluate(DROP, [part for sheet in sheets.items() for part in sheet])
    expect(page.get_by_text("1 answer recorded from bob.csv.")).to_be_visible()
    expect(refusal(page)).to_contain_text("Nothing was recorded from cy.csv.")
    assert answers_in(project) == [("1-1", "low"), ("5-5", "high")]


def test_a_zip_of_sheets_is_read(served, project):
    def send(content):
        upload = served.client.post("/api/uploads?name=back.zip", content=content).json()
        return served.post("sheets", upload=upload).json()

    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.mkdir("sheets")
        for name, text in (SHEETS | {".DS_Store": "x"}).items():
            archive.writestr(f"sheets/{name}", text), archive.writestr(f"__MACOSX/._{name}", "x")
    assert [(s["name"], s["read"]["recorded"]) for s in send(content.getvalue())] == [
        ("ann.csv", 1),
        ("bob.csv", 1),
    ]
    assert "Unpack it" in send(content.getvalue()[:50])["message"]


@pytest.mark.parametrize("order", ["up", "same"])
def test_new_cases_with_a_renamed_column_a_total_and_yes_and_no(page, served, order):
    table = pl.DataFrame({"pay": [10, 20, 10, 20], "owner": [False, False, True, True]})
    spec = {"grades": ["no", "yes"], "columns": {"pay": "up", "owner": order}}
    project = make_project(served.folder, table, spec)
    for id, name in enumerate(["no", "no", "yes", "yes"], 1):
        project.answer(id, name)
    page.set_viewport_size(SMALL_PHONE)
    visit(page, served, "finish/new")
    new = "who,salary,owner\nAl,20,Yes\nBo,10,No\nCy,15,no\nTotal,45,\n"
    choose(page, "Choose a file", "may.csv", new)
    for label in ("salary", "Leave it out", "Take “Yes” as TRUE and “No” as FALSE"):
        pressed = page.get_by_role("button", name=label)
        expect(pressed).to_be_visible()
        check_layout(page)
        enter(page, pressed)
    expect(page.get_by_text("took the column “salary” as pay, “Yes” as")).to_be_visible()
    graded = pl.read_csv(download(page, "Download as CSV"))
    assert graded["owner", "grade", "source"].rows() == [
        ("Yes", "yes", "implied"),
        ("No", "no", "implied"),
        ("no", "no", "implied"),
    ]
    assert project.spec == Spec.from_dict(spec)


def test_a_spec_dropped_on_the_first_screen_waits_for_its_table(page, served):
    open_file(page, served, Spec.from_dict(SPEC).to_toml(), "spec.toml")
    expect(page.get_by_text("spec.toml is a saved spec.")).to_be_in_viewport()
    page.reload()
    choose(page, "Choose a file", "square.csv", square().write_csv())
    assert start(page, served, grades=None).spec == Spec.from_dict(SPEC)


def test_grades_whose_names_hold_two_dots_can_be_given(page, served):
    open_file(page, served, "a,b,g\n1,4,0..50\n2,3,50..100\n3,2,\n4,1,\n")
    direct(page, a=UP, b=UP)
    page.get_by_label("Column with grades").select_option("g")
    button(page, "It is right").click()
    project = start(page, served, grades="0..50, 50..100")
    question(page), press_and_wait(page, "2"), question(page)
    page.keyboard.press("r"), page.keyboard.press("1"), press_and_wait(page, "2")
    expect(page.get_by_text(": 0..50 to 50..100.")).to_be_visible()
    given = [name for _, name in answers_in(project)]
    assert given == ["0..50", "50..100", "50..100", "0..50..50..100"]
    assert project.answer(1, given[-1])["grade"] == given[-1]
