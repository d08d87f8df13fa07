"""How an engine is given a column, and how a table tests it."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import polars as pl

from monograde.handover.fields import Field
from monograde.handover.scorecard.bands import Bands
from monograde.handover.scorecard.dmn.feel import literal
from monograde.handover.scorecard.dmn.formulas import FINITE
from monograde.handover.scorecard.dmn.graph import Graph, Variable
from monograde.handover.vocabulary import DECIMAL, Unread, Vocabulary
from monograde.tables import match_key
from monograde.tables.names import spelling

TYPES = {"number": "number", "duration": "number", "truth": "boolean", "date": "dateTime"}
_TYPED = re.compile(f"true|false|{DECIMAL.pattern}")  # a level that FEEL has as a value too


def add_input(graph: Graph, field: Field) -> Variable:
    """Its type is "Any" if it may be text or a value, as the level 3 or the code "65+" may."""
    if field.holds == "level":
        return graph.add(field.header, "Any" if _takes_values(field) else "string")
    has_text = any(isinstance(cell, str) for cell in _codes(field))
    return graph.add(field.header, "Any" if has_text else TYPES[field.holds])


def plain_value(
    graph: Graph, field: Field, given: Variable, levels: Sequence[str] = ()
) -> Variable:
    """The input, or if it has codes, a table that puts their values or a blank in their place.

    A formula takes the `levels` of its input for the numbers that they spell.
    """
    spelt = Vocabulary(field, levels).values.items() if levels else ()
    if not (codes := {level: value for value, level in spelt if level in levels} | _codes(field)):
        return given
    lines = [[literal(cell), literal(value)] for cell, value in codes.items()]
    label = f"{field.header} read"
    return graph.add(label, TYPES[field.holds], [given], [*lines, ["-", given.name]])


def _codes(field: Field) -> dict[Any, Any]:
    if field.holds == "level":
        return {}
    known = Vocabulary(field)
    declared = [*map(spelling, field.declared.missing), *field.codes]
    words = {word: known.words[word] for word in declared if not _TYPED.fullmatch(word)}
    codes = {
        cell: None if meaning == Unread.BLANK else field.plain(meaning)
        for cell, meaning in (known.values | words).items()
        if meaning != Unread.DOUBTFUL
    }
    if field.holds != "truth":
        return codes
    return {cell: v if v is None else bool(v) for cell, v in codes.items() if cell in words}


def _takes_values(field: Field) -> bool:
    levels = field.declared.levels
    return not field.is_part and all(_TYPED.fullmatch(match_key(level)) for level in levels)


def entry_for(bands: Bands, mask: np.ndarray) -> str:
    """The cell of a table that these bands pass. A mask that is one short has none for blanks.

    Levels are always listed, so that a misspelt one passes no line, and the result is null.
    """
    field = bands.field
    blank = ["null"] * bool(mask[bands.blank :].any())
    if field.holds == "level":
        chosen = [level for level, passes in zip(bands.levels, mask, strict=False) if passes]
        if field.is_open and blank:
            others = _spellings(field, [level for level in bands.levels if level not in chosen])
            return f"not({','.join(others)})" if others else "-"
        return ",".join(_spellings(field, [*chosen, *[""] * len(blank)]))
    if mask.all():
        return "-"
    if field.holds == "truth":
        passing = mask[bands.of(pl.Series([0, 1]))]
        return ",".join([*np.array(["false", "true"])[passing], *blank])
    runs = [[*run] for passes, run in groupby(range(bands.blank), mask.__getitem__) if passes]
    return ",".join([*blank, *(_interval(bands, run[0], run[-1]) for run in runs)])


def _spellings(field: Field, levels: Sequence[str]) -> list[str]:
    """As the spec and the table have them. The level "" stands for a blank.

    In an open column another spelling would pass for an unlisted value, so the usual ones count.
    """
    column, known = field.declared, Vocabulary(field, [*filter(None, levels)])
    words: list[Any] = []
    for level in levels:
        named = known.words if field.is_open else known.aliases
        own = [level, *(word for word in named if named[word] == level)]
        own += field.spellings.get(level, ())
        words += own if level else [None, *map(spelling, column.missing)]
    keys = [match_key(word) for word in words if word and _takes_values(field)]
    return list(dict.fromkeys([*map(literal, words), *filter(_TYPED.fullmatch, keys)]))


def _interval(bands: Bands, first: int, last: int) -> str:
    edges = bands.edges
    if bands.field.inputs:  # Its limits move a little, in place of rounding its result.
        moved = ((bands.field.calculation.edge(*edge), edge[1]) for edge in edges)
        edges = tuple((min(max(limit, -FINITE), FINITE), below) for limit, below in moved)
    ends = [None, *((literal(limit), below) for limit, below in edges), None]
    match ends[first], ends[last + 1]:
        case (low, is_open), (high, is_closed):
            return f"{'(' if is_open else '['}{low}..{high}{']' if is_closed else ')'}"
        case (low, is_open), None:
            return f"{'>' if is_open else '>='} {low}"
        case None, (high, is_closed):
            return f"{'<=' if is_closed else '<'} {high}"
    return "not(null)"
