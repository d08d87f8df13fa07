"""The table's columns on the scales that a surface reads. Each has mean 0 in the table."""

from dataclasses import dataclass

import numpy as np

PLAIN, LOGS, STEPS = range(3)  # the scales
KNOTS = (0.02, 0.2, 0.4, 0.6, 0.8, 0.98)  # shares of the rows, between which a column has ramps
LEVELS = 48  # of all unordered columns together, the commonest that get an input
FAR = 30  # deviations, beyond which an input counts no further


@dataclass(frozen=True)
class Inputs:
    """On every scale they are the ordered columns that vary, and then the common unordered levels.

    `LOGS` has the logarithms of those columns that never change sign. `STEPS` is `PLAIN` followed
    by ramps, whose weighted sum is any rising curve: the cone of Strijov and Kuznetsov. Last come
    two inputs for each column with blanks: one by which a blank adds, and one by which it takes.
    """

    ordered: np.ndarray  # the columns, by position
    size: np.ndarray  # of each one's largest value
    side: np.ndarray  # 1 or -1 if it has only that sign, and otherwise 0
    least: np.ndarray  # what is added to its size before the logarithm is taken
    levels: np.ndarray  # (2, any): a column and a code
    ramps: np.ndarray  # (3, any): an index into `ordered`, and where the ramp starts and ends
    with_blanks: np.ndarray  # the columns that have some, by position
    centres: tuple[np.ndarray, ...] = ()  # by scale
    spreads: tuple[np.ndarray, ...] = ()

    @classmethod
    def of(cls, pool: np.ndarray, unordered: np.ndarray, has_blanks: np.ndarray) -> "Inputs":
        """Cut from a random sample of the table. The two masks are over its columns."""
        known = [np.sort(values[~np.isnan(values)]) for values in pool.T]
        varied = [j for j, own in enumerate(known) if len(own) and own[0] < own[-1]]
        ordered = np.array([j for j in varied if not unordered[j]], np.int64)
        size = np.array([np.abs(known[j]).max() for j in ordered])
        plain = [known[j] / largest for j, largest in zip(ordered, size, strict=True)]
        side = np.array([int(own[0] >= 0) - int(own[-1] <= 0) for own in plain])
        least = [np.quantile(np.abs(own[own != 0]), 0.1) * (own == 0).any() for own in plain]
        levels = [
            (j, code)
            for j in varied
            if unordered[j]
            for code in _commonest(known[j], max(LEVELS // unordered.sum(), 2))
        ]
        ramps = [(i, *ends) for i, own in enumerate(plain) for ends in _ramps(own)]
        lists = np.array(levels).reshape(-1, 2).T, np.array(ramps).reshape(-1, 3).T
        parts = ordered, size, side, np.array(least), *lists, np.flatnonzero(has_blanks)
        raw = [cls(*parts)._raw(pool, scale) for scale in (PLAIN, LOGS, STEPS)]
        centres, spreads = (tuple(f(own, axis=0) for own in raw) for f in (np.nanmean, np.nanstd))
        spreads = tuple(
            np.where(np.arange(len(s)) < len(ordered), s + 1e-300, 0.5) for s in spreads
        )
        return cls(*parts, centres, spreads)

    @property
    def log_spreads(self) -> np.ndarray:
        """By what factor each ordered column varies, as a logarithm; NaN if it changes sign."""
        return np.where(self.side != 0, self.spreads[LOGS][: len(self.ordered)], np.nan)

    def read(self, values: np.ndarray, scale: int, worth: float = 1.0) -> np.ndarray:
        """(rows, inputs). A blank is the mean, and counts by `worth` in its own two inputs."""
        inputs = (self._raw(values, scale) - self.centres[scale]) / self.spreads[scale]
        inputs[np.isnan(inputs)] = 0
        blank = worth * np.isnan(values[:, self.with_blanks])
        return np.ascontiguousarray(np.hstack([inputs.clip(-FAR, FAR, out=inputs), blank, -blank]))

    @np.errstate(over="ignore", invalid="ignore")
    def _raw(self, values: np.ndarray, scale: int) -> np.ndarray:
        plain = values[:, self.ordered] / self.size
        columns, codes = self.levels
        cells = values[:, columns.astype(np.int64)]
        parts = [plain, np.where(np.isnan(cells), np.nan, cells == codes)]
        if scale == LOGS:
            logs = self.side * np.log(np.maximum(self.side * plain + self.least, 1e-300))
            parts[0] = np.where(self.side != 0, logs, plain)
        if scale == STEPS:
            column, start, end = self.ramps
            parts.append(((plain[:, column.astype(np.int64)] - start) / (end - start)).clip(0, 1))
        return np.hstack(parts)


def _commonest(codes: np.ndarray, most: int) -> np.ndarray:
    distinct, counts = np.unique(codes, return_counts=True)
    return distinct[np.argsort(-counts, kind="stable")[:most]]


def _ramps(known: np.ndarray) -> np.ndarray:
    """(ramps, 2), for a column's sorted values. A column of few values has one for each step."""
    knots = np.unique(known)
    if len(knots) > len(KNOTS):
        knots = np.unique(np.quantile(known, KNOTS, method="nearest"))
    return np.column_stack([knots[:-1], knots[1:]]) if len(knots) > 2 else np.empty((0, 2))
