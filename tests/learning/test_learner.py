"""The learner as a data scientist meets it: frames, names, predictions and mistakes."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

from monograde import Learner, MonogradeError, Spec
from tests.learning.slow import answer_all, noisy_case

SPEC = Spec.from_dict({"grades": ["low", "medium", "high"], "columns": {"a": "up", "b": "down"}})
COLUMNS = {"a": [1, 5, 9], "b": [9, 5, 1], "name": ["x", "y", "z"]}


@pytest.mark.parametrize(
    "frame", [pl.DataFrame(COLUMNS), pd.DataFrame(COLUMNS, index=[10, 10, 7])[["name", "b", "a"]]]
)
def test_frames_go_by_position_and_grades_by_name(frame):
    learner = Learner(frame, spec=SPEC, strategy="greedy")
    assert learner.ask() == 1
    learner.tell(1, " HIGH")
    learner.tell(0, ("low", "medium"))
    assert (learner.lower.tolist(), learner.upper.tolist()) == ([0, 2, 2], [1, 2, 2])
    assert learner.predict(pl.DataFrame({"b": [0], "a": [6]})).tolist() == ["high"]
    assert learner.grading().source.tolist() == [2, 0, 1]


def test_all_grades_are_predicted_before_all_are_seen():
    X = np.random.default_rng(0).random((300, 2))
    learner, order = Learner(X, 3), np.argsort(X.sum(axis=1))
    for row, grade in [(order[30], 0), (order[270], 2), (order[150], 1)]:
        assert learner.ask() is not None
        assert set(learner.predict(X)) == {0, 1, 2}
        assert np.allclose(learner.predict_proba(X).sum(axis=1), 1)
        learner.tell(row, grade)


@pytest.mark.parametrize("noise", [0, 1])
def test_a_better_row_is_never_graded_lower(noise):
    X, y, k = noisy_case(0, noise=noise)
    learner, rng = Learner(X, k), np.random.default_rng(1)
    answer_all(learner, y, most=40)
    worse = 2 * rng.normal(size=(10_000, 3))
    better = worse + rng.exponential(0.3, worse.shape) * (rng.random(worse.shape) < 0.6)
    at_most = [learner.predict_proba(rows).cumsum(axis=1) for rows in (worse, better)]
    assert (at_most[1] <= at_most[0] + 1e-12).all()
    assert (learner.predict(better) >= learner.predict(worse)).all()


@pytest.mark.parametrize(
    "X", [[[1.0, 2.0]], [[1, 1]] * 4, [[np.nan], [np.nan]], [[1e300], [-1e300]]]
)
def test_degenerate_tables_can_be_graded(X):
    learner = Learner(X, 3)
    answer_all(learner, [1] * len(X))
    assert learner.grading().grade.tolist() == [1] * len(X)
    assert np.isfinite(learner.predict_proba()).all()
    assert 0 < learner.advice().right_now <= 1


def test_curves_rise_most_for_the_column_that_matters():
    X = np.random.default_rng(0).random((300, 2))
    learner = Learner(X, 3)
    answer_all(learner, (3 * X[:, 1]).astype(int), most=20)
    idle, deciding = (curve.effect for curve in learner.curves())
    assert (np.diff(idle) >= 0).all() and (np.diff(deciding) >= 0).all()
    assert np.ptp(deciding) > 3 * np.ptp(idle)


def test_a_pickled_learner_goes_on_alike():
    X, y, k = noisy_case(0)
    learner = Learner(X, k)
    answer_all(learner, y, most=5)
    assert pickle.loads(pickle.dumps(learner)).questions(3) == learner.questions(3)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda learner: learner.tell(3, 0), "3 is no row position"),
        (lambda learner: learner.tell(-1, 0), "-1 is no row position"),
        (lambda learner: learner.tell(None, 0), "None is no row position"),
        (lambda learner: learner.tell(0, 3), "3 is no grade"),
        (lambda learner: learner.tell(0, 0.5), "0.5 is no grade"),
        (lambda learner: learner.tell(0, np.nan), "nan is no grade"),
        (lambda learner: learner.tell(0, (2, 1)), "backwards"),
        (lambda learner: learner.tell(0, (0, 1, 2)), "low, high"),
        (lambda learner: learner.undo(), "nothing to undo"),
        (lambda learner: learner.questions(0), "one question or more"),
        (lambda learner: learner.replay([(0, 1, 1)]), "Answer or a Skip"),
        (lambda learner: Learner([[1]], spec="spec.toml"), "Spec.load"),
        (lambda learner: Learner([[1]], 1), "n_grades"),
        (lambda learner: Learner([[1]]), "Give a spec"),
        (lambda learner: Learner([[1]], 2, strategy="best"), "greedy"),
        (lambda learner: Learner(np.empty((0, 2)), 2), "no rows"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(mistake, cause):
    learner = Learner([[1], [2], [3]], 3)
    with pytest.raises(MonogradeError, match=cause):
        mistake(learner)
    assert learner.log == ()


def test_an_answered_row_with_a_blank_is_not_lifted_over_its_betters():
    X = [[5, np.nan], [6, np.nan], [5, np.nan], [1, 1], [9, 9], [7, 7], [8, 8]]
    learner = Learner(X, 3)
    learner.tell(0, 2)
    learner.tell(1, 0)
    top = learner.predict_proba()[:, 2]
    assert top[0] == top[2] <= top[1]
    assert learner.predict_proba() == pytest.approx(learner.predict_proba(X))
    assert learner.grading().grade[:2].tolist() == [2, 0]


def test_a_spec_in_the_place_of_n_grades_is_shown_its_own():
    with pytest.raises(MonogradeError, match="spec=spec"):
        Learner([[1]], Spec.from_flags(up="a", grades="no,yes"))
