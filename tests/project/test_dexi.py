"""DEXi's files in and out of a project. DEXiPy judges what is written."""

import json

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

from monograde import MonogradeError, Project, Spec
from monograde.cli import app
from tests.handover.judges import judge
from tests.tables.dexi_files import MODELS, THREE, A, B, C, attribute, save

PUBLISHED = ["car", "nursery", "employ", "enterprise", "ipsim", "shuttle", "masc", "fruits"]
NOT_MONOTONE = {"ipsim": 1, "shuttle": 3, "fruits": 3}  # tables


def in_dexipy(path):
    return judge("dexipy.dexi").read_dexi(str(path))


def tables(path):
    """Each table, with its own scale and its inputs', as DEXiPy reads them."""

    def scaled(one):
        scale = one.scale
        return one.name, one.description, scale.order, scale.values, scale.descriptions

    return {
        a.name: (scaled(a), [*map(scaled, a.inputs)], a.funct.values if a.funct else None)
        for a in in_dexipy(path).aggregate
    }


def by_dexipy(path, cases):
    """The first root's values. DEXiPy links no attribute to a part, so that is done here."""
    model = in_dexipy(path)
    parts = {a.name: a for a in model.aggregate}

    def place(one, case):
        if one.name not in parts:
            return [*map(str.strip, one.scale.values)].index(case[one.name.strip()])
        part = parts[one.name]
        return part.funct.value(tuple(place(each, case) for each in part.inputs))

    root = model.root.inputs[0]
    return [root.scale.values[place(root, case)].strip() for case in cases.rows(named=True)]


def cases_for(spec, count=500):
    rng = np.random.default_rng(0)
    return pl.DataFrame({n: rng.choice(column.levels, count) for n, column in spec.columns.items()})


@pytest.fixture
def made(tmp_path):
    def made(name, **options):
        path = save(tmp_path / "in.dxi", *MODELS[name], linking=name == "linked")
        return Project.init(tmp_path / "p.monograde", path, **options), path

    return made


@pytest.mark.parametrize("name", [name for name in MODELS if name != "ranges"])
def test_a_model_goes_back_as_it_came(made, tmp_path, name):
    project, path = made(name)
    project.export(tmp_path / "out.dxi")
    assert tables(tmp_path / "out.dxi") == tables(path)
    again = Project.init(tmp_path / "again.monograde", tmp_path / "out.dxi")
    assert again.spec == project.spec and again.definitions() == project.definitions()
    assert in_dexipy(tmp_path / "out.dxi").name == "Made up"
    assert "<LINE>Another.</LINE>" in (tmp_path / "out.dxi").read_text("utf-8")


@pytest.mark.parametrize("name", ["flat", "falling", "unordered", "unordered and flat", "linked"])
def test_the_project_grades_as_the_file_does(made, name):
    project, path = made(name)
    cases = cases_for(project.spec, 60)
    graded = project.graded(cases)
    assert graded["grade"].to_list() == by_dexipy(path, cases)
    assert set(graded["source"]) == {"implied"}


def test_ranges_are_answers_and_unsettled_cells_go_as_ranges(made, tmp_path):
    project, path = made("ranges")
    given = [(e["id"], e["grade"]) for e in project.history() if e["kind"] == "answer"]
    assert sorted(given) == [
        *[("final:1", "low"), ("final:6", "high"), ("some:1", "low"), ("some:2", "low..mid")],
        *[("some:3", "mid..high"), ("some:4", "high")],
    ]
    written = project.export(tmp_path / "out.dxi", format="dxi")
    assert (written["tables"], written["rows"]) == (3, 12)
    assert written["note"] == "8 rows are unsettled, and went as a range."
    before, after = tables(path), tables(tmp_path / "out.dxi")
    assert (after["top"], after["some"]) == (before["top"], before["some"])
    assert after["none"][2] == {(0,): {0, 1}, (1,): {0, 1}}


def test_grid_leaves_the_tables_out(made):
    project, _ = made("linked", grid=True)
    assert project.status()["answers"] == 0 and project.next()["questions"][0]["id"]


def test_a_table_that_is_not_monotone_comes_in_as_clashes(made, tmp_path):
    project, path = made("not monotone")
    assert [part["clashes"] for part in project.status()["parts"]] == [2, 0]
    assert "2 pairs of answers clash" in project.export(tmp_path / "out.dxi")["note"]
    found = Project.check(path, repair=tmp_path / "mended.dxi")
    assert (found.rows, found.clashes, found.min_changes) == (8, 2, 1)
    assert found.changes == [{"id": "odd:4", "grade": "no", "repaired": "yes", "clashes": 2}]
    assert found.repaired.row(3) == ("odd:4", "a is yes, b is yes", "no", "yes", True, 2)
    before, after = tables(path), tables(tmp_path / "mended.dxi")
    assert after["top"] == before["top"] and [*after["odd"][2].values()] == [0, 1, 1, 1]


def test_descriptions_follow_new_names(made, tmp_path):
    project, _ = made("odd names")
    project.update(rename_columns={"unnamed": "first", "X (2)": "second"})
    project.update(rename_grades={"yes": "fine"}, part="first")
    columns = project.definitions()["columns"]
    assert [columns[n]["definition"] for n in ("first", "second")] == ["Only <x>.", "Another\nx."]
    project.export(tmp_path / "out.dxi")
    name, text, _, values, _ = tables(tmp_path / "out.dxi")["first"][0]
    assert (name, text, values) == ("first", "Only <x>.", ["no", "fine"])


def test_a_hierarchy_of_ones_own_is_written_with_links_and_orders(tmp_path):
    parts = {
        "grade": {"from": ["a", "b"], "grades": THREE, "reversed": ["b"]},
        "other": {"from": ["grade", "a", "c"], "grades": THREE, "unordered": ["a"]},
    }
    columns = {"a": THREE, "b": THREE, "c": {"chains": [["x", "y"], ["x", "z"]]}}
    spec = {"grades": THREE, "columns": columns, "parts": parts, "from": ["grade", "other"]}
    project = Project.init(tmp_path / "p.monograde", None, Spec.from_dict(spec))
    project.add_rule({"a": "mid", "b": "mid"}, at_least="mid", part="grade")

    def policy(case):
        places = {name: THREE.index(v) if v in THREE else v != "x" for name, v in case.items()}
        if "b" in places:
            return THREE[min(places["a"], 2 - places["b"])]
        return THREE[min(places["grade"], places.get("other", places.get("c", 0) + 1))]

    project.run(policy, 200)
    project.export(tmp_path / "out.dxi")
    model, cases = in_dexipy(tmp_path / "out.dxi"), cases_for(project.spec, 100)
    assert model.linking and [a.name for a in model.aggregate] == ["final grade", "grade", "other"]
    orders = {a.name: a.scale.order.name for a in model.basic}
    assert (orders["a"], orders["b"], orders["c"]) == ("NONE", "DESCENDING", "NONE")
    assert by_dexipy(tmp_path / "out.dxi", cases) == project.graded(cases)["grade"].to_list()
    again = Project.init(tmp_path / "again.monograde", tmp_path / "out.dxi")
    assert again.graded(cases)["grade"].equals(project.graded(cases)["grade"])


def test_a_flat_table_of_levels_is_written_and_a_rule_is_entered(tmp_path):
    spec = Spec.from_dict({"grades": THREE, "columns": {"a": THREE, "b": ["no", "yes"]}})
    table = pl.DataFrame({"a": ["low", "high", None], "b": ["no", "no", "yes"]})
    project = Project.init(tmp_path / "p.monograde", table, spec)
    project.answer(1, "low")
    project.answer(3, "high")
    project.add_rule({"a": "high"}, at_least="mid")
    project.export(tmp_path / "out.dxi")
    anything = {0, 1, 2}
    cells = tables(tmp_path / "out.dxi")["grade"][2]
    assert [*cells.values()] == [0, anything, anything, anything, {1, 2}, {1, 2}]
    assert "<ENTERED>+---++</ENTERED>" in (tmp_path / "out.dxi").read_text("utf-8")


def test_measurements_cannot_be_written(tmp_path):
    spec = Spec.from_flags(up="income", grades="no,yes")
    project = Project.init(tmp_path / "p.monograde", pl.DataFrame({"income": [1, 2]}), spec)
    with pytest.raises(MonogradeError, match=r"no levels are listed for 'income'.*--format dmn"):
        project.export(tmp_path / "out.dxi", format="dxi")
    with pytest.raises(MonogradeError, match=r"End its name in \.dxi"):
        project.export(tmp_path / "out.csv", format="dxi")
    assert [path.name for path in tmp_path.iterdir()] == ["p.monograde"]


def test_the_commands_name_the_trees_that_they_leave_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "m.xml", *MODELS["linked"], linking=True)
    for words in (["check", "m.xml"], ["init", "p.monograde", "m.xml"]):
        done = CliRunner().invoke(app, words)
        assert done.exit_code == 0 and "does not depend on them: apart." in done.output
    done = CliRunner().invoke(app, ["export", "p.monograde", "o.dxi", "--format", "dxi", "--json"])
    assert json.loads(done.stdout)["tables"] == 4


def test_a_file_with_no_tables_has_nothing_to_check(tmp_path):
    path = save(tmp_path / "m.dxi", attribute("top", attribute("part", A, B), C))
    with pytest.raises(MonogradeError, match="gives no grades"):
        Project.check(path)


@pytest.mark.parametrize("name", PUBLISHED)
def test_a_published_model_opens_and_goes_back_as_it_came(data_dir, tmp_path, name):
    path, out = data_dir.parent / "dex" / f"{name}.dxi", tmp_path / "out.dxi"
    project = Project.init(tmp_path / "p.monograde", path)
    project.export(out)
    assert tables(out) == tables(path)
    clashing = [book for book in project.casebook.parts.values() if book.learner.n_clashes]
    assert len(clashing) == NOT_MONOTONE.get(name, 0)
    assert Project.check(path).clashes == project.progress()["clashes"]


def test_a_question_shows_the_descriptions_of_its_own_inputs(made):
    project, _ = made("odd names", grid=True)
    for part, is_shown in (("final", True), ("unnamed", False)):
        done = CliRunner().invoke(app, ["ask", str(project.path), "--part", part], input="q\n")
        assert done.exit_code == 0 and ("Only <x>." in done.output) == is_shown


def test_the_answers_name_the_file_that_they_came_from(made):
    project, _ = made("linked")
    notes = {entry["note"] for entry in project.history() if entry["kind"] == "answer"}
    assert (notes, project.casebook.count_unnamed()) == ({"from the file in.dxi"}, 0)
