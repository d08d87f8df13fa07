"""The commands that only look: status and history."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

from typer import Option

from monograde.cli import measures, teams, wording
from monograde.cli.options import Json, ProjectFile, open_project
from monograde.cli.output import print_json, print_table, progress_bar, say
from monograde.figures import counted

if TYPE_CHECKING:
    from monograde.project import Project
    from monograde.project.shapes import Clash, Logged, Status


def status(path: ProjectFile, as_json: Json = False) -> None:
    """Show progress, spot checks, clashes and advice on stopping.

    \b
      monograde status loans.monograde --json
    """
    with progress_bar("Grading"):
        project = open_project(path)
        found = project.status()
    if as_json:
        print_json(found)
        return
    say(wording.progress_line(found), "bold")
    say(_spot_checks(found))
    if not found["trusted"]:
        say("Implication is unreliable here, so what it would imply counts as estimated.", "yellow")
        say(found["to_restore_trust"] or "")
    wording.show_open_by_clashes(project, found["clash_message"])
    say(found["advice"]["message"])
    if found["to_review"]:
        unconfirmed = counted(found["to_review"], "answer rests", "answers rest")
        say(f"{unconfirmed} on one reply alone; `ask --review` checks for slips.")
    wording.show_blank_rows(project)
    measures.show_measures(found)
    teams.show_graders(found["graders"])
    wording.show_list("Columns to check:", [s["message"] for s in found["column_evidence"]])
    clashes = [_clash(project, clash) for clash in found["worst_clashes"]]
    wording.show_list(
        "Clashes, worst first (`ask --resolve` goes through them):", clashes, found["clashes"]
    )
    wording.show_list(
        f"Reconsidering {_by_kind(found['reconsider'])} would mend them all. Likeliest slip first:",
        [wording.entry_line(project, entry) for entry in found["reconsider"][: wording.LISTED]],
        len(found["reconsider"]),
    )
    wording.show_list(
        "Stated rules (`undo --entry` withdraws one):",
        [
            wording.entry_line(project, rule).removeprefix("the rule: ")
            for rule in found["stated_rules"]
        ],
    )
    wording.show_list(
        "Skipped (`undo --skips` lets them be asked again):",
        [f"case {id}" for id in found["skipped"]],
    )
    wording.show_list(
        "Failed replies (`run --retry` asks again):",
        [f"case {entry['id']}: {entry['note']}" for entry in found["failures"]],
    )
    wording.show_flagged(project, found["flagged"])


def _by_kind(entries: "list[Logged]") -> str:
    kinds = Counter(entry["kind"] for entry in entries)
    return " and ".join(counted(count, kind) for kind, count in kinds.items())


def _spot_checks(found: "Status") -> str:
    asked, held = found["spot_checks"]["asked"], found["spot_checks"]["held"]
    return f"Spot checks: {held:,} of {asked:,} held." if asked else "Spot checks: none yet."


def _clash(project: "Project", clash: "Clash") -> str:
    sides = clash["lower"], clash["higher"]
    lower, higher = (wording.entry_line(project, side) for side in sides)
    if sides[0]["id"] == sides[1]["id"] or any(side["bound"] for side in sides):
        return f"{lower}, yet {higher}"
    return wording.clash_line(lower, higher, clash["columns"], project)


def history(
    path: ProjectFile,
    last: Annotated[int | None, Option(metavar="N", min=1, help="Only the last N entries.")] = None,
    as_json: Json = False,
) -> None:
    """List the log: every answer, reason, rule, skip, failed reply, undo and update.

    \b
      monograde history loans.monograde --last 20
    """
    project = open_project(path)
    entries = project.history(last)
    if as_json:
        print_json(entries)
        return
    print_table(
        ["entry", "time (UTC)", "what", "by", "note"], (_history_row(project, e) for e in entries)
    )


def _history_row(project: "Project", entry: "Logged") -> list[object]:
    detail = entry["detail"] or {}
    match entry["kind"]:
        case "answer":
            what = f"case {entry['id']} is {entry['grade']}"
            if entry["target"]:
                what += f", in place of entry {entry['target']}"
        case "skip" | "failure":
            what = f"case {entry['id']}: {entry['kind']}"
        case "reason":
            what = f"reason for case {entry['id']}: {project.in_words(entry)}"
        case "rule":
            what = f"rule: {project.in_words(entry)}"
        case "claim":
            what = f"claim {counted(detail['answers'], 'unnamed answer')}"
        case "unskip":
            what = (
                f"undo {counted(len(detail['entries']), 'skip or failure', 'skips and failures')}"
            )
        case "name":
            what = f"name the project {detail['name']}"
        case "update" if "grades" in detail:
            renamed = (detail["grades"] | detail["columns"]).items()
            what = f"update: rename {', '.join(f'{old} to {new}' for old, new in renamed)}"
        case "undo":
            what = f"undo entry {entry['target']}"
        case _:
            what = entry["kind"]
    if state := wording.state_of(entry):
        what += f" ({state})"
    return [entry["entry"], entry["time"][:16].replace("T", " "), what, entry["by"], entry["note"]]
