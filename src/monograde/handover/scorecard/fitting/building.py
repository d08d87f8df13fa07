"""From points and rules about slots to a scorecard in the columns' own values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from monograde.handover.fields import Field
from monograde.handover.scorecard.bands import Bands
from monograde.handover.scorecard.fitting.points import Score
from monograde.handover.scorecard.fitting.slots import Slots
from monograde.handover.scorecard.structure import Override, Structure
from monograde.handover.scorecard.text import as_text
from monograde.handover.vocabulary import Vocabulary

MOST_LINES = 60


@dataclass(frozen=True, eq=False)
class Box:
    """Raises or lowers to `grade` the rows whose slots are in all of its `masks`, by column."""

    raises: bool
    grade: int
    masks: dict[int, np.ndarray]


def built(
    empty: Structure, columns: Sequence[Slots], score: Score, rules: Sequence[Box]
) -> Structure:
    """Fill a structure that has only its fields and stated rules. Those stay last, so they bind."""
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
    tested = {test.column for rule in found for test in rule.conditions}
    stand_ins = {
        each.field.column: each.stand_in(rule.masks[j] for rule in rules if j in rule.masks)
        for j, each in enumerate(columns)
        if each.field.column in tested
    }
    used = tested | {each.column for each in points}
    used |= {test.column for rule in empty.overrides for test in rule.conditions}
    card = replace(
        empty,
        fields=tuple(each for each in empty.fields if each.column in used),
        points=points,
        cutoffs=tuple(None if cutoff >= score.never else int(cutoff) for cutoff in score.cutoffs),
        overrides=found + empty.overrides,
        stand_ins={name: value for name, value in stand_ins.items() if value is not None},
        unused=tuple(each.column for each in empty.fields if each.column not in used),
    )
    return replace(card, fields=tuple(map(pruned, card.bands.values())))


def pruned(bands: Bands) -> Field:
    """The field, with only those of the table's values that its forms need to know."""
    spellings = bands.field.spellings
    kept = [level for level in bands.levels if spellings.get(level)]
    kept += Vocabulary(bands.field, bands.levels).others
    return replace(bands.field, spellings={level: spellings[level] for level in kept})


def stated_bounds(empty: Structure, plain: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and the highest grade that the stated rules leave each row."""
    cuts = len(empty.cutoffs)
    floor, ceiling = (replace(empty, cutoffs=(end,) * cuts).positions(plain) for end in (None, 0))
    return floor, ceiling


def count_lines(card: Structure) -> int:
    return as_text(card).count("\n") + 1
