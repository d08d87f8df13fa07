"""Three measures of what a question is worth."""

import numpy as np

from monograde.learning.state import State
from monograde.learning.strategies.greedy import eliminated
from monograde.models.grades import grade_chances
from monograde.order.dominance import count_below

TARGETS = 200  # rows that stand for the table
PRECISION = 2**24  # `count_below` sums whole numbers


def eliminations(state: State, rows: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """The grades that an answer to each of `rows` would eliminate among them.

    Greedy takes the worst case of N(x, y), and wastes what the model knows. The plain mean over the
    model's chances gambles on long shots. This is the geometric mean, scaled down for rows whose
    answer is all but known. `reach` holds each row's chance of reaching each grade.
    """
    chances = grade_chances(reach)
    counts = eliminated(state, rows, among=rows, weights=np.ones(len(rows), int))
    typical = np.exp((chances * np.log(np.maximum(counts, 1))).sum(axis=1))
    entropy = -(chances * np.log(chances + 1e-12)).sum(axis=1)
    return typical * np.sqrt(entropy + 1e-6)


def doubt_removed(state: State, rows: np.ndarray, reach: np.ndarray) -> np.ndarray:
    """By how much an answer to each of `rows` would shrink the error of those that compare with it.

    Let x reach a grade with chance p, and a row below it with chance q. The lower row reaches it
    only if x does, so the two have covariance q (1 - p). Learning about x then takes
    q^2 (1 - p) / p from the lower row's variance. Rows above are the mirror image.
    """
    ranks, weights = state.ranks[rows], state.counts[rows, None] / state.counts[rows].max()
    passes, fails = reach, 1 - reach
    below = count_below(ranks, ranks, PRECISION * weights * passes**2) / PRECISION
    above = count_below(-ranks, -ranks, PRECISION * weights * fails**2) / PRECISION
    variance = passes * fails
    squares = below * fails**2 + above * passes**2 - weights * variance**2  # x is in both sums
    return np.maximum((squares / (variance + 1e-9)).sum(axis=1), 1e-9)


def lesson(
    state: State, rows: np.ndarray, rng: np.random.Generator, adherence: float | None = None
) -> np.ndarray:
    """By how much an answer to each of `rows` would shrink the model's error over the table.

    An answer reweights the draws, which moves every row's chance of reaching each grade. The
    expected square of that move is the expected fall in the ranked probability score.
    """
    inverse = state.pool.inverse
    sample = inverse[rng.choice(len(inverse), min(len(inverse), TARGETS), replace=False)]
    targets, copies = np.unique(sample, return_counts=True)
    spread = state.posterior.reach_by_draw(*state.placed(targets))
    spread -= spread.mean(axis=2, keepdims=True)
    spread *= np.sqrt(copies)[:, None, None]
    draws = spread.shape[2]
    spread = spread.reshape(-1, draws).astype(np.float32)
    if state.pending:
        spread = spread @ _left_to_learn(state)

    chances = grade_chances(state.posterior.reach_by_draw(*state.placed(rows), adherence))
    weights = chances.reshape(-1, draws).astype(np.float32)  # a line for each row and answer
    moves = np.einsum("ij,ij->i", weights @ (spread.T @ spread), weights)
    by_answer = moves / (weights.sum(axis=1) + 1e-6)
    return np.maximum(by_answer.reshape(len(rows), -1).sum(axis=1), 1e-12)


def _left_to_learn(state: State) -> np.ndarray:
    """The linear map that takes from the draws' spread what the pending answers will explain."""
    chances = grade_chances(
        state.posterior.reach_by_draw(*state.placed(np.array(state.pending)), 0)
    )
    grades = np.arange(state.n_grades)
    mean = grades @ chances  # (pending, draws)
    noise = (grades**2 @ chances - mean**2).mean(axis=1)
    draws = mean.shape[1]
    signal = (mean - mean.mean(axis=1, keepdims=True)) / np.sqrt(draws * noise)[:, None]
    return np.linalg.inv(np.eye(draws) + signal.T @ signal).astype(np.float32)
