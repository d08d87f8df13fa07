"""Rules against the learner's bounds: as JSON read by a slow twin, and as SQL in two databases."""

import json
import sqlite3
from dataclasses import replace
from datetime import date, datetime, timedelta
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
import polars as pl
import pytest

from monograde import Learner, Spec
from monograde.handover.rules import make_rules
from monograde.learning import Answer
from monograde.tables import known_grades, plain_values, read_table

GRADES = ["won't", 'say "maybe"', "go */ --"]
CHAINS = [["none", "car", "house"], ["none", "o'guard"]]
DAYS = [date(2024, 1, 9) + timedelta(days) for days in range(5)]
MOMENTS = [datetime(2024, 1, 10) + timedelta(seconds=s) for s in (-0.5, 0, 0.25, 10, 600, 36_000)]

# Each kind of column: its entry in the spec, the table's cells, and cells only new rows have.
KINDS = {
    "integers": ("up", [-3, 0, 2, 10, None], [-7, 1, 11]),
    "floats": ("down", [0.1, 0.1 + 0.2, 0.3, -1e-7, 2.5e20, float("nan")], [0.2, -4.0, 3e20]),
    "huge": ("up", [2**60, 2**60 + 2, 2**60 + 4], [2**60 + 1, 2**60 + 3]),
    "number text": ("up", ["9", " 10 ", "1e2", "-0.5", "", "NA", "?"], ["9.5", "1000", "n/a"]),
    "truth": ("up", [False, True, None], []),
    "missing codes": ({"order": "up", "missing": [-1, "x"]}, ["-1", "-1.0", "X", "0", "3"], ["-2"]),
    "blank lowest": ({"order": "up", "blank": "lowest", "missing": [9]}, [1, 3, 9, None], [0, 12]),
    "blank highest": ({"order": "down", "blank": "highest"}, ["1", "3", "NA", None], ["0", "?"]),
    "dates": ("up", [*DAYS[::2], None], DAYS[1::2]),
    "moments": ("down", MOMENTS[1::2], MOMENTS[::2]),
    "date text": (
        {"order": "down", "blank": "lowest", "missing": ["1900-01-01"]},
        ["2024-01-10", "2024-01-20", "1900-01-01", ""],
        ["2024-01-10T08:00:00", "2024-01-20 00:00:00", "2023-12-31"],
    ),
    "levels": (["poor", "it's ok", "Good"], ["poor", "IT'S  OK", "good ", None], ["GOOD", " Poor"]),
    "accents": (["bas", "Élevé", "groß"], ["BAS", "élevé", "GROSS"], ["ÉLEVÉ", "Élevé", "Groß"]),
    "numbered levels": ([3, 1, 2], [1.0, 2.0, 3.0], []),
    "word truth": ([False, True], [False, True], []),
    "levels and blanks": (
        {"order": ["none", "NA", "b"], "blank": "lowest", "missing": ["x"]},
        ["none", "na", "b", "x", "", None],
        ["?", "X"],
    ),
    "same": ("same", ["north", "NORTH", "o'south", None], ["west", "North"]),
    "same numbers": ("same", [1, 2], [3]),
    "chains": ({"chains": CHAINS}, ["none", "car", "o'guard", None], ["house"]),
    "chains and blanks": ({"chains": CHAINS, "blank": "highest"}, ["car", "o'guard", ""], ["none"]),
}


def in_sqlite(expression, table):
    def stored(cell):
        return str(cell) if isinstance(cell, date) else cell

    db = sqlite3.connect(":memory:")
    names = ", ".join('"' + name.replace('"', '""') + '"' for name in table.columns)
    db.execute(f"CREATE TABLE t ({names})")
    rows = ([*map(stored, row)] for row in table.rows())
    db.executemany(f"INSERT INTO t VALUES ({', '.join('?' * table.width)})", rows)
    grades = [grade for (grade,) in db.execute(f"SELECT {expression} FROM t")]
    db.close()
    return grades


def in_duckdb(expression, table):
    with TemporaryDirectory() as folder, duckdb.connect() as db:
        table.write_parquet(f"{folder}/t.parquet")
        db.read_parquet(f"{folder}/t.parquet").create("t")
        return [grade for (grade,) in db.execute(f"SELECT {expression} FROM t").fetchall()]


def bounds_by_json(data, table, spec):
    """The slow twin: try every rule on every row."""

    def holds(test, cell):
        value = test["value"]
        if cell is None:
            return test["or_blank"]
        if test["op"] == "in":
            return str(cell).lower() in [level.lower() for level in value]
        if isinstance(cell, date):
            cell, value = datetime.fromisoformat(str(cell)), datetime.fromisoformat(value)
        return cell >= value if test["op"] == ">=" else cell <= value

    bounds = []
    for row in plain_values(table, spec).rows(named=True):
        found = {"at least": [0], "at most": [len(data["grades"]) - 1]}
        if all(row[name] is not None or column.blank for name, column in spec.columns.items()):
            for rule in data["rules"]:
                if all(holds(test, row[test["column"]]) for test in rule["conditions"]):
                    found[rule["bound"]].append(data["grades"].index(rule["grade"]))
        bounds.append((max(found["at least"]), min(found["at most"])))
    return bounds


def bounds_by_learner(learner, table):
    grading = learner.grading(table)
    return list(zip(grading.lowest.tolist(), grading.highest.tolist(), strict=True))


def implied(bounds, spec):
    return [spec.grades[low] if low == high else None for low, high in bounds]


def answered(table, spec, rng, answers, slips=0):
    """A learner told a monotone grading of some rows, a few of them as ranges, and some slips."""
    learner = Learner(table, spec=spec, strategy="random")
    ranks = learner.cases.ranks
    score = (ranks[None] <= ranks[:, None]).all(axis=2).sum(axis=1)
    truth = np.searchsorted(np.quantile(score, [0.35, 0.65]), score)
    for turn, row in enumerate(rng.permutation(len(ranks))[:answers].tolist()):
        grade = int(rng.integers(3) if turn < slips else truth[row])
        learner.replay([Answer(row, grade, min(grade + (turn % 7 == 6), 2))])
    return learner


def example(kind, seed):
    entry, cells, unseen = KINDS[kind]
    rng = np.random.default_rng(seed)
    name = """the "odd" one's"""
    spec = Spec.from_dict({"grades": GRADES, "columns": {name.upper(): entry, "select": "up"}})

    def rows(choices, step):
        column = pl.Series(name, choices)
        other = pl.DataFrame({"select": np.arange(0, 7, step)})
        return column.to_frame().join(other, how="cross")

    table = rows(cells, 2)
    learner = answered(table, spec, rng, len(table) * 2 // 3, slips=2 * (seed % 2))
    return learner, table, spec, rows(cells + unseen, 1)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_rules_agree_with_the_bounds_on_known_and_unseen_rows(kind, seed):
    learner, table, spec, new = example(kind, seed)
    rules = make_rules(learner, table, spec)
    expected = bounds_by_learner(learner, new)
    assert any(implied(expected, spec))
    assert bounds_by_json(json.loads(rules.json()), new, spec) == expected
    for rows in (new, new.cast(pl.String)):
        assert in_sqlite(rules.sql(), rows) == implied(expected, spec)
        assert in_duckdb(rules.sql(), rows) == implied(expected, spec)

    comparable = ~learner.cases.blank
    own = np.array(implied(zip(learner.lower, learner.upper, strict=True), spec))
    assert np.array(in_sqlite(rules.sql(), table))[comparable].tolist() == own[comparable].tolist()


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


def test_a_cell_that_sql_cannot_read_gives_null_and_not_a_wrong_grade():
    table = pl.DataFrame({"a": [1.0, 2.0], "b": ["x", "y"]})
    spec = Spec.from_dict({"grades": ["no", "yes"], "columns": {"a": "up", "b": ["x", "y"]}})
    learner = Learner(table, spec=spec)
    learner.replay([Answer(0, 0, 0), Answer(1, 1, 1)])
    new = pl.DataFrame({"a": ["1,5", "$9", "inf", "5", "5"], "b": ["x", "y", "y", "z", "y"]})
    sql = make_rules(learner, table, spec).sql()
    assert in_sqlite(sql, new) == in_duckdb(sql, new) == [None, None, None, None, "yes"]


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
    for form in (rules.text(), rules.json(), rules.sql()):
        assert "4 clashing answers" in form and "1 answer on rows with a blank" in form
        assert "Do not rely" in form
    assert in_duckdb(rules.sql(), table) == [None, None, None, None, "y", None]


@pytest.mark.parametrize("name", ["ssvc_deployer", "car_evaluation", "auto_mpg"])
def test_the_rules_of_a_public_table_give_back_its_grades(data_dir, name):
    spec = Spec.load(data_dir / f"{name}.toml")
    table = read_table(data_dir / f"{name}.csv", spec)
    truth, _ = known_grades(table, "truth_monotone", spec)
    learner = Learner(table, spec=spec)
    learner.replay(Answer(row, grade, grade) for row, grade in enumerate(truth.tolist()))
    sql = make_rules(learner, table, spec).sql()
    assert in_sqlite(sql, table) == in_duckdb(sql, table) == [spec.grades[g] for g in truth]
