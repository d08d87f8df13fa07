import json
import zlib

import openpyxl
import polars as pl
import pytest

from monograde import MonogradeError, Project, Spec
from monograde.tables import read_table
from tests.project.small import GRADES, answered, reasons_on, spec, square, start, truth


def filled(project, path, n=4, **options):
    """A sheet of `n` questions with their true grades, as a frame."""
    questions = project.next(n, out=path, **options)["questions"]
    return read_table(path).with_columns(grade=pl.Series(truth(q["values"]) for q in questions))


def save(sheet, path):
    sheet.write_csv(path)
    return path


def first_row(sheet, **cells):
    return pl.concat(
        [sheet[:1].with_columns(**{k: pl.lit(v) for k, v in cells.items()}), sheet[1:]]
    )


def test_a_workbook_goes_out_and_comes_back_with_names_and_notes(tmp_path):
    project, path = start(tmp_path, named=False), tmp_path / "q.xlsx"
    questions = project.next(3, out=path, by="Ada")["questions"]
    book = openpyxl.load_workbook(path)
    header, one, two, _ = book.active.rows
    assert [cell.value for cell in header] == [
        "id",
        "name",
        "a",
        "b",
        "grade",
        "by",
        "note",
        "raised_by",
        "capped_by",
        "ticket",
    ]
    one[4].value, one[6].value, two[4].value, two[5].value = "Low", "sure", "low..medium", None
    book.save(path)
    imported = project.answer_from(path, by="Ben")
    assert (imported["recorded"], imported["blank"]) == (2, 1)
    assert [(e["id"], e["grade"], e["by"], e["note"]) for e in project.history()[1:]] == [
        (questions[0]["id"], "low", "Ada", "sure"),
        (questions[1]["id"], "low..medium", "Ben", None),
    ]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"grade": "hihg"}, "is not a grade"),
        ({"a": "77"}, "Its a is '77'"),
        ({"name": "99"}, "ticket is for the id"),
        ({"ticket": "q1-0-00000000"}, "not from this project"),
        ({"ticket": "q9-0-00000000"}, "not from this project"),
        ({"ticket": "", "name": "99"}, "No case has the id"),
    ],
)
def test_one_bad_line_stops_the_whole_sheet(tmp_path, cells, cause):
    project, path = start(tmp_path), tmp_path / "q.csv"
    save(first_row(filled(project, path), **cells).reverse(), path)
    with pytest.raises(MonogradeError, match=f"row 4 .*{cause}"):
        project.answer_from(path)
    assert project.revision == 1


@pytest.mark.parametrize("named", [True, False])
def test_a_line_follows_a_moved_case_and_outlives_a_changed_one(tmp_path, named):
    project, path = start(tmp_path, named=named), tmp_path / "q.csv"
    sheet = filled(project, path)
    changed = pl.when(pl.col("name") == sheet["name"][0]).then(9).otherwise("a").alias("a")
    project.update(square().reverse().with_columns(changed))
    imported = project.answer_from(save(sheet, path))
    assert (imported["recorded"], imported["in_no_row"]) == (4, 1)
    assert answered(project) == dict(sheet[1:].select("name", "grade").rows())
    assert project.history()[2]["values"] == sheet["a", "b"].cast(int).row(0, named=True)


@pytest.mark.parametrize("named", [True, False])
def test_a_sheet_that_was_out_during_updates_counts_as_if_it_had_come_before(tmp_path, named):
    def run(folder, late):
        folder.mkdir()
        project, path = start(folder, named=named), folder / "q.csv"
        sheet = filled(project, path, by="Ada").with_columns(grade=pl.lit("medium"))
        sheet = first_row(sheet, raised_by="a").cast(pl.String)
        both = pl.concat([sheet, sheet[-1:].with_columns(by=pl.lit("Ben"))])
        project.answer_from(save(sheet[1:2], path))
        if not late:
            project.answer_from(save(both, path))
        wider = square().reverse().with_columns(c=pl.col("a") * 2)
        project.update(wider, spec(columns=dict.fromkeys("abc", "up"), id=project.spec.id))
        project.update(wider.with_columns(pl.col("b") + 0.5, name="new " + pl.col("name")))
        imported = project.answer_from(save(both, path))
        assert (imported["in_no_row"], imported["repeated"]) == ((4, 1) if late else (0, 5))
        assert project.answer_from(path)["repeated"] == 5
        away = project.graded()["lowest", "highest"].rows(), project.graders()
        assert project.update(wider)["outlived"] == 0
        return away, answered(project), project.status()["reasons"]

    assert run(tmp_path / "late", True) == run(tmp_path / "early", False)


def test_a_validation_sheet_whose_rows_have_left_teaches_but_measures_nothing(tmp_path):
    project, path = start(tmp_path), tmp_path / "q.csv"
    sheet = filled(project, path, validate=True)
    project.update(square().with_columns(pl.col("a") + 0.5))
    imported = project.answer_from(save(sheet, path))
    assert (imported["in_no_row"], imported["validating"]) == (4, 0)


def test_a_line_is_refused_if_its_row_is_gone_and_its_values_cannot_be_read(tmp_path):
    project, path = start(tmp_path), tmp_path / "q.csv"
    sheet = filled(project, path)
    project.update(pl.DataFrame({"a": ["s"]}), spec(columns={"a": ["s", "l"]}))
    with pytest.raises(MonogradeError, match=r"row 1 .*can no longer read"):
        project.answer_from(save(sheet, path))


def test_a_sheet_is_read_by_the_column_names_of_its_own_time(tmp_path):
    project, path = start(tmp_path), tmp_path / "q.csv"
    sheet = filled(project, path)
    project.update(project.graded())  # which has a column `grade`
    assert project.answer_from(save(sheet, path))["recorded"] == 4


def test_importing_a_sheet_again_adds_only_what_is_new(tmp_path):
    project, path = start(tmp_path), tmp_path / "q.csv"
    sheet = filled(project, path)
    project.answer_from(save(first_row(sheet, grade=""), path))
    project.answer(sheet["name"][1], "low..high")
    again = project.answer_from(save(sheet, path))
    assert (again["recorded"], again["repeated"]) == (1, 3)
    assert project.explain(sheet["name"][1])["answers"][0]["grade"] == "low..high"


def test_a_file_of_ids_and_grades_will_do_and_graders_may_disagree(tmp_path):
    project, path = start(tmp_path), tmp_path / "q.csv"
    path.write_text("ID,Grade,By\n33,low,Ada\n33,high,ada\n")
    with pytest.raises(MonogradeError, match="Data row 1 gives the same case another grade"):
        project.answer_from(path)
    path.write_text("ID,Grade,By\n33,low,Ada\n33,high,Ben\n")
    assert project.answer_from(path)["progress"]["clashes"] == 1


def test_a_column_called_grader_names_the_grader(tmp_path):
    project, path = start(tmp_path), tmp_path / "q.csv"
    project.answer("33", "high")
    path.write_text("id,grade,Grader\n33,low,Ada\n")
    assert project.answer_from(path)["progress"]["clashes"] == 1
    assert project.history()[-1]["by"] == "Ada"


def test_the_users_own_grade_and_id_columns_are_not_the_sheets(tmp_path):
    table = square().with_columns(grade=pl.lit("high"), id=pl.lit("1"), note=pl.lit("theirs"))
    project, path = start(tmp_path, table, named=False), tmp_path / "q.csv"
    (question,) = project.next(out=path)["questions"]
    assert project.answer_from(path)["recorded"] == 0
    project.answer_from(save(read_table(path).with_columns(monograde_grade=pl.lit("low")), path))
    entry = project.history()[-1]
    assert (entry["id"], entry["grade"], entry["note"]) == (question["id"], "low", None)


def test_what_a_spreadsheet_program_does_to_cells_is_no_change(tmp_path):
    table = pl.DataFrame({"name": ["007"], "a": [1 / 3], "b": ["2024-02-01"]})
    project, path = start(tmp_path, table), tmp_path / "q.csv"
    project.next(out=path)
    ticket = read_table(path)["ticket"][0]
    path.write_text(f"name;a;b;grade;by;note;ticket\n7;0,333333333;01.02.2024;low;;;{ticket}\n")
    project.answer_from(path)
    assert answered(project) == {"007": "low"}


def test_a_workbook_with_a_second_table_is_refused_with_a_remedy_that_applies(tmp_path):
    project, path = start(tmp_path), tmp_path / "q.xlsx"
    project.next(3, out=path)
    book = openpyxl.load_workbook(path)
    book.copy_worksheet(book.active)
    book.save(path)
    with pytest.raises(MonogradeError, match="Save the questions alone"):
        project.answer_from(path)


def test_an_export_is_not_taken_for_answers(tmp_path):
    project = start(tmp_path)
    project.export(tmp_path / "out.csv")
    with pytest.raises(MonogradeError, match="is an export"):
        project.answer_from(tmp_path / "out.csv")
    project.update(tmp_path / "out.csv")
    with pytest.raises(MonogradeError, match="is an export"):
        project.answer_from(tmp_path / "out.csv")


def test_a_sheet_never_overwrites_a_file(tmp_path):
    project, path = start(tmp_path), tmp_path / "q.csv"
    path.write_text("an afternoon's work")
    with pytest.raises(MonogradeError, match="exists already"):
        project.next(out=path)
    assert path.read_text() == "an afternoon's work"


def test_a_sheet_says_how_many_answers_it_revises(tmp_path):
    project, path = start(tmp_path), tmp_path / "q.csv"
    project.answer("11", "low", note="sure", capped_by=["a"])
    project.answer("55", "medium")
    path.write_text("id,grade\n11,low\n55,high\n33,medium\n33,Medium\n")
    imported = project.answer_from(path)
    assert [imported[key] for key in ("recorded", "revised", "repeated")] == [3, 1, 1]
    assert project.explain("11")["answers"][0]["note"] == "sure"
    assert [reason["values"] for reason in reasons_on(project, "11")] == [{"a": 1}]


def test_reasons_come_with_their_lines_or_later_and_are_undone_with_them(tmp_path):
    project, path = start(tmp_path), tmp_path / "q.csv"
    sheet = filled(project, path, 2).with_columns(grade=pl.lit("medium"))
    with pytest.raises(MonogradeError, match=r"row 1 .*no column 'c'"):
        project.answer_from(save(first_row(sheet, raised_by="a; c"), path))
    assert project.answer_from(save(first_row(sheet, raised_by=" A "), path))["reasons"] == 1
    more = project.answer_from(save(first_row(sheet, raised_by="a", capped_by="b"), path))
    assert (more["recorded"], more["reasons"]) == (0, 1)
    project.undo()
    assert project.answer_from(path)["reasons"] == 0
    project.undo(2)
    assert project.status()["reasons"] == 0


def test_an_overruled_line_is_not_brought_back(tmp_path):
    project, path = start(tmp_path), tmp_path / "q.csv"
    sheet = filled(project, path, 1, by="Ada")
    project.answer_from(save(sheet, path))
    project.answer(sheet["name"][0], "low..high", by="Ben", replaces=2)
    assert project.answer_from(path)["recorded"] == 0


def test_a_sheet_outlasts_new_names_even_swapped_ones(tmp_path):
    project, path = start(tmp_path), tmp_path / "q.csv"
    sheet = filled(project, path, 2).with_columns(
        grade=pl.Series(["medium", "top"]), raised_by=pl.Series(["a", None])
    )
    project.update(
        rename_grades={"medium": "low", "low": "medium", "high": "top"},
        rename_columns={"a": "b", "b": "a", "name": "key"},
    )
    project.answer_from(save(sheet, path))
    assert answered(project, "key") == dict(zip(sheet["name"], ["low", "top"], strict=True))
    (reason,) = reasons_on(project, sheet["name"][0])
    assert reason["values"] == {"b": int(sheet["a"][0])}


def test_the_tickets_of_released_sheets_hold(tmp_path):
    values = [0.0, -0.0, 1e-7, 1e-4, 1 / 3, -2.5, 3.0, 1e15, 1e22, 123456789.125, None] * 20
    table = pl.DataFrame({"a": values, "b": ['é"', "x"] * 110}).with_row_index("name")
    spec = Spec.from_dict({"grades": GRADES, "columns": {"a": "up", "b": ['é"', "x"]}})
    project, path = Project.init(tmp_path / "p", table, spec), tmp_path / "q.csv"
    plain = ({name: project.values(row + 1)[name] for name in "ab"} for row in range(220))
    texts = [json.dumps([str(row + 1), own]).encode() for row, own in enumerate(plain)]
    tickets = [f"q1-{row}-{zlib.crc32(text):08x}" for row, text in enumerate(texts)]
    sheet = table.with_columns(
        id=pl.col("name") + 1, grade=pl.lit("low"), ticket=pl.Series(tickets)
    )
    assert project.answer_from(save(sheet, path))["recorded"] == 220


@pytest.mark.parametrize("source", ["xlsx", "csv"])
@pytest.mark.parametrize("form", ["xlsx", "csv"])
def test_values_go_out_as_they_were_seen_and_come_back(tmp_path, source, form):
    table, path = tmp_path / f"t.{source}", tmp_path / f"q.{form}"
    if source == "csv":
        table.write_text('name,a,b\n007,92%,"$1,200.50"\n008,5%,"$39,500.00"\n')
    else:
        book = openpyxl.Workbook()
        for row in (["name", "a", "b"], ["007", 0.92, 1200.5], ["008", 0.05, 39500]):
            book.active.append(row)
            book.active.cell(book.active.max_row, 2).number_format = "0%"
            book.active.cell(book.active.max_row, 3).number_format = '"$"#,##0.00'
        book.save(table)
    project = start(tmp_path, table)
    project.next(2, out=path)
    if form == "csv":
        assert '007,92%,"$1,200.50"' in path.read_text()
        save(read_table(path).with_columns(grade=pl.lit("low")), path)
    else:
        book = openpyxl.load_workbook(path)
        assert {book.active[f"B{line}"].value for line in (2, 3)} == {0.92, 0.05}
        assert book.active["B2"].number_format == "0%"
        book.active["D2"] = book.active["D3"] = "low"
        book.save(path)
    assert project.answer_from(path)["recorded"] == 2
    if form == "xlsx":
        book.active["B2"] = 0.5
        book.save(path)
        with pytest.raises(MonogradeError, match="Its a is"):
            project.answer_from(path)


@pytest.mark.parametrize("grades", [GRADES, ["=1+1", "1-2", 'so, "so"']])
def test_a_workbook_offers_the_grades(tmp_path, grades):
    spec = Spec.from_dict({"grades": grades, "columns": {"a": "up", "b": "up"}, "id": "name"})
    project, path = Project.init(tmp_path / "p", square(), spec), tmp_path / "q.xlsx"
    project.next(2, out=path)
    book = openpyxl.load_workbook(path)
    (source,) = (v.formula1 for v in book.active.data_validations.dataValidation if "D3" in v)
    if grades == GRADES:
        assert source == '"low,medium,high"'
    else:
        name, cells = source.split("!")
        assert [(c.value, c.data_type) for (c,) in book[name][cells]] == [(g, "s") for g in grades]
    book.active["D2"] = grades[1]
    book.save(path)
    assert project.answer_from(path)["recorded"] == 1


def test_a_long_file_without_tickets_holds_no_spot_checks(tmp_path):
    table = square(15).drop("name")
    project, path = start(tmp_path, table, named=False), tmp_path / "q.csv"
    project.answer(1, "high")
    save(pl.DataFrame({"id": range(2, 226), "grade": "high"}), path)
    project.answer_from(path)
    assert project.learner.spot_checks.asked == 0


def test_a_line_that_changes_back_is_recorded_again(tmp_path):
    project, path = start(tmp_path), tmp_path / "q.csv"
    sheet = filled(project, path, n=1)
    for grade in ["low", "high", "low", "high"]:
        save(first_row(sheet, grade=grade), path)
        assert [project.answer_from(path)["recorded"] for _ in range(2)] == [1, 0]
        assert answered(project) == {sheet["name"][0]: grade}
    project.answer(sheet["name"][0], "medium")
    assert project.answer_from(path)["repeated"] == 1


@pytest.mark.parametrize("heading", ["annotator", "Annotator ID", "rater_name", "Reviewed by"])
def test_the_graders_column_may_have_another_usual_name(tmp_path, heading):
    project, path = start(tmp_path), tmp_path / "q.csv"
    for line in ("33,ann,low", "33,bob,high"):
        path.write_text(f"id,{heading},grade\n{line}\n")
        imported = project.answer_from(path)
    assert (imported["revised"], imported["progress"]["clashes"]) == (0, 1)
    assert [grader["by"] for grader in project.graders()] == ["ann", "bob"]


def test_a_graders_column_is_neither_guessed_nor_taken_from_the_table(tmp_path):
    project = start(tmp_path, square().with_columns(reviewer=pl.lit("cy")))
    path = tmp_path / "q.csv"
    path.write_text("id,annotator,rater,grade\n33,ann,bob,low\n")
    with pytest.raises(MonogradeError, match="'annotator' and 'rater' could each name"):
        project.answer_from(path)
    path.write_text("id,reviewer,grade\n33,cy,low\n")
    project.answer_from(path)
    assert project.history()[-1]["by"] is None
