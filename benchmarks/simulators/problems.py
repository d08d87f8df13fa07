"""Monotone simulators: textbook formulas of engineering, and made-up ones.

Each takes a generator and a number of points. It gives their inputs, signed so that a larger input
never lowers the number, and the numbers.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtr, ndtri

Rng = np.random.Generator
Runs = tuple[list[np.ndarray], np.ndarray]


def even(rng: Rng, n: int, *ranges: tuple[float, float]) -> list[np.ndarray]:
    return [rng.uniform(*ends, n) for ends in ranges]


def normal(rng: Rng, n: int, *moments: tuple[float, float]) -> list[np.ndarray]:
    return [rng.normal(*own, n) for own in moments]


def skewed(rng: Rng, n: int, *moments: tuple[float, float]) -> list[np.ndarray]:
    """Log-normal, by mean and deviation."""
    factors = [(mean, np.sqrt(np.log1p((deviation / mean) ** 2))) for mean, deviation in moments]
    return [mean * rng.lognormal(-(s**2) / 2, s, n) for mean, s in factors]


def borehole(rng: Rng, n: int) -> Runs:
    bore, reach, length, seep = even(rng, n, (0.05, 0.15), (100, 5e4), (1120, 1680), (9855, 12045))
    upper, lower, top, foot = even(rng, n, (63070, 115600), (63.1, 116), (990, 1110), (700, 820))
    resistance = np.log(reach / bore) * (1 / upper + 1 / lower) + 2 * length / (bore**2 * seep)
    flow = 2 * np.pi * (top - foot) / resistance
    return [bore, -reach, upper, top, lower, -foot, -length, seep], flow


def short_column(rng: Rng, n: int) -> Runs:
    force, moment = normal(rng, n, (500, 100), (2000, 400))
    strength, width, depth = *skewed(rng, n, (5, 0.5)), *even(rng, n, (8, 9), (24, 26))
    squash = width * depth * strength
    used = 4 * moment / (squash * depth) + (force / squash) ** 2
    return [force, moment, -strength, -width, -depth], used


def flood(rng: Rng, n: int) -> Runs:
    flow, smooth, length, width = even(rng, n, (500, 3000), (15, 50), (4990, 5010), (295, 305))
    bed, source, dyke, bank = even(rng, n, (49, 51), (54, 56), (7, 9), (55, 56))
    depth = (flow / (width * smooth * np.sqrt((source - bed) / length))) ** 0.6
    return [flow, -smooth, bed, -source, -dyke, -bank, length, -width], bed + depth - dyke - bank


def beam(rng: Rng, n: int) -> Runs:
    stiffness, side, down = normal(rng, n, (2.9e7, 1.45e6), (500, 100), (1000, 100))
    width, depth = even(rng, n, (2.3, 2.6), (3.6, 4))
    sag = 4e6 * np.hypot(down / depth**2, side / width**2) / (stiffness * width * depth)
    return [-stiffness, side, down, -width, -depth], sag


def series(rng: Rng, n: int) -> Runs:
    """The same beam, which may also yield."""
    (inputs, sag), strength = beam(rng, n), rng.normal(4e4, 2e3, n)
    _, side, down, width, depth = np.abs(inputs)
    stress = 600 * (down / depth + side / width) / (width * depth)
    return [*inputs, -strength], np.maximum(sag / 2.3, stress / strength)


def frame(rng: Rng, n: int) -> Runs:
    """A portal frame, with three ways to collapse."""
    hinges, loads = skewed(rng, n, *[(134.9, 13.49)] * 5), skewed(rng, n, (50, 15), (40, 12))
    work = np.array([[1, 1, 0, 1, 1, 5, 0], [1, 0, 2, 2, 1, 5, 5], [0, 1, 2, 1, 0, 0, 5]])
    inputs = [*(-hinge for hinge in hinges), *loads]
    return inputs, (work @ inputs).max(axis=0)


def queue(rng: Rng, n: int) -> Runs:
    """Four servers, and then a fifth."""
    arrive, serve, last, travel = even(rng, n, (2, 6), (1.8, 2.6), (7, 10), (0, 0.5))
    bursts, uneven = even(rng, n, (0.5, 1.5), (0.5, 1.5))
    busy = arrive / (4 * serve)
    wait = (bursts**2 + uneven**2) / 2 * busy ** (np.sqrt(10) - 1) / (4 * serve * (1 - busy))
    time = wait + 1 / serve + 1 / (last - arrive) + travel
    return [arrive, -serve, bursts, uneven, -last, travel], time


def epidemic(rng: Rng, n: int) -> Runs:
    catching, healing, contacts = even(rng, n, (0.02, 0.06), (0.1, 0.3), (4, 14))
    vaccinated, protection = even(rng, n, (0.3, 0.9), (0.5, 0.95))
    exposed, caught = 1 - vaccinated * protection, np.ones(n)
    for _ in range(200):
        caught = -np.expm1(-0.001 - caught * exposed * catching * contacts / healing)
    return [catching, -healing, -vaccinated, -protection, contacts], caught * exposed


def dose(rng: Rng, n: int) -> Runs:
    """A drug's effect at its peak, which levels off."""
    given, absorbed, hours = even(rng, n, (10, 100), (0.4, 1), (6, 24))
    volume, clearance = skewed(rng, n, (35, 6), (5, 1.5))
    peak = given * absorbed / volume / -np.expm1(-clearance / volume * hours)
    return [given, -volume, -clearance, absorbed, -hours], peak**2 / (peak**2 + 6)


def credit(rng: Rng, n: int) -> Runs:
    """A loan book's loss in a bad year, less its capital."""
    default, lost, tied, capital = even(rng, n, (0.01, 0.1), (0.2, 0.8), (0.05, 0.3), (2, 15))
    (lent,) = skewed(rng, n, (100, 40))
    bad_year = ndtr((ndtri(default) + 2.3 * np.sqrt(tied)) / np.sqrt(1 - tied))
    return [default, lost, lent, tied, -capital], lent * lost * bad_year - capital


def schedule(rng: Rng, n: int) -> Runs:
    """The longest of four paths through seven tasks."""
    a, b, c, d, e, f, g = tasks = skewed(
        rng, n, (5, 1.5), (7, 2), (4, 1.5), (6, 1), (3, 1.2), (9, 2), (2, 0.5)
    )
    return tasks, np.max([a + c + e, b + d, a + f, b + e + g], axis=0)


def medley(rng: Rng, n: int) -> Runs:
    """Products, a root, a cube and a step, which no one form of ours holds."""
    a, b, c, d, e, f = inputs = list(rng.random((6, n)))
    return inputs, a * (b + 0.3 * f) + np.sqrt(c + 0.05) + d**3 + np.tanh(6 * e - 3.6) / 2


Simulator = Callable[[Rng, int], Runs]
STANDARD: list[Simulator] = [borehole, short_column, flood, beam, series, frame, queue, epidemic]
MADE_UP: list[Simulator] = [dose, credit, schedule, medley]


def runs(simulator: Simulator, n: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    inputs, numbers = simulator(np.random.default_rng(seed), n)
    return np.column_stack(inputs), numbers
