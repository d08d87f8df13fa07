"""Add grades to the project's table, or to new rows: a batch at a time, here or on a cluster."""

from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from monograde.errors import SpecError, TableError
from monograde.handover.because import Because, joined, own_notes
from monograde.handover.export import added_names, followed_by, free_names, grade_columns
from monograde.learning.cluster import map_on_cluster
from monograde.models.frozen import SOURCES, Grading
from monograde.project.cache import Cache
from monograde.project.graders import answers_by_grader
from monograde.project.results import Written
from monograde.tables import (
    Cases,
    Coding,
    FilePath,
    Spec,
    TableFile,
    find_column,
    write_table,
)
from monograde.tables.values import read_levels

MOST_UNSEEN = 100  # values that are counted for one column

Graded = tuple[pl.DataFrame, Written]


@dataclass(frozen=True)
class Batches:
    """All that is needed to grade a batch of new rows."""

    because: Because
    spec: Spec
    coding: Coding

    def graded(self, batch: pl.DataFrame, cases: Cases | None = None) -> Graded:
        cases = self.coding.encode(batch) if cases is None else cases
        grading = self.because.explainer.model.grading(cases)
        return _with_grades(
            batch, self.spec, cases, grading, self.because.column(grading, cases.take)
        )


def graded_table(cache: Cache, because: Because, graders: bool = False) -> Graded:
    """The project's own table, in which answered rows keep their answers."""
    edition, learner = cache.edition, cache.learner()
    cases, grading, coding = learner.cases, learner.grading(), because.explainer.model.coding
    line = because.column(
        grading, lambda rows: coding.encode(edition.table[rows]), np.arange(len(cases))
    )
    line = joined([own_notes(learner, edition.ids), line])
    graded, written = _with_grades(edition.table, edition.spec, cases, grading, line)
    return followed_by(graded, answers_by_grader(cache)) if graders else graded, written


def apply_grades(
    job: Batches,
    source: FilePath,
    out: FilePath,
    scheduler: str | None = None,
    progress: Callable[[int], None] | None = None,
) -> Written:
    """Write the rows of `source` to `out`, followed by the columns that `export` adds.

    Only a few batches are held at once, and `out` appears only when it is complete. Given a Dask
    `scheduler`, its workers grade the batches. `progress` is told the rows written so far.
    """
    file = TableFile(source, job.spec, new_rows=True)
    total: list[Written] = []

    def counted() -> Generator[pl.DataFrame, None, None]:
        for batch, counts in _on_cluster(job, file, scheduler) if scheduler else _here(job, file):
            yield batch
            total[:] = [_added(total[0], counts) if total else counts]
            if progress:
                progress(total[0]["rows"])

    with closing(counted()) as batches:
        write_table(batches, out, look=file.look())
    return total[0]


def _here(job: Batches, file: TableFile) -> Iterator[Graded]:
    """Each batch is graded while the one before it is written and the next is read."""
    with ThreadPoolExecutor(1) as thread:
        waiting: deque[Future[Graded]] = deque()
        for batch, cases in file.cases(job.coding):
            waiting.append(thread.submit(job.graded, batch, cases))
            if len(waiting) > 1:
                yield waiting.popleft().result()
        yield from (last.result() for last in waiting)


def _on_cluster(job: Batches, file: TableFile, scheduler: str) -> Iterator[Graded]:
    shared = replace(job, coding=file.coding(job.coding))
    try:
        yield from map_on_cluster(Batches.graded, shared, file.frames(), scheduler)
    except (SpecError, TableError):
        # A worker knows only its batch. Meeting the fault again here names the file's line.
        deque(file.cases(job.coding), maxlen=0)
        raise


def _with_grades(
    table: pl.DataFrame, spec: Spec, cases: Cases, grading: Grading, because: pl.Series
) -> Graded:
    def tally(names: tuple[str, ...], codes: np.ndarray) -> dict[str, int]:
        return dict(zip(names, np.bincount(codes, minlength=len(names)).tolist(), strict=True))

    names = free_names(added_names(spec.grades), table.columns)
    return followed_by(table, grade_columns(spec.grades, grading, because)), Written(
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
            cells = table[find_column(table, feature.column)].filter(unknown)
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
        "blank_rows": one["blank_rows"] + other["blank_rows"],
        "unseen": {name: dict(counts.most_common(MOST_UNSEEN)) for name, counts in unseen.items()},
    }
