"""What `MonotoneClassifier` adds to the contract of all estimators."""

from itertools import product

import numpy as np
import polars as pl
import pytest

from monograde import Spec
from monograde.models import MonotoneClassifier
from tests.learning.slow import consistent_case, noisy_case


def test_one_grade_and_the_unlabelled_rows_predict_every_grade():
    X, y, k = noisy_case(0, noise=0)
    middle = np.argsort(X.sum(axis=1))[[150]]
    model = MonotoneClassifier(grades=range(k)).fit(X[middle], y[middle], unlabelled=X)
    assert set(model.predict(X)) == set(range(k))

    # Which shares the grades have, one answer cannot tell.
    spec = Spec.from_flags(list("abc"), [], list("0123")).to_dict()
    spec = Spec.from_dict(spec | {"shares": dict.fromkeys("0123", 0.25)})
    X, y = pl.DataFrame(X, schema=list("abc")), y.astype(str)
    assert MonotoneClassifier(spec=spec).fit(X[middle], y[middle], unlabelled=X).score(X, y) > 0.55


def test_consistent_grades_are_given_back():
    X, y, k = consistent_case(3, rows=200, columns=4)
    assert (MonotoneClassifier(grades=range(k)).fit(X, y).predict(X) == y).all()


def test_it_learns_from_ranges_alone():
    X, y, k = noisy_case(1, noise=0)
    shift = np.arange(len(y)) % 2
    low, high = np.maximum(y - shift, 0), np.minimum(y + 1 - shift, k - 1)
    assert MonotoneClassifier(grades=range(k)).fit(X, low, high).score(X, y) > 0.85


@pytest.mark.parametrize("noise", [0.2, 1, 3])
def test_its_confidence_follows_the_noise(noise):
    X, y, _ = noisy_case(2, rows=3000, noise=noise)
    model = MonotoneClassifier().fit(X[:300], y[:300])
    predicted = model.predict(X[300:])
    confidence = model.predict_proba(X[300:])[np.arange(2700), predicted]
    assert confidence.mean() == pytest.approx(np.mean(predicted == y[300:]), abs=0.05)


def test_a_veto_becomes_rules_and_a_plain_sum_needs_none():
    X = np.array(list(product(range(4), repeat=5)), float)
    rng = np.random.default_rng(0)
    train, test = np.split(rng.permutation(len(X)), [400])
    plain = np.digitize(X[:, 1:].sum(axis=1) + rng.normal(scale=0.5, size=len(X)), [4.5, 7.5])
    vetoed = np.minimum(plain, X[:, 0]).astype(int)
    models = [MonotoneClassifier().fit(X[train], y[train]) for y in (plain, vetoed)]
    rules = [(m.model_.posterior.fit.draws.rules["size"] > 0).sum(axis=1).mean() for m in models]
    assert rules[0] < 0.5 and rules[1] > 1
    assert models[1].score(X[test], vetoed[test]) > 0.85


def test_a_rare_threshold_is_found_among_idle_columns():
    X = np.random.default_rng(0).random((6000, 10))
    y = (X[:, 0] > 0.99).astype(int)
    model = MonotoneClassifier().fit(X[:1000], y[:1000], unlabelled=X[:0])
    assert model.predict(X[1000:])[y[1000:] == 1].mean() > 0.8
    assert model.score(X[1000:], y[1000:]) > 0.997


def test_it_expects_the_shares_of_its_spec():
    X = pl.DataFrame(np.random.default_rng(0).normal(size=(500, 2)), schema=["a", "b"])
    plain = Spec.from_flags(["a", "b"], [], ["pass", "fail"]).to_dict()
    least = X.sort(pl.col("a") + pl.col("b")).head(1)
    for share in (0.05, 0.7):
        model = MonotoneClassifier(spec=Spec.from_dict(plain | {"shares": {"fail": share}}))
        model.fit(least, ["pass"], unlabelled=X)
        assert np.mean(model.predict(X) == "fail") == pytest.approx(share, abs=0.08)
