"""A mistake in the page's words: its place and cause, and a remedy that needs no terminal."""

import re
from typing import Any, NamedTuple

from pydantic import BaseModel

from monograde.errors import MonogradeError

_ENTRY_NUMBER = re.compile(r" \(entry \d+\)|, entry \d+(?=\))")


class Wording(NamedTuple):
    remedy: str  # if the mistake offers no choices
    question: str = "Which reading is right?"  # if it does


# By the `setting` that would mend the mistake.
WORDINGS = {
    "sheet": Wording("Choose another sheet.", "Which sheet holds the table?"),
    "header_row": Wording(
        "Choose the row with the column names, or mend the file.",
        "Does the table begin with column names?",
    ),
    "names": Wording("Give the file a first row of column names.", "Which column has no name?"),
    "headings": Wording("", "Does a column have another name here?"),
    "repeated": Wording("Rename one of them in the file.", "Which of the two columns is meant?"),
    "encoding": Wording("Save the file as UTF-8.", "Which alphabet is this file written in?"),
    "formula": Wording(
        "Use + - * /, brackets, numbers and columns. The buttons after Insert write a column's "
        "name as a formula needs it."
    ),
    "decimal": Wording(
        "Write the numbers in one way throughout.", "How does this file write its numbers?"
    ),
    "date_format": Wording("Write dates like 2024-12-31.", "How does this file write its dates?"),
    "duration_format": Wording("Write times like 1:12:40.", "How does this file write its times?"),
    "skip_rows": Wording("Remove the row from the file.", "Should this be left out?"),
    "missing": Wording("Mend the cell, or say what it stands for under the table's columns."),
    "levels": Wording("Mend the cell, or give it a place among its column's levels."),
    "grades": Wording("Mend the cell, or say which grade it stands for."),
    "id": Wording("Name the cases by another column, or number the rows."),
    "known": Wording("Leave that column out of the directions, or choose another for the grades."),
    "columns": Wording("Give the file that column, under the same name."),
    "recover": Wording("Go back to a copy of it, or open it to save what is intact."),
    "upload": Wording("Choose it again."),
}


class Choice(BaseModel):
    value: Any
    label: str


class Mistake(BaseModel):
    """What the page shows. It mends one with `choices` by giving `setting` one of their values."""

    message: str
    cause: str = ""  # the message without its remedy, for where a button is the remedy
    setting: str = ""
    question: str = ""
    choices: list[Choice] = []
    column: str | None = None  # of a faulty cell
    value: str | None = None  # that cell
    new_edition: bool = False


def unnumbered(text: str) -> str:
    """Without the numbers of the log's entries, which the page never shows."""
    return _ENTRY_NUMBER.sub("", text)


def in_page_words(error: MonogradeError) -> Mistake:
    """An error with a `setting` gets the page's remedy or none: its own may name an option."""
    choices = list(getattr(error, "choices", ()))
    labels = getattr(error, "labels", ())
    wording = WORDINGS.get(error.setting) or Wording("" if error.setting else error.remedy)
    cause = unnumbered(f"{error.place}: {error.cause}" if error.place else error.cause)
    return Mistake(
        message=cause if choices else f"{cause} {wording.remedy}".strip(),
        cause=cause,
        setting=error.setting,
        question=wording.question if choices else "",
        choices=[
            Choice(value=one, label=label) for one, label in zip(choices, labels, strict=True)
        ],
        column=getattr(error, "column", None),
        value=getattr(error, "value", None),
    )
