"""From policies to each row's chance of reaching each grade."""

from typing import Any

import numpy as np

from monograde.models.policy.features import FILLS, FILLS_APART, Features
from monograde.models.policy.lanes import WIDTH, in_all, load, padded, store
from monograde.models.policy.policies import (
    CAP,
    CUT_SCALE,
    FLOOR,
    NOISE,
    POINTS,
    SHIFT,
    STRETCH,
    F,
    Policies,
    add_points,
    begin,
    entry,
    inner,
    override,
    passes,
)


def vote(
    policies: Policies,
    features: Features,
    values: np.ndarray,
    luck: np.ndarray,
    to: np.ndarray,
) -> np.ndarray:
    """(sums, k-1, rows): each policy's P(grade >= g), before slips, added to the sum `to` names.

    `luck` is (policies, f+1) normal numbers, by which each policy guesses at the blanks.
    """
    rows = np.zeros((padded(len(values)), values.shape[1]))
    rows[: len(values)] = values
    sums = np.zeros((to.max() + 1, policies.below.shape[1] - 2, len(rows)), F)
    work = np.empty((POINTS + 1, len(rows)), F)
    _vote(policies, *features.read(rows), luck, to, work, sums)
    return sums[..., : len(values)]


def guessed(features: Features, values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(3, f, rows), with a guess in every blank, drawn for each row by itself."""
    read, blanks = features.read(values)
    common = blanks.mean + blanks.sd * rng.standard_normal(len(values), F)
    for feature in np.flatnonzero(blanks.some):
        loading, rows = blanks.loading[feature], blanks.where[feature]
        score = loading * common[rows] + np.sqrt(1 - loading**2) * rng.standard_normal(rows.sum())
        guess = np.clip(score * FILLS_APART + FILLS / 2, 0, FILLS - 1).astype(int)
        read[:, feature, rows] = blanks.fills[:, feature, guess]
    return read


@inner()
def _fill(features: np.ndarray, blanks: Any, feature: int, common: float, own: float) -> None:
    """Put one guess in each blank of a feature."""
    loading = blanks.loading[feature]
    own *= np.sqrt(F(1) - loading * loading)
    for row in range(features.shape[2]):
        if blanks.where[feature, row]:
            score = loading * (blanks.mean[row] + blanks.sd[row] * common) + own
            place = score * F(FILLS_APART) + F(FILLS / 2)
            guess = int(min(max(place, F(0)), F(FILLS - 1)))
            for scale in range(3):
                features[scale, feature, row] = blanks.fills[scale, feature, guess]


@entry()
def _vote(
    policies: Any, features: Any, blanks: Any, luck: Any, to: Any, work: Any, sums: Any
) -> None:
    top, rows = sums.shape[1:]
    for policy in range(len(to)):
        head, curves = policies.heads[policy], policies.curves[policy]
        begin(policies.stances[policy], blanks.telling, top, work)
        for feature in range(len(curves)):
            if blanks.some[feature]:
                _fill(features, blanks, feature, luck[policy, -1], luck[policy, feature])
            if curves[feature].on:
                add_points(curves[feature], features, feature, 1.0, work)
        override(policies.rules[policy], curves, features, rows, work)
        sharp, gain = np.exp(-head.dials[NOISE]), np.exp(head.dials[STRETCH]) / head.spread
        for grade in range(1, top + 1):
            below = policies.below[policy, grade]
            start = head.dials[SHIFT] - gain * head.mean - CUT_SCALE * np.log(below / (1 - below))
            for at in range(0, rows, WIDTH):
                margin = sharp * (gain * load(work, (POINTS, at)) + start)
                chance = passes(
                    margin, in_all(grade), load(work, (FLOOR, at)), load(work, (CAP, at))
                )
                place = to[policy], grade - 1, at
                store(sums, place, load(sums, place) + chance)
