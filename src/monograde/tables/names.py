"""When two names, levels or grades are the same, and how a message shows one."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, time

from monograde.errors import SpecError

# "1,000" is left out, being one or a thousand; so is "007", which is a code.
_NUMBER = re.compile(r"([+-]?)(0|[1-9][0-9]*)(?:(?:\.|,(?![0-9]{3}$))([0-9]+))?")
_LOOKALIKES = str.maketrans(
    {"\ufeff": "", "\u200b": "", "\u2212": "-", "\u2013": "-", "\u2018": "'", "\u2019": "'"}
)


def spelling(value: object) -> str:
    """A name, level or grade as text, without the spaces around it."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value).strip()


def match_key(value: object) -> str:
    """What is left of a value without its letter case, spare spaces and spare zeros.

    >>> match_key(" Very  High ") == match_key("very high"), match_key(3.0) == match_key("3")
    (True, True)
    """
    text = unicodedata.normalize("NFC", spelling(value).translate(_LOOKALIKES).casefold())
    text = " ".join(text.split())
    if number := _NUMBER.fullmatch(text):
        sign, whole, fraction = number.groups("")
        digits = f"{whole}.{fraction}".rstrip("0").rstrip(".")
        return f"-{digits}" if sign == "-" and digits != "0" else digits
    return text


def quoted(value: object) -> str:
    """A user's text for a message: short, with its control characters spelt out."""
    text = spelling(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(values: Iterable[object], most: int = 12) -> str:
    """Several values for a message."""
    shown = list(values)
    more = f" and {len(shown) - most:,} more" if len(shown) > most else ""
    return ", ".join(map(quoted, shown[:most])) + more


def suggestion(value: object, choices: Iterable[str]) -> str:
    """A sentence that offers the nearest of `choices`, or nothing if none is near."""
    by_key = {match_key(choice): choice for choice in choices}
    nearest = difflib.get_close_matches(match_key(value)[:100], by_key, n=1)
    return f" Did you mean {quoted(by_key[nearest[0]])}?" if nearest else ""


def column_key(*tables: Iterable[str]) -> Callable[[str], str]:
    """`match_key` for columns. Names that one of these tables tells apart are keys as they are.

    >>> key = column_key(["t", "T", "Mass"])
    >>> key("t"), key("T"), key("Mass")
    ('t', 'T', 'mass')
    """
    exact = {match_key(name) for names in tables for name in twins(names)}
    return lambda name: spelling(name) if match_key(name) in exact else match_key(name)


def twins(names: Iterable[str]) -> list[str]:
    """The names that have their `match_key` in common with another, as t and T do."""
    keys = {name: match_key(name) for name in names}
    uses = Counter(keys.values())
    return [name for name, key in keys.items() if uses[key] > 1]


def find_name(names: Sequence[str], name: str, owner: str = "table") -> str:
    """The one of a table's column `names` that `name` stands for. An exact spelling wins."""
    if name in names:
        return name
    key = match_key(name)
    matches = [other for other in names if match_key(other) == key]
    matches = [other for other in matches if other.strip() == name.strip()] or matches
    if len(matches) > 1:
        raise SpecError(
            f"The name {quoted(name)} fits {listed(matches)}.", remedy="Rename all but one."
        )
    if not matches:
        raise SpecError(
            f"The {owner} has no column {quoted(name)}.{suggestion(name, names)} "
            f"Its columns are {listed(names)}.",
            setting="columns",
        )
    return matches[0]
