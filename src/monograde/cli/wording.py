"""Results as sentences and small tables, for the commands that share them."""

from typing import TYPE_CHECKING

from monograde.cli.output import print_table, safe, say
from monograde.cli.shell import command as command
from monograde.figures import counted
from monograde.project import Project
from monograde.project.log.words import answered, conditions, signed, state_of
from monograde.project.shapes import (
    AgainstParts,
    Difference,
    Logged,
    Progress,
    Recorded,
    Reply,
    Undone,
)

if TYPE_CHECKING:
    from monograde.tables import Look

LISTED = 10  # lines of a list that a report shows before "and N more"

_AFTER_UNDO = {
    "update": " The earlier table and spec are back.",
    "claim": " Those answers have no name again.",
    "unskip": " They are skipped as before.",
}


def progress_line(progress: Progress) -> str:
    rows = counted(progress["rows"], "row")
    rows = f"A sample of {rows} from the grid" if progress.get("sample") else rows
    line = (
        f"{rows}: {progress['answered']:,} answered, "
        f"{progress['implied']:,} implied, {progress['estimated']:,} estimated"
    )
    clashes = progress["clashes"]
    return f"{line}; {counted(clashes, 'clash', 'clashes')}." if clashes else f"{line}."


def unconfirmed(answers: int) -> str:
    """Why a review is worth having."""
    some = counted(answers, "answer is", "answers are")
    return f"{some} confirmed by no other answer, so a slip there would go unnoticed."


def entry_lines(project: Project, entries: list[Logged]) -> list[str]:
    """Each in words, with its grader and number, and with what an update has made of it."""
    book = project.casebook
    return [
        signed(book, entry) + (f"; {state_of(entry)}" if entry["state"] == "flagged" else "")
        for entry in entries
    ]


def ranks_apart(pair: Difference) -> bool:
    return pair["lower"] != pair["higher"] and not pair.get("alike")


def clash_line(lower: str, higher: str, columns: list[Difference], look: "Look") -> str:
    """Two graded cases, already in words, with the columns that order them."""
    rows = difference_rows(look, [*filter(ranks_apart, columns)])
    differing = ", ".join(f"{name} {high} against {low}" for name, low, high in rows)
    same = "ranks the same" if any("alike" in each for each in columns) else "has the same values"
    reason = f"ranks higher: {differing}" if differing else same
    return f"{lower}, yet {higher}, and {reason}"


def difference_rows(look: "Look", columns: list[Difference]) -> list[list[str]]:
    """Each column's name, and its lower and higher value as the table showed them."""
    return [
        [name, *(look.spell(name, value) or "(blank)" for value in (each["lower"], each["higher"]))]
        for each in columns
        if (name := each["column"])
    ]


def case_text(project: Project, id: str) -> dict[str, str]:
    """A case's columns as its table showed them: the ordered ones, then the others."""
    book = project.casebook.of_id(id)
    case, edition, look = book.find(id), book.edition, book.edition.look
    plain = book.plain(case)
    shown = {name: look.text(name, value) or "(blank)" for name, value in plain.items()}
    for name in book.spec.formulas.texts:
        shown[name] += f"  ({edition.working(name, plain)})"
    if not isinstance(case, int):
        return shown
    cells = edition.shown.row(case, named=True)
    others = {name: look.text(name, cell) for name, cell in cells.items() if name not in shown}
    return {name: edition.code_at(case, name) or text for name, text in shown.items()} | others


def show_list(heading: str, lines: list[str], total: int | None = None) -> None:
    """A heading and the first lines under it, or nothing if there are none."""
    if not lines:
        return
    say(f"\n{heading}", "bold")
    for line in lines[:LISTED]:
        say(f"  {safe(line)}")
    if (more := (total or len(lines)) - len(lines[:LISTED])) > 0:
        say(f"  and {more:,} more")


def show_entries(project: Project, heading: str, entries: list[Logged], total: int = 0) -> None:
    show_list(heading, entry_lines(project, entries[:LISTED]), total or len(entries))


def show_against_parts(found: list[AgainstParts], total: int = 0) -> None:
    """Answers to whole cases that the parts rule out, each with its path."""
    if found:
        say(
            "\nThe parts rule out these answers. Each is wrong, or else one in its path is:", "bold"
        )
    for each in found:
        say(safe(f"  {each['text']}, yet"))
        for ground in each["path"]:
            say(safe(f"    {ground['text']}"))
    if total > len(found):
        say(f"  and {total - len(found):,} more")


def show_flagged(project: Project, flagged: list[Logged]) -> None:
    heading = f"{len(flagged):,} set aside by an update, under the ids of the time:"
    show_entries(project, heading, flagged)


def show_other_trees(roots: list[str]) -> None:
    if roots:
        names = safe(", ".join(roots))
        say(f"Left out, since the final grade does not depend on them: {names}.", "yellow")


def show_blank_rows(project: Project) -> None:
    """How many rows a blank sets apart, in which columns, and the remedy."""
    edition, columns = project.casebook.edition, project.spec.columns
    if rows := len(edition.cases.blank_rows):
        names = [c.name for c in edition.plain if c.has_nulls() and not columns[c.name].blank]
        has_ends = any(columns[name].kind != "same" for name in names)
        end = ', or give its column blank = "lowest" or "highest" in the spec' if has_ends else ""
        row = "In a part that takes the column, such" if project.spec.parts else "Such"
        say(
            f"{counted(rows, 'row has', 'rows have')} a blank in "
            f"{'an ordered column' if has_ends else 'a column that rows must share'} "
            f"({safe(', '.join(names))}). {row} a row is compared with no other, so it "
            f"is asked or estimated. To compare it, fill the blank in{end}.",
            "yellow",
        )


def show_case(project: Project, id: str) -> None:
    """A case, one column to a line: the ordered columns, then the others."""
    rows = list(case_text(project, id).items())
    ordered = len(project.casebook.of_id(id).spec.columns)
    print_table(["", ""], [*rows[:ordered], ("", ""), *rows[ordered:]] if rows[ordered:] else rows)


def show_open_by_clashes(project: Project, message: str | None) -> None:
    if message:
        say(f"{message} To go through them: {command('ask', project.path, '--resolve')}", "yellow")


def settled(project: Project, recorded: Recorded | Reply) -> str:
    """Rows; or for a part, cells of its own table."""
    is_whole = project.casebook.of_id(recorded["id"]).part is None
    return counted(recorded["settled"], "row" if is_whole else "cell")


def show_recorded(project: Project, recorded: Recorded) -> None:
    id, grade, earlier = (safe(recorded[key]) for key in ("id", "grade", "earlier"))
    if recorded["number"] is not None:
        grade = answered(grade, recorded["number"])
    if not grade:
        say(f"Skipped case {id}.")
    elif earlier == grade:
        say(f"Case {id} is {grade}, as before.", "green")
    elif earlier:
        say(f"Case {id} is now {grade}; it was {earlier}.", "green")
    else:
        say(f"Case {id} is {grade}. That settles {settled(project, recorded)}.", "green")
    for reason in recorded["reasons"]:
        say(
            safe(
                f"So any case is {conditions(project.casebook, reason)} (entry {reason['entry']})."
            )
        )
    if recorded["reasons_dropped"]:
        say("The earlier answer's reasons no longer count.")
    if recorded["clash"]:
        say("It clashes with something said before. Both are kept; `status` shows them.", "yellow")
    say(progress_line(recorded["progress"]))


def show_undone(project: Project, undone: Undone) -> None:
    entry = undone["undone"]
    say(safe(f"Undone: {signed(project.casebook, entry)}.{_AFTER_UNDO.get(entry['kind'], '')}"))
    say(progress_line(undone["progress"]))
