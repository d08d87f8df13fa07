"""What monograde's default is measured against. Each has `Learner`'s ask, tell and predict."""

import numpy as np
from lightgbm import LGBMRegressor
from scipy.optimize import minimize
from scipy.special import expit
from skactiveml.pool import MaxHerding
from sklearn.linear_model import Ridge
from sklearn.preprocessing import StandardScaler

from monograde import Learner
from monograde.models import IntervalNeighborsClassifier


class Paper(Learner):
    """Soons and Feelders: greedy questions, and the interval 5-NN on the bounds."""

    def __init__(self, X: np.ndarray, n_grades: int, random_state: int) -> None:
        super().__init__(X, n_grades, strategy="greedy", random_state=random_state)

    def predict(self, X: np.ndarray) -> np.ndarray:
        model = IntervalNeighborsClassifier(grades=range(self.n_grades))
        return model.fit(self.cases.values, self.lower, y_high=self.upper).predict(X)


class Logistic:
    """An all-threshold logistic model, with weights of at least 0 on standardised columns.

    It asks the median, top and bottom row of the columns' sum, and then the row nearest each cut
    in turn. Weights are drawn lightly towards a half, and cuts hardly at all towards 0.
    """

    def __init__(self, X: np.ndarray, n_grades: int, random_state: int) -> None:
        self.scaler, self.answers = StandardScaler().fit(X), {}
        self.X = self.scaler.transform(X)
        self.weights, self.cuts = np.ones(X.shape[1]), np.zeros(n_grades - 1)

    def ask(self) -> int:
        if (asked := len(self.answers)) < 3:
            return int(np.argsort(self.X.sum(axis=1))[[len(self.X) // 2, -1, 0][asked]])
        distance = np.abs(self.X @ self.weights - self.cuts[asked % len(self.cuts)])
        distance[list(self.answers)] = np.inf
        return int(distance.argmin())

    def tell(self, row: int, grade: int) -> None:
        self.answers[row] = grade
        columns, cuts = len(self.weights), len(self.cuts)
        # One two-class case for each answer and cut, turned so that a right margin is positive.
        cases = np.array(
            [
                np.append(self.X[row], -np.eye(cuts)[cut]) * (1 if grade > cut else -1)
                for row, grade in self.answers.items()
                for cut in range(cuts)
            ]
        )
        centre, pull = np.repeat([[0.5, 0], [0.1, 0.001]], [columns, cuts], axis=1)

        def loss(both: np.ndarray) -> tuple[float, np.ndarray]:
            margins, off = cases @ both, both - centre
            value = np.logaddexp(0, -margins).sum() + pull @ off**2 / 2
            return value, pull * off - expit(-margins) @ cases

        bounds = [(0, None)] * columns + [(None, None)] * cuts
        found = minimize(loss, 2 * centre, jac=True, bounds=bounds).x
        self.weights, self.cuts = np.split(found, [columns])

    def predict(self, X: np.ndarray) -> np.ndarray:
        return (self.scaler.transform(X) @ self.weights > self.cuts[:, None]).sum(axis=0)


class Herding:
    """scikit-activeml's MaxHerding on standardised columns, with a positive ridge model."""

    def __init__(self, X: np.ndarray, n_grades: int, random_state: int) -> None:
        self.scaler, self.n_grades = StandardScaler().fit(X), n_grades
        self.X, self.y = self.scaler.transform(X), np.full(len(X), np.nan)
        self.strategy = MaxHerding(random_state=random_state)

    def ask(self) -> int:
        return int(self.strategy.query(self.X, self.y)[0])

    def tell(self, row: int, grade: int) -> None:
        self.y[row] = grade

    def predict(self, X: np.ndarray) -> np.ndarray:
        known = ~np.isnan(self.y)
        model = Ridge(positive=True).fit(self.X[known], self.y[known])
        return rounded(model.predict(self.scaler.transform(X)), self.n_grades)


def lightgbm(columns: int, threads: int | None = None) -> LGBMRegressor:
    """Monotone LightGBM regression with its default 100 trees."""
    return LGBMRegressor(monotone_constraints=[1] * columns, verbose=-1, n_jobs=threads)


def rounded(scores: np.ndarray, n_grades: int) -> np.ndarray:
    return np.clip(np.round(scores), 0, n_grades - 1)
