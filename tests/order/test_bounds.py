from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from monograde.order.bounds import bounds_when_answered, count_separate_clashes, implied_bounds
from tests.order.brute_force import at_most, clash_matrix

K = 4
seeds = st.integers(0, 10**6)


def answers(seed, most=14):
    rng = np.random.default_rng(seed)
    ranks = rng.integers(0, 4, (rng.integers(1, most), rng.integers(1, 4)))
    low, high = np.sort(rng.integers(0, K, (2, len(ranks))), axis=0)
    return ranks, low, np.where(rng.random(len(low)) < 0.7, low, high)


@given(seeds)
def test_each_bound_is_the_tightest_and_names_an_answer_that_sets_it(seed):
    ranks, low, high = answers(seed)
    queries = np.random.default_rng(seed).integers(-1, 5, (20, ranks.shape[1]))
    found = implied_bounds(ranks, low, high, K, queries)
    for query, lower, upper, floor, ceiling in zip(queries, *found, strict=True):
        below, above = (ranks <= query).all(axis=1), (ranks >= query).all(axis=1)
        assert (lower, upper) == (low[below].max(initial=0), high[above].min(initial=K - 1))
        assert (below[floor] and low[floor] == lower) if lower > 0 else floor == -1
        assert (above[ceiling] and high[ceiling] == upper) if upper < K - 1 else ceiling == -1


@given(seeds, st.integers(0, 6))
def test_bounds_when_answered_come_from_the_sound_answers_before(seed, start):
    ranks, low, high = answers(seed)
    start, replaces, latest = min(start, len(low)), np.full(len(low), -1), {}
    for index, row in enumerate(map(tuple, ranks)):
        replaces[index], latest[row] = latest.get(row, -1) if index % 2 else -1, index

    expected, order = [], at_most(ranks)
    for new in range(start, len(low)):
        standing = np.setdiff1d(np.arange(new), replaces[: new + 1])
        clashes = clash_matrix(ranks[standing], low[standing], high[standing])
        sound = standing[~(clashes | clashes.T).any(axis=0)]
        lower = low[sound[order[sound, new]]].max(initial=0)
        expected.append((lower, high[sound[order[new, sound]]].min(initial=K - 1)))
    ends = np.full(len(low), len(low))
    ends[replaces[replaces >= 0]] = np.flatnonzero(replaces >= 0)
    found = bounds_when_answered(ranks, low, high, K, ends=ends, start=start)
    assert list(zip(*found, strict=True)) == expected


@given(seeds)
def test_separate_clashes_are_between_half_and_all_of_the_fewest_slips(seed):
    ranks, low, high = answers(seed, most=9)
    pairs, n = np.argwhere(clash_matrix(ranks, low, high)), len(low)
    covers = (c for size in range(n) for c in combinations(range(n), size))
    fewest = next(len(cover) for cover in covers if np.isin(pairs, cover).any(axis=1).all())
    assert fewest / 2 <= count_separate_clashes(ranks, low, high) <= fewest
