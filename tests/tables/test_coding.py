import pickle
from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monograde.errors import SpecError, TableError
from monograde.tables import encode
from tests.tables.helpers import at_most, spec_of

WORDS = ["none", "car", "house", "boat", "bond"]
NUMBERS = st.sampled_from(
    [
        st.integers(-3, 3),
        st.sampled_from([-1e300, -0.0, 0.0, 5e-324, 0.5, 1.0, 1 + 2**-52, 2.0**53]),
        st.integers(2**53 - 2, 2**53 + 3),
        st.integers(-(2**70) - 3, -(2**70) + 3),
    ]
)
MOMENTS = st.datetimes(datetime(9000, 1, 1), datetime(9000, 1, 1, microsecond=4))


def naive_at_most(entries, one, other):
    """The slow twin: one row against another, on their raw values."""
    for name, entry in entries.items():
        a, b = one[name], other[name]
        if a is None or b is None:
            end = entry.get("blank")
            holds = (end == "lowest" and a is None) or (end == "highest" and b is None)
        elif "chains" in entry:
            reached = {a}
            for chain in entry["chains"] * len(WORDS):
                start = min((chain.index(x) for x in reached if x in chain), default=len(chain))
                reached |= set(chain[start:])
            holds = b in reached
        else:
            holds = {"up": a <= b, "down": a >= b, "same": a == b}[entry["order"]]
        if not holds:
            return False
    return True


@st.composite
def tables(draw):
    """The entries of a spec, some rows, and some new rows."""
    entries, old, new = {}, {}, {}
    for name in "abc"[: draw(st.integers(1, 3))]:
        kind = draw(st.sampled_from(["up", "down", "same", "chains", "moments"]))
        entries[name] = {"order": "down" if kind == "moments" else kind}
        values = [MOMENTS] * 2 if kind == "moments" else [draw(NUMBERS), draw(NUMBERS)]
        if kind == "same":
            values = [st.sampled_from(WORDS[:3]), st.sampled_from(WORDS)]
        elif kind == "chains":
            order = draw(st.permutations(WORDS))
            subsets = st.lists(st.sets(st.sampled_from(WORDS), min_size=1), min_size=1, max_size=3)
            chains = [sorted(subset, key=order.index) for subset in draw(subsets)]
            entries[name] = {"chains": chains}
            values = [st.sampled_from(sorted(set().union(*chains)))] * 2
        if kind != "same" and (blank := draw(st.sampled_from([None, "lowest", "highest"]))):
            entries[name]["blank"] = blank
        old[name], new[name] = (st.one_of(cells, cells, cells, st.none()) for cells in values)
    rows = (st.lists(st.fixed_dictionaries(cells), min_size=1, max_size=7) for cells in (old, new))
    return entries, *map(draw, rows)


@settings(max_examples=250)
@given(tables())
def test_ranks_give_exactly_the_dominance_of_the_raw_values(table):
    entries, old, new = table
    cases = encode(old, spec_of(**entries))
    unseen = cases.coding.encode(new)

    def expected(lower, upper):
        return np.array([[naive_at_most(entries, a, b) for b in upper] for a in lower])

    assert (at_most(cases, cases) == expected(old, old) | np.eye(len(old), dtype=bool)).all()
    assert (at_most(unseen, cases) == expected(new, old)).all()
    assert (at_most(cases, unseen) == expected(old, new)).all()
    values = np.vstack([cases.values, unseen.values])
    lower, upper = np.nonzero(expected(old + new, old + new))
    assert not (values[lower] > values[upper]).any()


@pytest.mark.parametrize("rows", [1, 7, 3_000, 70_000])
def test_an_array_is_ranked_as_numpy_ranks_it(rows):
    rng = np.random.default_rng(rows)
    nearly_equal = 1 + rng.integers(0, 5_000, rows) * 2.0**-52
    signed_zeros = rng.choice([-0.0, 0.0, -1.0, 1e-320], rows)
    X = np.column_stack(
        [rng.normal(size=rows), rng.integers(0, 5, rows), nearly_equal, signed_zeros]
    )
    cases = encode(X)
    twin = np.column_stack([2 * np.unique(x, return_inverse=True)[1] + 2 for x in X.T])
    assert cases.ranks.dtype == np.int32
    assert (cases.ranks == twin).all()
    assert (cases.coding.encode(X[::-1]).ranks == twin[::-1]).all()
    assert (cases.values == X).all()
    assert not np.shares_memory(cases.values, X)


def test_a_row_with_a_blank_is_compared_with_no_other():
    for X in ([[5, np.nan], [1, 1], [9, 9]], np.ma.masked_equal([[5, 0], [1, 1], [9, 9]], 0)):
        cases = encode(X)
        assert cases.blank.tolist() == [True, False, False]
        assert at_most(cases, cases).tolist() == [[1, 0, 0], [0, 1, 1], [0, 0, 1]]
        np.testing.assert_array_equal(cases.values[0], [5, np.nan])


def test_shuffled_and_respelt_columns_give_the_same_cases():
    spec = spec_of(income="up", debt="down")
    one = encode({"income": [1, 2], "debt": [5, 3]}, spec)
    other = encode({"note": ["x", "y"], " DEBT": [5, 3], "Income ": [1, 2]}, spec)
    assert (one.ranks == other.ranks).all()
    assert one.values.tolist() == other.values.tolist() == [[1, -5], [2, -3]]


def test_a_misspelt_name_is_reported_with_the_nearest():
    with pytest.raises(SpecError, match=r"no column 'incme'\. Did you mean 'income'"):
        encode({"income": [1], "debt": [2]}, spec_of(incme="up"))


def test_an_array_follows_the_spec_by_position():
    spec = spec_of(a="down", b=["poor", "good"], c=[3, 1])
    cases = encode(np.array([[1, "good", 3.0], [2, "poor", 1.0]], dtype=object), spec)
    assert cases.values.tolist() == [[-1, 1, 0], [-2, 0, 1]]


@pytest.mark.parametrize(
    "column",
    [
        np.array([2**53, 2**53 + 1, 2**53 + 2]),
        np.array([2**64 - 3, 2**64 - 2, 2**64 - 1], dtype=np.uint64),
        np.datetime64("2024-01-01T00:00:00", "ns") + np.arange(3),
        np.array(["12345678901234567890123", "12345678901234567890124", "12345678901234567890125"]),
        np.array(["9,007,199,254,740,992", "9,007,199,254,740,993", "9,007,199,254,740,994"]),
    ],
)
def test_values_too_close_for_floats_keep_their_order(column):
    assert encode(column[:, None]).ranks[:, 0].tolist() == [2, 4, 6]


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        ([1, 2], "2-D"),
        ([[1, 2], [3]], "differ in length"),
        (np.empty((3, 0)), "no columns"),
        ([[1.0], [np.inf]], "Data row 2, column 'x0': 'inf' is infinite"),
        ([["apple"], ["pear"]], "Words have no order"),
        (pd.DataFrame({"a": pd.Categorical(["x", "y"])}), "Words have no order"),
        (pl.DataFrame({"a": [[1], [2]]}), "not a single value"),
        (np.array([[1j]]), "not a number"),
    ],
)
def test_bad_input_names_its_cause(X, cause):
    with pytest.raises(TableError, match=cause):
        encode(X)


def test_new_rows_must_be_like_the_original():
    with pytest.raises(TableError, match="Expected 2 columns"):
        encode([[1, 2]]).coding.encode([[1, 2, 3]])
    with pytest.raises(TableError, match="is not a date"):
        encode({"a": [date(2024, 1, 1)]}).coding.encode([[45000.0]])


def test_features_speak_the_users_words_after_pickling():
    spec = spec_of(
        debt="down",
        day="up",
        rate="up",
        region="same",
        security={"chains": [["car", "house"], ["bond"]]},
        savings={"order": "up", "blank": "lowest"},
    )
    table = {
        "debt": [1.5, 0],
        "day": ["2024-03-01", "2024-03-02 10:30"],
        "rate": ["7%", "12.5%"],
        "region": ["South", "north"],
        "security": ["house", "bond"],
        "savings": [None, 3],
    }
    cases = pickle.loads(pickle.dumps(encode(table, spec)))
    features = cases.coding.features
    assert [[f.label(v) for f, v in zip(features, row, strict=True)] for row in cases.values] == [
        ["1.5", "2024-03-01", "7%", "South", "house", "not bond", "blank"],
        ["0", "2024-03-02 10:30:00", "12.5%", "north", "not car", "bond", "3"],
    ]
    assert cases.coding.unordered.tolist() == [False, False, False, True, False, False, False]
    assert cases.coding.rank_columns["security"] == slice(5, 7)


def test_an_unseen_unordered_value_is_unknown_to_models():
    coding = encode({"a": ["North", "south"]}, spec_of(a="same")).coding
    values = coding.encode({"a": ["SOUTH ", "east"]}).values
    np.testing.assert_array_equal(values, [[1], [np.nan]])
