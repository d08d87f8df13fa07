"""Least squares for one surface, by the method of Levenberg and Marquardt."""

import math

import numpy as np

from monograde.models.surfaces.heights import FAST, evaluate
from monograde.order.kernels import kernel, kernel_part

LOW, HIGH, LEEWAY = range(3)  # the lines of `targets`
MISS, GRIP = range(2)  # the lines of `misses`
TRIES = 6  # of ever shorter steps


@kernel(**FAST)
def descend(
    x: np.ndarray,
    anchor: np.ndarray,
    form: tuple,
    inputs: np.ndarray,
    targets: np.ndarray,
    steps: int,
    misses: np.ndarray,
    factor: np.ndarray,
) -> float:
    """Move `x` to lower the cost, which is returned: half of |misses|^2 + |x - anchor|^2.

    A row's *miss* is how far its height lies outside its target, in leeways, and its *grip* is how
    fast that changes with the height. The lower triangle of `factor` is left holding the Cholesky
    factor of the cost's curvature.
    """
    n, size = len(inputs), len(x)
    slopes, curvature, tried = np.empty((n, size)), np.empty((size, size)), np.empty((2, n))
    pull, step, trial, bend = np.empty(size), np.empty(size), np.empty(size), np.empty(size)
    cost, damping, settled = 0.0, 0.0, False
    for turn in range(steps + 1):
        cost = _cost(x, anchor, form, inputs, targets, misses, slopes)
        for i in range(size):
            pull[i] = anchor[i] - x[i]
            for j in range(i + 1):
                curvature[i, j] = 0
        for row in range(n):
            slope = slopes[row]
            for i in range(size):
                line, own = curvature[i], slope[i]
                pull[i] -= own * misses[MISS, row]
                for j in range(i + 1):
                    line[j] += own * slope[j]
        if turn == steps or settled:
            break
        settled = True
        for _ in range(TRIES):
            _factorise(curvature, 1 + damping, factor)
            _solve(factor, pull, step)
            for i in range(size):
                trial[i], bend[i] = x[i] + step[i], 0
            # Exact numbers leave a narrow, curved valley. A second step leads back down into it.
            _cost(trial, anchor, form, inputs, targets, tried, slopes[:0])
            for row in range(n):
                unforeseen = tried[MISS, row] - misses[MISS, row]
                for i in range(size):
                    unforeseen -= slopes[row, i] * step[i]
                for i in range(size):
                    bend[i] -= slopes[row, i] * unforeseen
            _solve(factor, bend, step)
            for i in range(size):
                trial[i] += step[i]
            gain = cost - _cost(trial, anchor, form, inputs, targets, tried, slopes[:0])
            if gain > 0:
                for i in range(size):
                    x[i] = trial[i]
                settled, damping = gain < 0.05 and damping < 2, damping / 3
                break
            damping = 5 * damping + 2
    _factorise(curvature, 1.0, factor)
    return cost


@kernel_part(**FAST)
def _cost(
    x: np.ndarray,
    anchor: np.ndarray,
    form: tuple,
    inputs: np.ndarray,
    targets: np.ndarray,
    misses: np.ndarray,
    slopes: np.ndarray,
) -> float:
    """It writes the misses, and their slopes in x if those have any rows."""
    parts, own, _, mean, spread = form
    p, cost = np.empty(len(x)), 0.0
    for i in range(len(x)):
        p[i] = mean[i] + spread[i] * x[i]
        cost += (x[i] - anchor[i]) ** 2
    evaluate(p, parts, own, inputs, misses[MISS], slopes)
    for row in range(len(inputs)):
        height, leeway = misses[MISS, row], targets[LEEWAY, row]
        over, under = (height - targets[HIGH, row]) / leeway, (targets[LOW, row] - height) / leeway
        miss, grip = over, 1.0
        if targets[LOW, row] < targets[HIGH, row]:  # a smooth hinge at each end
            above, below = math.sqrt(over * over + 1), math.sqrt(under * under + 1)
            miss, grip = (over + above - under - below) / 2, (2 + over / above + under / below) / 2
        misses[MISS, row], misses[GRIP, row] = miss, grip
        cost += miss * miss
        if len(slopes):
            for i in range(len(x)):
                slopes[row, i] *= spread[i] * (grip / leeway)
    return cost / 2


@kernel_part(**FAST)
def _factorise(matrix: np.ndarray, ridge: float, factor: np.ndarray) -> None:
    for i in range(len(matrix)):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= factor[i, k] * factor[j, k]
            factor[i, j] = math.sqrt(max(rest, 0.0) + ridge) if i == j else rest / factor[j, j]


@kernel_part(**FAST)
def _solve(factor: np.ndarray, given: np.ndarray, found: np.ndarray) -> None:
    for i in range(len(given)):
        rest = given[i]
        for k in range(i):
            rest -= factor[i, k] * found[k]
        found[i] = rest / factor[i, i]
    for i in range(len(given) - 1, -1, -1):
        own = found[i] = found[i] / factor[i, i]
        for k in range(i):
            found[k] -= factor[i, k] * own
