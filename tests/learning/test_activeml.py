"""The query strategy, inside the real scikit-activeml."""

import numpy as np
import pytest
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import SubSamplingWrapper
from sklearn.base import clone

from monograde import Learner
from monograde.errors import MonogradeError
from monograde.learning.activeml import MonotoneSampling
from monograde.models import MonotoneClassifier

X = np.random.default_rng(0).random((80, 2))
TRUTH = (X.sum(axis=1) * 1.5).astype(int)


def labels(known):
    return np.where(np.arange(len(X)) < known, TRUTH, np.nan)


def test_the_usual_loop_learns_the_grades():
    strategy, y = clone(MonotoneSampling([0, 1, 2], random_state=0)), labels(0)
    for _ in range(8):
        asked = strategy.query(X, y, batch_size=2)
        assert np.isnan(y[asked]).all()
        y[asked] = TRUTH[asked]
    assert np.isfinite(y).sum() == 16
    classifier = SklearnClassifier(MonotoneClassifier(), classes=[0, 1, 2]).fit(X, y)
    assert classifier.score(X, TRUTH) > 0.8


def test_word_labels_follow_the_order_of_classes_and_the_choice_is_the_learners():
    words = np.array(["low", "medium", "high"])
    y = np.where(np.isnan(labels(4)), "?", words[TRUTH])
    (asked,) = MonotoneSampling(list(words), "gbs", "?", random_state=0).query(X, y)
    (same,) = MonotoneSampling([0, 1, 2], "gbs", random_state=0).query(X, labels(4))
    learner = Learner(X, 3)
    for row in range(4):
        learner.tell(row, TRUTH[row])
    assert asked == same and learner.lower[asked] < learner.upper[asked]


@pytest.mark.parametrize("form", ["all", "indices", "samples"])
def test_a_batch_is_full_and_its_utilities_have_the_usual_shape(form):
    candidates = {"all": None, "indices": np.arange(70, 80), "samples": X[70:] + 0.01}[form]
    allowed = {"all": range(60, 80), "indices": range(70, 80), "samples": range(10)}[form]
    strategy = MonotoneSampling([0, 1, 2], random_state=0)
    asked, utilities = strategy.query(X, labels(60), candidates, 9, return_utilities=True)
    assert len(set(asked)) == 9 and set(asked) <= set(allowed)
    assert utilities.shape == (9, 10 if form == "samples" else 80)
    assert np.nanargmax(utilities, axis=1).tolist() == asked.tolist()
    assert np.isfinite(utilities).sum(axis=1).tolist() == [len(allowed) - n for n in range(9)]


def test_a_candidate_is_chosen_though_an_equal_row_comes_before_it():
    line = np.tile(np.arange(5.0), 2)[:, None]
    strategy = MonotoneSampling([0, 1], "greedy")
    assert strategy.query(line, np.full(10, np.nan), np.arange(5, 10)).tolist() == [7]


def test_it_works_inside_a_wrapper():
    inner = MonotoneSampling([0, 1, 2], random_state=0)
    (asked,) = SubSamplingWrapper(inner, max_candidates=10, random_state=0).query(X, labels(5))
    assert asked >= 5


def test_nothing_left_gives_the_usual_warning_and_an_unknown_label_an_error():
    with pytest.warns(UserWarning, match="batch_size"):
        assert len(MonotoneSampling([0, 1, 2]).query(X, labels(80))) == 0
    with pytest.raises(MonogradeError, match="not among classes"):
        MonotoneSampling([0, 1]).query(X, labels(60))
