"""What a policy is, and the kernels that apply one to many rows at once.

Kernels take `features` of shape (3, f, rows): each of f features on three scales. They
allocate nothing, and every step in them rises with the row, in floating point too.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np

from monograde.models.policy.lanes import WIDTH, in_all, load, store
from monograde.order.kernels import kernel

RANK, VALUE, LOG = range(3)  # the scales
RAMPS = 3  # in a curve
RULES = 12  # in a policy, at most
CONDITIONS = 4  # in a rule, at most
NOISE, SHIFT, STRETCH, SLIP = range(DIALS := 4)

# Knobs lie between 0 and 1: the weight, and then each ramp's middle, width and height.
KNOBS = 1 + 3 * RAMPS
# A level of an unordered column may be `flipped`: rows that have it then count as the lower ones.
CURVE = np.dtype([("knobs", "f4", KNOBS), ("on", "i1"), ("flipped", "i1"), ("shape", "i2")])
# If it `lifts`, the rows at or above every threshold pass the cut; otherwise those below fail it.
RULE = np.dtype(
    [
        *(("size", "i2"), ("lifts", "i1"), ("cut", "i1")),
        *(("feature", "i2", CONDITIONS), ("threshold", "f4", CONDITIONS)),
    ]
)
# A blank adds `points`. It passes a `cut` above 0, and fails the opposite of one below 0.
STANCE = np.dtype([("points", "f4"), ("cut", "i4")])
# The points have this `mean` and `spread` over the pool. `vote` is the policy's log weight.
HEAD = np.dtype(
    [("dials", "f4", DIALS), ("family", "i4"), ("mean", "f4"), ("spread", "f4"), ("vote", "f4")]
)

# The shapes of a curve: a scale, its share, the most width of a ramp, and each ramp's most height.
SHAPES = np.array(
    [
        [VALUE, 1, 0, 0, 0, 0],  # straight
        [LOG, 1, 0, 0, 0, 0],  # a factor in a product
        [RANK, 1, 0, 0, 0, 0],  # straight in the ranks
        [RANK, 0, 1.2, 1.5, 0, 0],  # with a floor or a ceiling
        [RANK, 0, 0.02, 1.2, 0, 0],  # one step
        [RANK, 0, 0.02, 0.7, 0.55, 0.3],  # three steps
        [VALUE, 0.4, 0.8, 0.4, 0.4, 0.4],  # any smooth curve
    ],
    np.float32,
)
WEIGHT_SPREAD = 0.36  # a weight is the odds of its knob to this power
CUT_SCALE = 0.6  # a cut is this times the log odds of the share below it: about the normal quantile
FAR = np.float32(1e6)
F = np.float32

# Without reference counts, handing an array to another kernel costs nothing.
entry: Any = partial(kernel, error_model="numpy", _nrt=False)
inner: Any = partial(entry, no_cpython_wrapper=True)
# The first rows of a kernel's `work`, which has a column for each row of the table.
# `LEAST` and `MOST` are the floor and the cap that a row's blanks alone give it.
LEAST, MOST, FLOOR, CAP, POINTS = range(5)


class Policies(NamedTuple):
    """Many policies, along the first axis of each array."""

    heads: np.ndarray  # (policies,) of HEAD
    curves: np.ndarray  # (policies, features) of CURVE
    rules: np.ndarray  # (policies, RULES) of RULE; a rule of size 0 is absent
    below: np.ndarray  # (policies, k+1): the share of rows meant to lie below each grade
    stances: np.ndarray  # (policies, columns with blanks) of STANCE

    def take(self, which: np.ndarray) -> "Policies":
        return Policies(*(part.take(which, axis=0) for part in self))


@inner()
def decay(z: Any) -> Any:
    """About exp(-z) in each lane, as (1 - z/256)^256."""
    power = 1.0 - min(max(z, -16.0), 16.0) * (1 / 256)
    for _ in range(8):
        power *= power
    return power


@inner()
def passes(margin: Any, cut: Any, floor: Any, cap: Any) -> Any:
    """The chance of passing a cut, `margin` above it, unless the rules' floor or cap decides."""
    return min(max(1.0 / (1.0 + decay(margin)), cut <= floor), cut <= cap)


@inner()
def begin(stances: np.ndarray, blank: np.ndarray, top: int, work: np.ndarray) -> None:
    """Start each row with what its blanks give it. `blank` is (stances, the first so many rows)."""
    for at in range(0, work.shape[1], WIDTH):
        store(work, (POINTS, at), 0.0)
        store(work, (LEAST, at), 0.0)
        store(work, (MOST, at), top)
    for column in range(len(stances)):
        points, cut = stances[column].points, stances[column].cut
        for row in range(blank.shape[1] if points or cut else 0):
            if blank[column, row]:
                work[POINTS, row] += points
                work[LEAST, row] = max(work[LEAST, row], cut)
                if cut < 0:
                    work[MOST, row] = min(work[MOST, row], -cut - 1)


@inner()
def add_points(
    curve: Any, features: np.ndarray, feature: int, sign: float, work: np.ndarray
) -> None:
    """Add `sign` times what one curve gives each row to its points."""
    knobs, shape = curve.knobs, curve.shape
    weight = sign * (1 - 2 * curve.flipped) * (knobs[0] / (F(1) - knobs[0])) ** F(WEIGHT_SPREAD)
    slope, scale = weight * SHAPES[shape, 1], int(SHAPES[shape, 0])
    if slope:
        for at in range(0, features.shape[2], WIDTH):
            store(
                work,
                (POINTS, at),
                load(work, (POINTS, at)) + slope * load(features, (scale, feature, at)),
            )
    for ramp in range(RAMPS):
        height = weight * SHAPES[shape, 3 + ramp] * (0.5 + knobs[3 + 3 * ramp])
        if not height:
            break
        middle, steep = knobs[1 + 3 * ramp], 1 / (SHAPES[shape, 2] * knobs[2 + 3 * ramp] + 1e-4)
        for at in range(0, features.shape[2], WIDTH):
            rise = (load(features, (RANK, feature, at)) - middle) * steep
            store(work, (POINTS, at), load(work, (POINTS, at)) + height * min(max(rise, -0.5), 0.5))


@inner()
def enforce(
    rule: Any, curves: np.ndarray, features: np.ndarray, rows: int, work: np.ndarray
) -> None:
    """Raise the floor, or lower the cap, of those of the first `rows` that meet the conditions."""
    sign = 1.0 if rule.lifts else -1.0
    for at in range(0, rows, WIDTH):
        inside = in_all(1.0)
        for condition in range(rule.size):
            feature = rule.feature[condition]
            values = load(features, (RANK, feature, at))
            if curves[feature].flipped:
                values = 1.0 - values
            inside *= sign * values >= sign * rule.threshold[condition]
        if rule.lifts:
            store(work, (FLOOR, at), max(load(work, (FLOOR, at)), inside * rule.cut))
        else:
            cap = (1.0 - inside) * FAR + (rule.cut - 1)
            store(work, (CAP, at), min(load(work, (CAP, at)), cap))


@inner()
def override(
    rules: np.ndarray, curves: np.ndarray, features: np.ndarray, rows: int, work: Any
) -> None:
    """The floor and the cap that the rules give each row. Where they cross, the cap holds."""
    for at in range(0, rows, WIDTH):
        store(work, (FLOOR, at), load(work, (LEAST, at)))
        store(work, (CAP, at), load(work, (MOST, at)))
    for slot in range(RULES):
        if rules[slot].size:
            enforce(rules[slot], curves, features, rows, work)
