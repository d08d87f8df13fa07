"""A typed or known number is never a thousand times too small."""

import pytest

from monograde import MonogradeError, Project, Spec
from monograde.figures import rounded
from monograde.tables import Look
from monograde.tables.rows import typed_number
from monograde.web.forms import SpecForm
from monograde.web.mistakes import in_page_words

SPEC = {"grades": ["cheap", "dear"], "columns": {"lot": "up"}, "number": {"cuts": [50_000]}}


def houses(folder, lots=("1.505,0", "980,5", "2.100,0")):
    prices = "42.000 €", "38.500 €", ""
    lines = [f"{lot};{price}" for lot, price in zip(lots, prices, strict=True)]
    (folder / "h.csv").write_text("\n".join(["lot;price", *lines]), encoding="utf-8")
    return Project.init(folder / "p", folder / "h.csv", Spec.from_dict(SPEC), known="price")


def test_known_numbers_follow_the_tables_marks_or_are_queried(tmp_path):
    with pytest.raises(MonogradeError, match=r"42\.000"):
        houses(tmp_path, ("1505", "980", "2100"))
    assert [entry["number"] for entry in houses(tmp_path).history()[1:]] == [42_000, 38_500]


def test_an_answer_with_two_readings_is_queried_beside_decimal_commas(tmp_path):
    project = houses(tmp_path)
    for typed in ({"number": "65.000 €"}, {"grade": "65.000"}):
        with pytest.raises(MonogradeError, match="Write it as 65 or as 65000"):
            project.answer(3, **typed)
    assert project.answer(3, number="65.000,00")["number"] == 65_000


def form_of(middle, cut, look=None):
    entries = {"columns": {"lot": {"best": middle}}, "number": {"cuts": [cut]}}
    spec = Spec.from_dict(SPEC | entries)
    return spec, SpecForm.of(spec, look)


def test_the_form_queries_such_a_cut_or_range_and_takes_back_what_it_showed():
    spec, form = form_of([1.125, 20], 2.375)
    form.columns[0].middle = list(map(str, form.columns[0].middle))
    form.number.cuts = list(map(str, form.number.cuts))
    assert form.to_spec() == spec
    for typed in (form.number.cuts, form.columns[0].middle):
        typed[0], before = "1.200", typed[0]
        with pytest.raises(MonogradeError, match=r"1\.2 or as 1200"):
            form.to_spec()
        typed[0] = before


def test_a_range_of_percents_reopens_as_percents():
    spec, form = form_of([0.2, 0.4], 1, Look({"lot": "0%"}))
    assert form.columns[0].middle == ["20%", "40%"] and form.to_spec() == spec


def test_a_wide_interval_does_not_round_its_estimate_away():
    assert rounded(298.9, 113.3, 82_854) == ["300", "110", "82850"]


def test_a_faulty_formula_has_a_remedy_on_the_page():
    with pytest.raises(MonogradeError) as raised:
        Spec.from_dict(SPEC | {"columns": {"f": {"order": "up", "formula": "net pay / 2"}}})
    assert "Insert" in in_page_words(raised.value).message


def test_a_number_that_the_settings_leave_in_doubt_is_queried_with_both_readings():
    for typed, settings in (("1,200", {}), ("$1,200", {"decimal": ","})):
        with pytest.raises(MonogradeError, match=r"1\.2 or as 1200"):
            typed_number(typed, Spec.from_dict(SPEC | {"file": settings}))
