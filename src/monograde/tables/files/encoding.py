"""From a file to its bytes, and to the encoding of their text."""

import gzip
import io
import re
from pathlib import Path

from monograde.errors import TableError
from monograde.tables.cells import choice_error
from monograde.tables.files.source import no_table

_SAMPLE_BYTES = 200_000
_SURE = 0.2  # chardet's own threshold
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_CODE_PAGES = (
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
    *("cp874", "cp932", "gb18030", "cp949", "big5hkscs", "mac-roman"),
)


def unpacked(path: Path) -> io.BufferedReader | gzip.GzipFile:
    """The file's bytes, be it gzipped or not."""
    with path.open("rb") as file:
        return gzip.GzipFile(path) if file.read(2) == b"\x1f\x8b" else path.open("rb")


def find_encoding(path: Path, declared: str | None) -> str:
    """The file's encoding. Unicode shows itself; between code pages, `declared` decides."""
    import chardet

    sample = _sample(path)
    guess = chardet.detect(sample, include_encodings=_UNICODE + _CODE_PAGES, compat_names=False)
    found = guess["encoding"]
    if found and found in _UNICODE and (guess["confidence"] > _SURE or not declared):
        return found
    if declared:
        return declared
    if found is None:
        raise no_table(path, "is not a table")
    if guess["confidence"] < _SURE and sample.decode(found, "replace") != sample.decode(
        "cp1252", "replace"
    ):
        raise which_encoding(path, "", "its accents have several readings.", found)
    return found


def _sample(path: Path) -> bytes:
    """The words of the first lines that are not ASCII, since figures tell nothing of a language."""
    with unpacked(path) as file:
        first = file.read(4_000)
        if (
            first[:1] >= b"\xfe"
            or len(re.findall(rb"[\0-\x08\x0e-\x1f]", first)) > 2 + len(first) / 20
        ):
            return first  # UTF-16, UTF-32, or no text at all
        file.seek(0)
        blocks = iter(lambda: file.read(_SAMPLE_BYTES) + file.readline(_SAMPLE_BYTES), b"")
        block = next((block for block in blocks if not block.isascii()), b"")
    lines = (line for line in block.splitlines() if not line.isascii())
    return re.sub(rb"[\0-\x3f]+", b" ", b" ".join(lines))


def which_encoding(path: Path, line: str, cause: str, guess: str = "cp1252") -> TableError:
    """Each choice is labelled with some of the file's words as it would read them."""
    accented = (word for word in _sample(path).split() if not word.isascii())
    words = b" ".join(list(dict.fromkeys(accented))[:3])
    pages: dict[str, str] = {}
    for page in ("cp1252", guess, *_CODE_PAGES):
        pages.setdefault(words.decode(page, "replace")[:40], page)
    choices = {f"{text} ({page})": page for text, page in pages.items() if "\ufffd" not in text}
    ways = " or ".join(
        f'encoding = "{page}" for {text!r}' for text, page in list(pages.items())[:2]
    )
    remedy = f"Save the file as UTF-8, or set under [file] in the spec: {ways}."
    return choice_error(cause, path.name + line, "encoding", choices, remedy)
