"""One repetition of each experiment. Each holds out a third of its rows as the test set."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

from benchmarks.datasets import Dataset, load
from benchmarks.papers.published import TABLE_6
from monograde import Learner
from monograde.models import ConeRegressor, IntervalNeighborsClassifier
from monograde.order import (
    comparability,
    count_lower_sets,
    make_matrix_data,
    make_normal_data,
    relabel,
)

CURVE = (1, 2, 3, 5, 7, 10, 15, 20, 30, 40, 50)  # the questions after which accuracy is drawn
COMPARABILITIES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
CONE_SETS = (*TABLE_6, "esl", "era", "lev", "swd", "red_list_excerpt")
RELABELLED = ("auto_mpg", "cpu", "windsor_housing", "pima")
BASELINES = ("greedy", "random", "random-no-inference")
MODELS = {
    "cone": ConeRegressor,
    "reduced cone": partial(ConeRegressor, reduced=True),
    "tree": partial(DecisionTreeRegressor, min_samples_leaf=5, random_state=0),
    "linear": lambda: make_pipeline(SimpleImputer(keep_empty_features=True), LinearRegression()),
}


class Result(NamedTuple):
    """`at` is a number of questions, or a percentage settled if `measure` is "questions"."""

    setting: str
    method: str
    measure: str
    at: int
    value: float


class Split:
    """A pool of two thirds of the rows, and a test set of the rest."""

    def __init__(self, setting: str, X: np.ndarray, y: np.ndarray, n_grades: int, seed: int):
        self.setting, self.n_grades, self.seed = setting, n_grades, seed
        pool, test = np.split(np.random.default_rng(seed).permutation(len(y)), [len(y) * 2 // 3])
        self.X, self.y, self.X_test, self.y_test = X[pool], y[pool], X[test], y[test]

    def accuracy(self, lower: np.ndarray, upper: np.ndarray, ambiguity: float) -> float:
        """The test accuracy of Algorithm 1, trained on these bounds of the pool."""
        model = IntervalNeighborsClassifier(ambiguity=ambiguity, grades=range(self.n_grades))
        predicted = model.fit(self.X, lower, y_high=upper).predict(self.X_test)
        return 100 * float(np.mean(predicted == self.y_test))

    def compare(
        self, strategies: Sequence[str], scored: Sequence[int], shares: Sequence[int] = ()
    ) -> list[Result]:
        """Each strategy's results, and the accuracy with the whole pool graded."""
        results = [Result(self.setting, "all", "accuracy", 0, self.accuracy(self.y, self.y, 0))]
        for strategy in strategies:
            own_shares = () if strategy == "random-no-inference" else shares
            results += [
                Result(self.setting, strategy, *r) for r in self._play(strategy, scored, own_shares)
            ]
        return results

    def _play(
        self, strategy: str, scored: Sequence[int], shares: Sequence[int]
    ) -> Iterator[tuple[str, int, float]]:
        """Measure after each count in `scored`, and go on until each of `shares` is settled."""
        waiting = list(shares)
        for asked, (lower, upper) in enumerate(self._bounds(strategy), start=1):
            settled = 100 * np.count_nonzero(lower == upper) / len(lower)
            while waiting and settled >= waiting[0]:
                yield "questions", waiting.pop(0), asked
            if asked in scored:
                yield "settled", asked, settled
                yield "accuracy", asked, self.accuracy(lower, upper, ambiguity=0)
                if self.n_grades > 3:  # with fewer grades, a = 1/2 admits no range
                    yield "partial", asked, self.accuracy(lower, upper, ambiguity=0.5)
            if not waiting and asked >= max(scored, default=0):
                return

    def _bounds(self, strategy: str) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The bounds after each question. They stay as they are once nothing is left to ask."""
        learner = Learner(self.X, self.n_grades, strategy=strategy, random_state=self.seed)
        asked = np.zeros(len(self.y), dtype=bool)
        while True:
            if (row := learner.ask()) is not None:
                learner.tell(row, self.y[row])
                asked[row] = True
            if strategy == "random-no-inference":
                yield np.where(asked, self.y, 0), np.where(asked, self.y, self.n_grades - 1)
            else:
                yield learner.lower, learner.upper


def matrix(density: float, seed: int) -> list[Result]:
    """Table 4 and Figure 1."""
    split = Split(f"matrix {density}", *make_matrix_data(50, density, 2, _draws(seed)), 2, seed)
    return split.compare(["gbs", *BASELINES], CURVE, (20, 50, 80, 100))


def information(density: float, seed: int) -> list[Result]:
    """The bits in the grades of `matrix`'s pool. No strategy asks fewer questions on average.

    All lower sets of the matrix are equally likely. Those that agree with the pool's grades
    differ only in the test rows that these leave open.
    """
    X, y = make_matrix_data(50, density, 2, _draws(seed))
    split = Split(f"matrix {density}", X, y, 2, seed)
    test = split.X_test[:, None]
    low = (test <= split.X[split.y == 0]).all(axis=2).any(axis=1)
    high = (test >= split.X[split.y == 1]).all(axis=2).any(axis=1)
    agreeing = count_lower_sets(split.X_test[~low & ~high])
    return [Result(split.setting, "all", "bits", 0, math.log2(count_lower_sets(X) / agreeing))]


def normal(n_grades: int, share: float, scored: Sequence[int], seed: int) -> list[Result]:
    """Table 5, and Figures 2 and 3."""
    X, y = make_normal_data(200, share, n_grades, _draws(seed))
    return Split(f"normal {n_grades} {share}", X, y, n_grades, seed).compare(BASELINES, scored)


def properties(name: str, data: Dataset) -> list[Result]:
    """Table 6."""
    share = comparability(np.unique(data.X, axis=0))
    facts = {"n": len(data.y), "k": data.n_grades, "columns": data.X.shape[1], "c": share}
    return [Result(name, "table", fact, 0, value) for fact, value in facts.items()]


def real(name: str, X: np.ndarray, y: np.ndarray, n_grades: int, seed: int) -> list[Result]:
    """Tables 7 and 8."""
    split = Split(name, X, y, n_grades, seed)
    if name == "ohsumed_q3":
        return split.compare(["greedy", "gbs", "random"], (5, 10, 20), (20, 50, 80, 100))
    return split.compare(["greedy", "random"], (5, 10, 20), (20, 50, 80))


def relabelled(name: str, X: np.ndarray, y: np.ndarray, n_grades: int, seed: int) -> list[Result]:
    """Part of Table 8 again, where `y` is the highest optimal relabelling, not the lowest."""
    return Split(f"{name}, highest", X, y, n_grades, seed).compare(["greedy"], (5,), (20, 80))


def cones(name: str, X: np.ndarray, y: np.ndarray, n_grades: int, seed: int) -> list[Result]:
    """The slides' comparison: the mean absolute error of each model's rounded score."""
    split, results = Split(name, X, y, n_grades, seed), []
    parts = {"learning": (split.X, split.y), "testing": (split.X_test, split.y_test)}
    for method, make in MODELS.items():
        model = make().fit(split.X, split.y)
        for measure, (rows, truth) in parts.items():
            grades = np.clip(np.floor(model.predict(rows) + 0.5), 0, n_grades - 1)
            results.append(Result(name, method, measure, 0, np.abs(grades - truth).mean()))
    return results


def files(folder: Path) -> list[Path]:
    """The files that `tasks` reads."""
    return [folder / f"{name}.{suffix}" for name in CONE_SETS for suffix in ("csv", "toml")]


def tasks(folder: Path, repetitions: int) -> list[Callable[[], list[Result]]]:
    """All the work, in independent pieces."""
    once = []
    repeated = [partial(task, density) for task in (matrix, information) for density in (0.2, 0.5)]
    repeated += [partial(normal, n_grades, 0.5, CURVE) for n_grades in (5, 7)]
    repeated += [partial(normal, 4, share, (7,)) for share in COMPARABILITIES]
    for name in TABLE_6:
        data = load(folder, name)
        once.append(partial(properties, name, data))
        repeated.append(partial(real, name, data.X, data.y, data.n_grades))
    for name in CONE_SETS:
        data = load(folder, name, known="truth")
        repeated.append(partial(cones, name, data.X, data.y, data.n_grades))
        if name in RELABELLED:
            highest = -relabel(-data.X, -data.y)
            repeated.append(partial(relabelled, name, data.X, highest, data.n_grades))
    return once + [partial(task, seed) for seed in range(repetitions) for task in repeated]


def _draws(seed: int) -> np.random.Generator:
    """Random numbers for making data, independent of those that split it."""
    return np.random.default_rng([seed, 2014, 1])
