"""Nearest neighbours that learn from ranges of grades: Algorithm 1 of Soons and Feelders."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.neighbors import KDTree
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags

from monograde.errors import MonogradeError
from monograde.models.base import GradeClassifier
from monograde.models.copies import narrow_enough
from monograde.tables import Spec


class IntervalNeighborsClassifier(GradeClassifier):
    """The rounded mean grade of the nearest rows, each weighted by 1 / distance.

    This is the paper's yardstick for strategies. It is not monotone: a better case may get a
    lower grade. A neighbour with a range of grades spreads its weight evenly over them.
    Neighbours at distance 0 take all the weight.

    Parameters
    ----------
    n_neighbors : the paper's K. With fewer usable rows, all of them are used.
    ambiguity : the paper's a. A range is used if it holds at most this share of the grades;
        a single grade always is.
    standardize : whether to scale the columns to equal variance, over all rows given to `fit`.
    grades : the labels, lowest first. By default the spec's, or else the numbers in y and y_high.
    spec : how to read a frame. Two different "same" levels lie at distance 1.

    >>> model = IntervalNeighborsClassifier(n_neighbors=2, grades=[0, 1, 2, 3])
    >>> model.fit([[0], [4]], [0, 2], y_high=[0, 3]).predict([[1], [3]]).tolist()
    [1, 2]
    """

    low_: np.ndarray  # the ranges of the usable rows
    high_: np.ndarray
    spreads_: np.ndarray | float
    levels_: dict[int, np.ndarray]  # of each unordered feature
    tree_: KDTree

    def __init__(
        self,
        n_neighbors: int = 5,
        *,
        ambiguity: float = 0.5,
        standardize: bool = True,
        grades: Sequence[Any] | None = None,
        spec: Spec | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.ambiguity = ambiguity
        self.standardize = standardize
        self.grades = grades
        self.spec = spec

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = False
        return tags

    def fit(self, X: Any, y: ArrayLike, y_high: ArrayLike | None = None) -> Self:
        """Remember the rows with grades `y`, or with narrow enough ranges from `y` to `y_high`."""
        if not isinstance(self.n_neighbors, Integral) or self.n_neighbors < 1:
            raise MonogradeError(f"n_neighbors must be 1 or more, but is {self.n_neighbors!r}.")
        values = self._training_values(X)
        self._refuse_blanks(values)
        low, high = self._training_grades(values, y, y_high)
        usable = narrow_enough(high - low + 1, len(self.scale_), self.ambiguity)
        self.low_, self.high_ = low[usable], high[usable]
        self.spreads_ = StandardScaler().fit(values).scale_ if self.standardize else 1.0
        self.levels_ = {
            j: np.unique(values[:, j]) for j, same in enumerate(self.unordered_) if same
        }
        self.tree_ = KDTree(self._points(values[usable]))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each row's mean grade, rounded; a half goes up."""
        low, high, weights = self._neighbors(self._new_values(X))
        mean = (weights * (low + high) / 2).sum(axis=1)
        return self.scale_.labels[np.floor(mean + 0.5 + 1e-9).astype(int)]

    def _at_least(self, values: np.ndarray) -> np.ndarray:
        low, high, weights = self._neighbors(values)
        shares = (
            np.clip((high - grade + 1) / (high - low + 1), 0, 1)
            for grade in range(1, len(self.scale_))
        )
        return np.column_stack([(weights * share).sum(axis=1) for share in shares]).clip(max=1)

    def _neighbors(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The ranges of each row's neighbours, and their weights, which sum to 1."""
        self._refuse_blanks(values)
        k = min(self.n_neighbors, len(self.low_))
        distances, nearest = self.tree_.query(self._points(values), k)
        weights = np.ones_like(distances)  # relative to the nearest, whose distance may be 0
        np.divide(distances[:, :1], distances, out=weights, where=distances > 0)
        return self.low_[nearest], self.high_[nearest], weights / weights.sum(axis=1, keepdims=True)

    def _points(self, values: np.ndarray) -> np.ndarray:
        marks = [(values[:, [j]] == levels) / np.sqrt(2) for j, levels in self.levels_.items()]
        return np.hstack([(values / self.spreads_)[:, ~self.unordered_], *marks])

    def _refuse_blanks(self, values: np.ndarray) -> None:
        if (blank := np.isnan(values) & ~self.unordered_).any():
            row, feature = np.argwhere(blank)[0]
            column = repr(self.coding_.features[feature].column) if self.coding_ else feature
            raise MonogradeError(
                f"Column {column} is blank (NaN) at position {row}, so there is no distance to "
                "that row. Fill it in, or use a cone model, which takes unknown values."
            )
