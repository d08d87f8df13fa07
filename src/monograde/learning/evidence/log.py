"""The log, and the one place that works out which of its entries stand.

It needs no table and no numeric library.
"""

from array import array
from collections.abc import Iterable, Mapping
from math import nan
from typing import Any, NamedTuple

from monograde.tables.cuts import Cuts, required

NEVER = 2**62

Values = tuple[tuple[Any, Any], ...]  # columns, in the spec's order, each with its plain value
Case = int | Values  # a row's position in the table, or the values of a case that is in no row


def named_case(values: Mapping[str, Any], id: str) -> Values:
    """A case in no row that has an id, and so is not one with others of the same values."""
    return (*values.items(), (None, id))


def split_case(case: Values) -> tuple[dict[str, Any], str | None]:
    """The values of a case in no row, and its id if it has one."""
    values = dict(case)
    return values, values.pop(None, None)


class Answer(NamedTuple):
    """A grade, or a range of grades, for one case. `peeked`: the grader had seen the bounds."""

    row: Case
    low: int
    high: int
    by: str | None = None
    peeked: bool = False


class Number(NamedTuple):
    """A number for one case. It is an answer too, with the grade that the cuts give it."""

    row: Case
    number: float
    by: str | None = None
    peeked: bool = False

    def answer(self, cuts: Cuts | None) -> Answer:
        grade = required(cuts).grade(self.number)
        return Answer(self.row, grade, grade, self.by, self.peeked)


class Reason(NamedTuple):
    """Of the grader's answer to `row`: these `columns` alone make it from `low` to `high`.

    It *raises* if `low` is above the lowest grade, and otherwise *caps*. It stands for as long as
    its answer does, or until that gets another reason of the same kind.
    """

    row: Case
    low: int
    high: int
    by: str | None
    columns: tuple[str, ...]


class StatedRule(NamedTuple):
    """Every case at or beyond the plain values `when` has a grade from `low` to `high`.

    "Beyond" is the side that raises the grade if `low` is above the lowest, and else the other.
    """

    when: Values
    low: int
    high: int
    by: str | None = None


class Skip(NamedTuple):
    """A case that the grader passed over."""

    row: Case


LogEntry = Answer | Number | Reason | StatedRule | Skip
KINDS = {Answer: 0, Reason: 1, StatedRule: 2, Skip: 3}  # the first three as in `Points.kind`


def grader_key(name: str | None) -> str:
    """Letter case and spare spaces make no second grader. All who give no name are one."""
    return (name or "").strip().casefold()


class Log:
    """Entries in order. It only grows, so its first n entries are the log as it once was.

    `facts` has seven numbers for each entry: its kind, case, low, high, grader, whether it was
    peeked, and whether its case had been answered before. There a rule's case is -1, and the cases
    in no row count down from -2. `ends` has the later entry that took each one's place, or NEVER.

    `given` has the entries as they came. In `entries` each number is the answer that the `cuts`
    make of it, and `heights` has its height; for any other entry that is NaN.
    """

    def __init__(self, entries: Iterable[LogEntry] = (), cuts: Cuts | None = None) -> None:
        self.cuts = cuts
        self.given: list[LogEntry] = []
        self.entries: list[Answer | Reason | StatedRule | Skip] = []
        self.facts, self.ends, self.heights = array("q"), array("q"), array("d")
        self.graders: list[str | None] = []  # by number, as first spelt
        self.revises: dict[int, int] = {}  # from an answer to the one whose place it took
        self.outside: dict[Values, int] = {}  # the cases in no row, with their numbers
        self._numbers: dict[str, int] = {}
        self._latest: dict[Case, dict[int, int]] = {}  # by case and grader
        self._reasons: dict[int, dict[bool, int]] = {}  # by answer, and whether it raises
        for entry in entries:
            self.append(entry)

    def __len__(self) -> int:
        return len(self.entries)

    def append(self, given: LogEntry) -> None:
        """A grader's second answer to a case takes the place of the first, and of its reasons."""
        if isinstance(given, Number):
            entry: Answer | Reason | StatedRule | Skip = given.answer(self.cuts)
            self.heights.append(required(self.cuts).sign * given.number)
        else:
            entry = given
            self.heights.append(nan)
        self.given.append(given)
        index, kind = len(self.entries), KINDS[type(entry)]
        self.entries.append(entry)
        self.ends.append(NEVER)
        if isinstance(entry, Skip):
            self.facts.extend((kind, self.number(entry.row), 0, 0, 0, 0, entry.row in self._latest))
            return
        grader = self._numbers.setdefault(grader_key(entry.by), len(self._numbers))
        if grader == len(self.graders):
            self.graders.append(entry.by)
        if isinstance(entry, StatedRule):
            self.facts.extend((kind, -1, entry.low, entry.high, grader, 0, 0))
        elif isinstance(entry, Reason):
            self.facts.extend((kind, self.number(entry.row), entry.low, entry.high, grader, 0, 0))
            reasons = self._reasons.setdefault(self._latest[entry.row][grader], {})
            if (earlier := reasons.get(entry.low > 0)) is not None:
                self.ends[earlier] = index
            reasons[entry.low > 0] = index
        else:
            on_row = self._latest.setdefault(entry.row, {})
            case = self.number(entry.row)
            self.facts.extend((kind, case, *entry[1:3], grader, entry.peeked, bool(on_row)))
            if (earlier := on_row.pop(grader, None)) is not None:
                self.revises[index] = earlier
                for ended in (earlier, *self.reasons_of(earlier)):
                    self.ends[ended] = index
            on_row[grader] = index

    def number(self, case: Case) -> int:
        """A case as `facts` has it."""
        if isinstance(case, tuple):
            return self.outside.setdefault(case, -2 - len(self.outside))
        return case

    def stands(self, index: int) -> bool:
        """Whether no later entry has taken this one's place."""
        return self.ends[index] == NEVER

    def answers_on(self, row: Case) -> list[int]:
        """The standing answers to a case, oldest first."""
        return list(self._latest.get(row, {}).values())

    def answer_by(self, row: Case, by: str | None) -> int | None:
        """A grader's standing answer to a case."""
        return self._latest.get(row, {}).get(self._numbers.get(grader_key(by), -1))

    def reasons_of(self, answer: int) -> list[int]:
        """The latest reasons that an answer was given."""
        return list(self._reasons.get(answer, {}).values())
