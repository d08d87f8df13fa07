"""The smallest change to a scorecard that newer rules and answers call for.

The project's stated rules go last, where no edit can override them. Then, for as long as that is
worth it, the one edit is made that mends most answers for the fewest terms and rows.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from monograde.handover.scorecard.breaches import breach, disorders
from monograde.handover.scorecard.fitting.edits import Edits
from monograde.handover.scorecard.fitting.rounding import places, rounded
from monograde.handover.scorecard.forms import Scorecard
from monograde.handover.scorecard.structure import ColumnPoints, Structure
from monograde.handover.scorecard.yardstick import Trial, Yardstick

# Prices, in answers that are mended.
TERM_PRICE = 0.2  # of one that is changed; a new one costs half as much again
ROW_PRICE = 30  # of moving every row
ROW_REBATE = 25  # on that, if the model is sure of the move; as much is added if it is against
ROUNDING_PRICE, SLIVER_PRICE = 0.1, 0.5
FEW = 10  # With more answers to mend, each counts for less.
AT_ONCE, MOST_ROUNDS = 6, 40


def revised(card: Structure, yardstick: Yardstick, accepted: np.ndarray) -> Scorecard:
    """`accepted` marks the answers against the card that were known when it was signed."""
    stated, own = yardstick.empty.overrides, [r for r in card.overrides if not r.stated]
    start = replace(card, overrides=(*own, *stated), agreement=None)
    new = _Revision(start, yardstick, accepted).finished()
    has_all = {r.gist for r in stated} <= {r.gist for r in card.overrides}
    if (
        new.fingerprint == start.fingerprint
        and has_all
        and not any(breach(card, r) for r in stated)
    ):
        new = card  # Its own order of the rules gives the same grades.
    return Scorecard.of(new.reading(yardstick.empty.columns))


class _Revision:
    def __init__(self, card: Structure, yardstick: Yardstick, accepted: np.ndarray) -> None:
        self.first, self.yardstick, self.before = card, yardstick, yardstick.trial(card)
        self.wanted, self.terms = ~accepted[yardstick.sound], _terms(card)
        # Rows that the answers have put beyond their old grade may move for nothing.
        grading, old = yardstick.grading, self.before.grades
        outside = (old < grading.lowest) | (old > grading.highest)
        self.priced = ~(outside & yardstick.learner.trusted)
        self.weight = FEW / max(FEW, (self.wanted > self.before.agreed).sum())

    def finished(self) -> Structure:
        card, yardstick, tried = self.first, self.yardstick, np.zeros_like(self.wanted)
        for _ in range(MOST_ROUNDS):
            some = np.flatnonzero((self.wanted > yardstick.trial(card).agreed) & ~tried)[-AT_ONCE:]
            if not len(some):
                break
            edits = (e for n in some for e in Edits(card, yardstick, n).each(self.merit))
            best = max([card, *(e for e in edits if not any(disorders(e)))], key=self.merit)
            tried[some] = best is card
            card = best

        def allowed(before: Trial, after: Trial) -> bool:
            return self._worth(after) >= self._worth(before) - ROUNDING_PRICE * self.weight

        return rounded(self._tidied(card), yardstick, allowed, fixed=places(self.first))

    def _tidied(self, card: Structure) -> Structure:
        """Edits for one answer at a time can leave a sliver of a band where a break should move."""
        had = {each.column: len(each.breaks) for each in self.first.points}
        grown = (each for each in card.points if len(each.breaks) > had.get(each.column, 0))
        others = (card.with_points(own) for each in grown for own in _with_a_band_less(each))
        now, trial = self.yardstick.trial(card), self.yardstick.trial
        sound = (
            other
            for other in others
            if not (now.agreed > trial(other).agreed).any() and not any(disorders(other))
        )
        best = max(sound, key=self.merit, default=None)
        if best is None or self.merit(best) < self.merit(card) - SLIVER_PRICE:
            return card
        return self._tidied(best)

    def merit(self, card: Structure) -> float:
        terms = _terms(card)
        gone, new = len(self.terms - terms), len(terms - self.terms)
        changed = max(gone, new) + max(new - gone, 0) / 2
        return self._worth(self.yardstick.trial(card)) - TERM_PRICE * changed**0.7

    def _worth(self, trial: Trial) -> float:
        moved = float(((trial.grades != self.before.grades) & self.priced).mean())
        gained = min(trial.accuracy - self.before.accuracy, moved)
        mended = self.weight * int(trial.agreed[self.wanted].sum())
        return mended - ROW_PRICE * moved + ROW_REBATE * gained


def _with_a_band_less(each: ColumnPoints) -> Iterator[ColumnPoints]:
    for at in range(len(each.breaks)):
        breaks = each.breaks[:at] + each.breaks[at + 1 :]
        for band in (at, at + 1):
            yield replace(each, breaks=breaks, points=each.points[:band] + each.points[band + 1 :])


def _terms(card: Structure) -> set[object]:
    terms: set[object] = set(enumerate(card.cutoffs))
    for each in card.points:
        places = each.levels or each.breaks
        sizes = each.points if each.levels else np.diff(each.points).tolist()
        terms |= {(each.column, *step) for step in zip(places, sizes, strict=True)}
        terms.add((each.column, each.blank))
    return terms | {(r.bound, r.grade, test) for r in card.overrides for test in r.conditions}
