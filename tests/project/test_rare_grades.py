"""Ranking the rows, and validating a grade that few of them have."""

import numpy as np
import polars as pl
import pytest

from monograde import Learner, MonogradeError, Project, Spec
from monograde.figures import about
from monograde.learning.claims.focus import BandCounts, bands_drawn, focused_order, grade_figures
from monograde.tables import read_table
from tests.cli.terminal import run, run_json

VALUES = np.random.default_rng(0).random((3000, 3))
LOAD = VALUES[:, 0] * VALUES[:, 1] + VALUES[:, 2] / 2
FAILS = np.quantile(LOAD, 0.98) <= LOAD
TABLE = pl.DataFrame(VALUES, schema=["a", "b", "c"])
SPEC = Spec.from_flags(up="a,b,c", grades="pass,fail")


def answer(project, ids, **options):
    for id in ids:
        project.answer(id, SPEC.grades[int(FAILS[int(id) - 1])], **options)


def ids_of(asked):
    return [question["id"] for question in asked["questions"]]


@pytest.fixture
def project(tmp_path):
    """Its grades rest on 14 rows on either side of the limit."""
    rows = np.argsort(-LOAD)[[3, 10, 20, 30, 45, 55, 70, 90, 120, 200, 300, 500, 900, 2000]]
    known = pl.Series("known", [None] * 3000, pl.String)
    known = known.scatter(rows, np.where(FAILS[rows], "fail", "pass").tolist())
    return Project.init(tmp_path / "p.monograde", TABLE.with_columns(known), SPEC, known="known")


def test_rank_puts_answers_and_bounds_before_the_models_chances():
    X = np.random.default_rng(1).integers(6, size=(400, 3))
    learner = Learner(X, 3)
    odd = int(np.flatnonzero((X == [5, 0, 1]).all(axis=1))[0])
    for row in np.flatnonzero(X[:, 0] < 5)[:25]:
        learner.tell(row, int(np.digitize(X[row].sum(), [8, 11])))
    learner.tell(odd, 2)
    (rank, expected), grading = learner.ranking(), learner.grading()
    assert sorted(rank) == list(range(1, 401))
    assert (np.diff(grading.grade[rank.argsort()]) <= 0).all()
    sure = grading.lowest == 2
    assert sure[odd] and rank[sure].max() == sure.sum()
    assert expected[sure] == pytest.approx(rank[sure])
    better = (X[:, None] >= X).all(axis=2) & (X[:, None] > X).any(axis=2)
    assert (rank[:, None] < rank)[better].all()


def test_the_export_ranks_its_rows_and_says_how_many_of_the_top_to_expect(project, tmp_path):
    out = tmp_path / "out.csv"
    top = project.export(out)["top"]
    graded = read_table(out).select(pl.col("rank", "expected_top").cast(pl.Float64))
    found = FAILS[graded["rank"].arg_sort()].cumsum()
    assert [own["rows"] for own in top] == [10, 20, 50, 100, 200, 500][: len(top)]
    for own in top:
        assert (own["expected"] < own["rows"] / 2) == (own is top[-1])
        assert own["expected"] == graded.filter(rank=own["rows"])["expected_top"].item()
    assert top[1]["expected"] == pytest.approx(found[19], abs=4)
    assert top[-1]["expected"] <= 3000 * project.shares()["fail"]["share"] + 0.05
    assert project.top() == top and project.top(100, 20) == [top[3], top[1]]
    assert project.top(10**6)[0]["rows"] == 3000
    with pytest.raises(MonogradeError, match="1 or more, not 0"):
        project.top(0)
    assert "of the top 100" in run(f"export {project.path.as_posix()} {out.as_posix()}")


def test_the_top_ends_where_the_grade_does_once_its_border_is_known(project):
    for _ in range(20):
        answer(project, ids_of(project.next()))
    top, found = project.top(), FAILS[project.graded()["rank"].arg_sort()].cumsum()
    assert [own["rows"] for own in top] == [10, 20, 50, 100, 200]
    assert [own["expected"] for own in top] == pytest.approx(found[[9, 19, 49, 99, 199]], rel=0.2)


def test_numbers_go_out_with_their_intervals_and_come_back_as_answers(tmp_path):
    spec = Spec.from_dict(SPEC.to_dict() | {"number": {"cuts": [-1.0], "order": "down"}})
    project = Project.init(tmp_path / "p.monograde", TABLE, spec)
    assert project.graded()["number"].null_count() == 3000
    assert "Its number" not in str(project.explain(1)["summary"])
    project.run(lambda case: -(case["a"] * case["b"] + case["c"] / 2), 20)
    graded, new = project.graded(), project.graded(TABLE)
    answered = (graded["source"] == "answered").to_numpy()
    number, low, high = graded["number", "number_low", "number_high"].to_numpy().T
    assert number[answered] == pytest.approx(-LOAD[answered], abs=1e-12)
    assert np.mean((low - 1e-9 <= -LOAD) & (high + 1e-9 >= -LOAD)) > 0.9
    assert graded.sort("rank")["number"].is_sorted()
    assert new["number"].to_numpy() == pytest.approx(number)
    row, told = int(answered.argmin()), int(answered.argmax())
    sentence = f"Its number is {about(number[row], low[row], high[row])}."
    assert sentence in project.explain(row + 1)["summary"]
    assert sentence in project.grade_case(TABLE.row(row, named=True))["summary"]
    assert "Its number" not in str(project.explain(told + 1)["summary"])
    again = Project.init(tmp_path / "q.monograde", graded, spec, known="number")
    assert again.progress()["answered"] == 20


def test_a_focused_validation_measures_the_grade_and_weights_its_answers(project, tmp_path):
    graded = project.graded()
    open_rows = (graded["source"] != "answered").to_numpy()
    given, fails = (graded["grade"] == "fail").to_numpy()[open_rows], FAILS[open_rows]
    ids = ids_of(project.next(100, validate=True, focus="FAIL"))
    revision = project.revision
    assert ids_of(Project(project.path).next(10, validate=True, focus="fail")) == ids[:10]
    assert project.revision == revision
    answer(project, ids[:3], validate=True)
    project.next(97, validate=True, focus="fail", out=tmp_path / "sheet.csv")
    sheet = read_table(tmp_path / "sheet.csv")
    assert sheet["id"].cast(pl.String).to_list() == ids[3:]
    grades = [SPEC.grades[int(FAILS[int(id) - 1])] for id in ids[3:]]
    sheet.with_columns(grade=pl.Series(grades)).write_csv(tmp_path / "back.csv")
    project.answer_from(tmp_path / "back.csv")
    project.update(rename_grades={"fail": "unsafe"})

    found = Project(project.path).validation()
    assert (found["asked"], found["old"], found["focus"]["grade"]) == (100, False, "unsafe")
    truth = {"precision": fails[given].mean(), "recall": given[fails].mean(), "share": FAILS.mean()}
    for name, true in truth.items():
        assert found["focus"][name]["low"] <= true <= found["focus"][name]["high"], name
    assert found["focus"]["precision"]["high"] - found["focus"]["precision"]["low"] < 0.3
    assert found["focus"]["share"]["high"] < 0.05
    assert found["right"] / found["asked"] < found["accuracy"]
    assert found["accuracy"] == pytest.approx(np.mean(given == fails), abs=0.01)
    assert "of the rows graded unsafe truly are" in found["message"]


def test_a_validation_without_the_focus_is_another_and_so_is_one_after_a_change(project):
    plain = ids_of(project.next(5, validate=True))
    assert project.revision == 15, "it records nothing"
    focused = ids_of(project.next(5, validate=True, focus="fail"))
    answer(project, focused, validate=True)
    others = ids_of(project.next(5, validate=True))
    assert not set(others) & {*plain, *focused}
    answer(project, others[:2], validate=True)
    assert (project.validation()["asked"], project.validation()["focus"]) == (2, None)
    project.next(validate=True, focus="fail")
    project.add_rule({"a": 0.99, "b": 0.99, "c": 0.9}, at_least="fail")
    answer(project, ids_of(project.next(3, validate=True, focus="fail")), validate=True)
    assert (project.validation()["asked"], project.validation()["old"]) == (3, False)
    assert [entry["kind"] for entry in project.history()].count("focus") == 4


def test_the_commands_take_a_focus(project):
    path = project.path.as_posix()
    assert "Add --validate" in run(f"next {path} --focus fail", status=2)
    with pytest.raises(MonogradeError, match="not a grade"):
        project.next(validate=True, focus="bad")
    shown = run(f"ask {path} --validate 2 --focus fail", input="2\ns\n1\n")
    assert "Validation aimed at fail, on 2 rows" in shown
    assert run_json(f"status {path}")["validation"]["unclear"] == 1
    assert "aiming a validation at fail" in run(f"history {path}")


@pytest.mark.parametrize("hidden", [0, 0.005, 0.01])
def test_the_intervals_hold_even_where_the_model_is_blind_to_some_rows(hidden):
    rng, held = np.random.default_rng(0), []
    for _ in range(100):
        chances = rng.random(5000)
        given = chances > 0.98
        has = (chances + rng.normal(0, 0.01, 5000) > 0.98) | (rng.random(5000) < hidden)
        order, sizes = focused_order(given, chances)
        bands, hits = bands_drawn(sizes, 100), has[order[:100]]
        assert (given[order[:100]] == (bands == 0)).all()
        hits = np.bincount(bands[hits], minlength=len(sizes))
        figures = grade_figures(BandCounts(np.array(sizes), np.bincount(bands), hits, hits))
        truth = has[given].mean(), given[has].mean(), has.sum()
        held.append(
            [low <= true <= high for (_, low, high), true in zip(figures, truth, strict=True)]
        )
    assert (np.mean(held, axis=0) >= 0.9).all()
