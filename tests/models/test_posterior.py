"""Tempering the chances that are shown."""

from types import SimpleNamespace

import numpy as np
import pytest

from monograde import Learner
from monograde.models.grades import grade_chances, median_grade
from monograde.models.posterior import Posterior
from tests.learning.slow import answer_all, noisy_case


def tempered(reach, straying):
    return Posterior(None, 0.0, np.zeros(4), straying).tempered(np.array(reach, float))


def test_a_certain_row_strays_to_each_other_grade_by_its_share():
    straying = np.array([0.1, 0.06, 0.04])
    chances = grade_chances(tempered([[0, 0], [1, 0], [1, 1], [0.6, 0.4]], straying=straying))
    expected = [[0.9, 0.06, 0.04], [0.1, 0.86, 0.04], [0.1, 0.06, 0.84], [0.4, 0.2, 0.4]]
    assert chances == pytest.approx(np.array(expected))


def test_a_model_of_ones_own_keeps_its_chances():
    fit = SimpleNamespace(reach=lambda values: np.tile([1, 0.01], (len(values), 1)))
    learner = Learner([[0], [1]], 3, model=SimpleNamespace(fit=lambda points, table: fit))
    assert learner.predict_proba() == pytest.approx(np.tile([0, 0.99, 0.01], (2, 1)))


@pytest.mark.parametrize("seed", range(5))
def test_tempering_keeps_every_order_and_the_median(seed):
    rng = np.random.default_rng(seed)
    reach = np.sort(np.sort(rng.beta(0.3, 0.3, (500, 4)), axis=0), axis=1)[:, ::-1]
    shown = tempered(reach, straying=0.3 * rng.dirichlet(np.full(5, 0.3)))
    assert (np.diff(shown, axis=0) >= 0).all() and (np.diff(shown, axis=1) <= 1e-15).all()
    assert (median_grade(shown) == median_grade(reach)).all()


def test_straying_fades_as_the_answers_settle_the_noise():
    X, y, k = noisy_case(0, rows=600, noise=0.5)
    learner, straying = Learner(X, k), []
    for row in range(500):
        learner.tell(row, y[row])
        if row in (9, 499):
            straying.append(learner.state.fit.straying.sum())
    assert straying[0] > 0.1 and straying[1] < 0.025


def test_adherence_rises_only_once_many_answers_have_kept_to_their_bounds():
    class Coin:
        def fit(self, points, table):
            return self

        def reach(self, values):
            return np.full((len(values), 1), 0.5)

    def after(checks):
        learner = Learner(np.arange(30)[:, None], 2, model=Coin())
        for row in range(checks + 1):
            learner.tell(row, 1)
        return learner.state.posterior.adherence

    assert after(0) == pytest.approx(0.51, abs=0.01) and after(3) == after(0)
    assert 0.6 < after(6) < 0.9 and after(20) > 0.95


def test_tempering_does_not_make_a_rare_grade_more_common():
    X = np.random.default_rng(1).random((2000, 4))
    learner = Learner(X, 2)
    answer_all(learner, (X.sum(axis=1) > 3.17).astype(int), most=20)
    assert learner.state.fit.straying.sum() > 0.05
    assert learner.predict_proba()[:, 1].mean() < 1.1 * learner.state.fit.reach(X).mean()
