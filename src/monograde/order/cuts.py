"""Minimum cuts in the network that has an arc from each source to every sink above it.

Those arcs grow with the square of the rows, so they are never listed: this is Dinic's algorithm
with `arcs.py` finding them on demand. Only arcs that carry flow are stored. Capacities are floats;
a push takes exactly all that is left at its narrowest place, so no tolerance is needed.
"""

from typing import NamedTuple

import numpy as np

from monograde.order.arcs import Arcs, index_arcs, next_sink
from monograde.order.kernels import kernel

UNREACHED = -1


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


class Flow(NamedTuple):
    """The arcs that carry flow. Those into sink `t` are `starts[t]` up to `starts[t + 1]`."""

    sources: np.ndarray
    sinks: np.ndarray
    amounts: np.ndarray
    starts: np.ndarray


class Levels(NamedTuple):
    """Distances from unspent supply. A source of level k leads to sinks of level k, and they lead
    back, against the flow, to sources of level k + 1."""

    of_sources: np.ndarray
    of_sinks: np.ndarray
    starts: np.ndarray  # the sinks of level k are the entries starts[k] up to starts[k + 1]:
    words: np.ndarray  # an entry's word, rising within a level,
    masks: np.ndarray  # and its sinks in that word


@kernel()
def _dinic(arcs: Arcs, supply: np.ndarray, demand: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    nothing = np.empty(0, np.int64)
    flow = Flow(nothing, nothing, np.empty(0), np.zeros(len(demand) + 1, np.int64))
    while True:
        levels = _find_levels(arcs, flow, supply)
        reached = levels.of_sinks != UNREACHED
        if not (reached & (demand > 0)).any():
            return levels.of_sources != UNREACHED, reached
        flow = _push_along(levels, arcs, flow, supply, demand)


@kernel()
def _find_levels(arcs: Arcs, flow: Flow, supply: np.ndarray) -> Levels:
    """Breadth-first search. A sink leaves `unseen` when found, so it is found once."""
    n_sources, n_sinks, n_words = len(supply), len(arcs.sinks), arcs.reaching.shape[1]
    levels = Levels(
        np.full(n_sources, UNREACHED),
        np.full(n_sinks, UNREACHED),
        np.zeros(n_sources + 2, np.int64),
        np.empty(n_sinks, np.int64),
        np.empty(n_sinks, np.int64),
    )
    queue = np.empty(n_sources, np.int64)
    head = tail = 0
    for source in range(n_sources):
        if supply[source] > 0:
            levels.of_sources[source], queue[tail] = 0, source
            tail += 1

    words, unseen = (
        np.arange(n_words),
        arcs.reaching[0].copy(),
    )  # every sink reaches the lowest bucket
    level = entries = 0
    while head < tail:
        before, level_ends = unseen.copy(), tail
        for source in queue[head:level_ends]:
            word = 0
            while True:
                word, sink = next_sink(arcs, source, words, unseen, word, n_words)
                if sink < 0:
                    break
                levels.of_sinks[sink] = level
                unseen[word] ^= 1 << (sink & 63)
                for arc in range(flow.starts[sink], flow.starts[sink + 1]):
                    sender = flow.sources[arc]
                    if levels.of_sources[sender] == UNREACHED:
                        levels.of_sources[sender], queue[tail] = level + 1, sender
                        tail += 1
        for word in range(n_words):
            if before[word] != unseen[word]:
                levels.words[entries], levels.masks[entries] = word, before[word] ^ unseen[word]
                entries += 1
        head, level = level_ends, level + 1
        levels.starts[level] = entries
    return levels


@kernel()
def _push_along(
    levels: Levels, arcs: Arcs, flow: Flow, supply: np.ndarray, demand: np.ndarray
) -> Flow:
    """Depth-first search: push along paths of rising level until none is left.

    Spends `supply` and `demand`, and strikes dead ends from `levels`.
    """
    next_entry = levels.starts[levels.of_sources]  # where each source's search goes on
    next_arc = flow.starts[:-1].copy()  # and each sink's
    path_sources, path_sinks = np.empty(len(supply), np.int64), np.empty(len(supply), np.int64)
    pushed = [(-1, -1, 0.0)]  # new arcs, as (source, sink, amount), after an empty one
    latest = np.zeros(len(supply), np.int64)  # each source's last new arc

    for root in range(len(supply)):
        depth, path_sources[0] = 0, root
        while depth >= 0 and supply[root] > 0:
            source, stop = path_sources[depth], levels.starts[depth + 1]
            entry, sink = next_sink(
                arcs, source, levels.words, levels.masks, next_entry[source], stop
            )
            next_entry[source] = entry
            if sink < 0:
                levels.of_sources[source] = UNREACHED
                depth -= 1
                continue

            path_sinks[depth] = sink
            if demand[sink] > 0:
                amount = min(supply[root], demand[sink])
                for step in range(depth):
                    amount = min(amount, flow.amounts[next_arc[path_sinks[step]]])
                supply[root] -= amount
                demand[sink] -= amount
                for step in range(depth + 1):
                    sender, receiver = path_sources[step], path_sinks[step]
                    if step < depth:
                        flow.amounts[next_arc[receiver]] -= amount
                    _, last_receiver, sent = pushed[latest[sender]]
                    if last_receiver == receiver:
                        pushed[latest[sender]] = (sender, receiver, sent + amount)
                    else:
                        latest[sender] = len(pushed)
                        pushed.append((sender, receiver, amount))
                depth = 0
                continue

            arc, stop = next_arc[sink], flow.starts[sink + 1]
            while arc < stop and not (
                flow.amounts[arc] > 0 and levels.of_sources[flow.sources[arc]] == depth + 1
            ):
                arc += 1
            next_arc[sink] = arc
            if arc < stop:
                depth += 1
                path_sources[depth] = flow.sources[arc]
            else:
                levels.masks[entry] ^= 1 << (sink & 63)
    return _add_arcs(flow, pushed[1:])


@kernel()
def _add_arcs(flow: Flow, carrying: list[tuple[int, int, float]]) -> Flow:
    """The flow with new arcs added and emptied ones dropped, grouped by sink again."""
    for arc, amount in enumerate(flow.amounts):
        if amount > 0:
            carrying.append((flow.sources[arc], flow.sinks[arc], amount))
    starts = np.zeros_like(flow.starts)
    for _, sink, _ in carrying:
        starts[sink] += 1
    starts = np.cumsum(starts)  # each sink's end, until its arcs are placed from there backward
    size = len(carrying)
    sources, sinks, amounts = np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size)
    for source, sink, amount in carrying:
        starts[sink] -= 1
        sources[starts[sink]], sinks[starts[sink]], amounts[starts[sink]] = source, sink, amount
    return Flow(sources, sinks, amounts, starts)
