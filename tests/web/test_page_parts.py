"""A hierarchy on the page."""

from playwright.sync_api import expect

from monograde.web.routes.files import FILES
from tests.project import hiring
from tests.web.driving import button, go_to, press_and_wait, question, settled, visit


def test_each_part_is_asked_with_its_own_inputs_and_grades(page, served):
    project = hiring.start(served.folder, "square")
    visit(page, served)
    for _ in range(4):
        (asked,) = project.next()["questions"]
        assert question(page) == asked["id"]
        expect(page.locator(".value-name")).to_have_text(list(asked["values"]))
        expect(page.locator(".grades button span")).to_have_text(asked["grades"])
        grade = hiring.expert(asked["values"])
        press_and_wait(page, str(asked["grades"].index(grade) + 1))
        assert project.history(1)[0]["grade"] == grade
    question(page)
    press_and_wait(page, "u")
    assert question(page) == asked["id"]


def test_a_clash_within_a_part_is_resolved_and_every_screen_is_drawn(page, served):
    project = hiring.settled(served.folder)
    project.add_rule({"stability": "weak"}, at_most="poor")
    project.answer("risk:1", "high")
    project.answer("risk:2", "low")
    project.update(rename_grades={"fair": "middling"}, part="stability")
    visit(page, served, "resolve", project.path.name)
    button(page, "Change this answer, for case risk:1").click()
    question(page)
    page.keyboard.press("1")
    expect(page.get_by_text("No clashes")).to_be_visible()
    assert project.progress()["clashes"] == 0
    screens = "see/map", "see/curves", "see/table", "rules", "finish", "finish/scorecard"
    for screen in (
        *screens,
        "finish/accuracy",
        "finish/new",
        "finish/team",
        "grade/review",
        "grade/validate",
    ):
        go_to(page, f"#/project/{project.path.name}/{screen}")
        settled(page)


def test_downloads_work_and_the_set_up_form_keeps_the_parts(served):
    project = hiring.settled(served.folder)
    name = project.path.name
    for file in FILES:
        if not file.startswith(("decisions", "ssvc")) and not file.endswith(".dxi"):
            assert served.client.get(f"/api/projects/{name}/files/{file}").status_code == 200
    form = served.get("setup", name)["spec"]
    form["columns"][0]["name"] = form["parts"][0]["inputs"][0] = "tenure"
    saved = served.post("setup", name, spec=form, columns=[["years", "tenure"]], dry_run=False)
    assert (saved.json()["flagged"], saved.json()["changes"]) == (
        [],
        ["Renamed “years” to “tenure”"],
    )
    assert project.spec.parts["stability"].inputs == ("tenure", "job")
