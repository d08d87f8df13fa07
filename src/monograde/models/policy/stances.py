"""What a policy makes of a blank, beyond guessing the value that it hides.

Each column that has blanks gets a *stance*. Mostly there is none. Otherwise a blank there adds or
takes away points, or caps the grade, or lifts it, whatever the row's other cells hold.
"""

from typing import NamedTuple

import numpy as np

from monograde.models.policy.policies import STANCE

TELLING = 0.2  # the chance that blanks mean something, if only one column has any
DECIDING = 0.6  # the chance that they then cap or lift the grade
POINTS_SPREAD = 1.0  # an ordinary column's points span about this much
COMPARED = 2000  # rows that show whether two columns are blank together


class Stances(NamedTuple):
    """The prior, for the `columns` of a table's values that have blanks."""

    columns: np.ndarray
    chance: np.ndarray  # of a stance, in each
    n_grades: int

    @classmethod
    def of(cls, pool: np.ndarray, n_grades: int) -> "Stances":
        """Columns that are always blank together, as a formula and its input may be, share one."""
        blank = np.isnan(pool)
        columns = np.flatnonzero(blank.any(axis=0))
        some = blank[np.flatnonzero(blank.any(axis=1))[:COMPARED]][:, columns]
        _, group, sizes = np.unique(some.T, axis=0, return_inverse=True, return_counts=True)
        return cls(columns, TELLING / np.sqrt(len(sizes) or 1) / sizes[group.ravel()], n_grades)

    def draw(self, chance: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Stances in the shape of `chance`, each of which is there with that chance."""
        stances = np.zeros(chance.shape, STANCE)
        if not stances.size:
            return stances
        held, decides, lifts = rng.random((3, *chance.shape))
        held, decides = held < chance, decides < DECIDING
        cuts = rng.integers(1, self.n_grades, chance.shape) * np.where(lifts < 0.5, 1, -1)
        stances["cut"] = held * decides * cuts
        stances["points"] = held * ~decides * rng.normal(0, POINTS_SPREAD, chance.shape)
        return stances

    def drawn(self, policies: int, rng: np.random.Generator) -> np.ndarray:
        """(policies, columns), from the prior."""
        return self.draw(np.tile(self.chance, (policies, 1)), rng)

    def log_odds(self, stances: np.ndarray, column: np.ndarray) -> np.ndarray:
        """Of each stance's presence against its absence, or 0 for one that is absent."""
        held, chance = (stances["cut"] != 0) | (stances["points"] != 0), self.chance[column]
        return np.asarray(held * np.log(chance / (1 - chance)))
