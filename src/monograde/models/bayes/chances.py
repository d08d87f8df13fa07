"""From draws of the model to each row's chance of reaching each grade."""

from typing import NamedTuple

import numpy as np

from monograde.models.bayes.fitting import Draws
from monograde.models.bayes.likelihood import BEYOND, FAR, LAPSE
from monograde.order.kernels import kernel
from monograde.order.threads import in_slices

SOFTER = 0.6  # scales the score within the bounds, since the rows left open are the hard ones
CHUNK = 1024  # rows at a time, which bounds the memory


class Placed(NamedTuple):
    """Rows, with all that the order says about them. Each part rises with the row."""

    values: np.ndarray
    lower: np.ndarray
    upper: np.ndarray
    tilt: np.ndarray  # (rows, k-1): a factor on the odds of passing each cut within the bounds


def reach_by_draw(draws: Draws, rows: Placed, trust: float) -> np.ndarray:
    """P(grade >= g) for g = 1 to k-1 under each draw: (rows, k-1, draws).

    It mixes the model held within the bounds, with weight `trust`, and the free model. Both rise
    with the score, the bounds and the tilt, so the mixture is monotone. Every row goes through the
    same sums in the same order, so its result never depends on the rows that come with it.
    """
    cuts = np.clip(draws.cuts, -FAR, FAR)
    outer = np.ones((1, cuts.shape[1]))
    edges = np.vstack([0 * outer, np.exp(SOFTER * cuts), BEYOND * outer])
    lower, upper = rows.lower.astype(np.int64), rows.upper.astype(np.int64)
    scores = _scores(draws.basis.features(rows.values), draws.weights, draws.offset)
    own = np.exp(scores), np.exp(SOFTER * scores)
    return _reach(*own, np.exp(cuts), edges, lower, upper, rows.tilt, float(trust))


def reach(draws: Draws, rows: Placed, trust: float) -> np.ndarray:
    """The mean of `reach_by_draw` over the draws: (rows, k-1)."""
    mean = np.empty(rows.tilt.shape)

    def work(part: slice) -> None:
        for start in range(part.start, min(part.stop, len(mean)), CHUNK):
            chunk = slice(start, min(start + CHUNK, part.stop))
            some = Placed(*(array[chunk] for array in rows))
            mean[chunk] = reach_by_draw(draws, some, trust).mean(axis=2)

    in_slices(work, len(mean), len(mean) * draws.weights.size // 8)
    return mean


def within(draws: Draws, values: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The free model's P(low <= grade <= high) under each draw: (rows, draws)."""
    scores = _scores(draws.basis.features(values), draws.weights, draws.offset)
    outer = np.full((1, scores.shape[1]), np.inf)
    edges = np.vstack([-outer, draws.cuts, outer])
    chance = (np.tanh((scores - edges[low]) / 2) - np.tanh((scores - edges[high + 1]) / 2)) / 2
    return (1 - LAPSE) * chance + LAPSE * (high - low + 1)[:, None] / (len(edges) - 1)


@kernel()
def _scores(features: np.ndarray, weights: np.ndarray, offset: np.ndarray) -> np.ndarray:
    scores = np.zeros((features.shape[1], len(offset)))
    for row in range(len(scores)):
        score = scores[row]
        for f in range(len(features)):
            feature = features[f, row]
            if feature > 0:
                for d in range(len(score)):
                    score[d] += weights[f, d] * feature
        for d in range(len(score)):
            score[d] = min(max(score[d] + offset[d], -FAR), FAR)
    return scores


@kernel(error_model="numpy")
def _reach(
    free_own: np.ndarray,
    held_own: np.ndarray,
    free_cuts: np.ndarray,
    edges: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    tilt: np.ndarray,
    trust: float,
) -> np.ndarray:
    """Scores, cuts and edges come as their exponentials: S = own / (own + cut) passes a cut."""
    cuts, draws = free_cuts.shape
    out = np.empty((len(lower), cuts, draws))
    held = np.empty(draws)
    for row in range(len(lower)):
        own, bottom, top = held_own[row], lower[row], upper[row] + 1
        held[:] = 1
        for g in range(1, cuts + 1):
            if g >= top:
                held[:] = 0
            elif g > bottom:
                # S(g) - S(top) against S(bottom) - S(g), with their common factors cancelled.
                factor = tilt[row, g - 1]
                for d in range(draws):
                    passes = factor * (edges[top, d] - edges[g, d]) * (own[d] + edges[bottom, d])
                    fails = (edges[g, d] - edges[bottom, d]) * (own[d] + edges[top, d])
                    held[d] = min(held[d], passes / (passes + fails + 1e-300))
            lapse = LAPSE * (cuts + 1 - g) / (cuts + 1)
            for d in range(draws):
                free = free_own[row, d] / (free_own[row, d] + free_cuts[g - 1, d])
                out[row, g - 1, d] = trust * held[d] + (1 - trust) * ((1 - LAPSE) * free + lapse)
    return out
