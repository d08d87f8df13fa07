"""The command that saves what is intact in a damaged project."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from monograde.cli.options import Json, ProjectPath
from monograde.cli.output import print_json, progress_bar, safe, say
from monograde.figures import counted
from monograde.project import Project


def recover(
    path: ProjectPath,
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
        saved = Project.recover(path, out, table=table, spec=spec)
    if as_json:
        print_json(saved)
        return
    lost = saved["lost"]
    entries = counted(saved["entries"], "entry", "entries")
    say(f"Saved {entries} to {out}.{'' if lost else ' None is known to be missing.'}", "bold")
    if lost:
        say(f"\n{len(lost):,} could not be saved. Check each, and enter it again:", "bold")
        for entry in lost:
            say(safe(f"  entry {entry['entry']}: {entry['words']} ({entry['cause']})"))
    if any(entry["cause"] == "damaged" for entry in lost):
        say("A damaged entry may read wrongly. What it undid or revised may count again.", "yellow")
    if not saved["updates_kept"]:
        say("An update, or what came before it, was damaged, so none can be undone.", "yellow")
    if not saved["settings_kept"]:
        say("Its strategy and seed were lost, and are now auto and 0.", "yellow")
    if not saved["checked"]:
        say(
            "With no checksum for some of it, a change or a loss may have gone unnoticed.", "yellow"
        )
