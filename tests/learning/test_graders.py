import numpy as np
import pytest

from monograde import Learner
from monograde.learning.claims.graders import compare_graders, tally_graders
from monograde.learning.claims.leans import find_leans, slip_fit
from monograde.learning.evidence.log import Answer


def team(slips, n=60, seed=0):
    """Chances that are nearly sure of the truth, and answers with each grader's (down, up)."""
    rng = np.random.default_rng(seed)
    grader, truth = np.repeat(np.arange(len(slips)), n), rng.integers(1, 4, n * len(slips))
    down, up = np.array(slips)[grader].T
    turn = np.tile((np.arange(n) + 0.5) / n, len(slips))
    said = truth - (turn < down) + (1 - turn < up)
    return np.eye(5)[truth] * 0.995 + 0.001, said, said, grader


def named(slips, **options):
    *answers, grader = team(slips, **options)
    fits = [slip_fit(*(part[grader == n] for part in answers)) for n in range(len(slips))]
    leans = find_leans(np.array(fits))
    return {number: lean for number, lean in enumerate(leans) if lean.shown}


def test_a_lean_is_named_with_its_direction_and_size():
    ((number, lean),) = named([(0, 0), (0.3, 0), (0, 0)]).items()
    assert (number, lean.share) == (1, pytest.approx(-0.3, abs=0.03))
    assert -0.5 < lean.low < -0.35 < -0.25 < lean.high < -0.15
    both = named([(0, 0.3), (0.3, 0), (0, 0), (0, 0)])
    assert {number: np.sign(lean.share) for number, lean in both.items()} == {0: 1, 1: -1}


@pytest.mark.parametrize(
    "slips", [[(0, 0)] * 3, [(0.1, 0.1)] * 3, [(0.3, 0)] * 3, [(0.2, 0.2), (0, 0), (0, 0)]]
)
def test_equal_or_careless_graders_are_not_named(slips):
    assert named(slips) == {}


def test_one_slip_is_no_lean():
    assert named([(0.2, 0), (0, 0), (0, 0)], n=5) == {}


def test_agreement_is_counted_as_by_hand():
    rng = np.random.default_rng(0)
    X = rng.integers(4, size=(40, 3))
    learner = Learner(X, 3)
    for row, by in zip(rng.integers(40, size=50), rng.choice(list("abc"), 50), strict=True):
        low = int(np.clip(X[row].sum() // 3 - rng.integers(2), 0, 2))
        learner.replay([Answer(row, low, min(low + (rng.random() < 0.2), 2), by)])

    def pairs(answer, equal):
        """(lower, higher) for the other graders' answers that compare with this one."""
        others = [o for o in learner.answers if o.by != answer.by]
        others = [o for o in others if not equal or (X[o.row] == X[answer.row]).all()]
        both_ways = [pair for o in others for pair in ((o, answer), (answer, o))]
        return [(a, b) for a, b in both_ways if (X[a.row] <= X[b.row]).all()]

    def opposed(answer, equal):
        return {side for a, b in pairs(answer, equal) if a.low > b.high for side in (a, b)} - {
            answer
        }

    def ruled_out(answer, equal):
        tested = any(
            equal or (b.high < 2 if a == answer else a.low > 0) for a, b in pairs(answer, equal)
        )
        against = opposed(answer, equal)
        return tested, tested and all(len(opposed(o, equal)) > len(against) for o in against)

    for own in compare_graders(tally_graders(learner.state.standing)):
        answers = [answer for answer in learner.answers if answer.by == own.by]
        counts = np.sum([[*ruled_out(a, False), *ruled_out(a, True)] for a in answers], axis=0)
        assert own[1:5] == tuple(counts)
