"""What a log says at one moment: its points, the trust in them, and the model fitted to them."""

from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from monograde.learning.evidence.log import KINDS, Log, Skip
from monograde.learning.evidence.medians import median_heights, medians
from monograde.learning.evidence.noise import loosened, noise_margin
from monograde.learning.evidence.pool import Pool
from monograde.learning.evidence.trust import LATEST, Trust, assess
from monograde.models.frozen import FrozenModel
from monograde.models.points import ANSWER, REASON, RULE, Points
from monograde.models.posterior import Posterior
from monograde.models.protocol import Fit
from monograde.tables.coding import Cases
from monograde.tables.corners import as_corners

SKIP = KINDS[Skip]
SURPRISING = 0.15  # the chance of an answer, among two grades, below which it may be a slip
OUTVOTED = 3  # clashes, from which on an answer is taken for a slip, and a rule for a mistake


class Standing:
    """The first `length` entries of a log, read against a pool. It never changes.

    Attributes
    ----------
    points : the answers, reasons and stated rules that stand. A noisy number allows every grade
        within their `margin`.
    skipped : the rows that were skipped, and not answered since.
    used : the rows that were answered or skipped.
    seen_again : the answered cases, by number, that were answered again, or skipped.
    """

    def __init__(self, pool: Pool, log: Log, length: int) -> None:
        self.log, self.length = log, length
        facts = np.array(log.facts[: 7 * length], np.int64).reshape(-1, 7)
        kind, case, low, high, grader, peeked, again = facts.T
        rules = tuple(self.entries(np.flatnonzero(kind == RULE)))
        self.pool = pool.joined(rules, tuple(islice(log.outside, -1 - case.min(initial=-1))))

        entry = np.flatnonzero(kind != SKIP)
        cases = self._cases(kind[entry], case[entry], entry)
        columns = low[entry], high[entry], kind[entry], grader[entry], entry, case[entry]
        given = Points(cases, pool.n_grades, *columns, np.array(log.heights[:length])[entry])
        self._ends = entry.searchsorted(np.array(log.ends[:length], np.int64)[entry])
        self._unseen = ((kind == ANSWER) & (peeked == 0) & (again == 0))[entry]
        stands = self._ends == len(entry)
        self._as_said, cuts = given if stands.all() else given[stands], np.array(pool.table.cuts)
        margin = noise_margin(self._as_said)
        self._given, self.points = (loosened(p, cuts, margin) for p in (given, self._as_said))

        skips = case[(kind == SKIP) & (case >= 0)]
        self.skipped = tuple(dict.fromkeys(skips[~np.isin(skips, case[kind == ANSWER])].tolist()))
        self.used = np.unique(case[case >= 0])
        self.seen_again = np.unique(case[again == 1])
        replies = ((kind == SKIP) | (peeked == 1))[(kind == ANSWER) | (kind == SKIP)]
        # Whether the grader last skipped or peeked, and so would spoil a spot check too.
        self.evading = bool(replies[-1:].any())
        # How many of the latest answers were given without seeing the bounds.
        self.n_unseen = int((peeked[kind == ANSWER][-LATEST:] == 0).sum())

    def entries(self, places: np.ndarray) -> list[Any]:
        """The entries at these places of the log, such as `points.entry`."""
        return [self.log.entries[place] for place in places.tolist()]

    def _cases(self, kind: np.ndarray, case: np.ndarray, entry: np.ndarray) -> Cases:
        """Each point's own case: the answered one, that one's corner, or its rule's."""
        if (kind == ANSWER).all():
            return self.pool.take(case)
        reasons = self.entries(entry[kind == REASON])
        corners = as_corners(
            self.pool.take(case[kind == REASON]),
            [reason.columns for reason in reasons],
            np.array([reason.low > 0 for reason in reasons], bool),
        )
        by_kind = self.pool.take(case[kind == ANSWER]).followed_by(corners)
        return by_kind.followed_by(self.pool.corners).take(kind.argsort(kind="stable").argsort())

    @cached_property
    def answers(self) -> Points:
        """The answers alone, as given. Their `in_clash` knows of no reason, rule or noise."""
        points = self._as_said
        return points[points.kind == ANSWER] if points.has_corners else points

    @property
    def n_clashes(self) -> int:
        return int(self.points.clash_counts.sum()) // 2

    @cached_property
    def clashing_rows(self) -> np.ndarray:
        """The rows that have an answer in a clash."""
        points = self.points
        return np.unique(points.row[points.in_clash & (points.kind == ANSWER) & (points.row >= 0)])

    @cached_property
    def own(self) -> Points:
        """One answer for each answered row, in the rows' order: the median of its graders'."""
        answers = self.answers[self.answers.row >= 0] if self.pool.outside else self.answers
        first, low, high = medians(answers.row, answers.low, answers.high)
        height = median_heights(answers.row, answers.height)
        return replace(answers[first], low=low, high=high, height=height)

    @cached_property
    def trust(self) -> Trust:
        """A small part may have too few cells to win trust back by spot checks. Its review does
        that job, so it counts again once its clashes are resolved."""
        trust = assess(self._given, self._ends, self._unseen, self.points)
        if trust.trusted or not self.pool.is_reviewed:
            return trust
        return Trust(trust.spot_checks, 0, max(trust.clashes_to_resolve, min(self.n_clashes, 1)))

    @cached_property
    def disputed_rules(self) -> int:
        """How many stated rules clash with so many answers that the rule is the likelier fault."""
        points = self.points
        return int(((points.kind == RULE) & (points.clash_counts >= OUTVOTED)).sum())

    @cached_property
    def shows_slips(self) -> bool:
        """Whether answers clash, numbers break the order, or some answers that the model has
        learned from still surprise it."""
        answers, points = self.answers[-LATEST:], self.points
        if points.margin or not points.is_sound.all() or not self.trust.trusted or not len(answers):
            return len(answers) > 0
        reach = np.pad(self.fit.reach(answers.values), ((0, 0), (1, 1)), constant_values=(1, 0))
        each = np.arange(len(answers))
        chances = reach[each, answers.low] - reach[each, answers.high + 1]
        surprising = chances < SURPRISING / (self.pool.n_grades - 1)
        return bool(surprising.sum() >= max(2, len(answers) / 200))

    @cached_property
    def fit(self) -> Fit:
        return self.pool.model.fit(self.points, self.pool.table)

    @cached_property
    def model(self) -> FrozenModel:
        """The model, fitted to the points. It ranks new rows among the table's values."""
        asked, held = self.trust.spot_checks  # revisions can hide the clashes that they found
        most_adherence = 1.0 if self.trust.trusted else held / max(asked, 1)
        posterior = Posterior.of(self.fit, self.points, most_adherence)
        trusted, cuts = self.trust.trusted, self.log.cuts
        binding = trusted and self.pool.is_part
        return FrozenModel(self.points.sound, posterior, trusted, cuts, binding)
