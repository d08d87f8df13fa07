"""`monograde serve` as a process."""

import re
import signal
import subprocess
import sys

import httpx
import pytest
from typer.testing import CliRunner

from monograde.cli import app


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl+C as a POSIX signal")
def test_it_prints_an_address_that_works_and_stops_quietly(project):
    command = [sys.executable, "-m", "monograde", "serve", project.path, "--no-browser"]
    with subprocess.Popen(
        [*command, "--port", "0"],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            pattern = r"(http://127\.0\.0\.1:\d+)/#token=(.+)&project=(.+)"
            origin, token, name = re.search(pattern, process.stdout.readline()).groups()
            response = httpx.get(
                f"{origin}/api/projects/{name}",
                headers={"Authorization": f"Bearer {token}"},
                timeout=120,
                trust_env=False,
            )
        finally:
            process.send_signal(signal.SIGINT)
        rest = process.stdout.read()
    assert response.json()["path"] == str(project.path)
    assert str(project.path.parent) in rest
    assert (process.returncode, "Traceback" in rest) == (0, False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.monograde"], "no project file"),
        (["table.csv"], "not a monograde project"),
        (["--folder", "missing"], "no folder"),
    ],
)
def test_a_mistake_gets_one_message(tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_text("a,b\n1,2\n" * 100)
    result = CliRunner().invoke(app, ["serve", *arguments, "--no-browser", "--port", "0"])
    assert result.exit_code == 2
    assert cause in result.output
