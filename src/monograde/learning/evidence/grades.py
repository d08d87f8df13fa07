"""The grades of the table's own rows, in which answered rows keep their answers."""

from typing import NamedTuple

import numpy as np

from monograde.learning.evidence.state import State
from monograde.models.estimates import Numbers
from monograde.models.frozen import ANSWERED, IMPLIED, Grading
from monograde.models.frozen import SOURCES as SOURCES


class Progress(NamedTuple):
    """Rows by source, and the number of pairs that clash."""

    rows: int
    answered: int
    implied: int
    estimated: int
    clashes: int


def progress(state: State) -> Progress:
    """The counts, which need no model."""
    sources = state.sources
    answered, implied = (int(np.count_nonzero(sources == kind)) for kind in (ANSWERED, IMPLIED))
    estimated = len(sources) - answered - implied
    return Progress(len(sources), answered, implied, estimated, state.standing.n_clashes)


def grade_rows(state: State, rows: np.ndarray | None = None) -> Grading:
    """The grading of these rows of the table, or of all."""
    cases, own = state.pool.cases, state.standing.own
    model = state.standing.model
    rows, cases = (np.arange(len(cases)), cases) if rows is None else (rows, cases.take(rows))
    place = np.full(len(state.pool.cases) + 1, -1)  # The last is for a rule, which has no row.
    place[rows] = np.arange(len(rows))
    grading = model.grading_own(cases, place)
    at = np.flatnonzero(np.isin(rows, own.row))
    answer = own.row.searchsorted(rows[at])
    grading.grade[at] = np.clip(grading.grade[at], own.low[answer], own.high[answer])
    grading.confidence[at] = grading.chances[at, grading.grade[at]]
    grading.clash[at] = np.isin(rows[at], state.standing.clashing_rows)
    grading.source[:] = state.sources[rows]
    return grading


def number_rows(state: State, rows: np.ndarray, predicted: np.ndarray) -> Numbers:
    """The numbers of these rows of the table, which have the `predicted` grades."""
    found = state.standing.model.numbers(state.pool.cases.take(rows), predicted)
    sign = cuts.sign if (cuts := state.standing.log.cuts) else 1
    return Numbers(*(sign * own_heights(state, rows, sign * part) for part in found))


def own_heights(state: State, rows: np.ndarray, estimates: np.ndarray) -> np.ndarray:
    """For each of these rows, the height that it was answered with, or else its estimate."""
    own = state.standing.own
    at = np.flatnonzero(np.isin(rows, own.row[~np.isnan(own.height)]))
    heights = estimates.copy()
    heights[at] = own.height[own.row.searchsorted(rows[at])]
    return heights
