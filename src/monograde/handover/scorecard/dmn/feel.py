"""Names and values in FEEL, the language of a decision table's cells."""

import re
import unicodedata
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

# The language's own words, and the functions that the tables call.
_RESERVED = re.compile(
    "abs|and|between|date|duration|else|every|external|false|for|function|if|in|instance|item|max|"
    "min|not|null|of|or|return|satisfies|some|then|time|true"
)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")


def literal(value: Any) -> str:
    """A plain value. A duration is its seconds.

    >>> print(*map(literal, ['a "b"', 1e-7, True, None]))
    "a \\"b\\"" 0.0000001 true null
    """
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, str):
        text = value.replace("\\", "\\\\").replace('"', '\\"')
        return '"' + _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + '"'
    if isinstance(value, datetime):
        return f'date and time("{value.isoformat()}")'
    number = value.total_seconds() if isinstance(value, timedelta) else value
    return format(Decimal(repr(number)), "f").removesuffix(".0")


def identifier(name: str) -> str:
    """Letters, digits and underscores, which every engine takes. Latin letters lose their accents.

    >>> identifier("Coût (€) / an"), identifier("2nd"), identifier("not")
    ('Cout_an', '_2nd', 'not_')
    """
    letters = (
        letter if letter >= "\u0370" else unicodedata.normalize("NFKD", letter)
        for letter in unicodedata.normalize("NFKC", name)
    )
    plain = "".join(letter for letter in "".join(letters) if not unicodedata.combining(letter))
    word = "_".join(re.findall(r"\w+", plain)) or "unnamed"
    return f"_{word}" if word[0].isdigit() else f"{word}_" if _RESERVED.fullmatch(word) else word
