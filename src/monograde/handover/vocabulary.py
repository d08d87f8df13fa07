"""The cells that SQL and a workbook must know by heart, since they cannot read as the project does.

They tidy a cell's text a little, and look it up. What they do not find cannot be read, except in an
open column, where an unlisted value counts as a blank. There they must also notice a cell that may
be a listed value in another spelling, by the `marks` that any such spelling bears.
"""

import math
import re
import string
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from functools import cache, cached_property
from typing import Any

from monograde.handover.conditions import BLANK, Limit
from monograde.handover.fields import Field
from monograde.tables import FileSettings, match_key
from monograde.tables.cells import BLANK_WORDS
from monograde.tables.levels import spelt_values
from monograde.tables.names import spelling

NO_BREAK = ("\N{NO-BREAK SPACE}", " ")
DOTTED_I = ("İ", "i\N{COMBINING DOT ABOVE}")  # Many programs lower it to a plain i.
DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]*[1-9])?")  # with no spare zeros
MOMENT = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]+:[0-9]{2}")

_NUMBER_MARKS = (",", "+", "e-", " -0", ".")
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


class Unread(Enum):
    BLANK = "blank"
    DOUBTFUL = "doubtful"


Meaning = Limit | Unread  # a level, or the value that a code counts as


class Vocabulary:
    """Of one column, given the `levels` that a form tells apart."""

    def __init__(self, field: Field, levels: Sequence[str] = ()) -> None:
        self.field, self.levels = field, tuple(levels)
        self.blank: Meaning = BLANK if BLANK in levels else Unread.BLANK
        listed = {match_key(level): level for level in levels}
        self.aliases: dict[str, Meaning] = {
            alias: listed[match_key(level)]
            for alias, level in field.declared.aliases
            if match_key(level) in listed
        }
        self.keys = [*listed, *map(match_key, self.aliases)]

    @cached_property
    def words(self) -> dict[str, Meaning]:
        """What each known text means."""
        words = dict(self._named)
        if self.field.declared.levels:  # Such a level is also read by the value that it spells.
            for value, meaning in self.values.items():
                truth = [spelling(bool(value))] if value in (0, 1) else []
                for word in (spelling(value), *truth):
                    if meaning != Unread.DOUBTFUL and match_key(word) not in self._by_key:
                        words[word] = meaning
        words |= dict.fromkeys(self.others, Unread.BLANK)
        return {
            form: meaning
            for word, meaning in words.items()
            for form in (*_cases(word), *self.field.spellings.get(word, ()))
        }

    @cached_property
    def values(self) -> dict[Any, Meaning]:
        """What each known number, moment and duration means."""
        field = self.field
        named = [*self.levels, *field.codes, *self.aliases]
        named += map(spelling, field.declared.missing if field.declared.levels else ())
        values: dict[Any, Meaning] = {}
        for word, spelt in _values_of(named).items():
            for value in spelt:
                sure = field.declared.levels and len(spelt) == 1 and value not in values
                otherwise = self._named[word] if sure else Unread.DOUBTFUL
                values[value] = self._by_key.get(match_key(value), otherwise)
        return values | {field.plain(blank): Unread.BLANK for blank in field.blanks}

    @cached_property
    def truths(self) -> dict[int, Meaning]:
        """What 1 and 0 mean in an open column of TRUE and FALSE, if a program holds those so."""
        keys = set(self.keys)
        if not self.field.is_open or not keys & {"true", "false"} or keys & {"0", "1"}:
            return {}
        return {n: self._by_key.get(spelling(bool(n)), Unread.BLANK) for n in (1, 0)}

    @cached_property
    def characters(self) -> list[str]:
        """Those that only another spelling of a listed level has: capitals, ß, loose accents."""
        alphabets = [set(_apart(f" {key}")) for key in self.keys or [""]]
        letters = set().union(*alphabets)
        return [
            character
            for character, parts in _respellings().items()
            if parts <= letters and any(parts <= alphabet for alphabet in alphabets)
        ]

    @cached_property
    def marks(self) -> list[str]:
        """Pieces of text that serve likewise. A space stands for either end of the cell too."""
        doubtful = (value for value, meaning in self.values.items() if meaning == Unread.DOUBTFUL)
        marks = sorted(f" {spelling(value)} " for value in doubtful)
        if any(" " in key for key in self.keys):
            marks.append("  ")
        if any(MOMENT.match(key) for key in self.keys):
            marks.append(":")
        if any(re.fullmatch(r"-?[0-9.]+(e[-+]?[0-9]+)?", key) for key in self.keys):
            marks += _NUMBER_MARKS
        return marks

    @cached_property
    def others(self) -> list[str]:
        """The table's unlisted values that bear a mark, and so must be known to be no level."""
        if not self.field.is_open:
            return []
        marked = re.compile("|".join(map(re.escape, [*self.characters, *self.marks])))
        listed = set(self.levels)
        return [
            value
            for value, spellings in self.field.spellings.items()
            if value not in listed
            and marked.search(f" {' '.join([value, *spellings])} ".translate(_ASCII_LOWER))
        ]

    @cached_property
    def _by_key(self) -> dict[str, Meaning]:
        return {match_key(word): meaning for word, meaning in self._named.items()}

    @cached_property
    def _named(self) -> dict[str, Meaning]:
        field = self.field
        named = self.aliases | {level: level for level in self.levels}
        if field.holds == "truth":
            named |= {"false": 0, "0": 0, "true": 1, "1": 1}
        named = {
            word: Unread.BLANK if meaning in field.blanks else meaning
            for word, meaning in (named | field.codes).items()
        }
        blanks = sorted(BLANK_WORDS - set(map(match_key, named)))
        return dict.fromkeys([*blanks, *map(spelling, field.declared.missing)], self.blank) | named


def tidied(form: str, swaps: Iterable[tuple[str, str]], trimmed: str) -> Iterator[str]:
    """What a program may leave of a text by these swaps, TRIM and LOWER, which varies beyond Z."""
    key = match_key(form)
    for old, new in swaps:
        form = form.replace(old, new)
    for text in (form.strip(trimmed), " ".join(form.split())):
        lowered = text.translate(_ASCII_LOWER), text.lower(), "".join(map(str.lower, text))
        yield from (word for word in lowered if match_key(word) == key)


def _cases(word: str) -> list[str]:
    key = match_key(word)
    forms = (word, key, key.upper(), key.title(), key.capitalize(), word.upper(), word.title())
    return [form for form in dict.fromkeys(forms) if match_key(form) == key]


def _values_of(words: Iterable[str]) -> dict[str, list[Any]]:
    """The values that each word may spell, such as 0.25 for "25%"."""
    likely = [word for word in words if re.search(r"[0-9]|^(true|false)$", word, re.IGNORECASE)]
    spelt = spelt_values(likely, FileSettings()) if likely else {}
    return {
        word: sorted((v for v in values if v not in (math.inf, -math.inf)), key=str)
        for word, values in spelt.items()
    }


def _apart(text: str) -> str:
    return unicodedata.normalize("NFD", text)


@cache
def _respellings() -> dict[str, frozenset[str]]:
    """Each character that `match_key` may change, but for A to Z, with the letters that it gives.

    Text without any of them is its own key, but for its spaces and its way of writing a number.
    """
    found = {}
    for character in map(chr, range(1, 0x30000)):
        kind, apart = unicodedata.category(character), _apart(character)
        if kind in ("Cn", "Co", "Cs") or " " <= character <= "~":
            continue
        if kind != "Lo" or apart != character:  # Most are letters with no case and no accent.
            key = match_key(f"|{character}|")[1:-1]
            if key != character or unicodedata.combining(character):
                found[character] = frozenset(_apart(key))
            found |= {later: frozenset(later) for later in apart[1:]}
    return dict(sorted(found.items()))
