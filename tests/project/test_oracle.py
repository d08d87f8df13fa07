"""A program or a function as the oracle, in Python and through `run`."""

import json
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import polars as pl
import psutil
import pytest

from monograde import Project, Spec
from monograde.errors import MonogradeError
from monograde.project.oracle.runs import GIVE_UP
from tests.cli.terminal import run, run_json

GRADES = ["low", "medium", "high"]
SPEC = Spec.from_flags(["a,b"], None, ",".join(GRADES))
SHELL_TEXT = "$(touch ran) `touch ran`; touch ran # {a} é"
TABLE = pl.DataFrame(
    [(a, b, SHELL_TEXT) for a in range(6) for b in range(6)], ["a", "b", "memo"], orient="row"
)
GRADING = f"print({GRADES}[(row['a'] + row['b']) // 4])"
# It starts a child, says who they both are, and never replies.
HANGING = """
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
open("draft", "w").write(f"{os.getpid()} {child.pid}")
os.rename("draft", "pids")
time.sleep(600)
"""


def truth(row):
    return GRADES[(row["a"] + row["b"]) // 4]


def program(body):
    head = "import json, os, subprocess, sys, time\nrow = json.load(sys.stdin)\n"
    Path("my oracle.py").write_text(head + body, encoding="utf-8")
    return shlex.join([sys.executable, "-S", "my oracle.py"])


def eventually(condition):
    for _ in range(6000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def all_dead():
    def alive(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(alive(int(pid)) for pid in Path("pids").read_text().split())


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project.init("p.monograde", TABLE, SPEC, strategy="greedy")


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("as_program", [False, True])
def test_an_oracle_grades_the_whole_table_in_two_sittings(project, as_program, jobs):
    oracle = program(GRADING) if as_program else truth
    first = project.run(oracle, 4, jobs=jobs)
    assert (first["asked"], first["answered"], first["stopped"]) == (4, 4, "budget")
    second = Project("p.monograde").run(oracle, 100, jobs=jobs)
    assert second["stopped"] == "done"
    assert project.graded()["grade"].to_list() == [truth(row) for row in TABLE.rows(named=True)]
    asked = [entry["id"] for entry in project.history()[1:]]
    assert len(set(asked)) == len(asked) == 4 + second["asked"]


def test_the_row_arrives_on_standard_input_and_never_meets_a_shell(project):
    oracle = program("json.dump([row['memo'], sys.argv[1:]], open('seen', 'w'))\n" + GRADING)
    project.run(oracle + " {memo} $HOME > ran", 1)
    assert json.loads(Path("seen").read_text()) == [SHELL_TEXT, ["{memo}", "$HOME", ">", "ran"]]
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("print('high'); sys.exit('out of fuel')", "exit status 1: out of fuel"),
        ("print('high', flush=True); os.kill(os.getpid(), 9)", "signal 9"),
        ("", "no grade"),
        ("print('not high')", "unreadable"),
        ("print('low'); print('high')", "unreadable"),
        ("print(2)", "unreadable"),
        ("print('high..low')", "backwards"),
        ("sys.stdout.buffer.write(b'\\xff\\x00')", "unreadable"),
        ("while True: print('high' * 1000)", "Print only the grade"),
    ],
)
def test_a_bad_reply_is_recorded_as_a_failure_and_never_as_a_grade(project, body, reason):
    result = project.run(program(body), 2)
    assert result["answered"] == result["progress"]["answered"] == 0
    assert [entry["kind"] for entry in project.history()[1:]] == ["failure", "failure"]
    assert len({failure["id"] for failure in result["failures"]}) == 2
    assert reason in result["failures"][0]["failure"]
    assert reason in project.history()[-1]["note"]


def test_a_function_may_raise_return_nothing_or_give_a_range(project):
    replies = iter([None, {"class": "low"}, ("low", "medium"), " Medium..HIGH\n"])
    seen = []
    project.run(lambda row: next(replies), 5, on_reply=seen.append)
    assert [reply["grade"] for reply in seen] == [None, None, "low..medium", "medium..high", None]
    assert "StopIteration" in seen[-1]["failure"]


def test_a_broken_oracle_is_given_up_and_its_rows_wait_for_a_retry(project):
    broken = project.run(lambda row: 1 / 0, 1000)
    assert (broken["stopped"], broken["asked"]) == ("failing", GIVE_UP)
    failed = {failure["id"] for failure in broken["failures"]}
    seen = []
    assert project.run(truth, 1000, on_reply=seen.append)["stopped"] == "done"
    assert not failed & {reply["id"] for reply in seen}
    assert project.run(truth, 1000, retry=True)["progress"]["estimated"] == 0


def test_a_program_that_times_out_is_killed_with_its_children(project):
    result = project.run(program(HANGING), 1, timeout=3)
    assert "timed out" in result["failures"][0]["failure"]
    assert eventually(all_dead)


def test_a_functions_late_reply_is_ignored(project):
    release = threading.Event()
    result = project.run(lambda row: release.wait() and "high", 1, timeout=0.05)
    release.set()
    assert "timed out" in result["failures"][0]["failure"]
    assert project.progress()["answered"] == 0


def test_jobs_run_at_the_same_time(project):
    project.run(truth, 1)
    meeting = threading.Barrier(2, timeout=60)
    result = project.run(lambda row: (meeting.wait(), truth(row))[1], 2, jobs=2)
    assert result["answered"] == 2


def test_a_reply_is_not_attached_to_another_row_after_an_update(project):
    def oracle(row):
        Project("p.monograde").update(TABLE.reverse())
        return truth(row)

    result = project.run(oracle, 1)
    assert "updated" in result["failures"][0]["failure"]
    assert project.progress()["answered"] == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("no-such-program x", 5), "no-such-program"),
        (("", 5), "empty"),
        (("python 'open", 5), "quotation"),
        ((truth, 0), "budget"),
        ((truth, 5, 0), "time-out"),
        ((truth, 5, None, 0), "jobs"),
    ],
)
def test_a_mistake_is_refused_before_anything_is_recorded(project, arguments, cause):
    with pytest.raises(MonogradeError, match=cause):
        project.run(*arguments[:2], **dict(zip(["timeout", "jobs"], arguments[2:], strict=False)))
    assert project.revision == 1


def test_the_command_shows_replies_and_failures(project):
    command = f"run p.monograde --oracle {shlex.quote(program(GRADING))} --budget 2"
    assert "2 calls: 2 answered, 0 failed" in run(command)
    assert run_json(command)["progress"]["answered"] == 4
    program("sys.exit('\\x1b[2Jbroken')")
    shown = run(command + "0", status=1)
    assert "\\x1b[2Jbroken" in shown and "--retry" in shown


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_stopping_the_command_keeps_its_replies_and_kills_the_oracle(project):
    oracle = program(
        f"if not os.path.exists('once'):\n open('once', 'w'); {GRADING}; sys.exit()\n{HANGING}"
    )
    words = ["run", "p.monograde", "--oracle", oracle, "--budget", "5"]
    with subprocess.Popen([sys.executable, "-m", "monograde", *words]) as process:
        started = eventually(Path("pids").exists)
        process.send_signal(signal.SIGTERM)
    assert started and process.returncode == 130
    assert eventually(all_dead)
    assert [entry["kind"] for entry in project.history()[1:]] == ["answer"]
