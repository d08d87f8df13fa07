"""The prior for one table, and its fits."""

import numpy as np

from monograde.models.points import Points
from monograde.models.policy import sampler
from monograde.models.policy.features import Features
from monograde.models.policy.fit import PolicyFit
from monograde.models.policy.likelihood import SAMPLE
from monograde.models.policy.lines import Answers, Lines
from monograde.models.policy.policies import RANK, Policies
from monograde.models.policy.prior import draw_policies, make_prior
from monograde.models.policy.shares import COUNTED, log_keeping
from monograde.models.policy.stances import Stances
from monograde.models.policy.styles import styles_for
from monograde.models.policy.votes import guessed
from monograde.models.protocol import Table
from monograde.models.rungs import Climber, is_built_on, schedule

POOL_SAMPLE = 20_000  # rows that the features are cut from
# Later fits build on a rung, so it gets more moves than a last step: most where rules are found.
CARE = (8, 20, 60, 100), (1.6, 3.3, 3.3, 1.8)
LAST_CARE = 0.75
MOST_POINTS = 2048  # a sample of one to two times as many is learned from; all of them bound rows
SHARED = 128  # rows whose chances stand for the shares of the grades
MOST_BYTES = 550_000  # of the draws


class Rungs:
    """The prior for a table, whose rows count whether answered or not. It keeps its rungs."""

    def __init__(self, table: Table) -> None:
        pool, unordered, n_grades, self.seed, shares, _ = self.table = table
        rng, stances = np.random.default_rng(self.seed), Stances.of(pool, n_grades)
        if len(pool) > POOL_SAMPLE:
            pool = pool[np.sort(rng.choice(len(pool), POOL_SAMPLE, replace=False))]
        self.features = Features.of(pool, unordered, stances.columns)
        pool = pool[rng.permutation(len(pool))[:2000]]
        some = guessed(self.features, pool, rng)
        self.sample, ordered = _spread_out(some), self.features.ordered
        expected = np.array([shares.get(g, np.nan) for g in range(n_grades)]) if shares else None
        styles = styles_for(some[RANK, np.flatnonzero(ordered)])
        self.prior = make_prior(ordered, styles, stances, expected)
        self._expected, self._counted = expected, pool[:COUNTED]
        self._climber = Climber(draw_policies(self.prior, sampler.POPULATION, rng))

    def fit(self, points: Points) -> PolicyFit:
        """The same points and seed give the same posterior."""
        answers = Answers(points.values, points.low, points.high)
        draws = self.draws(answers.take(schedule(len(points), MOST_POINTS, self.seed)))
        count, size = len(draws.heads), sum(part.nbytes for part in draws)
        count, rng = min(count * MOST_BYTES // size, count), np.random.default_rng(self.seed)
        draws = sampler.equally_weighted(draws, count, rng, self._keeping(draws))
        return PolicyFit.of(self.features, draws, self.seed, self._counted[:SHARED], len(points))

    def draws(self, answers: Answers) -> Policies:
        """From the posterior, given answers in this order."""

        def step(below: Policies, known: int, end: int) -> Policies:
            rng = np.random.default_rng([self.seed, end])
            lines = Lines(answers.take(slice(end)), self.features, self.sample, rng)
            last = below.take(np.arange(-sampler.POPULATION, 0))
            care = np.interp(end, *CARE) if is_built_on(end) else LAST_CARE
            return sampler.learn(last, self.prior, lines, known, care, rng)

        return self._climber.climb(answers, step)

    def _keeping(self, draws: Policies) -> np.ndarray | float:
        if self._expected is None:
            return 0.0
        return log_keeping(draws, self.features, self._counted, self._expected)


def _spread_out(features: np.ndarray) -> np.ndarray:
    """`SAMPLE` of the rows, at even steps from the worst to the best."""
    order = np.argsort(features[RANK].sum(axis=0), kind="stable")
    return features[..., order[((np.arange(SAMPLE) + 0.5) / SAMPLE * len(order)).astype(int)]]
