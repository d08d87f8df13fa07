"""The simplest policy that fits some answers, with a price on each rule, so that two compare.

Where a `Sketch` asks which way the columns push, an account takes their directions as given. It is
a weighted sum, under rules that cap or lift the grade at the end of one column, or of two at once.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from monograde.models.slopes import SLIPS, Slopes, fit_slopes

# Prices are in the log chance of the answers.
RULE_PRICE = 3.0
PAIR_PRICE = 6.0  # of a rule on two columns
SLIP_PRICE = 5.0  # of an answer that breaks a rule
SLOPE_SPREAD = 2.0  # so that a sum which only just parts the grades does not pass for a sure one
MOST_RULES = 6
MOST_CUTS = 4  # between grades, at which a rule may act; the first and the last are among them
LIMITS = 40  # that are tried in each column, for a rule on two
TRIED = 2  # of the most promising rules of each size, the sum is fitted anew under so many


class GuessedRule(NamedTuple):
    gain: float  # a guess, with the sum as it is
    rows: np.ndarray
    cut: int
    caps: bool  # whether the rows stay under the cut, or else reach it
    column: int  # of a rule on two, the first
    price: float


@dataclass(frozen=True)
class Account:
    """`low` and `high` are what the answers say of the sum, once the rules are allowed for."""

    X: np.ndarray
    low: np.ndarray
    high: np.ndarray
    top: int
    price: float = 0.0

    @cached_property
    def fit(self) -> Slopes | None:
        """None if the rules leave the sum nothing to decide."""
        decides = self.low.max() > self.high.min()
        return fit_slopes(self.X, self.low, self.high, prior=SLOPE_SPREAD) if decides else None

    @property
    def merit(self) -> float:
        return (self.fit.log_chance if self.fit else 0.0) - self.price

    def under(self, rule: GuessedRule) -> "Account":
        low, high, broken = self._beneath(rule.cut, rule.caps)
        low, high = np.where(rule.rows, low, self.low), np.where(rule.rows, high, self.high)
        price = self.price + rule.price + SLIP_PRICE * (broken & rule.rows).sum()
        return Account(self.X, low, high, self.top, price)

    def grown(self, values: np.ndarray) -> "Account":
        """With each rule on these columns that is worth its price. Larger values are higher."""
        best = self
        for _ in range(MOST_RULES):
            tried = map(best.under, best.promising(values, TRIED))
            if (found := max([best, *tried], key=lambda each: each.merit)) is best:
                break
            best = found
        return best

    def promising(self, values: np.ndarray, count: int) -> list[GuessedRule]:
        """So many rules on one column, and so many on two."""
        pairs = sorted(self._pair_rules(values), key=lambda rule: -rule.gain)
        rules = self.rules(values)[:count] + pairs[:count]
        return [rule for rule in rules if rule.gain > rule.price / 4]

    def rules(self, values: np.ndarray) -> list[GuessedRule]:
        """The best rule of each kind on each column, the most promising first."""
        found = []
        for (cut, caps), gains in self._gains.items():
            own = values if caps else -values
            order = np.argsort(own, axis=0, kind="stable")
            rising = np.take_along_axis(own, order, axis=0)
            sums = np.where(rising[1:] > rising[:-1], gains[order].cumsum(axis=0)[:-1], -np.inf)
            found += [
                GuessedRule(sums[end, j], own[:, j] <= rising[end, j], cut, caps, j, RULE_PRICE)
                for j, end in enumerate(sums.argmax(axis=0))
            ]
        return sorted(found, key=lambda rule: -rule.gain)

    def _pair_rules(self, values: np.ndarray) -> Iterator[GuessedRule]:
        places = np.unique(np.linspace(0, len(values) - 1, LIMITS).astype(int))
        for (cut, caps), gains in self._gains.items():
            own = values if caps else -values
            limits = np.sort(own, axis=0)[places]
            new = np.diff(limits, axis=0, prepend=-np.inf) > 0
            columns = new.nonzero()[1]
            within = own[:, columns] <= limits[new]
            sums = (within.T * gains.astype(np.float32)) @ within.astype(np.float32)
            one, other = np.unravel_index(sums.argmax(), sums.shape)
            rows = within[:, one] & within[:, other]
            yield GuessedRule(sums[one, other], rows, cut, caps, columns[one], PAIR_PRICE)

    @cached_property
    def _gains(self) -> dict[tuple[int, bool], np.ndarray]:
        """For each kind of rule, how much likelier each answer would be under it."""
        if (fit := self.fit) is None:
            return {}

        def log_chance(low: np.ndarray, high: np.ndarray) -> np.ndarray:
            under, over = (fit.edges.searchsorted(end, "right") for end in (low, high))
            enters, leaves = fit.passing(self.X, under, over + 1)
            return np.asarray(np.log(enters - leaves + SLIPS / (self.top + 1)))

        gains, now = {}, log_chance(self.low, self.high)
        cuts = np.unique(np.linspace(1, self.top, MOST_CUTS).round().astype(int)).tolist()
        for cut, caps in product(cuts, (True, False)):
            low, high, broken = self._beneath(cut, caps)
            freed = 0.15 * (high - low > self.high - self.low)  # A new fit would gain by those.
            gains[cut, caps] = np.where(broken, -SLIP_PRICE, log_chance(low, high) + freed) - now
        return gains

    def _beneath(self, cut: int, caps: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What each answer would say of the sum if a rule covered it, and whether it breaks it."""
        broken = self.low >= cut if caps else self.high < cut
        lowest, highest = (broken, self.high >= cut - 1) if caps else (self.low <= cut, broken)
        return np.where(lowest, 0, self.low), np.where(highest, self.top, self.high), broken
