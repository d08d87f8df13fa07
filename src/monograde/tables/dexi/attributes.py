"""The attributes of a DEXi file, and the links that make one attribute of several."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element


class ScaleValue(NamedTuple):
    name: str
    definition: str
    group: str  # "BAD", "GOOD" or nothing


@dataclass(eq=False)
class Attribute:
    """A basic attribute is a column. One with `children` is a part."""

    element: Element
    parent: "Attribute | None" = None
    link: "Attribute | None" = field(default=None, init=False)

    @cached_property
    def children(self) -> list["Attribute"]:
        return [Attribute(child, self) for child in self.element.findall("ATTRIBUTE")]

    @property
    def inputs(self) -> list["Attribute"]:
        return [child.link or child for child in self.children]

    @cached_property
    def name(self) -> str:
        return self.element.findtext("NAME", "")

    @cached_property
    def order(self) -> str:
        """The values run from bad to good ("ASC"), from good to bad ("DESC"), or "NONE"."""
        order = self.element.findtext("SCALE/ORDER", "").strip().upper()
        return order if order in ("DESC", "NONE") else "ASC"

    @cached_property
    def values(self) -> tuple[ScaleValue, ...]:
        return tuple(
            ScaleValue(value.findtext("NAME", ""), description(value), value.findtext("GROUP", ""))
            for value in self.element.findall("SCALE/SCALEVALUE")
        )

    def tree(self) -> Iterator["Attribute"]:
        """Itself, and all that stands below it in the file."""
        yield self
        for child in self.children:
            yield from child.tree()

    def is_below(self, other: "Attribute") -> bool:
        return self.parent is not None and (self.parent is other or self.parent.is_below(other))

    def reach(self) -> list["Attribute"]:
        """Itself and all that it depends on, through links too: each once, from left to right."""
        found, waiting = {}, [self]
        while waiting:
            if (attribute := waiting.pop()) not in found:
                found[attribute] = True
                waiting += reversed(attribute.inputs)
        return list(found)


def description(element: Element) -> str:
    lines = element.findall("DESCRIPTION/LINE")
    return "\n".join(line.text or "" for line in lines) or element.findtext("DESCRIPTION", "")


def link(roots: list[Attribute]) -> None:
    """A basic attribute stands for the one part that has its name and scale, unless it lies below
    that part. The other basic attributes with one name and scale are one column."""
    alike = defaultdict(list)
    for root in roots:
        for attribute in root.tree():
            alike[attribute.name, attribute.order, attribute.values].append(attribute)
    for group in alike.values():
        parts = [attribute for attribute in group if attribute.children]
        column = None
        for basic in (attribute for attribute in group if not attribute.children):
            if len(parts) == 1 and not basic.is_below(parts[0]):
                basic.link = parts[0]
            else:
                basic.link, column = column, column or basic
