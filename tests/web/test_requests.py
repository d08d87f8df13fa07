"""What the server answers, without a browser."""

import io
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import numpy as np
import polars as pl
import pytest

from monograde import examples
from monograde.project import Project
from monograde.tables import Spec
from tests.project.small import in_words
from tests.web.serving import GRADES, SPEC, answers_in, make_project, square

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
    served.answer("1", "low"), served.answer("3", "high")
    columns = served.get("")["columns"]
    for column in columns:
        (facet,) = served.get("map", x=column["name"], y="debt")["facets"]
        assert sum(cell["rows"] for cell in facet["cells"]) == 4
    for curve in served.get("curves"):
        assert all(0 <= p["at"] <= 1 and 0 <= p["height"] <= 1 for p in curve["points"])

    def order(column):
        return "".join(row["id"] for row in served.get("rows", sort=f"column:{column}")["rows"])

    assert [order(name) for name in ("share", "debt", "history")] == ["1423", "3241", "2314"]
    tried = served.post("trials", values={column["name"]: column["typical"] for column in columns})
    assert tried.json()["values"] == {column["name"]: column["typical"] for column in columns}


def test_a_spot_check_looks_like_any_other_question(served, checking_project):
    new = served.get("next")
    checking_project.answer("3-3", "high")
    assert checking_project.learner.questions(1)[0].kind == "spot check"
    check = served.get("next")
    assert check.keys() == new.keys()
    assert check["question"] == served.get("case", id=check["question"]["id"])
    assert sorted(check["question"]) == ["carried", "id", "revision", "values"]


def test_the_explanation_is_the_commands_for_every_row(served):
    table, spec = examples.cars()
    project = Project.init(served.folder / "square.monograde", table.head(150), spec)
    for row in range(0, 150, 6):
        project.answer(row + 1, table["economy"][row])
    project.answer(2, "high"), project.answer(4, "low..medium")
    project.add_rule({"weight": 4500}, at_most="low"), project.add_reasons(19, raised_by=["weight"])

    def as_text(part):
        """The result with its values spelt out, and all else as it is."""
        if isinstance(part, list):
            return list(map(as_text, part))
        if not isinstance(part, dict):
            return part
        found = {key: as_text(item) for key, item in part.items()}
        if "column" in part:
            found |= {key: str(part[key]) for key in ("lower", "higher", "value") if key in part}
        if values := part.get("values"):
            found["values"] = {name: str(values[name]) for name in spec.columns if name in values}
        if "entry" in part and part["kind"] in ("rule", "reason"):
            found["text"] = in_words(project, part)
        return found

    for id in project.ids:
        assert served.get("explanation", id=id) == as_text(project.explain(id))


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
    served.post("undos", entry=project.revision)
    assert project.spec == spec


def test_a_retry_is_saved_once(served, project):
    body = {"id": "3-3", "grade": ["high", "high"], "seen": 1, "key": "same"}
    first, second = (served.post("answers", **body).json() for _ in "12")
    assert (first["settled"], second["repeated"], project.revision) == (9, True, 2)


@pytest.mark.parametrize(
    "wrong", [{"grade": ["high", "low"]}, {"grade": ["low", "top"]}, {"grade": 1}, {"id": "9"}]
)
def test_a_wrong_answer_is_explained_and_changes_nothing(served, project, wrong):
    response = served.post(
        "answers", **{"id": "1-1", "grade": ["low", "medium"], "seen": 1, "key": "k"} | wrong
    )
    assert (response.status_code, project.revision) == (400, 1)
    assert response.json()["message"]


def test_an_answer_is_never_read_against_another_spec(served, project):
    project.update(spec=Spec.from_dict(SPEC | {"grades": ["none", *GRADES]}))
    body = {"id": "1-1", "grade": ["low", "low"], "seen": project.revision, "key": "k"}
    response = served.post("answers?edition=1", **body)
    assert (response.status_code, response.json()["new_edition"]) == (409, True)
    assert answers_in(project) == []


def test_a_question_does_not_wait_for_a_plot(served, project):
    with ThreadPoolExecutor(1) as pool:
        with served.server.workspace.lanes(project.path.name).viewing.turn():
            plot = pool.submit(served.get, "map", x="a", y="b")
            assert served.answer("3-3", "high").status_code == 200
            assert served.get("next")["progress"]["answered"] == 1
            assert not plot.done()
        assert sum(cell["settled"] for cell in plot.result()["facets"][0]["cells"]) == 9


def test_no_response_grows_with_the_table(served):
    rng = np.random.default_rng(0)
    table = pl.DataFrame(rng.normal(size=(20_000, 2)), schema=["a", "b"])
    make_project(served.folder, table, SPEC | {"id": None})
    served.answer("1", "low"), served.answer("2", "high")
    paths = ["", "next", "status", "curves", "rows", "clashes", "review", "history"]
    responses = [served.get(path) for path in paths] + [served.get("map", x="a", y="b")]
    assert max(len(json.dumps(response)) for response in responses) < 25_000


def test_the_map_of_a_grid_has_a_facet_for_each_slice(served):
    project = Project.init(served.folder / "square.monograde", *examples.incidents())
    project.answer(20, "this week"), project.answer(70, "today")
    x, y, *others = project.spec.columns
    drawn = served.get("map", x=x, y=y)
    found = {
        (str(facet["where"]), drawn["x"]["labels"][cell["x"]], drawn["y"]["labels"][cell["y"]]): (
            project.spec.grades[cell["grade"]],
            cell["settled"],
        )
        for facet in drawn["facets"]
        for cell in facet["cells"]
    }
    assert found == {
        (str([[name, row[name]] for name in others]), row[x], row[y]): (
            row["grade"],
            row["source"] != "estimated",
        )
        for row in project.graded().iter_rows(named=True)
    }


def test_the_pages_of_the_table_add_up_to_the_export(served):
    project = make_project(served.folder, square(9))
    project.answer("5-5", "high"), project.answer("2-2", "low")
    exported = served.client.get("/api/projects/square.monograde/files/graded.csv").content
    graded = pl.read_csv(io.BytesIO(exported)).filter(source="estimated")
    query = {"source": "estimated", "sort": "column:b", "descending": True}
    pages = [served.get("rows", page=page, **query) for page in range(3)]
    rows = [(row["id"], row["grade"]) for page in pages for row in page["rows"]]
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
    served.answer("3-3", "high")
    project.path.write_bytes(copy)
    assert "replaced" in served.client.get("/api/projects/square.monograde/next").json()["message"]
    assert served.get("next")["progress"]["answered"] == 0
