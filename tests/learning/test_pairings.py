"""What the answers say of the spec's shape: a formula that it lacks, or a column that bends."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from monograde import Learner, Spec
from monograde.learning.evidence.log import Answer

COLUMNS = {"amount": "down", "net income": "up", "score": "up"}


def loans(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    amount, income = rng.lognormal([[9], [10.5]], 0.7, (2, rows)).round()
    return pl.DataFrame({"amount": amount, "net income": income, "score": rng.normal(size=rows)})


def taught(table, grades, columns=COLUMNS):
    spec = Spec.from_dict({"grades": ["no", "maybe", "yes"], "columns": columns})
    learner = Learner(table, spec=spec, strategy="random")
    learner.replay(Answer(row, int(grade), int(grade)) for row, grade in enumerate(grades))
    return learner


def by_score(table, fails=False):
    return np.where(fails, 0, np.digitize(table["score"], [-1, 0]))


def test_a_knock_out_on_a_ratio_is_suggested_until_the_spec_has_it():
    table = loans()
    table[0, "net income"] = 0
    grades = by_score(table, table["amount"] / table["net income"] > 0.4)
    table[1, "amount"] = None
    (found,) = taught(table, grades).suggested_formulas()
    assert (found["formula"], found["order"]) == ("amount / `net income`", "down")
    columns = COLUMNS | {"burden": {"order": "down", "formula": found["formula"]}}
    assert taught(table, grades, columns).suggested_formulas() == []


def test_a_difference_of_dates_is_suggested():
    table, days = loans(), np.random.default_rng(1).integers(0, 400, (2, 120))
    due, paid = ([date(2020, 1, 1) + timedelta(int(n)) for n in own] for own in days)
    table = table.with_columns(due=pl.Series(due), paid=pl.Series(paid))
    grades = by_score(table, days[1] - days[0] > 90)
    (found,) = taught(table, grades, COLUMNS | {"due": "up", "paid": "down"}).suggested_formulas()
    assert (found["formula"], found["order"]) in [("paid - due", "down"), ("due - paid", "up")]


@pytest.mark.parametrize("rows", [40, 400])
@pytest.mark.parametrize("policy", ["sum", "either", "both"])
def test_a_policy_with_neither_gets_no_suggestion_and_no_doubt(policy, rows):
    table = loans(rows)
    large, poor = table["amount"] > 10_000, table["net income"] < 30_000
    total = table["score"] + table["net income"] / 30_000 - table["amount"] / 8_000
    grades = {
        "sum": np.digitize(total, [-0.5, 1]),
        "either": by_score(table, large | poor),
        "both": by_score(table, large & poor),
    }
    learner = taught(table, grades[policy])
    assert learner.suggested_formulas() == []
    assert {each["verdict"] for each in learner.suspects()} <= {"unfounded"}


@pytest.mark.parametrize("order", ["up", "down", [str(age) for age in range(20, 80, 10)]])
@pytest.mark.parametrize(("ends", "verdict"), [(0, "best"), (2, "worst")])
def test_a_column_that_bends_is_doubted_in_those_words(order, ends, verdict):
    table = loans().with_columns(age=np.random.default_rng(1).integers(2, 8, 120) * 10)
    grades = np.where(table["age"].is_between(30, 60), by_score(table), ends)
    (found,) = taught(table, grades, {"score": "up", "age": order}).suspects()
    assert (found["verdict"], found["reversible"]) == (f"{verdict} in the middle", False)
    assert found["message"].startswith(f"age looks {verdict} in the middle")
    assert 30 <= int(found["message"].split("about ")[1][:2]) <= 60
    assert taught(table, grades, {"score": "up", "age": {verdict: [30, 60]}}).suspects() == []
