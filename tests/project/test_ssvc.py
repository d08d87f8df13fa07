"""SSVC decision tables come back as they came, and any finished grid can leave as one."""

import json
import os
import re
from importlib.util import find_spec
from pathlib import Path

import jsonschema
import polars as pl
import pytest

from monograde import MonogradeError, Project, Spec
from tests.cli.terminal import run, run_json
from tests.project.small import start

PUBLISHED = Path(os.environ.get("MONOGRADE_DATA", "nowhere")).parent / "ssvc"
SCHEMA = PUBLISHED / "DecisionTable_2_0_0.schema.json"
HEAT, WIND, ACT = (f"x_org.example#fire:{key}:1.0.0" for key in "HWA")
PRIVATE = "x_invalid.monograde#"


def described(key, name, **more):
    head = {"namespace": "x_org.example#fire", "key": key, "version": "1.0.0", "name": name}
    return head | {"definition": f"What {name} means", "schemaVersion": "2.0.0"} | more


def point(name, *levels):
    values = [{"key": level[0], "name": level, "definition": f"Is {level}"} for level in levels]
    return described(name[0], name, values=values)


def document():
    points = {
        HEAT: point("Heat", "None", "Some", "Blaze"),
        WIND: point("Wind", "Calm", "Gale"),
        ACT: point("Act", "Wait", "Look", "Run"),
    }
    lines = ["NCW", "SCW", "NGW", "SGL", "BCL", "BGR"]
    mapping = [dict(zip(points, line, strict=True)) for line in lines]
    return described("DT_F", "Fire", decision_points=points, outcome=ACT, mapping=mapping, x=[1])


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, encoding="utf-8"):
    Path("in.json").write_text(json.dumps(content, indent=1), encoding)
    return "in.json"


def exported(project, load=True):
    project.export("out.json", format="ssvc")
    found = json.loads(Path("out.json").read_text())
    if SCHEMA.exists():
        jsonschema.validate(found, json.loads(SCHEMA.read_text()))
    if load and find_spec("ssvc"):  # CERT/CC's own package, which needs Python 3.12
        from ssvc.decision_tables.base import DecisionTable

        DecisionTable.model_validate(found)  # It remembers each id, for as long as the tests run.
    return found


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_comes_back_equal(encoding):
    started = run_json(f"init p.monograde {saved(document(), encoding)}")
    assert (started["answered"], started["blank_rows"]) == (6, 0)
    run("export p.monograde out.json --format ssvc")
    assert json.loads(Path("out.json").read_text()) == document()


@pytest.mark.skipif(not SCHEMA.exists(), reason="needs the folder ssvc beside MONOGRADE_DATA")
@pytest.mark.parametrize("name", ["deployer", "coordinator_triage"])
def test_published_tables_come_back_equal_and_valid(name):
    source = PUBLISHED / f"{name}.json"
    assert Project.check(source).clashes == 0
    # CERT/CC's package refuses an older copy of its own tables, whose definitions it has reworded.
    found = exported(Project.init("p.monograde", source), load=False)
    assert found == json.loads(source.read_text())


def test_a_fresh_grid_shows_definitions_and_leaves_only_when_finished():
    graded = Project.init("known.monograde", saved(document())).graded()["grade"]
    assert run_json("init p.monograde in.json --grid")["answered"] == 0
    project = Project("p.monograde")
    shown, case = run("ask p.monograde", "q\n"), project.next()["questions"][0]["values"]
    assert f"Is {case['Heat']}" in shown and "What Wind means" in shown and "Is Run" in shown
    assert list(case) == ["Heat", "Wind"]
    assert "6 cells are only estimated" in run("export p.monograde o.json --format ssvc", status=2)
    while questions := project.next()["questions"]:
        project.answer(questions[0]["id"], graded[project.casebook.find(questions[0]["id"])])
    assert exported(project) == document()


def test_clashes_are_found_and_bar_the_export():
    content = document()
    content["mapping"][0][ACT] = "R"
    assert "Changing 1 grade" in run(f"check {saved(content)}", status=1)
    project = Project.init("p.monograde", "in.json")
    with pytest.raises(MonogradeError, match="4 pairs of cells clash"):
        exported(project)
    assert not Path("out.json").exists()
    project.answer(1, "Wait")
    assert exported(project) == document()


def test_a_cell_given_twice_clashes_and_missing_ones_are_filled_in():
    content = document()
    content["mapping"].append(content["mapping"][-1] | {ACT: "L"})
    assert Project.check(saved(content)).clashes == 1
    content = document()
    short = content | {"mapping": content["mapping"][1:]}
    found = exported(Project.init("p.monograde", saved(short)))
    # The lowest cell cannot come last: the lines tell CERT/CC's package the order of the levels.
    assert found == content | {"mapping": [content["mapping"][n] for n in (0, 2, 1, 3, 4, 5)]}


def test_definitions_and_keys_survive_renames_and_a_new_level():
    project, expected = Project.init("p.monograde", saved(document())), document()
    project.update(rename_grades={"Run": "Flee"}, rename_columns={"Wind": "Air"})
    expected["decision_points"][WIND]["name"] = "Air"
    expected["decision_points"][ACT]["values"][2]["name"] = "Flee"
    renamed = exported(Project("p.monograde"))
    heat, air, act = renamed["decision_points"]
    assert heat == HEAT and all(id.startswith(PRIVATE) for id in (air, act, renamed["namespace"]))
    as_before = re.sub(PRIVATE + r"\w+", expected["namespace"], json.dumps(renamed))
    assert json.loads(as_before) == expected
    assert project.definitions()["grades"]["Flee"] == "Is Run"

    entries = project.spec.to_dict()
    entries["columns"]["Air"]["levels"].append("Storm")
    project.update(spec=Spec.from_dict(entries))
    assert project.definitions()["columns"]["Air"]["levels"]["Gale"] == "Is Gale"
    while questions := project.next()["questions"]:
        project.answer(questions[0]["id"], "Flee")
    found = exported(project)
    heat, stormy, same_act = found["decision_points"]
    assert (heat, same_act) == (HEAT, act)
    assert stormy != air and re.fullmatch(PRIVATE + r"\w+:W:1.0.0", stormy)
    assert len(found["mapping"]) == 9


def fire(path, grades=("wait", "leave")):
    """A finished grid in which only the smoke counts."""
    columns = {"smoke": ["none", "some", "thick"], "wind": ["calm", "strong"]}
    spec = Spec.from_dict({"grades": list(grades), "columns": columns})
    project = Project.init(path, None, spec, strategy="random", name="fire")
    project.answer(2, grades[0])
    project.answer(3, grades[1])
    return project


def test_two_tables_share_an_id_only_for_the_same_content():
    one, other = exported(fire("one")), exported(fire("other", ["stay", "go"]))
    assert set(one["decision_points"]) - set(other["decision_points"]) == {one["outcome"]}
    assert one["namespace"] != other["namespace"]
    assert exported(fire("again")) == exported(Project.init("copy", saved(one))) == one


def test_a_column_that_never_changes_the_grade_is_left_out_and_named():
    found = exported(fire("p"))
    assert [point["name"] for point in found["decision_points"].values()] == ["smoke", "grade"]
    lines = [" ".join(line.values()) for line in found["mapping"]]
    assert lines == ["NONE WAIT", "SOME LEAVE", "THICK LEAVE"]
    assert "Left out: wind." in run("export p out.json --format ssvc")


def test_the_lines_meet_the_levels_in_their_order_after_a_column_is_reversed():
    project = fire("p")
    project.update(spec=project.spec.reversed("smoke"))
    project.answer(2, "leave")
    project.answer(4, "leave")
    project.answer(6, "wait")
    assert [[*line.values()] for line in exported(project)["mapping"]] == [
        ["THICK", "WAIT"],
        ["SOME", "LEAVE"],
        ["NONE", "LEAVE"],
    ]


def test_any_finished_grid_leaves_and_comes_back(tmp_path):
    columns = {"grade": ["é", "e", "?"], "grade!": [2, 1]}
    spec = Spec.from_dict({"grades": ["no", "=yes"], "columns": columns})
    project = Project.init("grid.monograde", None, spec)
    project.answer(3, "no")
    project.answer(2, "no")
    project.answer(4, "=yes")
    project.answer(5, "=yes")
    grades = project.graded().to_series(2).to_list()
    exported(project)
    again = Project.init("again.monograde", "out.json")
    levels = {name: list(column.levels) for name, column in again.spec.columns.items()}
    assert Spec.from_dict(again.spec.to_dict() | {"columns": levels}) == spec
    assert again.graded().to_series(2).to_list() == grades
    project.export("plain.parquet", format="decision-table")
    plain = pl.read_parquet("plain.parquet")
    assert plain.width == 3 and plain.to_series(2).to_list() == grades
    with pytest.raises(MonogradeError, match="every combination"):
        start(tmp_path).export("no.csv", format="decision-table")


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda d: d["mapping"][1].update({HEAT: "X"}), "Line 2 of the mapping has 'X'"),
        (lambda d: d["mapping"][1].pop(WIND), "Line 2 of the mapping has nothing"),
        (lambda d: d["mapping"][0].update(other="N"), "no decision point"),
        (lambda d: d.update(mapping=3), "not a list"),
        (lambda d: d.update(outcome="A"), "none of the decision points"),
        (lambda d: d["decision_points"][HEAT].pop("values"), "values': Field required"),
        (lambda d: d["decision_points"][WIND]["values"][1].update(key="C"), "have the key 'C'"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(spoil, said):
    content = document()
    spoil(content)
    assert said in run(f"init p.monograde {saved(content)}", status=2)
    assert not Path("p.monograde").exists()


def test_the_older_form_of_the_calculator_is_named():
    point = {"label": "Smoke", "key": "S", "options": [{"label": "none", "key": "N"}]}
    tree = {"decision_points": [point], "decisions_table": [{"Smoke": "none"}], "version": "2.0"}
    assert "older form of CERT/CC's SSVC calculator" in run(f"init p {saved(tree)}", status=2)


def test_a_cut_file_and_a_second_spec_are_refused():
    assert "own spec" in run(f"init p.monograde {saved(document())} --up a --grades x,y", status=2)
    Path("cut.json").write_text(json.dumps(document())[:-9])
    assert "not valid JSON" in run("check cut.json", status=2)


def test_the_answers_name_the_file_that_they_came_from():
    path = saved(document())
    assert Project.init("p.monograde", path).history()[-1]["note"] == f"from the file {path}"
