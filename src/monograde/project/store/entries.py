"""The rows of a project file's log, and where their cases are."""

import json
import math
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple

ABOUT_A_CASE = ("answer", "reason", "skip", "failure")
STEPS = (*ABOUT_A_CASE, "rule", "claim", "unskip", "update", "sign")  # the kinds that can be undone

# The notes of answers that no person gave here.
FROM_ORACLE, FROM_COLUMN, FROM_FILE = "from the oracle", "from column ", "from the file "
NO_NAME = "new"  # in the id of a case that this project never had in a row


class Place(NamedTuple):
    """Where an entry's case is in one edition: on a `row`, or in none, with an `id` and `values`.

    `flag` says why it has lost its row. With a flag and no values, the entry is set aside.
    """

    row: int | None
    flag: str | None = None
    id: str | None = None
    values: str | None = None  # JSON, for `typed_values`

    @property
    def is_aside(self) -> bool:
        return self.flag is not None and self.values is None


class Entry(NamedTuple):
    """One row of the file's `log` table. docs/project-file.md says what each kind keeps in it."""

    number: int = 0
    time: str = ""
    kind: str = "answer"  # one of STEPS, or start, undo, name or focus
    position: int | None = None  # None for a case in no row
    case_id: str | None = None
    case_values: str | None = None  # JSON
    low: str | None = None  # None for "at most"
    high: str | None = None  # None for "at least"
    grader: str | None = None
    note: str | None = None
    peeked: bool = False
    target: int | None = None
    table_id: int | None = None
    spec_id: int | None = None
    request_key: str | None = None
    detail: str | None = None  # JSON, whose keys depend on the kind

    @property
    def place(self) -> Place:
        """Where its case was when it was made."""
        if self.position is None:
            return Place(None, None, self.case_id, self.case_values)
        return Place(self.position)

    @property
    def first_made(self) -> str:
        """Its time, or that of the entry in another project from which it was brought."""
        return self.facts.get("given", self.time)

    @property
    def had(self) -> tuple[int, int] | None:
        """The edition and the row that its case last had, if it came while that row was away."""
        had = self.facts.get("had") if '"had"' in (self.detail or "") else None
        return had and (had[0], had[1])

    @property
    def grade(self) -> str | None:
        if self.bound or self.low == self.high:
            return self.low or self.high
        return f"{self.low}..{self.high}"

    @property
    def bound(self) -> str | None:
        """What a reason or a stated rule says of its grade."""
        if self.kind not in ("reason", "rule"):
            return None
        return "at most" if self.low is None else "at least"

    @property
    def facts(self) -> dict[str, Any]:
        """`detail`, parsed."""
        return json.loads(self.detail) if self.detail else {}

    def with_facts(self, **facts: Any) -> "Entry":
        """The entry with these added to its `detail`."""
        return self._replace(detail=json.dumps(self.facts | facts, ensure_ascii=False))

    @property
    def part(self) -> str | None:
        """The part that it speaks of: "" for the final grade, and None for a whole case.

        A rule that names no part is the final grade's, whether or not the spec has parts.
        """
        named = self.facts.get("part") if '"part"' in (self.detail or "") else None
        return "" if named is None and self.kind == "rule" else named

    def in_part(self, part: str | None) -> "Entry":
        return self if part in (None, self.part) else self.with_facts(part=part)

    @property
    def given_number(self) -> float | None:
        """The number that an answer was given as, if any."""
        return self.facts.get("number") if '"number"' in (self.detail or "") else None

    @property
    def said(self) -> float | str | None:
        """What is equal in two answers that say the same: the number, or else the grade."""
        number = self.given_number
        return self.grade if number is None else number

    @property
    def is_known_grade(self) -> bool:
        """Whether it came from a column, or from the cells of a decision table or a matrix."""
        return bool(self.peeked) and (self.note or "").startswith((FROM_COLUMN, FROM_FILE))

    @property
    def is_automatic(self) -> bool:
        """Whether it is a known grade, or came from an oracle."""
        from_oracle = self.note == FROM_ORACLE or bool(self.note and self.facts.get("oracle"))
        return self.is_known_grade or from_oracle or self.kind == "failure"

    @property
    def when(self) -> dict[str, Any]:
        """A stated rule's plain values, by column."""
        return {name: _typed(value) for name, value in self.facts["when"].items()}

    def with_when(self, when: Mapping[str, Any]) -> "Entry":
        return self.with_facts(when={name: for_storage(value) for name, value in when.items()})

    @property
    def values(self) -> dict[str, Any]:
        """Its case's ordered columns; of a reason or a stated rule, those that it names."""
        if self.kind == "rule":
            return self.when
        values = typed_values(self.case_values or "{}")
        return {name: values[name] for name in self.facts["columns"]} if self.bound else values

    @property
    def is_step(self) -> bool:
        """Whether it can be undone. An undo can if it is a withdrawal, and no mere step back."""
        return self.kind in STEPS or (self.kind == "undo" and "undoable" in self.facts)

    @property
    def is_joint(self) -> bool:
        """Whether it came in one step with the entry before it, as an answer's reasons do."""
        return '"joint"' in (self.detail or "") and bool(self.facts.get("joint"))

    @property
    def brought(self) -> range:
        """The numbers of the answers that came with an update, and go with it."""
        count = self.facts.get("answers", 0) if self.kind == "update" else 0
        return range(self.number + 1, self.number + 1 + count)


def undone_among(entries: Iterable[Entry]) -> set[int]:
    """The numbers that are taken back, by entries that are not taken back themselves."""
    undone: set[int] = set()
    for entry in reversed([entry for entry in entries if entry.kind != "answer"]):
        if entry.kind == "undo" and entry.number not in undone:
            undone.add(entry.target or 0)
        elif entry.kind == "unskip" and entry.number not in undone:
            undone.update(entry.facts["entries"])
        elif entry.number in undone:
            undone.update(entry.brought)
    return undone


def stamped(entries: Iterable[Entry], revision: int) -> list[Entry]:
    """The entries with the present time, and the numbers that follow `revision`."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return [Entry(number, now, *entry[2:]) for number, entry in enumerate(entries, revision + 1)]


def no_row_id(name: str, entry: int) -> str:
    """The id of a case in no row: a name, such as its last id, and the number of its first entry.

    >>> no_row_id("L-17", 12), split_no_row_id("L-17@12")
    ('L-17@12', ('L-17', 12))
    """
    return f"{name}@{entry}"


def split_no_row_id(id: str) -> tuple[str, int]:
    name, _, entry = id.rpartition("@")
    return name, int(entry)


def for_storage(value: Any) -> Any:
    """A plain value in JSON's types, such that a date or a duration can be told from text."""
    if isinstance(value, date):
        return {"date": value.isoformat()}
    if isinstance(value, float) and math.isinf(value):
        return {"number": str(value)}
    return {"seconds": value.total_seconds()} if isinstance(value, timedelta) else value


def typed_values(text: str) -> dict[str, Any]:
    """The plain values of a JSON object whose values went through `for_storage`."""
    values = json.loads(text)
    return {name: _typed(value) for name, value in values.items()} if "{" in text[1:] else values


def _typed(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if "date" in value:
        return datetime.fromisoformat(value["date"])
    return float(value["number"]) if "number" in value else timedelta(seconds=value["seconds"])
