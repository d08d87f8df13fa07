"""Stated rules and reasons, against brute force on the cases' own values."""

import pickle
from datetime import date
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings

from monograde import Learner, MonogradeError, Spec
from monograde.errors import ContradictionError
from monograde.learning import Answer, Reason, StatedRule
from tests.learning import slow
from tests.learning.slow import seeds

K = 4


class Said(NamedTuple):
    """A point. A corner's open columns are infinite; `row` is None for a rule."""

    values: tuple
    low: int
    high: int
    row: int | None
    kind: str


def below(one, other):
    """A blank passes only an open column, but an answered case is below itself."""
    if one.kind == other.kind == "case" and one.row is not None and one.row == other.row:
        return True
    pairs = zip(one.values, other.values, strict=True)
    return all(a <= b or a == -np.inf or b == np.inf for a, b in pairs)


def clash(one, other):
    return (below(one, other) and one.low > other.high) or (
        below(other, one) and other.low > one.high
    )


def corner(values, low, high, row, kind, width):
    beyond = -np.inf if low else np.inf
    return Said(tuple(values.get(j, beyond) for j in range(width)), low, high, row, kind)


def brute_bounds(said, X, own=False):
    sound = [s for s in said if s.kind == "rule" or not any(clash(s, other) for other in said)]
    cases = [Said(tuple(x), 0, K - 1, row if own else None, "case") for row, x in enumerate(X)]
    lower = [max([s.low for s in sound if below(s, case)], default=0) for case in cases]
    upper = [min([s.high for s in sound if below(case, s)], default=K - 1) for case in cases]
    return lower, upper


def table(rng, rows, width, step=1.0):
    X = rng.integers(0, 4 / step, (rows, width)) * step
    return np.where(rng.random(X.shape) < rng.choice([0, 0.15]), np.nan, X)


def careless_steps(learner, X, rng, length):
    """Tell rules, and answers with reasons, and yield what stands after each."""
    width, rules, answers = X.shape[1], [], {}
    for _ in range(length):
        if rng.random() < 0.3:
            when = {j: rng.integers(-2, 16) / 4 for j in range(width) if rng.random() < 0.5} or {
                0: 2
            }
            grade, raising = int(rng.integers(1, K)), rng.random() < 0.5
            rule = corner(
                when, *((grade, K - 1) if raising else (0, grade - 1)), None, "rule", width
            )
            ends = {"at_least": grade} if raising else {"at_most": grade - 1}
            if any(clash(rule, other) for other in rules):
                with pytest.raises(ContradictionError):
                    learner.add_rule(when, **ends)
                continue
            learner.add_rule(when, **ends)
            rules.append(rule)
        else:
            row, by = int(rng.integers(len(X))), [None, "b"][rng.integers(2)]
            grade = int(np.clip(np.nan_to_num(X[row], nan=2).mean() + rng.normal(0, 0.7), 0, K - 1))
            known = np.flatnonzero(~np.isnan(X[row])).tolist()
            raised, capped = ([j for j in known if rng.random() < 0.3] for _ in range(2))
            learner.tell(row, grade, by=by, raised_by=raised, capped_by=capped)
            answers[row, by] = [Said(tuple(X[row]), grade, grade, row, "case")] + [
                corner({j: X[row, j] for j in named}, *ends, row, "reason", width)
                for named, ends in ((raised, (grade, K - 1)), (capped, (0, grade)))
                if 0 < len(named) < width and ends != (0, K - 1)
            ]
        yield rules + [said for own in answers.values() for said in own]


@given(seeds)
def test_bounds_and_clashes_follow_every_step_and_undo(seed):
    rng = np.random.default_rng(seed)
    X = table(rng, 14, rng.integers(1, 4))
    learner = Learner(X, K, strategy="greedy")

    def snapshot():
        bounds = learner.lower.tolist(), learner.upper.tolist()
        return bounds, learner.progress(), learner.spot_checks, learner.log, learner.ask()

    seen = [snapshot()]
    for said in careless_steps(learner, X, rng, 12):
        seen.append(snapshot())
        assert seen[-1][0] == brute_bounds(said, X, own=True)
        assert learner.n_clashes == sum(clash(*two) for two in combinations(said, 2))
    restarted = Learner(X, K, strategy="greedy")
    restarted.replay(learner.log)
    assert restarted.lower.tolist() == learner.lower.tolist()
    for before in seen[-2::-1]:
        learner.undo()
        assert snapshot() == before


@given(seeds)
@settings(max_examples=20)
def test_unseen_rows_get_their_bounds_and_a_better_one_never_less(seed):
    rng = np.random.default_rng(seed)
    X = table(rng, 14, rng.integers(1, 4))
    learner = Learner(X, K)
    *_, said = careless_steps(learner, X, rng, 8)
    new = table(rng, 60, X.shape[1], step=1 / 8) - 0.25
    better = new + rng.integers(0, 3, new.shape) / 4
    rules = [s for s in said if s.kind == "rule"]
    for model in (learner, pickle.loads(pickle.dumps(learner.freeze()))):
        grading = model.grading(new)
        assert (grading.lowest.tolist(), grading.highest.tolist()) == brute_bounds(said, new)
        least, most = brute_bounds(rules, new)
        assert (least <= grading.predicted).all() and (grading.predicted <= most).all()
        lifted = model.grading(better)
        assert (lifted.predicted >= grading.predicted).all()
        assert (lifted.chances.cumsum(axis=1) <= grading.chances.cumsum(axis=1) + 1e-9).all()
    assert np.array_equal(learner.freeze().chances(new), learner.predict_proba(new))
    assert (
        list(learner.progress()[1:4]) == np.bincount(learner.grading().source, minlength=3).tolist()
    )


def test_two_thresholds_between_the_same_rows_stay_apart():
    learner = Learner([[1], [9]], 2)
    learner.add_rule({0: 5.2}, at_least=1)
    learner.add_rule({0: 5.1}, at_most=0)
    with pytest.raises(ContradictionError, match=r"one: 1 when x0 = 5\.2"):
        learner.add_rule({0: 5.3}, at_most=0)
    grading = learner.freeze().grading([[5.05], [5.15], [5.25]])
    assert list(zip(grading.lowest, grading.highest, strict=True)) == [(0, 0), (0, 1), (1, 1)]


def test_a_rule_binds_a_contrary_answer_and_outlasts_distrust():
    learner = Learner(np.arange(20)[:, None], 3)
    learner.add_rule({0: 15}, at_least=2)
    assert learner.tell(17, 0).clash
    assert learner.clashes() == [(StatedRule((("x0", 15),), 2, 2), Answer(17, 0, 0))]
    assert learner.reconsider() == [Answer(17, 0, 0)]
    assert learner.upper.tolist() == [2] * 20
    for row, grade in ((1, 2), (2, 0), (5, 2), (6, 0)):
        learner.tell(row, grade)
    grading = learner.grading()
    assert not learner.trusted
    assert grading.predicted[15:].tolist() == [2] * 5
    assert grading.grade[15:].tolist() == [2, 2, 0, 2, 2]
    assert grading.source[15:].tolist() == [1, 1, 0, 1, 1]
    assert all(question.row < 15 for question in learner.questions(20))


def test_a_wrong_reason_clashes_without_its_answer():
    learner = Learner([[5, 5], [5, 1], [6, 6], [7, 0]], 3)
    assert learner.tell(0, 2, raised_by=[0]).settled == 4
    assert learner.tell(1, 0).clash
    reason = Reason(0, 2, 2, None, ("x0",))
    assert learner.clashes() == [(reason, Answer(1, 0, 0))]
    assert learner.reconsider() == [reason]
    assert learner.in_clash.tolist() == [False, True]
    assert learner.lower.tolist() == [2, 0, 2, 0]
    learner.tell(0, 2)
    assert (learner.reasons, learner.n_clashes) == ((), 0)


def test_reasons_settle_a_grid_sooner_and_the_review_lists_them():
    X = np.array(list(product(range(3), repeat=4)))
    y = np.where(X[:, 0] == 0, 0, 1 + (X[:, 1:].min(axis=1) > 0))
    asked = []
    for with_reasons in (False, True):
        learner = Learner(X, 3, strategy="greedy")
        while (row := learner.ask()) is not None:
            capping = [int(X[row].argmin())] if y[row] < 2 else []
            raising = [0] if y[row] == 1 else []
            why = {"raised_by": raising, "capped_by": capping} if with_reasons else {}
            learner.tell(row, y[row], **why)
        assert learner.lower.tolist() == learner.upper.tolist() == y.tolist()
        asked.append(len(learner.answers))
    assert asked[1] < asked[0]
    assert set(learner.reasons) <= set(learner.review())


SPEC = Spec.from_dict(
    {
        "grades": ["low", "medium", "high"],
        "columns": {
            "debt": "down",
            "since": "up",
            "history": ["poor", "fair", "good"],
            "region": "same",
            "security": {"chains": [["none", "car", "house"], ["none", "guarantor"]]},
            "savings": {"order": "up", "blank": "lowest"},
        },
    }
)
LOANS = pl.DataFrame(
    {
        "debt": [9, 5, 1, None],
        "since": [date(2020, 1, 1), date(2021, 6, 1), date(2023, 1, 1), None],
        "history": ["poor", "fair", "good", "good"],
        "region": ["north", "south", "north", None],
        "security": ["none", "guarantor", "house", "car"],
        "savings": [None, 10, 20, 30],
    }
)


@pytest.mark.parametrize(
    ("when", "raised", "capped"),
    [
        ({"Debt": "5"}, [1, 2], [0, 1]),
        ({"since": "2021-01-01"}, [1, 2], [0]),
        ({"history": "FAIR"}, [1, 2, 3], [0, 1]),
        ({"region": "North"}, [0, 2], [0, 2]),
        ({"security": "car"}, [2, 3], [0, 3]),
        ({"savings": 15}, [2, 3], [0, 1]),
        ({"savings": None}, [0, 1, 2, 3], [0]),
        ({"history": "good", "debt": 3}, [2], [0, 1]),
    ],
)
def test_a_condition_means_that_value_or_beyond_in_every_kind_of_column(when, raised, capped):
    learner = Learner(LOANS, spec=SPEC)
    learner.add_rule(when, at_least="high")
    assert np.flatnonzero(learner.lower).tolist() == raised
    assert np.flatnonzero(learner.freeze().grading(LOANS).lowest).tolist() == raised
    learner.undo()
    learner.add_rule(when, at_most="low")
    assert np.flatnonzero(learner.upper == 0).tolist() == capped


@pytest.mark.parametrize(
    ("when", "ends", "message"),
    [
        ({"dept": 1}, {"at_least": "high"}, "Did you mean 'debt'"),
        ({"history": "great"}, {"at_least": "high"}, "'great' is not one of the levels"),
        ({"region": "west"}, {"at_least": "high"}, "No row has the value 'west'"),
        ({"debt": "lots"}, {"at_least": "high"}, "'lots' is not a number"),
        ({"debt": ""}, {"at_least": "high"}, "gives 'debt' no value"),
        ({"debt": [1, 2]}, {"at_least": "high"}, "several values"),
        ({"debt": 1, "Debt": 2}, {"at_least": "high"}, "twice"),
        ({"debt": 1}, {"at_least": "top"}, "'top' is not a grade"),
        ({"debt": 1}, {"at_least": "low"}, "would say nothing"),
        ({"debt": 1}, {"at_least": "high", "at_most": "high"}, "either"),
        ({"debt": 1}, {}, "either"),
        ({}, {"at_least": "high"}, "at least one condition"),
        (["a=1"], {"at_least": "high"}, "map columns to values"),
    ],
)
def test_a_faulty_rule_changes_nothing(when, ends, message):
    learner = Learner(LOANS, spec=SPEC)
    with pytest.raises(MonogradeError, match=message):
        learner.add_rule(when, **ends)
    assert learner.log == ()


@pytest.mark.parametrize(("columns", "message"), [(["dept"], "no column"), (["debt"], "blank")])
def test_a_faulty_reason_changes_nothing(columns, message):
    learner = Learner(LOANS, spec=SPEC)
    with pytest.raises(MonogradeError, match=message):
        learner.tell(3, "high", raised_by=columns)
    with pytest.raises(MonogradeError, match="no standing answer"):
        learner.replay([Reason(0, 2, 2, None, ("debt",))])
    assert learner.log == ()


def test_the_frozen_model_holds_nothing_of_the_size_of_the_table():
    sizes = []
    for rows in (2_000, 100_000):
        X = np.random.default_rng(0).random((rows, 8))
        learner = Learner(X, 3)
        learner.replay(
            Answer(r, g, g) for r, g in enumerate(np.digitize(X[:200].sum(1), [3.5, 4.5]))
        )
        learner.add_rule({0: 0.99, 1: 0.99, 2: 0.99}, at_least=1)
        sizes.append(len(pickle.dumps(learner.freeze())))
    assert sizes[1] < min(1_000_000, 1.5 * sizes[0])


def test_a_strategy_can_change_nothing():
    class Meddler:
        def choose(self, state, rng):
            for name in ("ranks", "counts", "lower", "upper", "open", "unasked"):
                with pytest.raises(ValueError, match="read-only"):
                    getattr(state, name)[0] = 0
                with pytest.raises(AttributeError):
                    setattr(state, name, None)
            return state.open[0]

    learner = Learner(slow.consistent_case(0, rows=9)[0], 3, strategy=Meddler())
    assert learner.ask() == 0


@given(seeds)
def test_skipping_the_search_for_answered_rows_changes_no_bound(seed):
    X, y, k = slow.consistent_case(seed, rows=60, levels=6)
    learner = Learner(X, k)
    learner.replay(Answer(row, y[row], min(y[row] + (row % 5 == 0), k - 1)) for row in range(40))
    points, cases = learner.points, learner.cases
    quick, searched = points.bounds_among(cases, points.row), points.bounds(cases)
    assert np.array_equal(quick[:2], searched[:2])
    assert np.array_equal(quick[:2], slow.bounds(X, learner.log, k, X))
    for one, other in zip(quick[2:], searched[2:], strict=True):
        assert np.array_equal(one < 0, other < 0)
        assert np.array_equal(X[one[one >= 0]], X[other[one >= 0]])
