"""The spec's `[number]`: the cuts that turn a number into a grade."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any

from monograde.errors import SpecError
from monograde.figures import counted
from monograde.tables.column import check_keys
from monograde.tables.names import quoted

if TYPE_CHECKING:
    import numpy as np

LARGEST = 1e150  # in size, so that squares of numbers are finite too


@dataclass(frozen=True)
class Cuts:
    """`at` has one cut for each grade but the lowest. A number at or beyond it reaches that grade.

    A number's *height* is the number itself, or its negative if the `order` is "down": so a
    greater height never has a lower grade.

    >>> cuts = Cuts.from_entry({"cuts": [1.0, 1.5], "order": "down"}, n_grades=3)
    >>> [cuts.grade(number) for number in (2, 1.5, 1.2, 1.0)]
    [0, 1, 1, 2]
    """

    at: tuple[float, ...]
    order: str = "up"

    @classmethod
    def from_entry(cls, entry: Any, n_grades: int | None = None) -> "Cuts":
        """Check the entries of `[number]`."""
        if not isinstance(entry, Mapping) or "cuts" not in entry:
            raise SpecError(
                "The number has no cuts.",
                remedy="Write a line [number], then a line like: cuts = [0.7]",
                setting="spec",
            )
        check_keys(entry, ("cuts", "order"), "the number's settings")
        given, order = entry["cuts"], entry.get("order", "up")
        if order not in ("up", "down"):
            raise SpecError(
                f"The number's order cannot be {quoted(order)}.",
                remedy='It is "up" if larger numbers give higher grades, and otherwise "down".',
            )
        many = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
        at = [finite(cut, "The cut") for cut in (given if many else [given])]
        if not at or (n_grades is not None and len(at) != n_grades - 1):
            raise SpecError(
                f"The number has {counted(len(at), 'cut')}"
                + (f" for {n_grades} grades." if n_grades else "."),
                remedy="Give one cut between each grade and the next.",
            )
        rising = sorted(set(at))
        if at != rising and (order == "up" or at != rising[::-1]):
            raise SpecError(
                "The number's cuts do not rise from each to the next.",
                remedy="List them smallest first. If smaller numbers give higher grades, the "
                'order is "down".',
            )
        return cls(tuple(rising if order == "up" else rising[::-1]), order)

    def to_entry(self) -> dict[str, Any]:
        """What `from_entry` reads."""
        return {"cuts": sorted(self.at), "order": self.order}

    @property
    def sign(self) -> int:
        """Times a number, it gives the height; and times a height, the number."""
        return 1 if self.order == "up" else -1

    @cached_property
    def heights(self) -> tuple[float, ...]:
        """Of the cuts. They rise."""
        return tuple(self.sign * cut for cut in self.at)

    def grade(self, number: float) -> int:
        """From 0 to k-1."""
        return bisect_right(self.heights, self.sign * number)

    def grades(self, numbers: "np.ndarray") -> "np.ndarray":
        """The same for many."""
        import numpy as np  # which reading a spec or a log does not need

        return np.searchsorted(self.heights, self.sign * numbers, "right")

    def span(self, low: int, high: int) -> tuple[float, float]:
        """The heights from which, and up to which, a number has one of these grades."""
        edges = -math.inf, *self.heights, math.inf
        return edges[low], edges[high + 1]


def finite(value: Any, what: str = "The number") -> float:
    """The value as a float, if it is a number that can be worked with."""
    if isinstance(value, bool) or not isinstance(value, Real | Decimal):
        raise SpecError(f"{what} {quoted(value)} is no number.", remedy="Give one such as 0.7.")
    plain = value.item() if hasattr(value, "item") else value  # LARGEST overflows a float32
    if plain != plain or not -LARGEST <= plain <= LARGEST:  # type: ignore[operator]
        raise SpecError(
            f"{what} {value} is not finite, or too large to work with.",
            remedy=f"Give one between -{LARGEST:g} and {LARGEST:g}.",
        )
    return float(value)


def required(cuts: Cuts | None) -> Cuts:
    """The cuts, for a number that has been given."""
    if cuts is None:
        raise SpecError(
            "A number has no grade here, since there are no cuts.",
            remedy="Add them to the spec, as a line [number] and a line like: cuts = [0.7]. "
            "A Learner without a spec takes cuts=[0.7].",
            setting="spec",
        )
    return cuts
