"""From a learner to its scorecard, with the measure of how well the two agree."""

from dataclasses import replace

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from monograde.handover.cases import case_values
from monograde.handover.fields import make_fields
from monograde.handover.rules.minimal import stated_conditions
from monograde.handover.scorecard.fitting.distilling import Teacher, distil, mix
from monograde.handover.scorecard.fitting.exact import exact
from monograde.handover.scorecard.forms import Scorecard
from monograde.handover.scorecard.structure import Agreement, Override, Structure
from monograde.learning import Learner
from monograde.tables import Look, Spec, plain_values
from monograde.tables.corners import plain_frame

MOST_ROWS = 10_000  # of a longer table, a sample is learnt from and compared
SURE = 0.9  # the chance from which the model's grade of a row with a blank binds an exact card
MOST_ANSWERS = 2_000  # that are learnt from; all are compared


def make_scorecard(
    learner: Learner,
    table: pl.DataFrame,
    spec: Spec,
    look: Look | None = None,
    plain: pl.DataFrame | None = None,
) -> Scorecard:
    """The scorecard of a learner over `table`, whose `plain` values may be given if at hand.

    The same answers always give the same scorecard.
    """
    look = look or Look.of(table, spec)
    plain = plain_values(table, spec) if plain is None else plain
    fields = make_fields(table, plain, learner.cases.coding.reader, look)
    empty = Structure(
        grades=spec.grades,
        fields=tuple(fields.values()),
        points=(),
        cutoffs=(None,) * (len(spec.grades) - 1),
        overrides=_stated(learner),
        file=reading_settings(spec),
        decimal=look.decimal,
    )
    answers = learner.state.standing.answers
    rng = np.random.default_rng(0)
    sample = np.sort(rng.choice(len(table), min(len(table), MOST_ROWS), replace=False))
    sound = rng.permutation(answers.case[~learner.in_clash])[:MOST_ANSWERS]
    cases, coding = np.union1d(sample, sound), learner.cases.coding
    grading, taught = learner.grading_of(cases[cases >= 0]), case_values(learner, plain, cases)
    chances = grading.chances
    if cases[0] < 0:  # answered cases that are in no row come first
        outside = learner.state.pool.take(cases[cases < 0])
        chances = np.vstack([learner.predict_proba(outside), chances])
    cells = plain_frame(coding, taught.rows(named=True))

    with threadpool_limits(1, "blas"):  # The matrices are small: threads would only wait.
        card = _settled(learner, empty, plain) or distil(
            empty,
            Teacher(
                taught,
                chances,
                lambda picks: learner.predict_proba(coding.cases(mix(cells, picks), new=True)),
                np.isin(cases, sound),
            ),
        )

    predicted = grading.predicted[np.isin(cases[cases >= 0], sample)]
    given = card.positions(case_values(learner, plain, answers.case))
    agreement = Agreement(
        rows=len(sample),
        rows_agreeing=int((card.positions(plain[sample]) == predicted).sum()),
        table_rows=len(table),
        answers=len(answers),
        answers_agreeing=int(((answers.low <= given) & (given <= answers.high)).sum()),
    )
    return Scorecard.of(replace(card, agreement=agreement))


def reading_settings(spec: Spec) -> dict[str, str]:
    reading = ("decimal", "date_format", "duration_format")
    return {key: value for key, value in spec.file.to_dict().items() if key in reading}


def _settled(learner: Learner, empty: Structure, plain: pl.DataFrame) -> Structure | None:
    """The exact scorecard, if the answers leave one grade to every row that has no blank.

    It also holds the answers, in no clash, to cases that are in no row.
    """
    whole = np.flatnonzero(~learner.cases.blank)
    lower = learner.lower[whole]
    if len(whole) < 0.9 * len(plain) or (lower != learner.upper[whole]).any():
        return None
    answers = learner.state.standing.answers
    certain = (answers.low == answers.high) & ~answers.cases.blank & ~learner.in_clash
    others = answers[certain & (answers.row < 0)]
    cases = case_values(learner, plain, np.append(whole, others.case))
    truth = np.append(lower, others.low)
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


def _stated(learner: Learner) -> tuple[Override, ...]:
    return tuple(
        Override(
            "at least" if rule.low else "at most",
            learner.grades[rule.low or rule.high],
            stated_conditions(rule, learner.cases.coding),
            stated=True,
        )
        for rule in sorted(learner.stated_rules, key=lambda rule: (-rule.low, rule.high))
    )
