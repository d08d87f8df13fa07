"""One contract for every strategy, then what is particular to greedy."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given

from benchmarks.datasets import load
from monograde import Learner, MonogradeError
from monograde.learning import STRATEGIES
from tests.learning import slow
from tests.learning.slow import answer_all, consistent_case, seeds

every_strategy = pytest.mark.parametrize("strategy", STRATEGIES)


@every_strategy
@pytest.mark.parametrize("seed", range(5))
def test_a_strategy_settles_every_row_and_asks_equal_rows_once(strategy, seed):
    X, y, k = consistent_case(seed)
    learner = Learner(X, k, strategy=strategy)
    asked = [tuple(X[question.row]) for question in answer_all(learner, y)]
    assert len(asked) == len(set(asked))
    assert learner.lower.tolist() == learner.upper.tolist() == y.tolist()
    assert learner.predict().tolist() == y.tolist()
    assert learner.ask() is None


@every_strategy
def test_the_next_question_is_a_function_of_the_log(strategy):
    X, y, k = slow.noisy_case(1, rows=80, noise=0)
    learner = Learner(X, k, strategy=strategy, random_state=5)
    for _ in range(12):
        restarted = Learner(X, k, strategy=strategy, random_state=5)
        restarted.replay(learner.log)
        row = learner.ask()
        assert row == learner.ask() == restarted.ask()
        learner.tell(row, y[row])


@every_strategy
def test_the_rows_of_a_batch_cannot_settle_one_another(strategy):
    X, y, k = consistent_case(2, rows=200, columns=3, levels=9)
    learner = Learner(X, k, strategy=strategy)
    for _ in range(3):
        batch = learner.questions(8)
        assert len({question.row for question in batch}) == 8
        new = [X[question.row] for question in batch if question.kind == "new"]
        assert not any(slow.below(a, b) or slow.below(b, a) for a, b in combinations(new, 2))
        for question in batch:
            learner.tell(question.row, y[question.row])


@every_strategy
def test_skipping_everything_ends_the_questions(strategy):
    learner = Learner([[0, 1], [1, 0], [1, 1]], 3, strategy=strategy)
    for _ in range(3):
        learner.skip(learner.ask())
    assert learner.ask() is None


@given(seeds)
def test_greedy_picks_the_best_worst_case(seed):
    X, y, k = consistent_case(seed)
    learner = Learner(X, k, strategy="greedy")
    while (row := learner.ask()) is not None:
        lower, upper = learner.lower, learner.upper
        scores = [slow.worst_case(X, lower, upper, i) for i in np.flatnonzero(lower < upper)]
        assert slow.worst_case(X, lower, upper, row) == max(scores)
        learner.tell(row, y[row])


def test_greedy_recounting_few_rows_equals_recounting_all():
    X, y, k = consistent_case(3, rows=3000, columns=4, levels=12)
    learner = Learner(X, k, strategy="greedy")
    for _ in range(25):
        afresh = Learner(X, k, strategy="greedy")
        afresh.replay(learner.log)
        assert learner.ask() == afresh.ask()
        answer_all(learner, y, most=1)


def test_nursery_ends_exactly_right(data_dir):
    data = load(data_dir, "nursery")
    learner = Learner(data.frame, spec=data.spec, strategy="greedy")
    answer_all(learner, data.frame["truth_monotone"])
    assert learner.predict().tolist() == data.frame["truth_monotone"].to_list()


def test_a_strategy_of_ones_own():
    class Last:
        def choose(self, state, rng):
            return state.open[-1] if len(state.open) else None

    class Stuck:
        def choose(self, state, rng):
            return 0

    learner = Learner([[1], [2], [3]], 2, strategy=Last())
    assert [question.row for question in answer_all(learner, [0, 0, 1])] == [2, 1]
    with pytest.raises(MonogradeError, match=r"Stuck\.choose returned 0"):
        answer_all(Learner([[1], [2]], 2, strategy=Stuck()), [0, 1])
