"""Each measure of a question's worth, against a slow twin."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import entropy

from monograde import Learner
from monograde.learning.strategies import worth
from tests.learning.slow import below, consistent_case

DRAWS, BANDS = 20, 3


def chances(seed, rows):
    """(draws, bands, rows)"""
    drawn = np.random.default_rng(seed).dirichlet([0.3] * BANDS, (DRAWS, rows))
    return drawn.transpose(0, 2, 1).astype(np.float32)


def midway(seed):
    X, y, k = consistent_case(seed, rows=40, columns=3)
    learner = Learner(X, k)
    learner.tell(0, y[0])
    state = learner.state
    return state, state.open, state.posterior.reach(*state.placed(state.open), adherence=1)


@pytest.mark.parametrize("seed", range(3))
def test_information_is_the_entropy_that_knowing_the_draw_would_remove(seed):
    asked = chances(seed, 6)
    slow = [
        entropy(asked[..., row].mean(axis=0)) - np.mean([entropy(d) for d in asked[..., row]])
        for row in range(6)
    ]
    assert worth.information(asked) == pytest.approx(slow, abs=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_a_lesson_is_the_expected_square_of_the_move_of_the_targets(seed):
    targets, counts = chances(seed, 5), np.array([1, 2, 1, 5, 1])
    passing, slow = targets.cumsum(axis=1)[:, :-1].astype(float), np.zeros(5)
    share = passing.mean(axis=0) @ counts / counts.sum()
    for row, answer, cut, target in product(range(5), range(BANDS), range(BANDS - 1), range(5)):
        weights, own = targets[:, answer, row], passing[:, cut, target]
        pulls = weights * (own - own.mean())
        square = sum(pulls[a] * pulls[b] for a in range(DRAWS) for b in range(DRAWS) if a != b)
        counted = (
            counts[target] / counts.sum() / np.sqrt(share[cut] * (1 - share[cut]) + worth.RARE)
        )
        slow[row] += counted * square / (weights.sum() + 1) / DRAWS
    assert (slow > 0).any()
    assert worth.lesson(targets, targets, counts) == pytest.approx(slow.clip(0), abs=1e-6)


def test_a_pending_question_leaves_its_like_little_to_teach():
    sides = (
        np.random.default_rng(0).random((200, 2)) < 0.5
    )  # two rows that say nothing of each other
    asked = np.stack([~sides, sides], axis=1).astype(np.float32)
    alone = worth.lesson(asked, asked, np.ones(2))
    after = worth.lesson(asked, asked, np.ones(2), pending=asked[..., :1])
    assert after[0] < alone[0] / 20 and after[1] == pytest.approx(alone[1], rel=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_doubt_removed_is_the_variance_that_comparable_rows_lose(seed):
    state, rows, reach = midway(seed)
    ranks, weights = state.ranks[rows], state.counts[rows] / state.counts[rows].max()
    slow = np.zeros(len(rows))
    for x, other, cut in product(range(len(rows)), range(len(rows)), range(reach.shape[1])):
        p, q = reach[x, cut], reach[other, cut]
        if below(ranks[other], ranks[x]) or below(ranks[x], ranks[other]):
            slow[x] += weights[other] * (min(p, q) - p * q) ** 2 / (p * (1 - p) + 1e-9)
    assert worth.doubt_removed(state, rows, reach) == pytest.approx(slow, rel=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_eliminations_is_a_geometric_mean_over_the_answers(seed):
    state, rows, reach = midway(seed)
    ranks, lower, upper, slow = state.ranks[rows], state.lower[rows], state.upper[rows], []
    for x in range(len(rows)):
        each, typical = -np.diff([1, *reach[x], 0]), 1.0
        for grade in range(lower[x], upper[x] + 1):
            gone = sum(
                below(ranks[j], ranks[x]) * max(upper[j] - grade, 0)
                + below(ranks[x], ranks[j]) * max(grade - lower[j], 0)
                for j in range(len(rows))
            )
            typical *= gone ** each[grade]
        slow.append(typical * np.sqrt(entropy(each)))
    assert worth.eliminations(state, rows, reach) == pytest.approx(slow, rel=0.01)
