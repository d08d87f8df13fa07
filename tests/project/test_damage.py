"""A damaged project is refused with one message, and `recover` saves the rest of it."""

import sqlite3
from contextlib import closing
from itertools import product

import pytest
from typer.testing import CliRunner

from monograde import MonogradeError, Project
from monograde.cli import app
from monograde.errors import ProjectError
from monograde.project.store import checksums
from monograde.project.store.pages import PAGE, find_rows
from monograde.project.store.salvage import salvage
from tests.project.damaging import busy_project, contents, flipped, flips, format_1, outcome
from tests.project.small import answered, square, start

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


def test_no_bit_of_a_pages_own_header_costs_a_row(tmp_path):
    busy = start(tmp_path, square(2))
    for id in busy.ids:
        busy.answer(id, "low")
    original = busy.path.read_bytes()
    wanted = salvage(busy.path).proved
    with closing(sqlite3.connect(busy.path)) as sql:
        roots = sql.execute("SELECT rootpage FROM sqlite_master WHERE name IN ('log', 'checksums')")
        starts = [(root - 1) * PAGE for (root,) in roots]
    damaged = busy.path.with_name("damaged")
    for page, at, bit in product(starts, (0, 3, 4), range(8)):
        damaged.write_bytes(flipped(original, page + at, bit))
        assert salvage(damaged).proved == wanted, (page, at, bit)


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


def test_the_pages_give_the_rows_that_sqlite_gives(tmp_path):
    rows = [(n - 9, -(7**n), "é" * 3**n, bytes(range(n)) * 300, None) for n in range(11)]
    rows += [(n, 2**62, "", b"", None) for n in range(1000)]
    with closing(sqlite3.connect(tmp_path / "d")) as sql, sql:
        sql.execute("CREATE TABLE t (a, b, c, d, e)")
        sql.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?)", rows)
    assert dict(find_rows((tmp_path / "d").read_bytes())) == dict(enumerate(rows, 1))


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
    (tmp_path / "text").write_text("a,b\n" * 5000)
    assert "not a monograde project" in run("recover", "text", "other")[1]
