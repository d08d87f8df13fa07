"""What a rule is."""

from dataclasses import dataclass
from typing import Any

from monograde.handover.conditions import Condition, Side
from monograde.handover.words import counted, word


@dataclass(frozen=True)
class Rule:
    """If every condition holds, the grade is at least, or at most, `grade`."""

    bound: Side
    grade: str
    conditions: tuple[Condition, ...]
    case: str  # the id of the answered row that it comes from
    rows: int  # how many rows of the table it applies to

    @property
    def origin(self) -> str:
        return f"case {word(self.case)}; {counted(self.rows, 'row')}"

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"conditions": [test.to_dict() for test in self.conditions]}
