"""An XML file as a tree. It can declare no entity, so it can neither swell nor read others."""

from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from monograde.errors import MonogradeError, TableError
from monograde.tables.limits import MAX_XML_BYTES, MAX_XML_DEPTH, check_limit


def read_xml(path: Path) -> Element:
    """The root, read in the encoding that the file declares."""
    with path.open("rb") as file:
        data = file.read(MAX_XML_BYTES + 1)
    check_limit(len(data), MAX_XML_BYTES, "bytes for an XML file", "Remove what is not needed.")
    builder, parser, depth = TreeBuilder(), expat.ParserCreate(), 0

    def on_start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        check_limit(depth, MAX_XML_DEPTH, "XML elements inside one another", "Nest them less.")
        builder.start(tag, attributes)

    def on_end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def on_doctype(*_: object) -> None:
        raise TableError(
            "The XML has a document type declaration, which is not read: its entities could fill "
            "the memory, or bring in other files.",
            remedy="Take the DOCTYPE out, or save the file again in the program that made it.",
        )

    parser.StartElementHandler, parser.EndElementHandler = on_start, on_end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = builder.data, on_doctype
    try:
        parser.Parse(data.lstrip(), True)
    except MonogradeError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:  # The last two: its encoding.
        raise TableError(
            f"This is not valid XML: {error}.",
            remedy="Save it again in the program that made it. If you edited it, save it as UTF-8.",
        ) from None
    return builder.close()
