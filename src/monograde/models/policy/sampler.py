"""From answers to policies, by sequential Monte Carlo (Chopin, Biometrika, 2002).

A population of policies meets the answers a few at a time. Those that expected them multiply, the
others die out, and Markov chain moves then make the copies differ.
"""

import numpy as np

from monograde.models.policy.lines import Data, Lines, make_room
from monograde.models.policy.moves import sweep
from monograde.models.policy.policies import F, Policies
from monograde.models.policy.prior import Prior
from monograde.order.threads import in_threads

POPULATION = 128
PARTS = 4  # of it, each with its own random numbers, so that the threads do not change a result
STEPS = 4  # in which new answers are met
SNAPSHOTS = 2  # of the population after that, which together are the draws
STANCE_MOVES = 4  # in each step, at most
SHELTER = 0.3  # the share of it that is kept for styles that have fallen behind
TEMPER = 0.7  # the power of the weights in the final vote, since they are rough estimates
EFFORT = 12e6  # in all; a move costs the lines that it reads, and this many more:
OVERHEAD = 60
MOST_LINES = 240  # beyond which the moves get no fewer, and a fit takes longer


def learn(
    policies: Policies,
    prior: Prior,
    lines: Lines,
    known: int,
    care: float,
    rng: np.random.Generator,
) -> Policies:
    """Draws given all the answers, from a population that knows the first `known` of them.

    `care` multiplies the moves, of which few answers and few columns need fewer.
    """
    ends = np.ceil(np.geomspace(known + 4, len(lines) + 4, STEPS + 1)[1:] - 4.000001).astype(int)
    everyone, snapshots = np.arange(len(policies.heads)), []
    policies = policies.take(everyone)
    effort = (
        EFFORT * care * min((len(lines) + 10) / 40, 1) * min((len(prior.unordered) + 4) / 12, 1)
    )
    for step, end in enumerate([*ends, *[len(lines)] * SNAPSHOTS]):
        if end > known or step == 0:
            data = lines.first(end, len(everyone))
        starts, count = lines.starts[:end], lines.starts[end]
        if end > known or count > end or data.blank.size:
            data.heed[:, :count] = lines.heed[:count]
            fits = vary(policies, prior, data, 0, rng)[:, :count]
            if end > known:
                news = np.log(np.add.reduceat(fits, starts, axis=1)[:, known:], dtype=float)
                which, votes = _cull(policies.heads, news.sum(axis=1), prior, rng)
                policies, fits, known = policies.take(which), fits[which], end
                policies.heads["vote"] = votes
            if data.blank.size:
                fits = _restance(policies, prior, data, starts, fits, rng)
            if count > end:
                # Each policy goes by one guess at an answer's blanks, drawn by how well it fits.
                race = fits / (rng.standard_exponential(fits.shape, F) + F(1e-9))
                best = np.maximum.reduceat(race, starts, axis=1)
                data.heed[:, :count] *= race == best[:, lines.answer[:count]]
        cost = (STEPS + SNAPSHOTS) * len(everyone) * (OVERHEAD + min(count, MOST_LINES))
        vary(policies, prior, data, int(effort / cost), rng)
        if step >= STEPS:
            snapshots.append(policies.take(everyone))
    return Policies(*map(np.concatenate, zip(*snapshots, strict=True)))


def vary(
    policies: Policies, prior: Prior, data: Data, moves: int, rng: np.random.Generator
) -> np.ndarray:
    """Make so many moves in each policy. Returns its chance of each line: (policies, lines)."""
    chances = np.empty_like(data.heed)
    size = -(-len(chances) // PARTS) if moves else len(chances)
    rooms = {at: make_room(data, prior.alpha.shape[1], rng) for at in range(0, len(chances), size)}

    def work(at: int) -> None:
        part = slice(at, at + size)
        own = Policies(*(whole[part] for whole in policies))
        sweep(own, prior, data._replace(heed=data.heed[part]), rooms[at], moves, chances[part])

    in_threads(work, list(rooms), 4 * moves * len(chances) * (OVERHEAD + chances.shape[1]))
    return chances


def _restance(
    policies: Policies,
    prior: Prior,
    data: Data,
    starts: np.ndarray,
    fits: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """Vary the stances by Metropolis moves, and return the lines' chances, which were `fits`.

    A move is judged over all the guesses at an answer's blanks. A policy that kept to its luckiest
    guess would see no need for a stance.
    """
    stances, each = policies.stances, np.arange(len(fits))
    answered = data.blank.any(axis=1)
    stances[:, ~answered] = prior.stances.drawn(len(fits), rng)[:, ~answered]

    def log_posterior(chances: np.ndarray, own: np.ndarray, column: np.ndarray) -> np.ndarray:
        answers = np.log(np.add.reduceat(chances, starts, axis=1), dtype=float).sum(axis=1)
        return np.asarray(answers + prior.stances.log_odds(own, column))

    for _ in range(min(2 * answered.sum(), STANCE_MOVES)):
        column = rng.choice(np.flatnonzero(answered), len(fits))
        old, new = stances[each, column], prior.stances.draw(np.full(len(fits), 0.5), rng)
        stances[each, column] = new
        tried = vary(policies, prior, data, 0, rng)[:, : fits.shape[1]]
        gain = log_posterior(tried, new, column) - log_posterior(fits, old, column)
        taken = gain > np.log(rng.random(len(fits)))
        stances[each, column] = np.where(taken, new, old)
        fits = np.where(taken[:, None], tried, fits)
    return fits


def _cull(
    heads: np.ndarray, news: np.ndarray, prior: Prior, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The survivors, and their log weights, after answers of these log chances.

    A style that has fallen behind keeps more policies than it earned, each with less weight.
    Otherwise it would die out, and could not return when later answers speak for it.
    """
    weights, style = _shares(heads["vote"] + news), prior.style[heads["family"]]
    earned = np.bincount(style, weights) + 1e-200
    favour = (1 - SHELTER) + SHELTER * earned**0.2 / (earned**0.2).sum() / earned
    which = _resample(weights * favour[style], len(heads), rng)
    return which, -np.log(favour[style[which]])


def equally_weighted(
    policies: Policies, count: int, rng: np.random.Generator, further: np.ndarray | float = 0.0
) -> Policies:
    """So many draws from a population, by its own log weights and `further` ones."""
    return policies.take(_resample(_shares(policies.heads["vote"] * TEMPER + further), count, rng))


def _shares(log_weights: np.ndarray) -> np.ndarray:
    weights = np.exp(log_weights - log_weights.max(), dtype=float)
    return weights / weights.sum()


def _resample(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """So many indices, each as often as its weight says, to within one."""
    edges = weights.cumsum()
    return np.searchsorted(edges, (np.arange(count) + rng.random()) / count * edges[-1])
