"""A test of one column: what rules and the scorecard are made of."""

import operator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal

import numpy as np

from monograde.tables import Column

Limit = int | float | str  # a number, a duration in seconds, or a date as ISO text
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
    return value.isoformat().removesuffix("T00:00:00") if isinstance(value, date) else value


def condition_for(name: str, column: Column, value: Any, above: bool) -> Condition | None:
    """The test that a cell is at or `above` this plain value, or else at or below it.

    It is None where every cell passes, blanks at an end too. `value` is None for such a blank.
    """
    blank_passes = column.blank == ("highest" if above else "lowest")
    if value is None:
        return Condition(name, "in", (), or_blank=True) if blank_passes else None
    if column.kind == "same":
        return Condition(name, "in", (value,))
    if column.kind in ("up", "down"):
        rising = above == (column.kind == "up")
        return Condition(name, ">=" if rising else "<=", as_limit(value), blank_passes)

    gaps = np.array(list(column.heights.values())) - column.heights[value]
    passes = (gaps >= 0 if above else gaps <= 0).all(axis=1)
    if passes.all() and blank_passes:
        return None
    levels = tuple(column.levels[place] for place in np.flatnonzero(passes))
    return Condition(name, "in", levels, blank_passes)
