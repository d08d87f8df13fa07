"""A test of one column: what rules and the scorecard are made of."""

import math
import operator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal

import numpy as np

from monograde.tables import Column

Limit = int | float | str  # a number or "inf", a duration in seconds, or a date as ISO text
BLANK = ""  # as a level: blanks alone, in a column where unlisted values otherwise go with them
Side = Literal["at least", "at most"]
COMPARISONS: dict[str, Any] = {">=": operator.ge, "<=": operator.le, "<": operator.lt}


@dataclass(frozen=True)
class Condition:
    """A blank passes only if `or_blank`.

    For "in" and "not in", `value` lists levels; "in" with none lets only blanks pass. "known"
    passes every value.
    """

    column: str
    op: Literal[">=", "<=", "<", "in", "not in", "known"]
    value: Limit | tuple[str, ...] | None = None
    or_blank: bool = False

    @property
    def levels(self) -> tuple[str, ...]:
        return self.value if isinstance(self.value, tuple) else ()

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | ({"value": list(self.levels)} if self.op == "in" else {})


def as_limit(value: Any) -> Limit:
    """A plain value in the types that JSON has."""
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, float) and math.isinf(value):
        return str(value)
    return value.isoformat().removesuffix("T00:00:00") if isinstance(value, date) else value


def conditions_for(name: str, column: Column, value: Any, above: bool) -> tuple[Condition, ...]:
    """The tests that a cell is at or `above` this plain value, or else at or below it.

    There are none where every cell passes, blanks at an end too. `value` is None for a blank.
    """
    blank_passes = column.blank == ("highest" if above else "lowest")
    if value is None and column.kind == "same" and not column.levels:
        return (Condition(name, "in", (BLANK,)),)
    if value is None:
        return (Condition(name, "in", (), True),) if blank_passes or not column.blank else ()
    if column.kind == "same":
        return (Condition(name, "in", (value,)),)
    if not column.measured:
        gaps = np.array(list(column.heights.values())) - column.heights[value]
        passes = (gaps >= 0 if above else gaps <= 0).all(axis=1)
        levels = tuple(column.levels[place] for place in np.flatnonzero(passes))
        return (
            () if passes.all() and blank_passes else (Condition(name, "in", levels, blank_passes),)
        )
    limits: dict[Any, Any] = {">=" if above == column.rises_at(value) else "<=": value}
    if column.middle:
        low, high = column.middle
        if above == (column.kind == "best"):
            limits = {">=": min(value, low), "<=": max(value, high)}
        elif low <= value <= high:
            return () if blank_passes else (Condition(name, "known"),)
    return tuple(Condition(name, op, as_limit(limit), blank_passes) for op, limit in limits.items())
