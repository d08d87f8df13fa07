from itertools import combinations

import numpy as np
import pytest
from scipy.stats import kendalltau, spearmanr
from sklearn.metrics import roc_auc_score

from monograde.errors import MonogradeError
from monograde.order import kendall, multiclass_auc, order_from_pairs, order_matrix, spearman

SEEDS = range(10)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("levels", [4, 10**9])
def test_correlations_match_scipy(seed, levels):
    a, b = np.random.default_rng(seed).integers(levels, size=(2, 300))
    for first, second in [(a, b), (order_matrix(a), order_matrix(b))]:
        assert spearman(first, second) == pytest.approx(spearmanr(a, b).statistic)
        assert kendall(first, second) == pytest.approx(kendalltau(a, b).statistic)


@pytest.mark.parametrize("seed", SEEDS)
def test_without_ties_the_correlations_are_affine_in_the_slides_sums(seed):
    m = 25
    a, b = np.random.default_rng(seed).normal(size=(2, m))
    difference = order_matrix(a).astype(int) - order_matrix(b)
    S, K = (difference.sum(axis=1) ** 2).sum(), (difference**2).sum()
    assert spearmanr(a, b).statistic == pytest.approx(1 - 6 * S / (m * (m**2 - 1)))
    assert kendalltau(a, b).statistic == pytest.approx(1 - 2 * K / (m * (m - 1)))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("n_grades", [2, 4])
def test_auc_is_the_mean_roc_auc_over_pairs_of_grades_weighted_by_their_sizes(seed, n_grades):
    rng = np.random.default_rng(seed)
    y = rng.integers(n_grades, size=80)
    scores = y + rng.integers(4, size=80)
    areas, sizes = [], []
    for low, high in combinations(range(n_grades), 2):
        rows = np.isin(y, [low, high])
        areas.append(roc_auc_score(y[rows] == high, scores[rows]))
        sizes.append((y == low).sum() * (y == high).sum())
    assert multiclass_auc(y, scores) == pytest.approx(np.average(areas, weights=sizes))

    slides = (~order_matrix(y) & ~order_matrix(scores)).sum() / sum(sizes)
    assert multiclass_auc(y, scores, tie_credit=0) == pytest.approx(slides)


def test_pairs_that_a_partial_truth_leaves_open_do_not_count():
    truth = order_from_pairs(3, [(0, 1), (0, 2)])
    assert multiclass_auc(truth, [3, 2, 1]) == multiclass_auc(truth, [3, 1, 2]) == 1


@pytest.mark.parametrize("metric", [spearman, kendall, multiclass_auc])
@pytest.mark.parametrize(
    ("first", "message"),
    [
        ([1, 1, 1], "only one grade|no object above"),
        ([1, 2], "same objects"),
        ([1, 2, np.nan], "NaN"),
    ],
)
def test_bad_input_is_explained(metric, first, message):
    with pytest.raises(MonogradeError, match=message):
        metric(first, [1, 2, 3])
