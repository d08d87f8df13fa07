from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import polars as pl
import pytest

from monograde.errors import AmbiguousFileError, SpecError, TableError
from monograde.tables import encode, plain_values
from tests.tables.helpers import spec_of


def read(cells, entry="up", **file):
    return plain_values({"a": cells}, spec_of(file, a=entry))["a"].to_list()


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1", " 2.5 ", "-3e2", "+.5"], [1, 2.5, -300, 0.5]),
        (["1,5", "1.234", "1.234.567,25"], [1.5, 1234, 1234567.25]),
        (["1,234", "0.5", "12,34,567"], [1234, 0.5, 1234567]),
        (["1 234,5", "2\xa0000", "3\u202f000", "4'000"], [1234.5, 2000, 3000, 4000]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["1.234", "5.678"], [1.234, 5.678]),
        (["1,5", "2.5"], [1.5, 2.5]),
        (["7%", "12,5 %", "0"], [0.07, 0.125, 0]),
        (["$1,200.50", "-$5", "$-6", "($7.25)", "8"], [1200.5, -5, -6, -7.25, 8]),
        (["1.200,50 €", "−3 €", "€ 4", "5-"], [1200.5, -3, 4, -5]),
        (["12 zł", "3,5zł"], [12, 3.5]),
        (["$80,000", "$900"], [80000, 900]),
        (["$3.459", "$3.109"], [3.459, 3.109]),
        (["TRUE", "false"], [1, 0]),
        (["1", "?", "NA", "n/a", "", " ", "NaN", "-", "#N/A", None], [1] + [None] * 9),
        ([Decimal("1.10"), None], [1.1, None]),
        (np.array([0.1], dtype=np.float32), [0.1]),
    ],
)
def test_numbers_as_people_write_them(cells, numbers):
    assert read(cells) == numbers


@pytest.mark.parametrize("cell", ["1,2,3", "1.2.3", "12 34", "5k", "1-2", "<5", "none", "$"])
def test_what_is_no_number_is_reported_with_its_place(cell):
    with pytest.raises(TableError, match=r"Data row 3, column 'a': .* is not a number"):
        read(["1", "2", cell])


@pytest.mark.parametrize("cells", [["7%", "12"], ["$5", "€7"]])
def test_a_column_has_one_unit(cells):
    with pytest.raises(TableError, match=r"Data row 2.*one unit"):
        read(cells)


def test_a_number_with_two_readings_names_the_setting():
    with pytest.raises(AmbiguousFileError, match=r"row 2.*'1,234' can be 1234 or 1\.234") as caught:
        read(["5", "1,234"])
    assert (caught.value.setting, caught.value.choices) == ("decimal", [".", ","])
    assert read(["5", "1,234"], decimal=".") == [5, 1234]
    assert read(["5", "1,234"], decimal=",") == [5, 1.234]
    with pytest.raises(AmbiguousFileError):
        read(["1,5", "2.5", "1.234"])
    with pytest.raises(TableError, match="against"):
        read(["0.5", "1.234"], decimal=",")


def test_another_column_can_show_the_convention():
    plain = plain_values({"a": ["1.234"], "b": ["0,5"]}, spec_of(a="up", b="up"))
    assert plain.row(0) == (1234, 0.5)


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-25", "2024/3/25", "25/03/2024", "3/25/2024", "25.03.2024", "25. 3. 2024"),
        *("25-Mar-24", "25 March 2024", "March 25th, 2024", "Mon, 25 Mar 2024", "25MAR2024"),
        *("3/25/24", "2024-03-25 00:00:00", "2024-03-25T01:30+01:30", "3/25/2024 12:00 AM"),
        *("2024-03-24T20:30:00-0330", "2024-03-25T00:00:00.000Z"),
    ],
)
def test_dates_as_people_write_them(cell):
    assert read([cell, "?"]) == [date(2024, 3, 25), None]


def test_times_and_spans_are_ordered_values():
    assert read(["2024-03-25 1:02:03.5 pm"]) == [datetime(2024, 3, 25, 13, 2, 3, 500_000)]
    spans = read(["9:30", "36:15:00"], duration_format="h:mm")
    assert spans == [timedelta(hours=9.5), timedelta(hours=36.25)]


@pytest.mark.parametrize("repeats", [1, 5])
def test_a_date_with_two_readings_names_the_setting(repeats):
    cells = ["01/02/2024"] * repeats
    with pytest.raises(AmbiguousFileError, match="01 February 2024 or 02 January 2024") as caught:
        read(cells)
    assert caught.value.setting == "date_format"
    days = [read(cells, date_format=choice)[0] for choice in caught.value.choices]
    assert days == [date(2024, 2, 1), date(2024, 1, 2)]
    assert read([*cells, "13/02/2024"])[0] == date(2024, 2, 1)
    assert read([*cells, "02/13/2024"])[0] == date(2024, 1, 2)
    assert read(["01.02.2024"] * repeats)[0] == date(2024, 2, 1)


def test_an_unsure_century_and_an_impossible_day_are_refused():
    with pytest.raises(TableError, match=r"Data row 6.*two centuries"):
        read(["25/03/24"] * 5 + ["25/03/55"])
    with pytest.raises(TableError, match=r"Data row 2.*'2024-02-30' is not a date"):
        read(["2024-02-28", "2024-02-30"])


def test_dates_that_look_as_if_the_year_came_first_are_not_guessed():
    cells = ["24/01/15", "24/03/02", "23/12/20"]
    with pytest.raises(TableError, match=r"'24/01/15' may begin with its year.*date_format"):
        read(cells)
    assert read(cells, date_format="%y/%m/%d")[0] == date(2024, 1, 15)
    assert read(cells, date_format="%d/%m/%y")[0] == date(2015, 1, 24)
    assert read(["15/01/24", "02/03/24", "20/12/23"])[0] == date(2024, 1, 15)


def test_a_date_format_reads_other_spellings():
    assert read(["2024 day 085"], date_format="%Y day %j") == [date(2024, 3, 25)]
    assert read(["25/03/55"], date_format="%d/%m/%y") == [date(2055, 3, 25)]
    assert read(["24/03/25", "2024-03-26"], date_format="%y/%m/%d")[0] == date(2024, 3, 25)
    assert read(["12", "13"], date_format="%Y%m%d") == [12, 13]
    with pytest.raises((SpecError, TableError), match="date_format"):
        read(["2024|03|25"], date_format="%Q")


def test_codes_stand_for_blanks():
    entry = {"order": "up", "missing": [-1, "Unknown", date(1900, 1, 1)]}
    assert read(["3", "-1.0", "unknown "], entry) == [3, None, None]
    assert read([3.5, -1.0], entry) == [3.5, None]
    assert read(["2024-01-01", "-1", "1 Jan 1900"], entry) == [date(2024, 1, 1), None, None]
    assert read(["x", "-1.0"], {"levels": ["x"], "missing": [-1]}) == ["x", None]


def test_levels_match_any_spelling_and_stay_levels_though_they_look_blank():
    assert read([" NONE", "na", "?", "3.0"], ["none", "NA", 3]) == ["none", "NA", None, "3"]
    assert read([3.0, np.nan, 2.5], ["2.5", "3"]) == ["3", None, "2.5"]
    assert read(["North", " north", "3", "3.0"], "same") == ["North", "North", "3", "3"]


def test_an_unknown_level_is_reported_with_its_row_and_column():
    with pytest.raises(TableError, match="Data row 2, column 'a': 'excellent' is not one of"):
        read(["poor", "excellent"], ["poor", "fair", "good"])


def test_a_message_does_not_pass_on_control_characters():
    with pytest.raises(TableError) as caught:
        read(["1", "\x1b[2J" + "x" * 1000])
    assert "\x1b" not in str(caught.value)
    assert len(str(caught.value)) < 300


def test_one_new_row_is_read_under_the_conventions_of_the_original():
    spec = spec_of(price="up", day="up")

    def new_row(original, **row):
        return encode(original, spec).coding.plain(row).row(0)

    european = {"price": ["2,5"], "day": ["25/03/2024"]}
    american = {"price": ["2.5"], "day": ["03/25/2024"]}
    assert new_row(european, price="1.234", day="01/02/2024") == (1234, date(2024, 2, 1))
    assert new_row(american, price="1.234", day="01/02/2024") == (1.234, date(2024, 1, 2))
    assert new_row(european, price="3.5", day="01/31/2024") == (3.5, date(2024, 1, 31))
    assert new_row(european, price=1.234, day=None) == (1.234, None)
    with pytest.raises(AmbiguousFileError):
        new_row({"price": [2], "day": ["2024-03-25"]}, price="1", day="01/02/2024")


def test_new_rows_that_show_their_own_convention_overrule_the_settings():
    spec = spec_of({"decimal": ",", "date_format": "%d/%m/%Y"}, price="up", day="up")
    coding = encode({"price": ["1.234"], "day": ["01/02/2024"]}, spec).coding
    plain = coding.plain({"price": ["1.234", "0.5"], "day": ["01/02/2024", "01/31/2024"]})
    assert plain.row(0) == (1.234, date(2024, 1, 2))


def test_a_new_row_cannot_be_a_hundred_times_off():
    percents, points = encode({"a": ["7%", "20%"]}).coding, encode({"a": ["7", "20"]}).coding
    assert percents.encode({"a": 0.07}).ranks[0, 0] == percents.encode({"a": "7%"}).ranks[0, 0] == 2
    with pytest.raises(TableError, match="with %"):
        percents.encode({"a": "15"})
    with pytest.raises(TableError, match="without %"):
        points.encode({"a": "15%"})


def test_time_zones_are_compared_as_instants():
    noon = pl.Series([datetime(2024, 6, 1, 12)]).dt.replace_time_zone("Europe/Paris")
    assert read(noon) == [datetime(2024, 6, 1, 10)]


def test_a_format_with_short_years_never_mixes_two_readings_in_new_rows():
    coding = encode({"a": ["01/02/24"]}, spec_of({"date_format": "%d/%m/%y"}, a="up")).coding
    days = coding.plain({"a": ["01/02/24", "01/31/24"]})["a"].to_list()
    assert days == [date(2024, 1, 2), date(2024, 1, 31)]
