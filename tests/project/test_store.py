import json
import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from monograde import MonogradeError, Project
from monograde.errors import ProjectError
from monograde.project import store
from monograde.project.store.entries import Entry
from monograde.project.store.remains import salvage
from tests.project.damaging import zeroed
from tests.project.small import answered, in_words, reasons_on, square, start

HERE = Path(__file__).parent
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and file size limits")


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as sql:
        sql.executescript(script)


def schema(path):
    with closing(sqlite3.connect(path)) as sql:
        return sorted(sql.execute("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL"))


@pytest.fixture
def format_1(tmp_path):
    """A project as the first release wrote it. Never regenerate format-1.sql."""
    run_sql(tmp_path / "old", (HERE / "format-1.sql").read_text(encoding="utf-8"))
    return tmp_path / "old"


def test_a_project_of_format_1_opens_with_its_whole_history(format_1):
    project = Project(format_1)
    assert answered(project) == {"12": "low", "22": "medium", "33": "high"}
    assert [(entry["kind"], entry["state"]) for entry in project.history()] == [
        ("start", "standing"),
        ("answer", "standing"),
        ("answer", "revised"),
        ("answer", "standing"),
        ("answer", "flagged"),
        ("answer", "undone"),
        ("undo", "standing"),
        ("skip", "standing"),
        ("failure", "standing"),
        ("update", "standing"),
        ("answer", "standing"),
    ]
    project.undo(10)
    assert project.table.equals(square(3))
    assert project.explain("21")["answers"][0]["grade"] == "low..medium"


def version(path):
    with closing(sqlite3.connect(path)) as sql:
        return sql.execute("PRAGMA user_version").fetchone()[0]


def test_reading_leaves_format_1_alone_and_the_first_write_migrates_it(format_1, tmp_path):
    before = format_1.read_bytes()
    project, onlooker = Project(format_1), Project(format_1)
    history = project.history()
    project.status(), project.next(), project.export(tmp_path / "out.csv")
    with pytest.raises(MonogradeError):
        project.answer("no such case", "low")
    assert format_1.read_bytes() == before
    project.answer("32", "high")
    assert (version(format_1), schema(format_1)) == (
        store.schema.FORMAT,
        schema(start(tmp_path).path),
    )
    assert Project(format_1).history()[:-1] == onlooker.history()[:-1] == history
    project.undo(10)
    assert Project(format_1).table.equals(square(3))


@posix_only
def test_a_kill_in_mid_migration_leaves_format_1_whole(format_1):
    seen = json.loads(subprocess.check_output([sys.executable, HERE / "migrating.py", format_1]))
    assert seen["kills"] > 20
    assert seen["journals"] > 10
    assert seen["changed"] == 0
    assert version(format_1) == store.schema.FORMAT
    assert answered(Project(format_1)) == {"12": "low", "22": "medium", "33": "high"}


@pytest.fixture
def format_2(tmp_path):
    """A project as the second release wrote it. Never regenerate format-2.sql."""
    run_sql(tmp_path / "old", (HERE / "format-2.sql").read_text(encoding="utf-8"))
    return tmp_path / "old"


def test_a_project_of_format_2_opens_with_its_whole_history(format_2):
    project = Project(format_2)
    assert [(e["kind"], e["state"], e["id"], e["grade"], e["by"]) for e in project.history()] == [
        ("start", "standing", None, None, None),
        ("name", "standing", None, None, None),
        ("answer", "standing", "12", "low", "A"),
        ("reason", "standing", "12", "low", "A"),
        ("answer", "revised", "22", "low", "B"),
        ("claim", "standing", None, None, "A"),
        ("answer", "standing", "22", "fair", "A"),
        ("answer", "flagged", "21", "low..fair", "A"),
        ("answer", "undone", "11", "high", "A"),
        ("undo", "standing", None, None, "A"),
        ("skip", "undone", "13", None, None),
        ("failure", "undone", "31", None, "oracle"),
        ("unskip", "standing", None, None, None),
        ("skip", "standing", "14", None, "A"),
        ("rule", "standing", None, "high", "A"),
        ("answer", "standing", "44", "high", "C"),  # merged from another project
        ("answer", "standing", "34", "fair", "A"),  # these two are a validation
        ("answer", "standing", "31", "fair", "A"),
        ("update", "standing", None, None, None),
        ("update", "standing", None, None, None),  # renames a grade and a column
        ("answer", "standing", "33", "fair", "B"),
    ]
    assert (project.name, project.spec.shares) == ("Quatre côtés", {"low": 0.2})
    assert in_words(project, *reasons_on(project, "12")) == "low if a is 1 or less"
    rule = in_words(project, *project.stated_rules())
    assert rule == "high if a is 4 or more and c is 3 or more"
    assert project.validation()["confusion"]["fair"] == {"low": 0, "fair": 1, "high": 1}
    assert [project.progress()[key] for key in ("rows", "answered", "implied")] == [15, 6, 7]


def test_reading_leaves_format_2_alone_and_the_first_write_migrates_it(format_2, tmp_path):
    before, project = format_2.read_bytes(), Project(format_2)
    history, bounds = project.history(), project.graded()["lowest", "highest"]
    assert format_2.read_bytes() == before
    project.rename("Again")
    assert (version(format_2), schema(format_2)) == (3, schema(start(tmp_path).path))
    again = Project(format_2)
    assert again.history()[:-1] == history and again.graded()["lowest", "highest"].equals(bounds)
    report = Project.recover(format_2, tmp_path / "saved")
    assert (report["lost"], report["checked"]) == ([], True)


@pytest.mark.parametrize(("sample", "entry", "update"), [("format_1", 5, 10), ("format_2", 8, 19)])
def test_what_an_earlier_release_set_aside_stays_so_until_its_row_returns(
    request, sample, entry, update
):
    project = Project(request.getfixturevalue(sample))

    def aside():
        return [flagged["entry"] for flagged in Project(project.path).status()["flagged"]]

    small = project.table.head(2)
    later = [project.update(table)["entry"] for table in (small, small.reverse())]
    assert aside() == [entry] and project.status()["answers_in_no_row"] > 0
    for number in reversed(later):
        project.undo(number)
        assert aside() == [entry]
    for number in range(update + (sample == "format_2"), update - 1, -1):
        project.undo(number)
    assert aside() == []
    project.update(project.table.filter(name="12"))
    assert aside() == [] and project.history()[entry - 1]["state"] == "standing"


@pytest.mark.parametrize("state", ["whole", "migrated", "without places"])
def test_recovery_revives_no_rule_that_an_earlier_release_set_aside(tmp_path, state):
    """The sample's places are stored out of order, as the second release wrote them."""
    old = tmp_path / "old"
    run_sql(old, (HERE / "format-2-rule.sql").read_text(encoding="utf-8"))
    if state == "migrated":
        Project(old).answer("x", "low")
    if state == "without places":
        zeroed(old, "places")
    assert salvage(old).proves("places", 5) == (state != "without places")
    Project.recover(old, tmp_path / "saved")
    flagged = Project(tmp_path / "saved").status()["flagged"]
    assert [(e["kind"], e["flag"]) for e in flagged] == [("rule", "column"), ("answer", "left")]


def test_the_updates_in_a_project_of_format_2_can_be_undone(format_2):
    project = Project(format_2)
    project.undo(20)
    project.undo(19)
    assert project.table.equals(square(4))
    assert project.explain("21")["answers"][0]["grade"] == "low..medium"
    medium = dict.fromkeys(["22", "31", "33", "34"], "medium")
    assert answered(project) == {"12": "low", "44": "high"} | medium


def test_details_are_kept_and_blocks_of_entries_are_read_from_any_point(tmp_path, monkeypatch):
    monkeypatch.setattr(store.checksums, "SHARED", 10)
    path = start(tmp_path).path
    entries = [Entry(number, "now", "skip", 0, detail='{"é": 1}') for number in range(2, 130)]
    with store.transaction(path, write=True) as contents:
        contents.append(entries)
        table_id = contents.add_table(square(), False, {"formats": ["0%"]})
    with store.transaction(path) as contents:
        assert contents.table_detail(1)["rows"] == 25
        assert contents.table_detail(table_id) == {"formats": ["0%"]}
        for number in range(1, 132):
            assert contents.entries_after(number) == entries[number - 1 :]


@pytest.mark.parametrize("table", [*store.checksums.KEYS, "checksums"])
def test_the_file_itself_refuses_changes_and_deletions(format_1, table):
    Project(format_1).answer("32", "high")
    column = store.checksums.KEYS.get(table, ["crc"])[0]
    for change in (f"DELETE FROM {table}", f"UPDATE {table} SET {column} = {column} + 100"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            run_sql(format_1, change)


def test_a_newer_format_is_refused_and_left_unchanged(tmp_path):
    project = start(tmp_path)
    run_sql(project.path, f"PRAGMA user_version = {store.schema.FORMAT + 1}")
    before = project.path.read_bytes()
    for use in (lambda: Project(project.path), lambda: project.answer("11", "low")):
        with pytest.raises(ProjectError, match="newer monograde"):
            use()
    assert project.path.read_bytes() == before


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n" * 100, "database", "half"])
def test_a_file_that_is_no_project_is_refused_and_left_unchanged(tmp_path, content):
    path = tmp_path / "file"
    if content == "database":
        run_sql(path, "CREATE TABLE log (number); PRAGMA user_version = 1")
    else:
        path.write_bytes(start(tmp_path).path.read_bytes()[:9000] if content == "half" else content)
    before = path.read_bytes()
    with pytest.raises(ProjectError, match="damaged" if content == "half" else "not a monograde"):
        Project(path)
    with pytest.raises(ProjectError, match="exists already"):
        Project.init(path, square(), "no spec is read")
    assert path.read_bytes() == before


def test_a_damaged_table_is_reported(format_1):
    run_sql(format_1, "DROP TRIGGER parts_no_update; UPDATE parts SET parquet = x'00'")
    with pytest.raises(ProjectError, match="damaged"):
        Project(format_1)


def test_opening_a_missing_file_makes_none(tmp_path):
    with pytest.raises(ProjectError, match="no project file"):
        Project(tmp_path / "p")
    assert not list(tmp_path.iterdir())


def test_an_odd_name_and_a_table_in_several_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(store.contents, "PART_BYTES", 100)
    folder = tmp_path / "50% sure #1 é"
    folder.mkdir()
    assert Project(start(folder).path).table.equals(square())
    assert [path.name for path in folder.iterdir()] == ["p.monograde"]


def test_a_file_that_is_swapped_while_open_is_noticed(tmp_path):
    project = start(tmp_path)
    shutil.copy(project.path, tmp_path / "backup")
    project.answer("11", "low")
    shutil.copy(tmp_path / "backup", project.path)
    with pytest.raises(ProjectError, match="another copy"):
        project.answer("55", "high")
    project.path.unlink()
    start(tmp_path)
    with pytest.raises(ProjectError, match="another project"):
        project.next()


def test_a_file_held_by_another_program_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(store.files, "WAIT_SECONDS", 0.01)
    project = start(tmp_path)
    with store.transaction(project.path, write=True), pytest.raises(ProjectError, match="holding"):
        project.answer("11", "low")


@contextmanager
def disk_full_at(size):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@posix_only
def test_a_full_disk_changes_nothing_and_the_work_can_go_on(tmp_path):
    project = start(tmp_path)
    project.answer("11", "low")
    project.export(tmp_path / "out.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for room, write in [
        (100, lambda: project.answer("55", "high")),
        (project.path.stat().st_size, lambda: project.answer("55", "high", note="x" * 100_000)),
        (100, lambda: project.update(square(3))),
        (100, lambda: project.export(tmp_path / "out.csv")),
        (10_000, lambda: Project.init(tmp_path / "new", square(), project.spec)),
    ]:
        with pytest.raises(MonogradeError, match="Nothing was changed"), disk_full_at(room):
            write()
        assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
    project.answer("54", "high")
    assert answered(project) == {"11": "low", "54": "high"}


@posix_only
def test_killed_at_a_hundred_random_moments_it_loses_no_acknowledged_answer(tmp_path):
    path = start(tmp_path).path
    command = [sys.executable, HERE / "crashing.py", path, "100"]
    fork_safe = os.environ | {"NUMBA_THREADING_LAYER": "workqueue", "NUMBA_NUM_THREADS": "1"}
    seen = json.loads(subprocess.check_output(command, env=fork_safe))
    assert seen["lost"] == []
    with closing(sqlite3.connect(path)) as sql:
        assert sql.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert seen["acknowledged"] >= 100
    assert seen["mid_write"] > 0


def test_two_processes_answer_at_once(tmp_path):
    project = start(tmp_path)
    script = (
        "import sys; from monograde import Project; project = Project(sys.argv[1]); "
        "project.progress(); print(flush=True); input(); "
        "[project.answer(id, 'low', by=sys.argv[2]) for id in project.ids]"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    graders = [
        subprocess.Popen([sys.executable, "-c", script, project.path, name], **pipes)
        for name in ("Ada", "Ben")
    ]
    for grader in graders:
        grader.stdout.readline()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda grader: grader.communicate(b"go\n"), graders))
    assert [grader.returncode for grader in graders] == [0, 0]
    assert len({(entry["id"], entry["by"]) for entry in project.history()[1:]}) == 50
    assert [entry["entry"] for entry in project.history()] == list(range(1, 52))
