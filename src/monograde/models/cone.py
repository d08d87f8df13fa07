"""The cone estimators: a score that adds one rising step function for each column."""

from collections.abc import Sequence
from itertools import pairwise
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr
from sklearn.base import RegressorMixin
from sklearn.utils import check_array

from monograde.errors import MonogradeError
from monograde.models.base import GradeClassifier, TableEstimator
from monograde.models.levels import ColumnCurve, find_levels
from monograde.models.overlaps import Ordering
from monograde.models.polyhedral import fit_full
from monograde.models.reduced import fit_column_weights, fit_reduced
from monograde.order.matrices import as_order, order_from_pairs
from monograde.tables import Feature, Spec
from monograde.tables.names import find_name

Importance = Sequence[str | int] | Sequence[Sequence[str | int]]


class _ConeModel(TableEstimator):
    reduced: bool
    importance: Importance | None

    def _fit_score(
        self, values: np.ndarray, y: np.ndarray, weights: np.ndarray, target: Ordering | None = None
    ) -> None:
        """Fit the curves to the rows of positive weight. `target` orders them, if `y` does not."""
        if self.importance is not None and not self.reduced:
            raise MonogradeError("Only the reduced model has column weights: set reduced=True.")
        kept = np.flatnonzero(weights)
        if len(kept) < len(weights):
            values, y, weights = values[kept], y[kept], weights[kept]
        declared = self.spec.flattened().columns if self.spec else {}
        columns, codes = find_levels(values, self._features(), declared)

        if self.reduced:
            importance = _importance_order(self.importance, [levels.name for levels in columns])
            orders = [levels.ordering(own) for levels, own in zip(columns, codes, strict=True)]
            if target is None:
                distinct, ranks = np.unique(y, return_inverse=True)
                target = Ordering(ranks, len(distinct), len(distinct))
            else:
                target = target._replace(codes=target.codes[kept])
            self.column_weights_ = fit_column_weights(orders, target, weights, importance)
            effects, self.n_steps_ = fit_reduced(orders, y, weights, self.column_weights_)
        else:
            effects = fit_full(columns, codes, y, weights)
            least = 1e-6 * np.ptp(y)  # anything smaller is the solver's rounding
            self.n_steps_ = sum(int((np.diff(np.sort(e)) > least).sum()) for e in effects)

        self.intercept_ = float(np.average(y, weights=weights))
        self.curves_ = {
            levels.name: ColumnCurve.of(levels, effect - np.average(effect[own], weights=weights))
            for levels, own, effect in zip(columns, codes, effects, strict=True)
        }

    def _features(self) -> Sequence[Feature]:
        if self.coding_ is not None:
            return self.coding_.features
        numbered = [f"x{j}" for j in range(self.n_features_in_)]
        return [Feature(name) for name in getattr(self, "feature_names_in_", numbered)]

    def _score(self, values: np.ndarray) -> np.ndarray:
        start = np.full(len(values), self.intercept_)
        return sum((curve(values) for curve in self.curves_.values()), start)


class ConeRegressor(RegressorMixin, _ConeModel):
    """The least-squares sum of one rising step function for each column, and an intercept.

    Parameters
    ----------
    reduced : whether to fit the reduced (central point) model, which has fewer parameters.
    importance : for the reduced model, columns by name or position, most important first; or
        several such chains. A more important column gets at least as much weight.
    spec : how each column of a frame is ordered. With none, every column is "up".

    Attributes
    ----------
    intercept_ : the mean of the target.
    curves_ : each column's `ColumnCurve`, by name. A prediction is `intercept_` plus their effects.
    n_steps_ : how many parameters, besides the intercept, the fit uses.
    column_weights_ : the reduced model's weight for each column.

    >>> model = ConeRegressor().fit([[1], [2], [3], [4]], [0, 3, 1, 4])
    >>> model.predict([[0], [2.5], [9]]).round(6).tolist()
    [0.0, 2.0, 4.0]
    """

    def __init__(
        self,
        *,
        reduced: bool = False,
        importance: Importance | None = None,
        spec: Spec | None = None,
    ) -> None:
        self.reduced = reduced
        self.importance = importance
        self.spec = spec

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        y_order: ArrayLike | None = None,
    ) -> Self:
        """Fit to numbers `y`. NaN in `X` is unknown.

        For a partly ordered target, `y_order` is its order matrix, from which the reduced model
        then takes its column weights; `y` is still the score to fit.
        """
        values = self._training_values(X)
        target = check_array(self._target(y, values), ensure_2d=False, input_name="y")
        target, weights = target.astype(np.float64), self._weights(sample_weight, values)
        if y_order is None:
            self._fit_score(values, target, weights)
            return self
        order = as_order(y_order)
        if not self.reduced or len(order) != len(target):
            raise MonogradeError("y_order needs reduced=True, and a row for each row of X.")
        ordering = Ordering(np.arange(len(order)), len(order), table=order)
        self._fit_score(values, target, weights, ordering)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each row's score."""
        return self._score(self._new_values(X))


class ConeClassifier(GradeClassifier, _ConeModel):
    """A `ConeRegressor` of the grades 0 to k-1, rounded to the nearest grade.

    Its chances come from a normal distribution around the score, so the rounded score is their
    median, and neither it nor the chance of reaching any grade falls for a better case.

    `grades` lists the labels, lowest first; it defaults to the spec's, or else to the numbers
    in y. Other parameters and attributes are `ConeRegressor`'s; `noise_` is the normal's spread.

    >>> model = ConeClassifier(grades=["low", "high"]).fit([[1], [2], [3]], ["low", "low", "high"])
    >>> model.predict([[0], [7]]).tolist(), model.classes_.tolist()
    (['low', 'high'], ['high', 'low'])
    """

    def __init__(
        self,
        *,
        reduced: bool = False,
        importance: Importance | None = None,
        grades: Sequence[Any] | None = None,
        spec: Spec | None = None,
    ) -> None:
        self.reduced = reduced
        self.importance = importance
        self.grades = grades
        self.spec = spec

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        y_high: ArrayLike | None = None,
    ) -> Self:
        """Fit to grades `y`, or to the ranges of grades from `y` to `y_high`.

        A range counts as its middle, as its weighted copies would. One that allows every grade
        says nothing, and is left out.
        """
        values = self._training_values(X)
        low, high = self._training_grades(values, y, y_high)
        weights = self._weights(sample_weight, values) * (high - low < len(self.scale_) - 1)
        if not weights.any():
            raise MonogradeError("Every range allows every grade. Narrow at least one of them.")

        middle = (low + high) / 2
        self._fit_score(values, middle, weights, _by_range(low, high) if self.reduced else None)

        # Every step in use hides about one row's worth of error, and adds as much on new rows.
        # One made-up error as large as the grades' own spread keeps a perfect fit from certainty.
        rows, used = weights.sum(), self.n_steps_ + 1
        errors = weights @ (middle - self._score(values)) ** 2 + (len(self.scale_) ** 2 - 1) / 12
        variance = errors / (max(rows - used, 0) + 1) * (1 + min(used / rows, 1))
        self.noise_ = float(np.sqrt(variance))
        return self

    def _at_least(self, values: np.ndarray) -> np.ndarray:
        cuts = np.arange(1, len(self.scale_)) - 0.5
        return ndtr((self._score(values)[:, None] - cuts) / self.noise_)


def _by_range(low: np.ndarray, high: np.ndarray) -> Ordering:
    """Ranges are partly ordered: two that overlap are incomparable, unless they are equal."""
    ranges, codes = np.unique(np.column_stack([low, high]), axis=0, return_inverse=True)
    if (low == high).all():
        return Ordering(codes.ravel(), len(ranges), len(ranges))
    table = np.eye(len(ranges), dtype=bool) | (ranges[:, :1] >= ranges[:, 1])
    return Ordering(codes.ravel(), len(ranges), table=table)


def _importance_order(importance: Any, names: list[str]) -> np.ndarray:
    """The order matrix of the columns, from one chain of them or several."""

    def position(column: Any) -> int:
        return (
            int(column) if isinstance(column, Integral) else names.index(find_name(names, column))
        )

    chains = [] if importance is None else list(importance)
    if all(isinstance(entry, str | Integral) for entry in chains):
        chains = [chains]
    if isinstance(importance, str) or any(isinstance(chain, str | Integral) for chain in chains):
        raise MonogradeError('Give importance as ["a", "b"], or as [["a", "b"], ["a", "c"]].')
    pairs = [pair for chain in chains for pair in pairwise(map(position, chain))]
    try:
        return order_from_pairs(len(names), pairs)
    except MonogradeError as error:
        raise MonogradeError(f"In importance, with columns counted from 0: {error}") from None
