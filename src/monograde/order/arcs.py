"""Find the sinks above a source, without listing the pairs.

Sinks stand in order of the sum of their ranks, 64 to a word. A sink above a source has at least the
source's sum, which rules out the first words. Within a word, one AND for each column leaves the
sinks that reach the source's *bucket*, a coarse rank, everywhere; those few are then compared in
full. Memory is linear in the rows.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

BUCKETS = 128


class Arcs(NamedTuple):
    sources: np.ndarray  # (sources, columns)
    sinks: np.ndarray  # (sinks, columns), by rising sum
    reaching: np.ndarray  # (columns * buckets, words): the sinks in this bucket or a higher one
    lines: np.ndarray  # (sources, columns): the lines of `reaching` for a source's buckets
    first_words: np.ndarray  # (sources,): no sink in an earlier word is above the source


@njit(cache=True, nogil=True)
def index_arcs(sources: np.ndarray, sinks: np.ndarray) -> Arcs:
    """Neither may be empty, and `sinks` must come in order of their sums."""
    width = sinks.shape[1]
    buckets = min(BUCKETS, len(sinks))
    reaching = np.zeros((width * buckets, (len(sinks) + 63) // 64), np.int64)
    lines = np.empty(sources.shape, np.int32)
    for column in range(width):
        least = sinks[:, column].min()
        scale = buckets / (sinks[:, column].max() - least + 1)
        base = column * buckets
        for sink in range(len(sinks)):
            bucket = int((sinks[sink, column] - least) * scale)
            reaching[base + bucket, sink >> 6] |= 1 << (sink & 63)
        for line in range(base + buckets - 2, base - 1, -1):
            for word in range(reaching.shape[1]):
                reaching[line, word] |= reaching[line + 1, word]
        for source in range(len(sources)):
            bucket = int((sources[source, column] - least) * scale)
            lines[source, column] = base + min(max(bucket, 0), buckets - 1)

    last_sums = sinks[63::64].sum(axis=1)  # the largest sum in each full word
    return Arcs(sources, sinks, reaching, lines, np.searchsorted(last_sums, sources.sum(axis=1)))


@njit(cache=True, forceinline=True)
def first_sink_above(arcs: Arcs, source: int, word: int, among: int) -> int:
    """The first sink above the source, of those that `among` marks in this word, or -1."""
    width = arcs.sinks.shape[1]
    for column in range(width):
        among &= arcs.reaching[arcs.lines[source, column], word]
    while among:
        sink = 64 * word + trailing_zeros(among)
        above = True
        for column in range(width):
            above &= arcs.sources[source, column] <= arcs.sinks[sink, column]
        if above:
            return sink
        among &= among - 1
    return -1
