from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from monograde.order import clash_counts, clash_pairs, fewest_to_drop
from monograde.order.relabelling import mend
from tests.order.brute_force import clash_matrix, small_tables


@st.composite
def range_answers(draw, max_rows):
    ranks = draw(small_tables(max_rows, max_columns=3))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    low = rng.integers(5, size=len(ranks))
    return ranks, low, low + rng.choice([0, 0, 1, 2], size=len(ranks))


@given(range_answers(60))
def test_counts_match_all_pairs(answers):
    clashes = clash_matrix(*answers)
    too_high, too_low = clash_counts(*answers)
    assert too_high.tolist() == clashes.sum(axis=1).tolist()
    assert too_low.tolist() == clashes.sum(axis=0).tolist()


@given(range_answers(60), st.sampled_from([0, 1, 7, 10_000]))
def test_pairs_are_the_widest_clashes(answers, limit):
    _, low, high = answers
    clashes = clash_matrix(*answers)
    i, j = clash_pairs(*answers, limit).T
    assert clashes[i, j].all()
    assert len(set(zip(i, j, strict=True))) == len(i)
    widest = sorted((low[:, None] - high)[clashes], reverse=True)[:limit]
    assert (low[i] - high[j]).tolist() == widest


@given(range_answers(10), st.integers(0, 10**6))
def test_the_dropped_answers_weigh_least(answers, seed):
    clashes = clash_matrix(*answers)
    weights = np.random.default_rng(seed).exponential(size=len(clashes))
    subsets = np.array(list(product([False, True], repeat=len(clashes))))
    i, j = np.nonzero(clashes)
    mending = subsets[(subsets[:, i] | subsets[:, j]).all(axis=1)]

    dropped = fewest_to_drop(*answers, weights)
    assert (dropped[i] | dropped[j]).all()
    assert dropped @ weights == pytest.approx((mending @ weights).min())
    assert fewest_to_drop(*answers).sum() == mending.sum(axis=1).min()


@given(range_answers(60))
def test_mended_answers_clash_with_nothing(answers):
    ranks, low, high = answers
    dropped = fewest_to_drop(*answers)
    low[dropped] = high[dropped] = mend(*answers, dropped)
    assert not clash_matrix(ranks, low, high).any()


def test_no_answers():
    answers = np.empty((0, 2), np.int32), np.empty(0, int), np.empty(0, int)
    assert fewest_to_drop(*answers).tolist() == []
    assert clash_pairs(*answers, 5).shape == (0, 2)
    assert clash_counts(*answers)[0].tolist() == []
