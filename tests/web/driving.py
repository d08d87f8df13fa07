"""Using the page as a person does."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.web.serving import GRADES

PATIENCE = 1000 * int(os.environ.get("MONOGRADE_PATIENCE", 60))  # a cold Numba cache is slow
# The shell is Chromium without its windows, and opens a page in half the time.
CHROMIUM = ["chromium-headless-shell", "chromium", "chromium-browser"]
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # The first saves a tenth of the time. The second is Playwright's, whose list this replaces.
    "--enable-features=NetworkServiceInProcess2,SkipListAccountsWithoutGaiaCookies",
]

# Playwright's own waits look again ever more seldom, which would double the time of each answer.
APPEARS = """async ([selector, patience]) => {
    for (const start = Date.now(); !document.querySelector(selector); ) {
        if (Date.now() - start > patience) throw new Error(`${selector} did not appear`);
        await new Promise((resolve) => setTimeout(resolve, 20));
    }
}"""


def find_browser(variable, *usual):
    """The program that the environment names, or else the first of `usual` on the path."""
    names = [os.environ[variable]] if os.environ.get(variable) else usual
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"the page was not tested: put {usual[0]} on PATH, or name the browser in {variable}"
        )
    return program


def visit(page, served, step="grade", name="square.monograde"):
    page.goto(f"{served.address}&project={name}")
    if step != "grade":
        go_to(page, f"#/project/{name}/{step}")
    return page


def go_to(page, place):
    """Change the address, and wait until the screen before has gone."""
    screen = page.locator("main > div").element_handle()
    page.evaluate("(place) => (location.hash = place)", place)
    screen.wait_for_element_state("hidden")


def question(page):
    """Wait until a question takes keys, and return its case's id."""
    page.evaluate(APPEARS, [".grades button[aria-disabled=false]", PATIENCE])
    return page.get_by_role("heading", name="Case ").last.inner_text().removeprefix("Case ")


def grade(page, name):
    """Answer the question on show by its key, wait for what follows, and return the case's id."""
    id = question(page)
    press_and_wait(page, str(GRADES.index(name) + 1))
    return id


def press_and_wait(page, key):
    """Press a key that replaces the case on show."""
    shown = page.locator(".grades, .empty").last.element_handle()
    page.keyboard.press(key)
    shown.wait_for_element_state("hidden")


def tab_to(page, target):
    """Press Tab until `target` has the focus."""
    expect(target).to_be_visible()
    element = target.element_handle()
    for _ in range(80):
        if element.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"The keyboard cannot reach {target}")


def enter(page, target):
    tab_to(page, target)
    page.keyboard.press("Enter")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def settled(page):
    """Wait until the screen is drawn in full, and check that no part of it failed."""
    expect(page.locator("main h1")).to_be_visible()
    expect(page.locator("[aria-busy=true], .waiting:not(:empty)")).to_have_count(0)
    expect(page.locator("main [role=alert]")).to_have_count(0)


def download(page, name):
    """Press a button, and return the path of the file that it gives."""
    with page.expect_download() as file:
        button(page, name).click()
    return file.value.path()


def sign(page, name):
    """Type the grader's name."""
    page.get_by_text(re.compile("^Grading (with others|as )")).click()
    page.get_by_label("Your name").fill(name)
    page.keyboard.press("Enter")


def expect_rows(page, answered, implied, estimated):
    words = [f"{answered} answered", f"{implied} implied", f"{estimated} estimated"]
    expect(page.get_by_role("list", name="Rows").get_by_role("listitem")).to_have_text(words)
