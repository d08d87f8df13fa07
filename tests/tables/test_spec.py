import json

import pytest

from monograde.errors import LimitError, SpecError
from monograde.tables import Column, Spec, limits, match_key
from tests.tables.helpers import GRADES, spec_of

EVERY_KIND = """
grades = ["reject", "review", "accept"]
id = "application"

[columns]
income = "up"
security = { chains = [["none", "car", "house"], ["none", "guarantor"]] }
debt = "down"
history = ["poor", "fair", "good"]
region = "same"
"côte \\"nord\\"" = { order = "same", levels = ["NA", "EU"] }
savings = { order = "up", blank = "lowest", missing = [-1, "unknown"] }
doors = { levels = [2, 3, "more"], blank = "highest" }

[file]
sheet = 2024
names = ["a", "b"]
header_row = 0
"""


def test_every_kind_of_column_is_read():
    spec = Spec.from_toml(EVERY_KIND)
    kinds = [column.kind for column in spec.columns.values()]
    assert kinds == ["up", "chains", "down", "levels", "same", "same", "up", "levels"]
    assert spec.columns["savings"] == Column("up", blank="lowest", missing=(-1, "unknown"))
    assert spec.columns["doors"].levels == ("2", "3", "more")
    assert (spec.id, spec.file.sheet, spec.file.header_row) == ("application", "2024", 0)


def test_a_spec_survives_toml_and_json_with_its_columns_in_order():
    spec = Spec.from_toml(EVERY_KIND)
    as_json = json.loads(json.dumps(spec.to_dict()))
    for twin in (Spec.from_toml(spec.to_toml()), Spec.from_dict(as_json)):
        assert twin == spec
        assert list(twin.columns) == list(spec.columns)


def test_flags_stand_for_a_spec():
    assert Spec.from_flags("a, b", ["c"], "low,medium,high") == spec_of(a="up", b="up", c="down")
    with pytest.raises(SpecError, match="repeats"):
        Spec.from_flags("a", " a", "low,high")
    with pytest.raises(SpecError, match="--grades"):
        Spec.from_flags("a", None, None)


def test_levels_that_run_down_are_reversed():
    assert spec_of(a={"order": "down", "levels": [1, 2]}) == spec_of(a=[2, 1])


@pytest.mark.parametrize(
    "same",
    [
        (3, 3.0, "3", " 3.00 ", "+3", "3,0"),
        ("Very High", " very  high", "VERY\xa0HIGH"),
        ("café", "CAFE\u0301"),
        (True, "TRUE"),
        (-0.5, "−0,50"),
    ],
)
def test_spellings_of_one_value_match(same):
    assert len(set(map(match_key, same))) == 1


def test_different_values_do_not_match():
    values = ["7", "007", "70", "1,000", "1", "1000", 2**53, 2**53 + 1]
    assert len(set(map(match_key, values))) == len(values)


def test_grades_and_ranges_by_name():
    spec = spec_of(a="up")
    assert spec.grade_index(" HIGH") == 2
    assert spec.grade_range("low .. Medium") == (0, 1)
    assert spec.grade_range("medium") == (1, 1)
    with pytest.raises(SpecError, match="Did you mean 'high'"):
        spec.grade_index("hihg")
    with pytest.raises(SpecError, match="backwards"):
        spec.grade_range("high..low")


def test_a_number_names_a_grade_and_is_never_its_place():
    spec = Spec.from_flags("a", None, "1,2,3")
    assert [spec.grade_index(value) for value in (1, 2.0, "3")] == [0, 1, 2]
    with pytest.raises(SpecError, match="not a grade"):
        spec.grade_index(0)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"grades": ["only"]}, "at least two"),
        ({"grades": ["a", "A"]}, "repeats"),
        ({"grades": "a,b"}, "as a list"),
        ({"grades": ["a", ""]}, "a word or a number"),
        ({"colums": {}}, "Did you mean 'columns'"),
        ({"id": 3}, "name of one column"),
        ({"columns": {}}, "orders no column"),
        ({"columns": {"a": "up", " a": "up"}}, "repeats"),
        ({"columns": {"a": "upward"}}, "unknown order 'upward'"),
        ({"columns": {"a": [1, 1.0]}}, "repeats"),
        ({"columns": {"a": {"blank": "lowest"}}}, "has no order"),
        ({"columns": {"a": {"order": "up", "blanks": "lowest"}}}, "Did you mean 'blank'"),
        ({"columns": {"a": {"order": "up", "blank": "zero"}}}, '"lowest" or "highest"'),
        ({"columns": {"a": {"order": "same", "blank": "lowest"}}}, "unordered"),
        ({"columns": {"a": {"levels": [0, 1], "missing": [0]}}}, "both a level"),
        ({"columns": {"a": {"chains": ["x", "y"]}}}, "as a list"),
        ({"columns": {"a": {"chains": [["x", "y"], ["y", "z"], ["Z", "X"]]}}}, "form a cycle"),
        ({"file": {"decimal": ";"}}, "`decimal` must be"),
        ({"file": {"encoding": "rot13"}}, "`encoding` must be"),
        ({"file": {"header_row": -1}}, "`header_row` must be"),
        ({"file": {"date_format": "dd/mm/yyyy"}}, "`date_format` must be"),
    ],
)
def test_a_wrong_spec_names_its_cause(change, cause):
    with pytest.raises(SpecError, match=cause) as caught:
        Spec.from_dict({"grades": GRADES, "columns": {"a": "up"}} | change)
    assert not set("`[=") & set(caught.value.cause)  # Keys of the spec are for the remedy.


def test_loading_names_the_file_and_the_line(tmp_path):
    path = tmp_path / "spec.toml"
    with pytest.raises(SpecError, match=r"Cannot read the spec .*spec\.toml"):
        Spec.load(path)
    path.write_text('grades = ["a", "b"]\n[columns]\nincome = up\n')
    with pytest.raises(SpecError, match=r"spec\.toml.*line 3"):
        Spec.load(path)
    path.write_text(EVERY_KIND, encoding="utf-8-sig")
    assert Spec.load(path) == Spec.from_toml(EVERY_KIND)


@pytest.mark.parametrize(
    "change",
    [
        {"grades": list(range(limits.MAX_GRADES + 1))},
        {"columns": {"a": list(range(limits.MAX_LEVELS + 1))}},
        {"columns": {f"c{j}": "up" for j in range(limits.MAX_SPEC_COLUMNS + 1)}},
    ],
)
def test_a_spec_past_a_limit_is_refused(change):
    with pytest.raises(LimitError, match="the limit is"):
        Spec.from_dict({"grades": GRADES, "columns": {"a": "up"}} | change)


def test_shares_are_kept_under_the_grades_own_spelling():
    spec = Spec.from_toml(EVERY_KIND + "\n[shares]\nAccept = 0.7\nreject = 0.02\n")
    assert list(spec.shares.items()) == [("reject", 0.02), ("accept", 0.7)]
    assert Spec.from_toml(spec.to_toml()) == Spec.from_dict(spec.to_dict()) == spec


@pytest.mark.parametrize(
    ("shares", "cause"),
    [
        ({"top": 0.1}, "not a grade"),
        ({"low": 2}, "Write 2% as 0.02"),
        ({"low": "2%"}, "between 0 and 1"),
        ({"low": 0}, "between 0 and 1"),
        ({"low": 0.1, "LOW": 0.1}, "two shares"),
        ({"low": 0.6, "high": 0.6}, "more than 1"),
        ({"low": 0.7, "high": 0.3}, "nothing for 'medium'"),
        ([0.1], "a section"),
    ],
)
def test_wrong_shares_name_their_cause(shares, cause):
    with pytest.raises(SpecError, match=cause):
        Spec.from_dict({"grades": GRADES, "columns": {"a": "up"}, "shares": shares})


def test_a_column_can_be_reversed_or_left_out():
    spec = spec_of(a="up", b=["x", "y"], c={"chains": [["p", "q"], ["p", "r"]]}, d="same")
    turned = spec.reversed("A").reversed("b").reversed("c")
    assert turned == spec_of(
        a="down", b=["y", "x"], c={"chains": [["q", "p"], ["r", "p"]]}, d="same"
    )
    assert list(spec.without("B").columns) == ["a", "c", "d"]
    with pytest.raises(SpecError, match="cannot be reversed"):
        spec.reversed("d")
    with pytest.raises(SpecError, match="only ordered column"):
        spec_of(a="up").without("a")


def test_new_names_reach_every_part_of_a_spec():
    entries = spec_of({"names": ["k", "a", "b"]}, id="k", a="up", b="down").to_dict()
    spec = Spec.from_dict(entries | {"shares": {"low": 0.1}})
    new = spec.renamed(grades={"LOW": "fail"}, columns={"a": "b", "b": "a", "k": "key"})
    assert (new.grades[0], new.shares, new.id) == ("fail", {"fail": 0.1}, "key")
    assert (new.columns["b"].kind, new.file.names) == ("up", ("key", "b", "a"))
    for clash in ({"grades": {"low": "high"}}, {"columns": {"a": "b"}}):
        with pytest.raises(SpecError, match="repeats"):
            spec.renamed(**clash)
