"""The commands that only look: status and history."""

from collections import Counter
from typing import Annotated

from typer import Option

from monograde.cli import measures, scorecards, teams, wording
from monograde.cli.options import Json, ProjectPath
from monograde.cli.output import print_json, print_table, progress_bar, safe, say
from monograde.figures import counted
from monograde.project import Project
from monograde.project.log.words import in_full
from monograde.project.shapes import Clash, Logged, PartStatus, Status

_DISTRUST = "The answers break the order too often for one case to settle another"


def status(path: ProjectPath, as_json: Json = False) -> None:
    """Show progress, spot checks, clashes and advice on stopping.

    \b
      monograde status loans.monograde --json
    """
    with progress_bar("Grading"):
        project = Project(path)
        found = project.status()
    if as_json:
        print_json(found)
        return
    say(wording.progress_line(found), "bold")
    if outside := found["answers_in_no_row"]:
        some = counted(outside, "more answer is for a case", "more answers are for cases")
        say(f"{some} in no row.")
    _show_parts(found["parts"])
    say(_spot_checks(found))
    if not found["trusted"]:
        say(f"{_DISTRUST}, so implied rows count as estimated.", "yellow")
        say(found["to_restore_trust"] or "")
    wording.show_open_by_clashes(project, found["clash_message"])
    say(found["advice"]["message"])
    if found["to_review"]:
        review = wording.command("ask", path, "--review")
        say(f"{wording.unconfirmed(found['to_review'])} To have them asked again: {review}")
    wording.show_blank_rows(project)
    measures.show_measures(found)
    if found["scorecard"]:
        scorecards.show_signed(project, found["scorecard"])
    teams.show_graders(found["graders"])
    doubts = [doubt["message"] for doubt in found["column_evidence"]] + [
        f"In {own['part'] or 'the final grade'}: {doubt['message']}"
        for own in found["parts"]
        for doubt in own["column_evidence"]
    ]
    wording.show_list("Columns to check:", doubts)
    wording.show_list(
        "A formula may help. `update --suggested` adds it, and keeps every answer:",
        [each["message"] for each in found["suggested_formulas"]],
    )
    clashes = [_clash(project, clash) for clash in found["worst_clashes"]]
    wording.show_list(
        "Clashes, worst first (`ask --resolve` goes through them):", clashes, found["clashes"]
    )
    slips = _by_kind(found["reconsider"])
    heading = f"Reconsidering {slips} would mend them all. Likeliest slip first:"
    wording.show_entries(project, heading, found["reconsider"])
    wording.show_against_parts(found["worst_against_parts"], found["against_parts"])
    rules = wording.entry_lines(project, found["stated_rules"])
    wording.show_list(
        "Stated rules (`undo --entry` withdraws one):",
        [rule.removeprefix("the rule: ") for rule in rules],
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


def _show_parts(parts: list[PartStatus]) -> None:
    if not parts:
        return
    counts = "cells", "answered", "implied", "estimated", "clashes"
    say()
    print_table(["part", *counts], ([p["part"] or "final", *map(p.get, counts)] for p in parts))
    say()
    for own in (own for own in parts if not own["trusted"]):
        where = safe(own["part"] or "the final grade")
        say(f"In {where}: {_DISTRUST}. {own['to_restore_trust']}", "yellow")


def _by_kind(entries: list[Logged]) -> str:
    kinds = Counter(entry["kind"] for entry in entries)
    return " and ".join(counted(count, kind) for kind, count in kinds.items())


def _spot_checks(found: Status) -> str:
    asked, held = found["spot_checks"]["asked"], found["spot_checks"]["held"]
    if not asked:
        return "No spot check yet. That is a question about an implied row, to test its grade."
    return f"Spot checks: {held:,} of {asked:,} implied rows that were asked got the implied grade."


def _clash(project: Project, clash: Clash) -> str:
    sides = [clash["lower"], clash["higher"]]
    lower, higher = wording.entry_lines(project, sides)
    if sides[0]["id"] == sides[1]["id"] or any(side["bound"] for side in sides):
        return f"{lower}, yet {higher}"
    return wording.clash_line(lower, higher, clash["columns"], project.casebook.edition.look)


def history(
    path: ProjectPath,
    last: Annotated[int | None, Option(metavar="N", min=1, help="Only the last N entries.")] = None,
    as_json: Json = False,
) -> None:
    """List the log: every answer, reason, rule, skip, failed reply, undo and update.

    \b
      monograde history loans.monograde --last 20
    """
    project = Project(path)
    entries = project.history(last)
    if as_json:
        print_json(entries)
        return
    book = project.casebook
    rows = (
        [e["entry"], e["time"][:16].replace("T", " "), in_full(book, e), e["by"], e["note"]]
        for e in entries
    )
    print_table(["entry", "time (UTC)", "what", "by", "note"], rows)
