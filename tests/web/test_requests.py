"""What the server answers, without a browser."""

import io
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import numpy as np
import polars as pl
import pytest
from monograde.web.pictures import bins

from monograde.project import Project
from monograde.tables import Spec
from monograde.web.columns import axes
from tests.web.serving import GRADES, SPEC, answers_in, make_project, square

FORM = {"grades": GRADES, "columns": [["a", "up"]]}
MIXED = pl.DataFrame(
    {
        "share": ["5%", "50%", "?", "20%"],
        "debt": ["$1,200.50", "$300.00", "$0.00", "$600.25"],
        "since": [date(2020, 1, 1), date(2022, 1, 1), date(2021, 1, 1), None],
        "history": ["Good", "poor", "fair ", "good"],
        "region": ["north", "south", "north", None],
        "security": ["none", "house", "guarantor", "car"],
        "note": ["007", None, "x", "y"],
    }
)
MIXED_SPEC = {
    "grades": GRADES,
    "columns": {
        "Share": {"order": "up", "blank": "lowest"},
        "debt": "down",
        "since": "up",
        "history": ["poor", "fair", "good"],
        "region": "same",
        "security": {"chains": [["none", "car", "house"], ["none", "guarantor"]]},
    },
}


def test_new_projects_never_overwrite(served):
    taken = served.folder / f"cars-{date.today()}.monograde"
    taken.write_text("mine")
    made = [served.client.post("/api/new/example", json={"name": "cars"}).json() for _ in "12"]
    assert [found["name"] for found in made] == [f"{taken.stem}-{n}.monograde" for n in (2, 3)]
    assert taken.read_text() == "mine"
    listed = {p["name"]: p["summary"] for p in served.client.get("/api/start").json()["projects"]}
    assert "not a monograde project" in listed[taken.name]
    assert "horsepower" in listed[made[0]["name"]]
    assert "economy" not in Project(served.folder / made[0]["name"]).table.columns


@pytest.mark.parametrize(
    ("content", "settings", "cause"),
    [
        (b"", {}, "empty"),
        (b"a\n1\nmany\n3\n", {}, "many"),
        (b"PK\x03\x04 half a workbook", {}, "your file"),
        (b"a\n1\n2\n", {"spec": None, "saved_spec": "grades = "}, "toml"),
        (b"a\n1\n2\n", {"spec": FORM | {"grades": ["only"]}}, "one grade"),
        (b"a,g\n1,low\n2,great\n", {"known": "g"}, "great"),
    ],
)
def test_a_bad_upload_is_explained_and_makes_nothing(served, content, settings, cause):
    response = served.upload("table", content, **({"spec": FORM} | settings))
    assert response.status_code == 400
    assert cause in response.json()["message"].lower()
    assert "monograde-" not in response.json()["message"]  # the temporary folder
    assert not list(served.folder.iterdir())


def test_known_grades_become_answers(served):
    made = served.upload("table", b"a,g\n1,low\n2,\n3,high\n", spec=FORM, known="g").json()
    assert answers_in(Project(served.folder / made["name"])) == [("1", "low"), ("3", "high")]


def test_values_are_shown_as_written_and_placed_towards_the_higher_grade(served):
    make_project(served.folder, MIXED, MIXED_SPEC)
    debt = served.get("")["columns"][1]
    assert (debt["lowest"], debt["highest"]) == ("$1,200.50", "$0.00")
    first, _, third, fourth = (served.get("case", id=id) for id in "1234")
    shown = ["5%", "$1,200.50", "2020-01-01", "good", "north", "none"]
    assert [value["text"] for value in first["values"]] == shown
    assert [value["at"] for value in first["values"]] == [0, 0, 0, 1, None, 0]
    assert first["carried"] == [{"name": "note", "text": "007"}]
    assert third["values"][:2] == [{"text": None, "at": 0}, {"text": "$0.00", "at": 1}]
    assert fourth["values"][2] == {"text": None, "at": None}


@pytest.mark.parametrize("order", ["up", "down"])
def test_an_outlier_does_not_push_the_other_values_to_one_end(served, order):
    table = pl.DataFrame({"a": [10, 20, 30, 40, 1030], "b": [0, 0, 0, 1, 4]})
    make_project(served.folder, table, {"grades": GRADES, "columns": {"a": order, "b": order}})
    assert [column["middle"] for column in served.get("")["columns"]] == ["30", None]
    at = np.array([[v["at"] for v in served.get("case", id=id)["values"]] for id in "12345"])
    rising = np.array([[0, 0.25, 0.5, 0.505, 1], [0, 0, 0, 0.25, 1]]).T
    assert at == pytest.approx(rising if order == "up" else 1 - rising)


def test_every_kind_of_column_can_be_drawn_sorted_and_tried(served):
    make_project(served.folder, MIXED, MIXED_SPEC)
    served.answer("1", 0), served.answer("3", 2)
    columns = served.get("")["columns"]
    for column in columns:
        (facet,) = served.get("map", x=column["name"], y="debt")["facets"]
        assert sum(cell["rows"] for cell in facet["cells"]) == 4
    for curve in served.get("curves")["curves"]:
        assert all(0 <= at <= 1 and 0 <= height <= 1 for at, height in curve["points"])

    def order(column):
        return "".join(row["id"] for row in served.get("rows", sort=f"column:{column}")["rows"])

    assert [order(name) for name in ("share", "debt", "history")] == ["1423", "3241", "2314"]
    tried = served.post("trials", values={column["name"]: column["typical"] for column in columns})
    assert sum(tried.json()["chances"]) == pytest.approx(1)
    assert tried.json()["confidence"] == tried.json()["chances"][tried.json()["grade"]]


def test_a_spot_check_looks_like_any_other_question(served, checking_project):
    new = served.get("next")
    checking_project.answer("3-3", "high")
    assert checking_project.learner.questions(1)[0].kind == "spot check"
    check = served.get("next")
    assert check.keys() == new.keys()
    assert check["question"] == served.get("case", id=check["question"]["id"])
    assert sorted(check["question"]) == ["carried", "id", "revision", "values"]


def test_the_nearest_answered_cases_agree_with_the_bounds(served, project):
    given = {"1-1": 0, "2-2": 0, "1-4": 1, "2-4": 1, "4-4": 2, "5-5": 2}
    for id, grade in given.items():
        project.answer(id, GRADES[grade])
    why = served.get("explanation", id="3-3")
    assert (why["below"]["id"], why["above"]["id"]) == ("2-2", "4-4")
    for id in set(project.ids) - set(given):
        why = served.get("explanation", id=id)
        assert (why["lowest"], why["highest"]) == (why["below"]["low"], why["above"]["high"])
    columns = served.get("explanation", id="3-4")["below"]["columns"]
    assert [tuple(pair.values()) for pair in columns] == [
        ("a", "2", "3", True),
        ("b", "4", "4", False),
    ]


@pytest.mark.parametrize("change", ["reversals", "omissions"])
def test_mending_a_column_of_a_grid_keeps_the_answers_and_can_be_undone(served, change):
    spec = Spec.from_dict({"grades": GRADES, "columns": {"a": ["x", "y"], "b": ["p", "q", "r"]}})
    project = Project.init(served.folder / "square.monograde", None, spec)
    project.answer(1, "low")
    assert served.post(change, column="c").status_code == 400
    assert served.post(change, column="b").status_code == 200
    mended = {"a": ["x", "y"]} | ({"b": ["r", "q", "p"]} if change == "reversals" else {})
    assert project.spec.to_dict()["columns"] == mended
    answered = project.graded().filter(source="answered")
    assert (len(project.table), answered["a", "b", "grade"].rows()) == (6, [("x", "p", "low")])
    served.post("undos", seen=project.revision)
    assert project.spec == spec


def test_a_retry_is_saved_once(served, project):
    body = {"id": "3-3", "low": 2, "high": 2, "seen": 1, "key": "same"}
    first, second = (served.post("answers", **body).json() for _ in "12")
    assert (first["settled"], second["repeated"], project.revision) == (9, True, 2)


@pytest.mark.parametrize("wrong", [{"low": -1}, {"high": 3}, {"low": 2}, {"id": "9"}, {"low": "x"}])
def test_a_wrong_answer_is_explained_and_changes_nothing(served, project, wrong):
    response = served.post(
        "answers", **{"id": "1-1", "low": 0, "high": 1, "seen": 1, "key": "k"} | wrong
    )
    assert (response.status_code, project.revision) == (400, 1)
    assert response.json()["message"]


def test_a_grade_number_is_never_read_against_another_spec(served, project):
    project.update(spec=Spec.from_dict(SPEC | {"grades": ["none", *GRADES]}))
    body = {"id": "1-1", "low": 0, "high": 0, "seen": project.revision, "key": "k"}
    response = served.post("answers?edition=1", **body)
    assert (response.status_code, response.json()["new_edition"]) == (409, True)
    assert answers_in(project) == []


def test_a_question_does_not_wait_for_a_plot(served, project):
    with ThreadPoolExecutor(1) as pool:
        with served.server.workspace.lanes(project.path.name).viewing.turn():
            plot = pool.submit(served.get, "map", x="a", y="b")
            assert served.answer("3-3", 2).status_code == 200
            assert served.get("next")["progress"]["answered"] == 1
            assert not plot.done()
        assert sum(cell["settled"] for cell in plot.result()["facets"][0]["cells"]) == 9


def test_no_response_grows_with_the_table(served):
    rng = np.random.default_rng(0)
    table = pl.DataFrame(rng.normal(size=(20_000, 2)), schema=["a", "b"])
    make_project(served.folder, table, SPEC | {"id": None})
    served.answer("1", 0), served.answer("2", 2)
    paths = ["", "next", "outlook", "curves", "rows", "clashes", "review", "history"]
    responses = [served.get(path) for path in paths] + [served.get("map", x="a", y="b")]
    responses.append(served.upload("preview", table.write_csv().encode()).json())
    assert max(len(json.dumps(response)) for response in responses) < 25_000


def test_the_map_of_a_grid_has_a_facet_for_each_slice(served):
    name = served.client.post("/api/new/example", json={"name": "incidents"}).json()["name"]
    project = Project(served.folder / name)
    project.answer(20, "this week"), project.answer(70, "today")
    x, y, *others = project.spec.columns
    drawn = served.get("map", name, x=x, y=y)
    found = {
        (facet["title"], drawn["x"]["labels"][cell["x"]], drawn["y"]["labels"][cell["y"]]): (
            project.spec.grades[cell["grade"]],
            cell["settled"],
        )
        for facet in drawn["facets"]
        for cell in facet["cells"]
    }
    assert found == {
        (" · ".join(f"{name}: {row[name]}" for name in others), row[x], row[y]): (
            row["grade"],
            row["source"] != "estimated",
        )
        for row in project.graded().iter_rows(named=True)
    }


def test_a_bin_holds_the_values_from_its_label_up_to_the_next(folder):
    values = [*np.random.default_rng(0).geometric(0.05, 500).tolist(), None]
    project = make_project(folder, pl.DataFrame({"a": values, "b": 1}), SPEC | {"id": None})
    codes, labels = bins(axes(project)["a"], 8)
    starts = [int(label.removesuffix("+")) for label in labels[1:]]
    assert (labels[0], codes[-1], len(starts)) == ("blank", 0, 8)
    assert codes[:-1].tolist() == [sum(start <= v for start in starts) for v in values[:-1]]
    assert max(Counter(codes.tolist()).values()) < 2 * 500 / 8


def test_the_pages_of_the_table_add_up_to_the_export(served):
    project = make_project(served.folder, square(9))
    project.answer("5-5", "high"), project.answer("2-2", "low")
    exported = served.client.get("/api/projects/square.monograde/files/graded.csv").content
    graded = pl.read_csv(io.BytesIO(exported)).filter(source="estimated")
    query = {"source": "estimated", "sort": "column:b", "descending": True}
    pages = [served.get("rows", page=page, **query) for page in range(3)]
    rows = [(row["id"], GRADES[row["grade"]]) for page in pages for row in page["rows"]]
    assert rows == graded.sort("b", descending=True, maintain_order=True)["id", "grade"].rows()
    assert served.get("rows", search="9-", page=7)["total"] == 9
    assert served.get("rows", search=".*")["total"] == 0


@pytest.mark.parametrize(
    ("file", "holds"),
    [
        ("graded.xlsx", b"PK"),
        ("rules.txt", b"high"),
        ("rules.sql", b"CASE"),
        ("rules.json", b'"high"'),
        ("report.html", b"<html"),
        ("spec.toml", b'a = "up"'),
    ],
)
def test_downloads(served, project, file, holds):
    project.answer("3-3", "high")
    response = served.client.get(f"/api/projects/square.monograde/files/{file}")
    assert response.status_code == 200
    assert holds in response.content


def test_a_project_put_back_from_a_copy_is_opened_afresh(served, project):
    copy = project.path.read_bytes()
    served.answer("3-3", 2)
    project.path.write_bytes(copy)
    assert "replaced" in served.client.get("/api/projects/square.monograde/next").json()["message"]
    assert served.get("next")["progress"]["answered"] == 0
