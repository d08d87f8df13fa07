"""The jobs of Finish from an empty folder, checked in a download or after a restart."""

import json
import sqlite3
import zipfile

import polars as pl
from playwright.sync_api import expect

from monograde import Project, Scorecard, Spec
from tests.project.small import reasons_on
from tests.tables.dexi_files import MODELS, save
from tests.web.driving import button, download, grade, link, question, settled, visit
from tests.web.serving import GRADES, answers_in
from tests.web.starting import UP, choose, direct, open_file, refusal, start, started, workbook

ROWS = [(pay, years) for pay in range(10, 70, 10) for years in range(1, 6)]


def deserved(pay, years):
    return GRADES[(pay >= 30) + (pay >= 50 and years >= 3)]


def begin(page, served, **more):
    """Drop a table of 30 rows on the start screen, and set it up."""
    table = pl.DataFrame(ROWS, schema=["pay", "years"], orient="row").with_columns(**more)
    open_file(page, served, table.write_csv(), "loans.csv")
    direct(page, pay=UP, years=UP)
    if "region" in more:
        direct(page, region="No order: compare like with like")
    return start(page, served, ", ".join(GRADES))


def answer(page):
    return grade(page, deserved(*ROWS[int(question(page)) - 1]))


def answer_all(page):
    while page.locator(".grades").count():
        answer(page)


def finish(page, view):
    link(page, "Finish").click()
    link(page, view).click()
    expect(link(page, view)).to_have_attribute("aria-current", "page")
    settled(page)


def restart(page, served):
    """Stop the server, start it again, and open the project from the start screen."""
    served.stop()
    served.start()
    page.goto("about:blank")
    page.goto(served.address)
    page.locator("main").get_by_role("link", name="loans").click()
    settled(page)


def test_a_rule_and_a_reason_reach_the_scorecard_and_every_download(page, served):
    project = begin(page, served, grade=pl.lit("mine"))
    link(page, "Rules").click()
    page.get_by_label("Bound").select_option("at most")
    button(page, "Add a condition").click()
    page.get_by_label("Value of pay").select_option("20")
    button(page, "State this rule").click()
    expect(page.get_by_text("The rule settled 10 rows.")).to_be_visible()
    link(page, "See").click(), link(page, "Table").click()
    button(page, "Explain or grade case 11").click()
    id = answer(page)
    button(page, "Why?").click()
    page.get_by_label("pay makes it at least").check()
    button(page, "Save the reasons").click()
    expect(page.get_by_text(f"The reasons for case {id} are kept")).to_be_visible()
    link(page, "Grade").click()
    question(page)
    answer_all(page)
    restart(page, served)
    assert (len(project.stated_rules()), len(reasons_on(project, id))) == (1, 1)

    wanted = [deserved(*row) for row in ROWS]
    finish(page, "Results")
    expect(page.get_by_text("The result is in “monograde_grade”")).to_be_visible()
    shares = page.get_by_role("list", name="Shares").locator("b")
    expect(shares).to_have_text(["20%", "47%", "33%"])
    graded = pl.read_csv(download(page, "The graded table as CSV"))
    assert graded["monograde_grade"].to_list() == wanted

    finish(page, "Scorecard")
    expect(page.locator("main")).to_contain_text("on all 30 rows")
    card = Scorecard.load(download(page, "The scorecard for a system as JSON"))
    assert card.predict(graded).tolist() == wanted
    sql = download(page, "The scorecard for a system as SQLite").read_text()
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE cases (pay, years)")
    database.executemany("INSERT INTO cases VALUES (?, ?)", ROWS)
    assert [row[0] for row in database.execute(f"SELECT {sql}\nFROM cases")] == wanted
    database.close()
    assert zipfile.is_zipfile(download(page, "The scorecard as Excel"))
    assert download(page, "The scorecard as Text").read_text().strip() == card.text()


def test_a_validation_is_asked_blind_and_its_result_is_shown(page, served):
    project = begin(page, served)
    answer(page), answer(page)
    before = project.graded()["grade"]
    finish(page, "Accuracy")
    page.get_by_label("Size").select_option("10 questions")
    button(page, "Start the validation").click()
    asked = [answer(page) for _ in range(4)]
    page.reload()
    expect(page.get_by_text("Validation: 5 of 10")).to_be_visible()
    expect(button(page, "Bounds")).to_have_count(0)
    asked += [answer(page) for _ in range(6)]
    expect(link(page, "See the result")).to_be_visible()
    restart(page, served)
    finish(page, "Accuracy")
    right = sum(before[int(id) - 1] == deserved(*ROWS[int(id) - 1]) for id in asked)
    expect(page.locator(".figure b")).to_have_text(f"{10 * right}%")
    counts = page.locator(".confusion tbody td").all_inner_texts()
    assert sum(int(count) for count in counts if count != "·") == 10
    assert (project.validation()["right"], len(answers_in(project))) == (right, 12)


def test_another_file_is_graded_with_its_counts_and_unknown_values(page, served):
    project = begin(page, served, region=pl.lit("north"))
    answer_all(page)
    restart(page, served)
    revision = project.revision
    finish(page, "New cases")
    choose(page, "Choose a file", "wrong.csv", "pay,region\n1,north\n")
    expect(page.locator("main [role=alert]")).to_contain_text("'years'")
    rows = [[70, 9, "north"], [65, 4, "north"], [5, 1, "North"], [55, 4, "nroth"]]
    header = ["pay", "years", "region"]
    choose(page, "Choose a file", "new.xlsx", workbook(May=[header, rows[0]], June=[header, *rows]))
    button(page, "June").click()
    expect(page.get_by_text("new.xlsx: 4 rows graded")).to_be_visible()
    expect(page.get_by_text("“nroth” (1 row)")).to_be_visible()
    graded = pl.read_csv(download(page, "Download as CSV"))
    assert graded["grade"].to_list()[:3] == ["high", "high", "low"]
    counts = page.get_by_role("list", name="Grades").get_by_role("listitem")
    expect(counts).to_have_text([f"{g}{(graded['grade'] == g).sum()}" for g in GRADES[::-1]])
    choose(
        page, "Choose a file", "odd.csv", "Pay,years,region\nTBD,4,north\n70,5+,north\n5,1,north"
    )
    expect(button(page, "Take “TBD” as a blank")).to_be_visible()
    expect(page.locator("input[type=file]")).to_have_value("")  # so it can be mended and chosen
    button(page, "Take “TBD” as a blank").click()
    button(page, "Take “5+” as a blank").click()
    expect(page.get_by_text("Taken as blanks: “TBD” in Pay and “5+” in years.")).to_be_visible()
    graded = pl.read_csv(download(page, "Download as CSV"))
    assert graded["Pay"].to_list() == ["TBD", "70", "5"]
    assert graded["source"].to_list() == ["estimated", "estimated", "implied"]
    assert project.revision == revision


def test_sheets_go_out_and_come_back_and_the_graders_are_compared(page, served):
    project = begin(page, served)
    finish(page, "Team")
    page.get_by_label("Graders, with commas").fill("Ann, Bob")
    page.get_by_label("Questions on each").fill("6")
    page.get_by_label("Format").select_option("CSV")
    given = []
    with zipfile.ZipFile(download(page, "Download the sheets")) as archive:
        sheets = {name: pl.read_csv(archive.read(name)) for name in sorted(archive.namelist())}
    for name, sheet in sheets.items():
        grades = [deserved(*row) for row in sheet["pay", "years"].rows()]
        given += zip(sheet["by"], map(str, sheet["id"]), grades, strict=True)
        filled = sheet.with_columns(grade=pl.Series(grades)).write_csv()
        choose(page, "Choose a file", name, filled)
        expect(page.get_by_text(f"{len(sheet)} answers recorded from {name}.")).to_be_visible()
    choose(page, "Choose a file", name, filled)
    expect(page.get_by_text(f"{len(sheet)} were recorded already.")).to_be_visible()
    restart(page, served)
    finish(page, "Team")
    expect(page.get_by_role("heading", level=3)).to_have_text(["Ann", "Bob"])
    expect(page.get_by_role("listitem").last).to_contain_text("that could be checked")
    expect(page.get_by_role("listitem").last).to_contain_text("held up, or 100%")
    logged = [(e["by"], e["id"], e["grade"]) for e in project.history() if e["kind"] == "answer"]
    assert sorted(logged) == sorted(given)


def test_a_colleagues_project_is_read_under_its_names(page, served, tmp_path):
    project = begin(page, served)
    other = Project.init(tmp_path / "bob.monograde", project.table, project.spec)
    other.answer(1, "low", by="Bob")
    other.update(
        spec=Spec.from_dict(other.spec.to_dict() | {"grades": [*other.spec.grades, "top"]})
    )
    other.answer(2, "top", by="Bob")
    finish(page, "Team")
    choose(page, "Choose a file", other.path.name, other.path.read_bytes())
    expect(page.get_by_text("1 answer recorded from bob.monograde.")).to_be_visible()
    expect(page.get_by_text("case 2 is top (Bob):")).to_be_visible()
    assert (answers_in(project), project.history()[-1]["by"]) == ([("1", "low")], "Bob")


def test_a_decision_table_shows_its_definitions_and_is_downloaded_once_finished(
    page, served, tmp_path
):
    spec = Spec.from_dict({"grades": GRADES, "columns": {"harm": ["small", "large"]}})
    made = Project.init(tmp_path / "made.monograde", None, spec)
    made.answer(1, "low"), made.answer(2, "high")
    made.export(tmp_path / "made.json", format="ssvc")
    table = json.loads((tmp_path / "made.json").read_text())
    for point in table["decision_points"].values():
        for value in point["values"]:
            value["definition"] = f"What {value['name']} means."
    (tmp_path / "policy.json").write_text(json.dumps(table))
    Project.init(served.folder / "square.monograde", tmp_path / "policy.json", None, grid=True)

    id = question(visit(page, served))
    expect(page.locator(".definition")).to_have_text(f"What {made.values(id)['harm']} means.")
    finish(page, "Results")
    button(page, "The decision table as CSV").click()
    expect(refusal(page)).to_contain_text("Nothing was downloaded.")
    link(page, "Grade").click()
    while page.get_by_text("Nothing left to ask").is_hidden():
        grade(page, ["low", "high"][int(question(page)) - 1])
    finish(page, "Results")
    assert pl.read_csv(download(page, "The decision table as CSV")).rows() == [
        ("small", "low"),
        ("large", "high"),
    ]
    assert (
        json.loads(download(page, "The decision table as SSVC").read_text())["mapping"]
        == table["mapping"]
    )


def test_a_dexi_model_starts_a_project_whose_scorecard_has_a_section_for_each_part(
    page, served, tmp_path
):
    path = save(tmp_path / "model.dxi", *MODELS["falling"])
    open_file(page, served, path.read_text("utf-8"), path.name)
    button(page, "Take its outcomes as answers").click()
    project = started(page, served)
    finish(page, "Scorecard")
    for title in ("The part cost", "The final grade"):
        expect(page.get_by_role("heading", name=title)).to_be_visible()
    written = download(page, "The scorecard for a system as DMN").read_text("utf-8")
    assert written.strip() == project.scorecard().dmn(project.name)
