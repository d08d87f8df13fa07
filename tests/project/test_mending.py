"""Updates that keep the answers: merged grades, respelt levels, new factors and known grades."""

import polars as pl
import pytest

from monograde import MonogradeError, Project, Spec
from monograde.project.results.listing import outline

GRID = {"grades": ["no", "yes"], "columns": {"harm": ["small", "large"], "odds": ["rare", "often"]}}
LOANS = {"grades": ["reject", "accept"], "id": "id", "columns": {"pay": "up"}}


def answers(project):
    """The grade of each answered row, by its values, as a project that is opened afresh has it."""
    graded = Project(project.path).graded().filter(source="answered")
    assert outline(project.path)["answered"] == len(graded) == project.progress()["answered"]
    return {row[:-1]: row[-1] for row in graded[[*project.spec.columns, "grade"]].rows()}


def loans(*grades):
    return pl.DataFrame({"id": list("ABCD"), "pay": [1, 2, 3, 4], "g": grades})


@pytest.fixture
def grid(tmp_path):
    project = Project.init(tmp_path / "p.monograde", None, Spec.from_dict(GRID))
    project.answer({"harm": "small", "odds": "often"}, "no", capped_by=["harm"])
    project.add_rule({"harm": "large"}, at_least="yes")
    return project


def test_a_respelt_level_keeps_its_answers_reasons_rules_and_signed_card(grid):
    grid.sign()
    names = {"harm": {"Small": "slight", "large": "grave"}}
    assert not grid.update(rename_levels=names)["flagged"]
    assert answers(grid) == {("slight", "often"): "no"}
    assert (grid.progress()["estimated"], grid.stated_rules()[0]["values"]) == (
        0,
        {"harm": "grave"},
    )
    assert grid.scorecard().predict(grid.table).tolist() == grid.graded()["grade"].to_list()
    grid.answer({"harm": "grave", "odds": "rare"}, "yes")
    grid.undo(grid.revision - 1)
    assert answers(grid) == {("small", "often"): "no", ("large", "rare"): "yes"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rename_levels": {"harm": {"small": "Large"}}}, "repeats"),
        ({"rename_levels": {"harm": {"tiny": "x"}}}, "no level 'tiny'"),
        ({"spec": Spec.from_dict(GRID), "assume": {"harm": "tiny"}}, "no level 'tiny'"),
    ],
)
def test_a_level_that_is_unknown_or_taken_is_refused(grid, options, cause):
    with pytest.raises(MonogradeError, match=cause):
        grid.update(**options)


def test_the_answers_stay_at_the_level_of_a_new_factor_that_they_were_given_for(grid):
    wider = grid.spec.with_column("reach", ["one", "some", "all"])
    assert not grid.update(spec=wider, assume={"reach": "some"})["flagged"]
    assert answers(grid) == {("small", "often", "some"): "no"}
    grid.update(spec=wider.with_column("reach", ["none", "one", "some", "all"]))
    assert answers(grid) == {("small", "often", "some"): "no"}
    grid.undo(), grid.undo()
    assert answers(grid) == {("small", "often"): "no"}


def test_a_known_grade_counts_as_another_or_as_none(tmp_path):
    spec = Spec.from_dict(LOANS | {"aliases": {"acept": "Accept", "TBD": ""}})
    table = loans("reject", "tbd", "Acept", "accept")
    project = Project.init(
        tmp_path / "p.monograde", table, Spec.from_toml(spec.to_toml()), known="g"
    )
    assert answers(project) == {(1,): "reject", (3,): "accept", (4,): "accept"}
    assert Project.check(table, spec, "g").graded == 3
    with pytest.raises(MonogradeError, match="repeats"):
        Spec.from_dict(LOANS | {"aliases": {"Reject": "accept"}})


def test_two_grades_are_merged_until_that_is_undone(tmp_path):
    spec = Spec.from_dict(LOANS | {"grades": ["reject", "acept", "accept"]})
    table = loans("reject", None, "acept", None)
    project = Project.init(tmp_path / "p.monograde", table, spec, known="g")
    project.add_rule({"pay": 4}, at_least="acept")
    merged = Spec.from_dict(LOANS | {"aliases": {"acept": "accept"}})
    assert not project.update(spec=merged)["flagged"]
    assert not project.update(rename_grades={"accept": "lend"})["flagged"]
    assert answers(project) == {(1,): "reject", (3,): "lend"}
    assert project.stated_rules()[0]["grade"] == "lend"
    project.undo(), project.undo()
    assert answers(project) == {(1,): "reject", (3,): "acept"}


def test_a_colleagues_work_in_a_merged_grade_counts_for_the_other(tmp_path):
    spec = Spec.from_dict(LOANS | {"grades": ["reject", "acept", "accept"]})
    project = Project.init(tmp_path / "p.monograde", loans(*[None] * 4), spec)
    project.share(tmp_path / "bob.monograde")
    other = Project(tmp_path / "bob.monograde")
    other.answer("C", "acept", by="Bob", raised_by=["pay"])
    other.add_rule({"pay": 4}, at_least="acept")
    project.update(spec=Spec.from_dict(LOANS | {"aliases": {"acept": "accept"}}))
    assert not project.answer_from(other)["unmatched"]
    assert (answers(project), project.stated_rules()[0]["grade"]) == ({(3,): "accept"}, "accept")


def test_new_known_grades_come_and_go_with_their_update_and_overrule_no_person(tmp_path):
    table = loans("reject", "reject", None, None)
    project = Project.init(tmp_path / "p.monograde", table, Spec.from_dict(LOANS), known="g")
    project.answer("D", "accept")
    before, newer = answers(project), loans("reject", "accept", "accept", "reject")
    trial = project.update(newer, known="g", dry_run=True)
    updated = project.update(newer, known="g")
    assert (trial["added"], trial["kept"]) == (updated["added"], updated["kept"]) == (2, 3)
    after = answers(project)
    assert list(after.values()) == ["reject", "accept", "accept", "accept"]
    project.undo(updated["entry"], undoable=True)
    assert answers(project) == before
    project.undo()
    assert answers(project) == after
    project.undo()
    Project.recover(project.path, tmp_path / "saved.monograde")
    assert answers(project) == answers(Project(tmp_path / "saved.monograde")) == before


def test_the_column_that_the_answers_came_from_takes_no_direction(tmp_path):
    table = loans("reject", "accept", None, None)
    project = Project.init(tmp_path / "p.monograde", table, Spec.from_dict(LOANS), known="g")
    project.update(rename_columns={"g": "verdict"})
    with pytest.raises(MonogradeError, match="holds the grades"):
        project.update(spec=project.spec.with_column("verdict", ["reject", "accept"]))
