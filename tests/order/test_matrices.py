import numpy as np
import pytest
from scipy.optimize import linprog, nnls

from monograde.errors import LimitError, MonogradeError
from monograde.order import cone_generators, cone_inequalities, order_from_pairs, order_matrix

SEEDS = range(15)


def random_order(seed, columns):
    return order_matrix(np.random.default_rng(seed).integers(4, size=(9, columns)))


def every_inequality(Z):
    """The slides' matrix A, a row for each comparable pair, with x >= 0 below it."""
    unit = np.eye(len(Z))
    return np.vstack([[unit[k] - unit[i] for i, k in np.argwhere(Z)], -unit])


@pytest.mark.parametrize("seed", SEEDS)
def test_order_matrix_follows_its_definition(seed):
    X = np.random.default_rng(seed).integers(3, size=(12, 2))
    assert order_matrix(X).tolist() == [[all(a >= b) for b in X] for a in X]


@pytest.mark.parametrize("seed", SEEDS)
def test_pairs_give_their_transitive_closure(seed):
    rng = np.random.default_rng(seed)
    pairs = [sorted(rng.choice(8, 2, replace=False)) for _ in range(9)]
    edges = np.eye(8)
    edges[tuple(np.transpose(pairs))] = 1
    assert (order_from_pairs(8, pairs) == (np.linalg.matrix_power(edges, 8) > 0)).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_few_inequalities_define_the_same_cone_as_all_of_them(seed):
    Z = random_order(seed, columns=2)
    few, every = cone_inequalities(Z).toarray(), every_inequality(Z)
    assert set(map(tuple, few)) <= set(map(tuple, every))
    assert all(nnls(few.T, row)[1] < 1e-9 for row in every)  # Farkas: each follows from the few


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("columns", [1, 2, 3])
def test_the_generated_cone_lies_in_the_order_cone(seed, columns):
    Z = random_order(seed, columns)
    generators = cone_generators(Z)
    assert sorted(map(tuple, generators.T)) == sorted(set(map(tuple, Z.T)))
    assert (every_inequality(Z) @ generators <= 0).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_two_cones_are_equal_for_a_linear_order(seed):
    Z = random_order(seed, columns=1)
    A = every_inequality(Z)
    for direction in np.random.default_rng(seed).normal(size=(5, len(Z))):
        corner = linprog(direction, A_ub=A, b_ub=np.zeros(len(A)), bounds=(None, 1)).x
        assert nnls(cone_generators(Z), corner)[1] < 1e-9


def test_the_generated_cone_can_be_smaller_for_a_partial_order():
    Z, alike = order_from_pairs(3, [(0, 1), (0, 2)]), np.ones(3)
    assert (cone_inequalities(Z) @ alike <= 0).all()
    assert nnls(cone_generators(Z), alike)[1] > 0.5


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: order_from_pairs(3, [(0, 1), (1, 2), (2, 0)]), r"cyclic: the pair \(2, 0\)"),
        (lambda: order_from_pairs(3, [(0, -1)]), "not in 0 to 2"),
        (lambda: cone_generators([[1, 1, 0], [0, 1, 1], [1, 0, 1]]), "cyclic"),
        (lambda: cone_generators([[1, 1, 0], [0, 1, 1], [0, 0, 1]]), "not transitive"),
        (lambda: cone_inequalities([[1, 2], [0, 1]]), "only 0 and 1"),
        (lambda: cone_inequalities([[1, 0, 1], [0, 1, 1]]), "square"),
        (lambda: order_matrix([1, np.nan]), "NaN"),
        (lambda: order_matrix([]), "at least one"),
    ],
)
def test_bad_orders_are_explained(call, message):
    with pytest.raises(MonogradeError, match=message):
        call()


def test_a_huge_order_matrix_is_refused():
    with pytest.raises(LimitError, match="10,000"):
        order_matrix(np.arange(100_000))
