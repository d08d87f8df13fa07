"""What a formula gives. SQL and a workbook take the same steps, and so get the same result.

The steps are those of 64-bit floats, from left to right, with dates and durations in seconds. A
blank, and whatever has no value, such as 0/0, is NaN. Two rules hide the floats' own errors: a sum
that all but cancels is 0, and the result is rounded.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
import polars as pl

from monograde.errors import SpecError
from monograde.tables.formulas import Chain, Node, names_in, parse, safe_digits

DIGITS = 12  # that are kept of a number; a duration keeps its milliseconds
CANCELLED = 1e-13
DAY = 86_400.0

Value = TypeVar("Value")


class Arithmetic(Protocol, Generic[Value]):
    """The steps, in one form."""

    def cell(self, name: str) -> Value: ...

    def number(self, number: float) -> Value: ...

    def sum(self, terms: Sequence[tuple[str, Value]], measures: Sequence[Value]) -> Value:
        """It is 0 if it is smaller than `CANCELLED` times the sizes of the `measures` together."""

    def times(self, left: Value, right: Value) -> Value: ...

    def over(self, left: Value, right: Value, may_be_zero: bool) -> Value:
        """Over zero, it is `left` times infinity."""


@dataclass(frozen=True)
class Calculation:
    """A formula that names no other, over inputs of known measures."""

    tree: Node
    is_duration: bool  # whether it gives seconds, or else a plain number

    @classmethod
    def of(cls, name: str, formula: str, measures: Mapping[str, str]) -> "Calculation":
        """A sum of dates, durations and days is a duration. Elsewhere a duration is its days."""
        tree = parse(formula)
        try:
            timed = _in_seconds(tree, measures)
            return cls(_without_date(timed) if timed else _in_days(tree, measures), bool(timed))
        except SpecError as error:
            error.cause = f"The formula of column {name!r} {error.cause}"
            raise

    def worked(self, steps: Arithmetic[Value]) -> Value:
        """Its result before rounding."""
        return _worked(self.tree, steps)

    def values(self, inputs: Mapping[str, pl.Series]) -> pl.Series:
        """Its plain values, given those of its inputs."""
        with np.errstate(all="ignore"):
            found = self._rounded(self.worked(_Arrays(inputs)))
        if not self.is_duration:
            return pl.Series(found, nan_to_null=True)
        milliseconds = pl.Series(np.rint(found * 1000), nan_to_null=True)
        return (milliseconds.cast(pl.Int64, strict=False) * 1000).cast(pl.Duration("us"))

    def edge(self, limit: float | timedelta, upper: bool) -> float:
        """The least result that is rounded to `limit` or more; or the most, to an `upper` limit."""
        sign = -1 if upper else 1
        limit = sign * (limit.total_seconds() if isinstance(limit, timedelta) else float(limit))
        if math.isinf(limit) or not (slack := 0.002 if self.is_duration else abs(limit) / 1e9):
            return sign * limit + 0.0
        low, high = limit - slack, limit + slack
        while low < (middle := low / 2 + high / 2) < high:
            reaches = self._rounded(np.array([middle]))[0] >= limit
            low, high = (low, middle) if reaches else (middle, high)
        return sign * high

    @cached_property
    def largest(self) -> float:
        """If the inputs' sizes lie between this and its inverse, or are 0, no step overflows."""
        return 10.0 ** safe_digits(self.tree)

    def _rounded(self, found: np.ndarray) -> np.ndarray:
        if self.is_duration:
            return np.asarray(np.rint(found * 1000) / 1000)
        with np.errstate(all="ignore"):
            places = np.nan_to_num(DIGITS - 1 - np.floor(np.log10(np.abs(found))), nan=99)
            exact = np.abs(places) < len(_POWERS)
            power = _POWERS[(np.abs(places) * exact).astype(np.intp)]
            rounded = np.rint(found * power) / power
            if (large := places < 0).any():
                rounded[large] = np.rint(found[large] / power[large]) * power[large]
        return np.where(exact, rounded, found) + 0.0


_POWERS = np.array([float(10**n) for n in range(23)])  # all that a float holds exactly


def _worked(node: Node, steps: Arithmetic[Value]) -> Value:
    if not isinstance(node, Chain):
        return steps.cell(node) if isinstance(node, str) else steps.number(node)
    parts = [(sign, _worked(part, steps)) for sign, part in node.steps]
    if node.is_sum:
        # Two numbers as they were written cancel exactly, or not at all. Otherwise the terms but
        # one tell how large a cancelled sum was, which spares SQL a copy of the longest.
        lengths = [isinstance(part, Chain) * len([part, *names_in(part)]) for _, part in node.steps]
        others = [part for j, (_, part) in enumerate(parts) if j != np.argmax(lengths)]
        return steps.sum(parts, others if len(parts) > 2 or any(lengths) else [])
    result = parts[0][1]
    for (sign, part), (_, own) in zip(parts[1:], node.steps[1:], strict=True):
        sure = isinstance(own, float) and own != 0
        result = steps.times(result, part) if sign == "*" else steps.over(result, part, not sure)
    return result


def _in_seconds(node: Node, measures: Mapping[str, str]) -> tuple[Node, int] | None:
    """A date, a duration, or a sum of those and of days; with how many dates it adds up to."""
    if isinstance(node, str) and measures[node] != "number":
        return node, int(measures[node] == "date")
    if not isinstance(node, Chain) or not node.is_sum:
        return None
    if all(isinstance(part, float) for _, part in node.steps):
        return None
    steps, dates = [], 0
    for sign, part in node.steps:
        timed = (part * DAY, 0) if isinstance(part, float) else _in_seconds(part, measures)
        if timed is None:
            return None
        steps.append((sign, timed[0]))
        dates += timed[1] if sign == "+" else -timed[1]
    return Chain(tuple(steps)), dates


def _in_days(node: Node, measures: Mapping[str, str]) -> Node:
    if timed := _in_seconds(node, measures):
        return Chain((("*", _without_date(timed)), ("/", DAY)))
    if not isinstance(node, Chain):
        return node
    spans = tuple(step for step in node.steps if node.is_sum and _in_seconds(step[1], measures))
    rest = tuple((step[0], _in_days(step[1], measures)) for step in node.steps if step not in spans)
    return Chain((("+", _in_days(Chain(spans), measures)), *rest) if spans else rest)


def _without_date(timed: tuple[Node, int]) -> Node:
    if timed[1]:
        raise SpecError(
            "uses a date as an amount.",
            remedy="Take one date from another, which gives a duration: closed - opened.",
        )
    return timed[0]


class _Arrays:
    def __init__(self, inputs: Mapping[str, pl.Series]) -> None:
        self.inputs = inputs

    def cell(self, name: str) -> Any:
        cells = self.inputs[name]
        if not cells.dtype.is_temporal():
            return cells.cast(pl.Float64).to_numpy()
        cells = cells.cast(pl.Duration("us") if cells.dtype == pl.Duration else pl.Datetime("us"))
        return cells.to_physical().cast(pl.Float64).to_numpy() / 1e6

    def number(self, number: float) -> Any:
        return np.float64(number)

    def sum(self, terms: Sequence[tuple[str, Any]], measures: Sequence[Any]) -> Any:
        total = np.float64(0)
        for sign, term in terms:
            total = total + term if sign == "+" else total - term
        if not measures:
            return total
        return np.where(np.abs(total) < CANCELLED * sum(map(np.abs, measures)), 0.0, total)

    def times(self, left: Any, right: Any) -> Any:
        return left * right

    def over(self, left: Any, right: Any, may_be_zero: bool) -> Any:
        return left / (right + 0.0)  # which makes 0 of -0
