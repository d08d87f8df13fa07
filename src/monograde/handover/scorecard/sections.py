"""A hierarchy's scorecard: a flat one for each part, which may read the grades of earlier ones."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from monograde.handover.fields import Field
from monograde.handover.scorecard.structure import LAST, Structure
from monograde.tables.names import quoted


def joined(sections: Mapping[str, Structure]) -> Structure:
    """Its own `fields` are the columns of the table that the sections read."""
    fields: dict[str, Field] = {}
    for each in (each for card in sections.values() for each in card.fields if not each.is_part):
        fields.setdefault(each.column, each)
    last = sections[LAST]
    return Structure(
        grades=last.grades,
        columns=tuple(fields.values()),
        points=(),
        cutoffs=(None,) * len(last.cutoffs),
        overrides=(),
        file=last.file,
        decimal=last.decimal,
        parts=dict(sections),
    )


def misfits(card: Structure) -> Iterator[str]:
    """What an edit by hand may have broken between the sections."""
    earlier: dict[str, set[str]] = {}
    for name, section in card.sections.items():
        for each in section.fields:
            if each.is_part and set(each.declared.levels) != earlier.get(each.column):
                yield f"{quoted(each.column)} is no earlier part with these grades"
            if not each.is_part and each.column in card.parts.keys() - {LAST}:
                yield f"{quoted(each.column)} is both a column and a part"
            if not each.is_part and _reading(each) != _reading(card.by_column[each.column]):
                yield f"two parts read the column {quoted(each.column)} in different ways"
        earlier[name] = set(section.grades)


def _reading(field: Field) -> object:
    """All but the direction, which a column may have for each part."""
    column = field.declared
    unordered = replace(
        column, kind="same", levels=tuple(sorted(column.levels)), chains=(), middle=()
    )
    return replace(field, order=None, spellings={}), replace(unordered, blank=None)
