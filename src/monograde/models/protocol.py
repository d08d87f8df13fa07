"""All that a learner asks of its model."""

from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from monograde.models.points import Points


class Table(NamedTuple):
    """What a model knows before any answer."""

    values: np.ndarray  # (rows, features): larger is higher, and NaN is a blank
    unordered: np.ndarray  # (features,): which of them hold codes of levels that have no order
    n_grades: int
    seed: int
    shares: dict[int, float] | None = None  # that the user expects, by grade
    cuts: tuple[float, ...] = ()  # the height at which each grade but the lowest begins, if known


class Fit(Protocol):
    """A fitted model. It is small and picklable, and never changes.

    Rows come as in `Table.values`. No chance may fall when an ordered feature rises.
    """

    def reach(self, values: np.ndarray) -> np.ndarray:
        """P(grade >= g) for g = 1 to k-1: (rows, k-1)."""

    def reach_by_draw(self, values: np.ndarray) -> np.ndarray:
        """The same under each of several equally likely models: (rows, k-1, draws).

        Questions go where the draws disagree. Their mean should be `reach`.
        """


@runtime_checkable
class NumberFit(Fit, Protocol):
    """A fit that estimates numbers too, as heights: see `Points`."""

    @property
    def cuts(self) -> np.ndarray:
        """The estimated heights at which the grades change. Rounded numbers move them a little."""

    def heights(self, values: np.ndarray) -> np.ndarray:
        """Each row's estimated height. None may fall when an ordered feature rises."""

    def deviations(self, values: np.ndarray) -> np.ndarray:
        """The standard deviation of each row's number about that estimate."""

    def errors(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For a few rows: their heights, their errors (rows, any), and their numbers' noise.

        The product of two rows of errors is the covariance of those estimates.
        """


@runtime_checkable
class WaryFit(Fit, Protocol):
    """A fit that knows how far its surest chances may be wrong."""

    @property
    def straying(self) -> np.ndarray:
        """(k,): the chance that a row has each grade whatever its values. In all, under 1/3."""


class Model(Protocol):
    def fit(self, points: Points, table: Table) -> Fit:
        """The same points and table give the same fit."""
