"""A quick account of some answers in which a column may push either way: a sum, and knock-outs.

It grades nothing. It has no luck in it and needs no kernel, so it serves to test the spec.
"""

import math
from typing import NamedTuple

import numpy as np

from monograde.models.slopes import SLIPS, Slopes, fit_slopes
from monograde.tables.coding import Cases

COMMON_LEVELS = 10  # of an unordered column, that get an offset
MOST_KNOCK_OUTS = 8
BY_LUCK = 0.003  # the chance that a knock-out is found where there is none


class KnockOut(NamedTuple):
    """The cases at one end of a column never pass a cut, or always do."""

    column: int
    reversed: bool  # whether the best cases are held down, or the worst lifted
    gain: float  # in the log chance of the answers
    rows: np.ndarray


class Sketch:
    """`X` has the columns `names`, and then the levels of unordered ones.

    The knock-outs are found first, and the sum is fitted to the cases that they leave.
    """

    def __init__(self, names: list[str], X: np.ndarray, low: np.ndarray, high: np.ndarray) -> None:
        self.names, self.X, self.low, self.high = names, X, low, high
        self.knock_outs: list[KnockOut] = []
        self.fit = fit_slopes(self.X, low, high)
        while len(self.knock_outs) < MOST_KNOCK_OUTS and (found := self._best_knock_out()):
            self.knock_outs.append(found)
            parts = (np.delete(part, found.rows, 0) for part in (self.X, self.low, self.high))
            self.X, self.low, self.high = parts
            self.fit = fit_slopes(self.X, self.low, self.high)

    def evidence(self, column: int) -> float:
        """That this column's slope is not 0: the root of twice the log likelihood ratio."""
        kept = np.arange(self.X.shape[1]) != column
        starts: list[Slopes | None] = [self.fit._replace(slopes=self.fit.slopes[kept]), None]
        fits = (fit_slopes(self.X[:, kept], self.low, self.high, start) for start in starts)
        return math.sqrt(2 * max(self.fit.log_chance - max(fit.log_chance for fit in fits), 0))

    def against(self, column: int) -> float:
        """How much likelier the answers are if this column pushes the other way, as a logarithm."""
        own = [found for found in self.knock_outs if found.column == column]
        gain = sum(found.gain if found.reversed else -found.gain for found in own)
        return float(gain - np.sign(self.fit.slopes[column]) * self.evidence(column) ** 2 / 2)

    def _best_knock_out(self) -> KnockOut | None:
        """If it gains more than any would by luck (Ville's inequality)."""
        gains = self._gains()
        if not gains.size or not self.names:
            return None
        best, n = None, len(gains)
        needed = math.log(2 * gains.shape[1] * len(self.names) / BY_LUCK)
        for column, values in enumerate(self.X.T[: len(self.names)]):
            for from_top in (False, True):
                order = np.argsort(-values if from_top else values, kind="stable")
                ends = np.flatnonzero(np.diff(values[order]))
                ends = ends[ends < 0.6 * n]
                if (sums := gains[order].cumsum(axis=0)[ends]).max(initial=0) > needed:
                    end, kind = np.unravel_index(sums.argmax(), sums.shape)
                    needed, caps = float(sums.max()), kind < gains.shape[1] // 2
                    best = KnockOut(column, caps == from_top, needed, order[: ends[end] + 1])
        return best

    def _gains(self) -> np.ndarray:
        """(answers, 2 cuts): how much likelier each would be if held under each cut, then over."""
        fit, cuts = self.fit, np.arange(1, len(self.fit.cuts) + 1)
        under, over = (
            fit.edges.searchsorted(end, "right")[:, None] for end in (self.low, self.high)
        )
        enters, leaves = fit.passing(self.X, under[:, 0], over[:, 0] + 1)[..., None]
        capped = enters * (under < cuts) - leaves * (over + 1 < cuts)
        lifted = np.maximum(enters, under <= cuts) - np.maximum(leaves, over < cuts)
        guess = SLIPS / (len(cuts) + 1)
        return np.log((np.hstack([capped, lifted]) + guess) / (enters - leaves + guess))


def regressors(cases: Cases) -> tuple[list[str], np.ndarray]:
    """The ordered columns that vary, and a matrix: those columns, then unordered ones' levels."""
    ordered: dict[str, np.ndarray] = {}
    levels = []
    for feature, values in zip(cases.coding.features, cases.values.T, strict=True):
        distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        if feature.unordered:
            common = distinct[np.argsort(-counts, kind="stable")[:COMMON_LEVELS]]
            levels += [_standard(1.0 * (values == level)) for level in common[1:]]
        elif len(distinct) > 1:
            ordered[feature.column] = ordered.get(feature.column, 0) + regressor(values)
    columns = [*map(_standard, ordered.values()), *levels]
    return list(ordered), np.array(columns).reshape(-1, len(cases)).T


def regressor(values: np.ndarray) -> np.ndarray:
    """A standardised blend of a feature's ranks and its values, in which a blank is the mean."""
    known, blend = ~np.isnan(values), np.zeros(len(values))
    distinct, which, counts = np.unique(values[known], return_inverse=True, return_counts=True)
    if len(distinct) > 1:
        ranks, plain = counts.cumsum() - counts / 2, distinct / np.abs(distinct).max()
        blend[known] = _standard(ranks[which]) + _standard(_standard(plain[which]).clip(-3, 3))
    return _standard(blend)


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / max(values.std(), 1e-300)
