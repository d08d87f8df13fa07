"""What the learner says of itself: advice, confidence, doubted columns; and what it finds."""

from itertools import product

import numpy as np
import pytest

from benchmarks.learning import runs
from benchmarks.learning.problems import KINDS
from benchmarks.learning.reasons import smallest_reason
from monograde import Learner
from monograde.learning.evidence.log import Answer
from tests.learning.slow import answer_all, noisy_case


def test_auto_beats_random_questions():
    errors = {"auto": 0.0, "random": 0.0}
    for kind, seed in product(("knock_outs", "points", "ratio", "simulator"), range(4)):
        X, y, k = KINDS[kind](np.random.default_rng(seed))
        for strategy in errors:
            learner = Learner(X, k, strategy=strategy)
            answer_all(learner, y, most=35)
            errors[strategy] += np.mean(learner.predict() != y)
    assert errors["auto"] < 0.7 * errors["random"]


def test_a_rare_grade_behind_one_knock_out_is_found_before_stopping_is_advised():
    found = 0
    for seed in range(4):
        X = np.random.default_rng(seed).normal(size=(1500, 4))
        y = np.where(X[:, 0] < -1.9, 0, 1 + (X[:, 1] + X[:, 2] > 0.5))
        learner, seen = Learner(X, 3, random_state=seed), False
        while not seen and len(learner.log) < 35:
            assert len(learner.log) % 5 or not learner.advice().stop
            seen = y[answer_all(learner, y, most=1)[0].row] == 0
        found += seen
    assert found == 4


def test_stopping_is_advised_once_learning_has_levelled_off():
    X = np.random.default_rng(0).random((2000, 5))
    y, learner = (X[:, 0] + X[:, 1] > 1.5).astype(int), Learner(X, 2)
    assert learner.advice()[2:] == ("No answers yet, so every grade is only a guess.", False)
    answer_all(learner, y, most=10)
    assert not learner.advice().stop
    answer_all(learner, y, most=40)
    assert learner.advice().stop and np.mean(learner.predict() == y) > 0.985

    unseen = Learner(X, 3)
    unseen.replay(learner.log)
    assert "No row has had grade 2" in unseen.advice().message and not unseen.advice().stop
    unseen.add_rule({0: 2.0}, at_most=1)
    assert "No row has had" not in unseen.advice().message


def test_stopping_is_not_advised_while_clashes_leave_rows_open():
    learner = Learner(np.arange(50)[:, None], 2)
    answer_all(learner, np.arange(50) >= 25)
    assert learner.advice().stop
    learner.tell(49, 0)
    assert not learner.advice().stop and "clashes" in learner.advice().message


def test_a_noisy_grader_is_told_when_more_answers_would_add_little():
    X, y, k = noisy_case(0, rows=2000)
    learner = Learner(X, k)
    learner.replay([Answer(row, y[row], y[row]) for row in range(150)])
    assert "add little. Some rows stay open until the clashes" in learner.advice().message


def test_a_blank_is_averaged_over():
    X, y, k = noisy_case(0, rows=1000, noise=0)
    learner = Learner(X, k)
    answer_all(learner, y, most=30)
    assert learner.predict_proba([[np.nan] * 3])[0] == pytest.approx([0.25] * 4, abs=0.08)
    X[:, 0] = np.nan
    grading = learner.grading(X)
    assert grading.confidence.mean() == pytest.approx(np.mean(grading.grade == y), abs=0.07)


def test_rows_with_blanks_are_asked_about_when_nothing_else_tells_of_them():
    X, y, k = noisy_case(0, rows=400, noise=0)
    X[np.random.default_rng(0).random(X.shape) < 0.5] = np.nan
    asked = answer_all(Learner(X, k), y, most=25)
    assert any(np.isnan(X[question.row]).any() for question in asked)


@pytest.mark.parametrize("columns", [3, 5])
def test_a_reversed_column_is_named_and_no_other(columns):
    turned = [runs.reversed_column(columns, seed, turned=True)[0] for seed in range(3)]
    assert sum(run["named"] for run in turned) >= 2 and not any(run["alarm"] for run in turned)
    assert not runs.reversed_column(columns, 0, turned=False)[0]["alarm"]


@pytest.mark.parametrize("shares", [{0: 0.03}, {2: 0.03}, {0: 0.03, 1: 0.2, 2: 0.77}])
def test_before_any_answer_a_rare_grade_has_about_its_expected_share(shares):
    X = np.random.default_rng(0).normal(size=(1000, 12))
    chances = Learner(X, 3, shares=shares, random_state=0).grading().chances
    assert 0.015 < chances[:, min(shares)].mean() < 0.07


def test_right_shares_help_and_wrong_ones_are_outweighed():
    X = np.random.default_rng(0).normal(size=(1500, 3))
    y = np.digitize(X.sum(axis=1), np.quantile(X.sum(axis=1), [0.85, 0.97]))

    def error(answers, shares, seed=0):
        learner = Learner(X, 3, shares=shares, random_state=seed)
        answer_all(learner, y, most=answers)
        return np.mean(learner.predict() != y)

    right, none = ([error(3, s, seed) for seed in range(4)] for s in ({1: 0.12, 2: 0.03}, None))
    assert np.mean(right) < 0.7 * np.mean(none)
    assert error(40, {0: 0.03, 1: 0.12}) < 0.02


def test_a_spot_check_waits_while_little_rests_on_implication_but_not_for_ever():
    X = np.random.default_rng(0).random((3000, 8))
    y, learner = (X[:, 0] > 0.8).astype(int), Learner(X, 2)
    kinds = [question.kind for question in answer_all(learner, y, most=25)]
    assert 1 <= kinds.count("spot check") < 3


@pytest.mark.parametrize("seed", range(3))
def test_spot_checks_do_not_wait_while_the_grades_may_be_noisy(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1500, 12)) + 0.7 * rng.normal(size=(1500, 1))
    y = X.sum(axis=1) / X.sum(axis=1).std() + 0.6 * rng.logistic(size=1500) > 0
    learner = Learner(X, 2, random_state=seed)
    for _ in range(44):
        row = learner.ask()
        learner.tell(row, int(y[row]))
    assert learner.spot_checks.asked >= 4


def test_true_reasons_in_a_hierarchy_raise_no_doubt():
    X, y, k = KINDS["hierarchy"](np.random.default_rng(3))
    learner, rng = Learner(X, k), np.random.default_rng(0)
    for row in range(220):
        raised, capped = (smallest_reason(X, y, row, side, rng) for side in (1, -1))
        learner.tell(row, y[row], raised_by=raised, capped_by=capped)
    assert learner.reasons and learner.suspects() == []


def test_a_rule_on_a_doubted_column_leaves_the_doubt():
    X = np.random.default_rng(0).normal(size=(60, 3))
    y, learner = np.digitize(X @ [-1, 1, 1], [-0.7, 0.7]), Learner(X, 3)
    learner.replay(Answer(row, y[row], y[row]) for row in range(50))
    learner.add_rule({0: 0.5}, at_least=2)
    assert [suspect["column"] for suspect in learner.suspects()] == ["x0"]


def test_a_wrong_rule_is_named_before_the_answers_that_it_contradicts():
    X = np.array(list(product(range(5), repeat=3)))
    y, learner = np.digitize(X.sum(axis=1), [5, 8]), Learner(X, 3)
    learner.replay(Answer(row, y[row], y[row]) for row in range(len(X)))
    learner.add_rule({0: 2}, at_least=2)
    assert learner.reconsider() == list(learner.stated_rules)
    assert learner.advice().message.startswith("A stated rule contradicts several answers")
    assert not learner.advice().stop


def test_a_table_that_few_answers_settle_has_a_check_for_each_doubling_of_its_rows():
    def checks(rows):
        X = np.arange(rows)[:, None]
        learner = Learner(X, 2)
        answer_all(learner, (X[:, 0] > rows / 3).astype(int))
        return learner.spot_checks.asked

    assert (checks(12), checks(5000)) == (2, 8)


def test_rows_that_an_outvoted_slip_leaves_open_do_not_spare_the_last_checks():
    X = np.arange(5000)[:, None]
    y, learner = (X[:, 0] > 1500).astype(int), Learner(X, 2)
    for row in (1500, 1501, 4000, 4100, 4200):
        learner.tell(row, y[row])
    learner.tell(4300, 0)
    learner.tell(4400, 1)
    answer_all(learner, y)
    assert learner.trusted and learner.progress().estimated > 1000
    assert learner.spot_checks.asked >= 9


def test_the_surest_rows_of_a_noisy_outcome_are_as_sure_as_they_say():
    said, right = [], []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        X = rng.normal(size=(1500, 8)) + 0.7 * rng.normal(size=(1500, 1))
        chance, coin = rng.random(1500) < 0.25, rng.integers(2, size=1500)
        y = np.where(chance, coin, X.sum(axis=1) / X.sum(axis=1).std() > rng.normal(0, 0.5, 1500))
        learner = Learner(X[:1000], 2, random_state=seed)
        answer_all(learner, y, most=20)
        grading = learner.grading(X[1000:])
        said.append(grading.confidence)
        right.append(grading.grade == y[1000:])
    said, right = np.concatenate(said), np.concatenate(right)
    surest = said >= np.quantile(said, 0.9)
    assert said[surest].mean() == pytest.approx(right[surest].mean(), abs=0.07)


def test_the_last_checks_come_in_one_batch():
    X = np.arange(5000)[:, None]
    learner = Learner(X, 2)
    learner.tell(1500, 0)
    learner.tell(1501, 1)
    assert [question.kind for question in learner.questions(20)] == ["spot check"] * 12


def test_the_advice_gives_the_mean_confidence_where_a_rule_settles_rows_too():
    X, y, k = noisy_case(0, rows=600, noise=0.3, k=2)
    learner = Learner(X, k)
    learner.add_rule(at_most=0, when={0: 0.3})
    answer_all(learner, y * (X[:, 0] > 0.3), most=12)
    grading = learner.grading()
    sure = np.where(grading.source == 0, 1, grading.confidence).mean()
    assert learner.advice().right_now == pytest.approx(sure, abs=1e-6)
