"""Grade new rows by a scorecard alone, and compare two scorecards on the same rows."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from monograde.errors import ProjectError
from monograde.findings import Edit
from monograde.handover.drift import count_all, drift
from monograde.handover.export import followed_by, free_names
from monograde.handover.scorecard import Scorecard
from monograde.handover.scorecard.comparison import changes
from monograde.handover.scorecard.reasons import scores
from monograde.project.editions.renames import Renames
from monograde.project.log.casebook import Casebook
from monograde.project.log.signatures import renamed
from monograde.project.results.scorecards import Given, loaded, misfit, scorecard
from monograde.project.shapes import Compared, Scored
from monograde.project.store.outputs import guarded
from monograde.tables import FilePath, Look, Spec, TableFile, cells_of, write_table
from monograde.tables.amendments import amended
from monograde.tables.frames import to_polars
from monograde.tables.values import ValueReader

MOST_UNSEEN = 100  # values that are counted for one column
NEW_NAMES = Edit(kind="names", column=None, text="Some names have changed, which moves no row")


def as_card(given: Given | Casebook) -> Scorecard:
    if isinstance(given, Scorecard | Casebook):
        return scorecard(given) if isinstance(given, Casebook) else given
    return loaded(given)


def apply(
    given: Given,
    source: FilePath,
    out: FilePath,
    progress: Callable[[int], None] | None,
    force: bool,
    file: Mapping[str, Any] | None = None,
    missing: Mapping[str, Sequence[str]] | None = None,
    aliases: Mapping[str, Mapping[str, str]] | None = None,
) -> Scored:
    """Write the rows of `source` with their scores, holding one batch at a time."""
    card = as_card(given)
    reader = amended(card.reader, file, missing, aliases, "scorecard")
    profile = [spread for spread in card.profile if spread.column in card.by_column]
    grades, counts, headers = Counter(dict.fromkeys(card.grades, 0)), [], {}
    unseen: dict[str, Counter[str]] = {}

    def scored(table: TableFile) -> Generator[pl.DataFrame, None, None]:
        for batch, plain in _read(table, reader):
            added = scores(card, plain)
            grades.update(dict(added["grade"].value_counts().iter_rows()))
            counts.append(count_all(profile, plain))
            headers.update(free_names(added.columns, batch.columns))
            for name, values in _unseen(card, plain):
                values.update(unseen.get(name))
                unseen[name] = Counter(dict(values.most_common(MOST_UNSEEN)))
            yield followed_by(batch, added)
            if progress:
                progress(grades.total())

    with guarded(out, inputs=[source, given], force=force) as draft:
        table = _opened(source, card.grades, [reader])
        with closing(scored(table)) as frames:
            write_table(frames, draft, look=table.look())
    then = dict(zip(card.grades, card.agreement.given, strict=False)) if card.agreement else {}
    return Scored(
        out=str(out),
        rows=grades.total(),
        card=card.fingerprint,
        renamed={usual: name for usual, name in headers.items() if name != usual},
        grades=dict(grades),
        unseen={name: dict(values) for name, values in unseen.items()},
        drift=drift(profile, np.sum(counts, axis=0), then, grades),
    )


def compare(
    before: Given | Casebook, after: Given | Casebook, on: Any, out: FilePath | None, force: bool
) -> Compared:
    """`on` is a file, a frame, a casebook or None."""
    if on is None and out is not None:
        raise ProjectError(
            "There are no rows to write.", remedy="Give their table with --on.", setting="on"
        )
    inputs, plain, look = (before, after, on), None, Look()
    given = as_card(before), as_card(after)
    cards = old, new = in_same_names(*given, [b for b in inputs if isinstance(b, Casebook)])
    names = [NEW_NAMES] * ([c.fingerprint for c in cards] != [c.fingerprint for c in given])
    if isinstance(on, Casebook):  # Its values are read already.
        plain = None if misfit(on, old) or misfit(on, new) else on.edition.plain
        on, look = on.edition.table, on.edition.look
    moves = np.zeros((len(old.grades), len(new.grades)), int)
    differs = np.array(old.grades)[:, None] != np.array(new.grades)
    readers = [card.reader for card in cards]
    file = _opened(on, new.grades, readers) if isinstance(on, str | PathLike) else None

    def batches() -> Iterator[tuple[pl.DataFrame, ...]]:
        if file is not None:
            again = _opened(on, new.grades, readers)
            both = zip(_read(file, readers[0]), _read(again, readers[1]), strict=True)
            yield from ((batch, one, other) for (batch, one), (_, other) in both)
        elif on is not None:
            table = to_polars(on)
            yield table, *(card.plain(table) if plain is None else plain for card in cards)

    def moved() -> Generator[pl.DataFrame, None, None]:
        for batch, one, other in batches():
            was, now = old.positions(one), new.positions(other)
            np.add.at(moves, (was, now), 1)
            rows = np.flatnonzero(differs[was, now])
            added = {
                "old_grade": pl.Series(old.grades).gather(was[rows]),
                "new_grade": pl.Series(new.grades).gather(now[rows]),
            }
            yield followed_by(batch[rows], pl.DataFrame(added))

    writing = guarded(out, inputs=inputs, force=force) if out is not None else nullcontext()
    with writing as draft, closing(moved()) as frames:
        if draft is not None:
            write_table(frames, draft, look=file.look() if file else look)
        for _ in frames:
            pass
    return Compared(
        old=given[0].fingerprint,
        new=given[1].fingerprint,
        changes=names + changes(old, new),
        rows=int(moves.sum()),
        moved=int(moves[differs].sum()),
        moves={
            grade: dict(zip(new.grades, own, strict=True))
            for grade, own in zip(old.grades, moves.tolist(), strict=True)
        },
        out=None if out is None else str(out),
    )


def in_same_names(
    old: Scorecard, new: Scorecard, books: Sequence[Casebook]
) -> tuple[Scorecard, Scorecard]:
    """Those that a project has today. Beyond that, a grade whose place has a new name takes it."""
    for book in books[-1:]:
        old, new = _as_named_today(book, old), _as_named_today(book, new)
    pairs = zip(old.grades, new.grades, strict=True) if len(old.grades) == len(new.grades) else ()
    grades = {was: now for was, now in pairs if was not in new.grades and now not in old.grades}
    return renamed(old, Renames(grades)), new


def _as_named_today(book: Casebook, card: Scorecard) -> Scorecard:
    """Its names are those of its signing; or else the latest under which it fits the project."""
    history = book.history
    for entry in history.signatures:
        if entry.facts["card"] == card.fingerprint:
            return renamed(card, history.renames_since(entry.number))
    since = (history.renames_since(edition.number) for edition in reversed(history.editions))
    others = [renamed(card, renames) for renames in since if renames]
    return next((own for own in [card, *others] if others and not misfit(book, own)), card)


def _opened(source: FilePath, grades: tuple[str, ...], readers: list[ValueReader]) -> TableFile:
    """The cards' columns help to find its sheet and header, and rows that are no cases."""
    columns = {name: own for reader in readers for name, own in reader.columns.items()}
    settings = readers[-1].settings
    spec = Spec(grades, columns, file=settings) if columns else settings
    return TableFile(source, spec, new_rows=True)


def _read(file: TableFile, reader: ValueReader) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    return file.values(reader) if reader.columns else ((rows, rows) for rows in file.frames())


def _unseen(card: Scorecard, plain: pl.DataFrame) -> Iterator[tuple[str, Counter[str]]]:
    """The values that an unordered column's points do not list."""
    for section in card.sections.values():
        for name in (name for name in section.by_band if section.by_column[name].is_open):
            bands, counts = section.bands[name], cells_of(plain, name).alias("value").value_counts()
            if len(found := counts.filter(bands.of(counts["value"]) == bands.blank).drop_nulls()):
                yield name, Counter(dict(found.iter_rows()))
