"""A hierarchy's scorecard gives the same grade in every form, and a settled one the project's."""

from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl
import pytest

from monograde import MonogradeError, Project, Scorecard, Spec
from monograde.handover.scorecard import workbook
from tests.handover.judges import DATABASES, in_dmn, in_libreoffice
from tests.project.test_dexi import NOT_MONOTONE, PUBLISHED, by_dexipy, cases_for

LONG, MARKS = 'it\'s "l`ong" ' + "é" * 40, ["e", "é", "E'\\"]
SPEC = {
    "grades": ["no", "maybe", "yes"],
    "columns": {
        "Income": {"order": "up", "missing": [-1]},
        "job": {"levels": ["temp", "témp", "fixed"], "aliases": {"perm": "fixed"}},
        "step 1: site": "same",
        "thin": {"order": "down", "formula": "100 / Income"},
    },
    "parts": {
        f"{LONG}1": {"from": ["Income", "job"], "grades": MARKS},
        f"{LONG}2": {"from": [f"{LONG}1", "job"], "grades": [1, 2], "reversed": ["job"]},
        "grade": {"from": ["step 1: site", f"{LONG}1", "thin"], "grades": ["x", "y"]},
    },
    "reversed": [f"{LONG}2"],
}
SPEC["parts"]["grade"]["unordered"] = [f"{LONG}1"]


def policy(case):
    job = ["temp", "témp", "fixed"].index(case.get("job", "temp"))
    if "Income" in case:
        return MARKS[min(job, (case["Income"] >= 20) + (case["Income"] >= 40))]
    if "job" in case:
        return "2" if MARKS.index(case[f"{LONG}1"]) >= job else "1"
    if "step 1: site" in case:
        fits = (case["step 1: site"] == "north") == (case[f"{LONG}1"] == "é")
        return "y" if fits and case["thin"] < 5 else "x"
    return SPEC["grades"][(case[f"{LONG}2"] == "1") + (case["grade"] == "y")]


def rows(*choices):
    return pl.DataFrame([*product(*choices)], ["income", "job", "step 1: site"], orient="row")


TABLE = rows([10, 20, 30, 40], ["temp", "témp", "Fixed"], ["north", "south"])
NEW = rows([-1, 5, 25, 99, None], ["temp", "témp", "perm", None], ["north", "west", None])


@cache
def settled():
    with TemporaryDirectory() as folder:
        project = Project.init(Path(folder, "p.monograde"), TABLE, Spec.from_dict(SPEC))
        project.add_rule({"grade": "y", f"{LONG}2": "1"}, at_least="yes", part="final")
        project.run(policy, 200)
        project.report(Path(folder, "r.html"))
        return project.scorecard(), project.graded(), Path(folder, "r.html").read_text("utf-8")


def test_each_section_of_a_settled_hierarchy_is_exact():
    card, graded, report = settled()
    assert card.predict(TABLE).tolist() == graded["grade"].to_list()
    assert set(graded["grade"]) == set(card.grades)
    assert list(card.parts) == [*SPEC["parts"], "final"]
    for each in [card, *card.parts.values()]:
        assert each.agreement.rows_agreeing == each.agreement.rows > 0
        assert each.agreement.answers_agreeing == each.agreement.answers > 0
    assert card.text().count("The part ") == report.count("Scorecard: the part ") == 3
    assert "Scorecard: the final grade" in report
    assert "blank" not in card.text().partition("The final grade")[2]


def test_the_json_gives_the_card_again():
    card = settled()[0]
    loaded = Scorecard.from_dict(card.to_dict())
    assert loaded == card and loaded.predict(NEW).tolist() == card.predict(NEW).tolist()


def job_in(section):
    return next(each for each in section["fields"] if each["column"] == "job")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda parts: parts.pop(), "the last be 'final'"),
        (lambda parts: parts.pop(0), "is no earlier part"),
        (lambda parts: parts[0].pop("part"), "each part needs a name"),
        (lambda parts: parts[2].update(cutoffs=[]), "in the part 'grade', there must be a cut-off"),
        (lambda parts: job_in(parts[1]).update(header="work"), "'job' in different ways"),
        (lambda parts: job_in(parts[1])["order"]["levels"].reverse(), "a lower grade: in the part"),
    ],
)
def test_a_broken_edit_is_named(edit, message):
    data = settled()[0].to_dict()
    edit(data["parts"])
    with pytest.raises(MonogradeError, match=message):
        Scorecard.from_dict(data)


@pytest.mark.parametrize("contrary", [False, True])
@pytest.mark.parametrize("database", DATABASES)
def test_sql_gives_the_cards_grade_or_none(database, contrary):
    card, (run, dialect) = settled()[0], DATABASES[database]
    table = pl.concat([NEW, rows([25], ["misspelt"], ["north"])])
    assert run(card.sql(dialect), table, contrary) == [*card.predict(NEW), None]


def test_an_engine_gives_the_cards_grade_or_none():
    card = settled()[0]
    (found,) = in_dmn([(card.dmn(), pl.concat([NEW, rows([25], ["misspelt"], ["north"])]))])
    assert [each["grade"] for each in found] == [*card.predict(NEW), None]


def test_the_workbook_gives_the_cards_grade_or_none(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "ROWS", 70)
    card, cases = settled()[0], [*NEW.rows(named=True), {"income": 25, "job": "misspelt"}]
    found = in_libreoffice({"tree": (card.xlsx(), cases)}, tmp_path)["tree"]
    assert found == [*card.predict(NEW), "Cannot read job"]


@pytest.mark.parametrize("database", ["sqlite", "duckdb", "postgres"])
def test_sql_names_each_part_once_however_many_take_it(database):
    """Written out at each use, the first part's expression would stand a million times."""
    both = {"grades": ["no", "yes"]}
    parts = {f"{side}0": ["a", "b"] for side in "pq"}
    for n, side in product(range(20), "pq"):
        parts[f"{side}{n + 1}"] = [f"p{n}", f"q{n}"]
    table = pl.DataFrame({"a": ["no", "no", "yes", "yes"], "b": ["no", "yes", "no", "yes"]})
    field = {"order": ["no", "yes"], "holds": "level"}

    def section(name, inputs):
        fields = [field | {"column": n, "header": n, "is_part": n not in "ab"} for n in inputs]
        points = [
            {"column": n, "points": [0, 1], "blank": 0, "levels": ["no", "yes"]} for n in inputs
        ]
        own = {"part": name, "fields": fields, "points": points, "cutoffs": [2], "overrides": []}
        return own | both

    sections = [section(*part) for part in (parts | {"final": ["p20", "q20"]}).items()]
    card = Scorecard.from_dict({"scorecard": 1, "parts": sections})
    run, dialect = DATABASES[database]
    assert run(card.sql(dialect), table) == card.predict(table).tolist() == ["no"] * 3 + ["yes"]


@pytest.mark.parametrize("name", PUBLISHED)
def test_an_engine_gives_a_published_models_grades(data_dir, tmp_path, name):
    path = data_dir.parent / "dex" / f"{name}.dxi"
    if name in NOT_MONOTONE:
        Project.check(path, repair=(path := tmp_path / "mended.dxi"))
    project = Project.init(tmp_path / "p.monograde", path)
    assert project.export(tmp_path / "p.dmn", format="dmn")["tables"] == len(project.spec.parts)
    cases = cases_for(project.spec)
    grades = project.graded(cases)["grade"].to_list()
    engine = "feelin" if name in ("masc", "fruits") else "dmn-eval-js"  # too slow for those two
    (found,) = in_dmn([((tmp_path / "p.dmn").read_text("utf-8"), cases)], engine)
    assert [each["grade"] for each in found] == grades == by_dexipy(path, cases)
