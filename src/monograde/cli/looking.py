"""The commands that only look: status, history and explain."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from monograde.cli import wording
from monograde.cli.options import CaseId, Json, ProjectFile, open_project
from monograde.cli.show import count, print_json, print_table, progress_bar, safe, say

if TYPE_CHECKING:
    from monograde.project.results import Bound, Clash, Logged, Status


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
    say(found["advice"]["message"])
    if found["to_review"]:
        unconfirmed = count(found["to_review"], "answer rests", "answers rest")
        say(f"{unconfirmed} on one reply alone; `ask --review` checks for slips.")
    wording.show_blank_rows(project)
    wording.show_list(
        "Clashes, worst first:", list(map(_clash, found["worst_clashes"])), found["clashes"]
    )
    wording.show_list(
        f"Reconsidering {count(len(found['reconsider']), 'answer')} would mend them all. "
        "Likeliest slip first:",
        list(map(wording.answer_line, found["reconsider"])),
    )
    wording.show_list("Columns to check:", [s["message"] for s in found["column_evidence"]])
    wording.show_list(
        "Skipped (`undo --skips` lets them be asked again):",
        [f"case {id}" for id in found["skipped"]],
    )
    wording.show_list(
        "Failed replies (`run --retry` asks again):",
        [f"case {entry['id']}: {entry['note']}" for entry in found["failures"]],
    )
    wording.show_flagged(found["flagged"])


def _spot_checks(found: "Status") -> str:
    asked, held = found["spot_checks"]["asked"], found["spot_checks"]["held"]
    return f"Spot checks: {held:,} of {asked:,} held." if asked else "Spot checks: none yet."


def _clash(clash: "Clash") -> str:
    lower, higher = wording.answer_line(clash["lower"]), wording.answer_line(clash["higher"])
    if clash["lower"]["id"] == clash["higher"]["id"]:
        return f"{lower}, yet {higher}"
    return wording.clash_line(lower, higher, clash["columns"])


def history(
    path: ProjectFile,
    last: Annotated[int | None, Option(metavar="N", min=1, help="Only the last N entries.")] = None,
    as_json: Json = False,
) -> None:
    """List the log: every answer, skip, failed reply, undo and update.

    \b
      monograde history loans.monograde --last 20
    """
    entries = open_project(path).history(last)
    if as_json:
        print_json(entries)
        return
    print_table(["entry", "time (UTC)", "what", "by", "note"], map(_history_row, entries))


def _history_row(entry: "Logged") -> list[object]:
    match entry["kind"]:
        case "answer":
            what = f"case {entry['id']} is {entry['grade']}"
            if entry["target"]:
                what += f", in place of entry {entry['target']}"
        case "skip" | "failure":
            what = f"case {entry['id']}: {entry['kind']}"
        case "undo":
            what = f"undo entry {entry['target']}"
        case _:
            what = entry["kind"]
    if state := wording.state_of(entry):
        what += f" ({state})"
    return [entry["entry"], entry["time"][:16].replace("T", " "), what, entry["by"], entry["note"]]


def explain(path: ProjectFile, id: CaseId, as_json: Json = False) -> None:
    """Show the answers that bound a case, column by column.

    \b
      monograde explain loans.monograde 17
    """
    with progress_bar("Grading"):
        project = open_project(path)
        case = project.explain(id)
    if as_json:
        print_json(case)
        return
    verdict = f"Case {case['id']} is {case['grade']}: {case['source']}"
    say(safe(f"{verdict}, with confidence {case['confidence']:.0%}."), "bold")
    for entry in case["answers"]:
        note = f": {safe(entry['note'])}" if entry["note"] else ""
        say(f"Answer: {wording.answer_line(entry)}{note}")
    if case["clash"]:
        say("Its answer clashes with another, so it implies nothing. See `status`.", "yellow")
    if case["predicted"] != case["grade"]:
        say(safe(f"The model predicts {case['predicted']}."))
    say(wording.bounds_line(case))
    bounds = [
        (bound, word)
        for bound, word in ((case["floor"], "least"), (case["ceiling"], "most"))
        if bound is not None and bound["id"] != case["id"]
    ]
    for bound, word in bounds:
        _show_bound(bound, word)
    if not bounds:
        say()
        wording.show_values(case["values"], list(project.spec.columns))


def _show_bound(bound: "Bound", word: str) -> None:
    answers = " and ".join(map(wording.answer_line, bound["answers"]))
    rank = "lower" if word == "least" else "higher"
    say(f"\nAt {word} {safe(bound['grade'])}, since {answers}, and this is {rank} in no column:")
    rows = []
    for column in bound["columns"]:
        low, high = wording.blank_or(column["lower"]), wording.blank_or(column["higher"])
        own, other, differs = (high, low, "higher") if word == "least" else (low, high, "lower")
        rows.append([column["column"], own, other, "equal" if own == other else differs])
    print_table(["", "this case", f"case {bound['id']}", "this case ranks"], rows)
