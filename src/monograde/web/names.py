"""A user's words as the name of a file."""

import re
import unicodedata

MOST_BYTES = 120
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d|com[¹²³]|lpt[¹²³]) *(\.|$)")  # of Windows


def file_name(words: str, otherwise: str) -> str:
    """One visible name that every common system takes, and that leads out of no folder.

    >>> file_name("../Loans: Q1/Q2", "table"), file_name("..", "table"), file_name("nul", "table")
    ('Loans Q1 Q2', 'table', '_nul')
    """
    kept = (
        letter if unicodedata.category(letter)[0] in "LMN" or letter in "-_.,()&+'" else " "
        for letter in unicodedata.normalize("NFC", words)
    )
    name = " ".join("".join(kept).split()).lstrip(". -")
    name = name.encode()[:MOST_BYTES].decode(errors="ignore").rstrip(". ")
    return f"_{name}" if _DEVICE.match(name) else name or otherwise
