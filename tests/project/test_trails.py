"""A case goes on from where it last counted, through any number of updates."""

import random

import polars as pl
import pytest

from monograde import Project
from tests.project.small import GRADES, answered, reasons_on, spec, square, start

BOUNDS = ("lowest", "highest")
CELLS = {
    "a": ["0", "2", "70", "65+"],
    "b": ["0", "1", "-1", "3"],
    "day": ["03/04/2020", "04/03/2020", "01/05/2020", "02/02/2020"],
    "sum": ["1,200", "2", "5", "1,100"],
    "z": ["1", "2", "3"],
}


class Reading:
    """A table and a spec that updates mend, widen and narrow in turn."""

    def __init__(self, rng, id):
        self.rng, self.id, self.made = rng, id, 0
        self.code, self.missing, self.day_first, self.comma = 65, True, True, True
        self.z, self.table = "absent", self.rows(12)

    def rows(self, n):
        self.made += n
        cells = {name: self.rng.choices(values, k=n) for name, values in CELLS.items()}
        return pl.DataFrame({"name": [f"r{self.made - k}" for k in range(n)], **cells})

    def shown(self, table):
        return table.drop("z") if self.z == "absent" else table

    def edition(self):
        columns = {
            "a": {"order": "up", "codes": {"65+": self.code}},
            "b": {"order": "up"} | ({"missing": [-1]} if self.missing else {}),
            "day": "up",
            "sum": "up",
        } | ({"z": "up"} if self.z == "ordered" else {})
        days = "%d/%m/%Y" if self.day_first else "%m/%d/%Y"
        file = {"date_format": days, "decimal": "," if self.comma else "."}
        return self.shown(self.table), spec(columns=columns, id=self.id, file=file)

    def change(self):
        match self.rng.randrange(7):
            case 0:
                self.code = 140 - self.code
            case 1:
                self.missing = not self.missing
            case 2:
                self.day_first = not self.day_first
            case 3:
                self.comma = not self.comma
            case 4:
                self.table = pl.concat([self.rows(3), self.table.head(9).reverse()])
            case 5:
                self.table = self.table.with_columns(pl.col("z").reverse())
        self.z = self.rng.choice([self.z, "absent", "carried", "ordered", "ordered"])


def everywhere(reading):
    """Rows that any small difference in an answer's values would bound otherwise."""
    table = pl.DataFrame({"name": [""]})
    for name, values in CELLS.items():
        table = table.join(pl.DataFrame({name: values}), how="cross")
    return reading.shown(table.with_columns(name=pl.format("new {}", pl.int_range(pl.len()))))


@pytest.mark.parametrize("seed", range(6))
def test_after_any_updates_new_rows_get_the_bounds_that_apply_gave_them(tmp_path, seed):
    rng = random.Random(seed)
    reading = Reading(rng, "name" if seed % 4 else None)
    project = Project.init(tmp_path / "p", *reading.edition())
    for _ in range(5):
        for id in rng.sample(list(project.ids), 2):
            why = {"raised_by": ["a", "day"]} if rng.random() < 0.2 else {}
            project.answer(id, GRADES[rng.choice([1, 1, 1, 2])], **why)
        reading.change()
        project.update(*reading.edition())
        if rng.random() < 0.3:
            project.update(reading.rows(2), spec(columns={"z": "up"}))
            project.undo()
    new, before = everywhere(reading), project.status()
    applied = project.graded(new)[BOUNDS]
    assert applied.n_unique() > 1
    project.update(new)
    assert project.graded()[BOUNDS].equals(applied)
    project.update(*reading.edition())
    after = project.status()
    assert all(after[key] == before[key] for key in ("answered", "answers", "reasons", "clashes"))


def one(z, name="x"):
    return pl.DataFrame({"name": [name], "a": [1], "b": [1]} | ({"z": [z]} if z else {}))


WIDE, NARROW = spec(id="name", columns=dict.fromkeys("abz", "up")), spec(id="name")


@pytest.mark.parametrize(("last", "on_its_row"), [(1, True), (9, True), (5, False)])
def test_a_newly_ordered_column_does_not_part_an_answer_from_its_revision(
    tmp_path, last, on_its_row
):
    project = Project.init(tmp_path / "p", one(1), NARROW)
    project.answer("x", "low")
    project.update(one(9))
    project.answer("x", "high")
    updated = project.update(one(last), WIDE)
    assert (updated["kept"], updated["outlived"]) == (on_its_row, not on_its_row)
    assert project.values("x" if on_its_row else "x@2")["z"] == (last if on_its_row else 9)


RATIO = spec(id="name", columns={"a": "up", "ratio": {"order": "up", "formula": "b / z"}})


@pytest.mark.parametrize("wide", [WIDE, RATIO])
def test_a_column_that_was_gone_for_a_while_is_still_part_of_the_case(tmp_path, wide):
    project = Project.init(tmp_path / "p", one(1), wide)
    project.answer("x", "low")
    project.update(one(None), NARROW)
    project.update(one(9), wide)
    assert (answered(project), project.values("x@2")["z"]) == ({}, 1)


def test_an_undone_update_leaves_no_trace_on_a_case(tmp_path):
    project = Project.init(tmp_path / "p", one(1), WIDE)
    project.answer("x", "low")
    project.update(one(9))
    project.answer("x", "high")
    assert project.update(spec=NARROW)["outlived"] == 0
    project.undo()
    project.update(one(5, "y"), spec(id="name", columns={"a": "up", "z": "up"}))
    assert [project.values(id)["z"] for id in ("x@2", "x@4")] == [1, 9]


# Answers that come from elsewhere


def standing(project):
    entries = (e for e in project.history() if (e["kind"], e["state"]) == ("answer", "standing"))
    return [(e["by"], e["grade"]) for e in entries]


@pytest.mark.parametrize("named", [True, False])
def test_a_revision_of_a_case_in_no_row_is_merged_into_the_row_that_has_returned(tmp_path, named):
    ours = start(tmp_path, named=named)
    ours.answer(ours.ids[-1], "high", by="ann")
    ours.update(square(2))
    ours.share(tmp_path / "theirs")
    Project(tmp_path / "theirs").answer("new@2", "medium", by="ann", raised_by=["a"])
    ours.update(square())
    imported = ours.answer_from(tmp_path / "theirs")
    assert (imported["revised"], imported["in_no_row"], ours.clashes()) == (1, 0, [])
    assert (answered(ours), standing(ours)) == ({"55": "medium"}, [("ann", "medium")])
    assert len(reasons_on(ours, ours.ids[-1])) == 1


@pytest.mark.parametrize("named", [True, False])
def test_an_answer_merged_while_its_row_is_away_goes_back_with_it(tmp_path, named):
    ours = start(tmp_path, named=named)
    ours.share(tmp_path / "theirs")
    theirs = Project(tmp_path / "theirs")
    theirs.answer(theirs.ids[-1], "high", by="bob")
    theirs.answer(theirs.ids[-2], "medium", by="bob")
    ours.update(square().reverse())
    ours.answer(ours.ids[0], "high", by="ann")
    ours.update(square(2), rename_columns={"a": "size"})
    assert ours.answer_from(theirs)["in_no_row"] == 2
    assert [answer["by"] for answer in ours.explain("55@3" if named else "1@3")["answers"]] == [
        "ann",
        "bob",
    ]
    ours.update(square(3).rename({"a": "size"}))
    assert ours.update(square().rename({"a": "size"}))["outlived"] == 0
    assert answered(ours) == {"54": "medium", "55": "high"}
    assert ours.answer_from(theirs)["repeated"] == 2


def test_an_answer_from_a_later_table_finds_its_row_by_its_id_and_values(tmp_path):
    ours = start(tmp_path, square(2))
    theirs = Project.init(tmp_path / "theirs", square(), NARROW)
    theirs.answer("54", "medium")
    theirs.answer("55", "high")
    ours.answer_from(theirs)
    ours.update(square().with_columns(a=pl.when(name="55").then(6).otherwise("a")))
    assert (answered(ours), ours.status()["answers_in_no_row"]) == ({"54": "medium"}, 1)


def test_a_merged_answer_takes_no_row_that_differs_in_a_column_that_is_ordered_now(tmp_path):
    ours = Project.init(tmp_path / "ours", one(9), NARROW)
    theirs = Project.init(tmp_path / "theirs", one(1), WIDE)
    theirs.answer("x", "low")
    ours.update(spec=WIDE)
    ours.answer_from(theirs)
    assert ours.update(one(9))["kept"] == 0
    assert ours.update(one(1))["kept"] == 1
