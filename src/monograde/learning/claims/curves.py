"""What the model has learned about each column."""

from typing import NamedTuple

import numpy as np

from monograde.learning.evidence.state import State
from monograde.tables import Feature

SAMPLE = 1000
POINTS = 25
BACKGROUND = 100
MOST_LEVELS = 200  # beyond which each is tried on fewer rows
MOST_TRACED = 24  # Of a wider table, the other columns' curves have their two ends only.


class Curve(NamedTuple):
    """The mean grade (0 to k-1) that the table's rows would get, were `feature` set to each value.

    `values` are the model's: larger is higher, and `feature.label` puts one in the user's words.
    """

    feature: Feature
    values: np.ndarray
    effect: np.ndarray


def learned_curves(state: State) -> list[Curve]:
    sample = state.pool.cases.values
    if len(sample) > SAMPLE:
        rng = np.random.default_rng(state.pool.seed)
        sample = sample[np.sort(rng.choice(len(sample), SAMPLE, replace=False))]
    lines = state.pool.cases.coding.lines

    def curve(index: int, points: int, rows: int) -> Curve:
        line, background = lines[index], sample[:: -(-len(sample) // rows)]
        known = (known := line.read(sample))[~np.isnan(known)]
        values = np.unique(known)
        if line.feature.unordered or (line.feature.words and points == POINTS):
            values = np.unique(line.read(state.pool.cases.values))  # every level, however rare
            values = values[~np.isnan(values)]
            if len(values) > MOST_LEVELS:
                background = background[:: -(-len(values) // MOST_LEVELS)]
        elif len(values) > points:
            values = np.unique(np.quantile(known, np.linspace(0, 1, points), method="nearest"))
        if line.bend:
            low, high = line.bend.middle
            values = np.union1d(values, range(low, high + 1) if line.feature.words else (low, high))
        tried = np.tile(background, (len(values), 1))
        line.write(tried, np.repeat(values, len(background)))
        reach = state.posterior.fit.reach(tried)
        return Curve(
            line.feature, values, reach.sum(axis=1).reshape(-1, len(background)).mean(axis=1)
        )

    if len(lines) <= MOST_TRACED:
        return [curve(index, POINTS, BACKGROUND) for index in range(len(lines))]
    rows = max(BACKGROUND * MOST_TRACED // len(lines), BACKGROUND // 5)
    curves = [curve(index, 2, rows) for index in range(len(lines))]
    for index in strongest_first(curves)[:MOST_TRACED]:
        curves[index] = curve(index, POINTS, rows)
    return curves


def strongest_first(curves: list[Curve]) -> list[int]:
    """The curves' positions, the one that moves the grade most first."""
    spans = [np.ptp(curve.effect) if len(curve.effect) else 0 for curve in curves]
    return np.argsort(np.negative(spans), kind="stable").tolist()
