"""From answers to policies, by sequential Monte Carlo (Chopin, Biometrika, 2002).

A population of policies meets the answers a few at a time. Those that expected them multiply, the
others die out, and Markov chain moves then make the copies differ.
"""

import numpy as np

from monograde.models.policy.lessons import Lesson
from monograde.models.policy.moves import sweep
from monograde.models.policy.policies import F, Policies
from monograde.models.policy.prior import Prior

POPULATION = 64
STEPS = 6  # in which new answers are met
SNAPSHOTS = 4  # of the population after that, which together are the draws
EFFORT = 12e6  # in all; a move costs the lines that it reads, and this many more:
OVERHEAD = 60
MOST_LINES = 240  # beyond which the moves get no fewer, and a fit takes longer


def learn(
    policies: Policies, prior: Prior, lesson: Lesson, known: int, rng: np.random.Generator
) -> Policies:
    """Draws given all the answers, from a population that knows the first `known` of them."""
    ends = np.ceil(np.geomspace(known + 4, len(lesson) + 4, STEPS + 1)[1:] - 4.000001).astype(int)
    everyone, snapshots = np.arange(len(policies.heads)), []
    policies = policies.take(everyone)
    effort = EFFORT * min((len(lesson) + 4) / 40, 1) * min(len(prior.flip) / 6, 1)
    for step, end in enumerate([*ends, *[len(lesson)] * SNAPSHOTS]):
        if end > known or step == 0:
            data, room = lesson.first(end, len(everyone), prior.alpha.shape[1], rng)
            chances, starts, count = (
                np.empty_like(data.heed),
                lesson.starts[:end],
                lesson.starts[end],
            )
        if end > known or count > end:
            data.heed[:, :count] = lesson.heed[:count]
            sweep(policies, prior, data, room, 0, chances)
            fits = chances[:, :count]
            if end > known:
                news = np.log(np.add.reduceat(fits, starts, axis=1)[:, known:], dtype=float)
                which = _resample(news.sum(axis=1), rng)
                policies, fits, known = policies.take(which), fits[which], end
            if (
                count > end
            ):  # each policy goes by one guess at the blanks, drawn by how well it fits
                race = fits / (rng.standard_exponential(fits.shape, F) + F(1e-9))
                best = np.maximum.reduceat(race, starts, axis=1)
                data.heed[:, :count] *= race == best[:, lesson.answer[:count]]
        cost = (STEPS + SNAPSHOTS) * len(everyone) * (OVERHEAD + min(chances.shape[1], MOST_LINES))
        sweep(policies, prior, data, room, int(effort / cost), chances)
        if step >= STEPS:
            snapshots.append(policies.take(everyone))
    return Policies(*map(np.concatenate, zip(*snapshots, strict=True)))


def _resample(log_weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """As many indices, each as often as its weight says, to within one."""
    edges = np.exp(log_weights - log_weights.max()).cumsum()
    return np.searchsorted(edges, (np.arange(len(edges)) + rng.random()) / len(edges) * edges[-1])
