"""Quick commands import only what they use."""

import subprocess
import sys

import pytest

from tests.project.small import start

NUMERIC = {"numpy", "polars", "numba", "scipy"}
FOR_OTHER_WORK = {"sklearn", "matplotlib", "fastapi", "jinja2", "xlsxwriter", "chardet"}
OWN_OTHER_WORK = {"monograde.handover", "monograde.web", "monograde.tables.files.sheet_reader"}


@pytest.mark.parametrize(
    ("command", "unused"),
    [
        ("--help", NUMERIC),
        ("history {}", NUMERIC),
        ("answer {} 55 high", set()),
        ("undo {}", set()),
    ],
)
def test_a_command_loads_nothing_that_it_does_not_use(tmp_path, command, unused):
    project = start(tmp_path)
    project.answer("11", "low")
    project.answer({"a": 0.5, "b": 1}, "low")
    words = [word.format(project.path) for word in command.split()]
    line = [sys.executable, "-X", "importtime", "-m", "monograde", *words]
    imports = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    loaded = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "monograde.cli" in loaded
    assert not loaded & (unused | FOR_OTHER_WORK | OWN_OTHER_WORK)
