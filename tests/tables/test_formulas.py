"""Columns that are worked out, and columns that are best or worst in the middle."""

import math
import random
from datetime import date, timedelta
from fractions import Fraction

import numpy as np
import polars as pl
import pytest

from monograde import MonogradeError, Spec
from monograde.tables import Look, encode, plain_values
from monograde.tables.corners import rank_together, standalone


def spec_of(**columns):
    return Spec.from_dict({"grades": ["no", "yes"], "columns": columns})


def formula(text, **more):
    return {"order": "up", "formula": text, **more}


def results(text, **cells):
    return plain_values(cells, spec_of(f=formula(text)))["f"].to_list()


def made_up(rng, values, depth):
    """A formula with few brackets, whether it is a sum, and its value in fractions."""
    if not depth:
        name = rng.choice(list(values))
        return name, "", Fraction(str(values[name]))
    sign = rng.choice("+-*/")
    (left, inner, a), (right, other, b) = (made_up(rng, values, rng.randrange(depth)) for _ in "ab")
    left = f"({left})" if inner and inner in "+-" and sign in "*/" else left
    exact = {"+": a.__add__, "-": a.__sub__, "*": a.__mul__, "/": a.__truediv__}[sign](b)
    return f"{left} {sign} {f'({right})' if other else right}", sign, exact


def test_a_formula_gives_what_exact_fractions_give():
    rng = random.Random(0)
    for _ in range(150):
        values = {name: rng.choice([0.1, 0.2, 0.3, -7, 12]) for name in "abc"}
        try:
            text, _, exact = made_up(rng, values, 3)
        except ZeroDivisionError:
            continue
        (found,) = results(text, **{name: [value] for name, value in values.items()})
        assert found == pytest.approx(float(exact), rel=1e-11, abs=0), text
    assert results("a / b", a=[0.3, 7, 1e20], b=[0.1, 2, 3]) == [3, 3.5, 3.33333333333e19]


def test_blanks_and_divisions_by_zero():
    found = results("a / -b", a=[5, -5, 0, None, 1], b=[0, 0, 0, 0, None])
    assert found == [math.inf, -math.inf, None, None, None]


@pytest.mark.parametrize("blank", [{}, {"blank": "lowest"}])
def test_debt_over_no_income_is_worst_and_still_finite_for_a_model(blank):
    spec = spec_of(burden={"order": "down", "formula": "debt / income", **blank})
    cases = encode({"debt": [1, 9], "income": [5, 1]}, spec)
    new = cases.coding.encode({"debt": [1, 1e200, 0], "income": [0, 1, 0]})
    assert new.values[0, 0] <= new.values[1, 0] < cases.values.min()
    assert np.isfinite(new.values[:2]).all() and new.blank.tolist() == [False, False, not blank]
    both = encode({"debt": [1, 1e200], "income": [0, 1]}, spec)
    assert both.ranks[0, 0] < both.ranks[1, 0] and both.values[0, 0] < both.values[1, 0]


def test_dates_give_durations_which_count_as_days():
    cells = {"a": ["2024-03-01"], "b": ["2024-02-01"], "n": [58], "never": [None]}
    assert results("a - b - 1", **cells) == [timedelta(days=28)]
    assert results("n / (a - b)", **cells) == [2]
    assert results("a + n - b", **cells) == [87]
    assert results("never - b", **cells) == [None]
    for wrong in ("a / n", "a + b", "a - n"):
        with pytest.raises(MonogradeError, match="column 'f' uses a date as an amount"):
            results(wrong, **cells)


def test_inputs_are_read_as_the_spec_says():
    table = {"Net Pay": ["$1,200.50", "-1", "9"], "n": ["2", "1", "many"], "t": ["1", "1", "two"]}
    spec = spec_of(
        f=formula("`net pay` / N * t", missing=[-1]),
        n={"order": "up", "codes": {"many": 9}},
        t={"levels": [1, 2], "aliases": {"two": 2}},
    )
    assert plain_values(table, spec).rows() == [(600.25, 2, "1"), (None, 1, "1"), (2, 9, "2")]
    assert plain_values(table, spec.without("n"))["f"].to_list() == [600.25, None, 2]
    assert Spec.from_toml(spec.to_toml()) == spec
    renamed = spec.renamed(columns={"n": "head count", "NET PAY": "pay"})
    assert renamed.columns["f"].formula == "pay / `head count` * t"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a ** 2", r"'\*' at character 4"),
        ("abs(a)", r"'\(' at character 4"),
        ("__import__('os').system('true')", "at character 11"),
        ("a b", "'b' at character 3, where a sign"),
        ("(a + 1", "ends where a sign or a closing bracket"),
        ("a / `b", "'`' at character 5"),
        ("", "ends where a name"),
        ("1 + 2", "names no column"),
        ("a * 1e999", "too large"),
        ("+".join("a" * 41), "more than 80"),
        ("(" * 5000, "more than 80"),
        ("a*(a+a*(a+a*(a+a*a)))", "more than 6 deep"),
        ("F + 1", "circle: 'f' uses 'f'"),
        ("g + 1", "circle: 'f' uses 'g' uses 'f'"),
        ("a / incme", "uses 'incme'. The table has no column 'incme'. Did you mean 'income'"),
        ("a / word", "'x' is not a number. The formula"),
    ],
)
def test_a_faulty_formula_is_refused_with_its_place(text, message):
    table = {"a": [1], "income": [2], "word": ["x"]}
    with pytest.raises(MonogradeError, match=message) as caught:
        plain_values(table, spec_of(f=formula(text), g=formula("f * 2")))
    assert "formula of column 'f'" in str(caught.value)


def test_names_that_differ_in_case_alone_are_never_mixed_up():
    table = {"t": [2], "T": [6]}
    assert results("T / t", **table) == [3]
    with pytest.raises(MonogradeError, match="two spellings"):
        plain_values(table, spec_of(T="up", f=formula("1 / t")))


def test_what_is_shown_of_a_formula_can_be_typed():
    spec = spec_of(f=formula("a / b"), wait=formula("end - start"))
    table = pl.DataFrame(
        {"a": [1], "b": [3], "end": [date(2024, 3, 1)], "start": [date(2024, 1, 1)]}
    )
    look, reader = Look().with_formulas(spec), encode(table, spec).coding.reader
    assert look.text("f", 1 / 3) == "0.3333" and look.text("wait", timedelta(60)) == "60 days"
    for name, value in [
        ("f", -math.inf),
        ("f", 0.4),
        *(("wait", timedelta(d)) for d in (1, -2.5, 0.5)),
    ]:
        assert look.read(name, look.text(name, value), reader) == value
    assert look.read("wait", 30, reader) == timedelta(30)


@pytest.mark.parametrize("kind", ["best", "worst"])
@pytest.mark.parametrize("levels", [False, True])
def test_cases_compare_on_the_same_side_of_the_middle(kind, levels):
    def at_most(a, b):
        a, b = (a, b) if kind == "best" else (b, a)
        return 3 <= b <= 5 or a <= b < 3 or a >= b > 5

    spec = spec_of(x={kind: [3, 5], **({"levels": list(range(9))} if levels else {})})
    assert Spec.from_toml(spec.to_toml()) == spec == spec.reversed("x").reversed("x")
    known, others = [0, 2, 4, 8], [1, 3, 5, 6, 7]
    points = [{"x": str(x) if levels else x} for x in others]
    table, further = rank_together(encode({"x": known}, spec), points)
    cases = table.followed_by(further)
    expected = [[at_most(a, b) for b in known + others] for a in known + others]
    for numbers in (cases.ranks, cases.values, standalone(cases).ranks):
        assert (numbers[:, None] <= numbers).all(axis=2).tolist() == expected
    (line,) = cases.coding.lines
    assert list(map(line.feature.label, line.read(table.values))) == ["0", "2", "3", "8"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"best": [54, 25]}, "runs backwards"),
        ({"best": "old"}, "must be a number"),
        ({"best": [1, 2, 3]}, "two ends"),
        ({"best": 1, "worst": 5}, "two ways"),
        ({"best": 1, "order": "up"}, "two ways"),
        ({"levels": ["a", "b"], "worst": "c"}, "one of its levels"),
        ({"levels": [1, 2], "formula": "x + 1"}, "cannot take this formula"),
        ({"best": 3}, "holds dates"),
    ],
)
def test_a_faulty_middle_is_refused(entry, message):
    with pytest.raises(MonogradeError, match=message):
        plain_values({"x": ["2024-01-01"]}, spec_of(x=entry))
