"""From points and corners on a grid to a scorecard in the columns' own values."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from monograde.handover.scorecard.fitting.overrides import Corner
from monograde.handover.scorecard.fitting.points import Score
from monograde.handover.scorecard.fitting.slots import Grid
from monograde.handover.scorecard.structure import Override, Structure
from monograde.handover.scorecard.text import as_text

MOST_LINES = 60


def built(empty: Structure, grid: Grid, score: Score, rules: Sequence[Corner]) -> Structure:
    """Fill a structure that has only its fields and stated rules. Those stay last, so they bind."""
    ordered = sorted(rules, key=lambda r: (not r.raises, -r.grade if r.raises else r.grade, r.size))
    found = tuple(
        Override(
            "at least" if rule.raises else "at most",
            empty.grades[rule.grade],
            grid.conditions(rule.steps.items(), rule.raises),
        )
        for rule in ordered
    )
    matter = any(0 < cutoff < score.never for cutoff in score.cutoffs)
    points = tuple(grid.columns[j].points(p) for j, p in score.by_slot.items() if matter)
    tested = {test.column for rule in found for test in rule.conditions}
    stand_ins = {s.field.column: s.stand_in() for s in grid.columns if s.field.column in tested}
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
    spelt = (
        replace(
            each,
            spellings={v: s for v, s in each.spellings.items() if v in card.levels[each.column]},
        )
        for each in card.fields
    )
    return replace(card, fields=tuple(spelt))


def stated_bounds(empty: Structure, plain: pl.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and the highest grade that the stated rules leave each row."""
    cuts = len(empty.cutoffs)
    floor, ceiling = (replace(empty, cutoffs=(end,) * cuts).positions(plain) for end in (None, 0))
    return floor, ceiling


def count_lines(card: Structure) -> int:
    return as_text(card).count("\n") + 1
