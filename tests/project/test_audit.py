import json
from dataclasses import replace
from datetime import date, timedelta
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.datasets import load
from monograde import MonogradeError, Project, Spec
from monograde.learning.claims.directions import suspect_columns
from monograde.models.slopes import PRIOR, SLIPS, fit_slopes
from monograde.project.results.audit import check
from monograde.tables import encode
from tests.order.test_relabel import PUBLIC_TABLES

GRADES = ["low", "medium", "high"]
SPEC = Spec.from_flags(up="a,b", grades=GRADES)


def table(*rows):
    return pl.DataFrame(rows, schema=["a", "b", "given"], orient="row")


def reverse(spec, name):
    column = spec.columns[name]
    if column.chains:
        chains = tuple(chain[::-1] for chain in column.chains)
        column = replace(column, levels=column.levels[::-1], chains=chains)
    else:
        column = replace(column, kind="down" if column.kind == "up" else "up")
    return replace(spec, columns=spec.columns | {name: column})


def noisy_table(rows, seed=0, noise=0.4):
    """Grades that follow a, b and c, but not `idle`."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 4))
    grades = np.digitize(X[:, :3].sum(axis=1) + noise * rng.normal(size=rows), [-0.8, 0.8])
    frame = pl.DataFrame(X, schema=["a", "b", "c", "idle"])
    return frame.with_columns(given=pl.Series(GRADES).gather(grades)), grades


def test_the_worst_clash_comes_first_with_the_columns_that_order_it():
    frame = table((1, 1, "high"), (2, 1, "medium"), (3, 1, "low"), (3, 2, "medium"), (9, 9, "high"))
    audit = check(frame, SPEC, "given", limit=1)
    assert (audit.clashes, audit.rows_in_clashes, audit.min_changes) == (4, 4, 2)
    assert audit.worst_clashes == [
        {
            "lower": {"id": "1", "grade": "high"},
            "higher": {"id": "3", "grade": "low"},
            "gap": 2,
            "columns": [{"column": "a", "lower": 1, "higher": 3}],
        }
    ]
    assert [(change["id"], change["clashes"]) for change in audit.changes] == [("1", 3)]


def test_blanks_are_left_out_and_ranges_are_kept():
    frame = table(
        (1, 1, "medium..high"),
        (2, 2, "Medium "),
        (3, 3, "low"),
        (4, 4, None),
        (5, 5, "?"),
        (9, None, "low"),
    )
    audit = check(frame, SPEC, "given")
    assert (audit.rows, audit.graded, audit.blank_rows, audit.clashes) == (6, 4, 1, 2)
    repaired = audit.repaired["repaired"].to_list()
    assert repaired == ["medium..high", "medium", "medium", None, None, "low"]
    assert audit.repaired["changed"].arg_true().to_list() == [2]


def test_a_table_whose_graded_rows_all_have_blanks():
    audit = check(table((1, None, "high"), (2, 2, None)), SPEC, "given")
    assert (audit.clashes, audit.blank_rows, audit.changes) == (0, 1, [])


def test_the_repair_has_no_clash_and_overwrites_no_column():
    frame = noisy_table(2_000)[0].with_columns(Repaired=pl.lit("mine"))
    audit = check(frame, SPEC, "given")
    repaired = audit.repaired
    assert repaired.select(frame.columns).equals(frame)
    assert (repaired["monograde_repaired"] != frame["given"]).sum() == audit.min_changes > 0
    assert check(repaired, SPEC, "monograde_repaired").clashes == 0


def test_every_kind_of_column():
    columns = {
        "day": "down",
        "history": ["poor", "good"],
        "region": "same",
        "security": {"chains": [["none", "car"], ["none", "guarantor"]]},
        "savings": {"order": "up", "blank": "lowest"},
    }
    spec = Spec.from_dict({"grades": GRADES, "columns": columns})
    days = [date(2024, 1, 1) + timedelta(step) for step in range(2)]
    levels = days, ["poor", "good"], ["north", "south"], ["none", "car", "guarantor"], [None, 5]
    rows = list(product(*levels))
    grades = np.random.default_rng(0).integers(3, size=len(rows))
    frame = pd.DataFrame(rows, columns=list(columns)).assign(given=np.take(GRADES, grades))

    def below(p, q):
        ordered = p[0] >= q[0] and p[1] in ("poor", q[1]) and p[3] in ("none", q[3])
        return ordered and p[2] == q[2] and p[4] in (None, q[4])

    pairs = product(enumerate(rows, 1), repeat=2)
    expected = {(i, j) for (i, p), (j, q) in pairs if below(p, q) and grades[i - 1] > grades[j - 1]}
    found = json.loads(json.dumps(check(frame, spec, "given", limit=1_000).to_dict()))
    listed = {(int(c["lower"]["id"]), int(c["higher"]["id"])) for c in found["worst_clashes"]}
    assert listed == expected
    assert found["clashes"] == len(expected)


@pytest.mark.parametrize(
    ("known", "given", "cause"),
    [
        ("gvien", "low", "given"),
        ("given", "excellent", "excellent"),
        ("given", "", "is empty"),
        ("A", "low", "cannot order the rows too"),
    ],
)
def test_a_bad_known_column(known, given, cause):
    with pytest.raises(MonogradeError, match=cause):
        check(table((1, 1, given)), SPEC, known)


@pytest.mark.parametrize("rows", [600, 12_000])
@pytest.mark.parametrize("wrong", [[], ["b"], ["a", "c"], ["a", "b", "c"]])
def test_reversed_and_unfounded_columns_are_told_apart(rows, wrong):
    frame, grades = noisy_table(rows)
    spec = Spec.from_flags(sorted({"a", "b", "c", "idle"} - set(wrong)), wrong, GRADES)
    found = suspect_columns(encode(frame, spec), grades, grades)
    verdicts = {suspect["column"]: suspect["verdict"] for suspect in found}
    assert verdicts == dict.fromkeys(wrong, "reversed") | {"idle": "unfounded"}


def test_no_real_column_of_a_clean_wide_sum_is_called_unfounded():
    X = np.random.default_rng(0).normal(size=(10_000, 9))
    grades = np.digitize(X[:, :8] @ np.linspace(0.4, 2, 8), [-2, 2])
    frame = pl.DataFrame(X, schema=[*"abcdefgh", "idle"])
    for columns in (list("abcdefgh"), frame.columns):
        cases = encode(frame, Spec.from_flags(columns, [], GRADES))
        found = suspect_columns(cases, grades, grades)
        assert {suspect["column"] for suspect in found} <= {"idle"}


def test_a_single_column_and_a_partial_order_can_be_reversed():
    frame = pl.DataFrame({"a": ["none", "car", "pledge"] * 9, "given": ["high", "low", "low"] * 9})
    for order in ["none", "car", "pledge"], {"chains": [["none", "car"], ["none", "pledge"]]}:
        spec = Spec.from_dict({"grades": GRADES, "columns": {"a": order}})
        assert check(frame, spec, "given").suspect_columns == ["a"]


def test_a_minor_reversed_column_is_named_in_spite_of_three_slips():
    named = alarms = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        X, k = rng.normal(size=(150, 5)) + seed % 2 * rng.normal(size=(150, 1)) / 2, 3 + seed % 3
        score = X @ np.append(0.4, rng.uniform(0.7, 1.3, 4))
        grades = np.searchsorted(np.quantile(score, np.arange(1, k) / k), score)
        grades[:3] = (grades[:3] + rng.integers(1, k, 3)) % k
        alarms += bool(suspect_columns(encode(X), grades, grades, all_graded=True))
        found = suspect_columns(encode(X * [-1, 1, 1, 1, 1]), grades, grades, all_graded=True)
        named += [(s["column"], s["verdict"]) for s in found] == [("x0", "reversed")]
    assert named >= 54 and alarms <= 1


def test_a_reversed_knock_out_is_named_in_spite_of_three_slips():
    named = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = rng.random((150, 3))
        grades = np.where(X[:, 0] < 0.1, 0, np.digitize(X[:, 1] + X[:, 2], [0.8, 1.2]))
        grades[:3] = (grades[:3] + rng.integers(1, 3, 3)) % 3
        assert suspect_columns(encode(X), grades, grades, all_graded=True) == []
        found = suspect_columns(encode(X * [-1, 1, 1]), grades, grades, all_graded=True)
        named += [(s["column"], s["verdict"]) for s in found] == [("x0", "reversed")]
    assert named >= 18


def test_a_few_hundred_rows_of_a_wide_hierarchy_raise_no_doubt(data_dir):
    data = load(data_dir, "dexi_enterprise")
    for rows in np.random.default_rng(0).permutation(len(data.y))[:2730].reshape(10, -1):
        assert suspect_columns(encode(data.X[rows]), data.y[rows], data.y[rows], True) == []


def test_a_column_that_seldom_decides_is_not_called_unfounded():
    X = np.random.default_rng(0).random((2000, 3))
    grades = np.where(X[:, 2] < 0.01, 0, np.digitize(X[:, 0] + X[:, 1], [0.7, 1.3]))
    assert suspect_columns(encode(X), grades, grades) == []


def test_the_slopes_are_the_likeliest():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 2))
    low = np.digitize(X @ [2, -1] + rng.logistic(size=300), [-1, 1.5])
    high = np.minimum(low + (rng.random(300) < 0.1), 2)

    def loss(point):
        cuts, score = np.r_[-np.inf, point[2:], np.inf], X @ point[:2]
        chance = expit(score - cuts[low]) - expit(score - cuts[high + 1])
        chance = (1 - SLIPS) * chance + SLIPS * (high - low + 1) / 3
        return np.square(point / PRIOR / [1, 1, 10, 10]).sum() / 2 - np.log(chance).sum()

    fit, slow = fit_slopes(X, low, high), minimize(loss, [0, 0, -1, 1], method="Nelder-Mead")
    assert fit.slopes == pytest.approx(slow.x[:2], abs=0.02)
    assert fit.log_chance == pytest.approx(-slow.fun, abs=0.01)


def test_a_few_answers_with_a_gross_slip_raise_no_alarm():
    spec = Spec.from_flags(up="a,b,c", grades=GRADES)
    frame, grades = noisy_table(1_000)
    cases, rng = encode(frame, spec), np.random.default_rng(0)
    for size in [0, 1, *range(2, 60, 2)] * 3:
        rows = rng.choice(1_000, size, replace=False)
        given = grades[rows]
        given[:1] = 2 - given[:1]
        assert suspect_columns(cases.take(rows), given, given) == []


@pytest.mark.parametrize("name", PUBLIC_TABLES)
def test_public_tables(data_dir, name):
    data = load(data_dir, name)
    audit = check(data.frame, data.spec, "truth")
    assert (audit.clashes, audit.min_changes) == PUBLIC_TABLES[name][::2]


@pytest.mark.parametrize("name", ["cisa", "coordinator_triage", "deployer", "supplier"])
def test_nothing_is_found_in_the_ssvc_tables(data_dir, name):
    data = load(data_dir, f"ssvc_{name}")
    audit = check(data.frame, data.spec, "truth")
    assert (audit.clashes, audit.min_changes, audit.column_evidence) == (0, 0, [])


@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize("name", ["windsor_housing", "ssvc_deployer"])
def test_a_reversed_column_is_named(data_dir, name, place):
    data = load(data_dir, name)
    column = list(data.spec.columns)[place]
    assert check(data.frame, reverse(data.spec, column), "truth").suspect_columns == [column]


@pytest.mark.parametrize("name", ["auto_mpg", "cpu", "swd", "breast_wisconsin"])
def test_no_right_column_is_called_reversed(data_dir, name):
    data = load(data_dir, name)
    assert check(data.frame, data.spec, "truth").suspect_columns == []


def numbered(numbers, order="up"):
    spec = {"grades": ["low", "high"], "columns": {"a": "up"}}
    spec |= {"number": {"cuts": [50 if order == "up" else -50], "order": order}}
    return pl.DataFrame({"a": range(len(numbers)), "given": numbers}), Spec.from_dict(spec)


@pytest.mark.parametrize(("order", "sign"), [("up", 1), ("down", -1)])
def test_numbers_clash_within_one_grade_and_are_repaired_as_numbers(order, sign):
    frame, spec = numbered([sign * n for n in (0, 40, 10, 20, 100)], order)
    audit = check(frame, spec, "given")
    assert (audit.clashes, audit.within_noise, audit.min_changes) == (2, 0, 1)
    worst = audit.worst_clashes[0]
    assert (worst["lower"]["number"], worst["higher"]["number"]) == (sign * 40, sign * 10)
    assert (audit.changes[0]["id"], audit.changes[0]["repaired_number"]) == ("2", sign * 10)
    assert audit.repaired["repaired"].to_list() == [sign * n for n in (0, 10, 10, 20, 100)]


def test_an_audit_allows_for_the_noise_that_a_project_does(tmp_path):
    frame, spec = numbered([0.0, 11, 10, 50.5, 49.5, 95, 60, 100])
    audit = check(frame, spec, "given")
    assert (audit.clashes, audit.within_noise, audit.noise) == (1, 2, 1)
    assert Project.init(tmp_path / "p", frame, spec, known="given").progress()["clashes"] == 1


@pytest.mark.parametrize("rows", [100, 1000])
def test_a_few_typos_among_many_numbers_in_order_are_no_noise(tmp_path, rows):
    numbers = np.linspace(1, 100, rows)
    numbers[np.array([10, 30, 89]) * rows // 100] = 95, 99, 5
    frame, spec = numbered(numbers)
    audit = check(frame, spec, "given")
    assert (audit.min_changes, audit.within_noise, audit.noise) == (3, 0, 0)
    project = Project.init(tmp_path / "p", frame, spec, known="given")
    assert project.progress()["clashes"] == audit.clashes


def test_one_wild_number_hides_no_other_typo():
    numbers = np.arange(1.0, 101)
    numbers[[10, 30, 69, 89]] = 95, 99, 7000, 5
    frame, spec = numbered(numbers)
    audit = check(frame, spec, "given")
    assert (audit.min_changes, audit.within_noise) == (4, 0)
    assert audit.repaired["repaired"].is_sorted()


@pytest.mark.parametrize("rows", [4, 6, 200])
def test_numbers_that_do_not_follow_the_order_are_no_noise(tmp_path, rows):
    frame, spec = numbered(np.linspace(100, 0, rows))
    assert check(frame, spec, "given").clashes == rows * (rows - 1) // 2
    assert Project.init(tmp_path / "p", frame, spec, known="given").progress()["clashes"] > rows
    random = np.random.default_rng(rows).uniform(0, 100, 200)
    assert check(*numbered(random), "given").min_changes > 100


def test_noise_under_a_few_high_numbers_is_no_clash():
    numbers = 100 * (np.arange(300) >= 297) + np.random.default_rng(0).normal(0, 2, 300)
    audit = check(*numbered(numbers), "given")
    assert audit.clashes == 0 and audit.within_noise > 1000


def test_a_weak_column_that_is_reversed_is_no_noise():
    a, b = np.random.default_rng(0).random((2, 300))
    spec = {"grades": ["low", "high"], "columns": {"a": "up", "b": "up"}, "number": {"cuts": [25]}}
    frame = pl.DataFrame({"a": a, "b": b, "given": 75 * a - 25 * b})
    audit = check(frame, Spec.from_dict(spec), "given")
    assert (audit.suspect_columns, audit.within_noise) == (["b"], 0)
    assert audit.clashes > 1000


@pytest.mark.parametrize("seed", range(3))
def test_the_noise_named_is_the_largest_breach_that_is_no_clash(seed):
    numbers = np.arange(100) + np.random.default_rng(seed).normal(0, 2, 100)
    numbers[10] = 95
    audit = check(*numbered(numbers), "given")
    breaches = np.sort(np.triu(numbers[:, None] - numbers).ravel())[::-1]
    assert audit.min_changes == 1
    assert audit.noise == pytest.approx(breaches[audit.clashes])


def test_a_grade_among_numbers_stays_a_grade():
    frame, spec = numbered(["0", "high", "10", "20", "", "90", "60.5", "70", "100"])
    audit = check(frame, spec, "given")
    cells = ["0", "low", "10", "20", None, "60.5", "60.5", "70", "100"]
    assert audit.repaired["repaired"].to_list() == cells
    assert check(audit.repaired, spec, "repaired").clashes == 0


def test_a_repair_tells_apart_more_numbers_than_a_short_integer_holds():
    numbers = np.arange(33_000.0)
    numbers[-2] = 100
    audit = check(*numbered(numbers), "given")
    assert [change["repaired_number"] for change in audit.changes] == [32_997]
