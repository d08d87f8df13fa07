"""From a learner to its scorecard, with the measure of how well the two agree."""

from dataclasses import replace

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from monograde.handover.fields import make_fields
from monograde.handover.scorecard.fitting.distilling import Lesson, distil, mix
from monograde.handover.scorecard.fitting.exact import exact
from monograde.handover.scorecard.forms import Scorecard
from monograde.handover.scorecard.structure import Agreement, Override, Structure
from monograde.learning import Learner
from monograde.models.grades import median_grade
from monograde.tables import Look, Spec, find_column, plain_values

MOST_ROWS = 10_000  # of a longer table, a sample is learnt from and compared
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
    reading = ("decimal", "date_format", "duration_format")
    empty = Structure(
        grades=spec.grades,
        fields=tuple(fields.values()),
        points=(),
        cutoffs=(None,) * (len(spec.grades) - 1),
        overrides=_stated(learner),
        file={key: value for key, value in spec.file.to_dict().items() if key in reading},
        decimal=look.decimal,
    )
    answers = np.array([(a.row, a.low, a.high) for a in learner.answers], int).reshape(-1, 3)
    rng = np.random.default_rng(0)
    sample = np.sort(rng.choice(len(table), min(len(table), MOST_ROWS), replace=False))
    sound = rng.permutation(answers[~learner.in_clash, 0])[:MOST_ANSWERS]
    rows = np.union1d(sample, sound)
    cells = table.select(find_column(table, name) for name in spec.columns)[rows]
    chances = learner.predict_proba(cells)

    with threadpool_limits(1, "blas"):  # The matrices are small: threads would only wait.
        card = _settled(learner, empty, plain) or distil(
            empty,
            Lesson(
                plain[rows],
                chances,
                lambda picks: learner.predict_proba(mix(cells, picks)),
                np.isin(rows, sound),
            ),
        )

    predicted = median_grade(chances[np.isin(rows, sample), :0:-1].cumsum(axis=1)[:, ::-1])
    given = card.positions(plain[answers[:, 0]])
    agreement = Agreement(
        rows=len(sample),
        rows_agreeing=int((card.positions(plain[sample]) == predicted).sum()),
        table_rows=len(table),
        answers=len(answers),
        answers_agreeing=int(((answers[:, 1] <= given) & (given <= answers[:, 2])).sum()),
    )
    return Scorecard.of(replace(card, agreement=agreement))


def _settled(learner: Learner, empty: Structure, plain: pl.DataFrame) -> Structure | None:
    """The exact scorecard, if the answers leave one grade to every row that has no blank."""
    whole = np.flatnonzero(~learner.cases.blank)
    lower = learner.lower[whole]
    if len(whole) < 0.9 * len(plain) or (lower != learner.upper[whole]).any():
        return None
    return exact(empty, plain[whole], lower) if learner.trusted else None


def _stated(learner: Learner) -> tuple[Override, ...]:
    return ()
