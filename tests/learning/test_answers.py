"""Bounds, clashes, revisions, skips and undo."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given

from monograde import Learner
from monograde.learning import Answer, Skip
from monograde.learning.evidence import trust
from tests.learning import slow
from tests.learning.slow import consistent_case, seeds


def careless_log(seed, X, k, length=24):
    """Ranges, revisions and clashes, from two graders."""
    rng = np.random.default_rng(seed)
    log = []
    for row in rng.integers(len(X), size=length).tolist():
        low = int(np.clip(X[row].mean() * k / 4 + rng.normal(0, 0.6), 0, k - 1))
        high = min(low + int(rng.random() < 0.3), k - 1)
        log.append(Answer(row, low, high, [None, "b"][rng.integers(2)], rng.random() < 0.2))
    return log


@given(seeds)
def test_the_truth_stays_within_the_bounds(seed):
    X, y, k = consistent_case(seed)
    learner = Learner(X, k, strategy="random", random_state=seed)
    rng = np.random.default_rng(seed)
    while (row := learner.ask()) is not None:
        learner.tell(row, (max(y[row] - rng.integers(2), 0), y[row]))
        assert (learner.lower <= y).all() and (y <= learner.upper).all()
    assert learner.n_clashes == 0


@given(seeds)
def test_bounds_follow_every_answer_and_undo(seed):
    X, _, k = consistent_case(seed)
    learner, log, seen = Learner(X, k, strategy="greedy"), careless_log(seed, X, k), []

    def snapshot():
        bounds = learner.lower.tolist(), learner.upper.tolist()
        return bounds, learner.progress(), learner.spot_checks, learner.answers, learner.ask()

    for end, answer in enumerate(log, 1):
        seen.append(snapshot())
        learner.replay([answer])
        assert snapshot()[0] == slow.bounds(X, log[:end], k, X)
    for answer, before in zip(log[::-1], seen[::-1], strict=True):
        assert learner.undo() == answer
        assert snapshot() == before


@given(seeds)
def test_row_order_does_not_change_the_bounds(seed):
    X, _, k = consistent_case(seed)
    log, order = careless_log(seed, X, k), np.random.default_rng(seed).permutation(len(X))
    learner, shuffled = Learner(X, k), Learner(X[order], k)
    learner.replay(log)
    shuffled.replay(a._replace(row=order.tolist().index(a.row)) for a in log)
    assert np.array_equal(shuffled.lower, learner.lower[order])
    assert np.array_equal(shuffled.upper, learner.upper[order])


@given(seeds)
def test_unseen_rows_get_the_bounds_of_their_raw_values(seed):
    X, _, k = consistent_case(seed)
    learner, log = Learner(X, k), careless_log(seed, X, k, length=8)
    learner.replay(log)
    new = np.random.default_rng(seed).integers(-2, 9, (30, X.shape[1])) / 2
    grading = learner.grading(new)
    assert (grading.lowest.tolist(), grading.highest.tolist()) == slow.bounds(X, log, k, new)
    for x, lowest, floor in zip(new, grading.lowest, grading.floor, strict=True):
        assert (floor >= 0 and slow.below(X[floor], x)) if lowest else floor == -1


@given(seeds)
def test_counts_agree_with_the_grading(seed):
    X, _, k = consistent_case(seed)
    learner = Learner(X, k)
    learner.replay(careless_log(seed, X, k, length=seed % 12))
    progress, grading = learner.progress(), learner.grading()
    assert list(progress[1:4]) == np.bincount(grading.source, minlength=3).tolist()
    assert progress.clashes == sum(slow.clash(X, *two) for two in combinations(learner.answers, 2))
    implied = grading.source == 1
    assert np.array_equal(grading.grade[implied], learner.lower[implied])


@pytest.mark.parametrize("window", [2000, 9])
@given(seed=seeds)
def test_spot_checks_are_the_unseen_first_answers_to_implied_rows(window, seed):
    X, _, k = consistent_case(seed)
    log, asked, held = careless_log(seed, X, k), 0, 0
    for i, answer in list(enumerate(log))[-window:]:
        [lower], [upper] = slow.bounds(X, log[:i], k, [X[answer.row]])
        if lower == upper and not answer.peeked and all(a.row != answer.row for a in log[:i]):
            asked, held = asked + 1, held + (answer.low <= lower <= answer.high)
    learner = Learner(X, k)
    learner.replay(log)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(trust, "LATEST", window)
        patch.setattr(trust, "FORGIVEN", 0)
        assert learner.spot_checks == (asked, held)


@given(seeds)
def test_the_answers_to_reconsider_are_the_fewest_that_mend_all(seed):
    X, _, k = consistent_case(seed)
    learner = Learner(X, k)
    learner.replay(careless_log(seed, X, k, length=9))

    def mended(dropped):
        kept = [answer for answer in learner.answers if answer not in dropped]
        return not any(slow.clash(X, *two) for two in combinations(kept, 2))

    dropped = learner.reconsider()
    assert mended(dropped)
    assert not dropped or not any(map(mended, combinations(learner.answers, len(dropped) - 1)))


@given(seeds)
def test_the_review_holds_the_answers_that_no_others_imply(seed):
    X, y, k = consistent_case(seed)
    learner = Learner(X, k, strategy="random-no-inference", random_state=seed)
    slow.answer_all(learner, y)
    alone = {
        a
        for a in learner.answers
        if slow.bounds(X, set(learner.answers) - {a}, k, [X[a.row]]) != ([a.low], [a.high])
    }
    assert set(learner.review()) == alone
    for answer in alone:
        learner.tell(answer.row, answer.low)
    assert learner.review() == []


def test_two_graders_clash_with_both_names_until_one_revises():
    learner = Learner([[1, 1], [2, 2], [3, 3], [4, 4]], 3)
    learner.tell(1, 2, by="first")
    assert learner.tell(2, 0, by="second").clash
    assert learner.clashes() == [(Answer(1, 2, 2, "first"), Answer(2, 0, 0, "second"))]
    assert (learner.lower.tolist(), learner.upper.tolist()) == ([0] * 4, [2] * 4)
    grading = learner.grading()
    assert grading.grade[1:3].tolist() == [2, 0]
    assert grading.clash.tolist() == [False, True, True, False]
    assert (np.diff(grading.predicted) >= 0).all()

    assert learner.tell(2, 2, by="first").clash  # not a revision: the other's answer stands
    assert not learner.tell(2, 2, by=" Second").clash
    assert learner.progress() == (4, 2, 1, 1, 0)


def test_undo_opens_all_that_an_answer_settled():
    learner = Learner(np.arange(50)[:, None], 3)
    assert learner.tell(10, 2).settled == 40
    learner.undo()
    assert learner.progress().estimated == 50


def test_a_skipped_row_and_its_equals_are_not_asked_again():
    learner = Learner([[1], [2], [2], [3]], 2, strategy="greedy")
    learner.skip(learner.ask())
    again = Learner([[1], [2], [2], [3]], 2, strategy="greedy")
    again.replay(learner.log)
    assert again.log == (Skip(1),) and again.skipped == (1,)
    assert again.ask() in (0, 3)
    again.tell(1, 0)
    assert again.skipped == ()


def test_a_blank_is_compared_with_nothing():
    learner = Learner([[5, np.nan], [1, 1], [9, 9]], 3)
    learner.tell(0, 2)
    assert learner.lower.tolist() == [2, 0, 0]
    assert learner.grading([[5, np.nan]]).source.tolist() == [2]
