"""Grade new rows by a scorecard alone, and compare two scorecards on the same rows."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, nullcontext
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from monograde.errors import ProjectError
from monograde.handover.drift import count_all, drift
from monograde.handover.export import followed_by, free_names
from monograde.handover.scorecard import Scorecard
from monograde.handover.scorecard.comparison import changes
from monograde.handover.scorecard.reasons import scores
from monograde.project.log.casebook import Casebook
from monograde.project.results.scorecards import Given, loaded, misfit, scorecard
from monograde.project.shapes import Compared, Scored
from monograde.project.store.outputs import guarded
from monograde.tables import FilePath, FileSettings, Look, Spec, TableFile, cells_of, write_table
from monograde.tables.frames import to_polars

MOST_UNSEEN = 100  # values that are counted for one column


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
) -> Scored:
    """Write the rows of `source` with their scores, holding one batch at a time."""
    card = as_card(given)
    profile = [spread for spread in card.profile if spread.column in card.by_column]
    grades, counts, renamed = Counter(dict.fromkeys(card.grades, 0)), [], {}
    unseen: dict[str, Counter[str]] = {}

    def scored(file: TableFile) -> Generator[pl.DataFrame, None, None]:
        for batch, plain in _read(file, card):
            added = scores(card, plain)
            grades.update(dict(added["grade"].value_counts().iter_rows()))
            counts.append(count_all(profile, plain))
            renamed.update(free_names(added.columns, batch.columns))
            for name, values in _unseen(card, plain):
                values.update(unseen.get(name))
                unseen[name] = Counter(dict(values.most_common(MOST_UNSEEN)))
            yield followed_by(batch, added)
            if progress:
                progress(grades.total())

    with guarded(out, inputs=[source, given], force=force) as draft:
        file = _opened(source, [card])
        with closing(scored(file)) as frames:
            write_table(frames, draft, look=file.look())
    then = dict(zip(card.grades, card.agreement.given, strict=False)) if card.agreement else {}
    return Scored(
        out=str(out),
        rows=grades.total(),
        card=card.fingerprint,
        renamed={usual: name for usual, name in renamed.items() if name != usual},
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
    cards = old, new = as_card(before), as_card(after)
    if isinstance(on, Casebook):  # Its values are read already.
        plain = None if misfit(on, old) or misfit(on, new) else on.edition.plain
        on, look = on.edition.table, on.edition.look
    moves = np.zeros((len(old.grades), len(new.grades)), int)
    differs = np.array(old.grades)[:, None] != np.array(new.grades)
    file = _opened(on, cards) if isinstance(on, str | PathLike) else None

    def batches() -> Iterator[tuple[pl.DataFrame, ...]]:
        if file is not None:
            both = zip(_read(file, old), _read(_opened(on, cards), new), strict=True)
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
        old=old.fingerprint,
        new=new.fingerprint,
        changes=changes(old, new),
        rows=int(moves.sum()),
        moved=int(moves[differs].sum()),
        moves={
            grade: dict(zip(new.grades, own, strict=True))
            for grade, own in zip(old.grades, moves.tolist(), strict=True)
        },
        out=None if out is None else str(out),
    )


def _opened(source: FilePath, cards: Sequence[Scorecard]) -> TableFile:
    """The cards' columns help to find its sheet and header, and rows that are no cases."""
    columns = {name: own for card in cards for name, own in card.reader.columns.items()}
    settings = FileSettings.from_dict(cards[-1].file)
    spec = Spec(cards[-1].grades, columns, file=settings) if columns else settings
    return TableFile(source, spec, new_rows=True)


def _read(file: TableFile, card: Scorecard) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
    return file.values(card.reader) if card.fields else ((rows, rows) for rows in file.frames())


def _unseen(card: Scorecard, plain: pl.DataFrame) -> Iterator[tuple[str, Counter[str]]]:
    """The values that an unordered column's points do not list."""
    for section in card.sections.values():
        for name in (name for name in section.by_band if section.by_column[name].is_open):
            bands, counts = section.bands[name], cells_of(plain, name).alias("value").value_counts()
            if len(found := counts.filter(bands.of(counts["value"]) == bands.blank).drop_nulls()):
                yield name, Counter(dict(found.iter_rows()))
