"""Reason codes: the rule that decided a case, or else the columns in which it lost most points.

A rule decides if the case meets it and has its grade, unless it is one that raises and the total
gave that grade already. Of several, the first counts. A case that lost no points is told which
rules would have raised it. Every form reads its codes off these tables.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from monograde.handover.scorecard.structure import LAST, Structure
from monograde.handover.scorecard.text import rule_line
from monograde.handover.words import either

REASONS = 3
NAMES = [f"reason_{place}" for place in range(1, REASONS + 1)]


@dataclass(frozen=True)
class Codes:
    card: Structure

    @cached_property
    def rules(self) -> list[str]:
        """The code of each override."""
        numbered = enumerate(self.card.overrides, 1)
        return [f"rule {number}: {rule_line(self.card, rule)}" for number, rule in numbered]

    @cached_property
    def unmet(self) -> list[str]:
        """For each grade, the code that names the rules for the next higher one; or ""."""
        card, found = self.card, []
        raising = {n: card.grades.index(r.grade) for n, r in enumerate(card.overrides) if r.raises}
        for grade in range(len(card.grades)):
            above = min((own for own in raising.values() if own > grade), default=None)
            numbers = [number for number, own in raising.items() if own == above]
            listed = either([str(number + 1) for number in numbers]) if numbers else ""
            rule = self.rules[numbers[0]] if len(numbers) == 1 else f"rule {listed}"
            found.append(f"does not meet {rule}" if numbers else "")
        return found

    @cached_property
    def _losses(self) -> dict[str, np.ndarray]:
        """By column and band: the points short of the column's best value."""
        return {p.column: max(p.points) - self.card.by_band[p.column] for p in self.card.points}

    @cached_property
    def ranked(self) -> list[tuple[str, int]]:
        """Each column with each loss that it can have, the least first. Ties go to the earlier."""
        losses = reversed(self._losses.items())
        found = [(name, lost) for name, own in losses for lost in set(own.tolist()) if lost > 0]
        return sorted(found, key=lambda pair: pair[1])

    @cached_property
    def ranks(self) -> dict[str, np.ndarray]:
        """By column and band: the place of its loss in `ranked`, from 1; or 0 for no loss."""
        places = {pair: place for place, pair in enumerate(self.ranked, 1)}
        return {
            name: np.array([places.get((name, lost), 0) for lost in own.tolist()], np.int32)
            for name, own in self._losses.items()
        }

    def columns(self, plain: pl.DataFrame) -> pl.DataFrame:
        """For rows of plain values: the grade, the total, each column's points, and the codes."""
        card, count = self.card, len(plain)
        rows = card.place(plain)
        points = {f"points_{n}": by_band.take(rows[n]) for n, by_band in card.by_band.items()}
        total = sum(points.values(), np.zeros(count, int))
        base = card.by_total(total)
        grades = card.overridden(base, rows)

        codes = [np.zeros(count, np.int32) for _ in NAMES]
        for name, ranks in self.ranks.items():
            rank = ranks.take(rows[name])
            for place, held in enumerate(codes):
                codes[place], rank = np.maximum(held, rank), np.minimum(held, rank)
        unmet = (code or None for code in self.unmet)
        labels = [None, *(name for name, _ in self.ranked), *unmet, *self.rules]
        first_rule = len(labels) - len(self.rules)
        codes[0] = np.where(codes[0], codes[0], 1 + len(self.ranked) + grades)
        by_points = grades < len(card.grades) - 1
        codes[0] *= by_points
        for number, rule in reversed(list(enumerate(card.overrides))):
            among = grades == card.grades.index(rule.grade)
            decided = card.meeting(rule, rows, among & (base < grades) if rule.raises else among)
            codes[0][decided], by_points[decided] = first_rule + number, False
        codes[1:] = [later * by_points for later in codes[1:]]

        words, names = pl.Series(labels, dtype=pl.String), pl.Series(card.grades, dtype=pl.String)
        reasons = {name: words.gather(own) for name, own in zip(NAMES, codes, strict=True)}
        return pl.DataFrame({"grade": names.gather(grades), "total": total, **points, **reasons})


def scores(card: Structure, plain: pl.DataFrame) -> pl.DataFrame:
    """`Codes.columns`. Of a hierarchy, those are the last section's, whose inputs are parts."""
    return Codes(card.sections[LAST]).columns(card.with_parts(plain))
