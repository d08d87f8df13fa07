"""The parts of a spec, and their own tables."""

import polars as pl
import pytest

from monograde import MonogradeError, Spec
from monograde.tables import make_grid
from monograde.tables.grid import STAND_INS, distinct_cases, part_table
from monograde.tables.parts import FINAL

TOML = """grades = ["no", "yes"]

[columns]
income = "up"
years = "up"
job = ["temporary", "fixed"]

[parts."a risk"]
from = ["stability", "job"]
reversed = ["stability"]
unordered = ["job"]
grades = ["low", "high"]

[parts.stability]
from = ["Years", "job"]
grades = ["weak", "fair", "strong"]
"""
SPEC = Spec.from_toml(TOML)


def test_parts_come_after_their_inputs_and_the_final_grade_takes_the_rest():
    assert list(SPEC.parts) == ["stability", "a risk", FINAL]
    assert SPEC.parts[FINAL].inputs == ("income", "a risk")
    assert SPEC.parts["stability"].inputs == ("years", "job")
    assert Spec.from_toml(SPEC.to_toml()) == SPEC
    own = Spec.from_toml('from = ["a risk", "income", "job"]\nreversed = ["a risk"]\n' + TOML)
    assert Spec.from_toml(own.to_toml()) == own != SPEC


def test_each_part_orders_its_inputs_in_its_own_way():
    columns = SPEC.of_part("a risk").columns
    assert columns["stability"].levels == ("strong", "fair", "weak")
    assert columns["job"].kind == "same"
    kinds = {name: column.kind for name, column in SPEC.flattened().columns.items()}
    assert kinds == {"income": "up", "years": "down", "job": "same"}


def test_renaming_and_leaving_out_follow_through_the_parts():
    renamed = SPEC.renamed(columns={"job": "contract", "stability": "tenure", "income": "pay"})
    assert renamed.parts["a risk"].inputs == ("tenure", "contract")
    assert renamed.parts["a risk"].reversed == ("tenure",)
    assert renamed.parts[FINAL].inputs == ("pay", "a risk")
    assert SPEC.without("job").parts["a risk"].inputs == ("stability",)
    assert [SPEC.part_name(name) for name in (" Stability", "final", None)] == ["stability", "", ""]
    with pytest.raises(MonogradeError, match=r"no part 'stabilty'.*stability"):
        SPEC.part_name("stabilty")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"Years", "job"', '"years", "a risk"', "circle.*depends on"),
        ('"Years", "job"', '"yeras", "job"', "'stability'.*'yeras'"),
        ('"Years", "job"', '"job", "job"', "repeats"),
        ('from = ["Years", "job"]', 'from = "years"', "must be a list"),
        ('from = ["Years", "job"]', "", "must be a list"),
        ('["low", "high"]', '["low"]', "only one grade in the part 'a risk'"),
        ('reversed = ["stability"]', 'reversed = ["income"]', "not among its inputs"),
        ('reversed = ["stability"]', 'reversed = ["job"]', "both reversed and unordered"),
        ('from = ["Years", "job"]', 'from = ["years"]\nunordered = ["years"]', "no levels"),
        ("[parts.stability]", "[parts.Income]", "both a column and a part"),
        ("[columns]", 'from = ["a risk"]\n[columns]', "Nothing depends on 'income'"),
        ('grades = ["weak', 'grade = ["weak', "Unknown setting 'grade'"),
    ],
)
def test_a_bad_part_is_named(old, new, cause):
    with pytest.raises(MonogradeError, match=cause):
        Spec.from_toml(TOML.replace(old, new))


def test_a_part_has_every_cell_of_levels_and_only_the_rows_of_measurements():
    plain = pl.DataFrame({"income": [1, 1, 2], "years": [5, 5, None], "job": ["fixed"] * 3})
    assert part_table(SPEC, "a risk", plain).n_unique() == 6
    assert set(part_table(SPEC, "stability", plain).rows()) == {(5, "fixed"), (None, "fixed")}
    assert part_table(SPEC, FINAL, plain).rows() == [
        (1, "low"),
        (1, "high"),
        (2, "low"),
        (2, "high"),
    ]


def test_equal_rows_are_one_case():
    frame = pl.DataFrame({"a": [3.5, None, 3.5, 1.0, None], "b": ["x", "x", "x", "x", "y"]})
    rows, which = distinct_cases(frame.get_columns())
    assert len(rows) == 4 and frame[rows[which]].equals(frame)


def test_the_grid_of_a_hierarchy_is_never_listed_whole():
    columns = {f"c{n}": [1, 2, 3] for n in range(60)}
    parts = {"half": {"from": list(columns)[:30], "grades": [0, 1]}}
    spec = Spec.from_dict({"grades": [0, 1], "columns": columns, "parts": parts})
    assert make_grid(spec).n_unique() == STAND_INS
