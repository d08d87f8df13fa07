import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest

from monograde import MonogradeError, Project, Spec
from tests.cli.terminal import run
from tests.project.small import GRADES, answered, spec, square, truth


@pytest.fixture
def new(tmp_path):
    def make(name, table=None, ordered=None, **options):
        path = tmp_path / f"{name}.monograde"
        path.parent.mkdir(exist_ok=True)
        table = square() if table is None else table
        return Project.init(path, table, ordered or spec(id="name"), **options)

    return make


def copy_of(project, name):
    return Project(shutil.copy(project.path, project.path.with_stem(name)))


def standing(project):
    entries = [e for e in project.history() if (e["kind"], e["state"]) == ("answer", "standing")]
    return {(e["id"], e["by"]): e["grade"] for e in entries}


def test_what_stands_comes_once_whichever_way_it_travels(new):
    ours, theirs, third = new("ours"), new("theirs", square().reverse()), new("third")
    ours.answer("11", "low", by="ann")
    theirs.answer("44", "low", by="bob")
    theirs.answer("44", "high", by="bob", note="plain", raised_by=["a"])
    theirs.answer("22", "high", by="bob")
    theirs.undo()
    theirs.skip("23")
    theirs.add_rule({"a": 1, "b": 2}, at_most="low", by="bob")
    before = theirs.path.read_bytes()
    imported = ours.answer_from(theirs.path)
    assert [imported[key] for key in ("recorded", "reasons", "rules", "revised")] == [1, 1, 1, 0]
    assert theirs.path.read_bytes() == before
    assert standing(ours) == {("11", "ann"): "low", ("44", "bob"): "high"}
    assert ours.explain("44")["answers"][0]["note"] == "plain"
    assert ours.explain("41")["grade"] == "high"
    theirs.answer_from(ours.path)
    third.answer_from(theirs.path)
    projects = ours, theirs, third
    revisions = [project.revision for project in projects]
    for one in projects:
        for other in projects:
            one.answer_from(other.path)
        assert standing(one) == standing(ours)
    assert [project.revision for project in projects] == revisions


@pytest.mark.parametrize("also_given_here", [False, True])
def test_what_was_taken_back_here_stays_so(new, also_given_here):
    ours, theirs = new("ours"), new("theirs")
    for project in [theirs, ours][: 1 + also_given_here]:
        for id in ("11", "33", "55"):
            project.answer(id, "medium", by="bob")
        project.add_rule({"a": 5}, at_least="medium")
    ours.answer_from(theirs.path)
    entries = {e["id"] or e["kind"]: e["entry"] for e in ours.history()}
    ours.undo(entries["11"])
    ours.undo(entries["rule"])
    ours.answer("55", "high", by="bob")
    ours.answer("33", "low", by="ann", replaces=entries["33"])
    revision = ours.revision
    assert ours.answer_from(theirs.path)["outdated"] == 4
    assert ours.revision == revision


def test_revisions_rulings_and_later_reasons_travel(new):
    ours, theirs = new("ours"), new("theirs")
    for id in ("11", "33", "44", "55"):
        ours.answer(id, "medium", by="ann")
    theirs.answer_from(ours.path)
    theirs.answer("55", "high", by="ann")
    theirs.answer("11", "low", by="bob", replaces=2)
    theirs.add_reasons("33", raised_by=["a"], by="ann")
    theirs.undo(4)
    imported = ours.answer_from(theirs.path)
    assert (imported["revised"], imported["reasons"]) == (2, 1)
    assert [entry["id"] for entry in imported["undone_there"]] == ["44"]
    assert standing(ours) == standing(theirs) | {("44", "ann"): "medium"}


def test_unnamed_answers_revise_nobody_elses(new):
    ours = new("ours")
    ours.answer("33", "low")
    copy, one, two = copy_of(ours, "copy"), new("one/loans"), new("two/loans")
    for other in (copy, one, two):
        other.answer("33", "high")
        assert ours.answer_from(other.path)["revised"] == 0
    one.answer("33", "medium")
    one.rename("another name")
    assert ours.answer_from(one.path)["unnamed_as"] == "loans"
    assert {by: grade for (_, by), grade in standing(ours).items()} == {
        None: "low",
        "copy": "high",
        "loans": "medium",
        "loans 2": "high",
    }


def test_copies_that_use_one_number_for_two_answers_are_told_apart(new):
    ours = new("ours")
    theirs = copy_of(ours, "theirs")
    ours.answer("11", "low")
    theirs.answer("55", "high")
    ours.answer_from(theirs.path, by="bob")
    assert standing(ours) == {("11", None): "low", ("55", "bob"): "high"}


def test_the_same_known_grades_are_not_doubled(new):
    table = square().with_columns(known=pl.Series(map(truth, square().iter_rows(named=True))))
    ours, theirs = (new(name, table, known="known") for name in ("ours", "theirs"))
    imported = ours.answer_from(theirs.path)
    assert (imported["recorded"], imported["repeated"]) == (0, 25)


def test_what_has_no_place_is_named(new):
    table = square().filter(pl.col("name") != "55").with_columns(pl.col("a").replace(1, 0))
    other = {"grades": [*GRADES, "top"], "columns": {"a": "up", "b": "down"}, "id": "name"}
    ours, theirs = new("ours", table), new("theirs", None, Spec.from_dict(other))
    ours.add_rule({"a": 4}, at_least="high")
    for id, grade in {"55": "high", "11": "low", "51": "top"}.items():
        theirs.answer(id, grade, by="bob")
    theirs.answer("33", "medium", raised_by=["b"], by="bob")
    theirs.add_rule({"a": 4}, at_most="medium")
    imported = ours.answer_from(theirs.path)
    assert (imported["recorded"], imported["reasons"], imported["rules"]) == (3, 0, 0)
    assert (imported["in_no_row"], answered(ours)) == (2, {"33": "medium"})
    assert {(item["what"], item["cause"][:21]) for item in imported["unmatched"]} == {
        ("case 51 is top (bob, entry 4)", "the spec does not hav"),
        (
            "the reason for case 33: at least medium if b is 3 or less (bob, entry 6)",
            "a column or value tha",
        ),
        ("the rule: at most medium if a is 4 or less (entry 7)", "it contradicts an ear"),
    }


@pytest.mark.parametrize("copied", [True, False])
def test_either_project_may_have_new_names(new, copied):
    ours = new("ours")
    theirs = copy_of(ours, "theirs") if copied else new("theirs")
    theirs.answer("44", "high", raised_by=["a"])
    theirs.add_rule({"b": 1, "a": 2}, at_most="low")
    theirs.update(rename_grades={"low": "least"}, rename_columns={"b": "y"})
    ours.update(rename_grades={"high": "top"}, rename_columns={"a": "x"})
    assert ours.answer_from(theirs.path)["unmatched"] == []
    assert answered(ours) == {"44": "top"}
    assert [ours.explain(id)["source"] for id in ("41", "21")] == ["implied", "implied"]


def test_only_blind_answers_are_spot_checks(new):
    ours, theirs = new("ours"), new("theirs")
    ours.answer("44", "high", by="ann")
    theirs.answer("45", "high", by="bob")
    theirs.answer("54", "high", by="bob", peeked=True)
    theirs.answer("55", "high", by="cy")
    theirs.answer("11", "high", by="cy")
    theirs.answer("11", "low", by="cy")
    ours.answer_from(theirs.path)
    assert ours.status()["spot_checks"] == {"asked": 1, "held": 1}


def test_a_format_1_file_is_only_read(tmp_path):
    old = tmp_path / "old.monograde"
    with closing(sqlite3.connect(old)) as sql:
        sql.executescript(Path(__file__).with_name("format-1.sql").read_text())
    before, theirs = old.read_bytes(), Project(old)
    ours = Project.init(tmp_path / "ours", theirs.table, theirs.spec)
    assert ours.answer_from(old)["recorded"] == len(standing(theirs)) > 0
    assert ours.graded()["grade"].equals(theirs.graded()["grade"])
    assert old.read_bytes() == before


def test_the_other_project_may_be_open_already(new):
    ours, theirs = new("ours"), new("theirs")
    theirs.answer("33", "medium", by="Bob")
    assert ours.answer_from(theirs)["recorded"] == 1
    assert standing(ours) == {("33", "Bob"): "medium"}


@pytest.fixture
def at(monkeypatch):
    """Sets the clock by which entries are stamped to a minute."""

    def set_clock(minute):
        clock = SimpleNamespace(now=lambda _: datetime(2030, 1, 1, 0, minute, tzinfo=UTC))
        monkeypatch.setattr("monograde.project.store.entries.datetime", clock)

    return set_clock


@pytest.mark.parametrize(("there", "counts"), [(1, "low"), (3, "high")])
def test_of_one_graders_two_grades_the_later_by_the_clock_counts(new, at, there, counts):
    ours, theirs, third = new("ours"), new("theirs"), new("third")
    at(there)
    theirs.answer("33", "high", by="ann")
    at(2)
    ours.answer("33", "low", by="ann")
    at(9)  # the time of a merge is not that of the answer
    third.answer_from(theirs)
    assert ours.answer_from(third)["outdated"] == (counts == "low")
    theirs.answer_from(ours)
    assert standing(ours) == standing(theirs) == {("33", "ann"): counts}


@pytest.mark.parametrize("there", [1, 3])
def test_what_was_undone_here_comes_only_if_it_was_said_there_afterwards(new, at, there):
    ours, theirs = new("ours"), new("theirs")
    for project, minute in ((ours, 0), (theirs, there)):
        at(minute)
        project.answer("33", "high", by="ann")
        project.add_rule({"a": 5}, at_least="medium")
    at(2)
    ours.undo()
    ours.undo()
    imported = ours.answer_from(theirs)
    assert imported["recorded"] == imported["rules"] == (there == 3)


def test_an_undo_here_holds_though_the_other_clock_is_fast(new, at):
    ours, theirs = new("ours"), new("theirs")
    at(9)
    theirs.answer("33", "high", by="ann")
    theirs.add_rule({"a": 5}, at_least="medium")
    at(1)
    ours.answer_from(theirs)
    ours.undo()
    ours.undo()
    assert ours.answer_from(theirs)["outdated"] == 2


def test_a_revision_there_counts_though_its_clock_is_slow(new, at):
    ours, theirs = new("ours"), new("theirs")
    at(9)
    ours.answer("33", "low", by="ann")
    theirs.answer_from(ours)
    at(1)
    theirs.answer("33", "high", by="ann")
    assert ours.answer_from(theirs)["revised"] == 1


def test_an_answer_that_was_undone_and_given_anew_there_is_revised_and_not_listed(new):
    ours, theirs = new("ours"), new("theirs")
    theirs.answer("33", "low", by="ann")
    ours.answer_from(theirs)
    theirs.undo()
    theirs.answer("33", "high", by="ann")
    imported = ours.answer_from(theirs)
    assert (imported["revised"], imported["undone_there"]) == (1, [])


def test_a_reason_that_was_withdrawn_there_is_listed(new):
    ours, theirs = new("ours"), new("theirs")
    theirs.answer("33", "medium", by="bob", raised_by=["a"], capped_by=["b"])
    theirs.answer("45", "high", by="bob", raised_by=["a"])
    ours.answer_from(theirs)
    ours.update(rename_columns={"a": "x"})
    theirs.undo(3)
    theirs.add_reasons("45", raised_by=["b"], by="bob")  # this one takes the other's place
    (listed,) = ours.answer_from(theirs)["undone_there"]
    assert (listed["kind"], listed["id"], listed["values"]) == ("reason", "33", {"x": 3})
    ours.undo(listed["entry"])
    assert ours.answer_from(theirs)["undone_there"] == []


def test_a_rule_that_was_withdrawn_there_stays_and_is_listed(new):
    ours, theirs = new("ours"), new("theirs")
    theirs.add_rule({"a": 5}, at_least="medium")
    ours.answer_from(theirs)
    theirs.undo()
    assert ours.answer_from(theirs)["undone_there"] == ours.stated_rules() != []


def test_merged_answers_are_in_no_validation(new):
    ours, theirs = new("ours"), new("theirs")
    for question in theirs.next(3, validate=True)["questions"]:
        theirs.answer(question["id"], truth(question["values"]), validate=True)
    with pytest.raises(MonogradeError, match="cannot validate"):
        ours.answer_from(theirs, validate=True)
    assert (ours.answer_from(theirs)["recorded"], ours.validation()["asked"]) == (3, 0)


def test_a_later_answer_on_a_case_is_no_spot_check(new):
    ours, theirs = new("ours"), new("theirs")
    ours.answer("44", "high", by="ann")
    theirs.answer("55", "high", by="bob")
    theirs.answer("55", "high", by="bob")
    ours.answer_from(theirs)
    assert ours.status()["spot_checks"]["asked"] == 0


def test_a_shared_project_has_only_the_present_table_and_what_stands(new, tmp_path):
    columns = {"a": "up", "b": "up", "salary": "up"}
    ours = new("ours", square().with_columns(salary=987654), spec(id="name", columns=columns))
    ours.answer("44", "high", raised_by=["a"], note="plain")
    ours.answer("55", "medium", note="revised since")
    ours.answer("55", "high")
    ours.answer("22", "high", note="undone since")
    ours.undo()
    ours.add_rule({"a": 1}, at_most="low")
    ours.update(square().head(24), spec(id="name"))
    run(f"share {ours.path} {tmp_path / 'bob'}")
    theirs, file = Project(tmp_path / "bob"), (tmp_path / "bob").read_bytes()
    assert [word for word in (b"salary", b"987654", b"since", b"plain") if word in file] == [
        b"plain"
    ]
    assert [e["id"] for e in theirs.history() if e["kind"] == "answer"] == ["44", "new@5"]
    assert theirs.graded()["lowest", "highest"].equals(ours.graded()["lowest", "highest"])
    with pytest.raises(MonogradeError, match="exists already"):
        ours.share(theirs.path)

    theirs.answer("21", "low")
    ours.update(rename_grades={"low": "high", "high": "low"})
    imported = ours.answer_from(theirs)
    assert (imported["recorded"], imported["rules"], imported["unmatched"]) == (1, 0, [])
    assert standing(ours) == {("44", None): "low", ("55@4", None): "low", ("21", "bob"): "high"}
    ours.answer("12", "high")
    theirs.answer_from(ours)
    assert answered(theirs)["12"] == "low"
