"""Things in and around a table that are not what they seem."""

from datetime import time

import openpyxl
import polars as pl
import pytest

from monograde.errors import TableError
from monograde.tables import encode, plain_values, profile, read_table, write_table
from tests.tables.helpers import saved, saved_workbook, spec_of

SPEC = spec_of(a="up")


def test_notes_under_the_table_are_no_cases(tmp_path):
    rows = [["name", "a"], ["x", 1], ["y", 2], [], ["Source: the office"], ["Provisional"]]
    with pytest.raises(TableError, match=r"row 5: 'Source: the office' .* a note"):
        read_table(saved_workbook(tmp_path, loans=rows), SPEC)
    with pytest.raises(TableError, match=r"line 5: .* a note"):
        read_table(saved(tmp_path, "name,a\nx,1\ny,2\n,\nSource: the office,\n"), SPEC)


@pytest.mark.parametrize(
    "rows",
    ["x,1\ny,2\nz,\n", "x,1\n\ny,2\n\nz,\n", "x,1\ny,2\n\n,3\n", "x,1\n\ny,\nz,3\n"],
)
def test_a_case_with_one_cell_is_no_note(tmp_path, rows):
    assert len(read_table(saved(tmp_path, f"name,a\n{rows}"), SPEC)) == 3


def test_times_of_day_in_a_workbook_stay_times_of_day(tmp_path):
    times = [time(9, 30), time(0, 0), time(23, 59, 59)]
    table = read_table(saved_workbook(tmp_path, t=[["a"], *([t] for t in times)]), SPEC)
    assert [span.seconds for span in plain_values(table, SPEC)["a"]] == [34_200, 0, 86_399]
    write_table(table, tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in sheet["A"][1:]] == times


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", None])
def test_a_name_that_polars_takes_for_a_pattern_is_a_name(tmp_path, suffix):
    columns = {"a": ["1", "2"], "^a.*$": ["4", "3"], "*": ["5", "6"]}
    saved(tmp_path, "a,^a.*$,*\n1,4,5\n2,3,6\n")
    saved_workbook(tmp_path, t=[list(columns), [1, 4, 5], [2, 3, 6]])
    pl.DataFrame(columns).write_parquet(tmp_path / "t.parquet")
    spec = spec_of(**{"^a.*$": "up", "*": "down"})
    table = read_table(tmp_path / f"t{suffix}", spec) if suffix else columns
    assert plain_values(table, spec).to_dict(as_series=False) == {"^a.*$": [4, 3], "*": [5, 6]}
    assert encode(table, spec).values.tolist() == [[4, -5], [3, -6]]
    assert [column.name for column in profile(table)] == list(columns)


def test_words_are_told_to_need_levels_though_one_holds_a_digit(tmp_path):
    with pytest.raises(TableError, match="Words have no order"):
        read_table(saved(tmp_path, "a\nbasic\ntier 2\n"), SPEC)


def test_a_word_in_a_new_row_of_numbers_is_a_cell_to_mend():
    with pytest.raises(TableError, match="Mend the cell"):
        encode({"a": [1, 2]}, SPEC).coding.encode({"a": ["many"]})
