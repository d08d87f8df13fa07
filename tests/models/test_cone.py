"""The cone models against their slow twins: the slides' formulas on explicit matrices."""

import tracemalloc

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize, nnls
from sklearn.exceptions import ConvergenceWarning
from sklearn.isotonic import IsotonicRegression

from monograde import Spec
from monograde.errors import MonogradeError
from monograde.models import ConeClassifier, ConeRegressor, backfitting, weighted_copies
from monograde.order import order_from_pairs, order_matrix

pytestmark = pytest.mark.filterwarnings("error")

SECURITY = ["none", "car", "house", "guarantor", "bank"]
CHAINS = [["none", "car", "house"], ["none", "guarantor"], ["bank", "house"]]
SPEC = Spec.from_dict(
    {
        "grades": ["low", "high"],
        "columns": {"debt": "down", "region": "same", "security": {"chains": CHAINS}},
    }
)


def project(design, y, weights):
    """Fitted values of non-negative least squares, with an intercept of either sign."""
    ones, roots = np.ones((len(y), 1)), np.sqrt(weights)
    design = np.hstack([design, ones, -ones])
    return design @ nnls(roots[:, None] * design, roots * y, maxiter=100_000)[0]


def column_weights(matrices, target, weights):
    roots = np.sqrt(np.outer(weights, weights)).ravel()
    return nnls(np.column_stack([Z.ravel() * roots for Z in matrices]), target.ravel() * roots)[0]


def numbers(seed):
    """Up to 8 columns that may be tied or nearly collinear, and a target that may be negative."""
    rng = np.random.default_rng(seed)
    rows, columns = rng.integers(3, 90), rng.integers(1, 9)
    X = rng.normal(size=(rows, columns)) + rng.choice([0, 2, 20]) * rng.normal(size=(rows, 1))
    X = X.round(rng.choice([0, 6]))
    y = X.mean(axis=1) + rng.choice([0, 0.3, 3]) * rng.normal(size=rows) - 5
    return X, y, rng.uniform(0.2, 3, rows), [order_matrix(column) for column in X.T]


def mixed(seed, rows=60):
    """A frame with every kind of column and with blanks, and each column's order matrix."""
    rng = np.random.default_rng(seed)
    debt, region, security = rng.integers(-1, [[8], [3], [5]], size=(3, rows))  # -1 is unknown
    frame = pl.DataFrame(
        {
            "debt": [None if value < 0 else int(value) for value in debt],
            "region": [[*"abc", None][level] for level in region],
            "security": [[*SECURITY, None][level] for level in security],
        }
    )
    securities = order_from_pairs(6, [(1, 0), (2, 1), (3, 0), (2, 4)])
    matrices = [
        order_matrix(-debt) & ((debt < 0)[:, None] == (debt < 0)),
        region[:, None] == region,
        securities[np.ix_(security, security)],
    ]
    y = rng.normal(size=rows) - debt / 3 + rng.normal(size=3)[region] + rng.normal(size=6)[security]
    return frame, y, rng.uniform(0.2, 3, rows), matrices


PROBLEMS = pytest.mark.parametrize(("make", "spec"), [(numbers, None), (mixed, SPEC)])


@PROBLEMS
@pytest.mark.parametrize("seed", range(30))
def test_the_full_model_is_the_projection_on_the_sum_of_cones(make, spec, seed):
    X, y, weights, matrices = make(seed)
    fitted = ConeRegressor(spec=spec).fit(X, y, weights).predict(X)
    np.testing.assert_allclose(fitted, project(np.hstack(matrices), y, weights), atol=1e-6)


@PROBLEMS
@pytest.mark.parametrize("seed", range(30))
def test_the_reduced_model_follows_the_slides_three_steps(make, spec, seed):
    X, y, weights, matrices = make(seed)
    model = ConeRegressor(reduced=True, spec=spec).fit(X, y, weights)
    blend = np.tensordot(column_weights(matrices, order_matrix(y), weights), matrices, 1)
    np.testing.assert_allclose(np.tensordot(model.column_weights_, matrices, 1), blend, atol=1e-5)
    np.testing.assert_allclose(model.predict(X), project(blend, y, weights), atol=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_parametrisation_a_sum_of_rising_functions_is_a_sum_of_generators_and_back(seed):
    X, _, weights, matrices = numbers(seed)
    rising = np.tanh(X).sum(axis=1)
    np.testing.assert_allclose(project(np.hstack(matrices), rising, weights), rising, atol=1e-9)
    generated = np.hstack(matrices) @ np.random.default_rng(seed).exponential(size=X.size) / len(X)
    np.testing.assert_allclose(ConeRegressor().fit(X, generated).predict(X), generated, atol=1e-5)


@pytest.mark.parametrize("seed", range(10))
def test_central_points_give_a_reduced_model_that_lies_in_the_full_cone(seed):
    X, y, _, matrices = numbers(seed)
    reduced = ConeRegressor(reduced=True).fit(X, y)
    w, fitted = reduced.column_weights_, reduced.predict(X)
    # The sum of w_j times the central point of cone j is the reduced model with a level lambda.
    central = sum(weight * Z.mean(axis=1) for weight, Z in zip(w, matrices, strict=True))
    blend = np.tensordot(w, matrices, 1)
    np.testing.assert_allclose(central, blend @ np.full(len(y), 1 / len(y)))
    assert np.linalg.norm(y - fitted) <= np.linalg.norm(y - y.mean() - central + central.mean())
    np.testing.assert_allclose(ConeRegressor().fit(X, fitted).predict(X), fitted, atol=1e-5)


def test_one_column_is_isotonic_regression():
    rng = np.random.default_rng(0)
    x = rng.normal(size=5000)
    y = x + rng.normal(size=5000)
    fitted = ConeRegressor().fit(x[:, None], y).predict(x[:, None])
    np.testing.assert_allclose(fitted, IsotonicRegression().fit_transform(x, y), atol=1e-9)


def test_a_large_fit_is_optimal_and_holds_no_rows_by_rows_matrix():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 4)) + 2 * rng.normal(size=(20_000, 1))
    y = X.sum(axis=1) + rng.normal(size=len(X))
    ConeRegressor().fit(X[:20], y[:20])  # compiling takes memory too
    tracemalloc.start()
    fitted = ConeRegressor().fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * X.nbytes
    # The projection's certificate: no generator leans towards the residual, nor does the fit.
    residual = (y - fitted) / len(y)
    assert abs(residual.sum()) < 1e-7 and abs(residual @ fitted) < 1e-6
    assert max(residual[np.argsort(-column)].cumsum().max() for column in X.T) < 1e-7


def test_a_fit_that_stops_early_warns(monkeypatch):
    monkeypatch.setattr(backfitting, "MAX_ROUNDS", 1)
    with pytest.warns(ConvergenceWarning):
        ConeRegressor().fit(*numbers(0)[:2])


@pytest.mark.parametrize("reduced", [False, True])
def test_flat_blank_and_falling_columns_add_nothing(reduced):
    X = [[1, np.nan, 3], [1, np.nan, 2], [1, np.nan, 1]]
    model = ConeRegressor(reduced=reduced).fit(X, [1, 2, 6])
    np.testing.assert_allclose(model.predict([[0, 5, 9], [np.nan] * 3]), 3)


@pytest.mark.parametrize("reduced", [False, True])
def test_curves_speak_the_users_words_and_add_up_to_the_prediction(reduced):
    frame, y, _, _ = mixed(0)
    model = ConeRegressor(reduced=reduced, spec=SPEC).fit(frame, y)
    assert model.curves_["debt"].labels == list("76543210")
    assert sorted(model.curves_["security"].labels) == sorted(SECURITY)
    total = np.full(len(y), model.intercept_)
    for name, curve in model.curves_.items():
        effect = dict(zip(curve.labels, curve.effect, strict=True)) | {"None": curve.unknown}
        total += [effect[str(cell)] for cell in frame[name]]
    np.testing.assert_allclose(total, model.predict(frame))


@pytest.mark.parametrize("importance", [[0, 1, 2], [["x0", "X1"], ["x0", "x2"]]])
def test_importance_gives_the_best_weights_in_that_order(importance):
    X = np.random.default_rng(0).normal(size=(60, 3))
    y = X @ [0.5, 2, 1]
    w = ConeRegressor(reduced=True, importance=importance).fit(X, y).column_weights_
    A = np.array([[1, -1, 0], [0, 1, -1] if importance[0] == 0 else [1, 0, -1]])
    matrices = [order_matrix(column) for column in X.T]
    best = minimize(
        lambda w: ((np.tensordot(w, matrices, 1) - order_matrix(y)) ** 2).mean(),
        np.ones(3),
        bounds=[(0, None)] * 3,
        constraints={"type": "ineq", "fun": lambda w: A @ w},
        tol=1e-14,
    )
    np.testing.assert_allclose(w, best.x, atol=1e-5)
    assert (A @ w >= 0).all()
    assert (A @ ConeRegressor(reduced=True).fit(X, y).column_weights_ < 0).any()


def test_a_partly_ordered_target_sets_the_column_weights():
    X = np.random.default_rng(0).normal(size=(40, 3))
    order = order_matrix(X[:, :2])
    model = ConeRegressor(reduced=True).fit(X, order.sum(axis=1), y_order=order)
    expected = column_weights([order_matrix(column) for column in X.T], order, np.ones(40))
    np.testing.assert_allclose(model.column_weights_, expected, atol=1e-9)


def test_the_classifier_rounds_the_regression_on_weighted_copies():
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(2, 80, 2))
    low = np.clip(X.sum(axis=1) + 1, 0, 4).astype(int)
    high = np.minimum(low + rng.integers(5, size=80), 4)
    score = ConeRegressor().fit(*weighted_copies(X, low, high, 5, ambiguity=0.8)).predict(new)
    grades = ConeClassifier().fit(X, low, y_high=high).predict(new)
    assert (np.abs(grades - np.clip(score, 0, 4)) <= 0.5 + 1e-6).all()


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"importance": [0, 1]}, "reduced=True"),
        ({"reduced": True, "importance": [[0, 1], [1, 0]]}, "cyclic"),
        ({"reduced": True, "importance": ["x0", "x11"]}, "Did you mean 'x1'"),
        ({"reduced": True, "importance": [0, 2]}, "not in 0 to 1"),
        ({"reduced": True, "importance": "x0"}, "Give importance as"),
    ],
)
def test_bad_importance_is_explained(parameters, message):
    with pytest.raises(MonogradeError, match=message):
        ConeRegressor(**parameters).fit([[1, 2], [2, 1]], [0, 1])


@pytest.mark.parametrize("noise", [0, 1])
def test_the_reduced_model_finds_the_optimum_over_several_rounds(noise):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(500, 3))
    y = X.sum(axis=1) + noise * rng.normal(size=500)
    model = ConeRegressor(reduced=True).fit(X, y)
    blend = np.tensordot(model.column_weights_, [order_matrix(column) for column in X.T], 1)
    np.testing.assert_allclose(model.predict(X), project(blend, y, np.ones(500)), atol=1e-6)


def test_ranges_and_blanks_set_the_column_weights_as_their_matrices_do():
    frame, y, weights, matrices = mixed(0)
    low = np.digitize(y, np.quantile(y, [0.3, 0.6]))
    high, weights[:5] = low + np.arange(60) % 2, 0
    order = (low[:, None] >= high) | ((low[:, None] == low) & (high[:, None] == high))
    model = ConeClassifier(reduced=True, spec=SPEC, grades=[0, 1, 2, 3])
    model.fit(frame, low, weights, y_high=high)
    np.testing.assert_allclose(model.column_weights_, column_weights(matrices, order, weights))


def test_a_large_reduced_fit_is_optimal_and_holds_no_rows_by_rows_matrix():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 4))
    y = X.sum(axis=1) + 2 * rng.normal(size=len(X))
    ConeRegressor(reduced=True).fit(X[:20], y[:20])
    tracemalloc.start()
    model = ConeRegressor(reduced=True).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * X.nbytes
    residual, leaning = (y - model.predict(X)) / len(y), np.zeros(len(y))
    for weight, order in zip(model.column_weights_, np.argsort(-X.T), strict=True):
        leaning[order] += weight * residual[order].cumsum()
    assert leaning.max() < 1e-9 and abs(residual @ model.predict(X)) < 1e-9
