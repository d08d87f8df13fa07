"""Running commands in tests."""

import json
import shlex

from typer.testing import CliRunner

from monograde.cli import app


def run(command, input=None, status=0):
    """Run a command line in this process; returns its output, or its message if it fails."""
    result = CliRunner().invoke(app, shlex.split(command), input=input, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stderr if status == 2 else result.stdout


def run_json(command):
    return json.loads(run(f"{command} --json"))
