"""The main path in Firefox: from a file to the graded table."""

import polars as pl

from monograde.project import Project
from tests.web.driving import PATIENCE, find_browser
from tests.web.firefox import Firefox
from tests.web.looks import BROKEN, OUT_OF_REACH
from tests.web.serving import GRADES

READY = '//*[contains(@class, "grades")]/button[@aria-disabled="false"]'
DRAWN = "() => document.querySelector('main h1') && !document.querySelector('[aria-busy=true]')"
FAILED = "() => [...document.querySelectorAll('main [role=alert]')].map((e) => e.innerText)"


def test_from_a_file_to_the_graded_table(served, tmp_path):
    program = find_browser("MONOGRADE_FIREFOX", "firefox-esr", "firefox")
    rows = [(debt, years) for debt in (107_941, 250_000, 900_500) for years in (1, 2, 3)]
    wanted = [
        GRADES[(debt < 900_000) * (years > 1) * (1 + (debt < 200_000))] for debt, years in rows
    ]
    table = tmp_path / "loans.csv"
    pl.DataFrame(rows, schema=["debt", "years"], orient="row").write_csv(table)

    with Firefox(program, tmp_path, PATIENCE // 1000) as firefox:

        def check():
            firefox.until(lambda: firefox.evaluate(DRAWN))
            assert [firefox.evaluate(f) for f in (FAILED, BROKEN, OUT_OF_REACH)] == [[]] * 3

        def press_and_wait(keys):
            before = firefox.find("//main//h1")
            firefox.press(keys)
            firefox.until(lambda: firefox.find("//main//h1") != before)

        firefox.send("Navigate", url=served.address)
        firefox.fill('//*[contains(@class, "drop")]//input[@type="file"]', str(table))
        firefox.choose("Direction of debt", "More lowers the grade")
        firefox.choose("Direction of years", "More raises the grade")
        firefox.fill(firefox.control("Grades, lowest first"), ", ".join(GRADES))
        firefox.click("Start grading")

        firefox.find(READY)
        check()
        press_and_wait("s")
        press_and_wait("u")
        firefox.click("Rules")
        firefox.choose("Bound", "at most")
        firefox.click("Add a condition")
        firefox.find('//p[contains(., "It covers 3 rows")]')
        firefox.click("State this rule")
        firefox.find('//*[.="The rule settled 3 rows."]')
        firefox.click("Grade")
        firefox.find(READY)
        while (title := firefox.text("//main//h1")).startswith("Case "):
            firefox.find(READY)
            press_and_wait(str(GRADES.index(wanted[int(title.removeprefix("Case ")) - 1]) + 1))
        for screen in ("See", "Curves", "Table", "Resolve", "Finish", "Scorecard", "Results"):
            firefox.click(screen)
            firefox.find(f'//a[@aria-current="page" and .="{screen}"]')
            check()
        firefox.click("The graded table as CSV")
        (saved,) = firefox.until(
            lambda: [f for f in tmp_path.glob("*graded.csv") if f.stat().st_size]
        )

    assert pl.read_csv(saved)["grade"].to_list() == wanted
    (path,) = served.folder.iterdir()
    assert Project(path).progress()["estimated"] == 0
