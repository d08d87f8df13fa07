"""Find the shortest scorecard that grades much like a model, of which only the chances are seen."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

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
from monograde.handover.scorecard.fitting.overrides import Overrides
from monograde.handover.scorecard.fitting.points import (
    fit_steps,
    no_score,
    open_cuts,
    whole_points,
)
from monograde.handover.scorecard.fitting.shortening import Draft, Shortener
from monograde.handover.scorecard.fitting.slots import Grid, make_slots
from monograde.handover.scorecard.structure import Structure
from monograde.handover.scorecard.yardstick import COPYING, rarity
from monograde.tables import cells_of

# Prices are shares of the table's rows, were the model sure of them.
LEAST_PRICE = 3e-4  # of a term in the longest card
COLUMN_FEE = 1e-3
DOUBT_FEE = 4e-3  # on top of that, for a column that the answers leave in doubt
SUPPORTED = 0.9  # the support below which that is paid in full
ANSWER_WEIGHT, ALL_ANSWERS = 2.4e-3, 0.1
MOST_STEPS, MOST_RULES = 70, 16
FITTED_ROWS, MADE_UP_ROWS = 4000, 2000
MOST_COLUMNS = 30  # that are searched, of a wider table


@dataclass(frozen=True)
class Teacher:
    """What the model says, for a scorecard to copy. Grades are 0 to k-1."""

    plain: pl.DataFrame  # some of the table's rows
    chances: np.ndarray  # (rows, k)
    # The chances of made-up rows, given as (rows, columns): the row that each cell is taken from.
    mixed: Callable[[np.ndarray], np.ndarray]
    answered: np.ndarray  # (rows,): whether an answer in no clash backs the row
    support: Callable[[str], float]  # the chance that a column matters at all


class Cards:
    """Scorecards of each length, for a structure that has only its columns and stated rules.

    Each maximises the sum, over rows and cuts, of how sure the model is of the side that it takes.
    """

    def __init__(self, empty: Structure, teacher: Teacher) -> None:
        grid, gains = _decisions(empty, teacher)
        self.empty, self.grid = empty, _narrowed(grid, gains)

        def fee(column: int) -> float:
            doubt = 1 - teacher.support(self.grid.columns[column].field.column)
            return COLUMN_FEE + DOUBT_FEE * min(doubt / (1 - SUPPORTED), 1)

        self.search = Shortener(self.grid, gains, fee)
        starts = _long_drafts(self.search)
        self._finished = cache(self._finish)
        self.drafts = [draft for start in starts for draft in self.search.shorter(start)]

    def knee(self, price: Callable[[int], float]) -> int:
        """About the number of terms that is worth most, given the price of each number."""
        return max(self.drafts, key=lambda d: self.search.worth(d) - price(d.terms)).terms

    def within(self, terms: int) -> Structure:
        """The best with at most so many terms that fits a page."""
        lines, limit = max(MOST_LINES, count_lines(self.empty) + 20), terms
        while True:
            drafts = (draft for draft in self.drafts if draft.terms <= limit)
            draft = max(drafts, key=lambda d: self.search.worth(d) - LEAST_PRICE * d.terms)
            card = self._finished(draft)
            if not draft.terms or (card.terms <= terms and count_lines(card) <= lines):
                return card
            limit = draft.terms - 1

    def _finish(self, draft: Draft) -> Structure:
        search, grid = self.search, self.grid
        draft = search.polished(search.with_rules_for_steps(draft), range(len(grid.axes)))
        score = search.score(draft)
        if draft.steps:
            score = whole_points(grid, search.left(draft), dict(draft.steps), LEAST_PRICE)
        rules = [Box(c.raises, c.grade, grid.masks(c.steps.items(), c.raises)) for c in draft.rules]
        return with_knockouts(built(self.empty, grid.columns, score, rules))


def mix(table: pl.DataFrame, picks: np.ndarray) -> pl.DataFrame:
    """Rows whose cell in each column is taken from the row that `picks` (rows, columns) names."""
    return pl.DataFrame([table[rows, j] for j, rows in enumerate(picks.T)])


def _decisions(empty: Structure, teacher: Teacher) -> tuple[Grid, np.ndarray]:
    """The telling rows, and what passing each cut is worth for each: (rows, k-1)."""
    rng = np.random.default_rng(0)
    columns = [make_slots(each, cells_of(teacher.plain, each.column)) for each in empty.columns]
    slots = np.column_stack([each.rows for each in columns])
    interest, real = _interest(teacher.chances), len(slots)

    # Made-up rows lie near the telling ones, and show what the model does between the table's.
    bases = rng.choice(real, MADE_UP_ROWS, p=interest / interest.sum())
    picks = rng.integers(real, size=(MADE_UP_ROWS, len(columns)))
    picks = np.where(rng.random(picks.shape) < 0.25, picks, bases[:, None])
    chances = np.vstack([teacher.chances, teacher.mixed(picks)])
    slots = np.vstack([slots, np.take_along_axis(slots, picks, axis=0)])
    sureness = 2 * chances[:, :0:-1].cumsum(axis=1)[:, ::-1] - 1
    predicted, made_up = (sureness > 0).sum(axis=1), 1 / interest[bases]
    weights = np.append(np.full(real, 0.75 / real), made_up / made_up.sum() / 4)
    weights *= rarity(predicted[:real], len(empty.grades))[predicted]
    answers = np.flatnonzero(teacher.answered)
    weights[answers] += min(ANSWER_WEIGHT, ALL_ANSWERS / max(len(answers), 1))

    wanted = weights * _interest(chances)
    kept_share = (wanted * FITTED_ROWS / wanted.sum()).clip(max=1)
    kept = np.flatnonzero(rng.random(len(slots)) < kept_share)
    gains = (weights / kept_share)[kept, None] * (sureness + COPYING * np.sign(sureness))[kept]

    if empty.overrides:  # What stated rules decide is not worth a point.
        rows = np.vstack([np.arange(real).repeat(len(columns)).reshape(-1, len(columns)), picks])
        plain = mix(teacher.plain, rows[kept])
        gains *= open_cuts(*stated_bounds(empty, plain), len(empty.grades))
    return Grid(columns, slots[kept]), gains


def _interest(chances: np.ndarray) -> np.ndarray:
    """(rows,): how much a row tells about the cuts: more if it is unsure, or its grade is rare."""
    likeliest = chances.argmax(axis=1)
    return (1.2 - chances.max(axis=1)).clip(max=0.6) / np.sqrt(np.bincount(likeliest)[likeliest])


def _narrowed(grid: Grid, gains: np.ndarray) -> Grid:
    """The grid on the columns that a first fit finds most useful, if it has many."""
    if len(grid.columns) <= MOST_COLUMNS:
        return grid
    spans = np.zeros(len(grid.columns))
    for (axis, height), weight in fit_steps(grid, gains, LEAST_PRICE, MOST_STEPS).items():
        spans[grid.axes[axis][0]] += weight * grid.passing(axis, height).std()
    kept = np.sort(np.argsort(-spans, kind="stable")[:MOST_COLUMNS])
    return Grid([grid.columns[j] for j in kept], grid.slots[:, kept])


def _long_drafts(search: Shortener) -> Iterator[Draft]:
    """Rules alone; and points and rules fitted in turn, with either of them first."""
    grid, gains, values = search.grid, search.gains, search.values
    flat = no_score(len(grid), int(values.sum(axis=0).argmax()), values.shape[1])
    for rules_first in (True, False):
        rules, weights = Overrides(grid, values, LEAST_PRICE), None
        if rules_first:
            rules.refit(flat, MOST_RULES)
            yield Draft((), rules.found)
            # Only the clearest rules stay, or they would leave nothing for the points to do.
            rules.price = 8 * LEAST_PRICE
            rules.refit(flat, 0)
            rules.price = LEAST_PRICE
        for _ in range(1 if rules_first else 2):
            left = gains * open_cuts(*rules.bounds(), values.shape[1])
            weights = fit_steps(grid, left, 2 * LEAST_PRICE, MOST_STEPS, weights)
            rules.refit(search.score(Draft.of(weights, rules.found)), MOST_RULES)
        yield Draft.of(weights or {}, rules.found)
