"""`simulate`, in Python and as a command. Its Dask twin is in tests/project/test_applying.py."""

import numpy as np
import polars as pl
import pytest

from monograde import Learner, Spec
from monograde.errors import MonogradeError
from monograde.learning.simulation import checkpoints, simulate
from tests.cli.terminal import run, run_json

X = np.random.default_rng(0).integers(0, 6, (60, 2))
TRUTH = X.sum(axis=1) // 4
TABLE = pl.DataFrame({"a": X[:, 0], "b": X[:, 1], "known": TRUTH})
SPEC = Spec.from_flags(["a,b"], None, "0,1,2")


def test_a_run_is_what_a_learner_does_by_hand():
    result = simulate(TABLE, SPEC, "known", ["random"], budget=7, repeats=2, random_state=4)
    learner = Learner(X, 3, strategy="random", random_state=5)
    for _ in range(7):
        row = learner.ask()
        learner.tell(row, TRUTH[row])
    (curve,) = result.curves
    assert result.questions == (1, 2, 5, 7)
    assert curve.right[1, -1] == np.mean(learner.grading().grade == TRUTH)
    assert curve.settled[1, -1] == np.mean(learner.lower == learner.upper)
    assert np.allclose(curve.standard_error, curve.right.std(axis=0, ddof=1) / np.sqrt(2))


def test_the_specs_expected_shares_reach_the_learner():
    class Noting:
        def choose(self, state, rng):
            seen.append(state.pool.table.shares)
            return state.open[0]

    seen, spec = [], Spec.from_dict(SPEC.to_dict() | {"shares": {"2": 0.05}})
    simulate(TABLE, spec, "known", [Noting()], budget=1, repeats=1)
    assert seen == [{2: 0.05}]


def test_a_run_that_finishes_early_is_wholly_right():
    (curve,) = simulate(TABLE, SPEC, "known", ["greedy"], budget=500, repeats=1).curves
    assert curve.asked[0] < 36
    assert curve.right[0, -1] == curve.settled[0, -1] == 1


def test_two_processes_give_the_same_result_and_report_progress():
    calls, settings = [], {"budget": 4, "repeats": 2}
    shared = simulate(TABLE, SPEC, "known", **settings, jobs=2, progress=lambda *n: calls.append(n))
    assert shared.to_dict() == simulate(TABLE, SPEC, "known", **settings).to_dict()
    assert calls == [(done, 6) for done in range(1, 7)]


def test_a_users_strategy_runs_on_a_sample_of_the_rows_with_a_known_grade():
    class FirstOpen:
        def choose(self, state, rng):
            return state.open[0] if len(state.open) else None

    table = TABLE.with_columns(known=pl.when(pl.col("a") > 0).then("known"))
    settings = {"budget": 2, "repeats": 1}
    result = simulate(table, SPEC, "known", [FirstOpen()], **settings)
    assert (result.rows, result.table_rows) == ((X[:, 0] > 0).sum(), 60)
    assert result.curves[0].strategy == "FirstOpen"
    assert simulate(table, SPEC, "known", ["random"], **settings, max_rows=20).rows == 20


def test_checkpoints_rise_by_ones_twos_and_fives():
    assert checkpoints(1) == (1,)
    assert checkpoints(100) == (1, 2, 5, 10, 20, 50, 100)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"strategies": ["gredy"]}, "no strategy"),
        ({"strategies": ["auto", "auto"]}, "only once"),
        ({"budget": 0}, "budget"),
        ({"known": "knwon"}, "Did you mean"),
        ({"table": TABLE.with_columns(known=None)}, "holds no grade"),
    ],
)
def test_a_mistake_names_its_cause(change, cause):
    with pytest.raises(MonogradeError, match=cause):
        simulate(**{"table": TABLE, "spec": SPEC, "known": "known"} | change)


def test_the_command_gives_a_table_json_and_a_plot(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.write_csv("t.csv")
    command = "simulate t.csv --up a,b --grades 0,1,2 --known known --budget 3 --repeats 2"
    data = run_json(f"{command} --plot curves.png")
    assert list(data["strategies"]) == ["auto", "greedy", "random"]
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
    assert f"{data['strategies']['greedy']['right'][-1]:.1%}" in run(command)
    assert ".png" in run(f"{command} --plot t.csv", status=2)
    assert "no folder" in run(f"{command} --plot nowhere/curves.png", status=2)
