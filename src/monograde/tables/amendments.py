"""What one file of new rows adds to the way in which the columns are read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from monograde.tables.column import Column
from monograde.tables.names import find_name
from monograde.tables.settings import FileSettings
from monograde.tables.values import ValueReader


def amended(
    reader: ValueReader,
    file: Mapping[str, Any] | None,
    missing: Mapping[str, Sequence[str]] | None,
    aliases: Mapping[str, Mapping[str, str]] | None,
    owner: str,
) -> ValueReader:
    """`file` is laid over its settings, and the others add to its columns' own.

    `owner` is what a message says the columns belong to.
    """
    settings = FileSettings.from_dict({**reader.settings.to_dict(), **(file or {})})
    columns = dict(reader.columns)

    def reader_of(given: str) -> str:
        name = find_name(list(reader.formulas.sources), given, owner)
        return name if name in columns else reader.formulas.user_of(name)

    for given, cells in (missing or {}).items():
        own = columns[name := reader_of(given)]
        columns[name] = replace(own, missing=(*own.missing, *cells))
    for given, meant in (aliases or {}).items():
        own = columns[name := reader_of(given)]
        entry = own.to_entry() if isinstance(own.to_entry(), dict) else {"order": own.to_entry()}
        key = "codes" if own.measured else "aliases"
        columns[name] = Column.from_entry(name, entry | {key: {**entry.get(key, {}), **meant}})
    return replace(reader, settings=settings, columns=columns)
