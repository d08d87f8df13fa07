"""`monograde serve` as a process."""

import queue
import re
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import httpx
import pytest
from typer.testing import CliRunner

from monograde.cli import app
from monograde.web.server import Server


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


def test_the_browser_is_given_a_private_file_and_not_the_token(tmp_path, monkeypatch):
    opened, seen = queue.Queue(), {}

    def run(server):
        address = opened.get(timeout=60)
        file = seen["file"] = Path(url2pathname(urlsplit(address).path))
        assert server.token not in address and server.token in file.read_text()
        assert sys.platform == "win32" or file.parent.stat().st_mode & 0o077 == 0
        server._socket.close()

    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr("monograde.project.warm_up.warm_up", lambda: None)
    monkeypatch.setattr(Server, "run", run)
    arguments = ["serve", "--folder", str(tmp_path), "--port", "0"]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    assert not seen["file"].exists()


def test_that_file_leads_to_the_page(browser, served, project):
    with served.server.entrance() as entrance, browser.new_context() as context:
        page = context.new_page()
        page.goto(entrance)
        page.get_by_text(project.name).first.wait_for()
        assert page.url.startswith(served.origin)
