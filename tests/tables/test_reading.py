import csv
import io
import pickle
from datetime import date

import polars as pl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from monograde.errors import AmbiguousFileError, SpecError, TableError
from monograde.tables import (
    FileSettings,
    Spec,
    TableFile,
    encode,
    plain_values,
    read_batches,
    read_cases,
    read_table,
    write_table,
)
from monograde.tables.files import text_reader
from monograde.tables.files.blocks import Block
from tests.tables.helpers import saved, saved_workbook, spec_of

SPEC = spec_of(id="id", income="up", history=["poor", "good"])
CLEAN = "id,town,income,history\n007,Málaga,1250.5,good\n008,Logroño,900,poor\n009,León,,good\n"
ROWS = [(1250.5, "good"), (900, "poor"), (None, "good")]
EUROPEAN = CLEAN.replace(",", ";").replace("1250.5", "1.250,5")

FORMS = {
    "clean": CLEAN,
    "semicolons": EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "titles": 'Loans, 2024\n"Printed on"\n\n' + CLEAN,
    "padded titles": "Loans;;;\nYear:;2024;;\n;;;\n" + EUROPEAN,
    "separator hint": "sep=;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n \n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "separator after rows": CLEAN.replace("good\n", "good,\n").replace("poor\n", "poor,\n"),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "spaced quotes": "".join(
        '"' + line.replace(",", '", "') + '"\n' for line in CLEAN.splitlines()
    ),
    "marks for blanks": CLEAN.replace(",,", ",?,"),
}


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(text_reader, "BLOCK_BYTES", 16)


@pytest.mark.parametrize("guide", [SPEC, None])
@pytest.mark.parametrize("form", FORMS)
def test_a_file_in_any_form_gives_the_clean_files_table(tmp_path, form, guide):
    table = read_table(saved(tmp_path, FORMS[form]), guide)
    assert table.columns == ["id", "town", "income", "history"]
    assert table["id"].to_list() == ["007", "008", "009"]
    assert plain_values(table, SPEC).rows() == ROWS


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_accents_survive_any_encoding(tmp_path, encoding, small_blocks):
    table = read_table(saved(tmp_path, CLEAN, encoding=encoding), SPEC)
    assert table["town"].to_list() == ["Málaga", "Logroño", "León"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_first_accent_far_into_the_file_is_read(tmp_path, encoding):
    text = "n,town\n" + "1,Madrid\n" * 50_000 + "2,Logroño\n"
    assert read_table(saved(tmp_path, text, encoding=encoding))["town"][-1] == "Logroño"


def test_a_wrong_encoding_names_the_line_and_the_setting(tmp_path):
    path = saved(tmp_path, CLEAN, encoding="cp1252")
    with pytest.raises(AmbiguousFileError, match="line 2") as caught:
        read_table(path, FileSettings(encoding="utf-8"))
    assert caught.value.setting == "encoding"


def test_a_european_csv_is_the_same_table_as_its_xlsx_twin(tmp_path):
    text = saved(tmp_path, "Préstamos;;;\r\n" + EUROPEAN.replace("\n", "\r\n"), encoding="cp1252")
    rows = [["007", "Málaga", *ROWS[0]], ["008", "Logroño", *ROWS[1]], ["009", "León", *ROWS[2]]]
    book = saved_workbook(tmp_path, s=[["Préstamos"], ["id", "town", "income", "history"], *rows])
    one, twin = read_table(text, SPEC), read_table(book, SPEC)
    assert one.drop("income").equals(twin.drop("income"))
    assert plain_values(one, SPEC).equals(plain_values(twin, SPEC))


@given(
    st.lists(st.lists(st.text('ab ,;"\n\ré', max_size=5), min_size=2, max_size=2), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from([7, 10_000]),
)
def test_cells_are_those_that_the_csv_module_wrote(tmp_path_factory, rows, separator, block):
    rows = [[str(number), *row] for number, row in enumerate(rows)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["n", "x", "y"], *rows])
    path = saved(tmp_path_factory.mktemp("csv"), text.getvalue())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text_reader, "BLOCK_BYTES", block)
        table = read_table(path, spec_of(n="up"))
    assert [list(row) for row in table.fill_null("").rows()] == rows


@pytest.mark.parametrize(
    "rows",
    [
        '2,"open,5\n3,b,6\n4,c,7\n',
        '2,12" pipe,5\n3,b,6\n',
        '2,12" pipe,5\n3,8" pipe,6\n',
        '2,"open,5\n3,"quoted",6\n4,"open,7\n',
        '2,"open,5\n3,b,6\n4,shut",7\n',
        '2,"big" deal,5\n',
    ],
)
def test_a_stray_quote_is_reported_by_line(tmp_path, rows):
    with pytest.raises(TableError, match=r"t\.csv, line 4: a stray quote"):
        read_table(saved(tmp_path, 'id,note,n\n1,"two\nlines",4\n' + rows))


def test_a_name_may_run_over_two_lines(tmp_path):
    table = read_table(saved(tmp_path, 'id,"net\npay"\nx,5\n'), spec_of(**{"net pay": "up"}))
    assert table.rows() == [("x", "5")]


def test_paired_quotes_inside_a_cell_are_its_own(tmp_path):
    table = read_table(saved(tmp_path, 'n,note\n1,say "when"\n2,"Main St\nLeeds, UK"\n'))
    assert table["note"].to_list() == ['say "when"', "Main St\nLeeds, UK"]


@pytest.mark.parametrize(
    ("row", "found"), [("010,Soria,1,5,good", 5), ("010,5,good", 3), ("1,a,1,5,", 5)]
)
def test_a_row_of_another_length_is_reported_by_line(tmp_path, row, found):
    with pytest.raises(TableError, match=f"line 5: expected 4 cells, but found {found}"):
        read_table(saved(tmp_path, CLEAN + row), SPEC)


def test_a_fault_in_a_cell_is_reported_with_its_line_in_the_file(tmp_path):
    text = "Loans\n\n" + CLEAN.replace("Málaga", '"Má\nlaga"').replace("poor", "excellent")
    with pytest.raises(TableError, match=r"^t\.csv, line 6, column 'history': 'excellent'"):
        read_table(saved(tmp_path, text), SPEC)
    rows = [[], ["Loans"], ["id", "income", "history"], [1, 5, "good"], [], [1, 6, "good"]]
    with pytest.raises(TableError, match=r"^t\.xlsx, sheet 's', row 6, column 'id': '1' repeats"):
        read_table(saved_workbook(tmp_path, s=rows), SPEC)


@given(st.text('a1,,"" \n\n\r', max_size=14), st.integers(1, 3))
@example('a,"1"\r\n"a\n",\n', 2)
@settings(max_examples=300)
def test_the_quick_split_is_that_of_the_csv_module(text, width):
    block = Block(text, "t.csv", 5)
    if quick := block.regular(",", width):
        rows = zip(quick.lines, map(list, quick.frame.fill_null("").rows()), strict=True)
        assert list(rows) == list(block.rows(","))


def test_a_row_of_totals_is_no_case_but_a_level_called_total_is(tmp_path):
    with pytest.raises(TableError, match=r"line 5.*'Total' sums up"):
        read_table(saved(tmp_path, CLEAN + "Total,,2150.5,\n"), SPEC)
    spec = spec_of(loss=["partial", "total"], n="up")
    assert read_table(saved(tmp_path, "loss,n\npartial,1\npartial,2\ntotal,3\n"), spec).height == 3


def test_a_point_before_three_digits_is_ambiguous_between_semicolons(tmp_path):
    spec = spec_of(a="up")
    assert plain_values(read_table(saved(tmp_path, "a,b\n1.250,x\n"), spec), spec).item() == 1.25
    with pytest.raises(AmbiguousFileError, match=r"t\.csv, line 3") as caught:
        read_table(saved(tmp_path, "a;b\n900;x\n1.250;x\n"), spec)
    assert caught.value.setting == "decimal"


def test_one_column_may_have_decimal_commas(tmp_path):
    table = read_table(saved(tmp_path, "net pay\n1,5\n2,5\n"), spec_of(**{"net pay": "up"}))
    assert table.to_dict(as_series=False) == {"net pay": ["1,5", "2,5"]}


def test_a_file_without_a_header(tmp_path):
    path = saved(tmp_path, "5,?,good\n7,2,poor\n9,3,good\n")
    assert read_table(path).columns == ["column_1", "column_2", "column_3"]
    named = read_table(path, spec_of({"names": ["a", "b", "c"]}, a="up"))
    assert named["a"].to_list() == ["5", "7", "9"]
    with pytest.raises(SpecError, match=r"no header.*`names`"):
        read_table(path, spec_of(a="up"))
    with pytest.raises(TableError, match=r"3 columns, but .* has 1.*`names`"):
        read_table(path, FileSettings(names=("a",)))
    assert read_table(saved(tmp_path, "low,big\nlow,small\nhigh,big\n")).height == 3


def test_a_header_of_years_is_ambiguous_until_something_decides(tmp_path):
    path = saved(tmp_path, "firm,2023,2024\nx,5,9\ny,7,1\n")
    with pytest.raises(AmbiguousFileError) as caught:
        read_table(path)
    assert (caught.value.setting, caught.value.choices) == ("header_row", [1, 0])
    assert [read_table(path, FileSettings(header_row=row)).height for row in (1, 0)] == [2, 3]
    assert read_table(path, spec_of(**{"2024": "up"})).columns == ["firm", "2023", "2024"]


def test_blank_and_repeated_names(tmp_path):
    path = saved(tmp_path, ",a,note,note\n0,1,x,y\n1,2,x,z\n")
    assert read_table(path).columns == ["column_1", "a", "note", "note_2"]
    with pytest.raises(TableError, match="2 columns called 'note'"):
        read_table(path, spec_of(note="same"))


def test_an_export_reads_under_the_settings_of_its_original(tmp_path):
    spec = spec_of({"names": ["town", "a"], "header_row": 0, "encoding": "cp1250"}, a="up")
    table = read_table(saved(tmp_path, "Łódź;1\nPoznań;2\n", encoding="cp1250"), spec)
    write_table(table, tmp_path / "out.csv")
    assert read_table(tmp_path / "out.csv", spec).rows() == [("Łódź", "1"), ("Poznań", "2")]


def test_the_sheet_with_the_specs_columns_is_chosen(tmp_path):
    data = [["a", "b"], [1, 2]]
    path = saved_workbook(tmp_path, ["old"], notes=[["Read"], ["me"]], empty=[], old=data, new=data)
    assert read_table(path, spec_of(a="up")).rows() == [(1, 2)]


def test_several_sheets_that_fit_name_the_setting(tmp_path):
    path = saved_workbook(tmp_path, y2023=[["a"], [1]], y2024=[["a"], [2]])
    for file in (None, {"sheet": "y2025"}):
        with pytest.raises(AmbiguousFileError) as caught:
            read_table(path, spec_of(file, a="up"))
        assert (caught.value.setting, caught.value.choices) == ("sheet", ["y2023", "y2024"])
    assert read_table(path, spec_of({"sheet": "Y2024"}, a="up")).item() == 2


def test_a_sheets_cells_lose_nothing_in_a_column_of_mixed_types(tmp_path):
    rows = [["day", "level", "tiny"], [date(2024, 1, 2), "None", 1e-12], [None, 2, "?"]]
    table = read_table(saved_workbook(tmp_path, s=rows), spec_of(level=["none", 2]))
    assert table.rows() == [(date(2024, 1, 2), "None", "1e-12"), (None, "2", "?")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"\n,,\n", "is empty"),
        (b"income,history\n", "no rows"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"PAR1 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "password"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
    ],
)
def test_what_is_no_table_gives_one_message(tmp_path, content, cause):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(TableError, match=cause):
        read_table(tmp_path / "t.csv")


def test_a_missing_file_and_a_folder_give_one_message(tmp_path):
    with pytest.raises(TableError, match="Cannot read"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(TableError, match="not an ordinary file"):
        read_table(tmp_path)


def test_all_batches_follow_a_convention_that_only_the_last_row_shows(tmp_path, small_blocks):
    spec = spec_of(price="up", day="up")
    coding = encode({"price": ["0.5"], "day": ["01/31/2024"]}, spec).coding
    path = saved(tmp_path, "price;day\n" + "1.234;01/02/1970\n" * 5 + "0,5;13/01/1970\n")
    values = [row for _, cases in read_cases(path, coding, spec) for row in cases.values.tolist()]
    assert values == [[1234, 31]] * 5 + [[0.5, 12]]
    batches = list(read_batches(path, spec))
    assert len(batches) > 3
    assert pl.concat(batches).equals(read_table(path))
    fixed = pickle.loads(pickle.dumps(TableFile(path, spec, new_rows=True).coding(coding)))
    assert fixed.encode(batches[0]).values[0].tolist() == [1234, 31]


def test_a_fault_in_a_late_batch_has_its_line(tmp_path, small_blocks):
    coding = encode(read_table(saved(tmp_path, CLEAN)), SPEC).coding
    path = saved(tmp_path, CLEAN + "010,Soria,3,great\n")
    with pytest.raises(TableError, match=r"t\.csv, line 5, column 'history'"):
        list(read_cases(path, coding, SPEC))


@pytest.mark.parametrize(
    ("name", "shape", "cell"),
    [
        ("winequality-red.csv", (1599, 12), "7.8"),
        ("breast-cancer-wisconsin.data", (699, 11), "1002945"),
        ("ENB2012_data.xlsx", (768, 10), 0.98),
        ("zabytki-data-noMV.csv", (113, 17), "Urząd Skarbowy, UM"),
    ],
)
def test_published_files_load_as_they_are(data_dir, name, shape, cell):
    table = read_table(data_dir / "raw" / name)
    assert (table.shape, table[1, 0]) == (shape, cell)


def test_every_public_table_reads_as_polars_reads_it(data_dir):
    for path in data_dir.glob("*.csv"):
        twin = pl.read_csv(path, infer_schema=False)
        assert read_table(path, Spec.load(path.with_suffix(".toml"))).equals(twin), path
        assert read_table(path).equals(twin), path


def test_a_stored_number_has_one_reading_and_a_cell_of_text_may_have_two(tmp_path):
    spec = spec_of({"decimal": ","}, a="up")
    table = read_table(saved_workbook(tmp_path, s=[["a"], [1.234], ["?"]]), spec)
    assert plain_values(table, spec)["a"].to_list() == [1.234, None]
    with pytest.raises(AmbiguousFileError, match="row 3"):
        read_table(saved_workbook(tmp_path, s=[["a"], [900], ["1.234"]]), spec_of(a="up"))


def test_a_nul_left_by_a_fixed_width_export_stays_in_its_cell(tmp_path):
    path = saved(tmp_path, CLEAN.replace("León", '"León,\0"') + "010,Soria,5,good\n" * 20)
    assert read_table(path)["town"][2] == "León,\0"


def test_minutes_in_an_early_batch_are_queried_for_hours_in_a_late_one(tmp_path, small_blocks):
    spec = spec_of(a="up")
    path = saved(tmp_path, "a,b\n" + "55:35,x\n" * 9 + "1:12:40,x\n")
    with pytest.raises(AmbiguousFileError, match=r"line 2.*duration_format"):
        list(read_cases(path, encode({"a": ["9:30"]}, spec).coding, spec))
