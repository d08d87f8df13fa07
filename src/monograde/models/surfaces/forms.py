"""The forms that a surface may have, each with a normal prior on its parameters."""

from typing import Any, NamedTuple

import numpy as np

from monograde.models.surfaces.heights import evaluate
from monograde.models.surfaces.inputs import LOGS, PLAIN, STEPS, Inputs

# Each has a number of parts, the sharpness that is expected of it, and its scales.
STIFF = [
    (1, 0, (PLAIN, LOGS)),  # a sum, a product
    (2, 1, (PLAIN, LOGS)),  # the worse of two ways to fail
    (2, -1, (PLAIN, LOGS)),  # two things that must both happen
    (3, 0, (PLAIN, LOGS)),  # a sum of terms
    (3, 1, (PLAIN, LOGS)),
    (4, 2, (PLAIN,)),
]
# These bend much further. They take more points to fit, but suit formulas of no usual kind.
SUPPLE = [(1, 0, (STEPS,)), (2, 0, (PLAIN, STEPS)), (3, 0, (PLAIN,))]
MOST_PARAMETERS = 270  # A wider table gets fewer forms, and in the end only unbent sums.
NO_SLOPES = np.empty((0, 0))
FIXED = 1e-6  # the deviation of a parameter that a form has no use for


class Form(NamedTuple):
    """A surface's parameters are `mean + spread * x`, where x is standard normal."""

    parts: int
    own: int  # inputs with a weight in each part
    scale: int
    mean: np.ndarray
    spread: np.ndarray

    def heights(self, x: np.ndarray, inputs: np.ndarray, slopes: Any = NO_SLOPES) -> np.ndarray:
        heights = np.empty(len(inputs))
        evaluate(self.mean + self.spread * x, self.parts, self.own, inputs, heights, slopes)
        return heights

    def start(self, rng: np.random.Generator) -> np.ndarray:
        """A random x, from which a descent may begin."""
        x = np.zeros(len(self.mean))
        x[: self.parts * self.own] = rng.normal(0, 0.5, self.parts * self.own)
        return x


def forms_for(inputs: Inputs) -> list[Form]:
    """Those that are quick enough for so many columns."""
    own = len(inputs.ordered)
    forms = [
        _form(inputs, own, parts, sharpness, scale, supple=kinds is SUPPLE)
        for kinds in (STIFF, SUPPLE)
        for parts, sharpness, scales in kinds
        for scale in scales
    ]
    quick = [form for form in forms if len(form.mean) <= MOST_PARAMETERS]
    return quick or [_form(inputs, 0, 1, 0, scale, supple=False) for scale in (PLAIN, LOGS)]


def _form(inputs: Inputs, own: int, parts: int, sharpness: float, scale: int, supple: bool) -> Form:
    """Weights vary widely. A column that varies by a larger factor tends to weigh more."""
    factors = np.log(inputs.log_spreads)
    factors = np.nan_to_num(factors - np.nansum(factors) / max(np.isfinite(factors).sum(), 1))
    usual = -1.1 - np.log(len(factors) + 1) / 2
    weights = usual + factors.clip(-4, 4) * (0.5 if scale == LOGS else 0.3)
    levels, several = inputs.levels.shape[1], parts > 1
    ramps = inputs.ramps.shape[1] * (scale == STEPS)
    blocks = [  # the mean and the deviation of each
        (np.tile(weights[:own], parts), 2.6),
        (np.zeros(own), 0.6 if supple else 0.08 if scale == LOGS else 0.12),
        (weights[own:], 2.6),
        (np.full(levels, -2.0), 1.5),
        (np.full(ramps, -4.5 if several else -3.5), 2.0),
        (np.full(2 * len(inputs.with_blanks), -0.3), 1.5),
        (np.zeros(parts), several * 1.0),
        (np.zeros(parts), several * (0.6 if supple else 0.3)),
        ([sharpness], several * (1.3 if sharpness else 0.4)),
        ([0.0], 0.35),
        ([0.0], 2.0),
        ([-0.7], 1.0),
    ]
    mean = np.concatenate([means for means, _ in blocks])
    spread = np.concatenate([np.full(len(means), max(own, FIXED)) for means, own in blocks])
    return Form(parts, own, scale, mean, spread)
