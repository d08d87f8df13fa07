"""One run of one method on one table. The recorded grades answer, even outside a row's bounds."""

from collections.abc import Collection
from typing import Any

import numpy as np
from sklearn.metrics import f1_score

from benchmarks.learning import rivals
from benchmarks.learning.problems import Problem
from monograde import Learner
from monograde.learning.claims.directions import names_with
from monograde.models import MonotoneClassifier

Rows = list[dict[str, Any]]

METHODS = {
    "monograde": Learner,
    "logistic": rivals.Logistic,
    "paper": rivals.Paper,
    "herding": rivals.Herding,
}
REVIEWS = 5


def few_answers(
    problem: Problem,
    seed: int,
    scored: Collection[int],
    method: str = "monograde",
    slips: float = 0.0,
    blanks: float = 0.0,
    shares: str | None = None,
) -> Rows:
    """A random two thirds of the rows are asked about, and the rest scored after so many answers.

    `slips` of the answers are off by a grade, and `blanks` of the cells are blank. The learner may
    be told the "right" `shares`, or "wrong" ones: those of the next grade, round the circle.
    """
    X, y, n_grades = problem
    pool, test = _split(y, len(y) * 2 // 3, seed)
    rng, rows = np.random.default_rng([seed, 1]), []
    X = np.where(rng.random(X.shape) < blanks, np.nan, X) if blanks else X
    options = {"shares": _shares(y, n_grades, shares == "wrong")} if shares else {}
    learner = METHODS[method](X[pool], n_grades, random_state=seed, **options)
    for asked in range(1, max(scored) + 1):
        if (row := learner.ask()) is not None:
            grade = y[pool[row]]
            learner.tell(row, _slip(grade, n_grades, rng) if rng.random() < slips else grade)
        if asked in scored:
            found = {"method": method, "shares": shares or "none", "seed": seed, "asked": asked}
            if method == "monograde":
                grading, advice = learner.grading(X[test]), learner.advice()
                predicted = grading.predicted
                found |= {
                    "confidence": grading.chances[np.arange(len(test)), predicted].tolist(),
                    "half_blank": (np.isnan(X[test]).mean(axis=1) >= 0.5).tolist(),
                    "stop": advice.stop,
                    "advice_error": advice.right_now - np.mean(learner.grading().grade == y[pool]),
                }
            else:
                predicted = learner.predict(X[test])
            f1 = f1_score(y[test], predicted, labels=np.unique(y[test]), average="macro")
            right = predicted == y[test]
            rows.append(found | {"right": right.tolist(), "accuracy": 100 * right.mean()})
            rows[-1] |= {"error": 100 - rows[-1]["accuracy"], "f1": 100 * f1}
    return rows


def reversed_column(columns: int, seed: int, turned: bool, answers: int = 40) -> Rows:
    """Whether the first column of a weighted sum is named as reversed, and whether another is."""
    rng = np.random.default_rng([seed, columns])
    X = rng.normal(size=(1000, columns))
    score = X @ np.append(1, rng.uniform(0.5, 1.5, columns - 1))
    y = np.searchsorted(
        np.quantile(score, [[0.8], [0.5, 0.85], [0.25, 0.5, 0.75]][seed % 3]), score
    )
    X[:, 0] *= -1 if turned else 1
    learner, named = Learner(X, y.max() + 1, random_state=seed), set()
    for asked in range(1, answers + 1):
        if (row := learner.ask()) is not None:
            learner.tell(row, y[row])
        if asked % 10 == 0:
            named |= set(names_with("reversed", learner.suspects()))
    guilty = {learner.cases.coding.features[0].column} if turned else set()
    return [{"turned": turned, "named": bool(named & guilty), "alarm": bool(named - guilty)}]


def caught(problem: Problem, seed: int) -> Rows:
    """Whether a slip among the first five answers clashes, or is among the first reviews."""
    X, y, n_grades = problem
    learner, rng = Learner(X, n_grades, random_state=seed), np.random.default_rng(seed)
    wrong = rng.integers(5)
    while not learner.n_clashes and (row := learner.ask()) is not None:
        learner.tell(row, _slip(y[row], n_grades, rng) if len(learner.log) == wrong else y[row])
    clash = learner.n_clashes > 0
    return [{"clash": clash, "caught": clash or learner.log[wrong] in learner.review()[:REVIEWS]}]


def settle(problem: Problem, seed: int, strategy: str) -> Rows:
    """The questions that settle every distinct row. The rows are shuffled, to break ties anew."""
    X, y, n_grades = problem
    rows = np.random.default_rng(seed).permutation(np.unique(X, True, axis=0)[1])
    learner = Learner(X[rows], n_grades, strategy=strategy, random_state=seed)
    while (row := learner.ask()) is not None:
        learner.tell(row, y[rows[row]])
    assert (learner.lower == y[rows]).all() and (learner.upper == y[rows]).all()
    return [{"method": strategy, "questions": len(learner.log) - learner.spot_checks.asked}]


def fully_graded(problem: Problem, seed: int) -> Rows:
    """The mean absolute error on 30% of the rows, after learning from the other 70%."""
    X, y, n_grades = problem
    train, test = _split(y, len(y) * 7 // 10, seed)
    models = {
        "monograde": MonotoneClassifier(grades=range(n_grades)),
        "lightgbm": rivals.lightgbm(X.shape[1], threads=1),
    }
    rows = []
    for method, model in models.items():
        scores = model.fit(X[train], y[train]).predict(X[test])
        error = np.abs(rivals.rounded(scores, n_grades) - y[test]).mean()
        rows.append({"method": method, "error": error})
    return rows


def _split(y: np.ndarray, size: int, seed: int) -> list[np.ndarray]:
    return np.split(np.random.default_rng(seed).permutation(len(y)), [size])


def _slip(grade: int, n_grades: int, rng: np.random.Generator) -> int:
    return int(rng.choice([other for other in (grade - 1, grade + 1) if 0 <= other < n_grades]))


def _shares(y: np.ndarray, n_grades: int, wrong: bool) -> dict[int, float]:
    """Of every grade but the commonest."""
    counts = np.roll(np.bincount(y, minlength=n_grades) + 1, wrong)
    return {g: float(n / counts.sum()) for g, n in enumerate(counts) if g != counts.argmax()}
