"""A damaged project is refused with one message, and `recover` saves the rest of it."""

import sqlite3
from contextlib import closing

import pytest
from typer.testing import CliRunner

from monograde import MonogradeError, Project
from monograde.cli import app
from monograde.errors import ProjectError
from monograde.project.store import checksums
from monograde.project.store.schema import APPLICATION_ID, FORMAT
from tests.project.damaging import (
    busy_project,
    contents,
    flipped,
    flips,
    format_1,
    outcome,
    spoil,
    zeroed,
)
from tests.project.small import answered, spec, square, start

FIELDS = ("kind", "id", "values", "grade", "by", "note")


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    return busy_project(tmp_path_factory.mktemp("busy"))


def recovered(damaged, original):
    """Recover as the messages say to. Returns the report, and the new project's contents."""
    out, given = damaged.with_name("new"), {}
    out.unlink(missing_ok=True)
    for _ in range(2):
        try:
            return Project.recover(damaged, out, **given), contents(out)
        except ProjectError as error:
            given[error.setting] = getattr(original, error.setting)
    return Project.recover(damaged, out, **given), contents(out)


def check_refused_or_same(damaged, original, wanted):
    """Whether it was refused. If so, each entry must be saved as it was, or reported."""
    before, found = damaged.read_bytes(), outcome(damaged)
    if not isinstance(found, MonogradeError):
        assert found == wanted
        return False
    assert "damaged" in str(found)
    assert "monograde recover" in found.remedy
    report, (history, rows, *_) = recovered(damaged, original)
    assert rows == wanted[1]
    lost = {entry["entry"] for entry in report["lost"]}
    for old in wanted[0]:
        if old["entry"] not in lost and old["kind"] != "update" and old["state"] != "undone":
            assert [history[old["entry"] - 1][name] for name in FIELDS] == [old[n] for n in FIELDS]
    assert damaged.read_bytes() == before
    return lost


def test_300_flipped_bits_change_nothing_unnoticed_and_cost_few_entries(busy, tmp_path):
    original, wanted, losses = busy.path.read_bytes(), contents(busy.path), []
    for at, bit in flips(original, 300, seed=0):
        (tmp_path / "p").write_bytes(flipped(original, at, bit))
        found = outcome(tmp_path / "p")
        assert found == wanted or "monograde recover" in found.remedy
        if found != wanted and at % 6 == 0:
            losses.append(len(check_refused_or_same(tmp_path / "p", busy, wanted)))
    assert len(losses) > 20
    assert sum(lost <= 2 for lost in losses) > 0.8 * len(losses)


@pytest.mark.parametrize(("at", "bit"), [(0, 0), (16, 5), (63, 0), (63, 1), (60, 7), (70, 2)])
def test_a_damaged_header_or_version_costs_nothing(busy, tmp_path, at, bit):
    (tmp_path / "p").write_bytes(flipped(busy.path.read_bytes(), at, bit))
    assert "damaged" in str(outcome(tmp_path / "p"))
    assert recovered(tmp_path / "p", busy)[1] == contents(busy.path)


@pytest.mark.parametrize(
    "change",
    [
        "DELETE FROM log WHERE number > 60",
        "DELETE FROM log WHERE number = 30",
        "DELETE FROM checksums WHERE name = 'log' AND last = (SELECT max(number) FROM log)",
        "DELETE FROM places",
        "UPDATE log SET low = 'low', high = 'low' WHERE number = 5",
        "ALTER TABLE log RENAME COLUMN low TO lov",
    ],
)
def test_a_lost_tail_and_other_sound_looking_changes_are_noticed(busy, tmp_path, change):
    (tmp_path / "p").write_bytes(busy.path.read_bytes())
    with closing(sqlite3.connect(tmp_path / "p")) as sql:
        triggers = sql.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'")
        drop, make = zip(*((f"DROP TRIGGER {name}", text) for name, text in triggers), strict=True)
        sql.executescript(";".join(["PRAGMA secure_delete = ON", *drop, change, *make]))
    assert check_refused_or_same(tmp_path / "p", busy, contents(busy.path)) is not False


@pytest.mark.parametrize("table", ["checksums", "log", "places", "sqlite_autoindex_log_1"])
def test_a_blank_page_that_holds_no_entry_costs_none(busy, tmp_path, table):
    (tmp_path / "p").write_bytes(busy.path.read_bytes())
    zeroed(tmp_path / "p", table)
    report, found = recovered(tmp_path / "p", busy)
    assert (report["lost"], found) == ([], contents(busy.path))
    assert report["checked"] == (table != "checksums")


@pytest.mark.parametrize(("size", "reserved"), [(512, 0), (1024, 32), (4096, 8), (65536, 0)])
def test_the_size_of_the_pages_makes_no_difference(busy, tmp_path, size, reserved):
    with closing(sqlite3.connect(tmp_path / "p")) as sql:
        sql.executescript(f"PRAGMA page_size = {size}; VACUUM")
    empty = bytearray((tmp_path / "p").read_bytes())
    empty[20], empty[105:107] = reserved, ((size - reserved) % 65536).to_bytes(2)
    (tmp_path / "p").write_bytes(empty)
    with (
        closing(sqlite3.connect(tmp_path / "p")) as sql,
        closing(sqlite3.connect(busy.path)) as old,
    ):
        sql.executescript("\n".join(old.iterdump()))
        sql.executescript(
            f"PRAGMA user_version = {FORMAT}; PRAGMA application_id = {APPLICATION_ID}"
        )
    assert (contents(tmp_path / "p"), (tmp_path / "p").read_bytes()[20]) == (
        contents(busy.path),
        reserved,
    )
    spoil(tmp_path / "p", "sûr".encode(), "mûr".encode())
    assert len(check_refused_or_same(tmp_path / "p", busy, contents(busy.path))) == 1


@pytest.fixture
def renamed(tmp_path):
    project = start(tmp_path)
    for id, grade in {"11": "low", "33": "medium", "55": "high"}.items():
        project.answer(id, grade, by="Ada")
    project.add_rule({"a": 4}, at_least="medium")
    project.update(rename_grades={"medium": "high", "high": "critical"}, rename_columns={"b": "c"})
    project.answer("43", "high")
    return project


def saved(project, **given):
    """The new project, and the words for each entry that it lacks."""
    out = project.path.with_name("new")
    report = Project.recover(project.path, out, **given)
    return Project(out), {entry["entry"]: entry["words"] for entry in report["lost"]}


def test_what_a_damaged_rename_may_have_moved_is_listed(renamed):
    spoil(renamed.path, b'"high": "critical"', b'"high": "critibal"')
    new, lost = saved(renamed)
    assert answered(new) == {"11": "low", "43": "high"}
    assert (new.spec.grades, new.stated_rules()) == (("low", "high", "critical"), [])
    assert list(lost) == [3, 4, 5, 6]
    assert lost[3] == 'answer, case 33, medium, {"a": 3, "b": 3}, by Ada'
    assert lost[5] == 'rule, at least, medium, {"when": {"a": 4}}'
    assert '"medium": "high"' in lost[6]
    with pytest.raises(ProjectError, match="cannot be undone"):
        new.undo(6)


@pytest.mark.parametrize("part", ["spec", "table", "earlier table", "earlier spec"])
def test_the_first_spec_or_table_will_do_after_a_rename(renamed, part):
    wanted = renamed.graded()
    if part.endswith("spec"):
        spoil(renamed.path, b"grades = ", b"grades ! ", nth=part != "spec")
    else:
        spoil(renamed.path, b"PAR1", b"PAR0", nth=2 * (part != "table"))
    assert isinstance(outcome(renamed.path), MonogradeError) or part.startswith("earlier")
    new, lost = saved(
        renamed, **{"spec": {"spec": spec(id="name")}, "table": {"table": square()}}.get(part, {})
    )
    assert lost == {}
    assert new.graded().equals(wanted)


def test_a_spec_that_is_not_the_lost_one_gets_no_renamed_grade_and_no_rule(renamed):
    spoil(renamed.path, b"grades = ", b"grades ! ")
    new, lost = saved(renamed, spec=spec(id="name", columns={"a": "down", "c": "up"}))
    assert (answered(new), list(lost)) == ({"11": "low"}, [3, 4, 5, 7])
    assert lost[4].startswith("answer, case 55, critical")


def test_what_a_damaged_entry_revised_or_undid_does_not_count_again(tmp_path):
    project = start(tmp_path)
    project.answer("11", "low")
    project.answer("33", "low", capped_by=["a"])
    project.answer("33", "high", note="on second thoughts")
    project.answer("55", "low")
    project.undo(key="slip")
    spoil(project.path, b"thoughts", b"thoughtz")
    spoil(project.path, b"slip", b"slap")
    new, lost = saved(project)
    assert (answered(new), list(lost)) == ({"11": "low"}, [3, 4, 5, 6, 7])


def test_a_header_that_forbids_writing_is_called_damage(busy, tmp_path):
    (tmp_path / "p").write_bytes(flipped(busy.path.read_bytes(), 18, 4))
    with pytest.raises(ProjectError, match="monograde recover"):
        Project(tmp_path / "p").answer("12", "low")


def test_any_one_page_may_be_blank_and_the_end_may_be_missing(busy, tmp_path):
    original, wanted = busy.path.read_bytes(), contents(busy.path)
    blanked = [
        original[:at] + bytes(4096) + original[at + 4096 :]
        for at in range(4096, len(original), 4096)
    ]
    for damaged in [*blanked, original[:-4096]]:
        (tmp_path / "p").write_bytes(damaged)
        assert check_refused_or_same(tmp_path / "p", busy, wanted) is not False


def test_entries_that_share_a_checksum_are_lost_together(tmp_path, monkeypatch):
    monkeypatch.setattr(checksums, "SHARED", 8)
    busy = busy_project(tmp_path)
    (tmp_path / "p").write_bytes(
        busy.path.read_bytes().replace(b'"a": 4, "b": 4', b'"a": 4, "b": 5')
    )
    assert len(check_refused_or_same(tmp_path / "p", busy, contents(busy.path))) == 8


def test_format_1_is_checked_as_far_as_it_can_be_and_prints_no_trace(tmp_path, capfd):
    old = format_1(tmp_path)
    original, wanted, changed = old.path.read_bytes(), contents(old.path), 0
    for at, bit in flips(original, 300, seed=0):
        (tmp_path / "p").write_bytes(flipped(original, at, bit))
        found = outcome(tmp_path / "p")
        if isinstance(found, MonogradeError):
            assert at % 6 or not recovered(tmp_path / "p", old)[0]["checked"]
        else:
            changed += found != wanted
    assert changed < 15  # as in a note or a time
    assert capfd.readouterr().err == ""


def test_the_command_says_what_it_needs_and_what_is_lost(tmp_path, monkeypatch):
    def run(*words):
        result = CliRunner().invoke(app, words)
        return result.exit_code, result.output

    monkeypatch.chdir(tmp_path)
    project = start(tmp_path)
    project.answer("11", "low", note="first")
    project.answer("55", "high")
    square().reverse().write_csv("table.csv")
    damaged = project.path.read_bytes().replace(b"first", b"worst").replace(b"PAR1", b"PAR0")
    project.path.write_bytes(damaged)
    assert "monograde recover" in run("status", "p.monograde")[1]
    status, output = run("recover", "p.monograde", "new")
    assert (status, "--table FILE" in output) == (2, True)
    assert (
        "entry 2: answer, case 11, low"
        in run("recover", "p.monograde", "new", "--table", "table.csv")[1]
    )
    assert answered(Project("new")) == {"55": "high"}
    assert "exists already" in run("recover", "p.monograde", "new", "--table", "table.csv")[1]
    assert "lost" in run("history", "new")[1]
    (tmp_path / "stump").write_bytes(damaged[:8192])
    assert "nothing of its log is left" in run("recover", "stump", "other")[1]
    (tmp_path / "text").write_text("a,b\n" * 5000)
    assert "not a monograde project" in run("recover", "text", "other")[1]
