"""A learner that is told numbers."""

import numpy as np
import pytest

from monograde import Learner, MonogradeError
from monograde.learning import Answer, Number

LINE = np.arange(10.0)[:, None]


def test_a_number_is_an_answer_and_its_log_can_be_replayed_under_other_cuts():
    learner = Learner(LINE, cuts=[0.7])
    assert learner.tell(6, number=0.7, by="rig").settled == 4
    learner.tell(1, 0)
    assert learner.log == (Number(6, 0.7, "rig"), Answer(1, 0, 0))
    assert learner.answers == (Answer(6, 1, 1, "rig"), Answer(1, 0, 0))
    other = Learner(LINE, cuts={"cuts": [0.5, 0.6], "order": "down"})
    other.replay(learner.log)
    assert other.answers[0] == Answer(6, 0, 0, "rig")
    learner.undo()
    assert learner.undo() == Number(6, 0.7, "rig")


@pytest.mark.parametrize(
    ("cuts", "told"),
    [(None, {"number": 1}), ([1], {"number": np.nan}), ([1], {}), ([1], {"number": 1, "grade": 1})],
)
def test_a_faulty_number_changes_nothing(cuts, told):
    learner = Learner(LINE, 2, cuts=cuts)
    with pytest.raises(MonogradeError, match="number"):
        learner.tell(3, **told)
    assert learner.log == ()


def test_noise_near_a_cut_is_no_clash_but_a_slip_is():
    rng = np.random.default_rng(0)
    X = np.sort(rng.random((300, 1)), axis=0)
    numbers = X[:, 0] + 0.03 * rng.normal(size=300)
    learner = Learner(X, cuts=[0.5])
    learner.replay(Number(row, numbers[row]) for row in range(0, 300, 2))
    assert (learner.n_clashes, learner.trusted) == (0, True)
    assert [answer.low for answer in learner.answers] == (numbers[::2] >= 0.5).tolist()
    is_implied = learner.sources() == 1
    assert is_implied[np.abs(X[:, 0] - 0.5) > 0.3].sum() > 40
    assert not is_implied[np.abs(X[:, 0] - 0.5) < 0.03].any()
    assert learner.tell(11, number=5).clash
    assert learner.reconsider() == [Answer(11, 1, 1)]


def test_two_numbers_that_break_the_order_by_far_clash():
    learner = Learner(LINE, cuts=[0.5])
    learner.tell(2, number=0.9)
    assert learner.tell(7, number=0.1).clash


def test_numbers_that_break_the_order_within_a_grade_clash_but_keep_their_grade():
    learner = Learner(LINE, cuts=[1000])
    learner.replay([Number(0, 10), Number(1, 900), Number(2, 30), Number(4, 50)])
    assert [(one.row, other.row) for one, other in learner.clashes()] == [(1, 2), (1, 4)]
    assert [answer.row for answer in learner.reconsider()] == [1]
    assert learner.trusted and learner.upper[3] == 0
    assert all(30 <= part[3] <= 50 for part in learner.predict_numbers())
    learner.tell(1, number=20)
    assert learner.n_clashes == 0


@pytest.mark.parametrize("columns", [1, 4])
def test_the_noise_of_thousands_of_numbers_is_no_clash(columns):
    rng = np.random.default_rng(0)
    X = rng.random((3000, columns))
    numbers = X.sum(axis=1) + 0.05 * rng.normal(size=3000)
    learner = Learner(X, cuts=[columns / 2])
    learner.replay(Number(row, numbers[row]) for row in range(3000))
    assert learner.n_clashes == 0


def test_numbers_that_are_all_far_from_the_cut_do_not_rule_a_grade_out():
    X = np.random.default_rng(0).random((2000, 2))
    numbers = X.sum(axis=1) + 30 * (X.sum(axis=1) - 1.85).clip(0)
    learner = Learner(X, cuts=[2.1])
    learner.replay(Number(row, numbers[row]) for row in np.flatnonzero(numbers < 1.2)[:30])
    assert learner.shares().share[1] < 0.001 < np.mean(numbers >= 2.1) < learner.shares().high[1]


@pytest.mark.parametrize("seed", range(2))
def test_the_share_of_a_noisy_score_counts_what_its_noise_lifts_over_the_cut(seed):
    rng = np.random.default_rng(seed)
    X = rng.random((2000, 2))
    score = X.sum(axis=1) + rng.normal(0, 0.5, 2000)
    learner = Learner(X, cuts=[1.9])
    for row in range(80):
        learner.tell(row, number=score[row])
    assert np.mean(X.sum(axis=1) >= 1.9) < 0.01
    assert learner.shares().share[1] == pytest.approx(np.mean(score >= 1.9), rel=0.5)
