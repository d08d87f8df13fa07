"""The engineers' usual method, AK-MCS, with the `ask`, `tell` and `predict` of a learner.

It starts with a Latin hypercube. Then it fits a Gaussian process with a constant mean and a length
for each input, and runs the point whose side of the limit is least sure.
"""

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.optimize import minimize
from scipy.spatial.distance import cdist
from scipy.stats import qmc, rankdata

FIRST_RUNS = 8
USUAL_LENGTH = 1.5  # as a logarithm, in deviations of an input


class Kriging:
    """If `noisy`, it also learns a noise, by maximum likelihood like the lengths."""

    def __init__(self, X: np.ndarray, limit: float, seed: int, noisy: bool = False) -> None:
        self.limit, self._centre, self._spread = limit, X.mean(axis=0), X.std(axis=0)
        self._pool, columns = (X - self._centre) / self._spread, X.shape[1]
        design = qmc.LatinHypercube(columns, seed=seed).random(FIRST_RUNS)
        self._first = cdist(design, rankdata(X, axis=0) / len(X)).argmin(axis=1).tolist()
        noise = (-18.0, -2.0 if noisy else -18.0)
        self._bounds = [(-1.0, 5.5)] * columns + [noise]
        self._logs = self._usual = np.append(np.full(columns, USUAL_LENGTH), np.mean(noise))
        self.rows: list[int] = []
        self._numbers: list[float] = []

    def ask(self) -> int:
        if waiting := [row for row in self._first if row not in self.rows]:
            return waiting[0]
        mean, deviation = self._at(self._pool)
        doubt = deviation / np.abs(mean - self.limit).clip(1e-300)
        doubt[self.rows] = -1
        return int(doubt.argmax())

    def tell(self, row: int, *, number: float) -> None:
        self.rows.append(row)
        self._numbers.append(number)
        if len(self.rows) >= FIRST_RUNS:
            known = self._pool[self.rows]
            self._gaps = np.square(known[:, None] - known)
            options = {"jac": True, "bounds": self._bounds, "options": {"maxiter": 40}}
            fits = [minimize(self._cost, start, **options) for start in (self._logs, self._usual)]
            self._logs = min(fits, key=lambda fit: fit.fun).x
            self._cost(self._logs)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self._at((X - self._centre) / self._spread)[0] >= self.limit

    def _cost(self, logs: np.ndarray) -> tuple[float, np.ndarray]:
        """Minus the log likelihood, with the mean and the variance at their best; and its slope."""
        y, steepness, noise = np.array(self._numbers), np.exp(-2 * logs[:-1]), np.exp(logs[-1])
        likeness, one = np.exp(self._gaps @ steepness / -2), np.eye(len(y))
        self._factor = cho_factor(likeness + noise * one, lower=True, check_finite=False)
        precision = cho_solve(self._factor, one, check_finite=False)
        self._mean = (precision @ y).sum() / precision.sum()
        self._weights = precision @ (y - self._mean)
        self._variance = (y - self._mean) @ self._weights / len(y) + 1e-300
        pull = (precision - np.outer(self._weights, self._weights) / self._variance) / 2
        by_length = np.tensordot(pull * likeness, self._gaps) * steepness
        cost = len(y) * np.log(self._variance) / 2 + np.log(self._factor[0].diagonal()).sum()
        return cost, np.append(by_length, noise * pull.trace())

    def _at(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        lengths = np.exp(self._logs[:-1])
        apart = cdist(self._pool[self.rows] / lengths, points / lengths, "sqeuclidean")
        likeness = np.exp(apart / -2)
        explained = solve_triangular(self._factor[0], likeness, lower=True, check_finite=False)
        left = (1 - np.einsum("ij,ij->j", explained, explained)).clip(1e-12)
        return self._mean + self._weights @ likeness, np.sqrt(self._variance * left)
