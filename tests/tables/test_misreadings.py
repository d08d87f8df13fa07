"""Files that were once misread or wrongly refused. Those in files/ were made for these tests."""

import gzip
import re
import subprocess
import sys
import zipfile
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from pathlib import Path

import openpyxl
import polars as pl
import pytest
import xlsxwriter

from monograde.errors import AmbiguousFileError, SpecError, TableError
from monograde.tables import (
    FileSettings,
    Spec,
    encode,
    known_grades,
    plain_values,
    read_cases,
    read_table,
    read_with_look,
    write_table,
)
from monograde.tables.values import with_hours_first
from tests.tables.helpers import saved, saved_workbook, spec_of

FILES = Path(__file__).parent / "files"
WORKBOOKS = [".xlsx", ".xls", ".ods"]


def up(*names, **file):
    return spec_of(file, **dict.fromkeys(names, "up"))


def values(path, spec):
    return plain_values(read_table(FILES / path, spec), spec).to_series().to_list()


def refusal(path, spec, match):
    with pytest.raises(TableError, match=match) as caught:
        read_table(FILES / path, spec)
    error = caught.value
    assert not any(word in error.cause for word in ("spec", "[file]", "`", "--"))
    return error


def choosing(spec, error, choice=0):
    """The spec after a click on one of the error's choices."""
    assert len(error.labels) == len(error.choices)
    settings = spec.file.to_dict() | {error.setting: error.choices[choice]}
    return replace(spec, file=FileSettings.from_dict(settings))


def exported(path, spec, out):
    table, look = read_with_look(FILES / path, spec)
    write_table(table, out, look=look)
    return out


def cells_of(path):
    return {column[0].value: column[1:] for column in openpyxl.load_workbook(path).active.columns}


def test_the_first_rows_of_a_file_without_a_header_are_no_titles(tmp_path):
    spec = Spec.load(FILES / "01-no-header.toml")
    rows = [[5, 1], [6, 2], [7, 3, "late"], [8, 4, "paid"], [9, 5, "paid"]]
    for path in (FILES / "01-no-header.csv", saved_workbook(tmp_path, s=[["Loans"], *rows])):
        assert values(path, spec) == [5, 6, 7, 8, 9]
        assert read_table(path).height == 5


@pytest.mark.parametrize("text", ["9,2,2,3\n8,4,5,6\n", "9,7,1,4\n8,2,3,6\n5,5,5,5\n"])
def test_a_case_is_no_header_for_holding_the_numbers_that_were_asked_for(tmp_path, text):
    with pytest.raises(SpecError, match="seems to have no header"):
        read_table(saved(tmp_path, text), up("2", "3"))
    assert read_table(saved(tmp_path, f"1,2,3,4\n{text}"), up("2", "3")).columns == [*"1234"]


def test_a_header_that_leaves_its_last_column_unnamed_is_no_title(tmp_path):
    table = read_table(saved(tmp_path, "size,age,\n5,1,\n7,3,late\n8,4,paid\n"))
    assert (table.columns, table.height) == (["size", "age", "column_3"], 3)


def test_minutes_beside_hours_name_both_readings():
    error = refusal("02-minutes.csv", up("outage"), "'55:35' can be hours and .* or minutes and")
    spans = values("02-minutes.csv", choosing(up("outage"), error, 1))
    assert [span.total_seconds() for span in spans] == [3335, 3661, 2890, 4360]
    assert values("02-minutes.csv", choosing(up("outage"), error))[0].total_seconds() == 200_100
    with pytest.raises(AmbiguousFileError):
        encode({"a": ["1:12:40"]}, up("a")).coding.encode({"a": "55:35"})


def test_minutes_beside_hours_are_queried_in_a_frame_but_not_in_a_table_of_format_1():
    table = pl.DataFrame({"a": ["55:35", "1:12:40"], "b": ["9:30", "?"]})
    with pytest.raises(AmbiguousFileError, match="duration_format"):
        encode(table, up("a"))
    assert plain_values(table, with_hours_first(table, up("a")))[0, 0].total_seconds() == 200_100
    assert with_hours_first(table, up("b")) == up("b")


def test_merged_cells_take_their_first_cells_value():
    spec = Spec.load(FILES / "03-merged.toml")
    assert values("03-merged.xlsx", spec) == ["open", "open", "closed", "closed"]
    table = read_table(FILES / "03-merged.xlsx", spec)
    ranks, grades = encode(table, spec).ranks, known_grades(table, "verdict", spec)[0]
    assert (ranks[0] <= ranks[1]).all() and grades[0] > grades[1]


def test_merged_cells_take_their_first_cells_format_too(tmp_path):
    path = saved_workbook(tmp_path, s=[["n", "a"], [1, 0.5], [2], [3, 0.25]])

    def change(book):
        book.active.merge_cells("B2:B3")
        book.active["B2"].number_format = book.active["B4"].number_format = "0%"

    assert values(changed(path, change), up("a")) == [0.5, 0.5, 0.25]


def test_cells_that_do_not_give_their_places_keep_their_formats(tmp_path):
    path = tmp_path / "t.xlsx"
    with zipfile.ZipFile(FILES / "05-percent.xlsx") as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb' r="\w+"', b"", old.read(name)))
    refusal(path, up("chance"), "row 3, column 'chance': '15' lacks the %")


def test_a_stray_percent_far_down_a_column_is_refused(tmp_path):
    path = formatted(tmp_path, "0%", ["A1502"], [["a"], *[[15]] * 1_500, [0.4]])
    refusal(path, up("a"), "lacks the %")


def formatted(folder, code, cells, rows):
    def change(book):
        for cell in cells:
            book.active[cell].number_format = code

    return changed(saved_workbook(folder, s=rows), change)


def test_a_percent_format_with_a_condition_is_a_percent(tmp_path):
    path = formatted(tmp_path, "[>0.4]0%;0.0%", ["A2"], [["a"], [0.5], [40]])
    refusal(path, up("a"), "'40' lacks the %")


def test_a_workbooks_codes_and_times_look_the_same_in_a_text_file(tmp_path):
    path = formatted(tmp_path, "00000", ["B2"], [["a", "zip", "at"], [1, 501, time(9, 30)]])
    assert exported(path, up("a"), tmp_path / "o.csv").read_text() == "a,zip,at\n1,00501,09:30:00\n"


def test_carried_labels_become_no_dates_or_negative_numbers(tmp_path):
    path = saved(tmp_path, "a,section,note\n1,1.2.10,(1)\n2,1.13.11,5-\n")
    out = cells_of(exported(path, up("a"), tmp_path / "out.xlsx"))
    assert [cell.value for cell in out["section"] + out["note"]] == [
        "1.2.10",
        "1.13.11",
        "(1)",
        "5-",
    ]


def test_a_legend_under_the_table_holds_no_cases(tmp_path):
    rows = [["risk", "a"], ["x", 2], ["y", 4], [], [], ["Key"], ["low", 1], ["high", 5]]
    path = saved_workbook(tmp_path, s=rows)
    error = refusal(path, up("a"), "row 6: 'Key' stands apart.* 'low', 'high'")
    assert values(path, choosing(up("a"), error)) == [2, 4]


def test_merges_make_no_new_rows_and_a_merged_heading_is_no_case(tmp_path):
    path = saved_workbook(tmp_path, s=[["a", "b"], [], ["Floods"], [1, 2], [], [3]])
    book = openpyxl.load_workbook(path)
    for cells in ("A1:A2", "B1:B2", "A3:B3", "A4:A5", "B4:B5"):
        book.active.merge_cells(cells)
    book.save(path)
    error = refusal(path, up("b"), "row 3: 'Floods' is a heading")
    assert values(path, choosing(up("b"), error)) == [2, None]


def test_an_unlabelled_sum_and_a_footer_are_left_out_with_one_choice():
    spec = up("score", "cost")
    error = refusal("04-footer.xlsx", spec, "row 5: '9 35' sums up .* 'Example Ltd'")
    assert values("04-footer.xlsx", choosing(spec, error)) == [3, 4, 2]


@pytest.mark.parametrize(
    "last",
    ["Total risk,9,35", "Average,3,11.67", "Total,9,35\nMean,3,11.7", "Source: the office"],
)
def test_summaries_and_notes_are_left_out_by_their_text(tmp_path, last):
    rows, spec = "risk,score,cost\nflood,3,10\nfire,4,20\ntheft,2,5\n", up("score", "cost")
    spec = choosing(spec, refusal(saved(tmp_path, rows + last), spec, "line 5: .* is no case"))
    assert values(saved(tmp_path, rows + last), spec) == [3, 4, 2]
    assert values(saved(tmp_path, rows + "storm,7,1\n"), spec) == [3, 4, 2, 7]


def test_subtotals_are_no_cases_but_a_firm_called_total_is(tmp_path):
    path = saved(tmp_path, "firm,a\nx,1\ny,4\nSubtotal,5\nv,7\nw,2\nSubtotal,9\nTotal,14\n")
    assert values(path, choosing(up("a"), refusal(path, up("a"), "line 4"))) == [1, 4, 7, 2]
    assert values(saved(tmp_path, "firm,a\nx,1\ny,4\nTotal,8\n"), up("a")) == [1, 4, 8]


@pytest.mark.parametrize("suffix", WORKBOOKS)
def test_a_bare_number_among_percent_cells_is_refused(suffix):
    refusal(f"05-percent{suffix}", up("chance"), "row 3, column 'chance': '15' lacks the %")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_date_can_stand_for_a_blank(suffix):
    spec = Spec.load(FILES / "06-date-code.toml")
    assert values(f"06-date-code{suffix}", spec) == [None, date(2024, 3, 25)]


def test_one_word_leaves_a_carried_columns_numbers_and_dates_as_they_came(tmp_path):
    out = cells_of(exported("07-carried.xlsx", up("score"), tmp_path / "out.xlsx"))
    assert [cell.value for cell in out["cost"]] == [1.052, "tbc", 250]
    assert [cell.value for cell in out["due"]] == [
        datetime(2024, 3, 1),
        "tbc",
        datetime(2024, 5, 1),
    ]
    text = exported("07-carried.xlsx", up("score"), tmp_path / "out.csv").read_text()
    assert text.splitlines()[1] == "1,1.052,2024-03-01"


def test_durations_among_words_and_in_several_formats(tmp_path):
    spans = [timedelta(hours=2), timedelta(hours=32.25)]
    assert values("09-duration-na.xlsx", up("score")) == [1, 2, 3]
    assert values("09-duration-na.xlsx", up("downtime")) == [*spans, None]
    assert values("10-duration-formats.xlsx", up("downtime")) == [*spans, timedelta(hours=8)]
    out = cells_of(exported("10-duration-word.xlsx", up("score"), tmp_path / "out.xlsx"))
    assert [cell.value for cell in out["downtime"]] == [*spans, "ongoing"]


def test_a_surveys_header_runs_over_three_rows_and_that_of_its_export_does_not(tmp_path):
    spec = Spec.load(FILES / "11-survey.toml")
    assert values("11-survey.csv", spec) == [2, 4]
    assert values(saved(tmp_path, "reply,Q1,Q2\nA,2,3\nB,4,1\nC,5,1\n"), spec) == [2, 4, 5]


def test_the_choice_between_columns_of_one_name_is_offered():
    spec = up("Likelihood", "Impact")
    error = refusal("12-before-after.xlsx", spec, "2 columns called 'Likelihood'")
    chosen = [values("12-before-after.xlsx", choosing(spec, error, n)) for n in (0, 1)]
    assert chosen == [[4, 3], [2, 1]]


def test_percent_cells_agree_with_percent_text_and_levels():
    assert values("13-percent-text.xlsx", up("chance")) == [0.72, 0.15, 0.4]
    spec = Spec.load(FILES / "13-percent-levels.toml")
    assert values("13-percent-levels.xlsx", spec) == ["25%", "50%", "75%"]


def test_gzipped_text_and_json_lines_are_read(tmp_path):
    assert values("14-scores.csv.gz", up("score")) == [0.03, 0.27]
    assert values("14-cases.jsonl", up("score")) == [1, 3]
    packed = gzip.compress(b'{"score": 1}\n{"score": "?", "note": "x"}\n')
    assert values(saved(tmp_path, '{"score": 1}', "t[1].jsonl"), up("score")) == [1]
    assert values(saved(tmp_path, '{"score": 1}', encoding="utf-8-sig"), up("score")) == [1]
    (tmp_path / "t.gz").write_bytes(packed)
    assert values(tmp_path / "t.gz", up("score")) == [1, None]
    (tmp_path / "t.gz").write_bytes(packed[:-12])
    refusal(tmp_path / "t.gz", up("score"), "damaged")


def test_a_form_that_is_not_read_is_named(tmp_path):
    refusal("14-loans.arff", up("score"), "ARFF")
    refusal(saved(tmp_path, '[{"score": 1}]'), up("score"), "JSON")
    refusal(saved(tmp_path, "<html><table>", "t.xls"), up("score"), "HTML")


def test_the_row_names_of_r_are_not_taken_for_the_first_column():
    error = refusal("15-r-row-names.tsv", up("score"), "the first column lacks a name")
    assert values("15-r-row-names.tsv", choosing(up("score"), error)) == [50, 20, 90]


def test_a_date_can_name_a_column():
    assert values("16-date-header.xlsx", up("2024-01-31")) == [5, 7]
    assert read_table(FILES / "16-date-header.xlsx").columns[1] == "2024-01-31"


def test_a_spec_with_no_break_spaces_loads():
    assert values("07-carried.xlsx", Spec.load(FILES / "17-no-break-space.toml")) == [1, 2, 3]
    assert Spec.from_toml('grades\xa0= ["a\xa0b", "c"]\ncolumns.x = "up"').grades[0] == "a\xa0b"


def changed(path, change):
    book = openpyxl.load_workbook(path)
    change(book)
    book.save(path)
    return path


@pytest.mark.parametrize("fault", ["#NAME?", "#SPILL!"])
def test_an_error_cell_is_a_blank(tmp_path, fault):
    path = saved_workbook(tmp_path, s=[["a", "b"], [1, 5], [2, fault]])
    changed(path, lambda book: setattr(book.active["B3"], "data_type", "e"))
    assert read_table(path, up("a"))["b"].to_list() == [5, None]


@pytest.mark.parametrize("epoch", [datetime(1899, 12, 30), datetime(1904, 1, 1)])
def test_times_of_day_with_a_dash_among_them_stay_times(tmp_path, epoch):
    path = saved_workbook(tmp_path, s=[["a"], [time(9, 30)], ["-"], [time(17)], [1.25]])

    def change(book):
        book.epoch, book.active["A5"].number_format = epoch, "h:mm"

    hours = [span and span / timedelta(hours=1) for span in values(changed(path, change), up("a"))]
    assert hours == [9.5, None, 17, 30]


def test_a_number_too_large_for_its_date_format_is_carried(tmp_path):
    path = saved_workbook(tmp_path, s=[["a", "b"], [1, date(2024, 3, 1)], [2, 20240301]])
    changed(path, lambda book: setattr(book.active["B3"], "number_format", "yyyy-mm-dd"))
    out = cells_of(exported(path, up("a"), tmp_path / "out.xlsx"))
    assert [cell.value for cell in out["b"]] == [datetime(2024, 3, 1), 20240301]


@pytest.mark.parametrize("cell", ["5°C", "20 µg", "it’s late", "Köln", "Flood damage of £1200"])
def test_a_western_file_with_few_accents_needs_no_setting(tmp_path, cell):
    path = saved(tmp_path, "a,note\n" + f"1,{cell}\n" * 50, encoding="cp1252")
    assert read_table(path, up("a"))["note"][0] == cell


@pytest.mark.parametrize("rows", [1, 100])
@pytest.mark.parametrize("cell", ["5°C", "µg", "m²", "à", "£5"])
def test_one_sign_of_a_western_code_page_is_read_as_written(tmp_path, cell, rows):
    path, spec = saved(tmp_path, "a,note\n" + f"1,{cell}\n" * rows, encoding="cp1252"), up("a")
    try:
        table = read_table(path, spec)
    except AmbiguousFileError as error:
        assert "encoding" in str(error)
        table = read_table(path, choosing(spec, error))
    assert table["note"][0] == cell


def test_an_unsure_code_page_is_offered_with_the_words_that_it_gives(tmp_path):
    path = saved(tmp_path, "a,town\n1,Łódź\n2,Poznań\n", encoding="cp1250")
    error = refusal(path, up("a"), "encoding")
    spec = choosing(up("a"), error, error.labels.index("Łódź Poznań (cp1250)"))
    assert read_table(path, spec)["town"][0] == "Łódź"


@pytest.mark.parametrize("note", ["x" * (200_000 - 10) + "é", "bell\x07\x01", "\x1bé"], ids=len)
def test_utf8_is_read_as_written(tmp_path, note):
    assert read_table(saved(tmp_path, f"a,note\n1,{note}\n"), up("a"))["note"][0] == note


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("interval 3 day", "intervals, 'b'"),
        ("'infinity'::timestamp", "row 1, column 'b': the date is infinite"),
        ("'-infinity'::date", "row 1, column 'b': the date is infinite"),
    ],
)
def test_what_parquet_holds_beyond_polars_gives_one_message(tmp_path, capfd, cell, cause):
    duckdb = pytest.importorskip("duckdb")
    duckdb.sql(f"select 1 a, {cell} b").write_parquet(str(tmp_path / "t.parquet"))
    refusal(tmp_path / "t.parquet", up("a"), cause)
    assert capfd.readouterr().err == ""


def test_next_months_sheet_may_have_a_new_name(tmp_path):
    spec = up("a", sheet="March")
    coding = encode({"a": [1]}, spec).coding
    path = saved_workbook(tmp_path, notes=[["Read"], ["me"]], April=[["a"], [7]])
    assert [frame["a"][0] for frame, _ in read_cases(path, coding, spec)] == [7]


def test_a_text_file_is_written_with_its_own_separator_and_decimal_mark(tmp_path):
    table, look = read_with_look(saved(tmp_path, "a;b\n0,770;x\n"), up("a"))
    write_table(table.with_columns(confidence=0.959), tmp_path / "out.csv", look=look)
    assert (tmp_path / "out.csv").read_text() == "a;b;confidence\n0,770;x;0,959\n"


@pytest.mark.parametrize("suffix", WORKBOOKS)
def test_a_workbooks_values_are_shown_and_exported_as_they_were_seen(tmp_path, suffix):
    spec = up("chance", "loan", "due", "downtime", "insured")
    table, look = read_with_look(FILES / f"18-formats{suffix}", spec)
    assert (look.sheet, table["region"].to_list()) == ("Loans", ["north", "north", "south"])
    shown = [look.text(*cell) for cell in plain_values(table, spec).row(0, named=True).items()]
    assert shown[:2] == ["92%", "$39,500"]
    if suffix != ".ods":  # whose formats for dates are not read
        assert shown[2:] == ["01/02/2024", "2:00", "TRUE"]
    out = cells_of(exported(f"18-formats{suffix}", spec, tmp_path / "out.xlsx"))
    assert [out[name][0].value for name in ("chance", "loan", "code")] == [0.92, 39500, "1001"]
    assert read_with_look(tmp_path / "out.xlsx", spec)[1].text("loan", 1200) == "$1,200"
    assert values(tmp_path / "out.xlsx", up("downtime"))[1] == timedelta(hours=32.25)
    assert out["chance"][0].number_format == "0%"


def test_new_rows_cannot_be_a_hundred_times_off_a_workbooks_percents(tmp_path):
    spec, path = up("chance"), FILES / "18-formats.xlsx"
    table, look = read_with_look(path, spec)
    coding = encode(table, spec).coding
    coding = replace(coding, reader=look.guiding(coding.reader))
    assert len(coding.encode(table)) == len(next(read_cases(path, coding, spec))[1]) == 3
    with pytest.raises(TableError, match="Is it 25%"):
        look.read("chance", "25", coding.reader)
    with pytest.raises(TableError, match=r"line 2.*with %"):
        list(read_cases(saved(tmp_path, "chance\n25\n"), coding, spec))
    with pytest.raises(TableError, match="without %"):
        list(read_cases(path, encode({"chance": [92, 7]}, spec).coding, spec))


def test_a_text_files_values_become_numbers_and_dates_that_look_the_same(tmp_path):
    path = saved(tmp_path, "a;b;c;d\n7,5%;1.250 €;25/03/2024;tbc\n92%;7,50 €;01/02/2024;2,5\n")
    out = cells_of(exported(path, up("a"), tmp_path / "out.xlsx"))
    assert [(cell.value, cell.number_format) for name in "abc" for cell in out[name]] == [
        (0.075, "0.0%"),
        (0.92, "0%"),
        (1250, '#,##0" €"'),
        (7.5, '0.00" €"'),
        (datetime(2024, 3, 25), "dd/mm/yyyy"),
        (datetime(2024, 2, 1), "dd/mm/yyyy"),
    ]
    assert [cell.value for cell in out["d"]] == ["tbc", 2.5]


def test_a_column_that_is_ordered_later_is_not_guessed_either(tmp_path):
    table, look = read_with_look(saved(tmp_path, "a;b\n1;1.250\n2;900\n"), up("a"))
    with pytest.raises(AmbiguousFileError, match=r"1\.25 or 1250"):
        look.check(table, up("b"))


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        ([0.25, 0.5], ["25%", "50%"]),
        (["25%", "50 %"], ["0.25", "0.5"]),
        ([1000, 2500], ["$1,000", "$2,500"]),
        (["FALSE", "TRUE"], ["0", "1"]),
        ([False, True], ["FALSE", "TRUE"]),
        ([date(2024, 2, 1), date(2024, 3, 25)], ["01/02/2024", "25/03/2024"]),
        (["01/02/2024", "25/03/2024"], ["2024-02-01", "2024-03-25"]),
        (["-", "0", "+", "NA"], ["-", "0", "+", "NA"]),
    ],
)
def test_levels_match_by_their_value_too(cells, levels):
    assert plain_values({"a": cells}, spec_of(a=levels))["a"].to_list() == levels


def test_grades_may_look_like_blanks():
    spec = Spec.from_dict({"grades": ["-", "0", "+"], "columns": {"a": "up"}})
    assert known_grades({"y": ["-", "+", "?"]}, "y", spec)[0].tolist() == [0, 2, -1]


def test_a_cell_that_is_no_number_can_be_given_one(tmp_path):
    path = saved(tmp_path, "age,b\n30,x\n65+,x\n<5,x\nTBD,x\n")
    error = refusal(path, up("age"), r"line 3, column 'age': '65\+' is not a number")
    assert (error.column, error.value, error.setting) == ("age", "65+", "missing")
    spec = spec_of(age={"order": "up", "codes": {"65+": 65, "<5": 4.125}, "missing": ["tbd"]})
    assert values(path, Spec.from_toml(spec.to_toml())) == [30, 65, 4.125, None]


def test_importing_tables_loads_no_reader_of_a_particular_form():
    heavy = {"chardet", "narwhals", "numba", "python_calamine", "xlrd", "xlsxwriter"}
    script = f"import sys, monograde.tables; print(sorted({heavy} & set(sys.modules)))"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.strip() == "[]"


@pytest.mark.parametrize("units", [",-,-", ",(years),[kg]", ",%,"])
def test_a_row_of_units_is_no_case(tmp_path, units):
    path = saved(tmp_path, f"name,a,b\n{units}\nx,1,2\ny,3,4\n")
    assert values(path, choosing(up("a"), refusal(path, up("a"), "line 2: .* units"))) == [1, 3]
    assert values(saved(tmp_path, "name,a,b\nw,-,-\nx,1,2\ny,3,4\n"), up("a")) == [None, 1, 3]


def test_an_error_cell_saved_as_text_is_a_blank_too(tmp_path):
    assert values(saved(tmp_path, "a,b\n1,x\n#DIV/0!,y\n"), up("a")) == [1, None]


def test_notes_with_words_among_the_numbers_are_left_out_with_one_choice(tmp_path):
    spec = up("impact", "chance")
    error = refusal("19-side-notes.xlsx", spec, "row 6: 'scaling' is a note")
    assert error.choices == [["scaling", "MAX", "Key", "Low", "High"]]
    assert values("19-side-notes.xlsx", choosing(spec, error)) == [1, 3, 5]
    refusal(saved(tmp_path, "n,a\nx,1\ny,2\nz,TBD\n"), up("a"), "'TBD' is not a number")


@pytest.mark.parametrize(
    "rows", ["1.25e+00;x\n3.5E-01;x\n", "1.25;x\n2.5;x\nTBD;x\n", "1.25;1,5\n2.5;2,5\n"]
)
def test_added_numbers_take_the_decimal_mark_of_the_ordered_columns(tmp_path, rows):
    spec = spec_of(a={"order": "up", "missing": ["TBD"]})
    table, look = read_with_look(saved(tmp_path, f"a;b\n{rows}"), spec)
    write_table(table.with_columns(confidence=0.9845), tmp_path / "out.csv", look=look)
    assert (tmp_path / "out.csv").read_text().endswith(";0.9845\n")


def with_formulas(folder, results):
    with xlsxwriter.Workbook(folder / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "b"])
        for row, result in enumerate(results, start=1):
            sheet.write(row, 0, row)
            sheet.write_formula(row, 1, f"=A{row + 1}-1", None, result)
    return folder / "t.xlsx"


def test_a_formula_that_was_never_calculated_is_no_zero(tmp_path):
    never = "row 2, column 'b': the formula has never been calculated"
    refusal(with_formulas(tmp_path, [0, 0]), up("b"), never)
    assert read_table(tmp_path / "t.xlsx", up("a"))["b"].to_list() == [None, None]
    with pytest.raises(TableError, match=never):
        read_table(tmp_path / "t.xlsx", up("a"), known="b")
    refusal(saved_workbook(tmp_path, s=[["a", "b"], [1, "=A2"]]), up("b"), never)
    assert values(with_formulas(tmp_path, [0, 1]), up("b")) == [0, 1]


def test_a_formula_that_was_calculated_may_be_zero(tmp_path):
    path = tmp_path / "calculated.xlsx"
    with zipfile.ZipFile(with_formulas(tmp_path, [0])) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b' fullCalcOnLoad="1"', b""))
    assert values(path, up("b")) == [0]


@pytest.mark.parametrize("built_in", [5, 6, 7, 8, 42, 44])
def test_money_in_a_built_in_format_has_its_currency(tmp_path, built_in):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "a")
        sheet.write(1, 0, 5, book.add_format({"num_format": built_in}))
        sheet.write(2, 0, 7, book.add_format({"num_format": "[$€-407]0"}))
    refusal(tmp_path / "t.xlsx", up("a"), r"row 3, column 'a': '€7' lacks the \$")
