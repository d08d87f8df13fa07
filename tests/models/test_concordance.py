import numpy as np
import pytest
from scipy.optimize import nnls

from monograde.errors import MonogradeError
from monograde.models import concord
from monograde.order import cone_inequalities, order_from_pairs, order_matrix


@pytest.mark.parametrize("seed", range(15))
def test_the_result_solves_both_of_the_slides_problems(seed):
    rng = np.random.default_rng(seed)
    X, objects, columns = rng.random((10, 5)) ** 3, rng.integers(7, size=10), rng.permutation(5)
    found = concord(X, objects, columns)
    Zy, Xw = order_matrix(objects).astype(float), X @ order_matrix(columns)
    scores = Zy @ nnls(Zy, X @ found.weights)[0]
    np.testing.assert_allclose(found.scores, scores / np.linalg.norm(scores), atol=1e-6)
    np.testing.assert_allclose(X @ found.weights, Xw @ nnls(Xw, found.scores)[0], atol=1e-6)
    assert found.converged and 0 < found.agreement < 1
    assert (cone_inequalities(objects) @ found.scores <= 0).all()
    assert (cone_inequalities(columns) @ found.weights <= 0).all()
    by_matrices = concord(X, order_matrix(objects), order_matrix(columns))
    np.testing.assert_allclose(by_matrices.scores, found.scores, atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_rankings_that_can_both_hold_agree_fully(seed):
    X, weights = np.random.default_rng(seed).random((12, 3)), np.array([3, 1, 2])
    assert concord(X, X @ weights, weights).agreement == pytest.approx(1)


def test_partial_rankings_may_use_their_whole_cones():
    # Full agreement needs all weights equal, which no sum of this order's generators gives.
    first_above_the_rest = order_from_pairs(3, [(0, 1), (0, 2)])
    found = concord(np.eye(3), [1, 1, 1], first_above_the_rest)
    assert found.agreement == pytest.approx(1)


def test_stopping_early_is_reported():
    X = np.random.default_rng(0).random((10, 5))
    assert not concord(X, np.arange(10), np.arange(5), max_rounds=1).converged


@pytest.mark.parametrize(
    ("X", "columns", "message"),
    [
        ([[-1, -2], [-3, -1]], [1, 2], "no positive agreement"),
        ([[1, np.nan], [1, 2]], [1, 2], "NaN"),
        ([[0, 0], [0, 0]], [1, 2], "not all 0"),
        ([[1, 2], [3, 4]], [1, 2, 3], "lengths"),
    ],
)
def test_bad_input_is_explained(X, columns, message):
    with pytest.raises(MonogradeError, match=message):
        concord(X, [1, 2], columns)
