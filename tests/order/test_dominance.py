import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from monograde.errors import MonogradeError
from monograde.order import comparability, dominance_counts
from monograde.order.dominance import count_below, first_below, minimal_rows, related
from monograde.order.ranks import as_ranks, distinct_rows

tables = arrays(
    np.int32, st.tuples(st.integers(1, 25), st.integers(1, 4)), elements=st.integers(-2, 2)
)


def slow_below(points, queries):
    """[q, p]: point p is below query q."""
    return (points[None] <= queries[:, None]).all(axis=2)


@given(tables)
def test_counts_match_all_pairs(X):
    below = slow_below(X, X)
    down, up = dominance_counts(X)
    assert down.tolist() == below.sum(axis=1).tolist()
    assert up.tolist() == below.sum(axis=0).tolist()


@pytest.mark.parametrize("columns", [1, 2, 3, 6])
@pytest.mark.parametrize("levels", [4, 5000])
@pytest.mark.parametrize(("n_points", "n_queries"), [(2500, 1500), (9000, 7), (40, 30000)])
def test_every_kernel_matches_all_pairs(columns, levels, n_points, n_queries):
    rng = np.random.default_rng(0)
    points = 2 * rng.integers(-levels, levels, (n_points, columns))
    queries = rng.integers(-2 * levels - 3, 2 * levels + 3, (n_queries, columns))
    weights = rng.integers(0, 9, (n_points, 2))
    below = slow_below(points, queries)
    assert np.array_equal(count_below(points, queries), below.sum(axis=1))
    assert np.array_equal(count_below(points, queries, weights), below @ weights)
    first = np.where(below.any(axis=1), below.argmax(axis=1), -1)
    assert np.array_equal(first_below(points, queries), first)
    down, up = related(points, queries[0])
    assert np.array_equal(down, below[0])
    assert np.array_equal(up, (points >= queries[0]).all(axis=1))


def test_no_points_or_no_queries():
    none, some = np.empty((0, 2), np.int32), np.ones((3, 2), np.int32)
    assert count_below(none, some).tolist() == [0, 0, 0]
    assert first_below(none, some).tolist() == [-1, -1, -1]
    assert count_below(some, none).size == first_below(some, none).size == 0


@given(tables)
def test_distinct_and_minimal_rows(X):
    rows = [tuple(row) for row in X]
    first, inverse = distinct_rows(X)
    assert first.tolist() == sorted({rows.index(row) for row in rows})
    assert np.array_equal(X[first][inverse], X)
    below = slow_below(X, X)
    assert minimal_rows(X).tolist() == [i for i in first if not (below[i] & ~below[:, i]).any()]


@given(tables)
def test_comparability_is_over_distinct_rows(X):
    rows = np.unique(X, axis=0)
    below = slow_below(rows, rows)
    pairs = (below | below.T)[np.triu_indices(len(rows), 1)]
    assert comparability(X) == pytest.approx(pairs.mean() if len(pairs) else 1)


def test_long_integers_keep_their_order():
    assert as_ranks(np.array([[2**60 + 1], [2**60]])).tolist() == [[1], [0]]


@pytest.mark.parametrize(
    ("X", "cause"),
    [([[1, np.nan]], r"X\[0, 1\] is NaN"), ([1, 2], "shape"), ([["a"]], "text"), ([[1], []], "X")],
)
def test_bad_tables_are_refused(X, cause):
    with pytest.raises(MonogradeError, match=cause):
        dominance_counts(X)
