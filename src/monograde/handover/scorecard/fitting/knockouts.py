"""Write as a rule each step that decides a case by itself."""

from dataclasses import replace

import numpy as np

from monograde.handover.scorecard.bands import Bands
from monograde.handover.scorecard.structure import ColumnPoints, Override, Structure


def with_knockouts(card: Structure) -> Structure:
    """The same grades, with no band whose points give one grade whatever the other columns add.

    Each new rule comes first, since it mends what the points would give without that step.
    """
    while found := _first(card, raises=False) or _first(card, raises=True):
        card = _from_zero(found)
    return _from_zero(card)


def _first(card: Structure, raises: bool) -> Structure | None:
    sign, ends = -1 if raises else 1, _ends(card)
    grade = int(card.by_total(ends[raises]))
    for each in card.points:
        bands = Bands.told_by(card.by_column[each.column], each.tests())
        points = each.by_band(bands)
        best = sign * (sign * points).max()
        decides = card.by_total(ends[not raises] - best + points) == grade
        decides[-1] &= not bands.field.is_part
        if decides.any() and not decides[:-1].all():
            rest = points[:-1][~decides[:-1]]
            new = np.where(decides, sign * (sign * rest).min(), points)
            if min(each.points) < each.blank < max(each.points):  # It was a mean, and stays one.
                new[-1] = new[-1].clip(rest.min(), rest.max())
            rules = tuple(
                Override("at least" if raises else "at most", card.grades[grade], conditions)
                for conditions in bands.conditions(decides)
            )
            card = card.with_points(ColumnPoints.of(bands, new))
            return replace(card, overrides=rules + card.overrides)
    return None


def _ends(card: Structure) -> tuple[int, int]:
    """The least and the greatest total."""
    return card.least, sum(max(*each.points, each.blank) for each in card.points)


def _from_zero(card: Structure) -> Structure:
    """With 0 as each column's least points, and no points at all if they decide nothing."""
    least, most = _ends(card)
    cutoffs = tuple(None if c is None or c > most else max(c - least, 0) for c in card.cutoffs)
    for each in card.points:
        low = min(*each.points, each.blank)
        points = tuple(number - low for number in each.points)
        card = card.with_points(replace(each, points=points, blank=each.blank - low))
    return replace(card, cutoffs=cutoffs, points=card.points if any(cutoffs) else ())
