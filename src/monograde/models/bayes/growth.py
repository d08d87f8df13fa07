"""New features that the answers call for, found by score tests on the residuals at the mode."""

from typing import NamedTuple

import numpy as np

from monograde.models.bayes.basis import Basis
from monograde.models.bayes.likelihood import Problem, bends, log_density, unpack

RIDGE = 0.05  # on a test's variance, against features that hardly any doubtful answer has


class Residuals(NamedTuple):
    """The first and (negated) second derivative of the log chance in each answer's score."""

    slope: np.ndarray
    bend: np.ndarray

    @classmethod
    def at(cls, problem: Problem, mode: np.ndarray) -> "Residuals":
        bend = bends(problem, *unpack(mode, problem.covariance)[:2]).sum(axis=0)
        return cls(log_density(problem, mode, False)[2], bend + 1e-12)


def best_joins(
    features: np.ndarray, residuals: Residuals, basis: Basis, most: int, needed: float
) -> np.ndarray:
    """The pairs of features whose product best explains the residuals, as rows for `Basis.joins`.

    A product that should rise becomes their AND, and one that should fall their OR.
    """
    slope, bend = residuals
    centred = features - (features @ bend / bend.sum())[:, None]
    pull = (centred * slope) @ centred.T
    evidence = pull**2 / ((centred**2 * bend) @ (centred**2).T + RIDGE)
    ramps = len(basis.column)
    evidence[:ramps, :ramps][basis.column[:, None] == basis.column] = 0
    evidence = np.triu(evidence, 1)
    evidence[basis.joins[:, :2].min(axis=1), basis.joins[:, :2].max(axis=1)] = 0
    joins: list[tuple[int, int, int]] = []
    while len(joins) < most and evidence.max() > needed:
        one, other = divmod(int(evidence.argmax()), len(evidence))
        joins.append((one, other, int(pull[one, other] > 0)))
        evidence[[one, other]] = evidence[:, [one, other]] = 0
    return np.array(joins, np.int64).reshape(-1, 3)


def best_steps(
    values: np.ndarray, residuals: Residuals, basis: Basis, most: int, needed: float
) -> list[tuple[int, float, float]]:
    """The rises that best explain the residuals, one to a column: (column, start, stop)."""
    found = []
    for column in np.unique(basis.column[basis.start < basis.stop]):
        known = ~np.isnan(values[:, column])
        levels, level = np.unique(values[known, column], return_inverse=True)
        if len(levels) < 2:
            continue
        slope, bend = (np.bincount(level, part[known]).cumsum() for part in residuals)
        share = bend[:-1] / bend[-1]  # below each gap
        pull = share * slope[-1] - slope[:-1]
        evidence = np.maximum(pull, 0) ** 2 / (bend[-1] * share * (1 - share) + RIDGE)
        own = basis.column == column
        starts, stops = levels[:-1] == basis.start[own, None], levels[1:] == basis.stop[own, None]
        evidence[starts.any(axis=0) & stops.any(axis=0)] = 0  # a ramp makes this step already
        if evidence[gap := evidence.argmax()] > needed:
            found.append((evidence[gap], (int(column), levels[gap], levels[gap + 1])))
    return [step for _, step in sorted(found, reverse=True)[:most]]
