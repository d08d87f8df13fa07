"""Results as sentences and small tables, for the commands that share them."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from monograde.cli.show import count, print_table, safe, say

if TYPE_CHECKING:
    from monograde.project import Project
    from monograde.project.results import (
        Difference,
        Explanation,
        Logged,
        Progress,
        Recorded,
        Values,
    )

LISTED = 10  # lines of a list that a report shows before "and N more"

_FLAGS = {
    "changed": "its case changed",
    "left": "its case left",
    "changed or left": "its case changed or left",
    "grade": "the spec no longer has its grade",
}


def command(*words: object) -> str:
    """A command line to suggest. Unless `monograde` is on the PATH, it says where that is."""
    if shutil.which("monograde"):
        program = ["monograde"]
    elif Path(sys.argv[0]).stem == "monograde":
        program = [sys.argv[0]]
    else:
        program = [sys.executable, "-m", "monograde"]
    return shlex.join([*program, *map(str, words)])


def progress_line(progress: "Progress") -> str:
    line = (
        f"{count(progress['rows'], 'row')}: {progress['answered']:,} answered, "
        f"{progress['implied']:,} implied, {progress['estimated']:,} estimated"
    )
    clashes = progress["clashes"]
    return f"{line}; {count(clashes, 'clash', 'clashes')}." if clashes else f"{line}."


def answer_line(entry: "Logged") -> str:
    """For example: case 17 is high (Ada, entry 5)."""
    source = f"{entry['by']}, " if entry["by"] else ""
    return safe(f"case {entry['id']} is {entry['grade']} ({source}entry {entry['entry']})")


def clash_line(lower: str, higher: str, columns: list["Difference"]) -> str:
    """Two graded cases, already in words, with the columns that order them."""
    differing = ", ".join(
        f"{column['column']} {blank_or(column['higher'])} against {blank_or(column['lower'])}"
        for column in columns
        if column["lower"] != column["higher"]
    )
    reason = f"ranks higher: {differing}" if differing else "has the same values"
    return f"{lower}, yet {higher}, and {reason}"


def state_of(entry: "Logged") -> str:
    if entry["state"] == "flagged":
        return f"flagged: {_FLAGS[entry['flag'] or '']}"
    return "" if entry["state"] == "standing" else entry["state"]


def bounds_line(case: "Explanation") -> str:
    if case["lowest"] == case["highest"]:
        return safe(f"The answers leave it only {case['lowest']}.")
    return safe(f"The answers leave it anything from {case['lowest']} to {case['highest']}.")


def show_list(heading: str, lines: list[str], total: int | None = None) -> None:
    """A heading and the first lines under it, or nothing if there are none."""
    if not lines:
        return
    say(f"\n{heading}", "bold")
    for line in lines[:LISTED]:
        say(f"  {safe(line)}")
    if (more := (total or len(lines)) - len(lines[:LISTED])) > 0:
        say(f"  and {more:,} more")


def show_flagged(flagged: list["Logged"]) -> None:
    show_list(
        f"{count(len(flagged), 'answer')} set aside by an update, under the ids of the time:",
        [f"{answer_line(entry)}; {state_of(entry)}" for entry in flagged],
    )


def show_blank_rows(project: "Project") -> None:
    """How many rows a blank sets apart, in which columns, and the remedy."""
    rows = int(project.learner.cases.blank.sum())
    if not rows:
        return
    columns = project.spec.columns
    names = [c.name for c in project.plain if c.has_nulls() and not columns[c.name].blank]
    say(
        f"{count(rows, 'row has', 'rows have')} a blank in an ordered column "
        f"({safe(', '.join(names))}). Such a row is compared with no other, so it is asked or "
        'estimated. To compare it, fill the blank in, or give its column blank = "lowest" or '
        '"highest" in the spec.',
        "yellow",
    )


def show_values(values: "Values", ordered: list[str]) -> None:
    """A case, one column to a line: the ordered columns, then the others."""
    rows: list[tuple[str, object]] = [(name, blank_or(values[name])) for name in ordered]
    carried = [(name, value) for name, value in values.items() if name not in ordered]
    print_table(["", ""], [*rows, ("", ""), *carried] if carried else rows)


def blank_or(value: object) -> object:
    return "(blank)" if value is None else value


def show_recorded(recorded: "Recorded") -> None:
    id, grade, earlier = (safe(recorded[key]) for key in ("id", "grade", "earlier"))
    if not grade:
        say(f"Skipped case {id}.")
    elif earlier == grade:
        say(f"Case {id} is {grade}, as before.", "green")
    elif earlier:
        say(f"Case {id} is now {grade}; it was {earlier}.", "green")
    else:
        say(f"Case {id} is {grade}. That settles {count(recorded['settled'], 'row')}.", "green")
    if recorded["clash"]:
        say("It clashes with another answer. Both are kept; `status` shows them.", "yellow")
    say(progress_line(recorded["progress"]))


def show_undone(entry: "Logged") -> None:
    if entry["kind"] == "answer":
        say(f"Undone: {answer_line(entry)}.")
    elif entry["kind"] == "update":
        say(f"Undone: the update (entry {entry['entry']}). The earlier table and spec are back.")
    else:
        say(safe(f"Undone: the {entry['kind']} on case {entry['id']} (entry {entry['entry']})."))
