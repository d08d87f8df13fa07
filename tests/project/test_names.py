"""A column may have any name: one that Polars takes for a pattern, or another's in capitals."""

import json
from pathlib import Path

import polars as pl
import pytest

from monograde import MonogradeError, Project, Spec
from monograde.tables import encode, read_table, write_table
from monograde.web.views.cases import shown_case
from monograde.web.views.curves import shown_curves
from monograde.web.views.maps import heat_map
from monograde.web.views.rows import RowQuery, page_of_rows
from monograde.web.views.screens import layout
from tests.cli.terminal import run

USUAL = ["one", "two", "tier", "zone", "ref", "memo", "known"]
ODD = {
    "patterns": [f"^{name}$" if name != "tier" else "*" for name in USUAL],
    "capitals": ["t", "T", "k", "K", "ref", "REF", "Ref"],
}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def table_and_spec(names):
    def row(n):
        one, two = n % 5, n // 5
        known = ["no", "yes"][one > two] if n % 2 else None
        memo = ["'=1", "7%", None][n % 3]
        return f"{one}0%", str(two or "?"), "ab"[n % 2], "xy"[n > 11], f"r{n}", memo, known

    columns = dict(zip(names, ["up", "down", ["a", "b"], "same"], strict=False))
    spec = Spec.from_dict({"grades": ["no", "yes"], "id": names[4], "columns": columns})
    return pl.DataFrame(map(row, range(24)), dict.fromkeys(names, pl.String), orient="row"), spec


def whole_job(names):
    """Every command, and the cells of what each wrote."""
    one, two, tier, _, _, memo, known = names
    table, spec = table_and_spec(names)
    Path("spec.toml").write_text(spec.to_toml())
    for suffix in ("csv", "xlsx", "parquet"):
        write_table(table, f"t.{suffix}")
        assert read_table(f"t.{suffix}", spec).columns == names
    run(f"init p t.csv --spec spec.toml --known '{known}'")
    run(f"add-rule p --when '{one}=40%' --when '{two}=1' --at-least yes")
    run(f"answer p r8 yes --raised-by '{one}' --raised-by '{two}'")
    run("ask p", "1\nq\n")
    run("next p -n 2 --out sheet.csv")
    sheet = pl.read_csv("sheet.csv", infer_schema=False)
    sheet.with_columns(grade=pl.lit("no")).write_csv("sheet.csv")
    run("answer p --from sheet.csv")
    for command in ("status p", "history p", "explain p r0", "explain p r10", "update p t.parquet"):
        run(command)
    for command in (
        "rules p",
        "rules p --format sql --dialect postgres",
        "scorecard p",
        "scorecard p --out c.xlsx",
    ):
        run(command)
    for command in ("report p r.html", "next p --out s.xlsx", "export p e.xlsx", "recover p q"):
        run(command)
    assert f'"{one}"' in run("scorecard p --format sql --dialect postgres")
    run(f"simulate t.csv --spec spec.toml --known '{known}' --budget 2 --repeats 1")
    run(f"check t.csv --spec spec.toml --known '{known}' --repair checked.csv")
    run("export p export.csv")
    run("apply p t.xlsx applied.csv")
    project = Project("p")
    card = project.scorecard().predict(table)
    (
        layout(project),
        shown_case(project.casebook, "r1"),
        heat_map(project.casebook, one, tier),
        shown_curves(project.casebook),
    )
    found = page_of_rows(project.casebook, RowQuery(search="7%", sort=f"column:{two}"))
    assert len(found["rows"]) == 8
    run(f"update p --rename-column '{two}=debt' --rename-column '{memo}=remark'")
    assert list(project.spec.columns)[:3] == [one, "debt", tier]
    run("export p renamed.csv")
    run("undo p")
    assert project.table.columns == names
    files = ["checked.csv", "export.csv", "applied.csv", "renamed.csv"]
    written = [read_table(name).drop("because", strict=False).rows() for name in files]
    return json.dumps(written), list(card), project.progress()


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("usual"))
        return whole_job(USUAL)


@pytest.mark.parametrize("names", ODD.values(), ids=ODD)
def test_odd_names_change_no_result(usual, names):
    assert whole_job(names) == usual


def test_a_decision_table_keeps_names_like_patterns():
    spec = Spec.from_dict({"grades": ["no", "yes"], "columns": {"*": [1, 2], "^b$": [1, 2]}})
    project = Project.init("p", None, spec, strategy="random")
    for id, grade in {2: "no", 3: "no", 4: "yes"}.items():
        project.answer(id, grade)
    project.export("p.json", format="ssvc")
    assert Project.init("q", "p.json").graded()[:, :3].equals(project.graded()[:, :3])


def test_sql_is_refused_for_a_database_that_takes_two_names_for_one():
    project = Project.init("p", *table_and_spec(ODD["capitals"]), known="Ref", strategy="random")
    with pytest.raises(MonogradeError, match="take the columns 't', 'T'"):
        project.rules().sql()


def test_one_column_does_not_stand_for_two_names():
    spec = Spec.from_dict({"grades": ["no", "yes"], "columns": {"t": "up", "T": "down"}})
    with pytest.raises(MonogradeError, match="no column 'T'"):
        encode({"t": [1]}, spec)
