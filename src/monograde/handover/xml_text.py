"""Writing XML in which a user's text stays text."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

NO_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")  # not even escaped


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: str) -> Element:
    element = SubElement(parent, tag, attributes)
    element.text = text
    return element


def as_xml(root: Element) -> str:
    """Indented. A character that XML cannot hold becomes the replacement character."""
    ElementTree.indent(root)
    text = NO_XML.sub("\ufffd", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}'
