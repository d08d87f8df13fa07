"""From draws of the model to each row's chance of reaching each grade.

Every row goes through the same sums in the same order, so a row's result never depends on the rows
that come with it.
"""

import numpy as np
from numba import njit

from monograde.models.bayes.fitting import Draws
from monograde.models.bayes.likelihood import FAR, LAPSE
from monograde.order.threads import in_slices

CHUNK = 1024  # rows at a time, which bounds the memory


def reach_by_draw(
    draws: Draws, values: np.ndarray, lower: np.ndarray, upper: np.ndarray, trust: float
) -> np.ndarray:
    """P(grade >= g) for g = 1 to k-1 under each draw: (rows, k-1, draws).

    It mixes the model held within the bounds, with weight `trust`, and the free model. Both rise
    with the score and with either bound, so the mixture is monotone.
    """
    odds = np.exp(np.clip(draws.cuts, -FAR, FAR))
    lower, upper = lower.astype(np.int64), upper.astype(np.int64)
    return _reach(draws.basis.features(values), draws.weights, odds, lower, upper, float(trust))


def reach(
    draws: Draws, values: np.ndarray, lower: np.ndarray, upper: np.ndarray, trust: float
) -> np.ndarray:
    """The mean of `reach_by_draw` over the draws: (rows, k-1)."""
    mean = np.empty((len(values), len(draws.cuts)))

    def work(part: slice) -> None:
        for start in range(part.start, min(part.stop, len(values)), CHUNK):
            rows = slice(start, min(start + CHUNK, part.stop))
            mean[rows] = reach_by_draw(draws, values[rows], lower[rows], upper[rows], trust).mean(2)

    in_slices(work, len(values), len(values) * draws.weights.size // 8)
    return mean


@njit(cache=True, nogil=True, error_model="numpy")
def _reach(
    features: np.ndarray,
    weights: np.ndarray,
    odds: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    trust: float,
) -> np.ndarray:
    cuts, draws = odds.shape
    out = np.empty((features.shape[1], cuts, draws))
    own = np.empty(draws)
    for row in range(features.shape[1]):
        own[:] = 0
        for f in range(len(features)):
            feature = features[f, row]
            if feature > 0:
                for d in range(draws):
                    own[d] += weights[f, d] * feature
        for d in range(draws):
            own[d] = np.exp(min(own[d], FAR))
        first, last = lower[row], upper[row]
        for g in range(cuts):  # cut g leads from grade g to grade g + 1
            lapse = LAPSE * (cuts - g) / (cuts + 1)
            for d in range(draws):
                free = own[d] / (own[d] + odds[g, d])
                held = 1.0 if g < first else 0.0
                if first <= g < last:
                    # (S(g) - S(top)) / (S(bottom) - S(top)) for S = own / (own + odds), cancelled.
                    bottom = odds[first - 1, d] if first > 0 else 0.0
                    top = odds[last, d] if last < cuts else np.exp(2 * FAR)
                    held = (own[d] + bottom) / (own[d] + odds[g, d])
                    held *= (top - odds[g, d]) / (top - bottom + 1e-300)
                out[row, g, d] = trust * held + (1 - trust) * ((1 - LAPSE) * free + lapse)
    return out
