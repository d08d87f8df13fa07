"""The full polyhedral model of Strijov and Kuznetsov, as an effect for each level of each column.

Z_j is the order matrix of column j. The model is an intercept plus the sum of Z_j @ lambda_j, with
every lambda non-negative.
"""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from monograde.models.backfitting import Term, backfit
from monograde.models.levels import Levels


def fit_full(
    columns: Sequence[Levels], codes: Sequence[np.ndarray], y: np.ndarray, weights: np.ndarray
) -> list[np.ndarray]:
    """The projection of `y` on the sum of the columns' cones, with no rows-by-rows matrix."""
    terms: list[Term] = []
    generators: list[np.ndarray | None] = []
    for levels, own in zip(columns, codes, strict=True):
        if levels.kind == "partial":
            # Each generator is a two-level term: is the row at or above this level?
            Z = levels.table(own.max() + 1)
            generators.append(steps := Z[:, ~Z.all(axis=0)].T.astype(np.uint8))
            terms += [Term(step[own], rising=2) for step in steps]
        else:
            # Given the intercept, a generator on one level alone lets that level move either way.
            generators.append(None)
            terms.append(Term(own, rising=len(levels.known) if levels.kind == "linear" else 0))

    fitted = iter(backfit(terms, y, weights) if terms else [])
    effects = []
    for own_steps in generators:
        if own_steps is None:
            effects.append(next(fitted))
        else:
            rises = np.array([high - low for low, high in islice(fitted, len(own_steps))])
            effects.append(rises @ own_steps)
    return effects
