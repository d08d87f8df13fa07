"""Minimum cuts in the network that has an arc from each source to every sink above it.

Those arcs grow with the square of the rows, so they are never listed: this is Dinic's algorithm
with `arcs.py` finding them on demand. Only arcs that carry flow are stored. Capacities are floats;
a push takes exactly all that is left at its narrowest place, so no tolerance is needed.
"""

import numpy as np

from monograde.order.arcs import MASK, WORD, Arcs, index_arcs, next_sink
from monograde.order.kernels import kernel, kernel_part

UNREACHED = NONE = -1

# The state is a few integer tables, with these columns or lines. Levels are distances from unspent
# supply: a source of level k leads to sinks of level k, and they lead back, against the flow, to
# sources of level k + 1.
LEVEL = 0  # of a source or a sink
NEXT = 1  # where its search goes on: a source's next entry, a sink's next arc
NEWEST = 2  # the arc that it last sent along, or the head of a sink's list of arcs
SENDER, RECEIVER, LINK = 0, 1, 2  # of an arc that carries flow; LINK leads on through its list
FREE = 0  # no arc: its LINK heads the list of unused ones, and its SENDER counts them
PATH_SOURCE, PATH_SINK, START, QUEUE = 0, 1, 2, 3  # by level, but for the queue of sources
# The sinks of level k are the entries from START k up to START k + 1.


def minimum_cut(
    sources: np.ndarray, supply: np.ndarray, sinks: np.ndarray, demand: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the sources and the sinks that unspent supply can reach after a maximum flow.

    `sources` and `sinks` are rank matrices. Every sink above a reached source is reached. Of all
    such sets, this is the smallest that has the greatest supply minus demand.
    """
    reached_sources, reached_sinks = supply > 0, np.zeros(len(sinks), np.bool_)
    if len(sources) and len(sinks):
        arcs, source_order, sink_order = index_arcs(sources, sinks)
        reached_sources[source_order], reached_sinks[sink_order] = _dinic(
            arcs, supply[source_order].astype(np.float64), demand[sink_order].astype(np.float64)
        )
    return reached_sources, reached_sinks


def _dinic(arcs: Arcs, supply: np.ndarray, demand: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    sources, sinks = np.full((len(supply), 3), NONE), np.full((len(demand), 3), NONE)
    steps = np.zeros((4, len(supply) + 2), np.int64)
    entries = np.empty((2, len(demand)), np.int64)
    unseen = np.empty((3, arcs.reaching.shape[1]), np.int64)
    flow, amounts, done = np.array([[0, NONE, NONE]]), np.zeros(1), False
    while not done:
        flow, amounts = _with_room(flow, amounts, len(flow) + 2 * len(supply) + len(demand))
        done = _phases(arcs, supply, demand, sources, sinks, steps, entries, unseen, flow, amounts)
    return sources[:, LEVEL] != UNREACHED, sinks[:, LEVEL] != UNREACHED


def _with_room(flow: np.ndarray, amounts: np.ndarray, more: int) -> tuple[np.ndarray, np.ndarray]:
    unused = np.empty((more, 3), np.int64)
    unused[:, LINK] = np.arange(len(flow) + 1, len(flow) + more + 1)
    unused[-1, LINK] = flow[FREE, LINK]
    flow[FREE] = flow[FREE, SENDER] + more, NONE, len(flow)
    return np.concatenate([flow, unused]), np.concatenate([amounts, np.zeros(more)])


@kernel()
def _phases(
    arcs: Arcs,
    supply: np.ndarray,
    demand: np.ndarray,
    sources: np.ndarray,
    sinks: np.ndarray,
    steps: np.ndarray,
    entries: np.ndarray,
    unseen: np.ndarray,
    flow: np.ndarray,
    amounts: np.ndarray,
) -> bool:
    """Add flow until it is a maximum, or else until `flow` needs more room: then False."""
    while _find_levels(arcs, supply, demand, sources, sinks, steps, entries, unseen, flow, amounts):
        if flow[FREE, SENDER] <= len(supply):  # a path may need an arc for each source
            return False
        _push_along(arcs, supply, demand, sources, sinks, steps, entries, flow, amounts)
    return True


@kernel_part()
def _find_levels(
    arcs: Arcs,
    supply: np.ndarray,
    demand: np.ndarray,
    sources: np.ndarray,
    sinks: np.ndarray,
    steps: np.ndarray,
    entries: np.ndarray,
    unseen: np.ndarray,
    flow: np.ndarray,
    amounts: np.ndarray,
) -> bool:
    """Breadth-first search, which also frees emptied arcs. Is any demand still within reach?

    `unseen` has an entry for each word, and a third line for its mask as the level began. A sink
    leaves it when found, so it is found once.
    """
    n_words = unseen.shape[1]
    head = tail = level = n_entries = 0
    for source in range(len(supply)):
        sources[source, LEVEL], sources[source, NEWEST] = UNREACHED, FREE
        if supply[source] > 0:
            sources[source, LEVEL], steps[QUEUE, tail] = 0, source
            tail += 1
    for sink in range(len(demand)):
        sinks[sink, LEVEL] = UNREACHED
    for word in range(n_words):
        unseen[WORD, word] = word
        unseen[MASK, word] = unseen[2, word] = arcs.reaching[0, word]  # all reach the lowest bucket

    wanting = False
    while head < tail:
        level_ends = tail
        while head < level_ends:
            source, word = steps[QUEUE, head], 0
            sources[source, NEXT] = steps[START, level]
            head += 1
            while True:
                word, sink = next_sink(arcs, source, unseen, word, n_words)
                if sink < 0:
                    break
                sinks[sink, LEVEL] = level
                unseen[MASK, word] ^= 1 << (sink & 63)
                wanting |= demand[sink] > 0
                arc, kept = sinks[sink, NEWEST], NONE
                while arc != NONE:
                    sender, following = flow[arc, SENDER], flow[arc, LINK]
                    if amounts[arc] > 0:
                        flow[arc, LINK], kept = kept, arc
                        if sources[sender, LEVEL] == UNREACHED:
                            sources[sender, LEVEL], steps[QUEUE, tail] = level + 1, sender
                            tail += 1
                    else:
                        flow[arc, LINK], flow[FREE, LINK] = flow[FREE, LINK], arc
                        flow[FREE, SENDER] += 1
                    arc = following
                sinks[sink, NEWEST] = sinks[sink, NEXT] = kept
        for word in range(n_words):
            found = unseen[2, word] ^ unseen[MASK, word]
            if found:
                entries[WORD, n_entries], entries[MASK, n_entries] = word, found
                unseen[2, word] ^= found
                n_entries += 1
        level += 1
        steps[START, level] = n_entries
    return wanting


@kernel_part()
def _push_along(
    arcs: Arcs,
    supply: np.ndarray,
    demand: np.ndarray,
    sources: np.ndarray,
    sinks: np.ndarray,
    steps: np.ndarray,
    entries: np.ndarray,
    flow: np.ndarray,
    amounts: np.ndarray,
) -> None:
    """Depth-first search: push along paths of rising level, until none is left or `flow` is full.

    Spends `supply` and `demand`, and strikes dead ends from the levels.
    """
    for root in range(len(supply)):
        depth, steps[PATH_SOURCE, 0] = 0, root
        while depth >= 0 and supply[root] > 0:
            source, stop = steps[PATH_SOURCE, depth], steps[START, depth + 1]
            entry, sink = next_sink(arcs, source, entries, sources[source, NEXT], stop)
            sources[source, NEXT], steps[PATH_SINK, depth] = entry, sink
            if sink < 0:
                sources[source, LEVEL] = UNREACHED
                depth -= 1
            elif demand[sink] > 0:
                if flow[FREE, SENDER] <= depth:
                    return
                amount = supply[root] if supply[root] < demand[sink] else demand[sink]
                for step in range(depth):
                    back = amounts[sinks[steps[PATH_SINK, step], NEXT]]
                    amount = back if back < amount else amount
                supply[root] -= amount
                demand[sink] -= amount
                for step in range(depth + 1):
                    sender, receiver = steps[PATH_SOURCE, step], steps[PATH_SINK, step]
                    if step < depth:
                        amounts[sinks[receiver, NEXT]] -= amount
                    arc = sources[sender, NEWEST]
                    if flow[arc, RECEIVER] != receiver:
                        arc = flow[FREE, LINK]
                        flow[FREE, LINK] = flow[arc, LINK]
                        flow[FREE, SENDER] -= 1
                        flow[arc, SENDER], flow[arc, RECEIVER] = sender, receiver
                        flow[arc, LINK] = sinks[receiver, NEWEST]
                        sources[sender, NEWEST] = sinks[receiver, NEWEST] = arc
                    amounts[arc] += amount
                depth = 0
            else:
                arc = sinks[sink, NEXT]
                while arc != NONE and not (
                    amounts[arc] > 0 and sources[flow[arc, SENDER], LEVEL] == depth + 1
                ):
                    arc = flow[arc, LINK]
                sinks[sink, NEXT] = arc
                if arc == NONE:
                    entries[MASK, entry] ^= 1 << (sink & 63)
                else:
                    depth += 1
                    steps[PATH_SOURCE, depth] = flow[arc, SENDER]
