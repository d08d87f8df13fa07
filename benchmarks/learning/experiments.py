"""One repetition of each experiment, as rows for a frame. The recorded grades answer."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.datasets import Dataset, load
from benchmarks.learning import rivals
from monograde import Learner
from monograde.models import MonotoneClassifier

Rows = list[dict[str, Any]]

GROUPS = {
    "consistent": ("auto_mpg", "cpu", "haberman", "windsor_housing", "pima"),
    "human": ("esl", "era", "lev", "swd"),
    "other": ("breast_wisconsin", "balance_scale", "car_evaluation", "ssvc_coordinator_triage"),
}
SETTLED = (
    *("ssvc_deployer", "ssvc_coordinator_triage", "auto_mpg", "breast_wisconsin"),
    *("balance_scale", "pima", "car_evaluation"),
)
FULL = ("era", "lev", "swd", "esl", "auto_mpg", "cpu", "windsor_housing", "car_evaluation")
METHODS = {"monograde": Learner, "paper": rivals.Paper, "herding": rivals.Herding}
SCORED = (5, 10, 20, 50)
REVIEWS = 5


def few_answers(method: str, data: Dataset, seed: int, slip: bool = False) -> Rows:
    """Test accuracy after each count in `SCORED`; for monograde, its confidence and advice too."""
    pool, test = _split(data, len(data.y) * 2 // 3, seed)
    learner = METHODS[method](data.X[pool], data.n_grades, random_state=seed)
    rng, rows = np.random.default_rng([seed, 1]), []
    wrong = rng.integers(1, 6) if slip else None
    for asked in range(1, max(SCORED) + 1):
        if (row := learner.ask()) is not None:
            grade = data.y[pool[row]]
            learner.tell(row, _slip(grade, data.n_grades, rng) if asked == wrong else grade)
        if asked in SCORED:
            right = learner.predict(data.X[test]) == data.y[test]
            rows.append({"method": method, "slip": slip, "asked": asked, "right": right.tolist()})
            if method == "monograde":
                rows[-1] |= _self_knowledge(learner, data.X[test], data.y[pool])
    return rows


def _self_knowledge(learner: Learner, X_test: np.ndarray, y_pool: np.ndarray) -> dict[str, Any]:
    advice, chances = learner.advice(), learner.predict_proba(X_test)
    return {
        "confidence": chances[np.arange(len(X_test)), learner.predict(X_test)].tolist(),
        "trusted": learner.trusted,
        "said_now": advice.right_now,
        "said_later": advice.after_ten,
        "pool_right": float(np.mean(learner.grading().grade == y_pool)),
    }


def caught(data: Dataset, seed: int) -> Rows:
    """Whether a slip among the first five answers clashes, or is among the first reviews."""
    learner, rng = Learner(data.X, data.n_grades, random_state=seed), np.random.default_rng(seed)
    wrong = rng.integers(5)
    while not learner.n_clashes and (row := learner.ask()) is not None:
        slips = len(learner.log) == wrong
        learner.tell(row, _slip(data.y[row], data.n_grades, rng) if slips else data.y[row])
    clash = learner.n_clashes > 0
    return [{"clash": clash, "caught": clash or learner.log[wrong] in learner.review()[:REVIEWS]}]


def settle(strategy: str, data: Dataset, seed: int) -> Rows:
    """The questions that settle every distinct row. The rows are shuffled, to break ties anew."""
    rows = np.random.default_rng(seed).permutation(np.unique(data.X, True, axis=0)[1])
    learner = Learner(data.X[rows], data.n_grades, strategy=strategy, random_state=seed)
    while (row := learner.ask()) is not None:
        learner.tell(row, data.y[rows[row]])
    assert (learner.lower == data.y[rows]).all() and (learner.upper == data.y[rows]).all()
    checks = learner.spot_checks.asked
    return [{"method": strategy, "questions": len(learner.log) - checks, "checks": checks}]


def fully_graded(data: Dataset, seed: int) -> Rows:
    """The mean absolute error on 30% of the rows, after learning from the other 70%."""
    train, test = _split(data, len(data.y) * 7 // 10, seed)
    models = {
        "monograde": MonotoneClassifier(grades=range(data.n_grades)),
        "lightgbm": rivals.lightgbm(data.X.shape[1], threads=1),
    }
    rows = []
    for method, model in models.items():
        scores = model.fit(data.X[train], data.y[train]).predict(data.X[test])
        error = np.abs(rivals.rounded(scores, data.n_grades) - data.y[test]).mean()
        rows.append({"method": method, "error": error})
    return rows


def _split(data: Dataset, size: int, seed: int) -> list[np.ndarray]:
    return np.split(np.random.default_rng(seed).permutation(len(data.y)), [size])


def _slip(grade: int, n_grades: int, rng: np.random.Generator) -> int:
    return int(rng.choice([other for other in (grade - 1, grade + 1) if 0 <= other < n_grades]))


def tasks(experiment: str, folder: Path) -> list[tuple[str, Callable[[int], Rows]]]:
    """For each table of an experiment, its name and what to call with each seed."""
    if experiment == "answers":
        found = []
        for group, names in GROUPS.items():
            for name in names:
                data = load(folder, name, "truth" if group == "human" else "truth_monotone")
                found += [(name, partial(few_answers, method, data)) for method in METHODS]
                if group == "consistent":
                    found.append((name, partial(few_answers, "monograde", data, slip=True)))
        return found
    if experiment == "slips":
        names = sorted(path.stem for path in folder.glob("ssvc_*.csv"))
        return [(name, partial(caught, load(folder, name))) for name in names]
    if experiment == "settling":
        tables = {name: load(folder, name) for name in SETTLED}
        return [(n, partial(settle, s, tables[n])) for n in SETTLED for s in ("auto", "greedy")]
    return [(name, partial(fully_graded, load(folder, name, "truth"))) for name in FULL]
