"""The figures of a validation that is aimed at one grade."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from monograde.figures import counted, percent
from monograde.learning.claims.focus import (
    BandCounts,
    Interval,
    bands_drawn,
    grade_figures,
    weighted_share,
)
from monograde.project.shapes import Estimate, Focus

IN_DOUBT = {False, True}


def focused_figures(
    focus: Mapping[str, Any], said: Mapping[int, tuple[set[bool], set[bool]]], drawn: int
) -> tuple[Interval, Focus]:
    """The share of right grades, and the figures of the grade itself.

    `said` has, by place in the draw, whether the row's grade may have been right, and whether it
    may have the grade in focus.
    """
    sizes = np.array(focus["sizes"])
    bands = bands_drawn(focus["sizes"], drawn)

    def tally(which: int) -> BandCounts:
        found = [said[at][which] if at in said else IN_DOUBT for at in range(1, drawn + 1)]
        flags = [True] * drawn, [own == {True} for own in found], [True in own for own in found]
        return BandCounts(sizes, *(np.bincount(bands[own], minlength=len(sizes)) for own in flags))

    precision, recall, rows = grade_figures(tally(1))
    share = Interval(*((own + focus["known"]) / focus["rows"] for own in rows))
    return weighted_share(tally(0)), Focus(
        grade=focus["grade"],
        precision=precision and _estimate(precision),
        recall=recall and _estimate(recall),
        share=_estimate(share),
    )


def focused_message(focus: Focus, asked: int) -> str:
    grade = focus["grade"]
    parts = [f"Validation aimed at {grade}, on {counted(asked, 'row')}, with 95% intervals:"]
    if precision := focus["precision"]:
        parts.append(f"{_in_words(precision)} of the rows graded {grade} truly are.")
    if recall := focus["recall"]:
        parts.append(f"{_in_words(recall)} of the rows that truly are {grade} were found.")
    return " ".join([*parts, f"{_in_words(focus['share'])} of the table is {grade}."])


def _estimate(found: Interval) -> Estimate:
    return Estimate(share=found.share, low=found.low, high=found.high)


def _in_words(found: Estimate) -> str:
    return f"{percent(found['share'])} ({percent(found['low'])} to {percent(found['high'])})"
