"""What the file that a project came from said of its columns, parts and grades."""

from collections.abc import Iterator

from monograde.handover.origins import Json, Origin
from monograde.project.editions.edition import Edition
from monograde.project.editions.renames import Renames
from monograde.project.log.casebook import Casebook
from monograde.project.shapes import ColumnDefinition, Definitions
from monograde.tables import column_key, match_key
from monograde.tables.parts import FINAL


def definitions(book: Casebook) -> Definitions:
    """A part is listed with the columns, and its grades as their levels."""
    spec = book.spec

    def meaning(item: Json) -> str | None:
        text = item.get("definition", "")
        return None if match_key(text) in ("", match_key(item.get("name", ""))) else text

    def defined(name: str, origin: Origin) -> ColumnDefinition:
        column = spec.columns.get(name)
        levels = column.levels if column else spec.parts[name].grades if name else spec.grades
        found = ((level, meaning(origin.values.get(match_key(level), {}))) for level in levels)
        return ColumnDefinition(
            definition=meaning(origin.point), levels={level: text for level, text in found if text}
        )

    known = {**origins(book, "ssvc"), **origins(book, "dexi")}
    columns = {name: defined(name, origin) for name, origin in known.items()}
    final = columns.pop(FINAL, None)
    return Definitions(columns=columns, grades=final["levels"] if final else {})


def origins(book: Casebook, format: str) -> dict[str, Origin]:
    """The file is kept as it came, so its names are those of the project's first entry."""
    return origins_in(book.edition, format, book.history.renames_since(1))


def origins_in(edition: Edition, format: str, renames: Renames) -> dict[str, Origin]:
    """Those behind today's columns and parts, and under `FINAL` the one behind the grades."""
    spec, found = edition.spec, {}
    key = column_key(spec.columns)
    today = {key(name): name for name in [*spec.columns, *spec.parts, FINAL]}
    for id, name, point, levels in _points(edition.about, format):
        now, values = name and renames.column(name), {}
        for level, value in levels.items():
            own = renames.of_part(name).grade(level)
            values[match_key(own)] = value if own == level else value | {"name": own}
        if key(now) in today:
            found[today[key(now)]] = Origin(
                id, point, point["name"] if now == name else now, values
            )
    return found


def _points(about: Json, format: str) -> Iterator[tuple[str, str, Json, dict[str, Json]]]:
    """Each one's id, its first name in the spec, itself, and its values by their first names."""
    if format not in about:
        return
    if format == "dexi":
        attributes = about[format]["attributes"].items()
        yield from ((name, name, point, point["values"]) for name, point in attributes)
        return
    from monograde.tables.ssvc import distinct_names, value_names

    points = about[format]["decision_points"]
    for id, name in distinct_names(points).items():
        values = dict(zip(value_names(points[id]).values(), points[id]["values"], strict=True))
        yield id, FINAL if id == about[format]["outcome"] else name, points[id], values
