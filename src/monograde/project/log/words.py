"""Entries in words. The terminal, the page, explanations and the report all use these."""

import operator
import re
from typing import TYPE_CHECKING

from monograde.figures import bound_words, counted
from monograde.project.editions.part_ids import find_part
from monograde.project.log.casebook import Casebook
from monograde.project.log.descriptions import book_of
from monograde.project.shapes import Logged

if TYPE_CHECKING:
    from monograde.tables import Column, Look

_DATE = re.compile(r"\d{4}-")  # as a result has it

# What to do about a scorecard that reads a column otherwise than the spec now does.
REFIT = (
    "In its JSON, mend the breaks and points to suit, delete the key `fields`, and try that with "
    "`scorecard --card FILE`. Or fit a new one with `scorecard --fresh`."
)

# By an entry's `flag`.
CAUSES = {
    "changed": "its case changed",
    "left": "its case left",
    "changed or left": "its case changed or left",
    "value": "the spec cannot read the values that its grader saw",
    "grade": "the spec does not have its grade in that place",
    "cuts": "its grade stood for other numbers than it does now",
    "column": "a column or value that it names is missing, or ordered otherwise",
    "contradiction": "it contradicts an earlier rule",
    "part": "its part left",
    "inputs": "its part has other inputs now",
    "whole": "the part that it was given for no longer takes all of its columns",
}


def statement(book: Casebook, entry: Logged) -> str:
    """What an entry says or is, such as "case 17 is high" or "the skip of case 17"."""
    case, detail = f"case {entry['id']}", entry["detail"] or {}
    match entry["kind"]:
        case "answer":
            return f"{case} is {answered(entry['grade'], entry['number'])}"
        case "reason":
            return f"the reason for {case}: {conditions(book, entry)}"
        case "rule":
            return f"the rule: {conditions(book, entry)}"
        case "skip":
            return f"the skip of {case}"
        case "failure":
            return f"the failed reply for {case}"
        case "unskip":
            return f"asking {counted(len(detail['entries']), 'skipped case')} again"
        case "claim":
            return f"the claim to {counted(detail['answers'], 'unnamed answer')}"
        case "sign":
            return f"the signing of scorecard {detail['card']}"
        case "name":
            return f"naming the project {detail['name']}"
        case "update" if "grades" in detail:
            kinds = [detail["grades"], *detail.get("part_grades", {}).values(), detail["columns"]]
            renamed = [pair for names in kinds for pair in names.items()]
            return f"the update: rename {', '.join(f'{old} to {new}' for old, new in renamed)}"
        case "focus" if detail["grade"] is None:
            return "going back to validation on random rows"
        case "focus":
            return f"aiming a validation at {detail['grade']}"
        case "undo":
            return f"the undo of entry {entry['target']}"
        case "lost":
            return "an entry that was lost"
    return f"the {entry['kind']}"


def answered(grade: str | None, number: float | str | None) -> str:
    """An answer: "high", or "high at 0.82". The number may be spelt already."""
    if number is None:
        return f"{grade}"
    return f"{grade} at {number if isinstance(number, str) else format(number, '.12g')}"


def signed(book: Casebook, entry: Logged) -> str:
    """The statement with its grader and number: "case 17 is high (Ada, entry 5)"."""
    by = f"{entry['by']}, " if entry["by"] else ""
    return f"{statement(book, entry)} ({by}entry {entry['entry']})"


def in_full(book: Casebook, entry: Logged) -> str:
    """The statement as a history gives it: with the values of a case that is in no row of the
    user's, with what it replaces, and with what has become of it."""
    text, stored = statement(book, entry), book.history[entry["entry"]]
    if entry["kind"] == "answer" and (stored.position is None or stored.part is not None):
        values, spell = (entry["values"] or {}).items(), book.look.spell
        text += ": " + ", ".join(f"{n} {'blank' if v is None else spell(n, v)}" for n, v in values)
    if entry["kind"] == "answer" and entry["target"]:
        text += f", in place of entry {entry['target']}"
    return f"{text} ({state})" if (state := state_of(entry)) else text


def state_of(entry: Logged) -> str:
    """Nothing, if it stands where it was entered."""
    if entry["flag"] and entry["state"] in ("flagged", "standing"):
        lead = "flagged" if entry["state"] == "flagged" else "still counts"
        return f"{lead}: {CAUSES[entry['flag']]}"
    return "" if entry["state"] == "standing" else entry["state"]


def conditions(book: Casebook, entry: Logged) -> str:
    """What a stated rule or a reason says: "at least medium if income is 60 or more"."""
    book = book_of(book, entry)
    edition, raising = book.edition, entry["bound"] == "at least"
    grades, columns = _as_stated(book, entry)
    tests = []
    for name, value in (entry["values"] or {}).items():
        text = "blank" if value is None else edition.look.spell(name, value)
        column, beyond = columns.get(name), ""
        if column is not None and value is not None:
            more = raising == (column.kind == "up")
            if column.measured and column.middle:
                text = _bent(edition.look, name, column, float(value), raising)
            elif column.middle and value in column.levels:
                text = " or ".join(_levels_beyond(column, value, raising))
            elif text in ("TRUE", "FALSE") and column.measured:
                beyond = "" if (text == "TRUE") == more else " or not"
            elif column.measured and _DATE.match(str(value)):
                beyond = " or later" if more else " or earlier"
            elif column.measured:
                beyond = " or more" if more else " or less"
            elif any(chain[-raising] != value for chain in column.chains if value in chain):
                beyond = " or above" if raising else " or below"
        tests.append(f"{name} is {text}{beyond}")
    lead = f"{entry['bound']} {entry['grade']}"
    if entry["grade"] in grades:
        lead = bound_words(grades, grades.index(entry["grade"]), raising)
    where = f" in {entry['part']}" if entry["part"] else ""
    return f"{lead}{where} if {' and '.join(tests)}"


def _as_stated(book: Casebook, entry: Logged) -> tuple[tuple[str, ...], dict[str, "Column"]]:
    """The grades and columns that give an entry its meaning, under today's names.

    One that no longer counts keeps those of its time: a column may have been reversed since.
    """
    history, number = book.history, entry["entry"]
    if entry["state"] == "standing" or number > history.editions[-1].number:
        return book.spec.grades, book.spec.columns
    spec, renames, part = book.spec_at(number), history.renames_since(number), history[number].part
    if (part := find_part(spec, part)) is not None:
        spec = spec.of_part(part)
    columns = {renames.column(n): c.with_levels(renames.levels(n)) for n, c in spec.columns.items()}
    return tuple(map(renames.of_part(part).grade, spec.grades)), columns


def _levels_beyond(column: "Column", level: str, raising: bool) -> list[str]:
    """Those at or beyond one, in the order in which they are listed."""
    heights, beyond = column.heights, operator.ge if raising else operator.le
    return [own for own in column.levels if all(map(beyond, heights[own], heights[level]))]


def _bent(look: "Look", name: str, column: "Column", value: float, raising: bool) -> str:
    """The values at or beyond one, in a column that is best or worst in the middle."""
    low, high = column.middle
    if raising == (column.kind == "best"):
        first, last = (look.text(name, end) for end in (min(value, low), max(value, high)))
        return first if first == last else f"from {first} to {last}"
    beyond = "less" if value < low else "more" if value > high else "any other value"
    return f"{look.text(name, value)} or {beyond}"
