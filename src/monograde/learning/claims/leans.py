"""Whether one grader slips further one way than the rest of the team does.

Every grader says a case's grade, or one lower with some chance, or one higher with another. Those
two chances are the team's, and unknown. One grader may have more of the first, of the second, or
of both; and the last is carelessness, not a lean. The chances are summed over on a grid.
"""

from typing import NamedTuple

import numpy as np

STEP = 0.025
RATES = np.arange(37) * STEP  # of slips, one way
TEAM_RATES = {0: 0.4, 1: 0.2, 2: 0.15, 4: 0.12, 8: 0.08, 12: 0.05}  # in steps: the prior
EXTRA = np.arange(25)  # in steps, for the odd grader
LEAST_LEAN = 4  # steps: 10% of the cases
BEFORE = 0.25  # the chance that some grader leans, before any answer
SURE = 0.55  # the chance from which on a grader is named
BEYOND_DOUBT = 0.999  # the same, if another grader may lean as well
STRAY = 0.003  # the chance of an answer that is further off


class Lean(NamedTuple):
    """The share of cases that a grader puts a grade higher than the others would; or lower, if it
    is negative. Cases that have the last grade that way do not count."""

    share: float
    low: float  # a 95% interval
    high: float
    shown: bool  # whether chance is an unlikely cause


def find_leans(fit: np.ndarray) -> list[Lean]:
    """Each grader's lean, given the `slip_fit` of each.

    Once a grader is named, the others are compared among themselves.
    """
    leans: dict[int, Lean] = {}
    rest = list(range(len(fit)))
    while True:
        evidence = _evidence(fit[rest])
        odd, sure = _likeliest(evidence)
        found = [_estimate(own, shown=sure and place == odd) for place, own in enumerate(evidence)]
        if not sure or len(rest) == 2:
            leans |= dict(zip(rest, found, strict=True))
            return [leans[number] for number in range(len(fit))]
        leans[rest.pop(odd)] = found[odd]


def slip_fit(chances: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """(rates, rates): the log chance of these answers, by the rates of slips down and up.

    `chances` (answers, k) is what all else says of each answer's case.
    """
    grades = np.arange(top := chances.shape[1])
    stay, down, up = (
        (chances * ((low[:, None] <= said) & (said <= high[:, None]))).sum(axis=1)
        for said in (grades, (grades - 1).clip(0), (grades + 1).clip(max=top - 1))
    )
    lower, higher = RATES[:, None, None], RATES[None, :, None]
    each = (1 - lower - higher).clip(0) * stay + lower * down + higher * up
    return np.log(each + STRAY).sum(axis=2)


def _evidence(fit: np.ndarray) -> np.ndarray:
    """(graders, 3, extra): the chance of all answers, up to a factor, if that grader alone has so
    many more slips down, up, or half each way."""
    steps, prior = np.array(list(TEAM_RATES)), np.array(list(TEAM_RATES.values()))
    down, up = steps[:, None, None], steps[None, :, None]
    plain = fit[:, down, up]
    ways = (EXTRA, 0 * EXTRA), (0 * EXTRA, EXTRA), (EXTRA // 2, EXTRA // 2)
    odd = np.stack([fit[:, down + lower, up + higher] for lower, higher in ways], axis=1)
    total = odd + (plain.sum(axis=0) - plain)[:, None]
    return np.einsum("gwdue,d,u->gwe", np.exp(total - total.max()), prior, prior)


def _likeliest(evidence: np.ndarray) -> tuple[int, bool]:
    """The grader who is likeliest to lean, and whether that is sure enough to say."""
    ways = evidence[..., LEAST_LEAN:].mean(axis=2) * BEFORE / (2 * len(evidence))
    nobody = evidence[0, 0, 0] * (1 - BEFORE)
    odd, side = divmod(int(ways[:, :2].argmax()), 2)
    chance = ways[odd, side]
    if len(evidence) == 2:  # if one of two grades lower, the other grades higher
        chance += ways[1 - odd, 1 - side]
    beyond_doubt = ways[odd, side] >= BEYOND_DOUBT * (ways[odd].sum() + nobody)
    return odd, bool(beyond_doubt or chance >= SURE * (ways.sum() + nobody))


def _estimate(evidence: np.ndarray, shown: bool) -> Lean:
    """The median and interval under a flat prior, from far lower to far higher."""
    chance = np.concatenate([evidence[0, :0:-1], evidence[1]]) + 1e-300
    shares = np.concatenate([-EXTRA[:0:-1], EXTRA]) * STEP
    below = (chance.cumsum() - chance / 2) / chance.sum()
    share, low, high = np.interp([0.5, 0.025, 0.975], below, shares).tolist()
    return Lean(share, low, high, bool(shown))
