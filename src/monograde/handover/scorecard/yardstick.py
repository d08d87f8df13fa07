"""What a scorecard is measured against: the model's grades of some rows, and the answers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
import polars as pl

from monograde.handover.cases import case_values
from monograde.handover.conditions import BLANK
from monograde.handover.drift import Spread, profile_of
from monograde.handover.fields import Field, make_fields
from monograde.handover.rules.minimal import stated_conditions
from monograde.handover.scorecard.bands import Bands
from monograde.handover.scorecard.structure import Agreement, Length, Override, Structure
from monograde.learning import Learner
from monograde.models.frozen import Grading
from monograde.tables import Column, Look, Spec, cells_of, match_key, plain_values
from monograde.tables.parts import FINAL, turned

MOST_ROWS = 10_000  # of a longer table, a sample is learnt from and compared
MOST_ANSWERS = 2_000  # that are learnt from; all are compared
RARE, RAREST = 0.3, 0.004
COPYING = 0.05  # what giving the predicted grade is worth, beyond its chance of being right

Card = TypeVar("Card", bound=Structure)


def rarity(predicted: np.ndarray, n_grades: int) -> np.ndarray:
    """(k,): a row's weight, by its grade. Of three grades, each counts as a tenth of the rows."""
    shares = np.bincount(predicted, minlength=n_grades) / len(predicted)
    return (RARE / max(n_grades, 3) / shares.clip(RAREST)).clip(1)


def sample_of(rows: int) -> np.ndarray:
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, MOST_ROWS), replace=False))


class Trial(NamedTuple):
    """What one card does."""

    grades: np.ndarray  # of the sample
    accuracy: float  # there, as the model expects it, with rare grades weighed up
    agreed: np.ndarray  # for each of the `sound` answers


class Yardstick:
    """For a learner over `table`, as it stands. Once made, it measures a card in milliseconds.

    A part's is given that of its `whole` hierarchy, which knows how the user's table is written.
    """

    def __init__(
        self,
        learner: Learner,
        table: pl.DataFrame,
        spec: Spec,
        look: Look | None = None,
        plain: pl.DataFrame | None = None,
        whole: "Yardstick | None" = None,
        part: str = FINAL,
    ) -> None:
        self.whole, self.part = whole, part
        self.learner, self.table, self.spec = learner, table, spec
        self.look = look or Look.of(table, spec)
        self.plain = plain_values(table, spec) if plain is None else plain
        self.sample = sample_of(len(table))
        self.answers = learner.state.standing.answers
        in_no_clash = np.flatnonzero(~learner.in_clash)
        self.sound = np.sort(np.random.default_rng(0).permutation(in_no_clash)[:MOST_ANSWERS])
        self._placed = lru_cache(200)(self._place)  # Cards on trial differ in a column or two.

    @cached_property
    def columns(self) -> tuple[Field, ...]:
        if self.whole is None:
            reader = self.learner.cases.coding.reader
            return tuple(make_fields(self.table, self.plain, reader, self.look).values())
        written = {each.column: each for each in self.whole.columns}

        def field(name: str, column: Column) -> Field:
            if (own := written.get(name)) is None:
                return Field(name, name, column.to_entry(), "level", is_part=True)
            return replace(own, order=turned(own.declared, part.sign(name)).to_entry())

        part = self.whole.spec.parts[self.part]
        return tuple(field(name, column) for name, column in self.spec.columns.items())

    @cached_property
    def empty(self) -> Structure:
        """The card that has only the table's columns and the stated rules."""
        learner, source = self.learner, self.whole or self
        reading = ("decimal", "date_format", "duration_format")
        stated = tuple(
            Override(
                "at least" if rule.low else "at most",
                learner.grades[rule.low or rule.high],
                stated_conditions(rule, learner.cases.coding),
                stated=True,
            )
            for rule in sorted(learner.stated_rules, key=lambda rule: (-rule.low, rule.high))
        )
        return Structure(
            grades=self.spec.grades,
            columns=self.columns,
            points=(),
            cutoffs=(None,) * (len(self.spec.grades) - 1),
            overrides=stated,
            file={
                key: value for key, value in source.spec.file.to_dict().items() if key in reading
            },
            decimal=source.look.decimal,
        )

    @cached_property
    def rows(self) -> pl.DataFrame:
        return self.plain[self.sample]

    @cached_property
    def answered(self) -> pl.DataFrame:
        """Each answer's plain values."""
        kept = self.answers.cases.plain  # by a hierarchy
        return case_values(self.learner, self.plain, self.answers.case) if kept is None else kept

    @cached_property
    def tried(self) -> pl.DataFrame:
        """The sample, and then the `sound` answers' cases."""
        cases = np.append(self.sample, self.answers.case[self.sound])
        return case_values(self.learner, self.plain, cases)

    @cached_property
    def grading(self) -> Grading:
        return self.learner.grading_of(self.sample)

    @cached_property
    def profile(self) -> tuple[Spread, ...]:
        return () if self.whole else profile_of(self.rows, len(self.plain))

    @cached_property
    def _weights(self) -> np.ndarray:
        predicted = self.grading.predicted
        return rarity(predicted, len(self.spec.grades))[predicted] / len(predicted)

    @cached_property
    def accuracy(self) -> float:
        """The model's own, as in `Trial`."""
        return self._accuracy(self.grading.predicted)

    def _accuracy(self, grades: np.ndarray) -> float:
        """A card earns nothing by a grade that is likelier than the predicted one, the median."""
        predicted = self.grading.predicted
        chances = np.minimum(self._chances(grades), self._chances(predicted))
        worth = chances - COPYING * (grades != predicted)
        return float((worth * self._weights).sum())

    def _chances(self, grades: np.ndarray) -> np.ndarray:
        return self.grading.chances[np.arange(len(grades)), grades].astype(float)

    def _place(self, column: str, levels: tuple[str, ...], edges: tuple[Any, ...]) -> np.ndarray:
        field = next(each for each in self.columns if each.column == column)
        return Bands(field, levels, edges).of(cells_of(self.tried, column))

    def trial(self, card: Structure) -> Trial:
        rows = {name: self._placed(name, own.levels, own.edges) for name, own in card.bands.items()}
        grades, given = np.split(card.of_bands(rows, len(self.tried)), [len(self.sample)])
        agreed = (self.answers.low[self.sound] <= given) & (given <= self.answers.high[self.sound])
        return Trial(grades, self._accuracy(grades), agreed)

    def agreed(self, card: Structure) -> np.ndarray:
        """For each answer, whether the card gives its grade. It needs no model."""
        given = card.positions(self.answered)
        return (self.answers.low <= given) & (given <= self.answers.high)

    def cost(self, grades: np.ndarray) -> float:
        lost = self._chances(self.grading.predicted) - self._chances(grades)
        return round(max(100 * float(lost.mean()), 0.0), 1)

    def _unseen(self, card: Structure) -> dict[str, tuple[str, ...]]:
        """An unordered column takes any level, so only the table can show one to be misspelt."""
        tests, found = [test for own in card.sections.values() for test in own.tests], {}
        for each in (each for each in self.columns if each.is_open):
            seen = set(map(match_key, [BLANK, *each.spellings]))
            found[each.column] = tuple(n for n in each.levels_in(tests) if match_key(n) not in seen)
        return {name: levels for name, levels in found.items() if levels}

    def measured(self, card: Card, others: Sequence[Structure] = ()) -> Card:
        """The card with its figures, and with what `others` of other lengths would cost."""
        grades, predicted = card.positions(self.rows), self.grading.predicted

        def by_grade(some: np.ndarray) -> tuple[int, ...]:
            return tuple(np.bincount(some, minlength=len(card.grades)).tolist())

        cost = self.cost(grades)
        of_parts = [part.agreement for part in card.parts.values() if part.agreement]
        costs = {other.terms: self.cost(other.positions(self.rows)) for other in others}
        useful = (
            n for n in sorted(costs) if n < card.terms or (n > card.terms and costs[n] < cost)
        )
        agreement = Agreement(
            card=card.fingerprint,
            rows=len(grades),
            rows_agreeing=int((grades == predicted).sum()),
            table_rows=len(self.plain),
            answers=len(self.answers) + sum(own.answers for own in of_parts),
            answers_agreeing=int(self.agreed(card).sum())
            + sum(p.answers_agreeing for p in of_parts),
            predicted=by_grade(predicted),
            agreeing=by_grade(predicted[grades == predicted]),
            given=by_grade(grades),
            cost=cost,
            other_lengths=tuple(Length(terms, costs[terms]) for terms in useful),
            unseen=self._unseen(card),
        )
        return replace(card, agreement=agreement, profile=self.profile)
