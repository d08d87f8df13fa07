"""The encoding of a text file."""

import re
from pathlib import Path

from monograde.errors import TableError
from monograde.tables.cells import choice_error
from monograde.tables.files.source import no_table, unpacked

_BLOCK_BYTES = 200_000  # as many as chardet reads
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = (
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp932", "gb18030", "cp949", "big5hkscs", "mac-roman"),
)
_THAI = "cp874"  # It is only offered, since chardet takes a lone ° or µ for it.


def find_encoding(path: Path, declared: str | None) -> str:
    """The file's encoding. Unicode shows itself; between code pages, `declared` decides."""
    import chardet

    words = _words(path)
    guess = chardet.detect(words, include_encodings=_UNICODE + _CODE_PAGES, compat_names=False)
    found, sure = guess["encoding"], guess["confidence"] > chardet.MINIMUM_THRESHOLD
    if declared and not (sure and found in _UNICODE):
        return declared
    if found is None:
        raise no_table(path, "is not a table")
    if sure or found in _UNICODE:
        return found
    if words.decode(found, "replace") == words.decode("cp1252", "replace"):
        return "cp1252"
    raise which_encoding(path, "", "its accents have several readings.", found)


def which_encoding(path: Path, line: str, cause: str, guess: str = "cp1252") -> TableError:
    """Each choice is labelled with some of the file's words as it would read them."""
    accented = b" ".join([word for word in _words(path).split() if not word.isascii()][:3])
    pages: dict[str, str] = {}
    for page in ("cp1252", guess, *_CODE_PAGES, _THAI):
        pages.setdefault(accented.decode(page, "replace")[:40], page)
    choices = {f"{text} ({page})": page for text, page in pages.items() if "\ufffd" not in text}
    ways = [f'encoding = "{page}" for {text!r}' for text, page in pages.items()]
    remedy = f"Save the file as UTF-8, or set under [file] in the spec: {' or '.join(ways[:2])}."
    return choice_error(cause, path.name + line, "encoding", choices, remedy)


def _words(path: Path) -> bytes:
    """The distinct words of the lines that are not ASCII.

    chardet is made for prose. Given a table's figures, it takes one code page for another.
    """
    with unpacked(path) as file:
        block = file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES)
        if block[:1] >= b"\xfe" or len(_CONTROL.findall(block)) > 2 + len(block) / 20:
            return block  # UTF-16, UTF-32, or no text at all
        while block and block.isascii():
            block = file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES)
    lines = b" ".join(line for line in block.splitlines() if not line.isascii())
    return b" ".join(dict.fromkeys(re.split(rb"[\0-\x3f]+", lines)))
