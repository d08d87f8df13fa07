"""What a rule is."""

from dataclasses import dataclass
from typing import Any

from monograde.figures import counted
from monograde.handover.conditions import Condition, Side
from monograde.handover.words import word

SOURCES = ("answer", "reason", "stated")  # as in `Points.kind`


@dataclass(frozen=True)
class Rule:
    """If every condition holds, the grade is at least, or at most, `grade`."""

    bound: Side
    grade: str
    conditions: tuple[Condition, ...]
    case: str | None  # the id of the answered case that it comes from, unless it is stated
    rows: int  # how many rows of the table it applies to
    source: str = SOURCES[0]

    @property
    def origin(self) -> str:
        case = f"{'reason for ' if self.source == 'reason' else ''}case {word(self.case or '')}"
        return f"{'stated' if self.case is None else case}; {counted(self.rows, 'row')}"

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"conditions": [test.to_dict() for test in self.conditions]}
