"""The command that saves what is intact in a damaged project."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from monograde.cli import wording
from monograde.cli.options import Json, ProjectFile
from monograde.cli.show import print_json, progress_bar, say
from monograde.figures import counted

if TYPE_CHECKING:
    from monograde.project.recovering import Lost


def recover(
    path: ProjectFile,
    out: Annotated[Path, Argument(metavar="NEW", help="The project file to make.")],
    table: Annotated[
        Path | None, Option(metavar="FILE", help="The table, if the project's copy is damaged.")
    ] = None,
    spec: Annotated[
        Path | None, Option(metavar="FILE", help="The spec, if the project's copy is damaged.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Save what is intact in a damaged project to a new one.

    \b
      monograde recover loans.monograde saved.monograde
    """
    with progress_bar("Recovering"):
        from monograde.project import Project

        saved = Project.recover(path, out, table=table, spec=spec)
    if as_json:
        print_json(saved)
        return
    lost = saved["lost"]
    entries = counted(saved["entries"], "entry", "entries")
    say(f"Saved {entries} to {out}.{'' if lost else ' None is known to be missing.'}", "bold")
    heading = f"{len(lost):,} could not be saved. This is what they seem to say; enter them again:"
    wording.show_list(heading, list(map(_line, lost)))
    if not saved["updates_kept"]:
        say("It has only the last table and spec, so earlier updates cannot be undone.", "yellow")
    if not saved["checked"]:
        say("The file had no checksums: look through the answers with `history`.", "yellow")


def _line(lost: "Lost") -> str:
    what = [lost["kind"] or "unreadable", lost["id"] and f"case {lost['id']}", lost["grade"]]
    return f"entry {lost['entry']}: {', '.join(filter(None, what))}"
