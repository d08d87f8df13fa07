import numpy as np
import polars as pl
import pytest

from benchmarks.papers import experiments, tables
from benchmarks.papers.__main__ import main


def test_a_chain_is_settled_by_bisection_and_without_inference_row_by_row():
    x = np.arange(96)
    split = experiments.Split("chain", x[:, None], (x >= 40).astype(int), 2, seed=0)
    results = split.compare(["greedy", "random-no-inference"], scored=[16], shares=[50, 100])
    value = {(r.method, r.measure, r.at): r.value for r in results}
    assert len(split.y) == 64
    assert value["greedy", "questions", 50] == 1
    assert value["greedy", "questions", 100] in (6, 7)
    assert value["greedy", "accuracy", 16] == value["all", "accuracy", 0] > 90
    assert value["random-no-inference", "settled", 16] == 25


def test_the_summary_is_the_mean_and_its_standard_error():
    raw = pl.DataFrame([experiments.Result("s", "m", "accuracy", 5, v) for v in (1.0, 3.0)])
    assert tables.summarize(raw) == {("s", "m", "accuracy", 5): pytest.approx((2, 1))}


def test_missing_files_are_named_before_any_work(tmp_path, capsys):
    with pytest.raises(SystemExit):
        main(["--data", str(tmp_path), "--out", str(tmp_path / "out")])
    assert "auto_mpg.csv" in capsys.readouterr().err


def test_one_command_writes_the_tables_and_figures_and_can_redraw_them(data_dir, tmp_path):
    main(["--data", str(data_dir), "--out", str(tmp_path), "--repetitions", "2", "--jobs", "1"])
    text = (tmp_path / "tables.md").read_text(encoding="utf-8")
    assert "| pima | 768 (768) | 2 (2) | 8 (8) | 0.073 (0.07) |" in text
    assert len(list(tmp_path.glob("*.png"))) == 3
    (tmp_path / "tables.md").unlink()
    main(["--redraw", "--out", str(tmp_path)])
    assert (tmp_path / "tables.md").read_text(encoding="utf-8") == text
