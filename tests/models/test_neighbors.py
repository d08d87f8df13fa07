import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.tree import DecisionTreeClassifier

from monograde.errors import MonogradeError
from monograde.models import IntervalNeighborsClassifier, weighted_copies


def algorithm_1(z, K, X, low, high, a, k):
    usable = [i for i in range(len(X)) if high[i] - low[i] + 1 <= a * k]
    y = w = 0
    for i in sorted(usable, key=lambda i: np.linalg.norm(z - X[i]))[:K]:
        d, s = np.linalg.norm(z - X[i]), high[i] - low[i] + 1
        for j in range(low[i], high[i] + 1):
            y += j / (s * d)
            w += 1 / (s * d)
    return y / w


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize(("K", "a"), [(1, 0.5), (5, 0.5), (5, 1), (3, 0.2), (100, 0.5)])
def test_predictions_are_those_of_algorithm_1(K, a, standardize):
    rng = np.random.default_rng(K)
    X, new = rng.normal(size=(2, 50, 2)) * [1, 30]
    low, high = np.sort(rng.integers(6, size=(2, 50)), axis=0)
    model = IntervalNeighborsClassifier(K, ambiguity=a, standardize=standardize, grades=range(6))
    model.fit(X, low, y_high=high)
    unit = X.std(axis=0) if standardize else 1
    means = np.array([algorithm_1(z / unit, K, X / unit, low, high, a, 6) for z in new])
    np.testing.assert_allclose(model.predict_proba(new) @ np.arange(6), means)
    np.testing.assert_array_equal(model.predict(new), np.floor(means.round(9) + 0.5))


def test_neighbours_at_distance_zero_take_all_the_weight():
    model = IntervalNeighborsClassifier().fit([[0], [0], [1e-9], [1]], [0, 1, 2, 2])
    assert model.predict_proba([[0]]).tolist() == [[0.5, 0.5, 0]]


@pytest.mark.parametrize(
    ("parameters", "X", "message"),
    [
        ({"n_neighbors": 0}, [[1], [2]], "n_neighbors"),
        ({"ambiguity": 2}, [[1], [2]], "between 0 and 1"),
        ({}, [[1], [2]], "No range is narrow enough"),
        ({}, [[1], [np.nan]], r"Column 0 is blank \(NaN\) at position 1"),
    ],
)
def test_bad_input_is_explained(parameters, X, message):
    with pytest.raises(MonogradeError, match=message):
        IntervalNeighborsClassifier(**parameters).fit(X, [0, 1], y_high=[1, 2])


@pytest.mark.parametrize("table", [np.array, pd.DataFrame, lambda X: pl.DataFrame(X, orient="row")])
def test_weighted_copies_teach_any_estimator(table):
    X, y, weight = weighted_copies(table([[1], [2], [3]]), [0, 0, 2], [0, 3, 3], n_grades=4)
    assert np.asarray(X).tolist() == [[1], [3], [3]]
    tree = DecisionTreeClassifier().fit(np.asarray(X), y, sample_weight=weight)
    assert tree.classes_.tolist() == [0, 2, 3]
    assert tree.predict_proba([[1], [3]]).tolist() == [[1, 0, 0], [0, 0.5, 0.5]]


def test_a_single_grade_is_used_whatever_the_ambiguity():
    assert weighted_copies([[1], [2]], [0, 0], [0, 1], 2, ambiguity=0)[0] == [[1]]


@pytest.mark.parametrize(("low", "high"), [([1], [0]), ([0], [4]), ([-1], [0]), ([np.nan], [1])])
def test_weighted_copies_refuse_a_bad_range(low, high):
    with pytest.raises(MonogradeError, match=r"range|whole number"):
        weighted_copies([[1]], low, high, n_grades=4)
