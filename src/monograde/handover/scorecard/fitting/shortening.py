"""From a long scorecard to ever shorter ones, by dropping in turn the term that is missed least."""

from collections.abc import Callable, Container, Iterator
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from monograde.handover.scorecard.fitting.overrides import Corner, Overrides
from monograde.handover.scorecard.fitting.points import (
    Score,
    Step,
    best_gain,
    no_score,
    open_cuts,
    refit_steps,
    scored,
)
from monograde.handover.scorecard.fitting.slots import Grid

SCALE = 200  # a draft's points, in all; the finished card is rounded more coarsely
TRIED = 2  # of the terms that are missed least, so many are dropped on trial and made up for
LARGEST = 4  # steps, that are tried as rules
LEAST_GAIN = 5e-5  # that a condition must bring in order to stay
LONG = 25  # terms, beyond which a draft gets less care
SHIFTS = (-4, -1, 1, 4)  # in bands


class Draft(NamedTuple):
    """Steps with their points, in order, and rules."""

    steps: tuple[tuple[Step, int], ...]
    rules: tuple[Corner, ...]

    @classmethod
    def of(cls, weights: dict[Step, float], rules: tuple[Corner, ...]) -> "Draft":
        scale = SCALE / (sum(weights.values()) or 1)
        steps = ((step, round(weight * scale)) for step, weight in sorted(weights.items()))
        return cls(tuple((step, points) for step, points in steps if points), rules)

    @property
    def terms(self) -> int:
        return len(self.steps) + sum(len(rule.steps) for rule in self.rules)

    def moved(self, step: Step, to: Step | None) -> "Draft":
        """With the points of one step given to another, or to none."""
        points = dict(self.steps)
        own = points.pop(step)
        if to is not None:
            points[to] = points.get(to, 0) + own
        return self._replace(steps=tuple(sorted(points.items())))


class Shortener:
    """`gains` is (rows, k-1), as in `points`. `fee` gives what it costs to use a column at all."""

    def __init__(self, grid: Grid, gains: np.ndarray, fee: Callable[[int], float]) -> None:
        self.grid, self.gains, self.fee = grid, gains, cache(fee)
        self.values = np.pad(gains.cumsum(axis=1), ((0, 0), (1, 0)))
        self.worth = cache(self._worth)
        self._passing = cache(lambda step: grid.passing(*step).astype(np.float32))
        self._covers = cache(lambda rule: rule.covers(grid))
        self._under = cache(self._left_by)

    def shorter(self, draft: Draft) -> Iterator[Draft]:
        """The draft, and then others with fewer and fewer terms, down to none."""
        yield draft
        while draft.terms:
            loss = partial(self._loss, draft)
            best = sorted(_with_a_term_less(draft), key=loss)[: 1 if draft.terms > LONG else TRIED]
            new = min([*best, *map(self.refitted, best)], key=loss)
            touched = {axis for axis, _ in dict(draft.steps).keys() ^ dict(new.steps).keys()}
            yield (draft := new if new.terms > LONG else self.polished(new, touched))

    def _loss(self, draft: Draft, shorter: Draft) -> float:
        return (self.worth(draft) - self.worth(shorter)) / (draft.terms - shorter.terms)

    def refitted(self, draft: Draft) -> Draft:
        weights = refit_steps(self.grid, self.left(draft), dict(draft.steps))
        return Draft.of(weights, draft.rules)

    def polished(self, draft: Draft, axes: Container[int]) -> Draft:
        """With each condition, and each step on these axes, moved to where it does best."""
        if draft.rules:
            rules = self._overrides(draft.rules)
            rules.refit(self.score(draft), 0)
            draft = max(draft, draft._replace(rules=rules.found), key=self.worth)
        for axis, height in [step for step, _ in draft.steps if step[0] in axes]:
            others = [(axis, height + shift) for shift in SHIFTS]
            others = [to for to in others if to[1] > 0 and self._passing(to).any()]
            draft = max([draft, *(draft.moved((axis, height), t) for t in others)], key=self.worth)
        return draft

    def with_rules_for_steps(self, draft: Draft) -> Draft:
        """With a rule in place of each of the largest steps, if that does as well."""
        grades = range(self.values.shape[1])
        kinds = [(False, grade) for grade in grades[:-1]] + [(True, grade) for grade in grades[1:]]
        for step, _ in sorted(draft.steps, key=lambda each: -each[1])[:LARGEST]:
            if step in dict(draft.steps):
                rest = draft.moved(step, None)
                rules = (Corner(*kind, dict([step])) for kind in kinds)
                best = max((rest._replace(rules=(*rest.rules, r)) for r in rules), key=self.worth)
                draft = max(best, draft, key=self.worth)
        return draft

    def left(self, draft: Draft) -> np.ndarray:
        """The gains of the decisions that its rules leave to the points."""
        return self._under(draft.rules)[0]

    def score(self, draft: Draft) -> Score:
        if not draft.steps:
            passed = int((self.left(draft).sum(axis=0) > 0).sum())
            return no_score(len(self.grid), passed, self.values.shape[1])
        return scored(self.grid, self.left(draft), dict(draft.steps))

    def _worth(self, draft: Draft) -> float:
        left, decided = self._under(draft.rules)
        totals = np.full(len(self.grid), 0.5, np.float32)
        for step, points in draft.steps:
            totals += points * self._passing(step)
        axes = [axis for (axis, _), _ in draft.steps] + [a for r in draft.rules for a in r.steps]
        fees = sum(map(self.fee, sorted({self.grid.axes[axis][0] for axis in axes})))
        return round(decided + best_gain(totals.astype(int), left) - fees, 10)

    def _overrides(self, rules: tuple[Corner, ...]) -> Overrides:
        overrides = Overrides(self.grid, self.values, LEAST_GAIN)
        overrides.covered = {rule: self._covers(rule) for rule in rules}
        return overrides

    def _left_by(self, rules: tuple[Corner, ...]) -> tuple[np.ndarray, float]:
        floor, ceiling = self._overrides(rules).bounds()
        left = self.gains * open_cuts(floor, ceiling, self.values.shape[1])
        decided = self.values[np.arange(len(floor)), np.minimum(floor, ceiling)].sum()
        return np.asfortranarray(left), float(decided)


def _with_a_term_less(draft: Draft) -> Iterator[Draft]:
    """Without a step, a condition or a rule, or with two steps of one axis made one."""
    steps = [step for step, _ in draft.steps]
    yield from (draft.moved(step, None) for step in steps)
    for low, high in pairwise(steps):
        if low[0] == high[0]:
            for height in sorted({low[1], (low[1] + high[1]) // 2, high[1]}):
                yield draft.moved(low, high).moved(high, (low[0], height))
    for rule in draft.rules:
        others = tuple(other for other in draft.rules if other is not rule)
        yield draft._replace(rules=others)
        for axis in rule.steps if len(rule.steps) > 1 else ():
            wider = {own: height for own, height in rule.steps.items() if own != axis}
            yield draft._replace(rules=(*others, Corner(rule.raises, rule.grade, wider)))
