"""The parts of a hierarchy: named grades in between, each from a few columns or other parts."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

from monograde.errors import SpecError
from monograde.tables.column import Column, check_keys, read_names, read_words
from monograde.tables.limits import MAX_COMBINATIONS, MAX_GRADES, MAX_PARTS, check_limit
from monograde.tables.names import find_name, listed, match_key, quoted

FINAL = ""  # the name of the part that gives the final grade
KEYS = ("from", "reversed", "unordered")


@dataclass(frozen=True)
class Part:
    """Its `inputs` are columns and other parts, and its `grades` run from the lowest.

    An input pushes the way that it is declared, unless it is `reversed` or `unordered` here.
    """

    inputs: tuple[str, ...]
    grades: tuple[str, ...]
    reversed: tuple[str, ...] = ()
    unordered: tuple[str, ...] = ()

    def to_entry(self) -> dict[str, list[str]]:
        """Its keys in the spec, but for `grades`."""
        named = zip(KEYS, (self.inputs, self.reversed, self.unordered), strict=True)
        return {key: list(names) for key, names in named if names}

    def sign(self, name: str) -> int:
        """1, -1 or 0: whether an input counts as declared, reversed, or without an order."""
        return 0 if name in self.unordered else -1 if name in self.reversed else 1

    def renamed(self, name: Callable[[str], str | None]) -> "Part":
        """An input whose new name is None is left out."""
        named = {key: getattr(self, key) for key in ("inputs", "reversed", "unordered")}
        return replace(
            self, **{key: tuple(filter(None, map(name, names))) for key, names in named.items()}
        )


def title(name: str) -> str:
    """A part, in a message."""
    return "the final grade" if name == FINAL else f"the part {quoted(name)}"


def label(name: str) -> str:
    """A part, as a user names it and as its cases' ids begin."""
    return name or "final"


def read_parts(
    entries: Mapping[str, Any], columns: Mapping[str, Column], grades: tuple[str, ...]
) -> dict[str, Part]:
    """From a spec's `parts` and its top-level `KEYS`. Each part follows those that it takes."""
    given = entries.get("parts") or {}
    if not isinstance(given, Mapping) or not all(isinstance(e, Mapping) for e in given.values()):
        raise SpecError(
            "Each part needs a section of its own.",
            remedy='Write a line like [parts.stability], then from = ["years", "job"] and '
            'grades = ["weak", "strong"].',
            setting="spec",
        )
    if not given:
        if stray := [key for key in KEYS if key in entries]:
            raise SpecError(f"The spec has no parts, so it needs no {listed(stray)}.")
        return {}
    check_limit(len(given), MAX_PARTS, "parts", "Split the model into several projects.")
    names = read_words(list(given), "the parts")
    if both := [name for name in names if match_key(name) in map(match_key, columns)]:
        raise SpecError(f"{listed(both)} is both a column and a part.", remedy="Rename the part.")
    if label(FINAL) in map(match_key, names):
        raise SpecError(
            "No part can be called 'final', since that stands for the final grade.",
            remedy="The spec's first lines give that its `grades`, and its `from` if need be.",
            setting="spec",
        )
    known, parts = [*columns, *names], {}
    for name, entry in zip(names, given.values(), strict=True):
        check_keys(entry, (*KEYS, "grades"), title(name))
        parts[name] = _read_part(name, entry, _read_grades(name, entry.get("grades")), known)
    final = {"from": untaken(known, parts) or known} | {k: entries[k] for k in KEYS if k in entries}
    parts = _in_order(parts) | {FINAL: _read_part(FINAL, final, grades, known)}
    if idle := untaken(known, parts):
        raise SpecError(
            f"Nothing depends on {listed(idle)}.",
            remedy="Add each to some `from`, or take it out of the spec.",
            setting="spec",
        )
    for name in parts:
        _check_inputs(name, parts, columns)
    return parts


def untaken(names: Sequence[str], parts: Mapping[str, Part]) -> list[str]:
    """Those of these columns and parts that none of the `parts` takes."""
    taken = {name for part in parts.values() for name in part.inputs}
    return [name for name in names if name not in taken]


def input_columns(
    part: Part, parts: Mapping[str, Part], columns: Mapping[str, Column]
) -> dict[str, Column]:
    """A part's inputs as the columns of its own table, whose cells are plain values already.

    Aliases stay, since a user may type one in a rule.
    """
    found = {}
    for name in part.inputs:
        if name in parts:
            column = Column("levels", parts[name].grades, (parts[name].grades,))
        else:
            column = replace(columns[name].for_plain_values(), aliases=columns[name].aliases)
        found[name] = turned(column, part.sign(name))
    return found


def turned(column: Column, sign: int) -> Column:
    """The column as it is (1), reversed (-1), or with no order (0)."""
    if sign == 1 or column.kind == "same":
        return column
    unordered = replace(column, kind="same", chains=(), middle=(), blank=None)
    return column.reversed() if sign else unordered


def net_signs(parts: Mapping[str, Part]) -> dict[str, int]:
    """How each column and part pushes the final grade: as declared, reversed, or both ways (0)."""
    signs = {FINAL: 1}
    for name, part in reversed(list(parts.items())):
        for one in part.inputs:
            sign = signs[name] * part.sign(one)
            signs[one] = sign if signs.get(one, sign) == sign else 0
    return signs


def _read_grades(name: str, entry: Any) -> tuple[str, ...]:
    grades = read_words(entry, f"the grades of {title(name)}")
    if len(grades) < 2:
        raise SpecError(f"There is only one grade in {title(name)}.", remedy="Give at least two.")
    check_limit(len(grades), MAX_GRADES, f"grades in {title(name)}", "Group them into bands.")
    return grades


def _read_part(
    name: str, entry: Mapping[str, Any], grades: tuple[str, ...], known: Sequence[str]
) -> Part:
    def named(key: str, among: Sequence[str], whose: str) -> tuple[str, ...]:
        given = entry.get(key) or []
        if not isinstance(given, list | tuple) or not (given or key != "from"):
            raise SpecError(
                f"In {title(name)}, {quoted(key)} must be a list of names.",
                remedy=f'Write it like: {key} = ["years", "job"]',
                setting="spec",
            )
        try:
            found = [find_name(among, str(one)) for one in given]
        except SpecError:
            stray = next(one for one in given if match_key(one) not in map(match_key, among))
            raise SpecError(
                f"In {title(name)}, {quoted(key)} names {quoted(stray)}, which is not among "
                f"{whose}: {listed(among)}.",
                setting="spec",
            ) from None
        return read_names(found, f"the inputs of {title(name)}") if found else ()

    inputs = named("from", known, "the spec's columns and parts")
    return Part(inputs, grades, *(named(key, inputs, "its inputs") for key in KEYS[1:]))


def _in_order(parts: dict[str, Part]) -> dict[str, Part]:
    """As they were given, but that a part never comes before one that it takes."""
    try:
        TopologicalSorter({name: part.inputs for name, part in parts.items()}).prepare()
    except CycleError as error:
        circle = " depends on ".join(map(quoted, reversed(error.args[1])))
        raise SpecError(
            f"The parts form a circle: {circle}.",
            remedy="Take one of them out of a `from`.",
            setting="spec",
        ) from None
    ordered: dict[str, Part] = {}

    def visit(name: str) -> None:
        if name in parts and name not in ordered:
            for one in parts[name].inputs:
                visit(one)
            ordered[name] = parts[name]

    for name in parts:
        visit(name)
    return ordered


def _check_inputs(name: str, parts: Mapping[str, Part], columns: Mapping[str, Column]) -> None:
    part = parts[name]
    if both := [one for one in part.reversed if one in part.unordered]:
        raise SpecError(f"In {title(name)}, {listed(both)} is both reversed and unordered.")
    if measured := [one for one in part.unordered if one in columns and not columns[one].levels]:
        raise SpecError(
            f"In {title(name)}, {listed(measured)} cannot be unordered, since it has no levels.",
            remedy="List its levels under [columns].",
            setting="spec",
        )
    combinations = math.prod(len(parts[one].grades) for one in part.inputs if one in parts)
    what = f"combinations of other parts' grades in {title(name)}"
    check_limit(combinations, MAX_COMBINATIONS, what, "Group those parts into further parts.")
