"""Rules as sentences, in the user's own names, levels and units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from monograde.handover.rules.rule import Condition, Rule
from monograde.tables import Feature, Spec
from monograde.tables.names import spelling

MOST_LISTED = 4  # a longer run of levels is given by its ends

_NUMBER_WORDS = {">=": "at least", "<=": "at most"}
_DATE_WORDS = {">=": "on or after", "<=": "on or before"}
_CONFUSABLE = re.compile(r"\b(and|or|blank)\b|,", re.IGNORECASE)  # with a rule's own words


@dataclass(frozen=True)
class Phrasing:
    """Puts the parts of a rule into words."""

    spec: Spec
    features: Sequence[Feature]

    def heading(self, rule: Rule) -> str:
        return f"{rule.bound.capitalize()} {_word(rule.grade)}"

    def conditions(self, rule: Rule) -> list[str]:
        return [self._condition(test) for test in rule.conditions] or ["it is any case at all"]

    def origin(self, rule: Rule) -> str:
        return f"case {_word(rule.case)}; {counted(rule.rows, 'row')}"

    def _condition(self, test: Condition) -> str:
        """For example "debt is at most 300", or "history is fair, good or blank"."""
        options = self._levels(test) if test.op == "in" else [self._limit(test)]
        *others, last = [*options, "blank"] if test.or_blank else options
        choice = f"{', '.join(others)} or {last}" if others else last
        return f"{_word(test.column)} is {choice}"

    def _levels(self, test: Condition) -> list[str]:
        column, levels = self.spec.columns[test.column], [_word(level) for level in test.value]
        if column.blank and levels and len(levels) == len(column.levels):
            return ["not blank"]
        if column.kind == "levels" and len(levels) > MOST_LISTED:
            return [f"from {levels[0]} to {levels[-1]}"]
        return levels

    def _limit(self, test: Condition) -> str:
        feature = next(feature for feature in self.features if feature.column == test.column)
        words = _DATE_WORDS if isinstance(test.value, date) else _NUMBER_WORDS
        value = f"{100 * test.value:.12g}%" if feature.measure == "percent" else test.value
        return f"{words[test.op]} {spelling(value)}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _word(text: str) -> str:
    """The user's text as it is, or quoted if it could be misread or holds control characters."""
    return text if text.isprintable() and not _CONFUSABLE.search(text) else repr(text)
