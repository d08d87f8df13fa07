import numpy as np
import pytest

from benchmarks.simulators.__main__ import main
from benchmarks.simulators.experiments import accuracy
from benchmarks.simulators.problems import MADE_UP, STANDARD, beam, runs


@pytest.mark.parametrize("simulator", STANDARD + MADE_UP)
def test_the_simulators_are_monotone(simulator):
    X, y = runs(simulator, 600, 0)
    below = (X[:, None] <= X).all(axis=2)
    assert below.sum() > 2 * len(X) and (y[:, None] <= y)[below].all()


def test_both_methods_learn_a_smooth_simulator():
    last = [row["score"] for row in accuracy(beam, 0) if row["runs"] == 40]
    assert len(last) == 2 and np.max(last) < 3


def test_the_command_prints_a_table(capsys):
    main(["--only", "noisy", "--simulators", "beam", "--repetitions", "1"])
    assert "| mean of the first eight" in capsys.readouterr().out
