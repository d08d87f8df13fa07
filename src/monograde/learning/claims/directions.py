"""Columns whose declared direction the answers speak against, or give no ground for.

An ordinal regression gives each column a slope, of either sign. A column's *evidence* is how much
worse the answers fit without its slope, in standard errors. The least repair has the last word,
since it assumes no formula: no change is advised that would make more grades look wrong.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from monograde.learning.claims.suspects import Suspect, Verdict
from monograde.learning.evidence.state import State
from monograde.models.slopes import Slopes, fit_slopes
from monograde.order.clashes import clash_counts, fewest_to_drop
from monograde.tables.coding import Cases

FEWEST_ANSWERS = 12
FEWEST_FOR_UNFOUNDED = 200  # a weak column can hide in fewer answers,
FEWEST_IF_ALL_GRADED = 50  # though less easily where no row is still to come
REGRESSED_CELLS = 40_000  # of more answers, a sample with about this many values is fitted
REPAIRED = 20_000  # answers, at most, on which a column is tried left out
COMMON_LEVELS = 10  # of an unordered column, that get an offset
NEGLIGIBLE = 0.1  # a slope, as a share of the deviation of the whole score


class Repair(NamedTuple):
    """How badly some answers break one order."""

    changes: int  # the fewest that leave no clash
    clashes: float
    pairs: float  # that compare, and have different grades

    @classmethod
    def of(cls, ranks: np.ndarray, low: np.ndarray, high: np.ndarray) -> "Repair":
        clashing = np.add(*clash_counts(ranks, low, high))
        agreeing = np.add(*clash_counts(ranks, -high, -low))  # they clash once grades are turned
        some = np.flatnonzero(clashing)
        changes = fewest_to_drop(ranks[some], low[some], high[some]).sum() if len(some) else 0
        return cls(int(changes), clashing.sum() / 2, (clashing + agreeing).sum() / 2)

    @property
    def rate(self) -> float:
        return float(self.clashes / max(self.pairs, 1))

    def worse_than(self, other: "Repair") -> float:
        """By how many standard errors, for as many pairs: more pairs expose more slips."""
        fewer = min(self.pairs, other.pairs)
        own, others = (one.changes * fewer / max(one.pairs, 1) for one in (self, other))
        return (own - others) / math.sqrt(self.changes + other.changes + 1)


class _Trial:
    """The answers under a regression, and under orders with some columns turned or left out."""

    def __init__(self, cases: Cases, low: np.ndarray, high: np.ndarray) -> None:
        self.cases, self.low, self.high = cases, low, high
        self.size = min(len(low), max(REGRESSED_CELLS // cases.values.shape[1], 1_000))
        self.names, self.X = _regressors(cases.take(np.arange(self.size)))
        self.grades = low[: self.size], high[: self.size]
        # The evidence that counts as clear. Few answers to a column can fit a wrong slope by luck,
        # and very many can show a trifle.
        self.bar = max(2.2 + 10 * self.X.shape[1] / self.size, math.sqrt(math.log(self.size) + 1.5))

    @cached_property
    def fit(self) -> Slopes:
        return fit_slopes(self.X, *self.grades)

    def evidence(self, column: int) -> float:
        """That this column's slope is not 0: the root of twice the log likelihood ratio."""
        kept = np.arange(self.X.shape[1]) != column
        start = self.fit._replace(slopes=self.fit.slopes[kept])
        fits = (fit_slopes(self.X[:, kept], *self.grades, given) for given in (start, None))
        return math.sqrt(2 * max(self.fit.log_chance - max(fit.log_chance for fit in fits), 0))

    def repair(self, signs: dict[str, int], size: int) -> Repair:
        """Of the first `size` answers, with some columns reversed (-1) or left out (0)."""
        rows = np.flatnonzero(~self.cases.blank[:size])
        ranks, columns = self.cases.ranks[rows], self.cases.coding.rank_columns
        ranks = np.hstack([ranks[:, own] * signs.get(name, 1) for name, own in columns.items()])
        return Repair.of(ranks, self.low[rows], self.high[rows])


def doubted_columns(state: State) -> list[Suspect]:
    """Only answers count: a stated rule or a reason presumes the directions."""
    answers, all_graded = state.standing.answers, len(state.standing.own) == len(state.pool.cases)
    return suspect_columns(answers.cases, answers.low, answers.high, all_graded)


def suspect_columns(
    cases: Cases, low: np.ndarray, high: np.ndarray, all_graded: bool = False
) -> list[Suspect]:
    """Judge the columns by the answers `low[i]` to `high[i]` on `cases`.

    Reversed columns come first, the clearest at the head.
    """
    if len(low) < FEWEST_ANSWERS or low.max() <= high.min():
        return []
    order = np.random.default_rng(0).permutation(len(low))[:REPAIRED]
    trial = _Trial(cases.take(order), low[order], high[order])
    turned = _reversed(trial)
    found: list[tuple[str, Verdict]] = [(name, "reversed") for name in turned]
    if len(low) >= (FEWEST_IF_ALL_GRADED if all_graded else FEWEST_FOR_UNFOUNDED):
        found += [(name, "unfounded") for name in _unfounded(trial, turned)]
    now = trial.repair({}, trial.size).rate if found else 0
    return [_suspect(*one, now, trial.repair({one[0]: -1}, trial.size).rate) for one in found]


def names_with(verdict: Verdict, suspects: list[Suspect]) -> list[str]:
    """The names of the columns that got this verdict."""
    return [suspect["column"] for suspect in suspects if suspect["verdict"] == verdict]


def _reversed(trial: _Trial) -> dict[str, int]:
    evidence, now = {}, None
    for column in np.flatnonzero(trial.fit.slopes[: len(trial.names)] < 0).tolist():
        # A column that nearly repeats others needs no slope. Reversed, it still spoils the order.
        name, now = trial.names[column], now or trial.repair({}, trial.size)
        spoils = now.worse_than(trial.repair({name: -1}, trial.size)) if now.changes else 0
        evidence[name] = max(trial.evidence(column), spoils)
    clear = sorted(
        (name for name in evidence if evidence[name] >= trial.bar), key=lambda n: -evidence[n]
    )
    turned = dict.fromkeys(clear, -1)
    for name in reversed(clear):
        with_it, without = (trial.repair(s, trial.size) for s in (turned, turned | {name: 1}))
        if with_it.worse_than(without) > 2:
            del turned[name]
    return turned


def _unfounded(trial: _Trial, turned: dict[str, int]) -> list[str]:
    """The columns whose slope is surely small, and without which no more grades look wrong."""
    slopes, errors = trial.fit.slopes, trial.fit.errors
    small = np.abs(slopes) + 2 * errors < NEGLIGIBLE * (trial.X @ slopes).std()
    idle = [
        name
        for column, name in enumerate(trial.names)
        if small[column] and name not in turned and trial.evidence(column) < trial.bar
    ]
    if not idle or (now := trial.repair(turned, REPAIRED)).pairs < 2 * trial.size:
        return []  # too few rows compare for a rare effect to have shown
    return [n for n in idle if trial.repair(turned | {n: 0}, REPAIRED).worse_than(now) < 0.25]


def _regressors(cases: Cases) -> tuple[list[str], np.ndarray]:
    """The ordered columns that vary, and a matrix: those columns, then unordered ones' levels.

    An ordered column is a blend of its ranks and its values, and a blank is its mean.
    """
    ordered: dict[str, np.ndarray] = {}
    levels = []
    for feature, values in zip(cases.coding.features, cases.values.T, strict=True):
        known = ~np.isnan(values)
        distinct, which, counts = np.unique(values[known], return_inverse=True, return_counts=True)
        if len(distinct) < 2:
            continue
        if feature.unordered:
            common = distinct[np.argsort(-counts, kind="stable")[:COMMON_LEVELS]]
            levels += [_standard(1.0 * (values == level)) for level in common[1:]]
            continue
        ranks, plain = counts.cumsum() - counts / 2, distinct / np.abs(distinct).max()
        blend = ordered.setdefault(feature.column, np.zeros(len(values)))
        blend[known] += _standard(ranks[which]) + _standard(_standard(plain[which]).clip(-3, 3))
    columns = [*map(_standard, ordered.values()), *levels]
    return list(ordered), np.array(columns).reshape(-1, len(cases)).T


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / max(values.std(), 1e-300)


def _suspect(column: str, verdict: Verdict, rate: float, rate_if_reversed: float) -> Suspect:
    if verdict == "unfounded":
        message = (
            f"{column} seems not to count: the grades fit as well without it. If it does not bear "
            'on the grade, leave it out of the spec. If it has no one direction, make it "same".'
        )
    else:
        pairs = (
            f" Of the pairs of cases that can be compared, {_percent(rate)} clash now, and "
            f"{_percent(rate_if_reversed)} would then."
        )
        message = (
            f"{column} looks reversed: the grades fit much better if it pushes them the other "
            f"way.{pairs if rate_if_reversed < rate else ''} Check its direction in the spec."
        )
    return Suspect(
        column=column,
        verdict=verdict,
        reversible=verdict == "reversed",
        clash_rate=round(rate, 6),
        clash_rate_if_reversed=round(rate_if_reversed, 6),
        message=message,
    )


def _percent(share: float) -> str:
    return np.format_float_positional(100 * share, precision=2, fractional=False, trim="-") + "%"
