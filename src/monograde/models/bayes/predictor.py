"""The model for one table, and its posterior: draws of the score, and the weight of the bounds."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from threadpoolctl import ThreadpoolController

from monograde.models.bayes import chances
from monograde.models.bayes.basis import Basis
from monograde.models.bayes.chances import Placed
from monograde.models.bayes.fitting import Draws, fit
from monograde.models.points import ANSWER, Points
from monograde.order.bounds import bounds_when_answered
from monograde.order.dominance import count_below
from monograde.tables.coding import Cases

POOL_SAMPLE = 1000  # rows that stand for the pool in each fit
BASIS_SAMPLE = 20_000  # rows that the features are cut from, once
MOST_ANSWERS = 5000  # that the score is fitted to; all of them bound rows
LATEST = 2000  # answers that the adherence rests on
TILT = 0.4  # the weight of a row's place among the open rows, beside the model's odds

# How far graders keep within the bounds, and how common each kind is taken to be. The mean is just
# over a half, so that predictions stay within the bounds until an answer speaks against them.
ADHERENCES = np.array([0, 0.5, 0.95, 0.998])
ADHERENCE_PRIOR = np.array([0.38, 0.2, 0.12, 0.3])

_LIBRARIES = ThreadpoolController()


@contextmanager
def one_thread() -> Iterator[None]:
    """The matrices here are small: more threads would only wait for each other."""
    with _LIBRARIES.limit(limits=1, user_api="blas"):
        yield


@dataclass(frozen=True)
class BayesPosterior:
    """Monotone chances of each grade, for any row. It holds nothing of the size of the pool."""

    draws: Draws
    unordered: np.ndarray
    open_values: np.ndarray  # a sample of the pool's unsettled rows
    open_cuts: np.ndarray  # (those rows, k-1): whether a cut lies within the row's bounds
    adherence: float

    def reach(
        self,
        values: np.ndarray,
        lower: np.ndarray,
        upper: np.ndarray,
        adherence: float | None = None,
    ) -> np.ndarray:
        return chances.reach(self.draws, *self._place(values, lower, upper, adherence))

    def reach_by_draw(
        self,
        values: np.ndarray,
        lower: np.ndarray,
        upper: np.ndarray,
        adherence: float | None = None,
    ) -> np.ndarray:
        return chances.reach_by_draw(self.draws, *self._place(values, lower, upper, adherence))

    def _place(
        self, values: np.ndarray, lower: np.ndarray, upper: np.ndarray, adherence: float | None
    ) -> tuple[Placed, float]:
        """Add what the unsettled rows say, which no score can see.

        If a cut may fall anywhere along a chain, the odds that a row passes it are the rows below
        it to the rows above. Those odds are pooled with the model's.
        """
        tilt = np.ones((len(values), len(self.draws.cuts)))
        unsettled = (lower < upper) & ~np.isnan(values).any(axis=1)
        if adherence != 0:
            sample, ranks = self._ranks(self.open_values), self._ranks(values[unsettled])
            below = count_below(sample, ranks, self.open_cuts)
            above = count_below(-sample, -ranks, self.open_cuts)
            tilt[unsettled] = ((below + 1) / (above + 1)) ** TILT
        weight = self.adherence if adherence is None else adherence
        return Placed(values, lower, upper, tilt), weight

    def _ranks(self, values: np.ndarray) -> np.ndarray:
        ranks = np.empty(values.shape, np.int32, order="F")
        for column, known in enumerate(np.sort(self.open_values, axis=0).T):
            own = values[:, column]
            ranks[:, column] = known.searchsorted(own) + known.searchsorted(own, "right")
        return np.hstack([ranks, -ranks[:, self.unordered]])


class BayesModel:
    """The prior for a table, whose rows count whether answered or not."""

    def __init__(
        self,
        cases: Cases,
        n_grades: int,
        seed: int,
        shares: dict[int, float] | None = None,
    ) -> None:
        self.n_grades, self.seed, self.unordered = n_grades, seed, cases.coding.unordered
        self.sample = cases.take(self._at_most(POOL_SAMPLE, len(cases)))
        values = cases.values[self._at_most(BASIS_SAMPLE, len(cases))]
        self.basis = Basis.of_pool(values, self.unordered)

    def _at_most(self, most: int, n: int) -> np.ndarray:
        rng = np.random.default_rng(self.seed)
        return np.arange(n) if n <= most else np.sort(rng.choice(n, most, replace=False))

    @one_thread()
    def fit(self, points: Points, most_adherence: float = 1.0) -> BayesPosterior:
        """The same points and seed give the same posterior."""
        used, sample = points[self._at_most(MOST_ANSWERS, len(points))], self.sample.values
        draws = fit(
            self.basis,
            sample,
            used.finite_values(sample),
            used.low.astype(np.int64),
            used.high.astype(np.int64),
            self.n_grades,
            np.random.default_rng(self.seed),
            consistent=not points.in_clash.any(),
        )
        lower, upper, _, _ = points.sound.bounds(self.sample)
        cuts, unsettled = np.arange(1, self.n_grades), (lower < upper) & ~self.sample.blank
        open_cuts = (lower[unsettled, None] < cuts) & (cuts <= upper[unsettled, None])
        adherence = self._adherence(draws, points[points.kind == ANSWER][-LATEST:])
        return BayesPosterior(
            draws, self.unordered, sample[unsettled], open_cuts, min(adherence, most_adherence)
        )

    def _adherence(self, draws: Draws, answers: Points) -> float:
        """The posterior mean of the weight that the bounds deserve.

        An answer within the bounds of those before it speaks for them, the more so the less the
        score alone expected it. An answer outside speaks against.
        """
        low, high, k = answers.low, answers.high, self.n_grades
        lower, upper = bounds_when_answered(answers.ranks, low, high, k)
        tested = (lower > 0) | (upper < k - 1)
        held = ((low <= upper) & (high >= lower))[tested]
        values = answers.values[tested]
        surprise = held[:, None] / chances.within(draws, values, lower[tested], upper[tested])
        log_chance = np.array([np.log1p(t * (surprise - 1)).sum(axis=0) for t in ADHERENCES])
        chance = np.exp(log_chance - log_chance.max()).mean(axis=1) * ADHERENCE_PRIOR
        return float(np.average(ADHERENCES, weights=chance))
