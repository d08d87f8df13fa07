"""Using the start screen and the set-up forms as a person does."""

import io
import re

import xlsxwriter
from playwright.sync_api import expect

from monograde.project import Project
from tests.web.driving import button

UP, DOWN, LEVELS = "More raises the grade", "More lowers the grade", "Put its levels in order"
DROP = """([...files]) => {
    const dataTransfer = new DataTransfer();
    while (files.length > 0) {
        const [name, text] = files.splice(0, 2);
        dataTransfer.items.add(new File([text], name));
    }
    const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
    return !document.body.dispatchEvent(drop);
}"""
FOR_THE_TERMINAL = re.compile(
    r"`|\[file\]| --[a-z]|\b[a-z]+_(row|rows|format)\b|monograde [a-z]+ -"
)


def choose(page, label, name, content):
    """Press a button that asks for a file, and give it one."""
    content = content.encode() if isinstance(content, str) else content
    with page.expect_file_chooser() as chooser:
        button(page, label).click()
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})


def open_file(page, served, content, name="table.csv"):
    page.goto(served.address)
    choose(page, "Choose a file", name, content)


def direct(page, **directions):
    for name, direction in directions.items():
        page.get_by_label(f"Direction of {name}", exact=True).select_option(direction)


def grades_box(page):
    return page.get_by_label("Grades, lowest first")


def meaning(page, cell, column):
    return page.get_by_label(f"Meaning of {cell} in {column}", exact=True)


def refusal(page):
    """The notice of a refusal or a question, which must speak of no key or command."""
    notice = page.locator("main [role=alert]")
    assert not FOR_THE_TERMINAL.search(notice.inner_text())
    return notice


def started(page, served):
    """Wait for the Grade screen, and open the project's file afresh."""
    expect(page).to_have_url(re.compile("/grade$"))
    expect(page.locator(".grades, .empty").first).to_be_visible()
    (path,) = served.folder.iterdir()
    return Project(path)


def start(page, served, grades="low, high"):
    if grades:
        grades_box(page).fill(grades)
    button(page, "Start grading").click()
    return started(page, served)


def review(page):
    button(page, "See what would change").click()
    return page.get_by_role("region", name="What would change")


def save(page):
    button(page, "Save the change").click()
    expect(button(page, "Save the change")).to_have_count(0)
    expect(page.get_by_text("The change is saved.")).to_be_visible()


def workbook(formats=None, **sheets):
    """Each sheet is a list of rows; `formats` has a number format for some columns, by place."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content) as book:
        styles = {j: book.add_format({"num_format": code}) for j, code in (formats or {}).items()}
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                for j, cell in enumerate(row):
                    sheet.write(i, j, cell, styles.get(j) if i else None)
    return content.getvalue()
