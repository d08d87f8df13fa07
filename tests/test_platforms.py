"""Other systems and odd surroundings. Windows is played by stand-ins for what Linux lacks."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer

import monograde
from monograde import cli
from monograde.cli import keys, shell
from monograde.project.oracle import calls
from tests.project.small import start

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
WINDOWS = {"platform": "win32"}
ANY_CASE = calls.Put({"values": {}, "part": None, "grades": []})


def test_sqlite_gets_a_plain_path_keywords_and_a_full_sync(tmp_path, monkeypatch):
    connect, seen = sqlite3.connect, []

    def as_in_python_3_15(database, /, **options):
        sql = connect(database, **options)
        seen.append(str(database))
        sql.set_trace_callback(seen.append)
        return sql

    project = start(tmp_path)
    monkeypatch.setattr(sqlite3, "connect", as_in_python_3_15)
    project.answer("11", "low")
    assert seen[0] == str(project.path)  # a URI would not do for \\server\share
    assert seen.index("PRAGMA fullfsync = ON") < seen.index("BEGIN IMMEDIATE")


def test_on_windows_arguments_are_not_expanded(tmp_path, monkeypatch):
    project = start(tmp_path)
    note = "~ costs $PATH"
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(cli.logging.getLogger("monograde"), "handlers", [])
    words = ["answer", str(project.path), "11", "low", "--note", note]
    monkeypatch.setattr(sys, "argv", ["monograde", *words])
    with pytest.raises(SystemExit, match="0"):
        cli.main()
    assert project.history()[-1]["note"] == note


def test_on_windows_keys_pressed_early_are_dropped(monkeypatch):
    early = ["1", "1"]
    console = SimpleNamespace(kbhit=lambda: bool(early), getwch=early.pop)
    monkeypatch.setitem(sys.modules, "msvcrt", console)
    terminal = SimpleNamespace(isatty=lambda: True)
    monkeypatch.setattr(keys, "sys", SimpleNamespace(**WINDOWS, stdin=terminal))
    monkeypatch.setattr(typer, "getchar", lambda: early.pop() if early else "2")
    assert keys.Keys(["low", "high"]).read() == ("grade", "high")


@pytest.mark.parametrize(
    ("program", "line"),
    [
        ("cmd", r'''"C:\My Apps\py.exe" -m monograde C:\a\p.monograde --by "O'N & $5" "a b\\"'''),
        ("ps", r"& 'C:\My Apps\py.exe' -m monograde C:\a\p.monograde --by 'O''N & $5' 'a b\'"),
    ],
)
def test_on_windows_suggested_commands_have_its_quotes(monkeypatch, program, line):
    python = SimpleNamespace(**WINDOWS, argv=["-m"], executable=r"C:\My Apps\py.exe")
    monkeypatch.setattr(shell, "sys", python)
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("PROMPT", "$P$G")
    if program != "cmd":
        monkeypatch.delenv("PROMPT")
    assert shell.command(r"C:\a\p.monograde", "--by", "O'N & $5", "a b\\") == line


@posix_only
def test_on_windows_a_late_oracle_is_ended_with_its_children(tmp_path, monkeypatch):
    (tmp_path / "taskkill").write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/told"\n')
    (tmp_path / "taskkill").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setattr(calls, "sys", SimpleNamespace(**WINDOWS))
    oracle = ["sh", "-c", f'echo $$ > "{tmp_path}/pid"; exec sleep 30']
    [(_, reply)] = calls.call_program(oracle, [ANY_CASE], timeout=0.5)
    assert "timed out" in reply.reason
    assert (tmp_path / "told").read_text() == f"/F /T /PID {(tmp_path / 'pid').read_text()}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_an_oracle_may_print_utf_8_or_the_code_page(monkeypatch, encoding):
    monkeypatch.setattr(calls.locale, "getencoding", lambda: "cp1252")
    script = f"import sys; sys.stdout.buffer.write({'élevé'.encode(encoding)!r})"
    assert list(calls.call_program([sys.executable, "-c", script], [ANY_CASE], None)) == [
        (0, "élevé")
    ]


@posix_only
@pytest.mark.parametrize("redirection", ["<&-", "0>/dev/null", "<&- >&-"])
def test_ask_ends_quietly_when_its_streams_are_closed(tmp_path, redirection):
    project = start(tmp_path, strategy="random")
    line = ["sh", "-c", f'"$0" -m monograde ask "$1" {redirection}', sys.executable, project.path]
    ended = subprocess.run(line, capture_output=True, text=True)
    assert (ended.returncode, "Traceback" in ended.stderr) == (0, False)
    assert project.revision == 1


@posix_only
def test_kernels_run_where_neither_package_nor_home_is_writable(tmp_path):
    """Files stand where the folders would go, which stops even the superuser."""
    package = tmp_path / "monograde"
    source = Path(monograde.__file__).parent
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("__pycache__", "static"))
    for module in package.rglob("__init__.py"):
        module.with_name("__pycache__").touch()
    (tmp_path / "home").touch()
    script = (
        "import logging, numpy; logging.basicConfig(level='INFO'); "
        "from monograde.order.ranks import distinct_rows; "
        "print(distinct_rows(numpy.array([[4], [0], [4]]))[1].tolist())"
    )
    bare = {"HOME": str(tmp_path / "home"), "PYTHONPATH": str(tmp_path), "TMPDIR": str(tmp_path)}

    def notices():
        line = [sys.executable, "-c", script]
        ended = subprocess.run(line, env=bare, capture_output=True, text=True)
        assert json.loads(ended.stdout) == [0, 1, 0]
        return ended.stderr

    assert "done once, and kept" in notices()
    assert notices() == ""
    (cache,) = tmp_path.glob("monograde-kernels-*")
    cache.chmod(0o777)  # what others may write to is not trusted
    assert "NUMBA_CACHE_DIR" in notices()


def test_after_warming_up_a_job_needs_no_other_kernel(tmp_path):
    script = Path(__file__).with_name("warmed_job.py")
    seen = json.loads(subprocess.check_output([sys.executable, script], cwd=tmp_path))
    assert seen["warmed"] >= 10
    assert (seen["late"], seen["doubled"]) == ([], [])
