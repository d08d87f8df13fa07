"""From a learner to its scorecard."""

from collections.abc import Callable
from numbers import Integral

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from monograde.errors import MonogradeError
from monograde.handover.cases import case_values
from monograde.handover.scorecard.fitting.distilling import Cards, Teacher, mix
from monograde.handover.scorecard.fitting.exact import exact
from monograde.handover.scorecard.fitting.rounding import rounded
from monograde.handover.scorecard.forms import Scorecard
from monograde.handover.scorecard.structure import Structure
from monograde.handover.scorecard.yardstick import Trial, Yardstick
from monograde.learning import Learner
from monograde.tables import Spec
from monograde.tables.corners import plain_frame

# Accuracies are shares of the rows, as the model expects them.
BUDGET = 0.01  # what the default card may lose
TERM_PRICE = 6e-4  # It loses more only where further terms would mend less than their price.
ANSWER_WORTH, ALL_ANSWERS = 1e-3, 0.1  # of agreeing with one answer, and with them all at most
NEAR = (-2, -1, 0, 1, 3)  # the lengths that are tried, around the likeliest
OTHER_LENGTHS = (0.5, 0.75, 1.5, 2.5)  # times the card's own, whose costs it reports
ROUNDING_PRICE = 1e-3  # the expected accuracy that one round break may cost
SURE = 0.9  # the chance from which the model's grade of a row with a blank binds an exact card
PROBED_ROWS = 150  # of the answers, and of the table, on which a column's support is judged


def make_scorecard(
    learner: Learner, table: pl.DataFrame, spec: Spec, terms: int | None = None
) -> Scorecard:
    """The scorecard of a learner over `table`: the default one, or the best within `terms`."""
    return fitted(Yardstick(learner, table, spec), terms)


def fitted(yardstick: Yardstick, terms: int | None = None) -> Scorecard:
    if terms is not None and (not isinstance(terms, Integral) or int(terms) < 0):
        raise MonogradeError(f"A scorecard cannot have {terms!r} terms.", remedy="Give 0 or more.")
    with threadpool_limits(1, "blas"):  # The matrices are small: threads would only wait.
        card, others = _settled(yardstick), []
        if card is None or (terms is not None and card.terms > terms):
            lengths = _Lengths(yardstick)
            card, others = lengths.default() if terms is None else lengths.within(terms), [card]
            others = [*map(lengths.within, lengths.others(card.terms)), *filter(None, others)]
    card = card.reading(yardstick.empty.columns)
    return yardstick.measured(Scorecard.of(card), others)


class _Lengths:
    """The finished scorecard of each length."""

    def __init__(self, yardstick: Yardstick) -> None:
        self.yardstick, self.cards = yardstick, Cards(yardstick.empty, _teacher(yardstick))
        self._rounded: dict[str, Structure] = {}

    def within(self, terms: int) -> Structure:
        card = self.cards.within(terms)
        if card.fingerprint not in self._rounded:
            self._rounded[card.fingerprint] = rounded(card, self.yardstick, _may_round)
        return self._rounded[card.fingerprint]

    def default(self) -> Structure:
        """Terms are added until the loss is within `BUDGET`, or until they mend too little."""
        knee, enough = self.cards.knee(_price), self.yardstick.accuracy - BUDGET

        def merit(card: Structure) -> float:
            _, accuracy, agreed = self.yardstick.trial(card)
            answers = agreed.sum() * min(ANSWER_WORTH, ALL_ANSWERS / max(len(agreed), 1))
            return float(min(accuracy, enough) + answers - _price(card.terms))

        best = max((self.within(max(knee + more, 0)) for more in NEAR), key=merit)
        while best.terms and merit(shorter := self.within(best.terms - 1)) > merit(best):
            best = shorter
        return best

    def others(self, terms: int) -> list[int]:
        return sorted({round(times * max(terms, 2)) for times in OTHER_LENGTHS})


def _price(terms: int) -> float:
    """A reader minds each further term a little more than the one before."""
    return TERM_PRICE * terms**1.5


def _may_round(before: Trial, after: Trial) -> bool:
    loses_an_answer = (before.agreed > after.agreed).any()
    return not loses_an_answer and after.accuracy >= before.accuracy - ROUNDING_PRICE


def _teacher(yardstick: Yardstick) -> Teacher:
    learner, sample = yardstick.learner, yardstick.sample
    sound, coding = yardstick.answers.case[yardstick.sound], learner.cases.coding
    further = np.setdiff1d(sound, sample)
    chances = [yardstick.grading.chances]
    if len(outside := further[further < 0]):  # answered cases that are in no row
        chances.append(learner.predict_proba(learner.state.pool.take(outside)))
    if len(rows := further[further >= 0]):
        chances.append(learner.grading_of(rows).chances)
    cases = np.append(sample, further)
    taught = case_values(learner, yardstick.plain, cases)
    cells = plain_frame(coding, taught.rows(named=True))
    return Teacher(
        taught,
        np.vstack(chances),
        lambda picks: learner.predict_proba(coding.cases(mix(cells, picks), new=True)),
        np.isin(cases, sound),
        _support(learner, sample, sound),
    )


def _support(learner: Learner, sample: np.ndarray, answered: np.ndarray) -> Callable[[str], float]:
    """For a column, the share of the model's draws in which shuffling it changes some grade."""
    rng, fit = np.random.default_rng(0), learner.state.posterior.fit
    cases = np.concatenate([rng.permutation(some)[:PROBED_ROWS] for some in (sample, answered)])
    values, shuffle = learner.state.pool.take(cases).values, rng.permutation(len(cases))
    passed = fit.reach_by_draw(values) > 0.5

    def support(column: str) -> float:
        shuffled, own = values.copy(), learner.cases.coding.value_columns[column]
        shuffled[:, own] = values[shuffle, own]
        return float(((fit.reach_by_draw(shuffled) > 0.5) != passed).any(axis=(0, 1)).mean())

    return support


def _settled(yardstick: Yardstick) -> Structure | None:
    """The exact scorecard, if the answers leave one grade to every row that has no blank.

    It also holds the answers, in no clash, to cases that are in no row.
    """
    learner, plain, answers = yardstick.learner, yardstick.plain, yardstick.answers
    whole = np.flatnonzero(~learner.cases.blank)
    lower = learner.lower[whole]
    if len(whole) < 0.9 * len(plain) or (lower != learner.upper[whole]).any():
        return None
    certain = (answers.low == answers.high) & ~answers.cases.blank & ~learner.in_clash
    others = answers[certain & (answers.row < 0)]
    cases = case_values(learner, plain, np.append(whole, others.case))
    empty, truth = yardstick.empty, np.append(lower, others.low)
    card = exact(empty, cases, truth) if learner.trusted else None
    if card is None or len(whole) == len(plain):
        return card
    # Averaged blanks serve, unless the model is sure of some such rows that they grade otherwise.
    blank = learner.grading_of(learner.cases.blank_rows)
    sure = blank.chances.max(axis=1) > SURE
    rows, grades = plain[learner.cases.blank_rows[sure]], blank.predicted[sure]
    if (card.positions(rows) == grades).all():
        return card
    return exact(empty, pl.concat([cases, rows], how="vertical_relaxed"), np.append(truth, grades))
