"""The project as a screen shows it."""

import base64
import re
from collections import Counter
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from monograde import MonogradeError, Project, Spec
from monograde.project.results.listing import outline
from monograde.web.views.cases import shown_case, spelt, understood
from monograde.web.views.curves import shown_curves
from monograde.web.views.maps import heat_map
from monograde.web.views.rows import RowQuery, page_of_rows
from tests.web.starting import workbook

GRADES = ["low", "medium", "high"]


def start(folder, table, **columns):
    spec = Spec.from_dict({"grades": GRADES, "columns": columns})
    return Project.init(folder / "p.monograde", pl.DataFrame(table), spec)


def ids(project, **query):
    return "".join(row["id"] for row in page_of_rows(project.casebook, RowQuery(**query))["rows"])


def rows_across(drawn):
    rows = Counter()
    for cell in drawn["facets"][0]["cells"]:
        rows[drawn["x"]["labels"][cell["x"]]] += cell["rows"]
    return rows


@pytest.mark.parametrize(
    "cells",
    [
        ["$1,200", None, "$95", "$300"],
        ["100%", "n/a", "9%", "25%"],
        ["01/02/2025", "", "31/12/2023", "02/01/2024"],
        ["02/01/2025", "", "12/31/2023", "01/02/2024"],
        ["1.200,5", "unknown", "9,5", "1.100"],
        ["10:00:00", None, "0:59:00", "9:00:00"],
        [3.5, float("nan"), -1.0, 2.0],
        ["pear", "-", "Apple", "fig"],
    ],
)
def test_a_left_out_column_sorts_by_value_with_blanks_last(tmp_path, cells):
    project = start(tmp_path, {"a": [1, 2, 3, 4], "other": cells}, a="up")
    assert ids(project, sort="column:other") == "3412"
    assert ids(project, sort="column:other", descending=True) == "1432"


def test_a_search_finds_durations_grades_and_text_in_any_case(tmp_path):
    waits = [timedelta(hours=1, minutes=30), timedelta(minutes=5), None]
    table = {"a": [10.5, 20, 30], "wait": waits, "who": ["Éva", "a.b", None]}
    project = start(tmp_path, table, a="up")
    project.answer(1, "low"), project.answer(2, "medium"), project.answer(3, "high")
    searches = {"1:30": "1", "MEDIUM": "2", "éva": "1", "10.5": "1", "a.": "2"}
    assert {wanted: ids(project, search=wanted) for wanted in searches} == searches


def test_a_bin_holds_the_values_from_its_label_up_to_the_next(tmp_path):
    values = np.random.default_rng(0).geometric(0.05, 500).tolist()
    project = start(tmp_path, {"a": [*values, None]}, a="up")
    rows = rows_across(heat_map(project.casebook, "a", "a", narrow=True))
    assert rows.pop("blank") == 1
    starts = {int(label.removesuffix("+")): label for label in rows}
    assert rows == Counter(starts[max(s for s in starts if s <= value)] for value in values)
    assert (len(starts), max(rows.values()) < 2 * 500 / 8) == (8, True)


def test_a_map_names_the_commonest_towns_and_pools_only_the_rest(tmp_path):
    towns = [f"town {n:02}" for n in range(30) for _ in range(n + 1)]
    project = start(tmp_path, {"a": range(len(towns)), "town": towns}, a="up", town="same")
    commonest = {f"town {n}": n + 1 for n in range(23, 30)}
    assert rows_across(heat_map(project.casebook, "town", "a", narrow=True)) == commonest | {
        "23 others": 276
    }


def test_a_curve_is_labelled_as_the_table_is(tmp_path):
    table = {"pay": [f"${n},000,000" for n in range(1, 9)], "town": ["x", "y", "z", "w"] * 2}
    project = start(tmp_path, table, pay="up", town="same")
    project.answer(1, "low"), project.answer(8, "high")
    pay, town = (
        [point["label"] for point in curve["points"]] for curve in shown_curves(project.casebook)
    )
    assert (pay[0], pay[-1], sorted(town)) == ("$1,000,000", "$8,000,000", list("wxyz"))


def test_dates_and_percents_in_a_result_are_spelt_as_the_table_has_them(tmp_path):
    table = {"due": ["13/01/2024", "14/02/2024"], "share": ["5%", "12.5%"]}
    project = start(tmp_path, table, due="up", share="up")
    project.answer(1, "high")
    columns = spelt(project.casebook, project.explain(2))["floor"]["columns"]
    assert [[pair["lower"], pair["higher"]] for pair in columns] == list(table.values())


def test_a_typed_value_that_cannot_be_read_is_shown_an_example(tmp_path):
    project = start(tmp_path, {"pay": ["$1,500", "$12,000", "$2,000,000"]}, pay="up")
    with pytest.raises(MonogradeError, match=r"pay: 'lots' .* Type it like \$12,000\.$"):
        understood(project.casebook.edition, {"PAY": "lots"})


def test_a_curve_of_long_spans_is_labelled_in_hours(tmp_path):
    project = start(tmp_path, {"outage": ["1:00:00", "30:00:00", "49:13:00"]}, outage="up")
    project.answer(1, "low"), project.answer(3, "high")
    assert shown_curves(project.casebook)[0]["points"][-1]["label"] == "49:13:00"


@pytest.mark.parametrize("cells", [["$57,300", "$573.00"], ["57.300,50 €", "573,00 €"]])
def test_a_search_finds_a_number_without_its_mark_for_thousands(tmp_path, cells):
    assert ids(start(tmp_path, {"pay": cells}, pay="up"), search="57300") == "1"


@pytest.fixture
def formatted(tmp_path):
    rows = [[0.96158816 - n * 0.000_412_3, 57_300 + 1_000 * n] for n in range(30)]
    content = workbook({0: "0.0%", 1: '"$"#,##0'}, Loans=[["used", "pay"], *rows])
    (tmp_path / "loans.xlsx").write_bytes(content)
    spec = Spec.from_flags(up="pay", down="used", grades=GRADES)
    return Project.init(tmp_path / "p.monograde", tmp_path / "loans.xlsx", spec)


def test_a_calculated_cell_is_shown_as_its_format_has_it(formatted):
    book = formatted.casebook
    assert [value["text"] for value in shown_case(book, "1")["values"]] == ["$57,300", "96.2%"]
    assert page_of_rows(book, RowQuery(search="96.2%"))["rows"][0]["cells"][0] == "96.2%"
    formatted.answer(1, "high")
    bound = spelt(book, formatted.explain(2))["floor"]["columns"][1]
    assert bound["lower"] != bound["higher"]  # a comparison keeps the digits that decide it


def test_the_reports_plots_keep_the_tables_formats(formatted, tmp_path):
    formatted.answer(1, "low"), formatted.answer(30, "high")
    formatted.report(tmp_path / "report.html")
    pictures = re.findall('base64,([^"]+)', (tmp_path / "report.html").read_text("utf-8"))
    for picture in pictures[-2:]:
        text = base64.b64decode(picture).decode()
        assert ("$70,000<" in text, "96.0%<" in text) == (True, True)


def test_the_list_of_projects_counts_no_answer_that_is_set_aside(tmp_path):
    project = start(tmp_path, {"a": [1, 2, 3]}, a="up")
    project.answer(1, "low"), project.answer(2, "medium"), project.answer(2, "medium", by="Ann")
    project.update(pl.DataFrame({"a": [3, 2, 1]}), Spec.from_flags(up="a", grades="medium,high"))
    project.answer(1, "high")
    assert outline(project.path)["answered"] == project.progress()["answered"] == 2
