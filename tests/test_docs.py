"""The manual's examples run, and its links lead somewhere."""

import doctest
import os
import pkgutil
import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path
from subprocess import DEVNULL, PIPE
from tempfile import TemporaryDirectory

import pytest
import typer

import monograde
from monograde.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def as_script(page):
    """One program, in which the Python blocks share their names and the shell blocks take turns."""
    steps = ["import subprocess"]
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            steps.append(code)
        elif language == "sh":
            steps.append(f"subprocess.run(['sh', '-e', '-c', {code!r}], check=True)")
    return "\n".join(steps)


def shown_output(page):
    """The lines of each `text` block that follows an example with no words between."""
    blocks = re.findall(
        r"^```\n\n```text\n(.*?)^```$", page.read_text(encoding="utf-8"), re.S | re.M
    )
    return [
        " ".join(line.split()) for block in blocks for line in block.splitlines() if line.strip()
    ]


@pytest.fixture(scope="module")
def python(fits_folder):
    """The words that run a script, where `monograde` too is forked from a warm process."""
    with TemporaryDirectory() as folder:  # a socket's path must be short
        address = f"{folder}/socket"
        server = [sys.executable, "-um", "tests.forking", address, fits_folder]
        caller = [sys.executable, "-IS", str(ROOT / "tests" / "forking.py"), address, "call"]
        command = Path(folder, "monograde")
        command.write_text(f'#!/bin/sh\nexec {shlex.join(caller)} monograde "$@"\n')
        command.chmod(0o755)
        path = os.pathsep.join([folder, str(Path(sys.executable).parent), os.environ["PATH"]])
        env = os.environ | {"PATH": path, "MPLBACKEND": "agg"}
        with subprocess.Popen(server, cwd=ROOT, env=env, stdin=PIPE, stdout=PIPE) as serving:
            assert serving.stdout.readline() == b"ready\n"
            yield caller


@each_page
def test_the_examples_run_in_order_and_print_what_the_page_shows(page, python, tmp_path):
    (tmp_path / "page.py").write_text(as_script(page), encoding="utf-8")
    ran = subprocess.run(
        [*python, "page.py"], cwd=tmp_path, stdin=DEVNULL, capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stdout[-2000:] + ran.stderr
    printed = [" ".join(line.split()) for line in ran.stdout.splitlines()]
    assert [line for line in shown_output(page) if line not in printed] == []


@pytest.mark.parametrize("block", ["python\n1 / 0", "sh\nmonograde status missing.monograde"])
def test_an_example_that_fails_is_noticed(block, python, tmp_path):
    (tmp_path / "page.md").write_text(f"```{block}\n```\n")
    with pytest.raises(AssertionError, match=r"ZeroDivisionError|exit status 2"):
        test_the_examples_run_in_order_and_print_what_the_page_shows(
            tmp_path / "page.md", python, tmp_path
        )


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.M)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_changelog_says_nothing_twice():
    lines = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8").splitlines()
    items = [line[:80] for line in lines if line.startswith(("- ", "| ")) and len(line) > 80]
    assert [item for item in items if items.count(item) > 1] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_docstrings_examples_hold():
    names = [module.name for module in pkgutil.walk_packages(monograde.__path__, "monograde.")]
    results = [doctest.testmod(import_module(n)) for n in names if not n.endswith("__main__")]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


def test_every_command_but_the_two_that_talk_takes_json():
    commands = typer.main.get_command(app).commands
    without = {n for n, c in commands.items() if not any("--json" in p.opts for p in c.params)}
    assert without == {"ask", "serve"}
