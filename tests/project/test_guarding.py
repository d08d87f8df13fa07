"""No command destroys a file, and a killed one leaves nothing in the way."""

import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from monograde import MonogradeError, Project
from monograde.project.store import outputs
from monograde.tables import atomic_write
from tests.cli.terminal import run
from tests.project.small import spec, square, start

ORDER = "--up a,b --grades low,medium,high --known known"
SIMULATE = f"simulate table.csv {ORDER} --strategies random --budget 2 --repeats 2"
WRITERS = [  # each ends in the file that it writes
    "export p.monograde out.csv",
    "export p.monograde out.xlsx",
    "export p.monograde out.parquet",
    "apply p.monograde table.csv out.tsv",
    "report p.monograde out.html",
    "scorecard p.monograde --out out.json",
    "scorecard p.monograde --out out.sql",
    "scorecard p.monograde --out out.txt",
    "scorecard p.monograde --out out.xlsx",
    f"check table.csv {ORDER} --repair out.csv",
    f"{SIMULATE} --plot out.png",
    f"{SIMULATE} --plot out.svg",
    f"{SIMULATE} --plot out.pdf",
]
SHEETS = [
    ("next p.monograde --out out.csv", "out.csv"),
    ("next p.monograde --for ann,bob -n 3 --out team", "team/bob.xlsx"),
]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and signals")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    square().with_columns(known=pl.lit("low")).write_csv("table.csv")
    project = start(tmp_path, strategy="random")
    project.answer("22", "low")
    return project


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def refused(command):
    before = everything()
    message = run(command, status=2)
    assert everything() == before
    return message


@pytest.mark.parametrize("command", WRITERS)
def test_each_writer_replaces_only_untouched_output_unless_forced(project, command):
    out = Path(command.split()[-1])
    out.write_text("the user's own")
    assert "--force" in refused(command)
    run(f"{command} --force")
    run(command)
    with out.open("ab") as file:
        file.write(b"\n")
    assert "saved since" in refused(command)
    out.write_bytes(project.path.read_bytes())
    assert "project file" in refused(f"{command} --force")


@pytest.mark.parametrize(("command", "name"), SHEETS)
def test_a_sheet_replaces_nothing_and_is_replaced_by_nothing(project, command, name):
    Path("team").mkdir()
    run(f"export p.monograde {name}")
    assert "may hold grades" in refused(command)
    run(f"{command} --force")
    refused(command)
    refused(f"export p.monograde {name}")
    Path(name).write_bytes(project.path.read_bytes())
    assert "project file" in refused(f"{command} --force")


def test_a_decision_table_is_guarded_too():
    levels = {"a": ["no", "yes"], "b": ["no", "yes"]}
    grid = Project.init("grid", None, spec(columns=levels), strategy="random")
    grid.answer(1, "high")
    Path("out.json").write_text("{}")
    assert "--force" in refused("export grid out.json --format ssvc")
    run("export grid out.json --format ssvc --force")
    run("export grid out.json --format ssvc")


def test_a_workbook_with_an_added_sheet_is_the_users(project):
    project.export("out.xlsx")
    workbook = openpyxl.load_workbook("out.xlsx")
    workbook.create_sheet("notes")
    workbook.save("out.xlsx")
    with pytest.raises(MonogradeError) as refusal:
        project.export("out.xlsx")
    assert refusal.value.setting == "force"
    assert "notes" in openpyxl.load_workbook("out.xlsx").sheetnames


def test_a_change_that_keeps_the_size_and_the_time_is_noticed(project):
    project.export("out.csv")
    out, status = Path("out.csv"), Path("out.csv").stat()
    out.write_bytes(out.read_bytes().replace(b"low", b"LOW", 1))
    os.utime(out, ns=(status.st_atime_ns, status.st_mtime_ns))
    refused("export p.monograde out.csv")


@posix_only
@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_an_input_is_refused_under_any_name_even_if_it_is_output(link):
    run("export p.monograde out.csv")
    if link:
        link("out.csv", "other.csv")
        link("p.monograde", "project.csv")
        assert "project file" in refused("export p.monograde project.csv --force")
    name = "other.csv" if link else "./out.csv"
    assert "being read" in refused(f"apply p.monograde out.csv {name}")
    assert "being read" in refused(f"check out.csv {ORDER} --repair {name}")
    run(f"apply p.monograde out.csv {name} --force")
    assert len(pl.read_csv(name)) == 25


def test_empty_and_renamed_files_are_replaced_and_read_only_ones_are_not():
    Path("out.csv").touch()
    run("export p.monograde out.csv")
    Path("out.csv").rename("moved.csv")
    run("export p.monograde moved.csv")
    Path("moved.csv").chmod(0o444)
    assert "read-only" in refused("export p.monograde moved.csv")


def test_a_forced_write_that_fails_does_not_make_the_file_ours():
    Path("out.csv").write_text("the user's own")
    refused("apply p.monograde missing.csv out.csv --force")
    refused("export p.monograde out.csv")


def test_on_a_disk_that_rounds_times_the_home_remembers(tmp_path, monkeypatch):
    utime = os.utime
    monkeypatch.setattr(outputs.os, "utime", lambda path, *_, **__: utime(path, (0, 2e9)))
    monkeypatch.setattr(Path, "home", lambda: tmp_path / "home")
    run("export p.monograde out.csv")
    run("export p.monograde out.csv")
    Path("out.csv").write_text("the user's own")
    refused("export p.monograde out.csv")


KILLED = """
import os, signal, polars
from monograde.cli import main

def write_some_then_die(*arguments, **options):
    os.kill(os.getpid(), signal.SIGKILL)

polars.DataFrame.write_parquet = write_some_then_die
main()
"""


@posix_only
@pytest.mark.parametrize(
    "command", [f"init new.monograde table.csv {ORDER}", "export p.monograde out.parquet"]
)
def test_after_a_kill_the_same_command_works_and_clears_up(command):
    before = set(Path().iterdir())
    killed = subprocess.run([sys.executable, "-c", KILLED, *command.split()])
    assert killed.returncode == -9
    assert [path.name[:11] for path in set(Path().iterdir()) - before] == [".monograde-"]
    run(command)
    assert [path.name in command for path in set(Path().iterdir()) - before] == [True]


def test_a_draft_that_is_in_use_is_spared(project):
    with atomic_write("slow.txt") as draft:
        draft.write_text("all")
        project.export("out.csv")
    assert Path("slow.txt").read_text() == "all"


def test_a_deleted_projects_journal_does_not_reach_a_new_one():
    Path("new-journal").write_bytes(b"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7" + bytes(600))
    assert Project.init("new", square(), spec()).revision == 1
    assert not Path("new-journal").exists()


@pytest.mark.parametrize("side", ["new-journal", "new-wal"])
def test_a_file_named_like_a_projects_side_file_is_kept(side):
    run(f"init {side} table.csv {ORDER}")
    assert f"{side} cannot lie beside" in refused(f"init new table.csv {ORDER}")
    Path("p.monograde").rename("new")
    assert f"{side} cannot lie beside" in refused("status new")
    Path(side).unlink()
    assert f"{side} cannot lie beside" in refused(f"init {side} table.csv {ORDER}")


@pytest.mark.parametrize(
    ("command", "name"), [*((c, c.split()[-1]) for c in WRITERS[::3]), *SHEETS]
)
def test_a_file_saved_under_the_outputs_name_meanwhile_is_kept(monkeypatch, command, name):
    def save_it(_):
        Path(name).write_text("the user's own")

    monkeypatch.setattr("monograde.tables.files.drafts.os.fsync", save_it)
    assert "exists already" in run(command, status=2)
    assert Path(name).read_text() == "the user's own"
    assert not Path("team/ann.xlsx").exists() and not list(Path().rglob(".monograde-*"))
