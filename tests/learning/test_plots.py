"""The plots and the notebook summary."""

import io
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from matplotlib.figure import Figure

from monograde import Learner, Spec
from monograde.errors import MonogradeError
from monograde.learning import Answer, plots
from monograde.learning.plots.progress import settled_over_time
from monograde.learning.plots.scatter import MAX_POINTS

COLUMNS = {
    r"cost $\bad{$": "down",
    "level": ["$a^{", "b$ $^"],
    "zone": "same",
    "day": "up",
    "cover": {"chains": [["none", "car"], ["none", "friend"]], "blank": "lowest"},
}


@pytest.fixture(scope="module")
def learner():
    rng = np.random.default_rng(0)
    cells = [
        rng.integers(100, 900, 60),
        rng.choice(COLUMNS["level"], 60),
        rng.choice(["north", "south", ""], 60),
        np.datetime64("2024-01-01") + rng.integers(0, 300, 60),
        rng.choice(["none", "car", "friend", ""], 60),
    ]
    table = pl.DataFrame(dict(zip(COLUMNS, cells, strict=True)))
    spec = Spec.from_dict({"grades": ["_$x^$", "<b>"], "columns": COLUMNS})
    learner = Learner(table, spec=spec, strategy="greedy")
    for _ in range(10):
        row = learner.ask()
        learner.tell(row, spec.grades[int(cells[0][row] < 500)])
    return learner


def drawn_text(figure):
    """Render the figure, as a formula in a label would prevent, and give its labels."""
    figure.savefig(io.BytesIO(), format="png", dpi=30)
    texts = figure.findobj(lambda artist: hasattr(artist, "get_text"))
    return {text.get_text().replace(r"\$", "$") for text in texts}


def test_the_map_draws_each_row_by_source_and_labels_in_the_users_words(learner):
    ax = Figure().subplots()
    assert learner.plot_map(0, " LEVEL", ax) is ax
    progress = learner.progress()
    counts = [len(points.get_offsets()) for points in ax.collections]
    assert counts == [progress.estimated, progress.implied, progress.answered]
    assert {r"cost $\bad{$", "$a^{", "b$ $^", "_$x^$"} <= drawn_text(ax.figure)
    costs = [float(label.get_text()) for label in ax.get_xticklabels()]
    assert costs == sorted(costs, reverse=True) and min(costs) > 0


def test_the_map_takes_two_different_columns_and_names_an_unknown_one(learner):
    ax = learner.plot_map(ax=Figure().subplots())
    assert ax.get_xlabel().startswith("cost") and ax.get_ylabel() != ax.get_xlabel()
    with pytest.raises(MonogradeError, match=r"'costs'.*level, zone"):
        learner.plot_map("costs")


def test_a_big_table_is_sampled_but_keeps_its_answered_rows():
    learner = Learner(np.random.default_rng(0).random((3 * MAX_POINTS, 2)), 2)
    learner.replay(Answer(row, 0, 0) for row in range(5))
    ax = learner.plot_map(ax=Figure().subplots())
    counts = [len(points.get_offsets()) for points in ax.collections]
    assert (sum(counts), counts[-1]) == (MAX_POINTS, 5)
    assert ax.get_title("right") == "4,000 of 12,000 rows"


def test_curves_get_a_panel_for_each_feature_or_the_strongest_if_axes_are_few(learner):
    figure = Figure()
    axes = learner.plot_curves(plots.curve_axes(learner, figure))
    for ax, curve in zip(axes, learner.curves(), strict=True):
        assert np.array_equal(ax.lines[0].get_ydata(), curve.effect)
    assert {"north", "friend", "blank"} <= drawn_text(figure)
    (only,) = learner.plot_curves(Figure().subplots())
    assert only.get_xlabel().startswith("cost")


def test_progress_retraces_the_counts_after_each_answer():
    X = np.random.default_rng(0).integers(0, 8, (200, 2))
    learner = Learner(X, 3, strategy="random-no-inference")
    counts = [(0, 0)]
    for turn in range(25):
        row = learner.ask()
        grade = int(X[row].sum() // 5)
        learner.tell(row, (grade, min(grade + (turn % 4 == 3), 2)))
        counts.append(learner.progress()[1:3])
    assert list(zip(*settled_over_time(learner), strict=True)) == counts


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("X", [[[1.0]], [[1, np.nan], [2, np.nan]], [[1], [2], [3], [4], [5]]])
def test_every_plot_copes_with_tiny_tables_and_with_answers_that_clash(X):
    learner = Learner(X, 2)
    for row in range(len(X) + 1):
        figure = Figure()
        axes = figure.subplots(3)
        learner.plot_map(ax=axes[0])
        learner.plot_curves(axes[1:2])
        learner.plot_progress(axes[2])
        assert {"x0", "answers"} <= drawn_text(figure)
        answered, implied = settled_over_time(learner)
        assert (answered[-1], implied[-1]) == learner.progress()[1:3]
        if row < len(X):
            learner.tell(row, 1 - row % 2)


def test_pyplot_is_loaded_only_when_no_axes_are_given():
    script = """
import sys
from matplotlib.figure import Figure
from monograde import Learner
learner = Learner([[1, 2], [2, 1]], 2)
ax = Figure().subplots()
learner.plot_map(ax=ax), learner.plot_curves([ax]), learner.plot_progress(ax)
assert "matplotlib.pyplot" not in sys.modules
learner.plot_map(), learner.plot_curves(), learner.plot_progress()
assert len(sys.modules["matplotlib.pyplot"].get_fignums()) == 3
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_summary_gives_the_counts_and_escapes_the_grades(learner):
    html = learner._repr_html_()
    assert f"<b>{learner.progress().implied}</b> implied" in html
    assert "_$x^$ &lt; &lt;b&gt;" in html
