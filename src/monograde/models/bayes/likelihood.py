"""How likely the answers are under given parameters, with the gradient and the curvature.

A row reaches grade g when its score plus logistic noise passes cut point g. Score and noise
together have unit variance over the pool, so the cut points alone fix the grades' shares. A small
share of answers are lapses, which fall on any grade.
"""

from typing import NamedTuple

import numpy as np

from monograde.order.kernels import kernel

LAPSE = 0.01
LOGISTIC = 1.7  # scales a logistic curve to match the standard normal one
MOST_SIGNAL = 30.0  # the ratio of signal to noise levels off here, which keeps the cuts within FAR
FAR = 300.0  # scores and cut points are held within this, so that no exponential overflows
BEYOND = np.exp(FAR + 40)  # as odds, as good as infinity
FAST = {"reassoc", "contract", "arcp", "nsz"}


class Problem(NamedTuple):
    """The answers and the prior, as the kernels take them."""

    features: np.ndarray  # (features, answers), centred on the pool
    covariance: np.ndarray  # of the features over the pool
    low: np.ndarray
    high: np.ndarray
    prior_mean: np.ndarray
    prior_precision: np.ndarray


@kernel(fastmath=FAST)
def multiply(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """`matrix @ vector`. Numba's own product would load SciPy."""
    product = np.empty(len(matrix))
    for i in range(len(matrix)):
        total = 0.0
        for j in range(len(vector)):
            total += matrix[i, j] * vector[j]
        product[i] = total
    return product


@kernel(fastmath=FAST)
def unpack(
    parameters: np.ndarray, covariance: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Weights and cut points in units of the noise, with two terms for the chain rule:
    each feature's share of the score's variance, and the ratio of signal to noise."""
    n = len(covariance)
    signal = 1 / (np.exp(-parameters[-1]) + 1 / MOST_SIGNAL)
    weights = np.exp(parameters[:n])
    share = multiply(covariance, weights)
    variance = 1e-9
    for f in range(n):
        share[f] *= weights[f]
        variance += share[f]
    for f in range(n):
        share[f] /= variance
        weights[f] *= LOGISTIC * signal / np.sqrt(variance)
    cuts = np.zeros(len(parameters) - n - 1)
    for g in range(1, len(cuts)):
        cuts[g] = cuts[g - 1] + np.exp(parameters[n + g])
    shift = parameters[n] - cuts[-1] / 2
    for g in range(len(cuts)):
        cuts[g] = (cuts[g] + shift) * LOGISTIC * np.sqrt(1 + signal**2)
    return weights, cuts, share, signal


@kernel(fastmath=FAST, error_model="numpy")
def log_density(
    problem: Problem, parameters: np.ndarray, with_value: bool
) -> tuple[float, np.ndarray, np.ndarray]:
    """The log posterior (if asked for), its gradient, and its slope in each answer's score."""
    features, covariance, low, high, prior_mean, prior_precision = problem
    n, m = features.shape
    weights, cuts, share, signal = unpack(parameters, covariance)
    k = len(cuts) + 1
    scores = np.zeros(m)
    for f in range(n):
        for i in range(m):
            scores[i] += weights[f] * features[f, i]

    odds = np.empty(k + 1)  # at each edge of a grade
    odds[0], odds[k] = 0.0, BEYOND
    for g in range(1, k):
        odds[g] = np.exp(min(max(cuts[g - 1], -FAR), FAR))
    value, by_scale = 0.0, 0.0
    by_score, by_edge = np.empty(m), np.zeros(k + 1)
    for i in range(m):
        own = np.exp(min(max(scores[i], -FAR), FAR))
        enters, leaves = own / (own + odds[low[i]]), own / (own + odds[high[i] + 1])
        chance = (1 - LAPSE) * (enters - leaves) + LAPSE * (high[i] - low[i] + 1) / k
        if with_value:
            value += np.log(chance)
        pull = (1 - LAPSE) / chance
        up, down = pull * enters * (1 - enters), pull * leaves * (1 - leaves)
        by_score[i] = up - down
        by_scale += (up - down) * scores[i]
        by_edge[low[i]] -= up
        by_edge[high[i] + 1] += down

    offset = prior_mean - parameters
    gradient = multiply(prior_precision, offset)
    for j in range(len(offset)):
        value -= gradient[j] * offset[j] / 2
    by_weight = multiply(features, by_score)
    for f in range(n):
        gradient[f] += weights[f] * by_weight[f] - share[f] * by_scale
    unit = LOGISTIC * np.sqrt(1 + signal**2)
    by_all = by_edge[1:k].sum()
    gradient[n] += unit * by_all
    by_later, by_signal = by_all, by_scale
    for g in range(1, k):
        by_signal += by_edge[g] * cuts[g - 1] * signal**2 / (1 + signal**2)
        by_later -= by_edge[g]
        if g < k - 1:
            gradient[n + g] += (cuts[g] - cuts[g - 1]) * (by_later - by_all / 2)
    gradient[-1] += by_signal * (1 - signal / MOST_SIGNAL)
    return value, gradient, by_score


def bends(problem: Problem, weights: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """(2, answers): the logistic density at each answer's lower edge, and at its upper one."""
    edges = np.concatenate([[-np.inf], cuts, [np.inf]])[[problem.low, problem.high + 1]]
    return (1 - np.tanh((edges - weights @ problem.features) / 2) ** 2) / 4


def curvature(problem: Problem, parameters: np.ndarray) -> np.ndarray:
    """The Gauss-Newton matrix of minus the log posterior.

    An answer's log chance has three terms: one in each edge's distance from the score, and one in
    the distance between the edges. Only the last k parameters move an edge.
    """
    weights, cuts, share, signal = unpack(parameters, problem.covariance)
    n, k = len(weights), len(cuts) + 1
    scores = weights @ problem.features
    of_score = np.zeros((len(scores), len(parameters)))
    of_score[:, :n] = problem.features.T * weights - np.outer(scores, share)
    of_score[:, -1] = scores * (1 - signal / MOST_SIGNAL)
    of_edge = np.zeros((k + 1, k))
    of_edge[1:k, 0] = LOGISTIC * np.sqrt(1 + signal**2)
    of_edge[1:k, 1:-1] = (np.tri(k - 1, k - 2, -1) - 0.5) * np.diff(cuts)
    of_edge[1:k, -1] = cuts * signal**2 / (1 + signal**2) * (1 - signal / MOST_SIGNAL)

    at_low, at_high = bends(problem, weights, cuts)[:, :, None]
    of_low, of_high = of_edge[problem.low], of_edge[problem.high + 1]
    edges = np.concatenate([[-np.inf], cuts, [np.inf]])
    width = np.clip(edges[problem.high + 1] - edges[problem.low], 1e-6, FAR)
    of_width = (of_high - of_low) / (2 * np.sinh(width / 2))[:, None]
    mixed = of_score.T @ (at_low * of_low + at_high * of_high)
    of_score *= np.sqrt(at_low + at_high)
    matrix = of_score.T @ of_score + problem.prior_precision
    matrix[:, n:] -= mixed
    matrix[n:] -= mixed.T
    matrix[n:, n:] += of_low.T @ (at_low * of_low) + of_high.T @ (at_high * of_high)
    matrix[n:, n:] += of_width.T @ of_width
    return matrix
