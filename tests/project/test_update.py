from datetime import datetime, time, timedelta

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from monograde import MonogradeError, Project, Spec
from monograde.project import StaleError
from monograde.project.editions.edition import Edition
from monograde.project.editions.matches import follow
from tests.cli.terminal import run
from tests.project.small import GRADES, answered, spec, square, start

ANSWERS = {"12": "low", "33": "medium", "54": "high"}


def graded(folder, named=True, table=None):
    project = start(folder, table, named)
    for name, grade in ANSWERS.items():
        project.answer(name if named else square()["name"].index_of(name) + 1, grade)
    return project


def edit(table, name, **cells):
    here = pl.col("name") == name
    return table.with_columns(
        pl.when(here).then(pl.lit(value)).otherwise(column).alias(column)
        for column, value in cells.items()
    )


def flags(result):
    return [(entry["values"], entry["flag"]) for entry in result["flagged"]]


@pytest.mark.parametrize("named", [True, False])
def test_answers_follow_their_cases_through_reordering_adding_and_a_new_format(tmp_path, named):
    project = graded(tmp_path, named)
    new = square(6).reverse().select("b", pl.col("a").cast(pl.Float64).alias("A"), "name")
    new.write_csv(tmp_path / "new.csv")
    updated = project.update(tmp_path / "new.csv")
    assert (updated["kept"], updated["flagged"], updated["progress"]["rows"]) == (3, [], 36)
    assert answered(project) == answered(Project(project.path)) == ANSWERS


@pytest.mark.parametrize(
    ("named", "reasons"), [(True, ["left", "changed"]), (False, ["changed or left"] * 2)]
)
def test_an_answer_whose_case_changed_or_left_has_no_row_until_it_returns(tmp_path, named, reasons):
    project = graded(tmp_path, named)
    project.update(edit(square().filter(pl.col("name") != "12"), "33", a=4))
    assert answered(project) == {"54": "high"}
    values = [{"a": 1, "b": 2}, {"a": 3, "b": 3}]
    said = [(e["values"], e["flag"], e["state"]) for e in Project(project.path).history()[1:3]]
    assert said == list(zip(values, reasons, ["standing"] * 2, strict=True))
    assert project.update(square().reverse())["outlived"] == 0
    assert answered(project) == ANSWERS


def test_with_an_id_a_carried_column_may_change(tmp_path):
    project = graded(tmp_path, table=square().with_columns(memo=pl.lit("old")))
    assert project.update(square().with_columns(memo=pl.lit("new")))["kept"] == 3


def test_without_an_id_an_answer_never_passes_to_a_row_with_equal_values(tmp_path):
    project = graded(tmp_path, named=False)
    project.update(square().with_columns(pl.col("name").replace("33", "twin")))
    assert answered(project) == {"12": "low", "54": "high"}


def test_naming_an_id_in_the_update_lets_answers_survive_edits(tmp_path):
    project = graded(tmp_path, named=False, table=square().with_columns(memo=pl.lit("old")))
    project.update(square().reverse().with_columns(memo=pl.lit("new")), spec(id="name"))
    assert answered(project) == ANSWERS
    assert [entry["id"] for entry in project.history()[1:4]] == list(ANSWERS)


def test_flipping_a_direction_keeps_the_answers_and_redraws_the_bounds(tmp_path):
    project = graded(tmp_path)
    assert project.explain("11")["highest"] == "low"
    project.update(spec=spec(id="name", columns={"a": "up", "b": "down"}))
    assert answered(project) == ANSWERS
    assert (project.explain("11")["highest"], project.explain("15")["highest"]) == ("high", "low")


def test_a_grade_that_is_gone_is_flagged_and_revives_no_older_answer(tmp_path):
    project = graded(tmp_path)
    project.answer("12", "medium")
    updated = project.update(spec=spec(id="name", grades=["none", "low", "high"]))
    assert answered(project) == {"54": "high"}
    assert [(entry["id"], entry["grade"], entry["flag"]) for entry in updated["flagged"]] == [
        ("12", "medium", "grade"),
        ("33", "medium", "grade"),
    ]


def test_undo_restores_each_earlier_table_and_keeps_later_answers(tmp_path):
    project = graded(tmp_path)
    first = project.update(square(2))["entry"]
    second = project.update(spec=spec(id="name", columns={"a": "down"}))["entry"]
    project.answer("11", "low")
    with pytest.raises(MonogradeError, match="later update"):
        project.undo(first)
    project.undo(second)
    assert (project.spec, len(project.table)) == (spec(id="name"), 4)
    project.undo(first)
    assert Project(project.path).table.equals(square())
    assert answered(project) == ANSWERS | {"11": "low"}


def test_a_grid_follows_its_spec(tmp_path):
    def grid(**columns):
        return Spec.from_dict({"grades": ["no", "yes"], "columns": columns})

    project = Project.init(tmp_path / "p", None, grid(size=["s", "l"], risk=["lo", "hi"]))
    project.answer(project.table.rows().index(("l", "lo")) + 1, "yes")
    project.update(spec=grid(size=["s", "m", "l"], risk=["lo", "hi"]))
    assert (len(project.table), answered(project, "size")) == (6, {"l": "yes"})
    # With one more column the old case is two cases, and the answer belongs to neither.
    split = project.update(spec=grid(size=["s", "m", "l"], risk=["lo", "hi"], new=["n", "y"]))
    assert (split["kept"], split["outlived"], split["progress"]["implied"]) == (0, 1, 0)
    # With one column fewer, two old cases are one, and it is neither of them, though it is implied.
    merged = project.update(spec=grid(size=["s", "m", "l"]))
    assert (merged["kept"], merged["outlived"], merged["progress"]["implied"]) == (0, 1, 1)


def test_a_question_from_before_an_update_cannot_be_answered_by_its_row_number(tmp_path):
    project = start(tmp_path, named=False)
    asked = project.next()
    Project(project.path).update(square().reverse())
    with pytest.raises(StaleError, match="updated"):
        project.answer(asked["questions"][0]["id"], "low", seen=asked["revision"])


def test_a_refused_update_changes_nothing(tmp_path):
    project = graded(tmp_path)
    before = project.path.read_bytes()
    for table in (None, square().drop("a"), square().clear()):
        with pytest.raises(MonogradeError):
            project.update(table)
    assert project.path.read_bytes() == before


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        (["1,5", "2,25"], [1.5, 2.25], True),
        (["1,200.50", "3"], [1200.5, 3.0], True),
        (["31/01/2024", "01/02/2024"], ["2024-01-31", "2024-02-01"], True),
        (["1", "2.5"], ["1,000", "2.5"], False),
        (["1", "2,5"], ["1.000", "2,5"], False),
        ([None, "2"], ["0", "2"], False),
    ],
)
def test_a_cell_is_compared_by_its_value_and_not_its_spelling(old, new, same):
    editions = [
        Edition(pl.DataFrame({"a": cells}), spec(columns={"a": "up"})) for cells in (old, new)
    ]
    assert (follow([0], *editions)[0].row == 0) == same


TABLES = st.lists(
    st.tuples(st.sampled_from("xy"), st.integers(0, 2), st.none() | st.integers(0, 1)),
    min_size=1,
    max_size=10,
)


@given(TABLES, TABLES)
def test_rows_without_ids_go_only_to_equal_rows_and_never_two_to_one(old, new):
    schema = {"name": pl.String, "a": pl.Int64, "b": pl.Int64}
    editions = [Edition(pl.DataFrame(rows, schema, orient="row"), spec()) for rows in (old, new)]
    places = follow(list(range(len(old))), *editions)
    found = [(was, place.row) for was, place in enumerate(places) if place.row is not None]
    assert all(old[was] == new[now] for was, now in found)
    assert len({now for _, now in found}) == len(found)
    assert len(found) == sum(min(old.count(row), new.count(row)) for row in set(old))


@pytest.mark.parametrize("role", ["carried", "ordered", "id"])
@pytest.mark.parametrize(
    "cells",
    [
        ["9:30", "10:15"],
        [time(9, 30), time(10, 15)],
        [timedelta(hours=30), timedelta(hours=40)],
        [datetime(2024, 1, 1), datetime(2024, 1, 1, 9, 30)],
    ],
)
def test_answers_follow_cases_with_times_and_durations(tmp_path, cells, role):
    table = pl.DataFrame({"name": ["x", "y"], "a": [1, 2], "when": cells})
    columns = {"a": "up"} | ({"when": "up"} if role == "ordered" else {})
    ordered = spec(columns=columns, id="when" if role == "id" else None)
    project = Project.init(tmp_path / "p", table, ordered)
    project.answer(project.ids[0], "low")
    project.update(table.reverse())
    assert answered(project) == {"x": "low"}


def test_undoing_an_update_says_first_what_relied_on_it(tmp_path):
    project = graded(tmp_path)
    update = project.update(square(6), spec(id="name", grades=[*GRADES, "top"]))["entry"]
    project.answer("66", "top")
    project.answer("65", "high")
    trial = project.undo(update, dry_run=True)
    assert (trial["entry"], flags(trial)) == (None, [({"a": 6, "b": 6}, "grade")])
    assert trial["outlived"] == 1
    assert "Nothing was changed" in run(f"undo {project.path} --entry {update} --dry-run")
    assert project.revision == update + 2
    said = run(f"undo {project.path} --entry {update}")
    assert (
        said.index("leaves 1 answer with no row")
        < said.index("case 66 is top")
        < said.index("Undone")
    )
    assert project.status()["flagged"] == trial["flagged"]


def test_a_rule_that_was_set_aside_counts_again_once_its_rivals_are_withdrawn(tmp_path):
    project = start(tmp_path)
    rivals = [project.add_rule({"a": a}, at_least="medium")["entry"] for a in (4, 5)]
    update = project.update(spec=spec(id="name", columns={"b": "up"}))["entry"]
    rule = project.add_rule({"b": 2}, at_most="low")["entry"]
    undone = project.undo(update)
    assert flags(undone) == [({"b": 2}, "contradiction")]
    assert [entry["entry"] for entry in undone["restored"]] == rivals
    assert project.undo(rivals[0])["restored"] == []
    assert "counting again" in run(f"undo {project.path} --entry {rivals[1]}")
    for opened in (project, Project(project.path)):
        assert [entry["entry"] for entry in opened.stated_rules()] == [rule]
        assert opened.explain("52")["source"] == "implied"
