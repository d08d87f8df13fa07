"""A fitted model, and how far the bounds overrule it."""

from dataclasses import dataclass

import numpy as np

from monograde.models.points import ANSWER, Points
from monograde.models.protocol import Fit, WaryFit
from monograde.order.bounds import bounds_when_answered

LATEST = 500  # answers that the adherence rests on
CLEAR = 0.35  # a chance within this of 0 or 1 is tempered

# How far graders keep within the bounds, and how common each kind is taken to be. The mean is just
# over a half, so that predictions stay within the bounds until an answer speaks against them.
ADHERENCES = np.array([0, 0.5, 0.95, 0.998])
ADHERENCE_PRIOR = np.array([0.38, 0.2, 0.12, 0.3])
# A noisy grader passes a few checks by luck. So above that mean, the doubt counts so many times.
WARINESS = 4


@dataclass(frozen=True, eq=False)
class Posterior:
    """Mixes the model's chances with the same chances held within each row's bounds.

    `adherence` is the weight of the second. Every chance rises with the values and both bounds.
    `evidence` is the log chance of the answers under each of `ADHERENCES`. `straying` is that of a
    `WaryFit`, or else 0 for each grade.
    """

    fit: Fit
    adherence: float
    evidence: np.ndarray
    straying: np.ndarray

    @classmethod
    def of(cls, fit: Fit, points: Points, most_adherence: float = 1.0) -> "Posterior":
        """`most_adherence` is what spot checks found, if they found implication unreliable."""
        evidence = _evidence(fit, points[points.kind == ANSWER][-LATEST:])
        mean, at_first = mean_adherence(evidence), mean_adherence(0 * evidence)
        earned = max(at_first, 1 - WARINESS * (1 - mean))
        straying = fit.straying if isinstance(fit, WaryFit) else np.zeros(points.n_grades)
        return cls(fit, min(mean, earned, most_adherence), evidence, straying)

    def reach(
        self,
        values: np.ndarray,
        lower: np.ndarray,
        upper: np.ndarray,
        adherence: float | None = None,
    ) -> np.ndarray:
        """P(grade >= g) for g = 1 to k-1: (rows, k-1). `adherence` overrides the learned one."""
        return self._held(self.fit.reach(values), lower, upper, adherence)

    def reach_by_draw(
        self,
        values: np.ndarray,
        lower: np.ndarray,
        upper: np.ndarray,
        adherence: float | None = None,
    ) -> np.ndarray:
        """The same under each draw: (rows, k-1, draws)."""
        return self._held(self.fit.reach_by_draw(values), lower, upper, adherence)

    def tempered(self, reach: np.ndarray) -> np.ndarray:
        """The chances to show, for these (rows, k-1): the clear ones allow for straying grades.

        Their order is kept, and none crosses a half, so the median grade stays as it was.
        """
        if not self.straying.any():
            return reach
        straying = self.straying.cumsum()
        below, above = straying[:-1], straying[-1] - straying[:-1]
        least = above + reach * (1 - above / CLEAR)
        most = 1 - below - (1 - reach) * (1 - below / CLEAR)
        return np.minimum(np.maximum(reach, least), np.maximum(most, CLEAR))

    def _held(
        self, reach: np.ndarray, lower: np.ndarray, upper: np.ndarray, adherence: float | None
    ) -> np.ndarray:
        weight = float(self.adherence if adherence is None else adherence)
        if not weight:
            return reach
        grades = np.arange(1, reach.shape[1] + 1)[:, None]
        # Outside the bounds, the share `weight` of a chance goes to 0 or to 1.
        sure, decided = grades <= lower, (grades <= lower) | (grades > upper)
        mixed = reach.T * (1 - weight * decided).astype(reach.dtype)
        mixed += (weight * (sure & (grades <= upper))).astype(reach.dtype)
        return mixed.T


def mean_adherence(evidence: np.ndarray, prior: np.ndarray = ADHERENCE_PRIOR) -> float:
    """The posterior mean of the weight that the bounds deserve."""
    weights = np.exp(evidence - evidence.max()) * prior
    return float(np.average(ADHERENCES, weights=weights))


def _evidence(fit: Fit, answers: Points) -> np.ndarray:
    """An answer within the bounds of those before it speaks for them, the more so the less the
    model alone expected it. An answer outside speaks against."""
    low, high, k = answers.low, answers.high, answers.n_grades
    lower, upper = bounds_when_answered(answers.ranks, low, high, k)
    tested = np.flatnonzero((lower > 0) | (upper < k - 1))
    held = ((low <= upper) & (high >= lower))[tested]
    lower, upper, each = lower[tested], upper[tested], np.arange(len(tested))
    reach = fit.reach(answers.values[tested])
    reach = np.pad(reach, ((0, 0), (1, 1)), constant_values=((0, 0), (1, 0)))
    surprise = held / np.maximum(reach[each, lower] - reach[each, upper + 1], 1e-3)
    return np.asarray(np.log1p(ADHERENCES[:, None] * (surprise - 1)).sum(axis=1))
