import os
import select
import signal
import subprocess
import sys
import time

import pytest

from monograde import Project
from tests.cli.terminal import run
from tests.project.small import spec, square, start


def logged(project, *fields):
    return [tuple(entry[field] for field in fields) for entry in project.history()[1:]]


def test_piped_lines_grade_by_key_name_and_range_with_notes_skips_and_undo(tmp_path):
    project = start(tmp_path)
    lines = ["u", "2", "n", "3 of 1", "Medium", "", "s", "1..2", "u", "r", "2..3", "q", "1"]
    shown = run(f"ask {project.path} --by Ada", input="\n".join(lines))
    assert logged(project, "kind", "grade", "note", "state") == [
        ("answer", "medium", None, "standing"),
        ("answer", "medium", "3 of 1", "standing"),
        ("skip", None, None, "standing"),
        ("answer", "low..medium", None, "undone"),
        ("undo", None, None, "standing"),
        ("answer", "medium..high", None, "standing"),
    ]
    assert set(logged(project, "by")) == {("Ada",)}
    assert "That settles 1 row." in shown and "Nothing to undo" in shown


def test_an_unreadable_piped_line_stops_before_later_ones_meet_the_wrong_case(tmp_path):
    project = start(tmp_path)
    assert "'7' is not a grade" in run(f"ask {project.path}", input="2\n7\n1\n", status=2)
    assert logged(project, "grade") == [("medium",)]


def test_an_answer_given_after_seeing_the_bounds_is_marked(tmp_path):
    project = start(tmp_path)
    assert "from low to high" in run(f"ask {project.path}", input="b\n2\n2\n")
    assert logged(project, "peeked") == [(True,), (False,)]


@pytest.mark.parametrize(
    ("grades", "reply", "grade"),
    [
        (list("abcdefghijkl"), "12", "l"),
        (list("abcdefghijkl"), "b", "b"),
        ([0, 1, 2], "1", "1"),
        ([5, 4, 3, 2, 1], "2", "2"),
        ([2, 5, 10], "2", "2"),
        (["S", "M", "L"], "s", "S"),
        (["S", "M", "L"], "skip", None),
        (["skip", "keep"], "skip", "skip"),
        (["skip", "keep"], "/s", None),
    ],
)
def test_a_reply_never_means_another_grade_than_it_names(tmp_path, grades, reply, grade):
    project = Project.init(tmp_path / "p", square(), spec(grades=grades))
    run(f"ask {project.path}", input=reply)
    assert logged(project, "grade") == [(grade,)]


def test_the_review_catches_a_slip_that_caused_no_clash(tmp_path):
    project = start(tmp_path)
    project.answer("22", "medium")
    shown = run(f"ask {project.path} --review", input="1\n1\n")
    assert "A review" in shown and "Case 22 is now low; it was medium." in shown
    assert "Done" in shown


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_on_a_terminal_one_key_answers_and_other_keys_do_nothing(tmp_path):
    import termios

    project = Project.init(tmp_path / "p", square(), spec(grades=["P", "Q", "R"]))
    keyboard, terminal = os.openpty()
    command = [sys.executable, "-m", "monograde", "ask", project.path]
    process = subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal)

    def press(keys, after=b""):
        shown, deadline = b"", time.monotonic() + 300
        while after not in shown or termios.tcgetattr(terminal)[3] & termios.ICANON:
            assert process.poll() is None and time.monotonic() < deadline, shown
            if select.select([keyboard], [], [], 0.01)[0]:
                shown += os.read(keyboard, 4096)
        os.write(keyboard, keys)

    try:
        press(b"2", after=b"[q] quit")
        press(b"\x1b[3~", after=b"[q] quit")  # the Delete key, which holds a digit
        while process.poll() is None:
            os.write(keyboard, b"q")
            if select.select([keyboard], [], [], 0.2)[0]:
                os.read(keyboard, 4096)
    finally:
        process.kill()
        os.close(keyboard)
        os.close(terminal)
    assert process.wait() == 0
    assert logged(project, "grade") == [("Q",)]  # from the key 2; the key q quits


def test_input_that_ends_at_the_prompt_for_a_range_ends_the_sitting(tmp_path):
    assert "Everything is saved" in run(f"ask {start(tmp_path).path}", input="r\n")


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_ctrl_c_leaves_a_typed_line_without_waiting_for_enter(tmp_path):
    project = Project.init(tmp_path / "p", square(), spec(grades=[10, 20]))
    keyboard, terminal = os.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "monograde", "ask", project.path],
        stdin=terminal,
        stdout=terminal,
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    shown, deadline = b"", time.monotonic() + 300
    try:
        while b"Everything is saved" not in shown:
            assert time.monotonic() < deadline, shown
            if select.select([keyboard], [], [], 1)[0]:
                shown += os.read(keyboard, 4096)
            elif shown.endswith(b"> "):
                process.send_signal(signal.SIGINT)
    finally:
        process.kill()
        process.wait()
        os.close(keyboard)
        os.close(terminal)
