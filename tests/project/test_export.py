import os

import polars as pl
import pytest

from monograde.errors import ProjectError
from monograde.handover.export import COLUMNS
from monograde.tables import read_table
from tests.project.small import square, start


@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx", "parquet"])
def test_the_table_comes_out_as_it_went_in_with_its_grades(tmp_path, suffix):
    table = square().reverse().with_columns(code=pl.lit("007"), place=pl.lit("Łódź"))
    project = start(tmp_path, table)
    project.answer("22", "low")
    project.export(tmp_path / f"out.{suffix}")
    out = read_table(tmp_path / f"out.{suffix}")
    assert out.columns == [*table.columns, *COLUMNS]
    assert out.select(table.columns).cast(pl.String).equals(table.cast(pl.String))
    last = out.row(-1, named=True)
    assert (last["grade"], last["source"]) == ("low", "implied")
    assert last["because"] == "at most low, like case 22"


def test_grade_keeps_clashing_answers_and_predicted_is_monotone(tmp_path):
    project = start(tmp_path)
    project.answer("22", "high")
    project.answer("33", "low")
    graded = project.graded()
    clashing = graded.filter("clash").select("name", "grade").rows()
    assert clashing == [("22", "high"), ("33", "low")]
    grid = graded["predicted"].replace_strict({"low": 0, "medium": 1, "high": 2}).reshape((5, 5))
    grid = grid.to_numpy()
    assert (grid[1:] >= grid[:-1]).all() and (grid[:, 1:] >= grid[:, :-1]).all()


def test_a_users_column_is_never_overwritten(tmp_path):
    table = square().with_columns(Grade=pl.lit("A"), monograde_grade=pl.lit("B"))
    written = start(tmp_path, table).export(tmp_path / "out.parquet")
    out = pl.read_parquet(tmp_path / "out.parquet")
    assert out.select(table.columns).equals(table)
    assert written["renamed"] == {"grade": "monograde_monograde_grade"}
    assert out.width == table.width + len(COLUMNS)


@pytest.mark.parametrize("link", [os.link, os.symlink, os.rename])
def test_nothing_is_written_over_a_project_under_any_name(tmp_path, link):
    (tmp_path / "other").mkdir()
    project, other = start(tmp_path), start(tmp_path / "other")
    square().write_csv(tmp_path / "new.csv")
    out = tmp_path / "out.csv"
    link(other.path if link is os.rename else project.path, out)
    before = out.read_bytes()
    for write in (
        project.export,
        project.report,
        lambda out: project.apply(tmp_path / "new.csv", out),
    ):
        with pytest.raises(ProjectError, match="is a project file"):
            write(out)
    assert out.read_bytes() == before


def test_apply_adds_the_columns_of_an_export(tmp_path):
    project = start(tmp_path)
    project.answer("33", "high")
    (tmp_path / "new.csv").write_text("b,a,source\n3.5,9,web\n")
    written = project.apply(tmp_path / "new.csv", tmp_path / "out.csv")
    (row,) = read_table(tmp_path / "out.csv").to_dicts()
    assert (row["source"], row["grade"], row["monograde_source"]) == ("web", "high", "implied")
    assert (written["rows"], written["renamed"]) == (1, {"source": "monograde_source"})
