"""Grade a file of new rows, a batch at a time, here or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from monograde.errors import SpecError, TableError
from monograde.handover.export import COLUMNS, with_grades
from monograde.learning import Learner
from monograde.learning.cluster import map_on_cluster
from monograde.models.frozen import FrozenModel
from monograde.project.results import Written
from monograde.tables import FilePath, Spec, coding_for_file, read_batches, read_cases, write_table


@dataclass(frozen=True)
class _Job:
    """All that is needed to grade a batch."""

    model: FrozenModel
    spec: Spec
    ids: pl.Series

    def graded(self, batch: pl.DataFrame, cases: Any = None) -> pl.DataFrame:
        grading = self.model.grading(batch if cases is None else cases)
        return with_grades(batch, self.spec, grading, self.ids)


def apply_grades(
    learner: Learner,
    spec: Spec,
    source: FilePath,
    out: FilePath,
    scheduler: str | None = None,
    progress: Callable[[int], None] | None = None,
    *,
    ids: pl.Series,
) -> Written:
    """Write the rows of `source` to `out`, followed by the columns that `export` adds.

    Only a few batches are held at once, and `out` appears only when it is complete. Given a Dask
    `scheduler`, its workers grade the batches. `progress` is told the rows written so far. `ids`
    are those of the learner's own rows, which `because` cites.
    """
    job = _Job(learner.freeze(), spec, ids)
    written = Written(out=str(out), rows=0, renamed={})

    def counted() -> Generator[pl.DataFrame, None, None]:
        for batch in _on_cluster(job, source, scheduler) if scheduler else _here(job, source):
            yield batch
            names = zip(COLUMNS, batch.columns[-len(COLUMNS) :], strict=True)
            written["renamed"] = {usual: name for usual, name in names if name != usual}
            written["rows"] += len(batch)
            if progress:
                progress(written["rows"])

    with closing(counted()) as batches:
        write_table(batches, out)
    return written


def _here(job: _Job, source: FilePath) -> Iterator[pl.DataFrame]:
    for batch, cases in read_cases(source, job.model.coding, job.spec):
        yield job.graded(batch, cases)


def _on_cluster(job: _Job, source: FilePath, scheduler: str) -> Iterator[pl.DataFrame]:
    coding = coding_for_file(source, job.model.coding, job.spec)
    shared = replace(job, model=job.model.with_coding(coding))
    try:
        yield from map_on_cluster(_Job.graded, shared, read_batches(source, job.spec), scheduler)
    except (SpecError, TableError):
        # A worker knows only its batch. Meeting the fault again here names the file's line.
        deque(read_cases(source, job.model.coding, job.spec), maxlen=0)
        raise
