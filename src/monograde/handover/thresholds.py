"""Thresholds that people can read, and their like in each type of number."""

import math
from datetime import date, datetime, time, timedelta
from decimal import ROUND_FLOOR, Context, Decimal
from typing import Any

import numpy as np

TYPED_DIGITS = 9

_EXACT = Context(prec=80)
_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_CLOCK_STEPS = [s * 10**6 for s in (86_400, 3_600, 600, 60, 10, 1)] + [10**3, 1]


def roundest(low: Any, high: Any, near: Any = None) -> Any:
    """The value above `low` and at most `high` that is a multiple of the largest unit.

    For numbers the units are 1 and 5 times a power of ten; for dates and durations, days, hours
    and so on. Of several such values it is the one nearest to `near`, by default the middle.

    >>> roundest(27_100_000.5, 27_656_304.979030747), roundest(2, 3), roundest(0.31, 0.34)
    (27500000, 3, 0.33)
    """
    if isinstance(low, date):
        return _roundest_moment(_moment(low), _moment(high))
    if isinstance(low, timedelta):
        ends = low // _MICROSECOND, high // _MICROSECOND
        return _MICROSECOND * int(_multiple(*ends, sum(ends) // 2, _CLOCK_STEPS))
    if math.isinf(low) or math.isinf(high):  # A formula divided by zero.
        if math.isinf(high):
            return 0 if math.isinf(low) else roundest(low, low + (abs(low) or 1))
        return roundest(high - (abs(high) or 1), high)
    below, above = Decimal(repr(low)), Decimal(repr(high))
    middle = (below + above) / 2 if near is None else Decimal(repr(near))
    unit = Decimal(1).scaleb(_EXACT.subtract(above, below).adjusted())
    steps = [10 * unit, 5 * unit, unit]  # The gap holds at most one multiple of the first.
    found = _multiple(below, above, middle, steps)
    if found == found.to_integral_value() and (isinstance(high, int) or abs(found) < 2**53):
        return int(found)
    return float(found) if float(found) > low else high


def shortened(value: float, values: np.ndarray, downward: bool) -> int | float:
    """A worked-out number as a round one that none of the sorted `values` lies between.

    It moves by at most a part in 100,000, so that it parts new rows almost as `value` would. A
    number that is short enough to have been typed stays as it is.

    >>> shortened(27656304.979030747, np.array([1e7, 27656304.979030747]), downward=True)
    27656300
    """
    if float(f"{value:.{TYPED_DIGITS}g}") == value:
        return value
    place = int(np.searchsorted(values, value, "left" if downward else "right"))
    sign, beyond = (1, values[:place][-1:]) if downward else (-1, values[place:][:1])
    low = max([sign * value - abs(value) * 1e-5, *(sign * beyond).tolist()])
    return sign * roundest(low, sign * value, near=sign * value)


def least_float(limit: int | float, strictly: bool) -> float:
    """The least float that is at or above `limit`, or `strictly` above it."""
    nearest = float(limit)
    short = nearest <= limit if strictly else nearest < limit
    return math.nextafter(nearest, math.inf) if short else nearest


def least_whole(limit: int | float, strictly: bool) -> int:
    """The least whole number that is at or above `limit`, or `strictly` above it."""
    return math.floor(limit) + 1 if strictly else math.ceil(limit)


def _multiple(low: Any, high: Any, near: Any, steps: list[Any]) -> Decimal:
    def floor(value: Any, step: Any) -> int:
        return int(_EXACT.divide(value, step).to_integral_value(ROUND_FLOOR))

    for step in steps:
        first, last = floor(low, step) + 1, floor(high, step)
        if first <= last:
            nearest = floor(_EXACT.add(near, Decimal(step) / 2), step)
            return _EXACT.multiply(min(max(nearest, first), last), step)
    return Decimal(high)


def _moment(value: date) -> datetime:
    return value if isinstance(value, datetime) else datetime.combine(value, time())


def _roundest_moment(low: datetime, high: datetime) -> datetime:
    for start in (datetime(high.year, 1, 1), datetime(high.year, high.month, 1)):
        if start > low:
            return start
    return _EPOCH + roundest(low - _EPOCH, high - _EPOCH)
