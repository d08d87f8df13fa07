"""A validation that is aimed at one grade: a stratified draw, and what its answers say.

The rows are put in *bands*. The first has those that were given the grade. The others follow by
their chance of it, in ever larger bands. Within a band the draw is random, so an answer stands for
its band's size over the rows that were drawn from it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from monograde.learning.claims.validation import TAIL, share_interval

FEWEST = 20  # rows in the second band, which is otherwise as large as the first
GROWTH = 3  # from band to band
FIRST, SECOND = 0.4, 0.2  # their shares of the questions; the other bands divide the rest
SIMULATED = 4000  # tables that an interval rests on


class Interval(NamedTuple):
    """A share with its 95% interval."""

    share: float
    low: float
    high: float


class BandCounts(NamedTuple):
    """By band: its rows, those drawn, and of those how many surely, and possibly, are hits."""

    sizes: np.ndarray
    drawn: np.ndarray
    surely: np.ndarray
    possibly: np.ndarray

    @property
    def rates(self) -> np.ndarray:
        """Of hits, among the clear answers; 0 in a band that has none."""
        return self.surely / np.maximum(self.drawn - self.possibly + self.surely, 1)


def focused_order(given: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """The order in which to ask about rows that come shuffled, and the bands' sizes.

    `given` says which rows have the grade, and `chances` how likely it is for each.
    """
    sizes, size = [int(given.sum())], max(int(given.sum()), FEWEST)
    while (left := len(given) - sum(sizes)) > 0:
        sizes.append(size if left >= 2 * size else left)
        size *= GROWTH
    by_chance = np.lexsort((-chances, ~given))
    banded = np.concatenate([np.sort(band) for band in np.split(by_chance, np.cumsum(sizes))])
    return banded[_turns(sizes)], sizes


def bands_drawn(sizes: Sequence[int], drawn: int) -> np.ndarray:
    """The band of each of the first questions."""
    sizes = [min(size, drawn) for size in sizes]
    return np.repeat(np.arange(len(sizes)), sizes)[_turns(sizes)[:drawn]]


def _turns(sizes: Sequence[int]) -> np.ndarray:
    """The bands take turns, so that a draw can be stopped, or extended, at any point."""
    rest = (1 - FIRST - SECOND) / max(len(sizes) - 2, 1)
    shares = [FIRST, SECOND, *[rest] * len(sizes)]
    times = [(np.arange(size) + 0.5) / share for size, share in zip(sizes, shares, strict=False)]
    return np.concatenate(times).argsort(kind="stable")


def weighted_share(tally: BandCounts) -> Interval:
    """Of hits among all the rows. The interval is that of as many random rows as it is worth."""
    weights, drawn = tally.sizes / tally.sizes.sum(), np.maximum(tally.drawn, 1)
    worth = 1 / (weights**2 / drawn).sum()
    least = weights @ (tally.surely / drawn)
    most = weights @ np.where(tally.drawn > 0, tally.possibly / drawn, 1)
    low, high = share_interval(least * worth, min(most, 1) * worth, worth)
    clear = weights * (tally.drawn > tally.possibly - tally.surely)
    return _around(clear @ tally.rates / clear.sum(), low, high)


def grade_figures(tally: BandCounts) -> tuple[Interval | None, Interval | None, Interval]:
    """Precision, recall, and the number of rows that have the grade. A hit is a row that has it.

    Precision is None if no row was given the grade, and recall if no drawn row has it.

    Each band's undrawn rows are simulated, with one more drawn row imagined against each end of the
    interval: for a single band, that is much like the exact interval. In a far band, one hit stands
    for very many rows, and an interval that allowed for it in each would say nothing. So there the
    imagined hit counts for as many of the table's rows as it does in the first two bands.
    """
    sizes, drawn, surely, possibly = tally
    rng, each = np.random.default_rng(0), sizes / np.maximum(drawn, 1)
    imagined = np.where(drawn > 0, np.minimum(each[:2].max() / np.maximum(each, 1), 1), 1)

    def simulated(hits: np.ndarray, more: np.ndarray, fewer: np.ndarray) -> np.ndarray:
        odds = rng.gamma([hits + more, drawn - hits + fewer], size=(SIMULATED, 2, len(sizes)))
        return hits + rng.binomial(sizes - drawn, odds[:, 0] / odds.sum(axis=1).clip(1e-300))

    few, many = simulated(surely, 0 * each, 1 + 0 * each), simulated(possibly, imagined, 0 * each)
    found = sizes * tally.rates

    def interval(share: float, lows: np.ndarray, highs: np.ndarray) -> Interval:
        return _around(share, np.quantile(lows, TAIL), np.quantile(highs, 1 - TAIL))

    precision = recall = None
    if drawn[0] > possibly[0] - surely[0]:
        precision = interval(found[0] / sizes[0], few[:, 0] / sizes[0], many[:, 0] / sizes[0])
    if found.sum():
        lows = few[:, 0] / (few[:, 0] + many[:, 1:].sum(axis=1)).clip(1)
        highs = many[:, 0] / (many[:, 0] + few[:, 1:].sum(axis=1)).clip(1)
        recall = interval(found[0] / found.sum(), lows, highs)
    return precision, recall, interval(found.sum(), few.sum(axis=1), many.sum(axis=1))


def _around(share: float, low: float, high: float) -> Interval:
    return Interval(float(share), float(min(low, share)), float(max(high, share)))
