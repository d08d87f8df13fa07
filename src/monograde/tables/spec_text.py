"""A spec's entries as the text of a TOML file, read and written."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any

import tomli_w

from monograde.errors import SpecError
from monograde.tables.parts import KEYS

# Text copied from a page or a document has spaces that TOML refuses. Those in quotes stay.
_ODD_SPACE = re.compile(r"""("(?:\\.|[^"\\\n])*"|'[^'\n]*')|[\xa0\u2000-\u200b\u202f\u3000]""")


def toml_entries(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(_ODD_SPACE.sub(lambda m: m[1] or " ", text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SpecError(
            f"The spec is not valid TOML: {error}.",
            remedy="Put straight quotes around words, "
            'and around names with spaces or accents: "net income" = "up".',
            setting="spec",
        ) from None


def toml_text(entries: Mapping[str, Any]) -> str:
    """With a line for each column, so that their order is kept."""
    top = {key: entries[key] for key in ("grades", "id", *KEYS) if key in entries}
    named = ("columns", "aliases", "shares", "number", "file")
    sections = {name: entries[name] for name in named if name in entries}
    sections |= {f"parts.{_key(name)}": part for name, part in entries.get("parts", {}).items()}
    return _lines(top) + "".join(f"\n[{name}]\n{_lines(own)}" for name, own in sections.items())


def toml_line(key: str, value: Any) -> str:
    return f"{_key(key)} = {_inline(value)}"


def _lines(entries: Mapping[str, Any]) -> str:
    return "".join(f"{toml_line(*entry)}\n" for entry in entries.items())


def _key(key: str) -> str:
    return tomli_w.dumps({key: 0}).removesuffix(" = 0\n")


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(toml_line(*entry) for entry in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").removesuffix("\n")
