"""What the estimators share: reading X through a spec, and reading and reporting grades."""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from monograde.errors import MonogradeError
from monograde.models.grades import GradeLabels, category_order, grade_chances, median_grade
from monograde.tables import Spec, encode
from monograde.tables.spec import check_is_spec


class TableEstimator(BaseEstimator):
    """An estimator whose X is numeric with every column "up", or a frame read through `spec`.

    Either way the model sees float64 values in which larger is higher and NaN is unknown.
    A spec with parts is read as `flattened`, so each column pushes as it does through them.
    Fitting sets `coding_` (None without a spec) and `unordered_`, which marks "same" features.
    """

    spec: Spec | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _training_values(self, X: Any) -> np.ndarray:
        if self.spec is None:
            values = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
            self.coding_ = None
            self.unordered_ = np.zeros(values.shape[1], dtype=bool)
            return values
        check_is_spec(self.spec)
        cases = encode(X, self.spec.flattened())
        if not len(cases):
            raise MonogradeError("X has no rows, so there is nothing to learn from.")
        self.coding_ = cases.coding
        self.unordered_ = cases.coding.unordered
        self.feature_names_in_ = np.array(list(self.spec.sources), dtype=object)
        self.n_features_in_ = len(self.spec.sources)
        return cases.values

    def _new_values(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        if self.coding_ is not None:
            return self.coding_.encode(X).values
        return validate_data(self, X, reset=False, dtype=np.float64, ensure_all_finite="allow-nan")

    def _target(self, y: ArrayLike | None, values: np.ndarray, name: str = "y") -> np.ndarray:
        """`y` as one column, as long as `values`, with no blank."""
        if y is None:
            raise MonogradeError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        target = column_or_1d(y, warn=True)
        check_consistent_length(values, target)
        if target.dtype.kind in "fO":
            text = target.astype(str) if target.dtype == object else None
            blank = ~np.isfinite(target) if text is None else np.isin(text, ["nan", "None", "<NA>"])
            if text is not None:  # the word "None" may be a grade
                blank[blank] = [not isinstance(label, str) for label in target[blank]]
            if blank.any():
                raise MonogradeError(
                    f"{name} is blank (NaN) or infinite at position {blank.argmax()}. "
                    "Leave out the rows that have no grade."
                )
        return target

    def _weights(self, sample_weight: ArrayLike | None, values: np.ndarray) -> np.ndarray:
        if sample_weight is None or isinstance(sample_weight, Real):
            sample_weight = np.full(len(values), 1 if sample_weight is None else sample_weight)
        weights = check_array(
            sample_weight,
            ensure_2d=False,
            dtype=np.float64,
            ensure_non_negative=True,
            input_name="sample_weight",
        )
        if weights.shape != (len(values),):
            raise MonogradeError(
                f"sample_weight has the shape {weights.shape}.",
                remedy=f"Give one weight for each of the {len(values)} rows.",
            )
        if not weights.any():
            raise MonogradeError("All the weights are zero.", remedy="Give some row a weight.")
        return weights


class GradeClassifier(ClassifierMixin, TableEstimator):
    """A classifier of ordered grades.

    A subclass has the parameters `grades` and `spec`. Its `fit` calls `_training_values` and
    `_training_grades`, and it defines `_at_least`.
    """

    grades: Sequence[Any] | None

    def _training_grades(
        self, values: np.ndarray, y: ArrayLike | None, y_high: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's lowest and highest grade, 0 to k-1. Sets `scale_` and `classes_`."""
        first = self._target(y, values)
        last = first if y_high is None else self._target(y_high, values, "y_high")
        labels = first if y_high is None else np.concatenate([first, last])
        declared = self.spec.grades if self.grades is None and self.spec else self.grades
        declared = category_order(y) if declared is None else declared
        if declared is None and labels.dtype.kind == "f":
            check_classification_targets(labels)  # refuses a continuous target
        self.scale_ = GradeLabels.of(labels, declared)
        self.classes_ = np.sort(self.scale_.labels)
        low, high = self.scale_.grades(first), self.scale_.grades(last)
        if (low > high).any():
            raise MonogradeError(
                f"y_high is below y at position {(low > high).argmax()}. "
                "Give each range's lowest grade in y and its highest in y_high."
            )
        return low, high

    def _at_least(self, values: np.ndarray) -> np.ndarray:
        """The (n, k-1) chances of reaching grades 1 to k-1."""
        raise NotImplementedError

    def predict(self, X: Any) -> np.ndarray:
        """Each row's median grade."""
        grades = median_grade(self._at_least(self._new_values(X)))
        return self.scale_.labels[grades]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The (n, k) chance of each grade, with columns in the order of `classes_`."""
        chances = grade_chances(self._at_least(self._new_values(X)))
        return chances[:, np.argsort(self.scale_.labels)]
