"""Losing the trust in implication, and winning it back."""

import numpy as np

from monograde import Learner
from monograde.learning import Answer

X = np.random.default_rng(0).random((400, 2))
Y = np.digitize(X.sum(axis=1), [0.7, 1.3])


def mistype_two_checks():
    learner, mistyped = Learner(X, 3), []
    while len(mistyped) < 2:
        ((row, kind),) = learner.questions(1)
        if kind == "spot check":
            mistyped.append(row)
            learner.tell(row, (Y[row] + 1) % 3)
            learner.tell(row, Y[row])
        else:
            learner.tell(row, Y[row])
    return learner, mistyped


def test_two_typing_mistakes_that_are_corrected_at_once_cost_no_trust():
    learner, _ = mistype_two_checks()
    assert learner.trusted and learner.spot_checks == (0, 0)


def test_checks_go_on_while_trust_is_lost_and_restore_it():
    learner = Learner(X, 3)
    learner.replay(Answer(row, Y[row], Y[row], peeked=True) for row in range(30))
    first, second = np.flatnonzero(learner.lower == learner.upper)[30:32]
    learner.replay(Answer(row, *[(Y[row] + 1) % 3] * 2) for row in (first, second))
    learner.replay(Answer(row, Y[row], Y[row]) for row in (first, second))
    asked, held = learner.spot_checks
    assert (asked, held) == (2, 0)
    needed = learner.state.standing.trust.checks_needed
    assert not learner.trusted and needed == 9
    for _ in range(2 * needed):
        if not learner.trusted:
            learner.tell(row := learner.ask(), Y[row])
    assert learner.trusted and learner.spot_checks == (2 + needed, needed)


def test_giving_in_to_every_clash_is_not_forgiven_for_long():
    learner = Learner(np.arange(50)[:, None], 2)
    learner.tell(10, 1)
    for row in (20, 21, 22, 23):
        assert learner.trusted
        learner.tell(row, 0)
        learner.tell(row, 1)
    assert not learner.trusted and learner.spot_checks == (2, 0)


def test_answers_against_a_stated_rule_fail_checks_but_cost_no_trust():
    learner = Learner(np.arange(50)[:, None], 2)
    learner.add_rule({0: 10}, at_least=1)
    for row in (20, 21, 22):
        learner.tell(row, 0)
    assert learner.trusted and learner.spot_checks == (3, 0)
