"""Which part a user means, going by the columns that they name."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from monograde.errors import SpecError
from monograde.project.log.casebook import Casebook
from monograde.tables.names import find_name, listed, match_key
from monograde.tables.parts import label, title


def for_case(book: Casebook, names: Iterable[object], part: str | None) -> Casebook:
    """A case with just one part's inputs is that part's. Any other is a whole case."""
    if part is not None or not book.parts:
        return book.of_part(part)
    keys = set(map(match_key, names))
    fitting = [own for own in book.books if _inputs(own) == keys]
    return _only(fitting) if fitting and book not in fitting else book


def for_rule(book: Casebook, names: Iterable[object], part: str | None) -> Casebook:
    """A rule belongs to the part that takes all its columns."""
    if part is not None or not book.parts:
        return book.of_part(part)
    known = [*book.spec.columns, *filter(None, book.parts)]
    named = [find_name(known, str(name), "spec") for name in names]
    keys = set(map(match_key, named))
    if fitting := [own for own in book.parts.values() if keys <= _inputs(own)]:
        return _only(fitting)
    raise SpecError(
        f"A rule belongs to one part, and none takes all of {listed(named)}.",
        remedy="State it within one part, or name the parts' own grades as its conditions.",
    )


@contextmanager
def naming_part(book: Casebook) -> Iterator[None]:
    """An error says which part's grades and inputs it speaks of."""
    try:
        yield
    except SpecError as error:
        if book.part is not None and not error.place:
            error.place = f"In {title(book.part)}"
        raise


def _inputs(book: Casebook) -> set[str]:
    return set(map(match_key, book.spec.sources))


def _only(fitting: list[Casebook]) -> Casebook:
    if len(fitting) > 1:
        raise SpecError(
            f"These columns fit several parts: {listed(label(own.part or '') for own in fitting)}.",
            remedy="Name one with --part (part= in Python).",
            setting="part",
        )
    return fitting[0]
