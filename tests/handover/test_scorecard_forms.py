"""Every form of a scorecard gives the same grade, as judged by the programs that run it."""

import io
import json
import re
import subprocess
import sys
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

from monograde import MonogradeError
from monograde.handover.fields import make_fields
from monograde.handover.scorecard import Scorecard, workbook
from monograde.handover.scorecard.fitting.building import Box, built
from monograde.handover.scorecard.fitting.points import Score
from monograde.handover.scorecard.fitting.slots import Grid, make_slots
from monograde.handover.scorecard.structure import Structure
from monograde.tables import Look, encode, plain_values
from tests.handover.judges import DATABASES, in_libreoffice
from tests.handover.kinds import GRADES, KINDS, NAME, tables, typed


@cache
def case(kind):
    """A scorecard that uses every step of the odd column, in points and in rules, and new rows."""
    table, spec, new = tables(kind)
    plain = plain_values(table, spec)
    fields = make_fields(table, plain, encode(table, spec).coding.reader, Look.of(table, spec))
    columns = [make_slots(field, plain[name]) for name, field in fields.items()]
    grid = Grid(columns, np.column_stack([each.rows for each in columns]))
    by_slot = {j: each.heights[0] for j, each in enumerate(columns)}
    top, other = int(by_slot[0].max()), len(grid.axes) - 1
    score = Score(by_slot, np.array([2, 4]), None)
    rules = [
        Box(True, 2, grid.masks([(0, top), (other, 2)], True)),
        Box(False, 1, grid.masks([(0, 1)], False)),
        Box(False, 0, grid.masks([(0, top), (other, 1)], False)),
    ]
    empty = Structure(spec.grades, tuple(fields.values()), (), (None, None), ())
    return Scorecard.of(built(empty, columns, score, rules).reading(empty.columns)), spec, new


def by_the_manual(data, row):
    """The slow twin: the grade of a row of plain values, from the JSON as the manual describes."""

    def limit(value):
        return datetime.fromisoformat(value) if isinstance(value, str) else value

    def cell_in(column):
        cell = row[column]
        (field,) = (field for field in data["fields"] if field["column"] == column)
        if field["order"] == "same" and cell is not None:
            parts = [*data["points"], *(t for r in data["overrides"] for t in r["conditions"])]
            named = [
                v for p in parts if p["column"] == column for v in p.get("levels", p.get("value"))
            ]
            return next((level for level in named if level.lower() == cell.lower()), None)
        if isinstance(cell, date):
            return datetime.fromisoformat(str(cell))
        return cell.total_seconds() if isinstance(cell, timedelta) else cell

    def holds(test):
        cell, op, value = cell_in(test["column"]), test["op"], test["value"]
        if cell is None or op in ("in", "not in", "known"):
            return (
                test["or_blank"]
                if cell is None
                else op == "known" or (cell in value) == (op == "in")
            )
        return {">=": cell >= limit(value), "<": cell < limit(value), "<=": cell <= limit(value)}[
            op
        ]

    total = 0
    for each in data["points"]:
        cell, ends = cell_in(each["column"]), {"lowest": min, "highest": max}
        blank = ends[each["blank"]](each["points"]) if each["blank"] in ends else each["blank"]
        if cell is None or each["levels"]:
            total += dict(zip(each["levels"], each["points"], strict=False)).get(cell, blank)
        else:
            total += each["points"][sum(cell >= limit(value) for value in each["breaks"])]
    grade = sum(cutoff is not None and total >= cutoff for cutoff in data["cutoffs"])
    for rule in data["overrides"]:
        if all(map(holds, rule["conditions"])):
            grade = (max if rule["bound"] == "at least" else min)(
                grade, GRADES.index(rule["grade"])
            )
    return GRADES[grade]


@pytest.mark.parametrize("kind", KINDS)
def test_the_json_gives_the_same_grades_loaded_or_read_by_the_manual(kind, tmp_path):
    card, spec, new = case(kind)
    expected = [by_the_manual(card.to_dict(), r) for r in plain_values(new, spec).rows(named=True)]
    assert len(set(expected)) > 1
    (tmp_path / "card.json").write_bytes(card.file_bytes("json"))
    loaded = Scorecard.load(tmp_path / "card.json")
    assert loaded == card and loaded.text() == card.text()
    assert loaded.predict(new).tolist() == expected
    if kind != "float32":
        assert loaded.predict(pd.DataFrame(new.to_dict(as_series=False))).tolist() == expected


@pytest.mark.parametrize("database", DATABASES)
def test_each_database_gives_the_same_grades(database):
    judge, dialect = DATABASES[database]
    for kind in KINDS:
        card, _, new = case(kind)
        assert judge(card.sql(dialect), typed(new, kind)) == card.predict(new).tolist(), kind
    constant = replace(card, points=(), cutoffs=(0, None), overrides=())
    assert (
        judge(constant.sql(dialect), new[:1]) == constant.predict(new[:1]).tolist() == GRADES[1:2]
    )


def test_libreoffice_gives_the_same_grades(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "ROWS", 80)
    jobs, expected = {}, {}
    for kind in KINDS.keys() - {"huge", "floats", "float32"}:  # A sheet keeps 15 digits.
        card, _, new = case(kind)
        jobs[kind], expected[kind] = (card.xlsx(), typed(new, kind)), card.predict(new).tolist()
    for kind, cell in (("integers", "10-20"), ("levels", "superb")):
        odd = pl.DataFrame({NAME: [cell], "select": [1]})
        jobs[cell], expected[cell] = (case(kind)[0].xlsx(), odd), [f"Cannot read {NAME}"]
    as_text = {
        "tenths": (
            ["0.65", " .9x", "1", "0,65", "1-2", "0.6.5"],
            [True, False, True, False, False, False],
        ),
        "percents": (["20%", "120%", "15", "0.2"], [True, True, False, True]),
    }
    for kind, (cells, read) in as_text.items():
        card, new = case(kind)[0], pl.DataFrame({NAME: cells, "select": 3})
        jobs[cells[0]] = card.xlsx(), new
        expected[cells[0]] = [
            card.predict(new[row])[0] if is_read else f"Cannot read {NAME}"
            for row, is_read in enumerate(read)
        ]
    card, _, new = case("chains")
    many = replace(card, overrides=card.overrides[:1] * 150 + card.overrides)
    jobs["many"], expected["many"] = (many.xlsx(), new), card.predict(new).tolist()
    jobs = {name: (book, table.to_dicts()) for name, (book, table) in jobs.items()}
    assert in_libreoffice(jobs, tmp_path) == expected


def test_a_workbook_takes_numbers_as_numbers_and_its_formulas_do_not_grow_with_the_rules(
    monkeypatch,
):
    monkeypatch.setattr(workbook, "ROWS", 1)
    card = case("integers")[0]
    card = replace(card, columns=tuple(replace(field, format="@") for field in card.fields))
    many = replace(card, overrides=card.overrides[:1] * 500 + card.overrides)
    few, many = (openpyxl.load_workbook(io.BytesIO(c.xlsx()))["Cases"] for c in (card, many))
    assert few.column_dimensions["B"].number_format == "General"
    few, many = (re.sub(r"\d+", "9", str(list(sheet.values))) for sheet in (few, many))
    assert few == many


def test_a_very_large_break_is_written_as_the_table_writes_it():
    card = case("floats")[0]
    assert "1e+20 or more: 0" in card.text()


def test_no_formula_holds_the_users_text(monkeypatch):
    monkeypatch.setattr(workbook, "ROWS", 2)
    book = openpyxl.load_workbook(io.BytesIO(case("wildcards")[0].xlsx()))
    cells = [cell for sheet in book for row in sheet for cell in row if isinstance(cell.value, str)]
    assert {NAME, "=1+1", GRADES[1]} <= {cell.value for cell in cells if cell.data_type == "s"}
    formulas = " ".join(cell.value for cell in cells if cell.data_type == "f")
    assert "INDEX" in formulas
    assert not any(text in formulas for text in ("odd", "maybe", "=1+1", "a\\b"))


def test_loading_and_grading_import_neither_numba_nor_the_model(tmp_path):
    (tmp_path / "card.json").write_bytes(case("integers")[0].file_bytes("json"))
    program = (
        "import sys; from monograde.handover.scorecard import Scorecard\n"
        f"print(len(Scorecard.load('card.json').predict({{{NAME!r}: [1], 'select': [2]}})),"
        "{'numba', 'sklearn', 'scipy'} & set(sys.modules))"
    )
    ran = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert ran.stdout.decode().strip() == "1 set()", ran.stderr


def test_new_rows_are_refused_as_the_project_refuses_them():
    with pytest.raises(MonogradeError, match="'superb' is not one of the levels"):
        case("levels")[0].predict({NAME: ["superb"], "select": [1]})
    with pytest.raises(MonogradeError, match="with %"):
        case("percents")[0].predict({NAME: [25], "select": [1]})


@pytest.mark.parametrize(
    "edit, message",
    [
        (lambda data: data.pop("scorecard"), "lacks the key"),
        (lambda data: data.update(scorecard=3), "Upgrade"),
        (lambda data: data.update(cutoffs=[4, 2]), "must rise"),
        (lambda data: data.update(cutoffs=["many", 2]), "at cutoffs > number 1"),
        (lambda data: data["points"][0]["points"].pop(), "each level or band"),
        (lambda data: data["points"][0]["breaks"].reverse(), "rising values"),
        (lambda data: data["overrides"][0].update(grade="top"), "unknown grade 'top'"),
        (lambda data: data["fields"].pop(), "not among the fields"),
    ],
)
def test_a_damaged_file_gets_a_message_that_names_the_fault(edit, message, tmp_path):
    data = case("integers")[0].to_dict()
    edit(data)
    (tmp_path / "card.json").write_text(json.dumps(data))
    with pytest.raises(MonogradeError, match=rf"card\.json: .*{message}"):
        Scorecard.load(tmp_path / "card.json")


@pytest.mark.parametrize(
    "kind, edit, message",
    [
        ("tenths", lambda data: data["points"][0]["points"].reverse(), "points of .*ODD"),
        ("levels", lambda data: data["points"][0]["points"].reverse(), "points of .*ODD"),
        ("chains", lambda data: data["points"][0].update(points=[0, 2, 1, 0]), "points of .*ODD"),
        ("blank lowest", lambda data: data["points"][0].update(blank=9), "points of .*ODD"),
        ("integers", lambda data: data["overrides"][0].update(bound="at most"), "rule 1 .*ODD"),
        (
            "blank highest",
            lambda data: data["overrides"][2]["conditions"][0].update(or_blank=True),
            "rule 3 .*ODD",
        ),
    ],
)
def test_an_edit_that_breaks_the_order_is_refused_with_its_column(kind, edit, message):
    data = case(kind)[0].to_dict()
    edit(data)
    with pytest.raises(MonogradeError, match=f"better case a lower grade: .*{message}"):
        Scorecard.from_dict(data)


def test_a_card_of_version_1_gives_the_grades_that_it_gave():
    """Release 0.2.0 wrote both files."""
    path = Path(__file__).with_name("scorecard-1.json")
    card, cases = Scorecard.load(path), pl.read_csv(path.with_suffix(".csv"))
    again = Scorecard.from_dict(card.to_dict())
    assert card.predict(cases).tolist() == again.predict(cases).tolist() == cases["grade"].to_list()
