"""Counts, shares, chances and bounds in words."""

import math
from collections.abc import Sequence


def counted(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun, and with a verb if `plural` is given.

    >>> counted(1, "row"), counted(1200, "row"), counted(2, "cell is", "cells are")
    ('1 row', '1,200 rows', '2 cells are')
    """
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """With a decimal near the ends. It says 0% or 100% only when that is exactly so.

    >>> [percent(share) for share in (0, 0.0004, 0.054, 0.62, 0.9955, 0.9997, 1)]
    ['0%', '<0.1%', '5.4%', '62%', '99.6%', '>99.9%', '100%']
    """
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def about(number: float, low: float, high: float) -> str:
    """An estimate, to the digits that its interval makes worth reading.

    >>> about(0.31892, -0.02712, 0.66496), about(12048.4, 11227.7, 12869.1)
    ('about 0.32 (95% interval -0.03 to 0.66)', 'about 12000 (95% interval 11200 to 12900)')
    """
    return "about {} (95% interval {} to {})".format(*rounded(number, low, high))


def rounded(number: float, low: float, high: float) -> list[str]:
    """The three figures of `about`. However wide the interval, the estimate keeps two digits."""
    digits = 1 - math.floor(math.log10(min(high - low, max(abs(number), (high - low) / 1000))))
    return [f"{round(own, digits):z.{max(digits, 0)}f}" for own in (number, low, high)]


def bound_words(grades: Sequence[str], grade: int, below: bool) -> str:
    """A floor, if `below`, or a ceiling. One that leaves a single grade is just that grade."""
    if grade == (len(grades) - 1 if below else 0):
        return grades[grade]
    return f"at {'least' if below else 'most'} {grades[grade]}"
