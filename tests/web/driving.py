"""Using the page as a person does."""

from playwright.sync_api import expect

from tests.web.serving import GRADES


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
    expect(page.locator(".grades button").first).to_have_attribute("aria-disabled", "false")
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


def choose_file(page, served, name, content):
    page.goto(served.address)
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)


def expect_rows(page, answered, implied, estimated):
    words = [f"{answered} answered", f"{implied} implied", f"{estimated} estimated"]
    expect(page.get_by_role("list", name="Rows").get_by_role("listitem")).to_have_text(words)
