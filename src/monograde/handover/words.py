"""Conditions as sentences, in the user's own names, levels and units."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from monograde.handover.conditions import BLANK, Condition
from monograde.handover.fields import Field
from monograde.tables import Look

MOST_LISTED = 4  # a longer run of levels is given by its ends

_NUMBER_WORDS = {">=": "at least", "<=": "at most", "<": "under"}
_DATE_WORDS = {">=": "on or after", "<=": "on or before", "<": "before"}
_CONFUSABLE = re.compile(r"\b(and|or|blank)\b|[,|]", re.IGNORECASE)  # with a rule's own words


@dataclass(frozen=True)
class Phrasing:
    """Puts limits, levels and conditions into words."""

    fields: Mapping[str, Field]
    decimal: str = "."

    def conditions(self, tests: Iterable[Condition]) -> list[str]:
        """Two limits of one column that follow each other make one phrase."""
        phrases: list[str] = []
        before = None
        for test in tests:
            if before and (before.column, before.op) == (test.column, ">=") and "<" in test.op:
                low, high = (self.value(test.column, each.value) for each in (before, test))
                span = f"from {low} to {'under ' * (test.op == '<')}{high}"
                span = low if before.value == test.value else span
                blank = " or blank" * (before.or_blank and test.or_blank)
                phrases[-1] = f"{word(test.column)} is {span}{blank}"
            else:
                phrases.append(self.condition(test))
            before = test
        return phrases or ["it is any case at all"]

    def condition(self, test: Condition) -> str:
        """For example "debt is at most 300", or "history is fair, good or blank"."""
        each = self.fields[test.column]
        if test.op == "not in":
            return f"{word(test.column)} is not {either(self.levels(test.column, test.levels))}"
        if test.op == "known" or (
            each.declared.chains and test.levels and test.levels == each.declared.levels
        ):
            return f"{word(test.column)} is {'anything' if test.or_blank else 'not blank'}"
        if test.op == "in":
            options = self.levels(test.column, test.levels)
        elif each.holds == "truth" and (test.op, test.value) in ((">=", 1), ("<", 1), ("<=", 0)):
            options = [self.value(test.column, test.op == ">=")]
        else:
            words = _DATE_WORDS if each.holds == "date" else _NUMBER_WORDS
            options = [f"{words[test.op]} {self.value(test.column, test.value)}"]
        if test.or_blank:
            options.append("blank")
        return f"{word(test.column)} is {either(options)}"

    def levels(self, column: str, levels: Sequence[str]) -> list[str]:
        """Levels as words. Those of a linear order must follow one another."""
        words = ["blank" if level == BLANK else word(level) for level in levels]
        if self.fields[column].declared.kind == "levels" and len(words) > MOST_LISTED:
            return [f"from {words[0]} to {words[-1]}"]
        return words

    def value(self, column: str, limit: Any) -> str:
        each = self.fields[column]
        if each.holds == "level":
            return word(str(limit))
        return Look({column: each.format}, decimal=self.decimal).text(column, each.plain(limit))


def either(options: Sequence[str]) -> str:
    """For example "a, b or c"."""
    *others, last = options
    return f"{', '.join(others)} or {last}" if others else last


def word(text: str) -> str:
    """The user's text as it is, or quoted if it could be misread or holds control characters."""
    return text if text.isprintable() and not _CONFUSABLE.search(text) else repr(text)
