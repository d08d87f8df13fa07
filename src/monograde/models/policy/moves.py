"""A Markov chain that varies each policy, and leaves the posterior as it is."""

from typing import Any

import numpy as np

from monograde.models.policy.dice import uniform
from monograde.models.policy.lanes import WIDTH, load, store
from monograde.models.policy.likelihood import (
    CHANCE,
    HEED,
    log_likelihood,
    set_cuts,
    standardise,
)
from monograde.models.policy.policies import (
    DIALS,
    RULES,
    add_points,
    begin,
    entry,
    inner,
    override,
)
from monograde.models.policy.rule_moves import move_rule
from monograde.models.policy.score_moves import move_curve, move_cut, move_dial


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
    for dial in range(DIALS):
        total -= ((head.dials[dial] - prior.mean[family, dial]) / prior.sd[family, dial]) ** 2 / 2
    for grade in range(len(below) - 1):
        total += (prior.alpha[family, grade] - 1) * np.log(below[grade + 1] - below[grade])
    return total + prior.log_curves[family, used] + prior.log_rules[family, held]


@entry()
def sweep(policies: Any, prior: Any, data: Any, room: Any, moves: int, chances: np.ndarray) -> None:
    """Make `moves` moves in each policy, and leave its chance of each answer in `chances`."""
    state, work, cuts, features = room.state, room.work, room.cuts, data.features
    top, lines = prior.alpha.shape[1] - 1, chances.shape[1]
    for policy in range(len(chances)):
        head, curves = policies.heads[policy], policies.curves[policy]
        rules, below = policies.rules[policy], policies.below[policy]
        for at in range(0, lines, WIDTH):
            store(work, (HEED, at), load(data.heed, (policy, at)))
        begin(policies.stances[policy], data.blank, top, work)
        for feature in range(len(curves)):
            if curves[feature].on:
                add_points(curves[feature], features, feature, 1.0, work)
        set_cuts(below, np.int64(1), top, cuts, work)
        override(rules, curves, features, lines, work)
        pivot = standardise(head, work)
        now = log_likelihood(head, top, work)

        for _ in range(moves):
            kind, family = uniform(state), np.int64(head.family)
            needed = np.log(uniform(state))
            if kind < 0.95 and uniform(state) < prior.rule_moves[family]:
                now = move_rule(head, curves, rules, prior, data, room, now, needed)
            elif kind < 0.66:
                now, pivot = move_curve(
                    head, curves, rules, prior, features, room, kind, pivot, now, needed
                )
            elif kind < 0.79:
                now = move_cut(head, below, prior, room, now, needed)
            elif kind < 0.95:
                now = move_dial(head, prior, room, now, needed)
            else:
                other = prior.kin[family, int(uniform(state) * prior.kin.shape[1])]
                odds = _log_prior(other, head, curves, rules, below, prior)
                if odds - _log_prior(family, head, curves, rules, below, prior) > needed:
                    head.family = other
        log_likelihood(head, top, work)
        for at in range(0, lines, WIDTH):
            store(chances, (policy, at), load(work, (CHANCE, at)))
