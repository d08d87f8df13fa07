"""What the methods for teams return."""

from typing import TypedDict

from monograde.project.shapes import Logged, Progress, Questions


class DealtSheet(TypedDict):
    by: str
    path: str
    ids: list[str]


class Dealt(Questions):
    """`questions` holds each case once. A grader for whom nothing is left gets no sheet."""

    sheets: list[DealtSheet]
    shared: int  # cases that are on every sheet


class LeftOut(TypedDict):
    """An answer, reason or stated rule of another project that has no place in this one."""

    kind: str
    entry: int  # its number in the other project
    id: str | None  # its case's id there
    what: str
    cause: str


class Imported(TypedDict):
    source: str  # "sheet" or "project"
    recorded: int  # answers
    revised: int  # of those, the ones that took the place of another grade
    validating: int  # of those, the answers to validation questions
    reasons: int
    rules: int
    blank: int  # lines without a grade
    repeated: int  # answers and rules that this project had already
    outdated: int  # answers and rules that were undone or revised here since
    unnamed_as: str | None  # the name that another project's unnamed answers were given
    unmatched: list[LeftOut]
    undone_there: list[Logged]  # they stand here, but the other project has taken them back
    progress: Progress
