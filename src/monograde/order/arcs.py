"""Find the sinks above a source, without listing the pairs.

Sinks stand in a line, 64 to a word: by *band*, a very coarse rank in the last column, and within a
band by the sum of their ranks. A sink above a source has at least the source's band and sum, so a
search leaps over most words. In the others, one AND for each column leaves the sinks that reach the
source's *bucket*, a coarse rank, everywhere; those few are then compared in full. Memory is linear
in the rows.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from monograde.order.kernels import kernel

BUCKETS = 128
BANDS = 8
BAND_WIDTH = 2**48  # more than any sum of ranks, so that band plus sum sorts by both


class Arcs(NamedTuple):
    sources: np.ndarray  # (sources, columns)
    sinks: np.ndarray  # (sinks, columns), in line
    reaching: np.ndarray  # (columns * buckets, words): the sinks in this bucket or a higher one
    lines: np.ndarray  # (sources, columns): the lines of `reaching` for a source's buckets
    bands: np.ndarray  # (sources,)
    sums: np.ndarray  # (sources,)
    first_bands: np.ndarray  # (words,): the band of each word's first sink
    last_places: np.ndarray  # (words,): the place of its last one


def index_arcs(sources: np.ndarray, sinks: np.ndarray) -> tuple[Arcs, np.ndarray, np.ndarray]:
    """The index, and the orders in which it holds the sources and the sinks. Neither may be empty.

    High sources have the fewest sinks above them, so they come first, and meet the lowest first.
    """
    least, most = int(sinks[:, -1].min()), int(sinks[:, -1].max())

    def line_up(ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        bands = (ranks[:, -1].clip(least, most) - np.int64(least)) * BANDS // (most - least + 1)
        bands, sums = bands * BAND_WIDTH, np.einsum("ij->i", ranks, dtype=np.int64)
        return np.argsort(bands + sums), bands, sums

    source_order, bands, sums = line_up(sources)
    sink_order, sink_bands, sink_sums = line_up(sinks)
    source_order = source_order[::-1]
    sources = np.ascontiguousarray(sources.take(source_order, axis=0), np.int32)
    sinks = np.ascontiguousarray(sinks.take(sink_order, axis=0), np.int32)
    firsts, lasts = sink_order[::64], np.append(sink_order[63:-1:64], sink_order[-1])
    arcs = Arcs(
        sources,
        sinks,
        *_fill_buckets(sources, sinks),
        bands[source_order],
        sums[source_order],
        sink_bands[firsts],
        sink_bands[lasts] + sink_sums[lasts],
    )
    return arcs, source_order, sink_order


@kernel()
def _fill_buckets(sources: np.ndarray, sinks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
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
    return reaching, lines


@kernel(forceinline=True)
def next_sink(
    arcs: Arcs, source: int, words: np.ndarray, masks: np.ndarray, entry: int, stop: int
) -> tuple[int, int]:
    """The first sink above the source in a set of sinks, with its entry; or `stop` and -1.

    The set is the entries from `entry` up to `stop`: rising `words`, and `masks` of sinks in them.
    """
    width, band, total = arcs.sinks.shape[1], arcs.bands[source], arcs.sums[source]
    while entry < stop:
        word, among = words[entry], masks[entry]
        needed = max(band, arcs.first_bands[word]) + total
        if arcs.last_places[word] < needed:
            far = stop
            while entry < far:  # bisect
                middle = (entry + far) >> 1
                if arcs.last_places[words[middle]] < needed:
                    entry = middle + 1
                else:
                    far = middle
            continue
        if among:
            for column in range(width):
                among &= arcs.reaching[arcs.lines[source, column], word]
        while among:
            sink = 64 * word + trailing_zeros(among)  # type: ignore[call-arg]
            above = True
            for column in range(width):
                above &= arcs.sources[source, column] <= arcs.sinks[sink, column]
            if above:
                return entry, sink
            among &= among - 1
        entry += 1
    return stop, -1
