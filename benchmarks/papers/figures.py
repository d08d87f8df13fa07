"""Figures 1 to 3 of Soons and Feelders. Bands are one standard error either side."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from benchmarks.papers.experiments import COMPARABILITIES, CURVE
from benchmarks.papers.tables import Summary

STYLES = {
    "greedy": {"color": "#0072b2", "marker": "o"},
    "gbs": {"color": "#009e73", "marker": "D"},
    "random": {"color": "#d55e00", "marker": "s"},
    "random-no-inference": {"color": "#777777", "marker": "^"},
}
PANELS = {
    "settled": "Pool settled (%)",
    "accuracy": "Test accuracy (%), from settled rows",
    "partial": "Test accuracy (%), from ranges too",
}


def draw(summary: Summary, folder: Path) -> None:
    by_comparability = [(c, f"normal 4 {c}", 7) for c in COMPARABILITIES]
    drawings = [
        ("2 grades, half of a 50 by 50 matrix", "Questions", _by_questions("matrix 0.5")),
        ("7 grades, 200 rows, comparability 0.5", "Questions", _by_questions("normal 7 0.5")),
        ("4 grades, 200 rows, 7 questions", "Comparability", by_comparability),
    ]
    for number, (title, axis, points) in enumerate(drawings, start=1):
        figure = _figure(summary, axis, points)
        figure.suptitle(f"Figure {number}: {title}")
        figure.savefig(folder / f"papers-figure-{number}.png", dpi=85)


def _by_questions(setting: str) -> list[tuple[float, str, int]]:
    return [(count, setting, count) for count in CURVE]


def _figure(summary: Summary, axis: str, points: Sequence[tuple[float, str, int]]) -> Figure:
    """A panel for each measure taken. A point is its x, its setting and its number of questions."""
    x = [point[0] for point in points]
    _, setting, count = points[0]
    measures = [measure for measure in PANELS if (setting, "greedy", measure, count) in summary]
    methods = [method for method in STYLES if (setting, method, "settled", count) in summary]
    figure = Figure(figsize=(11, 3.8), layout="constrained")
    panels = figure.subplots(1, len(measures))
    for ax, measure in zip(panels, measures, strict=True):
        for method in methods:
            mean, error = np.transpose([summary[s, method, measure, at] for _, s, at in points])
            ax.plot(x, mean, label=method, markersize=3.5, **STYLES[method])
            ax.fill_between(
                x, mean - error, mean + error, color=STYLES[method]["color"], alpha=0.2, linewidth=0
            )
        if measure != "settled":
            best = [summary[s, "all", "accuracy", 0][0] for _, s, _ in points]
            ax.plot(x, best, "k--", linewidth=1, label="whole pool graded")
        ax.set(xlabel=axis, ylabel=PANELS[measure])
        ax.grid(alpha=0.25)
        ax.spines[["top", "right"]].set_visible(False)
    if len(panels) == 3:
        panels[2].sharey(panels[1])
    figure.legend(
        *panels[-1].get_legend_handles_labels(), loc="outside lower center", ncols=5, frameon=False
    )
    return figure
