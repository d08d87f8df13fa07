"""The settings that decide between the readings of an ambiguous file."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from monograde.errors import SpecError
from monograde.tables.column import check_keys, read_names
from monograde.tables.names import quoted, spelling

_PLACE = "the file's settings"


@dataclass(frozen=True)
class FileSettings:
    """The spec's `[file]`: what decides between the readings of an ambiguous file."""

    sheet: str | None = None
    header_row: int | None = None  # from 1, as an editor or a spreadsheet counts; 0 for none
    names: tuple[str, ...] | None = None
    decimal: str | None = None
    encoding: str | None = None
    date_format: str | None = None
    duration_format: str | None = None
    repeated: int | None = None  # which of the columns that share a name keeps it, from 1
    skip_rows: tuple[str, ...] | None = None  # by their text, so that they hold for another file
    headings: tuple[tuple[str, str], ...] | None = None  # the spec's name, and then the file's

    @classmethod
    def from_dict(cls, entries: Any) -> "FileSettings":
        """Check the entries of `[file]`."""
        if not isinstance(entries, Mapping):
            raise SpecError(
                "The file's settings must be a section.",
                remedy="Write a line [file], with its settings below.",
                setting="spec",
            )
        check_keys(entries, tuple(setting.name for setting in fields(cls)), _PLACE)
        given = {key: value for key, value in entries.items() if value is not None}
        for key, value in given.items():
            if key in _FILE_RULES and not _FILE_RULES[key][0](value):
                raise SpecError(
                    f"Among {_PLACE}, {quoted(value)} cannot be used.",
                    remedy=f"In [file], `{key}` must be {_FILE_RULES[key][1]}.",
                    setting="spec",
                )
        if "sheet" in given:
            given["sheet"] = spelling(given["sheet"])
        if "names" in given:
            given["names"] = read_names(given["names"], "the columns' names")
        if "skip_rows" in given:
            given["skip_rows"] = tuple(given["skip_rows"])
        if "headings" in given:
            given["headings"] = tuple(given["headings"].items()) or None
        return cls(**given)

    @property
    def conventions(self) -> frozenset[str]:
        """Those that are named: "." or ",", "day" or "month" first, "h:mm" or "m:ss"."""
        first = {"%d": "day", "%m": "month"}.get((self.date_format or "")[:2])
        return frozenset(filter(None, (self.decimal, first, self.duration_format)))

    def to_dict(self) -> dict[str, Any]:
        """The settings that are given."""
        return {
            key: (dict if key == "headings" else list)(value) if isinstance(value, tuple) else value
            for key, value in asdict(self).items()
            if value is not None
        }


def _is_encoding(name: Any) -> bool:
    try:
        "a".encode(name)
    except (LookupError, TypeError, ValueError):
        return False
    return True


_FILE_RULES = {
    "header_row": (lambda row: type(row) is int and row >= 0, "a row number, or 0 for no header"),
    "names": (lambda names: isinstance(names, list | tuple), "a list with a name for each column"),
    "decimal": (lambda mark: mark in (".", ","), '"." or ","'),
    "encoding": (_is_encoding, 'an encoding such as "utf-8" or "cp1252"'),
    "date_format": (lambda text: isinstance(text, str) and "%" in text, 'like "%d/%m/%Y"'),
    "duration_format": (lambda text: text in ("h:mm", "m:ss"), '"h:mm" or "m:ss"'),
    "repeated": (lambda place: type(place) is int and place > 0, "1 for the first, 2 and so on"),
    "skip_rows": (
        lambda rows: isinstance(rows, list | tuple) and all(isinstance(row, str) for row in rows),
        'a list of the text of rows, such as ["Total"]',
    ),
    "headings": (
        lambda own: (
            isinstance(own, Mapping) and all(isinstance(n, str) for n in [*own, *own.values()])
        ),
        'the heading of each column that has another name, such as { pay = "salary" }',
    ),
}
