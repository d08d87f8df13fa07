"""Made-up grading problems of the kinds that real work has. Each seed gives another."""

from collections.abc import Callable

import numpy as np

Problem = tuple[np.ndarray, np.ndarray, int]  # values, monotone grades, and the number of grades
ROWS = 2400


def register(rng: np.random.Generator) -> np.ndarray:
    """Six to twenty loosely related columns: amounts, rates, counts, levels and flags."""
    columns = rng.integers(6, 21)
    common = rng.uniform(0, 0.7, columns) * rng.normal(size=(ROWS, 1))
    normal = common + rng.normal(size=(ROWS, columns))
    kinds = [
        lambda z: np.exp(z * rng.uniform(0.3, 1)),
        lambda z: -np.exp(-z * rng.uniform(0.3, 1)),
        lambda z: np.round(z + 6, 2),
        lambda z: np.floor(np.exp(z * 0.8) * rng.choice([0.4, 1, 4])),
        lambda z: np.digitize(z, np.sort(rng.normal(size=rng.integers(1, 5)))) + 1.0,
    ]
    return np.column_stack([kinds[rng.integers(len(kinds))](z) for z in normal.T])


def cut(score: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, int]:
    """Two to five grades. Mostly each is rarer than the one before, from either end."""
    n_grades = rng.choice([2, 3, 3, 4, 4, 5])
    shares = rng.uniform(0.05, 0.2) ** np.arange(2) if n_grades == 2 else None
    if shares is None:
        shares = rng.uniform(0.2, 0.65) ** np.arange(n_grades) * rng.uniform(0.6, 1.4, n_grades)
    shares = [shares, shares, shares[::-1], rng.permutation(shares)][rng.integers(4)]
    edges = np.quantile(score, shares.cumsum()[:-1] / shares.sum())
    grades = np.unique(np.searchsorted(edges, score), return_inverse=True)[1]
    return grades, max(grades.max() + 1, 2)


def knock_outs(rng: np.random.Generator) -> Problem:
    """Each rule lifts the cases beyond one to three thresholds."""
    X, n_grades = register(rng), rng.integers(2, 5)
    grades = np.zeros(ROWS, int)
    for rule in range(n_grades - 1 + rng.integers(1, 4)):
        size = rng.choice([1, 1, 2, 2, 3])
        kept = rng.uniform(0.02, 0.13) ** (1 / size)
        values = X[:, rng.choice(X.shape[1], size, replace=False)]
        inside = (values > np.quantile(values, 1 - kept, axis=0)).all(axis=1)
        grades[inside] = np.maximum(grades[inside], 1 + rule % (n_grades - 1))
    return (X, grades, n_grades) if rng.random() < 0.6 else (-X, n_grades - 1 - grades, n_grades)


def points(rng: np.random.Generator) -> Problem:
    """A few columns earn whole points by bands."""
    X, score = register(rng), np.zeros(ROWS)
    for values in X.T[rng.choice(X.shape[1], rng.integers(3, 7), replace=False)]:
        for edge in np.quantile(values, rng.uniform(0.1, 0.95, rng.integers(1, 4))):
            score += rng.integers(1, 4) * (values > edge)
    return X, *cut(score, rng)


def vetoes(rng: np.random.Generator) -> Problem:
    """A weighted sum gives the milder grades, and knock-outs alone give the rare last one."""
    X = register(rng)
    values = X[:, rng.choice(X.shape[1], rng.integers(2, 5), replace=False)]
    score = values / values.std(axis=0) @ rng.uniform(0.5, 1.5, values.shape[1])
    shares = np.sort(rng.uniform(0.4, 0.9, rng.integers(1, 3)))
    grades = np.unique(np.searchsorted(np.quantile(score, shares), score), return_inverse=True)[1]
    top = grades.max() + 1
    for size in rng.choice([1, 1, 2], rng.integers(1, 4)):
        values = X[:, rng.choice(X.shape[1], size, replace=False)]
        kept = rng.uniform(0.01, 0.05) ** (1 / size)
        grades[(values > np.quantile(values, 1 - kept, axis=0)).all(axis=1)] = top
    return (X, grades, top + 1) if rng.random() < 0.5 else (-X, top - grades, top + 1)


def ratio(rng: np.random.Generator) -> Problem:
    """A product of a few columns, some of them as divisors."""
    X = register(rng)
    varied = np.argsort([-len(np.unique(values)) for values in X.T])[: X.shape[1] * 2 // 3]
    values = X[:, rng.choice(varied, rng.integers(2, 5), replace=False)]
    logs = np.where(values < 0, -1, 1) * np.log(np.abs(values) + (values == 0).any(axis=0))
    return X, *cut(logs.sum(axis=1), rng)


def hierarchy(rng: np.random.Generator) -> Problem:
    """Columns of levels, joined in twos and threes by minima, maxima and means."""
    sizes = rng.integers(2, 6, rng.integers(5, 13))
    X = rng.integers(sizes, size=(ROWS, len(sizes))).astype(float)
    nodes = list((X / (sizes - 1)).T)
    while len(nodes) > 1:
        count = min(rng.integers(2, 4), len(nodes))
        parts, nodes = np.array(nodes[:count]), nodes[count:]
        extreme, blend = (
            parts.min(axis=0) if rng.random() < 0.7 else parts.max(axis=0),
            rng.random(),
        )
        joined = blend * extreme + (1 - blend) * rng.dirichlet(np.full(count, 3)) @ parts
        nodes.append(np.round(joined * 4) / 4 if nodes else joined)
    return X, *cut(nodes[0], rng)


def simulator(rng: np.random.Generator) -> Problem:
    """The worst of one to three power laws, at random points."""
    X = 1 + rng.random((ROWS, columns := rng.integers(4, 11))) * rng.uniform(0.2, 2, columns)
    powers = rng.choice([0, 0.5, 1, 1, 2], (columns, rng.integers(1, 4)))
    loads = (np.log(X) - np.log(X).mean(axis=0)) @ (powers + 0.01)
    return X, *cut(loads.max(axis=1), rng)


def judgement(rng: np.random.Generator) -> Problem:
    """Every column counts, and the grades have about even shares."""
    X, n_grades = register(rng)[:, : rng.integers(3, 9)], rng.integers(2, 7)
    ranks = np.column_stack([np.searchsorted(np.sort(c), c) for c in X.T]) / ROWS
    score = ranks @ rng.lognormal(0, 0.5, X.shape[1]) + ranks[:, 0] * ranks[:, -1]
    shares = rng.dirichlet(np.full(n_grades, 20)).cumsum()[:-1]
    return X, np.searchsorted(np.quantile(score, shares), score), n_grades


KINDS: dict[str, Callable[[np.random.Generator], Problem]] = {
    kind.__name__: kind
    for kind in (knock_outs, points, vetoes, ratio, hierarchy, simulator, judgement)
}
