"""Find the scorecard that grades most like a model, of which only the chances are seen."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from monograde.handover.scorecard.fitting.building import (
    MOST_LINES,
    Box,
    built,
    count_lines,
    stated_bounds,
)
from monograde.handover.scorecard.fitting.overrides import Corner, Overrides
from monograde.handover.scorecard.fitting.points import (
    Score,
    fit_steps,
    no_score,
    open_cuts,
    whole_points,
)
from monograde.handover.scorecard.fitting.slots import Grid, make_slots
from monograde.handover.scorecard.structure import Structure
from monograde.tables import cells_of

MOST_STEPS = 70
MOST_RULES = 16
PRICE = 2e-4  # A step must mend this share of the rows, if they are sure.
RULE_PRICE = 3e-4  # and a rule this share, for itself and for each condition
FITTED_ROWS = 4000
MADE_UP_ROWS = 2000
MOST_COLUMNS = 30  # that are searched, of a wider table


@dataclass(frozen=True)
class Teacher:
    """What the model says, for a scorecard to copy. Grades are 0 to k-1."""

    plain: pl.DataFrame  # some of the table's rows
    chances: np.ndarray  # (rows, k)
    # The chances of made-up rows, given as (rows, columns): the row that each cell is taken from.
    mixed: Callable[[np.ndarray], np.ndarray]
    answered: np.ndarray  # (rows,): whether an answer in no clash backs the row


def distil(empty: Structure, teacher: Teacher, seed: int = 0) -> Structure:
    """Add points and rules to a structure that has only its fields and stated rules.

    It maximises, within `MOST_LINES`, the sum over rows and cuts of how sure the model is of the
    side that the scorecard takes, less `PRICE` for each step and condition.
    """
    rng = np.random.default_rng(seed)
    columns = [make_slots(each, cells_of(teacher.plain, each.column)) for each in empty.fields]
    slots = np.column_stack([each.rows for each in columns])
    interest = _interest(teacher.chances)

    # Made-up rows lie near the telling ones, and show what the model does between the table's.
    bases = rng.choice(len(slots), MADE_UP_ROWS, p=interest / interest.sum())
    picks = rng.integers(len(slots), size=(MADE_UP_ROWS, len(columns)))
    picks = np.where(rng.random(picks.shape) < 0.25, picks, bases[:, None])
    chances = np.vstack([teacher.chances, teacher.mixed(picks)])
    slots = np.vstack([slots, np.take_along_axis(slots, picks, axis=0)])
    made_up = 1 / interest[bases]
    weights = np.append(np.full(len(interest), 0.75 / len(interest)), made_up / made_up.sum() / 4)
    weights[: len(interest)][teacher.answered] += min(
        12 * PRICE, 0.1 / max(teacher.answered.sum(), 1)
    )

    wanted = weights * _interest(chances)
    kept_share = (wanted * FITTED_ROWS / wanted.sum()).clip(max=1)
    kept = np.flatnonzero(rng.random(len(slots)) < kept_share)
    sureness = 2 * chances[kept, :0:-1].cumsum(axis=1)[:, ::-1] - 1
    gains = (weights / kept_share)[kept, None] * (0.7 * sureness + 0.3 * np.sign(sureness))

    if empty.overrides:  # What stated rules decide is not worth a point.
        rows = np.vstack(
            [np.arange(len(interest)).repeat(len(columns)).reshape(-1, len(columns)), picks]
        )
        plain = mix(teacher.plain, rows[kept])
        gains *= open_cuts(*stated_bounds(empty, plain), len(empty.grades))

    grid = _narrowed(Grid(columns, slots[kept]), gains)
    room = 1.0
    while True:
        score, corners = _fit(grid, gains, room)
        rules = [Box(c.raises, c.grade, grid.masks(c.steps.items(), c.raises)) for c in corners]
        card = built(empty, grid.columns, score, rules)
        if count_lines(card) <= max(MOST_LINES, count_lines(empty) + 15) or room < 0.1:
            return card
        room *= 0.75


def mix(table: pl.DataFrame, picks: np.ndarray) -> pl.DataFrame:
    """Rows whose cell in each column is taken from the row that `picks` (rows, columns) names."""
    return pl.DataFrame([table[rows, j] for j, rows in enumerate(picks.T)])


def _interest(chances: np.ndarray) -> np.ndarray:
    """(rows,): how much a row tells about the cuts: more if it is unsure, or its grade is rare."""
    likeliest = chances.argmax(axis=1)
    return (1.2 - chances.max(axis=1)).clip(max=0.6) / np.sqrt(np.bincount(likeliest)[likeliest])


def _narrowed(grid: Grid, gains: np.ndarray) -> Grid:
    """The grid on the columns that a first fit finds most useful, if it has many."""
    if len(grid.columns) <= MOST_COLUMNS:
        return grid
    spans = np.zeros(len(grid.columns))
    for (axis, height), weight in fit_steps(grid, gains, PRICE, MOST_STEPS).items():
        spans[grid.axes[axis][0]] += weight * grid.passing(axis, height).std()
    kept = np.sort(np.argsort(-spans, kind="stable")[:MOST_COLUMNS])
    return Grid([grid.columns[j] for j in kept], grid.slots[:, kept])


def _fit(grid: Grid, gains: np.ndarray, room: float) -> tuple[Score, list[Corner]]:
    """Fit points and rules in turn, from two starts: the points first, and the rules first."""
    k, most_steps, most_rules = gains.shape[1] + 1, int(room * MOST_STEPS), int(room * MOST_RULES)
    values = np.pad(gains.cumsum(axis=1), ((0, 0), (1, 0)))
    found = []

    def note(score: Score, rules: Overrides) -> None:
        rules.refit(score, most_rules)
        found.append((rules.worth(score.grades) - PRICE * score.steps, score, list(rules.covered)))

    for rules_first in (True, False):
        rules, weights = Overrides(grid, values, RULE_PRICE), None
        if rules_first:
            note(no_score(len(grid), int(values.sum(axis=0).argmax()), k), rules)
            # Only the clearest rules stay, or they would leave nothing for the points to do.
            rules.price = 8 * RULE_PRICE
            rules.refit(found[-1][1], 0)
            rules.price = RULE_PRICE
        for _ in range(1 if rules_first else 2):
            left = gains * open_cuts(*rules.bounds(), k)
            weights = fit_steps(grid, left, 2 * PRICE, most_steps, weights)
            note(whole_points(grid, left, weights, PRICE), rules)
            if not rules.covered:
                break
    return max(found, key=lambda each: each[0])[1:]
