"""What a first look says about a column."""

from datetime import date

import polars as pl
import pytest

from monograde.tables import FileSettings, Look, Spec, plain_values, profile


def looked(*cells, **settings):
    return profile(pl.DataFrame({"a": cells}), FileSettings(**settings))[0]


def test_numbers_dates_and_words_are_told_apart_and_shown_as_written():
    price = looked("$1,200.50", "?", "$900.00")
    assert (price.kind, price.min, price.max, price.blanks) == ("number", "$900.00", "$1,200.50", 1)
    day = looked("2024-02-01", "2024-01-01", "2024-03-01")
    assert (day.kind, day.min, day.unique) == ("date", "2024-01-01", True)
    history = looked("poor", "Good", "good ", "NA")
    assert (history.kind, history.values, history.blank_words) == (
        "words",
        ["poor", "Good"],
        ["NA"],
    )
    assert looked("1:30:00", "0:20:00").kind == "duration"
    assert (looked(None, "").distinct, looked(float("nan"), 1.0).blanks) == (0, 1)


@pytest.mark.parametrize(
    ("stray", "near"),
    [
        ("65+", "65"),
        ("<5", "4"),
        ("> 99", "100"),
        ("≥70", "70"),
        ("<0.5", "0.4"),
        (">0.9", "1.0"),
        ("<1,000", "999"),
        ("over 2,500", "2,501"),
        ("<0", "-1"),
        ("TBD", None),
        ("10-20", None),
    ],
)
def test_a_stray_among_numbers_is_listed_with_the_value_that_it_suggests(stray, near):
    found = looked("10", "30", stray, "20")
    assert (found.kind, found.min, found.max) == ("number", "10", "30")
    assert [(one.text, one.near) for one in found.strays] == [(stray, near)]


def test_strays_among_percents_and_dates():
    found = looked("10%", "30%", "<5%", "20%", "7")
    assert {one.text: one.near for one in found.strays} == {"<5%": "4%", "7": "7%"}
    found = looked("25/03/2024", "TBD", "01/04/2024")
    assert (found.kind, found.max, found.strays[0].text) == ("date", "01/04/2024", "TBD")


def test_a_range_that_rests_on_a_guess_is_not_stated():
    cells = "01/02/2024", "02/01/2024"
    assert (looked(*cells).min, looked(*cells).ambiguous) == (None, "01/02/2024")
    told = looked(*cells, date_format="%d/%m/%Y")
    assert (told.min, told.ambiguous) == ("02/01/2024", None)


def test_bands_and_signs_start_in_their_own_order():
    assert looked("65+", "18-24", "<18", "25-64").values == ["<18", "18-24", "25-64", "65+"]
    assert looked("+", "0", "-", "0", "0").values == ["-", "0", "+"]
    assert looked("0", "-", "0").blank_words == ["-"]


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        (["5%", "50%", "20%"], ""),
        (["$5", "$1,200", "$30"], ""),
        (["FALSE", "TRUE"], ""),
        ([False, True], ""),
        (["25/03/2023", "01/02/2024", "26/03/2023"], ""),
        ([0.05, 0.5, 0.2], "0%"),
        ([5, 1200, 30], '"$"#,##0'),
        ([date(2023, 3, 25), date(2024, 2, 1), date(2023, 3, 26)], "dd/mm/yyyy"),
        ([date(2023, 3, 1), date(2024, 2, 1), date(2023, 4, 1)], "mmm-yy"),
    ],
)
def test_the_values_are_taken_as_levels(cells, code):
    frame = pl.DataFrame({"a": cells})
    levels = profile(frame, look=Look({"a": code}))[0].values
    spec = Spec.from_dict({"grades": ["no", "yes"], "columns": {"a": levels}})
    places = [levels.index(level) for level in plain_values(frame, spec)["a"]]
    assert places == ([0, 2, 1] if len(cells) == 3 else [0, 1])
