"""Answers to cases that are in no row, strategies that ask about them, and a model of one's own."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from sklearn.linear_model import LogisticRegression

from monograde import Learner, MonogradeError, Spec
from monograde.learning import Answer
from monograde.models import MonotoneClassifier
from tests.learning import slow

SPEC = Spec.from_dict(
    {"grades": ["no", "yes"], "columns": {"income": "up", "since": "down", "region": "same"}}
)
TABLE = pl.DataFrame(
    {
        "income": [10, 50, None],
        "since": [date(2020, 1, 1), date(2015, 1, 1), date(2010, 1, 1)],
        "region": ["north", "north", "north"],
    }
)


class Flat:
    """A model that knows nothing but the answers' mean."""

    def fit(self, points, table):
        fit = Flat()
        passed = points.low[:, None] >= np.arange(1, table.n_grades)
        fit.chances = (passed.sum(axis=0) + 1) / (len(points) + 2)
        return fit

    def reach(self, values):
        return np.tile(self.chances, (len(values), 1))

    def reach_by_draw(self, values):
        return self.reach(values)[..., None]


@given(slow.seeds)
def test_cases_in_no_row_bound_as_rows_would(seed):
    rng = np.random.default_rng(seed)
    X, n = rng.integers(0, 8, (30, 2)) / 2, 8
    learner, log = Learner(X[:n], 3, model=Flat()), []
    first = np.unique(X, True, axis=0)[1]
    for row in rng.choice(first, 8).tolist():
        log.append(Answer(row, grade := int(rng.integers(3)), grade))
        learner.tell(row if row < n else dict(enumerate(X[row])), grade)
    lower, upper = slow.bounds(X, log, 3, X)
    assert (learner.lower.tolist(), learner.upper.tolist()) == (lower[:n], upper[:n])
    new = learner.grading(X)
    assert (new.lowest.tolist(), new.highest.tolist()) == (lower, upper)
    assert learner.progress().answered == len({answer.row for answer in log if answer.row < n})
    assert len(learner.answers) == len(slow.standing(log))


def test_a_case_is_read_as_a_row_is_and_can_be_revised_and_undone():
    learner = Learner(TABLE, spec=SPEC)
    case = {"Income": "40", "since": "2016-05-01", "region": "North", "name": "ignored"}
    assert learner.tell(case, "yes", raised_by=["income", "region"]).settled == 1
    assert learner.lower.tolist() == [0, 1, 0] and len(learner.reasons) == 1
    assert learner.predict(TABLE)[1] == "yes" and learner.advice().message
    learner.tell(case, "no")
    assert len(learner.answers) == 1 and learner.upper.tolist() == [0, 1, 1]
    learner.undo()
    again = Learner(TABLE, spec=SPEC)
    again.replay(learner.log)
    assert again.lower.tolist() == learner.lower.tolist() == [0, 1, 0]


def test_a_level_that_no_row_has_bounds_new_rows_and_a_blank_bounds_none():
    learner = Learner(TABLE, spec=SPEC)
    learner.tell({"income": 20, "since": date(2020, 1, 1), "region": "south"}, "yes")
    learner.tell({"income": None, "since": date(2030, 1, 1), "region": "north"}, "yes")
    assert learner.lower.tolist() == [0, 0, 0]
    new = TABLE.with_columns(region=pl.Series(["south", "south", "north"]))
    assert learner.grading(new).lowest.tolist() == [0, 1, 0]
    assert learner.freeze().grading(new).lowest.tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ({"income": 1, "region": "north"}, "no value for 'since'"),
        ({"income": "much", "since": None, "region": "north"}, "The case.*'much'"),
        ({"income": [1, 2], "since": None, "region": "north"}, "several values"),
    ],
)
def test_a_bad_case_is_refused(case, cause):
    learner = Learner(TABLE, spec=SPEC)
    with pytest.raises(MonogradeError, match=cause):
        learner.tell(case, "yes")
    assert learner.log == ()


def test_cases_in_no_row_teach_the_model():
    rng = np.random.default_rng(0)
    X, learner = rng.random((300, 6)), Learner(rng.random((300, 6)), 2)
    for case in rng.random((30, 6)):
        learner.tell(dict(enumerate(case)), int(case[2] > 0.5))
    assert np.mean(learner.predict(X) == (X[:, 2] > 0.5)) > 0.9


def test_a_strategy_may_ask_about_a_case_of_its_own():
    class Middle:
        def choose(self, state, rng):
            return {0: 2.5} if len(state.open) == 4 else None

    learner = Learner([[1], [2], [3], [4]], 2, strategy=Middle())
    assert learner.tell(learner.ask(), 1).settled == 2
    assert learner.ask() is None


def test_a_model_of_ones_own_chooses_questions_and_grades():
    X, y, k = slow.consistent_case(0, rows=40, columns=2)
    learner = Learner(X, k, model=Flat())
    assert learner.predict_proba()[0, 0] == pytest.approx(0.5)
    slow.answer_all(learner, y)
    assert (learner.grading().grade == y).all() and learner.advice().stop
    with pytest.raises(MonogradeError, match="no model"):
        Learner(X, k, model=Flat)


@pytest.mark.parametrize("estimator", [LogisticRegression(), MonotoneClassifier()])
def test_an_estimator_is_refused_as_a_model_at_once(estimator):
    with pytest.raises(MonogradeError, match=r"scikit-learn estimator.*\(points, table\)"):
        Learner([[1], [2]], 2, model=estimator)


def test_a_case_out_of_a_single_precision_array_equals_its_row():
    X = np.array([[0.1], [0.7]], np.float32)
    learner = Learner(X, 3)
    learner.tell({0: X[0, 0]}, 0)
    learner.add_rule({0: X[1, 0]}, at_least=2)
    assert learner.lower.tolist() == learner.upper.tolist() == [0, 2]
