"""How `ask` leads through the clashes, worst first."""

from monograde.cli import wording
from monograde.cli.keys import Keys
from monograde.cli.output import print_table, safe, say
from monograde.errors import SpecError, StaleError
from monograde.project import Project
from monograde.project.log.words import signed
from monograde.project.shapes import Clash, Logged

PROMPT = "[1] or [2] to change that one, [s] to leave them, [q] to quit: "


def resolve(project: Project, by: str | None, part: str | None) -> bool:
    """Put each clash, or each of one `part`. False if the grader leaves, or leaves some."""
    keys = Keys(project.spec.grades)
    left: set[tuple[int, int]] = set()
    while clash := _worst(project, left, part):
        sides = {"1": clash["lower"], "2": clash["higher"]}
        _show(project, clash)
        reply = (keys.line(PROMPT) or "q").casefold()
        try:
            if reply in ("q", "quit"):
                return False
            if reply in ("s", "skip"):
                left.add(_entries(clash))
            elif reply not in sides:
                raise SpecError(f"{reply!r} is none of 1, 2, s and q.")
            elif not _change(project, sides[reply], by):
                return False
        except (SpecError, StaleError) as error:
            if not keys.interactive:  # the lines that follow would meet the wrong clashes
                raise
            say(str(error), "red")
    if not (clashes := project.clashes(1, part=part)):
        say("\nNo clash is left" + (" in this part." if part else "."), "bold")
    return not clashes


def _entries(clash: Clash) -> tuple[int, int]:
    return clash["lower"]["entry"], clash["higher"]["entry"]


def _worst(project: Project, left: set[tuple[int, int]], part: str | None) -> Clash | None:
    worst = project.clashes(len(left) + 1, part=part)
    return next((clash for clash in worst if _entries(clash) not in left), None)


def _show(project: Project, clash: Clash) -> None:
    book = project.casebook
    slips = {entry["entry"] for entry in project.reconsider()}
    say(f"\nThese cannot both hold ({project.progress()['clashes']:,} to resolve):", "bold")
    for key, entry in (("1", clash["lower"]), ("2", clash["higher"])):
        hint = "  <- the likelier slip" if entry["entry"] in slips else ""
        say(f"  [{key}] {safe(signed(book, entry))}{hint}")
    rows = wording.difference_rows(book.edition.look, clash["columns"])
    if all(lower == higher for _, lower, higher in rows):
        print_table(["", ""], (row[:2] for row in rows))
    else:
        print_table(["", "[1]", "[2], which ranks no lower"], rows)


def _change(project: Project, entry: Logged, by: str | None) -> bool:
    """Grade an answer's case again, or withdraw a reason or a rule. False if the grader leaves."""
    if entry["kind"] != "answer":
        wording.show_undone(project, project.undo(entry["entry"], by=by))
        return True
    keys = Keys(project.casebook.of_id(entry["id"] or "").spec.grades)
    choices = ", ".join(key if key == g else f"{key} {g}" for key, g in keys.grades.items())
    typed = keys.line(safe(f"The grade of case {entry['id']} ({choices}): "))
    if typed is not None:
        recorded = project.answer(
            entry["id"] or "", keys.named(typed), by=by, replaces=entry["entry"], peeked=True
        )
        wording.show_recorded(project, recorded)
    return typed is not None
