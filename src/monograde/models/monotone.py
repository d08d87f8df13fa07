"""The recommended estimator."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from monograde.models.base import GradeClassifier
from monograde.models.frozen import FrozenModel
from monograde.models.points import Points
from monograde.models.policy.model import PolicyModel
from monograde.models.posterior import Posterior
from monograde.models.protocol import Table
from monograde.tables import Spec
from monograde.tables.coding import encode_values


class MonotoneClassifier(GradeClassifier):
    """A Bayesian ordinal model that never grades a better case lower.

    It averages over *policies*: points for some columns, cut-offs on their sum, and rules that
    override them. It learns how noisy the grades are and, where they prove consistent, holds its
    predictions within the bounds that they imply. It needs no tuning, and one graded row is enough.

    Parameters
    ----------
    grades : the grades, lowest first. Needed for words, and for grades that y may lack.
    spec : how the columns of a frame are ordered, and the shares that it expects of the grades.
        Without it every column is "up".
    random_state : seeds the draws from the posterior.

    Examples
    --------
    >>> model = MonotoneClassifier(grades=["low", "high"])
    >>> model.fit([[1, 1], [4, 5]], ["low", "high"]).predict([[0, 1], [6, 6]]).tolist()
    ['low', 'high']
    """

    def __init__(
        self,
        grades: Sequence[Any] | None = None,
        spec: Spec | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.grades = grades
        self.spec = spec
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        y_high: ArrayLike | None = None,
        unlabelled: Any = None,
    ) -> Self:
        """Learn from the rows `X`, graded `y`, or from `y` to `y_high`.

        `unlabelled` takes further rows of the same table. With few grades they help much, since
        they tell where each graded row stands among the rest.
        """
        values = self._training_values(X)
        low, high = self._training_grades(values, y, y_high)
        if unlabelled is not None and len(unlabelled):
            values = np.vstack([values, self._new_values(unlabelled)])
        cases = encode_values(values, self.unordered_)
        n_grades, seed = len(self.classes_), check_random_state(self.random_state).randint(2**31)
        points = Points.of_rows(cases, n_grades, low, high)
        shares = self.spec.shares_by_index if self.spec and self.grades is None else None
        posterior = Posterior.of(
            PolicyModel().fit(points, Table(cases.values, self.unordered_, n_grades, seed, shares)),
            points,
        )
        self.model_ = FrozenModel(points.sound, posterior, trusted=True).standalone()
        return self

    def _at_least(self, values: np.ndarray) -> np.ndarray:
        return self.model_.reach(self.model_.coding.cases(values, new=True))
