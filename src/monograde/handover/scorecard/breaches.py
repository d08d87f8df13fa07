"""Where a scorecard breaks the order, or a stated rule: for any case, not only for a table's."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from monograde.handover.scorecard.structure import Override, Structure
from monograde.handover.scorecard.text import band_labels, phrasing, points_line, rule_line
from monograde.handover.words import word
from monograde.tables.names import quoted

Choices = dict[str, np.ndarray]  # by column, the bands that a case may still be in


def disorders(card: Structure) -> Iterator[str]:
    """The places where a better case could get a lower grade."""
    for each in card.points:
        if not card.bands[each.column].rise(card.by_band[each.column]):
            line = points_line(card, each)
            yield f"the points of {quoted(each.column)} fall as a case gets better ({line})"
    for number, rule in enumerate(card.overrides, 1):
        for name, passing in card.masks(rule).items():
            if not card.bands[name].rise(passing == rule.raises):
                yield (
                    f"rule {number} gives {rule.bound} {quoted(rule.grade)} for some values of "
                    f"{quoted(name)}, but not for {'better' if rule.raises else 'worse'} ones"
                )


def breach(card: Structure, rule: Override) -> str | None:
    """In words, a case that meets the rule's conditions and gets a grade that it forbids."""
    both = replace(card, overrides=(*card.overrides, rule))  # whose bands tell all cases apart
    search = _Search(both, rule)
    if (case := search.case(search.choices())) is None:
        return None
    say, bands = phrasing(both), both.bands
    labels = (f"{word(n)} is {band_labels(bands[n], say)[band]}" for n, (band,) in case.items())
    grade = word(card.grades[search.furthest(case)])
    return f"{rule_line(both, rule)}. It gives {grade} to a case where {' and '.join(labels)}"


class _Search:
    """Branch and bound over each column's bands. `both` is the card followed by the rule."""

    def __init__(self, both: Structure, rule: Override) -> None:
        self.card, self.rule, self.sign = both, rule, -1 if rule.raises else 1
        self.own = [(other, both.masks(other)) for other in both.overrides[:-1]]

    def choices(self) -> Choices:
        """The bands within the rule, less any that another one matches in every respect."""
        found, within = {}, self.card.masks(self.rule)
        for name, bands in self.card.bands.items():
            merits = [self.sign * self.card.by_band.get(name, np.zeros(bands.blank + 1))]
            merits += [m[name] == (r.raises != self.rule.raises) for r, m in self.own if name in m]
            allowed = np.flatnonzero(within.get(name, np.ones(bands.blank + 1)))
            kinds, first = np.unique(np.array(merits).T[allowed], axis=0, return_index=True)
            best = [(kinds >= kind).all(axis=1).sum() == 1 for kind in kinds]
            found[name] = np.sort(allowed[first[best]])
        return found

    def furthest(self, choices: Choices) -> int:
        """No case among these lies further against the rule. For one case, it is its grade."""
        card, sign = self.card, self.sign
        total = sum(sign * (sign * points[choices[n]]).max() for n, points in card.by_band.items())
        grade = int(card.by_total(total))
        for rule, masks in self.own:
            holds = np.any if rule.raises != self.rule.raises else np.all
            if all(holds(passing[choices[name]]) for name, passing in masks.items()):
                grade = (max if rule.raises else min)(grade, card.grades.index(rule.grade))
        return grade

    def case(self, choices: Choices) -> Choices | None:
        limit = self.card.grades.index(self.rule.grade)
        if not all(map(len, choices.values())) or self.sign * (self.furthest(choices) - limit) <= 0:
            return None
        name = next((name for name, bands in choices.items() if len(bands) > 1), None)
        if name is None:
            return choices
        cases = (self.case(choices | {name: band}) for band in choices[name][:, None])
        return next((case for case in cases if case is not None), None)
