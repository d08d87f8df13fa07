"""The fitted model: policies that vote."""

from dataclasses import dataclass, replace

import numpy as np

from monograde.models.grades import grade_chances
from monograde.models.policy.features import Features
from monograde.models.policy.likelihood import slip_rate
from monograde.models.policy.lines import LAPSE
from monograde.models.policy.policies import NOISE, SLIP, F, Policies
from monograde.models.policy.votes import vote
from monograde.order.threads import in_slices

CHUNK = 1024  # rows at a time, which then stay in the processor's cache
PLAUSIBLE = 0.95  # the quantile of the draws' noise that may still be the true one
FEW_GRADES = 4  # with more, each is narrower, and the same noise counts for more
MOST_STRAYING = 0.22  # of the grades,
MOST_STRAYS = 12  # and of the answers: more than that would have shown
GUESSES = 8  # at a row's blanks, over which each single draw is averaged


@dataclass(frozen=True, eq=False)
class PolicyFit:
    """Monotone chances of each grade, for any row. It holds nothing of the size of the pool."""

    features: Features
    draws: Policies
    seed: int
    straying: np.ndarray

    @classmethod
    def of(
        cls, features: Features, draws: Policies, seed: int, some: np.ndarray, n_points: int
    ) -> "PolicyFit":
        """Grades stray as far as the noise is in doubt, and by their shares in `some` of the rows.

        Questions fall near the borders, where a noisy grader looks like an exact one.
        """
        fit = cls(features, draws, seed, np.empty(0))
        shares = grade_chances(fit.reach(some)).mean(axis=0)
        variance = np.exp(2 * draws.heads["dials"][:, NOISE], dtype=float)
        usual, most = np.quantile(variance, [0.5, PLAUSIBLE])
        doubt = (most - usual) * max(len(shares) / FEW_GRADES, 1)
        limit = min(MOST_STRAYING, MOST_STRAYS / max(n_points, 1))
        return replace(fit, straying=min(doubt, limit) * shares)

    def reach(self, values: np.ndarray) -> np.ndarray:
        luck, to = self._luck(1)[0], np.zeros(len(self.draws.heads), np.int64)
        reach = np.empty((len(values), self.draws.below.shape[1] - 2))

        def work(part: slice) -> None:
            for start in range(part.start, min(part.stop, len(values)), CHUNK):
                rows = slice(start, min(start + CHUNK, part.stop))
                sums = vote(self.draws, self.features, values[rows], luck, to)
                mean = sums.astype(float) / len(to)
                reach[rows] = self._answered(mean)[0].T

        in_slices(work, len(values), len(values) * len(to) * 4)
        return reach

    def reach_by_draw(self, values: np.ndarray) -> np.ndarray:
        luck, to = self._luck(GUESSES), np.arange(len(self.draws.heads))
        reach = vote(self.draws, self.features, values, luck[0], to)
        if (blank := np.isnan(values).any(axis=1)).any():
            again = (vote(self.draws, self.features, values[blank], g, to) for g in luck)
            reach[..., blank] = sum(again) / F(GUESSES)
        return self._answered(reach).T

    def _luck(self, guesses: int) -> np.ndarray:
        shape = guesses, len(self.draws.heads), len(self.features) + 1
        return np.random.default_rng(self.seed).standard_normal(shape, F)

    def _answered(self, reach: np.ndarray) -> np.ndarray:
        """From what the policies mean, (any, k-1, rows), to what a grader would say.

        That adds slips and guesses. No weight is negative.
        """
        top, slip = reach.shape[1], float(slip_rate(self.draws.heads["dials"][:, SLIP]).mean())
        grades, meant = np.arange(1, top + 1)[:, None], 1 - LAPSE
        said, slipped = reach * (meant * (1 - 2 * slip)), reach * (meant * slip)
        said[:, 1:] += slipped[:, :-1]
        said[:, :-1] += slipped[:, 1:]
        guessed = LAPSE * (1 - grades / (top + 1))
        said += (guessed + meant * slip * (grades == 1)).astype(F)
        return said
