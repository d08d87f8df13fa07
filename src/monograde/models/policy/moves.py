"""Markov chain moves that vary a policy and leave the posterior as it is.

Curves, cuts, dials and the family take Metropolis steps. A rule's condition is drawn from its exact
conditional distribution over features and thresholds, which finds a veto in one move.
"""

from typing import Any

import numpy as np

from monograde.models.policy.lanes import WIDTH, in_all, load, most_of, store, sum_of
from monograde.models.policy.likelihood import (
    CHANCE,
    GAIN,
    HEED,
    KEPT,
    log_likelihood,
    set_cuts,
    set_slips,
    standardise,
)
from monograde.models.policy.policies import (
    CONDITIONS,
    FAR,
    KNOBS,
    LEANS,
    POINTS,
    RULES,
    SHAPES,
    SHIFT,
    SLIP,
    STRETCH,
    F,
    add_points,
    decay,
    enforce,
    entry,
    inner,
    override,
)
from monograde.models.policy.prior import TAILS

WINDOW = 12  # features among which a condition is drawn


@inner()
def uniform(state: np.ndarray) -> float:
    """Strictly between 0 and 1, from Knuth's 64-bit congruential generator."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (np.int64(state[0] >> np.uint64(41)) + 0.5) / 2**23


@inner()
def _step(state: np.ndarray) -> float:
    """Symmetric, at most 1, and of any order of size."""
    size = uniform(state)
    return (2 * uniform(state) - 1) * (0.02 + 0.98 * size * size)


@inner()
def _pick(state: np.ndarray, chances: np.ndarray) -> int:
    left = uniform(state)
    for index in range(len(chances) - 1):
        left -= chances[index]
        if left < 0:
            return index
    return len(chances) - 1


@inner()
def _log_prior(family: int, head: Any, curves: Any, rules: Any, below: Any, prior: Any) -> float:
    """All the terms that depend on the family."""
    total, used, held = prior.log_weight[family], 0, 0
    for feature in range(len(curves)):
        if curves[feature].on:
            used += 1
            total += prior.log_shapes[family, curves[feature].shape]
    for slot in range(RULES):
        if rules[slot].size:
            held += 1
            total += prior.log_kinds[family, rules[slot].lifts, rules[slot].size]
    for dial in range(LEANS):
        total -= ((head.dials[dial] - prior.mean[family, dial]) / prior.sd[family, dial]) ** 2 / 2
    for grade in range(len(below) - 1):
        total += (prior.alpha[family, grade] - 1) * np.log(below[grade + 1] - below[grade])
    return total + prior.log_curves[family, used] + prior.log_rules[family, held]


@inner()
def _vary_curve(
    curve: Any, feature: int, family: int, used: int, rules: Any, prior: Any, state: Any
) -> float:
    """Propose a change to `curve`. Returns the log odds of the prior and the proposal."""
    kind, odds = uniform(state), 0.0
    if kind < 0.05 + 0.25 * (prior.flip[feature] == 0):
        for slot in range(RULES):
            for condition in range(rules[slot].size):
                if rules[slot].feature[condition] == feature:
                    return -np.inf
        odds = prior.flip[feature] * (1 - 2 * curve.flipped)
        curve.flipped = 1 - curve.flipped
        kind = 0.6 * uniform(state)
    if kind < 0.33:
        after = used + 1 - 2 * curve.on
        odds += prior.log_curves[family, after] - prior.log_curves[family, used]
        curve.on = 1 - curve.on
        curve.knobs[0] = uniform(state)
    if kind < 0.5:
        curve.shape = _pick(state, prior.shapes[family])
        for knob in range(1, KNOBS):
            curve.knobs[knob] = uniform(state)
        return odds
    knob = 0
    if SHAPES[curve.shape, 3] > 0 and kind > 0.7:
        knob = 1 + int(uniform(state) * (KNOBS - 1 if SHAPES[curve.shape, 4] > 0 else 2))
    curve.knobs[knob] += 0.6 * _step(state)
    return odds if 0 < curve.knobs[knob] < 1 else -np.inf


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
        size = _pick(state, kinds)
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


@entry()
def sweep(policies: Any, prior: Any, data: Any, room: Any, moves: int, chances: np.ndarray) -> None:
    """Make `moves` moves in each policy, and leave its chance of each answer in `chances`."""
    state, work, cuts, features = room.state, room.work, room.cuts, data.features
    top, end, lines = prior.alpha.shape[1] - 1, work.shape[1], chances.shape[1]
    centres, sds, curve = prior.mean, prior.sd, room.spare[0]
    for policy in range(len(chances)):
        head, curves, rules = (
            policies.heads[policy],
            policies.curves[policy],
            policies.rules[policy],
        )
        below, dials, used = policies.below[policy], head.dials, np.int64(0)
        for at in range(0, lines, WIDTH):
            store(work, (HEED, at), load(data.heed, (policy, at)))
        for at in range(0, end, WIDTH):
            store(work, (POINTS, at), 0.0)
        for feature in range(len(curves)):
            if curves[feature].on:
                add_points(curves[feature], features, feature, 1.0, work)
                used += 1
        set_slips(dials, data.graders, top, work)
        set_cuts(below, np.int64(1), top, cuts, work)
        override(rules, curves, features, top, lines, work)
        pivot = standardise(head, work)
        now = log_likelihood(head, top, work)

        for _ in range(moves):
            kind, family = uniform(state), np.int64(head.family)
            needed = np.log(uniform(state))
            if kind < 0.95 and uniform(state) < prior.rule_moves[family]:
                kind, held = uniform(state), -1
                rule, whole = rules[int(uniform(state) * RULES)], kind < 0.45
                for slot in range(RULES):
                    held += rules[slot].size > 0
                while not whole and held >= 0 and rule.size == 0:
                    rule = rules[int(uniform(state) * RULES)]
                size, cut = rule.size, rule.cut
                held += size == 0  # the others
                if not whole and size in (0, CONDITIONS if kind > 0.75 else 0):
                    continue
                if 0.45 <= kind < 0.5:
                    rule.cut = 1 + int(uniform(state) * top)
                    override(rules, curves, features, top, lines, work)
                    new = log_likelihood(head, top, work)
                    if new - now > needed:
                        now = new
                    else:
                        rule.cut = cut
                        override(rules, curves, features, top, lines, work)
                    continue
                rule.size = 0
                override(rules, curves, features, top, lines, work)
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
                if (
                    not _draw_condition(rule, without, curves, data, work, room.scan, state)
                    and whole
                ):
                    rule.size = 0
                override(rules, curves, features, top, lines, work)
                now = log_likelihood(head, top, work) if rule.size else before
            elif kind < 0.66:
                feature = int(uniform(state) * len(curves))
                keeps = uniform(state) < 0.5  # a change to a curve in use, that leaves it in use
                if keeps and not used:
                    continue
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
                    continue
                for at in range(0, end, WIDTH):
                    store(work, (KEPT, at), load(work, (POINTS, at)))
                if was.on:
                    add_points(was, features, feature, -1.0, work)
                if curve.on:
                    add_points(curve, features, feature, 1.0, work)
                # The answers gather at the cuts, so the score turns about their mean.
                turned = standardise(head, work)
                dials[SHIFT] += (pivot - turned) * np.exp(dials[STRETCH]) * (kind < 0.45)
                centre, sd = centres[family, SHIFT], sds[family, SHIFT]
                odds += ((shift - centre) ** 2 - (dials[SHIFT] - centre) ** 2) / (2 * sd * sd)
                new = log_likelihood(head, top, work)
                if new - now + odds > needed:
                    now, pivot, used = new, turned, used + curve.on - was.on
                    curves[feature] = curve
                else:
                    dials[SHIFT], head.mean, head.spread = shift, mean, spread
                    for at in range(0, end, WIDTH):
                        store(work, (POINTS, at), load(work, (KEPT, at)))
            elif kind < 0.79:
                grade = 1 + int(uniform(state) * top)
                under, share, over = below[grade - 1], below[grade], below[grade + 1]
                moved = share + _step(state) * (over - under) * 0.7
                if not under < moved < over:
                    continue
                odds = (prior.alpha[family, grade - 1] - 1) * np.log(
                    (moved - under) / (share - under)
                )
                odds += (prior.alpha[family, grade] - 1) * np.log((over - moved) / (over - share))
                below[grade] = moved
                set_cuts(below, grade, grade, cuts, work)
                new = log_likelihood(head, top, work)
                if new - now + odds > needed:
                    now = new
                else:
                    below[grade] = share
                    set_cuts(below, grade, grade, cuts, work)
            elif kind < 0.95:
                dial = int(uniform(state) * LEANS)
                if data.graders and kind < 0.83:
                    dial = LEANS + int(uniform(state) * 2 * data.graders)
                setting, centre, sd = dials[dial], centres[family, dial], sds[family, dial]
                dials[dial] += _step(state) * 3 * sd
                odds = ((setting - centre) ** 2 - (dials[dial] - centre) ** 2) / (2 * sd * sd)
                if dial >= SLIP:
                    set_slips(dials, data.graders, top, work)
                new = log_likelihood(head, top, work)
                if new - now + odds > needed:
                    now = new
                else:
                    dials[dial] = setting
                    if dial >= SLIP:
                        set_slips(dials, data.graders, top, work)
            else:
                other = prior.kin[family, int(uniform(state) * prior.kin.shape[1])]
                odds = _log_prior(other, head, curves, rules, below, prior)
                if odds - _log_prior(family, head, curves, rules, below, prior) > needed:
                    head.family = other
        log_likelihood(head, top, work)
        for at in range(0, lines, WIDTH):
            store(chances, (policy, at), load(work, (CHANCE, at)))
