"""Find the sinks above a source, without listing the pairs.

Sinks stand in a line, 64 to a word: by *band*, a very coarse rank in the last column, and within a
band by the sum of their ranks. A sink above a source has at least the source's band and sum, so a
search leaps over most words. In the others, one AND for each column leaves the sinks that reach the
source's *bucket*, a coarse rank, everywhere; those few are then compared in full. Memory is linear
in the rows.
"""

from typing import NamedTuple

import numpy as np

from monograde.order._bits.simd import trailing_zeros
from monograde.order.kernels import kernel, kernel_part

BUCKETS = 128
BANDS = 8
BAND_WIDTH = 2**48  # more than any sum of ranks, so that band plus sum sorts by both
WORD, MASK = 0, 1  # the lines of a set of sinks: rising words, and the sinks in each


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
        *_buckets(sources, sinks),
        bands[source_order],
        sums[source_order],
        sink_bands[firsts],
        sink_bands[lasts] + sink_sums[lasts],
    )
    return arcs, source_order, sink_order


def _buckets(sources: np.ndarray, sinks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    buckets = min(BUCKETS, len(sinks))
    reaching = np.zeros((sinks.shape[1] * buckets, (len(sinks) + 63) // 64), np.int64)
    lines = np.empty(sources.shape, np.int32)
    _fill_buckets(sources, sinks, buckets, reaching, lines)
    return reaching, lines


@kernel(error_model="numpy")
def _fill_buckets(
    sources: np.ndarray, sinks: np.ndarray, buckets: int, reaching: np.ndarray, lines: np.ndarray
) -> None:
    for column in range(sinks.shape[1]):
        least = most = sinks[0, column]
        for sink in range(len(sinks)):
            value = sinks[sink, column]
            least, most = value if value < least else least, value if value > most else most
        scale = buckets / (most - least + 1)
        base = column * buckets
        for sink in range(len(sinks)):
            bucket = np.int64((sinks[sink, column] - least) * scale)
            reaching[base + bucket, sink >> 6] |= 1 << (sink & 63)
        for line in range(base + buckets - 2, base - 1, -1):
            for word in range(reaching.shape[1]):
                reaching[line, word] |= reaching[line + 1, word]
        for source in range(len(sources)):
            value = sources[source, column]
            value = least if value < least else most if value > most else value
            lines[source, column] = base + np.int64((value - least) * scale)


@kernel_part(forceinline=True)
def next_sink(
    arcs: Arcs, source: int, among_sinks: np.ndarray, entry: int, stop: int
) -> tuple[int, int]:
    """The first sink above the source in a set of sinks, with its entry; or `stop` and -1.

    The set is the entries of `among_sinks` from `entry` up to `stop`.
    """
    width, band, total = arcs.sinks.shape[1], arcs.bands[source], arcs.sums[source]
    while entry < stop:
        word, among = among_sinks[WORD, entry], among_sinks[MASK, entry]
        first_band = arcs.first_bands[word]
        needed = total + (band if band > first_band else first_band)
        if arcs.last_places[word] < needed:
            far = stop
            while entry < far:  # bisect
                middle = (entry + far) >> 1
                if arcs.last_places[among_sinks[WORD, middle]] < needed:
                    entry = middle + 1
                else:
                    far = middle
            continue
        if among:
            for column in range(width):
                among &= arcs.reaching[arcs.lines[source, column], word]
        while among:
            sink = 64 * word + trailing_zeros(among)
            above = True
            for column in range(width):
                above &= arcs.sources[source, column] <= arcs.sinks[sink, column]
            if above:
                return entry, sink
            among &= among - 1
        entry += 1
    return stop, -1
