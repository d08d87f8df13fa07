"""Columns whose declared direction the answers speak against, or give no ground for.

The measure is the *clash rate*: of the comparable pairs of answers with different grades, the share
that clash. Counting clashes alone would favour any reversal that makes rows incomparable. Pairs
that share an answer are not independent, so standard errors are summed over answers, not over
pairs: one slip is one piece of evidence, however many clashes it causes.

Few answers leave few pairs to compare. So a learner also asks its model, which weighs both
directions of every column by all the answers.
"""

import math
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from monograde.learning.standing import Standing
from monograde.learning.state import State
from monograde.learning.suspects import Suspect, Verdict
from monograde.order import clash_counts
from monograde.tables import Cases

FEWEST_ANSWERS = 12
FEWEST_FOR_UNFOUNDED = 200  # a weak column can hide in fewer answers,
FEWEST_IF_ALL_GRADED = 50  # though less easily where no row is still to come
SAMPLE_RANKS = 40_000  # of more answers, a sample with about this many ranks is judged,
SMALLEST_SAMPLE = 1_000  # but never a smaller one than this
LIKELY = 0.9  # the model's chance that a column is reversed, from which on it is named

# In standard errors:
CLEAR = 2.0
CLEAR_IF_NONE_LEFT = 1.75  # for a reversal that mends every clash
BEYOND_DOUBT = 3.0


class Pairs(NamedTuple):
    """For each answer, its comparable pairs with another grade, and those of them that clash."""

    compared: np.ndarray
    clashing: np.ndarray

    @property
    def total(self) -> float:
        return float(self.compared.sum()) / 2

    @property
    def rate(self) -> float:
        return float(self.clashing.sum() / max(self.compared.sum(), 1))

    @property
    def influence(self) -> np.ndarray:
        """How far each answer moves the rate."""
        return (self.clashing - self.rate * self.compared) / self.total


class Trial(NamedTuple):
    """What reversing one column does to the clash rate."""

    column: str
    before: float
    after: float
    error: float  # the standard error of the difference
    answers: int  # how many take part in pairs, before or after, whichever is fewer

    @property
    def evidence(self) -> float:
        """The fall in the rate, in standard errors."""
        return (self.before - self.after) / self.error if self.error else 0.0

    @property
    def bar(self) -> float:
        """The evidence that counts as clear. It rises with the answers (Schwarz's criterion)."""
        return max(CLEAR, math.sqrt(math.log(self.answers)))


_FOUND: WeakKeyDictionary[Standing, list[Suspect]] = WeakKeyDictionary()


def doubted_columns(state: State, likely: float = LIKELY) -> list[Suspect]:
    """`suspect_columns` of the answers, and those that the model holds `likely` reversed."""
    answers, cases = state.standing.answers, state.pool.cases
    if state.standing not in _FOUND:
        _FOUND[state.standing] = suspect_columns(cases, answers.row, answers.low, answers.high)
    found = [suspect.copy() for suspect in _FOUND[state.standing]]
    if len(answers) == 0:
        return found
    names, chances = [feature.column for feature in cases.coding.features], state.posterior.reversed
    believed = [
        names[index]
        for index in sorted(chances, key=chances.__getitem__, reverse=True)
        if chances[index] >= likely
    ]
    more = [n for n in believed if names.count(n) == 1 and n not in names_with("reversed", found)]
    if not more:
        return found
    used = np.flatnonzero(~cases.blank[answers.row])[-SMALLEST_SAMPLE:]
    columns, grades = _columns(cases, answers.row[used]), (answers.low[used], answers.high[used])
    rates = [
        _pairs(columns | turned, *grades).rate for turned in [{}, *({n: -columns[n]} for n in more)]
    ]
    named = [_by_model(name, rates[0], after) for name, after in zip(more, rates[1:], strict=True)]
    return sorted(
        [s for s in found if s["column"] not in more] + named, key=lambda s: not s["reversible"]
    )


def suspect_columns(
    cases: Cases, rows: np.ndarray, low: np.ndarray, high: np.ndarray
) -> list[Suspect]:
    """Judge the columns by the answers `low[i]` to `high[i]` on the rows `rows[i]` of `cases`.

    Reversed columns come first, the clearest at the head. Each is put right before the next is
    sought, since one wrong direction casts doubt on innocent columns too.
    """
    used = np.flatnonzero(~cases.blank[rows])
    answered = len(np.unique(rows[used]))
    if answered < FEWEST_ANSWERS:
        return []
    all_graded = answered == np.count_nonzero(~cases.blank)
    size = max(SMALLEST_SAMPLE, SAMPLE_RANKS // cases.ranks.shape[1])
    used = np.random.default_rng(0).permutation(used)
    rows, low, high = rows[used], low[used], high[used]
    columns = _columns(cases, rows[:size])
    unordered = {feature.column for feature in cases.coding.features if feature.unordered}
    ordered = [n for n, ranks in columns.items() if n not in unordered and np.ptp(ranks, 0).any()]

    found: dict[str, Suspect] = {}
    while True:
        trials = _try_reversing(ordered, columns, low[:size], high[:size])
        against = [t for t in trials if t.column not in found and _looks_reversed(t)]
        if not against:
            break
        worst = max(against, key=lambda trial: trial.evidence)
        found[worst.column] = _suspect(worst, "reversed")
        columns[worst.column] = -columns[worst.column]
    if answered < (FEWEST_IF_ALL_GRADED if all_graded else FEWEST_FOR_UNFOUNDED):
        return list(found.values())

    # A sample can clear a column, but only all the answers can show that nothing supports it.
    harms = [trial.after - trial.before for trial in trials if trial.evidence <= -BEYOND_DOUBT]
    unfounded = _unfounded(trials, harms)
    if unfounded:
        pushing = _pushing(cases, rows, (low + high) / 2)
        unfounded = [trial for trial in unfounded if trial.column not in pushing]
    while unfounded and size < len(rows):
        size *= 8
        columns = {n: -r if n in found else r for n, r in _columns(cases, rows[:size]).items()}
        names = [trial.column for trial in unfounded]
        unfounded = _unfounded(_try_reversing(names, columns, low[:size], high[:size]), harms)
    return list((found | {t.column: _suspect(t, "unfounded") for t in unfounded}).values())


def _pushing(cases: Cases, rows: np.ndarray, grades: np.ndarray) -> set[str]:
    """The columns that clearly raise the grade, in a linear regression on all the ranks.

    With many columns few rows compare, and a weak column may decide no pair. It still shows here.
    """
    ranks = cases.ranks[rows].astype(np.float32)
    ranks -= ranks.mean(axis=0, dtype=float)
    ranks /= np.maximum(np.abs(ranks).max(axis=0), 1e-9)
    grades = (grades - grades.mean()).astype(np.float32)
    inverse = np.linalg.pinv((ranks.T @ ranks).astype(float), rcond=1e-6)
    slopes = inverse @ (grades @ ranks)
    misfit = np.square(grades - ranks @ slopes.astype(np.float32)).mean()
    clear = slopes > BEYOND_DOUBT * np.sqrt(misfit * np.abs(inverse.diagonal())) + 1e-4
    return {name for name, place in cases.coding.rank_columns.items() if clear[place].any()}


def _columns(cases: Cases, rows: np.ndarray) -> dict[str, np.ndarray]:
    ranks = cases.ranks[rows]
    return {name: ranks[:, place] for name, place in cases.coding.rank_columns.items()}


def names_with(verdict: Verdict, suspects: list[Suspect]) -> list[str]:
    """The names of the columns that got this verdict."""
    return [suspect["column"] for suspect in suspects if suspect["verdict"] == verdict]


def _try_reversing(
    names: list[str], columns: dict[str, np.ndarray], low: np.ndarray, high: np.ndarray
) -> list[Trial]:
    """A trial for each named column, unless one of its two directions leaves nothing to compare."""
    before = _pairs(columns, low, high)
    if not before.total:
        return []
    trials = []
    for name in names:
        after = _pairs(columns | {name: -columns[name]}, low, high)
        if after.total:
            answers = min(np.count_nonzero(pairs.compared) for pairs in (before, after))
            error = _standard_error(before, after)
            trials.append(Trial(name, before.rate, after.rate, error, int(answers)))
    return trials


def _pairs(columns: dict[str, np.ndarray], low: np.ndarray, high: np.ndarray) -> Pairs:
    ranks = np.hstack(list(columns.values()))
    clashing = np.add(*clash_counts(ranks, low, high))
    agreeing = np.add(*clash_counts(ranks, -high, -low))  # they clash with the grades upside down
    return Pairs(clashing + agreeing, clashing)


def _standard_error(before: Pairs, after: Pairs) -> float:
    """Never less than for independent pairs, which guards against a few pairs that all agree."""
    by_answers = np.square(before.influence - after.influence).sum()
    pooled = Pairs(before.compared + after.compared, before.clashing + after.clashing).rate
    by_pairs = pooled * (1 - pooled) * (1 / before.total + 1 / after.total)
    return float(np.sqrt(max(by_answers, by_pairs)))


def _looks_reversed(trial: Trial) -> bool:
    return trial.evidence >= (trial.bar if trial.after else CLEAR_IF_NONE_LEFT)


def _unfounded(trials: list[Trial], harms: list[float]) -> list[Trial]:
    """The columns whose reversal does no harm, where the answers are enough to have shown some.

    Harm that matters is a quarter of the rate itself, or of the most that reversing another
    column clearly does, among the `harms`.
    """
    unfounded = []
    for trial in trials:
        # An effect that none of n answers shows can still touch about 3 in n.
        most_harm = trial.after - trial.before + max(CLEAR * trial.error, 3 / trial.answers)
        unsupported = -trial.evidence < trial.bar - 1  # well short of clear harm
        if unsupported and most_harm < max([trial.before, *harms]) / 4:
            unfounded.append(trial)
    return unfounded


def _suspect(trial: Trial, verdict: Verdict) -> Suspect:
    rates = (
        f"{_percent(trial.before)} of the comparable pairs with different grades clash, "
        f"and {_percent(trial.after)} would with it reversed"
    )
    if not (trial.before or trial.after):
        rates = "no grades would clash even with it reversed"
    if verdict == "reversed":
        message = f"{trial.column} looks reversed: {rates}. Check its direction in the spec."
    else:
        message = (
            f"The direction of {trial.column} looks unfounded: {rates}. If it does not bear on the "
            'grade, leave it out of the spec; if it has no one direction, make it "same".'
        )
    return Suspect(
        column=trial.column,
        verdict=verdict,
        reversible=verdict == "reversed",
        clash_rate=round(trial.before, 6),
        clash_rate_if_reversed=round(trial.after, 6),
        message=message,
    )


def _by_model(column: str, before: float, after: float) -> Suspect:
    return _suspect(Trial(column, before, after, 0, 0), "reversed") | {
        "message": f"{column} looks reversed: the answers are much easier to explain if it pushes "
        "the grade the other way. Check its direction in the spec."
    }


def _percent(share: float) -> str:
    return np.format_float_positional(100 * share, precision=2, fractional=False, trim="-") + "%"
