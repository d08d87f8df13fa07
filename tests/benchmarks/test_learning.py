import pytest

from benchmarks.datasets import Dataset
from benchmarks.learning import experiments
from benchmarks.learning.__main__ import main
from monograde import Spec
from tests.learning.slow import noisy_case


@pytest.mark.parametrize("method", experiments.METHODS)
def test_every_method_learns_an_easy_table(method):
    X, y, _ = noisy_case(0, rows=150, noise=0, k=3)
    data = Dataset(None, Spec.from_flags(["a", "b", "c"], [], ["0", "1", "2"]), X, y)
    rows = experiments.few_answers(method, data, seed=0)
    assert [row["asked"] for row in rows] == [5, 10, 20, 50]
    assert len(rows[-1]["right"]) == 50 and sum(rows[-1]["right"]) >= 38


def test_one_command_prints_every_table(data_dir, capsys):
    main(["--data", str(data_dir), "--repetitions", "1", "--jobs", "1"])
    printed = capsys.readouterr().out
    assert printed.count("| --- |\n") == 7 and "nan" not in printed
