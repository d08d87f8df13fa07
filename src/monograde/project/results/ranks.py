"""How many of the highest ranked rows should have the top grade."""

from numbers import Integral

import numpy as np

from monograde.errors import ProjectError
from monograde.project.log.casebook import Casebook
from monograde.project.shapes import Top

ROUND = [step * 10**power for power in range(1, 7) for step in (1, 2, 5)]


def top(book: Casebook, *sizes: int) -> list[Top]:
    """By default for 10, 20, 50 and so on rows, until under half of them should have it."""
    if wrong := [rows for rows in sizes if not isinstance(rows, Integral) or rows < 1]:
        raise ProjectError(f"The top is a whole number of rows, 1 or more, not {wrong[0]!r}.")
    expected, found = np.sort(book.learner.ranking().expected_top), []
    for wanted in sizes or ROUND:
        rows = min(int(wanted), len(expected))
        so_far = round(float(expected[rows - 1]), 1)
        found.append(Top(grade=book.spec.grades[-1], rows=rows, expected=so_far))
        if not sizes and (so_far < rows / 2 or rows == len(expected)):
            break
    return found
