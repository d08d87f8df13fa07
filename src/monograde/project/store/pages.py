"""Find the rows in the bytes of a damaged SQLite file, which SQLite itself will not open.

Each page is read by itself, so neither the header, the schema nor another page need be whole,
nor even the page's own kind or its count of rows.
Reference: "Database File Format", sections 1.6, 1.7 and 2.1, at sqlite.org.
"""

from collections.abc import Iterator
from contextlib import suppress

from monograde.project.store.checksums import Row

PAGE = 4096  # SQLite's default, which projects keep
TABLE_LEAF, INDEX_LEAF, INDEX_BRANCH = 13, 10, 2
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}


def find_rows(file: bytes) -> Iterator[tuple[int | None, Row]]:
    """Every readable row, with its rowid if it has one. Any of them may be wrong."""
    for start in range(PAGE, len(file), PAGE):
        page = file[start : start + PAGE]
        if page[0] == 0:  # it is unused, or holds the rest of a long row
            continue
        for kind in (TABLE_LEAF, INDEX_LEAF, INDEX_BRANCH):
            if (kind ^ page[0]).bit_count() <= 1:
                for at in _cell_places(page, 12 if kind == INDEX_BRANCH else 8):
                    with suppress(ValueError, LookupError):
                        yield _cell(file, page, kind, at)


def _cell_places(page: bytes, first: int) -> Iterator[int]:
    """As many as the page counts. That count may be too low, so also all that follow and fit."""
    counted = first + 2 * int.from_bytes(page[3:5])
    for pointer in range(first, PAGE, 2):
        at = int.from_bytes(page[pointer : pointer + 2])
        if pointer < at < PAGE:
            yield at
        elif pointer >= counted:
            return


def _cell(file: bytes, page: bytes, kind: int, at: int) -> tuple[int | None, Row]:
    size, at = _varint(page, at + 4 * (kind == INDEX_BRANCH))
    if kind != TABLE_LEAF:  # the checksums, which are too short to overflow
        return None, _record(page[at : at + size])
    rowid, at = _varint(page, at)
    most, least = PAGE - 35, (PAGE - 12) * 32 // 255 - 23
    if size <= most:
        return rowid, _record(page[at : at + size])
    if size > len(file):
        raise ValueError
    local = least + (size - least) % (PAGE - 4)
    local = local if local <= most else least
    pieces, link = [page[at : at + local]], page[at + local : at + local + 4]
    for _ in range(local, size, PAGE - 4):
        start = (int.from_bytes(link) - 1) * PAGE
        link = file[start : start + 4]
        pieces.append(file[start + 4 : start + PAGE])
    return rowid, _record(b"".join(pieces)[:size])


def _record(payload: bytes) -> Row:
    header, at = _varint(payload, 0)
    values: list[object] = []
    end = header
    while at < header:
        kind, at = _varint(payload, at)
        if kind in _CONSTANTS:
            values.append(_CONSTANTS[kind])
            continue
        start, end = end, end + ((kind - 12) // 2 if kind >= 12 else _INTEGER_BYTES[kind])
        value = payload[start:end]
        if kind < 12:
            values.append(int.from_bytes(value, signed=True))
        else:
            values.append(value.decode() if kind % 2 else value)
    if end != len(payload):
        raise ValueError
    return tuple(values)


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """A number of up to 56 bits, and the place after it."""
    number = 0
    for place in range(at, at + 8):
        number = number << 7 | data[place] & 127
        if data[place] < 128:
            return number, place + 1
    raise ValueError
