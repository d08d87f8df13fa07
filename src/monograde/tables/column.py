"""How one column of the spec is ordered."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from numbers import Real
from typing import Any, Literal

from monograde.errors import SpecError
from monograde.tables.formulas import rewritten, written
from monograde.tables.limits import MAX_LEVELS, MAX_SPEC_COLUMNS, check_limit
from monograde.tables.names import listed, match_key, quoted, spelling, suggestion

Kind = Literal["up", "down", "same", "levels", "chains", "best", "worst"]

_ORDERS: dict[str, Kind] = {"up": "up", "down": "down", "same": "same"}
_BENDS: tuple[Kind, ...] = ("best", "worst")
_KEYS = ("order", "levels", "chains", "blank", "missing", "codes", "aliases", "formula", *_BENDS)
_FORMS = 'Use "up", "down", "same", a list of levels, { best = ... } or { chains = [...] }.'


@dataclass(frozen=True)
class Column:
    """The order of one column.

    `levels` holds every declared level: lowest first for the kind "levels", as first named for
    "chains", and in no order for "same". `chains` holds the order among them; plain levels are one
    chain. `blank` puts blanks at the end that gives the lowest or the highest grade, and
    `missing` lists the codes that stand for a blank. `codes` pairs a cell such as "65+" with the
    value that it counts as, and `aliases` pairs another spelling with its level.

    The kinds "best" and "worst" hold numbers or listed levels, and `middle` has the two ends of the
    range that they name. A column with a `formula` is worked out from others.
    """

    kind: Kind = "up"
    levels: tuple[str, ...] = ()
    chains: tuple[tuple[str, ...], ...] = ()
    blank: Literal["lowest", "highest"] | None = None
    missing: tuple[str | int | float, ...] = ()
    codes: tuple[tuple[str, str | int | float], ...] = ()
    aliases: tuple[tuple[str, str], ...] = ()
    middle: tuple[Any, ...] = ()
    formula: str | None = None
    worked_out: bool = False  # by a formula, here or earlier, so that a value may be infinite

    @classmethod
    def from_entry(cls, name: str, entry: Any) -> "Column":
        """Read what the spec's `[columns]` says about the column `name`."""
        place = f"column {quoted(name)}"
        options = dict(entry) if isinstance(entry, Mapping) else {"order": entry}
        check_keys(options, _KEYS, place)
        if isinstance(options.get("order"), list | tuple) and "levels" not in options:
            options["levels"] = options.pop("order")
        column = replace(
            _read_order(options, place),
            blank=_read_blank(options.get("blank"), place),
            missing=_read_missing(options.get("missing", []), place),
            codes=_read_codes(options.get("codes", {}), place),
        )
        column = replace(
            column,
            aliases=_read_aliases(options.get("aliases", {}), column, place),
            formula=_read_formula(options.get("formula"), column, place),
            worked_out=options.get("formula") is not None,
        )
        if column.codes and not column.measured:
            raise SpecError(
                f"The {place} holds no numbers, dates or durations, so its cells take no values.",
                remedy='Remove its `codes`, or make it "up" or "down".',
                setting="spec",
            )
        if column.kind == "same" and column.blank:
            raise SpecError(
                f"The {place} is unordered, so it has no {column.blank} end for blanks.",
                remedy="Remove its `blank`.",
                setting="spec",
            )
        levels = set(map(match_key, column.words))
        if both := [code for code in column.missing if match_key(code) in levels]:
            raise SpecError(
                f"In {place}, {listed(both)} is both a level or code and a blank.",
                remedy="Remove it from one of the two, such as `missing`.",
                setting="spec",
            )
        return column

    @property
    def measured(self) -> bool:
        """Whether it holds numbers, dates or durations."""
        return self.kind != "same" and not self.levels

    def in_middle(self, value: Any) -> bool:
        """Whether a plain value lies in the range that is best or worst, where all rank alike."""
        if not self.middle or value is None or (self.levels and value not in self.levels):
            return False
        low, high = self.middle_places
        return bool(low <= (self.levels.index(value) if self.levels else float(value)) <= high)

    @property
    def middle_places(self) -> tuple[Any, ...]:
        """The ends of `middle` as numbers: for levels, their places in the list."""
        return tuple(map(self.levels.index, self.middle)) if self.levels else self.middle

    def side_heights(self, count: int, low: int, high: int) -> list[tuple[int, ...]]:
        """On each side, the heights of so many values in a row, whose middle is `low` to `high`."""
        if self.kind == "best":
            return [(min(j, low), count - 1 - max(j, high)) for j in range(count)]
        return [(low - min(j, low), max(j, high) - high) for j in range(count)]

    def rises_at(self, value: Any) -> bool:
        """Whether larger values give higher grades, on this value's side of a measured column."""
        if self.middle:
            return bool(value <= self.middle[0]) == (self.kind == "best")
        return self.kind == "up"

    @property
    def words(self) -> list[str]:
        """The cells that it gives a meaning other than a blank."""
        return [*self.levels, *dict(self.codes), *dict(self.aliases)]

    def to_entry(self) -> Any:
        """The shortest entry for `[columns]` that says the same."""
        entry: dict[str, Any] = {}
        if self.kind in _ORDERS:
            entry["order"] = self.kind
        if self.kind == "chains":
            entry["chains"] = [list(chain) for chain in self.chains]
        elif self.levels:
            entry["levels"] = list(self.levels)
        if self.middle:
            low, high = self.middle
            entry[self.kind] = low if low == high else [low, high]
        if self.formula is not None:
            entry["formula"] = self.formula
        if self.blank:
            entry["blank"] = self.blank
        if self.missing:
            entry["missing"] = list(self.missing)
        if self.codes:
            entry["codes"] = dict(self.codes)
        if self.aliases:
            entry["aliases"] = dict(self.aliases)
        return next(iter(entry.values())) if list(entry) in (["order"], ["levels"]) else entry

    def using(self, rename: Callable[[str], str]) -> "Column":
        """The column, with new names in its formula."""
        if self.formula is None:
            return self
        return replace(self, formula=rewritten(self.formula, lambda name: written(rename(name))))

    def for_plain_values(self) -> "Column":
        """The same order, for cells that have been read or worked out already."""
        return replace(self, missing=(), codes=(), aliases=(), formula=None)

    def with_levels(self, names: Mapping[str, str]) -> "Column":
        """The same order, under new names for some levels."""
        levels, middle, *chains = (
            tuple(names.get(n, n) for n in own) for own in (self.levels, self.middle, *self.chains)
        )
        aliases = tuple((alias, names.get(level, level)) for alias, level in self.aliases)
        return replace(self, levels=levels, middle=middle, chains=tuple(chains), aliases=aliases)

    def reversed(self) -> "Column":
        """The opposite order. Blanks stay at their end of the grades, as the user placed them."""
        chains = tuple(chain[::-1] for chain in self.chains)
        if self.middle:
            return replace(self, kind="worst" if self.kind == "best" else "best", chains=chains)
        if chains:
            levels = tuple(dict.fromkeys(level for chain in chains for level in chain))
            return replace(self, levels=levels, chains=chains)
        return replace(self, kind="down" if self.kind == "up" else "up")

    @cached_property
    def heights(self) -> dict[str, tuple[int, ...]]:
        """For each level and chain, the place of the chain's last level at or below it, or -1.

        The chains cover the levels, so one level is at most another exactly when each of its
        heights is. Raises `graphlib.CycleError` if the chains contradict one another.
        """
        if self.middle:
            sides = self.side_heights(len(self.levels), *self.middle_places)
            return dict(zip(self.levels, sides, strict=True))
        below: dict[str, list[str]] = {level: [] for level in self.levels}
        own = {level: [-1] * len(self.chains) for level in self.levels}
        for number, chain in enumerate(self.chains):
            for height, level in enumerate(chain):
                own[level][number] = height
            for lower, higher in pairwise(chain):
                below[higher].append(lower)
        heights: dict[str, tuple[int, ...]] = {}
        for level in TopologicalSorter(below).static_order():
            lower_heights = (heights[lower] for lower in below[level])
            heights[level] = tuple(map(max, zip(own[level], *lower_heights, strict=True)))
        return {level: heights[level] for level in self.levels}


def check_keys(given: Iterable[object], known: tuple[str, ...], place: str) -> None:
    """Refuse a misspelt setting, which would otherwise be ignored."""
    for key in given:
        if key not in known:
            raise SpecError(
                f"Unknown setting {quoted(key)} in {place}.",
                remedy=f"{suggestion(key, known)} The settings there are {listed(known)}.".lstrip(),
            )


def read_words(entry: Any, what: str, key_of: Callable[[Any], str] = match_key) -> tuple[str, ...]:
    """A list of distinct grades or levels, as text. `what` reads like "the grades"."""
    if not isinstance(entry, list | tuple) or not entry:
        raise SpecError(
            f"There is no list of {what}.",
            remedy='Give them as a list, lowest first, such as ["low", "high"].',
        )
    words: dict[str, str] = {}
    for value in entry:
        key = key_of(value)
        if not key or not isinstance(value, str | Real | date):
            raise SpecError(f"Each of {what} must be a word or a number, not {quoted(value)}.")
        if key in words:
            raise SpecError(
                f"Among {what}, {quoted(value)} repeats {quoted(words[key])}.",
                remedy="Name each once.",
            )
        words[key] = spelling(value)
    return tuple(words.values())


def read_names(entry: Any, what: str) -> tuple[str, ...]:
    """The same for columns, whose names may differ in their letter case alone."""
    return read_words(entry, what, spelling)


def _read_order(options: dict[str, Any], place: str) -> Column:
    if bends := [key for key in _BENDS if key in options]:
        if others := [key for key in ("order", "chains", *bends[1:]) if key in options]:
            raise SpecError(
                f"The {place} is ordered in two ways.",
                remedy=f"Beside `{bends[0]}`, give no `{others[0]}`.",
                setting="spec",
            )
        levels = _read_levels(options["levels"], place) if "levels" in options else ()
        return _read_bend(bends[0], options[bends[0]], levels, place)
    if "chains" in options:
        if "order" in options or "levels" in options:
            raise SpecError(
                f"The {place} is ordered in two ways.",
                remedy="Beside `chains`, give no `order` or `levels`.",
                setting="spec",
            )
        return _read_chains(options["chains"], place)
    if "order" not in options and "levels" not in options:
        raise SpecError(f"The {place} has no order.", remedy=_FORMS, setting="spec")
    order = options.get("order", "up")
    kind = _ORDERS.get(match_key(order))
    if kind is None:
        raise SpecError(
            f"The {place} has the unknown order {quoted(order)}.", remedy=_FORMS, setting="spec"
        )
    if "levels" not in options:
        return Column(kind)
    levels = _read_levels(options["levels"], place)
    if kind == "same":
        return Column("same", levels)
    levels = levels[::-1] if kind == "down" else levels
    return Column("levels", levels, (levels,))


def _read_levels(entry: Any, place: str) -> tuple[str, ...]:
    levels = read_words(entry, f"the levels of {place}")
    check_limit(len(levels), MAX_LEVELS, f"levels in {place}", "Group them, or use numbers.")
    return levels


def _read_bend(kind: Kind, entry: Any, levels: tuple[str, ...], place: str) -> Column:
    ends = list(entry) if isinstance(entry, list | tuple) else [entry]
    places = {match_key(level): j for j, level in enumerate(levels)}
    numbers: list[Any] = [places.get(match_key(end)) for end in ends] if levels else ends
    if len(ends) not in (1, 2) or not all(map(_is_number, numbers)):
        what = f"one of its levels {listed(levels)}" if levels else "a number"
        raise SpecError(
            f"In {place}, what is {kind} must be {what}, or the two ends of a range, "
            f"not {quoted(entry)}.",
            remedy=f'Write it like {kind} = [25, 54], or levels = ["a", "b", "c"], {kind} = "b".',
            setting="spec",
        )
    low, high = (int(end) if end == int(end) else float(end) for end in (numbers[0], numbers[-1]))
    if low > high:
        raise SpecError(
            f"In {place}, the range {listed(ends)} runs backwards.", remedy="Swap its two ends."
        )
    if not levels:
        return Column(kind, middle=(low, high))
    left, right = int(low), int(high)
    chains = levels[: right + 1], levels[left:][::-1]
    column = Column("best", levels, chains, middle=(levels[left], levels[right]))
    return column if kind == "best" else column.reversed()


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)


def _read_formula(entry: Any, column: Column, place: str) -> str | None:
    if entry is not None and not (isinstance(entry, str) and column.measured):
        raise SpecError(
            f"The {place} cannot take this formula: one is text, and gives numbers or durations.",
            remedy='Write it like { order = "down", formula = "amount / income" }, with no levels.',
            setting="spec",
        )
    return entry


def _read_chains(entry: Any, place: str) -> Column:
    if not isinstance(entry, list | tuple) or not entry:
        raise SpecError(f"The chains of {place} must be lists of levels, each lowest first.")
    check_limit(len(entry), MAX_SPEC_COLUMNS, f"chains in {place}", "Join them into longer ones.")
    spelt: dict[str, str] = {}
    chains = tuple(
        tuple(
            spelt.setdefault(match_key(level), level)
            for level in read_words(chain, f"the levels of a chain in {place}")
        )
        for chain in entry
    )
    check_limit(len(spelt), MAX_LEVELS, f"levels in {place}", "Group them.")
    column = Column("chains", tuple(spelt.values()), chains)
    try:
        _ = column.heights
    except CycleError as error:
        cycle = " < ".join(map(quoted, error.args[1]))
        raise SpecError(
            f"The chains of {place} form a cycle: {cycle}.", remedy="Remove one of these steps."
        ) from None
    return column


def _read_blank(entry: Any, place: str) -> Literal["lowest", "highest"] | None:
    if entry is None:
        return None
    if match_key(entry) not in ("lowest", "highest"):
        raise SpecError(
            f"In {place}, blanks cannot count as {quoted(entry)}.",
            remedy='Set `blank` to "lowest" or "highest".',
            setting="spec",
        )
    return "lowest" if match_key(entry) == "lowest" else "highest"


def _read_codes(entry: Any, place: str) -> tuple[tuple[str, str | int | float], ...]:
    if not isinstance(entry, Mapping) or not all(
        isinstance(value, str | int | float | date) for value in entry.values()
    ):
        raise SpecError(
            f"In {place}, each code needs the value that it counts as.",
            remedy='Write them like: codes = { "65+" = 65 }',
            setting="spec",
        )
    cells = read_words(list(entry), f"the codes of {place}") if entry else ()
    return tuple(zip(cells, _read_missing(list(entry.values()), place), strict=True))


def _read_aliases(entry: Any, column: Column, place: str) -> tuple[tuple[str, str], ...]:
    if entry == {}:
        return ()
    if column.measured:
        raise SpecError(
            f"The {place} has no levels, so it takes no other spellings of them.",
            remedy="Use `codes` for cells that count as a value.",
            setting="spec",
        )
    if not isinstance(entry, Mapping):
        raise SpecError(
            f"In {place}, each alias needs the level that it spells.",
            remedy='Write them like: aliases = { poc = "Public PoC" }',
            setting="spec",
        )
    aliases = read_words(list(entry), f"the aliases of {place}")
    meant = [read_words([level], f"the levels of {place}")[0] for level in entry.values()]
    levels = {match_key(level): level for level in column.levels or meant}
    for alias, level in zip(aliases, meant, strict=True):
        if match_key(level) not in levels:
            raise SpecError(
                f"In {place}, the alias {quoted(alias)} stands for {quoted(level)}, which is not "
                f"one of the levels {listed(column.levels)}.{suggestion(level, column.levels)}",
                remedy="Put the other spelling first, and the level after the equals sign.",
            )
        if match_key(alias) in levels and match_key(alias) != match_key(level):
            raise SpecError(
                f"In {place}, {quoted(alias)} is both a level and an alias of {quoted(level)}.",
                remedy="Remove one of the two.",
            )
    return tuple(zip(aliases, (levels[match_key(level)] for level in meant), strict=True))


def _read_missing(entry: Any, place: str) -> tuple[str | int | float, ...]:
    codes = entry if isinstance(entry, list | tuple) else [entry]
    if not all(isinstance(code, str | int | float | date) for code in codes):
        raise SpecError(
            f"In {place}, only words, numbers and dates can stand for a blank.",
            remedy='Write them like: missing = [-1, "unknown"]',
            setting="spec",
        )
    return tuple(spelling(code) if isinstance(code, date | bool) else code for code in codes)
