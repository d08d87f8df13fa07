"""The mosaic, the map and the curves, summed up so that their size does not grow with the table."""

import re

import numpy as np

from monograde.learning import SOURCES
from monograde.project import Project
from monograde.web import Json
from monograde.web.columns import Axis, axes, is_grid

MOST_TILES = 400
BINS_ACROSS, BINS_UP = 16, 12
MOST_FACETS = 36
MOST_GRID_CELLS = 2_000
MOST_TICKS = 5


def tiles(project: Project) -> list[Json | None]:
    """A fixed sample of the rows, from low to high: the settled grade of each, or None.

    It needs no model, and it names no row.
    """
    learner = project.learner
    n = len(learner.cases)
    rows = np.random.default_rng(0).choice(n, min(n, MOST_TILES), replace=False)
    values = learner.cases.values[rows][:, ~learner.cases.coding.unordered]
    height = (values[:, None] > values[None]).sum(axis=(1, 2))
    height -= (values[:, None] < values[None]).sum(axis=(1, 2))
    rows = rows[np.argsort(height, kind="stable")]
    given = {answer.row: answer.low for answer in learner.answers if answer.low == answer.high}
    lower, upper, trusted = learner.lower[rows], learner.upper[rows], learner.trusted

    def tile(row: int, low: int, high: int) -> Json | None:
        if row in given:
            return {"grade": int(given[row]), "answered": True}
        return {"grade": low, "answered": False} if trusted and low == high else None

    return list(map(tile, rows.tolist(), lower.tolist(), upper.tolist()))


def bins(axis: Axis, most: int) -> tuple[np.ndarray, list[str]]:
    """Each row's bin, and the bins' labels.

    A few values get a bin each, and many get about `most` equally full ones. Blanks come first.
    """
    places = axis.places()
    filled = np.flatnonzero(~np.isnan(places))
    distinct, first, counts = np.unique(places[filled], return_index=True, return_counts=True)
    starts = np.arange(len(distinct))
    if len(distinct) > most:
        starts = np.unique(
            np.cumsum(counts).searchsorted(np.arange(most) * len(filled) / most, "right")
        )
    labels = _rounded([axis.text(row) or "" for row in filled[first[starts]].tolist()])
    wide = np.diff(starts, append=len(distinct)) > 1
    labels = [
        f"{label}+" if is_wide else label for label, is_wide in zip(labels, wide, strict=True)
    ]
    codes = np.zeros(len(places), dtype=np.int64)
    codes[filled] = distinct[starts].searchsorted(places[filled], "right") - 1
    if len(filled) < len(places):
        codes[filled] += 1
        labels.insert(0, "blank")
    return codes, labels


def _rounded(labels: list[str]) -> list[str]:
    """Plain decimals cut to three figures, provided that they still differ."""

    def cut(label: str) -> str:
        if not re.fullmatch(r"-?\d+\.\d{4,}|-?\d{4,}\.\d+", label):
            return label
        return f"{float(label):.0f}" if abs(float(label)) >= 100 else f"{float(label):.3g}"

    short = list(map(cut, labels))
    return short if len(set(short)) == len(short) else labels


def heat_map(project: Project, x: Axis, y: Axis, narrow: bool) -> Json:
    """The commonest grade in each cell of two columns. A grid is sliced by its other columns."""
    grading, n_grades = project.learner.grading(), len(project.spec.grades)
    grid = is_grid(project)
    across, x_labels = bins(x, BINS_ACROSS // 2 if narrow and not grid else BINS_ACROSS)
    up, y_labels = bins(y, BINS_UP) if y.name != x.name else (np.zeros_like(across), [""])
    shape = (len(y_labels), len(x_labels))
    others = [axis for name, axis in axes(project).items() if name not in (x.name, y.name)]
    most = min(MOST_FACETS, MOST_GRID_CELLS // (shape[0] * shape[1]))
    facet, titles = _facets(others if grid else [], len(across), most)

    cell = np.ravel_multi_index((facet, up, across), (len(titles), *shape))
    size = len(titles) * shape[0] * shape[1]
    by_grade = np.bincount(cell * n_grades + grading.grade, minlength=size * n_grades)
    by_grade = by_grade.reshape(size, n_grades)
    answered = np.bincount(cell[grading.source == SOURCES.index("answered")], minlength=size)
    settled = np.bincount(cell[grading.source != SOURCES.index("estimated")], minlength=size)
    facets: list[Json] = [{"title": title, "cells": []} for title in titles]
    for place in np.flatnonzero(by_grade.any(axis=1)).tolist():
        number, within = divmod(place, shape[0] * shape[1])
        facets[number]["cells"].append(
            {
                "x": within % shape[1],
                "y": within // shape[1],
                "grade": int(by_grade[place].argmax()),
                "rows": int(by_grade[place].sum()),
                "answered": int(answered[place]),
                "settled": int(settled[place]),
            }
        )
    return {
        "x": {"name": x.name, "labels": x_labels},
        "y": {"name": y.name if y.name != x.name else None, "labels": y_labels},
        "facets": facets,
    }


def _facets(others: list[Axis], rows: int, most: int) -> tuple[np.ndarray, list[str]]:
    """Each row's facet, and the facets' titles. Columns that would make too many are pooled."""
    facet, titles = np.zeros(rows, dtype=np.int64), [""]
    for axis in others:
        codes, labels = bins(axis, BINS_UP)
        if len(titles) * len(labels) <= most:
            facet += codes * len(titles)
            titles = [f"{title} · {axis.name}: {label}" for label in labels for title in titles]
    return facet, [title.removeprefix(" · ") for title in titles]


def curves(project: Project) -> list[Json]:
    """Each curve in the unit square, all to one height scale, with values rising to the right."""
    found = [curve for curve in project.learner.curves() if len(curve.values) > 1]
    spans = np.array([np.ptp(curve.effect) for curve in found])
    if not project.learner.answers or not spans.any():
        return []
    drawn = []
    for (feature, values, effect), span in zip(found, spans, strict=True):
        heights = (effect - effect.min()) / spans.max()
        at = (feature.sign * values - np.min(feature.sign * values)) / np.ptp(values)
        order = np.argsort(at)
        ticks = order if feature.words and len(order) <= MOST_TICKS else order[[0, -1]]
        labels = _rounded([feature.label(value) for value in values[ticks]])
        drawn.append(
            {
                "name": feature.column,
                "share": float(span / spans.sum()),
                "joined": not feature.unordered,
                "points": np.column_stack([at, heights])[order].round(4).tolist(),
                "ticks": list(zip(at[ticks].tolist(), labels, strict=True)),
            }
        )
    return drawn
