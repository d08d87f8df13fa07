"""A matrix of grades, as people draw it, is a row for each of its cells."""

import pytest

from monograde.errors import TableError
from monograde.tables import read_table
from tests.tables.helpers import saved, saved_workbook, spec_of

LIKELIHOOD, IMPACT = ["rare", "possible", "likely"], ["minor", "major", "severe"]
SPEC = spec_of(likelihood=LIKELIHOOD, impact=IMPACT)
BODY = "rare,low,low,medium\npossible,low,medium,high\nlikely,medium,high,high\n"
TOP = "minor,major,severe\n"
CELLS = {
    (level, impact, grade)
    for level, *grades in (line.split(",") for line in BODY.split())
    for impact, grade in zip(IMPACT, grades, strict=True)
}
DRAWINGS = {
    "named corner": f"likelihood,{TOP}{BODY}",
    "empty corner": f",{TOP}{BODY}",
    "title and legend": f"Our risks\n\nL / I,{TOP}{BODY}\nlow,Accept it\nhigh,Act now\n",
    "names above": f"Likelihood,Impact,,\n,{TOP}{BODY}",
    "name beside": f",,Impact\n,,{TOP}Likelihood," + BODY.replace("\n", "\n,"),
    "levels beneath": "".join(reversed(BODY.splitlines(keepends=True))) + f",{TOP},Impact\n",
    "remarks": f"likelihood,{TOP}{BODY}".replace("\n", ",Remarks\n"),
    "side on the right": "".join(
        ",".join(line.split(",")[::-1]) + "\n" for line in f"likelihood,{TOP}{BODY}".split()
    ),
    "turned": "impact,likely,possible,rare\nsevere,high,high,medium\nmajor,high,medium,low\n"
    "minor,medium,low,low\n",
}


def cells(path, spec=SPEC):
    return set(read_table(path, spec).select("likelihood", "impact", "grade").rows())


@pytest.mark.parametrize("text", DRAWINGS.values(), ids=DRAWINGS)
def test_any_drawing_gives_the_same_cells(tmp_path, text):
    rows = [[cell or None for cell in line.split(",")] for line in text.splitlines()]
    assert cells(saved(tmp_path, text)) == cells(saved_workbook(tmp_path, s=rows)) == CELLS
    assert cells(saved(tmp_path, text.replace(",", ";"))) == CELLS


@pytest.mark.parametrize(
    ("wrong", "said"),
    [
        (("possible", "posible"), "line 3, column 'likelihood': 'posible'"),
        (("minor", "minr"), "column 'impact': 'minr'"),
        (("severe", "severre"), "column 'impact': 'severre'"),
        (("high,high", "high,hihg"), "line 4, column 'grade': 'hihg' is no grade"),
    ],
)
def test_a_misspelling_is_named(tmp_path, wrong, said):
    with pytest.raises(TableError, match=said):
        cells(saved(tmp_path, DRAWINGS["named corner"].replace(*wrong)))


def test_sides_with_the_same_levels_go_by_the_corner(tmp_path):
    spec, text = spec_of(likelihood=[1, 2], impact=[1, 2]), ",1,2\n1,low,high\n2,low,\n"
    for corner in ("likelihood", "Likelihood \\ Impact"):
        assert cells(saved(tmp_path, corner + text), spec) >= {("1", "2", "high"), ("2", "2", None)}
    assert ("2", "1", "high") in cells(saved(tmp_path, "impact" + text), spec)
    with pytest.raises(TableError, match=r"line 1: both sides .* corner"):
        cells(saved(tmp_path, text), spec)


@pytest.mark.parametrize("header", [True, False])
def test_a_table_of_numbered_levels_is_no_matrix(tmp_path, header):
    names = ["id", "likelihood", "impact"]
    spec = spec_of(None if header else {"names": names}, likelihood=[1, 2, 3], impact=[1, 2, 3])
    path = saved(tmp_path, ",".join(names) * header + "\n1,3,2\n2,2,3\n3,3,2\n4,2,3\n")
    assert read_table(path, spec).columns == names
