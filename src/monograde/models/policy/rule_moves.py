"""Moves that add, change and remove a policy's rules.

A condition is drawn from its exact conditional distribution over features and thresholds, which
finds a veto in one move.
"""

from typing import Any

import numpy as np

from monograde.models.policy.dice import pick, uniform
from monograde.models.policy.lanes import WIDTH, in_all, load, most_of, store, sum_of
from monograde.models.policy.likelihood import (
    CHANCE,
    GAIN,
    log_likelihood,
)
from monograde.models.policy.policies import (
    CONDITIONS,
    FAR,
    RULES,
    F,
    decay,
    enforce,
    inner,
    override,
)
from monograde.models.policy.prior import TAILS

WINDOW = 12  # features among which a condition is drawn


@inner()
def _draw_condition(
    rule: Any, without: float, curves: Any, data: Any, work: Any, scan: Any, state: Any
) -> bool:
    """Add a condition to `rule` with chance in proportion to exp(the gain of the rows it keeps).

    `without` is the log weight of adding none. Returns whether one was added.
    """
    order, gaps, n = data.order, data.gaps[rule.size], data.order.shape[2]
    width, end = min(WINDOW, len(curves)), gaps.shape[2]
    first = rule.feature[rule.size] + len(curves) - int(uniform(state) * width)
    most = in_all(without)
    for place in range(width):
        feature, total = (first + place) % len(curves), F(0)
        side = curves[feature].flipped ^ rule.lifts
        scan[place, 0] = 0
        for line in range(n):
            total += work[GAIN, order[side, feature, line]]
            scan[place, line + 1] = total
        for at in range(0, end, WIDTH):
            tied = load(gaps, (side, feature, at)) <= 0.0
            most = max(most, load(scan, (place, at)) - tied * FAR)
    best, mass = most_of(most), 0.0
    for place in range(width):
        feature, masses = (first + place) % len(curves), in_all(0.0)
        for at in range(0, end, WIDTH):
            loss = best - load(scan, (place, at))
            gap = load(gaps, (curves[feature].flipped ^ rule.lifts, feature, at))
            chance = gap * decay(loss) * (loss < 16.0)
            store(scan, (place, at), chance)
            masses += chance
        scan[place, end] = sum_of(masses)
        mass += scan[place, end]
    left = uniform(state) * (mass + width * np.exp(without - best))
    for place in range(width):
        if left < scan[place, end]:
            feature, start = (first + place) % len(curves), 0.0
            for line in range(n + 1):
                gap = gaps[curves[feature].flipped ^ rule.lifts, feature, line]
                left -= scan[place, line]
                if left < 0:
                    start = (start + uniform(state) * gap) ** (1 / TAILS[rule.size])
                    start = min(max(start, 1e-6), 1 - 1e-6)
                    rule.feature[rule.size] = feature
                    rule.threshold[rule.size] = 1 - start if rule.lifts else start
                    rule.size += 1
                    return True
                start += gap
        left -= scan[place, end]
    return False


@inner()
def _loosen(rule: Any, kind: float, features: int, top: int, kinds: Any, state: Any) -> None:
    """Leave the rule one condition short. The feature of that one stays behind the others."""
    size = np.int64(rule.size)
    if size == 0:
        size = pick(state, kinds)
        rule.lifts, size = size // CONDITIONS, 1 + size % CONDITIONS
        rule.cut = 1 + int(uniform(state) * top)
        for condition in range(size):
            rule.feature[condition] = int(uniform(state) * features)
            kept = max(uniform(state) ** (1 / TAILS[size - 1]), 1e-6)
            rule.threshold[condition] = 1 - kept if rule.lifts else kept
    elif kind > 0.75:
        rule.feature[size] = int(uniform(state) * features)
        size += 1
    else:
        one, last = int(uniform(state) * size), size - 1
        rule.feature[one], rule.feature[last] = rule.feature[last], rule.feature[one]
        rule.threshold[one], rule.threshold[last] = rule.threshold[last], rule.threshold[one]
    rule.size = size - 1


@inner()
def move_rule(
    head: Any, curves: Any, rules: Any, prior: Any, data: Any, room: Any, now: float, needed: float
) -> float:
    """Returns the log likelihood, which was `now`.

    The move adds or removes a *whole* rule, or gives one another cut, or draws one of its
    conditions anew, or offers it a further one. The last two undo each other, so are as frequent.
    """
    state, work, features, family = room.state, room.work, data.features, np.int64(head.family)
    top, lines = prior.alpha.shape[1] - 1, data.heed.shape[1]
    kind, held = uniform(state), -1
    rule, whole = rules[int(uniform(state) * RULES)], kind < 0.45
    for slot in range(RULES):
        held += rules[slot].size > 0
    while not whole and held >= 0 and rule.size == 0:
        rule = rules[int(uniform(state) * RULES)]
    size, cut = rule.size, rule.cut
    held += size == 0  # the others
    if not whole and size in (0, CONDITIONS if kind > 0.75 else 0):
        return now
    if 0.45 <= kind < 0.5:
        rule.cut = 1 + int(uniform(state) * top)
        override(rules, curves, features, lines, work)
        new = log_likelihood(head, top, work)
        if new - now > needed:
            now = new
        else:
            rule.cut = cut
            override(rules, curves, features, lines, work)
        return now
    rule.size = 0
    override(rules, curves, features, lines, work)
    before = log_likelihood(head, top, work)
    for at in range(0, lines, WIDTH):
        store(work, (GAIN, at), load(work, (CHANCE, at)))
    rule.size = size
    _loosen(rule, kind, len(curves), top, prior.kinds[family], state)
    enforce(rule, curves, features, lines, work)
    without = log_likelihood(head, top, work) - before
    for line in range(lines):
        ratio = work[CHANCE, line] / work[GAIN, line]
        work[GAIN, line] = np.log(ratio) if abs(ratio - F(1)) > F(1e-4) else F(0)
    if whole:
        without = prior.log_rules[family, held] - prior.log_rules[family, held + 1]
    elif rule.size == 0:
        without = -np.float64(FAR)
    else:
        without += prior.log_kinds[family, rule.lifts, rule.size]
        without -= prior.log_kinds[family, rule.lifts, rule.size + 1]
        fewer, more = TAILS[rule.size - 1], TAILS[rule.size]
        for condition in range(rule.size):
            kept = abs(rule.lifts - np.float64(rule.threshold[condition]))
            without += np.log(fewer / more) + (fewer - more) * np.log(kept)
    if not _draw_condition(rule, without, curves, data, work, room.scan, state) and whole:
        rule.size = 0
    override(rules, curves, features, lines, work)
    return log_likelihood(head, top, work) if rule.size else before
