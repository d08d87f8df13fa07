"""What monograde's default is measured against. Each has `Learner`'s ask, tell and predict."""

import numpy as np
from lightgbm import LGBMRegressor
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
