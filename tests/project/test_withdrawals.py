"""An undo that is a step of its own, so that the next undo brings back what it took."""

import polars as pl
import pytest

from monograde import MonogradeError, Project, Spec
from monograde.project.log.words import statement

SPEC = Spec.from_flags(up="a,b", grades="low,mid,high")


@pytest.fixture
def project(tmp_path):
    table = pl.DataFrame({"a": [1, 2, 3, 4], "b": [2, 1, 4, 3]})
    project = Project.init(tmp_path / "p.monograde", table, SPEC)
    project.answer(2, "mid"), project.skip(1)
    return project


def said(project):
    """All that a step can change, as a project that is opened afresh has it."""
    fresh = Project(project.path)
    status = fresh.status()
    assert status == project.status()
    rules = [statement(fresh.casebook, rule) for rule in status["stated_rules"]]
    counts = [status[key] for key in ("answers", "reasons", "implied", "skipped")]
    return fresh.spec, rules, counts, [grader["by"] for grader in status["graders"]]


@pytest.mark.parametrize(
    "step",
    [
        lambda p: p.add_rule({"a": 4}, at_least="high"),
        lambda p: p.add_reasons(2, capped_by=["a"]),
        lambda p: p.claim("Ann"),
        lambda p: p.undo_skips(),
        lambda p: p.update(spec=SPEC.reversed("b"), rename_grades={"mid": "fair"}),
    ],
)
def test_any_withdrawn_step_comes_back_with_the_next_undo(project, step):
    without = said(project)
    step(project)
    with_it = said(project)
    project.undo(project.revision, undoable=True)
    assert said(project) == without != with_it
    project.undo()
    assert said(project) == with_it
    project.undo()
    assert said(project) == without


def test_withdrawals_come_back_last_first_and_survive_recovery(project, tmp_path):
    first, second = (project.add_rule({name: 4}, at_least="high")["entry"] for name in "ab")
    project.undo(first, undoable=True), project.undo(second, undoable=True)
    project.undo()
    assert [rule["entry"] for rule in project.stated_rules()] == [second]
    project.undo()
    Project.recover(project.path, tmp_path / "saved.monograde")
    assert len(Project(tmp_path / "saved.monograde").stated_rules()) == 2


def test_a_rule_does_not_come_back_against_a_newer_one(project):
    rule = project.add_rule({"a": 4}, at_least="high")["entry"]
    withdrawal = project.undo(rule, undoable=True)["entry"]
    project.add_rule({"a": 4}, at_most="low")
    with pytest.raises(MonogradeError, match="Withdraw the newer rule"):
        project.undo(withdrawal)


def test_a_rival_that_a_withdrawal_freed_is_set_aside_again(project):
    first = project.add_rule({"a": 3}, at_least="high")["entry"]
    project.update(spec=SPEC.reversed("a"))
    project.add_rule({"b": 1}, at_most="low")
    project.undo(project.revision - 1)
    before = said(project), len(project.status()["flagged"])
    project.undo(first, undoable=True)
    assert not project.status()["flagged"]
    project.undo()
    assert (said(project), len(project.status()["flagged"])) == before == (before[0], 1)


def test_the_history_keeps_a_rules_words_when_its_column_is_reversed(project):
    project.undo(project.add_rule({"a": 4}, at_least="high")["entry"])
    project.add_rule({"a": 3}, at_least="mid"), project.add_reasons(2, capped_by=["a"])

    def words():
        return [statement(project.casebook, e) for e in project.history() if e["bound"]]

    before = words()
    project.update(spec=SPEC.reversed("a"))
    assert words() == before
    assert [text[-7:] for text in before] == ["or more", "or more", "or less"]
