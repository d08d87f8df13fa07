"""From points and rules about slots to a scorecard in the columns' own values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from monograde.handover.scorecard.fitting.points import Score
from monograde.handover.scorecard.fitting.slots import Slots
from monograde.handover.scorecard.structure import Override, Structure
from monograde.handover.scorecard.text import as_text

MOST_LINES = 56  # so that the page has at most 60 with its figures


@dataclass(frozen=True, eq=False)
class Box:
    """Raises or lowers to `grade` the rows whose slots are in all of its `masks`, by column."""

    raises: bool
    grade: int
    masks: dict[int, np.ndarray]


def built(
    empty: Structure, columns: Sequence[Slots], score: Score, rules: Sequence[Box]
) -> Structure:
    """Fill a structure that has only columns and stated rules. Those stay last, so they bind."""
    ordered = sorted(
        rules, key=lambda r: (not r.raises, -r.grade if r.raises else r.grade, len(r.masks))
    )
    found = tuple(
        Override(
            "at least" if rule.raises else "at most",
            empty.grades[rule.grade],
            tuple(t for j, mask in sorted(rule.masks.items()) for t in columns[j].conditions(mask)),
        )
        for rule in ordered
    )
    matter = any(0 < cutoff < score.never for cutoff in score.cutoffs)
    points = tuple(columns[j].points(p) for j, p in score.by_slot.items() if matter)
    cutoffs = tuple(None if cutoff >= score.never else int(cutoff) for cutoff in score.cutoffs)
    return replace(empty, points=points, cutoffs=cutoffs, overrides=found + empty.overrides)


def stated_bounds(empty: Structure, plain: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and the highest grade that the stated rules leave each row."""
    cuts = len(empty.cutoffs)
    floor, ceiling = (replace(empty, cutoffs=(end,) * cuts).positions(plain) for end in (None, 0))
    return floor, ceiling


def count_lines(card: Structure) -> int:
    return as_text(card).count("\n") + 1
