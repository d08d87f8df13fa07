"""The fitted model: draws of the score, the answers that bound rows, and the trust in those."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from monograde.models.bayes import chances
from monograde.models.bayes.basis import Basis
from monograde.models.bayes.chances import Placed
from monograde.models.bayes.fitting import Draws, fit
from monograde.order.bounds import Bounds, bounds_when_answered, implied_bounds
from monograde.order.dominance import count_below

POOL_SAMPLE = 1000  # rows that stand for the pool in each fit
BASIS_SAMPLE = 20_000  # rows that the features are cut from, once
MOST_ANSWERS = 5000  # that the score is fitted to; all of them bound rows
LATEST = 2000  # answers that the trust rests on
TILT = 0.4  # the weight of a row's place among the open rows, beside the model's odds

# How far graders keep within the bounds, and how common each kind is taken to be. The mean is just
# over a half, so that predictions stay within the bounds until an answer speaks against them.
TRUSTS = np.array([0, 0.5, 0.95, 0.998])
TRUST_PRIOR = np.array([0.38, 0.2, 0.12, 0.3])

_LIBRARIES = ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """The matrices here are small: more threads would only wait for each other."""
    with _LIBRARIES.limit(limits=1, user_api="blas"):
        yield


class Evidence(NamedTuple):
    """Range answers, in the order given."""

    rows: np.ndarray
    low: np.ndarray
    high: np.ndarray
    in_clash: np.ndarray


@dataclass(frozen=True)
class Predictor:
    """Monotone chances of each grade, for any row. It holds nothing of the size of the pool."""

    draws: Draws
    sound: Evidence  # the answers in no clash
    sound_ranks: np.ndarray
    open_ranks: np.ndarray  # a sample of the pool's unsettled rows
    open_cuts: np.ndarray  # (those rows, k-1): whether a cut lies within the row's bounds
    trust: float  # the chance that an answer stays within its row's bounds as a rule

    def bounds(self, ranks: np.ndarray) -> Bounds:
        """The bounds of any rows; `floor` and `ceiling` are rows of the pool."""
        rows, low, high, _ = self.sound
        found = implied_bounds(self.sound_ranks, low, high, len(self.draws.cuts) + 1, ranks)
        row_of = np.append(rows, -1)
        return found._replace(floor=row_of[found.floor], ceiling=row_of[found.ceiling])

    def place(
        self, values: np.ndarray, ranks: np.ndarray, lower: np.ndarray, upper: np.ndarray
    ) -> Placed:
        """Add what the unsettled rows say, which no score can see.

        If a cut may fall anywhere along a chain, the odds that a row passes it are the rows below
        it to the rows above. Those odds are pooled with the model's.
        """
        tilt = np.ones((len(ranks), len(self.draws.cuts)))
        # Only its own answer bounds a row with a blank, and would lift it over its betters.
        blank = np.isnan(values).any(axis=1)
        lower, upper = np.where(blank, 0, lower), np.where(blank, len(self.draws.cuts), upper)
        unsettled = (lower < upper) & ~blank
        ranks = ranks[unsettled]
        below = count_below(self.open_ranks, ranks, self.open_cuts)
        above = count_below(-self.open_ranks, -ranks, self.open_cuts)
        tilt[unsettled] = ((below + 1) / (above + 1)) ** TILT
        return Placed(values, lower, upper, tilt)

    def reach(self, rows: Placed, trust: float | None = None) -> np.ndarray:
        """P(grade >= g) for g = 1 to k-1: (rows, k-1). `trust` overrides the learned one."""
        return chances.reach(self.draws, rows, self.trust if trust is None else trust)

    def reach_by_draw(self, rows: Placed, trust: float | None = None) -> np.ndarray:
        """The same under each draw: (rows, k-1, draws)."""
        return chances.reach_by_draw(self.draws, rows, self.trust if trust is None else trust)


class Pool:
    """The rows that a model is made for, answered or not."""

    def __init__(
        self, values: np.ndarray, ranks: np.ndarray, unordered: np.ndarray, n_grades: int, seed: int
    ) -> None:
        self.values, self.ranks, self.n_grades, self.seed = values, ranks, n_grades, seed
        rows = self._at_most(POOL_SAMPLE, len(values))
        self.sample, self._sample_ranks = values[rows], ranks[rows]
        self.basis = Basis.of_pool(values[self._at_most(BASIS_SAMPLE, len(values))], unordered)

    def _at_most(self, most: int, n: int) -> np.ndarray:
        rng = np.random.default_rng(self.seed)
        return np.arange(n) if n <= most else np.sort(rng.choice(n, most, replace=False))

    @one_thread()
    def fit(self, evidence: Evidence) -> Predictor:
        """The same evidence and seed give the same predictor."""
        rows, low, high, in_clash = evidence
        used = self._at_most(MOST_ANSWERS, len(rows))
        draws = fit(
            self.basis,
            self.sample,
            self.values[rows[used]],
            low[used].astype(np.int64),
            high[used].astype(np.int64),
            self.n_grades,
            np.random.default_rng(self.seed),
            consistent=not in_clash.any(),
        )
        sound = Evidence(*(part[~in_clash] for part in evidence))
        ranks = self.ranks[sound.rows]
        lower, upper, _, _ = implied_bounds(
            ranks, sound.low, sound.high, self.n_grades, self._sample_ranks
        )
        cuts, unsettled = np.arange(1, self.n_grades), lower < upper
        open_cuts = (lower[unsettled, None] < cuts) & (cuts <= upper[unsettled, None])
        trust = self._trust(draws, evidence)
        return Predictor(draws, sound, ranks, self._sample_ranks[unsettled], open_cuts, trust)

    def _trust(self, draws: Draws, evidence: Evidence) -> float:
        """The posterior mean of the weight that the bounds deserve.

        An answer within the bounds of those before it speaks for them, the more so the less the
        score alone expected it. An answer outside speaks against.
        """
        rows, low, high = (part[-LATEST:] for part in evidence[:3])
        k = self.n_grades
        lower, upper = bounds_when_answered(
            self.ranks[rows], low, high, k, np.full(len(rows), -1), 0
        )
        tested = (lower > 0) | (upper < k - 1)
        held = ((low <= upper) & (high >= lower))[tested]
        values = self.values[rows[tested]]
        surprise = held[:, None] / chances.within(draws, values, lower[tested], upper[tested])
        log_chance = np.array([np.log1p(t * (surprise - 1)).sum(axis=0) for t in TRUSTS])
        chance = np.exp(log_chance - log_chance.max()).mean(axis=1) * TRUST_PRIOR
        return float(np.average(TRUSTS, weights=chance))
