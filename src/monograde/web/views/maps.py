"""The table on two columns, summed up so that the map's size does not grow with the table."""

import math

import numpy as np

from monograde.errors import ProjectError
from monograde.learning import SOURCES
from monograde.project import Casebook
from monograde.project.editions.edition import Edition
from monograde.tables import escaped
from monograde.web.views import Json
from monograde.web.views.columns import Axis, axes

BINS_ACROSS, BINS_UP = 16, 12
MOST_FACETS = 36
MOST_GRID_CELLS = 2_000


def bins(axis: Axis, most: int) -> tuple[np.ndarray, list[str]]:
    """Each row's bin, and the bins' labels. Blanks come first.

    A few values get a bin each. Many ordered ones get about `most` equally full bins; of many
    unordered ones, the commonest get a bin each and the others share one.
    """
    heights = axis.heights(axis.plain)
    filled = np.flatnonzero(~np.isnan(heights))
    _, first, inverse, counts = np.unique(
        heights[filled], return_index=True, return_inverse=True, return_counts=True
    )
    group = _commonest if axis.column.kind == "same" else _stretches
    bin_of, labels = group(axis, filled[first], counts, most)
    codes = np.zeros(len(heights), dtype=np.int64)
    codes[filled] = bin_of[inverse]
    if len(filled) < len(heights):
        codes[filled] += 1
        labels.insert(0, "blank")
    return codes, labels


def _commonest(
    axis: Axis, rows: np.ndarray, counts: np.ndarray, most: int
) -> tuple[np.ndarray, list[str]]:
    """The bin of each distinct value, given a row that holds it and how many do."""
    named = len(rows) if len(rows) <= most else most - 1
    kept = np.sort(np.argsort(-counts, kind="stable")[:named])
    bin_of = np.full(len(rows), named)
    bin_of[kept] = np.arange(named)
    labels = [axis.text(row) or "" for row in rows[kept].tolist()]
    return bin_of, labels + [f"{len(rows) - named:,} others"] * (named < len(rows))


def _stretches(
    axis: Axis, rows: np.ndarray, counts: np.ndarray, most: int
) -> tuple[np.ndarray, list[str]]:
    """As `_commonest`, for values in order. "2500+" runs up to the next label."""
    starts = np.arange(len(rows))
    if len(rows) > most:
        even = np.arange(most) * counts.sum() / most
        starts = np.unique(np.cumsum(counts).searchsorted(even, "right"))
    ends = np.append(starts[1:], len(rows))[: len(starts)] - 1
    firsts = short_labels(axis, axis.plain.gather(rows[starts]).to_list())
    labels = [
        first
        + ("" if start == end else "+" if axis.measured else f" to {axis.text(int(rows[end]))}")
        for first, start, end in zip(firsts, starts, ends, strict=True)
    ]
    return starts.searchsorted(np.arange(len(rows)), "right") - 1, labels


def short_labels(axis: Axis, values: list[object]) -> list[str]:
    """Values as text, with long decimals cut to three figures provided that they still differ."""

    def cut(value: object) -> object:
        if not isinstance(value, float) or len(f"{abs(value):.12g}") < 6:
            return value
        return round(value) if abs(value) >= 100 else float(f"{value:.3g}")

    exact = [axis.spell(value) or "" for value in values]
    rounded = (
        min(axis.spell(cut(value)) or "", axis.show(value) or "", key=len) for value in values
    )
    short = [min(pair, key=len) for pair in zip(exact, rounded, strict=True)]
    return short if len(set(short)) == len(short) else exact


def heat_map(book: Casebook, x: str, y: str, narrow: bool = False) -> Json:
    """The commonest grade in each cell of two columns. A grid is sliced by its other columns."""
    edition, columns = book.edition, axes(book.edition)
    if x not in columns or y not in columns:
        raise ProjectError(f"A map takes two of the columns {', '.join(columns)}.")
    grading, n_grades, grid = book.learner.grading(), len(edition.spec.grades), is_product(edition)
    across, x_labels = bins(columns[x], BINS_ACROSS // 2 if narrow and not grid else BINS_ACROSS)
    up, y_labels = bins(columns[y], BINS_UP) if y != x else (np.zeros_like(across), [""])
    shape = (len(y_labels), len(x_labels))
    others = [axis for name, axis in columns.items() if name not in (x, y)]
    most = min(MOST_FACETS, MOST_GRID_CELLS // (shape[0] * shape[1]))
    facet, slices = _facets(others if grid else [], len(across), most)

    cell = np.ravel_multi_index((facet, up, across), (len(slices), *shape))
    size = len(slices) * shape[0] * shape[1]
    by_grade = np.bincount(cell * n_grades + grading.grade, minlength=size * n_grades)
    by_grade = by_grade.reshape(size, n_grades)
    answered = np.bincount(cell[grading.source == SOURCES.index("answered")], minlength=size)
    settled = np.bincount(cell[grading.source != SOURCES.index("estimated")], minlength=size)
    facets: list[Json] = [{"where": where, "cells": []} for where in slices]
    for at in np.flatnonzero(by_grade.any(axis=1)).tolist():
        number, within = divmod(at, shape[0] * shape[1])
        facets[number]["cells"].append(
            {
                "x": within % shape[1],
                "y": within // shape[1],
                "grade": int(by_grade[at].argmax()),  # the commonest
                "rows": int(by_grade[at].sum()),
                "answered": int(answered[at]),
                "settled": int(settled[at]),
            }
        )
    return {
        "x": {"name": x, "labels": x_labels},
        "y": {"name": y if y != x else None, "labels": y_labels},
        "facets": facets,
    }


def is_product(edition: Edition) -> bool:
    """Whether the table is every combination of its columns' values, listed or not, each once."""
    plain = edition.plain
    combinations = math.prod(values.n_unique() for values in escaped(plain))
    return combinations == len(plain) == plain.n_unique()


def _facets(
    others: list[Axis], rows: int, most: int
) -> tuple[np.ndarray, list[list[tuple[str, str]]]]:
    """Each row's facet, and each facet's `where`. Columns that would make too many are pooled."""
    facet = np.zeros(rows, dtype=np.int64)
    slices: list[list[tuple[str, str]]] = [[]]
    for axis in others:
        codes, labels = bins(axis, BINS_UP)
        if len(slices) * len(labels) <= most:
            facet += codes * len(slices)
            slices = [[*where, (axis.name, label)] for label in labels for where in slices]
    return facet, slices
