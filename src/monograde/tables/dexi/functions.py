"""A part's table as DEXi holds it, where it is called a function."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from monograde.errors import TableError
from monograde.tables.dexi.attributes import Attribute
from monograde.tables.names import quoted

ZERO = ord("0")  # A file has one character for each cell: this one, plus the place of its value.


class Function(NamedTuple):
    """Each array has an axis for each input. Levels and grades run from the lowest."""

    low: np.ndarray
    high: np.ndarray
    entered: np.ndarray  # whether somebody gave the cell its grades

    def is_monotone(self, ordered: Sequence[int]) -> bool:
        """Whether no two cells clash along these axes."""
        return bool((_rising(self.low, ordered) <= self.high).all())

    def completed(self, ordered: Sequence[int], n_grades: int) -> "Function":
        """With every cell entered that says something which the entered ones do not imply.

        In a table that is not monotone, nothing is implied.
        """
        top, axes = n_grades - 1, ordered if self.is_monotone(ordered) else ()
        floor = _rising(np.where(self.entered, self.low, 0), axes)
        ceiling = top - np.flip(_rising(np.flip(np.where(self.entered, top - self.high, 0)), axes))
        needed = self.entered | (self.low > floor) | (self.high < ceiling)
        return self._replace(entered=needed & (self.high - self.low < top))


def _rising(grades: np.ndarray, axes: Sequence[int]) -> np.ndarray:
    for axis in axes:
        grades = np.maximum.accumulate(grades, axis)
    return grades


def read_function(part: Attribute, *, afresh: bool = False) -> Function:
    """A cell that the file leaves undefined allows every grade. `afresh`, every cell does."""
    shape, top = [len(one.values) for one in part.inputs], len(part.values) - 1
    size, element = math.prod(shape), part.element
    low, high, entered = np.zeros(size, int), np.full(size, top), np.zeros(size, bool)
    if not afresh and (lows := element.findtext("FUNCTION/LOW", "").strip()):
        highs = element.findtext("FUNCTION/HIGH", "").strip() or lows
        marks = element.findtext("FUNCTION/ENTERED", "").strip() or "+" * size
        for text in (lows, highs, marks):
            _check_size(part, len(text), size)
        low, high = (np.fromiter(map(ord, text), int) - ZERO for text in (lows, highs))
        entered = np.array(list(marks)) != "-"
    elif not afresh and (rules := element.findall("TABLE/RULE")):  # as DEXiWin writes it
        _check_size(part, len(rules), size)
        low, high = np.array([_range(part, (rule.text or "").strip()) for rule in rules]).T
        entered = np.array([rule.get("Entered", "").lower() != "false" for rule in rules])
    if len(odd := np.flatnonzero((low < 0) | (low > high) | (high > top))):
        raise _unreadable(part, f"has, in its row {odd[0] + 1}, no value or range of its scale")
    if part.order == "DESC":
        low, high = top - high, top - low
    falling = tuple(axis for axis, one in enumerate(part.inputs) if one.order == "DESC")
    ordered = [
        axis for axis, one in enumerate(part.inputs) if "NONE" not in (one.order, part.order)
    ]
    cells = (np.flip(flat.reshape(shape), falling) for flat in (low, high, entered))
    return Function(*cells).completed(ordered, top + 1)


def _range(part: Attribute, text: str) -> tuple[int, int]:
    """From a place such as "1", a range such as "0:2", or a set such as "{1;2}"."""
    if text in ("", "*") or text.lower().startswith("undef"):
        return 0, len(part.values) - 1
    if re.fullmatch(r"\d{1,3}(:\d{1,3})?|\{\d{1,3}(;\d{1,3})*\}", text):
        places = {int(place) for place in re.findall(r"\d+", text)}
        if ":" in text or max(places) - min(places) < len(places):
            return min(places), max(places)
    raise _unreadable(part, f"has the cell {quoted(text)}, which is no single value and no range")


def _check_size(part: Attribute, found: int, size: int) -> None:
    if found != size:
        raise _unreadable(part, f"has {found:,} rows, where its inputs make {size:,}")


def _unreadable(part: Attribute, problem: str) -> TableError:
    return TableError(
        f"The table of {quoted(part.name)} {problem}.",
        remedy="Mend it in DEXi, or start with --grid, which leaves the tables out.",
        setting="grid",
    )
