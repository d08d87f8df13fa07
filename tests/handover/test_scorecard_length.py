"""The default card is short, round and founded; and what checks or rewrites a card is exact."""

from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import polars as pl
import pytest

from monograde import Learner, Scorecard, Spec
from monograde.handover.conditions import Condition
from monograde.handover.scorecard.breaches import breach
from monograde.handover.scorecard.fitting import make_scorecard, making
from monograde.handover.scorecard.fitting.knockouts import with_knockouts
from monograde.handover.scorecard.fitting.rounding import places
from monograde.handover.scorecard.structure import ColumnPoints, Override
from monograde.handover.scorecard.yardstick import Yardstick
from monograde.learning import Answer
from tests.project.lending import COLUMNS, GRADES, applicants, policy

SPEC = Spec.from_dict({"grades": GRADES, "columns": COLUMNS | {"age": "up"}})
TABLE = applicants(1500).with_columns(age=np.random.default_rng(1).integers(18, 80, 1500))
NEW = applicants(2000, seed=1).with_columns(age=40)


def taught(grader, answers):
    learner = Learner(TABLE, spec=SPEC)
    grades = [GRADES.index(grader(case)) for case in TABLE.to_dicts()[:answers]]
    learner.replay(Answer(row, grade, grade) for row, grade in enumerate(grades))
    return learner


@cache
def fitted():
    learner = taught(policy, 150)
    return learner, make_scorecard(learner, TABLE, SPEC)


def test_it_finds_the_policys_own_terms_and_no_others():
    card = fitted()[1]
    assert card.terms == 4 and card.unused == ("region", "age")
    assert {each.column: each.breaks for each in card.points} == {
        "income": (40_000,),
        "amount": (10_000,),
        "home": (),
    }
    assert "1. decline if late is at least 3" in card.text()
    assert card.predict(NEW).tolist() == [policy(case) for case in NEW.to_dicts()]


def test_a_limit_is_kept_and_its_cost_was_foretold():
    learner, card = fitted()
    costs = {other.terms: other.cost for other in card.agreement.other_lengths}
    for terms in (2, 3):
        short = make_scorecard(learner, TABLE, SPEC, terms)
        assert short.terms == terms and short.agreement.cost == costs[terms]
    assert costs[2] > costs[3] > card.agreement.cost + 1


def test_a_smooth_policy_gets_a_short_card_with_round_breaks(monkeypatch):
    def grader(case):
        return GRADES[np.digitize(case["income"] / 10_000 - case["amount"] / 8_000, [2, 6])]

    def digits(card):
        return sum(len(str(int(limit)).strip("0")) for _, limit in places(card))

    learner = taught(grader, 80)
    card, long = (make_scorecard(learner, TABLE, SPEC, terms) for terms in (None, 60))
    assert card.terms <= 0.7 * long.terms and card.agreement.cost <= long.agreement.cost + 2
    monkeypatch.setattr(making, "rounded", lambda card, *_: card)
    raw = make_scorecard(learner, TABLE, SPEC, card.terms)
    assert digits(card) < digits(raw)
    assert card.agreement.answers_agreeing >= raw.agreement.answers_agreeing


def test_a_rare_grade_keeps_its_term_though_it_is_worth_under_a_point():
    def grader(case):
        return "decline" if case["amount"] >= 33_000 else GRADES[1 + (case["income"] >= 40_000)]

    learner, rare = taught(grader, 100), np.flatnonzero(TABLE["amount"] >= 33_000)
    for row in np.argsort(-TABLE["amount"].to_numpy())[:30:2].tolist():
        learner.tell(row, grader(TABLE.row(row, named=True)))
    assert len(rare) < len(TABLE) / 100
    assert (make_scorecard(learner, TABLE, SPEC).predict(TABLE[rare]) == "decline").mean() > 0.8


def test_every_level_of_the_table_is_named_and_only_an_unseen_one_is_unlisted():
    def grader(case):
        merits = case["region"] == "north", case["age"] > 40, case["income"] > 50_000
        return GRADES[min(sum(merits), 2)]

    bands = make_scorecard(taught(grader, 80), TABLE, SPEC).outline()["points"]
    (region,) = (each["bands"] for each in bands if each["column"] == "region")
    labels = [set(band["label"].split(" or ")) for band in region]
    assert labels == [{"south", "east"}, {"north"}, {"blank", "unlisted"}]


CUBE = pl.DataFrame([*product([0, 1, 2, 3, None], repeat=3)], ["a", "b", "c"], orient="row")


@cache
def empty():
    spec = Spec.from_flags("a,b,c", None, "p,q,r")
    return Scorecard.of(Yardstick(Learner(CUBE, spec=spec), CUBE, spec).empty)


def random_rule(rng):
    raises = bool(rng.integers(2))
    tests = tuple(
        Condition(name, ">=" if raises else "<", int(rng.integers(1, 4)), bool(rng.integers(2)))
        for name in rng.permutation(CUBE.columns)[: rng.integers(1, 3)].tolist()
    )
    return Override("at least" if raises else "at most", "pqr"[rng.integers(2) + raises], tests)


def random_card(rng):
    steps = (np.sort(rng.integers(0, rng.choice([3, 12]), 4)).tolist() for _ in CUBE.columns)
    points = [
        ColumnPoints(name, tuple(own), own[rng.integers(4)], (1, 2, 3))
        for name, own in zip(CUBE.columns, steps, strict=True)
    ]
    cutoffs = tuple(np.sort(rng.integers(1, 14, 2)).tolist())
    rules = tuple(random_rule(rng) for _ in range(rng.integers(4)))
    return replace(empty(), points=tuple(points), cutoffs=cutoffs, overrides=rules)


@pytest.mark.parametrize("seed", range(3))
def test_a_breach_is_found_exactly_if_some_case_shows_one(seed):
    rng, found = np.random.default_rng(seed), set()
    for _ in range(30):
        card, rule = random_card(rng), random_rule(rng)
        obeying = replace(card, overrides=(*card.overrides, rule))
        broken = (obeying.positions(CUBE) != card.positions(CUBE)).any()
        assert (breach(card, rule) is not None) == broken
        found.add(broken)
    assert found == {False, True}


def test_a_step_that_decides_alone_becomes_a_rule_and_no_grade_changes():
    rng, whole = np.random.default_rng(0), CUBE.drop_nulls()
    for card in (random_card(rng) for _ in range(60)):
        assert (with_knockouts(card).positions(whole) == card.positions(whole)).all()
    steps = zip("abc", (30, 5, 5), strict=True)
    points = tuple(ColumnPoints(name, (0, own), own, (2,)) for name, own in steps)
    card = with_knockouts(replace(empty(), points=points, cutoffs=(35, 40)))
    assert "1. p if a is under 2" in card.text() and [p.column for p in card.points] == ["b", "c"]
