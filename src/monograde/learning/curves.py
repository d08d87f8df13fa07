"""What the model has learned about each column."""

from typing import NamedTuple

import numpy as np

from monograde.learning.state import State
from monograde.tables import Feature

SAMPLE = 1000
POINTS = 25
BACKGROUND = 100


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
    background = sample[:: -(-len(sample) // BACKGROUND)]
    curves = []
    for index, feature in enumerate(state.pool.cases.coding.features):
        known = sample[~np.isnan(sample[:, index]), index]
        values = np.unique(known)
        if len(values) > POINTS:
            values = np.unique(np.quantile(known, np.linspace(0, 1, POINTS), method="nearest"))
        rows = np.tile(background, (len(values), 1))
        rows[:, index] = np.repeat(values, len(background))
        lower = np.zeros(len(rows), int)
        grades = state.posterior.reach(rows, lower, lower + state.n_grades - 1, adherence=0).sum(
            axis=1
        )
        curves.append(Curve(feature, values, grades.reshape(-1, len(background)).mean(axis=1)))
    return curves
