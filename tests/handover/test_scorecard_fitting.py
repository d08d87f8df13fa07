"""Distilling: close to its teacher, monotone, within a page, and exact for a settled policy."""

from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
import pytest

from monograde import Learner, Spec
from monograde.handover.fields import make_fields
from monograde.handover.scorecard import Scorecard
from monograde.handover.scorecard.fitting import make_scorecard, mending
from monograde.handover.scorecard.fitting.distilling import Cards, Teacher, mix
from monograde.handover.scorecard.structure import Structure
from monograde.handover.thresholds import roundest
from monograde.learning import Answer
from monograde.tables import Look, encode, known_grades, plain_values, read_table
from tests.handover.judges import in_sqlite
from tests.handover.kinds import KINDS, NAME, example, tables, typed

NAMES = list("abcdef")
SPEC = Spec.from_flags(["a,b,c,d,f"], ["e"], "low,mid,high")

# Each teacher, the least agreement on new rows, and the columns that it ignores.
TEACHERS = {
    "points": (
        lambda a, b, c, d, e, f: np.digitize(2 * (a > 30) + 3 * (b > 70) + (e < 50), [2, 4]),
        0.985,
        "cdf",
    ),
    "knock-outs": (lambda a, b, c, d, e, f: (a >= 20) * (1 + (b > 60) * (e < 40)), 0.985, "cdf"),
    "ratio": (lambda a, b, c, d, e, f: np.digitize(a / (e + 20), [0.6, 2.5]), 0.96, ""),
    "hierarchy": (
        lambda a, b, c, d, e, f: np.digitize(np.minimum(a + b, 2 * np.maximum(c, d)), [70, 130]),
        0.93,
        "",
    ),
    "rare": (lambda a, b, c, d, e, f: 2 * (a + b + c > 250), 0.99, ""),
}


def random_rows(seed, rows=3000):
    return pl.DataFrame(np.random.default_rng(seed).random((rows, 6)) * 100, schema=NAMES)


def distilled(teacher, table, spec=SPEC):
    def chances(rows):
        return np.eye(len(spec.grades))[teacher(*rows.to_numpy().T)]

    fields = make_fields(table, table, encode(table, spec).coding.reader, Look())
    cutoffs = (None,) * (len(spec.grades) - 1)
    empty = Structure(spec.grades, tuple(fields.values()), (), cutoffs, ())
    unanswered = np.zeros(len(table), bool)
    copied = Teacher(
        table, chances(table), lambda p: chances(mix(table, p)), unanswered, lambda _: 1
    )
    return Scorecard.of(Cards(empty, copied).within(100))


@pytest.mark.parametrize("name", TEACHERS)
def test_it_follows_its_teacher_on_new_rows_within_a_page(name):
    teacher, least, ignored = TEACHERS[name]
    card, new = distilled(teacher, random_rows(0)), random_rows(1)
    assert (card.positions(new) == teacher(*new.to_numpy().T)).mean() >= least
    assert len(card.text().splitlines()) <= 60 and set(ignored) <= set(card.unused)


def test_a_wide_table_with_many_grades_still_fits_a_page():
    table = pl.DataFrame(np.random.default_rng(0).normal(size=(1500, 50)))
    spec = Spec.from_flags(table.columns, None, ",".join(map(str, range(12))))
    card = distilled(
        lambda *columns: np.digitize(sum(columns), np.linspace(-12, 12, 11)), table, spec
    )
    assert len(card.points) > 15 and len(card.text().splitlines()) <= 60


@pytest.mark.parametrize("kind", KINDS)
def test_a_better_case_never_gets_less_and_the_stated_agreement_is_true(kind):
    learner, table, spec, new = example(kind, seed=len(kind))
    card = Scorecard.from_dict(make_scorecard(learner, table, spec).to_dict())
    grades = np.array([spec.grades.index(grade) for grade in card.predict(new)])
    ranks = encode(new, spec).ranks
    below = (ranks[:, None] <= ranks[None]).all(axis=2)
    assert not (below & (grades[:, None] > grades[None])).any()
    assert card.agreement.rows_agreeing == (card.predict(table) == learner.predict()).sum()
    assert card.agreement.rows_agreeing >= 0.85 * len(table)
    given = [spec.grades.index(grade) for grade in card.predict(table)]
    agreeing = sum(a.low <= given[a.row] <= a.high for a in learner.answers)
    assert card.agreement.answers_agreeing == agreeing


def test_it_obeys_stated_rules_against_the_answers_and_on_blank_rows():
    table = random_rows(0, 200)
    learner = Learner(table, spec=SPEC)
    learner.replay(Answer(row, *[int(a // 34)] * 2) for row, a in enumerate(table["a"][:40]))
    learner.add_rule({"b": 90.5}, at_least="high")
    learner.add_rule({"b": 20, "e": 70}, at_most="low")
    card = make_scorecard(learner, table, SPEC)
    assert ". low if b is at most 20 and e is at least 70 (stated)" in card.text()
    new = random_rows(1, 50).with_columns(a=pl.when(pl.col.a > 20).then("a"))
    assert set(card.predict(new.with_columns(b=90.5))) == {"high"}
    assert set(card.predict(new.with_columns(b=20, e=70))) == {"low"}


@pytest.mark.parametrize("kind", KINDS)
def test_a_stated_rule_on_any_kind_of_column_holds_in_the_json_and_in_sql(kind):
    table, spec, new = tables(kind)
    learner = Learner(table, spec=spec)
    learner.add_rule({NAME: table[4 * (kind == "missing codes"), 0]}, at_most=spec.grades[0])
    card = Scorecard.from_dict(make_scorecard(learner, table, spec).to_dict())
    alone = replace(card, cutoffs=(0, 0), overrides=card.overrides[-1:])
    expected = [spec.grades[grade] for grade in learner.grading(new).highest]
    assert alone.predict(new).tolist() == in_sqlite(alone.sql(), typed(new, kind)) == expected


def settled(table, spec, truth):
    learner = Learner(table, spec=spec)
    learner.replay(Answer(row, grade, grade) for row, grade in enumerate(truth.tolist()))
    return make_scorecard(learner, table, spec)


@pytest.mark.parametrize("seed", range(4))
def test_a_settled_policy_table_is_exact(seed):
    chains = {"chains": [["none", "car", "house"], ["none", "guard"]]}
    columns = {"a": "up", "b": "down", "c": ["x", "y", "z"], "d": chains, "e": "same"}
    spec = Spec.from_dict({"grades": ["p", "q", "r", "s"], "columns": columns})
    rows = product(range(4), [0.5, 1.5], "xyz", ["none", "car", "house", "guard"], "NS")
    table = pl.DataFrame(list(rows), list(columns), orient="row")
    ranks, rng = encode(table, spec).ranks, np.random.default_rng(seed)
    corners = ranks[rng.integers(len(ranks), size=24)]
    truth = ((ranks[:, None] >= corners).all(axis=2) * rng.integers(1, 4, 24)).max(axis=1)
    assert settled(table, spec, truth).predict(table).tolist() == [spec.grades[g] for g in truth]


@pytest.mark.parametrize("entry", ["up", "same", {"order": "same", "levels": list(range(300))}])
def test_a_settled_policy_table_is_exact_however_many_values_a_column_has(entry, monkeypatch):
    monkeypatch.setattr(mending, "AT_ONCE", 50)
    table = pl.DataFrame(list(product(range(300), range(5))), ["a", "size"], orient="row")
    spec = Spec.from_dict({"grades": ["p", "q", "r"], "columns": {"a": entry, "size": "down"}})
    cuts = np.random.default_rng(0).integers(0, 6, (300, 2))
    if entry == "up":
        cuts = np.sort(cuts, axis=0)
    truth = (table["size"].to_numpy()[:, None] < cuts.repeat(5, axis=0)).sum(axis=1)
    card = settled(table, spec, truth)
    assert card.predict(table).tolist() == [spec.grades[g] for g in truth]
    assert card.agreement.rows_agreeing == len(table) and len(card.overrides) <= 12


@pytest.mark.parametrize("name", ["ssvc_deployer", "ssvc_coordinator_triage", "car_evaluation"])
def test_published_policies_are_exact_within_a_page(data_dir, name):
    spec = Spec.load(data_dir / f"{name}.toml")
    table = read_table(data_dir / f"{name}.csv", spec)
    truth, _ = known_grades(table, "truth_monotone", spec)
    card = settled(table, spec, truth)
    assert (card.positions(plain_values(table, spec)) == truth).all()
    assert len(card.text().splitlines()) <= 60


@pytest.mark.parametrize("cells", [[1], [None, None], [1, 1], [1, 2, None]])
@pytest.mark.parametrize("order", ["up", "same", [1, 2]])
def test_a_table_with_next_to_nothing_in_it_has_a_scorecard(cells, order):
    table = pl.DataFrame({"a": cells}, schema={"a": pl.Int64})
    spec = Spec.from_dict({"grades": ["no", "yes"], "columns": {"a": order}})
    card = make_scorecard(Learner(table, spec=spec), table, spec)
    assert "No answer stands behind it" in card.text()
    assert set(card.predict({"a": [1, 2, None]})) <= {"no", "yes"}


def test_the_roundest_number_has_no_rounder_one_in_its_gap():
    rng = np.random.default_rng(0)
    for low, high in np.sort(rng.integers(-3000, 3000, (300, 2))).tolist():
        if low < high:
            zeros = {
                n: len(str(n)) - len(str(n).rstrip("0")) if n else 9
                for n in range(low + 1, high + 1)
            }
            assert zeros[roundest(low, high)] == max(zeros.values())


def test_it_names_the_grades_that_it_never_gives():
    table, spec = pl.DataFrame({"a": [1, 2]}), Spec.from_flags(up="a", grades="low,mid,high")
    card = settled(table, spec, np.array([0, 2]))
    assert card.outline()["agreement"].endswith("answers. It never gives mid.")
