"""Answers, laid out as the kernels take them."""

from typing import NamedTuple

import numpy as np

from monograde.models.policy.features import Features
from monograde.models.policy.lanes import WIDTH, padded
from monograde.models.policy.likelihood import HIGH, LOW, SAMPLE, WORK
from monograde.models.policy.policies import CURVE, RANK, F
from monograde.models.policy.prior import TAILS
from monograde.models.policy.rule_moves import WINDOW
from monograde.models.policy.votes import guessed

LAPSE = 0.002  # the chance that an answer is a mere guess
CORNER_LAPSE = 0.1  # the same for a corner: a grader may state more rules than a policy can hold
COPIES = 8  # of an answer with blanks, each with other guesses in them
ALL_COPIES = 400  # about the most, though each such answer has two


class Answers(NamedTuple):
    """What the model reads of some points."""

    values: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def take(self, which: np.ndarray | slice) -> "Answers":
        return Answers(*(part[which] for part in self))


class Data(NamedTuple):
    """What `moves.sweep` reads. Each answer has a *line*, or several if it has blanks."""

    features: np.ndarray  # of the lines, padded, and then of the pool's sample
    order: np.ndarray  # (2, f, lines): the lines by rising rank, and by falling rank
    gaps: np.ndarray  # (CONDITIONS, 2, f, lines+1): the prior chance of a threshold between two
    heed: np.ndarray  # (policies, lines): the chance that a line is no guess; 0 to pass over it
    given: np.ndarray  # (2, lines): the lowest and highest grade
    blank: np.ndarray  # (stances, lines): where the columns that have a stance are blank


class Room(NamedTuple):
    """What `moves.sweep` writes in."""

    state: np.ndarray  # of its random numbers
    work: np.ndarray
    cuts: np.ndarray
    scan: np.ndarray
    spare: np.ndarray


class Lines:
    """Answers as lines. Those of answer i are `starts[i]` to `starts[i + 1]`."""

    def __init__(
        self, answers: Answers, features: Features, sample: np.ndarray, rng: np.random.Generator
    ) -> None:
        values, low, high = answers
        cells = values[:, features.column]
        gappy = (np.isnan(cells) | np.isinf(cells) & ~features.ordered).any(axis=1)
        copies = np.where(gappy, np.clip(ALL_COPIES // max(gappy.sum(), 1), 2, COPIES), 1)
        self.starts = np.append(0, copies.cumsum())
        self.answer = np.repeat(np.arange(len(low)), copies)
        corner, self.blank = np.isinf(values).any(axis=1), features.telling(values[self.answer])
        # A rule about blanks that no row has says nothing of the values that are guessed for them.
        idle = corner & np.isnan(np.delete(values, features.gappy, axis=1)).any(axis=1)
        self.heed = (~idle * (1 - np.where(corner, CORNER_LAPSE, LAPSE)))[self.answer]
        self._features, self._sample = guessed(features, values[self.answer], rng), sample
        self._given = np.array([low, high], F)[:, self.answer]

    def __len__(self) -> int:
        return len(self.starts) - 1

    def first(self, answers: int, population: int) -> Data:
        count, f = self.starts[answers], self._sample.shape[1]
        size = padded(count)
        features = np.zeros((3, f, size + SAMPLE), F)
        features[..., :count], features[..., size:] = self._features[..., :count], self._sample

        ranks = features[RANK, :, :count]
        rising = ranks.argsort(axis=1, kind="stable").astype(np.uint32)
        edges = np.ones((f, count + 2), F)
        edges[:, 0], edges[:, 1:-1] = 0, np.sort(ranks, axis=1)
        edges = np.array([edges, 1 - edges[:, ::-1]]) ** TAILS[:, None, None, None]
        gaps = np.zeros((*edges.shape[:3], padded(count + 1)), F)
        np.subtract(edges[..., 1:], edges[..., :-1], out=gaps[..., : count + 1])

        heed = np.zeros((population, size), F)
        heed[:, :count] = self.heed[:count]
        order = np.array([rising, rising[:, ::-1]])
        given, blank = self._given[:, :count].copy(), self.blank[:, :count].copy()
        return Data(features, order, gaps, heed, given, blank)


def make_room(data: Data, n_grades: int, rng: np.random.Generator) -> Room:
    work = np.zeros((WORK, data.features.shape[2]), F)
    work[LOW : HIGH + 1, : data.given.shape[1]] = data.given
    return Room(
        state=rng.integers(2**63, size=1, dtype=np.uint64),
        work=work,
        cuts=np.zeros(n_grades + 3, F),
        scan=np.zeros((WINDOW, data.gaps.shape[3] + WIDTH), F),
        spare=np.zeros(1, CURVE),
    )
