from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from scipy.stats import chisquare

from monograde.errors import LimitError, MonogradeError
from monograde.order import (
    comparability,
    covers,
    make_matrix_data,
    make_normal_data,
    sample_monotone,
    sampling,
)
from tests.order.brute_force import (
    PAPER_CELLS,
    at_most,
    clash_matrix,
    monotone_gradings,
    small_tables,
)

ORDERS = {
    "chain": ([[0], [1], [2]], 4),
    "diamond": ([[0, 0], [0, 1], [1, 0], [1, 1]], 3),
    "zigzag with a tie": ([[1, 2], [0, 2], [1, 0], [2, 1], [0, 2]], 3),
    "fork": ([[0, 0], [0, 1], [1, 0]], 4),
    "cube": (list(product(range(2), repeat=3)), 2),
    "paper": (PAPER_CELLS, 2),
}


def uniformity(draw, X, n_grades):
    """The chi-square test's p-value against all monotone gradings."""
    rng = np.random.default_rng(0)
    seen = Counter(tuple(draw(X, n_grades, rng)) for _ in range(2000))
    counts = [seen[tuple(grading)] for grading in monotone_gradings(X, n_grades)]
    assert sum(counts) == 2000
    return chisquare(counts).pvalue


def stop_at_first_meeting(X, n_grades, rng):
    """The classic mistake: the same chain, run forward until the two extremes meet."""
    rows, inverse = np.unique(X, axis=0, return_inverse=True)
    diagram = covers.find_covers(rows)
    lower, upper = np.zeros(len(rows), np.int64), np.full(len(rows), n_grades - 1, np.int64)
    lowest, highest = lower.copy(), upper.copy()
    while not np.array_equal(lowest, highest):
        seed = rng.integers(2**63)
        for grades in lowest, highest:
            sampling._run(grades, diagram, lower, upper, seed, 1)
    return lowest[inverse]


@pytest.mark.parametrize("name", ORDERS)
def test_draws_are_uniform(name):
    assert uniformity(sample_monotone, *ORDERS[name]) > 0.001


@pytest.mark.parametrize("name", ORDERS)
def test_the_same_test_catches_a_sampler_that_stops_at_the_first_meeting(name):
    assert uniformity(stop_at_first_meeting, *ORDERS[name]) < 0.001


@given(small_tables(max_rows=100, max_columns=4))
def test_covers_are_the_pairs_with_nothing_between(X):
    X = np.unique(X, axis=0)[::-1]
    strict = at_most(X) & ~np.eye(len(X), dtype=bool)
    direct = strict & ~(strict @ strict)
    rows, starts, splits = covers.find_covers(X)
    for i in range(len(X)):
        assert sorted(rows[starts[i] : splits[i]]) == np.flatnonzero(direct[:, i]).tolist()
        assert sorted(rows[splits[i] : starts[i + 1]]) == np.flatnonzero(direct[i]).tolist()


def test_a_limit_gives_an_error_or_the_same_draw():
    X = np.random.default_rng(0).integers(9, size=(150, 3))
    draw = sample_monotone(X, 5, 1)
    assert not clash_matrix(X, draw, draw).any()
    assert np.array_equal(sample_monotone(X, 5, 1, max_steps=10**8), draw)
    assert not np.array_equal(sample_monotone(X, 5, 2), draw)
    with pytest.raises(LimitError, match="Raise max_steps"):
        sample_monotone(X, 5, 1, max_steps=5000)


def test_too_many_rows_or_covers_are_refused(monkeypatch):
    with pytest.raises(LimitError, match="20,000 distinct rows"):
        sample_monotone(np.arange(20_001)[:, None], 2)
    monkeypatch.setattr(covers, "MAX_COVERS", 50)
    antichain = np.column_stack([np.arange(10), -np.arange(10)])
    with pytest.raises(LimitError, match="More than 50 pairs"):
        sample_monotone(np.vstack([antichain, antichain + 10]), 2)


def test_estimated_shares_are_near_the_exact_ones_within_bounds():
    X = np.array(list(product(range(2), repeat=3)))
    lower, upper = X[:, 0], np.where(X[:, 1] == 0, 2, 3)
    gradings = monotone_gradings(X, 4)
    gradings = gradings[((lower <= gradings) & (gradings <= upper)).all(axis=1)]
    exact = (gradings[:, :, None] == np.arange(4)).mean(axis=0)
    estimate = sampling.grade_shares(X, lower, upper, np.random.default_rng(0))
    assert estimate == pytest.approx(exact, abs=0.05)
    assert not estimate[exact == 0].any()


def test_matrix_data():
    X, y = make_matrix_data(20, 0.2, random_state=0)
    assert len(np.unique(X, axis=0)) == len(X) == 80
    assert (X.min(), X.max(), set(y)) == (0, 19, {0, 1})
    assert not clash_matrix(X, y, y).any()


@pytest.mark.parametrize("share", [0, 0.2, 0.5, 0.9, 1])
def test_normal_data_has_the_comparability_asked_for(share):
    X, y = make_normal_data(200, share, n_grades=4, random_state=0)
    assert comparability(X) == pytest.approx(share, abs=0.05)
    assert set(y) == {0, 1, 2, 3}
    assert not clash_matrix(X, y, y).any()


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: sample_monotone([[0], [1]], 1), "n_grades must be a whole number from 2"),
        (lambda: sample_monotone([[0], [1]], 2.5), "not 2.5"),
        (lambda: sample_monotone([[0], [np.nan]], 2), "NaN"),
        (lambda: make_matrix_data(0, 0.5), "size must be"),
        (lambda: make_matrix_data(5, 1.5), "density must lie"),
        (lambda: make_normal_data(5, float("nan")), "comparability must lie"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(MonogradeError, match=cause):
        call()
