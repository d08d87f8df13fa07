"""Rules against the learner's bounds: as JSON read by a slow twin, and as SQL in real databases."""

import json
from dataclasses import replace
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest

from monograde import Learner, Spec
from monograde.handover.rules import make_rules
from monograde.learning import Answer
from monograde.models.frozen import SOURCES
from monograde.tables import known_grades, plain_values, read_table
from tests.handover.judges import DATABASES, in_duckdb, in_sqlite
from tests.handover.kinds import KINDS, example, tables, typed


def bounds_by_json(data, table, spec):
    """The slow twin: try every rule on every row."""

    def holds(test, cell):
        value = test["value"]
        if cell is None:
            return test["or_blank"]
        if test["op"] == "in":
            return str(cell).lower() in [level.lower() for level in value]
        if isinstance(cell, timedelta):
            cell = cell.total_seconds()
        if isinstance(cell, date):
            cell, value = datetime.fromisoformat(str(cell)), datetime.fromisoformat(value)
        return cell >= value if test["op"] == ">=" else cell <= value

    bounds = []
    for row in plain_values(table, spec).rows(named=True):
        found = {"at least": [0], "at most": [len(data["grades"]) - 1]}
        whole = all(row[name] is not None or column.blank for name, column in spec.columns.items())
        for rule in data["rules"]:
            applies = whole or rule["source"] != "answer"
            if applies and all(holds(test, row[test["column"]]) for test in rule["conditions"]):
                found[rule["bound"]].append(data["grades"].index(rule["grade"]))
        bounds.append((max(found["at least"]), min(found["at most"])))
    return bounds


def bounds_by_learner(learner, table):
    grading = learner.grading(table)
    return list(zip(grading.lowest.tolist(), grading.highest.tolist(), strict=True))


def implied(bounds, spec):
    return [spec.grades[low] if low == high else None for low, high in bounds]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_rules_agree_with_the_bounds_on_known_and_unseen_rows(kind, seed):
    learner, table, spec, new = example(kind, seed)
    rules = make_rules(learner, table, spec)
    expected = bounds_by_learner(learner, new)
    assert any(implied(expected, spec))
    assert bounds_by_json(json.loads(rules.json()), new, spec) == expected

    comparable = ~learner.cases.blank
    own = np.array(implied(zip(learner.lower, learner.upper, strict=True), spec))
    found = in_sqlite(rules.sql(), typed(table, kind))
    assert np.array(found)[comparable].tolist() == own[comparable].tolist()


@pytest.mark.parametrize("database", DATABASES)
def test_each_database_gives_the_implied_grade(database):
    judge, dialect = DATABASES[database]
    for kind in KINDS:
        learner, table, spec, new = example(kind, seed=0)
        sql = make_rules(learner, table, spec).sql(dialect)
        assert judge(sql, typed(new, kind)) == implied(bounds_by_learner(learner, new), spec), kind


@pytest.mark.parametrize("kind", ["integers", "dates", "levels", "same", "chains", "blank lowest"])
def test_stated_rules_and_reasons_are_rules_too_and_hold_on_blank_rows(kind):
    table, spec, new = tables(kind)
    learner, (name, other) = Learner(table, spec=spec), spec.columns
    learner.add_rule({other: 6}, at_least=spec.grades[2])
    learner.add_rule({name: table[0, 0], other: 0}, at_most=spec.grades[0])
    learner.tell(2, spec.grades[1], raised_by=[other])
    rules = make_rules(learner, table, spec)
    assert "select is at least 6  (stated; " in rules.text().lower()
    assert "at least 4  (reason for case 3; " in rules.text()
    expected = bounds_by_learner(learner, new)
    assert bounds_by_json(rules.to_dict(), new, spec) == expected
    assert in_sqlite(rules.sql(), new) == in_duckdb(rules.sql(), new) == implied(expected, spec)
    assert rules.rules[0].rows == (table["select"] == 6).sum()


def test_a_worked_out_threshold_is_shortened_as_far_as_its_neighbours_allow():
    table = pl.DataFrame({"a": [1.234567890123, 1.234567890234, 27656304.979030747]})
    spec = Spec.from_flags(["a"], None, "no,yes")
    learner = Learner(table, spec=spec)
    learner.replay([Answer(0, 0, 0), Answer(2, 1, 1)])
    rules = make_rules(learner, table, spec)
    assert [rule.conditions[0].value for rule in rules.rules] == [27656300, 1.2345678902]
    assert in_sqlite(rules.sql(), table) == ["no", None, "yes"]


@pytest.mark.parametrize("kind", ["floats", "blank lowest", "levels", "same", "chains"])
def test_without_any_one_rule_some_rows_bounds_change(kind):
    learner, table, spec, _ = example(kind, seed=0)
    data = make_rules(learner, table, spec).to_dict()
    whole = bounds_by_json(data, table, spec)
    assert len(data["rules"]) >= 3
    for rule in data["rules"]:
        fewer = data | {"rules": [other for other in data["rules"] if other is not rule]}
        assert bounds_by_json(fewer, table, spec) != whole


def test_without_any_one_rule_the_sql_of_single_grades_changes():
    table = pl.DataFrame(np.random.default_rng(0).integers(0, 6, (80, 3)), schema=list("abc"))
    spec = Spec.from_flags(["a,b,c"], None, "x,y,z")
    learner = Learner(table, spec=spec)
    learner.replay(Answer(row, sum(v) // 6, sum(v) // 6) for row, v in enumerate(table.rows()))
    rules = make_rules(learner, table, spec)
    whole = in_sqlite(rules.sql(), table)
    assert None not in whole
    for rule in rules.rules:
        fewer = replace(rules, rules=tuple(other for other in rules.rules if other != rule))
        assert in_sqlite(fewer.sql(), table) != whole


def test_thousands_of_rules_with_long_decimals_keep_every_answered_row():
    misread = [83.544041, 11.081067]  # by SQLite 3.40: one a little low, one a little high
    a = np.concatenate([misread, np.random.default_rng(1).random(2498) * 100])
    table = pl.DataFrame({"a": a, "b": a / 3})
    spec = Spec.from_flags(["a"], ["b"], "no,yes")  # no two rows compare
    learner = Learner(table, spec=spec)
    learner.replay(Answer(row, row % 2, row % 2) for row in range(len(table)))
    sql = make_rules(learner, table, spec).sql()
    assert in_sqlite(sql, table) == in_duckdb(sql, table) == ["no", "yes"] * 1250


def test_durations_are_seconds_in_json_and_sql():
    table = pl.DataFrame({"wait": [timedelta(minutes=1), timedelta(minutes=90)]})
    spec = Spec.from_flags(["wait"], None, "no,yes")
    learner = Learner(table, spec=spec)
    learner.tell(1, "yes")
    rules = make_rules(learner, table, spec)
    assert "wait is at least 1:30:00" in rules.text()
    assert rules.to_dict()["rules"][0]["conditions"][0]["value"] == 5400
    assert in_sqlite(rules.sql(), pl.DataFrame({"wait": [5399, 5400]})) == [None, "yes"]


def test_rules_speak_the_users_words():
    table = pl.DataFrame(
        {
            "loan": ["A", "B"],
            "rate": ["7.1%", "12%"],
            "since": ["2020-05-01", "2023-01-02"],
            "history": ["fair", "poor"],
            "savings": [None, 10],
            "sector": ["oil and gas", "farms"],
        }
    )
    columns = {
        "rate": "down",
        "since": "down",
        "history": ["poor", "fair", "good"],
        "savings": {"order": "up", "blank": "lowest"},
        "sector": "same",
    }
    spec = Spec.from_dict({"grades": ["reject", "accept"], "id": "loan", "columns": columns})
    learner = Learner(table, spec=spec)
    learner.tell(0, "accept")
    learner.tell(1, "reject")
    assert make_rules(learner, table, spec).text().splitlines() == [
        "At least accept",
        "  if rate is at most 7.1% and since is on or before 2020-05-01 and history is fair or "
        "good and sector is 'oil and gas'  (case A; 1 row)",
        "",
        "At most reject",
        "  if rate is at least 12% and since is on or after 2023-01-02 and history is poor and "
        "savings is at most 10 or blank and sector is farms  (case B; 1 row)",
    ]


def test_every_form_says_what_it_leaves_out_and_when_not_to_rely_on_it():
    table, spec = pl.DataFrame({"a": [1, 2, 3, 4, 5, None]}), Spec.from_flags(["a"], None, "n,y")
    learner = Learner(table, spec=spec)
    empty = make_rules(learner, table, spec)
    assert empty.text() == "There are no rules yet."
    assert in_sqlite(empty.sql(), table) == in_duckdb(empty.sql(), table) == [None] * 6

    learner.replay(Answer(row, grade, grade) for row, grade in enumerate([1, 0, 1, 0, 1, 1]))
    rules = make_rules(learner, table, spec)
    assert not learner.trusted
    assert rules.to_dict()["left_out"] == {"clashing": 4, "on_blank_rows": 1}
    for form in (rules.text(), rules.json(), replace(rules, trusted=True).sql()):
        assert "4 clashing answers" in form and "1 answer on rows with a blank" in form
    assert "Do not rely" in rules.text() and "Do not rely" in rules.json()


def test_once_implication_is_unreliable_sql_grades_by_stated_rules_alone_as_the_project_does():
    table, spec = pl.DataFrame({"a": [1, 2, 3, 4, 5, 9]}), Spec.from_flags(["a"], None, "n,y")
    learner = Learner(table, spec=spec)
    learner.replay(Answer(row, grade, grade) for row, grade in enumerate([1, 0, 1, 0, 1]))
    learner.add_rule({"a": 8}, at_least="y")
    new, sql = pl.DataFrame({"a": [0, 6, 8]}), make_rules(learner, table, spec).sql()
    assert not learner.trusted and "Only stated rules" in sql
    assert [SOURCES[s] for s in learner.grading(new).source] == ["estimated"] * 2 + ["implied"]
    assert in_sqlite(sql, new) == in_duckdb(sql, new) == [None, None, "y"]


@pytest.mark.parametrize("name", ["ssvc_deployer", "car_evaluation", "auto_mpg"])
def test_the_rules_of_a_public_table_give_back_its_grades(data_dir, name):
    spec = Spec.load(data_dir / f"{name}.toml")
    table = read_table(data_dir / f"{name}.csv", spec)
    truth, _ = known_grades(table, "truth_monotone", spec)
    learner = Learner(table, spec=spec)
    learner.replay(Answer(row, grade, grade) for row, grade in enumerate(truth.tolist()))
    sql, table = make_rules(learner, table, spec).sql(), plain_values(table, spec)
    assert in_sqlite(sql, table) == in_duckdb(sql, table) == [spec.grades[g] for g in truth]
