"""Counts, shares, chances and bounds in words."""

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


def bound_words(grades: Sequence[str], grade: int, below: bool) -> str:
    """A floor, if `below`, or a ceiling. One that leaves a single grade is just that grade."""
    if grade == (len(grades) - 1 if below else 0):
        return grades[grade]
    return f"at {'least' if below else 'most'} {grades[grade]}"
