"""Every form works out a formula as the project does, from the table's own columns."""

from datetime import date, datetime, timedelta
from functools import cache
from itertools import product

import numpy as np
import polars as pl
import pytest

from monograde import Learner, MonogradeError, Spec
from monograde.handover.conditions import Condition, as_limit
from monograde.handover.fields import make_fields
from monograde.handover.rules import make_rules
from monograde.handover.scorecard import Scorecard, workbook
from monograde.handover.scorecard.fitting import make_scorecard
from monograde.handover.scorecard.reasons import NAMES
from monograde.handover.scorecard.structure import ColumnPoints, Override, Structure
from monograde.tables import Look, encode, plain_values
from tests.handover.judges import DATABASES, in_dmn, in_libreoffice

NUMBERS = {"a": [0, 1, -3, 7, None], "b c": [0.0, 0.1, 0.3, -2.5], "d": [0.0, 0.2, 3.0, None]}
DAYS = [date(1999, 12, 31), date(2024, 2, 29), date(2100, 3, 1), None]
MOMENTS = [
    datetime(2024, 2, 28, 23, 59, 59),
    datetime(2024, 2, 29),
    datetime(2024, 3, 1, 7),
]
TIMES = {"a": DAYS, "b c": MOMENTS, "d": [timedelta(0), timedelta(hours=7), timedelta(days=2)]}
CODED = {"a": [999, -1, 4, 0], "b c": [True, False, None], "d": [1, 2]}

# Each formula, with the cells of its inputs and any further columns of the spec.
FORMULAS = {
    "ratio": ("a / d", NUMBERS, {}),
    "tenths": ("`b c` / 0.1 + 1 / 3 * a", NUMBERS, {}),
    "cancelling": ("a / (`b c` - 0.1 - d)", NUMBERS, {}),
    "infinities": ("a / d - `b c` / a * d", NUMBERS, {}),
    "nested": ("-(a / (d / `b c`)) * 2", NUMBERS, {}),
    "deepest": ("a + 1 / (d - 2 / (a - `b c` / d + 1) + 2) - 3", NUMBERS, {}),
    "longest": (" / ".join(["a", "d", "`b c`"] * 13), NUMBERS, {}),
    "span": ("`b c` - a - d + 1", TIMES, {}),
    "split seconds": (
        "a - d",
        {"a": [MOMENTS[0] + timedelta(seconds=s / 4) for s in range(5)], "d": DAYS[1:]},
        {},
    ),
    "rate": ("d / (a - `b c`) + (a - `b c`) / 7", TIMES, {}),
    "codes": (
        "g * `b c` + d",
        CODED,
        {
            "a": {"order": "up", "codes": {"999": 2}, "missing": [-1]},
            "d": [2, 1],
            "g": {"order": "up", "formula": "a / d"},
        },
    ),
}


@cache
def case(name):
    """A card that gives each of some results a grade of its own, a table, and the rows' grades."""
    formula, cells, others = FORMULAS[name]
    table = pl.DataFrame(list(product(*cells.values())), list(cells), orient="row")
    columns = others | {"f": {"order": "up", "formula": formula}}
    spec = Spec.from_dict({"grades": ["no", "yes"], "columns": columns})
    plain = plain_values(table, spec)
    field = make_fields(table, plain, encode(table, spec).coding.reader, Look.of(table))["f"]
    values = plain["f"].drop_nulls().unique().sort().to_list()
    kept = sorted({0 * values[len(values) // 2], values[-1], values[len(values) // 3], values[-3]})
    breaks, count = tuple(map(as_limit, kept)), len(kept) + 1
    points = ColumnPoints("f", tuple(range(2, count + 2)), 1, breaks)
    least = Override("at most", "g0", (Condition("f", "<=", as_limit(values[0])),))
    grades, cutoffs = tuple(f"g{n}" for n in range(count + 2)), tuple(range(1, count + 2))
    card = Scorecard.of(Structure(grades, (field,), (points,), cutoffs, (least,)))
    card = Scorecard.from_dict(card.to_dict())
    expected = [
        "g1" if v is None else "g0" if v == values[0] else f"g{2 + sum(v >= k for k in kept)}"
        for v in plain["f"]
    ]
    assert card.predict(table).tolist() == expected
    return card, table, expected


@pytest.mark.parametrize("database", DATABASES)
def test_every_database_works_it_out_alike(database):
    judge, dialect = DATABASES[database]
    for name in FORMULAS:
        card, table, expected = case(name)
        assert judge(card.sql(dialect), table, contrary=True) == expected, name


@pytest.mark.parametrize("database", DATABASES)
def test_the_reason_codes_read_a_formula_too(database):
    judge, dialect = DATABASES[database]
    card, table, _ = case("ratio")
    first = f"(SELECT {NAMES[0]} FROM (SELECT {card.sql(dialect, reasons=True)}) AS scored)"
    assert judge(first, table) == card.score(table)[NAMES[0]].to_list()


@pytest.mark.parametrize("dialect", ["sqlite", "duckdb", "postgres", None])
def test_the_sql_reads_an_input_as_often_however_deep_the_formula(dialect):
    plain, *others = (case(name)[0].sql(dialect) for name in ("tenths", "deepest", "longest"))
    for sql in others:
        assert sql.count("b c") == plain.count("b c")
        assert len(sql) < 4 * len(plain)


@pytest.mark.parametrize("database", DATABASES)
def test_an_input_that_cannot_be_worked_with_gives_null_and_no_error(database):
    judge, dialect = DATABASES[database]
    sql = case("ratio")[0].sql(dialect)
    wild = pl.DataFrame({"a": [1e300, 1e-300, np.inf], "d": [1e-300, 1e300, 1.0]})
    assert judge(sql, wild) == [None] * 3
    assert judge(sql, pl.DataFrame({"a": ["many"], "d": [0]})) == [None]


def test_libreoffice_works_it_out_alike(tmp_path, monkeypatch):
    jobs, expected = {}, {}
    for name in FORMULAS:
        card, table, expected[name] = case(name)
        rows = table.rows(named=True)
        if name == "ratio":
            rows += [{"a": "many", "d": None}, {"a": 1, "d": 1e-300}]
            expected[name] = [*expected[name], "Cannot read a", "Cannot read d"]
        monkeypatch.setattr(workbook, "ROWS", len(rows))
        jobs[name] = card.xlsx(), rows
    assert in_libreoffice(jobs, tmp_path, contrary=True) == expected


def test_a_dmn_engine_works_it_out_alike():
    cases = {name: case(name) for name in FORMULAS if name != "split seconds"}  # FEEL has none
    judged = in_dmn((card.dmn(), table) for card, table, _ in cases.values())
    for (name, (_, _, expected)), found in zip(cases.items(), judged, strict=True):
        assert [each["grade"] for each in found] == expected, name


def test_the_card_says_its_formulas_and_needs_their_inputs():
    card = case("codes")[0]
    assert "  f = (a / d) * `b c` + d" in card.text()
    edited = card.to_dict()
    edited["fields"][0]["inputs"].pop()
    with pytest.raises(MonogradeError, match="inputs of 'f'"):
        Scorecard.from_dict(edited)


def test_the_card_does_not_call_a_formulas_input_unused():
    table = pl.DataFrame(product([1, 2, 3], repeat=3), ["a", "d", "idle"], orient="row")
    columns = {"a": "up", "idle": "up", "f": {"order": "up", "formula": "a / d"}}
    spec = Spec.from_dict({"grades": ["no", "yes"], "columns": columns})
    learner = Learner(table, spec=spec, strategy="random")
    learner.add_rule({"f": 1}, at_least="yes")
    learner.add_rule({"f": 0.9}, at_most="no")
    assert "Not used: idle." in make_scorecard(learner, table, spec).text()


@pytest.mark.parametrize("column", ["up", "same", ["3", "5"], {"best": 4}])
def test_a_stated_rule_on_blanks_holds_for_blanks_alone_in_every_form(
    column, tmp_path, monkeypatch
):
    table = pl.DataFrame({"x": [3, 5, None] * 3, "y": [1, 2, 3, 2, 3, 1, 3, None, None]})
    spec = Spec.from_dict({"grades": ["no", "yes"], "columns": {"x": column, "y": "up"}})
    learner = Learner(table, spec=spec, strategy="random")
    learner.add_rule({"x": "blank"}, at_most="no")
    assert (learner.upper == 0).tolist() == table["x"].is_null().to_list()
    with pytest.raises(MonogradeError, match=r"contradicts an earlier one.*x = blank"):
        learner.add_rule({"y": 2}, at_least="yes")
    learner.add_rule({"x": 3}, at_least="yes")
    learner.tell(1, "yes")
    new = table.vstack(pl.DataFrame({"x": [5 if isinstance(column, list) else 8], "y": [None]}))
    assert (learner.grading(new).highest == 0).tolist() == new["x"].is_null().to_list()

    rules, card = make_rules(learner, table, spec), make_scorecard(learner, table, spec)
    assert "if x is blank  (stated; 3 rows)" in rules.text()
    assert ". no if x is blank (stated)" in card.text()
    edited = card.to_dict() | {"points": [], "cutoffs": [0]}
    only = Scorecard.from_dict(edited | {"overrides": edited["overrides"][-1:]})
    expected = ["no" if x is None else "yes" for x in new["x"]]
    assert only.predict(new).tolist() == expected
    for judge, dialect in DATABASES.values():
        assert judge(only.sql(dialect), new) == expected
        assert [g == "no" for g in judge(rules.sql(dialect), new)] == [g == "no" for g in expected]
    if column == "same":
        monkeypatch.setattr(workbook, "ROWS", len(new))
        assert in_libreoffice({0: (only.xlsx(), new.rows(named=True))}, tmp_path)[0] == expected
