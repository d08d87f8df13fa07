"""From a hierarchy's learner to its scorecard, part by part."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl

from monograde.handover.fields import Field, make_fields
from monograde.handover.scorecard.fitting.building import pruned
from monograde.handover.scorecard.fitting.making import MOST_ROWS, reading_settings
from monograde.handover.scorecard.forms import Scorecard
from monograde.handover.scorecard.sections import joined
from monograde.handover.scorecard.structure import Agreement, Structure
from monograde.learning.hierarchy.hierarchy import Hierarchy
from monograde.tables import Look
from monograde.tables.parts import Part, label, turned


def join_scorecards(
    cards: Mapping[str, Structure],
    learner: Hierarchy,
    table: pl.DataFrame,
    look: Look,
    plain: pl.DataFrame,
) -> Scorecard:
    """`cards` are those of the parts' own tables, whose cells are plain values."""
    spec, fields = learner.spec, make_fields(table, plain, learner.cases.coding.reader, look)
    sections = {
        label(name): replace(_section(cards[name], part, fields), file=reading_settings(spec))
        for name, part in spec.parts.items()
    }
    card = joined(sections, Agreement())
    rng, answers = np.random.default_rng(0), learner.state.standing.answers
    sample = np.sort(rng.choice(len(table), min(len(table), MOST_ROWS), replace=False))
    agreeing = card.positions(plain[sample]) == learner.grading_of(sample).predicted
    assert answers.cases.plain is not None
    given = card.positions(answers.cases.plain)
    agreement = Agreement(
        rows=len(sample),
        rows_agreeing=int(agreeing.sum()),
        table_rows=len(table),
        answers=len(answers) + sum(each.agreement.answers for each in cards.values()),
        answers_agreeing=int(((answers.low <= given) & (given <= answers.high)).sum())
        + sum(each.agreement.answers_agreeing for each in cards.values()),
    )
    return Scorecard.of(replace(card, agreement=agreement))


def _section(card: Structure, part: Part, fields: Mapping[str, Field]) -> Structure:
    """It reads its columns as the user's table has them. An earlier part is never blank."""

    def field(plain: Field) -> Field:
        if (own := fields.get(plain.column)) is None:
            return Field(plain.column, plain.column, plain.order, "level", is_part=True)
        own = replace(own, order=turned(own.declared, part.sign(own.column)).to_entry())
        return pruned(replace(card.bands[own.column], field=own))

    overrides = tuple(
        replace(
            rule,
            conditions=tuple(
                replace(test, or_blank=test.or_blank and test.column in fields)
                for test in rule.conditions
            ),
        )
        for rule in card.overrides
    )
    return replace(
        Scorecard.of(card),
        fields=tuple(map(field, card.fields)),
        overrides=overrides,
        stand_ins={name: value for name, value in card.stand_ins.items() if name in fields},
    )
