"""Additive isotonic regression: the least-squares sum of one rising step function per term.

Backfitting refits one term at a time to what the others leave over, which converges to the
projection on the sum of the terms' cones. Two things make it quick. Between sweeps over all the
levels, it sweeps over the few blocks of levels that share an effect. And those sweeps take
the terms in shuffled order, with momentum, since a fixed order crawls on correlated columns.
"""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from monograde.order.kernels import kernel

TOLERANCE = 1e-9  # the change over one sweep, as a share of the target's standard deviation
ROUNDING = 1e-12  # effects this close are equal, or rounding would choose among equal fits
MAX_ROUNDS = 200
MAX_BLOCK_SWEEPS = 200


class Term(NamedTuple):
    """Each row's level, with none unused. The first `rising` levels rise; the rest are free."""

    codes: np.ndarray
    rising: int


class _Layout(NamedTuple):
    """The levels of all terms, end to end: term j has those from starts[j] to starts[j + 1]."""

    codes: np.ndarray  # (terms, rows), counted within each term
    starts: np.ndarray
    rising: np.ndarray
    mass: np.ndarray  # the weight of each level's rows


def backfit(terms: Sequence[Term], y: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
    """Each term's effect at each of its levels. Their sum fits `y` less its weighted mean."""
    shares = weights / weights.sum()
    masses = [np.bincount(term.codes, shares) for term in terms]
    layout = _Layout(
        np.array([term.codes for term in terms], dtype=np.uint32),
        np.cumsum([0, *map(len, masses)]),
        np.array([term.rising for term in terms], dtype=np.int64),
        np.concatenate(masses),
    )
    residual = y - np.average(y, weights=shares)
    spread = np.sqrt(np.average(residual**2, weights=shares)) or 1.0
    residual /= spread
    effects = np.zeros(len(layout.mass))
    in_turn = np.arange(len(terms))
    shuffled = np.random.default_rng(0).permuted(np.tile(in_turn, (MAX_BLOCK_SWEEPS, 1)), axis=1)

    change = _sweep(*layout, in_turn, shares, effects, residual)
    for _ in range(MAX_ROUNDS):
        if change < TOLERANCE:
            break
        blocks, block_effects, lengths = _pool(layout, effects)
        _descend(*blocks, shuffled, shares, block_effects, residual, change / 50)
        effects = np.repeat(block_effects, lengths)
        change = _sweep(*layout, in_turn, shares, effects, residual)
    else:
        message = f"The fit stopped while still moving by {change:.0e} of the target's spread."
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return np.split(effects * spread, layout.starts[1:-1])


def _pool(layout: _Layout, effects: np.ndarray) -> tuple[_Layout, np.ndarray, np.ndarray]:
    """Join neighbouring levels of equal effect: the blocks' layout, effects and lengths."""
    free = layout.starts[:-1] + layout.rising
    opens = np.concatenate([[True], np.abs(np.diff(effects)) > ROUNDING, [True]])
    opens[layout.starts] = opens[free] = True
    edges = np.flatnonzero(opens)
    starts, lengths = np.searchsorted(edges, layout.starts), np.diff(edges)
    codes = np.empty_like(layout.codes)
    for term, own in enumerate(np.split(lengths, starts[1:-1])):
        codes[term] = np.repeat(np.arange(len(own), dtype=np.uint32), own).take(layout.codes[term])
    rising = np.searchsorted(edges, free) - starts[:-1]
    mass = np.add.reduceat(layout.mass, edges[:-1])
    return _Layout(codes, starts, rising, mass), effects[edges[:-1]], lengths


@kernel()
def _descend(
    codes: np.ndarray,
    starts: np.ndarray,
    rising: np.ndarray,
    mass: np.ndarray,
    orders: np.ndarray,
    shares: np.ndarray,
    effects: np.ndarray,
    residual: np.ndarray,
    tolerance: float,
) -> None:
    """Sweep in each of `orders`, with Nesterov's momentum, dropped whenever the loss rises."""
    last_effects, last_residual = effects.copy(), residual.copy()
    streak = 0
    for order in orders:
        _overshoot(effects, last_effects, streak / (streak + 3))
        _overshoot(residual, last_residual, streak / (streak + 3))
        if _sweep(codes, starts, rising, mass, order, shares, effects, residual) < tolerance:
            return
        gain = 0.0
        for row, now in enumerate(residual):
            gain += shares[row] * (last_residual[row] - now) * (last_residual[row] + now)
        streak = streak + 1 if gain > 0 else 0


@kernel()
def _overshoot(now: np.ndarray, last: np.ndarray, momentum: float) -> None:
    for i in range(len(now)):
        last[i], now[i] = now[i], now[i] + momentum * (now[i] - last[i])


@kernel()
def _sweep(
    codes: np.ndarray,
    starts: np.ndarray,
    rising: np.ndarray,
    mass: np.ndarray,
    order: np.ndarray,
    shares: np.ndarray,
    effects: np.ndarray,
    residual: np.ndarray,
) -> float:
    """Refit each term once, in place. Returns the size of the change."""
    change = 0.0
    room = np.empty((3, len(residual)))  # no term has more levels than there are rows
    for term in order:
        level_of, ordered = codes[term], rising[term]
        own = effects[starts[term] : starts[term + 1]]
        own_mass = mass[starts[term] : starts[term + 1]]
        step = room[0, : len(own)]  # first the totals to fit, then their means, then the change
        for level in range(len(own)):
            step[level] = own[level] * own_mass[level]
        for row in range(len(residual)):
            step[level_of[row]] += shares[row] * residual[row]
        _rising_means(step[:ordered], own_mass, own, room[1], room[2])
        for level in range(ordered, len(own)):
            step[level] /= own_mass[level]
        for level in range(len(own)):
            own[level], step[level] = step[level], step[level] - own[level]
            change += own_mass[level] * step[level] ** 2
        for row in range(len(residual)):
            residual[row] -= step[level_of[row]]
    return np.sqrt(change)


@kernel()
def _rising_means(
    totals: np.ndarray, mass: np.ndarray, guess: np.ndarray, sums: np.ndarray, weights: np.ndarray
) -> None:
    """Replace `totals` by the nearest means that never fall, by pooling adjacent violators.

    In any run of levels, a block can end only where the mean so far is below the run's mean. In
    the runs that are level in a good `guess` that is rare, so most levels are pooled at a glance.
    `sums` and `weights` are room for a stack of blocks.
    """
    edges = [0]
    start = 0
    while start < len(totals):
        stop, run_total, run_mass = start, 0.0, 0.0
        while stop < len(totals) and guess[stop] == guess[start]:
            run_total, run_mass, stop = run_total + totals[stop], run_mass + mass[stop], stop + 1
        run_mean, excess, total, weight = run_total / run_mass, 0.0, 0.0, 0.0
        for level in range(start, stop):
            total, weight = total + totals[level], weight + mass[level]
            excess += totals[level] - run_mean * mass[level]
            if excess < 0 or level == stop - 1:
                top = len(edges) - 1
                while top and sums[top - 1] * weight >= total * weights[top - 1]:
                    top -= 1
                    total, weight = total + sums[top], weight + weights[top]
                    edges.pop()
                sums[top], weights[top], total, weight = total, weight, 0.0, 0.0
                edges.append(level + 1)
        start = stop

    mean = -np.inf
    for block in range(len(edges) - 1):
        mean = max(mean, sums[block] / weights[block])  # rounding must not make it fall
        totals[edges[block] : edges[block + 1]] = mean
