import os

import openpyxl
import polars as pl
import pytest

from monograde import Project, Spec
from monograde.errors import ProjectError
from monograde.handover.export import added_names
from monograde.tables import read_table
from tests.project.small import square, start

COLUMNS = [*added_names(["low", "medium", "high"]), "rank", "expected_top"]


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
    assert last["because"].startswith("low, like case 22; held back by ")


def test_grade_keeps_clashing_answers_and_predicted_is_monotone(tmp_path):
    project = start(tmp_path)
    project.answer("22", "high")
    project.answer("33", "low")
    graded = project.graded()
    clashing = graded.filter("clash").select("name", "grade").rows()
    assert clashing == [("22", "high"), ("33", "low")]
    assert graded.filter("clash")["because"].to_list() == [
        "clashes with case 33",
        "clashes with case 22",
    ]
    assert project.export(tmp_path / "out.csv")["clashing"] == 2
    chances = graded.select(COLUMNS[-5:-2]).to_numpy()
    reach = chances[:, ::-1].cumsum(axis=1).round(4).reshape(5, 5, 3)
    assert (reach[..., -1] == 1).all() and (reach[1:] >= reach[:-1]).all()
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


def test_values_leave_as_they_were_shown_and_unseen_ones_are_counted(tmp_path):
    table = pl.DataFrame(
        {"rate": ["5%", "10%", "20%", "40%"], "town": ["Ely", "Ely", "Rye", "Rye"]}
    )
    spec = Spec.from_dict({"grades": ["no", "yes"], "columns": {"rate": "up", "town": "same"}})
    project = Project.init(tmp_path / "p.monograde", table, spec)
    project.answer(1, "no")
    project.answer(4, "yes")
    project.export(tmp_path / "out.xlsx")
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"]
    assert (cell.value, cell.number_format) == (0.05, "0%")
    assert "% " in project.explain(2)["change_up"]["text"].replace(",", " ")

    (tmp_path / "new.csv").write_text("title\nrate,town\n7%,Wem\n9%,wem\n,Ely\n")
    written = project.apply(tmp_path / "new.csv", tmp_path / "out.csv", file={"header_row": 2})
    assert (written["unseen"], written["blank_rows"]) == ({"town": {"Wem": 2}}, 1)
