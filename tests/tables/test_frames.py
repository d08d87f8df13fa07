import subprocess
import sys
from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

from monograde.errors import LimitError, SpecError, TableError
from monograde.tables import encode, known_grades, make_grid, row_ids, to_polars
from tests.tables.helpers import spec_of


def test_pandas_columns_of_every_type_keep_their_values_and_positions():
    frame = pd.DataFrame(
        {
            "float": [1.5, np.nan],
            "long": pd.array([2**53 + 1, None], dtype="Int64"),
            "word": ["é", None],
            "category": pd.Categorical(["b", None]),
            "flag": pd.array([True, None], dtype="boolean"),
            "moment": pd.to_datetime(["2024-01-01", None]).as_unit("s"),
            "zoned": pd.to_datetime(["2024-01-01 01:00+01:00", None]),
            "day": [date(2024, 1, 1), None],
            "mixed": [3.0, "x"],
            0: [[1], None],
        }
    ).set_axis([10, 10])
    first, second = to_polars(frame).rows()
    midnight = datetime(2024, 1, 1)
    assert first[:6] == (1.5, 2**53 + 1, "é", "b", True, midnight)
    assert first[6:] == (midnight.replace(tzinfo=UTC), date(2024, 1, 1), "3", "[1]")
    assert second == (*[None] * 8, "x", None)


def test_a_pandas_index_plays_no_part():
    frame = pd.DataFrame({"a": [3, 1, 2]}, index=[10, 10, 7])
    assert encode(frame).ranks[:, 0].tolist() == [6, 2, 4]


def test_pandas_frames_need_no_pyarrow():
    script = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd
from monograde.tables import to_polars
frame = pd.DataFrame({"a": ["x", None], "b": pd.Categorical([1, 2]), "c": pd.array([1, None])})
print(to_polars(frame).rows())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.strip() == "[('x', 1, 1), (None, 2, None)]", done.stderr


def test_repeated_column_names_are_refused():
    with pytest.raises(TableError, match="Several columns are called 'a'"):
        to_polars(pd.DataFrame([[1, 2]], columns=["a", "a"]))
    with pytest.raises(SpecError, match="fits 'ab', 'AB'"):
        encode({"ab": [1], "AB": [2]}, spec_of(Ab="up"))


def test_ids_are_text_as_written_or_the_rows_numbers():
    spec = spec_of(id="key", a="up")
    assert row_ids({"a": [5, 5]}, spec_of(a="up")).to_list() == ["1", "2"]
    assert row_ids({"Key": ["007", " 7"]}, spec).to_list() == ["007", "7"]
    assert row_ids({"key": [1.0, 2.5]}, spec).to_list() == ["1", "2.5"]


def test_a_repeated_or_blank_id_is_an_error():
    spec = spec_of(id="key", a="up")
    with pytest.raises(TableError, match=r"Data row 3, column 'key': 'x' repeats .* data row 1"):
        row_ids({"key": ["x", "y", "x "]}, spec)
    with pytest.raises(TableError, match="Data row 2, column 'key': the cell is blank"):
        row_ids({"key": ["x", " "]}, spec)


def test_known_grades_may_be_ranges_or_blank():
    spec = spec_of(a="up")
    low, high = known_grades({"Truth": ["HIGH", None, "low..medium", "?", "high"]}, "truth", spec)
    assert (low.tolist(), high.tolist()) == ([2, -1, 0, -1, 2], [2, -1, 1, -1, 2])
    with pytest.raises(TableError, match=r"Data row 2, column 'y': 'top' is no grade"):
        known_grades({"y": ["low", "top"]}, "y", spec)


def test_a_grid_has_every_combination_once():
    spec = spec_of(id="cell", a=["x", "y"], b={"order": "same", "levels": [1, 2, 3]})
    grid = make_grid(spec)
    assert grid.drop("cell").rows() == [(a, b) for a in "xy" for b in "123"]
    assert row_ids(grid, spec).to_list() == list("123456")


def test_a_grid_needs_levels_and_has_a_limit():
    with pytest.raises(SpecError, match="none are given for 'b'"):
        make_grid(spec_of(a=["x", "y"], b="up"))
    with pytest.raises(LimitError, match="rows in the grid"):
        make_grid(spec_of(**{f"c{j}": ["no", "yes"] for j in range(100)}))


def test_ids_of_any_type_are_plain_text():
    def ids(*cells):
        return row_ids(pl.DataFrame({"id": cells}), spec_of(id="id", a="up")).to_list()

    assert ids(b"\xff\x01") == ["ff01"]
    assert ids(datetime(2024, 1, 1), datetime(2024, 1, 1, 9)) == [
        "2024-01-01",
        "2024-01-01 09:00:00",
    ]
