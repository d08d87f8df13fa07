"""Results as sentences and small tables, for the commands that share them."""

from typing import TYPE_CHECKING

from monograde.cli.output import print_table, safe, say
from monograde.cli.shell import command as command
from monograde.figures import counted

if TYPE_CHECKING:
    from monograde.project import Project
    from monograde.project.results.audit import Audit
    from monograde.project.shapes import (
        Difference,
        Explanation,
        Logged,
        Progress,
        Recorded,
    )

LISTED = 10  # lines of a list that a report shows before "and N more"

_FLAGS = {
    "changed": "its case changed",
    "left": "its case left",
    "changed or left": "its case changed or left",
    "grade": "the spec no longer has its grade in that place",
    "column": "a column or value that it names changed or left",
    "contradiction": "it now contradicts an earlier rule",
}


def progress_line(progress: "Progress") -> str:
    line = (
        f"{counted(progress['rows'], 'row')}: {progress['answered']:,} answered, "
        f"{progress['implied']:,} implied, {progress['estimated']:,} estimated"
    )
    clashes = progress["clashes"]
    return f"{line}; {counted(clashes, 'clash', 'clashes')}." if clashes else f"{line}."


def answer_line(entry: "Logged") -> str:
    """For example: case 17 is high (Ada, entry 5)."""
    source = f"{entry['by']}, " if entry["by"] else ""
    return safe(f"case {entry['id']} is {entry['grade']} ({source}entry {entry['entry']})")


def entry_line(project: "Project", entry: "Logged") -> str:
    """The same for an answer, a reason or a stated rule."""
    if not entry["bound"]:
        return answer_line(entry)
    source = f"{entry['by']}, " if entry["by"] else ""
    what = "the rule" if entry["kind"] == "rule" else f"the reason for case {entry['id']}"
    return safe(f"{what}: {project.in_words(entry)} ({source}entry {entry['entry']})")


def clash_line(
    lower: str, higher: str, columns: list["Difference"], project: "Project | Audit"
) -> str:
    """Two graded cases, already in words, with the columns that order them."""
    differing = ", ".join(
        f"{c['column']} {value_text(project, c['column'], c['higher'])} "
        f"against {value_text(project, c['column'], c['lower'])}"
        for c in columns
        if c["lower"] != c["higher"]
    )
    reason = f"ranks higher: {differing}" if differing else "has the same values"
    return f"{lower}, yet {higher}, and {reason}"


def value_text(project: "Project | Audit", column: str, value: object) -> str:
    """A value as the project's table showed it."""
    if value is None:
        return "(blank)"
    return project.look.spell(column, value)


def case_text(project: "Project", id: str) -> dict[str, str]:
    """A case's columns as its table showed them: the ordered ones, then the others."""
    shown, ordered = project.shown_values(id), project.spec.columns
    return {name: shown[name] or "(blank)" for name in ordered} | {
        name: text for name, text in shown.items() if name not in ordered
    }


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


def show_flagged(project: "Project", flagged: list["Logged"]) -> None:
    show_list(
        f"{len(flagged):,} set aside by an update, under the ids of the time:",
        [f"{entry_line(project, entry)}; {state_of(entry)}" for entry in flagged],
    )


def show_blank_rows(project: "Project") -> None:
    """How many rows a blank sets apart, in which columns, and the remedy."""
    blanks = project.blanks()
    if blanks["rows"]:
        has_ends = any(project.spec.columns[name].kind != "same" for name in blanks["columns"])
        end = ', or give its column blank = "lowest" or "highest" in the spec' if has_ends else ""
        say(
            f"{counted(blanks['rows'], 'row has', 'rows have')} a blank in "
            f"{'an ordered column' if has_ends else 'a column that rows must share'} "
            f"({safe(', '.join(blanks['columns']))}). Such a row is compared with no other, so it "
            f"is asked or estimated. To compare it, fill the blank in{end}.",
            "yellow",
        )


def show_case(project: "Project", id: str) -> None:
    """A case, one column to a line: the ordered columns, then the others."""
    rows, ordered = list(case_text(project, id).items()), len(project.spec.columns)
    print_table(["", ""], [*rows[:ordered], ("", ""), *rows[ordered:]] if rows[ordered:] else rows)


def show_open_by_clashes(project: "Project", message: str | None) -> None:
    if message:
        say(f"{message} To go through them: {command('ask', project.path, '--resolve')}", "yellow")


def show_recorded(project: "Project", recorded: "Recorded") -> None:
    id, grade, earlier = (safe(recorded[key]) for key in ("id", "grade", "earlier"))
    if not grade:
        say(f"Skipped case {id}.")
    elif earlier == grade:
        say(f"Case {id} is {grade}, as before.", "green")
    elif earlier:
        say(f"Case {id} is now {grade}; it was {earlier}.", "green")
    else:
        say(f"Case {id} is {grade}. That settles {counted(recorded['settled'], 'row')}.", "green")
    for reason in recorded["reasons"]:
        say(safe(f"So any case is {project.in_words(reason)} (entry {reason['entry']})."))
    if recorded["reasons_dropped"]:
        say("The earlier answer's reasons no longer count.")
    if recorded["clash"]:
        say("It clashes with something said before. Both are kept; `status` shows them.", "yellow")
    say(progress_line(recorded["progress"]))


def show_undone(project: "Project", entry: "Logged") -> None:
    number = f"(entry {entry['entry']})"
    match entry["kind"]:
        case "answer" | "reason" | "rule":
            say(f"Undone: {entry_line(project, entry)}.")
        case "update":
            say(f"Undone: the update {number}. The earlier table and spec are back.")
        case "claim":
            say(f"Undone: the claim {number}. Those answers have no name again.")
        case "unskip":
            say(f"Undone: asking skipped cases again {number}. They are skipped as before.")
        case _:
            say(safe(f"Undone: the {entry['kind']} on case {entry['id']} {number}."))
