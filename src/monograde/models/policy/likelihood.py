"""The chance that a policy gives each answer, as kernels on one work array."""

from typing import Any

import numpy as np

from monograde.models.policy.lanes import WIDTH, in_all, load, product_of, store, sum_of
from monograde.models.policy.policies import (
    CAP,
    CUT_SCALE,
    FLOOR,
    NOISE,
    POINTS,
    SHIFT,
    SLIP,
    STRETCH,
    inner,
    passes,
)

SAMPLE = 64  # rows of the pool, after the answers, that standardise the points
# Further rows of `work`. The first two are given; `CUTS` is the first of four.
LOW, HIGH, HEED, CHANCE, GAIN, KEPT, CUTS = range(POINTS + 1, POINTS + 8)
WORK = CUTS + 4


def slip_rate(dial: Any) -> Any:
    """The chance of a slip by one grade, each way."""
    return 0.0005 + 0.08 / (1 + np.exp(-3 * dial))


_slip_rate = inner()(slip_rate)


@inner()
def set_cuts(below: np.ndarray, first: int, last: int, cuts: np.ndarray, work: np.ndarray) -> None:
    """After a change to those shares: the two cuts below each answer, and the two above."""
    for grade in range(first, last + 1):
        cuts[grade + 1] = CUT_SCALE * np.log(below[grade] / (1 - below[grade]))
    for line in range(work.shape[1] - SAMPLE):
        low, high = np.uint32(work[LOW, line]), np.uint32(work[HIGH, line])
        work[CUTS, line], work[CUTS + 1, line] = cuts[low], cuts[low + 1]
        work[CUTS + 2, line], work[CUTS + 3, line] = cuts[high + 2], cuts[high + 3]


@inner()
def standardise(head: Any, work: np.ndarray) -> float:
    """Set the points' mean and spread over the pool's sample. Returns the answers' mean score."""
    total = squares = answered = in_all(0.0)
    count, lines = in_all(1e-6), work.shape[1] - SAMPLE
    for at in range(lines, lines + SAMPLE, WIDTH):
        points = load(work, (POINTS, at))
        total, squares = total + points, squares + points * points
    for at in range(0, lines, WIDTH):
        heed = load(work, (HEED, at))
        answered, count = answered + heed * load(work, (POINTS, at)), count + heed
    mean, weight = sum_of(total) / SAMPLE, sum_of(count)
    spread = np.sqrt(max(sum_of(squares) / SAMPLE - mean * mean, 0.0) + 0.003)
    head.mean, head.spread = mean, spread
    return (sum_of(answered) / weight - mean) / spread if weight > 0.5 else 0.0


@inner()
def log_likelihood(head: Any, top: int, work: np.ndarray) -> float:
    """The sum over the answers. It leaves each one's chance in `work[CHANCE]`."""
    sharp, gain = np.exp(-head.dials[NOISE]), np.exp(head.dials[STRETCH]) / head.spread
    offset = head.dials[SHIFT] - gain * head.mean
    slip, total, product = _slip_rate(head.dials[SLIP]), 0.0, 1.0
    for at in range(0, work.shape[1] - SAMPLE, WIDTH):
        score = gain * load(work, (POINTS, at)) + offset
        low, high, heed = load(work, (LOW, at)), load(work, (HIGH, at)), load(work, (HEED, at))
        floor, cap = load(work, (FLOOR, at)), load(work, (CAP, at))
        nearly = passes(sharp * (score - load(work, (CUTS, at))), low - 1.0, floor, cap)
        reaches = passes(sharp * (score - load(work, (CUTS + 1, at))), low, floor, cap)
        exceeds = passes(sharp * (score - load(work, (CUTS + 2, at))), high + 1.0, floor, cap)
        by_far = passes(sharp * (score - load(work, (CUTS + 3, at))), high + 2.0, floor, cap)
        stay = 1.0 - slip * ((high < top) + (low > 0.0)) / (high - low + 1.0)
        chance = stay * (reaches - exceeds) + slip * ((nearly - reaches) + (exceeds - by_far))
        guess = max((high - low + 1.0) * (1 / (top + 1)), heed <= 0.0)
        chance = heed * chance + (1.0 - heed) * guess
        store(work, (CHANCE, at), chance)
        product *= product_of(chance)
        if product < 1e-200:
            total, product = total + np.log(product), 1.0
    return total + np.log(product)
