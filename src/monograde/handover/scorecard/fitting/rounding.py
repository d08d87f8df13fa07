"""Move each break and limit to the roundest value that is allowed."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from monograde.handover.conditions import Limit, as_limit
from monograde.handover.scorecard.structure import Structure
from monograde.handover.scorecard.yardstick import Trial, Yardstick
from monograde.handover.thresholds import roundest
from monograde.tables import cells_of

Place = tuple[str, Limit]  # a column, and a limit that the points or a rule have in it


def rounded(
    card: Structure,
    yardstick: Yardstick,
    allowed: Callable[[Trial, Trial], bool],
    fixed: Collection[Place] = (),
) -> Structure:
    """`allowed` judges one move, by what the card does before and after it."""
    now = yardstick.trial(card)
    for column, limit in [place for place in places(card) if place not in fixed]:
        field = card.by_column[column]
        own, values = field.plain(limit), _room(card, yardstick, column, limit)
        low, here, high = 0, (values < own).sum(), len(values) - 1
        while low < here <= high:
            other = roundest(values[low], values[high], None if field.measure != "number" else own)
            moved = _moved(card, column, limit, as_limit(other))
            there = (values < other).sum()
            after = now if there == here else yardstick.trial(moved)
            if there == here or allowed(now, after):
                card, now = moved, after
                break
            low, high = (low, int(there) - 1) if there > here else (int(there), high)
    return card


def places(card: Structure) -> list[Place]:
    """Those that are not a stated rule's own."""

    def each() -> Iterator[Place]:
        yield from ((own.column, limit) for own in card.points for limit in own.breaks)
        tests: Any = (t for rule in card.overrides if not rule.stated for t in rule.conditions)
        yield from ((test.column, test.value) for test in tests if test.op in (">=", "<"))

    return list(dict.fromkeys(each()))


def distinct_values(yardstick: Yardstick, column: str) -> pl.Series:
    """Of a measured column, the finite ones, in order."""
    cells = cells_of(yardstick.tried, column).drop_nulls().unique().sort()
    if cells.dtype.is_temporal():
        return cells.cast(pl.Duration("us") if cells.dtype == pl.Duration else pl.Datetime("us"))
    return cells.filter(cells.is_finite()) if cells.dtype.is_float() else cells


def _room(card: Structure, yardstick: Yardstick, column: str, limit: Limit) -> pl.Series:
    """The column's values around a limit: short of its other breaks, and of its middle."""
    field, values = card.by_column[column], distinct_values(yardstick, column)
    own = field.plain(limit)
    breaks = next((each.breaks for each in card.points if each.column == column), ())
    for other in map(field.plain, breaks if limit in breaks else ()):
        if other != own:
            values = values.filter(values >= other if other < own else values < other)
    for end in field.declared.middle:
        values = values.filter(values >= end if end < own else values <= end)
    return values


def _moved(card: Structure, column: str, old: Limit, new: Limit) -> Structure:
    points = tuple(
        replace(each, breaks=tuple(new if limit == old else limit for limit in each.breaks))
        if each.column == column
        else each
        for each in card.points
    )

    def moved(test: Any) -> Any:
        is_it = (test.column, test.value) == (column, old) and test.op in (">=", "<")
        return replace(test, value=new) if is_it else test

    overrides = tuple(
        rule if rule.stated else replace(rule, conditions=tuple(map(moved, rule.conditions)))
        for rule in card.overrides
    )
    return replace(card, points=points, overrides=overrides)
