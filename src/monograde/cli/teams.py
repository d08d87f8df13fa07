"""The command share, and what the terminal says of sheets, merged projects and graders."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from monograde.cli import wording
from monograde.cli.options import Json, ProjectPath
from monograde.cli.output import print_json, print_table, safe, say
from monograde.figures import counted
from monograde.project import Project
from monograde.project.shapes import Dealt, Grader, Imported, Questions


def share(
    path: ProjectPath,
    out: Annotated[Path, Argument(metavar="NEW", help="The project file to make.")],
    as_json: Json = False,
) -> None:
    """Make a project for a colleague, without earlier tables or history.

    \b
      monograde share loans.monograde bob.monograde
    """
    Project(path).share(out)
    if as_json:
        print_json({"out": str(out)})
        return
    say(f"Wrote {out}, with the present table and the answers, reasons and rules that stand.")
    say(f"When it comes back, run: {wording.command('answer', path, '--from', out)}")


def show_sheets(
    project: Project, asked: Questions | Dealt, out: Path, short: bool, review: bool
) -> None:
    """`short` says that more questions were wanted than can be asked at once."""
    wording.show_open_by_clashes(project, asked["message"])
    if waiting := asked.get("in_no_row"):
        cases = counted(waiting, "case in no row waits", "cases in no row wait")
        ask = wording.command("ask", project.path, "--review" if review else "--resolve")
        say(f"{cases} to be asked again, and a sheet holds only rows. Run: {ask}", "yellow")
    if not asked["questions"]:
        nothing = "No row" if waiting else "Nothing" if asked["message"] else "Done: nothing"
        say(f"{nothing} is left to ask, so no sheet was written.")
        return
    if "sheets" in asked:
        _show_dealt(asked)  # type: ignore[arg-type]
    else:
        say(f"Wrote {counted(len(asked['questions']), 'question')} to {out}.")
        if short:
            say("No more can be asked at once without one answer settling another.")
    grades = {", ".join(question["grades"]) for question in asked["questions"]}
    choice = grades.pop() if len(grades) == 1 else "one that the line's question names"
    say(safe(f"Fill in the grades ({choice}, or LOW..HIGH), then run:"))
    say(f"  {wording.command('answer', project.path, '--from', out)}")


def _show_dealt(dealt: Dealt) -> None:
    for sheet in dealt["sheets"]:
        questions = counted(len(sheet["ids"]), "question")
        say(safe(f"Wrote {questions} for {sheet['by']} to {sheet['path']}."))
    if dealt["shared"]:
        shared = counted(dealt["shared"], "case is", "cases are")
        say(f"{shared} on every sheet, unmarked, to measure agreement.")


def show_imported(project: Project, imported: Imported, source: Path) -> None:
    parts = [counted(imported["recorded"], "answer")]
    parts += [counted(imported["reasons"], "reason")] if imported["reasons"] else []
    parts += [counted(imported["rules"], "stated rule")] if imported["rules"] else []
    parts += ["a signed scorecard"] if imported["signed"] else []
    listed = " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    say(f"Recorded {listed} from {source}.", "green")
    if imported["in_no_row"]:
        cases = counted(imported["in_no_row"], "is for a case", "are for cases")
        say(f"{cases} that this table lacks, and will count by the values that were seen.")
    if revised := imported["revised"]:
        earlier = counted(revised, "earlier answer was", "earlier answers were")
        say(f"{earlier} revised; `history` shows which.", "yellow")
    if imported["unnamed_as"]:
        say(safe(f"What had no name there is under the name {imported['unnamed_as']} here."))
    one, many = ("line was", "lines were") if imported["source"] == "sheet" else ("was", "were")
    if imported["repeated"]:
        say(f"{counted(imported['repeated'], one, many)} recorded already.")
    if imported["outdated"]:
        outdated = counted(imported["outdated"], one, many)
        say(f"{outdated} undone or revised here since, and left out.")
    if imported["blank"]:
        say(f"{counted(imported['blank'], 'line has', 'lines have')} no grade.")
    say(wording.progress_line(imported["progress"]))
    if imported["progress"]["clashes"]:
        say(f"To go through the clashes: {wording.command('ask', project.path, '--resolve')}")
    wording.show_list(
        f"{len(imported['unmatched']):,} could not be brought in (by the other project's ids):",
        [f"{item['what']}: {item['cause']}" for item in imported["unmatched"]],
    )
    heading = "Undone there, but standing here (`undo --entry` takes one back):"
    wording.show_entries(project, heading, imported["undone_there"])


def show_graders(graders: list[Grader]) -> None:
    """Nothing for a grader who works alone."""
    if len(graders) < 2:
        return
    say()
    print_table(
        ["grader", "answers", "agreement (95% interval)", "on shared cases"],
        (
            [
                own["by"] or "(no name)",
                f"{own['answers']:,}"
                + f" and {own['overruled']:,} overruled" * bool(own["overruled"]),
                _agreement(own),
                f"{own['shared_agreed']:,} of {own['shared']:,}" if own["shared"] else "",
            ]
            for own in graders
        ),
    )
    say()
    for own in graders:
        say(
            safe(f"  {own['by'] or '(no name)'}: {own['message']}"), "yellow" if own["lean"] else ""
        )


def _agreement(own: Grader) -> str:
    if (found := own["agreement"]) is None:
        return ""
    return f"{own['agreed']:,} of {own['compared']:,} ({found['low']:.0%} to {found['high']:.0%})"
