"""Add grades to the project's table, or to new rows: a batch at a time, here or on a cluster."""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
import polars as pl

from monograde.errors import ProjectError, SpecError, TableError
from monograde.handover.because import Because, joined, own_notes
from monograde.handover.drift import Spread, count_all, drift
from monograde.handover.export import (
    followed_by,
    free_names,
    grade_columns,
    number_columns,
    part_columns,
    rank_columns,
)
from monograde.handover.held_back import TreeBecause
from monograde.learning.cluster import map_on_cluster
from monograde.learning.evidence.grades import number_rows
from monograde.models.frozen import SOURCES, Grading
from monograde.project.editions.inputs import as_table
from monograde.project.log.casebook import Casebook
from monograde.project.results import decision_tables, ranks
from monograde.project.results.explanations import because_of
from monograde.project.results.graders import answers_by_grader
from monograde.project.results.scorecards import yardstick
from monograde.project.shapes import Written
from monograde.project.store.outputs import guarded
from monograde.tables import (
    Cases,
    Coding,
    FilePath,
    Look,
    Spec,
    TableFile,
    cells_of,
    write_table,
)
from monograde.tables.amendments import amended
from monograde.tables.files.source import rows_per_batch
from monograde.tables.values import read_levels

MOST_UNSEEN = 100  # values that are counted for one column

Graded = tuple[pl.DataFrame, Written]
Counted = tuple[Graded, np.ndarray]


@dataclass(frozen=True)
class Batches:
    """All that is needed to grade a batch of new rows."""

    because: Because | TreeBecause
    spec: Spec
    coding: Coding
    changes: bool
    profile: tuple[Spread, ...] = ()  # that the rows are counted by

    @classmethod
    def of(
        cls,
        book: Casebook,
        changes: bool,
        file: Mapping[str, Any] | None = None,
        missing: Mapping[str, Sequence[str]] | None = None,
        aliases: Mapping[str, Mapping[str, str]] | None = None,
    ) -> "Batches":
        """`file` is laid over the spec's `[file]`, and the others add to its columns' own."""
        spec, because = book.edition.spec, because_of(book)
        coding = because.model.coding
        reader = replace(coding.reader, settings=spec.file, columns=spec.columns)
        reader = amended(reader, file, missing, aliases, "spec")
        spec = replace(spec, file=reader.settings, columns=dict(reader.columns))
        return cls(because, spec, replace(coding, reader=reader), changes)

    def graded(self, batch: pl.DataFrame, cases: Cases | None = None) -> Graded:
        cases = self.coding.encode(batch) if cases is None else cases
        grading, line = self.because.new_rows(cases, self.changes)
        numbers = self.because.model.numbers(cases, grading.predicted) if self.spec.number else None
        return _with_grades(batch, self.spec, cases, grading, line, number_columns(numbers))

    def counted(self, batch: pl.DataFrame, cases: Cases | None = None) -> Counted:
        """The same, with its rows in each band of the profile."""
        cases = self.coding.encode(batch) if cases is None else cases
        assert cases.plain is not None
        return self.graded(batch, cases), count_all(self.profile, cases.plain)


def graded(book: Casebook, table: Any, graders: bool, changes: bool) -> pl.DataFrame:
    """The project's own table, or else new rows, with the added columns."""
    if table is None:
        return pl.concat(batch for batch, _ in _own_rows(book, graders, changes))
    if graders:
        raise ProjectError(
            "New rows have no graders.",
            remedy="Leave out either the table or graders=True.",
            setting="graders",
        )
    return Batches.of(book, changes).graded(as_table(table, book.edition.spec))[0]


def export(
    book: Casebook,
    out: FilePath,
    name: str,
    format: str | None,
    graders: bool,
    changes: bool,
    force: bool,
) -> Written:
    """Write the project's own table; in a `format`, as a decision table that is called `name`."""
    with guarded(out, force=force) as draft:
        format = decision_tables.format_for(out, format)
        if format and graders:
            raise ProjectError(
                f"The format {format} has no place for each grader's grade.",
                remedy="Leave out --format or --graders (format= or graders= in Python).",
                setting="graders",
            )
        batches = _own_rows(book, graders, changes)
        if format is None:
            written = _write(batches, draft, book.edition.look)
            written["top"] = ranks.top(book)
        else:
            own: Any = decision_tables.write(book, draft, name, format)
            written = reduce(_added, (counts for _, counts in batches))
            written |= own | {"renamed": {}}
    return written | {"out": str(out)}


def _own_rows(book: Casebook, graders: bool, changes: bool) -> Iterator[Graded]:
    """The project's own table in batches. Answered rows keep their answers."""
    edition, learner, because = book.edition, book.learner, because_of(book)
    notes, size = own_notes(learner, edition.ids), rows_per_batch(edition.table.width)
    by_grader = answers_by_grader(book) if graders else pl.DataFrame()
    places = rank_columns(learner.ranking())
    for start in range(0, len(edition.table), size):
        batch = edition.table.slice(start, size)
        cases = because.model.coding.encode(batch)
        grading = learner.grading_of(rows := start + np.arange(len(batch)))
        numbers = number_rows(learner.state, rows, grading.predicted) if book.spec.number else None
        further = number_columns(numbers), places.slice(start, size)
        line = because.own_rows(cases, grading, changes, start)
        line = joined([notes.slice(start, size), line])
        graded, written = _with_grades(batch, edition.spec, cases, grading, line, *further)
        yield followed_by(graded, by_grader.slice(start, size)), written


def _write(
    batches: Iterable[Graded],
    out: FilePath,
    look: Look,
    progress: Callable[[int], None] | None = None,
) -> Written:
    """`progress` is told the rows written so far."""
    total: list[Written] = []

    def counted() -> Generator[pl.DataFrame, None, None]:
        for batch, counts in batches:
            yield batch
            total[:] = [_added(total[0], counts) if total else counts]
            if progress:
                progress(total[0]["rows"])

    with closing(counted()) as frames:
        write_table(frames, out, look=look)
    return total[0]


def apply(
    book: Casebook,
    job: Batches,
    source: FilePath,
    out: FilePath,
    scheduler: str | None,
    progress: Callable[[int], None] | None,
    force: bool,
) -> Written:
    """Write the rows of `source` to `out`, followed by the columns that `export` adds.

    Only a few batches are held at once. Given a Dask `scheduler`, its workers grade them.
    """
    with guarded(out, inputs=[source], force=force) as draft:
        file, table = TableFile(source, job.spec, new_rows=True), yardstick(book)
        counts: list[np.ndarray] = []
        job = replace(job, coding=replace(job.coding, keeps_plain=True), profile=table.profile)
        batches = _on_cluster(job, file, scheduler) if scheduler else _here(job, file)
        with closing(batches):
            written = _write(_graded_only(batches, counts), draft, file.look(), progress)
    then = np.bincount(table.grading.grade, minlength=len(job.spec.grades)).tolist()
    shares = dict(zip(job.spec.grades, then, strict=True)), written["grades"]
    return written | {"out": str(out), "drift": drift(job.profile, np.sum(counts, axis=0), *shares)}


def _graded_only(batches: Iterable[Counted], counts: list[np.ndarray]) -> Iterator[Graded]:
    for graded, own in batches:
        counts.append(own)
        yield graded


def _here(job: Batches, file: TableFile) -> Generator[Counted, None, None]:
    """Each batch is graded while the one before it is written and the next is read."""
    with ThreadPoolExecutor(1) as thread:
        waiting: deque[Future[Counted]] = deque()
        for batch, cases in file.cases(job.coding):
            waiting.append(thread.submit(job.counted, batch, cases))
            if len(waiting) > 1:
                yield waiting.popleft().result()
        yield from (last.result() for last in waiting)


def _on_cluster(job: Batches, file: TableFile, scheduler: str) -> Generator[Counted, None, None]:
    shared = replace(job, coding=file.coding(job.coding))
    try:
        yield from map_on_cluster(Batches.counted, shared, file.frames(), scheduler)
    except (SpecError, TableError):
        # A worker knows only its batch. Meeting the fault again here names the file's line.
        deque(file.cases(job.coding), maxlen=0)
        raise


def _with_grades(
    table: pl.DataFrame,
    spec: Spec,
    cases: Cases,
    grading: Grading,
    because: pl.Series,
    *further: pl.DataFrame,
) -> Graded:
    def tally(names: tuple[str, ...], codes: np.ndarray) -> dict[str, int]:
        return dict(zip(names, np.bincount(codes, minlength=len(names)).tolist(), strict=True))

    graded, names = table, dict[str, str]()
    for added in (
        grade_columns(spec.grades, grading, because),
        part_columns(spec, grading),
        *further,
    ):
        names |= free_names(added.columns, graded.columns)
        graded = followed_by(graded, added)
    return graded, Written(
        out="",
        rows=len(table),
        renamed={usual: name for usual, name in names.items() if name != usual},
        grades=tally(spec.grades, grading.grade),
        sources=tally(SOURCES, grading.source),
        clashing=int(grading.clash.sum()),
        blank_rows=len(cases.blank_rows),
        unseen=_unseen(table, spec, cases),
    )


def _unseen(table: pl.DataFrame, spec: Spec, cases: Cases) -> dict[str, dict[str, int]]:
    unseen = {}
    for feature, values in zip(cases.coding.features, cases.values.T, strict=True):
        if feature.unordered and (unknown := np.isnan(values)).any():
            cells = cells_of(table, feature.column).filter(unknown)
            levels = read_levels(cells, spec.columns[feature.column]).drop_nulls()
            if len(levels):
                unseen[feature.column] = dict(Counter(levels).most_common(MOST_UNSEEN))
    return unseen


def _added(one: Written, other: Written) -> Written:
    def sums(a: dict[str, int], b: dict[str, int]) -> dict[str, int]:
        return {key: a.get(key, 0) + b.get(key, 0) for key in a | b}

    unseen = {
        name: Counter(sums(one["unseen"].get(name, {}), other["unseen"].get(name, {})))
        for name in one["unseen"] | other["unseen"]
    }
    return one | {
        "rows": one["rows"] + other["rows"],
        "grades": sums(one["grades"], other["grades"]),
        "sources": sums(one["sources"], other["sources"]),
        "clashing": one["clashing"] + other["clashing"],
        "blank_rows": one["blank_rows"] + other["blank_rows"],
        "unseen": {name: dict(counts.most_common(MOST_UNSEEN)) for name, counts in unseen.items()},
    }
