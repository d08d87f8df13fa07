"""The command explain."""

from typing import TYPE_CHECKING

from monograde.cli import wording
from monograde.cli.options import CaseId, Json, ProjectFile, open_project
from monograde.cli.show import print_json, print_table, progress_bar, safe, say

if TYPE_CHECKING:
    from monograde.project.results import Bound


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
        wording.show_case(project, id)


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
