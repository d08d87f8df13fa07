"""Slow, obvious twins of what the learner computes, and random cases to compare them on."""

import numpy as np
from hypothesis import strategies as st


def below(one, other):
    return all(a <= b for a, b in zip(one, other, strict=True))


def clash(X, one, other):
    return (below(X[one.row], X[other.row]) and one.low > other.high) or (
        below(X[other.row], X[one.row]) and other.low > one.high
    )


def standing(log):
    latest = {}
    for answer in log:
        latest.pop((answer.row, answer.by), None)
        latest[answer.row, answer.by] = answer
    return list(latest.values())


def bounds(X, log, n_grades, queries):
    answers = standing(log)
    sound = [one for one in answers if not any(clash(X, one, other) for other in answers)]
    lower = [max([a.low for a in sound if below(X[a.row], x)], default=0) for x in queries]
    upper = [
        min([a.high for a in sound if below(x, X[a.row])], default=n_grades - 1) for x in queries
    ]
    return lower, upper


def worst_case(X, lower, upper, row):
    """The paper's min over y of N(x, y)."""
    return min(
        sum(max(upper[j] - y, 0) for j in range(len(X)) if below(X[j], X[row]))
        + sum(max(y - lower[j], 0) for j in range(len(X)) if below(X[row], X[j]))
        for y in range(lower[row], upper[row] + 1)
    )


def consistent_case(seed, rows=None, columns=None, levels=4):
    """A table with ties, monotone grades for it, and their number."""
    rng = np.random.default_rng(seed)
    X = rng.integers(0, levels, (rows or rng.integers(1, 30), columns or rng.integers(1, 4)))
    k = int(rng.integers(2, 6))
    score = X @ rng.random(X.shape[1]) + X.min(axis=1)
    return X, np.searchsorted(np.sort(rng.choice(score, k - 1)), score), k


def noisy_case(seed, rows=300, noise=1.0, k=4):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3))
    score = X @ [0.7, 0.5, 0.5] + noise * rng.normal(size=rows)
    return X, np.searchsorted(np.quantile(score, np.arange(1, k) / k), score), k


def answer_all(learner, y, most=None):
    """Answer until the learner is done, and return the questions."""
    asked = []
    while len(asked) != most and (questions := learner.questions(1)):
        asked += questions
        learner.tell(questions[0].row, y[questions[0].row])
    return asked


seeds = st.integers(0, 10**6)
