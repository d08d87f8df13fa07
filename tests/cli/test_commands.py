import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest
import typer

from monograde import Learner, Project, examples
from monograde.cli import app
from tests.cli.terminal import run, run_json
from tests.learning.slow import answer_all
from tests.project.small import spec, square, truth

COMMANDS = typer.main.get_command(app).commands


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    square().write_csv("t.csv")
    Path("s.toml").write_text(spec(id="name").to_toml())
    run("init p t.csv --spec s.toml")
    return tmp_path


def drive(project, oracle):
    """Answer through `next` and `answer` until done. Returns the questions."""
    asked = []
    while not (reply := json.loads(run(f"next {project}")))["done"]:
        (question,) = reply["questions"]
        run(f"answer {project} {question['id']} '{oracle(question['values'])}'")
        asked.append(question)
        assert len(asked) < 200
    return asked


def test_the_whole_job_from_flags_to_export():
    run("init q t.csv --up a --up B --grades low,medium,high")
    drive("q", lambda values: truth({"a": values["a"], "b": values["B"]}))
    status = run_json("status q")
    assert (status["answered"] + status["implied"], status["estimated"]) == (status["rows"], 0)
    assert (status["clashes"], status["trusted"]) == (0, True)
    assert "Done" in run("ask q", input="")
    run("export q out.csv")
    assert pl.read_csv("out.csv")["grade"].to_list() == list(map(truth, square().to_dicts()))


@pytest.mark.parametrize(("strategy", "most"), [("greedy", 52), ("auto", 72)])
def test_the_ssvc_deployer_table_comes_out_as_published(data_dir, strategy, most):
    table = data_dir / "ssvc_deployer"
    run(f"init d {table}.csv --spec {table}.toml --strategy {strategy}")
    asked = drive("d", lambda values: values["truth"])
    assert len(asked) <= most
    run("export d out.csv")
    out = pl.read_csv("out.csv")
    assert len(out) == 72 and (out["grade"] == out["truth"]).all()
    assert set(out["source"]) == {"answered", "implied"}


def test_status_tells_of_clashes_by_name_and_of_skips():
    assert "settles 16 rows" in run("answer p 22 high --by Ada")
    assert "clashes" in run("answer p 33 low --by Ben")
    run("answer p 15 --skip")
    status = run("status p")
    assert "case 22 is high (Ada, entry 2), yet case 33 is low (Ben, entry 3)" in status
    assert all(part in status for part in ("a 3 against 2", "Reconsidering 1 answer ", "case 15"))
    assert "it was high" in run("answer p 22 low --by Ben --replaces 2")
    assert "Clashes" not in run("status p")


def test_history_undo_and_explain():
    run("answer p 22 medium..high --note 'on the edge'")
    assert re.search(r"at least medium.*case 22.*\bb +4 +2 +higher", run("explain p 24"), re.S)
    assert "Undone: case 22 is medium..high" in run("undo p")
    assert "(undone)" in run("history p")
    assert [entry["kind"] for entry in run_json("history p --last 2")] == ["answer", "undo"]
    assert run_json("explain p 24")["floor"] is None


def test_a_sheet_and_an_update():
    assert "Wrote 3 questions" in run("next p -n 3 --out q.csv")
    sheet = pl.read_csv("q.csv").with_columns(grade=pl.lit("medium"))
    sheet.write_csv("q.csv")
    assert "Recorded 3 answers" in run("answer p --from q.csv --by Ada")
    pl.read_csv("t.csv").filter(pl.col("name") != sheet["name"][0]).write_csv("new.csv")
    assert "1 has no row there" in run("update p new.csv")
    assert "still counts: its case left" in run("history p")
    assert "earlier table" in run("undo p")
    assert run_json("status p")["answered"] == 3


def test_rules_report_and_apply():
    run("answer p 33 high")
    assert "high" in run("rules p") and "CASE" in run("rules p --format sql")
    assert json.loads(run("rules p --format json")) == run_json("rules p")
    run("report p r.html --title Loans")
    assert "Loans" in Path("r.html").read_text(encoding="utf-8")
    assert run_json("apply p t.csv out.parquet")["rows"] == 25


def test_init_tells_of_blanks_and_takes_grids_and_negative_grades():
    Path("b.csv").write_text("a,b\n5,\n1,1\n9,9\n")
    started = run("init q b.csv --up a,b --grades=-1,0,1")
    assert "1 row has a blank in an ordered column (b)" in started
    assert 'blank = "lowest"' in started
    assert run_json("answer q 2 -1")["grade"] == "-1"
    Path("g.toml").write_text(spec(columns={"x": ["s", "l"], "y": [1, 2, 3]}).to_toml())
    assert run_json("init g --grid --spec g.toml")["rows"] == 6


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("init p t.csv --spec s.toml", "exists already"),
        ("init t.csv --spec s.toml", "either a table or --grid"),
        ("init q t.csv", "--spec"),
        ("init q t.csv --spec s.toml --up a", "not both"),
        ("init q t.csv --up naem --grades x,y", "Did you mean 'name'"),
        ("init q t.csv --spec t.csv", "not valid TOML"),
        ("init q empty.csv --spec s.toml", "empty.csv"),
        ("init q none.csv --spec s.toml", "none.csv"),
        ("init no/q t.csv --spec s.toml", "folder that exists"),
        ("status t.csv", "not a monograde project"),
        ("status q", "no project file"),
        ("answer p 99 low", "No case has the id '99'"),
        ("answer p 11 great", "is not a grade"),
        ("answer p 11", "with a grade"),
        ("answer p 11 low --skip", "with a grade"),
        ("answer p 11 low --note \udcff", "not valid text"),
        ("answer p 11 low --from t.csv", "source alone"),
        ("answer p --from t.csv", "no column 'grade'"),
        ("answer p --from none.csv", "none.csv"),
        ("undo p", "nothing to undo"),
        ("update p", "nothing to update"),
        ("export p p", "is a project file"),
        ("export p no/out.csv", "no/out.csv"),
        ("report p t.csv", "End its name in .html"),
        ("init q t.csv --up a --grades 1,2 --known b", "t.csv, line 4, column 'b'"),
        ("simulate t.csv --up a --grades 1,2 --known b", "t.csv, line 4, column 'b'"),
    ],
)
def test_a_mistake_gives_one_message_and_changes_nothing(folder, command, cause):
    Path("empty.csv").write_text("name,a,b\n")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    message = run(command, status=2)
    assert cause in message and message.count("\n") == 1
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_users_text_is_neither_markup_nor_control_codes():
    odd = "[bold]x[/] :smile: \x1b[2J"
    table = pl.DataFrame({"name": [odd, "y"], odd: [1, 2], "memo": odd})
    ordered = spec(id="name", columns={odd: "up"}, grades=[odd, "high"])
    project = Project.init("q", table, ordered)
    project.answer("y", odd, note=odd, by=odd)
    project.answer(odd, "high")
    for command in ("history q", "status q", "explain q y", "undo q", "ask q --review", "rules q"):
        shown = run(command, input="")
        assert "\x1b" not in shown
        assert "[bold]x[/]" in shown and ":smile:" in shown, command


def test_the_demo_reports_what_it_wrote_and_can_run_again():
    shown = run("demo --budget 6")
    assert "The total gives the grade" in shown and "of 100 " in shown and "monograde init" in shown
    result = run_json("demo --budget 6")
    out = pl.read_csv("demo/loans-graded.csv")
    declined = out.filter(grade="decline")["decision"]
    assert (result["found"], result["false_alarms"]) == (
        (declined == "decline").sum(),
        (declined != "decline").sum(),
    )
    result = run_json("demo --budget 6 --example cars")
    out = pl.read_csv("demo/cars-graded.csv", infer_schema=False)
    assert result["accuracy"] == pytest.approx((out["grade"] == out["economy"]).mean(), abs=1e-4)
    assert (result["questions"], result["settled"]) == (6, (out["source"] != "estimated").sum())
    assert run_json("init i --grid --spec demo/incidents.toml")["rows"] == 96


def test_the_demo_shows_answers_paying_off_on_the_rare_grade_too():
    result = run_json("demo")
    first, *_, last = result["steps"]
    assert max(first["accuracy"], result["commonest"]) < 0.9 < 0.95 < last["accuracy"]
    # One run's few declines are much a matter of luck, so its seed is pooled with the next three.
    table, spec = examples.loans()
    truth, counts = table["decision"].to_numpy(), [(last["found"], last["false_alarms"])]
    for seed in (1, 2, 3):
        learner = Learner(table, spec=spec, random_state=seed)
        answer_all(learner, truth, most=last["questions"])
        said = truth[learner.predict() == result["rarest"]] == result["rarest"]
        counts.append((said.sum(), (~said).sum()))
    found, false_alarms = np.mean(counts, axis=0)
    assert found > result["rare"] / 3 > false_alarms


def test_the_demo_suggests_commands_that_run_without_the_path(monkeypatch):
    monkeypatch.setenv("PATH", "")
    (line,) = (line for line in run("demo --budget 1").splitlines() if "--grid" in line)
    subprocess.run(shlex.split(line), check=True)
    assert Path("incidents.monograde").exists()
    monkeypatch.setattr(sys, "argv", ["tools/monograde"])
    assert "  tools/monograde serve" in run("demo --budget 1")


def test_init_warns_of_a_column_of_ids_that_the_spec_does_not_name():
    Path("i.csv").write_text("ID,a\n2,1\n1,2\n")
    assert 'id = "ID"' in run("init q i.csv --up a --grades x,y")
    Path("i.csv").write_text("ID,a\n1,1\n2,2\n")
    assert "row numbers" not in run("init r i.csv --up a --grades x,y")


def test_an_update_by_flags_keeps_the_ids_and_the_file_settings():
    Path("e.csv").write_text("name;a\n2;1.250\n1;900\n")
    Path("e.toml").write_text(spec(id="name", columns={"a": "up"}, file={"decimal": ","}).to_toml())
    run("init q e.csv --spec e.toml")
    run("update q --down a --grades low,high")
    assert run_json("explain q 2")["values"] == {"name": "2", "a": 1250}


@pytest.mark.parametrize("entry", [None, "up", "same", {"order": "up", "missing": ["2024-01-09"]}])
def test_a_column_may_be_called_by_a_star(entry):
    Path("x.csv").write_text("*,a\n2024-01-01,1\n2024-01-02,2\n2024-01-09,3\n")
    Path("x.toml").write_text(spec(columns={"a": "up"} | ({"*": entry} if entry else {})).to_toml())
    run("init q x.csv --spec x.toml")
    run("answer q 2 high")
    for name in ("o.csv", "o.xlsx", "o.parquet"):
        run(f"export q {name}")
        assert run_json(f"apply q {name} again.csv")["rows"] == 3
        assert run_json(f"update q {name}")["kept"] == 1
    run("rules q --format sql")


def test_letters_that_the_output_cannot_hold_are_spelt_out_but_never_in_sql():
    run("init q t.csv --up a --grades 低,高")
    run("answer q 1 高")

    def printed(*arguments):
        command = [sys.executable, "-m", "monograde", *arguments]
        environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
        return subprocess.run(command, env=environment, capture_output=True, check=True).stdout

    assert b"case 1 is \\u9ad8" in printed("history", "q")
    assert "'高'" in printed("rules", "q", "--format", "sql").decode()


def test_blank_columns_and_chart_sheets_print_no_warning():
    book = openpyxl.Workbook()
    for row in (["a", "memo", "b"], [1, None, 2]):
        book.active.append(row)
    book.create_chartsheet()
    book.save("w.xlsx")
    command = [sys.executable, "-m", "monograde", "init", "q", "w.xlsx", "--up=a", "--grades=x,y"]
    assert subprocess.run(command, capture_output=True, check=True).stderr == b""


def loaded_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "monograde", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.split("|")[-1].strip() for line in imports.splitlines()}


def test_help_and_next_load_no_more_than_they_need():
    assert not loaded_by("--help") & {"numba", "sklearn", "polars", "numpy"}
    assert not loaded_by("next", "p") & {"matplotlib", "fastapi", "xlsxwriter", "dask"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    page = (Path(__file__).parents[2] / "docs" / "commands.md").read_text(encoding="utf-8")
    sections = dict(re.findall(r"^## `?([\w-]+)[^\n]*\n(.*?)(?=^## |\Z)", page, re.M | re.S))
    text = sections[name] + sections["Shared"]
    for parameter in COMMANDS[name].params:
        assert parameter.help
        for option in (*parameter.opts, *parameter.secondary_opts):
            assert not option.startswith("-") or re.search(f"`{option}[` ]", text), option
    assert f"monograde {name}" in run(f"{name} --help")


@pytest.mark.parametrize("name", sorted(set(COMMANDS) - {"ask", "serve", "demo"}))
def test_project_has_a_method_for_each_command(name):
    assert callable(getattr(Project, name.replace("-", "_")))


def test_the_version_is_shown():
    assert re.fullmatch(r"monograde \d+\.\d+\.\d+\s*", run("--version"))
