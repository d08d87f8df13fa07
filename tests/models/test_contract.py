"""What every estimator must do. To cover another one, add it to ESTIMATORS."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone, is_classifier
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from monograde import Spec, models
from monograde.errors import MonogradeError

ESTIMATORS = [
    models.MonotoneClassifier(),
    models.ConeRegressor(),
    models.ConeRegressor(reduced=True),
    models.ConeClassifier(),
    models.ConeClassifier(reduced=True),
    models.IntervalNeighborsClassifier(),
]
CLASSIFIERS = [model for model in ESTIMATORS if is_classifier(model)]
MONOTONE = [m for m in ESTIMATORS if not isinstance(m, models.IntervalNeighborsClassifier)]

WORDS = np.array(["low", "medium", "high"])
SPEC = Spec.from_dict(
    {
        "grades": ["0", "1", "2"],
        "columns": {
            "income": "up",
            "debt": "down",
            "history": ["poor", "fair", "good"],
            "region": "same",
            "security": {"chains": [["none", "car", "house"], ["none", "guarantor"]]},
        },
    }
)


def each(estimators):
    return pytest.mark.parametrize("model", estimators, ids=repr)


def expected_failures(model):
    """The checks of scikit-learn that an ordinal model should fail, each with its reason."""
    if not is_classifier(model):
        return {}
    failures = {"check_classifiers_classes": "it gives words without grades=, so with no order"}
    if not isinstance(model, models.IntervalNeighborsClassifier):
        failures["check_classifiers_train"] = (
            "its classes are not monotone in the columns, and it expects the likeliest class "
            "where we give the median"
        )
    return failures


def noisy(rows=300, n_grades=3, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3))
    score = X.sum(axis=1) + rng.normal(scale=0.5, size=rows)
    return X, np.searchsorted(np.quantile(score, np.arange(1, n_grades) / n_grades), score)


def loans(rows=200, seed=0):
    rng = np.random.default_rng(seed)
    X, y = noisy(rows, seed=seed)
    columns = {
        "income": X[:, 0],
        "debt": -X[:, 1],
        "history": np.array(["poor", "fair", "good"])[np.digitize(X[:, 2], [-0.5, 0.5])],
        "region": rng.choice(["north", "south", "east"], rows),
        "security": rng.choice(["none", "car", "house", "guarantor"], rows),
        "note": ["carried along"] * rows,
    }
    return pl.DataFrame(columns), y


def fitted(model, X, y, fit_arguments=None, **parameters):
    return clone(model).set_params(**parameters).fit(X, y, **(fit_arguments or {}))


def assert_never_falls(model, worse, better):
    assert (model.predict(better) >= model.predict(worse)).all()
    if is_classifier(model):
        low, high = (model.predict_proba(X)[:, ::-1].cumsum(axis=1) for X in (worse, better))
        assert (high >= low - 1e-12).all()


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@each(ESTIMATORS)
def test_works_in_a_pipeline_and_a_grid_search(model):
    X, y = noisy(150)
    grid = {"standardscaler__with_mean": [True, False]}
    search = GridSearchCV(make_pipeline(StandardScaler(), model), grid, cv=3, error_score="raise")
    assert search.fit(X, y).best_score_ > 0.5


@each(MONOTONE)
@pytest.mark.parametrize("n_grades", [2, 5])
def test_a_better_unseen_case_never_gets_less(model, n_grades):
    rng = np.random.default_rng(1)
    worse = rng.normal(scale=2, size=(10_000, 3))
    better = worse + rng.exponential(size=worse.shape) * rng.integers(2, size=worse.shape)
    model = fitted(model, *noisy(300, n_grades))
    assert_never_falls(model, worse, better)
    assert (model.predict(better) > model.predict(worse)).any()


@each(MONOTONE)
@pytest.mark.parametrize("blanks_in_training", [False, True])
def test_a_row_with_a_blank_is_monotone_in_its_other_columns(model, blanks_in_training):
    X, y = noisy()
    if blanks_in_training:
        X[::7, 0] = np.nan
    worse = noisy(1000, seed=1)[0]
    worse[:, 0] = np.nan
    model = fitted(model, X, y)
    assert np.isfinite(model.predict(worse)).all()
    assert_never_falls(model, worse, worse + 0.3)


@each(MONOTONE)
@pytest.mark.parametrize("unseen", ["nothing", "none", "car", "house"])
def test_every_kind_of_column_is_monotone(model, unseen):
    frame, y = loans()
    seen = (frame["security"] != unseen).to_numpy()
    model = fitted(model, frame.filter(seen), y[seen], spec=SPEC)
    new = loans(300, seed=1)[0]
    assert_never_falls(model, new, new.with_columns(pl.col("debt") - 0.4))
    for column, worse, better in [
        ("history", "poor", "fair"),
        ("history", "fair", "good"),
        ("security", "none", "car"),
        ("security", "car", "house"),
        ("security", "none", "guarantor"),
    ]:
        pair = (new.with_columns(pl.lit(level).alias(column)) for level in (worse, better))
        assert_never_falls(model, *pair)


@each(ESTIMATORS)
def test_frames_of_either_library_in_any_column_order_agree(model):
    frame, y = loans()
    shuffled = pd.DataFrame({name: frame[name].to_list() for name in frame.columns[::-1]})
    shuffled.index = [10] * len(shuffled)
    first, second = fitted(model, frame, y, spec=SPEC), fitted(model, shuffled, y, spec=SPEC)
    assert first.score(frame, y) > 0.6
    np.testing.assert_allclose(first.predict(shuffled), second.predict(frame))
    np.testing.assert_array_equal(
        pickle.loads(pickle.dumps(first)).predict(frame), first.predict(frame)
    )


@each(ESTIMATORS)
def test_an_unseen_region_is_graded(model):
    frame, y = loans()
    abroad = frame.with_columns(region=pl.lit("abroad"))
    assert fitted(model, frame, y, spec=SPEC).score(abroad, y) > 0.5


@each(ESTIMATORS)
def test_a_misspelt_column_and_an_undeclared_level_are_named(model):
    frame, y = loans()
    with pytest.raises(MonogradeError, match=r"'income'.*'incme'"):
        fitted(model, frame.rename({"income": "incme"}), y, spec=SPEC)
    with pytest.raises(MonogradeError, match=r"(?s)(?=.*history)(?=.*excellent)"):
        fitted(model, frame.with_columns(history=pl.lit("excellent")), y, spec=SPEC)


@each(ESTIMATORS)
def test_a_path_for_a_spec_and_an_empty_frame_are_refused(model):
    frame, y = loans()
    with pytest.raises(MonogradeError, match=r"Spec\.load"):
        fitted(model, frame, y, spec="spec.toml")
    with pytest.raises(MonogradeError, match="no rows"):
        fitted(model, frame[:0], y[:0], spec=SPEC)


@each(ESTIMATORS)
@pytest.mark.parametrize("blank", [np.nan, None])
def test_a_blank_target_is_refused(model, blank):
    with pytest.raises(MonogradeError, match="position 1"):
        fitted(model, [[1], [2], [3]], [0, blank, 1])


@each(CLASSIFIERS)
def test_chances_are_valid_with_twelve_rows_and_rare_grades(model):
    y = [0, 0, 0, 1, 2, 2, 2, 2, 3, 4, 4, 4]
    chances = fitted(model, noisy(12)[0], y).predict_proba(noisy(500, seed=1)[0] * 3)
    assert chances.shape == (500, 5)
    assert (chances >= 0).all()
    np.testing.assert_allclose(chances.sum(axis=1), 1)


@each(CLASSIFIERS)
def test_the_declared_order_governs_word_grades(model):
    X, y = noisy(150)
    words, numbers = fitted(model, X, WORDS[y], grades=list(WORDS)), fitted(model, X, y)
    assert words.classes_.tolist() == ["high", "low", "medium"]
    assert words.predict(X).tolist() == WORDS[numbers.predict(X)].tolist()
    np.testing.assert_allclose(words.predict_proba(X), numbers.predict_proba(X)[:, [2, 0, 1]])
    assert log_loss(WORDS[y], words.predict_proba(X)) == pytest.approx(
        log_loss(y, numbers.predict_proba(X))
    )
    for scoring in ("accuracy", "neg_log_loss"):
        np.testing.assert_allclose(
            cross_val_score(words, X, WORDS[y], cv=3, scoring=scoring, error_score="raise"),
            cross_val_score(numbers, X, y, cv=3, scoring=scoring, error_score="raise"),
        )


@each(CLASSIFIERS)
def test_grades_recoded_by_spelling_are_refused_and_the_remedy_works(model):
    X, y = noisy(90)
    model = clone(model).set_params(grades=list(WORDS))
    with pytest.raises(MonogradeError, match=r"grades 0 to 2.*grades=\[0, 1, 2\]"):
        cross_val_predict(model, X, WORDS[y], cv=3, method="predict_proba")
    model.set_params(grades=[0, 1, 2])
    chances = cross_val_predict(model, X, y, cv=3, method="predict_proba")
    assert (chances.argmax(axis=1) == y).mean() > 0.6


@each(CLASSIFIERS)
def test_declared_grades_need_not_all_occur(model):
    model = fitted(model, [[1], [2]], ["low", "low"], grades=list(WORDS))
    assert model.predict([[1]]).tolist() == ["low"]
    assert model.predict_proba([[1]]).shape == (1, 3)


@each(CLASSIFIERS)
def test_ranges_of_grades_teach(model):
    X, y = noisy(300, n_grades=4)
    wide = np.random.default_rng(0).integers(2, size=300)
    low, high = np.maximum(y - wide, 0), np.minimum(y + 1 - wide, 3)
    model = fitted(model, X, low, {"y_high": high})
    new, truth = noisy(300, n_grades=4, seed=1)
    assert abs((model.predict(new) - truth).mean()) < 0.2
    assert np.abs(model.predict(new) - truth).mean() < 0.55


@each(CLASSIFIERS)
@pytest.mark.parametrize(
    ("y", "y_high", "grades", "message"),
    [
        (["low", "high"], None, None, "spelling does not say"),
        ([1, 1], None, None, "only one grade"),
        (["low", "top"], None, ["low", "high"], "'top', which is not one of the grades"),
        (["low", "low"], None, ["low", "Low"], "twice"),
        (["low", "high"], None, {"low", "high"}, "as a list"),
        ([0, 1], None, 2, "as a list"),
        ([0, 1], [1, 0], None, "below y at position 1"),
    ],
)
def test_bad_grades_are_explained(model, y, y_high, grades, message):
    with pytest.raises(MonogradeError, match=message):
        fitted(model, [[1], [2]], y, {"y_high": y_high}, grades=grades)


def test_importing_the_package_does_not_load_scikit_learn():
    code = "import sys, monograde.models.grades; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
