"""What is believed before any answer: a mixture of styles of grading, and of patterns of shares."""

from math import lgamma
from typing import NamedTuple

import numpy as np

from monograde.models.policy.policies import (
    CONDITIONS,
    CURVE,
    DIALS,
    HEAD,
    KNOBS,
    NOISE,
    RULE,
    RULES,
    SHIFT,
    SLIP,
    STRETCH,
    Policies,
)
from monograde.models.policy.stances import Stances
from monograde.models.policy.styles import Style

# A condition keeps the share u^(1/t) of the rows, for uniform u and this t for each size of rule.
TAILS = np.array([0.42, 0.68, 0.95, 1.2], np.float32)
SIZES = (0.4, 0.35, 0.16, 0.09)  # the chances of a rule's number of conditions
STATED = 0.9  # the chance that shares which the user expects are about right


class Pattern(NamedTuple):
    """How the rows are shared among the grades."""

    alpha: np.ndarray  # (k,): of their Dirichlet distribution
    lifts: float = 0.5  # the chance that a rule lifts a grade, rather than caps it
    shift: float = 0.3  # the deviation of all cuts together, in deviations of the score
    stretch: tuple[float, float] = (0, 0.3)  # the mean and deviation of the score's log scale


def _patterns(k: int) -> list[Pattern]:
    """Even shares, any shares, most in the middle, falling shares and rising ones."""
    falling, bell = np.geomspace(3, 0.8, k), np.exp(-2.5 * np.linspace(-1, 1, k) ** 2)
    return [
        Pattern(np.full(k, 14.0), shift=0.35, stretch=(-0.15, 0.25)),
        Pattern(np.full(k, 1.0), shift=0.4, stretch=(-0.15, 0.3)),
        Pattern(0.6 + 9 * bell, stretch=(-0.1, 0.3)),
        Pattern(falling, lifts=0.85),
        Pattern(falling[::-1], lifts=0.15),
    ]


def _stated(shares: np.ndarray) -> Pattern:
    rest = max(1 - np.nansum(shares), 0.01) / max(np.isnan(shares).sum(), 1)
    shares = np.where(np.isnan(shares), rest, shares)
    lifts = np.interp(shares @ np.linspace(0, 1, len(shares)), (0.2, 0.8), (0.9, 0.1))
    return Pattern(60 * shares + 0.7, float(lifts), shift=0.12, stretch=(0, 0.15))


class Prior(NamedTuple):
    """Arrays for the kernels. A *family* is a style with a pattern of shares."""

    log_weight: np.ndarray  # (families,), with the normalising constants of the rest
    weight: np.ndarray
    kin: np.ndarray  # (families, others): those that share its style or its pattern
    log_curves: np.ndarray  # (families, f+1): of one set of so many curves
    log_rules: np.ndarray  # (families, RULES+1): of one set of so many slots
    shapes: np.ndarray  # (families, shapes)
    log_shapes: np.ndarray
    style: np.ndarray  # (families,)
    mean: np.ndarray  # (families, DIALS); dials are normal
    sd: np.ndarray
    alpha: np.ndarray  # (families, k); shares are Dirichlet
    kinds: np.ndarray
    log_kinds: np.ndarray
    rule_moves: np.ndarray  # (families,): the share of moves that go to the rules
    unordered: np.ndarray  # (f,): which features are levels, and so may be flipped
    stances: Stances


def make_prior(
    ordered: np.ndarray, styles: list[Style], stances: Stances, shares: np.ndarray | None = None
) -> Prior:
    """For features that are `ordered` or levels. `shares` has NaN where none is expected."""
    f, patterns, weight = (
        len(ordered),
        _patterns(stances.n_grades),
        np.array([s.shares for s in styles]),
    )
    if shares is not None:
        patterns.append(_stated(shares))
        weight = np.column_stack([weight * (1 - STATED), np.full(len(weight), STATED)])
    weight *= np.array([s.weight for s in styles])[:, None]
    style, pattern = np.indices(weight.shape).reshape(2, -1)
    weight = weight.ravel() / weight.sum()

    mean, sd = np.zeros((len(weight), DIALS)), np.ones((len(weight), DIALS))
    noise = np.array([s.noise for s in styles])[style]
    mean[:, NOISE], sd[:, NOISE] = np.log(noise[:, 0]), noise[:, 1]
    sd[:, SHIFT] = np.array([p.shift for p in patterns])[pattern]
    mean[:, STRETCH], sd[:, STRETCH] = np.array([p.stretch for p in patterns])[pattern].T
    mean[:, SLIP] = -1.2  # most graders seldom slip
    alpha = np.array([p.alpha for p in patterns])[pattern]
    constant = np.array([lgamma(a.sum()) - sum(map(lgamma, a)) for a in alpha])
    shapes = np.array([np.divide(s.shapes, sum(s.shapes)) for s in styles])[style]
    related = (style[:, None] == style) ^ (pattern[:, None] == pattern)
    kinds = np.array([np.outer([1 - p.lifts, p.lifts], SIZES) for p in patterns])[pattern]
    return Prior(
        log_weight=np.log(weight) + constant - np.log(sd).sum(axis=1),
        weight=weight,
        kin=np.nonzero(related)[1].reshape(len(weight), -1).copy(),
        log_curves=np.array([_log_curves(s, f) for s in styles])[style],
        log_rules=np.array([_log_rules(s) for s in styles])[style],
        shapes=shapes,
        log_shapes=np.log(shapes),
        style=style,
        mean=mean,
        sd=sd,
        alpha=alpha,
        kinds=kinds.reshape(len(kinds), -1),
        log_kinds=np.pad(np.log(kinds), ((0, 0), (0, 0), (1, 0))),
        rule_moves=np.array([0.07 + s.rules**2 / 30 for s in styles])[style],
        unordered=~ordered,
        stances=stances,
    )


def _log_ways(n: int) -> np.ndarray:
    """The logarithms of n choose 0 to n."""
    return np.array([lgamma(n + 1) - lgamma(m + 1) - lgamma(n - m + 1) for m in range(n + 1)])


def _log_curves(style: Style, f: int) -> np.ndarray:
    m = np.arange(f + 1)
    dense = np.exp(_log_ways(f) + m * np.log(0.96) + (f - m) * np.log(0.04))
    sparse = (m + 0.1) ** 2 / (1 + m / (2 * style.few)) ** 7 if style.few else 0.1**m + 1e-12
    return np.log(style.dense * dense + (1 - style.dense) * sparse / sparse.sum()) - _log_ways(f)


def _log_rules(style: Style) -> np.ndarray:
    """Negative binomial, so that many rules are never out of the question."""
    m = np.arange(RULES + 1)
    chance = (m + 1) * (style.rules / (style.rules + 2)) ** m + 1e-4 * 0.5**m
    if not style.few:
        chance[0] *= 0.02
    return np.log(chance / chance.sum()) - _log_ways(RULES)


def draw_policies(prior: Prior, n: int, rng: np.random.Generator) -> Policies:
    """`n` policies from the prior."""
    f, k = len(prior.unordered), prior.alpha.shape[1]

    def pick(chances: np.ndarray, *more: int) -> np.ndarray:
        edges = chances.cumsum(axis=-1)[..., None, :-1]
        return (rng.random((n, *(more or (1,)), 1)) > edges).sum(axis=-1)

    def some(log_chances: np.ndarray, among: int) -> np.ndarray:
        count = pick(np.exp(log_chances + _log_ways(among)))
        return rng.random((n, among)).argsort(axis=1) < count

    family = np.searchsorted(prior.weight.cumsum(), (np.arange(n) + rng.random()) / n)
    heads, curves, rules = np.zeros(n, HEAD), np.zeros((n, f), CURVE), np.zeros((n, RULES), RULE)
    heads["family"], heads["dials"] = family, rng.normal(prior.mean[family], prior.sd[family])
    curves["on"], curves["shape"] = some(prior.log_curves[family], f), pick(prior.shapes[family], f)
    curves["flipped"] = (rng.logistic(size=(n, f)) < 0) & prior.unordered
    curves["knobs"] = rng.uniform(1e-6, 1 - 1e-6, (n, f, KNOBS))
    lifts, more = np.divmod(pick(prior.kinds[family], RULES), CONDITIONS)
    rules["size"] = some(prior.log_rules[family], RULES) * (1 + more)
    rules["lifts"], rules["cut"] = lifts, rng.integers(1, k, (n, RULES))
    rules["feature"] = rng.integers(f, size=(n, RULES, CONDITIONS))
    kept = rng.random((n, RULES, CONDITIONS)) ** (1 / np.take(TAILS, more))[..., None]
    rules["threshold"] = np.abs(lifts[..., None] - kept.clip(1e-6, 1 - 1e-6))
    below = np.pad((rng.gamma(prior.alpha[family]) + 1e-9).cumsum(axis=1), ((0, 0), (1, 0)))
    return Policies(heads, curves, rules, below / below[:, -1:], prior.stances.drawn(n, rng))
