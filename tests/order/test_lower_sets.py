from itertools import product
from math import comb

import numpy as np
import pytest
from hypothesis import given

from benchmarks.speed.lower_sets import grid_counts, shares_by_grid
from monograde.errors import LimitError, MonogradeError
from monograde.order import count_lower_sets, dominance_counts, lower_set_shares
from tests.order.brute_force import PAPER_CELLS, monotone_gradings, small_tables

# Table 1 as printed: the top line is row 4.
TABLE_1_D = [[22, 18, 10, 3], [12, 8, 7, 3], [9, 5, 4, 2], [4, 3, 2, 1]]
TABLE_1_E = [[1, 2, 3, 3], [1, 2, 5, 8], [2, 3, 8, 16], [3, 6, 14, 22]]
TABLE_1_C = [[18, 10, 3, 1], [18, 17, 9, 3], [18, 17, 13, 8], [21, 19, 16, 16]]


def printed(count):
    return [[count(i, j) for j in range(1, 5)] for i in range(4, 0, -1)]


def count_cells(keep):
    return count_lower_sets(np.reshape([cell for cell in PAPER_CELLS if keep(*cell)], (-1, 2)))


def test_table_1():
    assert count_lower_sets(PAPER_CELLS) == 22
    assert printed(lambda i, j: count_cells(lambda a, b: a <= i and b >= j)) == TABLE_1_D
    assert printed(lambda i, j: count_cells(lambda a, b: a >= i and b <= j)) == TABLE_1_E
    assert printed(lambda i, j: count_cells(lambda a, b: a > i or b > j)) == TABLE_1_C


def test_the_grid_twin_gives_table_1():
    matrices = [[row[1:5] for row in matrix[4:0:-1]] for matrix in grid_counts(set(PAPER_CELLS))]
    assert matrices == [TABLE_1_D, TABLE_1_E, TABLE_1_C]


def test_table_2():
    assert 22 * lower_set_shares(PAPER_CELLS) == pytest.approx([21, 18, 19, 10, 16, 13, 9, 3, 8, 3])


def test_table_3():
    down, up = dominance_counts(PAPER_CELLS)
    assert down.tolist() == [1, 2, 2, 4, 3, 5, 6, 8, 6, 8]
    assert up.tolist() == [10, 7, 8, 2, 6, 5, 3, 1, 2, 1]


@given(small_tables(max_rows=11, max_columns=2))
def test_counts_and_shares_match_brute_force(X):
    gradings = monotone_gradings(X, 2)
    assert count_lower_sets(X) == len(gradings)
    assert lower_set_shares(X) == pytest.approx((gradings == 0).mean(axis=0))


@pytest.mark.parametrize("values", [7, 40, 10**6])
def test_shares_match_the_grid_recurrence(values):
    X = np.random.default_rng(values).integers(values, size=(256, 2))
    assert lower_set_shares(X) == pytest.approx(shares_by_grid(X), rel=1e-10, abs=0)


def test_counts_are_exact_past_64_bits():
    count = count_lower_sets(list(product(range(60), range(50))))
    assert type(count) is int
    assert count == comb(110, 50)


def test_counts_past_the_largest_float_do_not_overflow():
    antichain = np.column_stack([np.arange(3000), -np.arange(3000)])
    assert count_lower_sets(antichain) == 2**3000
    assert lower_set_shares(antichain) == pytest.approx(np.full(3000, 0.5))


def test_a_table_without_rows_has_the_empty_set_alone():
    assert count_lower_sets(np.empty((0, 2))) == 1
    assert lower_set_shares(np.empty((0, 2))).shape == (0,)


def test_a_count_that_would_fill_the_memory_is_refused():
    with pytest.raises(LimitError, match="lower_set_shares"):
        count_lower_sets(np.column_stack([np.arange(100_000), -np.arange(100_000)]))


@pytest.mark.parametrize("count", [count_lower_sets, lower_set_shares])
@pytest.mark.parametrize(
    ("X", "cause"), [(np.eye(3), "one or two columns, but X has 3"), ([[0, np.nan]], "NaN")]
)
def test_bad_input(count, X, cause):
    with pytest.raises(MonogradeError, match=cause):
        count(X)
