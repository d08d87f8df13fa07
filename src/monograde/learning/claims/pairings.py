"""A ratio or a difference of two columns that explains the answers far better than they do apart.

One of the two pushes the grade down and the other up, so the formula keeps both directions.
"""

from collections.abc import Iterator, Mapping
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from monograde.learning.claims.accounts import Account
from monograde.learning.claims.sketch import regressor, regressors
from monograde.learning.claims.suspects import SuggestedFormula
from monograde.learning.evidence.state import State
from monograde.tables.coding import Cases
from monograde.tables.column import Column
from monograde.tables.formulas import written
from monograde.tables.names import match_key

FEWEST_ANSWERS = 20
MOST_ANSWERS = 300  # of more, a sample is judged
MOST_COLUMNS = 16  # of a wider table, those that go most closely with the grades are paired
FEWEST_VALUES = 8  # in a column that is worth dividing
UNLIKE = 5  # Columns whose spreads differ by more than this factor are in different units.
TRIED = 3  # of the most promising rules, so many are fitted,
GROWN = 2  # and so many of those get further rules
CLEAR = 3.5  # the least gain, in the log chance of the answers
MENDED = 0.15  # and as a share of what is left unexplained without the formula


class Pairing(NamedTuple):
    first: str
    sign: str
    second: str
    values: np.ndarray  # larger is higher


def suggested_formulas(state: State) -> list[SuggestedFormula]:
    """The best one, if any. Only answers count."""
    answers = state.standing.answers
    if len(answers) < FEWEST_ANSWERS or answers.low.max() <= answers.high.min():
        return []
    some = np.random.default_rng(0).permutation(len(answers))[:MOST_ANSWERS]
    found = best_pairing(answers.cases.take(some), answers.low[some], answers.high[some])
    return [_suggestion(found, answers.cases.coding.reader.columns)] if found else []


def best_pairing(cases: Cases, low: np.ndarray, high: np.ndarray) -> Pairing | None:
    """By the answers `low[i]` to `high[i]` on `cases`."""
    kept = _closest(cases, low + high)
    if not (pairings := list(_pairings(cases, kept))):
        return None
    values, paired = cases.values[:, kept], np.array([each.values for each in pairings]).T
    blanks = np.unique(np.isnan(values), axis=1)
    blanks = blanks[:, blanks.any(axis=0)] * 1.0
    values = np.hstack([values, blanks, -blanks])
    bare = Account(regressors(cases)[1], low, high, int(high.max()))
    plain = bare.grown(values)

    # Each rival begins with a rule on one pairing, and may go on to use it like any column.
    starts = [
        (own.under(one), one.column) for own in (bare, plain) for one in own.rules(paired)[:TRIED]
    ]
    starts = sorted(starts, key=lambda start: -start[0].merit)[:GROWN]
    rivals = ((start.grown(np.c_[values, paired[:, j]]).merit, j) for start, j in starts)
    merit, best = max(rivals, default=(-np.inf, 0))

    # The search without a formula may have been unlucky, so it gets more starts before it loses.
    others = (bare.under(rule).grown(values) for rule in bare.promising(values, TRIED))
    beaten = (merit - own.merit > max(CLEAR, -MENDED * own.merit) for own in chain([plain], others))
    return pairings[best] if all(beaten) else None


def _closest(cases: Cases, grades: np.ndarray) -> np.ndarray:
    """The places in `cases.values` of the ordered features that go most with the grades."""
    ordered = np.flatnonzero(~cases.coding.unordered)
    closeness = np.array([regressor(cases.values[:, j]) @ grades for j in ordered])
    return np.sort(ordered[np.argsort(-closeness, kind="stable")[:MOST_COLUMNS]])


def _pairings(cases: Cases, kept: np.ndarray) -> Iterator[Pairing]:
    features, columns = cases.coding.features, cases.coding.reader.columns
    sides: dict[str, list[tuple[str, str, np.ndarray]]] = {"down": [], "up": []}
    for feature, values in ((features[j], cases.values[:, j]) for j in kept):
        column = columns[feature.column]
        plain = feature.sign * np.where(values == feature.blank_value, np.nan, values)
        varied = len(np.unique(plain[~np.isnan(plain)])) >= FEWEST_VALUES
        if column.kind in sides and not column.worked_out and varied:
            sides[column.kind].append((feature.column, feature.measure, plain))
    for (down, measure, a), (up, other, b) in product(sides["down"], sides["up"]):
        # People mostly divide the smaller by the larger, and take it from the larger.
        sizes = np.nanmean(a), np.nanmean(b)
        small, large = (down, up) if sizes[0] < sizes[1] else (up, down)
        if "date" not in (measure, other) and min(np.nanmin(a), np.nanmin(b)) >= 0:
            angle = np.arctan2(b / sizes[1], a / sizes[0])  # in the ratio's order, but finite
            yield Pairing(small, "/", large, np.where(a + b > 0, angle, np.nan))
        if measure == other and 1 / UNLIKE < np.nanstd(a) / np.nanstd(b) < UNLIKE:
            yield Pairing(large, "-", small, b - a)


def _suggestion(found: Pairing, columns: Mapping[str, Column]) -> SuggestedFormula:
    formula = f"{written(found.first)} {found.sign} {written(found.second)}"
    name = f"{found.first} {'per' if found.sign == '/' else 'minus'} {found.second}"
    while match_key(name) in map(match_key, columns):
        name += " again"
    order = columns[found.first].kind
    return SuggestedFormula(
        name=name,
        formula=formula,
        order=order,
        message=(
            f"The answers fit {formula} far better than they fit those two columns apart: the "
            f"larger it is, the {'higher' if order == 'up' else 'lower'} the grade."
        ),
    )
