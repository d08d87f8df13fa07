"""What a rule is, and how an answered row becomes one."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

import numpy as np

from monograde.tables import Column


@dataclass(frozen=True)
class Condition:
    """A test of one column. For "in", `value` is a tuple of levels, empty if only blanks pass."""

    column: str
    op: Literal[">=", "<=", "in"]
    value: Any
    or_blank: bool = False

    def to_dict(self) -> dict[str, Any]:
        """Plain data: a date is ISO text, and a duration is in seconds."""
        value = self.value
        if self.op == "in":
            value = list(value)
        elif isinstance(value, timedelta):
            value = value.total_seconds()
        elif hasattr(value, "isoformat"):
            value = value.isoformat()
        return {"column": self.column, "op": self.op, "value": value, "or_blank": self.or_blank}


@dataclass(frozen=True)
class Rule:
    """If every condition holds, the grade is at least, or at most, `grade`."""

    bound: Literal["at least", "at most"]
    grade: str
    conditions: tuple[Condition, ...]
    case: str  # the id of the answered row that it comes from
    rows: int  # how many rows of the table it applies to

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"conditions": [test.to_dict() for test in self.conditions]}


def condition_for(name: str, column: Column, value: Any, above: bool) -> Condition | None:
    """The test that a cell is at or `above` this plain value, or else at or below it.

    It is None where every cell passes. `value` is None for a blank, which must have an end.
    """
    blank_passes = column.blank == ("highest" if above else "lowest")
    if value is None:
        return Condition(name, "in", (), or_blank=True) if blank_passes else None
    if column.kind == "same":
        return Condition(name, "in", (value,))
    if column.kind in ("up", "down"):
        return Condition(
            name, ">=" if above == (column.kind == "up") else "<=", value, blank_passes
        )

    gaps = np.array(list(column.heights.values())) - column.heights[value]
    passes = (gaps >= 0 if above else gaps <= 0).all(axis=1)
    if passes.all() and (blank_passes or not column.blank):
        return None
    levels = tuple(column.levels[place] for place in np.flatnonzero(passes))
    return Condition(name, "in", levels, blank_passes)
