import numpy as np
import polars as pl
import pytest

from benchmarks.learning import experiments, reports, runs
from benchmarks.learning.__main__ import main
from benchmarks.learning.problems import KINDS
from benchmarks.learning.unseen import load_unseen
from monograde.order import clash_counts
from tests.learning.slow import noisy_case


@pytest.mark.parametrize("method", runs.METHODS)
def test_every_method_learns_an_easy_table(method):
    rows = runs.few_answers(noisy_case(0, rows=150, noise=0, k=3), 0, (5, 50), method)
    assert [row["asked"] for row in rows] == [5, 50]
    assert len(rows[-1]["right"]) == 50 and sum(rows[-1]["right"]) >= 38


@pytest.mark.parametrize("kind", KINDS)
def test_made_up_problems_are_monotone(kind):
    for seed in range(3):
        X, y, n_grades = KINDS[kind](np.random.default_rng(seed))
        ranks = np.column_stack([np.unique(c, return_inverse=True)[1] for c in X.T])
        assert not np.any(clash_counts(ranks, y, y))
        assert y.min() < y.max() < n_grades


def test_advice_to_stop_is_judged_by_the_twenty_answers_after_its_first_time():
    runs = {"early": (10, 5, 1), "right": (10, 8, 1)}
    raw = pl.DataFrame(
        {"table": table, "seed": 0, "asked": asked, "error": error, "f1": 50, "stop": True}
        for table, errors in runs.items()
        for asked, error in zip((20, 40, 60), errors, strict=True)
    )
    assert reports.stopping(raw).endswith("| 2 of 2 | 20.0 | 1 |")


def test_one_command_prints_every_table(tmp_path, capsys, monkeypatch):
    X, y, _ = noisy_case(0, rows=45, noise=0, k=3)
    pl.DataFrame(X, schema=list("abc")).with_columns(truth=y, truth_monotone=y).write_csv(
        tmp_path / "small.csv"
    )
    spec = 'grades = ["0", "1", "2"]\n[columns]\na = "up"\nb = "up"\nc = "up"\n'
    (tmp_path / "small.toml").write_text(spec)
    for name, experiment in experiments.EXPERIMENTS.items():
        # The rivals would run out of rows to ask about.
        ours = [r for r in experiment.runs if "method" not in str(r) or "'monograde'" in str(r)]
        small = experiment._replace(tables=[3] if name == "reversed" else ["small"], runs=ours)
        monkeypatch.setitem(experiments.EXPERIMENTS, name, small)
    main(["--data", str(tmp_path), "--repetitions", "1", "--jobs", "1"])
    printed = capsys.readouterr().out
    assert printed.count("| --- |\n") == len(experiments.EXPERIMENTS) + 2 and "nan" not in printed


def test_an_outcome_is_read_as_recorded_with_its_columns_turned(tmp_path):
    (tmp_path / "ISLR").mkdir()
    lines = "default,balance,income\nYes,1,5\nNo,2,4\nNo,NA,3\n"
    (tmp_path / "ISLR" / "Default.csv").write_text(lines)
    X, y, n_grades = load_unseen(tmp_path, "ISLR/Default")
    assert (X.tolist(), y.tolist(), n_grades) == ([[1, -5], [2, -4]], [1, 0], 2)
