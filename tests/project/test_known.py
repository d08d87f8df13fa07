"""Grades that a table has already."""

import numpy as np
import polars as pl
import pytest

from monograde.errors import SpecError
from monograde.project import Project
from monograde.project.editions.known_grades import given_grades
from monograde.tables import Column, FileSettings, Spec, read_table
from monograde.web.views.grade_order import find_grades

SPEC = Spec.from_dict({"grades": ["low", "high"], "columns": {"a": "up"}})


def found(table, **directions):
    columns = {name: Column(kind) for name, kind in directions.items()}
    return find_grades(pl.DataFrame(table), "g", columns, FileSettings())


def test_the_order_fits_the_directions_and_not_the_file():
    table = {"a": [9, 1, 5, 7, 3], "g": ["accept", "reject", "Review", None, "reject..review"]}
    assert [grade.lower() for grade in found(table, a="up")["grades"]] == [
        "reject",
        "review",
        "accept",
    ]
    assert found(table, a="down")["grades"][0] == "accept"
    assert (found(table)["fitted"], found(table, a="up")["answers"]) == (False, 4)


def test_numbered_grades_keep_their_order_or_its_reverse():
    table = {"a": [1, 2, 3, 4, 5], "g": ["P10", "P2", "P3", "P1", "P1"]}
    assert found(table, a="up")["grades"] == ["P10", "P3", "P2", "P1"]
    ratings = ["B3", "Baa1", "Aa2"]
    assert found({"a": [1, 2, 3], "g": ratings}, a="up")["grades"] == ratings


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_noisy_grades_is_found(seed):
    rng = np.random.default_rng(seed)
    values, names = rng.normal(size=(300, 3)), ["dull", "bad", "fair", "apt", "cute"]
    score = values[:, 0] - values[:, 1] + 0.3 * rng.normal(size=300)
    grades = np.array(names)[np.digitize(score, [-1.5, -0.5, 0.5, 2.5])]
    table = dict(zip("abc", values.T, strict=True)) | {"g": grades}
    assert found(table, a="up", b="down", c="up")["grades"] == names


@pytest.mark.parametrize("own", [{}, {"grade": "low"}, {"source": "web"}])
def test_only_the_answered_rows_of_an_export_are_answers(tmp_path, own):
    table = pl.DataFrame({"a": [1, 2, 3, 4]} | own)
    project = Project.init(tmp_path / "p.monograde", table, SPEC)
    project.answer(3, "high")
    project.export(tmp_path / "out.csv")
    export = read_table(tmp_path / "out.csv")
    known = "monograde_grade" if "grade" in own else "grade"
    assert given_grades(export, known, SPEC)[0].tolist() == [-1, -1, 1, -1]
    assert find_grades(export, known, SPEC.columns, SPEC.file)["estimates"] == 3
    if "grade" in own:
        assert given_grades(export, "grade", SPEC)[0].tolist() == [0, 0, 0, 0]


def test_the_grades_cannot_order_the_rows_too():
    with pytest.raises(SpecError, match="cannot order the rows"):
        given_grades(pl.DataFrame({"a": ["low", "high"]}), "A", SPEC)
