"""One surface of each form, fitted by Laplace's method, with the noise that suits it best."""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dtrtri

from monograde.models.surfaces.descent import GRIP, LEEWAY, MISS, descend
from monograde.models.surfaces.forms import Form
from monograde.models.surfaces.heights import OFFSET, SCALE
from monograde.models.surfaces.marks import Marks, Units

LEAST_NOISE, FIRST_NOISE = 0.002, 0.1  # units
ROUNDS, STEPS = 2, 5  # of a descent from the last fit; after each round the noise is set anew
FRESH_ROUNDS = 4  # of one from a random start
RESTARTS = 7  # forms that get one
SPARING = 0.35  # the share of those that begin without the point that is likeliest a slip
STRAY = 4  # leeways: a point that lies further off is given more
HOPELESS = 200  # in log evidence, behind the best: such a form is given up


class Surface(NamedTuple):
    """Its parameters are `x + root.T @ e`, for a standard normal e."""

    form: Form
    x: np.ndarray
    noise: float = FIRST_NOISE
    evidence: float = -np.inf  # the log chance of the points under its form
    root: np.ndarray = np.empty((0, 0))
    targets: np.ndarray = np.empty((0, 0))  # those that it was fitted to

    def moved(self, old: Units, new: Units) -> "Surface":
        """The same surface in other units."""
        form, ratio = self.form, old.unit / new.unit
        p = form.mean + form.spread * self.x
        p[OFFSET] = p[OFFSET] * ratio + (old.origin - new.origin) / new.unit
        p[SCALE] += np.log(ratio)
        noise = min(max(1.5 * self.noise * ratio, LEAST_NOISE), 1)
        return Surface(form, ((p - form.mean) / form.spread).clip(-20, 20), noise)


def search(
    last: list[Surface],
    marks: Marks,
    known: int,
    stakes: np.ndarray,
    thorough: bool,
    rng: np.random.Generator,
) -> list[Surface]:
    """From surfaces that fit the first `known` marks to ones that fit all. The best comes first."""
    found = [_fitted(surface, marks, known, stakes, ROUNDS) for surface in last]
    several = [index for index, surface in enumerate(found) if surface.form.parts > 1]
    suspect = _least_fitting(found, marks)
    for index in range(len(found)) if thorough else rng.permutation(several)[:RESTARTS]:
        form, spared = found[index].form, suspect if rng.random() < SPARING else None
        fresh = _fitted(Surface(form, form.start(rng)), marks, 0, stakes, FRESH_ROUNDS, spared)
        if fresh.evidence > found[index].evidence:
            found[index] = fresh
    found.sort(key=lambda surface: -surface.evidence)
    return [
        own for own in found if len(marks) < 100 or own.evidence >= found[0].evidence - HOPELESS
    ]


def _least_fitting(found: list[Surface], marks: Marks) -> int:
    """By the simplest form. A richer one may have bent itself to fit a slip."""
    form, x, *_ = min(found, key=lambda surface: (len(surface.x), -surface.evidence))
    return int(marks.off(form.heights(x, marks.inputs[form.scale])).argmax())


@np.errstate(all="ignore")
def _fitted(
    start: Surface,
    marks: Marks,
    known: int,
    stakes: np.ndarray,
    rounds: int,
    spared: int | None = None,
) -> Surface:
    """The noise is set to the misses, over the points that no parameter is spent on.

    A point that stays far off is taken for a slip, but only once the surface has tried to reach it.
    """
    form, x, noise = start.form, start.x.copy(), start.noise
    inputs, anchor = marks.inputs[form.scale], np.zeros(len(x))
    misses, factor = np.empty((2, len(marks))), np.zeros((len(x), len(x)))
    for turn in range(rounds):
        targets, off = marks.targets(noise, stakes), marks.off(form.heights(x, inputs))
        targets[LEEWAY, :known] = np.maximum(targets[LEEWAY], off / STRAY)[:known]
        if spared is not None and turn < rounds - 1:
            targets[LEEWAY, spared] += 1
        cost = descend(x, anchor, tuple(form), inputs, targets, STEPS, misses, factor)
        root, known = dtrtri(factor, lower=True)[0], len(marks)
        spare = max(misses[GRIP].sum() - len(x) + np.vdot(root, root), 0)
        change = np.sqrt((misses[MISS] @ misses[MISS] + 0.05) / (spare + 0.05))
        noise = min(max(noise * max(change, 0.25), LEAST_NOISE), 1)
    widths = np.hypot(targets[LEEWAY, marks.is_number], marks.units.step / np.sqrt(2 * np.pi))
    room = np.log(widths).sum() + np.log(factor.diagonal()).sum()
    if not np.isfinite(cost + room + noise):
        return Surface(form, anchor, root=np.eye(len(x)), targets=marks.targets(1, stakes))
    return Surface(form, x, float(noise), float(-cost - room), root, targets)
