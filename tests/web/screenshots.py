"""Draw the manual's pictures of the page again: python -m tests.web.screenshots

The page looks best, and is pictured, with the font Inter installed.
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect, sync_playwright

from monograde import Project, examples
from tests.web.driving import (
    CHROMIUM,
    PATIENCE,
    QUIET,
    button,
    find_browser,
    grade,
    question,
    settled,
    visit,
)
from tests.web.serving import Running
from tests.web.starting import choose, grades_box, open_file

IMAGES = Path(__file__).parents[2] / "docs" / "img"


def answer_some(project, n, grade_of):
    for _ in range(n):
        (asked,) = project.next()["questions"]
        project.answer(asked["id"], grade_of(asked))


def save(page, name, most=860):
    settled(page)
    page.mouse.move(0, 0)
    height = page.locator("main").evaluate("main => main.getBoundingClientRect().bottom")
    clip = {"x": 0, "y": 0, "width": 1160, "height": min(height - 20, most)}
    page.screenshot(path=IMAGES / f"{name}.png", clip=clip, full_page=True)


def cars(page, served):
    table, spec = examples.cars()
    path = served.folder / "fuel economy.monograde"
    project = Project.init(path, table.drop("mpg", "economy"), spec)

    def economy(asked):
        return table["economy"][project.casebook.find(asked["id"])]

    answer_some(project, 9, economy)
    grade(page, economy({"id": question(visit(page, served, name=path.name))}))
    question(page)
    save(page, "page")
    answer_some(project, 15, economy)
    save(visit(page, served, "finish/scorecard", path.name), "page-scorecard", 1400)
    project.answer(table["weight"].arg_min() + 1, "low", note="a slip of the finger")
    save(visit(page, served, "resolve", path.name), "page-resolve")


def incidents(page, served):
    path = served.folder / "incident priority.monograde"
    project = Project.init(path, *examples.incidents())
    columns, grades = project.spec.columns, project.spec.grades

    def priority(asked):
        rises = [
            c.levels.index(asked["values"][n]) / (len(c.levels) - 1) for n, c in columns.items()
        ]
        return grades[min(int(sum(rises) / len(rises) * len(grades)), len(grades) - 1)]

    visit(page, served, "rules", path.name)
    for _ in range(2):
        button(page, "Add a condition").click()
    page.get_by_text("It covers").wait_for()
    save(page, "page-rules")
    answer_some(project, 22, priority)
    save(visit(page, served, "see/map", path.name), "page-map")


def loans(page, served):
    table, spec = examples.loans()
    columns = dict(list(spec.columns.items())[:3])
    open_file(page, served, table.select(spec.id, *columns).write_csv(), "loans.csv")
    chosen = replace(spec, columns=columns, shares={})
    choose(page, "Use a saved spec", "loans.toml", chosen.to_toml())
    page.get_by_text("The form is filled in").wait_for()
    page.reload()  # keeps the choices, without that notice
    grades_box(page).wait_for()
    save(page, "page-setup", 1300)


def main():
    expect.set_options(timeout=PATIENCE)
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        served = Running(Path(folder))
        try:
            program = find_browser("MONOGRADE_CHROMIUM", *CHROMIUM)
            browser = playwright.chromium.launch(executable_path=program, args=QUIET)
            window = {"width": 1160, "height": 860}
            page = browser.new_page(
                viewport=window, device_scale_factor=1.5, reduced_motion="reduce"
            )
            loans(page, served)
            cars(page, served)
            incidents(page, served)
        finally:
            served.stop()


if __name__ == "__main__":
    main()
