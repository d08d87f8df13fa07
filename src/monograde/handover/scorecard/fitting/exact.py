"""A scorecard that leaves no row wrong, for a table whose every grade is settled."""

from dataclasses import replace
from math import prod

import numpy as np
import polars as pl

from monograde.handover.scorecard.fitting.building import (
    MOST_LINES,
    built,
    count_lines,
    stated_bounds,
)
from monograde.handover.scorecard.fitting.overrides import Corner
from monograde.handover.scorecard.fitting.points import (
    Score,
    add_up,
    fit_steps,
    no_score,
    open_cuts,
    whole_points,
)
from monograde.handover.scorecard.fitting.slots import WINDOWS, Grid, make_slots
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

    It is None if values are too many to tell apart, or if it would pass `MOST_LINES` for a table
    that is no policy table.
    """
    measured = [each.column for each in empty.fields if each.holds != "level"]
    if any(cells_of(plain, name).head(100 * WINDOWS).n_unique() > WINDOWS + 1 for name in measured):
        return None
    columns = [
        make_slots(each, cells_of(plain, each.column), every_level=True) for each in empty.fields
    ]
    if not all(each.lossless for each in columns):
        return None
    slots = np.column_stack([each.rows for each in columns]).astype(np.int32)
    first = distinct_rows(slots)[0]
    grid, truth, k = Grid(columns, slots[first]), truth[first], len(empty.grades)
    policy = DENSE * len(grid) >= prod(len(np.unique(each)) for each in grid.slots.T)
    if not policy and len(grid) > FITTED_ROWS:
        return None
    stated, most = stated_bounds(empty, plain[first]), np.inf if policy else MOST_LINES

    def graded(rules: list[Corner], grades: np.ndarray) -> np.ndarray:
        for rule in rules:
            grades = rule.applied(grid, grades)
        return np.clip(grades, *stated)

    # With no points, the rules alone must do. The short ones among them may help points too.
    cards = []
    corners: list[Corner] = []
    for grade in dict.fromkeys([truth.min(), truth.max(), np.bincount(truth).argmax()]):
        score = no_score(grid, int(grade), k)
        if (rules := mend_all(grid, truth, graded([], score.grades), most)) is not None:
            cards.append(built(empty, grid, score, rules))
            brief = [rule for rule in rules if len(rule.steps) <= 2][:MOST_LINES]
            corners += [rule for rule in brief if all(vars(rule) != vars(c) for c in corners)]
    for longest in {0} | {len(rule.steps) for rule in corners}:
        short = [rule for rule in corners if len(rule.steps) <= longest]
        bounds = (graded(short, np.full(len(grid), end)) for end in (0, k - 1))
        score = _score(grid, truth, open_cuts(next(bounds), next(bounds), k))
        for rule in sorted(short, key=lambda rule: -rule.size):
            fewer = [other for other in short if other is not rule]
            if np.array_equal(graded(fewer, score.grades), graded(short, score.grades)):
                short = fewer
        if (rules := mend_all(grid, truth, graded(short, score.grades), most)) is not None:
            cards.append(built(empty, grid, score, short + rules))
    fitting = [card for card in cards if count_lines(card) <= MOST_LINES]
    return min(fitting or (cards if policy else []), key=lambda c: len(as_text(c)), default=None)


def _score(grid: Grid, truth: np.ndarray, undecided: np.ndarray) -> Score:
    some = np.random.default_rng(0).permutation(len(grid))[:FITTED_ROWS]
    passes = truth[some, None] > np.arange(undecided.shape[1])
    gains = np.where(passes, 1, -1) * undecided[some] / len(some)
    sample = Grid(grid.columns, grid.slots[some])
    score = whole_points(sample, gains, fit_steps(sample, gains, PRICE, MOST_STEPS), 1e-9)
    return replace(
        score, grades=np.searchsorted(score.cutoffs, add_up(grid, score.by_slot), "right")
    )


def mend_all(grid: Grid, truth: np.ndarray, base: np.ndarray, most: float) -> list[Corner] | None:
    """Rules under which `base` (rows,) becomes `truth`; None if it takes more than `most`.

    Each rule starts as one wrong row's own values, which bound other rows rightly since the grades
    are monotone, and is widened as far as it stays right.
    """
    rules: list[Corner] = []
    for raises, sign in ((True, 1), (False, -1)):
        heights, wanted, grades = sign * grid.heights, sign * truth, sign * base
        for grade in np.unique(wanted[grades < wanted])[::-1]:
            wrong = np.flatnonzero((grades < wanted) & (wanted == grade))
            wrong = wrong[np.argsort(heights[wrong].sum(axis=1), kind="stable")]
            barred, left = np.asfortranarray(heights[wanted < grade]), wrong
            found: list[dict[int, int]] = []
            while len(left):
                if len(rules) + len(found) >= 2 * most:
                    return None
                found.append(_widened(heights[left[0]], barred, heights[left]))
                left = left[~_reaching(heights[left], found[-1])]
            for corner in _needed(found, heights[wrong]):
                steps = {axis: height if raises else 1 - height for axis, height in corner.items()}
                rules.append(Corner(raises, int(sign * grade), steps))
    return rules if len(rules) <= most else None


def _reaching(heights: np.ndarray, corner: dict[int, int]) -> np.ndarray:
    return np.asarray((heights[:, list(corner)] >= list(corner.values())).all(axis=1))


def _widened(row: np.ndarray, barred: np.ndarray, wrong: np.ndarray) -> dict[int, int]:
    """The lowest corner below `row` that no `barred` row reaches.

    The axes on which most `wrong` rows fall short are lowered first.
    """
    short = barred < row
    misses = short.sum(axis=1)
    corner = {}
    for axis in np.argsort(-(wrong < row).sum(axis=0), kind="stable").tolist():
        only_here = barred[short[:, axis] & (misses == 1), axis]
        misses -= short[:, axis]
        if len(only_here):
            corner[axis] = int(only_here.max()) + 1
            misses += barred[:, axis] < corner[axis]
    return corner


def _needed(corners: list[dict[int, int]], wrong: np.ndarray) -> list[dict[int, int]]:
    """Without the corners whose wrong rows the others reach too."""
    times = np.zeros(len(wrong), int)
    for corner in corners:
        times += _reaching(wrong, corner)
    kept = []
    for corner in corners:
        reached = _reaching(wrong, corner)
        if times[reached].min() > 1:
            times -= reached
        else:
            kept.append(corner)
    return kept
