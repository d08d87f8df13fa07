"""The command that makes a project for a colleague."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from monograde.cli import wording
from monograde.cli.options import ProjectFile, open_project
from monograde.cli.output import say


def share(
    path: ProjectFile,
    out: Annotated[Path, Argument(metavar="NEW", help="The project file to make.")],
) -> None:
    """Make a project for a colleague, without earlier tables or history.

    \b
      monograde share loans.monograde bob.monograde
    """
    open_project(path).share(out)
    say(f"Wrote {out}, with the present table and the answers, reasons and rules that stand.")
    say(f"When it comes back, run: {wording.command('answer', path, '--from', out)}")
