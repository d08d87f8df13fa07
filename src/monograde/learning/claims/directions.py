"""Columns that the answers show to be reversed or bent, or whose direction has no ground in them.

A `Sketch` gives each column a slope of either sign, and finds knock-outs at either of its ends. The
least repair has the last word, since it assumes no formula.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from monograde.learning.claims.sketch import Sketch, regressor, regressors
from monograde.learning.claims.suspects import Suspect, Verdict
from monograde.learning.evidence.state import State
from monograde.order.clashes import clash_counts, fewest_to_drop
from monograde.tables.coding import Cases
from monograde.tables.scales import Feature

FEWEST_ANSWERS = 12
FEWEST_FOR_UNFOUNDED = 200  # a weak column can hide in fewer answers,
FEWEST_IF_ALL_GRADED = 50  # though less easily where no row is still to come
REGRESSED_CELLS = 40_000  # of more answers, a sample with about this many values is fitted
REPAIRED = 20_000  # answers, at most, on which a column is tried left out
PAIRS_FOR_UNFOUNDED = 15  # that compare, for each answer; with fewer a rare effect stays hidden
MIDDLES = (0.2, 0.35, 0.5, 0.65, 0.8)  # the quantiles at which a column may bend
BENDS_TRIED = 2
# What the two sides of a bend must gain, in the log chance of the answers:
BORNE_OUT = 2.0  # the one that goes as the spec says,
TWO_SLIPS = 9.0  # and the other, since a short side could follow a single slip;
MISFIT = 0.02  # or so much for each answer, since no sketch fits very many exactly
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
    """The answers under a sketch, and under orders with some columns turned or left out."""

    def __init__(self, cases: Cases, low: np.ndarray, high: np.ndarray) -> None:
        self.cases, self.low, self.high = cases, low, high
        self.size = min(len(low), max(REGRESSED_CELLS // cases.values.shape[1], 1_000))
        some = np.arange(self.size)
        self.names, self.X = regressors(cases.take(some))
        self.sketch = Sketch(self.names, self.X, low[some], high[some])
        # The evidence that counts as clear. Few answers to a column can fit a wrong slope by luck,
        # and very many can show a trifle.
        crowding = self.sketch.X.shape[1] / self.size
        self.bar = max(2.3 + 12 * crowding, math.sqrt(math.log(self.size) + 1.5))

    @cached_property
    def now(self) -> Repair:
        return self.repair({}, self.size)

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
    bends = _bends(trial)
    turned = {name: -1 for name in _reversed(trial) if name not in bends}
    found: list[tuple[str, Verdict, str]] = [(name, "reversed", "") for name in turned]
    found += [(name, *bend) for name, bend in bends.items()]
    if len(low) >= (FEWEST_IF_ALL_GRADED if all_graded else FEWEST_FOR_UNFOUNDED):
        found += [
            (name, "unfounded", "") for name in _unfounded(trial, turned) if name not in bends
        ]
    return [
        _suspect(*one, trial.now.rate, trial.repair({one[0]: -1}, trial.size).rate) for one in found
    ]


def names_with(verdict: Verdict, suspects: list[Suspect]) -> list[str]:
    """The names of the columns that got this verdict."""
    return [suspect["column"] for suspect in suspects if suspect["verdict"] == verdict]


def _reversed(trial: _Trial) -> dict[str, int]:
    sketch, evidence = trial.sketch, {}
    for column, name in enumerate(sketch.names):
        own = [found for found in sketch.knock_outs if found.column == column]
        if not own and sketch.fit.slopes[column] >= 0:
            continue
        # A column that nearly repeats others needs no slope. Reversed, it still spoils the order.
        spoils = trial.now.worse_than(trial.repair({name: -1}, trial.size))
        gain = sketch.against(column)
        if gain > 0 and (not own or spoils > -0.5):
            evidence[name] = max(math.sqrt(2 * gain), spoils)
    clear = sorted(
        (name for name in evidence if evidence[name] >= trial.bar), key=evidence.__getitem__
    )
    turned = dict.fromkeys(reversed(clear), -1)
    for name in clear:
        with_it, without = (trial.repair(s, trial.size) for s in (turned, turned | {name: 1}))
        if with_it.worse_than(without) > 2:
            del turned[name]
    return turned


def _bends(trial: _Trial) -> dict[str, tuple[Verdict, str]]:
    """The columns of which one side looks reversed and the other right, each with its middle."""
    low, high, bends = trial.low[: trial.size], trial.high[: trial.size], {}
    needed = max(trial.bar**2 / 2, TWO_SLIPS, MISFIT * trial.size)
    for feature, middle, sides in _likeliest_middles(trial):
        column = trial.names.index(feature.column)
        X = np.c_[sides, np.delete(trial.X, column, axis=1)]
        others = [name for name in trial.names if name != feature.column]
        sketch = Sketch(["below", "above", *others], X, low, high)
        below, above = sketch.against(0), sketch.against(1)
        if max(below, above) >= needed and min(below, above) <= -BORNE_OUT:
            verdict: Verdict = "best in the middle" if above > below else "worst in the middle"
            bends[feature.column] = verdict, feature.label(float(f"{middle:.4g}"))
    return bends


def _likeliest_middles(trial: _Trial) -> list[tuple[Feature, float, np.ndarray]]:
    """The few columns in which a kink best mends a plain fit; where it is, and its two sides."""
    coding, grades = trial.cases.coding, (trial.low + trial.high)[: trial.size]
    basis = np.linalg.qr(np.c_[np.ones(trial.size), trial.X])[0]
    found = []
    for name in trial.names:
        column, place = coding.reader.columns[name], coding.value_columns[name].start
        feature, values = coding.features[place], trial.cases.values[: trial.size, place]
        if column.kind not in ("up", "down", "levels") or feature.measure in ("date", "duration"):
            continue
        values = np.where(values == feature.blank_value, np.nan, values)
        middles = np.unique(np.nanquantile(values, MIDDLES, method="nearest"))
        tried = []
        for middle in middles[(np.nanmin(values) < middles) & (middles < np.nanmax(values))]:
            sides = np.array([regressor(side(values, middle)) for side in (np.minimum, np.maximum)])
            kink = sides[0] - sides[1]
            kink -= basis @ (basis.T @ kink)
            tried.append((abs(kink @ grades) / (np.linalg.norm(kink) + 1e-9), middle, sides.T))
        if tried:
            found.append((feature, *max(tried, key=lambda each: each[0])))
    found.sort(key=lambda each: -each[1])
    return [(feature, middle, sides) for feature, _, middle, sides in found[:BENDS_TRIED]]


def _unfounded(trial: _Trial, turned: dict[str, int]) -> list[str]:
    """The columns whose slope is surely small, and without which no more grades look wrong."""
    sketch = trial.sketch
    slopes, errors = sketch.fit.slopes, sketch.fit.errors
    small = np.abs(slopes) + 2 * errors < NEGLIGIBLE * (sketch.X @ slopes).std()
    small[[found.column for found in sketch.knock_outs]] = False
    idle = [
        name
        for column, name in enumerate(sketch.names)
        if small[column] and name not in turned and sketch.evidence(column) < trial.bar
    ]
    if not idle or (now := trial.repair(turned, REPAIRED)).pairs < PAIRS_FOR_UNFOUNDED * len(
        trial.low
    ):
        return []
    return [n for n in idle if trial.repair(turned | {n: 0}, REPAIRED).worse_than(now) < 0.25]


def _suspect(
    column: str, verdict: Verdict, middle: str, rate: float, rate_if_reversed: float
) -> Suspect:
    if verdict == "unfounded":
        message = (
            f"{column} seems not to count: the grades fit as well without it. If it does not bear "
            'on the grade, leave it out of the spec. If it has no one direction, make it "same".'
        )
    elif middle:
        key = verdict.split()[0]
        message = (
            f"{column} looks {verdict}: the grades {'fall' if key == 'best' else 'rise'} on both "
            f"sides of about {middle}. If so, give it a {key} value or range in the spec, in place "
            "of its direction."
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
        middle=middle or None,
        clash_rate=round(rate, 6),
        clash_rate_if_reversed=round(rate_if_reversed, 6),
        message=message,
    )


def _percent(share: float) -> str:
    return np.format_float_positional(100 * share, precision=2, fractional=False, trim="-") + "%"
