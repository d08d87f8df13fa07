"""A scorecard that leaves no row wrong, for a table whose every grade is settled."""

from dataclasses import replace
from functools import cache
from math import prod

import numpy as np
import polars as pl

from monograde.handover.scorecard.fitting.building import (
    MOST_LINES,
    Box,
    built,
    count_lines,
    stated_bounds,
)
from monograde.handover.scorecard.fitting.knockouts import with_knockouts
from monograde.handover.scorecard.fitting.mending import Mender
from monograde.handover.scorecard.fitting.points import (
    Score,
    add_up,
    fit_steps,
    no_score,
    open_cuts,
    whole_points,
)
from monograde.handover.scorecard.fitting.slots import WINDOWS, Grid, Slots, make_slots
from monograde.handover.scorecard.structure import Structure
from monograde.handover.scorecard.text import as_text
from monograde.order.ranks import distinct_rows
from monograde.tables import cells_of

DENSE = 4  # A policy table has at least one in so many of the combinations of its values.
FITTED_ROWS = 8000  # that the points are fitted to; the rules are for all
MOST_STEPS = 70
PRICE = 5e-5


def exact(empty: Structure, plain: pl.DataFrame, truth: np.ndarray) -> Structure | None:
    """The shortest scorecard found that gives each row its grade in `truth`, which is monotone.

    A policy table always has one. Any other must have few rows and values, and fit `MOST_LINES`.
    """
    cells = [(each, cells_of(plain, each.column)) for each in empty.columns]
    combinations = prod(values.n_unique() for _, values in cells)
    fine = any(not each.declared.levels and values.n_unique() > WINDOWS for each, values in cells)
    if fine and combinations > DENSE * len(plain):
        return None
    columns = [make_slots(each, values, every_value=True) for each, values in cells]
    slots = np.column_stack([each.rows for each in columns]).astype(np.int32)
    first = distinct_rows(slots)[0]
    slots, truth, k = slots[first], truth[first], len(empty.grades)
    policy = combinations <= DENSE * len(slots)
    if not policy and (fine or len(slots) > FITTED_ROWS):
        return None
    stated, mender = stated_bounds(empty, plain[first]), Mender(columns, slots, truth)
    cards: list[Structure] = []

    @cache
    def covered(rule: Box) -> np.ndarray:
        inside = np.ones(len(slots), bool)
        for j, mask in rule.masks.items():
            inside &= mask[slots[:, j]]
        return inside

    def graded(rules: list[Box], grades: np.ndarray) -> np.ndarray:
        grades = grades.astype(np.int8)
        for rule in rules:
            move = np.maximum if rule.raises else np.minimum
            move(grades, rule.grade, out=grades, where=covered(rule))
        return np.clip(grades, *stated)

    def complete(score: Score, short: list[Box]) -> list[Box]:
        """Add the card that starts so, unless it takes far more rules than an earlier one."""
        most = min((len(card.overrides) for card in cards), default=np.inf) if policy else 0
        rules = mender.mend(graded(short, score.grades), most + MOST_LINES)
        if rules is not None:
            cards.append(with_knockouts(built(empty, columns, score, short + rules)))
        return rules or []

    def with_points(short: list[Box]) -> None:
        floor, ceiling = (graded(short, np.full(len(slots), end)) for end in (0, k - 1))
        score = _score(columns, slots, truth, open_cuts(floor, ceiling, k))
        whole = graded(short, score.grades)
        for rule in sorted(short, key=lambda rule: -len(rule.masks)):
            fewer = [other for other in short if other is not rule]
            if np.array_equal(graded(fewer, score.grades), whole):
                short = fewer
        complete(score, short)

    with_points([])
    # With no points, the rules alone must do. The short ones among them may help points too.
    brief = {}
    for grade in dict.fromkeys([truth.min(), truth.max(), np.bincount(truth).argmax()]):
        rules = complete(no_score(len(slots), int(grade), k), [])
        for rule in [rule for rule in rules if len(rule.masks) <= 2][:MOST_LINES]:
            masks = sorted((j, mask.tobytes()) for j, mask in rule.masks.items())
            brief[rule.raises, rule.grade, *masks] = rule
    for longest in sorted({len(rule.masks) for rule in brief.values()}):
        with_points([rule for rule in brief.values() if len(rule.masks) <= longest])
    fitting = [card for card in cards if count_lines(card) <= MOST_LINES]
    return min(fitting or (cards if policy else []), key=lambda c: len(as_text(c)), default=None)


def _score(
    columns: list[Slots], slots: np.ndarray, truth: np.ndarray, undecided: np.ndarray
) -> Score:
    some = np.random.default_rng(0).permutation(len(slots))[:FITTED_ROWS]
    passes = truth[some, None] > np.arange(undecided.shape[1])
    gains = np.where(passes, 1, -1) * undecided[some] / len(some)
    sample = Grid(columns, slots[some])
    score = whole_points(sample, gains, fit_steps(sample, gains, PRICE, MOST_STEPS), 1e-9)
    totals = add_up(slots, score.by_slot)
    return replace(score, grades=np.searchsorted(score.cutoffs, totals, "right"))
