"""The default strategy with graders who are consistent, who slip, and who are noisy."""

import numpy as np
import pytest

from monograde import Learner
from tests.learning.slow import answer_all, consistent_case, noisy_case


def test_a_consistent_grader_is_spot_checked_and_stays_trusted():
    X, y, k = noisy_case(0, noise=0)
    learner = Learner(X, k)
    asked = answer_all(learner, y)
    checks = [question for question in asked if question.kind == "spot check"]
    assert 2 <= len(checks) <= np.sqrt(len(asked))
    assert learner.spot_checks == (len(checks), len(checks)) and learner.trusted
    grading = learner.grading()
    assert (grading.grade == y).all() and (grading.predicted == y).all()
    assert grading.confidence.mean() > 0.95
    assert learner.advice().right_now > 0.95


def test_noisy_graders_are_mostly_found_out_and_nothing_is_implied_any_more():
    found_out, said, right = 0, [], []
    for seed in range(8):
        X, y, k = noisy_case(seed)
        learner = Learner(X, k)
        answer_all(learner, y, most=60)
        found_out += not learner.trusted
        assert learner.trusted or learner.progress()[:4] == (300, 60, 0, 240)
        said.append(learner.advice().right_now)
        right.append(np.mean(learner.grading().grade == y))
    assert found_out >= 6
    assert np.mean(said) == pytest.approx(np.mean(right), abs=0.07)


def test_a_noisy_grader_is_asked_about_equal_rows_too():
    X = np.repeat([[0], [1], [2]], 20, axis=0)
    learner = Learner(X, 3)
    for row, grade in [(0, 1), (20, 0), (21, 2), (40, 1), (41, 0), (1, 2)]:
        learner.tell(row, grade)
    assert not learner.trusted
    assert len(answer_all(learner, np.arange(60) % 3)) == 54


def test_an_answer_given_after_a_peek_is_no_spot_check():
    learner = Learner([[1], [2], [3]], 2)
    learner.tell(0, 1)
    learner.tell(1, 1, peeked=True)
    assert learner.spot_checks == (0, 0)
    learner.tell(2, 1)
    assert learner.spot_checks == (1, 1)


def test_one_slip_costs_no_trust_and_is_named_first():
    X, y, k = noisy_case(1, noise=0)
    learner = Learner(X, k)
    answer_all(learner, y, most=40)
    slip = int(np.flatnonzero((learner.lower == k - 1) & (learner.grading().source == 1))[0])
    assert learner.tell(slip, 0).clash
    assert learner.trusted
    assert [answer.row for answer in learner.reconsider()] == [slip]
    learner.tell(slip, k - 1)
    assert learner.n_clashes == 0


def test_a_slip_that_clashes_with_nothing_comes_early_in_the_review():
    places = []
    for seed in range(8):
        X, y, k = noisy_case(seed, rows=150, noise=0)
        learner = Learner(X, k)
        slip = learner.ask()
        learner.tell(slip, y[slip] + 1 if y[slip] < k - 1 else y[slip] - 1)
        answer_all(learner, y)
        if not learner.n_clashes:
            places.append([answer.row for answer in learner.review()].index(slip))
    assert places and np.median(places) < 5


def test_it_settles_a_table_in_fewer_questions_than_greedy():
    totals = {"auto": 0, "greedy": 0}
    for seed in range(3):
        X, y, k = consistent_case(seed, rows=300, columns=5)
        for strategy in totals:
            asked = answer_all(Learner(X, k, strategy=strategy), y)
            totals[strategy] += sum(question.kind == "new" for question in asked)
    assert totals["auto"] < totals["greedy"]


def test_advice_promises_less_as_answers_come():
    X, y, k = noisy_case(2, rows=1000, noise=0)
    learner, gains = Learner(X, k), []
    for answers in (3, 60):
        answer_all(learner, y, most=answers)
        advice = learner.advice()
        gains.append(advice.after_ten - advice.right_now)
    assert gains[0] > 3 * gains[1] > 0


def test_a_slip_that_voids_every_later_answer_does_not_prolong_the_questions():
    X = np.arange(1000)[:, None]
    y, learner = (X[:, 0] >= 800).astype(int), Learner(X, 2)
    learner.tell(500, 1)
    assert len(answer_all(learner, y)) < 50
    assert [answer.row for answer in learner.reconsider()] == [500]
    assert np.mean(learner.predict() == y) > 0.95
    learner.tell(500, 0)
    answer_all(learner, y)
    assert (learner.lower == y).all() and (learner.upper == y).all()


@pytest.mark.parametrize("evade", ["skip", "peek"])
def test_a_grader_who_evades_spot_checks_is_not_asked_every_row(evade):
    learner = Learner(np.arange(200)[:, None], 2)
    while questions := learner.questions(1):
        row, kind = questions[0]
        if evade == "skip" and kind == "spot check":
            learner.skip(row)
        else:
            learner.tell(row, row >= 150, peeked=evade == "peek")
    assert len(learner.log) < 25 and (learner.lower == learner.upper).all()


def test_rows_given_only_ranges_are_not_counted_as_right():
    learner = Learner([[1, 2], [2, 1]], 4)
    for row in range(2):
        learner.tell(row, np.array([0, 3]), by=7)
    assert learner.advice().right_now < 0.6
