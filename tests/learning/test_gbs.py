from itertools import product

import numpy as np
import pytest

from monograde import Learner
from monograde.learning.strategies import gbs
from monograde.order import make_normal_data
from tests.order.brute_force import PAPER_CELLS, monotone_gradings


def entropies(X, learner):
    """Of each row's grade, over all monotone gradings within the learner's bounds."""
    gradings = monotone_gradings(X, learner.n_grades)
    gradings = gradings[((learner.lower <= gradings) & (gradings <= learner.upper)).all(axis=1)]
    shares = (gradings[:, :, None] == np.arange(learner.n_grades)).mean(axis=0)
    return -(shares * np.log(np.maximum(shares, 1e-300))).sum(axis=1)


def settle(learner, truth):
    """Answer until every row is settled; the number of questions that took."""
    while (learner.lower < learner.upper).any():
        row = learner.ask()
        learner.tell(row, int(truth[row]))
    assert np.array_equal(learner.lower, truth)
    return len(learner.answers)


@pytest.mark.parametrize(("strategy", "cell"), [("gbs", (4, 2)), ("greedy", (2, 3))])
def test_the_first_questions_of_tables_2_and_3(strategy, cell):
    assert PAPER_CELLS[Learner(np.array(PAPER_CELLS), 2, strategy=strategy).ask()] == cell


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    ("rows", "columns", "n_grades", "slack"), [(12, 2, 2, 1e-9), (12, 3, 2, 0.02), (7, 2, 4, 0.05)]
)
def test_every_question_has_the_highest_entropy(seed, rows, columns, n_grades, slack):
    rng = np.random.default_rng(seed)
    X = rng.integers(4, size=(rows, columns))
    truth = rng.choice(monotone_gradings(X, n_grades))
    learner = Learner(X, n_grades, strategy="gbs", random_state=seed)
    while (learner.lower < learner.upper).any():
        row, doubt = learner.ask(), entropies(X, learner)
        assert doubt[row] >= doubt.max() - slack
        learner.tell(row, int(truth[row]))


def test_a_skipped_row_counts_but_is_not_asked():
    learner = Learner(np.array(PAPER_CELLS), 2, strategy="gbs")
    learner.skip(learner.ask())
    assert PAPER_CELLS[learner.ask()] in {(2, 3), (3, 3)}  # 13 and 9 of the 22 lower sets


def test_a_chain_is_bisected():
    assert settle(Learner(np.arange(1023)[:, None], 2, strategy="gbs"), np.arange(1023) > 700) == 10


def test_a_sample_stands_for_a_big_table(monkeypatch):
    monkeypatch.setattr(gbs, "SAMPLE_ROWS", 100)
    truth = np.searchsorted([5_000, 21_000], np.arange(30_000))
    learner = Learner(np.arange(30_000)[:, None], 3, strategy="gbs")
    assert settle(learner, truth) <= 36  # two bisections take about 29


def test_it_settles_a_table_in_fewer_questions_than_random_choice():
    X, truth = make_normal_data(300, 0.7, n_grades=2, random_state=0)
    by_halving, at_random = (settle(Learner(X, 2, strategy=s), truth) for s in ("gbs", "random"))
    assert by_halving < at_random


def test_blanks_and_clashing_answers_do_not_stop_it():
    X = np.array([*product(range(3), repeat=2), (np.nan, 1), (1, np.nan)])
    learner = Learner(X, 3, strategy="gbs")
    learner.tell(0, 2)
    learner.tell(8, (0, 1))
    for _ in range(50):
        if (row := learner.ask()) is not None:
            learner.tell(row, 1)
    assert learner.ask() is None
    assert {9, 10} <= {answer.row for answer in learner.answers}
