"""The ids and plain values of answered cases, whether or not they are in a row."""

import numpy as np
import polars as pl

from monograde.learning import Learner
from monograde.learning.evidence.log import split_case
from monograde.tables.corners import plain_frame


def case_ids(learner: Learner, ids: pl.Series, cases: np.ndarray) -> pl.Series:
    """For cases numbered as in `Points.case`, given the rows' `ids`. A stated rule has none."""
    others = [split_case(case)[1] or "in no row" for case in learner.state.pool.outside]
    known = pl.concat([ids.cast(pl.String), pl.Series([None, *others], dtype=pl.String)])
    return known.gather(np.where(cases < 0, len(ids) - 1 - cases, cases))


def case_values(learner: Learner, plain: pl.DataFrame, cases: np.ndarray) -> pl.DataFrame:
    """Likewise, given the rows' `plain` values."""
    if not len(outside := np.flatnonzero(cases < 0)):
        return plain[cases]
    pool = learner.state.pool
    others = plain_frame(pool.cases.coding, [dict(pool.outside[-2 - n]) for n in cases[outside]])
    columns = (
        theirs if own.dtype != pl.String and theirs.count() else theirs.cast(own.dtype)
        for own, theirs in zip(plain, others, strict=True)
    )
    others = pl.DataFrame(list(columns))
    rows = (  # a column of blanks has no type of its own
        (own if own.count() else own.cast(theirs.dtype)).gather(cases[cases >= 0])
        for own, theirs in zip(plain, others, strict=True)
    )
    both = pl.concat([pl.DataFrame(list(rows)), others], how="vertical_relaxed")
    return both[(cases < 0).argsort(kind="stable").argsort()]
