from collections import Counter
from pathlib import Path

import polars as pl
import pytest

from monograde import MonogradeError
from monograde.project.team import deals
from monograde.tables import read_table
from tests.project.small import square, start, truth


def fill(project, path):
    sheet = read_table(path)
    grades = pl.Series(truth(project.values(id)) for id in sheet["name"])
    sheet.with_columns(grade=grades).write_csv(path)


def test_sheets_differ_but_for_a_few_unmarked_cases_and_come_back_together(tmp_path):
    project, folder = start(tmp_path, square(9)), tmp_path / "new" / "round"
    dealt = project.next(8, graders=["ann", "bob", "cy"], out=folder, format="csv")
    assert sorted(path.name for path in folder.iterdir()) == ["ann.csv", "bob.csv", "cy.csv"]
    sheets = [read_table(sheet["path"]) for sheet in dealt["sheets"]]
    assert [sheet["by"].to_list() for sheet in sheets] == [[by] * 8 for by in ("ann", "bob", "cy")]
    times = Counter(id for sheet in sheets for id in sheet["name"])
    assert Counter(times.values()) == {3: dealt["shared"], 1: 18}
    assert set(times) == {question["id"] for question in dealt["questions"]}
    assert len({tuple(times[id] for id in sheet["name"]) for sheet in sheets}) > 1
    for sheet in dealt["sheets"]:
        fill(project, sheet["path"])
    (folder / "~$ann.xlsx").write_text("a lock")
    good = (folder / "cy.csv").read_text()
    (folder / "cy.csv").write_text(good + "99,9,9,hgih,,,,,\n")
    with pytest.raises(MonogradeError, match=r"cy\.csv, data row 9"):
        project.answer_from(folder)
    assert project.revision == 1
    (folder / "cy.csv").write_text(good)
    assert project.answer_from(folder)["recorded"] == 24
    assert project.answer_from(folder)["repeated"] == 24


def test_a_name_never_chooses_a_path(tmp_path):
    names = ["../up", "/up", "C:\\up", "NUL", "..", "=cmd()", "é" * 300]
    project, folder = start(tmp_path, square(9)), tmp_path / "out"
    dealt = project.next(2, graders=names, out=folder, format="csv")
    paths = [Path(sheet["path"]) for sheet in dealt["sheets"]]
    assert [path.stem for path in paths[:6]] == ["up", "up-2", "C-up", "NUL-2", "grader", "cmd"]
    assert set(folder.iterdir()) == set(paths)
    assert [read_table(path)["by"][0] for path in paths] == names


def test_all_sheets_or_none(tmp_path, monkeypatch):
    project, folder = start(tmp_path), tmp_path / "out"
    folder.mkdir()
    (folder / "bob.xlsx").write_text("an afternoon's work")
    with pytest.raises(MonogradeError, match="exists already"):
        project.next(2, graders=["ann", "bob"], out=folder)
    assert [path.name for path in folder.iterdir()] == ["bob.xlsx"]
    write = deals.write_sheet

    def full_disk(book, cases, path, by, *more):
        if by == "bob":
            raise OSError(28, "No space left")
        write(book, cases, path, by, *more)

    monkeypatch.setattr(deals, "write_sheet", full_disk)
    for out in (folder, tmp_path / "a" / "b"):
        with pytest.raises(MonogradeError, match="No space"):
            project.next(2, graders=["ann", "bob"], out=out, force=True)
    assert [path.read_text() for path in folder.iterdir()] == ["an afternoon's work"]
    assert not (tmp_path / "a").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"graders": ["ann", " Ann"]}, "named twice"),
        ({"graders": ["ann", " "]}, "is empty"),
        ({"graders": []}, "No grader"),
        ({"graders": ["ann"], "format": "pdf"}, "cannot be written as"),
        ({"graders": ["ann"], "out": None}, "need a folder"),
        ({"graders": ["ann"], "out": "q.xlsx"}, "need a folder"),
    ],
)
def test_what_cannot_be_dealt(tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(MonogradeError, match=cause):
        start(tmp_path).next(2, **{"out": "out"} | options)
    assert [path.name for path in tmp_path.iterdir()] == ["p.monograde"]


def test_a_review_goes_to_whoever_answered(tmp_path):
    project = start(tmp_path)
    project.answer("15", "medium", by="bob")
    project.answer("51", "medium", by="bob")
    dealt = project.next(5, review=True, graders=["ann", "Bob"], out=tmp_path / "out")
    assert [(sheet["by"], sorted(sheet["ids"])) for sheet in dealt["sheets"]] == [
        ("bob", ["15", "51"])
    ]


def test_sheets_of_validation_questions_come_back_as_such(tmp_path):
    project, folder = start(tmp_path), tmp_path / "out"
    project.answer("33", "medium")
    dealt = project.next(4, validate=True, graders=["ann", "bob"], out=folder, format="csv")
    assert dealt["questions"] == project.next(8, validate=True)["questions"]
    for sheet in dealt["sheets"]:
        fill(project, sheet["path"])
        assert project.answer_from(sheet["path"])["validating"] == 4
    assert project.validation()["asked"] == 8
    (tmp_path / "other").mkdir()
    other = start(tmp_path / "other")
    other.answer_from(project.path)
    assert other.validation()["asked"] == 0


def test_graders_in_one_text_are_parted_at_its_commas(tmp_path):
    dealt = start(tmp_path).next(2, graders="ann, bob", out=tmp_path / "round")
    assert [sheet["by"] for sheet in dealt["sheets"]] == ["ann", "bob"]
