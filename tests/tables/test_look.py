"""A value is shown, typed and written as its user saw it."""

import json
from datetime import date, datetime, timedelta

import polars as pl
import pytest

from monograde.errors import TableError
from monograde.tables import Look, encode, plain_values, read_with_look
from tests.tables.helpers import saved, spec_of


@pytest.mark.parametrize(
    ("code", "value", "text"),
    [
        ("0%", 0.92, "92%"),
        ("0%", 0.925, "92.5%"),
        ("0.0%", 0.07, "7.0%"),
        ('0"%"', 92, "92%"),
        ('"$"#,##0', 39500, "$39,500"),
        ('"$"#,##0_);[Red]\\("$"#,##0\\)', -1200.5, "-$1,200.50"),
        ('_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', 5, "$5.00"),
        ("#,##0.00\\ [$€-407]", 1234.5, "1,234.50 €"),
        ("00000", 501, "00501"),
        ('#,##0,"k"', 39500, "39500"),
        ("0.00E+00", 1234.5, "1234.5"),
        ("General", 2.0, "2"),
        ("", 1e-12, "1e-12"),
        ("", 2**70, str(2**70)),
        ("dd/mm/yyyy", date(2024, 2, 1), "01/02/2024"),
        ("dd/mm/yyyy\\ hh:mm", datetime(2024, 2, 1, 9, 30), "01/02/2024 09:30"),
        ("mmm-yy", date(2024, 2, 1), "Feb-24"),
        ("mmm-yy", date(2024, 2, 9), "2024-02-09"),
        ("[h]:mm", timedelta(hours=32.25), "32:15"),
        ("[h]:mm", timedelta(seconds=61), "0:01:01"),
        ("0%", None, ""),
        ("0%", "n/a", "n/a"),
    ],
)
def test_a_value_under_its_format(code, value, text):
    assert Look({"A": code}).text("a", value) == text


def test_worked_out_numbers_show_the_digits_that_tell_them_apart():
    look = Look({"a": "0%"}).completed(pl.DataFrame({"a": [1 / 3, 0.3341111111111, 2 / 3]}))
    assert [look.text("a", value) for value in (1 / 3, 0.3341111111111)] == ["33.3%", "33.4%"]


@pytest.mark.parametrize(
    "cells",
    [
        ["92%", "7.5%"],
        ["$39,500", "$1,200.50", "$7"],
        ["1.250,50 €", "7,00 €"],
        ["0,770", "1,250"],
        ["25/03/2024", "01/02/2024"],
        ["TRUE", "FALSE"],
        ["2:00", "32:15"],
    ],
)
def test_the_cells_of_a_text_file_are_shown_and_typed_as_they_came(tmp_path, cells):
    spec = spec_of(a="up")
    table, look = read_with_look(saved(tmp_path, "a;b\n" + ";x\n".join(cells) + ";x\n"), spec)
    look = Look.from_dict(json.loads(json.dumps(look.to_dict())))
    values, reader = plain_values(table, spec)["a"].to_list(), encode(table, spec).coding.reader
    assert [look.text("a", value) for value in values] == cells
    assert [look.read("a", cell, reader) for cell in cells] == values


def test_a_typed_value_is_read_in_the_light_of_the_look():
    look = Look({"chance": "0%", "loan": "#,##0", "load": '0" kg"'})
    reader = encode({"chance": [0.9, 1.2], "loan": [5, 6], "load": [1, 2]}).coding.reader
    assert look.read("chance", "25%", reader) == look.read("chance", "0.25", reader) == 0.25
    assert (look.read("loan", "90,600", reader), look.read("load", "7 kg", reader)) == (90600, 7)
    with pytest.raises(TableError, match="%"):
        look.read("chance", "25", reader)
