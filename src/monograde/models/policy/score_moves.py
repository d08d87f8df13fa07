"""Metropolis moves of a policy's curves, cuts and dials.

Each takes the log likelihood as it is `now`, and returns it as it is afterwards. A proposal is
accepted if it raises the log posterior by more than is `needed`.
"""

from typing import Any

import numpy as np

from monograde.models.policy.dice import pick, step, uniform
from monograde.models.policy.lanes import WIDTH, load, store
from monograde.models.policy.likelihood import (
    KEPT,
    log_likelihood,
    set_cuts,
    standardise,
)
from monograde.models.policy.policies import (
    DIALS,
    KNOBS,
    POINTS,
    RULES,
    SHAPES,
    SHIFT,
    STRETCH,
    add_points,
    inner,
)


@inner()
def _vary_curve(
    curve: Any, feature: int, family: int, used: int, rules: Any, prior: Any, state: Any
) -> float:
    """Propose a change to `curve`. Returns the log odds of the prior and the proposal."""
    kind, odds = uniform(state), 0.0
    if kind < 0.3 and prior.unordered[feature]:
        for slot in range(RULES):
            for condition in range(rules[slot].size):
                if rules[slot].feature[condition] == feature:
                    return -np.inf
        curve.flipped = 1 - curve.flipped
        kind = 0.6 * uniform(state)
    if kind < 0.33:
        after = used + 1 - 2 * curve.on
        odds += prior.log_curves[family, after] - prior.log_curves[family, used]
        curve.on = 1 - curve.on
        curve.knobs[0] = uniform(state)
    if kind < 0.5:
        curve.shape = pick(state, prior.shapes[family])
        for knob in range(1, KNOBS):
            curve.knobs[knob] = uniform(state)
        return odds
    knob = 0
    if SHAPES[curve.shape, 3] > 0 and kind > 0.7:
        knob = 1 + int(uniform(state) * (KNOBS - 1 if SHAPES[curve.shape, 4] > 0 else 2))
    curve.knobs[knob] += 0.6 * step(state)
    return odds if 0 < curve.knobs[knob] < 1 else -np.inf


@inner()
def move_curve(
    head: Any,
    curves: Any,
    rules: Any,
    prior: Any,
    features: Any,
    room: Any,
    kind: float,
    pivot: float,
    now: float,
    needed: float,
) -> tuple[float, float]:
    """It also returns the answers' mean score, which was `pivot`."""
    state, work, curve, dials = room.state, room.work, room.spare[0], head.dials
    family, top, end, used = (
        np.int64(head.family),
        prior.alpha.shape[1] - 1,
        work.shape[1],
        np.int64(0),
    )
    for feature in range(len(curves)):
        used += curves[feature].on
    feature = int(uniform(state) * len(curves))
    keeps = uniform(state) < 0.5  # a change to a curve in use, that leaves it in use
    if keeps and not used:
        return now, pivot
    while keeps and not curves[feature].on:
        feature = int(uniform(state) * len(curves))
    was, shift, mean, spread = curves[feature], dials[SHIFT], head.mean, head.spread
    while True:
        room.spare[0] = was
        odds = _vary_curve(curve, feature, family, used, rules, prior, state)
        if curve.on or not keeps:
            break
    if odds == -np.inf or not (was.on or curve.on):
        if odds > needed:
            curves[feature] = curve
        return now, pivot
    for at in range(0, end, WIDTH):
        store(work, (KEPT, at), load(work, (POINTS, at)))
    if was.on:
        add_points(was, features, feature, -1.0, work)
    if curve.on:
        add_points(curve, features, feature, 1.0, work)
    # The answers gather at the cuts, so the score turns about their mean.
    turned = standardise(head, work)
    dials[SHIFT] += (pivot - turned) * np.exp(dials[STRETCH]) * (kind < 0.45)
    centre, sd = prior.mean[family, SHIFT], prior.sd[family, SHIFT]
    odds += ((shift - centre) ** 2 - (dials[SHIFT] - centre) ** 2) / (2 * sd * sd)
    new = log_likelihood(head, top, work)
    if new - now + odds > needed:
        now, pivot = new, turned
        curves[feature] = curve
    else:
        dials[SHIFT], head.mean, head.spread = shift, mean, spread
        for at in range(0, end, WIDTH):
            store(work, (POINTS, at), load(work, (KEPT, at)))
    return now, pivot


@inner()
def move_cut(head: Any, below: Any, prior: Any, room: Any, now: float, needed: float) -> float:
    state, work, cuts, family, top = room.state, room.work, room.cuts, head.family, len(below) - 2
    grade = 1 + int(uniform(state) * top)
    under, share, over = below[grade - 1], below[grade], below[grade + 1]
    moved = share + step(state) * (over - under) * 0.7
    if not under < moved < over:
        return now
    odds = (prior.alpha[family, grade - 1] - 1) * np.log((moved - under) / (share - under))
    odds += (prior.alpha[family, grade] - 1) * np.log((over - moved) / (over - share))
    below[grade] = moved
    set_cuts(below, grade, grade, cuts, work)
    new = log_likelihood(head, top, work)
    if new - now + odds > needed:
        now = new
    else:
        below[grade] = share
        set_cuts(below, grade, grade, cuts, work)
    return now


@inner()
def move_dial(head: Any, prior: Any, room: Any, now: float, needed: float) -> float:
    state, work, dials, family = room.state, room.work, head.dials, head.family
    top = prior.alpha.shape[1] - 1
    dial = int(uniform(state) * DIALS)
    setting, centre, sd = dials[dial], prior.mean[family, dial], prior.sd[family, dial]
    dials[dial] += step(state) * 3 * sd
    odds = ((setting - centre) ** 2 - (dials[dial] - centre) ** 2) / (2 * sd * sd)
    new = log_likelihood(head, top, work)
    if new - now + odds > needed:
        now = new
    else:
        dials[dial] = setting
    return now
