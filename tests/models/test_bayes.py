"""The kernels of the probabilistic model, each against a plain statement of its mathematics."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit, softmax

from monograde.models.bayes import chances, fitting, growth, sampling
from monograde.models.bayes.basis import Basis
from monograde.models.bayes.likelihood import LAPSE, Problem, curvature, log_density, unpack
from monograde.models.bayes.prior import prior


def case(k, answers=25, seed=0):
    rng = np.random.default_rng(seed)
    pool = np.column_stack([rng.normal(size=200), rng.integers(0, 3, (200, 2))])
    pool[::17, 0] = np.nan
    basis = Basis.of_pool(pool, np.array([False, False, True]))
    basis = basis.joined(np.array([[0, 8, 1], [3, 9, 0]]))
    features = basis.features(pool)
    centred = features - features.mean(axis=1, keepdims=True)
    low, high = np.sort(rng.integers(0, k, (2, answers)), axis=0)
    covariance = centred @ centred.T / len(pool)
    problem = Problem(centred[:, :answers].copy(), covariance, low, high, *prior(basis, k))
    return pool, basis, problem, problem.prior_mean + 0.4 * rng.normal(size=len(features) + k)


def slow_log_density(problem, parameters):
    weights, cuts, _, _ = unpack(parameters, problem.covariance)
    edges, scores = np.r_[-np.inf, cuts, np.inf], weights @ problem.features
    inside = expit(scores - edges[problem.low]) - expit(scores - edges[problem.high + 1])
    lapses = (problem.high - problem.low + 1) / (len(cuts) + 1)
    offset = parameters - problem.prior_mean
    log_prior = -offset @ problem.prior_precision @ offset / 2
    return np.log((1 - LAPSE) * inside + LAPSE * lapses).sum() + log_prior


def test_features_are_ramps_marks_and_their_joins():
    pool, basis, _, _ = case(3)
    expected = []
    for column, start, stop, unknown in zip(
        basis.column, basis.start, basis.stop, basis.unknown, strict=True
    ):
        values = pool[:, column]
        known = values == start if start == stop else np.interp(values, [start, stop], [0, 1])
        expected.append(np.where(np.isnan(values), unknown, known))
    expected += [expected[0] * expected[8], 1 - (1 - expected[3]) * (1 - expected[9])]
    assert basis.features(pool) == pytest.approx(np.array(expected))


@pytest.mark.parametrize("k", [2, 3, 6])
def test_the_density_and_its_gradient(k):
    _, _, problem, parameters = case(k)
    value, gradient, _ = log_density(problem, parameters, True)
    assert value == pytest.approx(slow_log_density(problem, parameters))
    slopes = approx_fprime(parameters, lambda point: slow_log_density(problem, point), 1e-7)
    assert gradient == pytest.approx(slopes, abs=1e-3)
    assert np.linalg.eigvalsh(curvature(problem, parameters)).min() > 0


def test_the_chain_agrees_with_importance_sampling_from_the_prior():
    _, _, problem, _ = case(3, answers=5)
    rng, start = np.random.default_rng(0), problem.prior_mean
    chain = np.vstack([sampling.draw(problem, start, rng) for _ in range(60)])
    proposals = rng.multivariate_normal(start, np.linalg.inv(problem.prior_precision), 20_000)
    flat = problem._replace(prior_precision=0 * problem.prior_precision)
    weights = softmax([log_density(flat, point, True)[0] for point in proposals])
    mean = weights @ proposals
    assert np.abs(mean - start).max() > 0.3  # the answers do move it
    assert chain.mean(axis=0) == pytest.approx(mean, abs=0.08)
    assert chain.std(axis=0) == pytest.approx(np.sqrt(weights @ (proposals - mean) ** 2), abs=0.08)


@pytest.mark.parametrize("trust", [0, 0.6, 1])
def test_chances_mix_the_free_model_with_the_one_held_in_the_bounds(trust):
    pool, basis, problem, _ = case(k := 5)
    rng = np.random.default_rng(1)
    draws = fitting.fit(basis, pool, pool[:25], problem.low, problem.high, k, rng, consistent=False)
    lower, upper = np.sort(rng.integers(0, k, (2, 30)), axis=0)
    rows = chances.Placed(pool[:30], lower, upper, np.exp(rng.normal(size=(30, k - 1))))
    found = chances.reach_by_draw(draws, rows, trust)

    scores = draws.basis.features(rows.values).T @ draws.weights + draws.offset
    for row, draw in np.ndindex(30, 3):
        margins = scores[row, draw] - draws.cuts[:, draw]
        free = (1 - LAPSE) * expit(margins) + LAPSE * np.arange(k - 1, 0, -1) / k
        mass = -np.diff(np.r_[1, expit(chances.SOFTER * margins), 0])
        mass[: lower[row]] = mass[upper[row] + 1 :] = 0
        passes = rows.tilt[row] * [mass[g:].sum() for g in range(1, k)]
        held = np.minimum.accumulate(passes / (passes + mass.cumsum()[:-1]))
        assert found[row, :, draw] == pytest.approx(trust * held + (1 - trust) * free)
        if trust == 0:
            inside = chances.within(draws, rows.values, lower, upper)[row, draw]
            assert inside == pytest.approx(np.r_[1, free][lower[row]] - np.r_[free, 0][upper[row]])
    assert chances.reach(draws, rows, trust) == pytest.approx(found.mean(axis=2))


def test_a_step_leaves_the_other_features_as_they_were():
    pool, basis, _, _ = case(3)
    basis = basis.joined(np.array([[1, len(basis.column), 1]]))  # a join of a join
    features = basis.stepped(0, 0.1, 0.2, pool).features(pool)
    assert np.delete(features, len(basis.column), axis=0) == pytest.approx(basis.features(pool))


def test_the_best_step_has_the_highest_score_test():
    _, basis, _, _ = case(3)
    rng = np.random.default_rng(2)
    values = np.column_stack([rng.normal(size=40), np.zeros((40, 2))])
    slope, bend = rng.normal(size=40) + (values[:, 0] > 0.5), rng.random(40)

    def evidence(start):
        mark = (values[:, 0] > start) - np.average(values[:, 0] > start, weights=bend)
        return max(mark @ slope, 0) ** 2 / (mark**2 @ bend + growth.RIDGE)

    ((column, start, _),) = growth.best_steps(values, growth.Residuals(slope, bend), basis, 3, 0)
    assert (column, start) == (0, max(values[:, 0], key=evidence))


@pytest.mark.parametrize("k", [2, 5])
def test_the_curvature_is_the_sum_of_each_answers_three_terms(k):
    _, _, problem, parameters = case(k)

    def margins(point):
        weights, cuts, _, _ = unpack(point, problem.covariance)
        edges, scores = np.r_[-1e3, cuts, 1e3], weights @ problem.features
        low, high = edges[problem.low], edges[problem.high + 1]
        return np.r_[low - scores, high - scores, high - low]

    ends, widths = np.split(margins(parameters), [2 * len(problem.low)])
    scale = np.r_[expit(ends) * expit(-ends), np.exp(-widths) / np.expm1(-widths) ** 2]
    slopes = approx_fprime(parameters, margins, 1e-7)
    expected = (slopes.T * scale) @ slopes + problem.prior_precision
    assert curvature(problem, parameters) == pytest.approx(expected, abs=1e-3)
