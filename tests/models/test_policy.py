"""The policy model's kernels against plain Python, and its sampler against enumeration."""

from itertools import product

import numpy as np
import pytest
from numba import njit
from scipy.special import expit, logit

from monograde.models.points import Points
from monograde.models.policy import sampler
from monograde.models.policy.lanes import WIDTH, load, store
from monograde.models.policy.likelihood import slip_rate
from monograde.models.policy.lines import LAPSE, Answers, Lines
from monograde.models.policy.model import PolicyModel
from monograde.models.policy.policies import (
    CUT_SCALE,
    NOISE,
    RANK,
    SHAPES,
    SHIFT,
    SLIP,
    STRETCH,
    WEIGHT_SPREAD,
)
from monograde.models.policy.prior import draw_policies
from monograde.models.policy.rungs import Rungs
from monograde.models.policy.styles import STYLES, styles_for
from monograde.models.policy.votes import vote
from monograde.models.protocol import Table
from monograde.tables.coding import encode_values

K = 3
GRID = np.array(list(product(range(3), repeat=3)), float)


def model_of(X, seed=0):
    """Its second column is unordered."""
    return Rungs(Table(X, np.arange(X.shape[1]) == 1, K, seed))


def given(X, y):
    return Answers(X, np.array(y), np.array(y))


def chances_of(model, policies, answers, moves=0):
    """(policies, answers), after so many moves."""
    rng = np.random.default_rng(1)
    lines = Lines(answers, model.features, model.sample, rng)
    data = lines.first(len(lines), len(policies.heads))
    return sampler.vary(policies, model.prior, data, moves, rng)[:, : len(lines)]


def slow_points(curves, row):
    total = 0.0
    for feature, (knobs, on, flipped, shape) in enumerate(curves.tolist()):
        scale, slope, width, *heights = SHAPES[shape]
        scales = row[:, feature]
        points = slope * scales[int(scale)]
        for height, (middle, wide, high) in zip(heights, knobs[1:].reshape(-1, 3), strict=True):
            rise = (scales[RANK] - middle) / (width * wide + 1e-4)
            points += height * (0.5 + high) * np.clip(rise, -0.5, 0.5)
        total += on * (-1) ** flipped * (knobs[0] / (1 - knobs[0])) ** WEIGHT_SPREAD * points
    return total


def slow_reach(policy, row, sample):
    head, curves, rules, below, _ = policy
    pool = [slow_points(curves, sample[..., one]) for one in range(sample.shape[2])]
    standard = (slow_points(curves, row) - np.mean(pool)) / np.sqrt(np.var(pool) + 0.003)
    score = np.exp(head["dials"][STRETCH]) * standard + head["dials"][SHIFT]
    reach = expit((score - CUT_SCALE * logit(below[1:-1])) / np.exp(head["dials"][NOISE]))
    for rule in sorted(rules[rules["size"] > 0], key=lambda rule: -rule["lifts"]):
        features = rule["feature"][: rule["size"]]
        ranks = np.abs(curves["flipped"][features] - row[RANK, features])
        beyond = ranks - rule["threshold"][: rule["size"]]
        if rule["lifts"] and (beyond >= 0).all():
            reach[: rule["cut"]] = 1
        if not rule["lifts"] and (beyond <= 0).all():
            reach[rule["cut"] - 1 :] = 0
    return reach


def test_the_kernels_agree_with_the_definition_of_a_policy():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.lognormal(size=200), rng.integers(4, size=200), rng.normal(size=200)])
    model, rows, y = model_of(X), X[:6], [0, 1, 2, 2, 1, 0]
    policies = draw_policies(model.prior, 25, rng)
    chances = chances_of(model, policies, given(rows, y))
    luck = np.zeros((25, len(model.features) + 1), np.float32)
    reach = vote(policies, model.features, rows, luck, np.arange(25))
    read = model.features.read(rows)[0]
    assert (policies.rules["size"] > 0).any() and policies.curves["on"].any()
    for one, row in product(range(25), range(6)):
        slow = slow_reach([part[one] for part in policies], read[..., row], model.sample)
        assert reach[one, :, row] == pytest.approx(slow, abs=0.003)
        meant, slip = -np.diff([1, *slow, 0]), slip_rate(policies.heads["dials"][one, SLIP])
        said = [[1 - slip, slip, 0], [slip, 1 - 2 * slip, slip], [0, slip, 1 - slip]] @ meant
        assert chances[one, row] == pytest.approx((1 - LAPSE) * said[y[row]] + LAPSE / K, abs=0.003)


def test_a_stance_moves_only_the_rows_that_are_blank_in_its_column():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 3)).round()
    X[:8, 2] = np.nan
    model = model_of(X)
    policies = draw_policies(model.prior, 30, rng)
    chances_of(model, policies, given(X[8:9], [0]))  # which standardises their points
    luck = np.zeros((30, len(model.features) + 1), np.float32)

    def reach(points, cut):
        policies.stances[:] = points, cut
        return vote(policies, model.features, X, luck, np.arange(30))

    plain, more, capped = reach(0, 0), reach(0.5, 0), reach(0, -2)
    assert all((other[..., 8:] == plain[..., 8:]).all() for other in (more, capped))
    assert (more >= plain).all() and (more > plain).any()
    assert (capped[:, 0] == plain[:, 0]).all() and not capped[:, 1, :8].any()
    policies.rules["size"] = 0
    assert (reach(0, 1)[:, 0, :8] == 1).all()


def test_the_moves_of_stances_find_their_posterior():
    X, rng = GRID.copy(), np.random.default_rng(0)
    X[[5, 13, 21], 2] = np.nan
    model, answers = model_of(X), given(X[[5, 13, 21, 24]], [0, 0, 1, 2])
    policies = draw_policies(model.prior, 6000, rng)
    policies = policies.take(np.zeros(6000, int))._replace(stances=policies.stances)
    lines = Lines(answers, model.features, model.sample, rng)
    data, starts = lines.first(4, 6000), lines.starts[:4]
    fits = sampler.vary(policies, model.prior, data, 0, rng)[:, : lines.starts[4]]
    weights = np.add.reduceat(fits, starts, axis=1).prod(axis=1, dtype=float)

    def kinds():
        return np.array([policies.stances["cut"] == -2, policies.stances["points"] < 0])[..., 0]

    expected = kinds() @ weights / weights.sum()
    for _ in range(40):
        fits = sampler._restance(policies, model.prior, data, starts, fits, rng)
    assert kinds().mean(axis=1) == pytest.approx(expected, abs=0.05)


def traits(policies):
    """For each policy, some numbers that every kind of move bears on."""
    rules, held = policies.rules, policies.rules["size"] > 0
    return np.column_stack(
        [
            policies.curves["on"].mean(axis=1),
            policies.curves["flipped"].mean(axis=1),
            (policies.curves["on"] * (policies.curves["shape"] < 3)).mean(axis=1),
            held.sum(axis=1),
            rules["size"].sum(axis=1),
            (held * rules["lifts"]).sum(axis=1),
            (held * rules["cut"]).sum(axis=1),
            (held * np.abs(rules["lifts"] - rules["threshold"][..., 0])).sum(axis=1),
            policies.below[:, 1],
            policies.heads["dials"][:, : SLIP + 1],
        ]
    )


def test_the_moves_leave_the_posterior_as_it_is():
    model, answers = model_of(GRID), given(GRID[[5, 13, 21, 24]], [0, 1, 0, 2])
    rng = np.random.default_rng(0)
    prior = draw_policies(model.prior, 150_000, rng)
    weights = chances_of(model, prior, answers).prod(axis=1, dtype=float)
    policies = prior.take(rng.choice(len(weights), 4000, p=weights / weights.sum()))
    before = traits(policies)
    chances_of(model, policies, answers, moves=600)
    after = traits(policies)
    assert (before != after).any(axis=1).all()
    assert (np.abs(after.mean(axis=0) - before.mean(axis=0)) < 0.09 * before.std(axis=0)).all()


def test_the_sampler_agrees_with_an_enumeration_of_all_gradings(monkeypatch):
    """The prior gives each grading of five rows a chance. Four answers select three of them."""
    monkeypatch.setattr(sampler, "POPULATION", 2048)
    monkeypatch.setattr(sampler, "EFFORT", 100 * sampler.EFFORT)
    monkeypatch.setattr(sampler, "TEMPER", 1.0)
    model, rows, y = model_of(GRID), GRID[[5, 13, 21, 24, 16]], (0, 1, 0, 2)
    rng = np.random.default_rng(0)
    prior = draw_policies(model.prior, 100_000, rng)
    each = [chances_of(model, prior, given(rows, [grade] * 5)) for grade in range(K)]
    joint = {
        grading: np.prod([each[grade][:, row] for row, grade in enumerate(grading)], 0).mean()
        for grading in product(range(K), repeat=5)
    }
    assert sum(joint.values()) == pytest.approx(1, abs=1e-3)
    exact = np.array([joint[(*y, grade)] for grade in range(K)])
    draws = sampler.equally_weighted(model.draws(given(rows[:4], y)), 4096, rng)
    found = [chances_of(model, draws, given(rows[4:], [grade])).mean() for grade in range(K)]
    assert found == pytest.approx(exact / exact.sum(), abs=0.03)


def test_neither_kept_rungs_nor_threads_change_a_fit(monkeypatch):
    X = np.random.default_rng(0).normal(size=(200, 4))
    y, cases = np.digitize(X.sum(axis=1), [0, 2]), encode_values(X, np.zeros(4, bool))
    stepwise, table = PolicyModel(), Table(X, np.zeros(4, bool), K, 0)
    for n in (3, 9, 17, 12, 18):
        last = stepwise.fit(Points.of_rows(cases, K, y[:n], y[:n]), table)
    monkeypatch.setattr("monograde.order.threads.THREADS", 1)
    at_once = PolicyModel().fit(Points.of_rows(cases, K, y[:18], y[:18]), table)
    assert (last.reach(X) == at_once.reach(X)).all()


def test_the_table_says_which_styles_to_expect():
    rng = np.random.default_rng(0)
    tables = {
        "weighing": rng.normal(size=(3, 500)),
        "rules": rng.normal(size=(15, 500)),
        "hierarchy": np.array(list(product(range(4), repeat=4))).T,
    }
    for expected, ranks in tables.items():
        weights = [style.weight for style in styles_for(ranks)]
        assert list(STYLES)[np.argmax(weights)] == expected and sum(weights) == pytest.approx(1)


def test_no_kernel_lets_the_processor_choose_how_to_round():
    @njit
    def product_and_sum(numbers):
        store(numbers, (0,), load(numbers, (0,)) * load(numbers, (0,)) + load(numbers, (WIDTH,)))

    numbers = np.random.default_rng(0).random(2 * WIDTH, np.float32)
    expected = numbers[:WIDTH] * numbers[:WIDTH] + numbers[WIDTH:]
    product_and_sum(numbers)
    assert (numbers[:WIDTH] == expected).all()
