"""From a file or a grid to a started project, in a real browser."""

import polars as pl
import pytest
from playwright.sync_api import expect

from monograde.project import Project
from monograde.tables import Spec
from tests.web.driving import button, enter, link, tab_to
from tests.web.serving import SPEC, answers_in, make_project, square
from tests.web.starting import (
    DOWN,
    DROP,
    LEVELS,
    UP,
    choose,
    direct,
    grades_box,
    meaning,
    open_file,
    refusal,
    start,
    started,
    workbook,
)


def columns_of(project):
    return project.spec.to_dict()["columns"]


def test_a_table_is_set_up_by_keyboard_and_found_again_after_a_restart(page, served):
    open_file(page, served, "debt;history\n100;good\n500;poor\n900;fair\n", "my_loans.csv")
    expect(page.get_by_text("3 rows, 2 columns.")).to_be_visible()
    tab_to(page, page.get_by_label("Direction of debt"))
    page.keyboard.type("More l")
    tab_to(page, page.get_by_label("Direction of history"))
    page.keyboard.type("P")
    enter(page, button(page, "Move good higher"))
    page.keyboard.press("Enter")
    tab_to(page, grades_box(page))
    page.keyboard.type("low, high")
    enter(page, page.get_by_text("Is a grade rare?"))
    page.get_by_label("high, in %").fill("2,5%")
    with page.expect_download() as spec:
        enter(page, button(page, "Save the spec"))
    grades_box(page).press("Enter")
    project = started(page, served)
    assert project.spec == Spec.load(spec.value.path())
    assert columns_of(project) == {"debt": "down", "history": ["poor", "fair", "good"]}
    assert (project.name, project.spec.shares) == ("my loans", {"high": 0.025})
    expect(page.locator("#project-name")).to_have_text("my loans")

    project.answer(1, "high")
    served.stop()
    served.start()
    page.goto("about:blank")
    page.goto(served.address)
    expect(page.get_by_text("my_loans.csv · 3 rows · 1 answered · 2 grades")).to_be_visible()
    button(page, "Rename my loans").click()
    page.keyboard.type("../Loans: spring")
    page.keyboard.press("Enter")
    expect(link(page, "../Loans: spring")).to_be_visible()
    assert (Project(project.path).name, [*served.folder.iterdir()]) == (
        "../Loans: spring",
        [project.path],
    )


def test_a_long_list_of_projects_says_that_it_goes_on(page, served):
    for number in range(6):
        make_project(served.folder, name=f"p{number}.monograde")
    page.goto(served.address)
    expect(page.locator(".projects > li")).to_have_count(4)
    button(page, "Show all 6 projects").click()
    expect(page.locator(".projects > li")).to_have_count(6)
    page.keyboard.type("P0")
    expect(page.locator(".projects a")).to_have_text(["p0"])


def test_the_form_outlives_a_new_reading_back_a_reload_and_a_restart(page, served):
    content = "a,b\n1,x\n2,y\n3,x\n"
    open_file(page, served, content)
    direct(page, a=DOWN, b=LEVELS)
    button(page, "Move x higher").click()
    grades_box(page).fill("no, yes")
    page.get_by_label("Name of the project").fill("Mine")

    def kept():
        expect(page.get_by_label("Direction of a")).to_have_value(DOWN)
        expect(page.get_by_label("Levels of b").locator(".level span")).to_have_text(["y", "x"])
        expect(grades_box(page)).to_have_value("no, yes")

    page.get_by_text("Does it look wrong?").click()
    page.get_by_label("Column names").select_option("In row 20")
    expect(refusal(page)).to_contain_text("nothing in row 20")
    page.get_by_label("Column names").select_option("There are none")
    expect(page.get_by_text("4 rows, 2 columns.")).to_be_visible()
    page.get_by_label("Column names").select_option("Work it out")
    kept()
    page.go_back()
    link(page, "Go on setting it up").click()
    kept()
    page.reload()
    kept()
    served.stop()
    served.start()
    page.goto(served.address)
    expect(page).to_have_url(f"{served.origin}/#/table")  # it has taken the new token
    page.reload()
    choose(page, "Choose the file", "table.csv", content)
    kept()
    served.stop()
    served.start()
    page.goto(served.address)
    project = start(page, served, grades=None)
    assert (project.name, columns_of(project)) == ("Mine", {"a": "down", "b": ["y", "x"]})


def test_sheets_and_dates_are_asked_about_and_no_change_is_lost_meanwhile(page, served):
    old = [["due"], ["01/01/2020"], ["02/02/2020"]]
    new = [["due", "cost"], ["01/02/2024", 5], ["02/01/2024", 7]]
    open_file(page, served, workbook(Old=old, New=new), "book.xlsx")
    button(page, "Old").click()
    expect(page.get_by_label("Sheet")).to_have_value("Old")
    page.get_by_label("Sheet").select_option("New")
    expect(page.get_by_text("01/02/2024, which can be read in two ways")).to_be_visible()
    direct(page, due="Later raises the grade")
    grades_box(page).fill("low, high")
    button(page, "Start grading").click()
    expect(refusal(page)).to_contain_text("'01/02/2024' can be")
    direct(page, cost=DOWN)
    refusal(page).get_by_role("button").first.click()
    project = started(page, served)
    assert project.values(1) == {"due": "2024-02-01", "cost": 5}
    assert columns_of(project) == {"due": "up", "cost": "down"}


def test_a_total_and_a_footnote_are_left_out_with_a_click(page, served):
    rows = "".join(
        f"{name},{n}0,{size}\n"
        for n, (name, size) in enumerate(zip("abcd", "SLSL", strict=True), 1)
    )
    open_file(page, served, f"name,cost,size\n{rows}Total,100,\ndraft,,unsure\n")
    direct(page, cost=UP, size=LEVELS)
    button(page, "Leave out row 6").click()
    expect(page.get_by_text("Left out: draft")).to_be_visible()
    button(page, "Leave out row 1").click()
    button(page, "Put back a").click()
    expect(page.get_by_text("5 rows, 3 columns.")).to_be_visible()
    grades_box(page).fill("low, high")
    button(page, "Start grading").click()
    refusal(page).get_by_role("button", name="Leave it out").click()
    project = started(page, served)
    assert project.table["name"].to_list() == list("abcd")
    assert columns_of(project)["size"] == ["S", "L"]


def test_odd_cells_among_numbers_are_given_a_meaning(page, served):
    ages = ["30", "65+", "<5", "TBD", "40", "999", "50", "20"]
    open_file(page, served, pl.DataFrame({"who": list("abcdefgh"), "age": ages}).write_csv())
    direct(page, age=UP)
    expect(page.get_by_label("Value of <5 in age")).to_have_value("4")
    page.get_by_label("Value of 65+ in age").fill("70")
    expect(meaning(page, "TBD", "age")).to_have_value("a blank")
    button(page, "More about age").click()
    page.get_by_label("A code in age").fill("999")
    page.keyboard.press("Enter")
    page.get_by_label("A blank in age").select_option("What gives the lowest grade")
    page.get_by_label("Column that names").select_option("who")
    project = start(page, served)
    assert project.casebook.edition.plain["age"].to_list() == [30, 70, 4, None, 40, None, 50, 20]
    assert (project.spec.columns["age"].blank, project.spec.id) == ("lowest", "who")


def test_dashes_and_na_can_be_levels_values_and_grades(page, served):
    rows = ["+,low,EU,+,car", "-,NA,NA,-,none", "0,high,EU,0,house", "0,unsure,,,guarantor"]
    open_file(page, served, "\n".join(["trend,risk,region,g,cover", *rows]))
    direct(page, trend=LEVELS, risk=LEVELS, region="No order: compare like with like")
    meaning(page, "NA", "risk").select_option("a level, the lowest")
    button(page, "Take unsure out of the order").click()
    meaning(page, "NA", "region").select_option("a value like the others")
    direct(page, cover="Only some levels compare")
    page.get_by_label("Line 1 of cover, lowest").fill("none, car, house")
    page.get_by_label("Line 2 of cover, lowest").fill("none, guarantor")
    page.get_by_label("Column with grades").select_option("g")
    button(page, "It is right").click()
    project = start(page, served, grades=None)
    assert project.casebook.edition.plain.rows()[1:] == [
        ("-", "NA", "NA", "none"),
        ("0", "high", "EU", "house"),
        ("0", None, None, "guarantor"),
    ]
    assert project.spec.columns["cover"].chains == (("none", "car", "house"), ("none", "guarantor"))
    assert (project.spec.grades, answers_in(project)[1]) == (("-", "0", "+"), ("2", "-"))


@pytest.mark.parametrize("form", ["csv", "xlsx"])
def test_the_suggested_levels_of_formatted_columns_work(page, served, form):
    text = 'p,m,t,d\n50%,"$1,200",TRUE,25/03/2024\n5%,$30,FALSE,01/02/2024\n'
    cells = [list("pmtd"), [0.5, 1200, True, 45376], [0.05, 30, False, 45323]]
    book = workbook({0: "0%", 1: "$#,##0", 3: "dd/mm/yyyy"}, Only=cells)
    open_file(page, served, text if form == "csv" else book, f"t.{form}")
    expect(page.get_by_role("cell", name="$1,200")).to_be_visible()
    expect(page.get_by_text("Sheet: Only")).to_have_count(int(form == "xlsx"))
    direct(page, **dict.fromkeys("pmtd", LEVELS))
    project = start(page, served)
    assert project.casebook.edition.plain.row(0)[:3] == ("50%", "$1,200", "TRUE")
    assert project.answer(2, "high")["settled"] == 2


def test_known_grades_are_put_in_the_order_that_fits_and_that_is_confirmed(page, served):
    open_file(page, served, "a,given\n3,accept\n1,reject\n2,review\n4,\n")
    page.get_by_label("Column with grades").select_option("given")
    direct(page, a=DOWN)
    expect(page.get_by_text("It fits the directions")).to_be_visible()
    expect(grades_box(page)).to_have_value("accept, review, reject")
    direct(page, a=UP, given=LEVELS)
    button(page, "Start grading").click()
    expect(page.get_by_text("reject < review < accept")).to_be_visible()
    button(page, "Yes, go on").click()
    expect(refusal(page)).to_contain_text("cannot order the rows too")
    button(page, "Give given no direction").click()
    project = started(page, served)
    assert project.spec.grades == ("reject", "review", "accept")
    assert (len(answers_in(project)), project.progress()["clashes"]) == (3, 0)


def test_typed_grades_outrank_a_column_and_one_that_is_missing_can_be_added(page, served):
    open_file(page, served, 'a,given\n3,"yes, but"\n1,no\n2,maybe\n')
    direct(page, a=DOWN)
    grades_box(page).fill("no; maybe")
    page.get_by_label("Column with grades").select_option("given")
    button(page, "Start grading").click()
    button(page, "Add “yes, but” to the grades").click()
    expect(grades_box(page)).to_have_value("no; maybe; yes, but")
    assert start(page, served, grades=None).spec.grades == ("no", "maybe", "yes, but")


def test_only_the_answered_rows_of_an_export_become_answers(page, served, tmp_path):
    earlier = make_project(tmp_path)
    earlier.answer("2-2", "low")
    earlier.answer("4-4", "high")
    earlier.export(tmp_path / "graded.csv")
    open_file(page, served, (tmp_path / "graded.csv").read_bytes())
    direct(page, a=UP, b=UP)
    page.get_by_label("Column that names").select_option("id")
    page.get_by_label("Column with grades").select_option("grade")
    expect(page.get_by_text("2 rows have a grade. 23 other rows")).to_be_visible()
    assert answers_in(start(page, served, "low, medium, high")) == [("2-2", "low"), ("4-4", "high")]


def test_a_saved_spec_fills_the_form_beside_known_grades_and_the_preview_follows_it(page, served):
    columns = {"cost": "up", "size": ["S", "L"], "year": {"order": "down", "missing": [-1]}}
    saved = {"grades": ["no", "yes"], "columns": columns, "shares": {"yes": 0.07}}
    toml = Spec.from_dict(saved | {"file": {"decimal": ","}}).to_toml()
    open_file(page, served, "cost,size,age,g\n1.500,S,1,no\n2.500,M,2,yes\n3.500,L,-1,\n")
    page.get_by_label("Column with grades").select_option("g")
    choose(page, "Use a saved spec", "broken.toml", "grades = ")
    expect(refusal(page)).to_contain_text("no saved spec")
    choose(page, "Use a saved spec", "spec.toml", toml)
    expect(page.get_by_text("which spec.toml filled in")).to_be_visible()
    expect(page.get_by_label("Numbers", exact=True)).to_have_value("Decimal comma: 1.234,5")
    page.get_by_label("What became of year").select_option("It is called age here")
    button(page, "Start grading").click()
    expect(refusal(page)).to_contain_text("'M' is not one of the levels")
    meaning(page, "M", "size").select_option("a level, above S")
    project = start(page, served, grades=None)
    assert project.casebook.edition.plain.rows() == [
        (1500, "S", 1),
        (2500, "M", 2),
        (3500, "L", None),
    ]
    assert (answers_in(project), project.spec.shares) == (
        [("1", "no"), ("2", "yes")],
        {"yes": 0.07},
    )


def test_a_file_is_caught_wherever_it_is_dropped(page, served):
    page.goto(served.address)
    expect(page.get_by_text("Drop your table here")).to_be_visible()
    assert page.evaluate(DROP, ["../../dropped.csv", square().write_csv()])
    expect(page.get_by_text("25 rows, 3 columns.")).to_be_visible()
    page.evaluate(DROP, ["spec.toml", Spec.from_dict(SPEC).to_toml()])
    expect(page.get_by_label("Direction of a")).to_have_value(UP)
    page.evaluate(DROP, ["../../smaller.csv", square(2).write_csv()])
    expect(page.get_by_text("4 rows, 3 columns.")).to_be_visible()
    project = start(page, served, grades=None)
    assert (project.path.name, len(project.table)) == ("smaller.monograde", 4)
    assert page.evaluate(DROP, ["astray.csv", "a\n1\n"])


def test_choices_pass_to_a_mended_file_but_not_to_an_unrelated_one(page, served):
    open_file(page, served, "a,b\n1,2\n3,4\n")
    direct(page, a=DOWN, b=UP)
    grades_box(page).fill("no, yes")
    for name, header, grades in (("mended.csv", "a,b", "no, yes"), ("other.csv", "a,c", "")):
        link(page, "monograde").click()
        choose(page, "Choose a file", name, f"{header}\n1,2\n3,5\n")
        expect(page.get_by_label("Direction of a")).to_have_value(DOWN if grades else "Leave out")
        expect(grades_box(page)).to_have_value(grades)


def test_a_file_past_the_limit_is_refused_before_it_is_sent(page, served, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(200_000_001)
    page.goto(served.address)
    page.locator("input[type=file]").set_input_files(tmp_path / "huge.csv")
    expect(refusal(page)).to_contain_text("up to 200 MB")


def test_a_grid_is_typed_kept_and_started_with_enter(page, served):
    page.goto(served.address)
    page.get_by_role("link", name="Define a grid").click()
    button(page, "Start grading").click()
    expect(refusal(page)).to_contain_text("Name at least one factor")
    for typed, words in {
        "1,2,3, 4": ["1", "2", "3", "4"],
        "0,5, 1,5, 2": ["0,5", "1,5", "2"],
        "500, 1,000,2,500": ["500", "1,000", "2,500"],
        "a, b; c": ["a, b", "c"],
    }.items():
        grades_box(page).fill(typed)
        expect(page.get_by_role("list", name="Grades").locator(".level span")).to_have_text(words)
    button(page, "Add a factor").click()
    factors = {"cost": "under 1,000, over 1,000", "2": "sure,rare,likely", "1": "north, south"}
    for place, (name, levels) in enumerate(factors.items()):
        page.get_by_label("Factor", exact=True).nth(place).fill(name)
        page.get_by_label("Levels, starting").nth(place).fill(levels)
    page.get_by_label("Its levels have no order").last.check()
    page.get_by_text("sure", exact=True).drag_to(page.get_by_text("likely", exact=True))
    page.reload()
    expect(page.get_by_text("2 × 3 × 2 = 12 cases")).to_be_visible()
    grades_box(page).press("Enter")
    assert list(columns_of(started(page, served)).items()) == [
        ("cost", ["under 1,000", "over 1,000"]),
        ("2", ["rare", "likely", "sure"]),
        ("1", {"order": "same", "levels": ["north", "south"]}),
    ]
