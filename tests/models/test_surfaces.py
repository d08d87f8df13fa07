"""The model of numbers."""

import pickle

import numpy as np
import polars as pl
import pytest
from scipy.optimize import approx_fprime, least_squares

from monograde import Learner, Spec
from monograde.learning import Number
from monograde.models.surfaces.descent import descend
from monograde.models.surfaces.forms import forms_for
from monograde.models.surfaces.inputs import Inputs

RNG = np.random.default_rng(0)
X = 1 + RNG.random((1500, 4))
LOAD = np.maximum(X[:, 0] * X[:, 1] ** 2, 2 * X[:, 2] + 1.3 * X[:, 3])
CUT = float(np.quantile(LOAD, 0.95))
INPUTS = Inputs.of(np.column_stack([X, RNG.integers(3, size=len(X))]), *np.eye(5)[[4, 1]] > 0)
FORMS = forms_for(INPUTS)


def told(rows, numbers=LOAD, table=X, cuts=(CUT,)):
    learner = Learner(table, cuts=cuts)
    learner.replay(Number(row, numbers[row]) for row in rows)
    return learner


def misgraded(learner):
    """As a share of the rows that have the higher grade."""
    return (learner.predict(X) != (LOAD >= CUT)).sum() / (LOAD >= CUT).sum()


def slow_heights(form, x, inputs):
    def bend(values, c):
        return np.expm1(c * values) / c

    p = form.mean + form.spread * x
    sizes = np.cumsum([form.parts * form.own, form.own, inputs.shape[1] - form.own, form.parts])
    w, c, v, b, d = np.split(p[:-4], sizes)
    sharpness, link, offset, scale = p[-4:]
    sums = bend(inputs[:, : form.own], c) @ np.exp(w).reshape(form.parts, -1).T
    parts = b + bend(sums + (inputs[:, form.own :] @ np.exp(v))[:, None], d)
    joined = np.log(np.exp(np.sinh(sharpness) * parts).mean(axis=1)) / np.sinh(sharpness)
    return offset + np.exp(scale) * bend(joined, link)


@pytest.mark.parametrize("form", FORMS, ids=lambda form: f"{form.parts}-{form.scale}")
def test_heights_and_slopes_are_those_of_the_formula(form):
    rng = np.random.default_rng(1)
    x = rng.uniform(0.1, 0.5, len(form.mean)) * rng.choice([-1, 1], len(form.mean))
    inputs = INPUTS.read(np.column_stack([X[:9], np.arange(9) % 3]), form.scale)
    slopes = np.empty((9, len(x)))
    assert form.heights(x, inputs, slopes) == pytest.approx(slow_heights(form, x, inputs), abs=1e-3)
    for i in np.flatnonzero(form.spread > 1e-3):
        step = 1e-5 * (np.arange(len(x)) == i)
        rise = form.heights(x + step, inputs) - form.heights(x - step, inputs)
        assert slopes[:, i] * form.spread[i] == pytest.approx(rise / 2e-5, abs=1e-4)


def test_a_descent_ends_where_a_general_solver_does():
    form, rows = FORMS[1], np.column_stack([X[:30], np.zeros(30)])
    inputs, heights = INPUTS.read(rows, form.scale), (X[:30] ** 2).sum(axis=1) / 4 - 2
    targets = np.array([heights, heights, np.full(30, 0.05)])
    x, anchor, factor = np.zeros(len(form.mean)), np.zeros(len(form.mean)), np.eye(len(form.mean))
    cost = descend(x, anchor, tuple(form), inputs, targets, 50, np.empty((2, 30)), factor)

    def misses(x):
        return np.append((form.heights(x, inputs) - heights) / 0.05, x)

    assert cost == pytest.approx(least_squares(misses, x).cost, abs=0.2)
    slopes = approx_fprime(x, misses, 1e-6)
    assert factor @ factor.T == pytest.approx(slopes.T @ slopes, rel=0.01, abs=0.1)


@pytest.fixture(scope="module")
def asked():
    learner = Learner(X, cuts=[CUT])
    for _ in range(30):
        learner.tell(row := learner.ask(), number=LOAD[row])
    return learner


def test_thirty_numbers_find_two_ways_to_fail_and_their_share(asked):
    assert misgraded(asked) < 0.1
    shares = asked.shares()
    assert shares.low[1] <= 0.05 <= shares.high[1] < shares.low[1] + 0.02
    number, low, high = asked.predict_numbers()
    assert np.mean((low <= LOAD) & (high >= LOAD)) > 0.9
    assert np.median((high - low)[np.abs(LOAD - CUT) < 0.5]) < 0.25 * LOAD.std()
    assert np.median(high - low) < 0.7 * LOAD.std()
    assert ((number >= CUT) == asked.predict()).all()


@pytest.mark.parametrize("seed", range(2))
def test_far_from_the_answers_intervals_hold_and_a_cut_moved_there_needs_more(seed):
    a, b, c = np.random.default_rng(seed).random((3000, 3)).T
    table, numbers = np.column_stack([a, b, -c]), a * b + np.sqrt(1 - c)  # of no form of ours
    learner = Learner(table, cuts=[np.quantile(numbers, 0.98)])
    for _ in range(36):
        learner.tell(row := learner.ask(), number=numbers[row])
    moved = told((answer.row for answer in learner.answers), numbers, table, [0.6])
    for _, low, high in (learner.predict_numbers(), moved.predict_numbers()):
        assert np.mean((low <= numbers) & (numbers <= high)) > 0.9
    assert learner.advice().stop and not moved.advice().stop


def test_a_fit_depends_on_the_log_alone_and_can_be_sent_away(asked):
    again = Learner(X, cuts=[CUT])
    again.replay(asked.log)
    frozen = pickle.loads(pickle.dumps(again.freeze()))
    assert (frozen.chances(X) == asked.predict_proba(X)).all()
    assert np.array_equal(frozen.numbers(X), asked.predict_numbers(X))
    assert again.ask() == asked.ask()


@pytest.mark.parametrize("seed", range(3))
def test_a_better_case_never_gets_less_whatever_the_numbers_and_however_far_out(seed):
    rng = np.random.default_rng(seed)
    table = np.column_stack([X[:, :2], -X[:, 2], rng.normal(size=len(X)).round()])
    numbers = [LOAD, rng.normal(size=len(X)), np.exp(9 * LOAD - 50)][seed]
    learner = told(range(20), numbers, table, np.quantile(numbers, [0.3, 0.9]))
    lesser = rng.standard_t(1, (2000, 4)) * 10.0 ** rng.integers(-1, 3, (2000, 1))
    lesser[rng.random(lesser.shape) < 0.05] = np.nan
    better = lesser + rng.exponential(size=lesser.shape) ** 4 * (rng.random(lesser.shape) < 0.4)
    model = learner.freeze()
    for grade in (model.reach, model.posterior.fit.reach_by_draw, lambda x: model.numbers(x)[0]):
        assert (grade(better) >= grade(lesser)).all()


def test_an_estimate_and_its_interval_keep_within_the_numbers_around_it():
    steps = np.floor(LOAD / 2) * 2
    learner = told(range(60), steps, cuts=[4.5])
    below = (X[:60, None] <= X).all(axis=2)
    above = (X[:60, None] >= X).all(axis=2)
    least = np.where(below, steps[:60, None], -np.inf).max(axis=0)
    most = np.where(above, steps[:60, None], np.inf).min(axis=0)
    for part in learner.predict_numbers(X):
        assert ((least <= part) & (part <= most)).all()
    assert (least == most).sum() > 100


@pytest.mark.parametrize("step", [1, 0.25])
def test_a_cut_on_one_of_a_scores_values_is_as_good_as_one_just_below(step):
    scores = step * np.floor(2 * X[:, 0] * X[:, 1] + X[:, 2])
    rows = np.argsort(np.abs(scores / step - 7.5), kind="stable")[:400:10]
    on, below = (told([*range(10), *rows], scores, cuts=[cut * step]) for cut in (8, 7.5))
    assert on.predict_proba() == pytest.approx(below.predict_proba(), abs=1e-3)
    assert on.ask() == below.ask()
    assert on.predict()[scores >= 8 * step].mean() > 0.85


def test_smaller_numbers_may_give_higher_grades_in_any_units():
    learner = told(range(40), 3e9 - 1e6 * LOAD, cuts={"cuts": [3e9 - 1e6 * CUT], "order": "down"})
    number, low, high = learner.predict_numbers()
    assert misgraded(learner) < 0.25
    assert ((low <= number) & (number <= high)).all()
    assert np.median(np.abs((3e9 - number) / 1e6 - LOAD)) < 0.02


def test_noise_is_learned():
    noisy = LOAD + 0.1 * np.random.default_rng(1).normal(size=len(X))
    learner = told(range(1000), noisy)
    number, low, high = (part[1000:] for part in learner.predict_numbers())
    assert np.std(number - LOAD[1000:]) < 0.04
    assert 0.93 < np.mean((low <= noisy[1000:]) & (noisy[1000:] <= high)) < 0.995
    assert learner.n_clashes == 0


@pytest.mark.parametrize("slip", [-999, 1e30, 3])
def test_one_wild_number_does_not_spoil_the_rest(asked, slip):
    learner = told(answer.row for answer in asked.answers)
    learner.tell(int(np.abs(LOAD - CUT + 1).argmin()), number=CUT + slip)
    for row in range(10):
        learner.tell(row, number=LOAD[row])
    assert misgraded(learner) < 0.2


def test_plain_grades_and_rules_count_beside_numbers():
    smooth = np.flatnonzero((X[:, 0] * X[:, 1] ** 2 == LOAD) & (LOAD < CUT))[:12]
    learner = told(smooth)
    before = misgraded(learner)
    for row in np.abs(LOAD - CUT).argsort()[10:110:3]:
        learner.tell(row, int(LOAD[row] >= CUT))
    assert misgraded(learner) < min(0.3, before)
    learner.add_rule({2: 1.5, 3: 1.5}, at_least=1)
    assert learner.predict_numbers([[1, 1, 1.5, 1.5]]).number[0] >= CUT


def test_cuts_change_nothing_while_every_answer_is_a_plain_grade():
    learners = Learner(X, cuts=[CUT]), Learner(X, 2)
    for learner in learners:
        for row in range(8):
            learner.tell(row, int(LOAD[row] >= CUT))
    assert (learners[0].predict_proba() == learners[1].predict_proba()).all()
    assert np.isnan(learners[0].predict_numbers()).all()


def test_unordered_columns_and_blanks_are_used():
    rng = np.random.default_rng(2)
    site, blank = rng.integers(3, size=len(X)), rng.random(len(X)) < 0.15
    price = 3 * X[:, 0] + X[:, 1] + np.array([0, 1.0, -0.7])[site]
    table = pl.DataFrame({"a": np.where(blank, np.nan, X[:, 0]), "b": X[:, 1], "site": site})
    columns = {"a": "up", "b": "up", "site": "same"}
    spec = Spec.from_dict({"grades": ["no", "yes"], "columns": columns, "number": {"cuts": [7]}})
    learner = Learner(table, spec=spec)
    learner.replay(Number(row, price[row]) for row in range(40))
    number, low, high = learner.predict_numbers()
    assert np.abs(number - price)[~blank].mean() < 0.03
    assert np.mean((low <= price)[blank] & (price <= high)[blank]) > 0.9


def with_blanks(share, worth):
    """A table whose first column has blanks, which of its rows those are, and its numbers."""
    blank = np.random.default_rng(3).random(len(X)) < share
    numbers = np.where(blank, worth, X[:, 0]) + X[:, 1] * X[:, 2] / 2
    return np.column_stack([np.where(blank, np.nan, X[:, 0]), X[:, 1:]]), blank, numbers


@pytest.mark.parametrize(("worth", "cut"), [(2.4, 3.3), (0.5, 2)])
def test_what_a_rare_blank_is_worth_is_asked_about_and_learned(worth, cut):
    table, blank, numbers = with_blanks(0.04, worth)
    learner = Learner(table, cuts=[cut])
    for _ in range(25):
        learner.tell(row := learner.ask(), number=numbers[row])
    right = learner.predict() == (numbers >= cut)
    assert right[blank].mean() > 0.9 and right[~blank].mean() > 0.98


def test_blank_rows_are_unsure_until_answered_and_then_spoil_no_others():
    table, blank, numbers = with_blanks(0.15, 3)
    learner = told(np.flatnonzero(~blank)[:40], numbers, table, [3.3])
    assert learner.grading().confidence[blank].mean() < 0.85
    assert not learner.advice().stop
    learner.replay(Number(row, numbers[row]) for row in np.flatnonzero(blank)[:30])
    assert (learner.predict() == (numbers >= 3.3)).mean() > 0.99
    assert learner.grading().confidence[blank].mean() > 0.95


@pytest.mark.parametrize("table", [np.ones((9, 1)), np.full((9, 2), np.nan), np.eye(9, 200)])
@pytest.mark.parametrize("number", [0.0, 2.0])
def test_tables_and_numbers_that_say_nothing_give_finite_results(table, number):
    learner = told(range(7), np.full(9, number), table, [0])
    learner.questions(2), learner.advice(), learner.shares(), learner.ranking()
    assert np.isfinite(learner.predict_numbers(table)).all()


def test_a_batch_spreads_out():
    learner = told(range(8))
    for _ in range(4):
        for row, _kind in learner.questions(6):
            learner.tell(row, number=LOAD[row])
    assert misgraded(learner) < 0.15
