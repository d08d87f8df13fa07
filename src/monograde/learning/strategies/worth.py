"""Measures of what a question is worth: two to the bounds, and two to the model."""

import numpy as np

from monograde.learning.evidence.state import State
from monograde.learning.strategies.greedy import eliminated
from monograde.models.grades import grade_chances
from monograde.order.dominance import count_below

BANDS = 8  # more grades than this are merged, when a lesson is worked out
RARE = 0.01  # a share below which a grade counts no more for being rarer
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


def by_band(reach: np.ndarray) -> np.ndarray:
    """(draws, bands, rows): the chance of each band of grades, from (rows, k-1, draws)."""
    reach = reach.T
    if reach.shape[1] >= BANDS:
        reach = reach[:, np.arange(1, BANDS) * (reach.shape[1] + 1) // BANDS - 1]
    chances = np.ones((len(reach), reach.shape[1] + 1, reach.shape[2]), np.float32)
    chances[:, 1:] = reach
    chances[:, :-1] -= reach
    return chances


def information(asked: np.ndarray) -> np.ndarray:
    """What an answer to each row would tell of which draw is true (Houlsby et al., 2011)."""
    mean, by_draw = asked.mean(axis=0) + 1e-6, np.zeros(asked.shape[2])
    for start in range(0, len(asked), 16):  # a few draws at a time stay in the processor's cache
        chances = asked[start : start + 16] + np.float32(1e-6)
        by_draw += np.einsum("dbr,dbr->r", chances, np.log(chances)) / len(asked)
    return np.maximum(by_draw - (mean * np.log(mean)).sum(axis=0), 1e-6)


def lesson(
    asked: np.ndarray, targets: np.ndarray, counts: np.ndarray, pending: np.ndarray | None = None
) -> np.ndarray:
    """By how much an answer to each row `asked` would shrink the model's error on the `targets`.

    An answer reweights the draws, which moves every target's chance of reaching each grade. The
    expected square of that move is the expected fall in the ranked probability score. A target
    counts `counts` times, and a cut the more, the fewer rows lie on one side of it. What the
    `pending` answers will teach is left out. All chances are as `by_band` gives them.
    """
    draws, below = len(asked), targets[:, :-1].copy()
    for band in range(1, below.shape[1]):
        below[:, band] += below[:, band - 1]
    mean, weights = below.mean(axis=0), counts / counts.sum()
    share = (mean @ weights)[:, None]
    weights = weights / np.sqrt(np.abs(share * (1 - share)) + RARE)
    spread = ((below - mean) * np.sqrt(weights, dtype=np.float32)).reshape(draws, -1)
    if pending is not None:
        spread = _left_to_learn(spread, pending)
    likeness = spread @ spread.T
    # A draw is like itself by construction: that says nothing of what an answer would reveal.
    np.fill_diagonal(likeness, 0)
    chances = asked.reshape(draws, -1)
    moves = np.einsum("ij,ij->j", likeness @ chances, chances) / (chances.sum(axis=0) + 1)
    return np.maximum(moves.reshape(asked.shape[1:]).sum(axis=0) / draws, 1e-12)


def _left_to_learn(spread: np.ndarray, pending: np.ndarray) -> np.ndarray:
    """The draws' spread, less its ridge regression on the pending rows' expected grades."""
    grades = np.arange(pending.shape[1], dtype=np.float32)
    mean = grades @ pending  # (draws, pending)
    noise = np.maximum((grades**2 @ pending - mean**2).mean(axis=0), 1e-3)
    signal = (mean - mean.mean(axis=0)) / np.sqrt(len(mean) * noise)
    ridge = np.eye(len(noise), dtype=np.float32) + signal.T @ signal
    return spread - signal @ np.linalg.solve(ridge, signal.T) @ spread
