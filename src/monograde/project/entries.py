"""The rows of a project file's log, and where their cases are."""

from typing import NamedTuple


class Entry(NamedTuple):
    """One row of the file's `log` table."""

    number: int = 0
    time: str = ""
    kind: str = "answer"  # or start, skip, failure, undo, update
    position: int | None = None
    case_id: str | None = None
    case_values: str | None = None  # JSON
    low: str | None = None
    high: str | None = None
    grader: str | None = None
    note: str | None = None
    peeked: bool = False
    target: int | None = None
    table_id: int | None = None
    spec_id: int | None = None
    request_key: str | None = None
    detail: str | None = None  # JSON, whose keys depend on the kind

    @property
    def grade(self) -> str | None:
        return self.low if self.low == self.high else f"{self.low}..{self.high}"


class Place(NamedTuple):
    row: int | None
    flag: str | None = None
