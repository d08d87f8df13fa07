"""What is found out about estimated grades. Columns go by their ladder's number, and -1 is none."""

from typing import NamedTuple

import numpy as np

MOST_NAMED = 3
LEAST_SHARE = 0.25  # of the strongest column's effect, for another to be named


class Changes(NamedTuple):
    """For each row, a change in one column that the model was seen to grade differently."""

    ladder: np.ndarray
    rung: np.ndarray
    grade: np.ndarray  # that the changed case gets
    distance: np.ndarray  # the share of the table's rows that the cell passes; infinite for none

    @classmethod
    def none(cls, rows: int) -> "Changes":
        return cls(
            np.full(rows, -1), np.zeros(rows, int), np.zeros(rows, int), np.full(rows, np.inf)
        )

    def note(self, rows: np.ndarray, *parts: np.ndarray) -> None:
        for own, part in zip(self, parts, strict=True):
            own[rows] = part


class Drivers(NamedTuple):
    """The columns that most raised each grade and held it back, and what would change it."""

    raised: np.ndarray  # (MOST_NAMED, rows), strongest first
    held: np.ndarray
    up: Changes
    down: Changes

    @classmethod
    def none(cls, rows: int) -> "Drivers":
        unnamed = np.full((MOST_NAMED, rows), -1)
        return cls(unnamed, unnamed, Changes.none(rows), Changes.none(rows))

    def nearest(self) -> Changes:
        """For each row, the smaller of its two changes."""
        upward = self.up.distance <= self.down.distance
        return Changes(*(np.where(upward, *pair) for pair in zip(self.up, self.down, strict=True)))


def strongest(effects: np.ndarray) -> np.ndarray:
    """(MOST_NAMED, rows): the ladders of largest effect, given (ladders, rows). It spoils those."""
    named = np.full((MOST_NAMED, effects.shape[1]), -1)
    least = np.maximum(LEAST_SHARE * effects.max(axis=0), 1e-4)
    for places in named[: len(effects)]:
        top = effects.max(axis=0)
        top[top < least] = np.nan
        for ladder in reversed(range(len(effects))):
            places[effects[ladder] == top] = ladder
        rows = np.flatnonzero(places >= 0)
        effects[places[rows], rows] = 0
    return named
