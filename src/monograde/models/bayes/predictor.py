"""The fitted model: draws of the score, the answers that bound rows, and the trust in those."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from monograde.models.bayes import chances
from monograde.models.bayes.basis import Basis
from monograde.models.bayes.fitting import Draws, fit
from monograde.order.bounds import Bounds, bounds_when_answered, implied_bounds

POOL_SAMPLE = 2000  # rows that stand for the pool
MOST_ANSWERS = 5000  # that the score is fitted to; all of them bound rows
LATEST = 2000  # answers that the trust rests on
H = dict(shape=0.3)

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
    ranks: np.ndarray  # of their rows
    trust: float  # the chance that an answer stays within its row's bounds as a rule

    def bounds(self, ranks: np.ndarray) -> Bounds:
        """The bounds of new rows; `floor` and `ceiling` are rows of the pool."""
        rows, low, high, _ = self.sound
        found = implied_bounds(self.ranks, low, high, len(self.draws.cuts) + 1, ranks)
        row_of = np.append(rows, -1)
        return found._replace(floor=row_of[found.floor], ceiling=row_of[found.ceiling])

    def reach(self, values: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        """P(grade >= g) for g = 1 to k-1: (rows, k-1)."""
        return chances.reach(self.draws, values, lower, upper, self.trust)

    def reach_by_draw(self, values: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
        """The same under each draw: (rows, k-1, draws)."""
        return chances.reach_by_draw(self.draws, values, lower, upper, self.trust)


class Pool:
    """The rows that a model is made for, answered or not."""

    def __init__(
        self, values: np.ndarray, ranks: np.ndarray, unordered: np.ndarray, n_grades: int, seed: int
    ) -> None:
        self.values, self.ranks, self.n_grades, self.seed = values, ranks, n_grades, seed
        self.sample = values[self._at_most(POOL_SAMPLE, len(values))]
        self.basis = Basis.of_pool(self.sample, unordered)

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
            np.ones(len(used)),
            self.n_grades,
            np.random.default_rng(self.seed),
        )
        sound = Evidence(*(part[~in_clash] for part in evidence))
        return Predictor(draws, sound, self.ranks[sound.rows], self._trust(draws, evidence))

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
        free = chances.reach(draws, self.values[rows], lower, upper, 0)
        free = np.pad(free, [(0, 0), (1, 1)], constant_values=(1, 0))
        expected = free[np.arange(len(rows)), lower] - free[np.arange(len(rows)), upper + 1]
        surprise = ((low <= upper) & (high >= lower)) / expected
        # Graders tend to be consistent or far from it, so the grid is dense at both ends.
        trust = 1 / (1 + np.exp(-np.linspace(-5, 5, 21)))
        log_chance = np.log1p(np.outer(trust, surprise - 1)).sum(axis=1)
        log_chance += H["shape"] * np.log(trust * (1 - trust))
        return float(np.average(trust, weights=np.exp(log_chance - log_chance.max())))
