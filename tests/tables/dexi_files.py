"""Small DEXi files, made up for the tests."""

from xml.sax.saxutils import escape

THREE = ("low", "mid", "high")


def attribute(name, *children, values=("no", "yes"), order="", table="", text="", **function):
    """`function` holds the elements LOW, HIGH and ENTERED. `table` is any other XML."""
    scale = "".join(f"<SCALEVALUE><NAME>{escape(value)}</NAME></SCALEVALUE>" for value in values)
    cells = "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in function.items())
    return (
        f"<ATTRIBUTE><NAME>{escape(name)}</NAME><DESCRIPTION>{escape(text)}</DESCRIPTION>"
        f"<SCALE>{order and f'<ORDER>{order}</ORDER>'}{scale}</SCALE>"
        f"{cells and f'<FUNCTION>{cells}</FUNCTION>'}{table}{''.join(children)}</ATTRIBUTE>"
    )


def save(path, *roots, linking=False, encoding="UTF-8"):
    text = (
        f'<?xml version="1.0" encoding="{encoding}"?>\n<DEXi><NAME>Made up</NAME>'
        "<DESCRIPTION><LINE>One line.</LINE><LINE/><LINE>Another.</LINE></DESCRIPTION>"
        f"<SETTINGS><LINKING>{linking}</LINKING></SETTINGS>{''.join(roots)}</DEXi>"
    )
    path.write_bytes(text.encode(encoding))
    return path


A, B, C = map(attribute, "abc")

# Each has the roots of a file that is saved with linking.
MODELS = {
    "flat": [attribute("top", A, attribute("b", values=THREE), LOW="001011")],
    "falling": [
        attribute(
            "risk",
            attribute("cost", A, attribute("b", order="DESC"), order="DESC", LOW="1101"),
            attribute("age", values=THREE, order="DESC"),
            values=THREE,
            order="DESC",
            LOW="001122",
        )
    ],
    "unordered": [
        attribute(
            "top",
            attribute("kind", A, B, order="NONE", LOW="1001"),
            attribute("site", values=("n", "e", "s"), order="NONE"),
            LOW="101010",
        )
    ],
    "unordered and flat": [attribute("top", A, B, order="NONE", LOW="1001")],
    "ranges": [
        attribute(
            "top",
            attribute("some", A, B, values=THREE, LOW="0012", HIGH="0122", ENTERED="+++-"),
            attribute("none", C),
            values=THREE,
            LOW="000002",
            HIGH="022222",
            ENTERED="+----+",
        )
    ],
    "linked": [
        attribute(
            "top",
            attribute("left", A, attribute("shared"), LOW="0001"),
            attribute("right", A, attribute("shared"), C, LOW="00010111"),
            LOW="0111",
        ),
        attribute("shared", B, C, LOW="0001"),
        A,
        attribute("apart", B, attribute("d"), LOW="0111"),
    ],
    "not monotone": [attribute("top", attribute("odd", A, B, LOW="0110"), C, LOW="0001")],
    "odd names": [
        attribute(
            'Say "when" <&>',
            attribute("", attribute("x", values=("1", "1.0", "")), LOW="011", text="Only <x>."),
            attribute("X", values=("NA", "a..b", "Élevé "), text="Another\nx."),
            attribute("x"),
            LOW="000001011111",
        )
    ],
}
