"""All that a learner knows of its model."""

from typing import Protocol

import numpy as np

from monograde.models.points import Points


class Posterior(Protocol):
    """A fitted model. It is small and picklable, and never changes.

    Rows come as `values` (rows, features), in which larger is higher and NaN is unknown, with the
    `lower` and `upper` bounds that the answers leave them. Every chance rises with all three.
    """

    @property
    def adherence(self) -> float:
        """The chance that this table's answers stay within their rows' bounds as a rule."""

    def reach(
        self,
        values: np.ndarray,
        lower: np.ndarray,
        upper: np.ndarray,
        adherence: float | None = None,
    ) -> np.ndarray:
        """P(grade >= g) for g = 1 to k-1: (rows, k-1). `adherence` overrides the learned one."""

    def reach_by_draw(
        self,
        values: np.ndarray,
        lower: np.ndarray,
        upper: np.ndarray,
        adherence: float | None = None,
    ) -> np.ndarray:
        """The same under each draw from the posterior: (rows, k-1, draws)."""


class Model(Protocol):
    """A prior, made for one table."""

    def fit(self, points: Points, most_adherence: float = 1.0) -> Posterior:
        """The same points give the same posterior.

        `most_adherence` is what spot checks found, if they found implication unreliable.
        """
