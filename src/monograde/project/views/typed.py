"""Values that a user typed, read as the table's own are."""

from collections.abc import Mapping
from typing import Any

from monograde.project.editions.edition import Edition
from monograde.project.views.columns import axes
from monograde.tables.cells import CellError


def understood(edition: Edition, typed: Mapping[str, str | None]) -> dict[str, Any]:
    """The plain value of each text. An error is placed at its column, since it has no row."""
    look, reader = edition.look, edition.cases.coding.reader
    try:
        return {name: look.read(name, text, reader) for name, text in typed.items()}
    except CellError as error:
        error.place = error.column
        if error.setting in ("missing", "levels"):  # their remedies are for a file's cells
            typical = axes(edition)[error.column].shown["typical"]
            error.setting, error.remedy = "", f"Type it like {typical}." if typical else ""
        raise
