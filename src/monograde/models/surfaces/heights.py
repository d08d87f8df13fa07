"""The formula of a surface, and its slopes in the parameters.

With bend(x, c) = (exp(c x) - 1) / c, which rises for any c, a surface of K *parts* is

    sum_k  = sum_j exp(w_kj) bend(input_j, c_j) + sum_i exp(v_i) input_i
    part_k = b_k + bend(sum_k, d_k)
    height = offset + exp(scale) bend(log(mean_k exp(s part_k)) / s, link)

The first `own` inputs j have a weight in each part, and the further ones i have one in all. As the
sharpness s goes from far below 0 to far above, the parts' minimum turns into their mean and then
their maximum. On logarithms, a part is a product of powers. Every step rises with every input.
"""

import math

import numpy as np

from monograde.order.kernels import kernel, kernel_part

# The parameters are w, c, v, b and d, and then these four. The first is asinh(s).
SHARPNESS, LINK, OFFSET, SCALE = range(-4, 0)
SHARPEST = 4.5
FAST = {"fastmath": {"reassoc", "contract", "arcp", "nsz"}, "error_model": "numpy"}


@kernel_part(**FAST)
def _exp(power: float) -> float:
    return math.exp(min(max(power, -100.0), 100.0))


@kernel_part(**FAST)
def _divisor(bend: float) -> float:
    return bend if abs(bend) > 1e-4 else 1e-4


@kernel(**FAST)
def evaluate(
    p: np.ndarray, parts: int, own: int, inputs: np.ndarray, heights: np.ndarray, slopes: np.ndarray
) -> None:
    """Write each row's height under the parameters `p`, and its `slopes` if those have any rows."""
    width = inputs.shape[1]
    bends, offsets = parts * own, parts * own + width
    turns, last = offsets + parts, len(p)
    sharp = _divisor(math.sinh(min(max(p[SHARPNESS], -SHARPEST), SHARPEST)))
    link, scale = _divisor(p[LINK]), _exp(p[SCALE])
    weight, work = np.empty(offsets), np.empty((6, width + parts))
    bent, by_bend, sums, growth, part, share = work[0], work[1], work[2], work[3], work[4], work[5]
    for at in range(offsets):
        weight[at] = _divisor(p[at]) if bends <= at < bends + own else _exp(p[at])

    for row in range(len(inputs)):
        common = total = 0.0
        for j in range(own):
            c = weight[bends + j]
            grown = _exp(c * inputs[row, j])
            bent[j] = (grown - 1) / c
            by_bend[j] = (inputs[row, j] * grown - bent[j]) / c
        for j in range(own, width):
            common += weight[bends + j] * inputs[row, j]
        for k in range(parts):
            summed, d = common, _divisor(p[turns + k])
            for j in range(own):
                summed += weight[k * own + j] * bent[j]
            sums[k], growth[k] = summed, _exp(d * summed)
            part[k] = p[offsets + k] + (growth[k] - 1) / d
            share[k] = _exp(sharp * part[k])
            total += share[k]
        joined = math.log(total / parts) / sharp if parts > 1 else part[0]
        steepness = _exp(link * joined)
        linked = (steepness - 1) / link
        heights[row] = p[OFFSET] + scale * linked
        if len(slopes) == 0:
            continue

        slope, mean, by_common = slopes[row], 0.0, 0.0
        for j in range(own):
            slope[bends + j] = 0
        for k in range(parts):
            by_part = scale * steepness * share[k] / total
            by_sum, rise = by_part * growth[k], part[k] - p[offsets + k]
            mean += part[k] * share[k] / total
            by_common += by_sum
            slope[offsets + k] = by_part
            slope[turns + k] = by_part * (sums[k] * growth[k] - rise) / _divisor(p[turns + k])
            for j in range(own):
                slope[k * own + j] = by_sum * weight[k * own + j] * bent[j]
                slope[bends + j] += by_sum * weight[k * own + j] * by_bend[j]
        for j in range(own, width):
            slope[bends + j] = by_common * weight[bends + j] * inputs[row, j]
        by_sharpness = (mean - joined) / sharp * math.sqrt(1 + sharp * sharp)
        slope[last + SHARPNESS] = scale * steepness * by_sharpness
        slope[last + LINK] = scale * (joined * steepness - linked) / link
        slope[last + OFFSET], slope[last + SCALE] = 1, scale * linked
